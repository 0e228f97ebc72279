//! Integers that are close to each other, and questions about their order that only just hold.
//!
//! Everything is computed from two integers that take four values each. The generator works out
//! what each term is in all 16 worlds, so it knows the tightest bound between any two terms without
//! knowing how an optimizer would reason about them.

use proofload_ir::BinaryOp::{self, *};
use proofload_ir::{Control, Op, Scalar, ScalarType, Type, UnaryOp, Value};

use super::arithmetic::INT_COMPARISONS;
use super::ranges::holds;
use crate::Feature;
use crate::budget::MAX_TRIPS;
use crate::composer::Composer;
use crate::literals::extremes;

const WORLDS: usize = 16;
const OPERATIONS: &[BinaryOp] = &[
    Add, Sub, CheckedAdd, CheckedSub, CheckedAdd, CheckedSub, Mul, CheckedMul, Sdiv, Udiv, Srem,
    Urem, And, Or, Xor, Shl, Lshr, Ashr,
];

/// An integer or a `bool`, with its signed value in each world.
#[derive(Clone, Copy)]
struct Term {
    value: Value,
    table: [i64; WORLDS],
}

/// The terms so far, and the worlds in which control gets here.
#[derive(Clone)]
struct Trial {
    ty: ScalarType,
    terms: Vec<Term>,
    worlds: Vec<usize>,
}

