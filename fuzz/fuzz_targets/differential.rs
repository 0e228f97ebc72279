//! Any bytes become a program and a config, which go through every oracle.

#![no_main]

use proofload_fuzz::GeneratedCase;

libfuzzer_sys::fuzz_target!(|case: GeneratedCase| case.check());
