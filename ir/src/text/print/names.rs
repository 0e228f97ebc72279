//! Choosing names that read back. The tables allow names that are missing, repeated or misspelled;
//! the text does not. The first holder of a good name keeps it, so printing is idempotent.

use std::borrow::Cow;
use std::sync::Arc;

use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::text::lexer::{is_name_byte, starts_sigil_name};
use crate::text::parse::built_in_types;
use crate::{Block, Body, Form, Name, Program, Slot, Step, Value};

/// The names under which the parts of one body are printed.
pub(super) struct LocalNames<'a> {
    values: SecondaryMap<Value, Option<Cow<'a, str>>>,
    blocks: SecondaryMap<Block, Option<Cow<'a, str>>>,
    slots: SecondaryMap<Slot, Option<Cow<'a, str>>>,
}

impl<'a> LocalNames<'a> {
    pub(super) fn new(body: &'a Body) -> Self {
        let blocks = body.layout.iter().copied().filter(|&block| body.blocks.is_valid(block));
        let values = blocks.clone().flat_map(|block| {
            let insts = body[block].insts.iter().filter_map(|&inst| body.insts.get(inst));
            body[block].params.iter().chain(insts.flat_map(|inst| &inst.results)).copied()
        });
        let block_name = |block| {
            let usual = (block == body.entry()).then_some("entry");
            body.names.blocks[block].as_deref().or(usual)
        };
        let values = values.filter(|&value| body.values.is_valid(value));
        Self {
            values: Namespace::after_sigil("").table(values, |v| body.names.values[v].as_deref()),
            blocks: Namespace::bare("b").table(blocks, block_name),
            slots: Namespace::after_sigil("s")
                .table(body.slots.keys(), |s| body.names.slots[s].as_deref()),
        }
    }

    /// The name of `value`, unless nothing in the body defines it.
    pub(super) fn value(&self, value: Value) -> Option<&str> {
        self.values[value].as_deref()
    }

    pub(super) fn block(&self, block: Block) -> &str {
        self.blocks[block].as_deref().unwrap_or("undefined.block")
    }

    pub(super) fn slot(&self, slot: Slot) -> &str {
        self.slots[slot].as_deref().unwrap_or("undefined.slot")
    }
}

/// `program`, with its types, type parameters, functions and globals renamed where they clash.
pub(super) fn with_unique_items(program: &Program) -> Cow<'_, Program> {
    let mut unique = Cow::Borrowed(program);
    let mut types = Namespace::bare("Type");
    types.taken.extend(built_in_types().map(Cow::Borrowed));
    types.taken.extend((program.form == Form::Lowered).then_some("frame".into()));
    for (decl, name) in types.renames(program.decls.iter().map(|(id, decl)| (id, &decl.name))) {
        unique.to_mut().decls[decl].name = name;
    }
    let mut symbols = Namespace::after_sigil("f");
    for (func, name) in symbols.renames(program.funcs.iter().map(|(id, f)| (id, &f.name))) {
        Arc::make_mut(&mut unique.to_mut().funcs[func]).name = name;
    }
    for (global, name) in symbols.renames(program.globals.iter().map(|(id, g)| (id, &g.name))) {
        unique.to_mut().globals[global].name = name;
    }
    // A type parameter may shadow a declaration only until a pass brings that into the item.
    for (id, decl) in &program.decls {
        for (at, name) in types.inner_renames(&decl.type_params) {
            unique.to_mut().decls[id].type_params[at] = name;
        }
    }
    for (id, function) in &program.funcs {
        for (at, name) in types.inner_renames(&function.type_params) {
            Arc::make_mut(&mut unique.to_mut().funcs[id]).type_params[at] = name;
        }
    }
    for (index, step) in program.steps.iter().enumerate() {
        let Step::Redefine(_, function) = step else { continue };
        for (at, name) in types.inner_renames(&function.type_params) {
            if let Step::Redefine(_, function) = &mut unique.to_mut().steps[index] {
                Arc::make_mut(function).type_params[at] = name;
            }
        }
    }
    unique
}

struct Namespace<'a> {
    has_sigil: bool,
    /// What the number of a thing with no name follows.
    prefix: &'static str,
    taken: FxHashSet<Cow<'a, str>>,
    /// For each stem of an invented name, the last number tried after it.
    counters: FxHashMap<String, u32>,
}

impl<'a> Namespace<'a> {
    fn bare(prefix: &'static str) -> Self {
        Self {
            has_sigil: false,
            prefix,
            taken: FxHashSet::default(),
            counters: FxHashMap::default(),
        }
    }

    fn after_sigil(prefix: &'static str) -> Self {
        Self { has_sigil: true, ..Self::bare(prefix) }
    }

    fn table<K: EntityRef>(
        mut self,
        keys: impl Iterator<Item = K>,
        wanted: impl Fn(K) -> Option<&'a str>,
    ) -> SecondaryMap<K, Option<Cow<'a, str>>> {
        let (mut table, mut unnamed) = (SecondaryMap::new(), Vec::new());
        for key in keys {
            match wanted(key) {
                Some(name) if self.claim(name) => table[key] = Some(name.into()),
                _ => unnamed.push(key),
            }
        }
        for key in unnamed {
            table[key] = Some(self.invent(wanted(key).unwrap_or_default()).into());
        }
        table
    }

    /// A new name for each item that cannot keep its own.
    fn renames<K>(&mut self, items: impl Iterator<Item = (K, &'a Name)>) -> Vec<(K, Name)> {
        let refused: Vec<_> = items.filter(|(_, name)| !self.claim(name)).collect();
        refused.into_iter().map(|(key, name)| (key, self.invent(name).into())).collect()
    }

    /// [`Self::renames`] for names that last only as long as one item.
    fn inner_renames(&mut self, names: &'a [Name]) -> Vec<(usize, Name)> {
        let renames = self.renames(names.iter().enumerate());
        let mut renamed = renames.iter().peekable();
        for (at, name) in names.iter().enumerate() {
            let held = renamed.next_if(|(renamed, _)| *renamed == at).map_or(name, |(_, new)| new);
            self.taken.remove(&**held);
        }
        renames
    }

    fn claim(&mut self, name: &'a str) -> bool {
        self.is_well_spelled(name) && self.taken.insert(name.into())
    }

    fn is_well_spelled(&self, name: &str) -> bool {
        let Some(first) = name.bytes().next() else { return false };
        (self.has_sigil || (!first.is_ascii_digit() && name != "_"))
            && starts_sigil_name(first)
            && name.bytes().all(is_name_byte)
    }

    /// An unused name that resembles `wanted`.
    fn invent(&mut self, wanted: &str) -> String {
        let mut stem = wanted.replace(|c| !u8::try_from(c).is_ok_and(is_name_byte), "_");
        if self.is_well_spelled(&stem) {
            stem.push('.');
        } else {
            stem = self.prefix.into();
        }
        let counter = self.counters.entry(stem.clone()).or_default();
        loop {
            *counter += 1;
            let name = format!("{stem}{counter}");
            if self.taken.insert(name.clone().into()) {
                return name;
            }
        }
    }
}
