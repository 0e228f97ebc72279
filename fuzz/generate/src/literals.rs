//! Literals. Most are small, at a boundary, or near an earlier one.

use proofload_ir::{Data, Scalar, ScalarType, Type, Value};

use crate::composer::Composer;
use crate::types::Sort;

/// Floats at which rounding, conversion or comparison changes its behaviour.
const FLOAT_EDGES: &[f64] = &[
    0.1,
    0.5,
    1.5,
    2.5,
    127.5,
    128.0,
    129.0,
    32_768.0,
    16_777_217.0,
    2_147_483_648.0,
    9_007_199_254_740_992.0,
    9_223_372_036_854_775_808.0,
    f32::MAX as f64,
    f32::MIN_POSITIVE as f64,
    1e-45,
    f64::MAX,
    f64::MIN_POSITIVE,
    5e-324,
];

/// The least and greatest signed values of an integer type.
pub(crate) fn extremes(ty: ScalarType) -> (i64, i64) {
    let excess = 64 - ty.width();
    (i64::MIN >> excess, i64::MAX >> excess)
}

impl Composer<'_> {
    /// A literal operand.
    pub(crate) fn literal(&mut self, ty: ScalarType) -> Value {
        let scalar = self.any_scalar(ty);
        if ty.is_int() {
            self.literals.push(scalar.signed());
        }
        self.constant(scalar)
    }

    pub(crate) fn any_scalar(&self, ty: ScalarType) -> Scalar {
        match ty {
            ScalarType::Bool => self.dice.chance(50).into(),
            ScalarType::F32 if self.dice.chance(5) => Scalar::new(ty, self.dice.bits()),
            ScalarType::F32 => (self.any_float() as f32).into(),
            ScalarType::F64 => self.any_float().into(),
            _ => Scalar::int(ty, self.any_int(ty)),
        }
    }

    fn any_int(&self, ty: ScalarType) -> i64 {
        let (dice, width) = (&self.dice, i64::from(ty.width()));
        let (min, max) = extremes(ty);
        match dice.below(16) {
            0..=3 => dice.pick(&[0, 1, -1, 2]),
            4..=6 => dice.between(-3, 9),
            7 | 8 => dice.pick(&[min, max, min, max, min + 1, max - 1]),
            9 => 1 << dice.between(1, width - 1),
            10 => {
                let power = 1_i64 << dice.pick(&[dice.between(1, width - 1), 7, 8, 15, 16, 31, 32]);
                dice.pick(&[power.wrapping_sub(1), power, power.wrapping_neg(), power | 1])
            }
            11 => width + dice.pick(&[-1, 0, 1, -1, width]),
            12 | 13 => self.relative_of(dice.recent(&self.literals, 3).unwrap_or(0), width),
            _ => dice.bits() as i64 >> dice.pick(&[0, 0, 32, 56]),
        }
    }

    pub(crate) fn relative_of(&self, n: i64, width: i64) -> i64 {
        let (next, previous) = (n.wrapping_add(1), n.wrapping_sub(1));
        self.dice.pick(&[n, n, next, previous, n.wrapping_neg(), !n, width.wrapping_sub(n)])
    }

    fn any_float(&self) -> f64 {
        let magnitude = match self.dice.below(12) {
            0..=4 => self.dice.pick(&[0.0, 0.0, 0.0, 1.0, 2.0]),
            5 | 6 => self.dice.pick(&[f64::NAN, f64::NAN, f64::INFINITY]),
            7 | 8 => self.dice.pick(FLOAT_EDGES),
            9 | 10 => self.dice.between(1, 4000) as f64 / self.dice.pick(&[1.0, 8.0, 7.0]),
            _ => f64::from_bits(self.dice.bits()),
        };
        if self.dice.chance(40) { -magnitude } else { magnitude }
    }

    /// A data literal. A variant that is not plain is never chosen.
    pub(crate) fn data(&self, ty: Type) -> Data {
        match (self.sort(ty), self.program.decl_of(ty)) {
            (Sort::Scalar(scalar), _) => Data::Scalar(self.argument(scalar)),
            (Sort::Enum, Some((decl, _))) => {
                let chosen = self.dice.below(decl.members.len());
                let payload = |variant| self.program.member_type(ty, variant as u32);
                let plain = payload(chosen).is_none_or(|payload| self.is_plain(payload));
                let variant = if plain { chosen } else { 0 };
                let name = decl.members[variant].name.clone();
                Data::Variant(name, payload(variant).map(|ty| Box::new(self.data(ty))))
            }
            _ => Data::Tuple(self.program.member_types(ty).map(|ty| self.data(ty)).collect()),
        }
    }

    /// A scalar from outside, which often lands on or beside a literal that it is compared with.
    fn argument(&self, ty: ScalarType) -> Scalar {
        match self.dice.any(&self.literals) {
            Some(near) if ty.is_int() && self.dice.chance(25) => {
                Scalar::int(ty, near.wrapping_add(self.dice.between(-1, 1)))
            }
            _ => self.any_scalar(ty),
        }
    }
}
