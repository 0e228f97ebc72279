//! Where each value is kept, and how it gets there.
//!
//! Objects never move, so a reference that is live across a safepoint is written to its home once,
//! when it is defined, and is never read back.

use cranelift_codegen::ir as clif;
use proofload_ir::{Constant, Type, Value, ValueDef};
use smallvec::{SmallVec, smallvec};

use super::Translator;
use super::machine::{Address, Base};
use crate::layout::{LaneKind, Layout, machine_type};

/// What fills the memory of a value that is never read. As a reference it is neither null, which
/// would be a niche, nor anything that the collector follows.
pub(super) const FILLER: u8 = 1;

pub(super) type Lanes = SmallVec<[clif::Value; 4]>;

/// A value, as the translator has it.
#[derive(Clone, Debug)]
pub(super) enum Val {
    Lanes(Lanes),
    /// A reference or an address, which is this.
    Pointer(Address),
    /// A value that is in memory here. Only a value's own home is safe from the next store or call.
    Memory(Address),
}

impl Val {
    pub(super) fn unit() -> Self {
        Self::Lanes(Lanes::new())
    }
}

impl From<clif::Value> for Val {
    fn from(lane: clif::Value) -> Self {
        Self::Lanes(smallvec![lane])
    }
}

impl Translator<'_> {
    pub(super) fn get(&mut self, value: Value) -> Val {
        match self.body.as_constant(value) {
            Some(Constant::Scalar(scalar)) => {
                self.bits(machine_type(scalar.ty()), scalar.bits()).into()
            }
            Some(Constant::Unit) => Val::unit(),
            Some(Constant::Undef(ty)) => self.undef(ty),
            None => match self.frame_address(value) {
                Some(address) => {
                    let layout = self.layout_of(value);
                    self.read_val(&layout, address)
                }
                None => self.values[value].clone().expect("a definition dominates its uses"),
            },
        }
    }

    /// A value that has one lane.
    pub(super) fn lane(&mut self, value: Value) -> clif::Value {
        let val = self.get(value);
        self.lanes(val)[0]
    }

    /// The lanes of a value; one that is in memory has none.
    pub(super) fn lanes(&mut self, val: Val) -> Lanes {
        match val {
            Val::Lanes(lanes) => lanes,
            Val::Pointer(address) => smallvec![self.materialize(address)],
            Val::Memory(_) => Lanes::new(),
        }
    }

    /// What a reference or an address points at.
    pub(super) fn pointer(&mut self, value: Value) -> Address {
        match self.get(value) {
            Val::Pointer(address) => address,
            val => self.lanes(val)[0].into(),
        }
    }

    pub(super) fn undef(&mut self, ty: Type) -> Val {
        let layout = self.layout(ty);
        if layout.in_memory {
            let address = self.frame.fresh(&mut self.builder, layout.size).into();
            self.fill(address, FILLER, layout.size);
            return Val::Memory(address);
        }
        Val::Lanes(layout.lanes.iter().map(|lane| self.blank(lane.kind)).collect())
    }

    /// Something harmless for a lane that is not in use.
    pub(super) fn blank(&mut self, kind: LaneKind) -> clif::Value {
        self.bits(kind.ty(), if kind == LaneKind::Reference { FILLER.into() } else { 0 })
    }

    /// Makes `val` the value of `value`, and puts it wherever it has to be kept.
    pub(super) fn define(&mut self, value: Value, mut val: Val) {
        if let Some(address) = self.frame_address(value) {
            let layout = self.layout_of(value);
            return self.write_val(&layout, address, val);
        }
        let liveness = &self.plan.liveness;
        if self.body.ty(value).as_scalar().is_none() {
            let layout = self.layout_of(value);
            if layout.in_memory {
                let home = self.home(value);
                self.write_val(&layout, home, val);
                val = Val::Memory(home);
            }
            if !layout.references.is_empty() && liveness.crosses_safepoint(value) {
                self.root(value, &layout, &val);
            }
        }
        self.values[value] = Some(val);
    }

    fn root(&mut self, value: Value, layout: &Layout, val: &Val) {
        if let Val::Pointer(Address { base: Base::Fixed(_), .. }) = val {
            return;
        }
        let slot = self.slot(value, layout);
        self.frame.add_root(slot, self.plan.liveness.ranges(value), &layout.references);
        match *val {
            Val::Lanes(ref lanes) => {
                for (lane, &held) in layout.lanes.iter().zip(lanes) {
                    if lane.kind.is_reference() {
                        self.write(Address::from(slot).plus(lane.offset), held);
                    }
                }
            }
            // The base is in the same object.
            Val::Pointer(address) => {
                let base = self.base(address);
                self.write(slot.into(), base);
            }
            Val::Memory(_) => {}
        }
    }

    /// Where a value that is in memory belongs.
    pub(super) fn home(&mut self, value: Value) -> Address {
        self.frame_address(value).unwrap_or_else(|| {
            let layout = self.layout_of(value);
            self.slot(value, &layout).into()
        })
    }

    fn slot(&mut self, value: Value, layout: &Layout) -> clif::StackSlot {
        let local = self.is_local(value);
        self.frame.home(&mut self.builder, value, layout.size, local)
    }

    /// Whether only the code of one block touches the home of `value`.
    pub(super) fn is_local(&self, value: Value) -> bool {
        matches!(self.body.def(value), ValueDef::Result(_))
            && !self.plan.liveness.leaves_block(value)
    }

    /// Frees the homes of those `values` that the current instruction was the last to need.
    pub(super) fn release_dead(&mut self, values: impl Iterator<Item = Value>) {
        for value in values {
            if self.frame.is_on_loan(value) && !self.plan.liveness.outlives(value, self.position) {
                self.frame.release(value);
            }
        }
    }

    pub(super) fn read_val(&mut self, layout: &Layout, from: Address) -> Val {
        if layout.in_memory {
            return Val::Memory(from);
        }
        let from = self.pin(from);
        Val::Lanes(
            layout
                .lanes
                .iter()
                .map(|lane| self.read(lane.kind.ty(), from.plus(lane.offset)))
                .collect(),
        )
    }

    pub(super) fn write_val(&mut self, layout: &Layout, to: Address, val: Val) {
        if let Val::Memory(from) = val {
            return self.copy(to, from, layout.size);
        }
        let to = self.pin(to);
        for (lane, held) in layout.lanes.iter().zip(self.lanes(val)) {
            self.write(to.plus(lane.offset), held);
        }
    }

    /// Stores `value` at `to`.
    pub(super) fn put(&mut self, to: Address, value: Value) {
        let (layout, val) = (self.layout_of(value), self.get(value));
        self.write_val(&layout, to, val);
    }
}
