//! What the parser refuses, and what it says.

use proofload_ir::text::{self, MAX_NESTING};
use proofload_ir::{Code, Diagnostic, Item, Location, Part, Program};

use crate::{corpus, quickcheck};

#[track_caller]
fn assert_refused(text: &str, code: Code, says: &str) {
    let error = text.parse::<Program>().expect_err("it parsed");
    let shown = error.to_string();
    assert_eq!(error.reports()[0].code, code, "{shown}");
    assert!(shown.contains(says), "{shown}");
    assert!(shown.len() < 1500 && !shown.contains(|c: char| c.is_control() && c != '\n'));
}

fn in_body(lines: &str) -> String {
    format!(
        "struct S {{ a: i8 }}\nenum E {{ a, b(i8) }}\nglobal @g: i8 = 0_i8\n\
         func @f(%count: i64, %s: S, %e: E, %t: (i8)) {{\nentry:\n  {lines}\ndone:\n  return\n}}\n"
    )
}

#[test]
fn the_parser_refuses_an_invalid_file_with_its_code_or_leaves_it_to_the_verifier() {
    for (path, text) in corpus("invalid") {
        let code = text.lines().next().unwrap().strip_prefix("// error: ").unwrap();
        match text.parse::<Program>() {
            Err(error) => assert_eq!(error.reports()[0].code.name(), code, "{path:?}"),
            Ok(_) => assert!(!matches!(code, "syntax" | "unknown-name" | "duplicate-name")),
        }
    }
}

#[test]
fn a_bad_line_is_refused_with_its_cause() {
    for (line, code, says) in [
        ("emit\u{a0}1", Code::Syntax, "a non-breaking space (U+00A0)"),
        ("trap \u{201c}oops\u{201d}", Code::Syntax, "a curly quote"),
        ("emit \u{2212}1", Code::Syntax, "write `-`"),
        ("emit \x1b[2J", Code::Syntax, "a control character (U+001B)"),
        ("emit 1 # one", Code::Syntax, "a comment starts with `//`"),
        ("%x: i64 = Add 1, 2", Code::Syntax, "did you mean `add`? Letter case matters"),
        ("ret %count", Code::Syntax, "write `return`"),
        ("%x: i64 = phi 1, 2", Code::Syntax, "a block takes parameters"),
        ("%x: u64 = add 1, 2\nreturn", Code::UnknownName, "have no sign"),
        ("emit True", Code::Syntax, "did you mean `true`?"),
        ("emit 7_I8", Code::Syntax, "did you mean `7_i8`?"),
        ("emit 1.", Code::Syntax, "is not a number"),
        ("emit 7_f32", Code::Syntax, "is not a number"),
        ("emit -129_i8", Code::Syntax, "does not fit in `i8`"),
        ("emit 18446744073709551616", Code::Syntax, "does not fit in `i64`"),
        ("emit (1, 2)", Code::Syntax, "`make` builds a tuple"),
        ("%x = add 1, 2", Code::Syntax, "expected `:` and a type"),
        ("call @f<>()", Code::Syntax, "expected a type"),
        ("return\nnext():", Code::Syntax, "no parentheses"),
        ("jump _", Code::Syntax, "expected the name of a block"),
        ("%x: I64 = add 1, 2\nreturn", Code::UnknownName, "did you mean `i64`?"),
        ("return %cuont", Code::UnknownName, "did you mean `%count`?"),
        ("jump Done", Code::UnknownName, "did you mean `done`?"),
        ("unset $x\nreturn", Code::UnknownName, "there is no slot `$x`"),
        ("%x: i8 = extract %t, 1\nreturn", Code::UnknownName, "a tuple of 1 has no field `1`"),
        ("%x: frame = opaque 1\nreturn", Code::UnknownName, "there is no type `frame`"),
        ("%x: i8 = extract %e, a\nreturn", Code::TypeMismatch, "`E` has no fields"),
        ("%x: array<i8, i8> = array 1, 1\nreturn", Code::TypeMismatch, "one type argument"),
        ("call @g()\nreturn", Code::TypeMismatch, "a global, not a function"),
        ("match %s, a: done", Code::TypeMismatch, "`S` is not an enum"),
        ("match %e, a: done, b: done, a: done", Code::BadControl, "`a` is matched twice"),
        ("return\ndone:\nreturn", Code::DuplicateName, "first defined here"),
    ] {
        assert_refused(&in_body(line), code, says);
    }
}

