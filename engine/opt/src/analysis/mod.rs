//! Facts about a body that more than one pass needs. Each is computed afresh when it is wanted.

mod accesses;
mod alias;
mod call_sites;
mod conditions;
mod constants;
mod cycles;
mod escape;
mod scoped;
mod speculation;
mod users;
mod yields;

pub(crate) use accesses::{Access, Accesses};
pub(crate) use alias::{Aliases, Location, Root, allocation};
pub(crate) use call_sites::{CallSite, call_sites};
pub(crate) use conditions::{proved_by, sole_entrance};
pub(crate) use constants::{Constants, Known, decided_edge, evident};
pub(crate) use cycles::{cycle_heads, loop_nest};
pub(crate) use escape::{Escapes, Fates, escaping_params};
pub(crate) use scoped::ScopedMap;
pub(crate) use speculation::{Undefined, is_total};
pub(crate) use users::{User, Users};
pub(crate) use yields::live_across_yields;
