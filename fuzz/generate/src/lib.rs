//! Proofload's generator of well-formed programs.
//!
//! [`generate`] turns any bytes into a program that verifies and whose runs end. It composes small
//! *fragments* (a loop, a store, a call of a function invented on the spot) that nest freely and
//! feed on each other's values, with weights that are drawn anew for each program.
//!
//! ```
//! use arbitrary::Unstructured;
//! use proofload_generate::{Settings, bytes_for, generate};
//!
//! let settings = Settings::default();
//! let bytes = bytes_for(7, 0, &settings);
//! let generated = generate(&mut Unstructured::new(&bytes), &settings);
//! assert!(generated.program.runs().count() > 1);
//! ```

mod bodies;
mod budget;
mod composer;
mod dice;
mod endless;
mod feature;
mod flow;
mod fragments;
mod functions;
mod idiom;
mod literals;
mod mutate;
mod observe;
mod palette;
mod scope;
mod settings;
mod steps;
mod types;
mod values;

use arbitrary::Unstructured;
use proofload_ir::{Block, Program};
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

pub use feature::{Feature, UnknownFeature};
pub use idiom::Idiom;
pub use mutate::{crossover, mutate};
pub use settings::{Settings, Switch};

/// A program, and what went into it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Generated {
    /// The program, in source form. Only its endless runs have an expectation: `=> limit`.
    pub program: Program,
    /// Each use of a feature.
    pub uses: Vec<Use>,
}

/// A place where a feature is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Use {
    /// The feature.
    pub feature: Feature,
    /// The body, as a position in [`Program::definitions`].
    pub definition: usize,
    /// The block where the use begins.
    pub block: Block,
}

/// Makes a program from bytes. Any bytes will do: where they run out, or are zero, the simplest
/// choice is made. It takes at most [`Settings::input_len`] of them.
pub fn generate(input: &mut Unstructured<'_>, settings: &Settings) -> Generated {
    let bytes = input.bytes(input.len().min(settings.input_len())).unwrap_or_default();
    composer::Composer::new(bytes, settings).compose()
}

/// The input to [`generate`] for one case of a campaign. It is the same on every machine.
pub fn bytes_for(seed: u64, case: u64, settings: &Settings) -> Vec<u8> {
    let campaign = Xoshiro256PlusPlus::seed_from_u64(seed).next_u64();
    let mut bytes = vec![0; settings.input_len()];
    Xoshiro256PlusPlus::seed_from_u64(campaign ^ case).fill_bytes(&mut bytes);
    bytes
}
