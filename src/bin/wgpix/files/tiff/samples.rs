//! Turns a row of samples, as a file stores them, into the elements of an array.

use tiff::tags::Tag;
use wgpix::DType;

use super::tags::{Tags, mixed_samples, unknown_predictor};
use crate::{Outcome, files::npy::narrowed};

#[derive(Clone, Copy, PartialEq)]
enum Predictor {
    None,
    /// Each sample is stored as its difference from the pixel before.
    Horizontal,
    /// A row is stored as planes of bytes, highest first, and each byte as such a difference.
    FloatingPoint,
}

#[derive(Clone, Copy)]
pub struct Samples {
    pub bits: usize,
    /// What they load as.
    pub dtype: DType,
    predictor: Predictor,
    is_big_endian: bool,
}

/// The value that a tag has for every sample.
fn uniform(tags: &mut Tags, tag: Tag) -> Outcome<u64> {
    match &tags.numbers(tag)?[..] {
        [] => Ok(1),
        all @ [first, ..] if all.iter().all(|value| value == first) => Ok(*first),
        mixed => Err(mixed_samples(&format!("{tag:?}"), mixed).into()),
    }
}

impl Samples {
    pub fn of(tags: &mut Tags, takes_predictor: bool) -> Outcome<Self> {
        let bits = uniform(tags, Tag::BitsPerSample)?;
        let kind = match uniform(tags, Tag::SampleFormat)? {
            2 => "signed",
            3 => "float",
            5 | 6 => "complex",
            _ => "unsigned",
        };
        let dtype = match (kind, bits) {
            ("unsigned", 1..=8) => DType::U8,
            ("unsigned", 9..=16) => DType::U16,
            ("unsigned", 32 | 64) => DType::U32,
            ("signed", 8) => DType::I8,
            ("signed", 16) => DType::I16,
            ("signed", 32 | 64) => DType::I32,
            ("float", 16) => DType::F16,
            ("float", 32) => DType::F32,
            ("float", 64) => DType::F64,
            _ => return Err(format!("{kind} samples of {bits} bits are not supported").into()),
        };
        let predictor = match tags.number(Tag::Predictor)?.filter(|_| takes_predictor) {
            None | Some(1) => Predictor::None,
            Some(_) if bits % 8 != 0 => return Err(format!("a predictor on {bits} bits is not supported").into()),
            Some(2) => Predictor::Horizontal,
            Some(3) => Predictor::FloatingPoint,
            Some(number) => return Err(unknown_predictor(number).into()),
        };
        Ok(Self { bits: bits as usize, dtype, predictor, is_big_endian: tags.is_big_endian })
    }

    /// The greatest value of an unsigned sample, in the type that it loads as.
    pub fn highest(&self) -> u64 {
        u64::MAX >> (64 - self.bits.min(32))
    }

    /// The first `count` samples of a row that has `per_pixel` to a pixel.
    pub fn elements(&self, row: &mut [u8], per_pixel: usize, count: usize) -> Outcome<Vec<u8>> {
        if !self.bits.is_multiple_of(8) {
            return Ok(self.spread(row, count));
        }
        let size = self.bits / 8;
        if self.predictor == Predictor::FloatingPoint {
            add_up(row, 1, per_pixel);
            let plane = row.len() / size;
            let bytes_of = |sample: usize| (0..size).rev().map(move |byte| byte * plane + sample);
            return Ok((0..count).flat_map(bytes_of).map(|position| row[position]).collect());
        }
        let row = &mut row[..count * size];
        if self.is_big_endian {
            row.chunks_exact_mut(size).for_each(<[u8]>::reverse);
        }
        if self.predictor == Predictor::Horizontal {
            add_up(row, size, per_pixel);
        }
        if size > self.dtype.size() { narrowed(row, self.dtype) } else { Ok(row.to_vec()) }
    }

    /// Gives each sample whole bytes. They are packed from the highest bit on, in either byte order.
    fn spread(&self, row: &[u8], count: usize) -> Vec<u8> {
        let sample = |index: usize| {
            let first_bit = index * self.bits;
            let window = std::array::from_fn(|byte| row.get(first_bit / 8 + byte).copied().unwrap_or(0));
            (u32::from_be_bytes(window) << (first_bit % 8)) >> (32 - self.bits)
        };
        (0..count).flat_map(|index| sample(index).to_le_bytes().into_iter().take(self.dtype.size())).collect()
    }
}

/// Adds to each little-endian integer the one that is `stride` integers before it, wrapping.
fn add_up(row: &mut [u8], size: usize, stride: usize) {
    macro_rules! of_type {
        ($integer:ty) => {{
            let values = row.as_chunks_mut().0;
            for index in stride..values.len() {
                let [before, own] = [values[index - stride], values[index]].map(<$integer>::from_le_bytes);
                values[index] = before.wrapping_add(own).to_le_bytes();
            }
        }};
    }
    match size {
        1 => of_type!(u8),
        2 => of_type!(u16),
        4 => of_type!(u32),
        _ => of_type!(u64),
    }
}
