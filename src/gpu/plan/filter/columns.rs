//! The columns of a run at which a stencil computes each step.

use std::collections::BTreeSet;

use crate::{
    gpu::plan::Held,
    graph::{Func, Step},
};

/// A stencil's steps, written out for some lanes.
pub(crate) struct Columns<'a> {
    pub steps: &'a [Step],
    pub held: &'a [Held],
    pub lanes: usize,
    /// The columns from one pixel to the next.
    pub spacing: usize,
}

impl Columns<'_> {
    /// How far a pair's second column is from its first. Pairs are made two at a time.
    pub fn apart(&self) -> usize {
        self.lanes.div_ceil(2).next_multiple_of(2)
    }

    /// The column whose pair has a column's value, and which of its halves that is.
    pub fn pair_of(&self, column: usize) -> (usize, usize) {
        if column < self.apart() { (column, 0) } else { (column - self.apart(), 1) }
    }

    /// The columns at which each step is needed.
    pub fn needed(&self) -> Vec<BTreeSet<usize>> {
        let (mut needed, last) = (vec![BTreeSet::new(); self.steps.len()], self.steps.len() - 1);
        needed[last].extend(0..if self.held[last] == Held::Pair { self.apart() } else { self.lanes });
        for (index, step) in self.steps.iter().enumerate().rev() {
            let (earlier, own) = needed.split_at_mut(index);
            let mut need = |(arg, column): (usize, usize)| {
                let is_unpaired = self.held[arg] == Held::Pair && self.held[index] != Held::Pair;
                earlier[arg].insert(if is_unpaired { self.pair_of(column).0 } else { column });
            };
            for &column in &own[0] {
                match self.same_as(index, column) {
                    Some(other) => need(other),
                    None => step.args().iter().for_each(|&arg| need((arg.into(), column))),
                }
            }
        }
        needed
    }

    /// The step and the column that a step merely stands for at a column.
    pub fn same_as(&self, index: usize, column: usize) -> Option<(usize, usize)> {
        let step = &self.steps[index];
        match step.func {
            Func::Right(pixels) => Some((step.args()[0].into(), column + usize::from(pixels) * self.spacing)),
            Func::Either => Some((step.args()[column / self.spacing % 2].into(), column)),
            _ => None,
        }
    }
}
