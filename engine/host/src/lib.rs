//! Proofload's engine: optimizes, compiles and runs verified programs.
