//! Changes to the set of blocks.

use cranelift_entity::EntitySet;
use proofload_ir::Body;
use smallvec::{SmallVec, smallvec};

/// Takes the blocks that the entry cannot reach out of the layout.
pub(crate) fn drop_unreachable(body: &mut Body) {
    if body.layout.len() <= 1 {
        return;
    }
    let mut reached = EntitySet::with_capacity(body.block_capacity());
    let mut pending: SmallVec<[_; 32]> = smallvec![body.entry()];
    reached.insert(body.entry());
    while let Some(block) = pending.pop() {
        pending.extend(body[block].term.successors().filter(|&next| reached.insert(next)));
    }
    body.layout.retain(|&block| reached.contains(block));
}
