//! Calls, returns and closures, by the [convention](crate::convention).

use std::mem::offset_of;
use std::rc::Rc;

use cranelift_codegen::ir::{self as clif, InstBuilder, SourceLoc, types};
use proofload_ir::{Callee, FnType, Kind, Place, Type, TypeKind, Value};
use proofload_runtime::{Link, Stats};
use smallvec::{SmallVec, smallvec};

use super::machine::Address;
use super::values::{Lanes, Val};
use super::{TooLarge, Translator, fitting};
use crate::convention::{Convention, Part, Transfer};
use crate::layout::Layout;
use crate::links::Entry;

/// The words before a closure's captures: the address of a link.
const CLOSURE_HEADER: usize = 1;

pub(super) type Vals = SmallVec<[Val; 3]>;

/// Tells apart the signatures that a function has imported.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum SignatureKey {
    /// The numbers of parameters and results.
    Helper(usize, usize),
    /// The ids of the transfers of parameters and results.
    Compiled(usize, usize),
}

/// What a call goes to.
#[derive(Clone, Copy)]
pub(super) enum Target {
    /// The function that is being translated.
    Itself,
    /// The link at this address.
    Link(usize),
    /// A closure or a frame.
    Object(clif::Value),
}

impl Translator<'_> {
    pub(super) fn call_function(&mut self, callee: Callee, args: &[Value]) -> Vals {
        let signature = self.program.signature(callee);
        let target = if self.entry == callee.into() {
            Target::Itself
        } else {
            Target::Link(self.link(callee.into()))
        };
        self.call_func(target, self.program.types.list(signature.params), signature.kind, args)
    }

    pub(super) fn call_closure(&mut self, closure: Value, args: &[Value]) -> Vals {
        let FnType { params, throws, result } = self.closure_type(closure);
        let target = Target::Object(self.lane(closure));
        self.call_func(target, self.program.types.list(params), Kind::Func { throws, result }, args)
    }

    fn call_func(&mut self, target: Target, params: &[Type], kind: Kind, args: &[Value]) -> Vals {
        let convention = self.tables.convention(self.program, params, kind);
        self.count(offset_of!(Stats, calls));
        let args = args.iter().map(|&arg| Some(self.get(arg))).collect();
        self.call(target, &convention, args)
    }

    /// Calls compiled code, and gives its results.
    pub(super) fn call(
        &mut self,
        target: Target,
        convention: &Convention,
        args: SmallVec<[Option<Val>; 4]>,
    ) -> Vals {
        self.flush_trace();
        let callee = match target {
            Target::Itself => self.word(0),
            Target::Link(link) => self.word(link),
            Target::Object(object) => object,
        };
        let mut registers = smallvec![callee];
        self.send(&convention.params, args, &mut registers);
        let link = match target {
            Target::Itself => None,
            Target::Link(_) => Some(callee),
            Target::Object(_) => Some(self.read(types::I64, callee.into())),
        };
        let code = link.map(|link| {
            self.read(types::I64, Address::from(link).plus(offset_of!(Link, code) as u32))
        });

        // The frame map finds the call by its source location.
        self.builder.set_srcloc(SourceLoc::new(self.position));
        let call = match code {
            None => self.builder.ins().call(self.this, &registers),
            Some(code) => {
                let key = SignatureKey::Compiled(convention.params.id, convention.results.id);
                let import = || self.builder.import_signature(convention.signature());
                let signature = *self.signatures.entry(key).or_insert_with(import);
                self.builder.ins().call_indirect(signature, code, &registers)
            }
        };
        self.builder.set_srcloc(SourceLoc::default());
        let results = Lanes::from_slice(self.builder.inst_results(call));
        self.receive(&convention.results, &results)
    }

    /// Returns these results, of which the caller will not look at those that are missing.
    pub(super) fn leave<const N: usize>(&mut self, results: [Option<Val>; N]) {
        let mut registers = Lanes::new();
        self.send(&self.convention.results.clone(), results, &mut registers);
        self.builder.ins().return_(&registers);
    }

    /// Puts `vals` in the transfer's buffer, or at the end of `registers`.
    pub(super) fn send(
        &mut self,
        transfer: &Transfer,
        vals: impl IntoIterator<Item = Option<Val>>,
        registers: &mut Lanes,
    ) {
        for (Part { layout, offset }, val) in transfer.parts.iter().zip(vals) {
            match (offset, val) {
                (Some(offset), Some(val)) => {
                    self.write_val(layout, Address::fixed(transfer.buffer.address() + offset), val);
                }
                (Some(_), None) => {}
                (None, Some(val)) => registers.extend(self.lanes(val)),
                (None, None) => {
                    registers.extend(layout.lanes.iter().map(|lane| self.blank(lane.kind)))
                }
            }
        }
    }

    /// The values in the transfer's buffer and in `registers`.
    pub(super) fn receive(&mut self, transfer: &Transfer, registers: &[clif::Value]) -> Vals {
        let mut registers = registers.iter().copied();
        let receive = |Part { layout, offset }: &Part| match offset {
            Some(offset) => {
                self.read_val(layout, Address::fixed(transfer.buffer.address() + offset))
            }
            None => Val::Lanes(registers.by_ref().take(layout.lanes.len()).collect()),
        };
        transfer.parts.iter().map(receive).collect()
    }

    /// The address of the link to `entry`.
    pub(super) fn link(&mut self, entry: Entry) -> usize {
        let id = self.tables.links.id(entry);
        self.links.push(id);
        self.tables.links.address(id)
    }

    pub(super) fn new_closure(
        &mut self,
        callee: Callee,
        place: Place,
        captures: &[Value],
    ) -> Result<Val, TooLarge> {
        let entry = Entry { callee, captures: captures.len() };
        if captures.is_empty() {
            return Ok(Val::Pointer(Address::fixed(self.link(entry))));
        }
        let layout = fitting(self.closure_layout(entry))?;
        let closure = self.allocate(&layout, place);
        let link = self.link(entry);
        let link = self.word(link);
        self.write(closure, link);
        self.put_fields(&layout, closure, captures);
        Ok(Val::Pointer(closure))
    }

    /// The captures of the closure that the function being translated was called through.
    pub(super) fn captures(&mut self, closure: clif::Value) -> Vals {
        if self.entry.captures == 0 {
            return Vals::new();
        }
        let layout = self.closure_layout(self.entry);
        (0..layout.fields().len())
            .map(|index| self.read_field(&layout, closure.into(), index))
            .collect()
    }

    pub(super) fn capture(
        &mut self,
        closure: Value,
        callee: Callee,
        index: u32,
    ) -> Result<Val, TooLarge> {
        let count = |params| self.program.types.list(params).len();
        let all = count(self.program.funcs[callee.func].signature.params);
        let captures = all - count(self.closure_type(closure).params);
        let layout = fitting(self.closure_layout(Entry { callee, captures }))?;
        let closure = self.pointer(closure);
        Ok(self.read_field(&layout, closure, index as usize))
    }

    fn read_field(&mut self, layout: &Layout, object: Address, index: usize) -> Val {
        let field = layout.fields()[index];
        let layout = self.layout(field.ty);
        self.read_val(&layout, object.plus(field.offset))
    }

    fn closure_layout(&mut self, entry: Entry) -> Rc<Layout> {
        let (program, tables) = (self.program, &mut *self.tables);
        let layout = tables.closures.entry(entry).or_insert_with(|| {
            let captures =
                &program.types.list(program.signature(entry.callee).params)[..entry.captures];
            Rc::new(tables.layouts.record(program, CLOSURE_HEADER, captures.iter().copied()))
        });
        layout.clone()
    }

    fn closure_type(&self, closure: Value) -> FnType {
        let TypeKind::Fn(ty) = self.program.types.kind(self.body.ty(closure)) else {
            unreachable!("the verifier has checked that it is a closure")
        };
        ty
    }
}
