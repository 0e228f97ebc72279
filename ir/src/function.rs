//! Functions, coroutines and generators.

use crate::{Body, Name, Type, TypeKind, TypeList, Types};

/// A `func`, `coro` or `gen`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Function {
    /// The name after the `@`.
    pub name: Name,
    /// Advice to the optimizer.
    pub attributes: Attributes,
    /// The names of the type parameters, which [`TypeKind::Param`] counts.
    pub type_params: Vec<Name>,
    /// What callers see.
    pub signature: Signature,
    /// The code. Its entry block has the signature's parameters.
    pub body: Body,
}

/// Advice to the optimizer, which never changes behaviour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Attributes {
    /// `inline`, `noinline` or neither.
    pub inlining: Inlining,
    /// `nospecialize`.
    pub nospecialize: bool,
}

/// What a function asks of the inliner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Inlining {
    /// The cost model decides.
    #[default]
    Auto,
    /// `inline`.
    Always,
    /// `noinline`.
    Never,
}

/// The types that a function takes and gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    /// The types of the parameters.
    pub params: TypeList,
    /// How it is run, and what comes back.
    pub kind: Kind,
}

/// The three kinds of function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the fields are named after their keywords")]
pub enum Kind {
    /// A `func`.
    Func { throws: Option<Type>, result: Type },
    /// A `coro`, which yields once.
    Coro { yields: Type },
    /// A `gen`, which yields any number of times.
    Gen { yields: Type, receives: Type },
}

impl Function {
    /// A function that is not generic, whose entry block has its parameters and nothing else.
    pub fn new(name: impl Into<Name>, signature: Signature, types: &Types) -> Self {
        let mut body = Body::default();
        for &ty in types.list(signature.params) {
            body.add_param(body.entry(), ty);
        }
        let attributes = Attributes::default();
        Self { name: name.into(), attributes, type_params: Vec::new(), signature, body }
    }

    /// Puts `args` in place of the type parameters, and leaves the function with none.
    #[doc(hidden)]
    pub fn instantiate(&mut self, types: &Types, args: TypeList) {
        self.type_params.clear();
        if args != TypeList::EMPTY {
            self.signature = self.signature.substitute(types, args);
            self.body.map_types(
                |ty| types.substitute(ty, args),
                |list| types.substitute_list(list, args),
            );
        }
    }
}

impl Signature {
    /// The signature with `args` in place of its type parameters.
    pub fn substitute(self, types: &Types, args: TypeList) -> Self {
        let kind = self.kind.map(|ty| types.substitute(ty, args));
        Self { params: types.substitute_list(self.params, args), kind }
    }

    /// The type of a closure that captures the first `captures` parameters, if this is a `func`
    /// that has as many.
    pub fn closure_type(self, types: &Types, captures: usize) -> Option<Type> {
        let Kind::Func { throws, result } = self.kind else { return None };
        Some(types.closure(types.list(self.params).get(captures..)?, throws, result))
    }

    /// The type that `start` gives, if this is a `gen`.
    pub fn generator_type(self, types: &Types) -> Option<Type> {
        let Kind::Gen { yields, receives } = self.kind else { return None };
        Some(types.intern(TypeKind::Gen(yields, receives)))
    }
}

impl Kind {
    /// The keyword that declares it.
    pub fn keyword(self) -> &'static str {
        match self {
            Self::Func { .. } => "func",
            Self::Coro { .. } => "coro",
            Self::Gen { .. } => "gen",
        }
    }

    /// The same kind, with each type replaced.
    #[doc(hidden)]
    pub fn map(self, mut replace: impl FnMut(Type) -> Type) -> Self {
        match self {
            Self::Func { throws, result } => {
                Self::Func { throws: throws.map(&mut replace), result: replace(result) }
            }
            Self::Coro { yields } => Self::Coro { yields: replace(yields) },
            Self::Gen { yields, receives } => {
                Self::Gen { yields: replace(yields), receives: replace(receives) }
            }
        }
    }
}
