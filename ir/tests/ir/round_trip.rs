//! What is printed reads back as the same program.

use proofload_ir::{
    Body, Control, Data, Function, Op, Program, Scalar, ScalarType, Step, Terminator, Type,
};

use crate::{corpus, function, parse, quickcheck};

/// Prints and parses `program`, and gives the text.
fn round_trip(program: &Program) -> String {
    let text = program.to_string();
    let reread = parse(&text);
    assert_eq!(reread.to_string(), text);
    assert_eq!((reread.form, &reread.config), (program.form, &program.config));
    assert_eq!(reread.definitions().count(), program.definitions().count());
    for (old, new) in program.definitions().zip(reread.definitions()) {
        assert_eq!(old.attributes, new.attributes);
        assert_eq!(comparable(program, old), comparable(&reread, new), "@{}", old.name);
    }
    text
}

/// The compacted body with its types taken out, and those types: handles differ between programs.
fn comparable(program: &Program, function: &Function) -> (Body, Vec<u32>) {
    let (mut body, mut depths) = (function.body.clone(), Vec::new());
    body.compact();
    let erase = |ty: Type| {
        depths.push(program.types.depth(ty));
        if ty.as_scalar().is_some() { ty } else { Type::UNIT }
    };
    body.map_types(erase, |_| proofload_ir::TypeList::EMPTY);
    body.compact();
    (body, depths)
}

#[test]
fn the_corpus_reads_back() {
    for (_, text) in ["semantics", "pitfalls", "bench"].into_iter().flat_map(corpus) {
        round_trip(&parse(&text));
    }
}

#[test]
fn lowered_forms_and_config_lines_print_as_written() {
    let text = "\
version 1 lowered
config level O2
config refuse f<(i64,&T)> gvn 0 \"merge\" 3 é
config bare

enum Option<T> { none, some(T) }
class Box { value: i64 }

nospecialize func @f<T>(%a: array<T>, %o: Option<T>, %c: fn() throws T -> ()) throws T {
  slot $open: frame
entry:
  %box: Box = alloc.stack
  %p: &T = index.unchecked %a, undef(i64)
  %v: T = payload %o, some
  %w: array<T> = capture %c, @f<T>, 0
  try undef(fn() throws T -> ())(), done, failed(_)
done:
  return
failed(%e: T):
  throw %e
}

run @f<i8>() => limit
";
    assert_eq!(round_trip(&parse(text)), text);
}

#[test]
fn match_edges_are_stored_in_declaration_order() {
    let program = parse(
        "func @f() {\nentry:\n  jump make\nuse:\n  match %e, b: use, a: make\n\
         make:\n  %e: E = variant b\n  jump use\n}\nenum E { a, b }",
    );
    assert!(round_trip(&program).contains("match %e, a: make, b: use\n"));
}

#[test]
fn clashing_missing_and_misspelled_names_are_replaced() {
    let mut program = parse(
        "struct S {}\nfunc @f<T>(%x: T, %y: S, %x.1: i8, %z: i8) {\nslot $a: i8\nslot $b: i8\n\
         entry:\n  jump next\nnext:\n  set $a, %z\n  set $b, %z\n  return\n}\n\
         func @g() {\nentry:\n  return\n}",
    );
    function(&mut program, "g").name = "f".into();
    let f = function(&mut program, "f");
    f.type_params[0] = "S".into();
    let (body, params) = (&mut f.body, [1, 3]);
    let [y, z] = params.map(|at| body.params()[at]);
    body.names.values[y] = Some("x".into());
    body.names.values[z] = None;
    body.names.blocks[body.layout[1]] = Some("1 bad".into());
    body.names.slots.values_mut().for_each(|name| *name = Some("a".into()));
    let text = round_trip(&program);
    assert!(text.contains("func @f<S.1>(%x: S.1, %x.2: S, %x.1: i8, %1: i8) {"), "{text}");
    assert!(text.contains("b1:\n  set $a, %1\n  set $a.1, %1\n"), "{text}");
    assert!(text.contains("func @f.1() {"), "{text}");
}

#[test]
fn ill_formed_tables_still_print() {
    let mut program = parse(
        "struct S { a: i8 }\nfunc @f(%s: S) {\nentry:\n  %a: i8 = extract %s, a\n  \
         %b: i8 = extract %s, a\n  %c: i8 = insert %s, a, %a\n  emit %a\n  return\n}",
    );
    let body = &mut function(&mut program, "f").body;
    let entry = body.entry();
    let insts = body[entry].insts.clone();
    body[entry].insts.remove(0);
    body[insts[1]].op = Op::Extract(7);
    body[insts[2]].args.clear();
    let (gone, last) = (body.add_block(), body.add_block());
    body.layout.remove(1);
    body[entry].term = Terminator::new(Control::Match, &[], [gone.into(), last.into()]);
    let text = program.to_string();
    for line in ["extract %s, 7", "emit %undefined.a", "0: undefined.block", "<missing terminator>"]
    {
        assert!(text.contains(line), "{text}");
    }
}

#[test]
fn a_type_that_doubles_is_cut_short() {
    let program = Program::default();
    let huge = (0..200).fold(Type::I8, |ty, _| program.types.tuple(&[ty, ty]));
    assert!(program.display(huge).to_string().ends_with("...)"));
}

fn read_scalar(text: &str) -> Scalar {
    let program = parse(&format!("func @f() {{\nentry:\nreturn\n}}\nrun @f({text})"));
    let Step::Run(run) = &program.steps[0] else { panic!("not a run") };
    let Data::Scalar(scalar) = run.args[0] else { panic!("not a scalar") };
    scalar
}

#[test]
fn every_scalar_reads_back() {
    fn property(bits: u64, shift: u8) -> bool {
        let scalars = ScalarType::ALL.map(|ty| Scalar::new(ty, bits >> (shift % 64)));
        scalars.into_iter().all(|scalar| read_scalar(&scalar.to_string()) == scalar)
    }
    quickcheck(1000, property as fn(_, _) -> _);
}

#[test]
fn literals_round_once_and_fit_as_signed_or_unsigned() {
    assert_eq!(read_scalar("1.00000005960464477539062500001_f32").bits(), 0x3f80_0001);
    assert_eq!(read_scalar("1e999"), f64::INFINITY.into());
    assert_eq!(read_scalar("-0.0").bits(), 1 << 63);
    assert_eq!(read_scalar("255_i8"), read_scalar("-0x1_i8"));
    assert_eq!(read_scalar("-9223372036854775808"), i64::MIN.into());
}
