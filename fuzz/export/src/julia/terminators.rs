//! Terminators and edges in Julia.

use proofload_ir::{Arg, Block, Control, Edge, Kind, Terminator, TypeKind};

use super::body::Writer;
use crate::code::{commas, quoted};
use crate::literals::Literals;
use crate::names;
use crate::typing::tried_types;

impl Writer<'_> {
    pub(super) fn terminator(&mut self, block: Block) {
        let term = &self.body[block].term;
        let (edges, args) = (&term.edges, self.operands(&term.args));
        let in_generator = matches!(self.function.signature.kind, Kind::Gen { .. });
        match &term.op {
            Control::Jump => self.edge(&edges[0], ""),
            Control::Branch => {
                self.edge_if(&args[0], &edges[0], "");
                self.edge(&edges[1], "");
            }
            Control::Switch(cases) => {
                for (&case, edge) in cases.iter().zip(&edges[1..]) {
                    let condition = format!("{} == {}", args[0], self.exporter.types.scalar(case));
                    self.edge_if(&condition, edge, "");
                }
                self.edge(&edges[0], "");
            }
            Control::Match => self.match_variants(term),
            Control::Return if in_generator => {
                put!(self.code, "frame.state = FINISHED");
                put!(self.code, "return nothing");
            }
            Control::Return => put!(self.code, "return {}", args[0]),
            Control::Throw if self.exporter.style.returned_errors => {
                put!(self.code, "return Thrown({})", args[0]);
            }
            Control::Throw => put!(self.code, "throw(Thrown({}))", args[0]),
            Control::Trap(kind) => put!(self.code, "return trap({})", quoted(kind)),
            Control::Yield if in_generator => self.suspend_generator(block, &args[0]),
            Control::Yield => self.suspend_coro(block, &args[0]),
            Control::Resume => self.resume(term),
            other => unreachable!("`{}` is written with its block, or not in source", other.name()),
        }
    }

    fn match_variants(&mut self, term: &Terminator) {
        let (types, ty) = (&self.exporter.types, self.body.ty(term.args[0]));
        // Inference narrows the type of a variable, not of a field.
        put!(self.code, "case = {}.case", self.operand(term.args[0]));
        for (at, edge) in (0..).zip(&term.edges) {
            let payload = format!("case.payload{}", types.assertion(ty, at));
            if at as usize + 1 < term.edges.len() {
                self.edge_if(&format!("case isa {}", types.case(ty, at)), edge, &payload);
            } else {
                self.edge(edge, &payload);
            }
        }
    }

    fn resume(&mut self, term: &Terminator) {
        let TypeKind::Gen(yields, _) = self.program.types.kind(self.body.ty(term.args[0])) else {
            unreachable!("the verifier lets only a generator be resumed");
        };
        let (args, yields) = (self.operands(&term.args), self.exporter.types.name(yields));
        let call = format!("resume({}.frame, {})", args[0], args[1]);
        put!(self.code, "next = {call}::Union{{Nothing, Some{{{yields}}}}}");
        self.edge_if("next === nothing", &term.edges[1], "");
        self.edge(&term.edges[0], "next.value");
    }

    /// Writes a block that ends in `try`. It branches after the handler, which `@goto` cannot leave.
    pub(super) fn try_block(&mut self, block: Block) {
        let (style, term) = (self.exporter.style, &self.body[block].term);
        let (call, thrown) = self.throwing_call(term);
        let is_wide = style.wide_try && !style.returned_errors;
        if is_wide {
            let results = self.body[block].insts.iter().flat_map(|&inst| &self.body[inst].results);
            results.for_each(|&result| put!(self.code, "local {}", self.operand(result)));
        } else {
            self.instructions(block);
        }
        if style.returned_errors {
            put!(self.code, "result = {call}");
        } else {
            open!(self.code, "result = try");
            if is_wide {
                self.instructions(block);
            }
            self.code.line(&call);
            self.code.reopen("catch caught");
            put!(self.code, "caught isa {thrown} ? caught : rethrow()");
            self.code.close("end");
        }
        self.edge_if("result isa Thrown", &term.edges[1], "result.value");
        self.edge(&term.edges[0], "result");
    }

    /// The call that a `try` makes, and the type of what it may throw.
    fn throwing_call(&self, term: &Terminator) -> (String, String) {
        let (types, (result, thrown)) =
            (&self.exporter.types, tried_types(self.program, self.body, term));
        let (result, thrown) = (types.name(result), format!("Thrown{{{}}}", types.name(thrown)));
        let call = match term.op.callee() {
            Some(callee) => self.exporter.call(callee, self.operands(&term.args)),
            None => format!("{}::Union{{{result}, {thrown}}}", self.call_closure(&term.args)),
        };
        (call, thrown)
    }

    pub(super) fn edge_if(&mut self, condition: &str, edge: &Edge, produced: &str) {
        if edge.args.is_empty() {
            return put!(self.code, "{condition} && @goto {}", names::block(self.body, edge.block));
        }
        open!(self.code, "if {condition}");
        self.edge(edge, produced);
        self.code.close("end");
    }

    pub(super) fn edge(&mut self, edge: &Edge, produced: &str) {
        if !edge.args.is_empty() {
            let args = edge.args.iter().map(|arg| match arg {
                Arg::Value(value) => self.operand(*value),
                Arg::Produced => produced.into(),
            });
            let params = self.operands(&self.body[edge.block].params);
            put!(self.code, "{} = {}", commas(params), commas(args));
        }
        put!(self.code, "@goto {}", names::block(self.body, edge.block));
    }
}