#[test]
fn a_bad_declaration_is_refused_with_its_cause() {
    for (text, code, says) in [
        ("version 2\nanything ?", Code::Syntax, "needs a newer release"),
        ("struct S {}\nversion 1", Code::Syntax, "before all else"),
        ("Func @f() {", Code::Syntax, "did you mean `func`?"),
        ("inline noinline func @f() {", Code::Syntax, "contradicts"),
        ("struct i64 {}", Code::Syntax, "a built-in type"),
        ("enum E { nan }", Code::Syntax, "cannot be called `nan`"),
        ("enum E { a(i8, i8) }", Code::Syntax, "one payload"),
        ("config // nothing\nstruct S {}", Code::Syntax, "expected a key"),
        ("func @f() {\nentry:\n  return\n", Code::Syntax, "was the file cut short?"),
        ("func @f() {\nentry(%x: i8):\nreturn\n}", Code::BadControl, "has no parameters"),
        ("coro @c() yields () {\nentry:\nreturn ()\n}", Code::TypeMismatch, "takes no value"),
        ("struct S<T, T> {}", Code::DuplicateName, "type parameter `T`"),
        ("class C { a: i8, a: i8 }", Code::DuplicateName, "field `a`"),
        ("redefine func @f() {\nentry:\nreturn\n}", Code::UnknownName, "no function `@f`"),
    ] {
        assert_refused(text, code, says);
    }
}

#[test]
fn nesting_is_limited_and_a_huge_line_is_not_echoed() {
    let nested = |depth| format!("global @g: {}i8{} = 0", "(".repeat(depth), ")".repeat(depth));
    assert!(nested(MAX_NESTING).parse::<Program>().is_ok());
    assert_refused(&nested(1_000_000), Code::Syntax, "<input>:1:1012\n");
    let data = format!("global @g: i8 = {}", "some(".repeat(1_000_000));
    assert_refused(&data, Code::Syntax, "deeper than the limit of 1000");
    let name = format!("run @{}()", "x".repeat(1_000_000));
    assert_refused(&name, Code::UnknownName, "xxx...xxx");
}

#[test]
fn a_damaged_file_never_panics() {
    fn property(file: usize, at: usize, cut: u8, insert: u8) -> bool {
        static FILES: std::sync::LazyLock<Vec<(std::path::PathBuf, String)>> =
            std::sync::LazyLock::new(|| corpus("semantics"));
        let mut text = FILES[file % FILES.len()].1.clone();
        let start = text.floor_char_boundary(at % text.len());
        let end = text.floor_char_boundary(start + usize::from(cut % 8).pow(2));
        text.replace_range(start..end, &char::from(insert).to_string());
        match text.parse::<Program>() {
            Ok(program) => program.to_string().starts_with("version 1"),
            Err(error) => error.to_string().starts_with("error["),
        }
    }
    quickcheck(2000, property as fn(_, _, _, _) -> _);
}

#[test]
fn a_diagnostic_is_shown_with_its_source_or_without() {
    let source = "// é\r\nfunc @f() {\r\nentry:\r\n\temit 0x1 // one\r\n\treturn\r\n}";
    let (program, map) = text::parse(source).unwrap();
    let func = program.find_func("f").unwrap();
    let (_, inst) = program.funcs[func].body.placed_insts().next().unwrap();
    let place = Location { item: Item::Func(func), part: Part::Inst(inst) };
    let diagnostic = Diagnostic::new(Code::BadType, "no".into(), vec![(place, "here".into())]);

    let report = map.locate(&diagnostic);
    assert_eq!(&source[report.labels[0].span.clone()], "emit 0x1");
    assert_eq!(report.position(source), Some((4, 2)));
    assert!(
        report.render("é.pir", source, false).starts_with("error[bad-type]: no\n --> é.pir:4:2")
    );
    assert!(report.render("é.pir", source, true).contains('\x1b'));
    assert_eq!(
        text::explain(&program, &diagnostic),
        "error[bad-type]: no\n --> @f:3:3\n  |\n3 |   emit 1\n  |   ^^^^^^ here"
    );
}
