//! Reads and writes arrays as files. An input's format comes from its contents, not its name.

pub mod destination;
mod npy;
mod panics;
mod picture;
mod stack;
pub mod temporary;
mod tiff;
pub mod video;

use std::{
    borrow::Cow,
    fs,
    io::{self, Cursor, Read},
    path::Path,
};

use clap::ValueEnum;

use wgpix::{Array, DType, Engine};

use self::{
    panics::without_panic,
    video::{Header, Layout, Reader, Source, Y4mWriter},
};
use crate::{Failure, Outcome, is_closed_pipe, say};

/// The most bytes that a compressed file may decode to.
const MAX_DECODED_BYTES: u64 = 8 << 30;

pub const NO_ARRAY: &str = "the result is not an array, so it cannot go to a file; leave out -o to print it";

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

/// Whether a path stands for stdin or stdout.
pub fn is_standard(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub enum Loaded {
    Still(Contents),
    Stream(Box<Reader>),
}

pub fn cannot_read(path: &Path, error: Failure) -> Failure {
    format!("cannot read {}: {error}", if is_standard(path) { "stdin".as_ref() } else { path }.display()).into()
}

pub fn cannot_write(path: &Path, error: Failure) -> Failure {
    if is_standard(path) && is_closed_pipe(&error) {
        return error;
    }
    format!("cannot write {}: {error}", if is_standard(path) { "stdout".as_ref() } else { path }.display()).into()
}

/// With `as_rgb`, a picture gets three channels whatever it has. With `raw`, the bytes are frames of that layout.
pub fn load(path: &Path, as_rgb: bool, raw: Option<&Layout>) -> Outcome<Loaded> {
    let read = || -> Outcome<Loaded> {
        let mut source: Source =
            if is_standard(path) { Box::new(io::stdin()) } else { Box::new(fs::File::open(path)?) };
        if let Some(layout) = raw {
            return Ok(Loaded::Stream(Box::new(Reader::raw(source, layout.clone()))));
        }
        let mut bytes = Vec::new();
        source.by_ref().take(video::SIGNATURE.len() as u64).read_to_end(&mut bytes)?;
        if bytes == video::SIGNATURE {
            return Ok(Loaded::Stream(Box::new(Reader::y4m(Box::new(Cursor::new(bytes).chain(source)))?)));
        }
        source.read_to_end(&mut bytes)?;
        // A file may have a second picture after its own, as those of many cameras do.
        if (is_standard(path) || !path.is_file()) && has_two_images(&bytes) {
            return Err("it has more than one image; send frames as Y4M (ffmpeg -f yuv4mpegpipe), or with --raw".into());
        }
        let contents = without_panic(|| decode(bytes.into()))?;
        if let Some(note) = &contents.note {
            say(format_args!("note: {}: {note}", path.display()));
        }
        Ok(Loaded::Still(if as_rgb { contents.into_rgb()? } else { contents }))
    };
    read().map_err(|error| cannot_read(path, error))
}

/// Whether some bytes can be cut into two parts that each decode. Decoders do not tell where they stopped.
fn has_two_images(bytes: &[u8]) -> bool {
    let has_signature = |rest: &[u8]| {
        matches!(
            rest,
            [0x93, b'N', b'U', b'M', ..]
                | [b'I', b'I', 42 | 43, 0, ..]
                | [b'M', b'M', 0, 42 | 43, ..]
                | [0x89, b'P', b'N', b'G', ..]
                | [0xFF, 0xD8, 0xFF, ..]
                | [b'R', b'I', b'F', b'F', ..]
                | [b'G', b'I', b'F', b'8', ..]
                | [b'B', b'M', _, _, _, _, 0, 0, 0, 0, ..]
                | [b'P', b'1'..=b'7', b' ' | b'\n' | b'\r', ..]
        )
    };
    let decodes = |part: &[u8]| without_panic(|| decode(part.into())).is_ok();
    (1..bytes.len())
        .map(|cut| bytes.split_at(cut))
        .any(|(first, rest)| has_signature(rest) && decodes(rest) && decodes(first))
}

fn decode(bytes: Cow<[u8]>) -> Outcome<Contents> {
    match bytes[..] {
        [0x93, b'N', b'U', b'M', b'P', b'Y', ..] => {
            Ok(Contents { host: npy::read(bytes.into_owned())?, channels: None, profile: None, note: None })
        }
        [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..] => tiff::read(&bytes),
        [] => Err("the file is empty".into()),
        _ => match image::guess_format(&bytes).ok().filter(image::ImageFormat::reading_enabled) {
            Some(format) => picture::read(&bytes, format),
            None => Err("it is not a .npy, PNG, JPEG, TIFF, WebP, BMP, GIF, PNM or Y4M file".into()),
        },
    }
}

/// An output's format.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    Npy,
    Raw,
    Png,
    #[value(name = "jpg")]
    Jpeg,
    #[value(name = "tif")]
    Tiff,
    Y4m,
    Y4mMono,
    #[value(name = "y4m-420")]
    Y4m420,
}

impl Format {
    pub fn of(path: &Path) -> Outcome<Self> {
        Ok(match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("npy") => Self::Npy,
            Some("raw") => Self::Raw,
            Some("png") => Self::Png,
            Some("jpg" | "jpeg") => Self::Jpeg,
            Some("tif" | "tiff") => Self::Tiff,
            Some("y4m") => Self::Y4m,
            _ => {
                return Err(format!("cannot write {}: use .npy, .png, .jpg, .tif, .y4m or .raw", path.display()).into());
            }
        })
    }

    pub fn holds_frames(self) -> bool {
        matches!(self, Self::Raw | Self::Y4m | Self::Y4mMono | Self::Y4m420)
    }

    /// Whether its frames are I420, given whether a result seems to be.
    pub fn is_i420(self, seems: bool) -> bool {
        self == Self::Y4m420 || (self == Self::Y4m && seems)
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
    pub format: Format,
    pub seems_i420: bool,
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
    let format = settings.format;
    let written = destination::write(path, |mut sink| match format {
        Format::Npy => npy::write(&mut sink, host),
        Format::Raw => Ok(sink.write_all(&host.bytes)?),
        Format::Png | Format::Jpeg => picture::write(&mut sink, host, format, settings),
        Format::Tiff => tiff::write(&mut sink, host, settings),
        Format::Y4m | Format::Y4mMono | Format::Y4m420 => {
            Y4mWriter::new(sink, host, format.is_i420(settings.seems_i420), &Header::default())?.write(host)
        }
    });
    written.map_err(|error| cannot_write(path, error))
}
