//! Splitting one seed's cases among machines, with no coordinator.

use std::num::NonZeroU64;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// `I/N`: the cases whose number is `I` modulo `N`. Shards may be counted from 0 or from 1, as a
/// scheduler likes, since `N/N` is `0/N`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    index: u64,
    count: NonZeroU64,
}

impl Shard {
    /// The number, among all the seed's cases, of the one whose turn this is.
    pub(crate) fn case(self, turn: u64) -> u64 {
        turn.wrapping_mul(self.count.get()).wrapping_add(self.index)
    }

    /// How many of the first `cases` are its own.
    pub(crate) fn share(self, cases: u64) -> u64 {
        cases.saturating_sub(self.index).div_ceil(self.count.get())
    }
}

impl Default for Shard {
    /// Every case.
    fn default() -> Self {
        Self { index: 0, count: NonZeroU64::MIN }
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (index, count) = text.split_once('/').unwrap_or_default();
        match (index.parse::<u64>(), count.parse::<NonZeroU64>()) {
            (Ok(index), Ok(count)) if index <= count.get() => {
                Ok(Self { index: index % count, count })
            }
            _ => Err("expected I/N, with N at least 1 and I at most N"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shards_split_the_cases_however_they_are_counted() {
        for indices in [0..3, 1..4] {
            let shards = indices.map(|index| format!("{index}/3").parse::<Shard>().unwrap());
            let mut cases: Vec<_> =
                shards.flat_map(|s| (0..s.share(10)).map(move |turn| s.case(turn))).collect();
            cases.sort_unstable();
            assert_eq!(cases, Vec::from_iter(0..10));
        }
        assert!(["4/3", "0/0", "1", "a/b"].iter().all(|text| text.parse::<Shard>().is_err()));
    }
}
