//! The stretch of a program in which results stay pending.

use std::sync::Arc;

use super::{Tensor, tensor::Variable, weak_list::WeakList};
use crate::base::error::Result;

/// One thread's run of statements that may fuse, on any number of traces.
///
/// A scope that is dropped leaves its results pending, and they are still right whenever read.
#[derive(Default)]
pub struct Scope(WeakList<Variable>);

impl Scope {
    pub(super) fn add(&mut self, tensor: &Tensor) {
        self.0.push(&tensor.variable, is_pending);
    }

    /// Stores every result that the program still holds.
    ///
    /// # Errors
    ///
    /// Returns the first failure, after trying them all. An array that failed gives that error
    /// whenever it is used.
    pub fn finish(mut self) -> Result<()> {
        let mut variables = self.0.sweep(is_pending);
        // Each after its inputs, so that none inlines another.
        variables.sort_by_cached_key(|variable| variable.node().depth());
        let store = |variable: Arc<Variable>| {
            let _shared = variable.trace.0.gate.read();
            variable.node().store_or_fail()
        };
        let outcomes: Vec<_> = variables.into_iter().map(store).collect();
        outcomes.into_iter().collect()
    }
}

fn is_pending(variable: &Variable) -> bool {
    variable.node().is_pending()
}
