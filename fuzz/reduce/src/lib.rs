//! Proofload's reducer: shrinks a failing program to a few lines.
