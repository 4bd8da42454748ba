//! Narrow integers as f32, and the sums and differences of two, as loops of their own. These are exact, and never NaN.

use super::{Chain, End, Form, Link, Place};
use crate::{
    base::dtype::Ty,
    cpu::kernels::{Kernel, Vectors, inlined, with_type},
};

/// `None` unless a chain is one of those.
pub(super) fn floats_of_integers(chain: &Chain, vectors: Vectors) -> Option<Kernel> {
    let Chain { work: Ty::F32, start: (Place::Input(0), Some(ty)), end: End::As(Ty::F32), ref links } = *chain else {
        return None;
    };
    let form = Form::narrow(ty, Ty::F32)?;
    with_type!(ty, [U8 u8, U16 u16, I16 i16], T => match links[..] {
        [] => Some(vectors.each(inlined!(|[a]: [T; 1]| f32::from(a)))),
        [(Link::Add, [(Place::Input(1), own), _])] if own == form => {
            Some(vectors.each(inlined!(|[a, b]: [T; 2]| (i32::from(a) + i32::from(b)) as f32)))
        }
        [(Link::Subtract, [(Place::Input(1), own), _])] if own == form => {
            Some(vectors.each(inlined!(|[a, b]: [T; 2]| (i32::from(a) - i32::from(b)) as f32)))
        }
        _ => None,
    })
}
