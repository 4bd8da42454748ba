//! The formats of the image crate. An animation is a stack of frames, along a new first axis.

use std::io::{Cursor, Write};

use image::{
    AnimationDecoder, DynamicImage, ExtendedColorType, Frames, ImageDecoder, ImageEncoder, ImageError, ImageFormat,
    ImageReader,
    codecs::{
        gif::GifDecoder,
        jpeg::JpegEncoder,
        png::{PngDecoder, PngEncoder},
        webp::WebPDecoder,
    },
};
use wgpix::{DType, Engine};

use super::{Contents, Format, Host, Settings, check_size, check_type, stack::Stack};
use crate::Outcome;

/// Deflate reaches 1,032 to 1, and one bit can expand to four channels.
const BEST_RATIO: u64 = 1032 * 32;

/// Whether a JPEG's segments run to its end marker. The decoder would fill in what is missing.
fn jpeg_is_whole(file: &[u8]) -> bool {
    let mut rest = &file[2..];
    loop {
        rest = match *rest {
            [0xFF, 0xD9, ..] => return true,
            [0xFF, 0xC0..=0xCF | 0xDA..=0xFE, high, low, ..] => {
                rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default()
            }
            [_, ..] => &rest[1..],
            [] => return false,
        };
    }
}

fn explain(error: ImageError) -> String {
    match error {
        ImageError::Unsupported(_) | ImageError::Limits(_) => error.to_string(),
        _ => format!("the file is truncated or damaged: {error}"),
    }
}

/// Refuses a header that claims more than the file could hold. The other formats can give any
/// number of like pixels in a few bytes.
fn check_claim(claimed: u64, file_bytes: usize, format: ImageFormat) -> Outcome<()> {
    check_size(claimed)?;
    let is_bounded = matches!(format, ImageFormat::Png | ImageFormat::Jpeg | ImageFormat::Pnm);
    if is_bounded && claimed > (file_bytes as u64).saturating_mul(BEST_RATIO) {
        return Err(format!(
            "the file is truncated: its {file_bytes} bytes cannot hold the {claimed} that its header claims"
        )
        .into());
    }
    Ok(())
}

pub fn read(file: &[u8], format: ImageFormat) -> Outcome<Contents> {
    if format == ImageFormat::Jpeg && !jpeg_is_whole(file) {
        return Err("the file is truncated: the JPEG has no end marker".into());
    }
    let mut decoder = ImageReader::with_format(Cursor::new(file), format).into_decoder().map_err(explain)?;
    check_claim(decoder.total_bytes(), file.len(), format)?;
    // A broken profile leaves the pixels as good as they are.
    let (orientation, profile) = (decoder.orientation().map_err(explain)?, decoder.icc_profile().unwrap_or_default());

    let mut stack = Stack::default();
    let mut push = |mut image: DynamicImage| {
        image.apply_orientation(orientation);
        stack.push(Host::of(&Engine::cpu().upload_image(&image)?)?)
    };
    let frames = frames_of(file, format).map_err(explain)?;
    let has_frames = frames.is_some();
    match frames {
        Some(mut frames) => frames.try_for_each(|frame| push(frame.map_err(explain)?.into_buffer().into()))?,
        None => push(DynamicImage::from_decoder(decoder).map_err(explain)?)?,
    }
    let (host, channels) = stack.finish()?;
    let is_animated_png = format == ImageFormat::Png && PngDecoder::new(Cursor::new(file))?.is_apng()?;
    let note = is_animated_png.then(|| "only the first image of this animated PNG is read".to_owned());
    // Frames come as RGBA even where the file has no transparency.
    let is_opaque = has_frames && host.bytes.chunks(4).all(|pixel| pixel[3] == u8::MAX);
    let contents = Contents { host, channels: Some(channels), profile, note };
    if is_opaque { contents.into_rgb() } else { Ok(contents) }
}

/// The frames of any GIF, and of an animated WebP.
fn frames_of(file: &[u8], format: ImageFormat) -> Result<Option<Frames<'_>>, ImageError> {
    Ok(match format {
        ImageFormat::Gif => Some(GifDecoder::new(Cursor::new(file))?.into_frames()),
        ImageFormat::WebP => {
            Some(WebPDecoder::new(Cursor::new(file))?).filter(WebPDecoder::has_animation).map(WebPDecoder::into_frames)
        }
        _ => None,
    })
}

pub fn write(writer: &mut impl Write, host: &Host, format: Format, settings: &Settings) -> Outcome<()> {
    use ExtendedColorType::*;
    let (name, types, channel_counts): (_, &[_], &[_]) = match format {
        Format::Png => ("PNG", &[DType::U8, DType::U16], &[1, 2, 3, 4]),
        _ => ("JPEG", &[DType::U8], &[1, 3]),
    };
    check_type(host, name, types)?;
    let (height, width, channels) = match host.shape[..] {
        [height @ (1..), width @ (1..)] => (height, width, 1),
        [height @ (1..), width @ (1..), channels] if channel_counts.contains(&channels) => (height, width, channels),
        _ => {
            let remedy = if host.shape.get(2) == Some(&4) { "drop alpha with x[..., :3]" } else { "write .npy" };
            return Err(format!(
                "{name} holds [height, width] with {channel_counts:?} channels, not {:?}; {remedy}",
                host.shape
            )
            .into());
        }
    };
    let color = [[L8, La8, Rgb8, Rgba8], [L16, La16, Rgb16, Rgba16]][host.dtype.size() - 1][channels - 1];
    let (size, profile) = ((u32::try_from(width)?, u32::try_from(height)?), settings.profile_for(channels));
    match format {
        Format::Png => encode(PngEncoder::new(writer), &host.bytes, size, color, profile),
        _ => encode(JpegEncoder::new_with_quality(writer, settings.jpeg_quality), &host.bytes, size, color, profile),
    }
}

fn encode(
    mut encoder: impl ImageEncoder,
    bytes: &[u8],
    (width, height): (u32, u32),
    color: ExtendedColorType,
    profile: Option<&[u8]>,
) -> Outcome<()> {
    if let Some(profile) = profile {
        encoder.set_icc_profile(profile.to_vec())?;
    }
    Ok(encoder.write_image(bytes, width, height, color)?)
}
