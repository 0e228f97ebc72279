//! A generated program with the config drawn for it.

use arbitrary::Unstructured;
use proofload_generate::{Feature, Generated, Settings, Use, bytes_for, generate};
use proofload_ir::{Exit, Limits, Program, text};

use crate::coverage::Coverage;
use crate::stages::timed;
use crate::tally::{RewriteCounts, entry};
use crate::watch::enter;
use crate::{
    Checker, Config, ConfigError, Failure, Recipe, Reference, Subject, Tally, Verdict, catch_panic,
    oracle,
};

/// One input to the one check. Every driver makes these.
#[derive(Clone, Debug)]
pub struct Case {
    generated: Generated,
    config: Config,
}

impl Case {
    /// The case that `bytes` stand for: the first draw the config, and the rest make the program.
    /// Any bytes serve.
    ///
    /// # Errors
    ///
    /// If the recipe is not [valid](Recipe::validate), or the generator panics.
    #[doc(hidden)]
    pub fn from_bytes(recipe: &Recipe, bytes: &[u8]) -> Result<Self, Failure> {
        let (config, program) = bytes.split_at(bytes.len().min(Config::DRAWN_BYTES));
        let number = config.last().map_or(0, |&byte| byte.into());
        let config = Config::draw_for(recipe.target(), number, config);
        Self::new(recipe, &recipe.settings().map_err(unusable)?, config, program)
    }

    /// The case with this number in a campaign with this seed.
    ///
    /// # Errors
    ///
    /// As for [`Self::from_bytes`].
    pub fn from_seed(recipe: &Recipe, seed: u64, case: u64) -> Result<Self, Failure> {
        let settings = recipe.settings().map_err(unusable)?;
        let mut least = Settings::default();
        least.size = 0;
        Self::new(
            recipe,
            &settings,
            Config::draw_for(recipe.target(), case, &bytes_for(!seed, case, &least)),
            &bytes_for(seed, case, &settings),
        )
    }

    fn new(
        recipe: &Recipe,
        settings: &Settings,
        drawn: Config,
        program: &[u8],
    ) -> Result<Self, Failure> {
        enter(oracle::GENERATOR);
        let config = recipe.overrule(drawn).map_err(unusable)?;
        let generate = || generate(&mut Unstructured::new(program), settings);
        let generated = timed(|stages| &mut stages.generate, || catch_panic(generate));
        Ok(Self { generated: generated.map_err(|panic| panic.in_pass(oracle::GENERATOR))?, config })
    }

    /// The program, as the generator made it.
    pub fn program(&self) -> &Program {
        &self.generated.program
    }

    /// The config.
    #[doc(hidden)]
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// What each run may use: far more than the generator intends, yet little enough that a run
    /// which is endless by construction is cheap.
    #[doc(hidden)]
    pub fn limits(&self) -> Limits {
        let size = self.program().size() as u64;
        Limits::default().with_steps(50_000 + 200 * size).with_depth(2_000 + size)
    }

    /// The program, with the interpreter's outcomes written in as expectations.
    pub fn with_expectations(&self) -> Program {
        let reference = self.subject().and_then(|subject| Reference::new(&subject, &self.limits()));
        reference.map_or_else(|_| self.program().clone(), |it| it.with_expectations(self.program()))
    }

    /// The text of a file that replays the case.
    pub fn to_file(&self) -> String {
        Program { config: self.config.to_lines(), ..self.with_expectations() }.to_string()
    }

    fn subject(&self) -> Result<Subject, Failure> {
        Subject::new(self.program().clone()).map_err(|errors| {
            let message = text::explain(self.program(), &errors[0]);
            Failure::new(oracle::GENERATOR, message).of_kind(errors[0].code.name())
        })
    }

    fn count(&self, reference: &Reference, coverage: &Coverage, tally: &mut Tally) {
        let (program, totals) = (self.program(), &mut tally.totals);
        totals.instructions += program.size() as u64;
        totals.executed += coverage.executed();
        let inconclusive_before = totals.inconclusive_runs;
        for (_, run, judged) in reference.runs(program) {
            totals.runs += 1;
            totals.inconclusive_runs += u64::from(judged.is_inconclusive(run));
            totals.trapping_runs += u64::from(matches!(judged.outcome.exit, Exit::Trap(_)));
        }
        totals.inconclusive += u64::from(totals.inconclusive_runs > inconclusive_before);

        // For each feature: `None` if it was not made, and otherwise whether it ran.
        let mut features = vec![None; Feature::ALL.len()];
        for &Use { feature, definition, block, .. } in &self.generated.uses {
            *features[feature as usize].get_or_insert(false) |= coverage.reached(definition, block);
        }
        for (feature, ran) in Feature::ALL.iter().zip(features) {
            let Some(ran) = ran else { continue };
            *entry(&mut tally.features_made, feature.name()) += 1;
            *entry(&mut tally.features_run, feature.name()) += u64::from(ran);
        }
        self.config.oracles.iter().for_each(|oracle| *entry(&mut tally.oracles, oracle.name) += 1);
    }
}

impl Checker {
    /// [`Self::check`] on a generated case, under the case's own limits, adding to `tally`.
    pub fn check_case(&self, case: &Case, tally: &mut Tally) -> Verdict {
        tally.totals.cases += 1;
        let mut coverage = Coverage::new(case.program());
        let judged = timed(|stages| &mut stages.verify, || case.subject()).and_then(|subject| {
            let interpret = || Reference::watched(&subject, &case.limits(), &mut coverage);
            Ok((timed(|stages| &mut stages.interpret, interpret)?, subject))
        });
        let (reference, subject) = match judged {
            Ok(judged) => judged,
            Err(failure) => return failure.into(),
        };
        case.count(&reference, &coverage, tally);
        let mut rewrites = RewriteCounts::default();
        let verdict = self.check_against(&subject, &reference, &case.config, &mut rewrites);
        rewrites.add_to(tally);
        verdict
    }
}

fn unusable(error: ConfigError) -> Failure {
    Failure::new(oracle::GENERATOR, error.to_string())
}
