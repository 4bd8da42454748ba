//! Recognises the colours of two pixels of a video frame.

use super::dag::{Dag, Node, Op, Value, bounds_of, holds};
use crate::{
    base::dtype::Ty,
    cpu::kernels::{
        chain::Link,
        lanewise::Lanewise,
        video::{PixelPairs, SHIFT},
    },
    graph::Func,
};

impl Dag {
    /// Six channels side by side as one node, if they are what [`PixelPairs`] gives.
    pub(super) fn pixel_pairs(&mut self, channels: [Value; 6]) -> Option<Value> {
        let all: Vec<_> = channels.iter().map(|&channel| self.colour(channel)).collect::<Option<_>>()?;
        let (rule, lumas, chromas) = (all[0].0, [all[0].1, all[3].1], [all[0].2, all[1].2, all[2].2]);
        if !(0..6).all(|own| all[own] == (rule, lumas[own / 3], chromas[own % 3])) {
            return None;
        }
        let mut args = vec![self.weave(&lumas)];
        args.extend(chromas.map(|chroma| self.spread(chroma, Ty::I32, 1)));
        Some(self.add_node(Node { width: Some(6), ..self.node(Op::PixelPairs(rule), &args, Ty::U8) }))
    }

    /// The rule, the luma and the chroma of one channel.
    fn colour(&self, channel: Value) -> Option<(PixelPairs, Value, Value)> {
        let link = |value: Value, link: Link| self.operands_of(value, &Op::Link(link));
        let &[shifted, ..] = link(channel, Link::Clamp)? else { return None };
        let &[sum, shift] = link(shifted, Link::ShiftRightSigned)? else { return None };
        let &[a, b] = link(sum, Link::Add)? else { return None };
        let (product, chroma) = if link(a, Link::Multiply).is_some() { (a, b) } else { (b, a) };
        let &[luma, gain] = link(product, Link::Multiply)? else { return None };
        let (luma, black) = match self.operands_of(luma, &Op::Lanewise(Lanewise::Of(Func::Max))) {
            Some(&[luma, black]) => (luma, self.known(black)?),
            _ => (luma, 0),
        };
        let rule = PixelPairs { black: black.try_into().ok()?, gain: self.known(gain)?.try_into().ok()? };
        let fits = self.known(shift) == Some(SHIFT.into())
            && (self[channel].ty, self[channel].bounds) == (Ty::U8, bounds_of(Ty::U8))
            && (self[luma].ty, self[luma].width) == (Ty::U8, Some(1))
            && holds(bounds_of(Ty::I32), self[sum].bounds);
        fits.then_some((rule, luma, chroma))
    }
}
