//! The layout of an encoded body.
//!
//! ```text
//! body       = #values #blocks list(type) list(slot) list(constant) block.. names
//! block      = list(parameter) list(inst) terminator
//! inst       = opcode immediate.. (3 * #operands + #results) operand.. result..
//! terminator = opcode immediate.. list(operand) list(edge)
//! edge       = block list(argument)
//! names      = list(name of a value) list(name of a block) list(name of a slot)
//! ```
//!
//! Every number is in LEB128, and a list begins with its length. A slot, parameter or result is the
//! position of its type in the body's own list, so a splice substitutes each type once. An odd
//! operand counts constants; an even one is the signed distance back from the next value to be
//! defined, which is nearly always small. An argument is 0 for `_`, or one more than an operand.
//! Names come last, so that inlining never reads them.

use proofload_ir::{
    BinaryOp, Callee, CastOp, Control, FuncId, GlobalId, Op, Place, Slot, TypeList, UnaryOp,
};

pub(super) const UNIT: u8 = 7;
pub(super) const UNDEF: u8 = 8;

/// The first opcode of each family of operations. The others start at 0.
const UNARY: u8 = 48;
const CAST: u8 = UNARY + UnaryOp::ALL.len() as u8;
const BINARY: u8 = CAST + CastOp::ALL.len() as u8;

/// Declares the opcodes of the other operations: a pattern, and an operation with blank immediates.
macro_rules! opcodes {
    ($($code:literal $pattern:pat => $blank:expr,)*) => {
        pub(super) fn opcode(op: Op) -> u8 {
            match op {
                $($pattern => $code,)*
                Op::Unary(op) => UNARY + op as u8,
                Op::Cast(op) => CAST + op as u8,
                Op::Binary(op) => BINARY + op as u8,
            }
        }

        /// The operation with this opcode. Its immediates are yet to be filled in.
        #[inline]
        pub(super) fn blank_op(code: u8) -> Option<Op> {
            Some(match code {
                $($code => $blank,)*
                UNARY..CAST => Op::Unary(UnaryOp::ALL[usize::from(code - UNARY)]),
                CAST..BINARY => Op::Cast(CastOp::ALL[usize::from(code - CAST)]),
                BINARY.. => Op::Binary(*BinaryOp::ALL.get(usize::from(code - BINARY))?),
                _ => return None,
            })
        }
    };
}

opcodes! {
    0 Op::Select => Op::Select,
    1 Op::Opaque => Op::Opaque,
    2 Op::Emit => Op::Emit,
    3 Op::Make => Op::Make,
    4 Op::Extract(_) => Op::Extract(0),
    5 Op::Insert(_) => Op::Insert(0),
    6 Op::Variant(_) => Op::Variant(0),
    7 Op::New(_) => Op::New(Place::Heap),
    8 Op::Array => Op::Array,
    9 Op::Len => Op::Len,
    10 Op::Same => Op::Same,
    11 Op::Addr(_) => Op::Addr(0),
    12 Op::Index => Op::Index,
    13 Op::Global(_) => Op::Global(GlobalId::from_u32(0)),
    14 Op::Load => Op::Load,
    15 Op::Store => Op::Store,
    16 Op::Get(_) => Op::Get(Slot::from_u32(0)),
    17 Op::IsSet(_) => Op::IsSet(Slot::from_u32(0)),
    18 Op::Set(_) => Op::Set(Slot::from_u32(0)),
    19 Op::Unset(_) => Op::Unset(Slot::from_u32(0)),
    20 Op::Call(_) => Op::Call(blank_callee()),
    21 Op::CallClosure => Op::CallClosure,
    22 Op::Closure(..) => Op::Closure(blank_callee(), Place::Heap),
    23 Op::Begin(..) => Op::Begin(blank_callee(), Place::Heap),
    24 Op::End => Op::End,
    25 Op::Abort => Op::Abort,
    26 Op::Start(..) => Op::Start(blank_callee(), Place::Heap),
    27 Op::Alloc(_) => Op::Alloc(Place::Heap),
    28 Op::IndexUnchecked => Op::IndexUnchecked,
    29 Op::Payload(_) => Op::Payload(0),
    30 Op::Capture(..) => Op::Capture(blank_callee(), 0),
}

fn blank_callee() -> Callee {
    Callee { func: FuncId::from_u32(0), type_args: TypeList::EMPTY }
}

/// The position of the field, variant or capture that `op` names.
#[inline]
pub(super) fn position_mut(op: &mut Op) -> Option<&mut u32> {
    match op {
        Op::Extract(position) | Op::Insert(position) | Op::Variant(position) => Some(position),
        Op::Addr(position) | Op::Payload(position) | Op::Capture(_, position) => Some(position),
        _ => None,
    }
}

/// The terminators that have no immediates. Each one's opcode is its position here.
pub(super) const PLAIN_CONTROLS: [Control; 9] = [
    Control::Jump,
    Control::Branch,
    Control::Return,
    Control::Match,
    Control::Throw,
    Control::TryClosure,
    Control::Yield,
    Control::Resume,
    Control::Missing,
];
pub(super) const SWITCH: u8 = 9;
pub(super) const TRY: u8 = 10;
pub(super) const TRAP: u8 = 11;

/// Folds the sign into the lowest bit, so that numbers near zero are short.
pub(super) fn zigzag(number: i64) -> u64 {
    ((number << 1) ^ (number >> 63)) as u64
}

pub(super) fn unzigzag(number: u64) -> i64 {
    (number >> 1) as i64 ^ -((number & 1) as i64)
}
