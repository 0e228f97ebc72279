//! Making values matter.
//!
//! When an arm or a body ends, most of its values that nothing has used are observed, and so is
//! memory that may have changed. A body that may emit does so. Any other folds them into a
//! *digest*, which it passes on. Objects are read where they are, so observing makes none escape.

use proofload_ir::{Arg, BinaryOp, CastOp, Control, Edge, Op, ScalarType, Type, Value};

use smallvec::SmallVec;

use crate::composer::{Composer, Values};
use crate::functions::Effects;
use crate::types::{Sort, is_int};

/// How many references and variants deep a value is followed.
const DEPTH: u32 = 3;
/// How many values go into one digest, which takes many more instructions than emitting them.
const DIGESTED: usize = 4;
/// How many values in a hundred are left dead.
const DEAD_PERCENT: u32 = 12;

impl Composer<'_> {
    /// Values of `types` for an edge or a `return`, which also carry the digest of the current arm.
    pub(crate) fn outcome(&mut self, types: &[Type], chosen: Option<Values>) -> Values {
        if types == [Type::UNIT] {
            self.settle_in_memory();
            return Values::from_slice(&[self.unit()]);
        }
        let Some(carrier) = types.iter().position(|&ty| is_int(ty)) else {
            self.settle();
            return chosen.unwrap_or_else(|| self.values(types));
        };
        let mut values = chosen.unwrap_or_else(|| self.values(types));
        values.iter().for_each(|&value| self.draft.scope.set_pending(value, false));
        if let Some(digest) = self.settle() {
            let digest = self.convert(digest, self.scalar_type(values[carrier]));
            values[carrier] = self.mix(values[carrier], digest);
        }
        values
    }

    /// [`Self::settle`] where no value goes on, so that only memory could take a digest.
    pub(crate) fn settle_in_memory(&mut self) {
        if self.draft.effects == Effects::Emits {
            self.settle();
        } else if self.draft.effects == Effects::Writes
            && let Some(place) = self.place_of_type(Type::I64)
        {
            self.draft.scope.set_pending(place, false);
            self.settle().inspect(|&digest| self.effect(Op::Store, &[place, digest]));
        }
    }

    /// Observes what is pending in the current arm. The digest, if any, is then the newest value.
    pub(crate) fn settle(&mut self) -> Option<Value> {
        let floor = self.draft.floor;
        for slot in self.draft.scope.slots_since(floor).to_vec() {
            self.op(Op::Get(slot), &[], self.draft.body.slots[slot]);
        }
        let most = if self.draft.effects == Effects::Emits { usize::MAX } else { DIGESTED };
        let pending: Values = self.draft.scope.pending_since(floor).rev().take(most).collect();
        let mark = self.draft.scope.mark();
        let mut digest = None;
        for value in pending.into_iter().rev() {
            self.draft.scope.set_pending(value, false);
            // A parameter is the caller's to observe, and an unused one is worth having.
            let is_param = self.draft.body.params().contains(&value);
            let passed_over = is_param || (self.draft.terse && self.sort_of(value).is_memory());
            if !self.dice.chance(if passed_over { 85 } else { DEAD_PERCENT }) {
                self.observe(value, DEPTH, &mut digest);
            }
        }
        self.draft.scope.rewind(mark);
        digest.inspect(|&digest| self.draft.scope.add(digest, Type::I64))
    }

    /// Observes one value now.
    pub(crate) fn reveal(&mut self, value: Value) {
        let mut digest = None;
        self.observe(value, DEPTH, &mut digest);
    }

    fn observe(&mut self, value: Value, depth: u32, digest: &mut Option<Value>) {
        let ty = self.ty(value);
        let emits = self.draft.effects == Effects::Emits;
        let thorough = emits && depth == DEPTH;
        match self.sort(ty) {
            _ if ty == Type::UNIT => {}
            _ if emits && self.is_plain(ty) => self.effect(Op::Emit, &[value]),
            Sort::Scalar(_) => self.absorb(value, digest),
            Sort::Record => self.observe_contents(value, thorough, depth.min(DEPTH - 1), digest),
            _ if depth == 0 => {}
            Sort::Enum => self.observe_variant(value, depth - 1, digest),
            Sort::Object | Sort::Array(_) | Sort::Address(_) => {
                self.observe_contents(value, thorough, depth - 1, digest);
            }
            Sort::Closure(_) | Sort::Generator { .. } => self.observe_code(value, digest),
            Sort::Abstract => self.deposit(value),
        }
    }

    /// Looks at one part, or if `thorough` at a few.
    fn observe_contents(
        &mut self,
        whole: Value,
        thorough: bool,
        depth: u32,
        digest: &mut Option<Value>,
    ) {
        let contents = self.contents(self.ty(whole));
        let written = self.draft.scope.last_written[whole].map(|position| position as usize);
        let written = written.filter(|&position| position < contents.len());
        let first = written.unwrap_or_else(|| self.any_position(contents.len()));

        let fields = if thorough { self.dice.pick(&[1, 1, 2, 3]) } else { 1 };
        let shows =
            |&at: &usize| contents[at] != Type::UNIT && (depth > 0 || self.is_plain(contents[at]));
        let positions = (first..contents.len()).chain(0..first).filter(shows).take(fields);
        for position in positions.collect::<SmallVec<[_; 3]>>() {
            let part = self.part_of(whole, position as u32, contents[position]);
            self.observe(part, depth, digest);
        }
    }

    /// Matches on an enum, looking into one payload and telling the other variants apart.
    fn observe_variant(&mut self, value: Value, depth: u32, digest: &mut Option<Value>) {
        let payloads = self.payloads(self.ty(value));
        let first = self.dice.below(payloads.len());
        let opened = (first..payloads.len()).chain(0..first).find(|&v| payloads[v].is_some());
        let ways = payloads.iter().enumerate().map(|(v, &ty)| ty.filter(|_| opened == Some(v)));
        self.observe_ways(Control::Match, &[value], &ways.collect::<Vec<_>>(), depth, digest);
    }

    fn observe_code(&mut self, code: Value, digest: &mut Option<Value>) {
        match self.sort_of(code) {
            Sort::Generator { yields, receives } => {
                let args = [code, self.value(receives)];
                self.observe_ways(Control::Resume, &args, &[Some(yields), None], 0, digest);
            }
            Sort::Closure(closure) if self.charge_closure_call().is_some() => {
                let args = self.closure_operands(code, closure);
                if closure.throws.is_some() {
                    let ways = [Some(closure.result), closure.throws];
                    self.observe_ways(Control::TryClosure, &args, &ways, 0, digest);
                } else {
                    let result = self.op(Op::CallClosure, &args, closure.result);
                    self.observe(result, 0, digest);
                }
            }
            _ => {}
        }
    }

    /// Observes which edge a terminator takes, and the values of these types that it produces.
    fn observe_ways(
        &mut self,
        control: Control,
        args: &[Value],
        produced: &[Option<Type>],
        depth: u32,
        digest: &mut Option<Value>,
    ) {
        let join = self.draft.body.add_block();
        let mut edges = Vec::with_capacity(produced.len());
        for (way, &ty) in produced.iter().enumerate() {
            let tag = self.constant(way as i64);
            edges.push(match ty {
                None => Edge::new(join, [tag]),
                Some(_) => self.arm(ty, |c, value| {
                    let mut inner = None;
                    value.into_iter().for_each(|value| c.observe(value, depth, &mut inner));
                    let edge = Edge::new(join, [Arg::Value(inner.unwrap_or(tag))]);
                    c.terminate(Control::Jump, &[], [edge]);
                }),
            });
        }
        self.terminate(control, args, edges);
        self.draft.body.add_param(join, Type::I64);
        let merged = self.continue_in(join)[0];
        self.observe(merged, 0, digest);
    }

    /// Stores a value that cannot be looked into where a caller may find it.
    fn deposit(&mut self, value: Value) {
        if self.draft.effects >= Effects::Writes
            && self.draft.body.def_inst(value).is_some()
            && let Some(place) = self.place_of_type(self.ty(value))
        {
            self.effect(Op::Store, &[place, value]);
        }
    }

    fn absorb(&mut self, scalar: Value, digest: &mut Option<Value>) {
        let word = match self.scalar_type(scalar) {
            ScalarType::F32 => {
                let wide = self.cast(CastOp::Fcast, scalar, Type::F64);
                self.cast(CastOp::Bits, wide, Type::I64)
            }
            ScalarType::F64 => self.cast(CastOp::Bits, scalar, Type::I64),
            _ => self.convert(scalar, ScalarType::I64),
        };
        *digest = Some(digest.map_or(word, |earlier| self.mix(earlier, word)));
    }

    /// An integer that changes whenever just one of `x` and `y` does.
    pub(crate) fn mix(&mut self, x: Value, y: Value) -> Value {
        self.binary(self.dice.pick(&[BinaryOp::Add, BinaryOp::Xor, BinaryOp::Sub]), x, y)
    }
}
