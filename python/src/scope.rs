//! The scope of the `fuse` call that a thread is in.

use std::cell::{Cell, RefCell};

use pyo3::prelude::*;
use wgpix::script::{Argument, Operation, Outcome, Scope, Tensor, Trace};

use crate::{
    OrRaise,
    forks::{check_process, detached},
};

thread_local! {
    static SCOPE: RefCell<Option<Scope>> = const { RefCell::new(None) };
    /// Whether that scope has had a statement on a GPU.
    static ON_GPU: Cell<bool> = const { Cell::new(false) };
}

/// Runs a statement without the GIL, and in this thread's scope if it has one.
pub fn run<T: Send>(
    py: Python<'_>,
    on_gpu: bool,
    statement: impl FnOnce(Option<&mut Scope>) -> wgpix::Result<T> + Send,
) -> PyResult<T> {
    ON_GPU.set(ON_GPU.get() || on_gpu);
    detached(py, || SCOPE.with_borrow_mut(|scope| statement(scope.as_mut()))).or_raise()
}

/// Likewise for a call of an operation. One that is only postponed keeps the GIL, since letting go of it would take longer.
pub fn call(
    py: Python<'_>,
    on_gpu: bool,
    trace: &Trace,
    operation: &'static Operation,
    arguments: Vec<Argument<Tensor>>,
) -> PyResult<Outcome> {
    if !SCOPE.with_borrow(|scope| scope.as_ref().is_some_and(|scope| scope.will_postpone(operation, &arguments))) {
        return run(py, on_gpu, |scope| trace.call(operation, arguments, scope));
    }
    ON_GPU.set(ON_GPU.get() || on_gpu);
    SCOPE.with_borrow_mut(|scope| trace.call(operation, arguments, scope.as_mut())).or_raise()
}

/// Postpones this thread's calls. Returns false if they already are.
#[pyfunction]
pub fn open_scope() -> bool {
    SCOPE.with_borrow_mut(|scope| {
        let is_outermost = scope.is_none();
        scope.get_or_insert_default();
        ON_GPU.set(ON_GPU.get() && !is_outermost);
        is_outermost
    })
}

/// Computes the results that are still held, and makes this thread's calls eager again.
#[pyfunction]
pub fn close_scope(py: Python<'_>) -> PyResult<()> {
    let scope = SCOPE.take();
    check_process(ON_GPU.get())?;
    detached(py, || scope.map_or(Ok(()), Scope::finish)).or_raise()
}
