//! Diagnostics that point into a text, and how they look.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use super::lexer::{Span, line_end};
use crate::Code;

/// How many bytes of a long line are shown before a span's start, and after it.
const CONTEXT: (usize, usize) = (50, 70);

/// The most bytes of a message that are kept. Only a huge name or type makes a longer one.
const LONGEST_MESSAGE: usize = 400;

/// A broken rule of the language, at its place in a text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// Which rule.
    pub code: Code,
    /// What is wrong, in a line.
    pub message: String,
    /// Where. The first is the fault itself.
    pub labels: Vec<Label>,
}

/// A place in a text, with a few words on its part in a [`Report`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Label {
    /// The bytes that it points at.
    pub span: Range<usize>,
    /// What it says, which may be nothing.
    pub message: String,
}

impl Report {
    pub(super) fn new(code: Code, message: impl AsRef<str>) -> Self {
        Self { code, message: shorten(message.as_ref(), LONGEST_MESSAGE), labels: Vec::new() }
    }

    pub(super) fn label(mut self, span: Span, message: impl AsRef<str>) -> Self {
        let message = shorten(message.as_ref(), LONGEST_MESSAGE);
        self.labels.push(Label { span: span.range(), message });
        self
    }

    /// The line and the column of the fault in `text`, both counted from 1.
    pub fn position(&self, text: &str) -> Option<(usize, usize)> {
        let excerpt = Excerpt::new(text, &self.labels.first()?.span);
        Some((excerpt.line, excerpt.column))
    }

    /// The code and the message, `path:line:column`, and an excerpt of `text` for each label.
    /// Long lines are cut and control characters replaced, so it is safe to show in a terminal.
    pub fn render(&self, path: &str, text: &str, color: bool) -> String {
        let title = Level::ERROR.primary_title(printable(&self.message)).id(self.code.name());
        let path = printable(path);
        let excerpts: Vec<_> = self.labels.iter().map(|l| Excerpt::new(text, &l.span)).collect();
        let snippets =
            self.labels.iter().zip(&excerpts).enumerate().map(|(index, (label, excerpt))| {
                let kind =
                    if index == 0 { AnnotationKind::Primary } else { AnnotationKind::Context };
                let message = (!label.message.is_empty()).then(|| printable(&label.message));
                let snippet = Snippet::source(&excerpt.shown).path(&path).line_start(excerpt.line);
                snippet.annotation(kind.span(excerpt.marked.clone()).label(message))
            });
        let renderer = if color { Renderer::styled() } else { Renderer::plain() };
        let rendered = renderer.term_width(4 * LONGEST_MESSAGE).render(&[title.elements(snippets)]);
        excerpts.iter().fold(rendered, |rendered, excerpt| excerpt.mend_column(&rendered, &path))
    }
}

/// The part of one line that is shown for a span.
struct Excerpt {
    line: usize,
    column: usize,
    shown: String,
    /// The bytes of `shown` that the span covers.
    marked: Range<usize>,
}

impl Excerpt {
    fn new(text: &str, span: &Range<usize>) -> Self {
        let start = text.floor_char_boundary(span.start);
        let first = text[..start].rfind(['\n', '\r']).map_or(0, |at| at + 1);
        let last = line_end(text, start);
        let (from, to) = if last - first <= CONTEXT.0 + CONTEXT.1 {
            (first, last)
        } else {
            let from = text.floor_char_boundary(start.saturating_sub(CONTEXT.0));
            (from.max(first), text.floor_char_boundary(start + CONTEXT.1).min(last))
        };
        let end = text.floor_char_boundary(span.end).clamp(start, to);
        let ellipsis = |cut| if cut { "..." } else { "" };
        let before = ellipsis(from > first).to_owned() + &printable(&text[from..start]);
        let (inside, after) = (printable(&text[start..end]), printable(&text[end..to]));
        Self {
            line: 1 + count_line_breaks(&text.as_bytes()[..first]),
            column: 1 + text[first..start].trim_start_matches('\u{feff}').chars().count(),
            marked: before.len()..before.len() + inside.len(),
            shown: format!("{before}{inside}{after}{}", ellipsis(to < last)),
        }
    }

    /// The renderer counts columns in what it is shown, which may be the end of a long line.
    fn mend_column(&self, rendered: &str, path: &str) -> String {
        let place = |column| format!("{path}:{}:{column}\n", self.line);
        let counted = 1 + self.shown[..self.marked.start].chars().count();
        rendered.replacen(&place(counted), &place(self.column), 1)
    }
}

fn count_line_breaks(bytes: &[u8]) -> usize {
    let ends_line = |&(at, &byte): &(usize, &u8)| {
        byte == b'\n' || (byte == b'\r' && bytes.get(at + 1) != Some(&b'\n'))
    };
    bytes.iter().enumerate().filter(ends_line).count()
}

/// `text` with a mark in place of whatever a terminal would obey rather than show.
fn printable(text: &str) -> String {
    let is_obeyed = |c: char| {
        (c.is_control() && c != '\t')
            || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    text.replace(is_obeyed, "\u{fffd}")
}

/// `text`, without its middle if it has more than `limit` bytes.
pub(super) fn shorten(text: &str, limit: usize) -> String {
    if text.len() <= limit {
        return text.to_owned();
    }
    let head = &text[..text.floor_char_boundary(limit / 2)];
    format!("{head}...{}", &text[text.ceil_char_boundary(text.len() - limit / 2)..])
}
