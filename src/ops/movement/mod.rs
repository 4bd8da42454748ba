//! Operations that only move elements, and so keep every bit.
//!
//! Nearly all of them are views laid end to end, which the planner fuses into a chain.

pub(crate) mod pad;
pub(crate) mod reverse;
pub(crate) mod shift;
pub(crate) mod stack;
pub(crate) mod take;

use crate::{base::layout::with_extent, graph::Op, ops::declaration::Group, term::Term};

pub(crate) const GROUP: Group = Group {
    name: "movement",
    operations: &[
        shift::SHIFT,
        shift::SHIFT_CARRY,
        shift::ROLL,
        reverse::REVERSE,
        pad::PAD,
        take::TAKE,
        stack::STACK,
        stack::CONCATENATE,
    ],
};

/// Terms that differ only in one axis, end to end along it. There is at least one.
pub(super) fn join(parts: impl IntoIterator<Item = Term>, axis: usize) -> Term {
    let mut parts: Vec<_> = parts.into_iter().collect();
    let (first, len) = (parts[0].clone(), parts.iter().map(|part| part.shape[axis]).sum());
    let shape = with_extent(&first.shape, axis, len);
    if shape.contains(&0) {
        return parts.iter().fold(Term::filled(first.ty, &shape, 0), Term::on_engine_of);
    }
    let empty: Vec<_> = parts.extract_if(.., |part| part.shape[axis] == 0).collect();
    let joined = if parts.len() == 1 { parts.remove(0) } else { Term::new(Op::Concat(axis), first.ty, &shape, parts) };
    // An array that has gone altogether still says which engine to use.
    empty.iter().filter(|part| !part.is_constant()).fold(joined, Term::on_engine_of)
}

/// Indices `start..start + len` of an axis of a fill that broadcasts to `shape`.
fn fill_part(fill: &Term, shape: &[usize], axis: usize, start: usize, len: usize) -> Term {
    let own_axis = (axis + fill.shape.len()).checked_sub(shape.len()).filter(|&own| fill.shape[own] != 1);
    own_axis.map_or_else(|| fill.clone(), |own| fill.range(own, start, len)).broadcast(&with_extent(shape, axis, len))
}
