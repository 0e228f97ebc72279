//! IR as HTML.

use std::time::Duration;

use similar::{ChangeTag, TextDiff};

use crate::html::Text;

/// After this long a diff settles for being correct rather than short.
const DIFF_TIME: Duration = Duration::from_millis(200);

/// `text`, with every name that has a sigil made clickable.
pub(crate) fn listing(text: &str) -> String {
    format!("<pre>{}</pre>", names(text))
}

/// `after`, with its new lines marked and the lines that `before` has lost shown among them.
pub(crate) fn changes(before: &str, after: &str) -> String {
    let diff = TextDiff::configure().timeout(DIFF_TIME).diff_lines(before, after);
    let lines = diff.iter_all_changes().map(|change| marked(change.tag(), change.value()));
    format!("<pre>{}</pre>", lines.collect::<String>())
}

/// Prose that may hold a unified diff, with the lines of that marked.
pub(crate) fn commentary(text: &str) -> String {
    let tag = |line: &str| match line.as_bytes() {
        [b'+', ..] => ChangeTag::Insert,
        [b'-', ..] => ChangeTag::Delete,
        _ => ChangeTag::Equal,
    };
    format!("<pre>{}</pre>", text.lines().map(|line| marked(tag(line), line)).collect::<String>())
}

fn marked(tag: ChangeTag, line: &str) -> String {
    let line = names(line.trim_end());
    match tag {
        ChangeTag::Equal => line + "\n",
        ChangeTag::Insert => format!("<ins>{line} </ins>"),
        ChangeTag::Delete => format!("<del>{line} </del>"),
    }
}

fn names(mut text: &str) -> String {
    let mut html = String::new();
    while let Some(start) = text.find(['%', '$', '@']) {
        let after = &text[start + 1..];
        let length = after.find(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '.');
        let end = start + 1 + length.unwrap_or(after.len());
        let (plain, name) = (Text(&text[..start]), Text(&text[start..end]));
        html += &format!("{plain}<span data-name=\"{name}\">{name}</span>");
        text = &text[end..];
    }
    html + &Text(text).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_in_a_listing_stays_text() {
        let html = changes("a\n", "%x<script>\"\n");
        assert!(html.contains("<del>a </del>") && html.contains("data-name=\"%x\""), "{html}");
        assert!(!html.contains("<script>"), "{html}");
    }
}
