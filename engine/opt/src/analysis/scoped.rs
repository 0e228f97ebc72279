//! Facts that hold in a subtree of the dominator tree.

use std::hash::Hash;

use rustc_hash::{FxBuildHasher, FxHashMap};

/// A map for a walk in the preorder of a dominator tree. What a block inserts is seen by the blocks
/// that it dominates, and by no others.
pub(crate) struct ScopedMap<K, V> {
    entries: FxHashMap<K, V>,
    /// Each key that an open block inserted, with what it hid.
    undo: Vec<(K, Option<V>)>,
    /// For each open block, how long `undo` was when it was entered.
    marks: Vec<usize>,
}

impl<K: Clone + Eq + Hash, V> ScopedMap<K, V> {
    /// An empty map with room for so many entries.
    pub(crate) fn with_capacity(capacity: usize) -> Self {
        let entries = FxHashMap::with_capacity_and_hasher(capacity, FxBuildHasher);
        Self { entries, undo: Vec::with_capacity(capacity), marks: Vec::new() }
    }

    /// Moves on to the next block, which has this depth in the tree.
    pub(crate) fn enter(&mut self, depth: u32) {
        if let Some(&mark) = self.marks.get(depth as usize) {
            for (key, hidden) in self.undo.drain(mark..).rev() {
                match hidden {
                    Some(value) => self.entries.insert(key, value),
                    None => self.entries.remove(&key),
                };
            }
        }
        self.marks.truncate(depth as usize);
        self.marks.push(self.undo.len());
    }

    pub(crate) fn get(&self, key: &K) -> Option<&V> {
        self.entries.get(key)
    }

    pub(crate) fn insert(&mut self, key: K, value: V) {
        // The root is never left.
        if self.marks.len() <= 1 {
            self.entries.insert(key, value);
        } else {
            self.undo.push((key.clone(), self.entries.insert(key, value)));
        }
    }
}
