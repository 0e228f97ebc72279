//! Addresses, loads and stores.

use cranelift_entity::EntityRef;
use proofload_ir::{GlobalId, Op, Type, Value};

use crate::Feature;
use crate::composer::{Composer, Values};
use crate::functions::Effects;
use crate::types::Sort;

impl Composer<'_> {
    pub(super) fn read(&mut self) -> Option<()> {
        let place = self.any_place()?;
        self.load(place);
        Some(())
    }

    pub(super) fn write(&mut self) -> Option<()> {
        let place = self.any_place()?;
        self.overwrite(place);
        Some(())
    }

    pub(super) fn global_access(&mut self) -> Option<()> {
        let global = self.global_address()?;
        self.access_through(global)
    }

    /// Loads or stores something that `reference` leads to, and may go on from what it loaded.
    pub(crate) fn access_through(&mut self, reference: Value) -> Option<()> {
        let place = self.place_in(reference)?;
        if let Some(loaded) = self.access(place)
            && self.has_room()
            && self.dice.chance(50)
        {
            self.draft.depth += 1;
            self.exercise(loaded);
            self.draft.depth -= 1;
        }
        Some(())
    }

    /// Two accesses to one place, with something in between that may or may not touch it.
    pub(super) fn accesses_around(&mut self) -> Option<()> {
        let place = self.any_place()?;
        let first = self.access(place);
        for _ in 0..self.dice.pick(&[1, 1, 2]) {
            self.disturb(place);
        }
        let again = if self.dice.chance(50) { self.recompute(place) } else { place };
        match first {
            Some(old) if self.dice.chance(20) => self.store(again, old),
            _ if self.dice.chance(35) => self.overwrite(again),
            _ => _ = self.load(again),
        }
        Some(())
    }

    /// An access to one place on each trip of a loop, with something that may or may not touch it.
    pub(super) fn access_in_loop(&mut self) -> Option<()> {
        let count = self.has(Feature::Loops).then(|| self.any_count(3))??;
        let place = self.any_place()?;
        self.count_through(count, |c, _| {
            let place = if c.dice.chance(40) { c.recompute(place) } else { place };
            if c.dice.chance(75) {
                _ = c.load(place)
            } else {
                c.overwrite(place)
            }
            c.disturb(place);
        });
        Some(())
    }

    pub(super) fn disturb(&mut self, place: Value) {
        let (root, _) = self.root(place);
        match self.dice.below(15) {
            0..=3 => self.access_neighbour(place),
            4 | 5 if self.has(Feature::Calls) && self.has_room() => {
                self.call_with(self.dice.pick(&[root, root, place]));
            }
            6 => {
                let condition = self.condition();
                self.when(condition, |c| c.access_neighbour(place));
            }
            8 if self.has(Feature::Garbage) => _ = self.garbage(),
            7 if self.coroutine_close().or_else(|| self.yielding()).is_some() => {}
            10 | 11
                if self.has(Feature::Loops)
                    && let Some(count) = self.any_count(2) =>
            {
                self.count_through(count, |c, _| c.access_neighbour(place));
            }
            12 | 13
                if self.has(Feature::Generators)
                    && self.has_room()
                    && self.is_storable(self.ty(root)) =>
            {
                self.consume_generator_over(root);
            }
            14 if self.has(Feature::Coroutines)
                && self.has_room()
                && self.is_passable(self.ty(root)) =>
            {
                let kind = self.any_coro_kind(&[root]);
                self.call_new(Values::from_slice(&[root]), kind);
            }
            _ => self.short_region(),
        }
    }

    fn access_neighbour(&mut self, place: Value) {
        let neighbour = self.neighbour(place);
        if self.dice.chance(50) {
            self.access_eagerly(neighbour)
        } else {
            _ = self.access(neighbour)
        }
    }

    /// An address that overlaps `place` or may do so: a part of it, the whole that it is part of,
    /// the same field of another object, or anything of its type.
    fn neighbour(&mut self, place: Value) -> Value {
        let body = &self.draft.body;
        let derivation =
            body.def_inst(place).map(|inst| (body[inst].op, body[inst].args.first().copied()));
        let neighbour = match (self.dice.below(6), derivation) {
            (0, _) => self.place_in(place),
            (1, Some((Op::Addr(_), Some(whole)))) if self.sort_of(whole).is_address() => {
                Some(whole)
            }
            (1..=3, Some((Op::Addr(field), Some(base)))) => {
                let other = self.pick_typed(self.ty(base)).unwrap_or(base);
                let other = self.veil(other, 20);
                Some(self.field_address(other, field, self.target(place)))
            }
            (1..=3, Some((Op::Index, Some(array)))) => {
                let other = self.pick_typed(self.ty(array)).unwrap_or(array);
                Some(self.element_address(other))
            }
            _ => self.place_of_type(self.target(place)),
        };
        neighbour.unwrap_or(place)
    }

    /// The same address, by a new instruction.
    fn recompute(&mut self, place: Value) -> Value {
        let Some(inst) = self.draft.body.def_inst(place) else { return place };
        let (op, args) =
            (self.draft.body[inst].op, Values::from_slice(&self.draft.body[inst].args));
        match op {
            Op::Addr(_) | Op::Index | Op::Global(_) => self.op(op, &args, self.ty(place)),
            _ => place,
        }
    }

    /// Allocates what nothing keeps, often of a type that live objects have and could be taken for.
    pub(super) fn garbage(&mut self) -> Option<()> {
        let like = self.value_of_sort(|sort| sort == Sort::Object)?;
        let mark = self.draft.scope.mark();
        for _ in 0..self.dice.count(1..=2) {
            let mut litter = self.fresh(self.ty(like));
            if self.wants(Feature::Arrays, 25) && self.draft.budget.affords(100) {
                let length = self.constant(self.dice.pick(&[9_i64, 33, 130, 600]));
                let ty = self.program.types.array(self.ty(litter));
                litter = self.private(Op::Array, &[length, litter], ty);
            }
            self.veil(litter, 100);
        }
        self.draft.scope.rewind(mark);
        self.may_have_changed(&[like]);
        Some(())
    }

    /// Loads from `place`, and gives what it loaded, or stores to it if the body may.
    pub(super) fn access(&mut self, place: Value) -> Option<Value> {
        if self.draft.effects >= Effects::Writes && self.dice.chance(55) {
            self.overwrite(place);
            return None;
        }
        Some(self.load(place))
    }

    /// [`Self::access`], but a store is far likelier, and nothing is loaded for it.
    pub(super) fn access_eagerly(&mut self, place: Value) {
        if self.draft.effects >= Effects::Writes && self.dice.chance(75) {
            let value = self.value(self.target(place));
            self.store(place, value);
        } else {
            self.load(place);
        }
    }

    fn overwrite(&mut self, place: Value) {
        let value = match self.dice.chance(35) {
            true => {
                let old = self.load(place);
                self.successor(old)
            }
            false => self.value(self.target(place)),
        };
        self.store(place, value);
    }

    pub(crate) fn load(&mut self, place: Value) -> Value {
        self.op(Op::Load, &[place], self.target(place))
    }

    pub(super) fn store(&mut self, place: Value, value: Value) {
        self.effect(Op::Store, &[place, value]);
        let (root, field) = self.root(place);
        self.draft.scope.last_written[root] = field;
        self.may_have_changed(&[if self.dice.chance(30) { place } else { root }]);
    }

    /// Has the memory that these values refer to looked at again, before they go out of scope.
    pub(super) fn may_have_changed(&mut self, values: &[Value]) {
        for &value in values {
            if self.sort_of(value).is_memory() {
                self.draft.scope.set_pending(value, true);
            }
        }
    }

    /// The reference that `place` was derived from, and the field of it that `place` lies in.
    fn root(&self, place: Value) -> (Value, Option<u32>) {
        let (body, mut root) = (&self.draft.body, (place, None));
        while let Some(inst) = body.def_inst(root.0)
            && let Op::Addr(field) = body[inst].op
        {
            root = (body[inst].args[0], Some(field));
        }
        root
    }

    pub(super) fn any_place(&mut self) -> Option<Value> {
        let reference = self.pick(|c, ty| c.sort(ty).is_memory());
        let reference = match reference.filter(|_| !self.wants(Feature::Globals, 12)) {
            Some(reference) => reference,
            None => self.global_address().or_else(|| self.value_of_sort(Sort::is_memory))?,
        };
        self.place_in(reference)
    }

    /// The address of some field or element of what `reference` refers to, at any inline depth.
    pub(super) fn place_in(&mut self, reference: Value) -> Option<Value> {
        let mut place = match self.sort_of(reference) {
            Sort::Object => {
                let (position, ty) = self.any_field(self.ty(reference))?;
                self.field_address(reference, position, ty)
            }
            Sort::Array(_) => self.element_address(reference),
            _ => reference,
        };
        while self.sort(self.target(place)) == Sort::Record
            && self.dice.chance(60)
            && let Some((position, ty)) = self.any_field(self.target(place))
        {
            place = self.field_address(place, position, ty);
        }
        Some(place)
    }

    /// The address of a `wanted` in something that is in scope, or of a global.
    pub(crate) fn place_of_type(&mut self, wanted: Type) -> Option<Value> {
        let holder = self.pick(|c, ty| c.sort(ty).is_memory() && c.contents(ty).contains(&wanted));
        let Some(holder) = holder else {
            let global = self.find_global(|ty| ty == wanted)?;
            return Some(self.op(Op::Global(global), &[], self.program.types.address(wanted)));
        };
        Some(match self.sort_of(holder) {
            Sort::Object => {
                let fields = self.fields(self.ty(holder));
                let positions: Vec<_> = (0..fields.len()).collect();
                let position = self.dice.find(&positions, |position| fields[position] == wanted)?;
                self.field_address(holder, position as u32, wanted)
            }
            Sort::Array(_) => self.element_address(holder),
            _ => holder,
        })
    }

    pub(crate) fn field_address(&mut self, base: Value, position: u32, field: Type) -> Value {
        self.op(Op::Addr(position), &[base], self.program.types.address(field))
    }

    fn global_address(&mut self) -> Option<Value> {
        let global = self.find_global(|_| true)?;
        let ty = self.program.types.address(self.program.globals[global].ty);
        Some(self.op(Op::Global(global), &[], ty))
    }

    /// A global whose type `fits` accepts, among a few from some point on.
    fn find_global(&self, fits: impl Fn(Type) -> bool) -> Option<GlobalId> {
        let globals = &self.program.globals;
        let first = self.dice.below(globals.len());
        let positions = (first..globals.len()).chain(0..first).take(8);
        positions.map(GlobalId::new).find(|&global| fits(globals[global].ty))
    }
}
