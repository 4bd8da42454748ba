//! The stretch of a program in which results stay pending.

use std::sync::Arc;

use super::{Tensor, node::MAX_DEPTH, tensor::Variable, weak_list::WeakList};
use crate::{
    base::error::Result,
    ops::declaration::{Argument, Body, Operation},
};

/// One thread's run of statements that may fuse, on any number of traces.
///
/// A scope that is dropped leaves its results pending, and they are still right whenever read.
#[derive(Default)]
pub struct Scope {
    results: WeakList<Variable>,
    /// How many it has postponed. A chain that is too long gets computed.
    statements: usize,
}

impl Scope {
    pub(super) fn add(&mut self, tensor: &Tensor) {
        self.results.push(&tensor.variable, Variable::is_pending);
        self.statements += 1;
    }

    /// Whether [`super::Trace::call`] will only check this call and postpone it, which takes next to no time.
    pub fn will_postpone(&self, operation: &Operation, arguments: &[Argument<Tensor>]) -> bool {
        let has_out = operation.takes_mask_and_out() && !matches!(arguments.last(), Some(Argument::None));
        matches!(operation.body, Body::Elements(_) | Body::Reduction(_)) && !has_out && self.statements < MAX_DEPTH
    }

    /// Stores every result that the program still holds.
    ///
    /// # Errors
    ///
    /// Returns the first failure, after trying them all. An array that failed gives that error
    /// whenever it is used.
    pub fn finish(mut self) -> Result<()> {
        let mut variables = self.results.sweep(Variable::is_pending);
        // Each after its inputs, so that none inlines another.
        variables.sort_by_cached_key(|variable| variable.node().depth());
        let store = |variable: Arc<Variable>| {
            let _shared = variable.trace.0.gate.read();
            variable.node().store_or_fail()
        };
        variables.into_iter().map(store).fold(Ok(()), Result::and)
    }
}
