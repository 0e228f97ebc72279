//! From text to a verified program in one call.

use proofload_ir::text::{self, Report};
use proofload_verifier::{Verified, verify};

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
    verify(program).map_err(|faults| error(faults.iter().map(|it| map.locate(it)).collect()))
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
