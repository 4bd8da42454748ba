//! Moves elements one at a time, between places that lie far apart.

use bytemuck::Pod;

use super::{
    Kernel, Vectors,
    ahead::prefetch,
    lanes,
    shuffles::{copy_within_bounds, look_up_bytes, within_bounds},
    with_type,
};
use crate::base::dtype::Ty;

/// The elements that a loop takes at once.
const UNROLLED: usize = 8;
/// From a table with more bytes than these, some elements are fetched so many turns of that loop early.
const CACHED_BYTES: usize = 1 << 18;
const TURNS_AHEAD: usize = 16;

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
pub(super) use with_length;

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
        matches!(self.starts[..], [0]) && self.stride == self.len as i64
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

/// The kernel that reads 1, 2, 4 or 8 bytes from its first input for each index in its second. That index counts steps of
/// `scale` bytes from `origin`.
pub(in crate::cpu) fn gather(vectors: Vectors, len: usize, index: Ty, origin: i64, scale: usize) -> Kernel {
    type Gather = fn(&[u8], &[u8], [i64; 2], &mut [u8]);
    let each: Gather = with_type!(index, [U8 u8, U16 u16, U32 u32, I64 i64], Index => match len {
        1 => gather_each::<Index, 1>,
        2 => gather_each::<Index, 2>,
        4 => gather_each::<Index, 4>,
        _ => gather_each::<Index, 8>,
    });
    let is_of_bytes = (len, index, scale) == (1, Ty::U8, 1) && vectors.is_widest();
    Box::new(move |out, inputs, _| match within_bounds(inputs[0], origin, 256).filter(|_| is_of_bytes) {
        Some(table) => look_up_bytes(vectors, table, inputs[1], out),
        None => each(inputs[0], inputs[1], [origin, scale as i64], out),
    })
}

fn gather_each<Index: Pod + Into<i64>, const N: usize>(
    table: &[u8],
    indices: &[u8],
    [origin, scale]: [i64; 2],
    out: &mut [u8],
) {
    let slots = out.as_chunks_mut::<N>().0;
    let indices = lanes::<Index>(indices, slots.len()).as_chunks::<UNROLLED>().0;
    let place_of = |index: Index| index.into().wrapping_mul(scale).wrapping_add(origin);
    let Some(last) = table.len().checked_sub(N) else {
        let indices = indices.as_flattened().iter();
        return slots.iter_mut().zip(indices).for_each(|(slot, own)| *slot = across_an_end(table, place_of(own.0)));
    };
    let later = indices.get(TURNS_AHEAD..).unwrap_or_default();
    let mut later = if table.len() > CACHED_BYTES { later } else { &[] }.iter();
    for (slots, indices) in slots.as_chunks_mut::<UNROLLED>().0.iter_mut().zip(indices) {
        if let Some(later) = later.next() {
            for pair in later.as_chunks::<2>().0 {
                prefetch(table.as_ptr().addr().wrapping_add(place_of(pair[0].0) as usize));
            }
        }
        for (slot, index) in slots.iter_mut().zip(indices) {
            let place = place_of(index.0);
            if place.cast_unsigned() <= last as u64 {
                slot.copy_from_slice(&table[place as usize..place as usize + N]);
            } else {
                *slot = across_an_end(table, place);
            }
        }
    }
}

/// The bytes from a place on, with zeros beyond the table's ends.
#[cold]
#[inline(never)]
pub(super) fn across_an_end<const N: usize>(table: &[u8], place: i64) -> [u8; N] {
    let mut bytes = [0; N];
    if -(N as i64) < place && place < table.len() as i64 {
        copy_within_bounds(table, place, &mut bytes);
    }
    bytes
}

/// Writes the low bytes of each number.
pub(in crate::cpu) fn fill(out: &mut [u8], ty: Ty, numbers: impl IntoIterator<Item = i64>) {
    with_type!(ty, bits, T => {
        let slots = out.as_chunks_mut::<{ size_of::<T>() }>().0;
        slots.iter_mut().zip(numbers).for_each(|(slot, number)| *slot = (number as T).to_le_bytes());
    });
}
