//! The shape of a body, and the order in which the rest of it is checked.

use cranelift_entity::EntityRef;
use proofload_ir::{
    Block, Body, Constant, Diagnostic, Form, Function, Inst, Item, Op, Part, Program, Type, Value,
    ValueDef,
};

use super::types::{Position, TypeChecker};
use super::{Checked, Locate, check_count, flow};

/// Checks the body of a function whose signature is well-formed.
pub(super) fn check(
    types: &mut TypeChecker<'_>,
    item: Item,
    function: &Function,
) -> Result<(), Diagnostic> {
    let body = &function.body;
    let mut checker = BodyChecker {
        program: types.program,
        types,
        item,
        function,
        body,
        sites: vec![None; body.value_capacity()],
        placed_blocks: vec![false; body.block_capacity()],
        placed_insts: vec![false; body.inst_capacity()],
        has_tokens: false,
    };
    checker.check_slots()?;
    checker.check_definitions()?;
    checker.check_entry().at(item, Part::Header)?;
    for &block in &body.layout {
        for &inst in &body[block].insts {
            checker.check_inst(&body[inst]).at(item, Part::Inst(inst))?;
        }
        checker.check_terminator(&body[block].term).at(item, Part::Terminator(block))?;
    }
    flow::check(item, function, &checker.sites, checker.has_tokens)
}

/// Where a value is defined.
#[derive(Clone, Copy)]
pub(super) struct Site {
    pub(super) block: Block,
    /// The position of the first instruction of that block that may use it.
    pub(super) from: u32,
}

pub(super) struct BodyChecker<'a, 'p> {
    pub(super) types: &'a mut TypeChecker<'p>,
    pub(super) program: &'p Program,
    pub(super) function: &'a Function,
    pub(super) body: &'a Body,
    item: Item,
    sites: Vec<Option<Site>>,
    placed_blocks: Vec<bool>,
    placed_insts: Vec<bool>,
    has_tokens: bool,
}

impl BodyChecker<'_, '_> {
    fn check_slots(&mut self) -> Result<(), Diagnostic> {
        let position = match self.types.form {
            Form::Source => Position::Stored,
            Form::Lowered => Position::Local,
        };
        self.body.slots.iter().try_for_each(|(slot, &ty)| {
            self.check_type(ty, position).at(self.item, Part::Slot(slot))
        })
    }

    /// Notes where every block, instruction and value stands.
    fn check_definitions(&mut self) -> Result<(), Diagnostic> {
        let (body, item) = (self.body, self.item);
        for &block in &body.layout {
            place(&mut self.placed_blocks, block).at(item, Part::Header)?;
            self.define_params(block).at(item, Part::Label(block))?;
            for (from, &inst) in (1..).zip(&body[block].insts) {
                place(&mut self.placed_insts, inst).at(item, Part::Label(block))?;
                self.define_results(inst, Site { block, from }).at(item, Part::Inst(inst))?;
            }
        }
        Ok(())
    }

    fn define_params(&mut self, block: Block) -> Checked {
        self.body[block].params.iter().try_for_each(|&param| {
            self.define(param, ValueDef::Param(block), Site { block, from: 0 })?;
            self.check_type(self.body.ty(param), Position::Local)
        })
    }

    fn define_results(&mut self, inst: Inst, site: Site) -> Checked {
        let data = &self.body[inst];
        for (index, &result) in data.results.iter().enumerate() {
            self.define(result, ValueDef::Result(inst), site)?;
            let ty = self.body.ty(result);
            if ty == Type::TOKEN && index == 0 && matches!(data.op, Op::Begin(..)) {
                self.has_tokens = true;
            } else {
                self.check_type(ty, Position::Local)?;
            }
        }
        Ok(())
    }

    #[inline]
    fn define(&mut self, value: Value, def: ValueDef, site: Site) -> Checked {
        let entry = self.sites.get_mut(value.index());
        let entry = entry.ok_or_else(|| breach!(UnknownName, "there is no {value}"))?;
        let once = entry.replace(site).is_none() && self.body.def(value) == def;
        ensure!(once, DuplicateName, "{} is also defined elsewhere", describe(self.body, value));
        Ok(())
    }

    fn check_entry(&self) -> Checked {
        ensure!(!self.body.layout.is_empty(), Syntax, "a body needs a block");
        let declared = self.program.types.list(self.function.signature.params);
        let params = self.body.params();
        let agree = declared.iter().copied().eq(params.iter().map(|&param| self.body.ty(param)));
        ensure!(agree, BadControl, "the entry block's parameters are not the function's");
        Ok(())
    }

    /// Checks that `value` exists, so that its type may be read.
    #[inline]
    pub(super) fn check_use(&mut self, value: Value) -> Checked {
        match self.sites.get(value.index()) {
            Some(Some(_)) => Ok(()),
            Some(None) => self.check_constant(value),
            None => Err(breach!(UnknownName, "there is no {value}")),
        }
    }

    fn check_constant(&mut self, value: Value) -> Checked {
        let Some(constant) = self.body.as_constant(value) else {
            return Err(breach!(UnknownName, "{} is defined nowhere", describe(self.body, value)));
        };
        ensure!(constant.ty() == self.body.ty(value), TypeMismatch, "a literal has another's type");
        if let Constant::Undef(ty) = constant {
            self.types.check_lowered("undef")?;
            self.check_type(ty, Position::Local)?;
        }
        Ok(())
    }

    pub(super) fn check_target(&self, block: Block) -> Checked {
        let placed = self.placed_blocks.get(block.index()) == Some(&true);
        ensure!(placed, UnknownName, "an edge leads to {block}, which is not in the body");
        ensure!(block != self.body.entry(), BadControl, "an edge leads to the entry block");
        Ok(())
    }

    #[inline]
    fn check_type(&mut self, ty: Type, position: Position) -> Checked {
        self.types.check(ty, position, self.function.type_params.len())
    }

    /// The types of exactly `N` values.
    #[inline]
    pub(super) fn types_of<const N: usize>(
        &self,
        what: &str,
        values: &[Value],
    ) -> Checked<[Type; N]> {
        check_count(what, N, values.len())?;
        Ok(std::array::from_fn(|index| self.body.ty(values[index])))
    }

    /// Checks that `values` have exactly the types `expected`.
    pub(super) fn check_values(&self, what: &str, expected: &[Type], values: &[Value]) -> Checked {
        check_count(what, expected.len(), values.len())?;
        let mut pairs = expected.iter().zip(values);
        pairs.try_for_each(|(&ty, &value)| self.types.check_same(ty, self.body.ty(value)))
    }
}

/// Marks a block or an instruction as standing in the body.
#[inline]
fn place(placed: &mut [bool], handle: impl EntityRef + std::fmt::Display) -> Checked {
    let entry = placed.get_mut(handle.index());
    let entry = entry.ok_or_else(|| breach!(UnknownName, "there is no {handle}"))?;
    ensure!(!std::mem::replace(entry, true), DuplicateName, "{handle} stands in two places");
    Ok(())
}

/// How a message refers to `value`.
pub(super) fn describe(body: &Body, value: Value) -> String {
    body.names.values[value].as_ref().map_or_else(|| "a value".into(), |name| format!("`%{name}`"))
}
