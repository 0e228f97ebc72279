//! Control flow: regions of fragments, the arms that hold them, and the ways out of an arm.
//!
//! Code is written in dominance order. An arm takes its values out of the scope when it ends, and
//! ends by leaving the function or by going to a [`Label`] around it.

use proofload_ir::{Arg, Block, Control, Edge, Kind, Op, Type, Value};

use crate::Feature;
use crate::composer::{Composer, TypeVec, Values};
use crate::functions::Effects;

/// How deep regions and invented callees nest.
pub(crate) const MAX_DEPTH: u32 = 9;

/// A join or a loop header, which code inside it may go to.
pub(crate) struct Label {
    pub(crate) block: Block,
    /// The first arguments of an edge to it, such as a loop's next count. While this is `None`,
    /// only the fragment that made the label may go there.
    pub(crate) lead: Option<Values>,
    /// The types of its other parameters. The first edge to a join decides them.
    pub(crate) params: Option<TypeVec>,
    /// In a loop, what those parameters hold on the current trip.
    pub(crate) carried: Values,
    /// The coroutines that are open there.
    pub(crate) tokens: Values,
}

impl Composer<'_> {
    /// Whether a fragment may hold others.
    pub(crate) fn has_room(&self) -> bool {
        self.written < self.draft.full_at
            && self.draft.depth < MAX_DEPTH
            && self.draft.budget.affords(10)
    }

    /// The value of `written` at which a nested part has had its share of the room that is left.
    pub(crate) fn share(&self, most: usize) -> usize {
        let left = self.draft.full_at.saturating_sub(self.written);
        self.written + (left.min(most) * self.dice.count(30..=90)).div_ceil(100)
    }

    /// Writes up to `fragments` fragments, one level deeper; in a terse body, mostly none.
    pub(crate) fn region(&mut self, fragments: usize) {
        if self.draft.terse && self.dice.chance(80) {
            return;
        }
        let full_at = self.share(25 * fragments);
        let outer = std::mem::replace(&mut self.draft.full_at, full_at);
        self.draft.depth += 1;
        for written in 0..fragments {
            if self.draft.budget.affords(1) && (written == 0 || self.written < full_at) {
                self.fragment();
            }
        }
        self.draft.depth -= 1;
        self.draft.full_at = outer;
    }

    pub(crate) fn short_region(&mut self) {
        self.region(self.dice.pick(&[1, 1, 1, 2, 2, 3]));
    }

    /// Goes on writing in `block`, and gives its parameters, which enter the scope.
    pub(crate) fn continue_in(&mut self, block: Block) -> Values {
        self.draft.block = block;
        let params = Values::from_slice(&self.draft.body[block].params);
        params.iter().for_each(|&param| self.draft.scope.add(param, self.draft.body.ty(param)));
        params
    }

    /// Lets `fill` write and end `block`, given its parameters, then returns to the current point.
    pub(crate) fn within(&mut self, block: Block, fill: impl FnOnce(&mut Self, Values)) {
        let (origin, tokens) = (self.draft.block, self.draft.tokens.clone());
        let mark = self.draft.scope.mark();
        let floor = std::mem::replace(&mut self.draft.floor, mark);
        let params = self.continue_in(block);
        fill(self, params);
        self.draft.scope.rewind(mark);
        (self.draft.block, self.draft.tokens, self.draft.floor) = (origin, tokens, floor);
    }

    /// An edge to a new block that `fill` writes and ends, given the value that the edge produces.
    pub(crate) fn arm(
        &mut self,
        produced: Option<Type>,
        fill: impl FnOnce(&mut Self, Option<Value>),
    ) -> Edge {
        let block = self.block_with(produced.as_slice());
        self.within(block, |c, params| fill(c, params.first().copied()));
        Edge::new(block, produced.map(|_| Arg::Produced))
    }

    pub(crate) fn block_with(&mut self, params: &[Type]) -> Block {
        let block = self.draft.body.add_block();
        for &ty in params {
            self.draft.body.add_param(block, ty);
        }
        block
    }

    /// Ends the block with a terminator whose edges produce these types, and joins them again.
    pub(crate) fn fork(&mut self, control: Control, args: &[Value], produced: &[Option<Type>]) {
        let join = self.open_join();
        let joining = self.dice.below(produced.len());
        let busy_percent = (160 / produced.len()).min(80) as u32;
        let mut edges = Vec::with_capacity(produced.len());
        for (way, &ty) in produced.iter().enumerate() {
            let direct = !self.dice.chance(busy_percent) && self.is_direct(join);
            let escapes = way != joining && way > 0 && self.dice.chance(15);
            edges.push(match direct {
                true => self.edge_to(join, ty),
                false => self.arm(ty, |c, _| {
                    c.short_region();
                    if !(escapes && c.escape().is_some()) {
                        c.go_to(join);
                    }
                }),
            });
        }
        self.terminate(control, args, edges);
        self.close_join();
    }

    /// Lets `fill` write what happens only if `condition` holds.
    pub(crate) fn when(&mut self, condition: Value, fill: impl FnOnce(&mut Self)) {
        let join = self.open_label(None);
        let taken = self.arm(None, |c, _| {
            fill(c);
            c.go_to(join);
        });
        let skipped = self.edge_to(join, None);
        self.terminate(Control::Branch, &[condition], [taken, skipped]);
        self.close_join();
    }

    /// Lets `fill` write and end an arm for when `condition` holds, and goes on where it does not.
    pub(crate) fn unless(&mut self, condition: Value, fill: impl FnOnce(&mut Self)) {
        let taken = self.arm(None, |c, _| fill(c));
        self.go_on_after(Control::Branch, &[condition], |next| [taken, next]);
    }

    /// Ends the block with the edges that `edges` makes of one to the block where writing goes on.
    pub(crate) fn go_on_after<const N: usize>(
        &mut self,
        control: Control,
        args: &[Value],
        edges: impl FnOnce(Edge) -> [Edge; N],
    ) {
        let next = self.draft.body.add_block();
        self.terminate(control, args, edges(next.into()));
        self.draft.block = next;
    }

    /// Opens a label with the coroutines that are open now, and gives its position.
    pub(crate) fn open_label(&mut self, params: Option<&[Type]>) -> usize {
        let block = self.block_with(params.unwrap_or_default());
        self.draft.labels.push(Label {
            block,
            lead: Some(Values::new()),
            params: params.map(TypeVec::from_slice),
            carried: Values::new(),
            tokens: self.draft.tokens.clone(),
        });
        self.draft.labels.len() - 1
    }

    /// Opens a label that may leave it to each arm to close a coroutine in its own way.
    pub(crate) fn open_join(&mut self) -> usize {
        let dropped = self.closable_token().filter(|_| self.dice.chance(60));
        let join = self.open_label(None);
        self.draft.labels[join].tokens.retain(|token| Some(*token) != dropped);
        join
    }

    /// Goes on writing at the innermost label, and gives its parameters.
    pub(crate) fn close_join(&mut self) -> Values {
        let label = self.draft.labels.pop().expect("a label is open");
        self.draft.tokens = label.tokens;
        self.continue_in(label.block)
    }

    /// An open coroutine that no label needs to stay open.
    pub(crate) fn closable_token(&self) -> Option<Value> {
        let is_free = |token| self.draft.labels.iter().all(|label| !label.tokens.contains(&token));
        self.dice.find(&self.draft.tokens, is_free)
    }

    /// Whether an edge can go from here to `label` without closing a coroutine first.
    pub(crate) fn is_direct(&self, label: usize) -> bool {
        self.draft.labels[label].tokens.len() == self.draft.tokens.len()
    }

    /// An edge from the current block to a label that [`Self::is_direct`].
    pub(crate) fn edge_to(&mut self, label: usize, produced: Option<Type>) -> Edge {
        let types = self.params_of(label, produced.into_iter().collect());
        let args = types.iter().map(|&ty| match produced == Some(ty) && !self.dice.chance(10) {
            true => Arg::Produced,
            false => Arg::Value(self.value(ty)),
        });
        let args: Vec<Arg> = args.collect();
        self.edge_with(label, args)
    }

    /// Ends the current arm with a jump to `label`.
    pub(crate) fn go_to(&mut self, label: usize) {
        let pending = self.draft.scope.pending_since(self.draft.floor).rev();
        let offered = pending.map(|value| self.ty(value)).filter(|&ty| self.is_passable(ty));
        let offered = offered.take(self.dice.pick(&[1, 1, 2, 2, 3, 0])).collect();
        let types = self.params_of(label, offered);
        let chosen = self.next_carried(label);
        let args = self.wind_up(self.draft.labels[label].tokens.clone(), &types, chosen);
        let edge = self.edge_with(label, args.into_iter().map(Arg::Value));
        self.terminate(Control::Jump, &[], [edge]);
    }

    pub(crate) fn edge_with(&self, label: usize, args: impl IntoIterator<Item = Arg>) -> Edge {
        let Label { block, lead, .. } = &self.draft.labels[label];
        Edge::new(*block, lead.iter().flatten().map(|&value| Arg::Value(value)).chain(args))
    }

    /// The types of a label's parameters, which become those `offered` if they are still open.
    fn params_of(&mut self, label: usize, mut offered: TypeVec) -> TypeVec {
        if let Some(params) = &self.draft.labels[label].params {
            return params.clone();
        }
        if self.draft.effects < Effects::Emits && !offered.contains(&Type::I64) {
            offered.push(Type::I64);
        } else if self.dice.chance(20) {
            offered.push(self.any_type());
        }
        let label = &mut self.draft.labels[label];
        for &ty in &offered {
            self.draft.body.add_param(label.block, ty);
        }
        label.params.insert(offered).clone()
    }

    /// What a loop carries into its next trip: some values as they are, some in each other's
    /// places, and some new.
    fn next_carried(&mut self, label: usize) -> Option<Values> {
        let carried = Some(self.draft.labels[label].carried.clone()).filter(|c| !c.is_empty())?;
        let swaps = self.dice.chance(40);
        let next = carried.iter().enumerate().map(|(position, &old)| {
            let ty = self.ty(old);
            let others = carried[position + 1..].iter().chain(&carried[..position]);
            match others.copied().find(|&other| self.ty(other) == ty) {
                Some(other) if swaps => other,
                _ if self.dice.chance(12) => old,
                _ => self.successor(old),
            }
        });
        Some(next.collect())
    }

    /// Closes the coroutines other than `kept`, before or after it works out an
    /// [outcome](Self::outcome).
    fn wind_up(&mut self, kept: Values, types: &[Type], chosen: Option<Values>) -> Values {
        if self.dice.chance(65) {
            self.close_tokens_except(&kept);
        }
        let values = self.outcome(types, chosen);
        self.close_tokens_except(&kept);
        values
    }

    pub(crate) fn close_tokens_except(&mut self, kept: &[Value]) {
        while let Some(token) = self.dice.find(&self.draft.tokens, |token| !kept.contains(&token)) {
            self.close_token(token);
        }
    }

    pub(crate) fn close_token(&mut self, token: Value) {
        self.draft.tokens.retain(|open| *open != token);
        self.effect(if self.dice.chance(40) { Op::Abort } else { Op::End }, &[token]);
    }

    /// Ends the current arm by going to any label or leaving the function, if that is allowed.
    pub(crate) fn escape(&mut self) -> Option<()> {
        if self.dice.chance(60) && self.throw().is_some() {
            return Some(());
        }
        self.takes(Feature::EarlyExits, 100).then(|| self.jump_out())
    }

    pub(crate) fn jump_out(&mut self) {
        let label = self.dice.below(self.draft.labels.len());
        match self.draft.labels.get(label) {
            Some(Label { lead: Some(_), .. }) if !self.dice.chance(25) => self.go_to(label),
            _ => self.leave(),
        }
    }

    /// Ends the current arm with a `throw`, if the function may.
    pub(crate) fn throw(&mut self) -> Option<()> {
        let Kind::Func { throws: Some(ty), .. } = self.draft.kind else { return None };
        self.note(Feature::Throws);
        let thrown = self.wind_up(Values::new(), &[ty], None);
        self.terminate(Control::Throw, &thrown, []);
        Some(())
    }

    /// Ends the current arm by leaving the function in the ordinary way.
    pub(crate) fn leave(&mut self) {
        let result = match self.draft.kind {
            Kind::Coro { yields } if self.draft.yields == 0 => return self.yield_once(yields),
            Kind::Func { result, .. } => result,
            Kind::Coro { .. } | Kind::Gen { .. } => Type::UNIT,
        };
        let result = self.wind_up(Values::new(), &[result], None);
        self.terminate(Control::Return, &result, []);
    }
}
