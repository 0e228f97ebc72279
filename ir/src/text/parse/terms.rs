//! Types, literals and the names of functions and globals.
//!
//! After an error that does not stop the parser, these give any handle at all: the program is
//! thrown away, and nothing looks through a handle once there is an error.

use super::cursor::{ANGLES, Cursor, PARENS, list};
use super::errors::{quote, syntax};
use super::outline::Symbol;
use super::{Parsed, Parser};
use crate::text::MAX_NESTING;
use crate::text::lexer::{Token, TokenKind};
use crate::text::literal::{self, LiteralError};
use crate::{
    Callee, Code, Data, Form, FuncId, GlobalId, Name, Scalar, ScalarType, Type, TypeKind,
    with_stack,
};

/// The names that no declaration or type parameter may have.
pub(in crate::text) fn built_in_types<'a>() -> impl Iterator<Item = &'a str> {
    ScalarType::ALL.into_iter().map(|ty| ty.name()).chain(["array", "fn", "gen", "token"])
}

/// Reads the `(item)` after the name of a variant, if there is one.
pub(super) fn payload<'a, P: AsMut<Cursor<'a>>, T>(
    parser: &mut P,
    item: impl FnMut(&mut P) -> Parsed<T>,
) -> Parsed<Option<T>> {
    if !parser.as_mut().is("(") {
        return Ok(None);
    }
    let start = parser.as_mut().offset();
    let mut items = list(parser, PARENS, item)?;
    if items.len() != 1 {
        let message = "a variant has one payload in parentheses, or no parentheses";
        return Err(syntax(parser.as_mut().since(start), message, ""));
    }
    Ok(items.pop())
}

impl<'a> Parser<'a> {
    pub(super) fn ty(&mut self) -> Parsed<Type> {
        if let Some(scalar) = ScalarType::from_name(self.cursor.token.text) {
            self.cursor.advance();
            return Ok(Type::scalar(scalar));
        }
        self.nested(|parser| {
            let kind = if parser.cursor.is("(") {
                let fields = list(parser, PARENS, Self::ty)?;
                TypeKind::Tuple(parser.program.types.intern_list(&fields))
            } else if parser.cursor.eat("&") {
                TypeKind::Address(parser.ty()?)
            } else if parser.cursor.eat("fn") {
                return parser.closure_type();
            } else {
                parser.named_type()?
            };
            Ok(parser.program.types.intern(kind))
        })
    }

    /// Reads `keyword` and a type, if `keyword` is next.
    pub(super) fn type_after(&mut self, keyword: &str) -> Parsed<Option<Type>> {
        self.cursor.eat(keyword).then(|| self.ty()).transpose()
    }

    /// Reads `%name: type`.
    pub(super) fn typed_value(&mut self) -> Parsed<(Token<'a>, Type)> {
        let name = self.cursor.take(TokenKind::Value, "a name such as `%x`")?;
        if !self.cursor.eat(":") {
            return Err(self.cursor.expected("`:` and a type"));
        }
        Ok((name, self.ty()?))
    }

    fn closure_type(&mut self) -> Parsed<Type> {
        let params = list(self, PARENS, Self::ty)?;
        let throws = self.type_after("throws")?;
        self.cursor.expect("->")?;
        let result = self.ty()?;
        Ok(self.program.types.closure(&params, throws, result))
    }

    fn named_type(&mut self) -> Parsed<TypeKind> {
        let name = self.cursor.take(TokenKind::Word, "a type")?;
        let args = self.type_args()?;
        let param = self.type_params.get(name.text);
        if let (None, Some(decl)) = (param, self.decls.get(name.text)) {
            return Ok(TypeKind::Named(decl, self.program.types.intern_list(&args)));
        }
        let arg = |index| args.get(index).copied().unwrap_or(Type::UNIT);
        let (kind, takes) = match (name.text, param) {
            (_, Some(position)) => (TypeKind::Param(position), 0),
            ("array", _) => (TypeKind::Array(arg(0)), 1),
            ("gen", _) => (TypeKind::Gen(arg(0), arg(1)), 2),
            ("token", _) => (TypeKind::Token, 0),
            ("frame", _) if self.program.form == Form::Lowered => (TypeKind::Frame, 0),
            _ => {
                let known =
                    built_in_types().chain(self.decls.defined()).chain(self.type_params.defined());
                self.errors.unknown("type", name, known);
                return Ok(TypeKind::Token);
            }
        };
        if args.len() != takes {
            let takes = ["no type arguments", "one type argument", "two type arguments"][takes];
            self.errors.at(
                name.span,
                Code::TypeMismatch,
                format!("{} takes {takes}", quote(name.text)),
            );
        }
        Ok(kind)
    }

