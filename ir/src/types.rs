//! The table of interned types.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{DeclId, ScalarType, Type, TypeList};

/// What a [`Type`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    /// `bool`, an integer or a float.
    Scalar(ScalarType),
    /// `(A, B)`.
    Tuple(TypeList),
    /// A struct, enum or class, with its type arguments.
    Named(DeclId, TypeList),
    /// `array<T>`.
    Array(Type),
    /// `fn(A) throws E -> R`.
    Fn(FnType),
    /// `gen<Y, S>`: what it yields, and what it is sent.
    Gen(Type, Type),
    /// `&T`.
    Address(Type),
    /// An open `coro`, tied to its scope by the `token-scope` rule.
    Token,
    /// Lowered: an open `coro` that is an ordinary value, and may pass through blocks and slots.
    #[doc(hidden)]
    Frame,
    /// A type parameter of the enclosing function or declaration, by position.
    Param(u32),
}

/// The type of a closure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FnType {
    /// The parameters that were not captured.
    pub params: TypeList,
    /// What it throws, if it is declared `throws`.
    pub throws: Option<Type>,
    /// What it returns.
    pub result: Type,
}

#[expect(missing_docs, reason = "each is its own name")]
impl Type {
    pub const BOOL: Self = Self::scalar(ScalarType::Bool);
    pub const I8: Self = Self::scalar(ScalarType::I8);
    pub const I16: Self = Self::scalar(ScalarType::I16);
    pub const I32: Self = Self::scalar(ScalarType::I32);
    pub const I64: Self = Self::scalar(ScalarType::I64);
    pub const F32: Self = Self::scalar(ScalarType::F32);
    pub const F64: Self = Self::scalar(ScalarType::F64);
    pub const UNIT: Self = Self(7);
    pub const TOKEN: Self = Self(8);
    #[doc(hidden)]
    pub const FRAME: Self = Self(9);
}

impl Type {
    /// The handle of a scalar type, which is the same in every table.
    #[inline]
    pub const fn scalar(ty: ScalarType) -> Self {
        Self(ty as u32)
    }

    /// The scalar type that this is, if it is one.
    #[inline]
    pub fn as_scalar(self) -> Option<ScalarType> {
        ScalarType::ALL.get(self.0 as usize).copied()
    }
}

impl TypeList {
    /// The list of no types, which is the same in every table.
    pub const EMPTY: Self = Self(0);
}

/// Interns types. The table only grows, so interning needs no `&mut`, and clones share one table.
#[derive(Clone, Debug)]
pub struct Types(Arc<Table>);

#[derive(Debug, Default)]
struct Table {
    types: boxcar::Vec<Entry>,
    /// Each list, and whether it mentions a type parameter.
    lists: boxcar::Vec<(Arc<[Type]>, bool)>,
    index: Mutex<Index>,
}

#[derive(Debug)]
struct Entry {
    kind: TypeKind,
    generic: bool,
    depth: u32,
}

#[derive(Debug, Default)]
struct Index {
    types: FxHashMap<TypeKind, Type>,
    lists: FxHashMap<Arc<[Type]>, TypeList>,
}

impl Default for Types {
    fn default() -> Self {
        let types = Self(Arc::default());
        types.0.lists.push((Arc::new([]), false));
        let scalars = ScalarType::ALL.into_iter().map(TypeKind::Scalar);
        for kind in scalars.chain([TypeKind::Tuple(TypeList::EMPTY), TypeKind::Token]) {
            types.intern(kind);
        }
        types.intern(TypeKind::Frame);
        types
    }
}

impl Types {
    /// The handle for `kind`.
    pub fn intern(&self, kind: TypeKind) -> Type {
        *self.index().types.entry(kind).or_insert_with(|| {
            let generic = matches!(kind, TypeKind::Param(_))
                || self.parts_of(kind).any(|part| self.is_generic(part));
            let depth = 1 + self.parts_of(kind).map(|part| self.depth(part)).max().unwrap_or(0);
            Type(self.0.types.push(Entry { kind, generic, depth }) as u32)
        })
    }

    /// The handle for a list of types.
    pub fn intern_list(&self, types: &[Type]) -> TypeList {
        if types.is_empty() {
            return TypeList::EMPTY;
        }
        let mut index = self.index();
        if let Some(&list) = index.lists.get(types) {
            return list;
        }
        let owned: Arc<[Type]> = types.into();
        let generic = types.iter().any(|&ty| self.is_generic(ty));
        let list = TypeList(self.0.lists.push((owned.clone(), generic)) as u32);
        index.lists.insert(owned, list);
        list
    }

    /// What `ty` is.
    #[inline]
    pub fn kind(&self, ty: Type) -> TypeKind {
        self.0.types[ty.0 as usize].kind
    }

    /// The types in `list`.
    #[inline]
    pub fn list(&self, list: TypeList) -> &[Type] {
        &self.0.lists[list.0 as usize].0
    }

    /// Whether `ty` is a handle into this table.
    #[doc(hidden)]
    pub fn contains(&self, ty: Type) -> bool {
        self.0.types.get(ty.0 as usize).is_some()
    }

    /// Whether `list` is a handle into this table.
    #[doc(hidden)]
    pub fn contains_list(&self, list: TypeList) -> bool {
        self.0.lists.get(list.0 as usize).is_some()
    }

