//! OpenCL's pixel formats: channel orders, channel types and their legal pairs.

use std::{fmt, str::FromStr};

use super::names::{Named, parse_name};
use crate::base::{
    dtype::Ty,
    error::{Error, Result, ensure},
};

/// Declares an enum whose variants have OpenCL's names.
macro_rules! named {
    ($(#[$doc:meta])* $name:ident, $what:literal: $($variant:ident $text:literal),*) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $(#[doc = concat!("`", $text, "`")] $variant,)*
        }

        impl $name {
            /// Every one.
            pub const ALL: &[Self] = &[$(Self::$variant),*];
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(match self { $(Self::$variant => $text,)* })
            }
        }

        impl Named for $name {
            const NAMES: &[(&str, Self)] = &[$(($text, Self::$variant)),*];
        }

        impl FromStr for $name {
            type Err = Error;

            /// Parses the name in any letter case.
            fn from_str(name: &str) -> Result<Self> {
                parse_name("pixel format", $what, name, Self::NAMES)
            }
        }
    };
}

named! {
    /// Which channels a pixel stores, and in what order.
    ChannelOrder, "channel order": R "R", A "A", Rx "Rx", Rg "RG", Ra "RA", Rgx "RGx", Rgb "RGB", Rgbx "RGBx",
    Rgba "RGBA", Bgra "BGRA", Argb "ARGB", Abgr "ABGR", Intensity "INTENSITY", Luminance "LUMINANCE", Depth "DEPTH",
    Srgb "sRGB", Srgbx "sRGBx", Srgba "sRGBA", Sbgra "sBGRA", OneRgb "1RGB", BgrOne "BGR1"
}

named! {
    /// How a channel, or a whole packed pixel, is stored.
    ChannelType, "channel type": UnormInt8 "UNORM_INT8", UnormInt16 "UNORM_INT16", SnormInt8 "SNORM_INT8",
    SnormInt16 "SNORM_INT16", HalfFloat "HALF_FLOAT", Float "FLOAT", SignedInt8 "SIGNED_INT8", SignedInt16 "SIGNED_INT16",
    SignedInt32 "SIGNED_INT32", UnsignedInt8 "UNSIGNED_INT8", UnsignedInt16 "UNSIGNED_INT16", UnsignedInt32 "UNSIGNED_INT32",
    Sfixed14 "SFIXED14", UnormShort565 "UNORM_SHORT_565", UnormShort555 "UNORM_SHORT_555", UnormInt101010 "UNORM_INT_101010",
    UnormInt101010_2 "UNORM_INT_101010_2", UnormInt2_101010 "UNORM_INT_2_101010"
}

impl ChannelOrder {
    /// The types that this order can have.
    pub fn types(self) -> Vec<ChannelType> {
        use ChannelType::*;
        // `ALL` starts with the types that have one code for each channel, which most orders take.
        let common: Vec<_> = ChannelType::ALL.iter().copied().take_while(|&ty| ty != Sfixed14).collect();
        let common_and = |more: &[ChannelType]| [&common, more].concat();
        match self {
            Self::Rgb | Self::Rgbx => common_and(&[UnormShort565, UnormShort555, UnormInt101010]),
            Self::Rgba => common_and(&[Sfixed14, UnormInt101010_2]),
            Self::Abgr => common_and(&[UnormInt2_101010]),
            Self::Depth => vec![UnormInt16, Float],
            Self::Srgb | Self::Srgbx | Self::Srgba | Self::Sbgra | Self::OneRgb | Self::BgrOne => vec![UnormInt8],
            _ => common,
        }
    }

    /// The stored channels, lowest address first. `x` is written from alpha and never read; `1`
    /// is always 0xFF.
    fn stored(self) -> &'static str {
        match self {
            Self::R | Self::Rx | Self::Intensity | Self::Luminance | Self::Depth => "r",
            Self::A => "a",
            Self::Rg | Self::Rgx => "rg",
            Self::Ra => "ra",
            Self::Rgb | Self::Srgb => "rgb",
            Self::Rgbx | Self::Srgbx => "rgbx",
            Self::Rgba | Self::Srgba => "rgba",
            Self::Bgra | Self::Sbgra => "bgra",
            Self::Argb => "argb",
            Self::Abgr => "abgr",
            Self::OneRgb => "1rgb",
            Self::BgrOne => "bgr1",
        }
    }
}

/// How one stored code stands for a value.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Coding {
    /// 0..=1, or -1..=1, times the highest code.
    Normalised {
        signed: bool,
    },
    Srgb,
    Half,
    Float,
    Integer,
    Fixed14,
    /// Always 0xFF.
    Opaque,
}

