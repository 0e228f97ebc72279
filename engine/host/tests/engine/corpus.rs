//! Every program of the corpus meets its expectations natively.

use std::fs;
use std::path::Path;

fn check_folder(folder: &str) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../corpus").join(folder);
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()).collect();
    paths.sort();
    assert!(!paths.is_empty());
    for path in paths {
        crate::check(&path.display().to_string(), &fs::read_to_string(&path).unwrap());
    }
}

#[test]
fn semantics() {
    check_folder("semantics");
}

#[test]
fn pitfalls() {
    check_folder("pitfalls");
}

#[test]
fn showcase() {
    check_folder("showcase");
}

#[test]
fn bench() {
    check_folder("bench");
}
