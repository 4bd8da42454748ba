//! The samples that have a [`Shortcut`](crate::graph::sampler::Shortcut).

use super::{
    dag::{Dag, Node, Op, Rate, Value},
    image::{counts, in_memory},
};
use crate::{
    base::dtype::Ty,
    cpu::kernels::{chain::Link, linear::Linear, warp::Warp},
    fuse::{Origin, Sample},
    graph::sampler::Extra,
};

impl Dag {
    /// A resize's totals across, from the elements of two taps side by side and from their weights.
    pub(super) fn resized_across(&mut self, pairs: Value, [first, second]: [Value; 2], channels: usize) -> Value {
        let high = self.times(second, 1 << u16::BITS);
        let both = self.sum(first, high);
        let both = self.spread(both, Ty::U32, 1);
        let weights = self.repeated(both, channels);
        self.add_node(Node {
            width: Some(channels),
            ..self.node(Op::Linear(Linear::Across), &[pairs, weights], Ty::U16)
        })
    }

    /// Its pixels, from two rows of those and their uniform weights.
    pub(super) fn resized_down(&mut self, [upper, lower]: [Value; 2], weights: [Value; 2]) -> Value {
        let [first, second] = weights.map(|weight| self.stored(weight, Ty::U16));
        self.push(Op::Linear(Linear::Down), &[upper, lower, first, second], Ty::U8)
    }

    /// The channels of a warp, unless its pixels are not simply a word of memory each.
    pub(super) fn warped(
        &mut self,
        sample: &Sample,
        [image, group, y, x]: [Value; 4],
        fills: &[Value],
    ) -> Option<Vec<Value>> {
        const WORD: usize = size_of::<u32>();
        let (source, (buffer, pixels)) = (&sample.source, in_memory(&sample.source)?);
        let ((start, end), lowest) = (source.span(&Origin::Buffer(buffer)), *pixels.channels.iter().min()?);
        let bytes: Vec<_> = pixels.channels.iter().map(|&channel| (channel - lowest) as usize).collect();
        let is_own = |(number, byte): (usize, &usize)| *byte < WORD && !bytes[..number].contains(byte);
        let is_narrow = |&own: &Value| self[own].width.is_none_or(|width| width == 1);
        if !bytes.iter().enumerate().all(is_own)
            || end - start > i32::MAX.into()
            || ![image, group, y, x].iter().chain(fills).all(is_narrow)
        {
            return None;
        }
        let warp = Warp {
            start: start as usize,
            strides: [1, 2].map(|axis| pixels.strides[axis] as i32),
            extents: source.extents.map(|extent| extent as i32),
            bytes: 1 + *bytes.iter().max()? as u32,
            replicates: sample.sampler.extra != Extra::Fill,
        };
        let mut distance = self.integer((lowest - start).into());
        for ((index, count), stride) in
            [image, group].into_iter().zip(counts(source)).zip([0, 3].map(|axis| pixels.strides[axis]))
        {
            let index = self.clamp(index, (0, count as i128 - 1));
            let term = self.times(index, stride.into());
            distance = self.sum(distance, term);
        }
        let mut fill = self.integer(0);
        for (&own, byte) in fills.iter().zip(&bytes).filter(|_| !warp.replicates) {
            let placed = self.times(own, 1 << (8 * byte));
            fill = self.wrapping(Link::Add, fill, placed, Ty::U32);
        }
        let lanes =
            [(distance, Ty::I32), (y, Ty::F32), (x, Ty::F32), (fill, Ty::U32)].map(|(own, ty)| self.spread(own, ty, 1));
        let args = [&[self.leaf(Op::Table(buffer), Ty::U8, Rate::Once, None)], &lanes[..]].concat();
        let words =
            self.add_node(Node { width: Some(WORD), ..self.node(Op::Linear(Linear::Warp(warp)), &args, Ty::U8) });
        Some(bytes.into_iter().map(|byte| self.pick(words, byte, WORD)).collect())
    }
}
