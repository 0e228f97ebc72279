//! Proves `x <= y + slack` on demand, after Bodik, Gupta and Sarkar's ABCD.
//!
//! It steps from `x` to whatever bounds it from above: by a relation, by its definition, or by
//! induction over the edges into its block.

use cranelift_entity::SecondaryMap;
use proofload_ir::{BinaryOp, Block, Body, Inst, Op, Value, ValueDef};
use smallvec::SmallVec;

use super::relations::{Point, Relation, term};
use super::solver::Ranges;
use crate::Context;
use crate::fold::{swapped, wrapping};
use crate::tables::homes;

/// How many steps one proof may take. It also bounds the recursion.
const MAX_STEPS: usize = 48;

/// How many parameters of a block are looked through for the one in a claim.
const MAX_PARAMS: usize = 256;

/// The claim that `x <= y + slack`, as integers that do not wrap.
#[derive(Clone, Copy)]
struct Claim {
    x: Value,
    y: Value,
    slack: i128,
}

pub(super) struct Prover<'a> {
    ranges: &'a Ranges<'a>,
    /// The block that each instruction stands in.
    homes: SecondaryMap<Inst, Option<Block>>,
    steps: usize,
    max_steps: usize,
    /// The claims about block parameters that are being proved by induction.
    hypotheses: SmallVec<[Claim; 4]>,
}

impl<'a> Prover<'a> {
    pub(super) fn new(ranges: &'a Ranges<'a>, cx: &Context) -> Self {
        Self {
            ranges,
            homes: homes(ranges.body),
            steps: 0,
            max_steps: cx.budget(MAX_STEPS),
            hypotheses: SmallVec::new(),
        }
    }

    /// Whether a comparison of integers is known to be true at `point`.
    pub(super) fn holds(&mut self, op: BinaryOp, x: Value, y: Value, point: Point) -> bool {
        use BinaryOp::*;
        match op {
            Slt | Sle => {
                self.steps = 0;
                self.prove(Claim { x, y, slack: -i128::from(op == Slt) }, point)
            }
            Ult | Ule => {
                self.is_natural(x, point)
                    && self.holds(if op == Ult { Slt } else { Sle }, x, y, point)
            }
            Eq => self.holds(Sle, x, y, point) && self.holds(Sle, y, x, point),
            Ne => self.holds(Slt, x, y, point) || self.holds(Slt, y, x, point),
            _ => swapped(op).is_some_and(|mirror| self.holds(mirror, y, x, point)),
        }
    }

    /// Whether `value` is known not to be negative at `point`.
    pub(super) fn is_natural(&mut self, value: Value, point: Point) -> bool {
        self.ranges.at(value, point).low >= 0
            || matches!(self.exact_arithmetic(value), Some((BinaryOp::Sub, minuend, subtrahend))
                if self.holds(BinaryOp::Sle, subtrahend, minuend, point))
    }

    fn prove(&mut self, Claim { x, y, slack }: Claim, point: Point) -> bool {
        let ranges = self.ranges;
        let (below, above) = (ranges.at(x, point), ranges.at(y, point));
        let claim = Claim { x: term(ranges.body, x), y: term(ranges.body, y), slack };
        self.steps += 1;
        if below.is_empty() || above.is_empty() || below.high <= above.low + slack {
            return true;
        } else if claim.x == claim.y
            || below.low > above.high + slack
            || self.steps > self.max_steps
        {
            return claim.x == claim.y && slack >= 0;
        }
        let assumed = self.hypotheses.iter().find(|it| (it.x, it.y) == (claim.x, claim.y));
        assumed.is_some_and(|assumed| assumed.slack <= slack)
            || self.by_relation(claim, point)
            || self.by_definition(claim, point)
            || self.by_definition_of_bound(claim, point)
            || self.by_induction(claim)
    }

    fn by_relation(&mut self, claim: Claim, point: Point) -> bool {
        use BinaryOp::*;
        let ranges = self.ranges;
        let mut relations = ranges.relations.of(claim.x, point).collect::<SmallVec<[_; 8]>>();
        // Intervals have used the constants already, and the bound itself is the likeliest way.
        relations.retain(|it| ranges.body.as_constant(it.other).is_none() || it.other == claim.y);
        relations.sort_by_key(|it| it.other != claim.y);
        relations.into_iter().any(|Relation { op, other }| {
            let is_unsigned = matches!(op, Ult | Ule);
            let through = |gain| Claim { x: other, slack: claim.slack + gain, ..claim };
            match op {
                _ if is_unsigned && ranges.at(other, point).low < 0 => false,
                Slt | Ult => self.prove(through(1), point),
                Sle | Ule | Eq => self.prove(through(0), point),
                Ne if other == claim.y && claim.slack == -1 => {
                    self.prove(Claim { slack: 0, ..claim }, point)
                }
                _ => false,
            }
        })
    }

