//! Well-formedness checks for Proofload IR.
