//! Appending code to a body.

use crate::{BinaryOp, Block, Body, Op, Scalar, Terminator, Type, Value};

/// Appends instructions to one block after another. It checks nothing; the verifier does.
///
/// ```
/// use proofload_ir::{BinaryOp, Body, Builder, Control, Terminator, Type};
///
/// let mut body = Body::default();
/// let x = body.add_param(body.entry(), Type::I64);
/// let mut builder = Builder::new(&mut body);
/// let one = builder.scalar(1_i64);
/// let next = builder.binary(BinaryOp::Add, x, one);
/// builder.terminate(Terminator::new(Control::Return, &[next], []));
/// assert_eq!(body.size(), 2);
/// ```
#[derive(Debug)]
pub struct Builder<'a> {
    /// The body under construction.
    pub body: &'a mut Body,
    /// The block that instructions go to the end of.
    pub block: Block,
}

impl<'a> Builder<'a> {
    /// A builder at the end of the entry block.
    pub fn new(body: &'a mut Body) -> Self {
        Self { block: body.entry(), body }
    }

    /// A builder at the end of `block`.
    pub fn at(body: &'a mut Body, block: Block) -> Self {
        Self { body, block }
    }

    /// The value that stands for a scalar literal.
    pub fn scalar(&mut self, scalar: impl Into<Scalar>) -> Value {
        self.body.scalar(scalar)
    }

    /// Appends an instruction with a result of each given type, and gives the results.
    pub fn inst(&mut self, op: Op, args: &[Value], result_types: &[Type]) -> &[Value] {
        let inst = self.body.make_inst(op, args, result_types);
        self.body[self.block].insts.push(inst);
        &self.body[inst].results
    }

    /// Appends an instruction with one result.
    pub fn value(&mut self, op: Op, args: &[Value], ty: Type) -> Value {
        self.inst(op, args, &[ty])[0]
    }

    /// Appends an instruction with no result.
    pub fn effect(&mut self, op: Op, args: &[Value]) {
        self.inst(op, args, &[]);
    }

    /// Appends arithmetic or a comparison.
    pub fn binary(&mut self, op: BinaryOp, x: Value, y: Value) -> Value {
        let ty = if op.is_comparison() { Type::BOOL } else { self.body.ty(x) };
        self.value(Op::Binary(op), &[x, y], ty)
    }

    /// Ends the current block.
    pub fn terminate(&mut self, term: Terminator) {
        self.body[self.block].term = term;
    }
}
