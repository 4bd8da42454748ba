//! Streams of frames: Y4M, and bare bytes of a stated shape.

use std::{
    io::{self, BufRead, BufReader, Read, Write},
    panic::AssertUnwindSafe,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use wgpix::DType;
use y4m::{Colorspace, Ratio};

use super::{Host, allocate, check_type, without_panic};
use crate::{Failure, Outcome};

pub const SIGNATURE: &[u8] = b"YUV4MPEG2";
const RANGE_TAG: &[u8] = b"COLORRANGE=";

pub type Source = Box<dyn Read + Send>;

/// The shape and the type of each frame.
#[derive(Clone)]
pub struct Layout {
    pub shape: Vec<usize>,
    pub dtype: DType,
}

/// What an output takes over from an input.
#[derive(Clone)]
pub struct Header {
    rate: Ratio,
    pixel_aspect: Ratio,
    /// That of 4:2:0, which tells where its colours lie; `None` for grey.
    siting: Option<Colorspace>,
    range: Option<Vec<u8>>,
}

impl Default for Header {
    fn default() -> Self {
        Self { rate: Ratio::new(25, 1), pixel_aspect: Ratio::new(1, 1), siting: None, range: None }
    }
}

/// Tells whether any byte has come since its flag was cleared. The decoder has one error for an end between two frames and
/// for one within a frame.
struct Watched(BufReader<Source>, Arc<AtomicBool>);

impl Read for Watched {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.0.read(bytes).inspect(|&len| _ = self.1.fetch_or(len > 0, Relaxed))
    }
}

enum Frames {
    Y4m(y4m::Decoder<Watched>, Arc<AtomicBool>),
    Raw(BufReader<Source>),
}

pub struct Reader {
    frames: Frames,
    layout: Layout,
    /// That of Y4M.
    pub header: Option<Header>,
    /// The whole frames so far.
    count: usize,
}

impl Reader {
    pub fn raw(source: Source, layout: Layout) -> Self {
        Self { frames: Frames::Raw(BufReader::new(source)), layout, header: None, count: 0 }
    }

    pub fn y4m(source: Source) -> Outcome<Self> {
        const REMEDY: &str = "only 8 bits of 4:2:0 or of grey can be read; give ffmpeg -pix_fmt yuv420p";
        let has_begun = Arc::new(AtomicBool::new(false));
        let explain = |error| match error {
            y4m::Error::UnknownColorspace => Failure::from(REMEDY),
            error => format!("its Y4M header is truncated or damaged: {error}").into(),
        };
        let source = AssertUnwindSafe(Watched(BufReader::new(source), has_begun.clone()));
        let decoder = without_panic(|| y4m::decode({ source }.0).map_err(explain))?;
        let (height, width) = (decoder.get_height(), decoder.get_width());
        let siting = match decoder.get_colorspace() {
            Colorspace::Cmono => None,
            own @ (Colorspace::C420 | Colorspace::C420jpeg | Colorspace::C420paldv | Colorspace::C420mpeg2) => {
                Some(own)
            }
            other => return Err(format!("its frames are {other:?}, but {REMEDY}").into()),
        };
        if siting.is_some() && (height % 2, width % 2) != (0, 0) {
            return Err(format!("a frame of 4:2:0 needs even sides, not {height} × {width}; crop it first").into());
        }
        let tags = decoder.get_raw_params().split(|&byte| byte == b' ').filter_map(|tag| tag.strip_prefix(b"X"));
        let range = tags.into_iter().find(|tag| tag.starts_with(RANGE_TAG)).map(Vec::from);
        let header = Header { rate: decoder.get_framerate(), pixel_aspect: decoder.get_pixel_aspect(), siting, range };
        let rows = if siting.is_some() { height.saturating_add(height / 2) } else { height };
        let layout = Layout { shape: vec![rows, width], dtype: DType::U8 };
        Ok(Self { frames: Frames::Y4m(decoder, has_begun), layout, header: Some(header), count: 0 })
    }

    pub fn is_i420(&self) -> bool {
        self.header.as_ref().is_some_and(|header| header.siting.is_some())
    }

    /// `None` at the end.
    pub fn next(&mut self) -> Outcome<Option<Host>> {
        let (Layout { shape, dtype }, number) = (self.layout.clone(), self.count);
        let mut bytes = allocate(&[&shape[..], &[dtype.size()]].concat())?;
        let is_cut = || Failure::from(format!("it ends inside frame {number}, after {number} whole frames"));
        match &mut self.frames {
            Frames::Raw(source) => {
                if source.fill_buf()?.is_empty() {
                    return Ok(None);
                }
                let explain = |error: io::Error| {
                    if error.kind() == io::ErrorKind::UnexpectedEof { is_cut() } else { error.into() }
                };
                source.read_exact(&mut bytes).map_err(explain)?;
            }
            Frames::Y4m(decoder, has_begun) => {
                has_begun.store(false, Relaxed);
                let frame = match decoder.read_frame() {
                    Ok(frame) => frame,
                    Err(y4m::Error::EOF) => return if has_begun.load(Relaxed) { Err(is_cut()) } else { Ok(None) },
                    Err(y4m::Error::IoError(error)) => return Err(error.into()),
                    Err(_) => {
                        return Err(
                            format!("frame {number} has no marker: it is damaged, or starts another stream").into()
                        );
                    }
                };
                bytes.clear();
                [frame.get_y_plane(), frame.get_u_plane(), frame.get_v_plane()]
                    .iter()
                    .for_each(|plane| bytes.extend_from_slice(plane));
            }
        }
        self.count += 1;
        Ok(Some(Host { dtype, shape, bytes }))
    }
}

/// Writes frames that are all like the first.
pub struct Y4mWriter<W: Write> {
    encoder: y4m::Encoder<W>,
    /// The bytes of the first plane.
    luma: usize,
}

impl<W: Write> Y4mWriter<W> {
    pub fn new(writer: W, first: &Host, is_i420: bool, header: &Header) -> Outcome<Self> {
        check_type(first, "Y4M", &[DType::U8])?;
        let (height, width) = match (&first.shape[..], is_i420) {
            (&([rows @ (1..), width @ (1..)] | [rows @ (1..), width @ (1..), 1]), false) => (rows, width),
            (&[rows @ (1..), width @ (1..)], true) if rows % 3 == 0 && width % 2 == 0 => (rows / 3 * 2, width),
            (shape, _) => {
                let remedy = r#"for a picture x, end with convert_color(x, "rgb", "i420")"#;
                return Err(format!("Y4M holds grey or I420 frames, and {shape:?} is no such frame; {remedy}").into());
            }
        };
        let colours = if is_i420 { header.siting.unwrap_or(Colorspace::C420jpeg) } else { Colorspace::Cmono };
        let mut builder =
            y4m::encode(width, height, header.rate).with_colorspace(colours).with_pixel_aspect(header.pixel_aspect);
        if let Some(range) = header.range.clone() {
            builder = builder.append_vendor_extension(y4m::VendorExtensionString::new(range)?);
        }
        Ok(Self { encoder: builder.write_header(writer).map_err(unwrapped)?, luma: height * width })
    }

    pub fn write(&mut self, frame: &Host) -> Outcome<()> {
        let (y, colours) = frame.bytes.split_at(self.luma);
        let (u, v) = colours.split_at(colours.len() / 2);
        self.encoder.write_frame(&y4m::Frame::new([y, u, v], None)).map_err(unwrapped)
    }
}

/// A closed pipe has to be known as one.
fn unwrapped(error: y4m::Error) -> Failure {
    if let y4m::Error::IoError(error) = error { error.into() } else { error.into() }
}
