//! Reading what a compiler says as it breaks down, so that crashes are grouped by their place.

/// What compilers say when they know that they have broken down.
const CONFESSIONS: [&str; 5] = [
    "internal compiler error",
    "PLEASE submit a bug report",
    "LLVM ERROR",
    "Internal error:",
    "Unreachable reached",
];

pub(super) fn is_confession(line: &str) -> bool {
    CONFESSIONS.iter().any(|confession| line.contains(confession))
}

/// The function or pass in which the compiler broke down, if `log` names one.
pub(super) fn site(log: &str) -> Option<&str> {
    gcc_function(log).or_else(|| llvm_pass(log)).or_else(|| julia_function(log))
}

/// As in `internal compiler error: in expand_expr, at expr.cc:1`.
fn gcc_function(log: &str) -> Option<&str> {
    log.split_once("internal compiler error: in ")?.1.split([',', '\n']).next()
}

/// The innermost of lines like `4. Running pass "gvn<>" on function "f"`.
fn llvm_pass(log: &str) -> Option<&str> {
    log.rsplit_once("Running pass ")?.1.get(1..)?.split(['"', '\'', '<', '(']).next()
}

/// From a backtrace with lines like `emit_call at /src/codegen.cpp:5475`.
fn julia_function(log: &str) -> Option<&str> {
    if log.contains("Unreachable reached") {
        return Some("unreachable");
    }
    let frames = log.lines().filter_map(|line| line.split_once(" at "));
    let mut frames = frames.filter(|(name, place)| !name.contains(' ') && place.contains(':'));
    let (name, _) = if log.contains("Internal error:") {
        // An exception in the part that is written in Julia. The frames above it only throw.
        frames.find(|(_, place)| place.to_lowercase().contains("compiler/"))?
    } else {
        // Headers say little, and the program's own functions are named anew in each case.
        let mut native = frames.take_while(|(_, place)| !place.contains(".jl:"));
        native.find(|(_, place)| place.contains(".c:") || place.contains(".cpp:"))?
    };
    Some(name)
}

#[cfg(test)]
mod tests {
    use super::site;

    #[test]
    fn each_compiler_names_the_place_in_its_own_way() {
        let signal = "[9] signal 11 (1): Segmentation fault\nin expression starting at case.jl:6\n";
        let in_codegen = "getName at libLLVM.so (unknown line)\nCreate at IRBuilder.h:6\n\
            cast at /src/intrinsics.cpp:7\n";
        let in_inference = "Internal error: during type inference of\nf(Int64)\n\
            ijl_throw at /src/task.c:8\ntmerge at ./../Compiler/src/typelimits.jl:5\n";
        let in_llvm = "3.\tRunning pass \"function<eager-inv>(gvn<>)\" on module \"case.cpp\"\n\
            4.\tRunning pass \"gvn<>\" on function \"f\"\n";
        for (log, expected) in [
            ("a.cpp:1: internal compiler error: in fold_it, at fold.cc:1", Some("fold_it")),
            (in_llvm, Some("gvn")),
            (in_inference, Some("tmerge")),
            (&format!("{signal}{in_codegen}"), Some("cast")),
            (&format!("{signal}fn3_f at case.jl:2\ninvoke at /src/gf.c:1\n"), None),
        ] {
            assert_eq!(site(log), expected, "{log}");
        }
    }
}
