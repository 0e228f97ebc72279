//! Integers of known range, and operations that only just fit them or only just do not.

use proofload_ir::BinaryOp::{self, *};
use proofload_ir::{CastOp, Control, Op, Scalar, ScalarType, Type, UnaryOp, Value};

use super::arithmetic::{DIVISIONS, INT_COMPARISONS};
use crate::Feature;
use crate::budget::MAX_TRIPS;
use crate::composer::Composer;
use crate::literals::extremes;
use crate::scope::{Bounded, Fact};

/// Whether a comparison holds of two sign-extended integers.
pub(crate) fn holds(comparison: BinaryOp, x: i64, y: i64) -> bool {
    let order = if comparison >= Ult { (x as u64).cmp(&(y as u64)) } else { x.cmp(&y) };
    match comparison {
        Eq => order.is_eq(),
        Ne => order.is_ne(),
        Slt | Ult => order.is_lt(),
        Sle | Ule => order.is_le(),
        Sgt | Ugt => order.is_gt(),
        _ => order.is_ge(),
    }
}

impl Composer<'_> {
    pub(super) fn range_probe(&mut self) -> Option<()> {
        let bounded = self.bounded();
        self.probe(bounded);
        Some(())
    }

    /// A branch on a comparison, with a probe of the narrower range in each arm.
    pub(super) fn range_guard(&mut self) -> Option<()> {
        let mut bounded = self.bounded();
        bounded.value = self.veil(bounded.value, 40);
        let Bounded { value, low, high } = bounded;
        let (op, pivot) = (self.dice.pick(INT_COMPARISONS), self.dice.between(low, high));
        let limit = self.constant(Scalar::int(self.scalar_type(value), pivot));
        let swapped = self.dice.chance(30);
        let (x, y) = if swapped { (limit, value) } else { (value, limit) };
        let condition = self.binary(op, x, y);
        let join = self.open_join();
        let edges = [true, false].map(|answer| {
            let edges = [low, high, pivot.saturating_sub(1), pivot, pivot.saturating_add(1), -1, 0];
            let passing = edges.into_iter().filter(|&n| {
                let (x, y) = if swapped { (pivot, n) } else { (n, pivot) };
                (low..=high).contains(&n) && holds(op, x, y) == answer
            });
            let (low, high) = (passing.clone().min().unwrap_or(low), passing.max().unwrap_or(high));
            self.arm(None, |c, _| {
                let narrowed = c.know(value, low, high);
                c.probe(narrowed);
                c.region(c.dice.pick(&[0, 0, 1]));
                c.go_to(join);
            })
        });
        self.terminate(Control::Branch, &[condition], edges);
        self.close_join();
        Some(())
    }

    pub(super) fn know(&mut self, value: Value, low: i64, high: i64) -> Bounded {
        let bounded = Bounded { value, low, high };
        self.draft.scope.facts.push(Fact::Range(bounded));
        bounded
    }

    /// An integer with a small range: one that is known, or a new one.
    pub(super) fn bounded(&mut self) -> Bounded {
        let known = self.draft.scope.recall(&self.dice, |fact| match fact {
            Fact::Range(bounded) => Some(bounded),
            _ => None,
        });
        known.filter(|_| self.dice.chance(60)).unwrap_or_else(|| self.narrow())
    }

    fn narrow(&mut self) -> Bounded {
        let ty = self.any_int_type();
        let (x, width) = (self.variable(ty), i64::from(ty.width()));
        let (bits, modulus) = (self.dice.between(1, 3), self.dice.between(2, 6));
        let mask = (1 << bits) - 1;
        let (value, low, high) = match self.dice.below(11) {
            0 | 1 => (self.binary_with(And, x, mask), 0, mask),
            2 => (self.binary_with(Urem, x, modulus), 0, modulus - 1),
            3 => (self.binary_with(Srem, x, modulus), 1 - modulus, modulus - 1),
            4 => (self.binary_with(Lshr, x, width - bits), 0, mask),
            5 => (self.binary_with(Ashr, x, width - bits), !(mask >> 1), mask >> 1),
            6 => (self.binary_with(Or, x, !mask), !mask, -1),
            7 => (
                self.unary(self.dice.pick(&[UnaryOp::Clz, UnaryOp::Ctz, UnaryOp::Popcnt]), x),
                0,
                width,
            ),
            8 => {
                let ends = [self.any_scalar(ty), self.any_scalar(ty)];
                let (condition, [a, b]) = (self.condition(), ends.map(|end| self.constant(end)));
                let [x, y] = ends.map(Scalar::signed);
                (self.select(condition, a, b), x.min(y), x.max(y))
            }
            9 if ty != ScalarType::I64 => {
                (self.cast(CastOp::Zext, x, Type::I64), 0, (1 << width) - 1)
            }
            _ => (x, extremes(ty).0, extremes(ty).1),
        };
        self.know(value, low, high)
    }

    /// Moves a range about, then asks something whose answer changes at its very edge.
    pub(super) fn probe(&mut self, mut bounded: Bounded) {
        for _ in 0..self.dice.pick(&[0, 1, 1, 2]) {
            bounded = self.shift(bounded);
        }
        let Bounded { value, low, high } = bounded;
        let ty = self.scalar_type(value);
        match self.dice.below(8) {
            0 | 1 if self.has(Feature::Arrays) && self.index_at_edge(bounded).is_some() => {}
            2 if low > 0 || high < 0 || self.dares() => {
                let dividend = self.value(Type::scalar(ty));
                self.binary(self.dice.pick(DIVISIONS), dividend, value);
            }
            3 => _ = self.shift(bounded),
            _ => {
                for _ in 0..self.dice.count(1..=2) {
                    let edge = self.dice.pick(&[low, high]);
                    let near = edge.wrapping_add(self.dice.pick(&[0, 0, 1, -1]));
                    self.binary_with(self.dice.pick(INT_COMPARISONS), value, near);
                }
            }
        }
    }

    /// Arithmetic that takes a range a little way, to the edge of its type, or one step beyond.
    fn shift(&mut self, bounded: Bounded) -> Bounded {
        let Bounded { value, low, high } = bounded;
        let ty = self.scalar_type(value);
        if self.dice.chance(15) {
            return self.resize(bounded);
        }
        let (min, max) = extremes(ty);
        let checked = self.dice.chance(55);
        let beyond =
            i64::from(if checked { self.takes(Feature::Traps, 25) } else { self.dice.chance(40) });
        let up = max.wrapping_sub(high).wrapping_add(beyond);
        let down = min.wrapping_sub(low).wrapping_sub(beyond);
        let small = self.dice.between(-3, 4);
        let (ops, operand) = match self.dice.below(8) {
            0..=3 => ([Add, CheckedAdd], self.dice.pick(&[up, down, small])),
            4 | 5 => ([Sub, CheckedSub], self.dice.pick(&[up, down, small]).wrapping_neg()),
            _ => {
                let most = (max / high.max(low.saturating_neg()).max(1)).wrapping_add(beyond);
                ([Mul, CheckedMul], self.dice.pick(&[most, most.wrapping_neg(), small]))
            }
        };
        let operand = Scalar::int(ty, operand).signed();
        let ends = [low, high].map(|end| match ops[0] {
            Add => i128::from(end) + i128::from(operand),
            Sub => i128::from(end) - i128::from(operand),
            _ => i128::from(end) * i128::from(operand),
        });
        let fits = ends.iter().all(|end| (i128::from(min)..=i128::from(max)).contains(end));
        let op = ops[usize::from(checked && (fits || beyond == 1))];
        let result = self.binary_with(op, value, operand);
        let [x, y] = ends.map(|end| end.clamp(min.into(), max.into()) as i64);
        match fits || op == ops[1] {
            true => self.know(result, x.min(y), x.max(y)),
            false => self.know(result, min, max),
        }
    }

    /// The same integer at another width.
    fn resize(&mut self, bounded: Bounded) -> Bounded {
        let (from, to) = (self.scalar_type(bounded.value), self.any_int_type());
        let (min, max) = extremes(to);
        let (op, low, high) = match (bounded.low, bounded.high) {
            _ if from == to => return bounded,
            (low, high) if to < from && min <= low && high <= max => (CastOp::Trunc, low, high),
            _ if to < from => (CastOp::Trunc, min, max),
            (low, high) if self.dice.chance(50) => (CastOp::Sext, low, high),
            (low, high) if (low < 0) == (high < 0) => {
                let [low, high] = [low, high].map(|end| Scalar::int(from, end).bits() as i64);
                (CastOp::Zext, low, high)
            }
            _ => (CastOp::Zext, 0, (1 << from.width()) - 1),
        };
        let value = self.cast(op, bounded.value, Type::scalar(to));
        self.know(value, low, high)
    }

    /// Indexes a new array that is just long enough, or just too short.
    fn index_at_edge(&mut self, Bounded { value, low, high }: Bounded) -> Option<()> {
        (low >= -1 && (0..MAX_TRIPS as i64).contains(&high)).then_some(())?;
        let misses = self.takes(Feature::Traps, 30);
        (low >= 0 || misses).then_some(())?;
        let index = match self.ty(value) {
            Type::I64 => value,
            _ => self.cast(CastOp::Sext, value, Type::I64),
        };
        let length = self.constant(high + i64::from(!misses || low < 0));
        let element = self.any_value();
        let types = &self.program.types;
        let (array, address) = (types.array(self.ty(element)), types.address(self.ty(element)));
        let array = self.private(Op::Array, &[length, element], array);
        self.op(Op::Index, &[array, index], address);
        Some(())
    }
}
