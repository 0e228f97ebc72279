//! The order in which each level runs the passes.

use smallvec::SmallVec;

use crate::{Level, Options, Pass};

/// Each row is a stage: passes that run in order, again and again while they change something, up
/// to so many times.
type Table = &'static [(u32, &'static str)];

const QUICK: Table = &[
    (1, "slot2reg sccp peephole simplify-cfg"),
    (1, "inline inline-coroutines"),
    (1, "slot2reg sroa sccp peephole simplify-cfg dce"),
];

const FULL: Table = &[
    (1, "slot2reg sccp peephole simplify-cfg dce"),
    (
        4,
        "inline inline-coroutines slot2reg sroa sccp peephole thread-jumps simplify-cfg gvn \
         forward-loads specialize dce",
    ),
    (1, "ranges rotate-loops simplify-cfg"),
    (2, "licm gvn ranges peephole simplify-cfg dead-stores dce"),
    (1, "hoist-allocations stack-allocate dce"),
];

/// The optional passes that one set of options runs.
#[derive(Debug, Default)]
pub(crate) struct Schedule {
    /// Each pass once.
    passes: Vec<Pass>,
    stages: Vec<Stage>,
}

#[derive(Debug)]
struct Stage {
    rounds: u32,
    /// Positions in [`Schedule::passes`].
    steps: Vec<usize>,
}

impl Schedule {
    pub(crate) fn new(options: &Options) -> Self {
        let mut schedule = Self::default();
        match &options.passes {
            Some(passes) => schedule.add_stage(1, passes.iter().copied(), options),
            None => table(options.level).iter().for_each(|&(rounds, names)| {
                schedule.add_stage(rounds, names.split(' ').filter_map(Pass::named), options);
            }),
        }
        schedule
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.passes.is_empty()
    }

    fn add_stage(&mut self, rounds: u32, passes: impl Iterator<Item = Pass>, options: &Options) {
        let steps = passes.filter(|pass| !options.disabled.contains(pass)).map(|pass| {
            self.passes.iter().position(|&known| known == pass).unwrap_or_else(|| {
                self.passes.push(pass);
                self.passes.len() - 1
            })
        });
        self.stages.push(Stage { rounds, steps: steps.collect() });
    }
}

fn table(level: Level) -> Table {
    match level {
        Level::O0 => &[],
        Level::O1 => QUICK,
        Level::O2 | Level::Os => FULL,
    }
}

/// How far one body has come through a [`Schedule`].
#[derive(Debug, Default)]
pub(crate) struct Cursor {
    stage: usize,
    round: u32,
    step: usize,
    /// How many passes have changed the body: in all, and before this round.
    changes: u32,
    changes_before_round: u32,
    history: SmallVec<[History; 24]>,
}

#[derive(Clone, Copy, Debug, Default)]
struct History {
    times_reached: u32,
    /// The count of changes when the pass last began.
    began_at: Option<u32>,
}

impl Cursor {
    /// The next pass, and how often the schedule has reached it before. A pass that found nothing
    /// to do is skipped until something changes.
    pub(crate) fn next(&mut self, schedule: &Schedule) -> Option<(Pass, u32)> {
        self.history.resize(schedule.passes.len(), History::default());
        loop {
            let index = self.advance(schedule)?;
            let history = &mut self.history[index];
            history.times_reached += 1;
            if history.began_at.replace(self.changes) != Some(self.changes) {
                return Some((schedule.passes[index], history.times_reached - 1));
            }
        }
    }

    /// Takes note of whether that pass changed the body.
    pub(crate) fn record(&mut self, changed: bool) {
        self.changes += u32::from(changed);
    }

    fn advance(&mut self, schedule: &Schedule) -> Option<usize> {
        loop {
            let stage = schedule.stages.get(self.stage)?;
            if let Some(&index) = stage.steps.get(self.step) {
                self.step += 1;
                return Some(index);
            }
            (self.step, self.round) = (0, self.round + 1);
            if self.round == stage.rounds || self.changes == self.changes_before_round {
                (self.stage, self.round) = (self.stage + 1, 0);
            }
            self.changes_before_round = self.changes;
        }
    }
}
