//! Cranelift as the compiler under test: its input stays the same while its settings vary.

use proofload_engine::{Codegen, CodegenLevel, Engine, Error, RegisterAllocator};
use proofload_ir::{Callee, Step};
use proofload_verifier::Verified;

use super::Target;
use crate::{Config, Failure, Verdict};

/// A change of settings that may make a failure go, and the part of Cranelift that it then blames.
type Witness = (&'static str, fn(&mut Codegen));

const WITNESSES: [Witness; 3] = [
    ("optimizer", |codegen| codegen.level = CodegenLevel::None),
    ("cpu-features", |codegen| codegen.baseline_cpu ^= true),
    ("allocator", |codegen| {
        codegen.allocator = match codegen.allocator {
            RegisterAllocator::SinglePass => RegisterAllocator::Backtracking,
            _ => RegisterAllocator::SinglePass,
        }
    }),
];

/// `failure`, laid at Cranelift's door if the same input passes `check` under other settings of
/// Cranelift's. Otherwise it may as well be Proofload's own, and is left as it is.
///
/// # Errors
///
/// Those of `check`.
pub fn confirm_in_cranelift<E>(
    failure: Failure,
    config: &Config,
    mut check: impl FnMut(&Config) -> Result<Verdict, E>,
) -> Result<Failure, E> {
    let mut witness = config.clone();
    for (part, change) in WITNESSES {
        let before = witness.engine.codegen;
        change(&mut witness.engine.codegen);
        if witness.engine.codegen != before && check(&witness)?.failure().is_none() {
            let message =
                format!("{}\nconfirmed by: {}", failure.message.trim_end(), witness.describe());
            return Ok(Failure { message, ..failure }
                .in_pass(Target::Cranelift.name())
                .of_kind(part));
        }
    }
    Ok(failure)
}

/// What the JIT hands to Cranelift under `config`: each function that is not generic, and then what
/// the runs of each world may call.
///
/// # Errors
///
/// If the engine cannot compile the program.
pub fn clif(program: &Verified, config: &Config) -> Result<String, Error> {
    let (mut engine, mut text) = (Engine::new(program, config.engine.clone())?, String::new());
    let concrete = program.funcs.iter().filter(|(_, function)| function.type_params.is_empty());
    let mut roots: Vec<Callee> = concrete.map(|(func, _)| func.into()).collect();
    for step in &program.steps {
        match step {
            Step::Run(run) => roots.push(run.callee),
            Step::Redefine(func, function) => {
                text += &engine.clif(&std::mem::take(&mut roots))?;
                text += &format!("; From here on, @{} is redefined.\n\n", function.name);
                engine.redefine(*func, function.clone())?;
            }
        }
    }
    Ok(text + &engine.clif(&roots)?)
}
