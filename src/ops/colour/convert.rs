//! Conversions between any two colour spaces.

use super::{
    NAME, Order, bayer,
    frames::{Format, Planes},
    hue, lab, linear,
    names::{ColorMatrix, ColorRange, ColorSpace, Plane},
    video::Video,
};
use crate::{
    api::{Expr, IntoExpr},
    base::{
        dtype::{
            DType::{self, F32, U8, U16},
            Ty,
        },
        error::{Result, error},
        layout::check_shape,
    },
    ops::{
        declaration::{Body, DTYPE, Example, Given, Kind, Literal, Operation, named, optional, required},
        image::{check_channels, check_type, delivered},
        operators::{builder, options},
    },
    term::Term,
};

/// An image, or the planes of a video frame as `(y, uv)` or `(y, u, v)`. Sealed.
pub trait IntoPlanes: sealed::IntoPlanes {}

mod sealed {
    pub trait IntoPlanes {
        fn into_planes(self) -> Vec<super::Expr>;
    }
}

impl<T: sealed::IntoPlanes> IntoPlanes for T {}

impl<T: IntoExpr> sealed::IntoPlanes for T {
    fn into_planes(self) -> Vec<Expr> {
        vec![self.into_expr()]
    }
}

impl<Y: IntoExpr, Uv: IntoExpr> sealed::IntoPlanes for (Y, Uv) {
    fn into_planes(self) -> Vec<Expr> {
        vec![self.0.into_expr(), self.1.into_expr()]
    }
}

impl<Y: IntoExpr, U: IntoExpr, V: IntoExpr> sealed::IntoPlanes for (Y, U, V) {
    fn into_planes(self) -> Vec<Expr> {
        vec![self.0.into_expr(), self.1.into_expr(), self.2.into_expr()]
    }
}

/// An image in another colour space or video format, with OpenCV's bytes.
///
/// An image is `[H, W]` or `[..., H, W, C]`; 4:2:0 frames and mosaics have no channel axis. Any view will do, so rows
/// may have a pitch. Two spaces that are not RGB convert by way of it.
///
/// # Errors
///
/// Refuses a wrong type or number of channels, an odd side of a video frame, a mosaic as the target, and an option that
/// neither space has.
///
/// # Examples
///
/// ```
/// let engine = wgpix::Engine::cpu();
/// let a = engine.upload(&[200u8, 100, 50], [1, 1, 3])?;
/// let result = wgpix::convert_color(&a, wgpix::ColorSpace::Rgb, wgpix::ColorSpace::Hsv).eval()?;
/// assert_eq!(result.to_vec::<u8>()?, [10, 191, 200]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn convert_color(a: impl IntoPlanes, source: ColorSpace, target: ColorSpace) -> ConvertColor {
    ConvertColor::new(a.into_planes(), source, target)
}

pub(super) const CONVERT_COLOR: Operation = Operation {
    name: "convert_color",
    doc: "An image in another colour space or video format, with OpenCV's bytes. A 4:2:0 frame may come as its \
        planes, `(y, uv)` or `(y, u, v)`, and `plane` gives one of them. `matrix` and `range` describe \
        video, and a full `range` also spreads a u8 hue over all codes. `dtype` and `bits` are the depth of \
        RGB beside video.",
    refuses: "a wrong type or number of channels, an odd side of a video frame, a mosaic as the target, and an \
        option that neither space has",
    parameters: &[
        required("a", Kind::Planes),
        named::<ColorSpace>("source"),
        named::<ColorSpace>("target"),
        named::<ColorMatrix>("matrix").or(Literal::None).by_keyword(),
        named::<ColorRange>("range").or(Literal::None).by_keyword(),
        DTYPE,
        optional("bits", Kind::Integer).by_keyword(),
        named::<Plane>("plane").or(Literal::None).by_keyword(),
    ],
    body: Body::Elements(|x| {
        let call = ConvertColor::new(x.get("a")?, x.named("source")?, x.named("target")?)
            .given(x.named_if_given("matrix")?, ConvertColor::matrix)
            .given(x.named_if_given("range")?, ConvertColor::range)
            .given(x.named_if_given("dtype")?, ConvertColor::dtype)
            .given(x.count("bits")?, ConvertColor::bits);
        Ok(call.given(x.named_if_given("plane")?, ConvertColor::plane).into())
    }),
    example: Example {
        arrays: &[("a", "[[[200, 100, 50]]]", U8)],
        arguments: r#"a, "rgb", "hsv""#,
        result: "[[[10, 191, 200]]]",
    },
    samples: &[
        (&[U8, U16, F32], "a, 'bgr', 'gray'"),
        (&[U16, F32], "a, 'ycrcb', 'xyz'"),
        (&[U8, F32], "a, 'hsv', 'hls'"),
        (&[U8, F32], "a, 'hls', 'hsv', range='full'"),
        (&[U8, F32], "a, 'rgb', 'lab'"),
        (&[U8, F32], "a, 'lab', 'bgra'"),
        (&[U8, U16], "a, 'rgb', 'bgra'"),
        (&[U8], "a[..., 0], 'nv12', 'bgr'"),
        (&[U8], "a[..., :2], 'uyvy', 'rgba'"),
        (&[U8], "a, 'rgb', 'i420'"),
        (&[U8], "a, 'bgr', 'nv21', matrix='bt709'"),
        (&[U16], "a, 'rgb', 'p010', matrix='bt2020', range='full'"),
        (&[U16], "a[..., 1], 'bayer_grbg', 'rgb'"),
    ],
};

