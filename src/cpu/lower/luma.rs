//! Recognises a weighted sum of the channels of packed pixels.

use super::dag::{Dag, Node, Op, Value, bounds_of, holds};
use crate::{
    base::dtype::Ty,
    cpu::{
        kernels::{chain::Link, luma::Luma},
        walk::LANES,
    },
};

/// No such sum has more nodes.
const MAX_NODES: usize = 24;

impl Dag {
    /// A sum without some low bits as one node, if it is what [`Luma`] gives.
    pub(super) fn luma(&mut self, sum: Value, shift: u32) -> Option<Value> {
        let (low, high) = self[sum].bounds;
        let bounds = (low >> shift, high >> shift);
        if !holds(bounds_of(Ty::U8), bounds) || high > i32::MAX.into() || shift >= i32::BITS {
            return None;
        }
        let (mut waiting, mut bias, mut weights, mut pixel) = (vec![(sum, 1)], 0, [0; 4], None);
        for _ in 0..MAX_NODES {
            let Some((value, weight)) = waiting.pop() else { break };
            let Node { op, args, ty, bounds, rate, .. } = &self[value];
            // With all the bounds of its type, it may have wrapped.
            let is_exact = *bounds != bounds_of(*ty);
            match op {
                _ if value != Value::of(value.node) || i32::try_from(weight).is_err() => return None,
                Op::Constant(_) => bias += weight * bounds.0,
                Op::Link(Link::Add) if is_exact => waiting.extend(args.iter().map(|&arg| (arg, weight))),
                Op::Link(Link::Multiply) if is_exact => waiting.push((args[0], weight * self.known(args[1])?)),
                Op::Load(memory, access, offsets)
                    if *ty == Ty::U8 && *pixel.get_or_insert((memory, access, rate)) == (memory, access, rate) =>
                {
                    let &[channel] = &offsets[..] else { return None };
                    *weights.get_mut(usize::try_from(channel).ok()?)? += weight;
                }
                _ => return None,
            }
        }
        let (memory, &access, &rate) = pixel.filter(|_| waiting.is_empty())?;
        let channels @ 3..=4 = access.strides[LANES] else { return None };
        let [a, b, c, d] = weights.map(|weight| i16::try_from(weight).ok());
        let luma = Luma { channels: channels as usize, weights: [a?, b?, c?, d?], bias: bias.try_into().ok()?, shift };
        (channels == 4 || weights[3] == 0).then_some(())?;
        let pixels =
            self.leaf(Op::Load(memory.clone(), access, (0..channels).collect()), Ty::U8, rate, Some(luma.channels));
        Some(self.add_node(Node { bounds, width: Some(1), ..self.node(Op::Luma(luma), &[pixels], Ty::U8) }))
    }
}
