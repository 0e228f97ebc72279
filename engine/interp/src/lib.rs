//! Proofload's reference interpreter.
