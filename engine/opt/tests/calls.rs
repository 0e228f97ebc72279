//! Optimizing across calls: what holds whoever asks first, whatever is cached, and in every world.

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::sync::Arc;

use proofload_ir::{FuncId, Function, Program, Step};
use proofload_opt::cache::{decode, encode};
use proofload_opt::{CacheMode, Observer, Optimizer, Options};
use proofload_verifier::verify_any;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

fn corpus() -> Vec<Program> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../corpus");
    let folders = ["semantics", "pitfalls", "showcase", "bench"].map(|folder| root.join(folder));
    let files = folders.iter().flat_map(|folder| fs::read_dir(folder).unwrap());
    let mut paths: Vec<_> = files.map(|file| file.unwrap().path()).collect();
    paths.sort();
    paths.iter().map(|path| fs::read_to_string(path).unwrap().parse().unwrap()).collect()
}

fn optimizer(program: &Program) -> Optimizer {
    Optimizer::new(program, Options::default())
}

/// All that the functions of `source` come to, as text.
fn output(optimizer: &mut Optimizer, source: &Program) -> String {
    let optimized = optimizer.optimized_program(source.funcs.keys(), &[], &mut ()).unwrap();
    assert_eq!(verify_any(&optimized), Ok(()));
    optimized.to_string()
}

/// Makes each redefinition of `program`, and gives the names of the functions that it undid.
fn redefinitions(program: &Program) -> Vec<Vec<String>> {
    let mut world = program.clone();
    let mut kept = optimizer(program);
    let mut undone = Vec::new();
    for step in &program.steps {
        let Step::Redefine(func, function) = step else { continue };
        output(&mut kept, program);
        world.funcs[*func] = function.clone();
        let lost = kept.redefine(*func, function.clone());
        undone.push(lost.iter().map(|&func| kept.program().funcs[func].name.to_string()).collect());
        assert_eq!(output(&mut kept, program), output(&mut optimizer(&world), program));
    }
    undone
}

/// A function from `i64` to `i64` that emits its argument and hands it to each of `callees`.
fn forwarder(header: &str, callees: &[String]) -> String {
    let calls: String = callees.iter().map(|callee| format!("  call @{callee}(%x)\n")).collect();
    format!("{header}(%x: i64) -> i64 {{\nentry:\n  emit %x\n{calls}  return %x\n}}\n")
}

fn forwarders(functions: &[(&str, &[&str])]) -> Program {
    let names = |callees: &[&str]| callees.iter().map(|&name| name.into()).collect::<Vec<_>>();
    let text = functions.iter().map(|(header, callees)| forwarder(header, &names(callees)));
    text.collect::<String>().parse().unwrap()
}

#[test]
fn bodies_are_the_same_in_every_cache_mode_and_whoever_asks_first() {
    for program in corpus() {
        let expected = output(&mut optimizer(&program), &program);
        for &mode in CacheMode::ALL {
            let mut options = Options::default();
            options.cache = mode;
            let mut backward = Optimizer::new(&program, options);
            for func in program.funcs.keys().rev() {
                backward.optimized(func, &mut ()).unwrap();
            }
            assert_eq!(output(&mut backward, &program), expected, "{mode:?}");
        }
    }
}

#[test]
fn a_redefined_optimizer_equals_a_fresh_one() {
    assert!(corpus().iter().flat_map(redefinitions).count() > 5);
}

#[test]
fn redefining_one_leaf_among_a_thousand_functions_recompiles_only_its_dependants() {
    // A hundred chains of ten.
    let link = |n: usize| {
        let callee = (!n.is_multiple_of(10)).then(|| format!("f{}", n - 1));
        forwarder(&format!("func @f{n}"), callee.as_slice())
    };
    let program: Program = (0..1000).map(link).collect::<String>().parse().unwrap();
    let mut optimizer = optimizer(&program);
    output(&mut optimizer, &program);
    assert_eq!(optimizer.bodies_optimized(), 1000);

    let leaf = program.find_func("f500").unwrap();
    let lost = optimizer.redefine(leaf, Arc::new(Function::clone(&program.funcs[leaf])));
    assert_eq!(lost, (500..510).map(FuncId::from_u32).collect::<Vec<_>>());
    output(&mut optimizer, &program);
    assert_eq!(optimizer.bodies_optimized(), 1010);
}

#[test]
fn a_cycle_falls_together_and_may_be_made_or_broken() {
    let program = forwarders(&[
        ("func @a", &["b"]),
        ("func @b", &["c", "leaf"]),
        ("func @c", &[]),
        ("func @leaf", &[]),
        ("func @apart", &["leaf"]),
        ("redefine func @c", &["a"]),
        ("redefine noinline func @b", &["c"]),
        ("redefine func @leaf", &[]),
        ("redefine func @a", &[]),
    ]);
    let cycle = vec!["a", "b", "c"];
    let expected = [cycle.clone(), cycle.clone(), vec!["leaf", "apart"], cycle];
    assert_eq!(redefinitions(&program), expected);
}

