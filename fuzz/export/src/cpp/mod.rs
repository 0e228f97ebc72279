//! C++20: generics are templates, and both kinds of coroutine use `co_yield`.

mod body;
mod terminators;
mod types;
mod worlds;

use std::fmt::Write;

use proofload_ir::{Callee, FuncId, Kind, Program, Run, Step};

use self::body::Writer;
use self::types::Types;
use self::worlds::Worlds;
use crate::code::{Code, commas, enclosed};
use crate::helpers::Helpers;
use crate::literals::Literals;
use crate::style::Style;
use crate::{Case, Refusal, names, steps};

const HELPERS: Helpers = Helpers { text: include_str!("helpers.hpp"), marker: "// helper: " };

pub(crate) fn program(case: &Case<'_>) -> Result<String, Refusal> {
    Ok(with_helpers(&(translate(case)? + "\nint main() { return run_all(steps); }\n")))
}

/// Many cases in one program, which runs the one whose position is its argument. They share the
/// cost of starting the compiler, and of the helpers.
///
/// # Errors
///
/// If C++ cannot express one of them.
pub fn cpp_batch(cases: &[Case<'_>]) -> Result<String, Refusal> {
    let mut code = String::new();
    for (position, case) in cases.iter().enumerate() {
        // Writing to a string cannot fail.
        let _ = write!(code, "namespace case{position} {{\n{}}}\n\n", translate(case)?);
    }
    let all = commas((0..cases.len()).map(|position| format!("case{position}::steps")));
    let _ = writeln!(code, "void (*const cases[])() = {{{all}}};");
    code += "int main(int, char** argv) { return run_all(cases[atoi(argv[1])]); }\n";
    Ok(with_helpers(&code))
}

fn with_helpers(code: &str) -> String {
    let how = "c++ -std=c++20 -ffp-contract=off -pthread FILE";
    format!("// Exported by Proofload. Compile with: {how}\n\n{}{code}", HELPERS.used_by(code))
}

/// The declarations of `case`, and a function `steps` that does its runs.
fn translate(case: &Case<'_>) -> Result<String, Refusal> {
    let (program, style): (&Program, _) = (case.program, Style::new(case.seed));
    let (types, worlds) = (Types::new(program, style), Worlds::new(program));
    let mut exporter = Exporter { program, style, types, worlds };
    let (mut functions, mut runs) = (Code::default(), Code::default());
    exporter.globals(&mut functions);
    exporter.define(&mut functions, program.funcs.keys().collect())?;
    open!(runs, "HARNESS static void steps() {{");
    for (position, step) in program.steps.iter().enumerate() {
        match step {
            Step::Redefine(id, function) => exporter.worlds.redefine(*id, function),
            Step::Run(run) if steps::is_limited(case, position, run) => {
                put!(runs, "// {}", steps::LIMIT_NOTE);
                put!(runs, "skip_step({});", steps::description(program, run));
            }
            Step::Run(run) => {
                exporter.define(&mut functions, vec![run.callee.func])?;
                exporter.run(&mut runs, position, run);
            }
        }
    }
    runs.close("}");
    // Only now is it known which tuples are needed.
    Ok(exporter.types.declarations() + &functions.finish() + &runs.finish())
}

struct Exporter<'a> {
    program: &'a Program,
    style: Style,
    types: Types<'a>,
    worlds: Worlds<'a>,
}

impl Exporter<'_> {
    fn globals(&self, code: &mut Code) {
        let mut resets = Vec::new();
        for (id, global) in &self.program.globals {
            let init = self.types.data(global.ty, &global.init);
            let assignment = format!("{} = {init};", names::global(self.program, id));
            put!(code, "{}{} {assignment}", self.linkage(), self.types.name(global.ty));
            resets.push(assignment);
        }
        open!(code, "HARNESS static void reset_globals() {{");
        resets.iter().for_each(|reset| code.line(reset));
        code.close("}");
        code.blank();
    }

    /// Defines `roots` and all that they reach, unless that is done for the current world.
    fn define(&mut self, code: &mut Code, roots: Vec<FuncId>) -> Result<(), Refusal> {
        let missing = self.worlds.take_missing(roots)?;
        missing.iter().for_each(|&id| Writer::new(self, code, id).declare());
        for id in missing {
            code.blank();
            Writer::new(self, code, id).define();
        }
        Ok(())
    }

    fn run(&self, code: &mut Code, position: usize, run: &Run) {
        let args = self.types.arguments(run);
        let call = match self.style.shows_inputs(position) {
            true => format!("+[] {{ return {}; }}", self.call(run.callee, args)),
            false => commas([self.instance(run.callee)].into_iter().chain(args)),
        };
        let thrown = match self.program.signature(run.callee).kind {
            Kind::Func { throws: Some(thrown), .. } => format!("<{}>", self.types.name(thrown)),
            _ => String::new(),
        };
        put!(code, "run_step{thrown}({}, {call});", steps::description(self.program, run));
    }

    fn call(&self, callee: Callee, args: impl IntoIterator<Item = String>) -> String {
        format!("{}({})", self.instance(callee), commas(args))
    }

    fn instance(&self, callee: Callee) -> String {
        let types = self.program.types.list(callee.type_args).iter().map(|&ty| self.types.name(ty));
        self.worlds.name(callee.func) + &enclosed("<", types, ">")
    }

    fn linkage(&self) -> &'static str {
        if self.style.external_linkage { "" } else { "static " }
    }
}
