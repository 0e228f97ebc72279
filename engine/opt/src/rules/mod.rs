//! The rules of the `peephole` pass, as data that a test can run and a solver can prove.
//!
//! ```
//! use proofload_ir::Types;
//! use proofload_opt::rules::RULES;
//!
//! let (types, rule) = (Types::default(), &RULES[0]);
//! for scalars in rule.types() {
//!     let (before, after) = (rule.before(&types, scalars), rule.after(&types, scalars));
//!     assert_eq!(before.signature, after.signature);
//! }
//! ```

mod expr;
mod matcher;
mod table;

use std::fmt;

use proofload_faults::Fault;
use proofload_ir::{
    Builder, Control, Function, Kind, ScalarType, Signature, Terminator, Type, Types,
};

use expr::{Bindings, Expr, VARIABLES};
pub(crate) use matcher::matches;
pub use table::RULES;

/// A pattern, what may take its place, and a condition on its constants.
#[derive(Clone, Copy, Debug)]
pub struct Rule {
    name: &'static str,
    types: &'static [&'static [ScalarType]],
    pattern: &'static str,
    template: &'static str,
    condition: &'static str,
    fault: Option<Fault>,
}

impl Rule {
    /// The kind of rewrite that the gate is asked for.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// Each choice of types that it applies to. A rule about conversions has more than one type.
    pub fn types(&self) -> &'static [&'static [ScalarType]] {
        self.types
    }

    /// The wrong rules that take effect only where their fault is planted, each with that fault.
    pub fn planted() -> impl Iterator<Item = (Fault, &'static Self)> {
        table::PLANTED.iter().filter_map(|rule| Some((rule.fault?, rule)))
    }

    /// A function that computes the pattern. Its parameters are the pattern's variables, constant
    /// or not, and it traps `outside_rule` where the condition does not hold.
    ///
    /// # Panics
    ///
    /// May panic if `scalars` is not among [`Self::types`].
    pub fn before(&self, types: &Types, scalars: &[ScalarType]) -> Function {
        self.function(self.pattern, types, scalars)
    }

    /// The same as [`Self::before`], but computing the template. The rule is right if the two
    /// functions are equivalent.
    ///
    /// # Panics
    ///
    /// As for [`Self::before`].
    pub fn after(&self, types: &Types, scalars: &[ScalarType]) -> Function {
        self.function(self.template, types, scalars)
    }

    fn function(&self, expr: &str, types: &Types, scalars: &[ScalarType]) -> Function {
        let pattern = Expr::parse(self.pattern);
        let mut bindings = Bindings::of_types(scalars);
        let variables: Vec<_> = (0..VARIABLES.len()).filter(|&v| pattern.mentions(v)).collect();
        let type_of = |expr: &Expr| bindings.type_of(expr).unwrap_or(scalars[0]);
        let params: Vec<_> =
            variables.iter().map(|&v| Type::scalar(type_of(&Expr::Variable(v)))).collect();
        let result = type_of(&pattern);
        let kind = Kind::Func { throws: None, result: Type::scalar(result) };
        let signature = Signature { params: types.intern_list(&params), kind };

        let mut function = Function::new(self.name.replace('-', "_"), signature, types);
        let body = &mut function.body;
        for (variable, param) in variables.into_iter().zip(body.params().to_vec()) {
            bindings.values[variable] = Some(param);
            body.names.values[param] = Some(VARIABLES[variable].name.into());
        }
        let mut builder = Builder::new(body);
        if self.condition != "true" {
            let holds =
                bindings.build(&mut builder, &Expr::parse(self.condition), ScalarType::Bool);
            let (inside, outside) = (builder.body.add_block(), builder.body.add_block());
            builder.terminate(Terminator::branch(holds, inside, outside));
            builder.body[outside].term = Terminator::trap("outside_rule");
            builder.block = inside;
        }
        let value = bindings.build(&mut builder, &Expr::parse(expr), result);
        builder.terminate(Terminator::new(Control::Return, &[value], []));
        function
    }
}

/// The rule as the table spells it.
impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} => {}", self.pattern, self.template)?;
        if self.condition == "true" { Ok(()) } else { write!(f, " if {}", self.condition) }
    }
}