/// A call of [`convert_color`].
#[derive(Debug, Clone)]
#[must_use]
pub struct ConvertColor {
    planes: Vec<Expr>,
    source: ColorSpace,
    target: ColorSpace,
    matrix: Option<ColorMatrix>,
    range: Option<ColorRange>,
    dtype: Option<DType>,
    bits: Option<u32>,
    plane: Option<Plane>,
}

builder!(ConvertColor);
options! { ConvertColor:
    /// A video's standard; BT.601 by default.
    matrix: ColorMatrix,
    /// The range of a video, or of a hue in u8; limited by default.
    range: ColorRange,
    /// The type that a video decodes to: u8 or u16. By default it is the frame's.
    dtype: DType,
    /// The bits that RGB in u16 uses beside a video: 10, or by default 16.
    bits: u32,
    /// Gives one plane of a 4:2:0 frame, which can then go to an array of its own.
    plane: Plane,
}

/// What a conversion needs to know of a space.
#[derive(Clone, Copy, PartialEq)]
enum Family {
    Gray,
    Rgb(Order),
    Linear(linear::Space),
    Hue(hue::Space),
    Lab,
    Video(Format),
    /// The row and the column that have red.
    Bayer([i32; 2]),
}

impl Family {
    fn of(space: ColorSpace) -> Self {
        use ColorSpace::*;
        match space {
            Gray => Self::Gray,
            Rgb | Bgr | Rgba | Bgra => {
                Self::Rgb(Order { is_reversed: matches!(space, Bgr | Bgra), has_alpha: matches!(space, Rgba | Bgra) })
            }
            Xyz => Self::Linear(linear::Space::Xyz),
            YCrCb => Self::Linear(linear::Space::YCrCb),
            Yuv => Self::Linear(linear::Space::Yuv),
            Hsv => Self::Hue(hue::Space::Hsv),
            Hls => Self::Hue(hue::Space::Hls),
            Lab => Self::Lab,
            Nv12 | Nv21 | I420 | Yv12 | Yuyv | Uyvy | Yvyu | P010 => Self::Video(Format(space)),
            BayerRggb => Self::Bayer([0, 0]),
            BayerGrbg => Self::Bayer([0, 1]),
            BayerGbrg => Self::Bayer([1, 0]),
            BayerBggr => Self::Bayer([1, 1]),
        }
    }

    /// The types that have a rule between it and RGB.
    fn types(self) -> &'static [Ty] {
        match self {
            Self::Gray | Self::Rgb(_) | Self::Linear(_) => &[Ty::U8, Ty::U16, Ty::F32],
            Self::Hue(_) | Self::Lab => &[Ty::U8, Ty::F32],
            Self::Video(_) | Self::Bayer(_) => &[Ty::U8, Ty::U16],
        }
    }
}

impl ConvertColor {
    fn new(planes: Vec<Expr>, source: ColorSpace, target: ColorSpace) -> Self {
        Self { planes, source, target, matrix: None, range: None, dtype: None, bits: None, plane: None }
    }

    fn build(self) -> Result<Term> {
        let planes = self.planes.iter().map(|plane| plane.term(NAME).cloned()).collect::<Result<Vec<_>>>()?;
        let (source, target) = (Family::of(self.source), Family::of(self.target));
        self.check_options(source, target)?;
        let result = match (source, &planes[..]) {
            (Family::Video(format), _) => self.convert_frame(format.split(&planes)?, target)?,
            (_, [a]) => self.convert_image(a, source, target)?,
            _ => return Err(error!(Argument, NAME, "{} is one array, not {} planes", self.source, planes.len())),
        };
        check_shape(NAME, &result.shape).map(|()| result)
    }

