//! The order in which each level runs the passes.

use crate::{Level, Options, Pass};

/// Passes that run in order, again and again while they change something, up to so many times.
#[derive(Clone, Debug)]
pub(crate) struct Stage {
    pub(crate) rounds: u32,
    pub(crate) passes: Vec<Pass>,
}

const QUICK: &[(u32, &str)] = &[
    (1, "slot2reg sccp peephole simplify-cfg"),
    (1, "inline inline-coroutines"),
    (1, "slot2reg sroa sccp peephole simplify-cfg dce"),
];

const FULL: &[(u32, &str)] = &[
    (1, "slot2reg sccp peephole simplify-cfg dce"),
    (
        4,
        "specialize inline inline-coroutines slot2reg sroa sccp peephole thread-jumps \
         simplify-cfg gvn forward-loads dce",
    ),
    (2, "licm gvn ranges peephole simplify-cfg dead-stores dce"),
    (1, "stack-allocate hoist-allocations dce"),
];

/// The stages that `options` ask for.
pub(crate) fn stages(options: &Options) -> Vec<Stage> {
    let mut stages = match &options.passes {
        Some(passes) => vec![Stage { rounds: 1, passes: passes.clone() }],
        None => of_level(options.level),
    };
    for stage in &mut stages {
        stage.passes.retain(|pass| !options.disabled.contains(pass));
    }
    stages
}

fn of_level(level: Level) -> Vec<Stage> {
    let table = match level {
        Level::O0 => &[],
        Level::O1 => QUICK,
        Level::O2 | Level::Os => FULL,
    };
    let passes = |names: &str| names.split_whitespace().filter_map(Pass::named).collect();
    table.iter().map(|&(rounds, names)| Stage { rounds, passes: passes(names) }).collect()
}
