//! Each peephole rule against the reference interpreter, and against the pass that applies it.

use std::sync::Arc;

use libtest_mimic::{Failed, Trial};
use proofload_interp::Interpreter;
use proofload_ir::{
    Control, Data, Exit, FuncId, Function, Limits, Program, Scalar, ScalarType, Terminator,
};
use proofload_opt::rules::{RULES, Rule};
use proofload_opt::{Options, Pass};
use proofload_verifier::verify_any;

pub(crate) fn trials() -> impl Iterator<Item = Trial> {
    let right = RULES.iter().map(|rule| {
        let test = || rule.types().iter().try_for_each(|scalars| check(rule, scalars));
        Trial::test(format!("rules/{}", rule.name()), test)
    });
    let wrong = Rule::planted().filter(|(fault, _)| !fault.is_prove_only()).map(|(fault, rule)| {
        Trial::test(format!("rules/planted/{fault}/{}", rule.name()), || {
            let refuted = |scalars: &&_| Pair::new(rule, scalars).compare().is_err();
            rule.types().iter().any(refuted).then_some(()).ok_or("no input refutes it".into())
        })
    });
    right.chain(wrong)
}

fn check(rule: &Rule, scalars: &[ScalarType]) -> Result<(), Failed> {
    let pair = Pair::new(rule, scalars);
    verify_any(&pair.program).map_err(|errors| format!("{}\n{}", errors[0], pair.program))?;
    let inside = pair.compare()?.ok_or("the condition never holds")?;
    pair.fires_on(rule, &inside)
}

/// A rule's two sides, for one choice of types.
struct Pair {
    program: Program,
    before: FuncId,
    after: FuncId,
}

impl Pair {
    fn new(rule: &Rule, scalars: &[ScalarType]) -> Self {
        let mut program = Program::default();
        let [before, after] = [
            Function { name: "before".into(), ..rule.before(&program.types, scalars) },
            Function { name: "after".into(), ..rule.after(&program.types, scalars) },
        ]
        .map(|function| program.funcs.push(Arc::new(function)));
        Self { program, before, after }
    }

    /// Runs both sides on every input, and gives the last one that meets the rule's condition.
    fn compare(&self) -> Result<Option<Vec<Scalar>>, Failed> {
        let body = &self.program.funcs[self.before].body;
        let types: Vec<_> = body.params().iter().filter_map(|&p| body.ty(p).as_scalar()).collect();
        let mut interpreter = Interpreter::new(&self.program);
        let mut inside = None;
        for input in inputs(&types) {
            let args: Vec<_> = input.iter().copied().map(Data::Scalar).collect();
            let mut run = |func: FuncId| interpreter.run(func.into(), &args, &Limits::default());
            let (before, after) = (run(self.before)?.outcome, run(self.after)?.outcome);
            if before != after {
                return Err(format!("{before} became {after} on {args:?}\n{}", self.program).into());
            }
            if !matches!(before.exit, Exit::Trap(kind) if &*kind == "outside_rule") {
                inside = Some(input);
            }
        }
        Ok(inside)
    }

    /// Checks that the pass applies the rule once the pattern's constants are those of `input`.
    fn fires_on(mut self, rule: &Rule, input: &[Scalar]) -> Result<(), Failed> {
        let body = &mut Arc::make_mut(&mut self.program.funcs[self.before]).body;
        for (param, &scalar) in body.params().to_vec().into_iter().zip(input) {
            if body.names.values[param].as_ref().is_some_and(|name| **name == name.to_uppercase()) {
                let constant = body.scalar(scalar);
                body.map_uses(|value| if value == param { constant } else { value });
            }
        }
        let entry = body.entry();
        if body[entry].term.op == Control::Branch {
            body[entry].insts.clear();
            body[entry].term = Terminator::jump(body[entry].term.edges[0].clone());
        }
        let mut options = Options::default();
        options.passes = Pass::named("peephole").map(|pass| vec![pass]);
        options.gate.only = Some(vec![format!("before/*/*/{}/*", rule.name()).parse()?]);
        let (_, rewrites) = crate::optimize(&self.program, options)?;
        if rewrites.is_empty() {
            Err(format!("no match in\n{}", self.program).into())
        } else {
            Ok(())
        }
    }
}

/// Every combination of values. Up to two 8-bit parameters take all of theirs; the others, or all
/// but the first of three, take those at which arithmetic tends to go wrong.
fn inputs(types: &[ScalarType]) -> impl Iterator<Item = Vec<Scalar>> {
    let bytes = types.iter().filter(|&&ty| ty == ScalarType::I8).count();
    let values = |(position, &ty): (usize, &ScalarType)| match ty {
        ScalarType::Bool => vec![false.into(), true.into()],
        ScalarType::I8 if bytes <= 2 || position == 0 => {
            (0..=255).map(|n| Scalar::new(ty, n)).collect()
        }
        ScalarType::F32 => FLOATS.map(|float| (float as f32).into()).into(),
        ScalarType::F64 => FLOATS.map(Scalar::from).into(),
        _ => edge_cases(ty),
    };
    let choices: Vec<Vec<Scalar>> = types.iter().enumerate().map(values).collect();
    (0..choices.iter().map(Vec::len).product()).map(move |mut number: usize| {
        let next_digit = |values: &Vec<Scalar>| {
            let value = values[number % values.len()];
            number /= values.len();
            value
        };
        choices.iter().map(next_digit).collect()
    })
}

fn edge_cases(ty: ScalarType) -> Vec<Scalar> {
    let (width, min) = (i64::from(ty.width()), i64::MIN >> (64 - ty.width()));
    let cases = [0, 1, -1, 2, -2, 3, 4, width - 1, width, min, !min, 0xffff_ffff, -77];
    cases.map(|case| Scalar::int(ty, case)).into()
}

const FLOATS: [f64; 16] = [
    0.0,
    -0.0,
    1.0,
    -1.0,
    0.1,
    -3.0,
    0.25,
    1e-45,
    5e-324,
    1.7014118346046923e38,
    8.98846567431158e307,
    f64::MAX,
    f64::INFINITY,
    f64::NEG_INFINITY,
    f64::NAN,
    2.0,
];
