//! Reading the bytes that [`format`](super::format) describes, into a fresh body or a caller.
//!
//! Any bytes may come. No count is believed beyond the bytes that are left, so time and memory are
//! linear in their length.

use cranelift_entity::{EntityRef, SecondaryMap};
use proofload_faults::Faults;
use proofload_ir::{
    Arg, Block, Body, Callee, Constant, Control, Edge, FuncId, GlobalId, Inst, Name, Op, Place,
    Program, Scalar, ScalarType, Slot, Terminator, Type, TypeList, Value,
};
use smallvec::SmallVec;

use super::Substitution;
use super::format::{self, unzigzag};

/// Why some bytes are not those of a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say it")]
pub enum DecodeError {
    #[error("the bytes end before the body does")]
    Truncated,
    #[error("bytes follow the end of the body")]
    Trailing,
    #[error("a number is too large")]
    Overflow,
    #[error("an opcode or a tag is unknown")]
    UnknownTag,
    #[error("a handle is outside its table")]
    BadHandle,
    #[error("a table disagrees with the code")]
    BadTable,
    #[error("a name is not UTF-8")]
    BadName,
}

type Result<T> = std::result::Result<T, DecodeError>;

/// A fresh body, with its names.
pub(super) fn named(bytes: &[u8], program: &Program) -> Result<Body> {
    let (mut body, mut reader) = fresh(bytes, program)?;
    body.names.values = reader.names(body.value_capacity())?;
    body.names.blocks = reader.names(body.block_capacity())?;
    body.names.slots = reader.names(body.slots.len())?;
    if reader.0.is_empty() { Ok(body) } else { Err(DecodeError::Trailing) }
}

/// A fresh body, without its names.
pub(super) fn nameless(bytes: &[u8], program: &Program) -> Result<Body> {
    Ok(fresh(bytes, program)?.0)
}

/// Decodes straight onto the end of `caller`.
pub(super) fn splice(bytes: &[u8], caller: &mut Body, substitution: Substitution) -> Result<()> {
    let mut decoder = Decoder::open(bytes, caller, substitution)?;
    for _ in 0..decoder.reader.count()? {
        let constant = decoder.constant()?;
        decoder.constants.push(caller.constant(constant));
    }
    decoder.first_value = caller.value_capacity();
    decoder.first_block = caller.block_capacity();
    decoder.code(caller)
}

fn fresh<'a>(bytes: &'a [u8], program: &'a Program) -> Result<(Body, Reader<'a>)> {
    let mut body = Body::default();
    let substitution = Substitution { program, type_args: TypeList::EMPTY, faults: Faults::NONE };
    let mut decoder = Decoder::open(bytes, &mut body, substitution)?;
    let count = decoder.reader.count()?;
    let constants =
        (0..count).map(|_| decoder.constant()).collect::<Result<SmallVec<[_; 16]>>>()?;
    // In a compact body the constants come last, so their handles are known before they exist.
    decoder.constants.extend((decoder.values..decoder.values + count).map(Value::new));
    decoder.code(&mut body)?;
    for (constant, &expected) in constants.into_iter().zip(&decoder.constants) {
        if body.constant(constant) != expected {
            return Err(DecodeError::BadTable);
        }
    }
    Ok((body, decoder.reader))
}

struct Decoder<'a> {
    reader: Reader<'a>,
    substitution: Substitution<'a>,
    types: SmallVec<[Type; 16]>,
    constants: SmallVec<[Value; 16]>,
    /// How many values the code defines, and how many of them have been read.
    values: usize,
    next_value: usize,
    blocks: usize,
    slots: usize,
    /// Where the body's handles begin in the one that is being written.
    first_value: usize,
    first_block: usize,
    first_slot: usize,
}

