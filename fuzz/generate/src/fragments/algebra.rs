//! Expressions that invite rewriting.
//!
//! Peephole rules and value numbering look for operands that repeat, operations of one family, and
//! literals that are special or related. Drawing from very few of each meets their patterns, and
//! the near misses of their patterns, without knowing what they are.

use proofload_ir::BinaryOp::{self, *};
use proofload_ir::{Op, ScalarType, Type, UnaryOp, Value};

use super::arithmetic::{CHECKED, DIVISIONS, total_ops, unary_ops};
use crate::Feature;
use crate::composer::{Composer, Values};

/// Integer operations that cancel, absorb or distribute over each other.
const FAMILIES: &[&[BinaryOp]] = &[
    &[Add, Sub],
    &[Add, Sub, Mul],
    &[And, Or, Xor],
    &[And, Or, Xor],
    &[Shl, Lshr, Ashr],
    &[Shl, Lshr, And, Or],
    &[Rotl, Rotr],
    &[Mul, Shl, Sdiv, Udiv, Srem, Urem],
    &[Add, Sub, Xor],
];

/// What one expression is made of.
struct Alphabet {
    ty: ScalarType,
    variables: [Value; 2],
    ops: [BinaryOp; 2],
}

impl Composer<'_> {
    /// A few expressions over two variables and two operations.
    pub(super) fn algebra(&mut self) -> Option<()> {
        let ty = self.awkward_scalar_type();
        let variables = [self.extreme_variable(ty, false, &[]), self.variable(ty)];
        for _ in 0..self.dice.count(1..=2) {
            let related = ty.is_int() && self.dice.chance(80);
            let family = if related { self.dice.pick(FAMILIES) } else { total_ops(ty) };
            let alphabet =
                Alphabet { ty, variables, ops: [(); 2].map(|()| self.dice.pick(family)) };
            let depth = self.dice.pick(&[1, 2, 2, 2, 3]);
            if self.dice.chance(30) {
                self.predicate(&alphabet, depth);
            } else {
                self.term(&alphabet, depth);
            }
        }
        Some(())
    }

    fn term(&mut self, alphabet: &Alphabet, depth: u32) -> Value {
        let ty = alphabet.ty;
        if depth == 0 {
            return alphabet.variables[usize::from(self.dice.chance(30))];
        }
        match self.dice.below(20) {
            0..=13 => {
                let (x, y) = self.operands(alphabet, depth);
                match self.dice.pick(&alphabet.ops) {
                    op if DIVISIONS.contains(&op) => self.divide_by_literal(op, x),
                    op => self.binary(op, x, y),
                }
            }
            14..=16 => {
                let (op, x) = (self.dice.pick(unary_ops(ty)), self.term(alphabet, depth - 1));
                let once = self.unary(op, x);
                let again = self.dice.pick(&[op, self.dice.pick(unary_ops(ty))]);
                if self.dice.chance(30) { self.unary(again, once) } else { once }
            }
            17 | 18 => {
                let condition = self.predicate(alphabet, depth - 1);
                let (x, y) = self.operands(alphabet, 1);
                let x = if self.dice.chance(35) { self.literal(ty) } else { x };
                self.select(condition, x, y)
            }
            _ => {
                let x = self.term(alphabet, depth - 1);
                let there = self.convert(x, self.any_scalar_type());
                self.convert(there, ty)
            }
        }
    }

    /// A term, and a literal, a variable or another term; mostly in that order.
    fn operands(&mut self, alphabet: &Alphabet, depth: u32) -> (Value, Value) {
        let x = self.term(alphabet, depth.saturating_sub(1));
        let y = match self.dice.below(10) {
            0..=4 => self.literal(alphabet.ty),
            5..=7 => self.dice.pick(&alphabet.variables),
            8 => self.counterpart(alphabet, x),
            _ => self.term(alphabet, depth.saturating_sub(1)),
        };
        if self.dice.chance(22) { (y, x) } else { (x, y) }
    }

    /// A term of the same shape as `term`, with another operation or the other variable.
    fn counterpart(&mut self, alphabet: &Alphabet, term: Value) -> Value {
        let [x, y] = alphabet.variables;
        let body = &self.draft.body;
        let Some(inst) = body.def_inst(term).filter(|_| term != x && term != y) else { return y };
        let (op, mut args) = (body[inst].op, Values::from_slice(&body[inst].args));
        match op {
            Op::Binary(old) if self.dice.chance(60) && !old.is_comparison() => {
                let new = self
                    .dice
                    .find(total_ops(alphabet.ty), |new| new != old && alphabet.ops.contains(&new));
                self.binary(new.unwrap_or(self.dice.pick(total_ops(alphabet.ty))), args[0], args[1])
            }
            Op::Unary(_) | Op::Binary(_) if self.ty(args[0]) == self.ty(x) => {
                args[0] = if args[0] == x { y } else { x };
                self.op(op, &args, self.ty(term))
            }
            _ => y,
        }
    }

    fn predicate(&mut self, alphabet: &Alphabet, depth: u32) -> Value {
        let (mut x, mut y) = self.operands(alphabet, depth);
        if self.dice.chance(15) {
            let other = self.any_scalar_type();
            x = self.convert(x, other);
            y = if self.dice.chance(50) { self.literal(other) } else { self.convert(y, other) };
        }
        let ty = self.scalar_type(x);
        let first = self.binary(self.any_comparison(ty), x, y);
        match self.dice.below(12) {
            0..=7 => first,
            8 | 9 => self.unary(UnaryOp::Not, first),
            10 => {
                let second = self.binary(self.any_comparison(ty), x, y);
                self.binary(self.dice.pick(total_ops(ScalarType::Bool)), first, second)
            }
            _ => {
                let truth = self.literal(ScalarType::Bool);
                self.binary(self.dice.pick(total_ops(ScalarType::Bool)), first, truth)
            }
        }
    }

    /// Operations on literals alone, whose results are then widened, compared or shifted.
    pub(super) fn constant_expression(&mut self) -> Option<()> {
        let mut value = self.literal(self.awkward_scalar_type());
        for _ in 0..self.dice.count(1..=3) {
            let ty = self.scalar_type(value);
            let other = self.literal(ty);
            value = match self.dice.below(10) {
                0..=3 => self.binary(self.dice.pick(total_ops(ty)), value, other),
                4 => self.unary(self.dice.pick(unary_ops(ty)), value),
                5 => self.binary(self.any_comparison(ty), value, other),
                6 if ty.is_int() => self.divide_by_literal(self.dice.pick(DIVISIONS), value),
                7 if ty.is_int() && self.dares() => {
                    self.binary(self.dice.pick(&[CHECKED, DIVISIONS].concat()), value, other)
                }
                _ => self.convert(value, self.any_scalar_type()),
            };
            self.draft.scope.set_pending(value, true);
        }
        Some(())
    }

    /// An earlier instruction again, or one that differs from it in just one respect.
    pub(super) fn repetition(&mut self) -> Option<()> {
        let body = &self.draft.body;
        let repeatable = |value, _| body.def_inst(value).is_some_and(|i| is_repeatable(body[i].op));
        let earlier = self.draft.scope.pick(&self.dice, repeatable)?;
        let inst = &body[body.def_inst(earlier)?];
        let (mut op, mut args) = (inst.op, Values::from_slice(&inst.args));
        let mut ty = self.ty(earlier);
        match (self.dice.below(5), op) {
            (0 | 1, Op::Binary(binary)) => op = Op::Binary(self.twin(binary, args[0])),
            (2, Op::Binary(binary)) if !DIVISIONS.contains(&binary) => args.swap(0, 1),
            (0 | 1, Op::Select) => args.swap(1, 2),
            (0 | 1, Op::Cast(_)) => {
                self.convert(args[0], self.any_scalar_type());
                return Some(());
            }
            (0 | 1, Op::Extract(_)) => {
                let (position, field) = self.any_field(self.ty(args[0]))?;
                (op, ty) = (Op::Extract(position), field);
            }
            _ => {}
        }
        self.op(op, &args, ty);
        self.draft.scope.set_pending(earlier, self.dice.chance(60) && ty != Type::UNIT);
        Some(())
    }

    /// An operation that is easily mistaken for `op`.
    pub(super) fn twin(&mut self, op: BinaryOp, operand: Value) -> BinaryOp {
        let ty = self.scalar_type(operand);
        let pairs = [(Add, CheckedAdd), (Sub, CheckedSub), (Mul, CheckedMul)];
        match pairs.into_iter().find(|pair| pair.0 == op || pair.1 == op) {
            Some((wrapping, checked)) if op == checked => wrapping,
            Some((_, checked)) if self.takes(Feature::Traps, 60) => checked,
            _ if op.is_comparison() => self.any_comparison(ty),
            _ if DIVISIONS.contains(&op) => self.dice.pick(DIVISIONS),
            _ => self.dice.pick(total_ops(ty)),
        }
    }
}

/// Whether the operation costs one step and makes nothing that has to be accounted for.
fn is_repeatable(op: Op) -> bool {
    !matches!(op, Op::Call(_) | Op::CallClosure | Op::Closure(..) | Op::Begin(..) | Op::Start(..))
}
