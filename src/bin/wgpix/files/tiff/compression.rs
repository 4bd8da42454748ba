//! Unpacks one strip or tile.

use std::io::Read;

use tiff::tags::Tag;
use weezl::{BitOrder, LzwStatus};
use zune_jpeg::{
    JpegDecoder,
    zune_core::{bytestream::ZCursor, colorspace::ColorSpace, options::DecoderOptions},
};

use super::tags::Tags;
use crate::Outcome;

#[derive(Clone, PartialEq)]
pub enum Compression {
    None,
    Lzw,
    Deflate,
    Zstandard,
    PackBits,
    Group4,
    /// `tables` is a JPEG with no image, whose segments every strip shares.
    Jpeg {
        tables: Vec<u8>,
        to_rgb: bool,
    },
}

impl Compression {
    pub fn of(tags: &mut Tags, is_ycbcr: bool) -> Outcome<Self> {
        let absent = match tags.number(Tag::Compression)?.unwrap_or(1) {
            1 => return Ok(Self::None),
            4 => return Ok(Self::Group4),
            5 => return Ok(Self::Lzw),
            7 => return Ok(Self::Jpeg { tables: tags.bytes(Tag::JPEGTables)?.unwrap_or_default(), to_rgb: is_ycbcr }),
            8 | 32946 => return Ok(Self::Deflate),
            32773 => return Ok(Self::PackBits),
            34926 | 50000 => return Ok(Self::Zstandard),
            2 | 32771 => "CCITT run-length",
            3 => "CCITT Group 3",
            6 => "old-style JPEG",
            9 | 10 | 34661 => "JBIG",
            32766 => "NeXT",
            32809 => "ThunderScan",
            32909 => "PixarLog",
            33003..=33005 | 34712 => "JPEG 2000",
            34676 | 34677 => "SGI LogLuv",
            34887 => "LERC",
            34892 => "DNG's lossy JPEG",
            34925 => "LZMA",
            34927 | 50001 => "WebP",
            34933 => "PNG",
            22610 | 34934 => "JPEG XR",
            50002 | 52546 => "JPEG XL",
            number => &format!("an unknown (number {number})"),
        };
        Err(format!("{absent} compression is not supported; save it with LZW, Deflate, Zstandard or none").into())
    }

    /// Whether a Predictor tag means anything beside it.
    pub fn takes_predictor(&self) -> bool {
        matches!(self, Self::Lzw | Self::Deflate | Self::Zstandard | Self::PackBits)
    }

    /// Fills `rows`, of `width` pixels and `row_bytes` each. What is packed beyond them is ignored.
    pub fn unpack(&self, mut packed: &[u8], rows: &mut [u8], width: usize, row_bytes: usize) -> Outcome<()> {
        let (name, unpacked) = match self {
            Self::None => ("uncompressed", fill(&mut packed, rows)),
            Self::Lzw => ("LZW", lzw(packed, rows)),
            Self::Deflate => ("Deflate", fill(flate2::bufread::ZlibDecoder::new(packed), rows)),
            Self::Zstandard => ("Zstandard", zstandard(packed, rows)),
            Self::PackBits => ("PackBits", pack_bits(packed, rows).ok_or_else(|| TOO_FEW.into())),
            Self::Group4 => {
                let width =
                    width.try_into().map_err(|_| "CCITT Group 4 rows of over 65,535 pixels are not supported")?;
                ("CCITT Group 4", group4(packed, rows, width, row_bytes))
            }
            Self::Jpeg { tables, to_rgb } => return jpeg(tables, *to_rgb, packed, rows, row_bytes),
        };
        unpacked.map_err(|error| format!("the file is damaged: in its {name} pixels, {error}").into())
    }
}

const TOO_FEW: &str = "a strip or tile ends early";

fn fill(mut source: impl Read, rows: &mut [u8]) -> Outcome<()> {
    Ok(source.read_exact(rows)?)
}

