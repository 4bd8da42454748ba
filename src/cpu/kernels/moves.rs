//! Moves elements one at a time, between places that lie far apart.

use super::{
    Kernel, elements,
    shuffles::{copy_within_bounds, within_bounds},
    with_type,
};
use crate::base::dtype::Ty;

/// Evaluates an expression with a name for a number of bytes, which the compiler knows if it is that of a common pixel.
macro_rules! with_length {
    ($len:expr, $name:ident => $body:expr) => {
        with_length!($len, [1, 2, 3, 4, 6, 8, 12, 16], $name => $body)
    };
    ($len:expr, [$($known:literal),*], $name:ident => $body:expr) => {
        match $len {
            $($known => {
                let $name: usize = $known;
                $body
            })*
            $name => $body,
        }
    };
}

/// Where the bytes of some lanes lie in memory.
pub(in crate::cpu) struct Strided {
    /// The bytes from one lane to the next.
    pub stride: i64,
    /// The start of each piece of a lane, and the bytes of a piece.
    pub starts: Vec<i64>,
    pub len: usize,
}

impl Strided {
    /// Lanes of elements of a size, whose positions are given.
    pub fn new(size: usize, stride: i64, offsets: &[i64]) -> Self {
        let is_one_piece = offsets.windows(2).all(|pair| pair[1] == pair[0] + 1);
        let (starts, len) = if is_one_piece { (&offsets[..1], offsets.len() * size) } else { (offsets, size) };
        Self { stride: stride * size as i64, starts: starts.iter().map(|start| start * size as i64).collect(), len }
    }

    pub fn lane_bytes(&self) -> usize {
        self.starts.len() * self.len
    }

    pub fn is_packed(&self) -> bool {
        self.starts == [0] && self.stride == self.len as i64
    }

    /// Fills `out` with the lanes from a place on. Those beyond the ends of the source are left as they are.
    pub fn gather(&self, source: &[u8], place: i64, out: &mut [u8]) {
        if self.is_packed() {
            return copy_within_bounds(source, place, out);
        }
        for (number, start) in self.starts.iter().enumerate() {
            with_length!(self.len, len => {
                for (lane, out) in (0..).zip(out.chunks_exact_mut(self.lane_bytes())) {
                    if let Some(piece) = within_bounds(source, place + start + lane * self.stride, len) {
                        out[number * len..][..len].copy_from_slice(piece);
                    } else {
                        copy_within_bounds(source, place + start + lane * self.stride, &mut out[number * len..][..len]);
                    }
                }
            });
        }
    }

    /// Writes packed lanes to their places, which go upwards from the start of `out`.
    pub fn scatter(&self, lanes: &[u8], out: &mut [u8]) {
        if self.is_packed() {
            return out.copy_from_slice(lanes);
        }
        for (number, &start) in self.starts.iter().enumerate() {
            with_length!(self.len, len => {
                for (lane, bytes) in lanes.chunks_exact(self.lane_bytes()).enumerate() {
                    out[start as usize + lane * self.stride as usize..][..len].copy_from_slice(&bytes[number * len..][..len]);
                }
            });
        }
    }
}

/// The kernel that reads an element of a type from its first input for each index in its second. That index counts
/// steps of `scale` bytes from `origin`.
pub(in crate::cpu) fn gather(ty: Ty, index: Ty, origin: i64, scale: usize) -> Kernel {
    with_type!(ty, bits, T => with_type!(index, [U8 u8, U16 u16, U32 u32, I64 i64], Index => Box::new(move |out, inputs| {
        let (table, slots) = (inputs[0].bytes, out.as_chunks_mut::<{ size_of::<T>() }>().0);
        let indices = elements::<Index>(&inputs[1].bytes[..slots.len() * size_of::<Index>()]);
        for (slot, index) in slots.iter_mut().zip(indices) {
            let place = i64::from(index).wrapping_mul(scale as i64).wrapping_add(origin);
            match within_bounds(table, place, slot.len()) {
                Some(element) => slot.copy_from_slice(element),
                None => copy_within_bounds(table, place.min(table.len() as i64), slot),
            }
        }
    })))
}

/// Writes the low bytes of each number.
pub(in crate::cpu) fn fill(out: &mut [u8], ty: Ty, numbers: impl IntoIterator<Item = i64>) {
    with_type!(ty, bits, T => {
        let slots = out.as_chunks_mut::<{ size_of::<T>() }>().0;
        slots.iter_mut().zip(numbers).for_each(|(slot, number)| *slot = (number as T).to_le_bytes());
    });
}
