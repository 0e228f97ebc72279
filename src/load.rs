//! From text, or a program that was built, to a verified program.

use proofload_engine::Error;
use proofload_ir::Program;
use proofload_ir::text::{self, Report};
use proofload_verifier::Verified;

/// Parses and verifies the text of a `.pir` file.
///
/// # Errors
///
/// If it breaks a rule of the language.
///
/// ```
/// use proofload::ir::Code;
///
/// let error = proofload::load("func @f() -> i64 {\nentry:\n  return true\n}").unwrap_err();
/// assert_eq!(error.reports()[0].code, Code::TypeMismatch);
/// assert!(error.to_string().contains("return true"));
/// ```
pub fn load(text: &str) -> Result<Verified, LoadError> {
    let error = |reports: Vec<Report>| {
        let rendered: Vec<_> = reports.iter().map(|it| it.render("text", text, false)).collect();
        LoadError { rendered: rendered.join("\n"), reports }
    };
    let (program, map) = text::parse(text).map_err(|parse| error(parse.reports().into()))?;
    proofload_verifier::verify(program)
        .map_err(|faults| error(faults.iter().map(|it| map.locate(it)).collect()))
}

/// Checks a program that was built in code against the rules of the language.
///
/// # Errors
///
/// [`Error::IllFormed`], with each rule that it breaks. [`explain`](crate::ir::text::explain) shows where.
///
/// ```
/// use proofload::ir::{Builder, Control, Function, Kind, Program, Signature, Terminator, Type};
///
/// let mut program = Program::default();
/// let kind = Kind::Func { throws: None, result: Type::I64 };
/// let signature = Signature { params: program.types.intern_list(&[]), kind };
/// let mut answer = Function::new("answer", signature, &program.types);
/// let mut builder = Builder::new(&mut answer.body);
/// let value = builder.scalar(42_i64);
/// builder.terminate(Terminator::new(Control::Return, &[value], []));
/// program.funcs.push(answer.into());
///
/// assert!(proofload::verify(program)?.to_string().contains("return 42"));
/// # Ok::<(), proofload::engine::Error>(())
/// ```
pub fn verify(program: Program) -> Result<Verified, Error> {
    Ok(proofload_verifier::verify(program)?)
}

/// The rules that a text breaks. `Display` shows each with its lines.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{rendered}")]
pub struct LoadError {
    rendered: String,
    reports: Vec<Report>,
}

impl LoadError {
    /// Each broken rule, with its place in the text.
    pub fn reports(&self) -> &[Report] {
        &self.reports
    }
}
