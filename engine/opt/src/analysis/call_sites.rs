//! The places where a body hands all its arguments to a known function.

use proofload_ir::{Block, Body, Callee, Inst, Op, Value};

use crate::Site;

/// A `call`, `begin`, `start` or `try`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CallSite {
    pub(crate) block: Block,
    /// None for a `try`, which is the block's terminator.
    pub(crate) inst: Option<Inst>,
    pub(crate) callee: Callee,
}

/// The call sites of `body`, in layout order.
pub(crate) fn call_sites(body: &Body) -> impl Iterator<Item = CallSite> {
    body.layout.iter().flat_map(move |&block| {
        let insts = body[block].insts.iter().filter_map(move |&inst| match body[inst].op {
            Op::Call(callee) | Op::Begin(callee, _) | Op::Start(callee, _) => {
                Some(CallSite { block, inst: Some(inst), callee })
            }
            _ => None,
        });
        insts.chain(body[block].term.op.callee().map(|callee| CallSite {
            block,
            inst: None,
            callee,
        }))
    })
}

impl CallSite {
    /// Whether the callee is a `func`.
    pub(crate) fn is_call(self, body: &Body) -> bool {
        self.inst.is_none_or(|inst| matches!(body[inst].op, Op::Call(_)))
    }

    /// Whether any of the callee runs here. None of a generator does when it is started.
    pub(crate) fn runs_callee(self, body: &Body) -> bool {
        self.inst.is_none_or(|inst| !matches!(body[inst].op, Op::Start(..)))
    }

    pub(crate) fn args(self, body: &Body) -> &[Value] {
        self.inst.map_or(&body[self.block].term.args, |inst| &body[inst].args)
    }
}

impl From<CallSite> for Site {
    fn from(site: CallSite) -> Self {
        site.inst.map_or(site.block.into(), Self::from)
    }
}
