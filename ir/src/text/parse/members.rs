//! Turning the names of fields and variants into positions. This waits for the end of a body,
//! since a value may be used above the line that gives its type.

use super::body::BodyParser;
use super::errors::quote;
use crate::text::Report;
use crate::text::lexer::{Span, Token};
use crate::{Block, Code, DeclId, DeclKind, Inst, Op, Type, TypeKind};

pub(super) enum MemberUse<'a> {
    /// An instruction names a field or a variant.
    Inst(Inst, Token<'a>),
    /// The `match` that ends a block names a variant for each of its edges.
    Match(Block, Span, Vec<Token<'a>>),
}

impl BodyParser<'_, '_> {
    pub(super) fn resolve_members(&mut self) {
        // After an error the types cannot be trusted.
        if !self.file.errors.is_empty() {
            return;
        }
        for member_use in std::mem::take(&mut self.member_uses) {
            match member_use {
                MemberUse::Inst(inst, name) => self.resolve_inst(inst, name),
                MemberUse::Match(block, span, variants) => self.order_arms(block, span, &variants),
            };
        }
    }

    fn resolve_inst(&mut self, inst: Inst, name: Token<'_>) -> Option<()> {
        let data = &self.body[inst];
        let operand = data.args.first().map(|&arg| self.body.ty(arg));
        self.body[inst].op = match data.op {
            Op::Extract(_) => Op::Extract(self.field(operand?, name)?),
            Op::Insert(_) => Op::Insert(self.field(operand?, name)?),
            Op::Addr(_) => {
                let holder = self.file.program.types.target(operand?).or(operand);
                Op::Addr(self.field(holder?, name)?)
            }
            Op::Payload(_) => Op::Payload(self.variant(operand?, name)?),
            _ => {
                let made = data.result().map_or(Type::UNIT, |result| self.body.ty(result));
                Op::Variant(self.variant(made, name)?)
            }
        };
        Some(())
    }

    /// Puts the edges of a `match` in the order of the enum's declaration.
    fn order_arms(&mut self, block: Block, span: Span, variants: &[Token<'_>]) -> Option<()> {
        let ty = self.body.ty(self.body[block].term.args[0]);
        let decl = self.enum_decl(ty, span)?;
        let mut arms: Vec<Option<usize>> = vec![None; self.file.program.member_count(ty)];
        for (arm, &name) in variants.iter().enumerate() {
            let position = self.member_named(decl, name)?;
            if let Some(first) = arms[position as usize].replace(arm) {
                self.file.errors.add(|| {
                    Report::new(Code::BadControl, format!("{} is matched twice", quote(name.text)))
                        .label(name.span, "matched again here")
                        .label(variants[first].span, "first matched here")
                });
            }
        }
        if let Some(missing) = arms.iter().position(Option::is_none) {
            let name = quote(&self.file.program.decls[decl].members[missing].name);
            self.file.errors.at(span, Code::BadControl, format!("this `match` leaves out {name}"));
        }
        let edges = &mut self.body[block].term.edges;
        *edges = arms.into_iter().flatten().map(|arm| edges[arm].clone()).collect();
        Some(())
    }

    fn field(&mut self, ty: Type, name: Token<'_>) -> Option<u32> {
        let program = &self.file.program;
        match program.types.kind(ty) {
            TypeKind::Named(decl, _) if program.decls[decl].kind != DeclKind::Enum => {
                self.member_named(decl, name)
            }
            TypeKind::Tuple(_) => {
                let count = program.member_count(ty);
                let position = name.text.parse().ok().filter(|&at: &u32| (at as usize) < count);
                if position.is_none() {
                    let message = format!("a tuple of {count} has no field {}", quote(name.text));
                    let report = Report::new(Code::UnknownName, message);
                    self.file.errors.add(|| report.label(name.span, "its fields count from 0"));
                }
                position
            }
            _ => self.wrong_type(ty, name.span, "has no fields"),
        }
    }

    fn variant(&mut self, ty: Type, name: Token<'_>) -> Option<u32> {
        let decl = self.enum_decl(ty, name.span)?;
        self.member_named(decl, name)
    }

    fn enum_decl(&mut self, ty: Type, span: Span) -> Option<DeclId> {
        let program = &self.file.program;
        match program.types.kind(ty) {
            TypeKind::Named(decl, _) if program.decls[decl].kind == DeclKind::Enum => Some(decl),
            _ => self.wrong_type(ty, span, "is not an enum"),
        }
    }

    fn member_named(&mut self, decl: DeclId, name: Token<'_>) -> Option<u32> {
        self.file.members[&decl].resolve(name, &mut self.file.errors)
    }

    fn wrong_type<T>(&mut self, ty: Type, span: Span, problem: &str) -> Option<T> {
        self.file.errors.add(|| {
            let ty = self.file.program.display_in(ty, self.type_params).to_string();
            Report::new(Code::TypeMismatch, format!("{} {problem}", quote(&ty))).label(span, "")
        });
        None
    }
}
