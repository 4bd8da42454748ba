//! Reads and writes arrays as files. An input's format comes from its contents, not its name.

pub mod destination;
mod npy;
mod panics;
mod picture;
mod stack;
pub mod temporary;
mod tiff;

use std::{fs, path::Path};

use wgpix::{Array, DType, Engine};

use self::panics::without_panic;
use crate::{Outcome, say};

/// The most bytes that a compressed file may decode to.
const MAX_DECODED_BYTES: u64 = 8 << 30;

/// Packed, little-endian elements on the host.
pub struct Host {
    pub dtype: DType,
    pub shape: Vec<usize>,
    pub bytes: Vec<u8>,
}

impl Host {
    pub fn of(array: &Array) -> wgpix::Result<Self> {
        Ok(Self { dtype: array.dtype(), shape: array.shape().to_vec(), bytes: array.to_bytes()? })
    }

    pub fn upload(&self, engine: &Engine) -> wgpix::Result<Array> {
        engine.upload_bytes(&self.bytes, &self.shape, self.dtype)
    }

    /// Packs a view of the elements.
    fn rearranged(&self, view: impl FnOnce(&Array) -> wgpix::Result<Array>) -> wgpix::Result<Self> {
        Self::of(&view(&self.upload(&Engine::cpu())?)?)
    }
}

/// What a file holds.
pub struct Contents {
    pub host: Host,
    /// The channels of a pixel, if it is a picture.
    channels: Option<usize>,
    /// Its ICC profile.
    profile: Option<Vec<u8>>,
    /// What the user should know of how it was read.
    note: Option<String>,
}

impl Contents {
    /// The same picture in RGB: grey is repeated, and alpha and further bands are dropped.
    fn into_rgb(self) -> Outcome<Self> {
        let Some(channels) = self.channels.filter(|&channels| channels != 3) else { return Ok(self) };
        let Host { dtype, mut shape, bytes: pixels } = self.host;
        shape.truncate(shape.len() - usize::from(channels > 1));
        shape.push(3);
        let size = dtype.size();
        let mut bytes = allocate(&[shape.iter().product(), size])?;
        for (rgb, pixel) in bytes.chunks_exact_mut(3 * size).zip(pixels.chunks_exact(channels * size)) {
            if channels < 3 {
                rgb.chunks_exact_mut(size).for_each(|colour| colour.copy_from_slice(&pixel[..size]));
            } else {
                rgb.copy_from_slice(&pixel[..3 * size]);
            }
        }
        Ok(Self { host: Host { dtype, shape, bytes }, channels: Some(3), ..self })
    }

    /// Its profile, if that describes a picture with this many channels too.
    fn profile_for(&self, channels: usize) -> Option<&[u8]> {
        // CMYK is read as RGB, and so is grey on request. A profile's header names its colour space.
        let is_outdated = |profile: &&[u8]| match profile.get(16..20) {
            Some(b"GRAY") => channels > 2,
            space => space == Some(b"CMYK"),
        };
        self.profile.as_deref().filter(|profile| self.channels == Some(channels) && !is_outdated(profile))
    }
}

fn check_size(claimed: u64) -> Outcome<()> {
    if claimed > MAX_DECODED_BYTES {
        return Err(format!("the header claims {claimed} bytes of pixels; the limit is {MAX_DECODED_BYTES}").into());
    }
    Ok(())
}

/// As many zeros as the product of some factors.
fn allocate(factors: &[usize]) -> Outcome<Vec<u8>> {
    let bytes = factors.iter().fold(1, |bytes: usize, &factor| bytes.saturating_mul(factor));
    check_size(bytes as u64)?;
    bytemuck::allocation::try_zeroed_vec(bytes).map_err(|()| format!("there is no memory for its {bytes} bytes").into())
}

/// With `as_rgb`, a picture gets three channels whatever it has.
pub fn load(path: &Path, as_rgb: bool) -> Outcome<Contents> {
    let read = || -> Outcome<Contents> {
        let bytes = fs::read(path)?;
        let contents = without_panic(|| decode(bytes))?;
        if as_rgb { contents.into_rgb() } else { Ok(contents) }
    };
    let contents = read().map_err(|error| format!("cannot read {}: {error}", path.display()))?;
    if let Some(note) = &contents.note {
        say(format_args!("note: {}: {note}", path.display()));
    }
    Ok(contents)
}

fn decode(bytes: Vec<u8>) -> Outcome<Contents> {
    match bytes[..] {
        [0x93, b'N', b'U', b'M', b'P', b'Y', ..] => {
            Ok(Contents { host: npy::read(bytes)?, channels: None, profile: None, note: None })
        }
        [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..] => tiff::read(&bytes),
        [] => Err("the file is empty".into()),
        _ => match image::guess_format(&bytes).ok().filter(image::ImageFormat::reading_enabled) {
            Some(format) => picture::read(&bytes, format),
            None => Err("it is not a .npy, PNG, JPEG, TIFF, WebP, BMP, GIF or PNM file".into()),
        },
    }
}

/// A format that an output's extension names.
#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Npy,
    Raw,
    Png,
    Jpeg,
    Tiff,
}

impl Format {
    pub fn of(path: &Path) -> Outcome<Self> {
        Ok(match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("npy") => Self::Npy,
            Some("raw") => Self::Raw,
            Some("png") => Self::Png,
            Some("jpg" | "jpeg") => Self::Jpeg,
            Some("tif" | "tiff") => Self::Tiff,
            _ => return Err(format!("cannot write {}: use .npy, .png, .jpg, .tif or .raw", path.display()).into()),
        })
    }
}

/// Refuses a type that a format lacks, with the call that would mend it.
fn check_type(host: &Host, format: &str, allowed: &[DType]) -> Outcome<()> {
    let (dtype, nearest) = (host.dtype, allowed[0]);
    if allowed.contains(&dtype) {
        return Ok(());
    }
    let scaled = match (dtype, nearest) {
        (DType::U16, DType::U8) => ", or convert(x, \"u8\", alpha=1/257) to scale it",
        (_, DType::U8) if dtype.is_float() => ", or convert(x, \"u8\", alpha=255) if it runs from 0 to 1",
        _ => "",
    };
    Err(format!(
        "{format} cannot hold {dtype}; write .npy, or make the result x fit with convert(x, \"{nearest}\"){scaled}"
    )
    .into())
}

/// How pictures are written.
pub struct Settings<'a> {
    pub jpeg_quality: u8,
    /// The file whose ICC profile to carry over.
    pub source: Option<&'a Contents>,
}

impl Settings<'_> {
    fn profile_for(&self, channels: usize) -> Option<&[u8]> {
        self.source?.profile_for(channels)
    }
}

pub fn save(path: &Path, host: &Host, settings: &Settings) -> Outcome<()> {
    let format = Format::of(path)?;
    let written = destination::write(path, |mut sink| match format {
        Format::Npy => npy::write(&mut sink, host),
        Format::Raw => Ok(sink.write_all(&host.bytes)?),
        Format::Png | Format::Jpeg => picture::write(&mut sink, host, format, settings),
        Format::Tiff => tiff::write(&mut sink, host, settings),
    });
    written.map_err(|error| format!("cannot write {}: {error}", path.display()).into())
}
