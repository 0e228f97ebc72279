//! Splitting text into tokens. The lexer has no state and never fails: the parser asks for the
//! token at an offset, and complains about one that it did not expect.

use std::ops::Range;

/// A range of bytes in a text of at most [`MAX_FILE_SIZE`](super::MAX_FILE_SIZE).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Span {
    start: u32,
    end: u32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub kind: TokenKind,
    /// As written, with any sigil.
    pub text: &'a str,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TokenKind {
    /// A name without a sigil. No word is reserved everywhere.
    Word,
    /// Whatever starts with a digit or a minus sign.
    Number,
    /// `%name`.
    Value,
    /// `$name`.
    Slot,
    /// `@name`.
    Symbol,
    Punctuation,
    LineBreak,
    /// A character that starts no token.
    Stray,
    End,
}

impl<'a> Token<'a> {
    /// The first token of `text` that starts at or after `offset`.
    #[inline]
    pub(super) fn at(text: &'a str, offset: usize) -> Self {
        let bytes = text.as_bytes();
        let mut start = skip(bytes, offset, |byte| byte == b' ' || byte == b'\t');
        if bytes[start..].starts_with(b"//") {
            start = line_end(text, start);
        }
        let name_end = || skip(bytes, start + 1, is_name_byte);
        let (kind, end) = match bytes[start..] {
            [] => (TokenKind::End, start),
            [b'\n' | b'\r', ..] => (TokenKind::LineBreak, start + 1),
            [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => (TokenKind::Word, name_end()),
            [b'%', next, ..] if starts_sigil_name(next) => (TokenKind::Value, name_end()),
            [b'$', next, ..] if starts_sigil_name(next) => (TokenKind::Slot, name_end()),
            [b'@', next, ..] if starts_sigil_name(next) => (TokenKind::Symbol, name_end()),
            [b'-' | b'=', b'>', ..] => (TokenKind::Punctuation, start + 2),
            [b'0'..=b'9' | b'-', ..] => (TokenKind::Number, number_end(bytes, name_end())),
            [b'(' | b')' | b'[' | b']' | b'{' | b'}' | b'<' | b'>', ..]
            | [b',' | b':' | b'=' | b'&', ..] => (TokenKind::Punctuation, start + 1),
            _ => (TokenKind::Stray, text.ceil_char_boundary(start + 1)),
        };
        Self { kind, text: &text[start..end], span: Span::new(start, end) }
    }

    /// The text without its sigil.
    pub(super) fn name(self) -> &'a str {
        match self.kind {
            TokenKind::Value | TokenKind::Slot | TokenKind::Symbol => &self.text[1..],
            _ => self.text,
        }
    }
}

impl Span {
    pub(super) fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    pub(super) fn start(self) -> usize {
        self.start as usize
    }

    pub(super) fn end(self) -> usize {
        self.end as usize
    }

    pub(super) fn range(self) -> Range<usize> {
        self.start()..self.end()
    }
}

/// Where the line that holds `offset` ends, before its line break.
pub(super) fn line_end(text: &str, offset: usize) -> usize {
    skip(text.as_bytes(), offset, |byte| byte != b'\n' && byte != b'\r')
}

pub(super) fn is_name_byte(byte: u8) -> bool {
    starts_sigil_name(byte) || byte == b'.'
}

pub(super) fn starts_sigil_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// Takes in the rest of an exponent whose sign stands at `end`.
fn number_end(bytes: &[u8], end: usize) -> usize {
    match bytes[end - 1..] {
        [b'e' | b'E', b'+' | b'-', ..] => skip(bytes, end + 1, is_name_byte),
        _ => end,
    }
}

#[inline]
fn skip(bytes: &[u8], from: usize, skipped: impl Fn(u8) -> bool) -> usize {
    bytes[from..].iter().position(|&byte| !skipped(byte)).map_or(bytes.len(), |count| from + count)
}
