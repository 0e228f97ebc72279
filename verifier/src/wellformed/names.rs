//! Names that print as themselves, each defined once.

use proofload_ir::{Name, ScalarType};
use rustc_hash::FxHashSet;

use super::Checked;

/// What a name is given to.
#[derive(Clone, Copy)]
pub(super) enum Role {
    /// A function or a global, after its `@`.
    Symbol,
    /// A declaration or a type parameter.
    Type,
    Field,
    Variant,
    Trap,
}

impl Role {
    fn noun(self) -> &'static str {
        match self {
            Self::Symbol => "function or global",
            Self::Type => "type",
            Self::Field => "field",
            Self::Variant => "variant",
            Self::Trap => "trap",
        }
    }

    fn reserves(self, name: &str) -> bool {
        match self {
            Self::Symbol | Self::Trap => false,
            Self::Type => {
                ScalarType::from_name(name).is_some()
                    || matches!(name, "array" | "fn" | "gen" | "token")
            }
            Self::Field => name == "_",
            Self::Variant => {
                matches!(name, "true" | "false" | "inf" | "nan" | "inf_f32" | "nan_f32")
                    || matches!(name, "_" | "throw" | "trap" | "limit")
            }
        }
    }

    pub(super) fn check_spelling(self, name: &str) -> Checked {
        let starts_well = name.bytes().next().is_some_and(|first| {
            first != b'.' && (!first.is_ascii_digit() || matches!(self, Self::Symbol))
        });
        let spelled =
            name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.".contains(&byte));
        let valid = starts_well && spelled && !self.reserves(name);
        ensure!(valid, Syntax, "{name:?} cannot name a {}", self.noun());
        Ok(())
    }
}

/// The names defined so far in one scope.
pub(super) struct Scope<'a> {
    role: Role,
    defined: FxHashSet<&'a str>,
}

impl<'a> Scope<'a> {
    pub(super) fn new(role: Role) -> Self {
        Self { role, defined: FxHashSet::default() }
    }

    pub(super) fn define(&mut self, name: &'a str) -> Checked {
        self.role.check_spelling(name)?;
        let noun = self.role.noun();
        ensure!(self.defined.insert(name), DuplicateName, "there is already a {noun} `{name}`");
        Ok(())
    }
}

pub(super) fn check_type_params(names: &[Name]) -> Checked {
    let mut scope = Scope::new(Role::Type);
    names.iter().try_for_each(|name| scope.define(name))
}
