//! What stands at the top level of a file.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::body::BodyParser;
use super::cursor::{ANGLES, Cursor, PARENS, list};
use super::errors::{quote, syntax};
use super::scope::Scope;
use super::terms::{built_in_types, payload};
use super::{Parsed, Parser};
use crate::text::lexer::{Token, TokenKind, line_end};
use crate::text::source_map::ItemSpans;
use crate::text::{VERSION, literal};
use crate::{
    Attributes, ConfigLine, DeclKind, Exit, Expectation, Form, Function, Global, Inlining, Item,
    Kind, Member, Name, Part, Run, Signature, Step, Type, TypeDecl,
};

impl<'a> Parser<'a> {
    pub(super) fn file(&mut self) -> Parsed<()> {
        self.cursor.skip_blank_lines();
        self.version()?;
        let first_item = self.cursor;
        let mut after_decl = FxHashMap::default();
        for offset in self.outline() {
            self.cursor = Cursor::at(self.cursor.text, offset);
            self.item()?;
            after_decl.insert(offset, self.cursor);
        }
        self.cursor = first_item;
        while self.cursor.token.kind != TokenKind::End {
            match after_decl.get(&self.cursor.offset()) {
                Some(&after) => self.cursor = after,
                None => self.item()?,
            }
        }
        Ok(())
    }

    fn version(&mut self) -> Parsed<()> {
        if !self.cursor.eat("version") {
            return Ok(());
        }
        let number = self.cursor.take(TokenKind::Number, "a version number")?;
        if number.text.parse() != Ok(VERSION) {
            let message = format!(
                "the file is in version {} of the format, and this release reads version {VERSION}",
                quote(number.text)
            );
            let is_newer = number.text.parse::<f64>().is_ok_and(|version| version > VERSION.into());
            let hint = if is_newer { "it needs a newer release of Proofload" } else { "" };
            return Err(syntax(number.span, message, hint));
        }
        if self.cursor.eat("lowered") {
            self.program.form = Form::Lowered;
        }
        self.cursor.end_line()
    }

    fn item(&mut self) -> Parsed<()> {
        let (first, mut spans) = (self.cursor.token, ItemSpans::default());
        self.type_params = Scope::new("type parameter");
        let item = match first.text {
            "config" => return self.config(),
            "struct" => self.type_decl(DeclKind::Struct)?,
            "enum" => self.type_decl(DeclKind::Enum)?,
            "class" => self.type_decl(DeclKind::Class)?,
            "global" => self.global()?,
            "run" => self.run()?,
            "redefine" => self.redefine(&mut spans)?,
            "func" | "coro" | "gen" | "inline" | "noinline" | "nospecialize" => {
                let values = self.value_counts.get(self.program.funcs.len()).copied();
                let (_, function) = self.function(values.unwrap_or(0), &mut spans)?;
                Item::Func(self.program.funcs.push(function))
            }
            "version" => {
                return Err(syntax(first.span, "`version` comes once, before all else", ""));
            }
            _ => return Err(self.cursor.expected("a declaration or a step")),
        };
        if !matches!(item, Item::Func(_)) && first.text != "redefine" {
            spans.set(Part::Header, self.cursor.since(first.span.start()));
        }
        self.map.items.insert(item, spans);
        self.cursor.end_line()
    }

    /// The words of a `config` line are not tokens: they hold anything but space.
    fn config(&mut self) -> Parsed<()> {
        let (text, keyword) = (self.cursor.text, self.cursor.advance());
        let end = line_end(text, keyword.span.end());
        let line = text[keyword.span.end()..end].split("//").next().unwrap_or_default();
        let mut words = line.split_whitespace().map(String::from);
        let key = words.next().ok_or_else(|| self.cursor.expected("a key"))?;
        self.program.config.push(ConfigLine { key, values: words.collect() });
        self.cursor = Cursor::at(text, end);
        self.cursor.end_line()
    }

    fn type_decl(&mut self, kind: DeclKind) -> Parsed<Item> {
        self.cursor.advance();
        let name = self.new_type_name()?.text.into();
        let type_params = self.type_param_list()?;
        let mut scope = Scope::new(if kind == DeclKind::Enum { "variant" } else { "field" });
        let mut positions = 0..;
        let members = list(self, ["{", "}"], |parser| {
            let (name, ty) =
                if kind == DeclKind::Enum { parser.variant()? } else { parser.field()? };
            let position = positions.next().unwrap_or_default();
            scope.define(name, &mut parser.errors, || position);
            Ok(Member { name: name.text.into(), ty })
        })?;
        let decl = self.program.decls.push(TypeDecl { name, kind, type_params, members });
        self.members.insert(decl, scope);
        Ok(Item::Decl(decl))
    }

    fn field(&mut self) -> Parsed<(Token<'a>, Option<Type>)> {
        let name = self.cursor.name("the name of a field")?;
        self.cursor.expect(":")?;
        Ok((name, Some(self.ty()?)))
    }

    fn variant(&mut self) -> Parsed<(Token<'a>, Option<Type>)> {
        Ok((self.variant_name()?, payload(self, Self::ty)?))
    }

