//! Making records, variants and objects, and taking records apart.

use proofload_ir::{Op, Type, Value};

use crate::Feature;
use crate::composer::{Composer, Values};
use crate::types::Sort;

impl Composer<'_> {
    pub(super) fn record(&mut self) -> Option<()> {
        self.fresh_of_sort(Sort::Record)
    }

    pub(super) fn variant(&mut self) -> Option<()> {
        self.fresh_of_sort(Sort::Enum)
    }

    pub(super) fn object(&mut self) -> Option<()> {
        self.fresh_of_sort(Sort::Object)
    }

    fn fresh_of_sort(&mut self, wanted: Sort) -> Option<()> {
        let ty = self.type_of_sort(|sort| sort == wanted)?;
        self.fresh(ty);
        Some(())
    }

    pub(super) fn record_part(&mut self) -> Option<()> {
        let record = self.pick(|c, ty| c.sort(ty) == Sort::Record && ty != Type::UNIT)?;
        self.take_apart(record)
    }

    /// Reads a field, replaces some, or builds the record anew from its own fields.
    pub(crate) fn take_apart(&mut self, mut record: Value) -> Option<()> {
        let ty = self.ty(record);
        if self.dice.chance(15) && self.program.member_count(ty) <= 4 {
            self.rebuild(record);
            return Some(());
        }
        for _ in 0..self.dice.pick(&[0, 0, 1, 1, 2]) {
            record = self.with_new_field(record)?;
        }
        let (position, field) = self.any_field(ty)?;
        self.part_of(record, position, field);
        self.draft.scope.set_pending(record, self.dice.chance(40));
        Some(())
    }

    pub(super) fn with_new_field(&mut self, record: Value) -> Option<Value> {
        let (position, ty) = self.any_field(self.ty(record))?;
        let field = match self.dice.chance(35) {
            true => {
                let old = self.part_of(record, position, ty);
                self.successor(old)
            }
            false => self.value(ty),
        };
        Some(self.op(Op::Insert(position), &[record, field], self.ty(record)))
    }

    /// A copy of `record`, or nearly: a field may come from another place of the same type.
    fn rebuild(&mut self, record: Value) {
        let ty = self.ty(record);
        let fields = self.fields(ty);
        let positions: Vec<_> = (0..fields.len()).collect();
        let mut parts = Values::new();
        for (own, &field) in fields.iter().enumerate() {
            let source = if self.dice.chance(15) { self.value(ty) } else { record };
            let alike = self.dice.find(&positions, |other| fields[other] == field);
            let position = alike.filter(|_| self.dice.chance(35)).unwrap_or(own);
            parts.push(self.part_of(source, position as u32, field));
        }
        self.assemble(ty, &parts);
    }

    /// An object whose records are built in any order, with anything at all in between. The object
    /// itself may be made on only one path, or on each trip of a loop.
    pub(super) fn nested_allocation(&mut self) -> Option<()> {
        let ty = self.dice.any(&self.palette.nests)?;
        let parts = self.build_parts(ty);
        let allocate = |c: &mut Self| {
            let object = c.assemble(ty, &parts);
            c.publish(object);
        };
        match self.dice.below(12) {
            0 | 1 => {
                let condition = self.condition();
                self.when(condition, allocate);
            }
            2 => {
                let condition = self.rare_condition();
                self.unless(condition, |c| {
                    allocate(c);
                    c.throw().unwrap_or_else(|| c.jump_out());
                });
            }
            3 if self.has(Feature::Loops) => {
                let count = self.any_count(3)?;
                self.count_through(count, |c, _| allocate(c));
            }
            _ => allocate(self),
        }
        Some(())
    }

    fn build_parts(&mut self, ty: Type) -> Values {
        let fields = self.fields(ty);
        let mut order: Vec<_> = (0..fields.len()).collect();
        self.dice.shuffle(&mut order);
        let mut parts = Values::from_elem(self.unit(), fields.len());
        for position in order {
            parts[position] = self.build_part(fields[position]);
            self.draft.scope.set_pending(parts[position], false);
            if self.has_room() && self.dice.chance(15) {
                self.region(1);
            }
        }
        parts
    }

    fn build_part(&mut self, ty: Type) -> Value {
        match self.sort(ty) {
            Sort::Record if ty != Type::UNIT && !self.dice.chance(10) => {
                let parts = self.build_parts(ty);
                self.assemble(ty, &parts)
            }
            _ if self.has_room() && self.wants(Feature::Calls, 12) => self.call_for(ty),
            _ => self.value(ty),
        }
    }

    /// Often lets an object escape, so that it has to be allocated.
    fn publish(&mut self, object: Value) {
        match self.dice.below(6) {
            0..=2 => _ = self.veil(object, 100),
            3 => _ = self.leak(object),
            4 if self.has(Feature::Calls) && self.has_room() => self.call_with(object),
            _ => {}
        }
    }
}
