//! Printing a body.

use super::Printer;
use super::names::LocalNames;
use crate::{
    Arg, Block, Body, Callee, Constant, Control, Edge, Function, InstData, Kind, Op, Part,
    Terminator, Type, Value, ValueDef,
};

pub(super) struct BodyPrinter<'a> {
    body: &'a Body,
    kind: Kind,
    names: LocalNames<'a>,
}

impl<'a> BodyPrinter<'a> {
    pub(super) fn new(Function { body, signature, .. }: &'a Function) -> Self {
        Self { body, kind: signature.kind, names: LocalNames::new(body) }
    }

    /// Prints the function's parameters.
    pub(super) fn params(&self, out: &mut Printer<'_>) {
        let entry = self.body.layout.first().and_then(|&entry| self.body.blocks.get(entry));
        self.definitions(out.put("("), entry.map_or(&[], |entry| &entry.params));
        out.put(")");
    }

    /// Prints from `{` to `}`.
    pub(super) fn print(&self, out: &mut Printer<'_>) {
        out.put(" {\n");
        for (slot, &ty) in &self.body.slots {
            line(out, "  ", Part::Slot(slot), |out| {
                out.put("slot $").put(self.names.slot(slot)).put(": ").ty(ty);
            });
        }
        for &block in self.body.layout.iter().filter(|&&block| self.body.blocks.is_valid(block)) {
            self.block(out, block);
        }
        out.put("}");
    }

    fn block(&self, out: &mut Printer<'_>, block: Block) {
        let data = &self.body[block];
        line(out, "", Part::Label(block), |out| {
            out.put(self.names.block(block));
            if block != self.body.entry() && !data.params.is_empty() {
                self.definitions(out.put("("), &data.params);
                out.put(")");
            }
            out.put(":");
        });
        for &inst in data.insts.iter().filter(|&&inst| self.body.insts.is_valid(inst)) {
            line(out, "  ", Part::Inst(inst), |out| self.inst(out, &self.body[inst]));
        }
        line(out, "  ", Part::Terminator(block), |out| self.terminator(out, &data.term));
    }

    fn inst(&self, out: &mut Printer<'_>, InstData { op, args, results }: &InstData) {
        self.definitions(out, results);
        out.put(if results.is_empty() { "" } else { " = " }).put(op.name());
        let (first, rest) = args.split_at(args.len().min(1));
        match *op {
            Op::Call(callee)
            | Op::Closure(callee, _)
            | Op::Begin(callee, _)
            | Op::Start(callee, _) => {
                self.call(out, Some(callee), args);
            }
            Op::CallClosure => self.call(out, None, args),
            Op::Extract(at) | Op::Insert(at) | Op::Addr(at) | Op::Payload(at) => {
                self.operands(out, " ", first);
                self.member(out.put(", "), first, at);
                self.operands(out, ", ", rest);
            }
            Op::Variant(at) => {
                self.member(out.put(" "), results, at);
                self.operands(out, "(", args);
                out.put(if args.is_empty() { "" } else { ")" });
            }
            Op::Get(slot) | Op::IsSet(slot) | Op::Set(slot) | Op::Unset(slot) => {
                self.operands(out.put(" $").put(self.names.slot(slot)), ", ", args);
            }
            Op::Global(global) => {
                let name = out.program.globals.get(global).map_or("?", |global| &global.name);
                self.operands(out.put(" @").put(name), ", ", args);
            }
            Op::Capture(callee, at) => {
                self.operands(out, " ", args);
                out.put(", ").callee(callee);
                out.put(", ").show(at);
            }
            _ => self.operands(out, " ", args),
        }
    }

