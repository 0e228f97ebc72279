//! `export` and `--target`, as far as they go without a real outside compiler.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::support::{Ran, Sandbox, corpus};

pub(crate) const ANSWER: &str = "func @f() -> i64 {\nentry:\n  return 42\n}\nrun @f() => 42\n";

/// Writes a shell script that stands in for a compiler.
pub(crate) fn script(sandbox: &Sandbox, name: &str, body: &str) {
    sandbox.write(name, format!("#!/bin/sh\n{body}\n"));
    fs::set_permissions(sandbox.path(name), fs::Permissions::from_mode(0o755)).unwrap();
}

/// Checks [`ANSWER`] where the only programs on `PATH` are these compilers.
fn check_with(sandbox: &Sandbox, compilers: &[(&str, &str)], flags: &str) -> Ran {
    for (name, body) in compilers {
        script(sandbox, name, &format!("[ \"$1\" = --version ] && exit\n{body}"));
    }
    sandbox.write("answer.pir", ANSWER);
    let mut command = sandbox.command(&format!("check answer.pir -O2 {flags}"));
    command.env("PATH", sandbox.path("")).output().unwrap().into()
}

/// The body of a C++ compiler whose every program says that the answer is `answer`.
fn answering(answer: &str) -> String {
    let program = format!("#!/bin/sh\\necho \\\"run @f() => {answer} emits []\\\"\\n");
    format!("for out; do :; done\nprintf \"{program}\" > \"$out\"\n/bin/chmod +x \"$out\"")
}

#[test]
fn a_compiler_is_accused_only_with_a_witness() {
    let optimizer_bug = "case $* in *-fsanitize=address,undefined*) n=42;; *) n=7;; esac\n";
    let (right, wrong) = (answering("42"), answering("7"));
    let verdicts: [(&[_], _); 4] = [
        (&[("g++", &*(optimizer_bug.to_owned() + &answering("$n")))], "outcome:gcc: run @f()"),
        (&[("g++", &wrong), ("clang++", &right)], "outcome:gcc:unoptimized"),
        (&[("g++", &wrong)], "outcome:unconfirmed:gcc"),
        (&[("g++", &wrong), ("clang++", &wrong)], "outcome:exporter:gcc"),
    ];
    for (compilers, signature) in verdicts {
        let ran = check_with(&Sandbox::new(), compilers, "--target gcc").exits(1);
        ran.prints(signature).prints("interpreter: => 42").prints("compiled:    => 7");
    }
    check_with(&Sandbox::new(), &[("g++", &right)], "--target gcc").exits(0).prints("1 passed");
}

#[test]
fn a_sanitizers_objection_leaves_a_finding_unconfirmed() {
    let unclean = answering("7") + "\necho \"echo 'runtime error: overflow' >&2\" >> \"$out\"";
    let compilers = [("g++", &*unclean), ("clang++", &answering("42"))];
    check_with(&Sandbox::new(), &compilers, "--target gcc").exits(1).prints("outcome:unconfirmed");
}

#[test]
fn a_crash_of_the_compiler_is_a_finding() {
    let crash = "echo 'internal compiler error: in fold_it, at fold.cc:1' >&2; exit 4";
    let compilers = [("g++", crash), ("clang++", &answering("42"))];
    check_with(&Sandbox::new(), &compilers, "--target gcc").exits(1).prints("crash:gcc:fold_it");
}

#[test]
fn a_compiler_that_hangs_is_a_finding_and_is_ended_with_its_children() {
    let sandbox = Sandbox::new();
    let compilers =
        [("clang++", "/bin/sleep 600 & echo $! > pid; wait"), ("g++", &answering("42"))];
    let ran = check_with(&sandbox, &compilers, "--target clang --timeout 1s");
    ran.exits(1).prints("hang:clang:compiling");
    let stat = Path::new("/proc").join(sandbox.read("pid").trim()).join("stat");
    assert!(fs::read_to_string(stat).map_or(true, |stat| stat.contains(") Z ")));
}

#[test]
fn a_missing_compiler_is_named_with_the_way_to_install_it() {
    let ran = check_with(&Sandbox::new(), &[], "--target julia").exits(2);
    ran.complains("cannot run `julia`").complains("scripts/install-compilers julia");
}

#[test]
fn a_file_cannot_name_a_program_to_run() {
    let sandbox = Sandbox::new();
    script(&sandbox, "mine", ": > ran");
    sandbox.write("case.pir", format!("config target ./mine\n{ANSWER}"));
    sandbox
        .run("check case.pir")
        .exits(0)
        .complains("no target named `./mine`")
        .prints("1 skipped");
    assert!(!sandbox.path("ran").exists());
}

#[test]
fn cranelift_is_a_target() {
    let json =
        Sandbox::new().run("fuzz --target cranelift --seed 1 --cases 20 --json").exits(0).json();
    assert_eq!(json["cases"], 20);
}

#[test]
fn export_refuses_only_polymorphic_recursion_and_only_for_cpp() {
    let (sandbox, file) = (Sandbox::new(), corpus("semantics/generics.pir"));
    sandbox.run(&format!("export --to cpp '{file}'")).exits(2).complains("polymorphic recursion");
    sandbox.run(&format!("export --to julia '{file}'")).exits(0).prints("where {T0}");
    sandbox
        .run(&format!("export --to clif '{file}'"))
        .exits(0)
        .prints("; @flip<i8, f64>\nfunction");
}

#[test]
fn export_says_which_runs_it_leaves_out() {
    let spin = "func @spin() {\nentry:\n  jump loop\nloop:\n  jump loop\n}\nrun @spin()";
    let ran = Sandbox::new().pipe("export --to cpp - --max-steps 100", spin).exits(0);
    ran.complains("`run @spin()` hits a limit").prints("skip_step(reset_globals");
}
