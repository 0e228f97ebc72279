//! What a type holds once its arguments are put in, found without putting them in.
//!
//! Substituting can give exponentially many types. So each declaration is searched once, as it is
//! written, and a type argument is searched only when the parameter that it stands for is met.

use proofload_ir::{DeclId, DeclKind, Program, Type, TypeKind};
use rustc_hash::{FxHashMap, FxHashSet};

/// A type as written in a declaration, or else outside all of them.
pub(super) type Written = (Option<DeclId>, Type);

/// A search through the types that a value holds.
pub(super) struct Holdings<'a> {
    program: &'a Program,
    follows_references: bool,
    seen: FxHashSet<Written>,
    entered: FxHashSet<DeclId>,
    /// Whether a parameter is held, or else the arguments to search when it turns out to be.
    params: FxHashMap<(DeclId, u32), Param>,
    pending: Vec<Written>,
}

enum Param {
    Held,
    Awaited(Vec<Written>),
}

impl<'a> Holdings<'a> {
    /// A search through tuples, structs and enums.
    pub(super) fn inline(program: &'a Program) -> Self {
        Self {
            program,
            follows_references: false,
            seen: FxHashSet::default(),
            entered: FxHashSet::default(),
            params: FxHashMap::default(),
            pending: Vec::new(),
        }
    }

    /// A search through classes and arrays too.
    pub(super) fn at_any_depth(program: &'a Program) -> Self {
        Self { follows_references: true, ..Self::inline(program) }
    }

    /// Something that `root` is or holds and that is `unwanted`. What earlier searches cleared is
    /// skipped, so every search must pass the same test.
    pub(super) fn find(&mut self, root: Type, unwanted: impl Fn(Type) -> bool) -> Option<Type> {
        self.pending.push((None, root));
        while let Some((owner, ty)) = self.next() {
            let stands_for_argument =
                owner.is_some() && matches!(self.program.types.kind(ty), TypeKind::Param(_));
            if !stands_for_argument && unwanted(ty) {
                *self = Self {
                    follows_references: self.follows_references,
                    ..Self::inline(self.program)
                };
                return Some(ty);
            }
        }
        None
    }

    /// Adds the members of `decl` to the search.
    pub(super) fn enter(&mut self, decl: DeclId) {
        if self.entered.insert(decl) {
            let members = self.program.decls[decl].members.iter().filter_map(|member| member.ty);
            self.pending.extend(members.map(|ty| (Some(decl), ty)));
        }
    }

    fn expand(&mut self, (owner, ty): Written) {
        let Program { types, decls, .. } = self.program;
        match (types.kind(ty), owner) {
            (TypeKind::Tuple(_), _) => {
                self.pending.extend(types.parts(ty).map(|part| (owner, part)))
            }
            (TypeKind::Array(element), _) if self.follows_references => {
                self.pending.push((owner, element));
            }
            (TypeKind::Named(decl, args), _)
                if self.follows_references || decls[decl].kind != DeclKind::Class =>
            {
                self.enter(decl);
                for (index, &arg) in (0..).zip(types.list(args)) {
                    match self.params.entry((decl, index)).or_insert(Param::Awaited(Vec::new())) {
                        Param::Held => self.pending.push((owner, arg)),
                        Param::Awaited(args) => args.push((owner, arg)),
                    }
                }
            }
            (TypeKind::Param(index), Some(decl)) => {
                if let Some(Param::Awaited(args)) = self.params.insert((decl, index), Param::Held) {
                    self.pending.extend(args);
                }
            }
            _ => {}
        }
    }
}

impl Iterator for Holdings<'_> {
    type Item = Written;

    fn next(&mut self) -> Option<Written> {
        loop {
            let written = self.pending.pop()?;
            if self.seen.insert(written) {
                self.expand(written);
                return Some(written);
            }
        }
    }
}
