//! The columns of a run at which a stencil computes each step.

use std::collections::BTreeSet;

use crate::graph::{Func, Step};

/// The columns at which each step of a stencil is needed, for the first `lanes` columns of its last.
pub(crate) fn columns_needed(steps: &[Step], lanes: usize, spacing: usize) -> Vec<BTreeSet<usize>> {
    let mut needed = vec![BTreeSet::new(); steps.len()];
    needed[steps.len() - 1].extend(0..lanes);
    for (index, step) in steps.iter().enumerate().rev() {
        let (earlier, own) = needed.split_at_mut(index);
        for &column in &own[0] {
            match same_as(step, column, spacing) {
                Some((arg, column)) => earlier[arg].extend([column]),
                None => step.args().iter().for_each(|&arg| earlier[usize::from(arg)].extend([column])),
            }
        }
    }
    needed
}

/// The step and the column that a stencil's step merely stands for at a column.
pub(crate) fn same_as(step: &Step, column: usize, spacing: usize) -> Option<(usize, usize)> {
    match step.func {
        Func::Right(pixels) => Some((step.args()[0].into(), column + usize::from(pixels) * spacing)),
        Func::Either => Some((step.args()[column / spacing % 2].into(), column)),
        _ => None,
    }
}
