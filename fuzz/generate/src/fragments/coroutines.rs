//! Coroutines that yield once: opening and closing them, and the yield in their bodies.

use proofload_ir::{Block, Callee, Control, Kind, Op, Place, Type, Value};

use crate::Feature;
use crate::composer::Composer;
use crate::types::Sort;

impl Composer<'_> {
    /// Opens a coroutine. A later fragment closes it, or else the end of the arm does.
    pub(super) fn coroutine_begin(&mut self) -> Option<()> {
        (self.draft.tokens.len() < 4).then_some(())?;
        let old =
            self.dice.chance(35).then(|| self.call_old(|kind| matches!(kind, Kind::Coro { .. })));
        let yielded = old.flatten().unwrap_or_else(|| {
            let mut args = self.any_arguments();
            if self.dice.chance(50) {
                args.extend(
                    self.value_of_sort(|sort| matches!(sort, Sort::Object | Sort::Array(_))),
                );
            }
            let kind = self.any_coro_kind(&args);
            self.call_new(args, kind)
        })?;
        if self.sort_of(yielded).is_memory() {
            self.access_through(yielded);
        }
        match self.dice.below(6) {
            0 | 1 => _ = self.coroutine_close(),
            2 if self.has(Feature::Branches) => _ = self.branch(),
            _ => {}
        }
        Some(())
    }

    pub(super) fn coroutine_close(&mut self) -> Option<()> {
        let token = self.closable_token()?;
        self.close_token(token);
        Some(())
    }

    /// Often an accessor, which yields the address of something that it is given.
    pub(super) fn any_coro_kind(&mut self, args: &[Value]) -> Kind {
        let holder = self.dice.find(args, |arg| self.sort_of(arg).is_memory());
        let held = holder.and_then(|holder| self.dice.any(&self.contents(self.ty(holder))));
        let target =
            held.filter(|_| self.dice.chance(75)).unwrap_or_else(|| self.result_type(args));
        let by_address = self.takes(Feature::Addresses, 55);
        Kind::Coro { yields: if by_address { self.program.types.address(target) } else { target } }
    }

    pub(super) fn begin(&mut self, callee: Callee, args: &[Value], yields: Type) -> Value {
        let results = self.append(Op::Begin(callee, Place::Heap), args, &[Type::TOKEN, yields]);
        let (token, yielded) = (results[0], results[1]);
        self.draft.tokens.push(token);
        self.draft.scope.add(yielded, yields);
        yielded
    }

    /// Ends the current arm of a `coro` with its yield.
    pub(crate) fn yield_once(&mut self, yields: Type) {
        let settles = self.draft.continuations.is_some() || self.dice.chance(35);
        let value = if settles { self.outcome(&[yields], None)[0] } else { self.value(yields) };
        let edges = match self.draft.continuations {
            Some(labels) => {
                self.close_tokens_except(&self.draft.labels[labels[0]].tokens.clone());
                labels.map(|label| self.edge_to(label, None))
            }
            None => {
                let resumed = self.draft.body.add_block();
                let aborted =
                    if self.dice.chance(75) { self.draft.body.add_block() } else { resumed };
                self.write_continuations([resumed, aborted], Some(value));
                [resumed.into(), aborted.into()]
            }
        };
        self.terminate(Control::Yield, &[value], edges);
    }

    /// Ends a `coro` with several yields that all go on in the same blocks.
    pub(crate) fn yield_to_shared_continuations(&mut self) {
        let resumed = self.open_label(None);
        let aborted = if self.dice.chance(75) { self.open_label(None) } else { resumed };
        self.draft.labels[resumed..].iter_mut().for_each(|label| label.lead = None);
        self.draft.continuations = Some([resumed, aborted]);
        let sites = self.arm(None, |c, _| {
            for _ in 0..c.dice.pick(&[1, 1, 2]) {
                let condition = c.condition();
                c.unless(condition, |c| {
                    c.region(c.dice.below(2));
                    c.leave();
                });
            }
            c.leave();
        });
        let blocks = [resumed, aborted].map(|label| self.draft.labels[label].block);
        self.write_continuations(blocks, None);
        self.terminate(Control::Jump, &[], [sites]);
    }

    /// Writes what a `coro` does when resumed and when aborted. No label is in reach from there.
    fn write_continuations(&mut self, blocks: [Block; 2], yielded: Option<Value>) {
        let labels = std::mem::take(&mut self.draft.labels);
        let (floor, distinct) = (self.draft.floor, 1 + usize::from(blocks[0] != blocks[1]));
        self.draft.yields = 1;
        for &block in &blocks[..distinct] {
            self.within(block, |c, _| {
                if let Some(yielded) = yielded.filter(|&value| c.sort_of(value).is_memory()) {
                    c.access_through(yielded);
                }
                if c.dice.chance(75) {
                    c.side_effect();
                }
                c.region(c.dice.pick(&[0, 0, 1, 2]));
                // Observing what was computed before the yield keeps it alive in the frame.
                c.draft.floor = floor;
                c.leave();
            });
        }
        (self.draft.labels, self.draft.yields) = (labels, 0);
    }
}