impl<'a> Decoder<'a> {
    /// Reads all that comes before the constants, and adds the slots to `body`.
    fn open(bytes: &'a [u8], body: &mut Body, substitution: Substitution<'a>) -> Result<Self> {
        let mut reader = Reader(bytes);
        let (values, blocks) = (reader.count()?, reader.count()?);
        let mut types = SmallVec::new();
        for _ in 0..reader.count()? {
            let ty = Type::new(reader.below(HANDLES)?);
            if !substitution.program.types.contains(ty) {
                return Err(DecodeError::BadHandle);
            }
            types.push(substitution.ty(ty));
        }
        let (slots, first_slot) = (reader.count()?, body.slots.len());
        for _ in 0..slots {
            body.slots.push(types[reader.below(types.len())?]);
        }
        Ok(Self {
            reader,
            substitution,
            types,
            constants: SmallVec::new(),
            values,
            next_value: 0,
            blocks,
            slots,
            first_value: 0,
            first_block: 0,
            first_slot,
        })
    }

    fn code(&mut self, body: &mut Body) -> Result<()> {
        for block in (self.first_block..self.first_block + self.blocks).map(Block::new) {
            // A fresh body has its entry already.
            if block.index() == body.block_capacity() {
                body.add_block();
            }
            self.block(body, block)?;
        }
        let complete = self.blocks > 0 && self.next_value == self.values;
        if complete { Ok(()) } else { Err(DecodeError::BadTable) }
    }

    fn block(&mut self, body: &mut Body, block: Block) -> Result<()> {
        for _ in 0..self.reader.count()? {
            body.add_param(block, self.define()?);
        }
        let count = self.reader.count()?;
        let mut insts = Vec::with_capacity(count);
        for _ in 0..count {
            insts.push(self.inst(body)?);
        }
        body[block].insts = insts;
        self.terminator(&mut body[block].term)
    }

    #[inline]
    fn inst(&mut self, body: &mut Body) -> Result<Inst> {
        let op = self.op()?;
        let shape = self.reader.number()?;
        let mut args = SmallVec::<[Value; 4]>::new();
        for _ in 0..shape / 3 {
            let code = self.reader.number()?;
            args.push(self.operand(code)?);
        }
        let mut results = [Type::UNIT; 2];
        let results = &mut results[..(shape % 3) as usize];
        for ty in &mut *results {
            *ty = self.define()?;
        }
        Ok(body.make_inst(op, &args, results))
    }

    #[inline]
    fn op(&mut self) -> Result<Op> {
        let mut op = format::blank_op(self.reader.byte()?).ok_or(DecodeError::UnknownTag)?;
        if let Op::Binary(_) = op {
            return Ok(op);
        }
        if let Some(position) = format::position_mut(&mut op) {
            *position = self.reader.below(HANDLES)? as u32;
        }
        if let Some(callee) = op.callee_mut() {
            *callee = self.substitution.callee(self.callee()?);
        }
        if let Some(place) = op.place_mut() {
            *place = [Place::Heap, Place::Stack][self.reader.below(2)?];
        }
        if let Some(slot) = op.slot_mut() {
            *slot = Slot::new(self.first_slot + self.reader.below(self.slots)?);
        }
        if let Op::Global(global) = &mut op {
            *global = GlobalId::new(self.reader.below(self.substitution.program.globals.len())?);
        }
        Ok(op)
    }

    fn terminator(&mut self, term: &mut Terminator) -> Result<()> {
        term.op = self.control()?;
        for _ in 0..self.reader.count()? {
            let code = self.reader.number()?;
            term.args.push(self.operand(code)?);
        }
        for _ in 0..self.reader.count()? {
            term.edges.push(self.edge()?);
        }
        Ok(())
    }

    fn edge(&mut self) -> Result<Edge> {
        let mut edge = Edge::from(Block::new(self.first_block + self.reader.below(self.blocks)?));
        for _ in 0..self.reader.count()? {
            edge.args.push(match self.reader.number()?.checked_sub(1) {
                None => Arg::Produced,
                Some(code) => Arg::Value(self.operand(code)?),
            });
        }
        Ok(edge)
    }

    fn control(&mut self) -> Result<Control> {
        Ok(match self.reader.byte()? {
            format::SWITCH => {
                let cases = (0..self.reader.count()?).map(|_| {
                    let tag = self.reader.byte()?;
                    self.reader.scalar(tag)
                });
                Control::Switch(cases.collect::<Result<_>>()?)
            }
            format::TRY => Control::Try(self.substitution.tried(self.callee()?)),
            format::TRAP => Control::Trap(self.reader.text()?),
            code => {
                let plain = format::PLAIN_CONTROLS.get(usize::from(code));
                plain.ok_or(DecodeError::UnknownTag)?.clone()
            }
        })
    }

