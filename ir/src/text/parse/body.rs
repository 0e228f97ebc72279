//! The shape of a body: slots, labels and lines.

use smallvec::SmallVec;

use super::cursor::{Cursor, PARENS, list};
use super::errors::{quote, syntax};
use super::members::MemberUse;
use super::scope::Scope;
use super::{Parsed, Parser};
use crate::text::lexer::{Token, TokenKind};
use crate::text::source_map::ItemSpans;
use crate::{
    Block, BlockData, Body, Code, InstData, Kind, Name, Part, Slot, Type, Value, ValueDef,
};

pub(super) struct BodyParser<'p, 'a> {
    pub file: &'p mut Parser<'a>,
    pub kind: Kind,
    pub type_params: &'p [Name],
    pub body: Body,
    pub slots: Scope<'a, Slot>,
    /// The fields and variants that were named, to be looked up once every value has a type.
    pub member_uses: Vec<MemberUse<'a>>,
    values: Scope<'a, Value>,
    blocks: Scope<'a, Block>,
    spans: &'p mut ItemSpans,
}

impl<'p, 'a> BodyParser<'p, 'a> {
    pub(super) fn new(
        file: &'p mut Parser<'a>,
        kind: Kind,
        type_params: &'p [Name],
        spans: &'p mut ItemSpans,
    ) -> Self {
        Self {
            file,
            kind,
            type_params,
            body: Body::default(),
            slots: Scope::new("slot"),
            member_uses: Vec::new(),
            values: Scope::new("value"),
            blocks: Scope::new("block"),
            spans,
        }
    }

    /// Reads from `{` to `}`, with room for so many `values`.
    pub(super) fn body(mut self, params: &[(Token<'a>, Type)], values: usize) -> Parsed<Body> {
        self.values.reserve(values);
        self.body.values.reserve(values);
        self.body.insts.reserve(values);
        self.body.names.values.resize(values);
        self.file.cursor.expect("{")?;
        self.file.cursor.end_line()?;
        while self.file.cursor.is("slot") && !self.is_at_label() {
            self.slot()?;
        }
        if !self.is_at_label() {
            return Err(self.file.cursor.expected("a label such as `entry:`"));
        }
        self.define_params(self.body.entry(), params);
        self.block(true)?;
        while !self.file.cursor.eat("}") {
            if !self.is_at_label() {
                return Err(self
                    .file
                    .cursor
                    .expected("`}` or a label such as `next:` after the terminator"));
            }
            self.block(false)?;
        }
        self.values.close(&mut self.file.errors);
        self.blocks.close(&mut self.file.errors);
        self.resolve_members();
        Ok(self.body)
    }

    fn slot(&mut self) -> Parsed<()> {
        let start = self.file.cursor.advance().span.start();
        let name = self.file.cursor.take(TokenKind::Slot, "a name such as `$x`")?;
        self.file.cursor.expect(":")?;
        let ty = self.file.ty()?;
        let slot = self.slots.define(name, &mut self.file.errors, || self.body.slots.push(ty));
        self.body.names.slots[slot] = Some(name.name().into());
        self.end_line(Part::Slot(slot), start)
    }

    /// An opcode may name a block, so only the colon tells `emit(%x: T):` from `emit ()`.
    fn is_at_label(&self) -> bool {
        if self.file.cursor.token.kind != TokenKind::Word {
            return false;
        }
        let mut ahead = self.file.cursor;
        ahead.advance();
        let mut open = usize::from(ahead.eat("("));
        while open > 0 && ahead.token.kind != TokenKind::End {
            match ahead.advance().text {
                "(" => open += 1,
                ")" => open -= 1,
                _ => {}
            }
        }
        ahead.is(":")
    }

    fn block(&mut self, is_entry: bool) -> Parsed<()> {
        let name = self.file.cursor.token;
        let block = self.label(is_entry)?;
        loop {
            let Token { text, span, .. } = self.file.cursor.token;
            if text == "}" || self.is_at_label() {
                let message = format!("the block {} has no terminator", quote(name.text));
                let report = syntax(span, message, "it must end before this");
                return Err(Box::new(report.label(name.span, "it starts here")));
            }
            if let Some(term) = self.terminator(block)? {
                self.body[block].term = term;
                return self.end_line(Part::Terminator(block), span.start());
            }
            self.instruction(block)?;
        }
    }

    fn label(&mut self, is_entry: bool) -> Parsed<Block> {
        let name = self.file.cursor.name("the name of a block")?;
        let block = self.blocks.define(name, &mut self.file.errors, || {
            if is_entry { self.body.entry() } else { self.body.blocks.push(BlockData::default()) }
        });
        if !is_entry {
            self.body.layout.push(block);
        }
        self.body.names.blocks[block] = Some(name.text.into());
        if self.file.cursor.is("(") {
            let params = list(self.file, PARENS, Parser::typed_value)?;
            let span = self.file.cursor.since(name.span.end());
            if params.is_empty() {
                return Err(syntax(span, "a label with no parameters has no parentheses", ""));
            } else if is_entry {
                self.file.errors.at(span, Code::BadControl, "the first block has no parameters");
            }
            self.define_params(block, &params);
        }
        self.file.cursor.expect(":")?;
        self.end_line(Part::Label(block), name.span.start())?;
        Ok(block)
    }

    fn instruction(&mut self, block: Block) -> Parsed<()> {
        let (start, inst) = (self.file.cursor.offset(), self.body.insts.next_key());
        let mut results = SmallVec::new();
        if self.file.cursor.token.kind == TokenKind::Value {
            while results.is_empty() || self.file.cursor.eat(",") {
                let (name, ty) = self.file.typed_value()?;
                results.push(self.define(name, ty, ValueDef::Result(inst)));
            }
            self.file.cursor.expect("=")?;
        }
        let (op, args) = self.operation(inst)?;
        self.body.insts.push(InstData { op, args, results });
        self.body[block].insts.push(inst);
        self.end_line(Part::Inst(inst), start)
    }

    fn end_line(&mut self, part: Part, start: usize) -> Parsed<()> {
        self.spans.set(part, self.file.cursor.since(start));
        self.file.cursor.end_line()
    }

    fn define_params(&mut self, block: Block, params: &[(Token<'a>, Type)]) {
        for &(name, ty) in params {
            let value = self.define(name, ty, ValueDef::Param(block));
            self.body[block].params.push(value);
        }
    }

    fn define(&mut self, name: Token<'a>, ty: Type, def: ValueDef) -> Value {
        let fresh = || self.body.values.push((ty, def));
        let value = self.values.define(name, &mut self.file.errors, fresh);
        self.body.values[value] = (ty, def);
        self.body.names.values[value] = Some(name.name().into());
        value
    }

    /// The value called `name`. If its definition is still to come, that will fill it in.
    pub(super) fn value_named(&mut self, name: Token<'a>) -> Value {
        let unknown = (Type::UNIT, ValueDef::Param(self.body.entry()));
        self.values.mention(name, || self.body.values.push(unknown))
    }

    pub(super) fn block_named(&mut self, name: Token<'a>) -> Block {
        self.blocks.mention(name, || self.body.blocks.push(BlockData::default()))
    }
}

impl<'a> AsMut<Cursor<'a>> for BodyParser<'_, 'a> {
    fn as_mut(&mut self) -> &mut Cursor<'a> {
        &mut self.file.cursor
    }
}
