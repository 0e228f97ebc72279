//! The reference interpreter, which says what a program means.

use std::fmt;
use std::sync::Arc;

use proofload_engine::Error;
use proofload_ir::{Callee, Data, FuncId, Function, Limits, Outcome};
use proofload_verifier::{Verified, verify_redefinition, verify_run};

/// Runs a program as it is written, and keeps its globals from run to run. It shares no code with
/// the optimizer or the JIT, so an [`Engine`](crate::engine::Engine) can be held to it.
///
/// ```
/// use proofload::interp::Interpreter;
/// use proofload::ir::{Exit, Limits};
///
/// let program = proofload::load("func @same(%x: i64) -> i64 {\nentry:\n  return %x\n}")?;
/// let (same, limits) = (program.find_func("same").unwrap().into(), Limits::default());
/// let mut interpreter = Interpreter::new(&program);
///
/// let outcome = interpreter.run(same, &[7_i64.into()], &limits)?;
/// assert_eq!(outcome.exit, Exit::Return(7_i64.into()));
/// assert!(interpreter.run(same, &[], &limits).is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Interpreter(proofload_interp::Interpreter);

impl Interpreter {
    /// An interpreter for the first world of `program`. It ignores the program's steps.
    pub fn new(program: &Verified) -> Self {
        Self(proofload_interp::Interpreter::new(program))
    }

    /// Calls a `func` whose parameters, result and thrown type are plain data. After a trap or a
    /// limit the globals are back at their initial values.
    ///
    /// # Errors
    ///
    /// If the call is ill formed.
    pub fn run(
        &mut self,
        callee: Callee,
        args: &[Data],
        limits: &Limits,
    ) -> Result<Outcome, Error> {
        verify_run(self.0.program(), callee, args)?;
        Ok(self.0.run(callee, args, limits).expect("source has no lowered form to misuse").outcome)
    }

    /// Opens a new world, in which `func` has another body. The globals keep their values.
    ///
    /// # Errors
    ///
    /// If `function` is ill formed, or differs from `func` in kind or signature.
    pub fn redefine(&mut self, func: FuncId, function: Arc<Function>) -> Result<(), Error> {
        verify_redefinition(self.0.program(), func, &function)?;
        self.0.redefine(func, function);
        Ok(())
    }

    /// Puts the globals back to their initial values.
    pub fn reset_globals(&mut self) {
        self.0.reset_globals();
    }
}

impl fmt::Debug for Interpreter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Interpreter").finish_non_exhaustive()
    }
}
