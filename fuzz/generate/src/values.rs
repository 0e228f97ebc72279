//! Getting a value of any type: from the scope, out of another value, or by making one.
//!
//! Nothing here ends a block, so a value can be asked for at any point.

use proofload_ir::{BinaryOp, CastOp, Op, Place, ScalarType, Type, Value};

use crate::Feature;
use crate::composer::{Composer, Values};
use crate::flow::MAX_DEPTH;
use crate::types::Sort;

/// How deep the parts of a new value may be new too, unless they have to be.
const FRESH_DEPTH: u32 = 3;

impl Composer<'_> {
    /// A value in scope whose type `fits` accepts.
    pub(crate) fn pick(&self, fits: impl Fn(&Self, Type) -> bool) -> Option<Value> {
        self.draft.scope.pick(&self.dice, |_, ty| fits(self, ty))
    }

    pub(crate) fn pick_typed(&self, wanted: Type) -> Option<Value> {
        self.pick(|_, ty| ty == wanted)
    }

    /// A value of a sort that `fits` accepts, which is new if none is in scope.
    pub(crate) fn value_of_sort(&mut self, fits: impl Fn(Sort) -> bool) -> Option<Value> {
        self.pick(|c, ty| fits(c.sort(ty))).or_else(|| {
            let ty = self.type_of_sort(fits)?;
            Some(self.fresh(ty))
        })
    }

    /// A storable value of any type.
    pub(crate) fn any_value(&mut self) -> Value {
        let ty = self.any_type();
        self.value(ty)
    }

    /// A value of type `ty`, most often one that is in scope.
    pub(crate) fn value(&mut self, ty: Type) -> Value {
        self.part_value(ty, 0)
    }

    pub(crate) fn values(&mut self, types: &[Type]) -> Values {
        types.iter().map(|&ty| self.value(ty)).collect()
    }

    /// A literal or a newly made value of type `ty`, where there is such a thing.
    pub(crate) fn fresh(&mut self, ty: Type) -> Value {
        self.make(ty, 0)
    }

    fn part_value(&mut self, ty: Type, depth: u32) -> Value {
        if let Some(subject) =
            self.draft.subject.filter(|&it| self.ty(it) == ty && self.dice.chance(88))
        {
            return subject;
        }
        if let Some(scalar) = ty.as_scalar() {
            return if self.dice.chance(self.literal_percent) {
                self.literal(scalar)
            } else {
                self.variable(scalar)
            };
        }
        let anew = depth < FRESH_DEPTH && self.has_room() && self.dice.chance(25);
        let at_hand = if anew { None } else { self.pick_typed(ty) };
        at_hand.unwrap_or_else(|| self.make(ty, depth))
    }

    /// A scalar that is no literal, unless the scope holds no scalar at all.
    pub(crate) fn variable(&mut self, ty: ScalarType) -> Value {
        if let Some(value) = self.pick_typed(Type::scalar(ty)) {
            return value;
        }
        match self.pick(|_, ty| ty.as_scalar().is_some()) {
            Some(other) => self.convert(other, ty),
            None => self.literal(ty),
        }
    }

    fn make(&mut self, ty: Type, depth: u32) -> Value {
        match self.sort(ty) {
            Sort::Scalar(scalar) => self.literal(scalar),
            Sort::Record if ty == Type::UNIT => self.unit(),
            Sort::Record | Sort::Object => {
                let fields = self.fields(ty);
                let parts: Values = fields.iter().map(|&f| self.part_value(f, depth + 1)).collect();
                self.assemble(ty, &parts)
            }
            Sort::Enum => {
                // The first variant never leads back to a class that is being made.
                let choices = if depth < FRESH_DEPTH && self.draft.depth < MAX_DEPTH {
                    self.program.member_count(ty)
                } else {
                    1
                };
                let variant = self.dice.below(choices) as u32;
                let payload = self.program.member_type(ty, variant);
                let payload = payload.map(|payload| self.part_value(payload, depth + 1));
                self.op(Op::Variant(variant), payload.as_slice(), ty)
            }
            Sort::Array(element) => {
                let element = self.part_value(element, depth + 1);
                self.array_of(element)
            }
            Sort::Closure(closure) => self.closure_of_type(closure),
            Sort::Generator { yields, receives } => self.generator_of_type(yields, receives),
            Sort::Address(target) => self.place_of_type(target).unwrap_or_else(|| {
                let content = self.part_value(target, depth + 1);
                let cell = self.cell_of(target);
                let cell = self.assemble(cell, &[content]);
                self.field_address(cell, 0, target)
            }),
            Sort::Abstract => self.pick_typed(ty).unwrap_or_else(|| self.witness(ty)),
        }
    }

    /// The record or object of type `ty` that has these fields.
    pub(crate) fn assemble(&mut self, ty: Type, fields: &[Value]) -> Value {
        if fields.len() > 8 {
            self.note(Feature::LargeAggregates);
        }
        let op = if self.sort(ty) == Sort::Object { Op::New(Place::Heap) } else { Op::Make };
        self.op(op, fields, ty)
    }

    /// A value of a type parameter, out of a parameter. Every signature provides for one.
    fn witness(&mut self, ty: Type) -> Value {
        let params = self.draft.body.params().iter();
        let sources = params.filter_map(|&param| Some((self.distance(self.ty(param), ty)?, param)));
        let (steps, source) = sources.min().expect("a parameter leads to each type parameter");
        (0..steps).rev().fold(source, |whole, steps| {
            let contents = self.contents(self.ty(whole));
            let position = contents.iter().position(|&part| self.leads_to(part, ty, steps));
            let position = position.expect("the distance was measured along some part");
            self.part_of(whole, position as u32, contents[position])
        })
    }

    /// Extracts or loads the one of the [contents](Self::contents) of `whole` at `position`.
    pub(crate) fn part_of(&mut self, whole: Value, position: u32, ty: Type) -> Value {
        let address = match self.sort_of(whole) {
            Sort::Record => return self.op(Op::Extract(position), &[whole], ty),
            Sort::Object => self.field_address(whole, position, ty),
            Sort::Array(_) => self.element_address(whole),
            _ => whole,
        };
        self.load(address)
    }

    /// A scalar of type `to` that depends on the scalar `value`.
    pub(crate) fn convert(&mut self, value: Value, to: ScalarType) -> Value {
        let from = self.scalar_type(value);
        let op = match (from, to) {
            _ if from == to => return value,
            (_, ScalarType::Bool) => return self.test(value),
            (ScalarType::Bool, _) if to.is_float() => {
                let (x, y) = (self.literal(to), self.literal(to));
                return self.select(value, x, y);
            }
            (ScalarType::Bool, _) => CastOp::Zext,
            _ if from.is_float() && to.is_float() => CastOp::Fcast,
            _ if from.is_float() || to.is_float() => {
                let same_bits = from.width() == to.width() && self.dice.chance(40);
                let ops = [[CastOp::Ftoi, CastOp::Bits], [CastOp::Itof, CastOp::FromBits]];
                ops[usize::from(to.is_float())][usize::from(same_bits)]
            }
            _ if from.width() > to.width() => CastOp::Trunc,
            _ => self.dice.pick(&[CastOp::Sext, CastOp::Zext]),
        };
        self.cast(op, value, Type::scalar(to))
    }

    /// A `bool` that is likely to be true in some runs and false in others.
    pub(crate) fn condition(&mut self) -> Value {
        match self.pick_typed(Type::BOOL) {
            Some(known) if self.dice.chance(30) => known,
            _ => {
                let subject = self.pick(|_, ty| ty.as_scalar().is_some());
                let subject = subject.unwrap_or_else(|| self.literal(ScalarType::I64));
                self.test(subject)
            }
        }
    }

    /// A `bool` that is false in most runs.
    pub(crate) fn rare_condition(&mut self) -> Value {
        let subject = self.variable(self.any_int_type());
        let modulus = self.dice.pick(&[3, 5, 7]);
        let residue = self.binary_with(BinaryOp::Urem, subject, modulus);
        self.binary_with(BinaryOp::Eq, residue, self.dice.between(1, modulus - 1))
    }

    /// A comparison of the scalar `subject` with something.
    pub(crate) fn test(&mut self, subject: Value) -> Value {
        let ty = self.scalar_type(subject);
        if ty == ScalarType::Bool {
            return subject;
        }
        if ty.is_int() && self.dice.chance(25) {
            let bit = self.binary_with(BinaryOp::And, subject, self.dice.pick(&[1, 1, 2, 4]));
            return self.binary_with(self.dice.pick(&[BinaryOp::Eq, BinaryOp::Ne]), bit, 0);
        }
        let other = self.draft.scope.pick(&self.dice, |v, t| v != subject && t == Type::scalar(ty));
        let other = other.filter(|_| self.dice.chance(45)).unwrap_or_else(|| self.literal(ty));
        self.binary(self.any_comparison(ty), subject, other)
    }
}
