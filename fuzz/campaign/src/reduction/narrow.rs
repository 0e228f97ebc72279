//! Changes to a failing config that dropping lines and words cannot make.

use proofload_opt::{Level, Overrides, PASSES, Pass};
use proofload_oracle::Config;
use proofload_reduce::reduce_config;

use super::Stop;
use super::failing::Session;

impl Session<'_, '_> {
    /// Drops what the config does not need. Above all that is scattered overrides, which fall on
    /// other sites after every edit to the program.
    pub(super) fn steady_config(&mut self) -> Result<(), Stop> {
        self.apply(reduce_config)?;
        let config = self.config();
        if config.outside_target().is_some() {
            return Ok(());
        }
        let scattered = config.engine.optimizer.gate.overrides;
        let forced = Overrides { seed: 0, force: 100, refuse: 0 };
        let mut steady = vec![Overrides::default()];
        steady.extend((scattered.force > 0).then_some(forced));
        for passes in [self.guilty_pass().map(|pass| vec![pass]), None] {
            for &overrides in &steady {
                let mut candidate = config.clone();
                let options = &mut candidate.engine.optimizer;
                options.gate.overrides = overrides;
                match &passes {
                    Some(passes) => options.passes = Some(passes.clone()),
                    None if self.diagnosis().blame.is_none() => {
                        (options.level, options.passes) = (Level::O0, None)
                    }
                    None => {}
                }
                if candidate == config || self.try_config(&candidate)? {
                    return self.apply(reduce_config);
                }
            }
        }
        Ok(())
    }

    /// Puts a list of passes in the place of a level, so that they can be dropped one by one.
    pub(super) fn spell_out_passes(&mut self) -> Result<(), Stop> {
        let mut config = self.config();
        let options = &config.engine.optimizer;
        if options.passes.is_some()
            || options.level == Level::O0
            || config.outside_target().is_some()
        {
            return Ok(());
        }
        for rounds in 1..=3 {
            config.engine.optimizer.passes =
                Some(PASSES.repeat(rounds).into_iter().chain(self.guilty_pass()).collect());
            if self.try_config(&config)? {
                return self.apply(reduce_config);
            }
        }
        Ok(())
    }

    fn guilty_pass(&self) -> Option<Pass> {
        let diagnosis = self.diagnosis();
        let shows_in = diagnosis.blame.as_ref().and_then(|blame| blame.pass.as_ref());
        Pass::named(shows_in.or(diagnosis.failure.pass.as_ref())?)
    }

    fn config(&self) -> Config {
        Config::from_lines(&self.best().config).expect("the best case failed under it")
    }
}
