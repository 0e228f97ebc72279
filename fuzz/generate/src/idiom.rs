//! Expressions that the compiler under test is known to look for.

use cranelift_entity::SecondaryMap;
use proofload_ir::{Control, Function, Op, Scalar, ScalarType, Value, ValueDef};
use smallvec::SmallVec;

/// The most operations, variables and literals in an idiom.
const MAX_NODES: usize = 32;

/// A scalar expression, such as the pattern of a peephole rule. Programs contain it with operands
/// of their own, exactly or with one thing changed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Idiom {
    /// Operands come before their users, and the result is last.
    pub(crate) nodes: Vec<(Node, ScalarType)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Node {
    Variable,
    AnyLiteral,
    Literal(Scalar),
    /// An operation on the nodes at these positions.
    Apply(Op, SmallVec<[usize; 3]>),
}

impl Idiom {
    /// The expression that `function` returns. A parameter stands for any value, or for any literal
    /// if its name begins with a capital. Gives `None` unless the expression is small and consists
    /// of arithmetic, comparisons, conversions and `select` on scalars. It must be well typed.
    ///
    /// ```
    /// use proofload_generate::{Idiom, Settings};
    /// use proofload_ir::Program;
    ///
    /// let patterns: Program = "func @there_and_back(%x: i32, %C: i32) -> i32 {
    ///     entry:
    ///       %up: i32 = shl %x, %C
    ///       %down: i32 = ashr %up, %C
    ///       return %down
    ///     }".parse()?;
    /// let mut settings = Settings::default();
    /// settings.idioms = patterns.funcs.values().filter_map(|it| Idiom::returned_by(it)).collect();
    /// assert_eq!(settings.idioms.len(), 1);
    /// # Ok::<(), proofload_ir::text::ParseError>(())
    /// ```
    pub fn returned_by(function: &Function) -> Option<Self> {
        let body = &function.body;
        let mut terminators = body.layout.iter().map(|&block| &body[block].term);
        let result = *terminators.find(|term| term.op == Control::Return)?.args.first()?;
        let mut idiom = Self { nodes: Vec::new() };
        idiom.add(function, result, &mut SecondaryMap::new(), MAX_NODES)?;
        (idiom.nodes.len() <= MAX_NODES).then_some(idiom)
    }

    fn add(
        &mut self,
        function: &Function,
        value: Value,
        positions: &mut SecondaryMap<Value, Option<usize>>,
        depth_left: usize,
    ) -> Option<usize> {
        if positions[value].is_some() {
            return positions[value];
        }
        let body = &function.body;
        let node = match body.def(value) {
            ValueDef::Constant(_) => Node::Literal(body.as_scalar(value)?),
            ValueDef::Param(_) => match &body.names.values[value] {
                Some(name) if name.starts_with(char::is_uppercase) => Node::AnyLiteral,
                _ => Node::Variable,
            },
            ValueDef::Result(inst) => {
                let (op, depth_left) = (body[inst].op, depth_left.checked_sub(1)?);
                matches!(op, Op::Unary(_) | Op::Binary(_) | Op::Cast(_) | Op::Select)
                    .then_some(())?;
                let add = |&arg| self.add(function, arg, positions, depth_left);
                Node::Apply(op, body[inst].args.iter().map(add).collect::<Option<_>>()?)
            }
        };
        positions[value] = Some(self.nodes.len());
        self.nodes.push((node, body.ty(value).as_scalar()?));
        positions[value]
    }
}
