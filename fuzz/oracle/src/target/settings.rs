//! The configs under which a target is checked: drawn for a campaign, or listed for a file.

use proofload_engine::{CodegenLevel, RegisterAllocator};
use proofload_ir::ConfigLine;

use super::TargetLevel::{self, O0, O1, O2, O3, Os};
use super::{Aim, Target};
use crate::{Config, ConfigError};

/// How many cases in a row share a level: a whole batch of C++.
const TURN_LENGTH: u64 = 16;
/// The level of each turn, with most weight where most optimizations run.
const CPP_TURNS: &[TargetLevel] = &[O2, O3, O1, Os, O2, O3, O1, Os, O2, O0];
/// Julia's own optimizer does the same at every level. Only LLVM's work grows.
const JULIA_TURNS: &[TargetLevel] = &[O2, O1, O0, O3];

impl Config {
    /// [`Self::draw`] for the case with this number. Under a target, Proofload's optimizer keeps its
    /// defaults and the target's settings vary.
    pub(crate) fn draw_for(target: Option<Target>, case: u64, bytes: &[u8]) -> Self {
        let Some(target) = target else { return Self::draw(bytes) };
        let byte = |position: usize| bytes.get(position).copied().unwrap_or(0);
        if target == Target::Cranelift {
            let mut all = Self::cranelift_settings();
            let mut config = all.swap_remove(usize::from(byte(0)) % all.len());
            config.engine.codegen.verify = byte(1) % 8 == 1;
            config.engine.codegen.spill_aggregates = byte(2) % 8 == 1;
            // The counters' loads and stores would hold Cranelift's optimizer back.
            (config.engine.metered, config.engine.counting) = (byte(3) % 4 == 0, false);
            return config;
        }
        let turns = if target == Target::Julia { JULIA_TURNS } else { CPP_TURNS };
        let level = turns[(case / TURN_LENGTH % turns.len() as u64) as usize];
        let style = u16::from_le_bytes([byte(0), byte(1)]).into();
        Self { aim: Aim { target: Some(target), level, style }, ..Self::default() }
    }

    /// A config for each level of `target`, changed by `lines`, without repeats.
    pub(crate) fn every_level_of(
        target: Target,
        lines: &[ConfigLine],
    ) -> Result<Vec<Self>, ConfigError> {
        let at = |level| Self { aim: Aim { level, ..Aim::default() }, ..Self::default() };
        let all = match target {
            Target::Cranelift => Self::cranelift_settings(),
            _ => TargetLevel::of(target).map(at).collect(),
        };
        let mut configs = Vec::new();
        for config in all {
            let config = config.with_lines(lines)?;
            if !configs.contains(&config) {
                configs.push(config);
            }
        }
        Ok(configs)
    }

    fn cranelift_settings() -> Vec<Self> {
        let mut configs = Vec::new();
        for level in [CodegenLevel::None, CodegenLevel::Speed, CodegenLevel::SpeedAndSize] {
            for allocator in [RegisterAllocator::Backtracking, RegisterAllocator::SinglePass] {
                for baseline_cpu in [false, true] {
                    let mut config = Self::default();
                    let codegen = &mut config.engine.codegen;
                    (codegen.level, codegen.allocator) = (level, allocator);
                    (codegen.baseline_cpu, codegen.verify) = (baseline_cpu, true);
                    configs.push(config);
                }
            }
        }
        configs
    }
}
