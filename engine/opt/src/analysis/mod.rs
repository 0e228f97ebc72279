//! Facts about a body that more than one pass needs. Each is computed afresh when it is wanted.

mod constants;
mod speculation;
mod users;

pub(crate) use constants::{Constants, Known, decided_edge, evident};
pub(crate) use speculation::{Undefined, is_total};
pub(crate) use users::{User, Users};
