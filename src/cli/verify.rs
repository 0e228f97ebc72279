//! `proofload verify`.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::input::{self, Complaint, IllFormed};
use super::{Result, Status, flags, output};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  proofload verify corpus/semantics program.pir")]
pub(super) struct Args {
    /// Files, folders of them, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Results {
    files: Vec<Row>,
}

#[derive(Serialize)]
struct Row {
    path: String,
    errors: Vec<Complaint>,
}

impl Args {
    pub(super) fn run(self) -> Result {
        let (mut files, mut status) = (Vec::new(), Status::Clean);
        for path in input::files(&self.paths)? {
            let (verdict, errors) = verify(&path);
            status = status.max(verdict);
            files.push(Row { path: input::name(&path), errors });
        }
        if self.json {
            output::json(&Results { files });
        } else {
            let sound = files.iter().filter(|row| row.errors.is_empty()).count();
            say!("{sound} well formed, {} not", files.len() - sound);
        }
        Ok(status)
    }
}

fn verify(path: &Path) -> (Status, Vec<Complaint>) {
    let error = match input::load(path) {
        Ok(subject) => {
            flags::recorded_config(path, &subject);
            return (Status::Clean, Vec::new());
        }
        Err(error) => error,
    };
    if let Some(ill_formed) = error.downcast_ref::<IllFormed>() {
        note!(
            "{ill_formed}
"
        );
        return (Status::Found, ill_formed.errors.clone());
    }
    let complaint = Complaint { message: error.to_string(), ..Complaint::default() };
    (output::complain(&*error), vec![complaint])
}
