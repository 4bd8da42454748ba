//! The options of a colour conversion.

use super::NAME;
use crate::base::names::{Named, named_options};

/// What an image's elements mean.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ColorSpace {
    /// One channel of brightness.
    Gray,
    /// Red, green and blue.
    Rgb,
    /// Blue, green and red, as OpenCV reads files.
    Bgr,
    /// Red, green, blue and alpha.
    Rgba,
    /// Blue, green, red and alpha.
    Bgra,
    /// Hue, saturation and value. A turn is 180 in u8, and 360 in f32.
    Hsv,
    /// Hue, lightness and saturation, likewise.
    Hls,
    /// CIE L\*a\*b\* of sRGB.
    Lab,
    /// CIE XYZ of linear RGB.
    Xyz,
    /// Luma and two colour differences, red first.
    YCrCb,
    /// Analogue YUV, with three channels.
    Yuv,
    /// `[3H/2, W]`: the Y plane, then pairs of U and V for each 2 × 2 block.
    Nv12,
    /// Like NV12, with V first.
    Nv21,
    /// `[3H/2, W]`: the planes of Y, U and V.
    I420,
    /// Like I420, with V before U.
    Yv12,
    /// `[H, W, 2]`: these four bytes for each pair of pixels.
    Yuyv,
    /// Likewise.
    Uyvy,
    /// Likewise.
    Yvyu,
    /// NV12 in u16, with codes in the top 10 bits.
    P010,
    /// `[H, W]`: a mosaic whose top-left 2 × 2 block has these colours, row by row.
    BayerRggb,
    /// Likewise.
    BayerGrbg,
    /// Likewise.
    BayerBggr,
    /// Likewise.
    BayerGbrg,
}

named_options!(ColorSpace, NAME, "colour space":
    "gray" Gray, "rgb" Rgb, "bgr" Bgr, "rgba" Rgba, "bgra" Bgra, "hsv" Hsv, "hls" Hls, "lab" Lab, "xyz" Xyz,
    "ycrcb" YCrCb, "yuv" Yuv, "nv12" Nv12, "nv21" Nv21, "i420" I420, "yv12" Yv12, "yuyv" Yuyv, "uyvy" Uyvy,
    "yvyu" Yvyu, "p010" P010, "bayer_rggb" BayerRggb, "bayer_grbg" BayerGrbg, "bayer_bggr" BayerBggr,
    "bayer_gbrg" BayerGbrg);

impl std::fmt::Display for ColorSpace {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(Self::NAMES.iter().find(|(_, space)| space == self).map_or("", |&(name, _)| name))
    }
}

/// The standard that relates a video's Y, U and V to RGB.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ColorMatrix {
    /// Standard definition, and JPEG.
    Bt601,
    /// High definition.
    Bt709,
    /// Ultra-high definition.
    Bt2020,
}

named_options!(ColorMatrix, NAME, "matrix": "bt601" Bt601, "bt709" Bt709, "bt2020" Bt2020);

/// How many of its codes a video, or a hue in u8, uses.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ColorRange {
    /// Y from 16 to 235 in 8 bits; hues up to 180.
    Limited,
    /// All of them.
    Full,
}

named_options!(ColorRange, NAME, "range": "limited" Limited, "full" Full);

/// One plane of a 4:2:0 frame.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Plane {
    /// `[H, W]`.
    Y,
    /// `[H/2, W/2, 2]`, in the format's order.
    Uv,
    /// `[H/2, W/2]`.
    U,
    /// Likewise.
    V,
}

named_options!(Plane, NAME, "plane": "y" Y, "uv" Uv, "u" U, "v" V);
