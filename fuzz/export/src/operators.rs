//! Scalar operations in both languages, side by side.
//!
//! In a pattern `$a` and `$b` are the operands, `$R` is the result's type, and `$S` is the signed
//! type as wide as the first operand. Julia holds integers as signed and C++ as unsigned, since
//! those are the types that wrap; in C++ the assignment of the result truncates it.

use proofload_ir::{BinaryOp, Body, CastOp, InstData, Op, Type, UnaryOp, Value};

use crate::Language;

/// The expression for a unary or binary operation or a cast.
pub(crate) fn expression(
    language: Language,
    body: &Body,
    inst: &InstData,
    operand: impl Fn(Value) -> String,
    result_type: &str,
) -> String {
    let ty = body.ty(inst.args[0]);
    let [julia, cpp] = match inst.op {
        Op::Unary(UnaryOp::Not) if ty == Type::BOOL => ["!$a"; 2],
        Op::Unary(op) => unary(op),
        Op::Binary(op) => binary(op),
        Op::Cast(op) => cast(op),
        other => unreachable!("`{}` is not a scalar operation", other.name()),
    };
    let mut text = match language {
        Language::Julia => julia.to_owned(),
        Language::Cpp => cpp.replace("$S", ty.as_scalar().map_or("", |scalar| scalar.name())),
    };
    for (hole, &arg) in ["$a", "$b"].into_iter().zip(&inst.args) {
        text = text.replace(hole, &operand(arg));
    }
    text.replace("$R", result_type)
}

fn unary(op: UnaryOp) -> [&'static str; 2] {
    match op {
        UnaryOp::Neg | UnaryOp::Fneg => ["-$a"; 2],
        UnaryOp::Not => ["~$a"; 2],
        UnaryOp::Clz => ["leading_zeros($a) % $R", "clz($a)"],
        UnaryOp::Ctz => ["trailing_zeros($a) % $R", "ctz($a)"],
        UnaryOp::Popcnt => ["count_ones($a) % $R", "__builtin_popcountll($a)"],
        UnaryOp::Fabs => ["abs($a)", "float_abs($a)"],
        UnaryOp::Fsqrt => ["float_sqrt($a)"; 2],
    }
}

fn binary(op: BinaryOp) -> [&'static str; 2] {
    match op {
        BinaryOp::Add | BinaryOp::Fadd => ["$a + $b"; 2],
        BinaryOp::Sub | BinaryOp::Fsub => ["$a - $b"; 2],
        // Two `u16` would be promoted to `int`, whose product may overflow.
        BinaryOp::Mul => ["$a * $b", "$R(1u * $a * $b)"],
        BinaryOp::Fmul => ["$a * $b"; 2],
        BinaryOp::Fdiv => ["$a / $b"; 2],
        BinaryOp::CheckedAdd => ["checked_add($a, $b)", "checked_add<$S>($a, $b)"],
        BinaryOp::CheckedSub => ["checked_sub($a, $b)", "checked_sub<$S>($a, $b)"],
        BinaryOp::CheckedMul => ["checked_mul($a, $b)", "checked_mul<$S>($a, $b)"],
        BinaryOp::Sdiv => ["sdiv($a, $b)", "sdiv<$S>($a, $b)"],
        BinaryOp::Srem => ["rem($a, divisor($b))", "srem<$S>($a, $b)"],
        BinaryOp::Udiv => ["div(unsigned($a), unsigned(divisor($b))) % $R", "$a / divisor($b)"],
        BinaryOp::Urem => ["rem(unsigned($a), unsigned(divisor($b))) % $R", "$a % divisor($b)"],
        BinaryOp::And => ["$a & $b"; 2],
        BinaryOp::Or => ["$a | $b"; 2],
        BinaryOp::Xor => ["xor($a, $b)", "$a ^ $b"],
        BinaryOp::Shl => ["$a << shift_count($b)"; 2],
        BinaryOp::Lshr => ["$a >>> shift_count($b)", "$a >> shift_count($b)"],
        BinaryOp::Ashr => ["$a >> shift_count($b)", "$S($a) >> shift_count($b)"],
        BinaryOp::Rotl => ["bitrotate($a, shift_count($b))", "rotl($a, $b)"],
        BinaryOp::Rotr => ["bitrotate($a, -shift_count($b))", "rotl($a, $R(-$b))"],
        BinaryOp::Eq | BinaryOp::Feq => ["$a == $b"; 2],
        BinaryOp::Ne | BinaryOp::Fne => ["$a != $b"; 2],
        BinaryOp::Slt => ["$a < $b", "$S($a) < $S($b)"],
        BinaryOp::Sle => ["$a <= $b", "$S($a) <= $S($b)"],
        BinaryOp::Sgt => ["$a > $b", "$S($a) > $S($b)"],
        BinaryOp::Sge => ["$a >= $b", "$S($a) >= $S($b)"],
        BinaryOp::Ult => ["unsigned($a) < unsigned($b)", "$a < $b"],
        BinaryOp::Ule => ["unsigned($a) <= unsigned($b)", "$a <= $b"],
        BinaryOp::Ugt => ["unsigned($a) > unsigned($b)", "$a > $b"],
        BinaryOp::Uge => ["unsigned($a) >= unsigned($b)", "$a >= $b"],
        BinaryOp::Flt => ["$a < $b"; 2],
        BinaryOp::Fle => ["$a <= $b"; 2],
        BinaryOp::Fgt => ["$a > $b"; 2],
        BinaryOp::Fge => ["$a >= $b"; 2],
        BinaryOp::Fmin => ["min($a, $b)", "float_min($a, $b)"],
        BinaryOp::Fmax => ["max($a, $b)", "-float_min(-$a, -$b)"],
    }
}

fn cast(op: CastOp) -> [&'static str; 2] {
    match op {
        CastOp::Sext => ["$R($a)", "$S($a)"],
        CastOp::Zext => ["unsigned($a) % $R", "$a"],
        CastOp::Trunc => ["$a % $R", "$R($a)"],
        CastOp::Itof => ["$R($a)", "$R($S($a))"],
        CastOp::Ftoi => ["saturate($R, $a)", "saturate<$R>($a)"],
        CastOp::Fcast => ["$R($a)"; 2],
        CastOp::Bits => ["float_bits($R, $a)", "float_bits<$R>($a)"],
        CastOp::FromBits => ["reinterpret($R, $a)", "__builtin_bit_cast($R, $a)"],
    }
}
