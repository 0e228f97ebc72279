//! Questions about types.

use proofload_ir::{DeclKind, FnType, ScalarType, Type, TypeKind, Value};

use crate::Feature;
use crate::composer::{Composer, TypeVec};

/// How many fields, elements and loads deep a value is searched for a part of some type.
const REACH: u32 = 3;

/// What can be done with values of a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sort {
    Scalar(ScalarType),
    /// A tuple or a struct.
    Record,
    Enum,
    Object,
    Array(Type),
    Closure(FnType),
    Generator {
        yields: Type,
        receives: Type,
    },
    Address(Type),
    /// A type parameter, whose values can only be moved about.
    Abstract,
}

impl Sort {
    /// Whether its values refer to memory that can be loaded and stored.
    pub(crate) fn is_memory(self) -> bool {
        matches!(self, Self::Object | Self::Array(_) | Self::Address(_))
    }

    pub(crate) fn is_address(self) -> bool {
        matches!(self, Self::Address(_))
    }
}

pub(crate) fn is_int(ty: Type) -> bool {
    ty.as_scalar().is_some_and(ScalarType::is_int)
}

impl Composer<'_> {
    pub(crate) fn sort(&self, ty: Type) -> Sort {
        if let Some(scalar) = ty.as_scalar() {
            return Sort::Scalar(scalar);
        }
        match self.program.types.kind(ty) {
            TypeKind::Tuple(_) => Sort::Record,
            TypeKind::Named(decl, _) => match self.program.decls[decl].kind {
                DeclKind::Struct => Sort::Record,
                DeclKind::Enum => Sort::Enum,
                DeclKind::Class => Sort::Object,
            },
            TypeKind::Array(element) => Sort::Array(element),
            TypeKind::Fn(closure) => Sort::Closure(closure),
            TypeKind::Gen(yields, receives) => Sort::Generator { yields, receives },
            TypeKind::Address(target) => Sort::Address(target),
            _ => Sort::Abstract,
        }
    }

    pub(crate) fn sort_of(&self, value: Value) -> Sort {
        self.sort(self.ty(value))
    }

    /// The type of `value`, which must be a scalar.
    pub(crate) fn scalar_type(&self, value: Value) -> ScalarType {
        self.ty(value).as_scalar().expect("only scalars are computed with")
    }

    /// What `address` points at.
    pub(crate) fn target(&self, address: Value) -> Type {
        self.program.types.target(self.ty(address)).expect("only addresses are accessed")
    }

    /// The fields of a record or class.
    pub(crate) fn fields(&self, ty: Type) -> TypeVec {
        self.program.member_types(ty).collect()
    }

    /// The payload of each variant of an enum.
    pub(crate) fn payloads(&self, ty: Type) -> Vec<Option<Type>> {
        let variants = 0..self.program.member_count(ty) as u32;
        variants.map(|variant| self.program.member_type(ty, variant)).collect()
    }

    /// One of `count` fields. Half the time it is the program's favourite, so that stores and loads
    /// meet though they are written far apart.
    pub(crate) fn any_position(&self, count: usize) -> usize {
        let favourite = self.palette.favourite_field.checked_rem(count);
        favourite.filter(|_| self.dice.chance(50)).unwrap_or_else(|| self.dice.below(count))
    }

    /// The position and type of some field of a record or class, if it has any.
    pub(crate) fn any_field(&self, ty: Type) -> Option<(u32, Type)> {
        let position = self.any_position(self.program.member_count(ty)) as u32;
        Some((position, self.program.member_type(ty, position)?))
    }

    pub(crate) fn is_plain(&self, ty: Type) -> bool {
        match self.sort(ty) {
            Sort::Scalar(_) => true,
            Sort::Record | Sort::Enum => self.program.member_types(ty).all(|ty| self.is_plain(ty)),
            _ => false,
        }
    }

    /// Whether a field, slot, capture, result or type argument may have this type.
    pub(crate) fn is_storable(&self, ty: Type) -> bool {
        !self.sort(ty).is_address()
    }

    /// Whether a parameter may have this type.
    pub(crate) fn is_passable(&self, ty: Type) -> bool {
        self.has(Feature::Addresses) || self.is_storable(ty)
    }

    /// Whether a closure or generator may be reached from a value of this type.
    pub(crate) fn holds_code(&self, ty: Type) -> bool {
        match self.program.types.kind(ty) {
            TypeKind::Fn(_) | TypeKind::Gen(..) => true,
            TypeKind::Named(decl, _) if self.palette.holds_code[decl] => true,
            _ => self.program.types.parts(ty).any(|part| self.holds_code(part)),
        }
    }

    /// About how many scalars and references it takes to make a value of this type.
    pub(crate) fn bulk(&self, ty: Type) -> usize {
        let members = self.program.member_types(ty).map(|member| self.bulk(member));
        match self.sort(ty) {
            Sort::Record => members.sum::<usize>().max(1),
            Sort::Enum => 1 + members.max().unwrap_or(0),
            Sort::Object | Sort::Array(_) | Sort::Closure(_) | Sort::Generator { .. } => 3,
            _ => 1,
        }
    }

    /// The types that one `extract` or one load gets out of a value of type `ty`.
    pub(crate) fn contents(&self, ty: Type) -> TypeVec {
        match self.sort(ty) {
            Sort::Record | Sort::Object => self.fields(ty),
            Sort::Array(part) | Sort::Address(part) => TypeVec::from_slice(&[part]),
            _ => TypeVec::new(),
        }
    }

    /// How many such steps it takes to get a `part` out of a `whole`, if a few do.
    pub(crate) fn distance(&self, whole: Type, part: Type) -> Option<u32> {
        (0..=REACH).find(|&steps| self.leads_to(whole, part, steps))
    }

    pub(crate) fn leads_to(&self, whole: Type, part: Type, steps: u32) -> bool {
        match steps {
            0 => whole == part,
            _ => self.contents(whole).iter().any(|&inner| self.leads_to(inner, part, steps - 1)),
        }
    }
}
