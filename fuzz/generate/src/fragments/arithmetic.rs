//! Single operations on scalars.

use proofload_ir::BinaryOp::{self, *};
use proofload_ir::{Op, ScalarType, Type, UnaryOp, Value};

use crate::composer::Composer;
use crate::functions::Effects;
use crate::types::Sort;

pub(super) const INT_COMPARISONS: &[BinaryOp] = &[Eq, Ne, Slt, Sle, Sgt, Sge, Ult, Ule, Ugt, Uge];
pub(super) const DIVISIONS: &[BinaryOp] = &[Sdiv, Udiv, Srem, Urem];
pub(super) const CHECKED: &[BinaryOp] = &[CheckedAdd, CheckedSub, CheckedMul];

/// The operations on two values of a type that give another and never trap.
pub(super) fn total_ops(ty: ScalarType) -> &'static [BinaryOp] {
    match ty {
        ScalarType::Bool => &[And, Or, Xor, Eq, Ne],
        ScalarType::F32 | ScalarType::F64 => &[Fadd, Fsub, Fmul, Fdiv, Fmin, Fmax],
        _ => &[Add, Sub, Mul, And, Or, Xor, Shl, Lshr, Ashr, Rotl, Rotr, Add, Sub, Xor],
    }
}

pub(super) fn unary_ops(ty: ScalarType) -> &'static [UnaryOp] {
    use UnaryOp::{Clz, Ctz, Fabs, Fneg, Fsqrt, Neg, Not, Popcnt};
    match ty {
        ScalarType::Bool => &[Not],
        ScalarType::F32 | ScalarType::F64 => &[Fneg, Fabs, Fsqrt, Fneg],
        _ => &[Neg, Not, Clz, Ctz, Popcnt, Neg, Not],
    }
}

impl Composer<'_> {
    pub(super) fn arithmetic(&mut self) -> Option<()> {
        let ty = self.any_scalar_type();
        let mut value = self.variable(ty);
        for _ in 0..self.dice.count(1..=3) {
            value = self.operate_on(value);
        }
        Some(())
    }

    /// One operation that takes the scalar `x` and gives another of its type.
    fn operate_on(&mut self, x: Value) -> Value {
        let ty = self.scalar_type(x);
        if self.dice.chance(18) {
            return self.unary(self.dice.pick(unary_ops(ty)), x);
        }
        let y = if self.dice.chance(40) { self.literal(ty) } else { self.variable(ty) };
        let (x, y) = if self.dice.chance(20) { (y, x) } else { (x, y) };
        self.binary(self.dice.pick(total_ops(ty)), x, y)
    }

    /// A value to take the place of `old` in a variable, and which often depends on it.
    pub(crate) fn successor(&mut self, old: Value) -> Value {
        let ty = self.ty(old);
        match self.sort(ty) {
            Sort::Scalar(scalar) if scalar.is_int() && self.dice.chance(50) => {
                let other = self.value(ty);
                self.mix(old, other)
            }
            Sort::Scalar(_) if self.dice.chance(70) => self.operate_on(old),
            Sort::Record if self.dice.chance(50) => self.with_new_field(old).unwrap_or(old),
            _ if self.dice.chance(40) => self.fresh(ty),
            _ => self.value(ty),
        }
    }

    pub(crate) fn any_comparison(&self, ty: ScalarType) -> BinaryOp {
        self.dice.pick(match ty {
            ScalarType::Bool => &[Eq, Ne],
            ScalarType::F32 | ScalarType::F64 => &[Feq, Fne, Flt, Fle, Fgt, Fge],
            _ => INT_COMPARISONS,
        })
    }

    pub(super) fn conversion(&mut self) -> Option<()> {
        let mut value = self.pick(|_, ty| ty.as_scalar().is_some())?;
        let original = self.scalar_type(value);
        for _ in 0..self.dice.count(1..=2) {
            value = self.convert(value, self.any_scalar_type());
        }
        if self.dice.chance(40) {
            self.convert(value, original);
        }
        Some(())
    }

    pub(super) fn selection(&mut self) -> Option<()> {
        let x = self.pick(|_, _| true)?;
        let y = if self.is_passable(self.ty(x)) { self.value(self.ty(x)) } else { x };
        let condition = self.condition();
        self.select(condition, x, y);
        Some(())
    }

    /// A division whose divisor is a literal, made odd, or tested first.
    pub(super) fn division(&mut self) -> Option<()> {
        let ty = self.any_int_type();
        let (op, x, y) =
            (self.dice.pick(DIVISIONS), self.value(Type::scalar(ty)), self.variable(ty));
        match self.dice.below(4) {
            0 | 1 => _ = self.divide_by_literal(op, x),
            2 => {
                let odd = self.binary_with(Or, y, 1);
                self.binary(op, x, odd);
            }
            _ => {
                let safe = self.binary_with(self.dice.pick(&[Ne, Ugt, Sgt]), y, 0);
                self.when(safe, |c| _ = c.binary(op, x, y));
            }
        }
        Some(())
    }

    pub(super) fn divide_by_literal(&mut self, op: BinaryOp, x: Value) -> Value {
        let divisor = self.any_scalar(self.scalar_type(x)).signed();
        let power = 1 << self.dice.count(1..=6);
        self.binary_with(op, x, if divisor == 0 || self.dice.chance(25) { power } else { divisor })
    }

    pub(super) fn emission(&mut self) -> Option<()> {
        let value = self.pick(|_, ty| ty != Type::UNIT)?;
        self.reveal(value);
        Some(())
    }

    /// Leaves a mark that shows whether, and when, this point was reached.
    pub(crate) fn side_effect(&mut self) {
        let stores = self.draft.effects < Effects::Emits || self.dice.chance(45);
        if self.draft.effects >= Effects::Writes && stores && self.write().is_some() {
            return;
        }
        if self.draft.effects == Effects::Emits {
            let mark = self.constant(self.written as i64);
            self.effect(Op::Emit, &[mark]);
        }
    }

    pub(super) fn concealment(&mut self) -> Option<()> {
        let value = if self.dice.chance(30) { self.any_value() } else { self.pick(|_, _| true)? };
        self.op(Op::Opaque, &[value], self.ty(value));
        self.may_have_changed(&[value]);
        Some(())
    }
}
