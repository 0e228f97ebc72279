//! Fuzzing a pass of your own. This one has a bug, which the campaign finds, blames and reduces.
//!
//! `cargo run --release --example own_pass`

use std::error::Error;

use proofload::fuzz::{Campaign, Harness};
use proofload::ir::{BinaryOp, Function, Op, Scalar};
use proofload::opt::{Context, Pass};

/// Turns a division by a power of two into a shift. The bug: a shift rounds a negative number
/// down, and a division rounds it toward zero.
fn divide_by_shifting(function: &mut Function, cx: &mut Context) {
    let body = &mut function.body;
    for (_, inst) in body.placed_insts().collect::<Vec<_>>() {
        if body[inst].op == Op::Binary(BinaryOp::Sdiv)
            && let Some(divisor) = body.as_scalar(body[inst].args[1])
            && divisor.signed() > 0
            && divisor.bits().is_power_of_two()
            // Asking first lets blame find the one rewrite that matters.
            && cx.allow("sdiv-to-ashr", inst)
        {
            let count = Scalar::int(divisor.ty(), divisor.bits().ilog2().into());
            body[inst].op = Op::Binary(BinaryOp::Ashr);
            body[inst].args[1] = body.scalar(count);
        }
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    // Workers are this program started again, and this is as far as they get.
    let harness = Harness::with_pass(Pass::new("divide-by-shifting", divide_by_shifting));

    let mut campaign = Campaign::new(1);
    (campaign.cases, campaign.stop_at_first) = (Some(20_000), true);
    campaign.out = std::env::temp_dir().join("proofload-own-pass");
    let summary = campaign.run(&harness)?;

    let finding = summary.findings.first().ok_or("the bug was not found")?;
    let reduced = finding.reduced.as_ref().ok_or("it was not reduced")?;
    print!("{}", std::fs::read_to_string(reduced)?);
    assert_eq!(finding.pass.as_deref(), Some("divide-by-shifting"));
    Ok(())
}
