//! Every operation that can be called by name.

use std::sync::LazyLock;

use foldhash::HashMap;

use crate::ops::{
    arithmetic, arrays, bits, colour, compare, compositing,
    declaration::{Group, Operation},
    filters, geometry, mapping, maths, movement, objects, pixel, reduce, tone,
};

/// In the order that the reference shows them.
pub static GROUPS: &[Group] = &[
    arrays::GROUP,
    arithmetic::GROUP,
    maths::GROUP,
    bits::GROUP,
    compare::GROUP,
    mapping::GROUP,
    movement::GROUP,
    pixel::GROUP,
    reduce::GROUP,
    colour::GROUP,
    compositing::GROUP,
    tone::GROUP,
    geometry::GROUP,
    filters::GROUP,
    objects::GROUP,
];

/// The operations of all groups.
pub fn operations() -> impl Iterator<Item = &'static Operation> {
    GROUPS.iter().flat_map(|group| group.operations)
}

/// The operation of a name.
pub fn find(name: &str) -> Option<&'static Operation> {
    static BY_NAME: LazyLock<HashMap<&str, &Operation>> =
        LazyLock::new(|| operations().map(|operation| (operation.name, operation)).collect());
    BY_NAME.get(name).copied()
}
