//! Changes to a body that more than one pass makes.

mod blocks;
mod replacements;

pub(crate) use blocks::drop_unreachable;
pub(crate) use replacements::Replacements;
