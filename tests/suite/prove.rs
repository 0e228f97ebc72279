//! `prove` and `fuzz --prove`, with the solver and without.

use crate::support::{Sandbox, corpus};

#[cfg(not(feature = "z3"))]
#[test]
fn without_a_solver_it_says_how_to_get_one() {
    let sandbox = Sandbox::new();
    for line in ["prove --rules", "fuzz --prove --cases 1"] {
        assert!(sandbox.run(line).exits(2).stderr.contains("scripts/with-z3"));
    }
    let trigger = corpus("faults/itof-rounds-twice.pir");
    sandbox.run(&format!("check '{trigger}' --config 'oracles solver'")).prints("skipped");
}

#[cfg(feature = "z3")]
#[test]
fn two_files_give_verdicts_and_a_counterexample_that_runs() {
    let (sandbox, source, target) =
        (Sandbox::new(), corpus("proofs/source.pir"), corpus("proofs/target.pir"));
    let prove = |name| {
        sandbox.run(&format!("prove '{source}' '{target}' --timeout 60s --json --function {name}"))
    };
    assert_eq!(prove("same_coroutine_inlined").exits(0).json()["results"][0]["verdict"], "proved");
    assert_eq!(prove("late_loop").exits(0).json()["results"][0]["verdict"], "bounded");
    let refuted = prove("differs_forward_past_alias").exits(1).json();
    let saved = refuted["results"][0]["counterexample"].as_str().unwrap();
    sandbox.run(&format!("verify {saved}")).exits(0);
    sandbox.run(&format!("check {saved}")).exits(1);
    prove("no_such_function").exits(2);
}

#[cfg(feature = "z3")]
#[test]
fn each_pass_is_validated_and_the_wrong_one_named() {
    let (sandbox, trigger) = (Sandbox::new(), corpus("faults/wide-equality-skips-part.pir"));
    sandbox
        .run(&format!("prove '{}' --timeout 60s", corpus("showcase/nested_allocation.pir")))
        .exits(0)
        .prints(" 0 refuted");
    let line = format!("prove '{trigger}' --timeout 60s --plant wide-equality-skips-part");
    sandbox.run(&line).exits(1).prints("refuted     main after peephole");
}

#[cfg(feature = "z3")]
#[test]
fn the_solver_finds_what_the_runs_miss() {
    let sandbox = Sandbox::new();
    let lines = "func @f(%x: i64) -> bool {\nentry:\n%r: bool = eq %x, 0x5eed0bad5eed0bad\nreturn %r\n}\nrun @f(0)\n";
    sandbox.write("f.pir", lines);
    let check = "check f.pir --plant wide-equality-skips-part";
    sandbox.run(check).exits(0);
    sandbox.run(&format!("{check} --config 'oracles solver'")).exits(1).prints("solver:peephole");
    sandbox.run("fuzz --prove --seed 1 --cases 2 --jobs 1").exits(0);
}
