//! Types as they are written: what they are made of, and where they may stand.

use proofload_ir::{
    Callee, Form, Function, Kind, Program, Signature, Type, TypeKind, TypeList, with_stack,
};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::holding::Holdings;
use super::{Checked, check_count};

/// Substitution walks the generic part of a type as a tree, so source must keep that part within
/// these bounds. Only the builder can write a type that doubles at every level.
const MAX_GENERIC_SIZE: u32 = 1 << 20;
const MAX_GENERIC_DEPTH: u32 = 1000;

/// How many types there is room for from the start.
const USUAL_TYPES: usize = 14;

/// Where a type stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Position {
    /// Where a value may be kept for any length of time: a field, a type argument, a result.
    Stored,
    /// A parameter or a `coro`'s yield, which may be an address.
    Lent,
    /// A value or lowered slot of a body, which may also be a frame.
    Local,
}

/// Checks the types of one program, and remembers the answers so that sharing costs nothing.
pub(super) struct TypeChecker<'a> {
    pub(super) program: &'a Program,
    pub(super) form: Form,
    known: FxHashMap<Type, Generics>,
    plain: Holdings<'a>,
}

/// The part of a well-formed type that mentions type parameters.
#[derive(Clone, Copy, Default)]
struct Generics {
    /// How many parameters must be in scope.
    params: u32,
    /// How many types it spells out.
    size: u32,
}

impl<'a> TypeChecker<'a> {
    pub(super) fn new(program: &'a Program, form: Form) -> Self {
        let known = FxHashMap::with_capacity_and_hasher(USUAL_TYPES, FxBuildHasher);
        Self { program, form, known, plain: Holdings::inline(program) }
    }

    /// Checks `ty` where `in_scope` type parameters are.
    #[inline]
    pub(super) fn check(&mut self, ty: Type, position: Position, in_scope: usize) -> Checked {
        if ty.as_scalar().is_some() {
            return Ok(());
        }
        let needed = self.placed(ty, position)?.params;
        ensure!(needed as usize <= in_scope, UnknownName, "there is no type parameter {needed}");
        Ok(())
    }

    pub(super) fn check_signature(&mut self, function: &Function) -> Checked {
        let Signature { params, kind } = function.signature;
        let (lent, stored) = (Position::Lent, Position::Stored);
        let (takes, gives) = match kind {
            Kind::Func { throws, result } => {
                (lent, [Some((result, stored)), throws.zip(Some(stored))])
            }
            Kind::Coro { yields } => (lent, [Some((yields, lent)), None]),
            Kind::Gen { yields, receives } => {
                (stored, [yields, receives].map(|ty| Some((ty, stored))))
            }
        };
        let params = self.list(params)?.iter().map(|&ty| (ty, takes));
        params
            .chain(gives.into_iter().flatten())
            .try_for_each(|(ty, position)| self.check(ty, position, function.type_params.len()))
    }

    /// Checks a use of a function, and gives its signature there.
    pub(super) fn check_callee(&mut self, callee: Callee, in_scope: usize) -> Checked<Signature> {
        let Some(function) = self.program.funcs.get(callee.func) else {
            return Err(breach!(UnknownName, "there is no {}", callee.func));
        };
        let args = self.list(callee.type_args)?;
        check_count("type argument", function.type_params.len(), args.len())?;
        args.iter().try_for_each(|&ty| self.check(ty, Position::Stored, in_scope))?;
        Ok(self.program.signature(callee))
    }

    pub(super) fn check_plain(&mut self, ty: Type) -> Checked {
        let program = self.program;
        let is_opaque = |held: Type| held.as_scalar().is_none() && !program.is_aggregate(held);
        let plain = ty.as_scalar().is_some() || self.plain.find(ty, is_opaque).is_none();
        ensure!(plain, TypeMismatch, "expected plain data, found `{}`", self.show(ty));
        Ok(())
    }

    #[inline]
    pub(super) fn check_same(&self, expected: Type, found: Type) -> Checked {
        if expected == found {
            return Ok(());
        }
        Err(self.other_type(expected, found))
    }

