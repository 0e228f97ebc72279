//! From places in a program to places in its text.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::Report;
use super::lexer::Span;
use crate::{Block, Diagnostic, Inst, Item, Location, Part, Slot};

/// Where each line of a parsed program stands in its text.
#[derive(Clone, Debug, Default)]
pub struct SourceMap {
    pub(super) items: FxHashMap<Item, ItemSpans>,
}

/// Where each [`Part`] of one item stands. A span that was never set is empty.
#[derive(Clone, Debug, Default)]
pub(super) struct ItemSpans {
    header: Span,
    slots: SecondaryMap<Slot, Span>,
    labels: SecondaryMap<Block, Span>,
    insts: SecondaryMap<Inst, Span>,
    terminators: SecondaryMap<Block, Span>,
}

impl SourceMap {
    /// The diagnostic, with each of its places as a span of the text.
    pub fn locate(&self, diagnostic: &Diagnostic) -> Report {
        let mut report = Report::new(diagnostic.code, &diagnostic.message);
        for (location, text) in &diagnostic.labels {
            if let Some(spans) = self.items.get(&location.item) {
                report = report.label(spans.get(location.part), text);
            }
        }
        report
    }

    /// The bytes of the text that `location` stands for, if the text has that item.
    pub fn span(&self, location: Location) -> Option<std::ops::Range<usize>> {
        Some(self.items.get(&location.item)?.get(location.part).range())
    }
}

impl ItemSpans {
    /// The span of `part`, or failing that of the header.
    fn get(&self, part: Part) -> Span {
        let span = match part {
            Part::Header => self.header,
            Part::Slot(slot) => self.slots[slot],
            Part::Label(block) => self.labels[block],
            Part::Inst(inst) => self.insts[inst],
            Part::Terminator(block) => self.terminators[block],
        };
        if span == Span::default() { self.header } else { span }
    }

    pub(super) fn set(&mut self, part: Part, span: Span) {
        match part {
            Part::Header => self.header = span,
            Part::Slot(slot) => self.slots[slot] = span,
            Part::Label(block) => self.labels[block] = span,
            Part::Inst(inst) => self.insts[inst] = span,
            Part::Terminator(block) => self.terminators[block] = span,
        }
    }
}
