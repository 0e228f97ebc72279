//! Intervals of signed integers, and what arithmetic makes of them.

use proofload_ir::{BinaryOp, CastOp, ScalarType, UnaryOp};

use crate::fold::signed_bounds;

/// The integers from `low` to `high`, or none if `low` is greater. The bounds are wide enough to
/// hold any result before it wraps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Interval {
    pub(super) low: i128,
    pub(super) high: i128,
}

impl Default for Interval {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl Interval {
    pub(super) const EMPTY: Self = Self::new(1, 0);
    /// The lengths of arrays.
    pub(super) const LENGTHS: Self = Self::new(0, i64::MAX as i128);

    pub(super) const fn new(low: i128, high: i128) -> Self {
        Self { low, high }
    }

    pub(super) fn point(value: i64) -> Self {
        Self::new(value.into(), value.into())
    }

    /// Every value of an integer type.
    pub(super) fn of_type(ty: ScalarType) -> Self {
        let (min, max) = signed_bounds(ty);
        Self::new(min.into(), max.into())
    }

    pub(super) fn is_empty(self) -> bool {
        self.low > self.high
    }

    pub(super) fn as_point(self) -> Option<i128> {
        (self.low == self.high).then_some(self.low)
    }

    pub(super) fn is_within(self, other: Self) -> bool {
        self.is_empty() || other.low <= self.low && self.high <= other.high
    }

    pub(super) fn meet(self, other: Self) -> Self {
        let both = Self::new(self.low.max(other.low), self.high.min(other.high));
        if both.is_empty() { Self::EMPTY } else { both }
    }

    pub(super) fn join(self, other: Self) -> Self {
        match (self.is_empty(), other.is_empty()) {
            (_, true) => self,
            (true, _) => other,
            _ => Self::new(self.low.min(other.low), self.high.max(other.high)),
        }
    }

    /// An interval that holds both, where a bound that moves goes most of the way to that of `all`.
    /// Stopping one short is what shows that a counter does not wrap.
    pub(super) fn widen(self, other: Self, all: Self) -> Self {
        let joined = self.join(other);
        if self.is_empty() {
            return joined;
        }
        let low = [self.low, 0, all.low + 1].into_iter().find(|&low| low <= joined.low);
        let high = [self.high, all.high - 1].into_iter().find(|&high| high >= joined.high);
        Self::new(low.unwrap_or(all.low), high.unwrap_or(all.high))
    }

    fn spanning(values: [i128; 4]) -> Self {
        values.into_iter().fold(Self::EMPTY, |all, value| all.join(Self::new(value, value)))
    }

    /// The same bits read as unsigned.
    fn unsigned(self, ty: ScalarType) -> Self {
        if self.low >= 0 { self } else { Self::new(0, (1 << ty.width()) - 1) }
    }

    /// From zero to the least run of ones that is no smaller than `self.high`.
    fn filled(self) -> Self {
        Self::new(0, (self.high as u128 + 1).next_power_of_two() as i128 - 1)
    }
}

/// An interval that holds the result before it wraps. The operands are not empty.
pub(super) fn binary(op: BinaryOp, x: Interval, y: Interval, ty: ScalarType) -> Option<Interval> {
    use BinaryOp::*;
    let corners = |f: fn(i128, i128) -> i128, y: Interval| {
        Interval::spanning([f(x.low, y.low), f(x.low, y.high), f(x.high, y.low), f(x.high, y.high)])
    };
    let counts = Interval::new(0, i128::from(ty.width()) - 1);
    let count = if y.is_within(counts) { y } else { counts };
    let bits = x.unsigned(ty);
    Some(match op {
        Add | CheckedAdd => Interval::new(x.low + y.low, x.high + y.high),
        Sub | CheckedSub => Interval::new(x.low - y.high, x.high - y.low),
        Mul | CheckedMul => corners(|x, y| x * y, y),
        Shl => corners(|x, y| x << y, count),
        Ashr => corners(|x, y| x >> y, count),
        Lshr => Interval::new(bits.low >> count.high, bits.high >> count.low),
        Sdiv if y.low >= 0 && y.high > 0 => corners(|x, y| x / y, y.meet(Interval::new(1, y.high))),
        Udiv => Interval::new(0, bits.high / y.unsigned(ty).low.max(1)),
        Urem => Interval::new(0, bits.high.min((y.unsigned(ty).high - 1).max(0))),
        Srem => {
            let largest = (y.low.abs().max(y.high.abs()) - 1).max(0);
            Interval::new(x.low.clamp(-largest, 0), x.high.clamp(0, largest))
        }
        And if x.low >= 0 || y.low >= 0 => Interval::new(0, bits.high.min(y.unsigned(ty).high)),
        Or | Xor if x.low >= 0 && y.low >= 0 => x.join(y).filled(),
        _ => return None,
    })
}

/// As [`binary`].
pub(super) fn unary(op: UnaryOp, x: Interval, ty: ScalarType) -> Interval {
    match op {
        UnaryOp::Neg => Interval::new(-x.high, -x.low),
        UnaryOp::Not => Interval::new(!x.high, !x.low),
        _ => Interval::new(0, ty.width().into()),
    }
}

/// As [`binary`], for a conversion from the integer type `from`.
pub(super) fn cast(op: CastOp, x: Interval, from: ScalarType) -> Interval {
    if op == CastOp::Zext { x.unsigned(from) } else { x }
}

#[cfg(test)]
mod tests {
    use proofload_faults::Faults;
    use proofload_ir::{Op, Scalar};

    use super::*;
    use crate::fold::fold;
    use crate::laws::{check, is_semilattice};

    type Ends = (i8, i8);

    fn between((a, b): Ends) -> Interval {
        Interval::point(a.into()).join(Interval::point(b.into()))
    }

    #[test]
    fn intervals_form_a_lattice_and_widening_goes_up() {
        fn holds(a: Ends, b: Ends, c: Ends) -> bool {
            let (all, [a, b, c]) = (Interval::of_type(ScalarType::I8), [a, b, c].map(between));
            is_semilattice(Interval::join, Interval::EMPTY, [a, b, c])
                && is_semilattice(Interval::meet, all, [a, b, c])
                && a.meet(a.join(b)) == a
                && a.join(b).is_within(a.widen(b, all))
        }
        check(1000, holds as fn(_, _, _) -> _);
    }

    #[test]
    fn an_interval_that_fits_its_type_holds_every_result() {
        fn holds(x: Ends, y: Ends, shift: u8) -> bool {
            let narrow = |(a, b): Ends| between((a >> (shift % 8), b >> (shift % 8)));
            let (x, y, ty) = (narrow(x), narrow(y), ScalarType::I8);
            let ends = |it: Interval| [it.low, it.high].map(|end| Scalar::int(ty, end as i64));
            BinaryOp::ALL.iter().all(|&op| {
                let fitting = binary(op, x, y, ty).filter(|it| it.is_within(Interval::of_type(ty)));
                let Some(claimed) = fitting else { return true };
                let pairs = ends(x).into_iter().flat_map(|x| ends(y).map(|y| [x, y]));
                let mut results =
                    pairs.filter_map(|it| fold(Op::Binary(op), &it, ty, Faults::NONE)?.ok());
                results.all(|result| Interval::point(result.signed()).is_within(claimed))
            })
        }
        check(5000, holds as fn(_, _, _) -> _);
    }
}
