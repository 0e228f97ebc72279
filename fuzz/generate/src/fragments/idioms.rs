//! The user's idioms, and their near misses.

use proofload_ir::{BinaryOp, Op, Scalar, ScalarType, Type, Value};

use super::arithmetic::{CHECKED, DIVISIONS, unary_ops};
use crate::Feature;
use crate::composer::{Composer, Values};
use crate::idiom::{Idiom, Node};

/// How many idioms are drawn in search of one about floats.
const FLOAT_DRAWS: usize = 12;

impl Composer<'_> {
    pub(super) fn idioms(&mut self) -> Option<()> {
        let idioms = self.idioms;
        let mut written = None;
        for _ in 0..self.dice.count(2..=5) {
            // Floats come in few widths, and break a law for very few values.
            let draws = if self.wants(Feature::Floats, 40) { FLOAT_DRAWS } else { 1 };
            let drawn = (0..draws).filter_map(|_| idioms.get(self.dice.below(idioms.len())));
            let idiom =
                drawn.max_by_key(|idiom| idiom.nodes.iter().any(|(_, ty)| ty.is_float()))?;
            written = self.idiom(idiom).or(written);
        }
        written
    }

    fn idiom(&mut self, idiom: &Idiom) -> Option<()> {
        idiom.nodes.iter().all(|&(_, ty)| self.allows_scalar(ty)).then_some(())?;
        let cautious = may_overflow(idiom) && !self.takes(Feature::Traps, 50);
        // Beyond the last node, nothing is changed.
        let changed = self.dice.below(idiom.nodes.len() * 5 / 2);
        let mut values = Values::new();
        for (position, (node, ty)) in idiom.nodes.iter().enumerate() {
            let value = match *node {
                Node::Variable => self.extreme_variable(*ty, cautious, &values),
                Node::Literal(scalar) if position != changed => self.constant(scalar),
                Node::Literal(scalar) => self.near_literal(scalar),
                Node::AnyLiteral => self.idiom_literal(*ty, &values),
                Node::Apply(op, ref operands) => {
                    let args = operands.iter().map(|&operand| values[operand]).collect();
                    self.idiom_operation(op, args, *ty, position == changed)
                }
            };
            values.push(value);
        }
        Some(())
    }

    /// Often a parameter, since those take the most extreme values. Mostly none of `earlier`.
    pub(super) fn extreme_variable(
        &mut self,
        ty: ScalarType,
        small: bool,
        earlier: &[Value],
    ) -> Value {
        let is_new = |value| self.ty(value).as_scalar().is_some() && !earlier.contains(&value);
        let is_exact = |value| is_new(value) && self.ty(value) == Type::scalar(ty);
        let params = self.draft.body.params();
        let param = self.dice.find(params, is_exact).or_else(|| self.dice.find(params, is_new));
        let source = param.filter(|_| self.dice.chance(60));
        let source =
            source.or_else(|| self.draft.scope.pick(&self.dice, |value, _| is_exact(value)));
        let value = match source {
            Some(source) => self.convert(source, ty),
            None => self.variable(ty),
        };
        match small && ty.is_int() {
            true => self.binary_with(BinaryOp::Ashr, value, i64::from(ty.width() / 2)),
            false => value,
        }
    }

    /// Often a count, a mask, or akin to an earlier literal of the idiom.
    fn idiom_literal(&mut self, ty: ScalarType, earlier: &[Value]) -> Value {
        let width = i64::from(ty.width());
        let kin = earlier.iter().rev().find_map(|&value| self.draft.body.as_scalar(value));
        let count = self.dice.between(0, width - 1);
        let number = match (self.dice.below(10), kin.map(Scalar::signed)) {
            _ if !ty.is_int() => return self.literal(ty),
            (0..=3, Some(kin)) => {
                let masks = [
                    (-1_i64).wrapping_shl(kin as u32),
                    (u64::MAX >> (64 - width)).wrapping_shr(kin as u32) as i64,
                ];
                let mask = self.dice.pick(&masks);
                self.dice.pick(&[
                    self.relative_of(kin, width),
                    width.wrapping_sub(kin),
                    mask,
                    !mask,
                ])
            }
            (4, _) => count,
            (5, _) => self.dice.pick(&[1 << count, !(-1 << count), -1 << count]),
            (6, _) => self.dice.pick(&[width - 1, width - 1, width, 0xff, 0xffff, 0xffff_ffff]),
            _ => return self.literal(ty),
        };
        self.literals.push(number);
        self.constant(Scalar::int(ty, number))
    }

    /// The next number either way, or for a float the opposite one.
    pub(super) fn near_literal(&mut self, scalar: Scalar) -> Value {
        let ty = scalar.ty();
        let bits = match ty.is_float() {
            true => scalar.bits() ^ 1 << (ty.width() - 1),
            false => scalar.bits().wrapping_add_signed(self.dice.pick(&[1, -1])),
        };
        self.constant(Scalar::new(ty, bits))
    }

    fn idiom_operation(
        &mut self,
        mut op: Op,
        mut args: Values,
        ty: ScalarType,
        changed: bool,
    ) -> Value {
        let last = args.len() - 1;
        match (self.dice.below(3), op) {
            _ if !changed => {}
            (0, Op::Binary(_) | Op::Select) => args.swap(last - 1, last),
            (1, Op::Binary(old)) => op = Op::Binary(self.twin(old, args[0])),
            (0 | 1, Op::Unary(_)) => op = Op::Unary(self.dice.pick(unary_ops(ty))),
            (0 | 1, Op::Cast(_)) => return self.convert(args[0], ty),
            _ => {
                let position = self.dice.below(args.len());
                args[position] = self.variable(self.scalar_type(args[position]));
            }
        }
        if let Op::Binary(division) = op
            && DIVISIONS.contains(&division)
            && self.draft.body.as_scalar(args[1]).is_none_or(|divisor| divisor.bits() == 0)
            && !self.dares()
        {
            return self.divide_by_literal(division, args[0]);
        }
        self.op(op, &args, Type::scalar(ty))
    }
}

fn may_overflow(idiom: &Idiom) -> bool {
    let mut nodes = idiom.nodes.iter().map(|(node, _)| node);
    nodes.any(|node| matches!(node, Node::Apply(Op::Binary(op), _) if CHECKED.contains(op)))
}