    fn by_definition(&mut self, claim: Claim, point: Point) -> bool {
        use BinaryOp::*;
        let ranges = self.ranges;
        let Some(data) = ranges.body.def_inst(claim.x).map(|inst| &ranges.body[inst]) else {
            return false;
        };
        let (exact, range) = (self.exact_arithmetic(claim.x), |value| ranges.at(value, point));
        // Proves the claim, given that `claim.x <= x + excess`.
        let mut via =
            |x, excess| self.prove(Claim { x, slack: claim.slack - excess, ..claim }, point);
        match (exact, data.op, &data.args[..]) {
            (Some((Add, a, b)), ..) => via(a, range(b).high) || via(b, range(a).high),
            (Some((Sub, a, b)), ..) => via(a, -range(b).low),
            (_, Op::Binary(And), &[a, b]) => {
                range(b).low >= 0 && via(b, 0) || range(a).low >= 0 && via(a, 0)
            }
            (_, Op::Binary(Urem | Srem), &[_, b]) => range(b).low >= 0 && via(b, -1),
            (_, Op::Binary(Lshr | Ashr | Udiv), &[a, _]) => range(a).low >= 0 && via(a, 0),
            (_, Op::Select, &[condition, a, b]) if picks_least(ranges.body, condition, a, b) => {
                via(a, 0) || via(b, 0)
            }
            (_, Op::Select, &[_, a, b]) => via(a, 0) && via(b, 0),
            _ => false,
        }
    }

    fn by_definition_of_bound(&mut self, claim: Claim, point: Point) -> bool {
        let (y, gain) = match self.exact_arithmetic(claim.y) {
            Some((BinaryOp::Add, a, b)) => (a, self.ranges.at(b, point).low),
            Some((BinaryOp::Sub, a, b)) => (a, -self.ranges.at(b, point).high),
            _ => return false,
        };
        self.prove(Claim { y, slack: claim.slack + gain, ..claim }, point)
    }

    /// A parameter is within a bound that is older than it, if each of its arguments is.
    fn by_induction(&mut self, claim: Claim) -> bool {
        let Ranges { body, cfg, dominators, relations, .. } = *self.ranges;
        let ValueDef::Param(block) = body.def(claim.x) else { return false };
        let bound_home = match body.def(claim.y) {
            ValueDef::Param(home) => Some(home),
            ValueDef::Result(inst) => self.homes[inst],
            ValueDef::Constant(_) => Some(body.entry()),
        };
        let is_older = bound_home.is_some_and(|it| it != block && dominators.dominates(it, block));
        let position = body[block].params.iter().take(MAX_PARAMS).position(|&it| it == claim.x);
        let is_open = self.hypotheses.iter().any(|it| it.x == claim.x);
        let Some(position) = position.filter(|_| is_older && !is_open) else { return false };

        self.hypotheses.push(claim);
        let proved = cfg.preds(block).iter().all(|&pred| {
            let arg = body[pred.block].term.edges[pred.edge as usize].args[position].value();
            self.steps <= self.max_steps
                && arg.is_some_and(|x| {
                    self.prove(Claim { x, ..claim }, relations.on_edge(body, pred))
                })
        });
        self.hypotheses.pop();
        proved
    }

    /// The operation that defines `value`, unchecked, with its operands, if it never wraps.
    fn exact_arithmetic(&self, value: Value) -> Option<(BinaryOp, Value, Value)> {
        let inst = self.ranges.body.def_inst(value)?;
        let data = &self.ranges.body[inst];
        let Op::Binary(op) = data.op else { return None };
        let op = wrapping(op).or(self.ranges.fits(inst).then_some(op))?;
        Some((op, data.args[0], data.args[1]))
    }
}

/// Whether `select condition, a, b` is the signed minimum of the two.
fn picks_least(body: &Body, condition: Value, a: Value, b: Value) -> bool {
    body.def_inst(condition).is_some_and(|inst| match body[inst].op {
        Op::Binary(BinaryOp::Slt | BinaryOp::Sle) => body[inst].args[..] == [a, b],
        Op::Binary(BinaryOp::Sgt | BinaryOp::Sge) => body[inst].args[..] == [b, a],
        _ => false,
    })
}
