//! File tests for the passes: each `.pir` file under `passes/` is one test.
//!
//! A file opens with `// passes: NAME…` or `// level: O2`, and its other comments hold
//! [filecheck](https://docs.rs/filecheck) directives for the optimized functions. Every pass's
//! output is verified, and the file's runs must come out as they did before. The same is then
//! asked with each rewrite refused in turn, and with every heuristic overruled.

mod rules;

use std::fs;
use std::path::Path;
use std::sync::Arc;

use libtest_mimic::{Arguments, Failed, Trial};
use proofload_interp::Interpreter;
use proofload_ir::{Form, Limits, Outcome, Program, text};
use proofload_opt::{
    Level, Observer, Optimizer, Options, Overrides, Pass, PassEvent, Rewrite, RewritePattern,
    Stopped,
};
use proofload_verifier::{verify_any, verify_function};

/// Of how many rewrites in a file the refusal is tried.
const REFUSALS: usize = 40;

fn main() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/passes");
    let list = |folder: &Path| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut paths: Vec<_> = list(&root).flat_map(|folder| list(&folder)).collect();
    paths.sort();
    let trials = paths.into_iter().map(|path| {
        let name = path.strip_prefix(&root).unwrap().display().to_string();
        Trial::test(name, move || test(&fs::read_to_string(path)?))
    });
    libtest_mimic::run(&Arguments::from_args(), trials.chain(rules::trials()).collect()).exit();
}

fn test(text: &str) -> Result<(), Failed> {
    let source: Program = text.parse()?;
    verify_any(&source).map_err(|errors| text::explain(&source, &errors[0]))?;
    let outcomes = interpret(&source, &source)?;
    let agrees = |options: Options| -> Result<_, Failed> {
        let (optimized, rewrites) = optimize(&source, options)?;
        match interpret(&source, &optimized) {
            Ok(after) if after == outcomes => Ok((optimized, rewrites)),
            after => Err(format!("{outcomes:?}\nbecame\n{after:?}\nin\n{optimized}").into()),
        }
    };

    let options = options(text)?;
    let (optimized, rewrites) = agrees(options.clone())?;
    filecheck(text, &optimized.to_string())?;

    for rewrite in rewrites.into_iter().take(REFUSALS) {
        let mut options = options.clone();
        options.gate.refused.push(rewrite.clone());
        agrees(options).map_err(|error| within(&format!("refusing {rewrite}"), &error))?;
    }
    let mut forced = options;
    forced.gate.overrides = Overrides { force: 100, ..Overrides::default() };
    agrees(forced).map(drop).map_err(|error| within("overruling every heuristic", &error))
}

fn within(context: &str, error: &Failed) -> Failed {
    format!("{context}: {}", error.message().unwrap_or_default()).into()
}

fn options(text: &str) -> Result<Options, Failed> {
    let header = |key: &str| text.lines().find_map(|line| line.strip_prefix(key));
    if let Some(name) = header("// level: ") {
        let level = Level::ALL.iter().find(|level| level.name() == name);
        return Ok(Options::at(*level.ok_or("unknown level")?));
    }
    let names = header("// passes: ").ok_or("no `// passes:` or `// level:` line")?;
    let passes = names.split_whitespace().map(|name| Pass::named(name).ok_or("unknown pass"));
    let mut options = Options::default();
    options.passes = Some(passes.collect::<Result<_, _>>()?);
    Ok(options)
}

/// Every function and instance optimized, with the rewrites that were made.
fn optimize(source: &Program, options: Options) -> Result<(Program, Vec<RewritePattern>), Failed> {
    let mut optimizer = Optimizer::new(source, options);
    let mut watch = Watch::default();
    let mut bodies: Vec<Arc<_>> = Vec::new();
    while let Some(func) = optimizer.program().funcs.keys().nth(bodies.len()) {
        bodies.push(optimizer.optimized(func, &mut watch).map_err(|_| watch.complaint.clone())?);
    }
    let funcs = bodies.into_iter().collect();
    let program = Program { funcs, steps: Vec::new(), ..optimizer.program().clone() };
    Ok((program, watch.rewrites))
}

/// The outcomes of the runs of `source`, which are checked against its expectations.
fn interpret(source: &Program, program: &Program) -> Result<Vec<Outcome>, Failed> {
    let limits = Limits::default().with_steps(100_000).with_depth(2000);
    let mut interpreter = Interpreter::new(program);
    let outcomes = source.runs().map(|run| {
        let outcome = interpreter.run(run.callee, &run.args, &limits)?.outcome;
        match &run.expectation {
            Some(expectation) if !expectation.is_met_by(&outcome) => {
                Err(format!("`{}` gives {outcome}", source.display(run)).into())
            }
            _ => Ok(outcome),
        }
    });
    outcomes.collect()
}

fn filecheck(text: &str, output: &str) -> Result<(), Failed> {
    let mut builder = filecheck::CheckerBuilder::new();
    for comment in text.lines().filter_map(|line| Some(line.split_once("//")?.1)) {
        builder.directive(comment)?;
    }
    let checker = builder.finish();
    if checker.is_empty() {
        return Err("the file has no filecheck directive".into());
    }
    match checker.explain(output, filecheck::NO_VARIABLES)? {
        (true, _) => Ok(()),
        (false, explanation) => Err(format!("{explanation}\n{output}").into()),
    }
}

#[derive(Default)]
struct Watch {
    rewrites: Vec<RewritePattern>,
    complaint: String,
}

impl Observer for Watch {
    fn after_pass(&mut self, event: &PassEvent) -> Result<(), Stopped> {
        let PassEvent { program, callee, function, pass, .. } = *event;
        verify_function(program, callee.func, function, Form::Lowered).map_err(|errors| {
            self.complaint = format!("after {pass}: {}\n{}", errors[0], program.display(function));
            Stopped
        })
    }

    fn rewrite(&mut self, rewrite: &Rewrite) {
        self.rewrites.push(rewrite.into());
    }
}