#[test]
fn a_caller_that_declined_to_inline_depends_on_the_attribute() {
    let program =
        forwarders(&[("noinline func @f", &[]), ("func @main", &["f"]), ("redefine func @f", &[])]);
    assert_eq!(redefinitions(&program), [["f", "main"]]);
}

#[test]
fn a_callee_that_was_never_read_is_no_dependency() {
    let dead_call = "func @main() {\nentry:\n  branch false, dead, done\ndead:\n  call @f()\n  \
                     jump done\ndone:\n  return\n}\n";
    let f = "func @f() {\nentry:\n  return\n}\n";
    let program = format!("{dead_call}{f}redefine {f}").parse().unwrap();
    assert_eq!(redefinitions(&program), [["f"]]);
}

#[test]
fn deep_chains_and_rings_need_no_stack_and_stay_small() {
    const LENGTH: usize = 3000;
    for ring in [false, true] {
        let link = |n: usize| {
            let callee = (ring || n + 1 < LENGTH).then(|| format!("f{}", (n + 1) % LENGTH));
            forwarder(&format!("func @f{n}"), callee.as_slice())
        };
        let program: Program = (0..LENGTH).map(link).collect::<String>().parse().unwrap();
        let optimize =
            move || optimizer(&program).optimized_program(program.funcs.keys(), &[], &mut ());
        let thread = std::thread::Builder::new().stack_size(256 << 10).spawn(optimize).unwrap();
        assert!(thread.join().unwrap().unwrap().size() < 20 * LENGTH);
    }
}

#[test]
fn code_and_types_that_double_at_each_call_stay_bounded() {
    let mut text = String::from("func @f60<T>(%x: T) {\nentry:\n  emit 1\n  return\n}\n");
    for n in 0..60 {
        let call = format!("  call @f{}<(T, T)>(%pair)\n", n + 1);
        let body = format!("entry:\n  %pair: (T, T) = make %x, %x\n{call}{call}  return\n");
        write!(text, "inline func @f{n}<T>(%x: T) {{\n{body}}}\n").unwrap();
    }
    let program: Program = text.parse().unwrap();
    let optimized =
        optimizer(&program).optimized_program(program.funcs.keys(), &[], &mut ()).unwrap();
    assert!(optimized.size() < 60 * 1100, "{}", optimized.size());
}

#[test]
fn remarks_say_why_each_call_was_inlined_or_not() {
    struct Remarks(Vec<String>);
    impl Observer for Remarks {
        fn wants_remarks(&self) -> bool {
            true
        }

        fn remark(&mut self, function: &str, _: &'static str, remark: &str) {
            self.0.push(format!("{function}: {remark}"));
        }
    }
    let program = forwarders(&[
        ("func @main", &["small", "marked", "again"]),
        ("func @small", &[]),
        ("noinline func @marked", &[]),
        ("func @again", &["again"]),
    ]);
    let mut remarks = Remarks(Vec::new());
    optimizer(&program).optimized(FuncId::from_u32(0), &mut remarks).unwrap();
    let expected = [
        "again: kept the call of @again: it is in a cycle with this function, and not finished before it",
        "main: inlined @small: cost 4, allowance 25",
        "main: kept the call of @marked: it is marked `noinline`",
        "main: kept the call of @again: it calls itself",
    ];
    for remark in expected {
        assert!(remarks.0.iter().any(|made| made == remark), "{remark} in {:#?}", remarks.0);
    }
}

#[test]
fn decoding_gives_back_every_body_with_its_names() {
    for source in corpus() {
        let optimized =
            optimizer(&source).optimized_program(source.funcs.keys(), &[], &mut ()).unwrap();
        for program in [&source, &optimized] {
            for function in program.definitions() {
                let mut expected = Function::clone(function);
                expected.body.compact();
                let body = decode(&encode(&function.body), program).unwrap();
                let decoded = Function { body, ..expected.clone() };
                assert_eq!(decoded, expected);
                let print = |function| program.display(function).to_string();
                assert_eq!(print(&decoded), print(&expected));
            }
        }
    }
}

#[test]
fn damaged_bytes_give_an_error_or_a_body_that_encodes_again() {
    let corpus = corpus();
    let bodies: Vec<_> = (corpus.iter())
        .flat_map(|program| program.definitions().map(move |f| (program, encode(&f.body))))
        .collect();
    let config = Config { cases: 5000, failure_persistence: None, ..Config::default() };
    let mut runner =
        TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let damage = prop::collection::vec((any::<Index>(), prop_oneof![0..8_u8, any::<u8>()]), 1..4);
    let result = runner.run(&(any::<Index>(), any::<Index>(), damage), |(body, cut, damage)| {
        let (program, bytes) = body.get(&bodies);
        prop_assert!(decode(&bytes[..cut.index(bytes.len())], program).is_err());
        let mut bytes = bytes.clone();
        damage.iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = *byte);
        if let Ok(mut body) = decode(&bytes, program) {
            let again = decode(&encode(&body), program);
            body.compact();
            prop_assert_eq!(again, Ok(body));
        }
        Ok(())
    });
    result.unwrap();
}
