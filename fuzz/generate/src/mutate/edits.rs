//! The small changes that a mutation chooses from.

use proofload_ir::{BinaryOp, Control, Data, Inlining, Op, Step, UnaryOp, Value};

use super::site::Rest;
use crate::composer::Composer;

impl Composer<'_> {
    pub(super) fn edit(&mut self) -> Option<()> {
        match self.dice.below(20) {
            0..=5 => self.at_any_point(Self::insert_fragment),
            6..=9 => self.at_any_point(Self::replace_operand),
            10..=12 => self.at_any_point(Self::replace_operation),
            13 => self.at_any_point(Self::swap_instructions),
            14 | 15 => self.at_any_point(Self::remove_instruction),
            16 => self.at_any_point(Self::swap_edges),
            17 => self.change_attributes(),
            _ => self.change_run(),
        }
    }

    fn insert_fragment(&mut self, rest: &mut Rest) -> Option<()> {
        self.region(self.dice.count(1..=2));
        self.blend_in(rest)
    }

    /// Makes the values of new code matter: they are observed, or take the place of an operand.
    pub(super) fn blend_in(&mut self, rest: &mut Rest) -> Option<()> {
        if self.dice.chance(40) {
            self.replace_operand(rest);
        }
        self.close_tokens_except(&[]);
        self.settle();
        Some(())
    }

    fn replace_operand(&mut self, rest: &mut Rest) -> Option<()> {
        let next = rest.insts.get(self.dice.below(rest.insts.len().min(3) + 1)).copied();
        let operands: Vec<Value> = match next {
            Some(inst) => self.draft.body[inst].args.to_vec(),
            None => rest.term.uses().collect(),
        };
        let position = self.dice.below(operands.len());
        let old = operands.get(position).copied().filter(|&old| self.is_tame(self.ty(old)))?;
        let new = Some(self.value(self.ty(old))).filter(|&new| new != old)?;
        self.draft.scope.set_pending(new, false);
        match next {
            Some(inst) => self.draft.body[inst].args[position] = new,
            None => *rest.term.uses_mut().nth(position)? = new,
        }
        Some(())
    }

    fn replace_operation(&mut self, rest: &mut Rest) -> Option<()> {
        let (inst, op) = rest
            .insts
            .iter()
            .find_map(|&inst| Some((inst, self.sibling(self.draft.body[inst].op)?)))?;
        self.draft.body[inst].op = op;
        Some(())
    }

    /// Another operation that is likely to take and give the same types.
    fn sibling(&self, op: Op) -> Option<Op> {
        match op {
            Op::Unary(old) => {
                let alike = |new: UnaryOp| new != old && new.is_float() == old.is_float();
                self.dice.find(UnaryOp::ALL, alike).map(Op::Unary)
            }
            Op::Binary(old) => {
                let traits = |op: BinaryOp| (op.is_float(), op.is_comparison());
                let alike = BinaryOp::ALL
                    .iter()
                    .copied()
                    .filter(|&new| new != old && traits(new) == traits(old));
                self.dice.any(&alike.collect::<Vec<_>>()).map(Op::Binary)
            }
            Op::End => Some(Op::Abort),
            Op::Abort => Some(Op::End),
            Op::Call(mut callee) => {
                let funcs: Vec<_> = self.routines.keys().collect();
                let (old, signature) = (callee.func, self.routines[callee.func].signature);
                callee.func = self
                    .dice
                    .find(&funcs, |new| new != old && self.routines[new].signature == signature)?;
                Some(Op::Call(callee))
            }
            _ => None,
        }
    }

    fn swap_instructions(&mut self, rest: &mut Rest) -> Option<()> {
        let [first, second, ..] = &mut rest.insts[..] else { return None };
        let body = &self.draft.body;
        let independent =
            body[*first].results.iter().all(|result| !body[*second].args.contains(result));
        independent.then(|| std::mem::swap(first, second))
    }

    /// Removes an instruction, whose result some other value stands in for.
    fn remove_instruction(&mut self, rest: &mut Rest) -> Option<()> {
        let inst = *rest.insts.first()?;
        rest.insts.remove(0);
        let Some(old) = self.draft.body[inst].result() else { return Some(()) };
        let new = self.is_tame(self.ty(old)).then(|| self.value(self.ty(old)))?;
        let replace = |value| if value == old { new } else { value };
        self.draft.body.map_uses(replace);
        for &later in &rest.insts {
            self.draft.body[later].args.iter_mut().for_each(|arg| *arg = replace(*arg));
        }
        rest.term.uses_mut().for_each(|arg| *arg = replace(*arg));
        Some(())
    }

    fn swap_edges(&mut self, rest: &mut Rest) -> Option<()> {
        let edges = &mut rest.term.edges;
        let alike = matches!(rest.term.op, Control::Branch | Control::Switch(_) | Control::Yield);
        (alike && edges.len() > 1).then(|| {
            let other = self.dice.count(1..=edges.len() - 1);
            edges.swap(0, other);
        })
    }

    fn change_attributes(&mut self) -> Option<()> {
        self.change_any_function(|c, _, function| {
            let attributes = &mut function.attributes;
            let choices = [Inlining::Auto, Inlining::Always, Inlining::Never];
            if c.dice.chance(25) {
                attributes.nospecialize ^= true;
            } else {
                attributes.inlining = c.dice.find(&choices, |new| new != attributes.inlining)?;
            }
            Some(())
        })
    }

    /// Changes one scalar among the arguments of a run, or of a copy of it.
    fn change_run(&mut self) -> Option<()> {
        let steps = self.program.steps.len();
        let position = self.dice.below(steps);
        let Step::Run(mut run) = self.program.steps.get(position)?.clone() else { return None };
        let mut parts = &mut run.args[..];
        loop {
            parts = match parts.get_mut(self.dice.below(parts.len()))? {
                Data::Scalar(scalar) => break *scalar = self.any_scalar(scalar.ty()),
                Data::Tuple(fields) => fields,
                Data::Variant(_, payload) => std::slice::from_mut(payload.as_deref_mut()?),
            };
        }
        if steps < 30 && self.dice.chance(30) {
            self.program.steps.insert(self.dice.below(steps + 1), Step::Run(run));
        } else {
            self.program.steps[position] = Step::Run(run);
        }
        Some(())
    }
}
