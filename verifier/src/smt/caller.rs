//! The `func` that calls the function under proof in every way that the proof covers.
//!
//! It is written in the IR, so the encoder needs no notion of an outermost coroutine or of an address
//! that is passed in, and a counterexample runs the very same code. It chooses each address argument
//! among the places that the function could tell apart. Where it traps, its own arguments stand for
//! no input.

use std::sync::Arc;

use proofload_ir::{
    Arg, BinaryOp, Body, Builder, Callee, Constant, Control, DeclKind, Edge, FuncId, Function,
    GlobalId, Kind, Op, Place, Program, Signature, Terminator, Type, Value,
};

use super::{Bound, reach};

/// The most places that one address argument is chosen among.
const MAX_PLACES: usize = 12;
/// The most fields that are searched for them.
const MAX_SEARCHED: usize = 2000;

/// A caller for each of the two functions. They take the same arguments.
pub(super) struct Callers {
    pub(super) funcs: [FuncId; 2],
    /// Whether every place that an address argument could refer to is among the choices.
    pub(super) has_every_address: bool,
}

/// Something that holds values in place.
#[derive(Clone, Copy)]
enum Holder {
    /// A class or an array.
    Object(Type),
    Global(GlobalId),
}

struct CallerBuilder<'a> {
    program: &'a Program,
    builder: Builder<'a>,
    holders: Vec<Holder>,
    has_every_address: bool,
}

impl Callers {
    /// Adds the callers to `program`.
    pub(super) fn add(program: &mut Program, sides: [Callee; 2], bound: Bound) -> Self {
        let mut body = Body::default();
        let mut caller = CallerBuilder {
            program,
            builder: Builder::new(&mut body),
            holders: Vec::new(),
            has_every_address: true,
        };
        let kind = caller.build(sides, bound);
        let has_every_address = caller.has_every_address;
        let params = program
            .types
            .intern_list(&Vec::from_iter(body.params().iter().map(|&param| body.ty(param))));
        let prefix = reach::unused_prefix(program, "caller");
        let funcs = [("source", sides[0]), ("target", sides[1])].map(|(name, callee)| {
            let mut function = Function::new(
                format!("{prefix}.{name}"),
                Signature { params, kind },
                &program.types,
            );
            function.body = body.clone();
            function.body.map_callees(|_| callee);
            program.funcs.push(Arc::new(function))
        });
        Self { funcs, has_every_address }
    }
}

