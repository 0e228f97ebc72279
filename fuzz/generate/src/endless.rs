//! Runs that never end, though they do nothing that an optimizer has to keep.
//!
//! Each is a walk that reaches its goal from some starts and never from others, so the same code is
//! run both ways. Nothing on the way can trap.

use proofload_ir::{
    BinaryOp, CastOp, Control, Edge, Exit, Expectation, FuncId, Kind, Op, Place, Run, Step, Type,
    Value,
};

use crate::Feature;
use crate::composer::Composer;
use crate::fragments::holds;

const FUNC: Kind = Kind::Func { throws: None, result: Type::I64 };

/// How many rings are drawn in search of one that both ends and does not.
const ATTEMPTS: usize = 12;

/// A function of one `i64`, with a start from which it ends and one from which it does not.
type Walk = (FuncId, [i64; 2]);

/// A member of a ring. It goes on if its counter compares so with `bound`, and adds `step` first.
#[derive(Clone, Copy)]
struct Leg {
    test: BinaryOp,
    goes_on_if: bool,
    bound: i8,
    step: i8,
}

impl Composer<'_> {
    pub(crate) fn write_endless_run(&mut self) {
        let counts = self.has(Feature::NarrowIntegers) && self.wants(Feature::Cycles, 55);
        let walk = counts.then(|| self.false_countdown()).flatten();
        let (mut callee, starts) = walk.unwrap_or_else(|| self.even_steps());
        for _ in 0..self.dice.count(1..=2) * usize::from(self.has(Feature::Calls)) {
            callee = self.walker(FUNC, |c, start| {
                c.op(Op::Call(callee.into()), &[start], Type::I64);
                c.terminate(Control::Return, &[start], []);
            });
        }
        let never = Expectation { exit: Exit::Limit, trace: None };
        for (start, expectation) in starts.into_iter().zip([None, Some(never)]) {
            let run = Run { callee: callee.into(), args: vec![start.into()], expectation };
            self.program.steps.push(Step::Run(run));
        }
    }

    /// A ring of functions that seem to count down, but that wrap, stand still or undo each other.
    fn false_countdown(&mut self) -> Option<Walk> {
        let (legs, starts) = (0..ATTEMPTS).find_map(|_| {
            let legs: Vec<_> = (0..self.dice.pick(&[1, 1, 2, 3])).map(|_| self.any_leg()).collect();
            let starts = [3, 4, 1, 0, -1, i8::MAX, i8::MIN, i8::MIN + 1];
            let start = |ending| self.dice.find(&starts, |start| ends(&legs, start) == ending);
            let starts = [start(true)?.into(), start(false)?.into()];
            Some((legs, starts))
        })?;
        let ring: Vec<_> =
            legs.iter().map(|_| self.declare_function(&[Type::I8], FUNC, 0, 0)).collect();
        for (position, leg) in legs.into_iter().enumerate() {
            let next = ring[(position + 1) % ring.len()];
            self.write_walker(ring[position], |c, counter| c.write_leg(leg, counter, next));
        }
        let entry = self.walker(FUNC, |c, start| {
            let counter = c.cast(CastOp::Trunc, start, Type::I8);
            let end = c.op(Op::Call(ring[0].into()), &[counter], Type::I64);
            c.terminate(Control::Return, &[end], []);
        });
        Some((entry, starts))
    }

    fn any_leg(&self) -> Leg {
        use BinaryOp::{Sge, Sgt, Sle, Slt};
        let test = self.dice.pick(&[Sgt, Sge, Slt, Sle]);
        Leg {
            test,
            goes_on_if: matches!(test, Sgt | Sge) != self.dice.chance(15),
            bound: self.dice.pick(&[0, 0, i8::MIN, i8::MIN, i8::MIN + 1, i8::MAX]),
            step: self.dice.pick(&[-1, -1, -2, -2, 0, 1, 2]),
        }
    }

    fn write_leg(&mut self, leg: Leg, counter: Value, next: FuncId) {
        let answer = self.binary_with(leg.test, counter, leg.bound.into());
        let stop = self.arm(None, |c, _| {
            let end = c.cast(CastOp::Sext, counter, Type::I64);
            c.terminate(Control::Return, &[end], []);
        });
        let edges = |on| if leg.goes_on_if { [on, stop] } else { [stop, on] };
        self.go_on_after(Control::Branch, &[answer], edges);
        let counter = match self.dice.below(4) {
            0 | 1 if leg.step == 0 => counter,
            0 => self.binary_with(BinaryOp::Add, counter, leg.step.into()),
            _ => self.binary_with(BinaryOp::Sub, counter, (-leg.step).into()),
        };
        let end = self.op(Op::Call(next.into()), &[counter], Type::I64);
        self.terminate(Control::Return, &[end], []);
    }

    /// A walk that takes even steps towards zero, which an odd start never reaches.
    fn even_steps(&mut self) -> Walk {
        let func = match self.dice.below(5) {
            0 | 1 if self.has(Feature::Cycles) => self.endless_recursion(),
            2 if self.has(Feature::Generators) => self.endless_generator(),
            _ => self.walker(FUNC, |c, start| {
                let end = c.walk(start, |_, _| {});
                c.terminate(Control::Return, &[end], []);
            }),
        };
        let start = 2 * self.dice.between(0, 4);
        (func, [start, start + 1])
    }

    /// A ring of functions, each of which takes one step.
    fn endless_recursion(&mut self) -> FuncId {
        let members = self.dice.count(1..=3);
        let ring: Vec<_> =
            (0..members).map(|_| self.declare_function(&[Type::I64], FUNC, 0, 0)).collect();
        for (position, &member) in ring.iter().enumerate() {
            self.write_walker(member, |c, state| {
                let arrived = c.has_arrived(state);
                c.unless(arrived, |c| c.terminate(Control::Return, &[state], []));
                let next = c.binary_with(BinaryOp::Sub, state, 2);
                let end = c.op(Op::Call(ring[(position + 1) % members].into()), &[next], Type::I64);
                c.terminate(Control::Return, &[c.dice.pick(&[end, state])], []);
            });
        }
        ring[0]
    }

    /// A function that drains a generator, which yields at each step.
    fn endless_generator(&mut self) -> FuncId {
        let kind = Kind::Gen { yields: Type::I64, receives: Type::UNIT };
        let generator = self.walker(kind, |c, start| {
            c.walk(start, |c, state| c.go_on_after(Control::Yield, &[state], |next| [next]));
            let unit = c.unit();
            c.terminate(Control::Return, &[unit], []);
        });
        self.walker(FUNC, |c, start| {
            let ty = c.generator_type(Type::I64, Type::UNIT);
            let args = [c.op(Op::Start(generator.into(), Place::Heap), &[start], ty), c.unit()];
            c.go_on_after(Control::Jump, &[], |next| [next]);
            let again = Edge::from(c.draft.block);
            c.go_on_after(Control::Resume, &args, |finished| [again, finished]);
            c.terminate(Control::Return, &[start], []);
        })
    }

    /// A loop from `start` to the goal, with `visit` at each step. Gives the last state.
    fn walk(&mut self, start: Value, visit: impl FnOnce(&mut Self, Value)) -> Value {
        let header = self.block_with(&[Type::I64]);
        self.terminate(Control::Jump, &[], [Edge::new(header, [start])]);
        let state = self.continue_in(header)[0];
        visit(self, state);
        let next = self.binary_with(BinaryOp::Sub, state, 2);
        let arrived = self.has_arrived(state);
        self.go_on_after(Control::Branch, &[arrived], |done| [done, Edge::new(header, [next])]);
        state
    }

    fn has_arrived(&mut self, state: Value) -> Value {
        let (op, goal) =
            self.dice.pick(&[(BinaryOp::Eq, 0), (BinaryOp::Ult, 1), (BinaryOp::Ule, 0)]);
        self.binary_with(op, state, goal)
    }

    fn walker(&mut self, kind: Kind, write: impl FnOnce(&mut Self, Value)) -> FuncId {
        let func = self.declare_function(&[Type::I64], kind, 0, 0);
        self.write_walker(func, write);
        func
    }

    fn write_walker(&mut self, func: FuncId, write: impl FnOnce(&mut Self, Value)) {
        self.write_by_hand(func, |c, params| {
            c.note(Feature::Endless);
            write(c, params[0]);
        });
    }
}

/// Whether a ring stops. One that outlasts the number of its states is going round in circles.
fn ends(legs: &[Leg], start: i8) -> bool {
    let take = |counter: i8, leg: &Leg| {
        let goes_on = holds(leg.test, counter.into(), leg.bound.into()) == leg.goes_on_if;
        goes_on.then(|| counter.wrapping_add(leg.step))
    };
    legs.iter().cycle().take(legs.len() << i8::BITS).try_fold(start, take).is_none()
}
