//! Type declarations, globals and signatures.

use cranelift_entity::EntityRef;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;
use proofload_ir::{
    DeclId, DeclKind, Diagnostic, Extents, Global, Item, Limits, Part, Program, TypeDecl, TypeKind,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::holding::Holdings;
use super::names::{Role, Scope, check_type_params};
use super::steps::check_data;
use super::types::{Position, TypeChecker};
use super::{Checked, Locate, all_clear};

/// Checks everything but bodies and steps.
pub(super) fn check(types: &mut TypeChecker<'_>) -> Result<(), Vec<Diagnostic>> {
    let program = types.program;
    check_headers(types)?;
    all_clear(find_growth(program).or_else(|| find_inline_cycle(program)))?;
    let (mut holdings, mut extents) = (Holdings::at_any_depth(program), Extents::default());
    all_clear(program.globals.iter().find_map(|(id, global)| {
        let checked = check_global(types, &mut holdings, &mut extents, global);
        checked.at(Item::Global(id), Part::Header).err()
    }))
}

/// Checks the names and the written types of every item, each on its own.
fn check_headers(types: &mut TypeChecker<'_>) -> Result<(), Vec<Diagnostic>> {
    let program = types.program;
    let mut found = Vec::new();
    let mut note = |item, checked: Checked| found.extend(checked.at(item, Part::Header).err());
    let (mut type_names, mut symbols) = (Scope::new(Role::Type), Scope::new(Role::Symbol));
    for (id, decl) in &program.decls {
        note(Item::Decl(id), type_names.define(&decl.name).and_then(|()| check_decl(types, decl)));
    }
    for (id, global) in &program.globals {
        let named = symbols.define(&global.name);
        note(Item::Global(id), named.and_then(|()| types.check(global.ty, Position::Stored, 0)));
    }
    for (id, function) in &program.funcs {
        let named = symbols.define(&function.name).and(check_type_params(&function.type_params));
        note(Item::Func(id), named.and_then(|()| types.check_signature(function)));
    }
    all_clear(found)
}

fn check_decl(types: &mut TypeChecker<'_>, decl: &TypeDecl) -> Checked {
    check_type_params(&decl.type_params)?;
    let is_enum = decl.kind == DeclKind::Enum;
    ensure!(!is_enum || !decl.members.is_empty(), BadType, "an enum needs a variant");
    let mut names = Scope::new(if is_enum { Role::Variant } else { Role::Field });
    for member in &decl.members {
        names.define(&member.name)?;
        match member.ty {
            Some(ty) => types.check(ty, Position::Stored, decl.type_params.len())?,
            None => ensure!(is_enum, BadType, "the field `{}` has no type", member.name),
        }
    }
    Ok(())
}

fn check_global(
    types: &TypeChecker<'_>,
    holdings: &mut Holdings<'_>,
    extents: &mut Extents,
    global: &Global,
) -> Checked {
    let (program, name) = (types.program, &global.name);
    let is_code = |ty| matches!(program.types.kind(ty), TypeKind::Fn(_) | TypeKind::Gen(..));
    let holds_code = holdings.find(global.ty, is_code).is_some();
    ensure!(!holds_code, BadType, "the global `@{name}` can reach a closure or a generator");
    let fits = extents.measure(program, global.ty, &Limits::default()).is_some();
    ensure!(fits, BadType, "the type of the global `@{name}` is too large");
    check_data(types, global.ty, &global.init)
}

/// Finds a declaration that holds itself inline.
fn find_inline_cycle(program: &Program) -> Option<Diagnostic> {
    let mut holdings = Holdings::inline(program);
    let inline = |decl| program.decls[decl].kind != DeclKind::Class;
    program.decls.keys().filter(|&decl| inline(decl)).for_each(|decl| holdings.enter(decl));
    let edges = holdings.filter_map(|(owner, ty)| match program.types.kind(ty) {
        TypeKind::Named(held, _) if inline(held) => {
            Some((owner?.index() as u32, held.index() as u32, owner))
        }
        _ => None,
    });
    let decl = blame_cycle(&DiGraph::from_edges(edges))?;
    let breach = breach!(BadType, "`{}` holds itself inline", program.decls[decl].name);
    Some(breach.at(Item::Decl(decl), Part::Header))
}

/// Finds a declaration with a parameter that flows back to itself inside another type.
///
/// A node is a generic type as written in a declaration. A type flows into the one that wraps it,
/// and an argument into its parameter; the first kind of edge must lie on no cycle.
fn find_growth(program: &Program) -> Option<Diagnostic> {
    let types = &program.types;
    let (mut nodes, mut seen, mut edges) = (FxHashMap::default(), FxHashSet::default(), Vec::new());
    let mut node = |decl: DeclId, kind: TypeKind| {
        let next = nodes.len() as u32;
        *nodes.entry((decl, kind)).or_insert(next)
    };
    for (owner, decl) in program.decls.iter().filter(|(_, decl)| !decl.type_params.is_empty()) {
        let mut pending = Vec::from_iter(decl.members.iter().filter_map(|member| member.ty));
        while let Some(whole) = pending.pop() {
            if !seen.insert((owner, whole)) {
                continue;
            }
            for (index, part) in
                (0..).zip(types.parts(whole)).filter(|&(_, ty)| types.is_generic(ty))
            {
                let from = node(owner, types.kind(part));
                edges.push((from, node(owner, types.kind(whole)), Some(owner)));
                if let TypeKind::Named(applied, _) = types.kind(whole) {
                    edges.push((from, node(applied, TypeKind::Param(index)), None));
                }
                pending.push(part);
            }
        }
    }
    let decl = blame_cycle(&DiGraph::from_edges(edges))?;
    let name = &program.decls[decl].name;
    let breach = breach!(BadType, "a parameter of `{name}` comes back wrapped in another type");
    Some(breach.at(Item::Decl(decl), Part::Header))
}

/// The first declaration that labels an edge on a cycle.
fn blame_cycle(graph: &DiGraph<(), Option<DeclId>>) -> Option<DeclId> {
    let mut components = vec![0; graph.node_count()];
    for (number, nodes) in kosaraju_scc(graph).iter().enumerate() {
        nodes.iter().for_each(|node| components[node.index()] = number);
    }
    let component = |node: NodeIndex| components[node.index()];
    let cyclic =
        graph.edge_references().filter(|edge| component(edge.source()) == component(edge.target()));
    cyclic.filter_map(|edge| *edge.weight()).min()
}
