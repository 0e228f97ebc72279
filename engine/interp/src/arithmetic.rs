//! What the scalar operations compute.
//!
//! Integers are worked on at full width, and [`Scalar::new`] wraps the result. It also gives every
//! NaN the one encoding that `bits` shows.

use proofload_ir::{BinaryOp, CastOp, Scalar, ScalarType, UnaryOp, trap};

use crate::misuse::{Flow, Stop};

pub(crate) fn unary(op: UnaryOp, x: Scalar) -> Scalar {
    let (ty, bits) = (x.ty(), x.bits());
    let sign = 1 << (ty.width() - 1);
    let bits = match op {
        UnaryOp::Neg => bits.wrapping_neg(),
        UnaryOp::Not => !bits,
        UnaryOp::Clz => (bits.leading_zeros() - (64 - ty.width())).into(),
        UnaryOp::Ctz => bits.trailing_zeros().min(ty.width()).into(),
        UnaryOp::Popcnt => bits.count_ones().into(),
        UnaryOp::Fneg => bits ^ sign,
        UnaryOp::Fabs => bits & !sign,
        UnaryOp::Fsqrt => return round(ty, widen(x).sqrt()),
    };
    Scalar::new(ty, bits)
}

#[inline]
pub(crate) fn binary(op: BinaryOp, x: Scalar, y: Scalar) -> Flow<Scalar> {
    let ty = x.ty();
    let (a, b, width) = (x.bits(), y.bits(), u64::from(ty.width()));
    let wrap = |bits| Scalar::new(ty, bits);
    let signed = |exact: Option<i64>| {
        let fitting = exact.filter(|&exact| Scalar::int(ty, exact).signed() == exact);
        fitting.map(|exact| Scalar::int(ty, exact)).ok_or_else(|| Stop::trap(trap::OVERFLOW))
    };
    let rotate_left =
        |count| wrap((a << (count % width)) | (a >> ((width - count % width) % width)));
    Ok(match op {
        BinaryOp::Add => wrap(a.wrapping_add(b)),
        BinaryOp::Sub => wrap(a.wrapping_sub(b)),
        BinaryOp::Mul => wrap(a.wrapping_mul(b)),
        BinaryOp::CheckedAdd => signed(x.signed().checked_add(y.signed()))?,
        BinaryOp::CheckedSub => signed(x.signed().checked_sub(y.signed()))?,
        BinaryOp::CheckedMul => signed(x.signed().checked_mul(y.signed()))?,
        BinaryOp::Sdiv | BinaryOp::Udiv | BinaryOp::Srem | BinaryOp::Urem if b == 0 => {
            return Err(Stop::trap(trap::DIVIDE_BY_ZERO));
        }
        BinaryOp::Sdiv => signed(x.signed().checked_div(y.signed()))?,
        BinaryOp::Udiv => wrap(a / b),
        BinaryOp::Srem => Scalar::int(ty, x.signed().wrapping_rem(y.signed())),
        BinaryOp::Urem => wrap(a % b),
        BinaryOp::And => wrap(a & b),
        BinaryOp::Or => wrap(a | b),
        BinaryOp::Xor => wrap(a ^ b),
        BinaryOp::Shl => wrap(a << (b % width)),
        BinaryOp::Lshr => wrap(a >> (b % width)),
        BinaryOp::Ashr => Scalar::int(ty, x.signed() >> (b % width)),
        BinaryOp::Rotl => rotate_left(b),
        BinaryOp::Rotr => rotate_left(width - b % width),
        BinaryOp::Eq => (a == b).into(),
        BinaryOp::Ne => (a != b).into(),
        BinaryOp::Slt => (x.signed() < y.signed()).into(),
        BinaryOp::Sle => (x.signed() <= y.signed()).into(),
        BinaryOp::Sgt => (x.signed() > y.signed()).into(),
        BinaryOp::Sge => (x.signed() >= y.signed()).into(),
        BinaryOp::Ult => (a < b).into(),
        BinaryOp::Ule => (a <= b).into(),
        BinaryOp::Ugt => (a > b).into(),
        BinaryOp::Uge => (a >= b).into(),
        BinaryOp::Fadd => round(ty, widen(x) + widen(y)),
        BinaryOp::Fsub => round(ty, widen(x) - widen(y)),
        BinaryOp::Fmul => round(ty, widen(x) * widen(y)),
        BinaryOp::Fdiv => round(ty, widen(x) / widen(y)),
        BinaryOp::Fmin | BinaryOp::Fmax if widen(x).is_nan() || widen(y).is_nan() => {
            round(ty, f64::NAN)
        }
        BinaryOp::Fmin => round(ty, std::cmp::min_by(widen(x), widen(y), f64::total_cmp)),
        BinaryOp::Fmax => round(ty, std::cmp::max_by(widen(x), widen(y), f64::total_cmp)),
        BinaryOp::Feq => (widen(x) == widen(y)).into(),
        BinaryOp::Fne => (widen(x) != widen(y)).into(),
        BinaryOp::Flt => (widen(x) < widen(y)).into(),
        BinaryOp::Fle => (widen(x) <= widen(y)).into(),
        BinaryOp::Fgt => (widen(x) > widen(y)).into(),
        BinaryOp::Fge => (widen(x) >= widen(y)).into(),
    })
}

/// Whether `op` traps for some first operand, given what is known of the second.
pub(crate) fn may_trap(op: BinaryOp, y: Option<Scalar>) -> bool {
    match op {
        BinaryOp::CheckedAdd | BinaryOp::CheckedSub | BinaryOp::CheckedMul => true,
        BinaryOp::Sdiv => y.is_none_or(|y| matches!(y.signed(), 0 | -1)),
        BinaryOp::Udiv | BinaryOp::Srem | BinaryOp::Urem => y.is_none_or(|y| y.bits() == 0),
        _ => false,
    }
}

pub(crate) fn cast(op: CastOp, x: Scalar, to: ScalarType) -> Scalar {
    match op {
        CastOp::Sext => Scalar::int(to, x.signed()),
        CastOp::Zext | CastOp::Trunc | CastOp::Bits | CastOp::FromBits => Scalar::new(to, x.bits()),
        // Going by way of `f64` would round twice.
        CastOp::Itof if to == ScalarType::F32 => (x.signed() as f32).into(),
        CastOp::Itof => (x.signed() as f64).into(),
        CastOp::Ftoi => {
            let max = i64::MAX >> (64 - to.width());
            Scalar::int(to, (widen(x) as i64).clamp(!max, max))
        }
        CastOp::Fcast => round(to, widen(x)),
    }
}

/// A float of either width as an `f64`, exactly.
#[inline]
fn widen(x: Scalar) -> f64 {
    if x.ty() == ScalarType::F32 { x.as_f32().into() } else { x.as_f64() }
}

/// The nearest float of type `ty`. An `f64` has more than twice the digits of an `f32`, so for the
/// four operations and the square root, rounding to it first changes nothing.
#[inline]
fn round(ty: ScalarType, x: f64) -> Scalar {
    if ty == ScalarType::F32 { (x as f32).into() } else { x.into() }
}
