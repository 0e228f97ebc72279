//! Why a campaign could not do its job.

use std::io;
use std::path::{Path, PathBuf};

/// A reason to give up that is no fault of the code under test.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file or folder could not be read or written.
    #[error("{}: {source}", path.display())]
    File {
        /// Which one.
        path: PathBuf,
        /// What the system said.
        source: io::Error,
    },
    /// No worker could be started.
    #[error("cannot start a worker: {0}")]
    Worker(String),
    /// A check could not be carried out.
    #[error("{0}")]
    Check(String),
}

impl Error {
    /// Makes an error about `path`, for `map_err`.
    pub fn at(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::File { path: path.into(), source }
    }
}
