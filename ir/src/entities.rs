//! Typed `u32` handles into the tables of a program or a body.

use cranelift_entity::entity_impl;

/// A name as the text spells it, without its sigil.
pub type Name = std::sync::Arc<str>;

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident $prefix:literal;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub(crate) u32);
        entity_impl!($name, $prefix);
    )*};
}

handles! {
    /// An operand: a block parameter, an instruction's result or a constant.
    Value "value";
    /// An instruction other than a terminator.
    Inst "inst";
    /// A basic block.
    Block "block";
    /// A mutable local variable.
    Slot "slot";
    /// A `func`, `coro` or `gen`. It keeps its handle when it is redefined.
    FuncId "func";
    /// A global variable.
    GlobalId "global";
    /// A `struct`, `enum` or `class` declaration.
    DeclId "decl";
    /// An interned type: equal handles are equal types. The order of handles depends on what was
    /// interned first, so no decision may rest on it.
    Type "type";
    /// An interned list of types.
    TypeList "types";
}
