//! The one gate that every rewrite passes.
//!
//! An answer depends only on the rewrite's own identity, never on how many were asked before it,
//! so refusing one leaves the answers about other functions and passes as they were.

use std::fmt;
use std::str::FromStr;

use cranelift_entity::EntityRef;
use proofload_ir::{Block, Inst, Slot, Value};

/// Decides which legal rewrites are made. The default leaves it to the passes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Gate {
    /// If present, a rewrite that matches none of these is refused.
    pub only: Option<Vec<RewritePattern>>,
    /// A rewrite that matches one of these is refused.
    pub refused: Vec<RewritePattern>,
    /// Where to overrule the passes' heuristics.
    pub overrides: Overrides,
}

/// Overrules heuristics at scattered sites, so that a fuzzer sees what no cost model would choose.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Overrides {
    /// Picks the sites.
    pub seed: u64,
    /// The percentage of legal rewrites that are made although the pass thinks them not worth it.
    pub force: u8,
    /// The percentage of rewrites that are refused although the pass wants them.
    pub refuse: u8,
}

/// One change that a pass asks to make. `Display` gives a [pattern](RewritePattern) for it alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Rewrite<'a> {
    /// The name of the function or instance.
    pub function: &'a str,
    /// The pass.
    pub pass: &'static str,
    /// How many times the schedule reached this pass before, for this function.
    pub round: u32,
    /// The rule, or the kind of change.
    pub kind: &'static str,
    /// Where in the body.
    pub site: Site,
}

/// What a rewrite is about: the handle of an instruction, value, block or slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Site(pub u32);

/// A set of rewrites, written `FUNCTION/PASS/ROUND/KIND/SITE` with `*` for any part.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields are those of `Rewrite`, and `None` matches any")]
pub struct RewritePattern {
    pub function: Option<String>,
    pub pass: Option<String>,
    pub round: Option<u32>,
    pub kind: Option<String>,
    pub site: Option<Site>,
}

impl Gate {
    /// Whether to make `rewrite`, which is legal and which the pass may or may not want.
    pub(crate) fn decide(&self, rewrite: &Rewrite, wanted: bool) -> bool {
        let any_of = |patterns: &[RewritePattern]| patterns.iter().any(|p| p.matches(rewrite));
        self.overrides.decide(rewrite, wanted)
            && self.only.as_deref().is_none_or(any_of)
            && !any_of(&self.refused)
    }
}

impl Overrides {
    fn decide(&self, rewrite: &Rewrite, wanted: bool) -> bool {
        let percent = if wanted { self.refuse } else { self.force };
        wanted != (percent > 0 && self.roll(rewrite) < percent)
    }

    /// A number below 100. The function's name is left out, so that renaming changes nothing.
    fn roll(&self, rewrite: &Rewrite) -> u8 {
        let words = rewrite.kind.bytes().map(u32::from).chain([rewrite.round, rewrite.site.0]);
        let mix = |state: u64, word: u32| {
            let product = (state ^ u64::from(word)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            product ^ product >> 32
        };
        (mix(words.fold(self.seed, mix), 0) % 100) as u8
    }
}

impl RewritePattern {
    /// Whether `rewrite` is in the set.
    pub fn matches(&self, rewrite: &Rewrite) -> bool {
        self.site.is_none_or(|site| site == rewrite.site)
            && self.round.is_none_or(|round| round == rewrite.round)
            && self.kind.as_ref().is_none_or(|kind| kind == rewrite.kind)
            && self.pass.as_ref().is_none_or(|pass| pass == rewrite.pass)
            && self.function.as_ref().is_none_or(|function| function == rewrite.function)
    }
}

impl From<&Rewrite<'_>> for RewritePattern {
    fn from(rewrite: &Rewrite) -> Self {
        Self {
            function: Some(rewrite.function.into()),
            pass: Some(rewrite.pass.into()),
            round: Some(rewrite.round),
            kind: Some(rewrite.kind.into()),
            site: Some(rewrite.site),
        }
    }
}

impl FromStr for RewritePattern {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        fn part<T: FromStr>(word: &str) -> Option<Option<T>> {
            if word == "*" { Some(None) } else { word.parse().ok().map(Some) }
        }
        let parse = || {
            let [function, pass, round, kind, site] = *text.split('/').collect::<Vec<_>>() else {
                return None;
            };
            Some(Self {
                function: part(function)?,
                pass: part(pass)?,
                round: part(round)?,
                kind: part(kind)?,
                site: part(site)?.map(Site),
            })
        };
        parse().ok_or_else(|| format!("`{text}` is not of the form FUNCTION/PASS/ROUND/KIND/SITE"))
    }
}

impl fmt::Display for RewritePattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fn part<T: fmt::Display>(part: Option<&T>) -> &dyn fmt::Display {
            part.map_or(&"*", |part| part)
        }
        let site = self.site.map(|site| site.0);
        let (function, pass) = (part(self.function.as_ref()), part(self.pass.as_ref()));
        let (round, kind) = (part(self.round.as_ref()), part(self.kind.as_ref()));
        write!(f, "{function}/{pass}/{round}/{kind}/{}", part(site.as_ref()))
    }
}

impl fmt::Display for Rewrite<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        RewritePattern::from(self).fmt(f)
    }
}

macro_rules! site_from {
    ($($handle:ty),*) => {$(
        impl From<$handle> for Site {
            fn from(handle: $handle) -> Self {
                Self(handle.index() as u32)
            }
        }
    )*};
}

site_from!(Inst, Value, Block, Slot);

#[cfg(test)]
mod tests {
    use super::*;

    fn rewrite(site: u32) -> Rewrite<'static> {
        Rewrite { function: "f", pass: "gvn", round: 1, kind: "merge", site: Site(site) }
    }

    #[test]
    fn a_pattern_round_trips_and_matches_by_its_parts() {
        let pattern: RewritePattern = "*/gvn/*/merge/7".parse().unwrap();
        assert_eq!(pattern.to_string(), "*/gvn/*/merge/7");
        assert!(pattern.matches(&rewrite(7)) && !pattern.matches(&rewrite(8)));
        assert_eq!(rewrite(7).to_string(), "f/gvn/1/merge/7");
        assert!("gvn".parse::<RewritePattern>().is_err());
    }

    #[test]
    fn overrides_flip_about_their_share_of_sites() {
        let overrides = Overrides { seed: 5, force: 30, refuse: 10 };
        let made = |wanted| (0..1000).filter(|&s| overrides.decide(&rewrite(s), wanted)).count();
        assert!((250..350).contains(&made(false)), "{}", made(false));
        assert!((860..940).contains(&made(true)), "{}", made(true));
    }
}
