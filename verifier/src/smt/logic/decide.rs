//! Deciding claims: by samples, then by small questions, and last by one large one.

use std::time::Duration;

use cranelift_entity::EntitySet;
use rustc_hash::FxHashMap;

use super::excerpt::{Excerpt, is_logic};
use super::samples::{self, Sampler};
use super::smtlib::{Precision, Script, Wish, script};
use super::sweep::{Behaviours, Swept};
use super::{Model, Term, Terms, cases};
use crate::smt::clock::Stopwatch;
use crate::smt::{Answer, Options, Query, Solver};

/// Scripts up to this length have their answers kept, and so many of them.
const MAX_REMEMBERED_SCRIPT: usize = 4 << 10;
const MAX_REMEMBERED: usize = 10_000;
const MAX_BRIEF_TIME: Duration = Duration::from_secs(1);
/// How many terms may be evaluated to make a model smaller.
const SHRINKING_WORK: usize = 2_000_000;

/// Wherever `guard` holds, the source's `left` equals the target's `right`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Claim {
    pub(crate) guard: Term,
    pub(crate) left: Term,
    pub(crate) right: Term,
}

pub(crate) enum Decision {
    /// Every claim holds for all inputs.
    Holds,
    /// This input breaks one.
    Broken(Model),
    Unknown,
}

pub(crate) struct Decider<'a> {
    pub(crate) solver: &'a mut dyn Solver,
    pub(crate) options: &'a Options,
    /// When work on this pair of functions began.
    pub(crate) started: Stopwatch,
    /// Whether the claims of each short script hold. Loops and passes repeat their questions.
    pub(crate) remembered: &'a mut FxHashMap<String, Option<bool>>,
}

impl Claim {
    /// The claim that `condition` never holds.
    pub(crate) fn never(condition: Term) -> Self {
        Self { guard: Term::TRUE, left: condition, right: Term::FALSE }
    }

    /// Whether anything is left to prove.
    pub(crate) fn is_open(&self) -> bool {
        self.guard != Term::FALSE && self.left != self.right
    }

    pub(super) fn terms(&self) -> [Term; 3] {
        [self.guard, self.left, self.right]
    }

    pub(super) fn is_broken(&self, value: impl Fn(Term) -> u64) -> bool {
        value(self.guard) != 0 && value(self.left) != value(self.right)
    }

    pub(super) fn cone(terms: &Terms, claims: &[Self]) -> Vec<Term> {
        terms.cone(claims.iter().flat_map(Self::terms))
    }
}

/// Which terms each function's half of some claims depends on.
pub(super) struct Sides([EntitySet<Term>; 2]);

impl Sides {
    pub(super) fn new(terms: &Terms, claims: &[Claim]) -> Self {
        let side = |half: fn(&Claim) -> Term| {
            let mut set = EntitySet::with_capacity(terms.len());
            terms.cone(claims.iter().map(half)).into_iter().for_each(|term| _ = set.insert(term));
            set
        };
        Self([side(|claim| claim.left), side(|claim| claim.right)])
    }

    pub(super) fn is_one_sided(&self, term: Term) -> bool {
        self.0[0].contains(term) != self.0[1].contains(term)
    }
}