    fn check_options(&self, source: Family, target: Family) -> Result<()> {
        let (is_video, is_hue) = (|own| matches!(own, Family::Video(_)), |own| matches!(own, Family::Hue(_)));
        let has_video = is_video(source) || is_video(target);
        let options = [
            ("matrix", self.matrix.is_some(), has_video),
            ("range", self.range.is_some(), has_video || is_hue(source) || is_hue(target)),
            ("dtype", self.dtype.is_some(), is_video(source) && !is_video(target)),
            ("bits", self.bits.is_some(), is_video(source) != is_video(target)),
            ("plane", self.plane.is_some(), matches!(target, Family::Video(format) if format.has_planes())),
        ];
        match options.into_iter().find(|&(_, is_given, applies)| is_given && !applies) {
            Some((option, ..)) => {
                Err(error!(Argument, NAME, "`{option}` does not apply from {} to {}", self.source, self.target))
            }
            None => Ok(()),
        }
    }

    fn is_full(&self) -> bool {
        self.range == Some(ColorRange::Full)
    }

    /// The relation of a format to RGB of a type.
    fn video(&self, format: Format, rgb: Ty) -> Result<Video> {
        let bits = match (rgb, self.bits) {
            (Ty::U8, None | Some(8)) => 8,
            (Ty::U16, None | Some(10 | 16)) => self.bits.unwrap_or(16),
            (Ty::U8 | Ty::U16, Some(bits)) => {
                return Err(error!(Argument, NAME, "RGB has 8 bits in u8, and 10 or 16 in u16, not {bits} in {rgb}"));
            }
            _ => return Err(error!(Type, NAME, "RGB beside {} must be u8 or u16, not {rgb}", format.0)),
        };
        Ok(Video {
            format,
            matrix: self.matrix.unwrap_or(ColorMatrix::Bt601),
            is_full: self.is_full(),
            rgb,
            rgb_bits: bits,
        })
    }

    fn convert_frame(&self, planes: Planes, target: Family) -> Result<Term> {
        let video = self.video(planes.format, self.dtype.map_or(planes.y.ty, Ty::from))?;
        match target {
            Family::Gray => video.luma(&planes).map(delivered),
            Family::Rgb(order) => video.decode(&planes, order),
            Family::Video(format) if format.holds(&planes) => format.assemble(&planes, self.plane),
            _ => self.convert_rgb(&video.decode(&planes, Order::RGB)?, Order::RGB, target),
        }
    }

    fn convert_image(&self, a: &Term, source: Family, target: Family) -> Result<Term> {
        let what = format!("an image in {}", self.source);
        let image = match source {
            Family::Bayer(_) => a.clone(),
            Family::Gray => check_channels(NAME, &what, a, &[1])?,
            // As in OpenCV, a conversion that computes ignores an alpha channel.
            Family::Rgb(order) if !order.has_alpha && !matches!(target, Family::Rgb(_)) => {
                check_channels(NAME, &what, a, &[3, 4])?
            }
            Family::Rgb(order) => check_channels(NAME, &what, a, &[3 + usize::from(order.has_alpha)])?,
            _ => check_channels(NAME, &what, a, &[3])?,
        };
        if !matches!(source, Family::Gray | Family::Rgb(_)) {
            check_type(NAME, &what, a, source.types())?;
        }
        let order = if let Family::Rgb(order) = target { order } else { Order::RGB };
        let rgb = match source {
            _ if source == target => return Ok(a.clone()),
            Family::Rgb(own) => return self.convert_rgb(&image, own, target),
            Family::Bayer(red) if target == Family::Gray => return bayer::to_gray(&image, red).map(delivered),
            Family::Bayer(red) => bayer::to_rgb(&image, red, order)?,
            Family::Gray => linear::from_gray(&image, order)?,
            Family::Linear(space) => space.to_rgb(&image, order)?,
            Family::Hue(space) => space.to_rgb(&image, order, self.is_full())?,
            Family::Lab => lab::to_rgb(&image, order)?,
            Family::Video(_) => unreachable!("a frame is split into planes"),
        };
        self.convert_rgb(&rgb, order, target)
    }

    fn convert_rgb(&self, rgb: &Term, order: Order, target: Family) -> Result<Term> {
        if !matches!(target, Family::Rgb(_)) {
            check_type(NAME, &format!("an image that becomes {}", self.target), rgb, target.types())?;
        }
        match target {
            Family::Rgb(wanted) => linear::reorder(rgb, order, wanted),
            Family::Gray => linear::to_gray(rgb, order).map(delivered),
            Family::Linear(space) => space.of_rgb(rgb, order),
            Family::Hue(space) => space.of_rgb(rgb, order, self.is_full()),
            Family::Lab => lab::of_rgb(rgb, order),
            Family::Video(format) => format.assemble(&self.video(format, rgb.ty)?.encode(rgb, order)?, self.plane),
            Family::Bayer(_) => Err(error!(Argument, NAME, "{} can only be the source", self.target)),
        }
    }
}
