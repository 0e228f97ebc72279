//! Namespaces.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::errors::{Errors, quote};
use crate::Code;
use crate::text::Report;
use crate::text::lexer::{Span, Token};

/// The names of one kind of thing. A name may be used before it is defined.
pub(super) struct Scope<'a, T> {
    /// What an error calls these things.
    what: &'static str,
    names: FxHashMap<&'a str, Binding<T>>,
    /// The first use of each name that was not defined at the time.
    early_uses: Vec<Token<'a>>,
}

struct Binding<T> {
    handle: T,
    definition: Option<Span>,
}

impl<'a, T: Copy> Scope<'a, T> {
    pub(super) fn new(what: &'static str) -> Self {
        Self { what, names: FxHashMap::default(), early_uses: Vec::new() }
    }

    pub(super) fn reserve(&mut self, names: usize) {
        self.names.reserve(names);
    }

    /// Defines a name. Its handle is the one that an earlier use was given, or else a `fresh` one.
    pub(super) fn define(
        &mut self,
        token: Token<'a>,
        errors: &mut Errors,
        fresh: impl FnOnce() -> T,
    ) -> T {
        let definition = Some(token.span);
        let binding = match self.names.entry(token.name()) {
            Entry::Vacant(entry) => {
                return entry.insert(Binding { handle: fresh(), definition }).handle;
            }
            Entry::Occupied(entry) => entry.into_mut(),
        };
        let Some(first) = binding.definition else {
            binding.definition = definition;
            return binding.handle;
        };
        errors.add(|| {
            let message = format!("the {} {} is defined twice", self.what, quote(token.text));
            let report = Report::new(Code::DuplicateName, message);
            report.label(token.span, "defined again here").label(first, "first defined here")
        });
        fresh()
    }

    /// Uses a name that may be defined later; [`Self::close`] checks that it was.
    pub(super) fn mention(&mut self, token: Token<'a>, fresh: impl FnOnce() -> T) -> T {
        let early = || {
            self.early_uses.push(token);
            Binding { handle: fresh(), definition: None }
        };
        self.names.entry(token.name()).or_insert_with(early).handle
    }

    /// Uses a name that must be defined already.
    pub(super) fn resolve(&self, token: Token<'_>, errors: &mut Errors) -> Option<T> {
        let handle = self.get(token.name());
        if handle.is_none() {
            errors.unknown(self.what, token, self.defined());
        }
        handle
    }

    pub(super) fn get(&self, name: &str) -> Option<T> {
        self.names.get(name).filter(|binding| binding.definition.is_some()).map(|b| b.handle)
    }

    /// Reports each name that was mentioned and never defined.
    pub(super) fn close(&self, errors: &mut Errors) {
        for &token in &self.early_uses {
            self.resolve(token, errors);
        }
    }

    /// The defined names, in no order.
    pub(super) fn defined(&self) -> impl Iterator<Item = &'a str> {
        self.names.iter().filter(|(_, binding)| binding.definition.is_some()).map(|(&name, _)| name)
    }
}