    fn terminator(&self, out: &mut Printer<'_>, Terminator { op, args, edges }: &Terminator) {
        out.put(op.name());
        match op {
            Control::Try(callee) => self.call(out, Some(*callee), args),
            Control::TryClosure => self.call(out, None, args),
            Control::Trap(kind) => self.operands(out.put(" ").put(kind), ", ", args),
            Control::Return if self.is_bare_return(args) => {}
            _ => self.operands(out, " ", args),
        }
        for (index, edge) in edges.iter().enumerate() {
            out.put(if *op == Control::Jump && args.is_empty() && index == 0 { " " } else { ", " });
            if *op == Control::Match {
                self.member(out, args, index as u32);
                out.put(": ");
            } else if let Control::Switch(cases) = op
                && let Some(case) = index.checked_sub(1).and_then(|index| cases.get(index))
            {
                out.show(case).put(": ");
            }
            self.edge(out, edge);
        }
    }

    /// A `coro` or `gen` has no other form, whichever `()` a pass has given it.
    fn is_bare_return(&self, args: &[Value]) -> bool {
        let &[value] = args else { return false };
        self.body.values.get(value).is_some_and(|&(ty, def)| match self.kind {
            Kind::Func { .. } => def == ValueDef::Constant(Constant::Unit),
            Kind::Coro { .. } | Kind::Gen { .. } => ty == Type::UNIT,
        })
    }

    fn edge(&self, out: &mut Printer<'_>, Edge { block, args }: &Edge) {
        out.put(self.names.block(*block));
        if !args.is_empty() {
            out.put("(").commas(args, |out, arg| match *arg {
                Arg::Value(value) => self.operand(out, value),
                Arg::Produced => _ = out.put("_"),
            });
            out.put(")");
        }
    }

    /// Prints a call of `callee`, or with none, of the first operand.
    fn call(&self, out: &mut Printer<'_>, callee: Option<Callee>, args: &[Value]) {
        let (closure, args) = args.split_at(args.len().min(callee.is_none().into()));
        if let Some(callee) = callee {
            out.put(" ").callee(callee);
        }
        self.operands(out, " ", closure);
        out.put("(").commas(args, |out, &arg| self.operand(out, arg));
        out.put(")");
    }

    /// Prints a field or variant of the first of `holders`, or of what that points at.
    fn member(&self, out: &mut Printer<'_>, holders: &[Value], position: u32) {
        let program = out.program;
        let name = || {
            let &(ty, _) = self.body.values.get(*holders.first()?)?;
            let ty = program.types.contains(ty).then(|| program.types.target(ty).unwrap_or(ty))?;
            let crate::TypeKind::Named(decl, _) = program.types.kind(ty) else { return None };
            Some(&program.decls.get(decl)?.members.get(position as usize)?.name)
        };
        match name() {
            Some(name) => out.put(name),
            None => out.show(position),
        };
    }

    fn definitions(&self, out: &mut Printer<'_>, values: &[Value]) {
        out.commas(values, |out, &value| {
            self.operand(out, value);
            if let Some(&(ty, _)) = self.body.values.get(value) {
                out.put(": ").ty(ty);
            }
        });
    }

    /// Prints `values`, after `lead` if there are any.
    fn operands(&self, out: &mut Printer<'_>, lead: &str, values: &[Value]) {
        if !values.is_empty() {
            out.put(lead).commas(values, |out, &value| self.operand(out, value));
        }
    }

    fn operand(&self, out: &mut Printer<'_>, value: Value) {
        match self.body.values.get(value).map(|&(_, def)| def) {
            Some(ValueDef::Constant(Constant::Scalar(scalar))) => out.show(scalar),
            Some(ValueDef::Constant(Constant::Unit)) => out.put("()"),
            Some(ValueDef::Constant(Constant::Undef(ty))) => {
                out.put("undef(").ty(ty);
                out.put(")")
            }
            _ => match self.names.value(value) {
                Some(name) => out.put("%").put(name),
                None => out
                    .put("%undefined.")
                    .put(self.body.names.values[value].as_deref().unwrap_or("value")),
            },
        };
    }
}

fn line<'a>(out: &mut Printer<'a>, indent: &str, part: Part, print: impl FnOnce(&mut Printer<'a>)) {
    let start = out.put(indent).out.len();
    print(out);
    out.mark(part, start);
    out.put("\n");
}
