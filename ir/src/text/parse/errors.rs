//! The wording of the parser's errors.

use super::code::opcode_names;
use crate::Code;
use crate::text::Report;
use crate::text::lexer::{Span, Token, TokenKind};
use crate::text::report::shorten;

/// More errors than this help nobody, and each one costs a search for a suggestion.
const MOST_ERRORS: usize = 20;

/// The longest name that is quoted whole, or compared with others.
const LONGEST_NAME: usize = 60;

const KEYWORDS: &str = "version lowered config struct enum class global func coro gen inline \
    noinline nospecialize throws yields receives slot run redefine emits limit true false inf nan \
    inf_f32 nan_f32 undef jump branch switch match return throw try trap yield resume";

/// Words from other languages, and what this one has in their place.
const FOREIGN_WORDS: &[(&str, &str)] = &[
    ("ret", "write `return`"),
    ("br goto brif jmp", "write `jump`, or `branch` with a condition"),
    ("div rem mod", "write `sdiv`, `udiv`, `srem` or `urem`; for floats, `fdiv`"),
    ("lt le gt ge icmp", "a comparison is `eq`, `ne`, or signed or unsigned, as `slt` and `ult`"),
    ("phi", "a block takes parameters, as in `next(%x: i64):`, and each edge passes arguments"),
    ("const iconst", "a literal may stand wherever an operand does"),
    ("fn def define function", "a function starts with `func`"),
    ("int long u8 u16 u32 u64", "integers are `i8`, `i16`, `i32` and `i64`, and have no sign"),
    ("float double", "floats are `f32` and `f64`"),
    ("i1", "write `bool`"),
    ("void", "write `()`"),
];

/// The errors that do not stop the parser.
#[derive(Default)]
pub(super) struct Errors(Vec<Report>);

impl Errors {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn in_text_order(mut self) -> Vec<Report> {
        self.0.sort_by_key(|report| report.labels.first().map(|label| label.span.start));
        self.0
    }

    pub(super) fn add(&mut self, report: impl FnOnce() -> Report) {
        if self.0.len() < MOST_ERRORS {
            self.0.push(report());
        }
    }

    pub(super) fn at(&mut self, span: Span, code: Code, message: impl AsRef<str>) {
        self.add(|| Report::new(code, message).label(span, ""));
    }

    /// `token` names no `what`. It may be a slip for one of `known`.
    pub(super) fn unknown<'a>(
        &mut self,
        what: &str,
        token: Token<'_>,
        known: impl Iterator<Item = &'a str>,
    ) {
        self.add(|| {
            let message = format!("there is no {what} {}", quote(token.text));
            let hint = translate(token).filter(|_| what == "type");
            Report::new(Code::UnknownName, message)
                .label(token.span, hint.unwrap_or_else(|| suggest(token, known)))
        });
    }
}

pub(super) fn syntax(span: Span, message: impl AsRef<str>, hint: &str) -> Box<Report> {
    Box::new(Report::new(Code::Syntax, message).label(span, hint))
}

/// The error for finding `token` where `what` should be.
pub(super) fn unexpected(token: Token<'_>, what: &str) -> Box<Report> {
    let (found, hint) = match token.kind {
        TokenKind::End => ("the end of the file".into(), "was the file cut short?".into()),
        TokenKind::LineBreak => ("the end of the line".into(), String::new()),
        TokenKind::Stray => describe_stray(token.text.chars().next().unwrap_or_default()),
        TokenKind::Word => {
            let slip = || suggest(token, KEYWORDS.split(' ').chain(opcode_names()));
            (quote(token.text), translate(token).unwrap_or_else(slip))
        }
        _ => (quote(token.text), String::new()),
    };
    syntax(token.span, format!("expected {what}, found {found}"), &hint)
}

/// What to call a character, and what to do about it. Most come from a word processor or web page.
fn describe_stray(stray: char) -> (String, String) {
    let (name, hint) = match stray {
        '\u{a0}' | '\u{2007}' | '\u{202f}' => ("a non-breaking space", "write a plain space"),
        '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' => {
            ("an invisible character", "delete it")
        }
        '\u{2018}'..='\u{201f}' => ("a curly quote", "the language has no quotes"),
        '\u{2010}'..='\u{2015}' | '\u{2212}' => ("a typographic dash", "write `-`"),
        '%' | '$' | '@' => return (format!("`{stray}`"), "a name must follow at once".into()),
        '#' | ';' | '/' => return (format!("`{stray}`"), "a comment starts with `//`".into()),
        _ if stray.is_ascii_graphic() => return (format!("`{stray}`"), String::new()),
        _ if stray.is_control() => ("a control character", "delete it"),
        _ if stray.is_whitespace() => ("an unusual space", "write a plain space"),
        _ => ("a character that is not ASCII", "only a comment may hold it"),
    };
    (format!("{name} (U+{:04X})", u32::from(stray)), hint.into())
}

fn translate(token: Token<'_>) -> Option<String> {
    let row = FOREIGN_WORDS.iter().find(|row| row.0.split(' ').any(|word| word == token.text));
    row.map(|&(_, hint)| hint.into())
}

/// A hint at the one of `known` that `token` most likely means, or nothing.
fn suggest<'a>(token: Token<'_>, known: impl Iterator<Item = &'a str>) -> String {
    let name = token.name();
    if name.len() > LONGEST_NAME {
        return String::new();
    }
    let (folded, slips) = (name.to_ascii_lowercase(), (name.len() / 3).min(2));
    let closest = known
        .filter(|other| other.len().abs_diff(name.len()) <= slips)
        .map(|other| (strsim::osa_distance(&folded, &other.to_ascii_lowercase()), other))
        .min();
    match closest {
        Some((distance, other)) if distance <= slips && other != name => {
            let sigil = &token.text[..token.text.len() - name.len()];
            let why = if distance == 0 { " Letter case matters" } else { "" };
            format!("did you mean `{sigil}{other}`?{why}")
        }
        _ => String::new(),
    }
}

pub(super) fn quote(text: &str) -> String {
    format!("`{}`", shorten(text, LONGEST_NAME))
}
