//! Cutting at values already proved equal.
//!
//! After a local rewrite everything downstream of it differs, though only in its operands. So terms
//! are rebuilt from the leaves up. Where one agrees with an earlier one on every sample, a small
//! question about their neighbourhood may prove them equal, and from there on the two functions
//! share their terms again.

use cranelift_entity::SecondaryMap;
use proofload_ir::Scalar;
use rustc_hash::FxHashMap;

use super::decide::{Decider, Sides};
use super::excerpt::{Excerpt, is_logic};
use super::model::{Values, mix};
use super::smtlib::Precision;
use super::{Claim, Operator, Sort, Term, Terms};
use crate::smt::clock::Stopwatch;

/// How far below two terms a question looks, at first and then again.
const DEPTHS: [u32; 3] = [1, 3, 6];
/// The most terms that such a question may have.
const MAX_TERMS: usize = 150;

/// What a sweep leaves to be decided.
pub(super) struct Swept {
    pub(super) claims: Vec<Claim>,
    /// The first two numbers that agree on every sample, and yet were not proved equal. If the
    /// functions differ, it is likely to start there.
    pub(super) near_miss: Option<Claim>,
}

/// What a term did on the samples.
#[derive(Clone, Copy, Default)]
pub(super) struct Behaviour {
    hash: u64,
    last: Option<u64>,
    varies: bool,
}

#[derive(Default)]
pub(super) struct Behaviours(SecondaryMap<Term, Behaviour>);

impl Behaviours {
    pub(super) fn record(&mut self, cone: &[Term], values: &Values) {
        for &term in cone {
            let (behaviour, value) = (&mut self.0[term], values[term]);
            behaviour.varies |= behaviour.last.replace(value).is_some_and(|last| last != value);
            behaviour.hash = mix(behaviour.hash, value);
        }
    }
}

/// The rebuilt terms that behave alike.
#[derive(Default)]
struct Classes {
    class: FxHashMap<Term, (Sort, u64)>,
    first: FxHashMap<(Sort, u64), Term>,
    /// Members by a term just below them. Rare conditions all look alike, and are told apart so.
    above: FxHashMap<((Sort, u64), Term), Term>,
}

impl Decider<'_> {
    /// The same claims, with terms that could be proved equal made one. From `began`, it has the
    /// time of one query.
    pub(super) fn sweep(
        &mut self,
        terms: &mut Terms,
        claims: &[Claim],
        seen: &Behaviours,
        began: Stopwatch,
    ) -> Swept {
        let mut near_miss = None;
        let sides = Sides::new(terms, claims);
        let (mut rebuilt, mut classes) = (FxHashMap::default(), Classes::default());
        for old in Claim::cone(terms, claims) {
            let args = terms[old].args.map(|arg| rebuilt.get(&arg).copied().unwrap_or(arg));
            let mut new = terms.rebuild(old, args);
            if !classes.class.contains_key(&new) && terms.as_constant(new).is_none() {
                let is_suspect = sides.is_one_sided(old) && is_computed(terms, new);
                let behaviour = seen.0[old];
                let candidates =
                    if is_suspect { classes.candidates(terms, new, behaviour) } else { Vec::new() };
                let mut others = candidates.iter().copied();
                if let Some(equal) = others.find(|&it| self.proves_equal(terms, new, it, began)) {
                    new = equal;
                } else {
                    let is_telling = behaviour.varies && terms[new].sort != Sort::BOOL;
                    let other = candidates.first().filter(|_| is_telling);
                    near_miss = near_miss.or(other.map(|&left| Claim {
                        guard: Term::TRUE,
                        left,
                        right: new,
                    }));
                    classes.add(terms, new, behaviour, is_suspect);
                }
            }
            rebuilt.insert(old, new);
        }
        let claims = claims.iter().map(|claim| claim.terms().map(|term| rebuilt[&term]));
        let claims = claims.map(|[guard, left, right]| Claim { guard, left, right });
        Swept { claims: claims.filter(Claim::is_open).collect(), near_miss }
    }

    fn proves_equal(&mut self, terms: &Terms, left: Term, right: Term, began: Stopwatch) -> bool {
        let claims = [Claim { guard: Term::TRUE, left, right }];
        for depth in DEPTHS {
            let time = began.left_of(self.options.time).min(self.brief_time());
            let cost =
                |term| if matches!(terms[term].op, Operator::Apply(_)) { u32::MAX } else { 1 };
            let excerpt = Excerpt::new(terms, claims[0].terms(), depth, cost);
            if time.is_zero() || excerpt.terms.len() > MAX_TERMS {
                return false;
            }
            if excerpt.is_seen_to_break(terms, claims[0]) {
                continue;
            }
            let precisions = [Precision::Cheap, Precision::Exact];
            for precision in precisions.into_iter().take(1 + usize::from(excerpt.has_costly(terms)))
            {
                match self.holds(terms, &excerpt, &claims, precision, time) {
                    Some(true) => return true,
                    Some(false) => {}
                    None => return false,
                }
            }
        }
        false
    }
}

impl Classes {
    /// The terms that `term` is most likely to equal.
    fn candidates(&self, terms: &mut Terms, term: Term, behaviour: Behaviour) -> Vec<Term> {
        let class = (terms[term].sort, behaviour.hash);
        let constant = behaviour.last.filter(|_| !behaviour.varies);
        let mut found = Vec::from_iter(
            constant.map(|bits| terms.constant(Scalar::new(class.0.carrier(), bits))),
        );
        let nearby = below(terms, term, 3).flat_map(|near| {
            let alike = (self.class.get(&near) == Some(&class)).then_some(near);
            alike.into_iter().chain(self.above.get(&(class, near)).copied())
        });
        for candidate in nearby.chain(self.first.get(&class).copied().filter(|_| behaviour.varies))
        {
            if found.len() < 4 && !found.contains(&candidate) {
                found.push(candidate);
            }
        }
        found
    }

    fn add(&mut self, terms: &Terms, term: Term, behaviour: Behaviour, is_suspect: bool) {
        let class = (terms[term].sort, behaviour.hash);
        self.class.insert(term, class);
        self.first.entry(class).or_insert(term);
        if is_suspect {
            below(terms, term, 2)
                .for_each(|near| _ = self.above.entry((class, near)).or_insert(term));
        }
    }
}

/// The terms other than constants within `depth` below `term`, newest first.
fn below(terms: &Terms, term: Term, depth: u32) -> impl Iterator<Item = Term> {
    let found = Excerpt::new(terms, [term], depth, |_| 1).terms.into_iter().rev().skip(1);
    found.map(|(near, _)| near).filter(|&near| terms.as_constant(near).is_none())
}

/// Whether `term` is arithmetic, or a choice among numbers, that a pass may have rewritten.
fn is_computed(terms: &Terms, term: Term) -> bool {
    let node = &terms[term];
    node.sort != Sort::History
        && !is_logic(terms, term)
        && !matches!(node.op, Operator::Apply(_) | Operator::Select)
}
