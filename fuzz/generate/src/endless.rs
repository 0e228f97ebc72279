//! Runs that never end, though they do nothing that an optimizer has to keep.
//!
//! Each is a walk whose state takes even steps towards a goal. An odd start never reaches it and
//! an even one soon does, so the same code is run both ways. Nothing on the way can trap.

use proofload_ir::{
    BinaryOp, Control, Edge, Exit, Expectation, FuncId, Kind, Op, Place, Run, Step, Type, Value,
};

use crate::Feature;
use crate::composer::Composer;

const FUNC: Kind = Kind::Func { throws: None, result: Type::I64 };

impl Composer<'_> {
    pub(crate) fn write_endless_run(&mut self) {
        let mut callee = match self.dice.below(5) {
            0..=2 if self.has(Feature::Cycles) => self.endless_recursion(),
            3 if self.has(Feature::Generators) => self.endless_generator(),
            _ => self.walker(FUNC, |c, start| {
                let end = c.walk(start, |_, _| {});
                c.terminate(Control::Return, &[end], []);
            }),
        };
        for _ in 0..self.dice.count(1..=2) * usize::from(self.has(Feature::Calls)) {
            callee = self.walker(FUNC, |c, start| {
                c.op(Op::Call(callee.into()), &[start], Type::I64);
                c.terminate(Control::Return, &[start], []);
            });
        }
        let start = 2 * self.dice.between(0, 4);
        let never = Expectation { exit: Exit::Limit, trace: None };
        for (start, expectation) in [(start, None), (start + 1, Some(never))] {
            let run = Run { callee: callee.into(), args: vec![start.into()], expectation };
            self.program.steps.push(Step::Run(run));
        }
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
