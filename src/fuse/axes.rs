//! Gives a program as few axes as its layouts allow.

use super::Fused;
use crate::base::layout::{Layout, Shape};

impl Fused {
    /// Rewrites a walked layout and the operands alike, so that the walk runs forwards through memory.
    pub fn follow(&mut self, walk: &mut Layout) {
        for axis in 0..walk.shape.len() {
            if walk.strides[axis] < 0 {
                let len = walk.shape[axis];
                self.layouts().chain([&mut *walk]).for_each(|layout| layout.slice(axis, len as i64 - 1, -1, len));
            }
        }
        let mut order: Shape = (0..walk.shape.len()).collect();
        order.sort_by_key(|&axis| -walk.strides[axis]);
        self.merge_axes(walk, &order);
    }

    /// Puts the axes of the operands and of another layout in an order, outermost first. It drops those of one index,
    /// and merges each with the next where all layouts go straight on.
    pub fn merge_axes(&mut self, walk: &mut Layout, order: &[usize]) {
        // Each axis that stays, and the extent of the axes merged into it.
        let (mut axes, mut shape) = (Shape::new(), Shape::new());
        for &axis in order.iter().filter(|&&axis| walk.shape[axis] > 1) {
            let extent = walk.shape[axis];
            let continues =
                |outer: usize, layout: &Layout| layout.strides[outer] == layout.strides[axis] * extent as i64;
            match axes.last_mut().zip(shape.last_mut()) {
                Some((outer, merged)) if continues(*outer, walk) && self.layouts().all(|l| continues(*outer, l)) => {
                    (*outer, *merged) = (axis, *merged * extent);
                }
                _ => {
                    axes.push(axis);
                    shape.push(extent);
                }
            }
        }
        for layout in self.layouts().chain([walk]) {
            layout.strides = axes.iter().map(|&axis| layout.strides[axis]).collect();
            layout.shape.clone_from(&shape);
        }
    }
}
