//! Bodies, types and their extents.

use proofload_ir::{Extent, Extents, Limits, Program, Type, TypeKind, Types};

use crate::{function, parse};

#[test]
fn compacting_makes_the_same_code_equal() {
    let mut program = parse(
        "func @a(%x: i64) -> i64 {\nslot $unused: i8\nslot $s: i64\nentry:\n  %dead: i64 = mul %x, 9\n  \
         jump last\nfirst:\n  return %y\nlast:\n  %y: i64 = add %x, 1\n  set $s, 2\n  jump first\n}\n\
         func @b(%p: i64) -> i64 {\nslot $t: i64\ne:\n  jump l\nf:\n  return %q\n\
         l:\n  %q: i64 = add %p, 1\n  set $t, 2\n  jump f\n}",
    );
    let [mut a, mut b] = ["a", "b"].map(|name| function(&mut program, name).body.clone());
    let entry = a.entry();
    a[entry].insts.clear();
    assert_ne!(a, b);
    a.compact();
    b.compact();
    assert_eq!(a, b);
    assert_eq!((a.slots.len(), a.inst_capacity(), a.value_capacity()), (1, 2, 4));
    assert_eq!(a.names.blocks[a.layout[2]].as_deref(), Some("last"));
}

#[test]
fn equal_types_have_one_handle_in_every_clone_of_the_table() {
    let types = Types::default();
    let pair = types.clone().tuple(&[Type::I8, types.array(Type::F32)]);
    assert_eq!(pair, types.tuple(&[Type::I8, types.array(Type::F32)]));
    assert_ne!(pair, types.tuple(&[types.array(Type::F32), Type::I8]));
    assert_eq!(types.tuple(&[]), Type::UNIT);
    assert_eq!(
        [Type::TOKEN, Type::FRAME].map(|ty| types.kind(ty)),
        [TypeKind::Token, TypeKind::Frame]
    );
    assert_eq!(types.depth(pair), 3);
}

#[test]
fn instantiating_replaces_every_type_parameter_once() {
    let mut program = parse(
        "version 1 lowered\nfunc @f<A, B>(%c: fn(&A) throws B -> gen<B, (A)>) -> B {\nslot $s: A\n\
         entry:\n  call @f<B, A>()\n  return undef(B)\n}",
    );
    let mut f = function(&mut program, "f").clone();
    let outer = program.types.intern(TypeKind::Param(1));
    f.instantiate(&program.types, program.types.intern_list(&[outer, Type::I8]));
    assert_eq!(
        program.display(&f).to_string(),
        "func @f(%c: fn(&T1) throws i8 -> gen<i8, (T1)>) -> i8 {\n  slot $s: T1\n\
         entry:\n  call @f<i8, T1>()\n  return undef(i8)\n}"
    );
}

fn extent(decls: &str, ty: &str) -> Option<Extent> {
    let program: Program = parse(&format!("{decls}\nglobal @g: {ty} = 0"));
    let ty = program.globals.values().next().unwrap().ty;
    Extents::default().measure(&program, ty, &Limits::default())
}

#[test]
fn an_extent_counts_what_is_held_inline() {
    let decls = "struct Two<T> { a: T, b: T }\nenum Maybe<T> { no, yes(T) }\nclass Box<T> { a: T }";
    assert_eq!(extent(decls, "i8"), Some(Extent { size: 1, depth: 1 }));
    assert_eq!(extent(decls, "Two<Maybe<i8>>"), Some(Extent { size: 5, depth: 3 }));
    assert_eq!(extent(decls, "Box<Two<i8>>"), Some(Extent { size: 1, depth: 3 }));
    assert_eq!(extent(decls, &format!("{}i8{}", "Two<".repeat(100), ">".repeat(100))), None);
    assert_eq!(extent("struct Endless { next: Endless }", "Endless"), None);
}
