//! The text format: from bytes to a [`Program`](crate::Program) and back, with diagnostics.
//!
//! ```
//! use proofload_ir::Program;
//!
//! let program: Program = "func @one() -> i64 {\nentry:\n  return 0x1\n}".parse()?;
//! assert!(program.to_string().contains("  return 1\n"));
//! # Ok::<(), proofload_ir::text::ParseError>(())
//! ```
//!
//! The parser refuses bad syntax, unknown and duplicate names, and whatever the tables cannot
//! represent. Every other rule is the verifier's.

mod decode;
mod lexer;
mod literal;
mod parse;
mod print;
mod report;
mod source_map;

pub use decode::{DecodeError, decode};
pub use parse::{ParseError, parse};
pub use print::{Printable, explain, explain_in};
pub use report::{Label, Report};
pub use source_map::SourceMap;

/// The version of the format that this release reads and writes.
pub const VERSION: u32 = 1;

/// The size of the largest file, in bytes.
pub const MAX_FILE_SIZE: usize = 256 << 20;

/// How deep a type or a data literal may nest as written.
pub const MAX_NESTING: usize = 1000;
