//! Types and their values in Julia. All but addresses are concrete, or Julia would not optimize.

use cranelift_entity::EntityRef;
use proofload_ir::{DeclId, DeclKind, Program, Scalar, ScalarType, Type, TypeKind, with_stack};
use rustc_hash::FxHashSet;

use crate::code::{Code, commas, enclosed, quoted};
use crate::graph::Components;
use crate::literals::Literals;
use crate::names;
use crate::typing::own_type;

pub(super) struct Types<'a> {
    program: &'a Program,
    order: Vec<DeclId>,
    /// Julia has no forward declarations. A member whose type needs one is declared as `Any`, and
    /// its type is asserted where it is read.
    erased: FxHashSet<(DeclId, u32)>,
}

impl<'a> Types<'a> {
    pub(super) fn new(program: &'a Program) -> Self {
        let mut mentions = Vec::new();
        for (id, decl) in &program.decls {
            for (position, member) in (0..).zip(&decl.members) {
                let named = member.ty.into_iter().flat_map(|ty| mentioned(program, ty));
                mentions.extend(named.map(|other| (id, position, other)));
            }
        }
        let edges = mentions.iter().map(|(from, _, to)| (from.index(), to.index()));
        let components = Components::new(program.decls.len(), edges);
        let rank = |id: DeclId| components.rank(id.index());
        let is_known = |from: DeclId, to: DeclId| {
            rank(to) < rank(from) || to == from && program.decls[to].kind == DeclKind::Class
        };
        let unknown = mentions.iter().filter(|&&(from, _, to)| !is_known(from, to));
        let mut order: Vec<_> = program.decls.keys().collect();
        order.sort_by_key(|&id| rank(id));
        Self { program, order, erased: unknown.map(|&(id, member, _)| (id, member)).collect() }
    }

    pub(super) fn declare(&self, code: &mut Code) {
        for &id in &self.order {
            let ty = own_type(self.program, id);
            let (name, members) = (self.name(ty), 0..self.program.member_count(ty) as u32);
            let kind = self.program.decls[id].kind;
            if kind == DeclKind::Enum {
                open!(code, "struct {name} <: Enumeration");
                put!(code, "case::Union{{{}}}", commas(members.map(|at| self.case(ty, at))));
            } else {
                open!(
                    code,
                    "{}struct {name}",
                    if kind == DeclKind::Class { "mutable " } else { "" }
                );
                for at in members {
                    put!(code, "{}::{}", names::member(self.program, ty, at), self.stored(ty, at));
                }
            }
            code.close("end");
            code.blank();
        }
    }

    pub(super) fn name(&self, ty: Type) -> String {
        let parts = || self.program.types.parts(ty).map(|part| self.name(part));
        with_stack(|| match self.program.types.kind(ty) {
            TypeKind::Scalar(scalar) => scalar_name(scalar).into(),
            TypeKind::Tuple(_) => format!("Tuple{{{}}}", commas(parts())),
            TypeKind::Named(id, _) => names::decl(self.program, id) + &enclosed("{", parts(), "}"),
            TypeKind::Array(_) => enclosed("Vector{", parts(), "}"),
            TypeKind::Address(_) => enclosed("Address{", parts(), "}"),
            TypeKind::Fn(_) => "Closure".into(),
            TypeKind::Gen(..) => "Generator".into(),
            TypeKind::Token | TypeKind::Frame => "Any".into(),
            TypeKind::Param(position) => names::type_param(position as usize),
        })
    }

    /// The expression that reads a field of `value`, which has the type `owner`.
    pub(super) fn field(&self, value: &str, owner: Type, position: u32) -> String {
        if self.program.decl_of(owner).is_none() {
            return format!("{value}[{}]", position + 1);
        }
        let name = names::member(self.program, owner, position);
        format!("{value}.{name}{}", self.assertion(owner, position))
    }

    /// What restores the type of a member, if it is erased.
    pub(super) fn assertion(&self, owner: Type, position: u32) -> String {
        let ty =
            self.program.member_type(owner, position).filter(|_| self.is_erased(owner, position));
        ty.map(|ty| format!("::{}", self.name(ty))).unwrap_or_default()
    }

    /// The type that holds one variant of the enum `owner`.
    pub(super) fn case(&self, owner: Type, position: u32) -> String {
        let (decl, _) = self.program.decl_of(owner).expect("an enum is declared");
        let name = &decl.members[position as usize].name;
        let is_word = name.bytes().all(|byte| byte.is_ascii_alphanumeric());
        let symbol = if is_word { format!(":{name}") } else { format!("Symbol({})", quoted(name)) };
        format!("Variant{{{symbol}, {}}}", self.stored(owner, position))
    }

    /// The type that a member is declared with.
    fn stored(&self, owner: Type, position: u32) -> String {
        match self.program.member_type(owner, position) {
            None => "Nothing".into(),
            Some(_) if self.is_erased(owner, position) => "Any".into(),
            Some(ty) => self.name(ty),
        }
    }

    fn is_erased(&self, owner: Type, position: u32) -> bool {
        let TypeKind::Named(id, _) = self.program.types.kind(owner) else { return false };
        self.erased.contains(&(id, position))
    }
}

impl Literals for Types<'_> {
    fn program(&self) -> &Program {
        self.program
    }

    fn scalar(&self, scalar: Scalar) -> String {
        let text = match scalar.ty() {
            ScalarType::Bool | ScalarType::I64 => scalar.to_string(),
            ScalarType::F64 => format!("{:?}", scalar.as_f64()).replace("inf", "Inf"),
            ScalarType::F32 => match format!("{:?}", scalar.as_f32()) {
                word if !scalar.as_f32().is_finite() => word.replace("inf", "Inf") + "32",
                digits if digits.contains('e') => digits.replace('e', "f"),
                digits => digits + "f0",
            },
            narrow => format!("{}({})", scalar_name(narrow), scalar.signed()),
        };
        if text.starts_with('-') { format!("({text})") } else { text }
    }

    fn record(&self, ty: Type, fields: Vec<String>) -> String {
        match self.program.decl_of(ty) {
            Some(_) => format!("{}({})", self.name(ty), commas(fields)),
            None => tuple(fields),
        }
    }

    fn variant(&self, ty: Type, position: u32, payload: Option<String>) -> String {
        let payload = payload.as_deref().unwrap_or("nothing");
        format!("{}({}({payload}))", self.name(ty), self.case(ty, position))
    }
}

pub(super) fn tuple(fields: Vec<String>) -> String {
    format!("({}{})", fields.join(", "), if fields.len() == 1 { "," } else { "" })
}

fn scalar_name(ty: ScalarType) -> &'static str {
    ["Bool", "Int8", "Int16", "Int32", "Int64", "Float32", "Float64"][ty as usize]
}

/// The declarations that the Julia name of `ty` mentions.
fn mentioned(program: &Program, ty: Type) -> Vec<DeclId> {
    let (mut found, mut pending) = (Vec::new(), vec![ty]);
    while let Some(ty) = pending.pop() {
        match program.types.kind(ty) {
            TypeKind::Fn(_) | TypeKind::Gen(..) => continue,
            TypeKind::Named(id, _) => found.push(id),
            _ => {}
        }
        pending.extend(program.types.parts(ty));
    }
    found
}
