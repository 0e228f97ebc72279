//! Any bytes are refused with a message, or give a program that survives printing.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| proofload_fuzz::check_parsing(bytes));