    fn type_args(&mut self) -> Parsed<Vec<Type>> {
        if self.cursor.is("<") { list(self, ANGLES, Self::ty) } else { Ok(Vec::new()) }
    }

    pub(super) fn data(&mut self) -> Parsed<Data> {
        let token = self.cursor.token;
        if token.text == "(" {
            self.nested(|parser| list(parser, PARENS, Self::data)).map(Data::Tuple)
        } else if token.kind == TokenKind::Word && literal::scalar(token.text).is_err() {
            let name = self.variant_name()?.text.into();
            let payload = payload(self, |parser| parser.nested(Self::data))?;
            Ok(Data::Variant(name, payload.map(Box::new)))
        } else {
            self.scalar("a literal").map(Data::Scalar)
        }
    }

    /// Reads a scalar literal, where an error would ask for `what`.
    pub(super) fn scalar(&mut self, what: &str) -> Parsed<Scalar> {
        let Token { kind, text, span } = self.cursor.token;
        match literal::scalar(text) {
            Ok(scalar) => {
                self.cursor.advance();
                Ok(scalar)
            }
            Err(_) if kind != TokenKind::Number => Err(self.cursor.expected(what)),
            Err(LiteralError::OutOfRange(ty)) => {
                let message = format!("{} does not fit in `{}`", quote(text), ty.name());
                Err(syntax(span, message, "neither as signed nor as unsigned"))
            }
            Err(LiteralError::Malformed) => {
                let folded = text.to_ascii_lowercase();
                let hint = match literal::scalar(&folded) {
                    Ok(_) => format!("did you mean {}? Letter case matters", quote(&folded)),
                    Err(_) => "numbers look like `-7`, `0xff_i8`, `1e-9` or `1.5_f32`".into(),
                };
                Err(syntax(span, format!("{} is not a number", quote(text)), &hint))
            }
        }
    }

    pub(super) fn trap_kind(&mut self) -> Parsed<Name> {
        Ok(self.cursor.take(TokenKind::Word, "the kind of trap")?.text.into())
    }

    pub(super) fn callee(&mut self) -> Parsed<Callee> {
        let name = self.cursor.take(TokenKind::Symbol, "a function such as `@f`")?;
        let args = self.type_args()?;
        Ok(Callee { func: self.func_named(name), type_args: self.program.types.intern_list(&args) })
    }

    pub(super) fn func_named(&mut self, name: Token<'_>) -> FuncId {
        match self.symbols.get(name.name()) {
            Some(Symbol::Func(func)) => return func,
            Some(Symbol::Global(_)) => self.wrong_symbol(name, "a global, not a function"),
            None => self.errors.unknown("function", name, self.symbols.defined()),
        }
        FuncId(0)
    }

    pub(super) fn global_name(&mut self) -> Parsed<GlobalId> {
        let name = self.cursor.take(TokenKind::Symbol, "a global such as `@g`")?;
        match self.symbols.get(name.name()) {
            Some(Symbol::Global(global)) => return Ok(global),
            Some(Symbol::Func(_)) => self.wrong_symbol(name, "a function, not a global"),
            None => self.errors.unknown("global", name, self.symbols.defined()),
        }
        Ok(GlobalId(0))
    }

    fn wrong_symbol(&mut self, name: Token<'_>, is: &str) {
        self.errors.at(name.span, Code::TypeMismatch, format!("{} is {is}", quote(name.text)));
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.nesting == MAX_NESTING {
            let message = format!("this nests deeper than the limit of {MAX_NESTING} levels");
            return Err(syntax(self.cursor.token.span, message, ""));
        }
        self.nesting += 1;
        let read = with_stack(|| read(self));
        self.nesting -= 1;
        read
    }
}
