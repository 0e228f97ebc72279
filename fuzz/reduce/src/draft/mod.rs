//! A program in the middle of an edit.
//!
//! An edit only says what goes. What that leaves dangling is mended afterwards, in one place, and
//! whatever is still wrong the verifier throws out. That is why each edit is a few lines.

mod fill;
mod mend;
mod patch;
mod prune;
mod retype;

use std::borrow::Cow;
use std::cell::Cell;
use std::ops::Range;
use std::sync::Arc;

use cranelift_entity::{EntityRef, EntitySet};
use proofload_ir::{Item, Program, Step};
use rustc_hash::FxHashSet;

pub(crate) use self::fill::conform;
pub(crate) use self::patch::Patch;
use crate::case::Case;
use crate::usage::{self, declarations};

/// A way to simplify a program. It asks [`Draft::pick`] about the same places in the same order,
/// whatever the answers are.
pub(crate) type Edit = fn(&mut Draft);

/// Whether what an edit leaves unused goes with it. That is far quicker, but the failure may lie
/// in the very code that nothing uses any more.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Cascade {
    Yes,
    No,
}

pub(crate) struct Draft<'a> {
    pub case: &'a Case,
    /// The program as it was.
    pub old: &'a Program,
    /// The program as it will be, but for its bodies and what is dropped.
    pub new: Program,
    /// One for each of the program's definitions, so a function's position is its handle.
    pub bodies: Vec<Patch<'a>>,
    /// Steps that go, and declarations that go unless something needs them.
    pub dropped: FxHashSet<Item>,
    pub picker: &'a Picker,
}

/// Numbers the places that an edit asks about, and says yes to a run of them.
pub(crate) struct Picker {
    asked: Cell<usize>,
    picked: Range<usize>,
}

/// How many places `edit` could act on.
pub(crate) fn count(case: &Case, edit: Edit) -> usize {
    let picker = Picker { asked: Cell::new(0), picked: 0..0 };
    edit(&mut Draft::new(case, &picker));
    picker.asked.get()
}

/// What `edit` makes of the program at these places, unless that cannot be mended.
pub(crate) fn apply(
    case: &Case,
    edit: Edit,
    picked: Range<usize>,
    cascade: Cascade,
) -> Option<Program> {
    let picker = Picker { asked: Cell::new(0), picked };
    let mut draft = Draft::new(case, &picker);
    edit(&mut draft);
    draft.finish(cascade)
}

impl<'a> Draft<'a> {
    fn new(case: &'a Case, picker: &'a Picker) -> Self {
        let old = &case.program;
        let bodies = (usage::definitions(old).zip(old.definitions()).zip(&case.profile().bodies))
            .map(|(((item, func), function), seen)| {
                Patch::new(old, item, func, function, seen, picker)
            });
        Self {
            case,
            old,
            new: old.clone(),
            bodies: bodies.collect(),
            dropped: FxHashSet::default(),
            picker,
        }
    }

    /// Whether to act at the next place.
    pub(crate) fn pick(&self) -> bool {
        self.picker.pick()
    }

    /// Applies `edit` to every body.
    pub(crate) fn each(&mut self, edit: impl FnMut(&mut Patch<'a>)) {
        self.bodies.iter_mut().for_each(edit);
    }

    fn finish(self, cascade: Cascade) -> Option<Program> {
        let Self { case, old, mut new, bodies, dropped, .. } = self;
        for patch in bodies.into_iter().filter(|patch| matches!(patch.function, Cow::Owned(_))) {
            let item = patch.item;
            let function = Arc::new(patch.mend(&new, cascade)?);
            match item {
                Item::Func(func) => new.funcs[func] = function,
                Item::Step(position) => {
                    if let Step::Redefine(_, slot) = &mut new.steps[position] {
                        *slot = function;
                    }
                }
                Item::Decl(_) | Item::Global(_) => {}
            }
        }
        let mut positions = (0..).map(Item::Step);
        new.steps.retain(|_| positions.next().is_some_and(|step| !dropped.contains(&step)));
        let stays = |item: &Item| {
            !dropped.contains(item)
                && (cascade == Cascade::No || !case.usage().items.contains(item))
        };
        prune::prune(&mut new, declarations(old).filter(stays));
        Some(new)
    }
}

impl Picker {
    pub(crate) fn pick(&self) -> bool {
        self.picked.contains(&self.asked.replace(self.asked.get() + 1))
    }
}

pub(crate) fn set_of<K: EntityRef>(handles: impl Iterator<Item = K>) -> EntitySet<K> {
    let mut set = EntitySet::new();
    set.extend(handles);
    set
}
