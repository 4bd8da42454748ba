//! Puts the strips or tiles of one page together. A strip is a tile as wide as the page.

use std::borrow::Cow;

use tiff::tags::Tag;
use wgpix::{DType, Engine};

use super::{
    compression::Compression,
    samples::Samples,
    tags::{NOT_FLAT, Tags},
};
use crate::{
    Outcome,
    files::{Host, allocate},
};

const IMAGE_DEPTH: Tag = Tag::Unknown(32997);
const TRUNCATED: &str = "the file is truncated: some of its pixels lie beyond its end";

/// What a page's first samples mean.
#[derive(Clone, PartialEq)]
enum Colour {
    /// Grey or RGB, as stored.
    Direct,
    MinIsWhite,
    /// All the reds, then the greens and the blues, of 16 bits.
    Palette(Vec<u64>),
    YCbCr,
}

#[derive(Clone)]
pub struct Page {
    height: usize,
    width: usize,
    channels: usize,
    /// `channels` if each has tiles of its own, else 1.
    planes: usize,
    tile_height: usize,
    tile_width: usize,
    /// The offset and the length of each tile, plane by plane and row by row.
    tiles: Vec<(u64, u64)>,
    /// What a tile that the file leaves out is filled with.
    absent_value: f64,
    is_low_bit_first: bool,
    compression: Compression,
    samples: Samples,
    colour: Colour,
    orientation: u64,
}

fn colour_of(tags: &mut Tags) -> Outcome<Colour> {
    let absent = match tags.number(Tag::PhotometricInterpretation)?.unwrap_or(1) {
        0 => return Ok(Colour::MinIsWhite),
        1 | 2 | 4 => return Ok(Colour::Direct),
        3 => return Ok(Colour::Palette(tags.numbers(Tag::ColorMap)?)),
        6 => return Ok(Colour::YCbCr),
        5 => "CMYK",
        8..=10 => "Lab",
        _ => "raw sensor or LogLuv",
    };
    Err(format!("{absent} pixels are not supported; save it as grey or RGB").into())
}

impl Page {
    pub fn of(tags: &mut Tags) -> Outcome<Self> {
        let (height, width) = (tags.extent(Tag::ImageLength, None)?, tags.extent(Tag::ImageWidth, None)?);
        let (channels, colour) = (tags.extent(Tag::SamplesPerPixel, Some(1))?, colour_of(tags)?);
        let planes = if tags.number(Tag::PlanarConfiguration)? == Some(2) { channels } else { 1 };
        let compression = Compression::of(tags, colour == Colour::YCbCr)?;
        let samples = Samples::of(tags, compression.takes_predictor())?;
        let is_jpeg = matches!(compression, Compression::Jpeg { .. });
        match &colour {
            _ if is_jpeg && samples.bits != 8 => Err(format!("JPEG of {} bits is not supported", samples.bits)),
            Colour::YCbCr if !is_jpeg || planes > 1 => {
                Err("YCbCr pixels are supported only in one plane of JPEG".into())
            }
            Colour::Palette(_) if channels > 1 => Err("a palette with extra samples is not supported".into()),
            Colour::Palette(map) if samples.bits > 16 || map.len() < 3 << samples.bits => {
                Err("the file is damaged: its ColorMap is too short".into())
            }
            Colour::MinIsWhite if (samples.dtype, samples.bits) == (DType::U32, 64) => {
                Err("min-is-white integers of 64 bits are not supported".into())
            }
            _ => Ok(()),
        }?;

        let (tile_height, tile_width, offsets, lengths) = if tags.count(Tag::TileOffsets).is_some() {
            let (tile_height, tile_width) = (tags.extent(Tag::TileLength, None)?, tags.extent(Tag::TileWidth, None)?);
            (tile_height, tile_width, tags.numbers(Tag::TileOffsets)?, tags.numbers(Tag::TileByteCounts)?)
        } else {
            let rows = tags.extent(Tag::RowsPerStrip, Some(height))?;
            (rows, width, tags.numbers(Tag::StripOffsets)?, tags.numbers(Tag::StripByteCounts)?)
        };
        let tiles: Vec<_> = offsets.into_iter().zip(lengths).collect();
        let is_volume = tags.extent(IMAGE_DEPTH, Some(1))? > 1;
        if is_volume
            || Some(tiles.len()) != (height.div_ceil(tile_height) * width.div_ceil(tile_width)).checked_mul(planes)
        {
            return Err(NOT_FLAT.into());
        }
        Ok(Self {
            height,
            width,
            channels,
            planes,
            tile_height,
            tile_width,
            tiles,
            absent_value: tags.text(Tag::GdalNodata)?.trim().parse().unwrap_or(0.0),
            is_low_bit_first: tags.number(Tag::FillOrder)? == Some(2) && !is_jpeg,
            compression,
            samples,
            colour,
            orientation: tags.number(Tag::Orientation)?.unwrap_or(1),
        })
    }

    /// A later page of a stack that has one directory, and its pages' pixels end to end.
    pub fn following(&self, pages: usize) -> Outcome<Self> {
        if self.compression != Compression::None {
            return Err("a compressed stack with only one directory is not supported".into());
        }
        let distance = (pages * self.planes * self.height * self.row_bytes()) as u64;
        let tiles = self.tiles.iter().map(|&(offset, length)| (offset.saturating_add(distance), length)).collect();
        Ok(Self { tiles, ..self.clone() })
    }

    /// The bytes of one row of a tile.
    fn row_bytes(&self) -> usize {
        (self.tile_width * (self.channels / self.planes)).saturating_mul(self.samples.bits).div_ceil(8)
    }

