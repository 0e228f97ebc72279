//! Proofload's generator of well-formed programs.
