//! Putting the composer to work in the middle of a body that it did not write.

use std::sync::Arc;

use proofload_ir::analysis::{Cfg, Dominators};
use proofload_ir::{
    Block, Body, FuncId, Function, Inst, Kind, Program, Step, Terminator, Type, Value,
};

use crate::budget::{Budget, RUN_STEPS};
use crate::composer::{Composer, Definition, Draft, TypeVec};
use crate::functions::Routine;
use crate::types::Sort;

/// The most types that a tame type leads to, and the most parts in a value of one.
const TAME_SIZE: usize = 200;

/// What follows the point of a change in its block.
pub(super) struct Rest {
    pub(super) insts: Vec<Inst>,
    pub(super) term: Terminator,
}

impl Composer<'_> {
    /// Takes `program` as what has been written so far.
    pub(super) fn adopt(&mut self, program: &Program) {
        self.program = Program { config: Vec::new(), ..program.clone() };
        for function in program.funcs.values() {
            self.routines.push(Routine::foreign(function.clone()));
        }
        self.adopt_palette();
    }

    /// Lets `change` append code at some point of some body, and alter what follows there.
    pub(super) fn at_any_point(
        &mut self,
        change: impl FnOnce(&mut Self, &mut Rest) -> Option<()>,
    ) -> Option<()> {
        self.program.globals.values().all(|global| self.is_tame(global.ty)).then_some(())?;
        self.change_any_function(|c, func, function| {
            let body = std::mem::take(&mut function.body);
            let mut rest = c.open(func, function.signature.kind, body);
            change(c, &mut rest)?;
            function.body = std::mem::take(&mut c.draft.body);
            function.body[c.draft.block].insts.extend(rest.insts);
            function.body[c.draft.block].term = rest.term;
            Some(())
        })
    }

    /// Lets `change` alter a definition, or a copy of it that then redefines it between two steps.
    pub(super) fn change_any_function(
        &mut self,
        change: impl FnOnce(&mut Self, FuncId, &mut Function) -> Option<()>,
    ) -> Option<()> {
        let steps = self.program.steps.len();
        let (func, step) = match self.program.steps.get(self.dice.below(steps)) {
            Some(&Step::Redefine(func, _)) => (func, self.last_redefinition(func)),
            _ => (self.program.funcs.keys().nth(self.dice.below(self.program.funcs.len()))?, None),
        };
        let mut function = Function::clone(match step.map(|step| &self.program.steps[step]) {
            Some(Step::Redefine(_, function)) => function,
            _ => &self.program.funcs[func],
        });
        change(self, func, &mut function)?;
        let function = Arc::new(function);
        match step {
            Some(step) => self.program.steps[step] = Step::Redefine(func, function),
            None if steps > 1 && self.dice.chance(6) => {
                self.program
                    .steps
                    .insert(self.dice.count(1..=steps - 1), Step::Redefine(func, function));
            }
            None => self.routines[func].function = Some(function),
        }
        Some(())
    }

    fn last_redefinition(&self, func: FuncId) -> Option<usize> {
        self.program
            .steps
            .iter()
            .rposition(|step| matches!(step, Step::Redefine(f, _) if *f == func))
    }

    /// Makes `body` the draft, cut off at some point.
    fn open(&mut self, func: FuncId, kind: Kind, mut body: Body) -> Rest {
        let cfg = Cfg::new(&body);
        // Of two blocks the longer, so that instructions have more even chances.
        let blocks = [(); 2].map(|()| self.dice.pick(cfg.order()));
        let block = std::cmp::max_by_key(blocks[0], blocks[1], |&block| body[block].insts.len());
        let position = self.dice.below(body[block].insts.len() + 1);
        let rest =
            Rest { insts: body[block].insts.split_off(position), term: body[block].term.clone() };
        let at_hand = dominating_values(&body, &cfg, block);
        // A fragment that leaves a function of an untame kind gets the type wrong, and is refused.
        let kind = kind.map(|ty| if self.is_tame(ty) { ty } else { Type::UNIT });
        let mut draft = Draft::new(Definition::Original(func), kind, &[]);
        for value in at_hand.into_iter().filter(|&value| self.is_tame(body.ty(value))) {
            draft.scope.add(value, body.ty(value));
            draft.scope.set_pending(value, false);
        }
        self.literals
            .extend(body.values().filter_map(|value| Some(body.as_scalar(value)?.signed())));
        self.written = 1;
        (draft.body, draft.block, draft.floor) = (body, block, draft.scope.mark());
        (draft.budget, draft.full_at, draft.depth) = (Budget::new(RUN_STEPS / 10), self.size, 2);
        self.draft = draft;
        rest
    }

    /// Whether the composer can make values of this type, and of all that it leads to.
    pub(super) fn is_tame(&self, ty: Type) -> bool {
        let mut reached = TypeVec::from_slice(&[ty]);
        let mut checked = 0;
        while let Some(&ty) = reached.get(checked) {
            if checked == TAME_SIZE || !self.bottoms_out(ty, false, &mut { TAME_SIZE }) {
                return false;
            }
            for part in self.program.member_types(ty).chain(self.program.types.parts(ty)) {
                reached.extend((!reached.contains(&part)).then_some(part));
            }
            checked += 1;
        }
        true
    }

    /// Whether a value of `ty` has few parts, if enums behind a reference take their first variant.
    fn bottoms_out(&self, ty: Type, behind_reference: bool, parts_left: &mut usize) -> bool {
        let Some(left) = parts_left.checked_sub(1) else { return false };
        *parts_left = left;
        let (parts, behind): (TypeVec, _) = match self.sort(ty) {
            Sort::Abstract => return false,
            Sort::Enum if behind_reference => {
                (self.program.member_type(ty, 0).into_iter().collect(), true)
            }
            Sort::Record | Sort::Enum => (self.fields(ty), behind_reference),
            Sort::Object => (self.fields(ty), true),
            _ => (self.program.types.parts(ty).collect(), true),
        };
        parts.into_iter().all(|part| self.bottoms_out(part, behind, parts_left))
    }
}

/// The latest values that are defined on every way to the end of `block`, oldest first.
fn dominating_values(body: &Body, cfg: &Cfg, block: Block) -> Vec<Value> {
    let dominators = Dominators::new(body, cfg);
    let chain = std::iter::successors(Some(block), |&block| dominators.parent(block));
    let newest_first = chain.flat_map(|block| {
        let results = body[block].insts.iter().flat_map(|&inst| &body[inst].results);
        body[block].params.iter().chain(results).rev()
    });
    let mut values: Vec<_> = newest_first.copied().take(48).collect();
    values.reverse();
    values
}
