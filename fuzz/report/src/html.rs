//! What every page is made of.

use std::fmt::{self, Display, Write};

/// Shows a value as text, in an element or a quoted attribute.
pub(crate) struct Text<T>(pub(crate) T);

impl<T: Display> Display for Text<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.to_string().chars().try_for_each(|c| match c {
            '<' | '>' | '&' | '"' | '\'' => write!(f, "&#{};", u32::from(c)),
            _ => f.write_char(c),
        })
    }
}

/// A whole page around `body`, which is HTML.
pub(crate) fn page(title: &str, body: &str) -> String {
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <meta http-equiv=\"Content-Security-Policy\" \
         content=\"default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n\
         <title>{title}</title>\n<style>\n{style}</style>\n<h1>{title}</h1>\n{body}\n\
         <footer>Proofload {version}</footer>\n<script>\n{script}</script>\n</html>\n",
        title = Text(title),
        style = include_str!("assets/page.css"),
        script = include_str!("assets/page.js"),
        version = env!("CARGO_PKG_VERSION"),
    )
}

/// A table with these headings, whose cells are HTML.
pub(crate) fn table<const N: usize>(
    headings: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> String {
    let row = |cells: [String; N]| format!("<tr><td>{}</tr>\n", cells.join("<td>"));
    let rows: String = rows.into_iter().map(row).collect();
    format!("<table>\n<tr><th>{}</tr>\n{rows}</table>\n", headings.join("<th>"))
}
