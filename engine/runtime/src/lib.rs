//! The heap, collector and stack that Proofload's compiled code runs on.