    pub(super) fn variant_name(&mut self) -> Parsed<Token<'a>> {
        let name = self.cursor.name("the name of a variant")?;
        if matches!(name.text, "throw" | "trap" | "limit") || literal::scalar(name.text).is_ok() {
            let message = format!("a variant cannot be called `{}`", name.text);
            return Err(syntax(name.span, message, "it means something else in an outcome"));
        }
        Ok(name)
    }

    fn new_type_name(&mut self) -> Parsed<Token<'a>> {
        let name = self.cursor.take(TokenKind::Word, "a name for the type")?;
        if built_in_types().any(|built_in| built_in == name.text) {
            return Err(syntax(name.span, format!("`{}` is a built-in type", name.text), ""));
        }
        Ok(name)
    }

    fn type_param_list(&mut self) -> Parsed<Vec<Name>> {
        if !self.cursor.is("<") {
            return Ok(Vec::new());
        }
        let mut positions = 0..;
        list(self, ANGLES, |parser| {
            let (name, position) = (parser.new_type_name()?, positions.next().unwrap_or_default());
            parser.type_params.define(name, &mut parser.errors, || position);
            Ok(name.text.into())
        })
    }

    fn global(&mut self) -> Parsed<Item> {
        self.cursor.advance();
        let name = self.cursor.take(TokenKind::Symbol, "a name such as `@count`")?.name().into();
        self.cursor.expect(":")?;
        let ty = self.ty()?;
        self.cursor.expect("=")?;
        let init = self.data()?;
        Ok(Item::Global(self.program.globals.push(Global { name, ty, init })))
    }

    fn function(
        &mut self,
        values: usize,
        spans: &mut ItemSpans,
    ) -> Parsed<(Token<'a>, Arc<Function>)> {
        let start = self.cursor.offset();
        let attributes = self.attributes()?;
        if !matches!(self.cursor.token.text, "func" | "coro" | "gen") {
            return Err(self.cursor.expected("`func`, `coro` or `gen`"));
        }
        let keyword = self.cursor.advance().text;
        let name = self.cursor.take(TokenKind::Symbol, "a name such as `@main`")?;
        let type_params = self.type_param_list()?;
        let params = list(self, PARENS, Self::typed_value)?;
        let kind = self.kind(keyword)?;
        spans.set(Part::Header, self.cursor.since(start));
        let types: Vec<_> = params.iter().map(|&(_, ty)| ty).collect();
        let signature = Signature { params: self.program.types.intern_list(&types), kind };
        let body = BodyParser::new(self, kind, &type_params, spans).body(&params, values)?;
        let function =
            Function { name: name.name().into(), attributes, type_params, signature, body };
        Ok((name, Arc::new(function)))
    }

    fn attributes(&mut self) -> Parsed<Attributes> {
        let mut attributes = Attributes::default();
        loop {
            let is_first = attributes.inlining == Inlining::Auto;
            match self.cursor.token.text {
                "inline" if is_first => attributes.inlining = Inlining::Always,
                "noinline" if is_first => attributes.inlining = Inlining::Never,
                "nospecialize" if !attributes.nospecialize => attributes.nospecialize = true,
                "inline" | "noinline" | "nospecialize" => {
                    let message = "this attribute repeats or contradicts an earlier one";
                    return Err(syntax(self.cursor.token.span, message, ""));
                }
                _ => return Ok(attributes),
            }
            self.cursor.advance();
        }
    }

    fn kind(&mut self, keyword: &str) -> Parsed<Kind> {
        if keyword == "func" {
            let throws = self.type_after("throws")?;
            return Ok(Kind::Func { throws, result: self.type_after("->")?.unwrap_or(Type::UNIT) });
        }
        self.cursor.expect("yields")?;
        let yields = self.ty()?;
        if keyword == "coro" {
            return Ok(Kind::Coro { yields });
        }
        Ok(Kind::Gen { yields, receives: self.type_after("receives")?.unwrap_or(Type::UNIT) })
    }

    fn redefine(&mut self, spans: &mut ItemSpans) -> Parsed<Item> {
        self.cursor.advance();
        let (name, function) = self.function(0, spans)?;
        let func = self.func_named(name);
        Ok(self.add_step(Step::Redefine(func, function)))
    }

    fn run(&mut self) -> Parsed<Item> {
        self.cursor.advance();
        let callee = self.callee()?;
        let args = list(self, PARENS, Self::data)?;
        let expectation = self.cursor.eat("=>").then(|| self.expectation()).transpose()?;
        Ok(self.add_step(Step::Run(Run { callee, args, expectation })))
    }

    fn expectation(&mut self) -> Parsed<Expectation> {
        let exit = if self.cursor.eat("limit") {
            return Ok(Expectation { exit: Exit::Limit, trace: None });
        } else if self.cursor.eat("trap") {
            Exit::Trap(self.trap_kind()?)
        } else if self.cursor.eat("throw") {
            Exit::Throw(self.data()?)
        } else {
            Exit::Return(self.data()?)
        };
        let trace = self.cursor.eat("emits").then(|| list(self, ["[", "]"], Self::data));
        Ok(Expectation { exit, trace: trace.transpose()? })
    }

    fn add_step(&mut self, step: Step) -> Item {
        self.program.steps.push(step);
        Item::Step(self.program.steps.len() - 1)
    }
}
