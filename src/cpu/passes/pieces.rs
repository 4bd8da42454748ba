//! Cuts a map's shape where the parts of a concatenation meet, so that each piece computes just its own part.

use crate::{
    base::layout::Layout,
    fuse::{Fused, Operand, Origin},
    graph::{Func, MAX_ARITY, Step, ancestors},
};

/// Beyond so many pieces, the lanes choose between the parts that are left.
const MAX_PIECES: usize = 64;

/// Programs whose layouts together cover the destination.
pub(super) fn pieces(fused: Fused, destination: Layout) -> Vec<(Fused, Layout)> {
    let (mut done, mut waiting) = (Vec::new(), vec![(fused, destination)]);
    while let Some((mut fused, layout)) = waiting.pop() {
        settle(&mut fused);
        let has_room = done.len() + waiting.len() + 2 <= MAX_PIECES;
        let Some((axis, index)) = fused.operands.iter().find_map(|mask| cut(mask, &layout)).filter(|_| has_room) else {
            done.push((fused, layout));
            continue;
        };
        for (start, len) in [(index, layout.shape[axis] - index), (0, index)] {
            let (mut fused, mut layout) = (fused.clone(), layout.clone());
            fused.layouts().chain([&mut layout]).for_each(|own| own.slice(axis, start as i64, 1, len));
            waiting.push((fused, layout));
        }
    }
    done
}

/// Whether a mask tells apart the few indices of an axis that are better computed together, such as channels.
pub(super) fn is_choice_along(mask: &Operand, axis: usize, destination: &Layout) -> bool {
    let Origin::Range { is_choice, .. } = mask.origin else { return false };
    let is_innermost = destination.long_axes().all(|(_, stride)| stride.abs() >= destination.strides[axis].abs());
    (is_choice || is_innermost) && mask.layout.strides[axis] != 0 && (2..=MAX_ARITY).contains(&mask.layout.shape[axis])
}

/// An axis, and its first index at which a mask lies otherwise about its range than at the start.
fn cut(mask: &Operand, destination: &Layout) -> Option<(usize, usize)> {
    let (Origin::Range { low, high, .. }, layout) = (&mask.origin, &mask.layout) else { return None };
    let long = (0..layout.shape.len()).filter(|&axis| layout.shape[axis] > 1);
    let axis = long
        .max_by_key(|&axis| layout.strides[axis].abs())
        .filter(|&axis| !is_choice_along(mask, axis, destination))?;
    let sides = |index: usize| {
        let mut own = layout.clone();
        own.slice(axis, index as i64, 1, 1);
        let (first, end) = own.span();
        [first < *low, first < *high, end <= *low, end <= *high]
    };
    let (mut same, mut other) = (0, layout.shape[axis]);
    while other - same > 1 {
        let middle = same.midpoint(other);
        *if sides(middle) == sides(0) { &mut same } else { &mut other } = middle;
    }
    (other < layout.shape[axis]).then_some((axis, other))
}

/// Drops the blends whose masks are the same throughout, and then all that the result does not need.
fn settle(fused: &mut Fused) {
    let steps = &mut fused.program.steps;
    for number in 0..steps.len() {
        let (Func::Blend, &[mask, a, b]) = (steps[number].func, steps[number].args()) else { continue };
        let Func::Input(load) = steps[usize::from(mask)].func else { continue };
        let Operand { origin: Origin::Range { low, high, .. }, layout, .. } = &fused.operands[usize::from(load)] else {
            continue;
        };
        let (first, end) = layout.span();
        let is_inside = *low <= first && end <= *high;
        if is_inside || end <= *low || *high <= first {
            steps[number] = Step::new(Func::Bitcast, steps[number].ty, &[if is_inside { a } else { b }]);
        }
    }
    let needed = ancestors(steps, steps.len() - 1, |_| true);
    for (_, step) in steps.iter_mut().enumerate().filter(|(number, _)| needed.binary_search(number).is_err()) {
        if let Func::Input(load) = step.func {
            let operand = &mut fused.operands[usize::from(load)];
            operand.origin = Origin::Position;
            operand.layout.strides.fill(0);
        }
        *step = Step::new(Func::Literal(0), step.ty, &[]);
    }
}
