//! Operations and terminators. Operands live beside them, in [`InstData`](crate::InstData) and
//! [`Terminator`](crate::Terminator); each variant here lists them in order.

use crate::{FuncId, GlobalId, Name, Scalar, Slot, TypeList};

/// What an instruction does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// `[x]`.
    Unary(UnaryOp),
    /// `[x, y]`, of one type.
    Binary(BinaryOp),
    /// `[x]`, converted to the result's type.
    Cast(CastOp),
    /// `[condition, if_true, if_false]`.
    Select,
    /// `[value]`.
    Opaque,
    /// `[value]`; no result.
    Emit,
    /// `[fields..]` of a tuple or struct.
    Make,
    /// `[aggregate]`: the field at this position.
    Extract(u32),
    /// `[aggregate, field]`.
    Insert(u32),
    /// `[]` or `[payload]`: the variant at this position.
    Variant(u32),
    /// `[fields..]` of a class.
    New(Place),
    /// `[length, element]`.
    Array,
    /// `[array]`.
    Len,
    /// `[reference, reference]`.
    Same,
    /// `[object or address]`: the address of the field at this position.
    Addr(u32),
    /// `[array, position]`.
    Index,
    /// `[]`: the global's address.
    Global(GlobalId),
    /// `[address]`.
    Load,
    /// `[address, value]`; no result.
    Store,
    /// `[]`.
    Get(Slot),
    /// `[]`.
    IsSet(Slot),
    /// `[value]`; no result.
    Set(Slot),
    /// `[]`; no result.
    Unset(Slot),
    /// `[arguments..]`. The result may be left out.
    Call(Callee),
    /// `[closure, arguments..]`. The result may be left out.
    CallClosure,
    /// `[captures..]`.
    Closure(Callee, Place),
    /// `[arguments..]`; two results: a token (lowered: or a frame), and the yielded value.
    Begin(Callee, Place),
    /// `[token or frame]`; no result.
    End,
    /// `[token or frame]`; no result.
    Abort,
    /// `[arguments..]`.
    Start(Callee, Place),
    /// Lowered, `[]`: an object of a class whose fields are yet to be stored. Loading one before
    /// then is an error, but the collector may see the object at any time.
    #[doc(hidden)]
    Alloc(Place),
    /// Lowered, `[array, position]`: [`Op::Index`] where the position is known to be in bounds.
    #[doc(hidden)]
    IndexUnchecked,
    /// Lowered, `[enum]`: the payload of the variant at this position, which the operand is known
    /// to be. Of any other variant it gives `undef`.
    #[doc(hidden)]
    Payload(u32),
    /// Lowered, `[closure]`: the capture at this position, where the closure is known to have been
    /// made from this callee. Any other closure is an error.
    #[doc(hidden)]
    Capture(Callee, u32),
}

/// What a terminator does.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Control {
    /// Edges `[target]`.
    Jump,
    /// `[condition]`; edges `[if_true, if_false]`.
    Branch,
    /// `[integer]`; edges `[default, cases..]`.
    Switch(Box<[Scalar]>),
    /// `[enum]`; an edge for each variant, in declaration order, which produces its payload.
    Match,
    /// `[value]`, which is `()` in a `coro` or `gen`.
    Return,
    /// `[value]`.
    Throw,
    /// `[arguments..]`; edges `[ok, failed]`, which produce the result and the thrown value.
    Try(Callee),
    /// `[closure, arguments..]`; edges as for [`Control::Try`].
    TryClosure,
    /// Ends the run with this kind of trap.
    Trap(Name),
    /// `[value]`; in a `coro`, edges `[resumed, aborted]`; in a `gen`, `[resumed]`, which produces
    /// the value sent.
    Yield,
    /// `[generator, sent]`; edges `[yielded, finished]`, of which the first produces the value.
    Resume,
    /// A block under construction. The verifier refuses it.
    #[doc(hidden)]
    Missing,
}

/// A function with its type arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Callee {
    /// The function.
    pub func: FuncId,
    /// A type for each of its type parameters.
    pub type_args: TypeList,
}

