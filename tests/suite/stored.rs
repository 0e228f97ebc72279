//! Files that users keep open in every later release. Those in `tests/stored` are never made again;
//! a new format gets a new folder.

use crate::support::Sandbox;

const FORMAT_1: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored/format-1");

#[test]
fn a_campaign_folder_is_reported() {
    let sandbox = Sandbox::new();
    let json =
        sandbox.run(&format!("report '{FORMAT_1}/campaign' -o page.html --json")).exits(0).json();
    assert_eq!((&json["cases"], &json["instructions"]), (&26.into(), &2258.into()));
    assert_eq!(json["findings"][0]["signature"], "verifier:hoist-allocations:hoist");
    assert!(sandbox.read("page.html").contains("from 102 instructions to 3"));
}

#[test]
fn a_finding_replays_and_is_known() {
    let sandbox = Sandbox::new();
    let finding = format!("{FORMAT_1}/campaign/verifier-hoist-allocations-hoist-reduced.pir");
    sandbox.run(&format!("check '{finding}'")).exits(1).prints("use-before-def");
    let fuzz = "fuzz --seed 1 --cases 60 --plant hoist-before-def";
    sandbox.run(&format!("{fuzz} --known '{FORMAT_1}/campaign'")).exits(0).prints("(known)");
}

#[test]
fn a_baseline_is_compared_with() {
    let line = format!("bench '{FORMAT_1}/halve.pir' --baseline '{FORMAT_1}/baseline.json'");
    Sandbox::new().run(&line).exits(0).prints("old: -O0").prints("halve");
}
