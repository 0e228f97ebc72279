//! The parser: recursive descent, straight into the tables.
//!
//! Declarations come in any order, so it first skims the file for their names, then reads the type
//! declarations, and then everything else. A syntax error stops it, and is reported alone, since
//! it may have hidden a declaration. Other errors are collected.

mod body;
mod code;
mod cursor;
mod errors;
mod items;
mod members;
mod outline;
mod scope;
mod terms;

use std::str::FromStr;

use rustc_hash::FxHashMap;

use self::cursor::Cursor;
use self::errors::Errors;
use self::outline::Symbol;
use self::scope::Scope;
pub(super) use self::terms::built_in_types;
use super::{DecodeError, MAX_FILE_SIZE, Report, SourceMap};
use crate::{Code, DeclId, Program};

/// Parses a program, and says where its parts stand in `text`.
pub fn parse(text: &str) -> Result<(Program, SourceMap), ParseError> {
    if text.len() > MAX_FILE_SIZE {
        let report = Report::new(Code::Syntax, DecodeError::TooLarge.to_string());
        return Err(ParseError::new(vec![report], ""));
    }
    let mut parser = Parser::new(text);
    match parser.file() {
        Err(report) => Err(ParseError::new(vec![*report], text)),
        Ok(()) if parser.errors.is_empty() => Ok((parser.program, parser.map)),
        Ok(()) => Err(ParseError::new(parser.errors.in_text_order(), text)),
    }
}

impl FromStr for Program {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        parse(text).map(|(program, _)| program)
    }
}

/// Why a text is not a program. It displays as its rendered reports.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[error("{rendered}")]
pub struct ParseError {
    reports: Vec<Report>,
    rendered: String,
}

impl ParseError {
    fn new(reports: Vec<Report>, text: &str) -> Self {
        let rendered: Vec<_> = reports.iter().map(|r| r.render("<input>", text, false)).collect();
        Self { reports, rendered: rendered.join("\n\n") }
    }

    /// What is wrong, in the order of the text. There is at least one.
    pub fn reports(&self) -> &[Report] {
        &self.reports
    }
}

/// The same as `Display`, so that a failed `unwrap` can be read.
impl std::fmt::Debug for ParseError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.rendered)
    }
}

/// What was read, or the syntax error that ends the parse.
type Parsed<T> = Result<T, Box<Report>>;

struct Parser<'a> {
    cursor: Cursor<'a>,
    program: Program,
    map: SourceMap,
    errors: Errors,
    decls: Scope<'a, DeclId>,
    symbols: Scope<'a, Symbol>,
    /// The position of each field and variant.
    members: FxHashMap<DeclId, Scope<'a, u32>>,
    /// About how many values each function defines, so that its tables need not grow.
    value_counts: Vec<usize>,
    /// The type parameters of the item being read.
    type_params: Scope<'a, u32>,
    /// How many types or data literals are open.
    nesting: usize,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str) -> Self {
        Self {
            cursor: Cursor::new(text),
            program: Program::default(),
            map: SourceMap::default(),
            errors: Errors::default(),
            decls: Scope::new("type"),
            symbols: Scope::new("function or global"),
            members: FxHashMap::default(),
            type_params: Scope::new("type parameter"),
            value_counts: Vec::new(),
            nesting: 0,
        }
    }
}

impl<'a> AsMut<Cursor<'a>> for Parser<'a> {
    fn as_mut(&mut self) -> &mut Cursor<'a> {
        &mut self.cursor
    }
}