impl From<FuncId> for Callee {
    fn from(func: FuncId) -> Self {
        Self { func, type_args: TypeList::EMPTY }
    }
}

/// Where an object, closure or frame lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    /// On the collected heap.
    Heap,
    /// Lowered: in the activation that makes it, until that returns, throws or yields, or runs the
    /// same instruction again. Nothing on the heap, and no global, may ever refer to it.
    Stack,
}

/// The kinds of trap that instructions raise.
pub mod trap {
    /// Checked arithmetic, or `sdiv MIN, -1`.
    pub const OVERFLOW: &str = "overflow";
    /// A division or remainder by zero.
    pub const DIVIDE_BY_ZERO: &str = "divide_by_zero";
    /// An index outside its array, or a negative length.
    pub const BOUNDS: &str = "bounds";
    /// `get` of a slot that holds nothing.
    pub const UNSET_SLOT: &str = "unset_slot";
    /// `resume` of a running generator.
    pub const REENTERED: &str = "reentered";
}

macro_rules! opcodes {
    ($(#[$doc:meta])* $name:ident { $($variant:ident $text:literal)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum $name {
            $(#[doc = concat!("`", $text, "`.")] $variant,)*
        }

        impl $name {
            /// Every operation, in declaration order.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The opcode as the text spells it.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $text,)* }
            }

            /// The operation with this opcode.
            pub fn from_name(name: &str) -> Option<Self> {
                match name { $($text => Some(Self::$variant),)* _ => None }
            }
        }
    };
}

opcodes! {
    /// An operation whose result has the type of its one operand.
    UnaryOp {
        Neg "neg" Not "not" Clz "clz" Ctz "ctz" Popcnt "popcnt"
        Fneg "fneg" Fabs "fabs" Fsqrt "fsqrt"
    }
}

opcodes! {
    /// Arithmetic on, or a comparison of, two operands of one type.
    BinaryOp {
        Add "add" Sub "sub" Mul "mul"
        CheckedAdd "checked_add" CheckedSub "checked_sub" CheckedMul "checked_mul"
        Sdiv "sdiv" Udiv "udiv" Srem "srem" Urem "urem"
        And "and" Or "or" Xor "xor"
        Shl "shl" Lshr "lshr" Ashr "ashr" Rotl "rotl" Rotr "rotr"
        Eq "eq" Ne "ne"
        Slt "slt" Sle "sle" Sgt "sgt" Sge "sge" Ult "ult" Ule "ule" Ugt "ugt" Uge "uge"
        Fadd "fadd" Fsub "fsub" Fmul "fmul" Fdiv "fdiv" Fmin "fmin" Fmax "fmax"
        Feq "feq" Fne "fne" Flt "flt" Fle "fle" Fgt "fgt" Fge "fge"
    }
}

opcodes! {
    /// A conversion between scalar types.
    CastOp {
        Sext "sext" Zext "zext" Trunc "trunc" Itof "itof" Ftoi "ftoi" Fcast "fcast"
        Bits "bits" FromBits "frombits"
    }
}

impl UnaryOp {
    /// Whether it takes a float.
    pub fn is_float(self) -> bool {
        self >= Self::Fneg
    }
}

impl BinaryOp {
    /// Whether it takes floats.
    pub fn is_float(self) -> bool {
        self >= Self::Fadd
    }

    /// Whether it takes `bool` as well as integers.
    pub fn takes_bool(self) -> bool {
        matches!(self, Self::And | Self::Or | Self::Xor | Self::Eq | Self::Ne)
    }

    /// Whether it gives a `bool` whatever its operands are.
    pub fn is_comparison(self) -> bool {
        (Self::Eq..=Self::Uge).contains(&self) || self >= Self::Feq
    }
}

