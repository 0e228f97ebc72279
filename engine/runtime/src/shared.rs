//! Memory that compiled code reaches by its absolute address. All of it is behind an `Rc`, so that
//! it never moves, and in `Cell`s, since it changes behind Rust's back.

use std::cell::Cell;
use std::rc::Rc;

use crate::WORD;

/// The state of a run that compiled code reads and writes in line.
#[derive(Debug, Default)]
#[repr(C)]
pub struct Registers {
    /// A function that finds the stack pointer below this must call [`poll`](crate::helpers::poll).
    pub stack_limit: Cell<usize>,
    /// The steps that are left. The run must stop once this is negative.
    pub fuel: Cell<i64>,
    /// The frame pointer of the code that called the run's first function.
    pub base_frame: Cell<usize>,
    /// What the run has done so far, if the code counts.
    pub stats: Cell<Stats>,
}

/// What a run did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[repr(C)]
pub struct Stats {
    /// Allocations on the heap, of any kind.
    pub allocations: u64,
    /// Class objects and arrays made, on the heap or on the stack.
    pub objects: u64,
    /// Frames of coroutines and generators made, on the heap or on the stack.
    pub frames: u64,
    /// `call`s and `try`s of functions and closures. The run's own is not among them.
    pub calls: u64,
}

/// Free cells of one size, which compiled code takes by advancing `next`.
#[derive(Debug, Default)]
#[repr(C)]
pub struct Window {
    /// The first free cell.
    pub next: Cell<usize>,
    /// The end of the last one.
    pub end: Cell<usize>,
}

/// The way to a function's current code.
///
/// Closures and frames begin with the address of a link. So does a link, which therefore serves
/// as a closure that captures nothing.
#[derive(Debug)]
#[repr(C)]
pub struct Link {
    this: *const Self,
    /// The function's machine code, or a stub that asks for it.
    pub code: Cell<usize>,
    pub(crate) id: usize,
}

impl Link {
    /// A link to `code`. The runtime names it by `id` when it needs the function compiled.
    pub fn new(id: usize, code: usize) -> Rc<Self> {
        Rc::new_cyclic(|this| Self { this: this.as_ptr(), code: Cell::new(code), id })
    }

    /// Where the link is.
    pub fn address(&self) -> usize {
        self.this.expose_provenance()
    }
}

/// Bytes at a fixed address, aligned to a word. Clones share them.
#[derive(Clone, Debug)]
pub struct Buffer(Rc<[Cell<[u8; WORD]>]>);

impl Buffer {
    /// At least `size` bytes of zeros.
    pub fn new(size: usize) -> Self {
        Self(std::iter::repeat_n(Cell::default(), size.div_ceil(WORD)).collect())
    }

    /// Where the bytes are. They follow the `Rc`'s counts, which aligns them.
    pub fn address(&self) -> usize {
        self.0.as_ptr().expose_provenance()
    }

    /// A copy of the bytes.
    pub fn read(&self) -> Vec<u8> {
        self.0.iter().flat_map(Cell::get).collect()
    }

    /// Overwrites the first words with `bytes`, padded with zeros.
    pub fn write(&self, bytes: &[u8]) {
        for (word, bytes) in self.0.iter().zip(bytes.chunks(WORD)) {
            let mut padded = [0; WORD];
            padded[..bytes.len()].copy_from_slice(bytes);
            word.set(padded);
        }
    }
}
