//! The values of one directory, with the tiff crate's errors put in words.

use std::io::Cursor;

use tiff::{
    Directory, TiffError, TiffFormatError, TiffUnsupportedError,
    decoder::{Decoder, IfdDecoder},
    tags::{ByteOrder, Tag},
};

use crate::Outcome;

pub struct Tags<'a> {
    values: IfdDecoder<'a>,
    file_bytes: usize,
    pub is_big_endian: bool,
}

impl<'a> Tags<'a> {
    pub fn new(decoder: &'a mut Decoder<Cursor<&[u8]>>, directory: &'a Directory) -> Self {
        let (file_bytes, is_big_endian) =
            (decoder.inner().get_ref().len(), decoder.byte_order() == ByteOrder::BigEndian);
        Self { values: decoder.read_directory_tags(directory), file_bytes, is_big_endian }
    }

    /// How many values a tag has.
    pub fn count(&self, tag: Tag) -> Option<u64> {
        self.values.find_entry(tag).map(|entry| entry.count())
    }

    /// A tag's whole numbers; none if it is absent.
    pub fn numbers(&mut self, tag: Tag) -> Outcome<Vec<u64>> {
        Ok(self.values.find_tag_unsigned_vec(tag).map_err(explain)?.unwrap_or_default())
    }

    pub fn number(&mut self, tag: Tag) -> Outcome<Option<u64>> {
        Ok(self.numbers(tag)?.first().copied())
    }

    /// A count of pixels or samples.
    pub fn extent(&mut self, tag: Tag, default: Option<usize>) -> Outcome<usize> {
        let extent = self.number(tag)?.map(|number| u32::try_from(number).unwrap_or(u32::MAX) as usize).or(default);
        extent.filter(|&extent| extent > 0).ok_or_else(|| format!("the file is damaged: it gives no {tag:?}").into())
    }

    pub fn bytes(&mut self, tag: Tag) -> Outcome<Option<Vec<u8>>> {
        let Some(count) = self.count(tag) else { return Ok(None) };
        let mut bytes = vec![0; count.min(self.file_bytes as u64) as usize];
        self.values.find_tag_bytes(tag, &mut bytes, 0).map_err(explain)?;
        Ok(Some(bytes))
    }

    /// A tag's text, which programs write in any encoding; empty if it is absent.
    pub fn text(&mut self, tag: Tag) -> Outcome<String> {
        Ok(String::from_utf8_lossy(&self.bytes(tag)?.unwrap_or_default()).trim_end_matches('\0').to_owned())
    }
}

/// The crate reports some features that it lacks as faults of the file.
pub fn explain(error: TiffError) -> String {
    use {TiffError::*, TiffFormatError::*, TiffUnsupportedError::*};
    match error {
        IoError(_) => "the file is truncated: a directory lies beyond its end".to_owned(),
        LimitsExceeded => "a tag has too many values to read".to_owned(),
        UnsupportedError(UnknownInterpretation) => {
            "its PhotometricInterpretation is missing, or is one of raw sensor data or LogLuv, which are not supported"
                .to_owned()
        }
        UnsupportedError(InconsistentBitsPerSample(bits)) => mixed_samples("BitsPerSample", &bits),
        UnsupportedError(UnsupportedSampleFormat(formats)) => mixed_samples("SampleFormat", &formats),
        UnsupportedError(feature) => feature.to_string(),
        FormatError(UnknownPredictor(number)) => unknown_predictor(number.into()),
        FormatError(InconsistentSizesEncountered) => NOT_FLAT.to_owned(),
        other => format!("the file is damaged: {other}"),
    }
}

pub const NOT_FLAT: &str =
    "its strips or tiles are not those of one flat image, and volumes with an ImageDepth tag are not supported";

pub fn mixed_samples(tag: &str, values: &[impl std::fmt::Debug]) -> String {
    format!("samples that differ in their {tag}, {values:?}, are not supported")
}

pub fn unknown_predictor(number: u64) -> String {
    format!("of the predictors, the horizontal and the floating-point one are supported, but not number {number}")
}