impl Op {
    /// The opcode as the text spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Unary(op) => op.name(),
            Self::Binary(op) => op.name(),
            Self::Cast(op) => op.name(),
            Self::Select => "select",
            Self::Opaque => "opaque",
            Self::Emit => "emit",
            Self::Make => "make",
            Self::Extract(_) => "extract",
            Self::Insert(_) => "insert",
            Self::Variant(_) => "variant",
            Self::New(Place::Heap) => "new",
            Self::New(Place::Stack) => "new.stack",
            Self::Array => "array",
            Self::Len => "len",
            Self::Same => "same",
            Self::Addr(_) => "addr",
            Self::Index => "index",
            Self::Global(_) => "global",
            Self::Load => "load",
            Self::Store => "store",
            Self::Get(_) => "get",
            Self::IsSet(_) => "isset",
            Self::Set(_) => "set",
            Self::Unset(_) => "unset",
            Self::Call(_) | Self::CallClosure => "call",
            Self::Closure(_, Place::Heap) => "closure",
            Self::Closure(_, Place::Stack) => "closure.stack",
            Self::Begin(_, Place::Heap) => "begin",
            Self::Begin(_, Place::Stack) => "begin.stack",
            Self::End => "end",
            Self::Abort => "abort",
            Self::Start(_, Place::Heap) => "start",
            Self::Start(_, Place::Stack) => "start.stack",
            Self::Alloc(Place::Heap) => "alloc",
            Self::Alloc(Place::Stack) => "alloc.stack",
            Self::IndexUnchecked => "index.unchecked",
            Self::Payload(_) => "payload",
            Self::Capture(..) => "capture",
        }
    }

    /// Whether only a pass may write this operation.
    #[inline]
    pub fn is_lowered(self) -> bool {
        matches!(self, Self::Alloc(_) | Self::IndexUnchecked | Self::Payload(_) | Self::Capture(..))
            || self.place() == Some(Place::Stack)
    }

    /// Where it puts the object, closure or frame that it makes, if it has a choice.
    #[inline]
    pub fn place(mut self) -> Option<Place> {
        self.place_mut().copied()
    }

    /// [`Self::place`], to change.
    #[inline]
    #[doc(hidden)]
    pub fn place_mut(&mut self) -> Option<&mut Place> {
        match self {
            Self::New(place) | Self::Alloc(place) => Some(place),
            Self::Closure(_, place) | Self::Begin(_, place) | Self::Start(_, place) => Some(place),
            _ => None,
        }
    }

    /// The function that it names, if any.
    #[inline]
    pub fn callee(mut self) -> Option<Callee> {
        self.callee_mut().copied()
    }

    /// [`Self::callee`], to change.
    #[inline]
    #[doc(hidden)]
    pub fn callee_mut(&mut self) -> Option<&mut Callee> {
        match self {
            Self::Call(callee)
            | Self::Closure(callee, _)
            | Self::Begin(callee, _)
            | Self::Start(callee, _)
            | Self::Capture(callee, _) => Some(callee),
            _ => None,
        }
    }

    /// The slot that it names, if any.
    #[inline]
    pub fn slot(mut self) -> Option<Slot> {
        self.slot_mut().copied()
    }

    /// [`Self::slot`], to change.
    #[inline]
    #[doc(hidden)]
    pub fn slot_mut(&mut self) -> Option<&mut Slot> {
        match self {
            Self::Get(slot) | Self::IsSet(slot) | Self::Set(slot) | Self::Unset(slot) => Some(slot),
            _ => None,
        }
    }
}

impl Control {
    /// The opcode as the text spells it.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Jump => "jump",
            Self::Branch => "branch",
            Self::Switch(_) => "switch",
            Self::Match => "match",
            Self::Return => "return",
            Self::Throw => "throw",
            Self::Try(_) | Self::TryClosure => "try",
            Self::Trap(_) => "trap",
            Self::Yield => "yield",
            Self::Resume => "resume",
            Self::Missing => "<missing terminator>",
        }
    }

    /// The function that it names, if any.
    #[inline]
    pub fn callee(&self) -> Option<Callee> {
        if let Self::Try(callee) = self { Some(*callee) } else { None }
    }
}
