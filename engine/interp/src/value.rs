//! Values at run time. They carry their own shape, so generic code needs no types to move them.

use std::rc::Rc;

use proofload_ir::{Constant, Data, DeclId, Program, Scalar, Type, TypeKind, with_stack};
use smallvec::SmallVec;

use crate::MisuseKind;
use crate::heap::ObjectId;
use crate::misuse::{Flow, Stop};

#[derive(Clone, Debug)]
pub(crate) enum Val {
    Scalar(Scalar),
    /// A tuple or a struct.
    Record(Parts),
    /// A variant by position, and its payload as the one part.
    Variant(DeclId, u32, Option<Parts>),
    /// A class object, array, closure or frame.
    Reference(ObjectId),
    Address(Address),
    /// Poison, which may be copied but not depended on.
    Undef,
    /// What a field of an `alloc` holds at first. It never leaves the object.
    Uninitialised,
}

/// Values held inline. Copies share them until one is changed.
#[derive(Clone, Debug)]
pub(crate) struct Parts(Rc<Nested>);

#[derive(Clone, Debug)]
struct Nested(SmallVec<[Val; 2]>);

/// A cell of an object, and a way down through the records in it.
#[derive(Clone, Debug)]
pub(crate) struct Address {
    pub(crate) object: ObjectId,
    pub(crate) cell: u32,
    path: Option<Rc<SmallVec<[Field; 4]>>>,
}

/// A position in a record of `count` fields.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Field {
    pub(crate) position: u32,
    pub(crate) count: u32,
}

impl Val {
    pub(crate) fn constant(constant: Constant) -> Self {
        match constant {
            Constant::Scalar(scalar) => Self::Scalar(scalar),
            Constant::Unit => Self::Record(Parts::from_iter([])),
            Constant::Undef(_) => Self::Undef,
        }
    }

    /// The value of type `ty` that `data` spells.
    pub(crate) fn from_data(program: &Program, ty: Type, data: &Data) -> Flow<Self> {
        let member = |position, data| {
            let ty = program.member_type(ty, position).ok_or(MisuseKind::IllTyped)?;
            with_stack(|| Self::from_data(program, ty, data))
        };
        match (data, program.types.kind(ty)) {
            (Data::Scalar(scalar), _) => Ok(Self::Scalar(*scalar)),
            (Data::Tuple(fields), _) => {
                let fields = (0..).zip(fields).map(|(position, field)| member(position, field));
                fields.collect::<Flow<_>>().map(Self::Record)
            }
            (Data::Variant(name, payload), TypeKind::Named(decl, _)) => {
                let position = program.decls[decl].position(name).ok_or(MisuseKind::IllTyped)?;
                let payload =
                    payload.as_ref().map(|payload| member(position, payload)).transpose()?;
                Ok(Self::variant(decl, position, payload))
            }
            (Data::Variant(..), _) => Err(MisuseKind::IllTyped.into()),
        }
    }

    /// The literal that spells this, if it holds only plain data and no `undef`.
    pub(crate) fn to_data(&self, program: &Program) -> Option<Data> {
        let inner = |part: &Self| with_stack(|| part.to_data(program));
        match self {
            Self::Scalar(scalar) => Some(Data::Scalar(*scalar)),
            Self::Record(parts) => parts.iter().map(inner).collect::<Option<_>>().map(Data::Tuple),
            Self::Variant(decl, position, parts) => {
                let name = program.decls[*decl].members[*position as usize].name.clone();
                let payload = match parts {
                    Some(parts) => Some(Box::new(inner(&parts[0])?)),
                    None => None,
                };
                Some(Data::Variant(name, payload))
            }
            _ => None,
        }
    }

    pub(crate) fn variant(decl: DeclId, position: u32, payload: Option<Self>) -> Self {
        Self::Variant(decl, position, payload.map(|payload| Parts::from_iter([payload])))
    }

    /// The values that this holds inline.
    pub(crate) fn parts(&self) -> Option<&Parts> {
        match self {
            Self::Record(parts) | Self::Variant(_, _, Some(parts)) => Some(parts),
            _ => None,
        }
    }

    /// The object that this itself keeps alive.
    pub(crate) fn object(&self) -> Option<ObjectId> {
        match self {
            Self::Reference(object) | Self::Address(Address { object, .. }) => Some(*object),
            _ => None,
        }
    }

    /// Whether this, or anything that it holds inline, passes `test`.
    pub(crate) fn holds(&self, test: &mut impl FnMut(&Self) -> bool) -> bool {
        test(self)
            || self
                .parts()
                .is_some_and(|parts| with_stack(|| parts.iter().any(|part| part.holds(test))))
    }

    /// A field of a record. Every field of a placeholder is that placeholder.
    pub(crate) fn field(&self, position: u32) -> &Self {
        self.parts().map_or(self, |parts| &parts[position as usize])
    }

    /// [`Self::field`], to change.
    pub(crate) fn field_mut(&mut self, field: Field) -> &mut Self {
        match self {
            Self::Record(parts) => &mut Rc::make_mut(&mut parts.0).0[field.position as usize],
            placeholder => {
                let copies = std::iter::repeat_n(placeholder.clone(), field.count as usize);
                *placeholder = Self::Record(copies.collect());
                placeholder.field_mut(field)
            }
        }
    }

    #[inline]
    pub(crate) fn scalar(&self) -> Flow<Scalar> {
        if let Self::Scalar(scalar) = self { Ok(*scalar) } else { Err(self.unusable()) }
    }

    pub(crate) fn reference(&self) -> Flow<ObjectId> {
        if let Self::Reference(object) = self { Ok(*object) } else { Err(self.unusable()) }
    }

    pub(crate) fn address(&self) -> Flow<&Address> {
        if let Self::Address(address) = self { Ok(address) } else { Err(self.unusable()) }
    }

    /// Why an operation cannot use this value.
    #[cold]
    pub(crate) fn unusable(&self) -> Stop {
        Stop::Misuse(if let Self::Undef = self { MisuseKind::Undef } else { MisuseKind::IllTyped })
    }
}

impl Parts {
    /// Something that tells shared parts apart, or `None` if these have one owner.
    pub(crate) fn sharing(&self) -> Option<*const ()> {
        (Rc::strong_count(&self.0) > 1).then_some(Rc::as_ptr(&self.0).cast())
    }
}

impl std::ops::Deref for Parts {
    type Target = [Val];

    fn deref(&self) -> &[Val] {
        &self.0.0
    }
}

impl FromIterator<Val> for Parts {
    fn from_iter<I: IntoIterator<Item = Val>>(values: I) -> Self {
        Self(Rc::new(Nested(values.into_iter().collect())))
    }
}

/// Values nest as deep as their types, which may be deeper than the stack.
impl Drop for Nested {
    fn drop(&mut self) {
        if self.0.iter().any(|value| value.parts().is_some()) {
            with_stack(|| self.0.clear());
        }
    }
}

impl Address {
    pub(crate) fn new(object: ObjectId, cell: u32) -> Self {
        Self { object, cell, path: None }
    }

    /// The address of a field of the record at this one.
    pub(crate) fn join(&self, field: Field) -> Self {
        Self { path: Some(Rc::new(self.path().chain([field]).collect())), ..*self }
    }

    pub(crate) fn path(&self) -> impl Iterator<Item = Field> {
        self.path.as_ref().map_or(&[][..], |path| path).iter().copied()
    }
}
