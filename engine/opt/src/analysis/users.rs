//! Where each value is used.

use cranelift_entity::EntityRef;
use proofload_ir::{Block, Body, Inst, Value};

/// The users of every value, in layout order, once for each use.
pub(crate) struct Users {
    /// Where each value's part of `users` starts.
    starts: Vec<u32>,
    users: Vec<(Block, User)>,
}

/// A place in a block that reads a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum User {
    Inst(Inst),
    Terminator,
    Edge { edge: u32, arg: u32 },
}

impl Users {
    pub(crate) fn new(body: &Body) -> Self {
        let mut starts = vec![0; body.value_capacity() + 2];
        body.uses().for_each(|value| starts[value.index() + 2] += 1);
        for index in 1..starts.len() {
            starts[index] += starts[index - 1];
        }
        let mut users = vec![(body.entry(), User::Terminator); starts[starts.len() - 1] as usize];
        for &block in &body.layout {
            // Filling a value's part moves its cursor to where the next value's part starts.
            let mut add = |value: Value, user| {
                let cursor = &mut starts[value.index() + 1];
                users[*cursor as usize] = (block, user);
                *cursor += 1;
            };
            for &inst in &body[block].insts {
                body[inst].args.iter().for_each(|&value| add(value, User::Inst(inst)));
            }
            body[block].term.args.iter().for_each(|&value| add(value, User::Terminator));
            for (edge, target) in (0..).zip(&body[block].term.edges) {
                for (arg, value) in (0..).zip(&target.args) {
                    value.value().into_iter().for_each(|it| add(it, User::Edge { edge, arg }));
                }
            }
        }
        Self { starts, users }
    }

    /// The users of `value`, which is older than the analysis, each with its block.
    pub(crate) fn of(&self, value: Value) -> &[(Block, User)] {
        &self.users[self.starts[value.index()] as usize..self.starts[value.index() + 1] as usize]
    }
}
