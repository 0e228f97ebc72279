//! From a file's bytes to its text.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::MAX_FILE_SIZE;

/// Why some bytes are not the text of a program.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DecodeError {
    /// There are more than [`MAX_FILE_SIZE`] of them.
    #[error("the file is larger than the limit of {} MiB", MAX_FILE_SIZE >> 20)]
    TooLarge,
    /// They are not text at all.
    #[error("this is a binary file, not the text of a program")]
    Binary,
    /// They are text in another encoding, or were cut in the middle of a character.
    #[error("line {line} is not valid {encoding}; save the file as UTF-8")]
    Malformed {
        /// The encoding that the file seems to have.
        encoding: &'static str,
        /// The first line that is not in it, counted from 1.
        line: usize,
    },
}

/// Decodes UTF-8 or UTF-16, with or without a byte-order mark, which it drops.
pub fn decode(bytes: &[u8]) -> Result<String, DecodeError> {
    if bytes.len() > MAX_FILE_SIZE {
        return Err(DecodeError::TooLarge);
    }
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or_else(|| (guess_encoding(bytes), 0));
    let bytes = &bytes[mark..];
    let (opening, _) = encoding.decode_without_bom_handling(&bytes[..bytes.len().min(SAMPLE)]);
    if looks_binary(&opening) {
        return Err(DecodeError::Binary);
    }
    match encoding.decode_without_bom_handling_and_without_replacement(bytes) {
        Some(text) => Ok(text.into_owned()),
        None => {
            let line = first_malformed_line(encoding, bytes);
            Err(DecodeError::Malformed { encoding: encoding.name(), line })
        }
    }
}

/// How many bytes are looked at to tell what a file is.
const SAMPLE: usize = 4096;

/// A program is mostly ASCII, so in UTF-16 it has zeros in every other byte, and in UTF-8 none.
fn guess_encoding(bytes: &[u8]) -> &'static Encoding {
    let zeros = |parity| bytes.iter().take(SAMPLE).skip(parity).step_by(2).filter(|&&b| b == 0);
    let (even, odd) = (zeros(0).count(), zeros(1).count());
    let few = bytes.len().min(SAMPLE) / 32;
    if odd > few + 4 * even {
        UTF_16LE
    } else if even > few + 4 * odd {
        UTF_16BE
    } else {
        UTF_8
    }
}

fn looks_binary(opening: &str) -> bool {
    let controls = opening.chars().filter(|c| c.is_control() && !c.is_whitespace()).count();
    opening.contains('\0') || controls > 2 + opening.len() / 50
}

fn first_malformed_line(encoding: &'static Encoding, bytes: &[u8]) -> usize {
    let breaks = if encoding == UTF_8 {
        bytes[..Encoding::utf8_valid_up_to(bytes)].iter().filter(|&&byte| byte == b'\n').count()
    } else {
        let (text, _) = encoding.decode_without_bom_handling(bytes);
        text.chars().take_while(|&c| c != '\u{fffd}').filter(|&c| c == '\n').count()
    };
    breaks + 1
}
