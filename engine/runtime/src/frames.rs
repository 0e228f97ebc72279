//! Finding the references in the frames of compiled code, by following frame pointers.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::heap::Roots;
use crate::{References, WORD};

/// Where a compiled function keeps its references. A *position* numbers a place in its body.
#[derive(Debug, Default)]
pub struct FrameMap {
    /// The addresses of its machine code.
    pub code: Range<usize>,
    /// In order, the offset in the code at which each call ends, with the call's position. A call
    /// that cannot lead to a collection may be left out.
    pub calls: Vec<(u32, u32)>,
    /// The values that hold references.
    pub roots: Vec<Root>,
    /// The objects that live in the frame.
    pub objects: Vec<StackObject>,
    /// The size of the frame in bytes.
    pub size: usize,
}

/// A value in a frame that keeps objects alive over a stretch of the body.
#[derive(Debug)]
pub struct Root {
    /// The positions at which it is live.
    pub live: Range<u32>,
    /// How far below the frame pointer it starts.
    pub depth: u32,
    /// The references in it.
    pub references: References,
}

/// An object in a frame. Like one on the heap, it is traced only if something refers to it.
#[derive(Debug)]
pub struct StackObject {
    /// How far below the frame pointer it starts.
    pub depth: u32,
    /// Its size in bytes.
    pub size: u32,
    /// The references in it.
    pub references: References,
}

/// A position in a compiled function, which tells a helper where it was called from.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct Site(pub u64);

impl Site {
    /// The site at `position` in the function with the given [number](crate::Runtime::next_map).
    pub fn new(map: u32, position: u32) -> Self {
        Self(u64::from(map) << 32 | u64::from(position))
    }
}

/// The maps of all compiled functions.
#[derive(Debug, Default)]
pub(crate) struct FrameMaps {
    maps: Vec<FrameMap>,
    by_address: BTreeMap<usize, usize>,
    pub(crate) largest_frame: usize,
}

impl FrameMaps {
    pub(crate) fn len(&self) -> usize {
        self.maps.len()
    }

    pub(crate) fn push(&mut self, map: FrameMap) {
        self.largest_frame = self.largest_frame.max(map.size);
        if !map.roots.is_empty() || !map.objects.is_empty() {
            self.by_address.insert(map.code.start, self.maps.len());
        }
        self.maps.push(map);
    }

    /// Adds what the frames from `frame`, which stands at `site`, up to `base` hold to `roots`.
    ///
    /// # Safety
    ///
    /// As for [`frames`].
    pub(crate) unsafe fn scan(&self, frame: usize, site: Site, base: usize, roots: &mut Roots) {
        let mut place = Some((&self.maps[(site.0 >> 32) as usize], site.0 as u32));
        // SAFETY: the caller vouches for the chain.
        for (frame, return_address) in unsafe { frames(frame, base) } {
            roots.work += 1;
            if let Some((map, position)) = place {
                // SAFETY: `map` describes this frame, and a live root has been written.
                unsafe { map.scan(frame, position, roots) };
            }
            place = self.call_before(return_address);
        }
    }

    fn call_before(&self, return_address: usize) -> Option<(&FrameMap, u32)> {
        let map = &self.maps[*self.by_address.range(..return_address).next_back()?.1];
        if return_address > map.code.end {
            return None;
        }
        let offset = (return_address - map.code.start) as u32;
        let call = map.calls.partition_point(|&(end, _)| end < offset);
        Some((map, map.calls.get(call)?.1))
    }
}

impl FrameMap {
    /// # Safety
    ///
    /// `frame` is the frame pointer of an activation of this function, which is at `position`.
    unsafe fn scan(&self, frame: usize, position: u32, roots: &mut Roots) {
        roots.work += self.roots.len() + self.objects.len();
        for root in self.roots.iter().filter(|root| root.live.contains(&position)) {
            // SAFETY: the root lies in the frame.
            unsafe { roots.add(frame - root.depth as usize, &root.references) };
        }
        for object in &self.objects {
            let start = frame - object.depth as usize;
            roots.objects.push((start..start + object.size as usize, object.references.clone()));
        }
    }
}

/// The frame pointer and return address of each activation from `frame` up to `base`.
///
/// # Safety
///
/// `frame` is the frame pointer of running compiled code, and `base` that of one of its callers,
/// with only compiled code between them. The frames outlive the iterator.
pub(crate) unsafe fn frames(mut frame: usize, base: usize) -> impl Iterator<Item = (usize, usize)> {
    std::iter::from_fn(move || {
        (frame != base).then(|| {
            // SAFETY: a frame pointer points at the caller's, with the return address above it.
            let (caller, return_address) = unsafe { (read_word(frame), read_word(frame + WORD)) };
            (std::mem::replace(&mut frame, caller), return_address)
        })
    })
}

/// # Safety
///
/// `address` is that of a readable, aligned word.
#[inline]
pub(crate) unsafe fn read_word(address: usize) -> usize {
    // SAFETY: as the caller promises.
    unsafe { std::ptr::with_exposed_provenance::<usize>(address).read() }
}
