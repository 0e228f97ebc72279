//! Excerpts as SMT-LIB scripts.
//!
//! A float is the bit-vector of its encoding, with one NaN, so `=` is the equality of outcomes and
//! a float that is only moved costs no more than an integer. Names are numbered afresh for each
//! script, so the same question about other terms has the same text.

use std::fmt::Write;

use proofload_ir::{BinaryOp, CastOp, Scalar, ScalarType, UnaryOp};
use rustc_hash::FxHashMap;

use super::arithmetic::float;
use super::excerpt::{Excerpt, is_costly};
use super::model::SHORT_ARRAY;
use super::samples::is_input;
use super::{Claim, Meaning, Operator, Sort, Term, Terms};

/// How much of its meaning the arithmetic in an excerpt keeps. The rest is unknown functions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Precision {
    /// Only equality.
    Equality,
    /// All that is not [costly](is_costly).
    Cheap,
    Exact,
}

/// What a script asks for besides an answer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Wish {
    Nothing,
    Model,
    /// A model in which every array that is passed in is short.
    SmallModel,
}

/// A formula that is satisfiable if some claim can be broken.
pub(super) struct Script {
    pub(super) text: String,
    /// The constants that hold the values of `inputs`.
    pub(super) wanted: Vec<(String, u32)>,
    pub(super) inputs: Vec<Term>,
}

pub(super) fn script(
    terms: &Terms,
    excerpt: &Excerpt,
    claims: &[Claim],
    precision: Precision,
    wish: Wish,
) -> Script {
    let mut writer = Writer {
        terms,
        precision,
        text: "(declare-sort History 0)\n".into(),
        names: FxHashMap::default(),
        functions: FxHashMap::default(),
    };
    excerpt.terms.iter().for_each(|&(term, spelled)| writer.define(term, spelled));
    let broken = String::from_iter(claims.iter().map(|claim| {
        let [guard, left, right] = claim.terms().map(|term| &writer.names[&term]);
        format!(" (and {guard} (distinct {left} {right}))")
    }));
    let all = excerpt.terms.iter().map(|&(term, _)| term);
    let inputs = Vec::from_iter(all.filter(|&term| wish != Wish::Nothing && is_input(terms, term)));
    let mut conditions = String::new();
    let wanted = inputs.iter().map(|&input| writer.expose(input, wish, &mut conditions)).collect();
    _ = writeln!(writer.text, "(assert (and (or false{broken}){conditions}))");
    Script { text: writer.text, wanted, inputs }
}

struct Writer<'a> {
    terms: &'a Terms,
    precision: Precision,
    text: String,
    names: FxHashMap<Term, String>,
    /// The number of each unknown function, by its operator and the sorts that it takes and gives.
    functions: FxHashMap<(Operator, [Sort; 3]), usize>,
}