impl Composer<'_> {
    pub(super) fn ordering(&mut self) -> Option<()> {
        let ty = self.any_int_type();
        let (min, max) = extremes(ty);
        let base = self.dice.pick(&[0, 0, 0, 1, -1, -2, -4, max - 4, min + 1]);
        let x = self.unknown(ty, base, &[], |world| world % 4);
        let base = self.dice.pick(&[base, base, base + 1, base - 1, 0, 1]);
        let y = self.unknown(ty, base, &[x.value], |world| world / 4);
        let trial = Trial { ty, terms: vec![x, y], worlds: (0..WORLDS).collect() };
        let guards = if self.has_room() { self.dice.pick(&[0, 1, 1, 2]) } else { 0 };
        self.reason(trial, guards);
        Some(())
    }

    /// One of the four integers from `base` on, which the optimizer may or may not be able to tell.
    fn unknown(
        &mut self,
        ty: ScalarType,
        base: i64,
        others: &[Value],
        digit: fn(usize) -> usize,
    ) -> Term {
        let mut value = self.extreme_variable(ty, false, others);
        if !others.is_empty() {
            value = self.binary_with(Lshr, value, 2);
        }
        value = self.binary_with(And, value, 3);
        if base != 0 {
            value = self.binary_with(Add, value, base);
        }
        let table = std::array::from_fn(|world| base + digit(world) as i64);
        Term { value: self.veil(value, 45), table }
    }

    /// Derives terms and asks about them, under so many nested tests.
    fn reason(&mut self, mut trial: Trial, guards: u32) {
        for _ in 0..self.dice.below(if guards == 0 { 3 } else { 2 }) {
            let derived = self.derive(&trial);
            trial.terms.extend(derived);
        }
        if guards == 0 {
            return self.ask(&trial);
        }
        let condition = self.guard(&trial);
        let (join, asked) = (self.open_join(), self.dice.chance(60));
        let edges = [true, false].map(|answer| {
            let mut inner = trial.clone();
            inner.worlds.retain(|&world| condition.table[world] == i64::from(answer));
            self.arm(None, |c, _| {
                if !inner.worlds.is_empty() && (answer == asked || c.dice.chance(20)) {
                    c.reason(inner, guards - 1);
                }
                c.go_to(join);
            })
        });
        self.terminate(Control::Branch, &[condition.value], edges);
        self.close_join();
    }

    fn derive(&mut self, trial: &Trial) -> Option<Term> {
        let (x, y) = self.two_terms(trial);
        match self.dice.below(10) {
            0 | 1 => {
                let first = self.compare(self.dice.pick(&INT_COMPARISONS[2..]), x, y);
                let [x, y] = self.dice.pick(&[[x, y], [y, x]]);
                Some(self.choose(first, x, y))
            }
            2 => {
                let negates = self.dice.chance(50);
                let value = self.unary(if negates { UnaryOp::Neg } else { UnaryOp::Not }, x.value);
                let flip =
                    |n: i64| Scalar::int(trial.ty, (!n).wrapping_add(negates.into())).signed();
                Some(Term { value, table: x.table.map(flip) })
            }
            _ => self.combine(trial, self.dice.pick(OPERATIONS), x, y),
        }
    }

    /// A recent term, and another or a small literal.
    fn two_terms(&mut self, trial: &Trial) -> (Term, Term) {
        let x = self.dice.recent(&trial.terms, 2).expect("a trial starts with two terms");
        let other = self.dice.find(&trial.terms, |other| other.value != x.value);
        let y = match other.filter(|_| self.dice.chance(60)) {
            Some(other) => other,
            None => self.fixed(trial.ty, self.dice.pick(&[1, 1, 2, 3, -1, -2, 0, x.table[5]])),
        };
        if self.dice.chance(20) { (y, x) } else { (x, y) }
    }

    /// `op x, y`, unless it would trap in some world.
    fn combine(&mut self, trial: &Trial, op: BinaryOp, x: Term, y: Term) -> Option<Term> {
        let mut table = [0; WORLDS];
        for &world in &trial.worlds {
            table[world] = evaluate(op, x.table[world], y.table[world], trial.ty)?;
        }
        Some(Term { value: self.binary(op, x.value, y.value), table })
    }

    /// A comparison, or two that are joined in any of the ways to say "and" and "or".
    fn guard(&mut self, trial: &Trial) -> Term {
        let comparison = |c: &mut Self| {
            let (x, y) = c.two_terms(trial);
            c.compare(c.dice.pick(INT_COMPARISONS), x, y)
        };
        let first = comparison(self);
        match self.dice.below(10) {
            0..=5 => first,
            6 => Term {
                value: self.unary(UnaryOp::Not, first.value),
                table: first.table.map(|n| 1 - n),
            },
            7 | 8 => {
                let second = comparison(self);
                self.combine(trial, self.dice.pick(&[And, Or]), first, second).unwrap_or(first)
            }
            _ => {
                let (second, truth) = (comparison(self), self.dice.chance(50));
                let truth = Term { value: self.constant(truth), table: [truth.into(); WORLDS] };
                let [x, y] = self.dice.pick(&[[second, truth], [truth, second]]);
                self.choose(first, x, y)
            }
        }
    }

    /// Asks what is true in every world, or in all but those at the very edge.
    fn ask(&mut self, trial: &Trial) {
        for _ in 0..self.dice.count(1..=2) {
            let (x, y) = self.two_terms(trial);
            if self.dice.chance(20) && self.index_between(trial, x, y).is_some() {
                continue;
            }
            let gaps =
                trial.worlds.iter().map(|&world| x.table[world].wrapping_sub(y.table[world]));
            let (edge, tests) = match self.dice.chance(50) {
                true => (gaps.max(), [Slt, Sge, Sle, Ult, Ne, Slt]),
                false => (gaps.min(), [Sgt, Sle, Sge, Ugt, Eq, Sgt]),
            };
            let (edge, step) =
                (self.fixed(trial.ty, edge.unwrap_or(0)), self.dice.pick(&[Add, CheckedAdd]));
            let moved = (edge.table[0] != 0).then(|| self.combine(trial, step, y, edge)).flatten();
            self.compare(self.dice.pick(&tests), x, moved.unwrap_or(y));
        }
    }

    /// Indexes an array that is as long as one term by another.
    fn index_between(&mut self, trial: &Trial, index: Term, length: Term) -> Option<()> {
        let all = |test: &dyn Fn(i64, i64) -> bool| {
            trial.worlds.iter().all(|&world| test(index.table[world], length.table[world]))
        };
        let is_short = all(&|_, length| (0..=MAX_TRIPS as i64).contains(&length));
        (trial.ty == ScalarType::I64 && self.has(Feature::Arrays) && is_short).then_some(())?;
        (all(&|index, length| (0..length).contains(&index)) || self.dares()).then_some(())?;
        let ty = self.program.types.array(Type::I64);
        let array = self.private(Op::Array, &[length.value, index.value], ty);
        self.index(array, index.value);
        Some(())
    }

    fn fixed(&mut self, ty: ScalarType, number: i64) -> Term {
        let scalar = Scalar::int(ty, number);
        Term { value: self.constant(scalar), table: [scalar.signed(); WORLDS] }
    }

    fn compare(&mut self, op: BinaryOp, x: Term, y: Term) -> Term {
        let table = std::array::from_fn(|world| holds(op, x.table[world], y.table[world]).into());
        Term { value: self.binary(op, x.value, y.value), table }
    }

    fn choose(&mut self, condition: Term, x: Term, y: Term) -> Term {
        let pick = |world: usize| if condition.table[world] == 1 { x } else { y }.table[world];
        Term {
            value: self.select(condition.value, x.value, y.value),
            table: std::array::from_fn(pick),
        }
    }
}

/// One of [`OPERATIONS`] on signed values, unless it traps.
fn evaluate(op: BinaryOp, x: i64, y: i64, ty: ScalarType) -> Option<i64> {
    let [ux, uy] = [x, y].map(|number| i128::from(Scalar::int(ty, number).bits()));
    let (x, y, count) = (i128::from(x), i128::from(y), uy as u32 % ty.width());
    let exact = match op {
        Add | CheckedAdd => x + y,
        Sub | CheckedSub => x - y,
        Mul | CheckedMul => x * y,
        Sdiv => x.checked_div(y)?,
        Udiv => ux.checked_div(uy)?,
        Srem => x.checked_rem(y)?,
        Urem => ux.checked_rem(uy)?,
        And => x & y,
        Or => x | y,
        Xor => x ^ y,
        Shl => x << count,
        Lshr => ux >> count,
        _ => x >> count,
    };
    let wrapped = Scalar::int(ty, exact as i64).signed();
    let may_wrap = !matches!(op, CheckedAdd | CheckedSub | CheckedMul | Sdiv);
    (may_wrap || i128::from(wrapped) == exact).then_some(wrapped)
}
