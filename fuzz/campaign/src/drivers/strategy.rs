//! `any::<Input>()`, for proptest.

use proptest::arbitrary::Arbitrary;
use proptest::prelude::Rng;
use proptest::strategy::{BoxedStrategy, NewTree, Strategy, ValueTree};
use proptest::test_runner::TestRunner;

use super::Input;

impl Arbitrary for Input {
    type Parameters = ();
    type Strategy = BoxedStrategy<Self>;

    fn arbitrary_with((): ()) -> Self::Strategy {
        Inputs.boxed()
    }
}

#[derive(Debug)]
struct Inputs;

impl Strategy for Inputs {
    type Tree = Shrinking;
    type Value = Input;

    fn new_tree(&self, runner: &mut TestRunner) -> NewTree<Self> {
        let input = Input::from_seed(runner.rng().next_u64());
        Ok(Shrinking {
            failing: input.clone(),
            current: input,
            untried: Box::new(None.into_iter()),
        })
    }
}

/// proptest calls `simplify` when the current input fails, and `complicate` when it passes.
struct Shrinking {
    current: Input,
    failing: Input,
    /// Inputs that are simpler than the failing one.
    untried: Box<dyn Iterator<Item = Input>>,
}

impl ValueTree for Shrinking {
    type Value = Input;

    fn current(&self) -> Input {
        self.current.clone()
    }

    fn simplify(&mut self) -> bool {
        (self.failing, self.untried) = (self.current(), Box::new(self.current.simpler()));
        self.complicate()
    }

    fn complicate(&mut self) -> bool {
        let next = self.untried.next();
        let goes_on = next.is_some();
        self.current = next.unwrap_or_else(|| self.failing.clone());
        goes_on
    }
}
