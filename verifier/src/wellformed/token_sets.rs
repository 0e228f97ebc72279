//! Sets of tokens that are copied and compared in constant time.
//!
//! A body may hold thousands of tokens open over thousands of blocks, so a bit vector for each
//! block would be quadratic. A set is instead an interned binary tree whose leaves are 64-bit
//! masks. With 64 tokens or fewer it is just the mask.

use rustc_hash::FxHashMap;

/// A mask at height 0, and above that the number of a pair of halves.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct TokenSet(u64);

impl TokenSet {
    pub(super) const EMPTY: Self = Self(0);
}

/// Interns the sets of the tokens numbered below some count.
pub(super) struct TokenSets {
    height: u32,
    halves: Vec<[TokenSet; 2]>,
    interned: FxHashMap<[TokenSet; 2], TokenSet>,
}

impl TokenSets {
    pub(super) fn new(tokens: usize) -> Self {
        let height = tokens.div_ceil(64).next_power_of_two().ilog2();
        let empty = [TokenSet::EMPTY; 2];
        let interned = FxHashMap::from_iter([(empty, TokenSet::EMPTY)]);
        Self { height, halves: vec![empty], interned }
    }

    pub(super) fn contains(&self, set: TokenSet, token: usize) -> bool {
        let descend = |set: TokenSet, height| self.halves[set.0 as usize][side(token, height)];
        let mask = (1..=self.height).rev().fold(set, descend);
        mask.0 >> (token % 64) & 1 != 0
    }

    /// `set` with `token` if it lacked it, and otherwise without.
    pub(super) fn toggle(&mut self, set: TokenSet, token: usize) -> TokenSet {
        self.toggle_at(self.height, set, token)
    }

    fn toggle_at(&mut self, height: u32, set: TokenSet, token: usize) -> TokenSet {
        if height == 0 {
            return TokenSet(set.0 ^ 1 << (token % 64));
        }
        let mut halves = self.halves[set.0 as usize];
        let half = &mut halves[side(token, height)];
        *half = self.toggle_at(height - 1, *half, token);
        *self.interned.entry(halves).or_insert_with(|| {
            self.halves.push(halves);
            TokenSet(self.halves.len() as u64 - 1)
        })
    }
}

fn side(token: usize, height: u32) -> usize {
    (token / 64) >> (height - 1) & 1
}
