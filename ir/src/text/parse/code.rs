//! Operations and terminators, with their operands.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::Parsed;
use super::body::BodyParser;
use super::cursor::{PARENS, list};
use super::members::MemberUse;
use super::terms::payload;
use crate::text::lexer::TokenKind;
use crate::{
    Arg, BinaryOp, Block, Callee, CastOp, Code, Constant, Control, Edge, FuncId, GlobalId, Inst,
    Kind, Op, Place, Slot, Terminator, UnaryOp, Value,
};

type Operands = SmallVec<[Value; 4]>;

/// Each operation by its name, with blanks for what the text goes on to give.
static OPCODES: LazyLock<FxHashMap<&str, Op>> = LazyLock::new(|| {
    use Op::*;
    let (f, slot) = (Callee::from(FuncId(0)), Slot(0));
    let mut ops = vec![Select, Opaque, Emit, Make, Array, Len, Same, Index, IndexUnchecked];
    ops.extend([Extract(0), Insert(0), Variant(0), Addr(0), Payload(0), Capture(f, 0)]);
    ops.extend([Global(GlobalId(0)), Load, Store, Call(f), End, Abort]);
    ops.extend([Get(slot), IsSet(slot), Set(slot), Unset(slot)]);
    for place in [Place::Heap, Place::Stack] {
        ops.extend([New(place), Alloc(place), Closure(f, place), Begin(f, place), Start(f, place)]);
    }
    ops.extend(UnaryOp::ALL.iter().copied().map(Unary));
    ops.extend(BinaryOp::ALL.iter().copied().map(Binary));
    ops.extend(CastOp::ALL.iter().copied().map(Cast));
    ops.into_iter().map(|op| (op.name(), op)).collect()
});

pub(super) fn opcode_names() -> impl Iterator<Item = &'static str> {
    OPCODES.keys().copied()
}

impl BodyParser<'_, '_> {
    /// Reads what follows the `=` of `inst`. How many operands there are is left to the verifier.
    pub(super) fn operation(&mut self, inst: Inst) -> Parsed<(Op, Operands)> {
        let Some(mut op) = OPCODES.get(self.file.cursor.token.text).copied() else {
            return Err(self.file.cursor.expected("an operation"));
        };
        self.file.cursor.advance();
        let mut args = Operands::new();
        match &mut op {
            Op::Call(_) => {
                op = self.call(&mut args)?.map_or(Op::CallClosure, Op::Call);
            }
            Op::Closure(callee, _) | Op::Begin(callee, _) | Op::Start(callee, _) => {
                *callee = self.file.callee()?;
                args.extend(list(self, PARENS, Self::operand)?);
            }
            Op::Extract(_) | Op::Insert(_) | Op::Addr(_) | Op::Payload(_) => {
                args.push(self.operand()?);
                self.file.cursor.expect(",")?;
                self.member(inst)?;
                self.more_operands(&mut args)?;
            }
            Op::Variant(_) => {
                self.member(inst)?;
                args.extend(payload(self, Self::operand)?);
            }
            Op::Get(slot) | Op::IsSet(slot) | Op::Set(slot) | Op::Unset(slot) => {
                let name = self.file.cursor.take(TokenKind::Slot, "a slot such as `$x`")?;
                *slot = self.slots.resolve(name, &mut self.file.errors).unwrap_or(*slot);
                self.more_operands(&mut args)?;
            }
            Op::Global(global) => *global = self.file.global_name()?,
            Op::Capture(callee, position) => {
                args.push(self.operand()?);
                (*callee, *position) = self.capture()?;
            }
            _ if self.file.cursor.is_at_line_end() => {}
            _ => {
                args.push(self.operand()?);
                self.more_operands(&mut args)?;
            }
        }
        Ok((op, args))
    }

    /// Reads the terminator of `block`, if that is what comes next.
    pub(super) fn terminator(&mut self, block: Block) -> Parsed<Option<Terminator>> {
        let read: fn(&mut Self, Block) -> Parsed<Terminator> = match self.file.cursor.token.text {
            "jump" => |parser, _| Ok(Terminator::jump(parser.edge()?)),
            "branch" => |parser, _| parser.operands_and_edges(Control::Branch, 1),
            "yield" => |parser, _| parser.operands_and_edges(Control::Yield, 1),
            "resume" => |parser, _| parser.operands_and_edges(Control::Resume, 2),
            "throw" => |parser, _| parser.operands_and_edges(Control::Throw, 1),
            "trap" => |parser, _| Ok(Terminator::trap(&parser.file.trap_kind()?)),
            "return" => |parser, _| parser.return_value(),
            "switch" => |parser, _| parser.switch(),
            "try" => |parser, _| parser.try_call(),
            "match" => Self::match_arms,
            _ => return Ok(None),
        };
        self.file.cursor.advance();
        read(self, block).map(Some)
    }

    fn operands_and_edges(&mut self, op: Control, operands: usize) -> Parsed<Terminator> {
        let mut args: Operands = smallvec![self.operand()?];
        while args.len() < operands {
            self.file.cursor.expect(",")?;
            args.push(self.operand()?);
        }
        Ok(Terminator { op, args, edges: self.more_edges()? })
    }

