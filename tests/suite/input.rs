//! Files as they come from the real world.

use crate::commands::HALVE;
use crate::support::Sandbox;

#[test]
fn the_way_a_file_was_saved_changes_nothing() {
    let utf16 = |unit: fn(u16) -> [u8; 2]| -> Vec<u8> {
        format!("\u{feff}{HALVE}").encode_utf16().flat_map(unit).collect()
    };
    let variants = [
        format!("\u{feff}{HALVE}").into_bytes(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        HALVE.replace('\n', "\r\n").into_bytes(),
        HALVE.replace(' ', "\t").replace('\n', "  \n\n").into_bytes(),
        format!("// größer — 半分\n{}", HALVE.trim_end()).into_bytes(),
    ];
    let sandbox = Sandbox::new();
    for bytes in variants {
        sandbox.write("größe 半.pir", bytes);
        sandbox.run("run 'größe 半.pir'").exits(0).prints("=> 42 emits [84]");
    }
}

#[test]
fn an_ill_formed_file_is_a_finding_for_verify_and_trouble_elsewhere() {
    let files = [
        (HALVE.replace("add 1", "add\u{a0}1"), "non-breaking space"),
        (HALVE.replace("emit %n", "emit \u{201c}n\u{201d}"), "curly quote"),
        (HALVE.replace("sdiv", "Sdiv"), "`sdiv`"),
        (HALVE.replace("%two: i64", "%two: i32"), "is written `1_i32`"),
        (HALVE[..60].to_owned(), "error[syntax]"),
        (format!("version 2\n{HALVE}"), "version"),
        (HALVE.replace("emit %n", "emit %half"), "error[use-before-def]"),
    ];
    let sandbox = Sandbox::new();
    for (text, cause) in files {
        sandbox.write("bad.pir", text);
        sandbox.run("verify bad.pir").exits(1).complains(cause).complains("bad.pir:");
        for command in ["run", "check", "opt"] {
            sandbox.run(&format!("{command} bad.pir")).exits(2).complains(cause);
        }
    }
}

#[test]
fn what_is_no_program_is_named_for_what_it_is() {
    let sandbox = Sandbox::new();
    sandbox.write("empty.pir", "// nothing\n");
    sandbox.write("binary.pir", b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0\x03\0>\0\xff\xfe");
    std::fs::create_dir(sandbox.path("bare")).unwrap();
    std::fs::File::create(sandbox.path("huge.pir")).unwrap().set_len(1 << 32).unwrap();
    let causes = [
        ("empty.pir", "empty"),
        ("binary.pir", "binary"),
        ("missing.pir", "No such file"),
        ("bare", "no .pir files"),
        ("huge.pir", "larger than the limit"),
    ];
    for (path, cause) in causes {
        for command in ["verify", "check"] {
            sandbox.run(&format!("{command} {path}")).exits(2).complains(path).complains(cause);
        }
    }
}
