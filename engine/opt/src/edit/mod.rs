//! Changes to a body that more than one pass makes.

mod blocks;
mod control;
mod frontiers;
mod repair;
mod replacements;
mod slots;
mod ssa;

pub(crate) use blocks::{drop_unreachable, duplicate_block, filled, split_block, split_edge};
pub(crate) use control::{jump_along, remove_params, take_edge};
pub(crate) use repair::repair_ssa;
pub(crate) use replacements::Replacements;
pub(crate) use slots::promote_slots;
pub(crate) use ssa::{Ssa, Variable};
