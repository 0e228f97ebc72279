//! The check without a worker, for libFuzzer, which must see the code under test run.

use std::path::Path;

use proofload_opt::Pass;
use proofload_oracle::{Checker, Isolation, Outside, Recipe, Tally, Verdict, config_line};

use super::property::FINDINGS;
use super::{Input, Violation};
use crate::Finding;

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
        match checker.check_case(&case, &mut Tally::default()) {
            Verdict::Failed(failure) => {
                let finding = Finding::new(failure, case.to_file());
                Err(Violation::saved(&finding, Path::new(FINDINGS), checker.outside.as_ref()))
            }
            Verdict::Error(why) | Verdict::Skipped(why) => Err(Violation::unsaved(why)),
            _ => Ok(()),
        }
    }
}
