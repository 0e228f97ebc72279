//! Scalar types and their literals.

/// A type that fits a machine register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[expect(missing_docs, reason = "each is its own name")]
pub enum ScalarType {
    Bool,
    I8,
    I16,
    I32,
    I64,
    F32,
    F64,
}

impl ScalarType {
    /// Every scalar type, in declaration order.
    pub const ALL: [Self; 7] =
        [Self::Bool, Self::I8, Self::I16, Self::I32, Self::I64, Self::F32, Self::F64];
    /// The integer types, narrowest first.
    pub const INTS: [Self; 4] = [Self::I8, Self::I16, Self::I32, Self::I64];

    /// The type's keyword.
    pub fn name(self) -> &'static str {
        ["bool", "i8", "i16", "i32", "i64", "f32", "f64"][self as usize]
    }

    /// The type with this keyword.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|ty| ty.name() == name)
    }

    /// The width in bits; 1 for `bool`.
    #[inline]
    pub fn width(self) -> u32 {
        [1, 8, 16, 32, 64, 32, 64][self as usize]
    }

    /// Whether this is an integer type. `bool` is not one.
    #[inline]
    pub fn is_int(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    /// Whether this is a floating-point type.
    #[inline]
    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }
}

/// A scalar value. It has one representation (no excess bits, one NaN), so `==` is the language's
/// equality of outcomes: floats compare by bits, with all NaNs equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Scalar {
    ty: ScalarType,
    bits: u64,
}

impl Scalar {
    /// The scalar of type `ty` whose encoding is the low bits of `bits`.
    #[inline]
    pub fn new(ty: ScalarType, bits: u64) -> Self {
        let bits = match ty {
            ScalarType::F32 if f32::from_bits(bits as u32).is_nan() => 0x7fc0_0000,
            ScalarType::F64 if f64::from_bits(bits).is_nan() => 0x7ff8_0000_0000_0000,
            _ => bits & (u64::MAX >> (64 - ty.width())),
        };
        Self { ty, bits }
    }

    /// The integer of type `ty` that `value` wraps to.
    #[inline]
    pub fn int(ty: ScalarType, value: i64) -> Self {
        Self::new(ty, value as u64)
    }

    /// The type.
    #[inline]
    pub fn ty(self) -> ScalarType {
        self.ty
    }

    /// The encoding, zero-extended.
    #[inline]
    pub fn bits(self) -> u64 {
        self.bits
    }

    /// The encoding, sign-extended.
    #[inline]
    pub fn signed(self) -> i64 {
        let excess = 64 - self.ty.width();
        (self.bits << excess) as i64 >> excess
    }

    /// The encoding read as a `bool`.
    #[inline]
    pub fn as_bool(self) -> bool {
        self.bits != 0
    }

    /// The encoding read as an `f32`.
    #[inline]
    pub fn as_f32(self) -> f32 {
        f32::from_bits(self.bits as u32)
    }

    /// The encoding read as an `f64`.
    #[inline]
    pub fn as_f64(self) -> f64 {
        f64::from_bits(self.bits)
    }
}

macro_rules! scalar_from {
    ($($rust:ty => $ty:ident, |$value:ident| $bits:expr;)*) => {$(
        impl From<$rust> for Scalar {
            #[inline]
            fn from($value: $rust) -> Self {
                Self::new(ScalarType::$ty, $bits)
            }
        }
    )*};
}

scalar_from! {
    bool => Bool, |value| value.into();
    i8 => I8, |value| value as u64;
    i16 => I16, |value| value as u64;
    i32 => I32, |value| value as u64;
    i64 => I64, |value| value as u64;
    f32 => F32, |value| value.to_bits().into();
    f64 => F64, |value| value.to_bits();
}
