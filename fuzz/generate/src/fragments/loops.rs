//! Loops. Each has a counter of its own that no other fragment can change.

use proofload_ir::BinaryOp::{self, Add, And, CheckedAdd, Ne, Sgt, Slt, Sub, Ult};
use proofload_ir::{Arg, Control, Edge, Scalar, ScalarType, Type, Value};

use super::arithmetic::{DIVISIONS, INT_COMPARISONS};
use super::ranges::holds;
use crate::Feature;
use crate::budget::MAX_TRIPS;
use crate::composer::{Composer, TypeVec, Values};
use crate::literals::extremes;
use crate::types::Sort;

/// The fewest steps that a trip must be able to afford.
const TRIP_STEPS: u64 = 8;

/// A counter that goes from `start` by `step` while it compares as `test` with `bound`.
pub(super) struct Count {
    pub(super) start: Value,
    pub(super) step: i64,
    pub(super) test: BinaryOp,
    pub(super) bound: Value,
    /// The most trips.
    pub(super) trips: u64,
    /// The least and greatest counts that pass the test, unless the counter wraps.
    pub(super) range: Option<(i64, i64)>,
    /// The number of trips, where that is a value which may be zero.
    pub(super) varying: Option<Value>,
}

/// A loop under construction.
pub(super) struct Loop {
    pub(super) header: usize,
    outer_trips: u64,
}