fn lzw(mut packed: &[u8], mut rows: &mut [u8]) -> Outcome<()> {
    use weezl::decode::Configuration;
    // Before TIFF 6, codes started at a byte's low bit. The first code, "clear", tells which.
    let is_old = matches!(packed, [0, second, ..] if second & 1 == 1);
    let configuration = if is_old {
        Configuration::new(BitOrder::Lsb, 8)
    } else {
        Configuration::with_tiff_size_switch(BitOrder::Msb, 8)
    };
    let mut decoder = configuration.with_yield_on_full_buffer(true).build();
    while !rows.is_empty() {
        let step = decoder.decode_bytes(packed, rows);
        (packed, rows) = (&packed[step.consumed_in..], &mut rows[step.consumed_out..]);
        if !rows.is_empty() && !matches!(step.status?, LzwStatus::Ok) {
            return Err(TOO_FEW.into());
        }
    }
    Ok(())
}

fn zstandard(packed: &[u8], rows: &mut [u8]) -> Outcome<()> {
    fill(ruzstd::decoding::StreamingDecoder::new(packed)?, rows)
}

/// Each run starts with a signed count: `n + 1` bytes follow, or one to repeat `1 - n` times.
fn pack_bits(mut packed: &[u8], mut rows: &mut [u8]) -> Option<()> {
    while !rows.is_empty() {
        let count = packed.split_off_first()?.cast_signed();
        if count == i8::MIN {
            continue;
        }
        let run = rows.split_off_mut(..rows.len().min(usize::from(count.unsigned_abs()) + 1))?;
        if count < 0 {
            run.fill(*packed.split_off_first()?)
        } else {
            run.copy_from_slice(packed.split_off(..run.len())?)
        }
    }
    Some(())
}

/// A black run sets its bits, whatever the photometric interpretation.
fn group4(packed: &[u8], rows: &mut [u8], width: u16, row_bytes: usize) -> Outcome<()> {
    use fax::decoder::{DecodeStatus, Group4Decoder, pels};
    let mut decoder = Group4Decoder::new(packed.iter().map(|&byte| std::io::Result::Ok(byte)), width)?;
    rows.fill(0);
    for row in rows.chunks_exact_mut(row_bytes) {
        // Some writers leave out the white rows at the end.
        if decoder.advance()? == DecodeStatus::End {
            break;
        }
        for (x, colour) in pels(decoder.transition(), width).enumerate() {
            row[x / 8] |= u8::from(colour == fax::Color::Black) << (7 - x % 8);
        }
    }
    Ok(())
}

fn jpeg(tables: &[u8], to_rgb: bool, packed: &[u8], rows: &mut [u8], row_bytes: usize) -> Outcome<()> {
    let whole = match (tables.strip_suffix(b"\xFF\xD9"), packed.strip_prefix(b"\xFF\xD8")) {
        (Some(tables), Some(image)) => [tables, image].concat(),
        _ => packed.to_vec(),
    };
    let explain = |error| format!("its JPEG pixels cannot be decoded: {error}");
    let most = u16::MAX.into();
    let options = DecoderOptions::default().set_max_width(most).set_max_height(most);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(whole), options);
    decoder.decode_headers().map_err(explain)?;
    // The directory says what the components mean. A JPEG on its own would be taken for YCbCr.
    let stored = decoder.input_colorspace().filter(|_| !to_rgb);
    decoder.set_options(options.jpeg_set_out_colorspace(stored.unwrap_or(ColorSpace::RGB)));
    match decoder.output_buffer_size().zip(decoder.dimensions()) {
        Some((bytes, (_, height))) if bytes >= rows.len() && bytes == height * row_bytes => {
            fill(&decoder.decode().map_err(explain)?[..], rows)
        }
        _ => Err("the file is damaged: a JPEG strip or tile is not of the size that its directory gives".into()),
    }
}
