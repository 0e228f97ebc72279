//! Control flow that only goes forward.

use proofload_ir::{Arg, BinaryOp, Control, Kind, Scalar, ScalarType, Type, Value};

use crate::Feature;
use crate::composer::Composer;
use crate::scope::Bounded;
use crate::types::Sort;

impl Composer<'_> {
    pub(super) fn branch(&mut self) -> Option<()> {
        let condition = self.condition();
        self.fork(Control::Branch, &[condition], &[None, None]);
        Some(())
    }

    /// A `switch` whose cases lie in and around the range of its operand.
    pub(super) fn switch(&mut self) -> Option<()> {
        let Bounded { value, low, high } = self.bounded();
        let count = self.dice.pick(&[1, 2, 2, 3, 3, 4, 6, 9, 0]);
        let first = self.dice.pick(&[low, low, low.wrapping_sub(1), high.wrapping_sub(count - 1)]);
        let ty = self.scalar_type(value);
        let cases = (0..count).map(|offset| match self.dice.chance(20) {
            true => self.any_scalar(ty),
            false => Scalar::int(ty, first.wrapping_add(offset)),
        });
        self.switch_on(value, cases.collect());
        Some(())
    }

    fn switch_on(&mut self, value: Value, mut cases: Vec<Scalar>) {
        cases.sort_unstable();
        cases.dedup();
        self.dice.shuffle(&mut cases);
        let produced = vec![None; cases.len() + 1];
        self.fork(Control::Switch(cases.into()), &[value], &produced);
    }

    pub(super) fn matching(&mut self) -> Option<()> {
        let value = self.value_of_sort(|sort| sort == Sort::Enum)?;
        self.match_on(value)
    }

    pub(crate) fn match_on(&mut self, value: Value) -> Option<()> {
        self.fork(Control::Match, &[value], &self.payloads(self.ty(value)));
        Some(())
    }

    /// A join whose parameter is a literal, a known variant or a known closure on some edges, and
    /// straight after it a test or a call of that parameter.
    pub(super) fn threaded_test(&mut self) -> Option<()> {
        let compound = self.type_of_sort(|sort| matches!(sort, Sort::Enum | Sort::Closure(_)));
        let scalar =
            self.dice.pick(&[ScalarType::Bool, self.any_scalar_type(), self.awkward_scalar_type()]);
        let ty = compound.filter(|_| self.dice.chance(40)).unwrap_or(Type::scalar(scalar));
        let mut params = vec![ty];
        params.extend(self.dice.chance(50).then(|| self.any_type()));
        let mut known = Vec::new();
        let join = self.open_label(Some(&params));
        let condition = self.condition();
        let first = self.arm(None, |c, _| known.extend(c.supply(join, &params)));
        let others = self.arm(None, |c, _| {
            if c.dice.chance(35) {
                let condition = c.condition();
                c.unless(condition, |c| known.extend(c.supply(join, &params)));
            }
            known.extend(c.supply(join, &params));
        });
        self.terminate(Control::Branch, &[condition], [first, others]);
        let merged = self.close_join()[0];
        self.test_merged(merged, &known)
    }

    /// Ends an arm with a jump to `join`, and gives its first argument if that is a literal.
    fn supply(&mut self, join: usize, params: &[Type]) -> Option<Scalar> {
        self.region(self.dice.pick(&[0, 0, 1]));
        let first =
            if self.dice.chance(75) { self.fresh(params[0]) } else { self.value(params[0]) };
        self.draft.scope.set_pending(first, false);
        let rest = self.outcome(&params[1..], None);
        self.close_tokens_except(&self.draft.labels[join].tokens.clone());
        let edge = self.edge_with(join, [first].into_iter().chain(rest).map(Arg::Value));
        self.terminate(Control::Jump, &[], [edge]);
        self.draft.body.as_scalar(first)
    }

    fn test_merged(&mut self, merged: Value, known: &[Scalar]) -> Option<()> {
        let Sort::Scalar(ty) = self.sort_of(merged) else { return self.exercise(merged) };
        if self.dice.chance(20) {
            self.region(1);
        }
        let like = self.dice.any(known).filter(|_| self.dice.chance(70));
        let other = like.unwrap_or_else(|| self.any_scalar(ty));
        if ty.is_int() && self.takes(Feature::Switches, 35) {
            self.switch_on(merged, vec![other, self.any_scalar(ty)]);
            return Some(());
        }
        let other =
            if self.dice.chance(25) { self.near_literal(other) } else { self.constant(other) };
        let condition = match ty == ScalarType::Bool && self.dice.chance(80) {
            true => merged,
            false => self.binary(self.any_comparison(ty), merged, other),
        };
        self.fork(Control::Branch, &[condition], &[None, None]);
        Some(())
    }

    pub(super) fn early_exit(&mut self) -> Option<()> {
        let nested = !self.draft.labels.is_empty() || self.draft.depth > 1;
        let often = nested && self.dice.chance(50);
        let condition = if often { self.condition() } else { self.rare_condition() };
        self.unless(condition, |c| {
            c.region(c.dice.below(2));
            c.jump_out();
        });
        Some(())
    }

    pub(super) fn throwing(&mut self) -> Option<()> {
        let Kind::Func { throws: Some(_), .. } = self.draft.kind else { return None };
        self.throw_sometimes()
    }

    /// A `throw` under a condition, in a function that may throw.
    pub(crate) fn throw_sometimes(&mut self) -> Option<()> {
        let often = self.draft.depth > 1 && self.dice.chance(60);
        let condition = if often { self.condition() } else { self.rare_condition() };
        self.unless(condition, |c| {
            c.region(c.dice.pick(&[0, 0, 1]));
            c.throw();
        });
        Some(())
    }

    /// An edge that is never taken, or a block that no edge leads to.
    pub(super) fn decoy(&mut self) -> Option<()> {
        let fill = |c: &mut Self| {
            let cold = std::mem::replace(&mut c.draft.cold, true);
            c.region(c.dice.pick(&[0, 1, 1]));
            if c.dice.chance(35) {
                c.trap()
            } else {
                c.jump_out()
            }
            c.draft.cold = cold;
        };
        if self.dice.chance(15) {
            self.arm(None, |c, _| fill(c));
        } else {
            let condition = self.falsehood();
            self.unless(condition, fill);
        }
        Some(())
    }

    /// A `bool` that is always false, which an optimizer may or may not be able to tell.
    pub(super) fn falsehood(&mut self) -> Value {
        if self.dice.chance(50) {
            let literal = self.constant(false);
            return self.veil(literal, 60);
        }
        let x = self.variable(self.any_int_type());
        let (op, operand) = self.dice.pick(&[(BinaryOp::Or, 1), (BinaryOp::Or, -2)]);
        let nonzero = self.binary_with(op, x, operand);
        self.binary_with(BinaryOp::Eq, nonzero, 0)
    }
}