impl CallerBuilder<'_> {
    fn build(&mut self, sides: [Callee; 2], bound: Bound) -> Kind {
        let (types, callee) = (&self.program.types, sides[0]);
        let signature = self.program.signature(callee);
        let params = types.list(signature.params);
        if params.iter().any(|&ty| types.target(ty).is_some()) {
            self.find_holders(sides, params);
        }
        let args = Vec::from_iter(params.iter().map(|&ty| self.argument(ty)));
        match signature.kind {
            Kind::Func { throws, result } => self.call(callee, &args, throws, result),
            Kind::Coro { yields } => self.borrow(callee, &args, yields),
            Kind::Gen { yields, receives } => self.drive(callee, &args, yields, receives, bound),
        }
    }

    fn call(&mut self, callee: Callee, args: &[Value], throws: Option<Type>, result: Type) -> Kind {
        if let Some(thrown) = throws {
            let edges =
                [self.passing_on(Control::Return, result), self.passing_on(Control::Throw, thrown)];
            self.builder.terminate(Terminator::new(Control::Try(callee), args, edges));
        } else {
            let value = self.builder.value(Op::Call(callee), args, result);
            self.builder.terminate(Terminator::new(Control::Return, &[value], []));
        }
        Kind::Func { throws, result }
    }

    /// Begins a `coro`, swaps what it lends, and ends or aborts it.
    fn borrow(&mut self, callee: Callee, args: &[Value], yields: Type) -> Kind {
        let results =
            self.builder.inst(Op::Begin(callee, Place::Heap), args, &[Type::TOKEN, yields]);
        let (token, lent) = (results[0], results[1]);
        let mut seen = lent;
        if let Some(target) = self.program.types.target(yields) {
            seen = self.builder.value(Op::Load, &[lent], target);
            let replacement = self.param(target);
            self.builder.effect(Op::Store, &[lent, replacement]);
        }
        self.mark(0);
        let ends = self.param(Type::BOOL);
        let [end, abort] = [Op::End, Op::Abort].map(|op| {
            let block = self.builder.body.add_block();
            let mut closing = Builder::at(self.builder.body, block);
            closing.effect(op, &[token]);
            closing.terminate(Terminator::new(Control::Return, &[seen], []));
            block
        });
        self.builder.terminate(Terminator::branch(ends, end, abort));
        Kind::Func { throws: None, result: self.builder.body.ty(seen) }
    }

    /// Resumes a `gen`, and throws what it yields at an arbitrary turn. So each turn is compared,
    /// with memory as it is then.
    fn drive(
        &mut self,
        callee: Callee,
        args: &[Value],
        yields: Type,
        receives: Type,
        bound: Bound,
    ) -> Kind {
        let ty = self.program.types.intern(proofload_ir::TypeKind::Gen(yields, receives));
        let generator = self.builder.value(Op::Start(callee, Place::Heap), args, ty);
        let (stop, finished) = (
            self.passing_on(Control::Throw, yields).block,
            self.passing_on(Control::Return, Type::UNIT).block,
        );
        let unit = self.builder.body.constant(Constant::Unit);
        for turn in 0..=bound.iterations {
            let (sent, stops) = (self.param(receives), self.param(Type::BOOL));
            let (yielded, next) = (self.builder.body.add_block(), self.builder.body.add_block());
            let value = self.builder.body.add_param(yielded, yields);
            let edges = [Edge::new(yielded, [Arg::Produced]), Edge::new(finished, [unit])];
            self.builder.terminate(Terminator::new(Control::Resume, &[generator, sent], edges));
            self.builder.block = yielded;
            self.mark(turn);
            self.builder.terminate(Terminator::branch(stops, Edge::new(stop, [value]), next));
            self.builder.block = next;
        }
        self.builder.terminate(Terminator::trap("no_more_turns"));
        Kind::Func { throws: Some(yields), result: Type::UNIT }
    }

    /// Emits a mark, so that the trace shows what happens before a `yield` and what after.
    fn mark(&mut self, turn: u32) {
        let turn = self.builder.scalar(turn as i32);
        let ty = self.program.types.tuple(&[Type::I32]);
        let mark = self.builder.value(Op::Make, &[turn], ty);
        self.builder.effect(Op::Emit, &[mark]);
    }

    /// An edge to a new block that returns or throws what the edge produces.
    fn passing_on(&mut self, op: Control, ty: Type) -> Edge {
        let block = self.builder.body.add_block();
        let value = self.builder.body.add_param(block, ty);
        self.builder.body[block].term = Terminator::new(op, &[value], []);
        Edge::new(block, [Arg::Produced])
    }

    fn param(&mut self, ty: Type) -> Value {
        self.builder.body.add_param(self.builder.body.entry(), ty)
    }

    fn argument(&mut self, ty: Type) -> Value {
        let Some(target) = self.program.types.target(ty) else { return self.param(ty) };
        let (places, choice) = (self.places(target), self.param(Type::I8));
        let mut chosen = self.address(Holder::Object(self.program.types.array(target)), &[]);
        for (number, (holder, path)) in (1_i8..).zip(places) {
            let (address, number) = (self.address(holder, &path), self.builder.scalar(number));
            let is_it = self.builder.binary(BinaryOp::Eq, choice, number);
            chosen = self.builder.value(Op::Select, &[is_it, address, chosen], ty);
        }
        chosen
    }

    /// Lists the globals, classes and arrays that the code mentions. A place in any other is, for
    /// all that the code can tell, an array element.
    fn find_holders(&mut self, sides: [Callee; 2], params: &[Type]) {
        let (program, types) = (self.program, &self.program.types);
        let functions = reach::functions(program, &sides.map(|side| side.func));
        let mentioned = functions.iter().flat_map(|&id| {
            let body = &program.funcs[id].body;
            body.uses().map(|value| body.ty(value))
        });
        let lent = params.iter().filter_map(|&ty| Some(types.array(types.target(ty)?)));
        let mut seen = rustc_hash::FxHashSet::default();
        for ty in lent.chain(mentioned).filter(|&ty| seen.insert(ty)) {
            if types.element(ty).is_some() || program.decl_kind(ty) == Some(DeclKind::Class) {
                self.has_every_address &= !types.is_generic(ty);
                self.holders.extend((!types.is_generic(ty)).then_some(Holder::Object(ty)));
            }
        }
        self.holders.extend(reach::globals(program, &functions).into_iter().map(Holder::Global));
    }

    /// The places of type `target` in the holders, but for the elements of an `array<target>`.
    fn places(&mut self, target: Type) -> Vec<(Holder, Vec<u32>)> {
        let program = self.program;
        let mut pending = Vec::from_iter(
            self.holders.iter().rev().map(|&holder| (holder, self.held(holder), Vec::new())),
        );
        let (mut found, mut searched) = (Vec::new(), 0);
        while found.len() < MAX_PLACES
            && searched < MAX_SEARCHED
            && let Some((holder, ty, path)) = pending.pop()
        {
            let is_object =
                path.is_empty() && matches!(holder, Holder::Object(object) if object == ty);
            if is_object || (ty != target && program.is_record(ty)) {
                searched += program.member_count(ty);
                pending.extend(
                    (0..).zip(program.member_types(ty)).map(|(position, field)| {
                        (holder, field, [&path[..], &[position]].concat())
                    }),
                );
            } else if ty == target && (!path.is_empty() || matches!(holder, Holder::Global(_))) {
                found.push((holder, path));
            }
        }
        self.has_every_address &= pending.is_empty();
        found
    }

    /// The type of a global or an element, or else the class itself.
    fn held(&self, holder: Holder) -> Type {
        match holder {
            Holder::Object(ty) => self.program.types.element(ty).unwrap_or(ty),
            Holder::Global(id) => self.program.globals[id].ty,
        }
    }

    /// The address at `path` in a global, or in an arbitrary object or element.
    fn address(&mut self, holder: Holder, path: &[u32]) -> Value {
        let (program, mut ty) = (self.program, self.held(holder));
        let mut base = match holder {
            Holder::Global(id) => {
                self.builder.value(Op::Global(id), &[], program.types.address(ty))
            }
            Holder::Object(class) if class == ty => self.param(class),
            Holder::Object(array) => {
                let args = [self.param(array), self.param(Type::I64)];
                self.builder.value(Op::Index, &args, program.types.address(ty))
            }
        };
        for &position in path {
            ty = program.member_type(ty, position).unwrap_or(ty);
            base = self.builder.value(Op::Addr(position), &[base], program.types.address(ty));
        }
        base
    }
}