    pub fn decode(&self, file: &[u8]) -> Outcome<Host> {
        let dtype = self.samples.dtype;
        let mut bytes = allocate(&[self.height, self.width, self.channels, dtype.size()])?;
        let mut unpacked = allocate(&[self.tile_height.min(self.height), self.row_bytes()])?;
        let across = self.width.div_ceil(self.tile_width);
        for (plane, tiles) in self.tiles.chunks(self.tiles.len() / self.planes).enumerate() {
            for (number, &tile) in tiles.iter().enumerate() {
                let corner = [number / across * self.tile_height, number % across * self.tile_width, plane];
                self.place_tile(self.packed(file, tile)?, corner, &mut unpacked, &mut bytes)?;
            }
        }
        let shape = [self.height, self.width].into_iter().chain((self.channels > 1).then_some(self.channels)).collect();
        oriented(self.coloured(Host { dtype, shape, bytes })?, self.orientation)
    }

    /// A tile's bytes, or none if the file leaves it out.
    fn packed<'a>(&self, file: &'a [u8], (offset, length): (u64, u64)) -> Outcome<Option<Cow<'a, [u8]>>> {
        if offset == 0 || length == 0 {
            return Ok(None);
        }
        // Some writers count a short last strip as a whole one, so a length alone proves nothing.
        let rest = file.get(usize::try_from(offset)?..).unwrap_or_default();
        let bytes = match rest.get(..usize::try_from(length)?) {
            _ if self.compression == Compression::None => &rest[..rest.len().min(self.whole_tile_bytes())],
            Some(bytes) => bytes,
            None => return Err(TRUNCATED.into()),
        };
        Ok(Some(if self.is_low_bit_first {
            bytes.iter().map(|byte| byte.reverse_bits()).collect()
        } else {
            bytes.into()
        }))
    }

    fn whole_tile_bytes(&self) -> usize {
        self.tile_height.saturating_mul(self.row_bytes())
    }

    /// Writes a tile's elements to the page's, from a row, a column and a channel on.
    fn place_tile(
        &self,
        packed: Option<Cow<[u8]>>,
        [top, left, channel]: [usize; 3],
        unpacked: &mut [u8],
        page: &mut [u8],
    ) -> Outcome<()> {
        let (rows, columns) = (self.tile_height.min(self.height - top), self.tile_width.min(self.width - left));
        let (size, per_pixel) = (self.samples.dtype.size(), self.channels / self.planes);
        let mut place_row = |row: usize, elements: &[u8]| {
            let target = &mut page[(((top + row) * self.width + left) * self.channels + channel) * size..];
            if self.planes == 1 {
                return target[..elements.len()].copy_from_slice(elements);
            }
            for (pixel, element) in target.chunks_mut(self.channels * size).zip(elements.chunks(size)) {
                pixel[..size].copy_from_slice(element);
            }
        };
        let Some(packed) = packed else {
            let filled =
                Engine::cpu().full([columns * per_pixel], self.absent_value, self.samples.dtype)?.to_bytes()?;
            (0..rows).for_each(|row| place_row(row, &filled));
            return Ok(());
        };
        let unpacked = &mut unpacked[..rows * self.row_bytes()];
        if self.compression == Compression::None && packed.len() < unpacked.len() {
            return Err(TRUNCATED.into());
        }
        self.compression.unpack(&packed, unpacked, self.tile_width, self.row_bytes())?;
        for (row, stored) in unpacked.chunks_exact_mut(self.row_bytes()).enumerate() {
            place_row(row, &self.samples.elements(stored, per_pixel, columns * per_pixel)?);
        }
        Ok(())
    }

    /// Makes black the least value, and gives samples of under 8 bits the range of u8.
    fn coloured(&self, mut host: Host) -> Outcome<Host> {
        let (size, highest) = (host.dtype.size(), self.samples.highest());
        if let Colour::Palette(map) = &self.colour {
            let mut bytes = allocate(&[self.height, self.width, 3])?;
            // Some old programs wrote colours of 8 bits.
            let shift = if map.iter().all(|&level| level < 256) { 0 } else { 8 };
            for (pixel, index) in bytes.as_chunks_mut::<3>().0.iter_mut().zip(host.bytes.chunks_exact(size)) {
                let index = index.iter().rfold(0, |index, &byte| index << 8 | usize::from(byte));
                *pixel = [0, 1, 2].map(|colour| (map[colour * (map.len() / 3) + index] >> shift) as u8);
            }
            return Ok(Host { dtype: DType::U8, shape: vec![self.height, self.width, 3], bytes });
        }
        // Floats and signed integers have no white to count down from, and alpha is never inverted.
        if self.colour == Colour::MinIsWhite && matches!(host.dtype, DType::U8 | DType::U16 | DType::U32) {
            for pixel in host.bytes.chunks_exact_mut(self.channels * size) {
                pixel[..size].iter_mut().zip(highest.to_le_bytes()).for_each(|(byte, ones)| *byte ^= ones);
            }
        }
        if self.samples.bits < 8 {
            let scaled: [u8; 256] = std::array::from_fn(|value| ((value as u64 * 255 + highest / 2) / highest) as u8);
            host.bytes.iter_mut().for_each(|byte| *byte = scaled[usize::from(*byte)]);
        }
        Ok(host)
    }
}

/// The page the right way up. Orientations 5 to 8 store columns as rows.
fn oriented(host: Host, orientation: u64) -> Outcome<Host> {
    let flipped: &[isize] = match orientation {
        2 | 6 => &[1],
        3 | 7 => &[0, 1],
        4 | 8 => &[0],
        5 => &[],
        _ => return Ok(host),
    };
    let order = if orientation >= 5 { [1, 0, 2] } else { [0, 1, 2] };
    Ok(host.rearranged(|page| page.permute(&order[..page.shape().len()])?.flip(flipped))?)
}