    /// Whether `ty` mentions a type parameter.
    #[inline]
    pub fn is_generic(&self, ty: Type) -> bool {
        self.0.types[ty.0 as usize].generic
    }

    /// How deep `ty` nests as written. A scalar has depth 1.
    #[doc(hidden)]
    pub fn depth(&self, ty: Type) -> u32 {
        self.0.types[ty.0 as usize].depth
    }

    /// Whether any type in `list` mentions a type parameter.
    #[inline]
    #[doc(hidden)]
    pub fn is_generic_list(&self, list: TypeList) -> bool {
        self.0.lists[list.0 as usize].1
    }

    /// The tuple of `fields`.
    pub fn tuple(&self, fields: &[Type]) -> Type {
        self.intern(TypeKind::Tuple(self.intern_list(fields)))
    }

    /// The declared type `decl`, applied to `args`.
    pub fn named(&self, decl: DeclId, args: &[Type]) -> Type {
        self.intern(TypeKind::Named(decl, self.intern_list(args)))
    }

    /// `array<element>`.
    pub fn array(&self, element: Type) -> Type {
        self.intern(TypeKind::Array(element))
    }

    /// `&target`.
    pub fn address(&self, target: Type) -> Type {
        self.intern(TypeKind::Address(target))
    }

    /// `fn(params) throws throws -> result`.
    pub fn closure(&self, params: &[Type], throws: Option<Type>, result: Type) -> Type {
        self.intern(TypeKind::Fn(FnType { params: self.intern_list(params), throws, result }))
    }

    /// What `ty` points at, if it is an address.
    pub fn target(&self, ty: Type) -> Option<Type> {
        if let TypeKind::Address(target) = self.kind(ty) { Some(target) } else { None }
    }

    /// What `ty` holds, if it is an array.
    pub fn element(&self, ty: Type) -> Option<Type> {
        if let TypeKind::Array(element) = self.kind(ty) { Some(element) } else { None }
    }

    /// The types written directly inside `ty`. Fields of declarations are not among them.
    pub fn parts(&self, ty: Type) -> impl Iterator<Item = Type> {
        self.parts_of(self.kind(ty))
    }

    fn parts_of(&self, kind: TypeKind) -> impl Iterator<Item = Type> {
        let (list, rest) = match kind {
            TypeKind::Tuple(list) | TypeKind::Named(_, list) => (list, [None, None]),
            TypeKind::Array(part) | TypeKind::Address(part) => {
                (TypeList::EMPTY, [Some(part), None])
            }
            TypeKind::Fn(ty) => (ty.params, [ty.throws, Some(ty.result)]),
            TypeKind::Gen(yields, sent) => (TypeList::EMPTY, [Some(yields), Some(sent)]),
            TypeKind::Scalar(_) | TypeKind::Token | TypeKind::Frame | TypeKind::Param(_) => {
                (TypeList::EMPTY, [None, None])
            }
        };
        self.list(list).iter().copied().chain(rest.into_iter().flatten())
    }

    /// `ty` with each of its [parts](Self::parts) replaced.
    #[doc(hidden)]
    pub fn map_parts(&self, ty: Type, mut replace: impl FnMut(Type) -> Type) -> Type {
        self.intern(match self.kind(ty) {
            TypeKind::Tuple(list) => TypeKind::Tuple(self.map_list(list, replace)),
            TypeKind::Named(decl, list) => TypeKind::Named(decl, self.map_list(list, replace)),
            TypeKind::Array(element) => TypeKind::Array(replace(element)),
            TypeKind::Address(target) => TypeKind::Address(replace(target)),
            TypeKind::Gen(yields, sent) => TypeKind::Gen(replace(yields), replace(sent)),
            TypeKind::Fn(FnType { params, throws, result }) => TypeKind::Fn(FnType {
                params: self.map_list(params, &mut replace),
                throws: throws.map(&mut replace),
                result: replace(result),
            }),
            TypeKind::Scalar(_) | TypeKind::Token | TypeKind::Frame | TypeKind::Param(_) => {
                return ty;
            }
        })
    }

    /// `list` with each type replaced.
    #[doc(hidden)]
    pub fn map_list(&self, list: TypeList, replace: impl FnMut(Type) -> Type) -> TypeList {
        let types: SmallVec<[Type; 8]> = self.list(list).iter().copied().map(replace).collect();
        self.intern_list(&types)
    }

    /// `ty` with `args` in place of its type parameters. A parameter beyond `args` stays.
    pub fn substitute(&self, ty: Type, args: TypeList) -> Type {
        if args == TypeList::EMPTY || !self.is_generic(ty) {
            return ty;
        }
        match self.kind(ty) {
            TypeKind::Param(index) => self.list(args).get(index as usize).copied().unwrap_or(ty),
            _ => self.map_parts(ty, |part| self.substitute(part, args)),
        }
    }

    /// [`Self::substitute`] over a list.
    #[doc(hidden)]
    pub fn substitute_list(&self, list: TypeList, args: TypeList) -> TypeList {
        if args == TypeList::EMPTY || !self.is_generic_list(list) {
            return list;
        }
        self.map_list(list, |ty| self.substitute(ty, args))
    }

    fn index(&self) -> MutexGuard<'_, Index> {
        // An entry is complete before it is indexed, so a panic leaves nothing half done.
        self.0.index.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
