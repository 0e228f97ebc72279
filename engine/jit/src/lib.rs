//! Proofload's Cranelift back end.
