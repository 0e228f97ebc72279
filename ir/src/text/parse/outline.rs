//! Skimming a file for the names that it declares.
//!
//! In a text that parses, only a declaration starts a line with its keyword and then a name. So
//! the first tokens of each line are enough, and no body is read twice.

use cranelift_entity::EntityRef;

use super::Parser;
use super::cursor::Cursor;
use crate::text::lexer::{TokenKind, line_end};
use crate::{FuncId, GlobalId};

/// What a name after `@` stands for.
#[derive(Clone, Copy)]
pub(super) enum Symbol {
    Func(FuncId),
    Global(GlobalId),
}

impl Parser<'_> {
    /// Numbers the declarations in file order, and gives the offset of each type declaration.
    pub(super) fn outline(&mut self) -> Vec<usize> {
        let (text, mut offset) = (self.cursor.text, self.cursor.offset());
        let (mut decls, mut funcs, mut globals) = (Vec::new(), 0, 0);
        while offset < text.len() {
            let mut line = Cursor::at(text, offset);
            offset = line_end(text, offset) + 1;
            if line.token.kind == TokenKind::Value {
                self.value_counts.last_mut().into_iter().for_each(|count| *count += 1);
                continue;
            }
            while line.eat("inline") || line.eat("noinline") || line.eat("nospecialize") {}
            if line.token.kind != TokenKind::Word {
                continue;
            }
            let (keyword, name) = (line.advance(), line.token);
            match (keyword.text, name.kind) {
                ("struct" | "enum" | "class", TokenKind::Word) => {
                    self.decls.define(name, &mut self.errors, || EntityRef::new(decls.len()));
                    decls.push(keyword.span.start());
                }
                ("func" | "coro" | "gen", TokenKind::Symbol) => {
                    self.symbols.define(name, &mut self.errors, || Symbol::Func(FuncId(funcs)));
                    funcs += 1;
                    self.value_counts.push(0);
                }
                ("global", TokenKind::Symbol) => {
                    let global = Symbol::Global(GlobalId(globals));
                    self.symbols.define(name, &mut self.errors, || global);
                    globals += 1;
                }
                _ => {}
            }
        }
        decls
    }
}
