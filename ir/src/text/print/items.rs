//! Printing what stands at the top level of a file.

use super::Printer;
use super::body::BodyPrinter;
use crate::text::VERSION;
use crate::{
    DeclKind, Form, Function, Global, Inlining, Item, Kind, Name, Part, Run, Step, Type, TypeDecl,
};

impl<'a> Printer<'a> {
    pub(super) fn file(&mut self) {
        let program = self.program;
        self.put("version ").show(VERSION);
        self.put(if program.form == Form::Lowered { " lowered\n" } else { "\n" });
        for line in &program.config {
            self.put("config ").put(&line.key);
            line.values.iter().for_each(|word| _ = self.put(" ").put(word));
            self.put("\n");
        }
        let items = (program.decls.keys().map(Item::Decl))
            .chain(program.globals.keys().map(Item::Global))
            .chain(program.funcs.keys().map(Item::Func))
            .chain((0..program.steps.len()).map(Item::Step));
        let mut previous = None;
        for item in items {
            // Items of one line stand together with others of their kind.
            let kind = (!self.has_body(item)).then(|| std::mem::discriminant(&item));
            self.put(if kind.is_some() && kind == previous { "" } else { "\n" }).item(item);
            self.put("\n");
            previous = kind;
        }
    }

    fn has_body(&self, item: Item) -> bool {
        match item {
            Item::Step(step) => matches!(self.program.steps[step], Step::Redefine(..)),
            _ => matches!(item, Item::Func(_)),
        }
    }

    /// Prints `item`, if the program has it.
    pub(super) fn item(&mut self, item: Item) {
        let program = self.program;
        match item {
            Item::Decl(decl) => program.decls.get(decl).map(|decl| self.decl(decl)),
            Item::Global(global) => program.globals.get(global).map(|global| self.global(global)),
            Item::Func(func) => program.funcs.get(func).map(|function| self.function(function)),
            Item::Step(step) => program.steps.get(step).map(|step| match step {
                Step::Run(run) => self.run(run),
                Step::Redefine(func, function) => {
                    let name = &program.funcs.get(*func).unwrap_or(function).name;
                    self.put("redefine ").function_as(name, function);
                }
            }),
        };
    }

    fn decl(&mut self, decl: &'a TypeDecl) {
        let start = self.out.len();
        self.put(decl.kind.keyword()).put(" ").put(&decl.name).enter(&decl.type_params);
        let [open, close] = if decl.members.is_empty() { [" {", "}"] } else { [" { ", " }"] };
        let [before, after] = if decl.kind == DeclKind::Enum { ["(", ")"] } else { [": ", ""] };
        self.put(open).commas(&decl.members, |printer, member| {
            printer.put(&member.name);
            if let Some(ty) = member.ty {
                printer.put(before).ty(ty);
                printer.put(after);
            }
        });
        self.put(close).mark(Part::Header, start);
    }

    fn global(&mut self, global: &Global) {
        let start = self.out.len();
        self.enter(&[]);
        self.put("global @").put(&global.name).put(": ").ty(global.ty);
        self.put(" = ").show(&global.init).mark(Part::Header, start);
    }

    pub(super) fn run(&mut self, run: &Run) {
        let start = self.out.len();
        self.enter(&[]);
        self.put("run ").callee(run.callee);
        self.put("(").commas(&run.args, |printer, arg| _ = printer.show(arg));
        self.put(")");
        if let Some(expectation) = &run.expectation {
            self.put(" => ").show(expectation);
        }
        self.mark(Part::Header, start);
    }

    pub(super) fn function(&mut self, function: &'a Function) {
        self.function_as(&function.name, function);
    }

    fn function_as(&mut self, name: &str, function: &'a Function) {
        let (start, kind) = (self.out.len(), function.signature.kind);
        self.put(match function.attributes.inlining {
            Inlining::Auto => "",
            Inlining::Always => "inline ",
            Inlining::Never => "noinline ",
        });
        self.put(if function.attributes.nospecialize { "nospecialize " } else { "" });
        self.put(kind.keyword()).put(" @").put(name).enter(&function.type_params);
        let body = BodyPrinter::new(function);
        body.params(self);
        self.kind(kind);
        self.mark(Part::Header, start);
        body.print(self);
    }

    fn kind(&mut self, kind: Kind) {
        let unless_unit = |ty| (ty != Type::UNIT).then_some(ty);
        let clauses = match kind {
            Kind::Func { throws, result } => [(" throws ", throws), (" -> ", unless_unit(result))],
            Kind::Coro { yields } => [(" yields ", Some(yields)), ("", None)],
            Kind::Gen { yields, receives } => {
                [(" yields ", Some(yields)), (" receives ", unless_unit(receives))]
            }
        };
        for (keyword, ty) in clauses {
            if let Some(ty) = ty {
                self.put(keyword).ty(ty);
            }
        }
    }

    /// Prints an item's type parameters, and puts them in scope.
    fn enter(&mut self, type_params: &'a [Name]) {
        self.type_params = type_params;
        if !type_params.is_empty() {
            self.put("<").commas(type_params, |printer, name| _ = printer.put(name));
            self.put(">");
        }
    }
}