    /// The type of the next value.
    #[inline]
    fn define(&mut self) -> Result<Type> {
        self.next_value += 1;
        self.ty()
    }

    #[inline]
    fn ty(&mut self) -> Result<Type> {
        Ok(self.types[self.reader.below(self.types.len())?])
    }

    #[inline]
    fn operand(&self, code: u64) -> Result<Value> {
        let value = if code & 1 == 1 {
            usize::try_from(code >> 1).ok().and_then(|index| self.constants.get(index)).copied()
        } else {
            let index = self.next_value as i64 - unzigzag(code >> 1);
            let index = usize::try_from(index).ok().filter(|&index| index < self.values);
            index.map(|index| Value::new(self.first_value + index))
        };
        value.ok_or(DecodeError::BadHandle)
    }

    fn constant(&mut self) -> Result<Constant> {
        Ok(match self.reader.byte()? {
            format::UNIT => Constant::Unit,
            format::UNDEF => Constant::Undef(self.ty()?),
            tag => Constant::Scalar(self.reader.scalar(tag)?),
        })
    }

    fn callee(&mut self) -> Result<Callee> {
        let program = self.substitution.program;
        let func = FuncId::new(self.reader.below(program.funcs.len())?);
        let type_args = TypeList::new(self.reader.below(HANDLES)?);
        let known = program.types.contains_list(type_args);
        if known { Ok(Callee { func, type_args }) } else { Err(DecodeError::BadHandle) }
    }
}

/// One more than the largest handle.
const HANDLES: usize = u32::MAX as usize;

/// The bytes that are left.
struct Reader<'a>(&'a [u8]);

impl Reader<'_> {
    fn names<K: EntityRef>(&mut self, keys: usize) -> Result<SecondaryMap<K, Option<Name>>> {
        let mut names = SecondaryMap::new();
        let mut next = 0;
        for _ in 0..self.count()? {
            next += self.below(keys - next)?;
            names[K::new(next)] = Some(self.text()?);
            next += 1;
        }
        Ok(names)
    }

    fn text(&mut self) -> Result<Name> {
        let length = self.count()?;
        let (text, rest) = self.0.split_at(length);
        self.0 = rest;
        str::from_utf8(text).map(Name::from).map_err(|_| DecodeError::BadName)
    }

    fn scalar(&mut self, tag: u8) -> Result<Scalar> {
        let ty = *ScalarType::ALL.get(usize::from(tag)).ok_or(DecodeError::UnknownTag)?;
        let number = self.number()?;
        Ok(if ty.is_float() {
            Scalar::new(ty, number.reverse_bits() >> (64 - ty.width()))
        } else {
            Scalar::int(ty, unzigzag(number))
        })
    }

    /// A number of things, each of which takes a byte or more.
    #[inline]
    fn count(&mut self) -> Result<usize> {
        let count = self.number()?;
        if count <= self.0.len() as u64 { Ok(count as usize) } else { Err(DecodeError::Truncated) }
    }

    #[inline]
    fn below(&mut self, bound: usize) -> Result<usize> {
        let index = self.number()?;
        if index < bound as u64 { Ok(index as usize) } else { Err(DecodeError::BadHandle) }
    }

    #[inline]
    fn number(&mut self) -> Result<u64> {
        match self.byte()? {
            short @ ..0x80 => Ok(short.into()),
            first => self.long_number(first),
        }
    }

    fn long_number(&mut self, first: u8) -> Result<u64> {
        let mut number = u64::from(first & 0x7f);
        for shift in (7..64).step_by(7) {
            let byte = self.byte()?;
            let bits = u64::from(byte & 0x7f);
            if bits.leading_zeros() < shift {
                break;
            }
            number |= bits << shift;
            if byte < 0x80 {
                return Ok(number);
            }
        }
        Err(DecodeError::Overflow)
    }

    #[inline]
    fn byte(&mut self) -> Result<u8> {
        self.0.split_off_first().copied().ok_or(DecodeError::Truncated)
    }
}
