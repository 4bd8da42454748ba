//! Chooses the walk of a map, whose axes are in the order of its destination.

use super::pieces::is_choice_along;
use crate::{
    base::layout::{Layout, Shape, count},
    cpu::{
        kernels::{
            CACHE_LINE,
            shuffles::{MAX_PICKED, MAX_WOVEN},
        },
        lower::{FilterAxes, filter_axes, suits_filters},
        walk::Walk,
    },
    fuse::{Fused, Origin},
    graph::Func,
};

/// The most elements of a lane, and the most copies of a program.
const MAX_JOINED: usize = 16;
const MAX_SITES: usize = 16;

/// `None` if no walk suits the program's filters. The lanes are the destination's innermost loop.
pub(super) fn arrange(fused: &Fused, destination: &Layout) -> Option<Walk> {
    let shape = &destination.shape;
    let has_samples = fused.program.steps.iter().any(|step| matches!(step.func, Func::Sample(_)));
    let is_choice = |axis: usize| fused.operands.iter().any(|mask| is_choice_along(mask, axis, destination));
    let is_of_pixels = has_samples || (0..shape.len()).any(is_choice);
    let Some(FilterAxes { down, along, inner }) = filter_axes(fused) else {
        let most = if is_of_pixels { MAX_WOVEN } else { MAX_JOINED };
        let inner = (1..shape.len()).find(|&axis| count(&shape[axis..]) <= most).unwrap_or(shape.len());
        let down = (inner > 0).then(|| transposing_axis(fused, inner - 1)).flatten();
        let walk = walk(
            fused,
            shape,
            (&[inner.checked_sub(1)].into_iter().chain(down.map(Some)).collect::<Vec<_>>(), inner),
            is_of_pixels,
            is_choice,
        );
        return Some(Walk { goes_down: has_samples || down.is_some(), ..walk });
    };
    let walks =
        [false, true].into_iter().filter(|&unrolls| (unrolls || !is_of_pixels) && count(&shape[inner..]) <= MAX_SITES);
    walks
        .map(|unrolls| Walk { goes_down: true, ..walk(fused, shape, (&[along, down], inner), unrolls, is_choice) })
        .find(|walk| suits_filters(fused, walk))
}

/// An outer axis along which an operand stays within the lines of the cache that its lanes lie in, one each.
fn transposing_axis(fused: &Fused, lanes: usize) -> Option<usize> {
    fused.operands.iter().filter(|operand| matches!(operand.origin, Origin::Buffer(_))).find_map(|operand| {
        let bytes = |axis: usize| operand.layout.strides[axis].unsigned_abs() as usize * operand.ty.size();
        let nearest = (0..lanes).filter(|&axis| bytes(axis) > 0).min_by_key(|&axis| bytes(axis));
        nearest.filter(|&axis| bytes(axis) < CACHE_LINE && CACHE_LINE <= bytes(lanes))
    })
}

/// The walk that starts with some loops, and whose axes from `inner` on are unrolled or else joined.
fn walk(
    fused: &Fused,
    shape: &[usize],
    (first_loops, inner): (&[Option<usize>], usize),
    unrolls_inner: bool,
    is_choice: impl Fn(usize) -> bool,
) -> Walk {
    let (mut loops, mut unrolled, mut joined) = (Shape::new(), Shape::new(), Shape::new());
    if unrolls_inner { &mut unrolled } else { &mut joined }.extend(inner..shape.len());
    // The planes of a result share what they read of packed pixels, and the two rows of a frame their colour.
    let shares_reads = |axis: usize| {
        let mut reads = fused.operands.iter().filter(|own| matches!(own.origin, Origin::Buffer(_) | Origin::Filter(_)));
        shape[axis] <= MAX_PICKED
            && first_loops[0]
                .is_some_and(|lanes| reads.any(|own| own.layout.strides[axis].abs() < own.layout.strides[lanes].abs()))
    };
    for axis in (0..inner).rev().filter(|&axis| !first_loops.contains(&Some(axis))) {
        let sites: usize = unrolled.iter().chain([&axis]).map(|&own| shape[own]).product();
        if sites <= MAX_SITES && (is_choice(axis) || shares_reads(axis)) {
            unrolled.insert(0, axis);
        } else {
            loops.push(axis);
        }
    }
    let loops = first_loops.iter().copied().chain(loops.into_iter().map(Some));
    Walk { unrolled, joined, ..Walk::new(shape, loops) }
}
