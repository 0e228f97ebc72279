//! The names of instances, such as `sum..i64.._..closure0..double`.
//!
//! A name spells its key in prefix order, so different keys have different names. The words are
//! joined by more dots in a row than any name of the source has, so it is no source's name either.

use proofload_ir::{Callee, Program, Scalar, Type, TypeKind};

use super::{Binding, Key};

/// Two dots or more. A name cannot begin with a dot, so where a separator ends is never in doubt.
pub(super) fn separator(program: &Program) -> String {
    let names = (program.funcs.values().map(|function| &function.name))
        .chain(program.globals.values().map(|global| &global.name))
        .chain(program.decls.values().map(|decl| &decl.name));
    let longest = names.flat_map(|name| name.split(|c| c != '.')).map(str::len).max();
    ".".repeat(longest.unwrap_or(0).max(1) + 1)
}

pub(super) fn of(key: &Key, separator: &str, program: &Program) -> String {
    let mut speller = Speller { program, words: Vec::new() };
    speller.callee(key.callee);
    let bound = key.bindings.iter().rposition(|&binding| binding != Binding::Free);
    key.bindings[..bound.map_or(0, |last| last + 1)].iter().for_each(|&b| speller.binding(b));
    speller.words.join(separator)
}

struct Speller<'a> {
    program: &'a Program,
    words: Vec<String>,
}

impl Speller<'_> {
    fn callee(&mut self, callee: Callee) {
        let program = self.program;
        self.words.push(program.funcs[callee.func].name.to_string());
        program.types.list(callee.type_args).iter().for_each(|&ty| self.ty(ty));
    }

    fn binding(&mut self, binding: Binding) {
        match binding {
            Binding::Free => self.words.push("_".into()),
            Binding::Constant(scalar) => self.words.push(constant(scalar)),
            Binding::Closure(callee, captures) => {
                self.words.push(format!("closure{captures}"));
                self.callee(callee);
            }
        }
    }

    /// The words that begin with a digit can be no declaration's name. The types of a key are small.
    fn ty(&mut self, ty: Type) {
        let Program { types, decls, .. } = self.program;
        self.words.push(match types.kind(ty) {
            TypeKind::Scalar(scalar) => scalar.name().into(),
            TypeKind::Named(decl, _) => decls[decl].name.to_string(),
            TypeKind::Tuple(fields) => format!("{}tuple", types.list(fields).len()),
            TypeKind::Fn(closure) => {
                let throws = if closure.throws.is_some() { "_throws" } else { "" };
                format!("{}fn{throws}", types.list(closure.params).len())
            }
            TypeKind::Array(_) => "array".into(),
            TypeKind::Gen(..) => "gen".into(),
            TypeKind::Address(_) => "1address".into(),
            TypeKind::Token | TypeKind::Frame | TypeKind::Param(_) => {
                unreachable!("the type arguments of an instance are concrete")
            }
        });
        types.parts(ty).for_each(|part| self.ty(part));
    }
}

/// The parameter's type is known, so the word need not say it.
fn constant(scalar: Scalar) -> String {
    match scalar.ty() {
        ty if ty.is_float() => format!("{:#x}", scalar.bits()),
        ty if ty.is_int() => scalar.signed().to_string().replace('-', "minus"),
        _ => scalar.as_bool().to_string(),
    }
}
