//! Writes uncompressed pages, of one strip each.

use std::io::{Seek, Write};

use tiff::{
    TiffResult,
    encoder::{DirectoryEncoder, Rational, TiffEncoder, TiffKind},
    tags::{ExtraSamples, PhotometricInterpretation, ResolutionUnit, SampleFormat, Tag, Type},
};
use wgpix::DType;

use crate::{
    Outcome,
    files::{Host, Settings},
};

/// More than the directory of one page takes, without a profile.
const DIRECTORY_BYTES: usize = 512;

/// `[H, W]` and `[H, W, C]` with 1 to 4 channels are one page; `[N, H, W]` and `[N, H, W, C]` are N.
fn page_shape(shape: &[usize]) -> Option<[usize; 3]> {
    match *shape {
        _ if shape.contains(&0) => None,
        [height, width, channels @ 1..=4] | [_, height, width, channels @ 1..=4] => Some([height, width, channels]),
        [height, width] | [_, height, width] => Some([height, width, 1]),
        _ => None,
    }
}

pub fn write(writer: impl Write + Seek, host: &Host, settings: &Settings) -> Outcome<()> {
    let shape = page_shape(&host.shape).ok_or_else(|| {
        format!("TIFF holds pages of [height, width] with 1 to 4 channels, not {:?}; write .npy", host.shape)
    })?;
    let profile = settings.profile_for(shape[2]);
    let pages = host.bytes.chunks(shape.iter().product::<usize>() * host.dtype.size());
    let file_bytes = host.bytes.len() + pages.len() * (DIRECTORY_BYTES + profile.map_or(0, <[u8]>::len));
    let form = Form { dtype: host.dtype, shape, profile };
    if u32::try_from(file_bytes).is_ok() {
        form.write_pages(TiffEncoder::new(writer)?, pages)?;
    } else {
        form.write_pages(TiffEncoder::new_big(writer)?, pages)?;
    }
    Ok(())
}

/// What the pages have in common.
struct Form<'a> {
    dtype: DType,
    shape: [usize; 3],
    profile: Option<&'a [u8]>,
}

impl Form<'_> {
    fn write_pages<'a, K: TiffKind>(
        &self,
        mut encoder: TiffEncoder<impl Write + Seek, K>,
        pages: impl Iterator<Item = &'a [u8]>,
    ) -> TiffResult<()> {
        for page in pages {
            let mut directory = encoder.image_directory()?;
            let offset = write_aligned(&mut directory, page)?;
            directory.write_tag(Tag::StripOffsets, K::convert_offset(offset)?)?;
            directory.write_tag(Tag::StripByteCounts, K::convert_offset(page.len() as u64)?)?;
            self.describe(&mut directory)?;
            directory.finish()?;
        }
        Ok(())
    }

    fn describe(&self, directory: &mut DirectoryEncoder<impl Write + Seek, impl TiffKind>) -> TiffResult<()> {
        let [height, width, channels] = self.shape;
        let format = match self.dtype {
            DType::U8 | DType::U16 | DType::U32 => SampleFormat::Uint,
            dtype if dtype.is_float() => SampleFormat::IEEEFP,
            _ => SampleFormat::Int,
        };
        let colour = if channels < 3 { PhotometricInterpretation::BlackIsZero } else { PhotometricInterpretation::RGB };
        directory.write_tag(Tag::ImageWidth, u32::try_from(width)?)?;
        directory.write_tag(Tag::ImageLength, u32::try_from(height)?)?;
        directory.write_tag(Tag::RowsPerStrip, u32::try_from(height)?)?;
        directory.write_tag(Tag::SamplesPerPixel, channels as u16)?;
        directory.write_tag(Tag::BitsPerSample, &vec![8 * self.dtype.size() as u16; channels][..])?;
        directory.write_tag(Tag::SampleFormat, &vec![format.to_u16(); channels][..])?;
        directory.write_tag(Tag::PhotometricInterpretation, colour.to_u16())?;
        directory.write_tag(Tag::Compression, tiff::tags::CompressionMethod::None.to_u16())?;
        directory.write_tag(Tag::XResolution, Rational { n: 1, d: 1 })?;
        directory.write_tag(Tag::YResolution, Rational { n: 1, d: 1 })?;
        directory.write_tag(Tag::ResolutionUnit, ResolutionUnit::None.to_u16())?;
        if matches!(channels, 2 | 4) {
            directory.write_tag(Tag::ExtraSamples, ExtraSamples::UnassociatedAlpha.to_u16())?;
        }
        if let Some(profile) = self.profile {
            let entry = directory.write_entry_bytes(Type::UNDEFINED, profile)?;
            directory.extend_from(&[(Tag::IccProfile, entry)].into_iter().collect());
            directory.write_data(&[0u8][..profile.len() % 2])?;
        }
        Ok(())
    }
}

/// Writes bytes, and returns their offset. What follows them has to start at an even one.
fn write_aligned(directory: &mut DirectoryEncoder<impl Write + Seek, impl TiffKind>, bytes: &[u8]) -> TiffResult<u64> {
    let offset = directory.write_data(bytes)?;
    directory.write_data(&[0u8][..bytes.len() % 2])?;
    Ok(offset)
}