    /// The likeliest cause of mixed widths is a literal without its suffix.
    #[cold]
    fn other_type(&self, expected: Type, found: Type) -> super::Breach {
        let hint = match (expected, found) {
            (Type::I8, Type::I64) | (Type::I64, Type::I8) => "; an `i8` literal is written `1_i8`",
            (Type::I16, Type::I64) | (Type::I64, Type::I16) => {
                "; an `i16` literal is written `1_i16`"
            }
            (Type::I32, Type::I64) | (Type::I64, Type::I32) => {
                "; an `i32` literal is written `1_i32`"
            }
            (Type::F32, Type::F64) | (Type::F64, Type::F32) => {
                "; an `f32` literal is written `1.0_f32`"
            }
            _ => "",
        };
        let (expected, found) = (self.show(expected), self.show(found));
        breach!(TypeMismatch, "expected `{expected}`, found `{found}`{hint}")
    }

    /// The breach of having `found` where `expected` describes what should be.
    pub(super) fn mismatch(&self, expected: &str, found: Type) -> super::Breach {
        breach!(TypeMismatch, "expected {expected}, found `{}`", self.show(found))
    }

    /// The text of a type that has passed [`Self::check`].
    pub(super) fn show(&self, ty: Type) -> String {
        self.program.display(ty).to_string()
    }

    fn list(&self, list: TypeList) -> Checked<&'a [Type]> {
        ensure!(self.program.types.contains_list(list), UnknownName, "there is no list {list}");
        Ok(self.program.types.list(list))
    }

    fn placed(&mut self, ty: Type, position: Position) -> Checked<Generics> {
        ensure!(self.program.types.contains(ty), UnknownName, "there is no {ty}");
        match self.program.types.kind(ty) {
            TypeKind::Token => return Err(breach!(BadType, "only `begin` gives a token")),
            TypeKind::Frame => {
                self.check_lowered("frame")?;
                ensure!(position == Position::Local, BadType, "a frame cannot leave its function");
            }
            TypeKind::Address(_) => {
                ensure!(position != Position::Stored, BadType, "an address cannot be kept here");
            }
            _ => {}
        }
        if let Some(&generics) = self.known.get(&ty) {
            return Ok(generics);
        }
        let generics = with_stack(|| self.check_parts(ty))?;
        self.known.insert(ty, generics);
        Ok(generics)
    }

    fn check_parts(&mut self, ty: Type) -> Checked<Generics> {
        let types = &self.program.types;
        let mut generics = Generics { params: 0, size: types.is_generic(ty).into() };
        let mut lent_parts = 0;
        match types.kind(ty) {
            TypeKind::Param(index) => generics.params = index.saturating_add(1),
            TypeKind::Fn(closure) => lent_parts = types.list(closure.params).len(),
            TypeKind::Named(id, args) => {
                let decl = self.program.decls.get(id);
                let decl = decl.ok_or_else(|| breach!(UnknownName, "there is no {id}"))?;
                check_count("type argument", decl.type_params.len(), types.list(args).len())?;
            }
            _ => {}
        }
        for (index, part) in types.parts(ty).enumerate() {
            let position = if index < lent_parts { Position::Lent } else { Position::Stored };
            let inner = self.placed(part, position)?;
            generics.params = generics.params.max(inner.params);
            generics.size = generics.size.saturating_add(inner.size);
        }
        if self.form == Form::Source && types.is_generic(ty) {
            let small = generics.size <= MAX_GENERIC_SIZE && types.depth(ty) <= MAX_GENERIC_DEPTH;
            ensure!(small, BadType, "this generic type is too large or too deeply nested");
        }
        Ok(generics)
    }

    pub(super) fn check_lowered(&self, what: &str) -> Checked {
        let allowed = self.form == Form::Lowered;
        ensure!(allowed, Syntax, "`{what}` is a lowered form, which source may not use");
        Ok(())
    }
}
