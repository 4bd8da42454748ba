//! The ways of bringing the lanes of a block from memory.

use crate::{
    base::dtype::{Ty, read_bits},
    cpu::kernels::{
        GROUP, Vectors,
        moves::{Strided, fill},
        scattered::Shuffle,
        shuffles::{MAX_PICKED, Pick, SWAP_MARGIN, copy_within_bounds, within_bounds},
    },
};

/// A shuffle's piece takes as long as copying this many pieces of lanes.
const PIECE_COST: usize = 2;

pub(in crate::cpu) enum Reading {
    /// They lie as a kernel wants them, and so need no copy.
    Packed,
    /// All have one element.
    Uniform(Ty),
    Pick(Pick),
    /// Each lane is one piece of up to 4 bytes, or of 8, which lies just before that of the last lane.
    Reversed(Vectors, Strided),
    /// Each lane has the next byte three times.
    Tripled(Vectors, Strided),
    /// That of a group.
    Shuffle(Shuffle, Strided),
    Strided(Strided),
}

impl Reading {
    /// Both the stride from lane to lane and the offsets within a lane count elements.
    pub(super) fn new(vectors: Vectors, ty: Ty, stride: i64, offsets: &[i64]) -> Self {
        let strided = Strided::new(ty.size(), stride, offsets);
        if strided.is_packed() {
            return Self::Packed;
        }
        if stride == 0 && offsets.iter().all(|&offset| offset == 0) {
            return Self::Uniform(ty);
        }
        if strided.starts == [0] && strided.stride == -(strided.len as i64) && matches!(strided.len, 1..=4 | 8) {
            return Self::Reversed(vectors, strided);
        }
        if (ty.size(), stride, offsets) == (1, 1, &[0; 3]) {
            return Self::Tripled(vectors, strided);
        }
        if let &[channel] = offsets
            && (2..=MAX_PICKED as i64).contains(&stride)
            && (0..stride).contains(&channel)
        {
            return Self::Pick(Pick::new(vectors, ty.size(), channel as usize, stride as usize));
        }
        let lane = |lane: i64| offsets.iter().map(move |offset| lane * stride + offset);
        let shuffle = Shuffle::new(vectors, ty.size(), &(0..GROUP as i64).flat_map(lane).collect::<Vec<_>>());
        match PIECE_COST * shuffle.pieces() <= GROUP * strided.starts.len() {
            true => Self::Shuffle(shuffle, strided),
            false => Self::Strided(strided),
        }
    }

    /// Fills some groups from a place on. Elements beyond the source's ends have any values.
    pub fn copy(&self, source: &[u8], place: i64, out: &mut [u8]) {
        match self {
            Self::Packed => copy_within_bounds(source, place, out),
            Self::Uniform(ty) => {
                let bits = within_bounds(source, place, ty.size()).map_or(0, read_bits);
                fill(out, *ty, std::iter::repeat(bits.cast_signed()));
            }
            Self::Pick(pick) => pick.run(source, place, out),
            Self::Reversed(vectors, strided) => {
                let (start, margin) =
                    (place + strided.len as i64 - out.len() as i64, if strided.len == 3 { SWAP_MARGIN } else { 0 });
                match within_bounds(source, start - margin as i64, out.len() + 2 * margin) {
                    Some(own) if strided.len == 3 => vectors.reverse_colours(own, out),
                    Some(own) => vectors.reverse(strided.len, own, out),
                    None => strided.gather(source, place, out),
                }
            }
            Self::Tripled(vectors, strided) => match within_bounds(source, place, out.len() / 3) {
                Some(own) => vectors.triple(own, out),
                None => strided.gather(source, place, out),
            },
            Self::Shuffle(shuffle, strided) => {
                shuffle.repeat(
                    out.len() / (GROUP * strided.lane_bytes()),
                    source,
                    [place, GROUP as i64 * strided.stride],
                    out,
                );
            }
            Self::Strided(strided) => strided.gather(source, place, out),
        }
    }
}
