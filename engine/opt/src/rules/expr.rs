//! The expressions that rules are written in. The table's own comment describes them.

use std::iter::Peekable;

use proofload_faults::Faults;
use proofload_ir::{BinaryOp, Body, Builder, CastOp, Op, Scalar, ScalarType, Type, UnaryOp, Value};
use smallvec::SmallVec;

use crate::fold::{fold, rounded, signed_bounds};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Expr {
    /// A position in [`VARIABLES`].
    Variable(usize),
    Literal(Literal),
    /// An operation on operands. A conversion also says what it converts to.
    Apply(Op, Option<Sort>, Vec<Expr>),
}

/// A constant whose type comes from where it stands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Literal {
    Number(f64),
    Min,
    Max,
    Width,
}

/// The type of an expression: one of the rule's own, or `bool`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sort {
    T,
    U,
    V,
    Bool,
}

pub(super) struct Variable {
    pub(super) name: &'static str,
    pub(super) sort: Sort,
    pub(super) is_constant: bool,
}

pub(super) const VARIABLES: [Variable; 9] = {
    const fn variable(name: &'static str, sort: Sort) -> Variable {
        Variable { name, sort, is_constant: name.as_bytes()[0].is_ascii_uppercase() }
    }
    [
        variable("x", Sort::T),
        variable("y", Sort::T),
        variable("z", Sort::T),
        variable("u", Sort::U),
        variable("w", Sort::V),
        variable("p", Sort::Bool),
        variable("C", Sort::T),
        variable("D", Sort::T),
        variable("K", Sort::U),
    ]
};

impl Expr {
    /// Reads one of the table's expressions, all of which a test reads too.
    pub(super) fn parse(text: &str) -> Self {
        let spaced = text.replace("- ", "-").replace('(', " ( ").replace(')', " ) ");
        Self::read(&mut spaced.split_whitespace().peekable())
            .unwrap_or_else(|| panic!("`{text}` is not an expression"))
    }

    fn read<'a>(words: &mut Peekable<impl Iterator<Item = &'a str>>) -> Option<Self> {
        let word = words.next()?;
        if word != "(" {
            let variable = VARIABLES.iter().position(|variable| variable.name == word);
            return variable.map(Self::Variable).or(Literal::parse(word).map(Self::Literal));
        }
        let name = words.next()?;
        let op = (UnaryOp::from_name(name).map(Op::Unary))
            .or(BinaryOp::from_name(name).map(Op::Binary))
            .or(CastOp::from_name(name).map(Op::Cast))
            .or((name == "select").then_some(Op::Select))?;
        let to = if let Op::Cast(_) = op { Some(Sort::parse(words.next()?)?) } else { None };
        let mut operands = Vec::new();
        while words.next_if_eq(&")").is_none() {
            operands.push(Self::read(words)?);
        }
        Some(Self::Apply(op, to, operands))
    }

    pub(super) fn mentions(&self, variable: usize) -> bool {
        match self {
            Self::Apply(_, _, operands) => operands.iter().any(|it| it.mentions(variable)),
            leaf => *leaf == Self::Variable(variable),
        }
    }

    /// Whether it matches only constants.
    pub(super) fn is_constant(&self) -> bool {
        match *self {
            Self::Variable(variable) => VARIABLES[variable].is_constant,
            Self::Literal(_) => true,
            Self::Apply(..) => false,
        }
    }

    /// Its type, unless it is made of literals alone.
    fn sort(&self) -> Option<Sort> {
        match self {
            Self::Variable(variable) => Some(VARIABLES[*variable].sort),
            Self::Literal(_) => None,
            Self::Apply(Op::Binary(op), ..) if op.is_comparison() => Some(Sort::Bool),
            Self::Apply(Op::Select, _, operands) => operands[1..].iter().find_map(Self::sort),
            Self::Apply(_, to, operands) => to.or_else(|| operands.iter().find_map(Self::sort)),
        }
    }
}

