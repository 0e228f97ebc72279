//! What cost models read of a finished body, without decoding it.

use proofload_ir::{
    Attributes, BinaryOp, Body, Control, Function, Op, Place, Type, TypeList, Types, Value,
    ValueDef,
};
use smallvec::{SmallVec, smallvec};

use crate::summary::Summary;

/// The measures of an optimized body.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Header {
    /// How many instructions and terminators it has.
    pub(crate) size: u32,
    /// About how many machine instructions they come to.
    pub(crate) cost: u32,
    pub(crate) attributes: Attributes,
    pub(crate) summary: Summary,
    /// Whether inlining it would only unroll a recursion.
    pub(crate) recursive: bool,
    /// Whether it makes an object, closure or generator, and returns it.
    pub(crate) returns_allocation: bool,
    /// A bit for each of the first 64 parameters, set if knowing it would decide something.
    decisive: u64,
    /// The largest [`written_size`] of a type in it that mentions a type parameter.
    largest_generic_type: u32,
}

/// Inlining makes no type larger than this, as written. Types could otherwise double at each call.
const LARGEST_TYPE: u32 = 4096;

impl Header {
    pub(crate) fn new(
        function: &Function,
        summary: Summary,
        recursive: bool,
        types: &Types,
    ) -> Self {
        let body = &function.body;
        let generic = !function.type_params.is_empty();
        Self {
            size: body.size() as u32,
            cost: cost(body),
            attributes: function.attributes,
            summary,
            recursive,
            returns_allocation: returns_allocation(body),
            decisive: decisive_params(body),
            largest_generic_type: if generic { largest_generic_type(body, types) } else { 0 },
        }
    }

    /// Whether this parameter is compared, branched on or divided by.
    pub(crate) fn is_decisive(&self, param: usize) -> bool {
        param < 64 && self.decisive >> param & 1 != 0
    }

    /// Whether the body's types stay of a reasonable size with `type_args` put in.
    pub(crate) fn admits(&self, type_args: TypeList, types: &Types) -> bool {
        let room = LARGEST_TYPE / self.largest_generic_type.max(1);
        types.list(type_args).iter().all(|&ty| written_size(types, ty, room + 1) <= room)
    }
}

/// How many types are written in `ty`, itself included, counting no further than `most`.
pub(crate) fn written_size(types: &Types, ty: Type, most: u32) -> u32 {
    let mut pending: SmallVec<[Type; 8]> = smallvec![ty];
    let mut size = 0;
    while let Some(ty) = pending.pop().filter(|_| size < most) {
        size += 1;
        pending.extend(types.parts(ty).take((most - size) as usize));
    }
    size
}

fn largest_generic_type(body: &Body, types: &Types) -> u32 {
    let blocks = body.layout.iter().flat_map(|&block| &body[block].params).copied();
    let results = body.placed_insts().flat_map(|(_, inst)| &body[inst].results).copied();
    let undefined = body.uses().filter(|&value| body.as_constant(value).is_some());
    let type_args = body.callees().flat_map(|callee| types.list(callee.type_args)).copied();
    let mut generic: Vec<Type> = (blocks.chain(results).chain(undefined))
        .map(|value| body.ty(value))
        .chain(body.slots.values().copied())
        .chain(type_args)
        .filter(|&ty| types.is_generic(ty))
        .collect();
    generic.sort_unstable();
    generic.dedup();
    generic.into_iter().map(|ty| written_size(types, ty, LARGEST_TYPE + 1)).max().unwrap_or(0)
}

fn cost(body: &Body) -> u32 {
    let insts = body.placed_insts().map(|(_, inst)| match body[inst].op {
        // These only name registers or offsets.
        Op::Make | Op::Extract(_) | Op::Insert(_) | Op::Variant(_) | Op::Payload(_) => 0,
        Op::Addr(_) | Op::Global(_) | Op::Opaque => 0,
        Op::Call(_) | Op::CallClosure | Op::Emit | Op::End | Op::Abort => 4,
        Op::Array | Op::Begin(..) | Op::Start(..) => 6,
        op if op.place() == Some(Place::Heap) => 4,
        Op::Index => 2,
        _ => 1,
    });
    let terminators = body.layout.iter().map(|&block| match body[block].term.op {
        Control::Try(_) | Control::TryClosure | Control::Resume => 5,
        _ => body[block].term.edges.len().saturating_sub(1) as u32,
    });
    insts.chain(terminators).sum()
}

fn returns_allocation(body: &Body) -> bool {
    let op_of = |value| body.def_inst(value).map(|inst| body[inst].op);
    let allocates = |value| op_of(value).is_some_and(|op| op.place().is_some());
    let terminators = body.layout.iter().map(|&block| &body[block].term);
    terminators.filter(|term| term.op == Control::Return).any(|term| {
        let returned = term.args[0];
        // It may be wrapped, as an optional or one of several results.
        let wrapper = body.def_inst(returned).map(|inst| &body[inst]);
        let wrapper = wrapper.filter(|data| matches!(data.op, Op::Make | Op::Variant(_)));
        allocates(returned) || wrapper.is_some_and(|data| data.args.iter().any(|&v| allocates(v)))
    })
}

fn decisive_params(body: &Body) -> u64 {
    use BinaryOp::{Sdiv, Srem, Udiv, Urem};
    let operands = body.placed_insts().flat_map(|(_, inst)| match body[inst].op {
        Op::Binary(op) if op.is_comparison() => &body[inst].args[..],
        Op::Binary(Sdiv | Udiv | Srem | Urem) => &body[inst].args[1..],
        Op::Select => &body[inst].args[..1],
        _ => &[],
    });
    let tested = body.layout.iter().flat_map(|&block| match body[block].term.op {
        Control::Branch | Control::Switch(_) | Control::Match => &body[block].term.args[..],
        _ => &[],
    });
    let position = |value: &Value| body.params().iter().take(64).position(|param| param == value);
    (operands.chain(tested))
        .filter(|&&value| body.def(value) == ValueDef::Param(body.entry()))
        .filter_map(position)
        .fold(0, |bits, position| bits | 1 << position)
}
