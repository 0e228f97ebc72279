//! Differential fuzzing and verification for optimizing compilers.
//!
//! Proofload generates programs in a typed SSA language, runs them optimized on the CPU, and checks
//! them against an unoptimized interpreter. This crate is the whole of its public library; the
//! `proofload-*` crates behind it are its parts, and may change in any release.
//!
//! # Embedding the engine
//!
//! ```
//! use proofload::engine::{Engine, Options};
//! use proofload::ir::{Exit, Limits};
//!
//! let program = proofload::load(
//!     "func @double(%x: i64) -> i64 {
//!      entry:
//!        %twice: i64 = checked_add %x, %x
//!        return %twice
//!      }",
//! )?;
//! let double = program.find_func("double").unwrap();
//! let mut engine = Engine::new(&program, Options::default())?;
//!
//! let execution = engine.run(double.into(), &[21_i64.into()], &Limits::default())?;
//! assert_eq!(execution.outcome.exit, Exit::Return(42_i64.into()));
//! let execution = engine.run(double.into(), &[i64::MAX.into()], &Limits::default())?;
//! assert_eq!(execution.outcome.exit, Exit::Trap("overflow".into()));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Features
//!
//! | Feature | Adds |
//! |---|---|
//! | `cli` (default) | The `proofload` command, and `fuzz`. |
//! | `fuzz` | The module `fuzz`: campaigns and properties, for the engine or for a pass of your own. |
//! | `proptest`, `quickcheck` | That crate's `Arbitrary` for `fuzz::Input`, and `fuzz`. |
//! | `z3` | The solver, behind `prove`. |

mod load;

pub use load::{LoadError, load};
pub use proofload_verifier::{Verified, verify};

/// The language: programs, how to build them, and their text.
pub mod ir {
    pub use proofload_ir::{
        Arg, Attributes, BinaryOp, Block, BlockData, Body, Builder, Callee, CastOp, Code,
        ConfigLine, Constant, Control, Data, DeclId, DeclKind, Diagnostic, Edge, Exit, Expectation,
        FnType, Form, FuncId, Function, Global, GlobalId, Inlining, Inst, InstData, Item, Kind,
        Limits, Location, Member, Name, Op, Outcome, Part, Place, Program, Run, Scalar, ScalarType,
        Signature, Slot, Step, Terminator, Type, TypeDecl, TypeKind, TypeList, Types, UnaryOp,
        Value, ValueDef, analysis, text, trap,
    };
}

/// Optimizing programs, compiling them to machine code, and running that.
pub mod engine {
    pub use proofload_engine::{
        Closure, Codegen, CodegenLevel, Collector, Engine, Error, Execution, Options,
        RegisterAllocator, Snapshot, Stats, Totals,
    };
}

/// The reference interpreter, which says what a program means.
pub mod interp {
    pub use proofload_interp::{Execution, Interpreter, Misuse};
}

/// Choosing the optimizer's passes, watching them, and writing one.
pub mod opt {
    pub use proofload_opt::{
        CacheMode, Context, Level, Observer, Options, PASSES, Pass, PassEvent, Rewrite, Site,
        Stopped,
    };
}

/// Fuzzing the engine, or a pass of your own, from a test or a program.
///
/// ```no_run
/// use proofload::fuzz::{Campaign, Harness};
/// use proofload::ir::Function;
/// use proofload::opt::{Context, Pass};
///
/// fn my_pass(function: &mut Function, cx: &mut Context) { /* … */ }
///
/// let harness = Harness::with_pass(Pass::new("my-pass", my_pass));
/// let mut campaign = Campaign::new(1);
/// campaign.cases = Some(1000);
/// assert_eq!(campaign.run(&harness)?.findings, []);
/// # Ok::<(), proofload::fuzz::Error>(())
/// ```
#[cfg(feature = "fuzz")]
pub mod fuzz {
    pub use proofload_campaign::{
        Campaign, Error, Finding, Group, Harness, Input, Property, Shard, Summary, Violation,
    };
    pub use proofload_faults::Fault;
    pub use proofload_oracle::{Case, Failure, Recipe, Stages, Tally, Totals, config_line};
}