impl Writer<'_> {
    fn define(&mut self, term: Term, spelled: bool) {
        if let Some(constant) = self.terms.as_constant(term) {
            self.names.insert(term, literal(constant));
            return;
        }
        let (number, sort) = (self.names.len(), self.terms[term].sort);
        let body = if spelled {
            let expression = self.expression(term);
            self.in_range(term, expression)
        } else {
            _ = writeln!(self.text, "(declare-const c{number} {})", sort_name(sort));
            one_nan(sort.carrier(), &format!("c{number}"))
        };
        _ = writeln!(self.text, "(define-fun t{number} () {} {body})", sort_name(sort));
        self.names.insert(term, format!("t{number}"));
    }

    /// Declares a constant for the value of `input`, and adds the conditions that tie it down.
    fn expose(&mut self, input: Term, wish: Wish, conditions: &mut String) -> (String, u32) {
        let (value, node) = (&self.names[&input], self.terms[input]);
        let (name, width) = (format!("{value}.value"), node.sort.carrier().width());
        _ = writeln!(self.text, "(declare-const {name} (_ BitVec {width}))");
        _ = match node.sort {
            Sort::BOOL => write!(conditions, " (= {name} (ite {value} #b1 #b0))"),
            _ => write!(conditions, " (= {name} {value})"),
        };
        let is_length = matches!(node.op, Operator::Apply(symbol) if matches!(self.terms.meaning(symbol), Meaning::Length(_)));
        if is_length && wish == Wish::SmallModel {
            _ = write!(conditions, " (bvule {name} (_ bv{SHORT_ARRAY} 64))");
        }
        (name, width)
    }

    fn expression(&mut self, term: Term) -> String {
        let node = self.terms[term];
        let [x, y, z] = node.args.map(|arg| &self.names[&arg]);
        let (from, to) = (self.terms[node.args[0]].sort.carrier(), node.sort.carrier());
        let is_kept = match self.precision {
            Precision::Equality => false,
            Precision::Cheap => !is_costly(self.terms, term),
            Precision::Exact => true,
        };
        match node.op {
            Operator::Decide | Operator::Select => format!("(ite {x} {y} {z})"),
            Operator::Binary(BinaryOp::Eq) => format!("(= {x} {y})"),
            Operator::Unary(op) if is_kept => unary(op, from, x),
            Operator::Binary(op) if is_kept && op.is_float() => floats(op, from, x, y),
            Operator::Binary(op) if is_kept => integers(op, from.width(), x, y),
            Operator::Cast(op) if is_kept => cast(op, from, to, x),
            _ if self.precision == Precision::Equality => self.unknown(term),
            _ => one_nan(to, &self.unknown(term)),
        }
    }

    /// `value`, made zero where it is outside the range of the operation of `term`. That changes
    /// nothing if it is exact, but a solver would be slow to find the range, or could not know it.
    fn in_range(&self, term: Term, value: String) -> String {
        let node = self.terms[term];
        let ([x, y, _], width) =
            (node.args.map(|arg| &self.names[&arg]), node.sort.carrier().width());
        let zero = || number(0_u64, width);
        let size = |of: &str| format!("(ite (bvslt {of} {}) (bvneg {of}) {of})", zero());
        let inside = match node.op {
            _ if self.precision == Precision::Equality => return value,
            Operator::Unary(UnaryOp::Clz | UnaryOp::Ctz | UnaryOp::Popcnt) => {
                format!("(bvule v {})", number(width, width))
            }
            Operator::Binary(BinaryOp::Udiv) => format!("(or (= {y} {}) (bvule v {x}))", zero()),
            Operator::Binary(BinaryOp::Urem) => format!("(or (= {y} {}) (bvult v {y}))", zero()),
            Operator::Binary(BinaryOp::Srem) => {
                format!("(or (= {y} {}) (bvult {} {}))", zero(), size("v"), size(y))
            }
            _ => return value,
        };
        format!("(let ((v {value})) (ite {inside} v {}))", zero())
    }

    fn unknown(&mut self, term: Term) -> String {
        let node = self.terms[term];
        let [x, y, _] = node.args;
        let sorts = [self.terms[x].sort, self.terms[y].sort, node.sort];
        // A symbol without operands is a constant, which solvers handle better.
        let is_constant = matches!(node.op, Operator::Apply(_)) && [x, y] == [Term::FALSE; 2];
        let next = self.functions.len();
        let number = *self.functions.entry((node.op, sorts)).or_insert_with(|| {
            let [x, y, result] = sorts.map(sort_name);
            let domain = if is_constant { String::new() } else { format!("{x} {y}") };
            _ = writeln!(self.text, "(declare-fun f{next} ({domain}) {result})");
            next
        });
        if is_constant {
            format!("f{number}")
        } else {
            format!("(f{number} {} {})", self.names[&x], self.names[&y])
        }
    }
}

fn sort_name(sort: Sort) -> String {
    match sort {
        Sort::History => "History".into(),
        Sort::BOOL => "Bool".into(),
        Sort::Scalar(ty) => format!("(_ BitVec {})", ty.width()),
    }
}

fn literal(scalar: Scalar) -> String {
    match scalar.ty() {
        ScalarType::Bool => scalar.as_bool().to_string(),
        ty => number(scalar.bits(), ty.width()),
    }
}

fn number(bits: impl Into<u64>, width: u32) -> String {
    format!("(_ bv{} {width})", bits.into())
}

fn bit(x: &str, position: u32) -> String {
    format!("((_ extract {position} {position}) {x})")
}

fn unary(op: UnaryOp, ty: ScalarType, x: &str) -> String {
    let width = ty.width();
    let sign = number(1_u64 << (width - 1), width);
    let zeros_before = |position: fn(u32, u32) -> u32| {
        (0..width).rev().fold(number(width, width), |further, count| {
            format!(
                "(ite (= {} #b1) {} {further})",
                bit(x, position(width, count)),
                number(count, width)
            )
        })
    };
    match op {
        UnaryOp::Neg => format!("(bvneg {x})"),
        UnaryOp::Not => format!("(bvnot {x})"),
        UnaryOp::Clz => zeros_before(|width, count| width - 1 - count),
        UnaryOp::Ctz => zeros_before(|_, count| count),
        UnaryOp::Popcnt => {
            let bits =
                (0..width).map(|position| format!(" ((_ zero_extend 7) {})", bit(x, position)));
            format!("((_ zero_extend {}) (bvadd{}))", width - 8, String::from_iter(bits))
        }
        UnaryOp::Fneg => one_nan(ty, &format!("(bvxor {x} {sign})")),
        UnaryOp::Fabs => format!("(bvand {x} (bvnot {sign}))"),
        UnaryOp::Fsqrt => pack(ty, &format!("(fp.sqrt RNE {})", unpack(ty, x))),
    }
}

