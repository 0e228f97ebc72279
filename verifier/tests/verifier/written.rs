//! Programs that come from text.

use proofload_ir::{Code, Data, Part, Program};
use proofload_verifier::{verify, verify_any, verify_redefinition, verify_run};

use crate::{broken_rule, corpus};

fn refusal(text: &str) -> Option<Code> {
    match text.parse::<Program>() {
        Ok(program) => broken_rule(&program),
        Err(error) => Some(error.reports()[0].code),
    }
}

#[track_caller]
fn check(expected: Option<Code>, text: &str) {
    assert_eq!(refusal(text), expected, "{text}");
}

/// A function with these parameters that runs `lines` and returns.
fn func(params: &str, lines: &str) -> String {
    format!("func @f({params}) {{\nentry:\n{lines}\nreturn\n}}\n")
}

#[test]
fn invalid_files_get_the_code_on_their_first_line() {
    for (path, text) in corpus("invalid") {
        let expected = text.lines().next().unwrap().strip_prefix("// error: ");
        assert_eq!(refusal(&text).map(Code::name), expected, "{path:?}");
    }
}

#[test]
fn valid_files_pass() {
    for (path, text) in
        ["semantics", "pitfalls", "showcase", "bench", "proofs"].into_iter().flat_map(corpus)
    {
        assert_eq!(verify_any(&text.parse().unwrap()), Ok(()), "{path:?}");
    }
}

#[test]
fn use_before_def_shows_the_use_and_the_definition() {
    let program: Program = func("", "emit %x\n%x: i64 = add 1, 2").parse().unwrap();
    let body = &program.funcs.values().next().unwrap().body;
    let labels = &verify_any(&program).unwrap_err()[0].labels;
    let parts = labels.iter().map(|(location, _)| location.part);
    assert!(parts.eq(body.placed_insts().map(|(_, inst)| Part::Inst(inst))));
}

#[test]
fn holding_is_judged_after_substitution() {
    let decls = "struct Tag<T> {}\nstruct Wrap<T> { it: T }\nclass Box<T> { it: T }\nenum Maybe<T> { no, yes(T) }\n";
    for (expected, text) in [
        (None, "struct A { tag: Tag<A>, boxed: Box<A>, many: array<A> }".into()),
        (Some(Code::BadType), "struct A { b: Wrap<(i8, Maybe<A>)> }".into()),
        (None, "global @g: Maybe<Box<Tag<fn() -> ()>>> = no".into()),
        (Some(Code::BadType), "global @g: Maybe<Box<array<Wrap<gen<i8, ()>>>>> = no".into()),
        (None, func("%x: Wrap<Tag<Box<i8>>>", "emit %x")),
        (Some(Code::TypeMismatch), func("%x: Wrap<Maybe<Box<i8>>>", "emit %x")),
        (Some(Code::TypeMismatch), "func @f<T>(%x: Wrap<T>) {\nentry:\nemit %x\nreturn\n}".into()),
    ] {
        check(expected, &format!("{decls}{text}"));
    }
}

#[test]
fn type_arguments_may_move_but_not_grow() {
    check(None, "class A<T, U> { swapped: A<U, T>, fixed: A<(i8, i8), T> }");
    check(None, "class A<T, U> { once: A<i8, (T, T)> }");
    check(Some(Code::BadType), "class A<T> { b: B<T> }\nclass B<U> { f: fn(A<array<U>>) -> () }");
    check(Some(Code::BadType), "class A<T, U> { a: A<U, (T)> }");
}

#[test]
fn addresses_and_tokens_stand_only_where_they_may() {
    check(None, &func("%p: &i8, %c: fn(&i8) -> ()", "call %c(%p)"));
    for text in [
        func("%p: & &i8", ""),
        func("%p: array<&i8>", ""),
        func("%c: fn() -> &i8", ""),
        func("%t: token", ""),
        func("%p: &i8", "%c: fn() -> () = closure @f(%p)"),
        "func @f() {\nslot $p: &i8\nentry:\nreturn\n}".into(),
        "gen @g(%p: &i8) yields i8 {\nentry:\nreturn\n}".into(),
    ] {
        check(Some(Code::BadType), &text);
    }
}

#[test]
fn unreachable_blocks_are_typed_but_not_ordered() {
    check(None, &func("", "return\ndead:\n%x: i64 = add %x, 1"));
    check(Some(Code::TypeMismatch), &func("", "return\ndead:\n%x: i8 = add 1, 1"));
    check(Some(Code::UseBeforeDef), &func("", "emit %x\nreturn\ndead:\n%x: i64 = add 1, 1"));
}

#[test]
fn hundreds_of_tokens_are_told_apart() {
    let open: String =
        (0..300).map(|n| format!("%t{n}: token, %v{n}: () = begin @c()\n")).collect();
    let program = |skipped| {
        let close: String =
            (0..300).filter(|&n| n != skipped).map(|n| format!("end %t{n}\n")).collect();
        let coro = "coro @c() yields () {\nentry:\nyield (), done, done\ndone:\nreturn\n}\n";
        format!("{coro}{}", func("", &format!("{open}jump next\nnext:\n{close}")))
    };
    check(None, &program(300));
    let found = verify_any(&program(257).parse().unwrap()).unwrap_err();
    assert_eq!(found[0].message, "`%t257` is still open");
}

#[test]
fn lowered_forms_are_refused_as_source() {
    let text = format!("version 1 lowered\nclass C {{}}\n{}", func("", "%c: C = alloc.stack"));
    check(None, &text);
    assert_eq!(verify(text.parse().unwrap()).unwrap_err()[0].code, Code::Syntax);
}

#[test]
fn an_embedders_steps_are_checked() {
    let program: Program = func("%x: i8", "").parse().unwrap();
    let id = program.find_func("f").unwrap();
    assert!(verify_run(&program, id.into(), &[1_i8.into()]).is_ok());
    for args in [vec![], vec![1_i64.into()], vec![Data::UNIT]] {
        assert!(verify_run(&program, id.into(), &args).is_err());
    }
    assert!(verify_redefinition(&program, id, &program.funcs[id]).is_ok());
    let other: Program = func("", "").parse().unwrap();
    assert!(verify_redefinition(&program, id, &other.funcs[id]).is_err());
}
