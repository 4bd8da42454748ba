//! A filter as a kernel has it: an operand that is computed rather than read.
//!
//! Its loads have layouts like any other, over an imagined buffer with wide gaps between rows and between images.
//! No walk merges axes across a gap, and a position tells its image, row and column even beyond an edge.

use std::sync::Arc;

use super::{Fuser, Source, Table};
use crate::{
    base::layout::Layout,
    graph::{
        self, Op,
        filter::{ENTRIES, TURNS, Window},
    },
};

/// How many times as long an axis is with its gap.
const SPREAD: usize = 8;

#[derive(Debug, Clone)]
pub(crate) struct Filter {
    pub node: usize,
    pub rule: Arc<graph::filter::Filter>,
    pub source: Source,
    pub turns: Table,
    pub entries: Option<Table>,
    pub part: Part,
}

/// What a filter's source holds: the node's whole shape, or a tile of it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Part {
    pub shape: [usize; 4],
    /// These two stand for the rule's own.
    pub depth: usize,
    pub spacing: usize,
    /// The index that its first image has in the whole.
    pub first_image: usize,
}

impl Part {
    pub fn whole(shape: &[usize], rule: &graph::filter::Filter) -> Self {
        Self {
            shape: std::array::from_fn(|axis| shape[axis]),
            depth: rule.depth,
            spacing: rule.spacing,
            first_image: 0,
        }
    }

    /// The layout of all its results.
    pub fn layout(&self) -> Layout {
        let strides = Layout::contiguous(&self.shape.map(|extent| SPREAD * extent)).strides;
        Layout { shape: self.shape[..].into(), strides, offset: 0 }
    }

    /// A position or a stride of that layout in images, rows, columns and channels.
    pub fn coordinates(&self, mut position: i64) -> [i64; 4] {
        let strides = self.layout().strides;
        std::array::from_fn(|axis| {
            let index = (position + strides[axis] / 2).div_euclid(strides[axis]);
            position -= index * strides[axis];
            index
        })
    }

    /// Whether a view of that layout stays so near the results that its coordinates are right.
    pub fn has_within_reach(&self, layout: &Layout) -> bool {
        (0..4).all(|axis| {
            let coordinate = |position: i64| self.coordinates(position)[axis];
            let strides = layout.strides.iter().map(|&stride| coordinate(stride)).collect();
            let (low, high) = Layout { shape: layout.shape.clone(), strides, offset: coordinate(layout.offset) }.span();
            let slack = if axis == 3 { 0 } else { self.shape[axis] as i64 };
            -slack <= low && high <= self.shape[axis] as i64 + slack
        })
    }
}

impl Fuser<'_> {
    pub(super) fn filter(&mut self, node: usize, source: Source, part: Part) -> Filter {
        let (Op::Filter(rule), inputs) = (self.nodes[node].op, &self.nodes[node].inputs) else {
            unreachable!("it is a filter")
        };
        let (turns, entries) = (self.table(inputs[TURNS]), rule.has_entries().then(|| self.table(inputs[ENTRIES])));
        Filter { node, rule: rule.clone(), source, turns, entries, part }
    }
}

impl Filter {
    pub fn window(&self) -> Window {
        self.rule.window
    }

    /// The entries that a filter and its source take of a kernel's parameters.
    pub(super) fn constants(rule: &graph::filter::Filter, source: &Source) -> usize {
        const OF_BORDER: usize = 5;
        source.pixel.program.constants.len()
            + OF_BORDER
            + rule.passes.len()
            + rule.routines().map(|routine| routine.program.constants.len()).sum::<usize>()
    }
}
