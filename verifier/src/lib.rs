//! The static judges of Proofload IR.
//!
//! [`verify`] and its relatives say whether a program is well-formed; the list of what that means
//! opens [`wellformed`]. [`smt`] says whether two functions do the same.

pub mod smt;
pub mod wellformed;

pub use wellformed::{
    Verified, verify, verify_any, verify_function, verify_redefinition, verify_run,
};
