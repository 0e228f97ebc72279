//! Arrays. Those in scope have at most [`MAX_TRIPS`] elements, and hardly ever none.

use proofload_ir::BinaryOp::{Add, And, Ne, Sge, Sle, Slt, Srem, Sub, Ule, Ult, Urem};
use proofload_ir::{Op, ScalarType, Type, Value};

use super::loops::Count;
use crate::Feature;
use crate::budget::MAX_TRIPS;
use crate::composer::Composer;
use crate::scope::Fact;
use crate::types::Sort;

fn is_array(sort: Sort) -> bool {
    matches!(sort, Sort::Array(_))
}

impl Composer<'_> {
    pub(super) fn array(&mut self) -> Option<()> {
        let element = self.any_value();
        if self.dice.chance(20) {
            self.unusual_array(element);
            return Some(());
        }
        let array = self.array_of(element);
        self.access_through(array)
    }

    pub(crate) fn array_of(&mut self, element: Value) -> Value {
        let ty = self.program.types.array(self.ty(element));
        let length = self.dice.between(1, MAX_TRIPS as i64);
        if self.dice.chance(30) {
            let x = self.variable(ScalarType::I64);
            let spare = self.binary_with(And, x, 3);
            let length = self.binary_with(Add, spare, length.min(MAX_TRIPS as i64 - 3));
            return self.op(Op::Array, &[length, element], ty);
        }
        let operand = self.constant(length);
        let array = self.op(Op::Array, &[operand, element], ty);
        self.draft.scope.facts.push(Fact::Length { array, length });
        array
    }

    /// An array that may be empty or fail to be made, and so stays out of the scope.
    fn unusual_array(&mut self, element: Value) {
        let x = self.variable(ScalarType::I64);
        let mut length = self.binary_with(And, x, self.dice.pick(&[1, 3]));
        if self.takes(Feature::Traps, 50) {
            length = self.binary_with(Sub, length, 1);
        }
        let ty = self.program.types.array(self.ty(element));
        let array = self.private(Op::Array, &[length, element], ty);
        match self.dice.below(5) {
            0 | 1 => _ = self.length(array),
            2 | 3 if self.has_room() => _ = self.loop_over_array(array),
            _ => {}
        }
    }

    /// The address of an element that may well not be there.
    pub(super) fn reckless_element(&mut self) -> Option<Value> {
        let (array, x) = (self.value_of_sort(is_array)?, self.variable(ScalarType::I64));
        let index = self.binary_with(self.dice.pick(&[And, Srem]), x, 3);
        Some(self.index(array, index))
    }

    /// An access under a test of its index, which may be slightly the wrong test.
    pub(super) fn guarded_element(&mut self) -> Option<()> {
        let array = self.value_of_sort(is_array)?;
        let x = self.variable(ScalarType::I64);
        let index = match self.dice.below(3) {
            0 => x,
            1 => self.binary_with(And, x, 7),
            _ => self.binary_with(Srem, x, 5),
        };
        let sloppy = self.takes(Feature::Traps, 30);
        let measured =
            if sloppy && self.dice.chance(30) { self.value(self.ty(array)) } else { array };
        let length = self.length(measured);
        let test = if sloppy { self.dice.pick(&[Ule, Slt, Ult]) } else { Ult };
        let inside = self.binary(test, index, length);
        self.when(inside, |c| c.visit_element(array, index));
        Some(())
    }

    pub(super) fn array_loop(&mut self) -> Option<()> {
        let array = self.value_of_sort(is_array)?;
        self.loop_over_array(array)
    }

    /// A loop up or down an array, which may go one element too far.
    pub(crate) fn loop_over_array(&mut self, array: Value) -> Option<()> {
        self.affords_loop(MAX_TRIPS)?;
        let overruns = self.dares();
        let (length, zero) = (self.length(array), self.constant(0_i64));
        let (start, step, test, bound) = match self.dice.below(4) {
            0 if overruns => (length, -1, Sge, zero),
            0 => (self.binary_with(Sub, length, 1), -1, Sge, zero),
            1 if overruns => (zero, 1, self.dice.pick(&[Sle, Ule]), length),
            _ => (zero, 1, self.dice.pick(&[Slt, Slt, Ult, Ne]), length),
        };
        let strays = overruns && matches!(test, Slt | Ult | Ne);
        let count =
            Count { start, step, test, bound, trips: MAX_TRIPS, range: None, varying: None };
        self.count_through(count, |c, index| match c.dice.below(3) {
            0 if strays => {
                let other = c.value(c.ty(array));
                c.visit_element(other, index);
            }
            _ if strays => {
                let beside = c.binary_with(Add, index, c.dice.pick(&[1, -1]));
                c.visit_element(array, beside);
            }
            _ => c.visit_element(array, index),
        });
        self.may_have_changed(&[array]);
        Some(())
    }

    fn visit_element(&mut self, array: Value, index: Value) {
        self.draft.scope.facts.push(Fact::InBounds { array, index });
        let element = self.index(array, index);
        if let Some(place) = self.place_in(element) {
            self.access(place);
        }
    }

    /// The address of some element.
    pub(crate) fn element_address(&mut self, array: Value) -> Value {
        let known = self.draft.scope.recall(&self.dice, |fact| match fact {
            Fact::InBounds { array: of, .. } | Fact::Length { array: of, .. } if of == array => {
                Some(fact)
            }
            _ => None,
        });
        let index = match known.filter(|_| self.dice.chance(80)) {
            Some(Fact::InBounds { index, .. }) => index,
            Some(Fact::Length { length, .. }) => self.constant(self.dice.between(0, length - 1)),
            _ => match self.dice.below(4) {
                0 | 1 => self.constant(0_i64),
                2 => {
                    let length = self.length(array);
                    self.binary_with(Sub, length, 1)
                }
                _ => {
                    let (x, length) = (self.variable(ScalarType::I64), self.length(array));
                    self.binary(Urem, x, length)
                }
            },
        };
        self.index(array, index)
    }

    pub(super) fn element_at(&mut self, array: Value, index: i64) -> Value {
        let index = self.constant(index);
        self.index(array, index)
    }

    pub(super) fn index(&mut self, array: Value, index: Value) -> Value {
        let element = self.contents(self.ty(array))[0];
        self.op(Op::Index, &[array, index], self.program.types.address(element))
    }

    fn length(&mut self, array: Value) -> Value {
        self.op(Op::Len, &[array], Type::I64)
    }
}
