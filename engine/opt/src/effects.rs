//! What an instruction may do besides giving its results.

use std::ops::{BitOr, BitOrAssign};

use proofload_ir::{BinaryOp, Body, Control, Inst, Op, Terminator, Value};

use crate::Context;

/// A set of things that code may do. The lattice is the subsets, with [`Effects::NONE`] lowest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Effects(pub(crate) u8);

impl Effects {
    pub(crate) const NONE: Self = Self(0);
    /// Depends on the heap or the globals.
    pub(crate) const READS: Self = Self(1);
    /// Changes the heap, the globals or a suspended frame.
    pub(crate) const WRITES: Self = Self(1 << 1);
    pub(crate) const EMITS: Self = Self(1 << 2);
    pub(crate) const TRAPS: Self = Self(1 << 3);
    pub(crate) const THROWS: Self = Self(1 << 4);
    /// May never finish.
    pub(crate) const DIVERGES: Self = Self(1 << 5);
    /// Makes something with an identity, so two runs of it are not one.
    pub(crate) const ALLOCATES: Self = Self(1 << 6);
    /// Reads or writes the activation's own slots and scopes, which no caller sees.
    pub(crate) const LOCAL: Self = Self(1 << 7);
    /// All that a callee can do.
    pub(crate) const UNKNOWN: Self = Self(!Self::LOCAL.0);

    /// Whether any of `other` is among these.
    pub(crate) fn any(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// These, apart from `other`.
    pub(crate) fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// Whether the code can go if nothing uses its results.
    pub(crate) fn is_removable(self) -> bool {
        self.without(Self::READS | Self::ALLOCATES) == Self::NONE
    }
}

impl BitOr for Effects {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Effects {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl Context<'_> {
    /// What `inst` may do. Having no effect does not make it safe to move: `index.unchecked` and
    /// `capture` rest on what is known where they stand.
    pub(crate) fn effects(&self, body: &Body, inst: Inst) -> Effects {
        let args = &body[inst].args;
        match body[inst].op {
            Op::Binary(op) if may_trap(op, body, args[1]) => Effects::TRAPS,
            Op::Unary(_) | Op::Binary(_) | Op::Cast(_) | Op::Select | Op::Opaque => Effects::NONE,
            Op::Make | Op::Extract(_) | Op::Insert(_) | Op::Variant(_) => Effects::NONE,
            Op::Len | Op::Same | Op::Addr(_) | Op::Global(_) => Effects::NONE,
            Op::IndexUnchecked | Op::Payload(_) | Op::Capture(..) => Effects::NONE,
            Op::New(_) | Op::Alloc(_) | Op::Closure(..) | Op::Start(..) => Effects::ALLOCATES,
            Op::Array if body.as_scalar(args[0]).is_some_and(|len| len.signed() >= 0) => {
                Effects::ALLOCATES
            }
            Op::Array => Effects::ALLOCATES | Effects::TRAPS,
            Op::Index => Effects::TRAPS,
            Op::Emit => Effects::EMITS,
            Op::Load => Effects::READS,
            Op::Store => Effects::WRITES,
            Op::Get(_) => Effects::LOCAL | Effects::TRAPS,
            Op::IsSet(_) | Op::Set(_) | Op::Unset(_) => Effects::LOCAL,
            Op::Call(callee) => self.summary(callee.func).effects,
            Op::CallClosure => Effects::UNKNOWN.without(Effects::THROWS),
            Op::Begin(callee, _) => self.summary(callee.func).effects | Effects::LOCAL,
            Op::End | Op::Abort => match body.def_inst(args[0]).map(|begin| body[begin].op) {
                Some(Op::Begin(callee, _)) => self.summary(callee.func).effects | Effects::LOCAL,
                _ => Effects::UNKNOWN.without(Effects::THROWS) | Effects::LOCAL,
            },
        }
    }

    /// What `term` may do, or let other code do, before control reaches one of its edges.
    pub(crate) fn terminator_effects(&self, term: &Terminator) -> Effects {
        match &term.op {
            Control::Jump | Control::Branch | Control::Switch(_) | Control::Match => Effects::NONE,
            Control::Return | Control::Missing => Effects::NONE,
            Control::Throw => Effects::THROWS,
            Control::Trap(_) => Effects::TRAPS,
            Control::Try(callee) => self.summary(callee.func).effects.without(Effects::THROWS),
            Control::TryClosure | Control::Yield | Control::Resume => {
                Effects::UNKNOWN.without(Effects::THROWS)
            }
        }
    }
}

fn may_trap(op: BinaryOp, body: &Body, right: Value) -> bool {
    let right = body.as_scalar(right).map(|scalar| scalar.signed());
    match op {
        BinaryOp::CheckedAdd | BinaryOp::CheckedSub | BinaryOp::CheckedMul => true,
        BinaryOp::Sdiv => matches!(right, None | Some(0 | -1)),
        BinaryOp::Udiv | BinaryOp::Srem | BinaryOp::Urem => matches!(right, None | Some(0)),
        _ => false,
    }
}