impl Sort {
    fn parse(word: &str) -> Option<Self> {
        Some([Self::T, Self::U, Self::V][["T", "U", "V"].iter().position(|&name| name == word)?])
    }
}

impl Literal {
    fn parse(word: &str) -> Option<Self> {
        Some(match word {
            "MIN" => Self::Min,
            "MAX" => Self::Max,
            "WIDTH" => Self::Width,
            "ONES" => Self::Number(-1.0),
            "true" => Self::Number(1.0),
            "false" => Self::Number(0.0),
            _ => Self::Number(word.parse().ok()?),
        })
    }

    pub(super) fn of_type(self, ty: ScalarType) -> Scalar {
        match self {
            Self::Number(number) if ty.is_float() => rounded(ty, number),
            Self::Number(number) => Scalar::int(ty, number as i64),
            Self::Min => Scalar::int(ty, signed_bounds(ty).0),
            Self::Max => Scalar::int(ty, signed_bounds(ty).1),
            Self::Width => Scalar::int(ty, ty.width().into()),
        }
    }
}

/// What the variables and types of a rule stand for.
#[derive(Clone, Copy, Default)]
pub(super) struct Bindings {
    pub(super) values: [Option<Value>; VARIABLES.len()],
    /// By [`Sort`], leaving out `bool`.
    pub(super) types: [Option<ScalarType>; 3],
}

impl Bindings {
    pub(super) fn of_types(scalars: &[ScalarType]) -> Self {
        Self { types: std::array::from_fn(|sort| scalars.get(sort).copied()), ..Self::default() }
    }

    pub(super) fn type_of(&self, expr: &Expr) -> Option<ScalarType> {
        self.types.get(expr.sort()? as usize).copied().unwrap_or(Some(ScalarType::Bool))
    }

    /// Appends the instructions for `expr`, which is of type `ty`, folding what is constant.
    pub(super) fn build(&self, builder: &mut Builder, expr: &Expr, ty: ScalarType) -> Value {
        match (expr, self.evaluate(builder.body, expr, ty)) {
            (_, Some(scalar)) => builder.scalar(scalar),
            (Expr::Apply(op, _, operands), None) => {
                let args: SmallVec<[_; 3]> = (self.typed(*op, operands, ty))
                    .map(|(operand, ty)| self.build(builder, operand, ty))
                    .collect();
                builder.value(*op, &args, Type::scalar(ty))
            }
            (leaf, None) => self.value(leaf).expect("a rule's pattern binds its variables"),
        }
    }

    /// The value of `expr`, if it is a constant.
    pub(super) fn evaluate(&self, body: &Body, expr: &Expr, ty: ScalarType) -> Option<Scalar> {
        match expr {
            Expr::Variable(_) => body.as_scalar(self.value(expr)?),
            Expr::Literal(literal) => Some(literal.of_type(ty)),
            Expr::Apply(op, _, operands) => {
                let mut args = SmallVec::<[_; 3]>::new();
                for (operand, ty) in self.typed(*op, operands, ty) {
                    args.push(self.evaluate(body, operand, ty)?);
                }
                fold(*op, &args, ty, Faults::NONE)?.ok()
            }
        }
    }

    fn value(&self, leaf: &Expr) -> Option<Value> {
        if let Expr::Variable(variable) = *leaf { self.values[variable] } else { None }
    }

    /// The operands of an operation whose result has type `result`, each with its own type.
    fn typed<'a>(
        &self,
        op: Op,
        operands: &'a [Expr],
        result: ScalarType,
    ) -> impl Iterator<Item = (&'a Expr, ScalarType)> + use<'a> {
        let converts =
            matches!(op, Op::Cast(_)) || matches!(op, Op::Binary(o) if o.is_comparison());
        let own = operands.iter().find_map(|operand| self.type_of(operand)).or(self.types[0]);
        let ty = own.filter(|_| converts).unwrap_or(result);
        let first = if op == Op::Select { ScalarType::Bool } else { ty };
        operands.iter().zip([first, ty, ty])
    }
}
