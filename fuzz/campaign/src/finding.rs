//! A finding as a text file: a comment that says what went wrong, then the program that shows it.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use proofload_oracle::{Failure, Outside};

use crate::Group;

/// What the comment's line with the signature begins with. `--known` reads it back.
const SIGNATURE_PREFIX: &str = "// signature: ";

/// A failure, and a program that replays it without the generator.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding {
    /// What went wrong.
    pub failure: Failure,
    /// The program's text, with its `config` lines and expectations.
    pub program: String,
    /// Where it came from, and anything else worth a line of the comment.
    pub notes: Vec<String>,
}

impl Finding {
    /// A finding with no notes.
    pub fn new(failure: Failure, program: String) -> Self {
        Self { failure, program, notes: Vec::new() }
    }

    /// The text of the file, which is to be saved at `path`.
    pub fn to_file(&self, path: &Path, outside: Option<&Outside>) -> String {
        let mut text = format!("{SIGNATURE_PREFIX}{}\n//\n", printable(&self.failure.signature()));
        let version = format!("found by: Proofload {}", env!("CARGO_PKG_VERSION"));
        // A command is the user's to give: a file never holds one.
        let placeholder = Outside::Command("COMMAND".into());
        let outside =
            outside.map(|it| if let Outside::Command(_) = it { &placeholder } else { it });
        let replay = format!("replay: {}", Self::replay_command(path, outside));
        let paragraphs = [self.failure.message.trim_end(), ""].into_iter();
        for paragraph in
            paragraphs.chain(self.notes.iter().map(String::as_str)).chain([&*version, &replay])
        {
            for line in paragraph.split('\n') {
                let _ = writeln!(text, "{}", format!("// {}", printable(line)).trim_end());
            }
        }
        text + "\n" + &self.program
    }

    /// The shell command that replays the finding at `path`.
    pub fn replay_command(path: &Path, outside: Option<&Outside>) -> String {
        let quote = |word: &str| shlex::try_quote(word).unwrap_or_default().into_owned();
        let path = path.to_string_lossy();
        let path = quote(&if path.starts_with('-') { format!("./{path}") } else { path.into() });
        match outside {
            Some(Outside::Command(command)) => {
                format!("proofload check {path} --pass-command {}", quote(command))
            }
            Some(outside) => {
                format!("`Property::replay` on {path}, with the pass `{}`", outside.name())
            }
            None => format!("proofload check {path}"),
        }
    }
}

/// The signature in the opening comment of a finding's text.
pub(crate) fn signature_of(text: &str) -> Option<&str> {
    note_in(text, SIGNATURE_PREFIX)
}

/// The note that says where a campaign's case came from.
pub(crate) fn origin(case: u64, seed: u64) -> String {
    format!("case: {case} of seed {seed}")
}

/// The group that the finding at `path` makes alone, and its seed, as far as its `text` tells.
pub(crate) fn group_of(text: &str, path: PathBuf) -> Option<(Group, u64)> {
    let signature = signature_of(text)?;
    let (case, seed) = note_in(text, "// case: ").and_then(|it| it.split_once(" of seed ")).unzip();
    let number = |digits: Option<&str>| digits.and_then(|it| it.parse().ok()).unwrap_or(0);
    let mut parts = signature.split(':').map(String::from);
    let group = Group {
        signature: signature.into(),
        oracle: parts.next()?,
        pass: parts.next(),
        message: "No record tells of it; its file says what went wrong.".into(),
        count: 1,
        first_case: number(case),
        original: path,
        ..Group::default()
    };
    Some((group, number(seed)))
}

fn note_in<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let mut comment = text.lines().take_while(|line| line.starts_with("//"));
    comment.find_map(|line| line.strip_prefix(prefix)).map(str::trim)
}

/// `line` with nothing in it that could end a comment.
fn printable(line: &str) -> String {
    line.replace(|c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}'), " ")
}
