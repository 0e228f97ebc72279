//! A file means the same however an editor saved it.

use proofload_ir::text::{DecodeError, decode};

use crate::{corpus, parse};

fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(to_bytes).collect()
}

#[test]
fn encodings_line_endings_and_spacing_change_nothing() {
    let (_, text) =
        corpus("semantics").into_iter().find(|(path, _)| path.ends_with("text.pir")).unwrap();
    let text = text.replace("version 1\n", "version 1\nconfig level O2\n");
    let marked = format!("\u{feff}{text}");
    let forms = [
        marked.clone().into(),
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
        utf16(&text, u16::to_le_bytes),
        utf16(&text, u16::to_be_bytes),
        text.replace('\n', "\r\n").into(),
        text.replace('\n', "\r").into(),
        text.replace(' ', "\t").into(),
        text.replace('\n', "  \n\n").into(),
        text.replace('\n', " // \u{201c}größe\u{201d}\u{a0}型\n").into(),
        text.trim_end().into(),
    ];
    for bytes in forms {
        assert_eq!(parse(&decode(&bytes).unwrap()).to_string(), parse(&text).to_string());
    }
}

#[test]
fn what_is_not_text_is_refused() {
    assert_eq!(decode(b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0\x03\0"), Err(DecodeError::Binary));
    assert_eq!(decode(&[0; 100]), Err(DecodeError::Binary));
    let latin1 = decode(b"version 1\n// gr\xf6\xdfe\n").unwrap_err();
    assert_eq!(latin1.to_string(), "line 2 is not valid UTF-8; save the file as UTF-8");
    assert_eq!(decode(b""), Ok(String::new()));
}