impl Decider<'_> {
    /// Decides claims that compare two functions.
    pub(crate) fn decide(&mut self, terms: &mut Terms, claims: &[Claim]) -> Decision {
        let claims = Vec::from_iter(claims.iter().copied().filter(Claim::is_open));
        if claims.is_empty() {
            return Decision::Holds;
        }
        let mut seen = Behaviours::default();
        if let Some(model) = break_by_sampling(terms, &claims, &mut seen) {
            return Decision::Broken(shrink(terms, &claims, model));
        }
        let Swept { claims: swept, near_miss } =
            self.sweep(terms, &claims, &seen, Stopwatch::start());
        if swept.is_empty() {
            return Decision::Holds;
        }
        if let Some(model) = near_miss.and_then(|pair| self.break_through(terms, pair, &claims)) {
            return Decision::Broken(shrink(terms, &claims, model));
        }
        if self.holds_in_outline(terms, &swept) {
            return Decision::Holds;
        }
        match self.decide_by_cases(terms, &swept) {
            Decision::Broken(model) => Decision::Broken(shrink(terms, &claims, model)),
            decision => decision,
        }
    }

    /// Whether some input makes `condition` hold, if that can be told.
    pub(crate) fn can_hold(&mut self, terms: &Terms, condition: Term) -> Option<bool> {
        let claims = [Claim::never(condition)];
        if condition == Term::FALSE {
            return Some(false);
        }
        if break_by_sampling(terms, &claims, &mut Behaviours::default()).is_some() {
            return Some(true);
        }
        match self.decide_exactly(terms, &claims, self.options.time) {
            Decision::Holds => Some(false),
            Decision::Broken(_) => Some(true),
            Decision::Unknown => None,
        }
    }

    /// An input that breaks `claims` by way of `pair`. The solver sees only what leads up to the
    /// pair, and samples supply the other inputs.
    fn break_through(&mut self, terms: &Terms, pair: Claim, claims: &[Claim]) -> Option<Model> {
        let Decision::Broken(part) = self.decide_exactly(terms, &[pair], self.options.time) else {
            return None;
        };
        let cone = Claim::cone(terms, claims);
        let sampler = Sampler::new(terms, cone.iter().copied());
        (0..samples::count(&cone)).find_map(|number| {
            let (mut model, _) = sampler.sample(terms, &cone, number);
            model.0.extend(&part.0);
            let values = model.evaluate(terms, &cone);
            claims.iter().any(|claim| claim.is_broken(|term| values[term])).then_some(model)
        })
    }

    /// Whether the claims hold with what both functions share left arbitrary, but for its top.
    fn holds_in_outline(&mut self, terms: &Terms, claims: &[Claim]) -> bool {
        let sides = Sides::new(terms, claims);
        let cost = |term| u32::from(!sides.is_one_sided(term) && !is_logic(terms, term));
        let rungs = [
            (2, Precision::Equality),
            (u32::MAX, Precision::Equality),
            (1, Precision::Cheap),
            (4, Precision::Cheap),
            (u32::MAX, Precision::Cheap),
        ];
        let mut too_hard = None;
        rungs.into_iter().any(|(depth, precision)| {
            if too_hard == Some(precision) {
                return false;
            }
            let excerpt = Excerpt::new(terms, claims.iter().flat_map(Claim::terms), depth, cost);
            let is_exact =
                precision == Precision::Cheap && excerpt.is_whole() && !excerpt.has_costly(terms);
            let answer = if is_exact {
                Some(false)
            } else {
                self.holds(terms, &excerpt, claims, precision, self.options.time)
            };
            too_hard = answer.is_none().then_some(precision);
            answer == Some(true)
        })
    }

    /// Decides exactly: all at once if that is quick or the only way, and else case by case.
    fn decide_by_cases(&mut self, terms: &mut Terms, claims: &[Claim]) -> Decision {
        let (cases, time) = (cases::split(terms, claims), self.options.time);
        let first_try = if cases.is_empty() { time } else { self.brief_time() };
        match self.decide_exactly(terms, claims, first_try) {
            Decision::Unknown if !cases.is_empty() => {}
            decision => return decision,
        }
        let mut decisions = cases.iter().map(|&case| self.decide_exactly(terms, &[case], time));
        decisions.find(|decision| !matches!(decision, Decision::Holds)).unwrap_or(Decision::Holds)
    }

    fn decide_exactly(&mut self, terms: &Terms, claims: &[Claim], time: Duration) -> Decision {
        let whole = Excerpt::new(terms, claims.iter().flat_map(Claim::terms), 0, |_| 0);
        let mut ask = |wish| {
            let script = script(terms, &whole, claims, Precision::Exact, wish);
            match self.ask(&script, false, time) {
                Answer::Unsatisfiable => Decision::Holds,
                Answer::Unknown => Decision::Unknown,
                Answer::Satisfiable(values) => {
                    let given = FxHashMap::from_iter(script.inputs.into_iter().zip(values));
                    let choose = |term, _| given.get(&term).copied().unwrap_or(0);
                    Decision::Broken(Model::build(terms, &Claim::cone(terms, claims), choose).0)
                }
            }
        };
        match ask(Wish::Model) {
            Decision::Broken(model) if model.has_long_array(terms) => match ask(Wish::SmallModel) {
                small @ Decision::Broken(_) => small,
                _ => Decision::Broken(model),
            },
            decision => decision,
        }
    }

    /// Whether the claims hold of an excerpt, unless the solver gives up.
    pub(super) fn holds(
        &mut self,
        terms: &Terms,
        excerpt: &Excerpt,
        claims: &[Claim],
        precision: Precision,
        time: Duration,
    ) -> Option<bool> {
        let script = script(terms, excerpt, claims, precision, Wish::Nothing);
        if let Some(&known) = self.remembered.get(&script.text) {
            return known;
        }
        let holds = match self.ask(&script, precision != Precision::Exact, time) {
            Answer::Unsatisfiable => Some(true),
            Answer::Satisfiable(_) => Some(false),
            Answer::Unknown => None,
        };
        let had_its_chance =
            holds.is_some() || (time >= self.brief_time() && !self.time_left().is_zero());
        if had_its_chance && script.text.len() <= MAX_REMEMBERED_SCRIPT {
            if self.remembered.len() == MAX_REMEMBERED {
                self.remembered.clear();
            }
            self.remembered.insert(script.text, holds);
        }
        holds
    }

    /// The time for a question that is only a short cut.
    pub(super) fn brief_time(&self) -> Duration {
        (self.options.time / 4).min(MAX_BRIEF_TIME)
    }

    fn time_left(&self) -> Duration {
        self.started.left_of(self.options.total_time)
    }

    fn ask(&mut self, script: &Script, structural: bool, time: Duration) -> Answer {
        let time = time.min(self.time_left());
        if time.is_zero() {
            return Answer::Unknown;
        }
        let (wanted, megabytes) = (&script.wanted, self.options.megabytes);
        self.solver.check(&Query { script: &script.text, wanted, structural, time, megabytes })
    }
}

fn break_by_sampling(terms: &Terms, claims: &[Claim], seen: &mut Behaviours) -> Option<Model> {
    let cone = Claim::cone(terms, claims);
    let sampler = Sampler::new(terms, cone.iter().copied());
    (0..samples::count(&cone)).find_map(|number| {
        let (model, values) = sampler.sample(terms, &cone, number);
        seen.record(&cone, &values);
        claims.iter().any(|claim| claim.is_broken(|term| values[term])).then_some(model)
    })
}

/// A model with smaller values that still breaks a claim.
fn shrink(terms: &Terms, claims: &[Claim], mut model: Model) -> Model {
    let cone = Claim::cone(terms, claims);
    let points = Vec::from_iter(model.0.iter().map(|(&point, &value)| (point, value)));
    let tries = points
        .into_iter()
        .flat_map(|(point, value)| (0..value.min(3)).map(move |small| (point, small)));
    for (point, small) in tries.take(SHRINKING_WORK / cone.len()) {
        let before = model.0[&point];
        model.0.insert(point, small.min(before));
        let values = model.evaluate(terms, &cone);
        if !claims.iter().any(|claim| claim.is_broken(|term| values[term])) {
            model.0.insert(point, before);
        }
    }
    model
}
