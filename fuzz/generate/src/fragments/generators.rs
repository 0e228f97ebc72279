//! Generators: starting and resuming them, and the yields in their bodies.

use proofload_ir::{Arg, Control, Edge, Kind, Op, Place, Type, TypeKind, Value};

use crate::Feature;
use crate::budget::MAX_TRIPS;
use crate::composer::{Composer, Values};
use crate::functions::Effects;
use crate::types::Sort;

fn is_generator(sort: Sort) -> bool {
    matches!(sort, Sort::Generator { .. })
}

impl Composer<'_> {
    /// Starts a generator, or one stacked on another, and mostly goes on to use it.
    pub(super) fn new_generator(&mut self) -> Option<()> {
        if self.has(Feature::Objects) && self.has(Feature::Enums) && self.dares() {
            return self.generator_that_finds_itself();
        }
        let mut generator = None;
        for _ in 0..self.dice.pick(&[1, 1, 2]) {
            let mut args = self.any_arguments();
            args.retain(|arg| self.is_storable(self.ty(*arg)));
            args.extend(generator);
            let kind = self.any_gen_kind(&args);
            generator = self.call_new(args, kind);
        }
        match self.dice.below(8) {
            0..=5 => return self.consume(generator?),
            6 if self.has(Feature::Calls) => self.call_with(generator?),
            _ => {}
        }
        Some(())
    }

    /// Runs a new generator that is given `value` alone.
    pub(super) fn consume_generator_over(&mut self, value: Value) {
        let kind = self.any_gen_kind(&[value]);
        if let Some(generator) = self.call_new(Values::from_slice(&[value]), kind) {
            self.consume(generator);
        }
    }

    /// A generator that is given the cell it is kept in, and so may resume itself.
    fn generator_that_finds_itself(&mut self) -> Option<()> {
        let kind @ Kind::Gen { yields, receives } = self.any_gen_kind(&[]) else { return None };
        let option = self.option_of(self.generator_type(yields, receives));
        let (cell, none) = (self.cell_of(option), self.op(Op::Variant(0), &[], option));
        let cell = self.assemble(cell, &[none]);
        let generator = self.call_new(Values::from_slice(&[cell]), kind)?;
        let some = self.op(Op::Variant(1), &[generator], option);
        let place = self.field_address(cell, 0, option);
        self.store(place, some);
        self.consume(generator)
    }

    pub(super) fn any_gen_kind(&mut self, args: &[Value]) -> Kind {
        let receives = if self.dice.chance(40) { self.any_type() } else { Type::UNIT };
        Kind::Gen { yields: self.result_type(args), receives }
    }

    pub(crate) fn generator_type(&self, yields: Type, receives: Type) -> Type {
        self.program.types.intern(TypeKind::Gen(yields, receives))
    }

    pub(crate) fn generator_of_type(&mut self, yields: Type, receives: Type) -> Value {
        let args = self.any_captures();
        let (callee, args) =
            self.invent_charged(self.request(args, Kind::Gen { yields, receives }));
        self.op(Op::Start(callee, Place::Heap), &args, self.generator_type(yields, receives))
    }

    pub(super) fn resumption(&mut self) -> Option<()> {
        let generator = self.pick(|c, ty| is_generator(c.sort(ty)))?;
        self.consume(generator)
    }

    /// Resumes a generator to its end, or only a few times.
    pub(crate) fn consume(&mut self, generator: Value) -> Option<()> {
        let Sort::Generator { yields, receives } = self.sort_of(generator) else { return None };
        if self.dice.chance(60) && self.affords_loop(MAX_TRIPS).is_some() {
            self.drain(generator, yields, receives);
        } else {
            for _ in 0..self.dice.count(1..=2) {
                let args = [generator, self.value(receives)];
                self.fork(Control::Resume, &args, &[Some(yields), None]);
            }
        }
        self.draft.scope.set_pending(generator, self.dice.chance(35));
        Some(())
    }

    fn drain(&mut self, generator: Value, yields: Type, receives: Type) {
        let (active, _) = self.enter_loop(&[], MAX_TRIPS);
        let header = active.header;
        let args = [generator, self.value(receives)];
        let exit = self.open_label(None);
        let finished = self.edge_to(exit, None);
        let yielded = self.arm(Some(yields), |c, _| {
            c.draft.labels[header].lead = Some(Values::new());
            c.region(c.dice.below(3));
            c.yielding();
            c.go_to(header);
        });
        self.terminate(Control::Resume, &args, [yielded, finished]);
        self.close_join();
        self.leave_loop(active);
    }

    /// Yields in a loop, or a few times in a row.
    pub(crate) fn yield_some(&mut self) -> Option<()> {
        let left = MAX_TRIPS - self.draft.yields;
        if left > 1
            && self.wants(Feature::Loops, 55)
            && let Some(count) = self.any_count(left)
        {
            self.count_through(count, |c, _| {
                c.region(c.dice.below(2));
                c.yielding();
            });
            return Some(());
        }
        (0..self.dice.count(1..=3)).try_for_each(|_| {
            self.yielding()?;
            self.region(self.dice.pick(&[0, 0, 1]));
            Some(())
        })
    }

    /// A yield, if the body is a generator's and has any left.
    pub(super) fn yielding(&mut self) -> Option<()> {
        let Kind::Gen { yields, receives } = self.draft.kind else { return None };
        self.draft.yields =
            Some(self.draft.yields + self.draft.budget.trips).filter(|&n| n <= MAX_TRIPS)?;
        let settles = self.dice.chance(if self.draft.effects < Effects::Emits { 60 } else { 10 });
        let value = if settles { self.outcome(&[yields], None)[0] } else { self.value(yields) };
        if self.dice.chance(25) {
            self.fork(Control::Yield, &[value], &[Some(receives)]);
            return Some(());
        }
        let sent = Some(receives).filter(|&ty| ty != Type::UNIT && self.dice.chance(90));
        let next = self.block_with(sent.as_slice());
        self.terminate(Control::Yield, &[value], [Edge::new(next, sent.map(|_| Arg::Produced))]);
        self.continue_in(next);
        Some(())
    }
}