    fn return_value(&mut self) -> Parsed<Terminator> {
        if self.file.cursor.is_at_line_end() {
            return Ok(Terminator::new(Control::Return, &[self.body.constant(Constant::Unit)], []));
        }
        if !matches!(self.kind, Kind::Func { .. }) {
            let message = format!("`return` takes no value in a `{}`", self.kind.keyword());
            self.file.errors.at(self.file.cursor.token.span, Code::TypeMismatch, message);
        }
        Ok(Terminator::new(Control::Return, &[self.operand()?], []))
    }

    fn switch(&mut self) -> Parsed<Terminator> {
        let operand = self.operand()?;
        self.file.cursor.expect(",")?;
        let (mut cases, mut edges) = (Vec::new(), vec![self.edge()?]);
        while self.file.cursor.eat(",") {
            cases.push(self.file.scalar("a case such as `0: block`")?);
            self.file.cursor.expect(":")?;
            edges.push(self.edge()?);
        }
        Ok(Terminator::new(Control::Switch(cases.into()), &[operand], edges))
    }

    fn match_arms(&mut self, block: Block) -> Parsed<Terminator> {
        let start = self.file.cursor.offset();
        let operand = self.operand()?;
        let (mut variants, mut edges) = (Vec::new(), Vec::new());
        while self.file.cursor.eat(",") {
            variants.push(self.file.cursor.name("the name of a variant")?);
            self.file.cursor.expect(":")?;
            edges.push(self.edge()?);
        }
        self.member_uses.push(MemberUse::Match(block, self.file.cursor.since(start), variants));
        Ok(Terminator::new(Control::Match, &[operand], edges))
    }

    fn try_call(&mut self) -> Parsed<Terminator> {
        let mut args = Operands::new();
        let op = self.call(&mut args)?.map_or(Control::TryClosure, Control::Try);
        Ok(Terminator { op, args, edges: self.more_edges()? })
    }

    /// Reads `@f<T>(args)` and gives the callee, or `%closure(args)` and gives none.
    fn call(&mut self, args: &mut Operands) -> Parsed<Option<Callee>> {
        let is_closure =
            self.file.cursor.token.kind == TokenKind::Value || self.file.cursor.is("undef");
        let callee = if is_closure {
            args.push(self.operand()?);
            None
        } else {
            Some(self.file.callee()?)
        };
        args.extend(list(self, PARENS, Self::operand)?);
        Ok(callee)
    }

    /// Reads `, @f<T>, position`.
    fn capture(&mut self) -> Parsed<(Callee, u32)> {
        self.file.cursor.expect(",")?;
        let callee = self.file.callee()?;
        self.file.cursor.expect(",")?;
        let position = self.file.cursor.token.text.parse();
        let position = position.map_err(|_| self.file.cursor.expected("a capture's position"))?;
        self.file.cursor.advance();
        Ok((callee, position))
    }

    fn member(&mut self, inst: Inst) -> Parsed<()> {
        let cursor = &mut self.file.cursor;
        let is_position = cursor.token.text.starts_with(|c: char| c.is_ascii_digit());
        let name =
            if is_position { cursor.advance() } else { cursor.name("a field or variant")? };
        self.member_uses.push(MemberUse::Inst(inst, name));
        Ok(())
    }

    fn more_operands(&mut self, args: &mut Operands) -> Parsed<()> {
        while self.file.cursor.eat(",") {
            args.push(self.operand()?);
        }
        Ok(())
    }

    fn operand(&mut self) -> Parsed<Value> {
        let token = self.file.cursor.token;
        let constant = if token.kind == TokenKind::Value {
            self.file.cursor.advance();
            return Ok(self.value_named(token));
        } else if token.text == "(" {
            let refuse =
                |parser: &mut Self| Err(parser.file.cursor.expected("`)`; `make` builds a tuple"));
            list::<_, ()>(self, PARENS, refuse)?;
            Constant::Unit
        } else if self.file.cursor.eat("undef") {
            self.file.cursor.expect("(")?;
            let ty = self.file.ty()?;
            self.file.cursor.expect(")")?;
            Constant::Undef(ty)
        } else {
            Constant::Scalar(self.file.scalar("an operand")?)
        };
        Ok(self.body.constant(constant))
    }

    fn more_edges(&mut self) -> Parsed<SmallVec<[Edge; 2]>> {
        let mut edges = SmallVec::new();
        while self.file.cursor.eat(",") {
            edges.push(self.edge()?);
        }
        Ok(edges)
    }

    fn edge(&mut self) -> Parsed<Edge> {
        let name = self.file.cursor.name("the name of a block")?;
        let block = self.block_named(name);
        if !self.file.cursor.is("(") {
            return Ok(block.into());
        }
        let args = list(self, PARENS, |parser| {
            if parser.file.cursor.eat("_") {
                Ok(Arg::Produced)
            } else {
                parser.operand().map(Arg::Value)
            }
        })?;
        Ok(Edge::new(block, args))
    }
}
