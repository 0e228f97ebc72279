//! Why an engine gives no outcome.

use proofload_ir::Diagnostic;
use proofload_opt::Stopped;

use crate::NativeError;

/// Why an [`Engine`](crate::Engine) could not do as it was asked. A trap, a throw or a limit is
/// not among these: each is an outcome.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A call, a redefinition or a closure's body breaks a rule of the language.
    #[error("{}", messages(.0))]
    IllFormed(Vec<Diagnostic>),
    /// An observer or an outside pass refused some IR, and no code was made from it.
    #[error(transparent)]
    Stopped(#[from] Stopped),
    /// Machine code could not be made, or went wrong.
    #[error(transparent)]
    Native(#[from] NativeError),
}

impl From<Vec<Diagnostic>> for Error {
    fn from(diagnostics: Vec<Diagnostic>) -> Self {
        Self::IllFormed(diagnostics)
    }
}

impl Error {
    /// A fault in a request that has no place in any text.
    pub(crate) fn ill_formed(code: proofload_ir::Code, message: String) -> Self {
        Self::IllFormed(vec![Diagnostic::new(code, message, Vec::new())])
    }
}

fn messages(diagnostics: &[Diagnostic]) -> String {
    let messages: Vec<_> = diagnostics.iter().map(|it| it.message.as_str()).collect();
    messages.join("; ")
}
