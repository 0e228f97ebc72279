//! Any bytes are refused as a compressed body, or give one that survives encoding.

#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use proofload_fuzz::{check_decoding, encoded_body, overwrite};

fuzz_target!(|bytes: &[u8]| check_decoding(bytes));

// Now and then, start afresh from a real encoding.
fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    match seed % 256 {
        0 => overwrite(&mut data[..max_size], &encoded_body(seed / 256)),
        _ => fuzzer_mutate(data, size, max_size),
    }
});
