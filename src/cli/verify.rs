//! `proofload verify`.

use std::path::PathBuf;

use super::input::{self, IllFormed};
use super::{Result, Status, output};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  proofload verify corpus/semantics program.pir")]
pub(super) struct Args {
    /// Files, folders of them, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
}

impl Args {
    pub(super) fn run(self) -> Result {
        let verify = |path: &PathBuf| match input::load(path) {
            Ok(subject) => {
                super::flags::recorded_config(path, &subject);
                Status::Clean
            }
            Err(error) if error.is::<IllFormed>() => {
                note!("{error}\n");
                Status::Found
            }
            Err(error) => output::complain(&*error),
        };
        let statuses: Vec<_> = input::files(&self.paths)?.iter().map(verify).collect();
        let sound = statuses.iter().filter(|&&status| status == Status::Clean).count();
        say!("{sound} well formed, {} not", statuses.len() - sound);
        Ok(statuses.into_iter().max().unwrap_or(Status::Clean))
    }
}
