//! The stack that a run takes place on.

use std::cell::Cell;
use std::io;

use corosensei::stack::StackPointer;
use memmap2::{MmapMut, MmapOptions};
use proofload_ir::Limits;

/// Room for the helpers, the collector among them, below the deepest compiled frame.
const HELPER_ROOM: usize = 256 << 10;
/// The smallest frame: a return address and a frame pointer.
const SMALLEST_FRAME: usize = 16;
/// Each activation may take this much without drawing on the heap's limit.
const FREE_FRAME: u64 = 512;
/// A mapping of which more than this was touched goes back to the system.
pub(crate) const RESIDENT_LIMIT: usize = 32 << 20;

thread_local! {
    static SPARE: Cell<Option<MmapMut>> = const { Cell::new(None) };
}

/// Reserves `size` bytes of addresses, or as much of that as the system allows.
pub(crate) fn reserve(mut size: usize) -> io::Result<MmapMut> {
    loop {
        match MmapOptions::new().len(size).no_reserve_swap().map_anon() {
            Err(_) if size > RESIDENT_LIMIT => size = (size / 2).next_multiple_of(1 << 20),
            result => return result,
        }
    }
}

/// The memory of a stack. The thread keeps one for its next run.
pub(crate) struct Stack {
    memory: MmapMut,
    size: usize,
}

impl Stack {
    pub(crate) fn new(limits: &Limits) -> io::Result<Self> {
        let size = limits.depth.saturating_mul(FREE_FRAME).saturating_add(limits.heap);
        let size = (size.clamp(8 << 20, 32 << 30) as usize).next_multiple_of(1 << 20);
        let memory = match SPARE.take() {
            Some(memory) if memory.len() >= size => memory,
            _ => reserve(size)?,
        };
        Ok(Self { size: size.min(memory.len()), memory })
    }

    pub(crate) fn gauge(&self, limits: &Limits) -> Gauge {
        let top = self.memory.as_ptr_range().end.expose_provenance();
        let depth = usize::try_from(limits.depth).unwrap_or(usize::MAX);
        let mut gauge = Gauge { top, bottom: top - self.size, mark: top, depth };
        gauge.lower_mark(top, 0);
        gauge
    }

    /// Keeps the memory for the next run, unless this one may have touched much of it.
    pub(crate) fn recycle(self, touched: usize) {
        #[cfg(address_sanitizer)]
        self.unpoison(touched + HELPER_ROOM);
        if touched <= RESIDENT_LIMIT {
            SPARE.set(Some(self.memory));
        }
    }

    /// A helper that stops a run never returns, so AddressSanitizer goes on guarding its locals.
    /// This clears the top `size` bytes; corosensei's own support would clear the whole mapping.
    #[cfg(address_sanitizer)]
    fn unpoison(&self, size: usize) {
        unsafe extern "C" {
            fn __asan_unpoison_memory_region(start: *const u8, size: usize);
        }
        let top = &self.memory[self.memory.len().saturating_sub(size)..];
        // SAFETY: the range is mapped, and no frame in it is live.
        unsafe { __asan_unpoison_memory_region(top.as_ptr(), top.len()) }
    }
}

// SAFETY: the range is mapped, writable and aligned to pages. In place of a guard page, compiled
// code checks the stack pointer against `Gauge::limit`, and the helpers do not recurse.
unsafe impl corosensei::stack::Stack for Stack {
    fn base(&self) -> StackPointer {
        StackPointer::new(self.memory.as_ptr_range().end.addr()).expect("a mapping is not at null")
    }

    fn limit(&self) -> StackPointer {
        StackPointer::new(self.base().get() - self.size).expect("a mapping is not at null")
    }
}

/// Bounds the depth of a run without counting calls. Code only compares the stack pointer with a
/// mark; when it passes the mark, the frames are counted and the mark is lowered.
#[derive(Debug, Default)]
pub(crate) struct Gauge {
    top: usize,
    bottom: usize,
    mark: usize,
    depth: usize,
}

impl Gauge {
    /// The lowest stack pointer at which code may go on without asking.
    pub(crate) fn limit(&self, largest_frame: usize) -> usize {
        self.mark.max(self.floor(largest_frame))
    }

    /// Whether any function may be called from `pointer`.
    pub(crate) fn has_room(&self, pointer: usize, largest_frame: usize) -> bool {
        pointer >= self.floor(largest_frame)
    }

    /// A function makes its frame before it checks, and one that calls nothing never checks.
    fn floor(&self, largest_frame: usize) -> usize {
        self.bottom + HELPER_ROOM + largest_frame
    }

    /// Lets the stack grow past `pointer`, where it holds `frames` activations, if that is within
    /// the limit. It grows by a part of its size at least, so counting takes linear time.
    pub(crate) fn lower_mark(&mut self, pointer: usize, frames: usize) -> bool {
        let Some(left) = self.depth.checked_sub(frames) else { return false };
        let certain = left.saturating_mul(SMALLEST_FRAME).min(RESIDENT_LIMIT / 8);
        self.mark = pointer.saturating_sub(certain.max((self.top - pointer) / 4));
        true
    }

    /// A bound on how much of the stack has been used.
    pub(crate) fn touched(&self, largest_frame: usize) -> usize {
        self.top - self.mark + largest_frame
    }
}
