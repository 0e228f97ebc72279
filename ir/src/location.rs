//! Places in a program, and complaints about them. [`text`](crate::text) maps a place to a line.

use std::fmt;

use crate::{Block, DeclId, FuncId, GlobalId, Inst, Slot};

/// A broken rule of the language.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Which rule.
    pub code: Code,
    /// What is wrong, in a line.
    pub message: String,
    /// Where, each place with a few words on its part in it. The first is the fault itself.
    pub labels: Vec<(Location, String)>,
}

/// The stable name of a well-formedness rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Code {
    /// The text parses, each block ends in one terminator, and literals are in range.
    Syntax,
    /// Everything named exists.
    UnknownName,
    /// Everything is defined once in its scope.
    DuplicateName,
    /// Types and counts agree.
    TypeMismatch,
    /// Types stand only where they may.
    BadType,
    /// Edges, cases and terminators stand only where they may.
    BadControl,
    /// Every use is dominated by its definition.
    UseBeforeDef,
    /// Every `begin` is closed once on every path.
    TokenScope,
    /// A `coro` yields exactly once before it returns.
    YieldOnce,
}

/// A line of a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    /// The declaration or step.
    pub item: Item,
    /// The part of it.
    pub part: Part,
}

/// Something at the top level of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Item {
    /// A type declaration.
    Decl(DeclId),
    /// A global.
    Global(GlobalId),
    /// A function.
    Func(FuncId),
    /// The step at this position, which for a `redefine` has a body.
    Step(usize),
}

/// A line of an [`Item`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    /// Its opening, with a function's parameters; or all of it, if it has no body.
    Header,
    /// The declaration of a slot.
    Slot(Slot),
    /// The label of a block, with its parameters.
    Label(Block),
    /// An instruction.
    Inst(Inst),
    /// The terminator of a block.
    Terminator(Block),
}

impl Diagnostic {
    /// A breach of the rule `code`, at the places in `labels`.
    pub fn new(code: Code, message: String, labels: Vec<(Location, String)>) -> Self {
        Self { code, message, labels }
    }
}

impl Code {
    /// The name in `error[name]`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Syntax => "syntax",
            Self::UnknownName => "unknown-name",
            Self::DuplicateName => "duplicate-name",
            Self::TypeMismatch => "type-mismatch",
            Self::BadType => "bad-type",
            Self::BadControl => "bad-control",
            Self::UseBeforeDef => "use-before-def",
            Self::TokenScope => "token-scope",
            Self::YieldOnce => "yield-once",
        }
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "error[{}]: {}", self.code, self.message)
    }
}

impl std::error::Error for Diagnostic {}