fn integers(op: BinaryOp, width: u32, x: &str, y: &str) -> String {
    let modulo_width = |count: &str| format!("(bvand {count} {})", number(width - 1, width));
    let (count, opposite) = (modulo_width(y), modulo_width(&format!("(bvneg {y})")));
    let overflows = |name: &str, extra: u32| {
        let widen = |operand: &str| format!("((_ sign_extend {extra}) {operand})");
        format!(
            "(distinct ({name} {} {}) {})",
            widen(x),
            widen(y),
            widen(&format!("({name} {x} {y})"))
        )
    };
    match op {
        BinaryOp::CheckedAdd => overflows("bvadd", 1),
        BinaryOp::CheckedSub => overflows("bvsub", 1),
        BinaryOp::CheckedMul => overflows("bvmul", width),
        BinaryOp::Shl | BinaryOp::Lshr | BinaryOp::Ashr => format!("(bv{} {x} {count})", op.name()),
        BinaryOp::Rotl => format!("(bvor (bvshl {x} {count}) (bvlshr {x} {opposite}))"),
        BinaryOp::Rotr => format!("(bvor (bvlshr {x} {count}) (bvshl {x} {opposite}))"),
        _ => format!("(bv{} {x} {y})", op.name()),
    }
}

fn floats(op: BinaryOp, ty: ScalarType, x: &str, y: &str) -> String {
    let (a, b) = (unpack(ty, x), unpack(ty, y));
    let extreme = |beats: &str, zeros: &str| {
        format!(
            "(ite (fp.eq {a} {b}) ({zeros} {x} {y}) (ite (or ({beats} {a} {b}) (fp.isNaN {a})) {x} {y}))"
        )
    };
    match op {
        BinaryOp::Fmin => extreme("fp.lt", "bvor"),
        BinaryOp::Fmax => extreme("fp.gt", "bvand"),
        BinaryOp::Feq => format!("(fp.eq {a} {b})"),
        BinaryOp::Flt => format!("(fp.lt {a} {b})"),
        BinaryOp::Fle => format!("(fp.leq {a} {b})"),
        _ => pack(ty, &format!("(fp.{} RNE {a} {b})", &op.name()[1..])),
    }
}

fn cast(op: CastOp, from: ScalarType, to: ScalarType, x: &str) -> String {
    let width = to.width();
    match op {
        CastOp::Sext => format!("((_ sign_extend {}) {x})", width - from.width()),
        CastOp::Zext => format!("((_ zero_extend {}) {x})", width - from.width()),
        CastOp::Trunc => format!("((_ extract {} 0) {x})", width - 1),
        CastOp::Bits | CastOp::FromBits => one_nan(to, x),
        CastOp::Itof => pack(to, &format!("({} RNE {x})", to_float(to))),
        CastOp::Fcast => pack(to, &format!("({} RNE {})", to_float(to), unpack(from, x))),
        CastOp::Ftoi => {
            let (real, least) = (unpack(from, x), 1_u64 << (width - 1));
            let limit = unpack(from, &literal(float(from, least as f64)));
            let [zero, most, least] = [0, least - 1, least].map(|bits| number(bits, width));
            format!(
                "(ite (fp.isNaN {real}) {zero} (ite (fp.geq {real} {limit}) {most} \
                 (ite (fp.leq {real} (fp.neg {limit})) {least} ((_ fp.to_sbv {width}) RTZ {real}))))"
            )
        }
    }
}

fn to_float(ty: ScalarType) -> &'static str {
    if ty == ScalarType::F32 { "(_ to_fp 8 24)" } else { "(_ to_fp 11 53)" }
}

fn unpack(ty: ScalarType, bits: &str) -> String {
    format!("({} {bits})", to_float(ty))
}

fn pack(ty: ScalarType, real: &str) -> String {
    format!(
        "(let ((r {real})) (ite (fp.isNaN r) {} (fp.to_ieee_bv r)))",
        literal(float(ty, f64::NAN))
    )
}

/// Arbitrary bits as a value of type `ty`: any NaN becomes the one NaN.
fn one_nan(ty: ScalarType, bits: &str) -> String {
    if !ty.is_float() {
        return bits.into();
    }
    let [nan, infinity] = [f64::NAN, f64::INFINITY].map(|special| literal(float(ty, special)));
    let magnitude = number(u64::MAX >> (65 - ty.width()), ty.width());
    format!("(let ((b {bits})) (ite (bvugt (bvand b {magnitude}) {infinity}) {nan} b))")
}
