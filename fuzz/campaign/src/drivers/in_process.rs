//! The check without a worker, for libFuzzer, which must see the code under test run.

use std::path::Path;

use proofload_opt::Pass;
use proofload_oracle::{Checker, Isolation, Outside, Recipe, Tally, Verdict, config_line};

use super::{Input, Violation};
use crate::Finding;
use crate::folder::FINDINGS;

impl Input {
    /// [`Self::check`] or [`Self::check_pass`] in this process. A finding is saved as it is; either
    /// of those two, on the same input, reduces it.
    ///
    /// # Errors
    ///
    /// If an oracle objects, or the check cannot be carried out.
    ///
    /// # Safety
    ///
    /// What a wrong pass makes may corrupt any memory, so nothing else in the process may matter.
    #[expect(unsafe_code, reason = "a libFuzzer target is as expendable as a worker")]
    pub unsafe fn check_in_process(&self, pass: Option<Pass>) -> Result<(), Violation> {
        let (mut checker, mut recipe) = (Checker::default(), Recipe::default());
        // SAFETY: the caller has said that the process is expendable.
        checker.isolation = Some(unsafe { Isolation::assume() });
        checker.outside = pass.map(Outside::Pass);
        pass.inspect(|pass| recipe.pin(config_line("outside-pass", [pass.name()])));
        let case = self.case(&recipe).map_err(Violation::unsaved)?;
        let verdict = checker.check_case(&case, &mut Tally::default());
        conclude(verdict, || case.to_file(), checker.outside.as_ref())
    }
}

/// What a fuzz target makes of a verdict. A failure is saved, with the text that `program` gives.
///
/// # Errors
///
/// If an oracle objected, or the check could not be carried out.
pub fn conclude(
    verdict: Verdict,
    program: impl FnOnce() -> String,
    outside: Option<&Outside>,
) -> Result<(), Violation> {
    match verdict {
        Verdict::Failed(failure) => {
            Err(Violation::saved(&Finding::new(failure, program()), Path::new(FINDINGS), outside))
        }
        Verdict::Error(why) | Verdict::Skipped(why) => Err(Violation::unsaved(why)),
        _ => Ok(()),
    }
}
