//! Turning Cranelift's effort down, for the functions on which it would take far longer to compile
//! than the better code could ever save.

use cranelift_entity::SecondaryMap;
use proofload_ir::analysis::{Cfg, Dominators, Loops};
use proofload_ir::{Body, Value};

use crate::{Codegen, CodegenLevel, RegisterAllocator};

/// A function of fewer instructions is quick to compile, whatever its shape.
const SHORT: usize = 400;
/// A function of more instructions, if it has no loop, runs each too seldom.
const VERY_LONG: usize = 20_000;
/// The backtracking allocator takes time for each value at each place where it is live. With more
/// values than this live on average, nearly all end up in memory anyway.
const CROWDED: usize = 150;
/// Cranelift's optimizer takes time that is more than quadratic in the depth of loops.
const DEEPLY_NESTED: u32 = 64;

/// The settings to compile `body` with, where `chosen` were asked for.
pub(crate) fn settings(body: &Body, cfg: &Cfg, chosen: Codegen) -> Codegen {
    let unoptimized = Codegen { level: CodegenLevel::None, ..chosen };
    let quickest = Codegen { allocator: RegisterAllocator::SinglePass, ..unoptimized };
    let size = body.size();
    if size < SHORT || chosen == quickest {
        chosen
    } else if (size > VERY_LONG && !cfg.has_cycle()) || total_life(body, cfg) / size > CROWDED {
        quickest
    } else if loop_depth(body, cfg) > DEEPLY_NESTED {
        unoptimized
    } else {
        chosen
    }
}

/// The sum, over all values, of the instructions from the first mention of each to the last.
fn total_life(body: &Body, cfg: &Cfg) -> usize {
    let mut last = SecondaryMap::<Value, Option<usize>>::new();
    let (mut total, mut position) = (0, 0);
    let mut mention = |value: Value, position| {
        if body.as_constant(value).is_none() {
            total += position - last[value].replace(position).unwrap_or(position);
        }
    };
    for block in cfg.order().iter().map(|&block| &body[block]) {
        block.params.iter().for_each(|&param| mention(param, position));
        for inst in block.insts.iter().map(|&inst| &body[inst]) {
            position += 1;
            inst.args.iter().chain(&inst.results).for_each(|&value| mention(value, position));
        }
        position += 1;
        block.term.uses().for_each(|value| mention(value, position));
    }
    total
}

fn loop_depth(body: &Body, cfg: &Cfg) -> u32 {
    let loops = Loops::new(cfg, &Dominators::new(body, cfg));
    cfg.order().iter().map(|&block| loops.depth(block)).max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use proofload_ir::{BinaryOp, Builder, Control, Terminator, Type};

    use super::*;

    /// The level and the allocator for a sum of `terms` squares, made first or each as it is needed.
    fn settings_for_sum(terms: usize, made_first: bool) -> (CodegenLevel, RegisterAllocator) {
        let mut body = Body::default();
        let x = body.add_param(body.entry(), Type::I64);
        let mut builder = Builder::new(&mut body);
        let square = |builder: &mut Builder| builder.binary(BinaryOp::Mul, x, x);
        let made: Vec<_> = (0..terms).map(|_| made_first.then(|| square(&mut builder))).collect();
        let sum = made.into_iter().fold(x, |sum, term| {
            let term = term.unwrap_or_else(|| square(&mut builder));
            builder.binary(BinaryOp::Add, sum, term)
        });
        builder.terminate(Terminator::new(Control::Return, &[sum], []));
        let codegen = settings(&body, &Cfg::new(&body), Codegen::default());
        (codegen.level, codegen.allocator)
    }

    #[test]
    fn only_very_long_or_crowded_code_gets_the_quickest_settings() {
        let usual = (CodegenLevel::Speed, RegisterAllocator::Backtracking);
        let quickest = (CodegenLevel::None, RegisterAllocator::SinglePass);
        assert_eq!(settings_for_sum(1000, false), usual);
        assert_eq!(settings_for_sum(1000, true), quickest);
        assert_eq!(settings_for_sum(VERY_LONG, false), quickest);
    }
}
