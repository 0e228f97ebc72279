//! Splitting a small but hard question into easy ones.
//!
//! A solver is slow on a shift by an unknown count, or a division by an unknown power of two, and
//! quick on each count or power by itself.

use proofload_ir::{BinaryOp, Scalar, UnaryOp};

use super::{Claim, Operator, Term, Terms};

/// A question with more terms than this is hard for other reasons too.
const MAX_TERMS: usize = 64;

/// Claims that all hold just if `claims` do, each about one case; or none, if there is nothing to
/// split on.
pub(super) fn split(terms: &mut Terms, claims: &[Claim]) -> Vec<Claim> {
    let cone = Claim::cone(terms, claims);
    let Some((subject, values)) = subject(terms, &cone).filter(|_| cone.len() <= MAX_TERMS) else {
        return Vec::new();
    };
    let broken = claims.iter().fold(Term::FALSE, |any, claim| {
        let holds = terms.equal(claim.left, claim.right);
        let broken = terms.except(claim.guard, holds);
        terms.or(any, broken)
    });
    let mut cases = Vec::from_iter(values.into_iter().map(|bits| {
        let value = terms.constant(Scalar::new(terms[subject].sort.carrier(), bits));
        terms.equal(subject, value)
    }));
    let listed = terms.any(cases.iter().copied());
    cases.push(terms.not(listed));
    cases.into_iter().map(|guard| Claim { guard, ..Claim::never(broken) }).collect()
}

/// A term to split on, and the values of it that get a case of their own.
fn subject(terms: &mut Terms, cone: &[Term]) -> Option<(Term, Vec<u64>)> {
    use BinaryOp::{Ashr, Lshr, Rotl, Rotr, Shl};
    let mut nodes = cone.iter().map(|&term| terms[term]);
    if let Some(node) = nodes.clone().find(|node| node.op == Operator::Unary(UnaryOp::Popcnt)) {
        return Some((
            node.args[0],
            (0..node.sort.carrier().width()).map(|bit| 1 << bit).collect(),
        ));
    }
    let shift = nodes.find(|node| {
        matches!(node.op, Operator::Binary(Shl | Lshr | Ashr | Rotl | Rotr))
            && terms.as_constant(node.args[1]).is_none()
    })?;
    let (ty, width) = (shift.sort.carrier(), u64::from(shift.sort.carrier().width()));
    let mask = terms.constant(Scalar::new(ty, width - 1));
    Some((terms.binary(BinaryOp::And, shift.args[1], mask), (0..width).collect()))
}
