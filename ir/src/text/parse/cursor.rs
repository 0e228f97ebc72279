//! The parser's place in the text, and the rules for line breaks and lists.

use super::Parsed;
use super::errors::unexpected;
use crate::text::Report;
use crate::text::lexer::{Span, Token, TokenKind};

#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    pub text: &'a str,
    /// The next token to be read.
    pub token: Token<'a>,
    /// Where the last token that was read ends.
    read_to: usize,
    /// How many brackets are open inside which a line break means nothing.
    brackets: usize,
}

impl<'a> Cursor<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self::at(text, if text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 })
    }

    pub(super) fn at(text: &'a str, offset: usize) -> Self {
        Self { text, token: Token::at(text, offset), read_to: offset, brackets: 0 }
    }

    /// Reads a token.
    pub(super) fn advance(&mut self) -> Token<'a> {
        let token = self.token;
        self.read_to = token.span.end();
        self.token = Token::at(self.text, self.read_to);
        if self.brackets > 0 || token.text == "," {
            self.skip_blank_lines();
        }
        token
    }

    pub(super) fn skip_blank_lines(&mut self) {
        while self.token.kind == TokenKind::LineBreak {
            self.token = Token::at(self.text, self.token.span.end());
        }
    }

    /// Where the next token starts.
    pub(super) fn offset(&self) -> usize {
        self.token.span.start()
    }

    /// All that was read since `start`.
    pub(super) fn since(&self, start: usize) -> Span {
        Span::new(start, self.read_to)
    }

    #[inline]
    pub(super) fn is(&self, text: &str) -> bool {
        self.token.text == text
    }

    pub(super) fn is_at_line_end(&self) -> bool {
        matches!(self.token.kind, TokenKind::LineBreak | TokenKind::End)
    }

    /// Reads the next token if it is `text`.
    #[inline]
    pub(super) fn eat(&mut self, text: &str) -> bool {
        let found = self.is(text);
        if found {
            self.advance();
        }
        found
    }

    #[inline]
    pub(super) fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    /// Reads a token of this kind, which an error would call `what`.
    pub(super) fn take(&mut self, kind: TokenKind, what: &str) -> Parsed<Token<'a>> {
        if self.token.kind == kind { Ok(self.advance()) } else { Err(self.expected(what)) }
    }

    /// Reads the name of a block, field, variant or type.
    pub(super) fn name(&mut self, what: &str) -> Parsed<Token<'a>> {
        if self.is("_") { Err(self.expected(what)) } else { self.take(TokenKind::Word, what) }
    }

    /// Reads the end of a line, and any blank lines after it.
    pub(super) fn end_line(&mut self) -> Parsed<()> {
        if !self.is_at_line_end() {
            return Err(self.expected("the end of the line"));
        }
        self.skip_blank_lines();
        Ok(())
    }

    /// The error for a next token that is not `what`.
    #[cold]
    pub(super) fn expected(&self, what: &str) -> Box<Report> {
        let mut rest = *self;
        rest.skip_blank_lines();
        if rest.token.kind == TokenKind::End {
            let span = Span::new(self.read_to, self.read_to);
            return unexpected(Token { span, ..rest.token }, what);
        }
        unexpected(self.token, what)
    }
}

/// Reads items between a pair of brackets, with commas between them and perhaps after the last.
pub(super) fn list<'a, P: AsMut<Cursor<'a>>, T>(
    parser: &mut P,
    [open, close]: [&str; 2],
    mut item: impl FnMut(&mut P) -> Parsed<T>,
) -> Parsed<Vec<T>> {
    let spans_lines = usize::from(open != "<");
    parser.as_mut().brackets += spans_lines;
    parser.as_mut().expect(open)?;
    let mut items = Vec::new();
    while !parser.as_mut().is(close) || (open == "<" && items.is_empty()) {
        items.push(item(parser)?);
        let cursor = parser.as_mut();
        if !cursor.eat(",") && !cursor.is(close) {
            return Err(cursor.expected(&format!("`,` or `{close}`")));
        }
    }
    parser.as_mut().brackets -= spans_lines;
    parser.as_mut().advance();
    Ok(items)
}

pub(super) const PARENS: [&str; 2] = ["(", ")"];
pub(super) const ANGLES: [&str; 2] = ["<", ">"];
