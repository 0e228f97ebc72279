//! The printer. It is also how a broken pass's output is shown, so it takes any tables at all:
//! what is ill-formed comes out in a form that the parser or the verifier refuses.

mod body;
mod items;
mod names;

use std::fmt::{self, Display, Formatter, Write};

use super::SourceMap;
use super::lexer::Span;
use super::source_map::ItemSpans;
use crate::{
    Callee, Diagnostic, Function, Item, Name, Part, Program, Run, Type, TypeKind, TypeList,
    with_stack,
};

/// How many bytes of one type are printed. Substitution can double a type at every level, so its
/// text may be astronomically longer than its entry in the table.
const LONGEST_TYPE: usize = 4 << 20;

impl Display for Program {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let program = names::with_unique_items(self);
        let mut printer = Printer::new(&program, &[]);
        printer.file();
        f.write_str(&printer.out)
    }
}

impl Program {
    /// A type, callee, function or `run` step of this program, as the text spells it.
    pub fn display<'a>(&'a self, part: impl Printable + 'a) -> impl Display + 'a {
        self.display_in(part, &[])
    }

    /// [`Self::display`] for a type or callee inside an item that has these type parameters.
    pub fn display_in<'a>(
        &'a self,
        part: impl Printable + 'a,
        type_params: &'a [Name],
    ) -> impl Display + 'a {
        fmt::from_fn(move |f| f.pad(&part.to_text(self, type_params)))
    }
}

/// What [`Program::display`] takes: a [`Type`], a [`Callee`], a [`Function`] or a [`Run`].
pub trait Printable {
    /// Its text, as a part of `program` where `type_params` are in scope.
    #[doc(hidden)]
    fn to_text(&self, program: &Program, type_params: &[Name]) -> String;
}

macro_rules! printable {
    ($($part:ty => $print:ident;)*) => {$(
        impl Printable for $part {
            fn to_text(&self, program: &Program, type_params: &[Name]) -> String {
                let mut printer = Printer::new(program, type_params);
                printer.$print(*self);
                printer.out
            }
        }
    )*};
}

printable! {
    Type => ty;
    Callee => callee;
    &Function => function;
    &std::sync::Arc<Function> => function;
    &Run => run;
}

/// Renders a diagnostic about a program that has no text, by printing the items that it names.
pub fn explain(program: &Program, diagnostic: &Diagnostic) -> String {
    render(program, None, diagnostic)
}

/// [`explain`], where the diagnostic is about a `function` that need not be in the program.
pub fn explain_in(program: &Program, function: &Function, diagnostic: &Diagnostic) -> String {
    render(program, Some(function), diagnostic)
}

fn render(program: &Program, function: Option<&Function>, diagnostic: &Diagnostic) -> String {
    let (mut printer, mut map) = (Printer::new(program, &[]), SourceMap::default());
    for (location, _) in &diagnostic.labels {
        map.items.entry(location.item).or_insert_with(|| {
            printer.spans = Some(ItemSpans::default());
            match (function, location.item) {
                (Some(function), Item::Func(_) | Item::Step(_)) => printer.function(function),
                (_, item) => printer.item(item),
            }
            printer.put("\n");
            printer.spans.take().unwrap_or_default()
        });
    }
    let named = match diagnostic.labels.first().map(|(location, _)| location.item) {
        Some(Item::Func(func)) => function.or(program.funcs.get(func).map(|found| &**found)),
        _ => function,
    };
    let path = named.map_or("<printed>".into(), |function| format!("@{}", function.name));
    map.locate(diagnostic).render(&path, &printer.out, false)
}

struct Printer<'a> {
    program: &'a Program,
    type_params: &'a [Name],
    out: String,
    /// Where the parts of the current item went, if anybody wants to know.
    spans: Option<ItemSpans>,
}

impl<'a> Printer<'a> {
    fn new(program: &'a Program, type_params: &'a [Name]) -> Self {
        Self { program, type_params, out: String::new(), spans: None }
    }

    fn put(&mut self, text: &str) -> &mut Self {
        self.out.push_str(text);
        self
    }

    fn show(&mut self, shown: impl Display) -> &mut Self {
        // Writing to a string cannot fail.
        let _ = write!(self.out, "{shown}");
        self
    }

    /// Notes that all since `start` is `part`.
    fn mark(&mut self, part: Part, start: usize) {
        if let Some(spans) = &mut self.spans {
            spans.set(part, Span::new(start, self.out.len()));
        }
    }

    fn commas<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut print: impl FnMut(&mut Self, T),
    ) {
        for (index, item) in items.into_iter().enumerate() {
            self.put(if index == 0 { "" } else { ", " });
            print(self, item);
        }
    }

    fn callee(&mut self, Callee { func, type_args }: Callee) {
        match self.program.funcs.get(func) {
            Some(function) => self.put("@").put(&function.name),
            None => self.put("@?").show(func),
        };
        self.type_args(type_args, self.out.len() + LONGEST_TYPE);
    }

    fn ty(&mut self, ty: Type) {
        self.type_until(ty, self.out.len() + LONGEST_TYPE);
    }

    /// Prints `ty`, and gives up on whatever would start after the offset `stop`.
    fn type_until(&mut self, ty: Type, stop: usize) {
        if let Some(scalar) = ty.as_scalar() {
            self.put(scalar.name());
        } else if !self.program.types.contains(ty) {
            self.put("?").show(ty);
        } else if self.out.len() > stop {
            self.put("...");
        } else {
            with_stack(|| self.type_kind(self.program.types.kind(ty), stop));
        }
    }

    fn type_kind(&mut self, kind: TypeKind, stop: usize) {
        let program = self.program;
        match kind {
            TypeKind::Scalar(scalar) => _ = self.put(scalar.name()),
            TypeKind::Token => _ = self.put("token"),
            TypeKind::Frame => _ = self.put("frame"),
            TypeKind::Tuple(fields) => self.types(["(", ")"], program.types.list(fields), stop),
            TypeKind::Array(element) => self.types(["array<", ">"], &[element], stop),
            TypeKind::Gen(yields, sent) => self.types(["gen<", ">"], &[yields, sent], stop),
            TypeKind::Address(target) => self.put("&").type_until(target, stop),
            TypeKind::Param(position) => match self.type_params.get(position as usize) {
                Some(name) => _ = self.put(name),
                None => _ = self.put("T").show(position),
            },
            TypeKind::Named(decl, args) => match program.decls.get(decl) {
                Some(decl) => self.put(&decl.name).type_args(args, stop),
                None => self.put("?").show(decl).type_args(args, stop),
            },
            TypeKind::Fn(closure) => {
                self.types(["fn(", ")"], program.types.list(closure.params), stop);
                if let Some(thrown) = closure.throws {
                    self.put(" throws ").type_until(thrown, stop);
                }
                self.put(" -> ").type_until(closure.result, stop);
            }
        }
    }

    fn type_args(&mut self, args: TypeList, stop: usize) {
        let types = &self.program.types;
        if !types.contains_list(args) {
            self.put("<?").show(args).put(">");
        } else if args != TypeList::EMPTY {
            self.types(["<", ">"], types.list(args), stop);
        }
    }

    fn types(&mut self, [open, close]: [&str; 2], types: &[Type], stop: usize) {
        self.put(open).commas(types, |printer, &ty| printer.type_until(ty, stop));
        self.put(close);
    }
}
