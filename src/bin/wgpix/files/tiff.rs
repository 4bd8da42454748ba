//! TIFF files. Several pages are a stack, along a new first axis.

use std::io::{Cursor, Seek, Write};

use tiff::{
    ColorType,
    decoder::{Decoder, DecodingResult, Limits},
    encoder::{TiffEncoder, colortype::*},
    tags::Tag,
};
use wgpix::DType;

use super::{Host, MAX_DECODED_BYTES, check_claim, check_type, npy::narrowed};
use crate::Outcome;

/// Beyond what LZW and Deflate can reach, even on one-bit samples.
const BEST_RATIO: u64 = 1 << 15;

pub fn read(file: &[u8]) -> Outcome<Host> {
    let mut limits = Limits::default();
    (limits.decoding_buffer_size, limits.intermediate_buffer_size) =
        (MAX_DECODED_BYTES as usize, file.len().max(1 << 27));
    let explain = |error| format!("the file is truncated, damaged or of an unsupported kind: {error}");
    let mut decoder = Decoder::new(Cursor::new(file)).map_err(explain)?.with_limits(limits);
    let (mut stack, mut pages) = (None::<Host>, 0);
    loop {
        // Thumbnails are marked as reduced copies.
        let reduced =
            decoder.find_tag_unsigned::<u32>(Tag::NewSubfileType).map_err(explain)?.is_some_and(|kind| kind & 1 != 0);
        if !reduced || (stack.is_none() && !decoder.more_images()) {
            let so_far = stack.as_ref().map_or(0, |stack| stack.bytes.len() as u64);
            let ratio = if decoder.find_tag_unsigned(Tag::Compression).map_err(explain)?.unwrap_or(1u16) == 1 {
                8
            } else {
                BEST_RATIO
            };
            check_claim(
                so_far.saturating_add(decoder.image_buffer_layout().map_err(explain)?.complete_len as u64),
                file.len(),
                ratio,
            )?;
            let page = read_page(&mut decoder)
                .map_err(|error| error.downcast().map_or_else(|other| other, |error| explain(*error).into()))?;
            pages += 1;
            match &mut stack {
                None => stack = Some(page),
                Some(first) if (first.dtype, &first.shape) == (page.dtype, &page.shape) => {
                    first.bytes.extend(page.bytes)
                }
                Some(first) => {
                    let [one, other] = [&*first, &page].map(|page| format!("{} {:?}", page.dtype, page.shape));
                    return Err(
                        format!("the pages make no stack: the first is {one}, but page {pages} is {other}").into()
                    );
                }
            }
        }
        if !decoder.more_images() {
            break;
        }
        decoder.next_image().map_err(explain)?;
    }
    let mut stack = stack.ok_or("the file has no pages")?;
    if pages > 1 {
        stack.shape.insert(0, pages);
    }
    Ok(stack)
}

fn read_page(decoder: &mut Decoder<Cursor<&[u8]>>) -> Outcome<Host> {
    let ((width, height), color) = (decoder.dimensions()?, decoder.colortype()?);
    let (width, height, channels, bits) =
        (width as usize, height as usize, usize::from(color.num_samples()), usize::from(color.bit_depth()));
    let bilevel = matches!(color, ColorType::Gray(1 | 2 | 4));
    if !bilevel
        && (bits % 8 != 0
            || matches!(
                color,
                ColorType::Palette(_)
                    | ColorType::YCbCr(_)
                    | ColorType::CMYK(_)
                    | ColorType::CMYKA(_)
                    | ColorType::Lab(_)
            ))
    {
        return Err(format!("its pixels are {color:?}; save it as grey or RGB of 8, 16, 32 or 64 bits").into());
    }
    let mut samples = DecodingResult::U8(Vec::new());
    let planes = decoder.read_image_to_buffer(&mut samples)?.planes;
    let dtype = match samples {
        DecodingResult::U8(_) => DType::U8,
        DecodingResult::I8(_) => DType::I8,
        DecodingResult::U16(_) => DType::U16,
        DecodingResult::I16(_) => DType::I16,
        DecodingResult::U32(_) | DecodingResult::U64(_) => DType::U32,
        DecodingResult::I32(_) | DecodingResult::I64(_) => DType::I32,
        DecodingResult::F16(_) => DType::F16,
        DecodingResult::F32(_) => DType::F32,
        DecodingResult::F64(_) => DType::F64,
    };
    let buffer = samples.as_buffer(0);
    let bytes = if bilevel {
        let (row_bytes, highest) = ((width * bits).div_ceil(8).max(1), (1u8 << bits) - 1);
        let sample =
            |row: &[u8], x: usize| (row[x * bits / 8] >> (8 - bits - x * bits % 8) & highest) * (255 / highest);
        buffer.as_bytes().chunks_exact(row_bytes).flat_map(|row| (0..width).map(move |x| sample(row, x))).collect()
    } else if bits > 8 * dtype.size() {
        narrowed(buffer.as_bytes(), dtype)?
    } else {
        buffer.as_bytes().to_vec()
    };
    Ok(match channels {
        1 => Host { dtype, shape: vec![height, width], bytes },
        _ if planes > 1 => Host { dtype, shape: vec![channels, height, width], bytes }.permuted(&[1, 2, 0])?,
        _ => Host { dtype, shape: vec![height, width, channels], bytes },
    })
}

/// `[H, W]` and `[H, W, C]` with 1, 3 or 4 channels are one page; `[N, H, W]` and `[N, H, W, C]` are N.
pub fn write(writer: &mut (impl Write + Seek), host: &Host) -> Outcome<()> {
    use DType::*;
    let (height, width, channels) = match host.shape[..] {
        [height, width, channels @ (1 | 3 | 4)] | [_, height, width, channels @ (1 | 3 | 4)]
            if !host.bytes.is_empty() =>
        {
            (height, width, channels)
        }
        [height, width] | [_, height, width] if !host.bytes.is_empty() => (height, width, 1),
        _ => {
            return Err(format!(
                "TIFF holds pages of [height, width] with 1, 3 or 4 channels, not {:?}; write .npy",
                host.shape
            )
            .into());
        }
    };
    let types = [F32, F64, U8, U16, U32, I8, I16, I32];
    check_type(
        host,
        if channels == 1 { "TIFF" } else { "a colour TIFF" },
        &types[..if channels == 1 { 8 } else { 5 }],
    )?;
    let mut encoder = TiffEncoder::new(writer)?;
    for page in host.bytes.chunks(height * width * channels * host.dtype.size()) {
        macro_rules! write_as {
            ($($pattern:pat => $color:ty),*) => {
                match (host.dtype, channels) {
                    $($pattern => encoder.write_image::<$color>(width.try_into()?, height.try_into()?, &bytemuck::pod_collect_to_vec(page))?,)*
                }
            };
        }
        write_as!(
            (U8, 1) => Gray8, (U16, 1) => Gray16, (U32, 1) => Gray32, (F32, 1) => Gray32Float, (F64, 1) => Gray64Float,
            (I8, _) => GrayI8, (I16, _) => GrayI16, (I32, _) => GrayI32,
            (U8, 3) => RGB8, (U16, 3) => RGB16, (U32, 3) => RGB32, (F32, 3) => RGB32Float, (F64, 3) => RGB64Float,
            (U8, _) => RGBA8, (U16, _) => RGBA16, (U32, _) => RGBA32, (F32, _) => RGBA32Float, _ => RGBA64Float
        );
    }
    Ok(())
}
