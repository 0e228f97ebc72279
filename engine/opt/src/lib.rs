//! Proofload's optimizer.