/// One stored channel.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Slot {
    /// 0 to 3 for r, g, b and a.
    pub channel: usize,
    /// Whether unpacking reads it.
    pub read: bool,
    pub coding: Coding,
    /// Its place in the pixel, taken as one little-endian number.
    pub shift: usize,
    pub bits: usize,
}

/// A legal pair of channel order and channel type.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct PixelFormat {
    order: ChannelOrder,
    ty: ChannelType,
}

impl PixelFormat {
    /// # Errors
    ///
    /// Refuses an illegal pair, and lists the order's legal types.
    pub fn new(order: ChannelOrder, ty: ChannelType) -> Result<Self> {
        let legal = order.types();
        let names = || legal.iter().map(ChannelType::to_string).collect::<Vec<_>>().join(", ");
        ensure!(legal.contains(&ty), Argument, "pixel format", "{order} cannot be {ty}; its types are {}", names());
        Ok(Self { order, ty })
    }

    /// The pair with these names, in any letter case.
    pub fn from_names(order: &str, ty: &str) -> Result<Self> {
        Self::new(order.parse()?, ty.parse()?)
    }

    /// All 185 formats.
    pub fn all() -> impl Iterator<Item = Self> {
        ChannelOrder::ALL.iter().flat_map(|&order| order.types().into_iter().map(move |ty| Self { order, ty }))
    }

    /// Its channel order.
    pub fn order(self) -> ChannelOrder {
        self.order
    }

    /// Its channel type.
    pub fn channel_type(self) -> ChannelType {
        self.ty
    }

    /// The bytes of one pixel.
    pub fn pixel_bytes(self) -> usize {
        self.code_type().size() * if self.is_packed() { 1 } else { self.order.stored().len() }
    }

    /// Whether channels share one word.
    pub(crate) fn is_packed(self) -> bool {
        !self.fields().is_empty()
    }

    /// The type of a channel's code, or of a packed pixel.
    pub(crate) fn code_type(self) -> Ty {
        use ChannelType::*;
        match self.ty {
            UnormInt8 | UnsignedInt8 => Ty::U8,
            SnormInt8 | SignedInt8 => Ty::I8,
            UnormInt16 | UnsignedInt16 | HalfFloat | Sfixed14 | UnormShort565 | UnormShort555 => Ty::U16,
            SnormInt16 | SignedInt16 => Ty::I16,
            UnsignedInt32 | UnormInt101010 | UnormInt101010_2 | UnormInt2_101010 => Ty::U32,
            SignedInt32 => Ty::I32,
            Float => Ty::F32,
        }
    }

    /// The channel, lowest bit and width of each field of a packed type, highest first.
    fn fields(self) -> &'static [(usize, usize, usize)] {
        match self.ty {
            ChannelType::UnormShort565 => &[(0, 11, 5), (1, 5, 6), (2, 0, 5)],
            ChannelType::UnormShort555 => &[(0, 10, 5), (1, 5, 5), (2, 0, 5)],
            ChannelType::UnormInt101010 => &[(0, 20, 10), (1, 10, 10), (2, 0, 10)],
            ChannelType::UnormInt101010_2 => &[(0, 22, 10), (1, 12, 10), (2, 2, 10), (3, 0, 2)],
            ChannelType::UnormInt2_101010 => &[(3, 30, 2), (2, 20, 10), (1, 10, 10), (0, 0, 10)],
            _ => &[],
        }
    }

    /// The stored channels, in stored order.
    pub(crate) fn slots(self) -> Vec<Slot> {
        use {ChannelOrder::*, ChannelType::*};
        let coding = match self.ty {
            SnormInt8 | SnormInt16 => Coding::Normalised { signed: true },
            HalfFloat => Coding::Half,
            Float => Coding::Float,
            Sfixed14 => Coding::Fixed14,
            SignedInt8 | SignedInt16 | SignedInt32 | UnsignedInt8 | UnsignedInt16 | UnsignedInt32 => Coding::Integer,
            _ => Coding::Normalised { signed: false },
        };
        if self.is_packed() {
            return self
                .fields()
                .iter()
                .map(|&(channel, shift, bits)| Slot { channel, read: true, coding, shift, bits })
                .collect();
        }
        let bits = 8 * self.code_type().size();
        let slot = |(index, letter): (usize, char)| {
            let channel = "rgb".find(letter).unwrap_or(3);
            let coding = match letter {
                '1' => Coding::Opaque,
                _ if channel < 3 && matches!(self.order, Srgb | Srgbx | Srgba | Sbgra) => Coding::Srgb,
                _ => coding,
            };
            Slot { channel, read: !"x1".contains(letter), coding, shift: index * bits, bits }
        };
        self.order.stored().chars().enumerate().map(slot).collect()
    }
}

impl fmt::Display for PixelFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{} {}", self.order, self.ty))
    }
}
