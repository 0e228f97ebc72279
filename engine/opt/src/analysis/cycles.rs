//! The cycles of a body.

use cranelift_entity::EntitySet;
use proofload_ir::analysis::{Cfg, Dominators, Loops};
use proofload_ir::{Block, Body};

/// The targets of retreating edges. Every cycle passes one, even if it is not a natural loop.
pub(crate) fn cycle_heads(cfg: &Cfg) -> EntitySet<Block> {
    let is_head = |&to: &Block| cfg.preds(to).iter().any(|pred| cfg.is_retreating(pred.block, to));
    let mut heads = EntitySet::new();
    heads.extend(cfg.order().iter().copied().filter(is_head));
    heads
}

/// The graph of `body` and its natural loops, unless it has no cycle at all.
pub(crate) fn loop_nest(body: &Body) -> Option<(Cfg, Loops)> {
    let cfg = Some(Cfg::new(body)).filter(Cfg::has_cycle)?;
    let loops = Loops::new(&cfg, &Dominators::new(body, &cfg));
    Some((cfg, loops))
}
