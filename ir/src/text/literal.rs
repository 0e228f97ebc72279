//! The spelling of scalars, data and outcomes.

use std::fmt::{self, Display, Formatter};

use crate::{Data, Exit, Expectation, Outcome, Scalar, ScalarType, with_stack};

/// Why a token is not a scalar literal.
pub(super) enum LiteralError {
    Malformed,
    OutOfRange(ScalarType),
}

/// The scalar that a word or a number spells.
pub(super) fn scalar(text: &str) -> Result<Scalar, LiteralError> {
    Ok(match text {
        "true" => true.into(),
        "false" => false.into(),
        "nan" => f64::NAN.into(),
        "nan_f32" => f32::NAN.into(),
        "inf" => f64::INFINITY.into(),
        "inf_f32" => f32::INFINITY.into(),
        "-inf" => f64::NEG_INFINITY.into(),
        "-inf_f32" => f32::NEG_INFINITY.into(),
        _ => return number(text),
    })
}

fn number(text: &str) -> Result<Scalar, LiteralError> {
    let (digits, ty) = match text.split_once('_') {
        Some((digits, suffix)) => {
            (digits, Some(ScalarType::from_name(suffix).ok_or(LiteralError::Malformed)?))
        }
        None => (text, None),
    };
    let float = match (is_float(digits), ty) {
        (true, Some(ScalarType::F32)) => digits.parse::<f32>().map(Scalar::from),
        (true, Some(ScalarType::F64) | None) => digits.parse::<f64>().map(Scalar::from),
        (false, None) => return integer(digits, ScalarType::I64),
        (false, Some(ty)) if ty.is_int() => return integer(digits, ty),
        _ => return Err(LiteralError::Malformed),
    };
    float.map_err(|_| LiteralError::Malformed)
}

fn integer(text: &str, ty: ScalarType) -> Result<Scalar, LiteralError> {
    let (negative, text) = text.strip_prefix('-').map_or((false, text), |rest| (true, rest));
    let (radix, digits) = text.strip_prefix("0x").map_or((10, text), |rest| (16, rest));
    if !is_digits(digits, radix) {
        return Err(LiteralError::Malformed);
    }
    let largest = if negative { 1 << (ty.width() - 1) } else { u64::MAX >> (64 - ty.width()) };
    match u64::from_str_radix(digits, radix) {
        Ok(size) if size <= largest => {
            Ok(Scalar::new(ty, if negative { size.wrapping_neg() } else { size }))
        }
        _ => Err(LiteralError::OutOfRange(ty)),
    }
}

fn is_float(text: &str) -> bool {
    let text = text.strip_prefix('-').unwrap_or(text);
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, "0"));
    let exponent = exponent.strip_prefix(['+', '-']).unwrap_or(exponent);
    whole.len() < text.len() && [whole, fraction, exponent].iter().all(|part| is_digits(part, 10))
}

pub(super) fn is_digits(text: &str, radix: u32) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_digit(radix))
}

impl Display for Scalar {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.ty() {
            ScalarType::Bool => write!(f, "{}", self.as_bool()),
            ScalarType::I64 => write!(f, "{}", self.signed()),
            ScalarType::F32 if self.as_f32().is_nan() => f.write_str("nan_f32"),
            ScalarType::F64 if self.as_f64().is_nan() => f.write_str("nan"),
            // `Debug` gives the shortest digits that read back, always with a point or exponent.
            ScalarType::F32 => write!(f, "{:?}_f32", self.as_f32()),
            ScalarType::F64 => write!(f, "{:?}", self.as_f64()),
            narrow => write!(f, "{}_{}", self.signed(), narrow.name()),
        }
    }
}

impl Display for Data {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Scalar(scalar) => scalar.fmt(f),
            Self::Tuple(fields) => with_stack(|| write!(f, "({})", Commas(fields))),
            Self::Variant(name, None) => f.write_str(name),
            Self::Variant(name, Some(payload)) => with_stack(|| write!(f, "{name}({payload})")),
        }
    }
}

impl Display for Exit {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Return(value) => value.fmt(f),
            Self::Throw(value) => write!(f, "throw {value}"),
            Self::Trap(kind) => write!(f, "trap {kind}"),
            Self::Limit => f.write_str("limit"),
        }
    }
}

impl Display for Outcome {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write_ending(f, &self.exit, Some(&self.trace))
    }
}

impl Display for Expectation {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write_ending(f, &self.exit, self.trace.as_deref())
    }
}

fn write_ending(f: &mut Formatter<'_>, exit: &Exit, trace: Option<&[Data]>) -> fmt::Result {
    match trace {
        Some(trace) if *exit != Exit::Limit => write!(f, "{exit} emits [{}]", Commas(trace)),
        _ => exit.fmt(f),
    }
}

struct Commas<'a>(&'a [Data]);

impl Display for Commas<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Some((first, rest)) = self.0.split_first() else { return Ok(()) };
        first.fmt(f)?;
        rest.iter().try_for_each(|item| write!(f, ", {item}"))
    }
}
