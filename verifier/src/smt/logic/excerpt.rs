//! Small questions: the top of some terms, with whatever lies deeper left arbitrary.
//!
//! What holds of an excerpt holds of the whole. The converse fails, so only an exact excerpt's
//! models mean anything.

use std::collections::BTreeMap;

use proofload_ir::{BinaryOp, CastOp, UnaryOp};
use rustc_hash::FxHashMap;

use super::model::{compute, mix};
use super::samples::Sampler;
use super::{Claim, Operator, Sort, Term, Terms};

pub(super) struct Excerpt {
    /// Each term, operands first, and whether it is spelled out rather than left arbitrary.
    pub(super) terms: Vec<(Term, bool)>,
}

impl Excerpt {
    /// The terms that can be reached from `roots` for `allowance`, where `cost` is the price of
    /// spelling a term out.
    pub(super) fn new(
        terms: &Terms,
        roots: impl IntoIterator<Item = Term>,
        allowance: u32,
        cost: impl Fn(Term) -> u32,
    ) -> Self {
        let mut pending = BTreeMap::from_iter(roots.into_iter().map(|root| (root, allowance)));
        let mut taken = Vec::new();
        while let Some((term, allowance)) = pending.pop_last() {
            let is_constant = terms.as_constant(term).is_some();
            let left = allowance.checked_sub(cost(term)).filter(|_| !is_constant);
            taken.push((term, is_constant || left.is_some()));
            for (arg, left) in
                left.into_iter().flat_map(|left| terms[term].args.map(|arg| (arg, left)))
            {
                let allowance = pending.entry(arg).or_default();
                *allowance = left.max(*allowance);
            }
        }
        taken.reverse();
        Self { terms: taken }
    }

    pub(super) fn is_whole(&self) -> bool {
        self.terms.iter().all(|&(_, spelled)| spelled)
    }

    pub(super) fn has_costly(&self, terms: &Terms) -> bool {
        self.terms.iter().any(|&(term, spelled)| spelled && is_costly(terms, term))
    }

    /// Whether some drawn values for the arbitrary terms break `claim`.
    pub(super) fn is_seen_to_break(&self, terms: &Terms, claim: Claim) -> bool {
        let sampler = Sampler::new(terms, self.terms.iter().map(|&(term, _)| term));
        let mut values = FxHashMap::default();
        (0..48).any(|seed| {
            for (&(term, spelled), position) in self.terms.iter().zip(0..) {
                // Now and then all get the same dice, so that they are equal.
                let dice = mix(seed, if seed % 8 == 0 { 0 } else { position });
                let drawn = |_| sampler.draw(terms[term].sort.carrier(), dice);
                let args = terms[term].args.map(|arg| values.get(&arg).copied().unwrap_or(0));
                let value =
                    if spelled { compute(terms, term, args, |_| drawn(())) } else { drawn(()) };
                values.insert(term, value);
            }
            claim.is_broken(|term| values[&term])
        })
    }
}

/// Whether `term` is arithmetic that a solver should first treat as an unknown function.
pub(super) fn is_costly(terms: &Terms, term: Term) -> bool {
    use BinaryOp::{CheckedMul, Mul, Sdiv, Srem, Udiv, Urem};
    match terms[term].op {
        Operator::Binary(op) => {
            op.is_float() || matches!(op, Mul | CheckedMul | Sdiv | Udiv | Srem | Urem)
        }
        Operator::Unary(op) => {
            matches!(op, UnaryOp::Fsqrt | UnaryOp::Popcnt | UnaryOp::Clz | UnaryOp::Ctz)
        }
        Operator::Cast(op) => matches!(op, CastOp::Itof | CastOp::Ftoi | CastOp::Fcast),
        _ => false,
    }
}

/// Whether `term` only combines conditions.
pub(super) fn is_logic(terms: &Terms, term: Term) -> bool {
    terms[term].sort == Sort::BOOL && matches!(terms[term].op, Operator::Decide | Operator::Select)
}
