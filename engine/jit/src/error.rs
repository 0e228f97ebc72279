//! What can go wrong in compiling or running, other than what the program itself does.

use proofload_ir::Name;

/// Why the JIT could not give an outcome.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A global's type is past the default limits.
    #[error("the type of global `@{0}` is too large")]
    GlobalTooLarge(Name),
    /// Cranelift refused a function. This is a bug, in it or in the code that it was given.
    #[error("Cranelift could not compile `@{function}`: {message}")]
    Cranelift {
        /// The function's name.
        function: Name,
        /// What Cranelift said.
        message: String,
    },
    /// The code or the collector broke the heap, or made a value that its type does not have.
    #[error("compiled code corrupted memory: {0}")]
    Corruption(&'static str),
    /// The machine is not supported, or has no memory to give.
    #[error("this machine cannot run compiled code: {0}")]
    Host(String),
}
