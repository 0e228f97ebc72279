//! Whose fault it is that an exported program failed.
//!
//! It is the compiler's only if a witness runs the same text to the expected output: that compiler
//! with nothing optimized, or a second one. A C++ witness runs under ASan and UBSan, and no
//! witness's may find anything. If two witnesses run it and both get it wrong, the exporter is blamed.

use proofload_export::Language;

use super::Target;
use super::compiler::Compiler;
use super::trial::{Symptom, Trial};
use crate::{Failure, Verdict, oracle};

/// What stands in a failure's `pass` in place of the compiler's name.
const EXPORTER: &str = "exporter";
const UNCONFIRMED: &str = "unconfirmed";

/// Even at `-O0` Julia infers types, inlines and folds.
const JULIA_BASELINE: &[&str] = &["-O0", "--compile=min"];
const CPP_BASELINE: &[&str] = &["-O0", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"];

pub(super) fn assign(
    accused: &Compiler,
    trial: &Trial,
    symptom: Symptom,
) -> Result<Failure, Verdict> {
    let command = accused.describe(&[accused.level_flag(trial.level)]);
    let Symptom { oracle, mut kind, message } = symptom;
    let mut message = format!("{message}\nwith: {command}");
    let baseline = if accused.language == Language::Julia { JULIA_BASELINE } else { CPP_BASELINE };
    let baseline: Vec<_> = baseline.iter().map(|&flag| flag.into()).collect();
    let (mut objections, mut is_wrong_unoptimized, mut is_tainted) = (0, false, false);
    for witness in witnesses(accused) {
        let command = witness.describe(&baseline);
        let attempt = witness.attempt(trial, &baseline)?;
        let Some(objection) = attempt.symptom else {
            if is_tainted {
                message += &format!("\nbut right with: {command}");
                break;
            }
            // That sets a bug of the front end apart from those of the optimizer.
            if is_wrong_unoptimized {
                kind = Some(kind.map_or("unoptimized".into(), |kind| kind + "-unoptimized"));
            }
            let failure = Failure::new(oracle, format!("{message}\nconfirmed by: {command}"));
            return Ok(Failure { kind, ..failure.in_pass(accused.target.name()) });
        };
        message += &format!("\nnot confirmed by: {command}\n  {}", objection.message);
        if objection.oracle != oracle::HANG && !lacks_sanitizers(&attempt.log) {
            objections += 1;
            is_wrong_unoptimized |= witness == *accused;
        }
        is_tainted |= reports_undefined_behaviour(&attempt.log);
    }
    let culprit = if objections > 1 { EXPORTER } else { UNCONFIRMED };
    Ok(Failure::new(oracle, message).in_pass(culprit).of_kind(accused.target.name()))
}

/// The accused, and then the other compilers of its language that are installed.
fn witnesses(accused: &Compiler) -> impl Iterator<Item = Compiler> {
    let kin = Target::ALL.iter().filter(|(_, other)| other.language() == Some(accused.language));
    let others = kin.map(|&(_, target)| Compiler::usual(target, accused.timeout));
    let is_second =
        |other: &Compiler| other.executable != accused.executable && other.version().is_ok();
    [accused.clone()].into_iter().chain(others.filter(is_second))
}

/// Whether a sanitizer has objected. ASan also reports plain crashes, which tell nothing.
fn reports_undefined_behaviour(log: &str) -> bool {
    let is_crash = log.contains("DEADLYSIGNAL");
    log.contains("runtime error:") || log.contains("ERROR: AddressSanitizer") && !is_crash
}

/// Whether a compiler says that it has no runtime for the sanitizers to link.
fn lacks_sanitizers(log: &str) -> bool {
    ["libclang_rt", "libasan", "-lasan", "-lubsan"].iter().any(|library| log.contains(library))
}
