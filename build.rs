//! With the feature `z3`, records in the binary where `scripts/with-z3` keeps the library.

use std::env;

fn main() {
    println!("cargo::rerun-if-env-changed=Z3_LIBRARY_PATH_OVERRIDE");
    if let (Some(_), Ok(folder)) =
        (env::var_os("CARGO_FEATURE_Z3"), env::var("Z3_LIBRARY_PATH_OVERRIDE"))
    {
        // As separate words, since `-Wl` would split a path at its commas.
        for word in ["-Xlinker", "-rpath", "-Xlinker", &folder] {
            println!("cargo::rustc-link-arg={word}");
        }
    }
}