impl Composer<'_> {
    pub(super) fn counted_loop(&mut self) -> Option<()> {
        let long = self.dice.pick(&[9, 17, 40]);
        let count = match self.dice.chance(8) && self.affords_loop(2 * long).is_some() {
            true => self.literal_count(self.any_int_type(), long),
            false => self.any_count(MAX_TRIPS)?,
        };
        if self.dice.chance(30) {
            self.bottom_tested_loop(count);
        } else {
            self.count_through(count, |_, _| {});
        }
        Some(())
    }

    pub(super) fn affords_loop(&self, trips: u64) -> Option<()> {
        self.draft.budget.affords(trips * TRIP_STEPS).then_some(())
    }

    /// A count of at most `most` trips.
    pub(super) fn any_count(&mut self, most: u64) -> Option<Count> {
        let trips = self.dice.pick(&[2, 2, 3, 3, 3, 4, 5, 1]).min(most);
        self.affords_loop(trips)?;
        let ty = if self.dice.chance(50) { self.any_int_type() } else { ScalarType::I64 };
        if trips < 3 || self.dice.chance(60) {
            return Some(self.literal_count(ty, trips));
        }
        let x = self.variable(ty);
        let (varying, zero) = (self.binary_with(And, x, 3), self.constant(Scalar::int(ty, 0)));
        Some(if self.dice.chance(70) {
            let test = self.dice.pick(&[Slt, Ult, Ne]);
            Count {
                start: zero,
                step: 1,
                test,
                bound: varying,
                trips: 3,
                range: Some((0, 2)),
                varying: Some(varying),
            }
        } else {
            let test = self.dice.pick(&[Sgt, Ne]);
            Count {
                start: varying,
                step: -1,
                test,
                bound: zero,
                trips: 3,
                range: Some((1, 3)),
                varying: Some(varying),
            }
        })
    }

    /// A count between literals, which may end at or wrap round an edge of its type. Its test is
    /// any that a trial shows to stop it in time.
    fn literal_count(&mut self, ty: ScalarType, trips: u64) -> Count {
        let (min, max) = extremes(ty);
        let step = self.dice.pick(&[1, 1, 1, 1, -1, -1, 2, 3, -2]);
        let span = step * trips as i64;
        let end = self.dice.pick(&[span, span, span, 0, -1, max, min, max.wrapping_add(step)]);
        let at =
            |trip: i64| Scalar::int(ty, end.wrapping_sub(span).wrapping_add(step * trip)).signed();
        let last = trips as i64;
        let drawn =
            (0..6).map(|_| (self.dice.pick(INT_COMPARISONS), at(last - self.dice.between(0, 1))));
        let stops =
            |&(test, bound): &_| (0..=last).all(|n| holds(test, at(n), bound) == (n < last));
        let (test, bound) = drawn.into_iter().find(stops).unwrap_or((Ne, at(last)));
        let wraps = (at(0) < at(last)) != (step > 0);
        let range = (!wraps).then(|| (at(0).min(at(last - 1)), at(0).max(at(last - 1))));
        let [start, bound] = [at(0), bound].map(|n| self.constant(Scalar::int(ty, n)));
        Count { start, step, test, bound: self.veil(bound, 25), trips, range, varying: None }
    }

    /// A loop that tests first. `visit` writes part of its body, given the count.
    pub(super) fn count_through(&mut self, count: Count, visit: impl FnOnce(&mut Self, Value)) {
        let (active, counter) = self.enter_loop(&[count.start], count.trips);
        let (header, counter) = (active.header, counter[0]);
        let more = self.binary(count.test, counter, count.bound);
        let exit = self.open_label(None);
        let done = self.edge_to(exit, None);
        let body = self.arm(None, |c, _| {
            // With the next count at hand from the start, any part of the body can continue.
            let continues = c.dice.chance(50);
            if continues {
                c.advance(header, &count, counter);
            }
            if let Some((low, high)) = count.range {
                let bounded = c.know(counter, low, high);
                if c.takes(Feature::Ranges, 25) {
                    c.probe(bounded);
                }
            }
            // What holds between the counter and the ends of its count takes induction to see.
            if c.takes(Feature::Ranges, 25) {
                let near = c.binary_with(Add, counter, c.dice.pick(&[0, 0, 1, -1]));
                let end = c.dice.pick(&[count.start, count.bound]);
                c.binary(c.dice.pick(INT_COMPARISONS), near, end);
            }
            // Only the loop's own test keeps this from being zero, so nothing on it may be hoisted.
            if let Some(trips) = count.varying.filter(|_| c.dice.chance(50)) {
                let dividend = c.value(c.ty(trips));
                c.binary(c.dice.pick(DIVISIONS), dividend, trips);
            }
            visit(c, counter);
            c.short_region();
            if !continues {
                c.advance(header, &count, counter);
            }
            c.go_to(header);
        });
        self.terminate(Control::Branch, &[more], [body, done]);
        self.close_join();
        self.leave_loop(active);
    }

    /// A loop whose body comes before its test, so that the body's values outlive it.
    fn bottom_tested_loop(&mut self, count: Count) {
        let (active, counter) = self.enter_loop(&[count.start], count.trips + 1);
        self.region(self.dice.count(1..=4));
        let more = self.binary(count.test, counter[0], count.bound);
        let next = self.binary_with(Add, counter[0], count.step);
        self.draft.labels[active.header].lead = Some(Values::from_slice(&[next]));
        let again = match self.is_direct(active.header) && self.dice.chance(60) {
            true => self.edge_to(active.header, None),
            false => self.arm(None, |c, _| c.go_to(active.header)),
        };
        self.go_on_after(Control::Branch, &[more], |done| [again, done]);
        self.leave_loop(active);
    }

    fn advance(&mut self, header: usize, count: &Count, counter: Value) {
        let next = match self.dice.below(4) {
            0 if count.range.is_some() => self.binary_with(CheckedAdd, counter, count.step),
            1 => self.binary_with(Sub, counter, -count.step),
            _ => self.binary_with(Add, counter, count.step),
        };
        self.draft.scope.set_pending(next, false);
        self.draft.labels[header].lead = Some(Values::from_slice(&[next]));
    }

    /// Goes on in the header of a loop, and gives the parameters that `lead` starts off. Nothing
    /// goes back there until the header's label is given a lead.
    pub(super) fn enter_loop(&mut self, lead: &[Value], trips: u64) -> (Loop, Values) {
        let carried = self.carried_types();
        let mut args = Values::from_slice(lead);
        args.extend(self.values(&carried));
        let types: TypeVec = args.iter().map(|&arg| self.ty(arg)).collect();
        let header = self.open_label(Some(&types));
        let block = self.draft.labels[header].block;
        self.terminate(Control::Jump, &[], [Edge::new(block, args)]);
        let mut params = self.continue_in(block);
        let label = &mut self.draft.labels[header];
        (label.lead, label.params) = (None, Some(carried));
        label.carried = params.drain(lead.len()..).collect();
        let outer_trips = self.draft.budget.trips;
        self.draft.budget.trips *= trips.max(1);
        (Loop { header, outer_trips }, params)
    }

    pub(super) fn leave_loop(&mut self, active: Loop) {
        self.draft.budget.trips = active.outer_trips;
        for label in self.draft.labels.drain(active.header..) {
            label.carried.iter().for_each(|&value| self.draft.scope.set_pending(value, true));
        }
    }

    /// A loop whose values, all different, each move to another's place on every trip. An edge has
    /// to read them all before it writes any.
    pub(super) fn rotation(&mut self) -> Option<()> {
        self.affords_loop(3)?;
        let record =
            self.type_of_sort(|sort| sort == Sort::Record).filter(|_| self.dice.chance(70));
        let ty = record.unwrap_or_else(|| self.any_type());
        let mut start = Values::from_slice(&[self.constant(self.dice.between(1, 2))]);
        start.extend((0..self.dice.count(2..=3)).map(|_| self.fresh(ty)));
        let (active, mut lead) = self.enter_loop(&start, 3);
        let (fuel, held) = (lead[0], Values::from_slice(&lead[1..]));
        let more = self.binary_with(Sgt, fuel, 0);
        self.go_round_while(more, active, |c| {
            lead[0] = c.binary_with(Sub, fuel, 1);
            lead[1..].rotate_left(c.dice.count(1..=held.len() - 1));
            lead
        });
        held.iter().for_each(|&value| self.draft.scope.set_pending(value, true));
        Some(())
    }

    /// The types of what a loop carries. Two are often alike, so that they can change places.
    fn carried_types(&mut self) -> TypeVec {
        let mut types = TypeVec::new();
        types.extend(self.dice.chance(70).then_some(Type::I64));
        for _ in 0..self.dice.pick(&[0, 1, 1, 2]) {
            let at_hand = self.pick(|c, ty| c.is_passable(ty) && ty.as_scalar().is_none());
            let at_hand = at_hand.filter(|_| self.dice.chance(40));
            let ty = at_hand.map(|value| self.ty(value)).unwrap_or_else(|| self.any_type());
            types.extend(std::iter::repeat_n(ty, self.dice.pick(&[1, 1, 1, 2, 2, 3])));
        }
        types
    }

    /// A few blocks that go to each other, any of which may be entered first.
    pub(super) fn tangled_loop(&mut self) -> Option<()> {
        let trips = self.dice.count(2..=5) as u64;
        self.affords_loop(trips)?;
        let carried = self.carried_types();
        let types: TypeVec = [Type::I64].into_iter().chain(carried.iter().copied()).collect();
        let exit = self.open_label(Some(&types));
        let states: Vec<_> =
            (0..self.dice.count(2..=3)).map(|_| self.open_label(Some(&types))).collect();
        let fuel = self.constant(trips as i64);
        for &state in &states {
            let label = &mut self.draft.labels[state];
            (label.lead, label.params) = (Some(Values::from_slice(&[fuel])), Some(carried.clone()));
        }
        let condition = if self.dice.chance(25) { self.falsehood() } else { self.condition() };
        let entries = [self.edge_to(states[0], None), self.edge_to(states[1], None)];
        self.terminate(Control::Branch, &[condition], entries);
        let outer_trips = self.draft.budget.trips;
        self.draft.budget.trips *= trips;
        for position in 0..states.len() {
            self.tangled_state(&states, position, exit);
        }
        self.draft.budget.trips = outer_trips;
        self.draft.labels.truncate(exit + 1);
        self.close_join();
        Some(())
    }

    fn tangled_state(&mut self, states: &[usize], position: usize, exit: usize) {
        self.within(self.draft.labels[states[position]].block, |c, params| {
            let spent = c.binary_with(BinaryOp::Sle, params[0], 0);
            let done = c.edge_with(exit, params.iter().map(|&value| Arg::Value(value)));
            c.go_on_after(Control::Branch, &[spent], |next| [done, next]);
            let fuel = c.binary_with(Sub, params[0], 1);
            c.draft.scope.set_pending(fuel, false);
            for &state in states {
                let label = &mut c.draft.labels[state];
                label.lead = Some(Values::from_slice(&[fuel]));
                label.carried = Values::from_slice(&params[1..]);
            }
            c.short_region();
            if c.dice.chance(30) {
                let condition = c.condition();
                c.unless(condition, |c| c.go_to(c.dice.pick(states)));
            }
            c.go_to(states[(position + 1) % states.len()]);
        });
    }
}
