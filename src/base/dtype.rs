//! Element types, and how a host number becomes one.

use std::{fmt, str::FromStr};

use half::f16;

use crate::base::error::{Error, error};

/// The type of an array's elements.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DType {
    /// Unsigned 8-bit integer.
    U8,
    /// Signed 8-bit integer.
    I8,
    /// Unsigned 16-bit integer.
    U16,
    /// Signed 16-bit integer.
    I16,
    /// Unsigned 32-bit integer.
    U32,
    /// Signed 32-bit integer.
    I32,
    /// IEEE 754 binary16.
    F16,
    /// IEEE 754 binary32.
    F32,
    /// IEEE 754 binary64.
    F64,
}

impl DType {
    /// Every element type.
    pub const ALL: &[Self] = {
        use DType::*;
        &[U8, I8, U16, I16, U32, I32, F16, F32, F64]
    };

    /// Bytes per element.
    pub fn size(self) -> usize {
        Ty::from(self).size()
    }

    /// Whether this is f16, f32 or f64.
    pub fn is_float(self) -> bool {
        Ty::from(self).is_float()
    }
}

impl fmt::Display for DType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Ty::from(*self).fmt(f)
    }
}

impl FromStr for DType {
    type Err = Error;

    /// Parses our short names (`u8`) and NumPy's (`uint8`).
    fn from_str(name: &str) -> Result<Self, Error> {
        let lower = name.to_ascii_lowercase();
        let short = lower.replace("uint", "u").replace("int", "i").replace("float", "f");
        let found = Self::ALL.iter().find(|dtype| Ty::from(**dtype).name() == short);
        found.copied().ok_or_else(|| {
            error!(Type, "dtype", "unknown element type {name:?}; use u8, i8, u16, i16, u32, i32, f16, f32 or f64")
        })
    }
}

pub(crate) mod sealed {
    pub trait Element {
        /// The exact value. A NaN keeps its sign and payload.
        fn widen(self) -> f64;
    }
}

/// A Rust type that an array can hold. Sealed.
pub trait Element: sealed::Element + bytemuck::Pod + Send + Sync {
    /// Its run-time name.
    const DTYPE: DType;
}

macro_rules! elements {
    ($($rust:ty => $name:ident),*) => {
        $(
            impl Element for $rust {
                const DTYPE: DType = DType::$name;
            }

            impl sealed::Element for $rust {
                fn widen(self) -> f64 {
                    Ty::$name.decode(read_bits(bytemuck::bytes_of(&self)))
                }
            }
        )*

        impl From<DType> for Ty {
            fn from(dtype: DType) -> Self {
                match dtype {
                    $(DType::$name => Self::$name,)*
                }
            }
        }

        impl Ty {
            /// The public type that stores this one; the internal integers have none.
            pub(crate) fn dtype(self) -> Option<DType> {
                match self {
                    $(Self::$name => Some(DType::$name),)*
                    Self::I24 | Self::I64 => None,
                }
            }
        }
    };
}

elements!(u8 => U8, i8 => I8, u16 => U16, i16 => I16, u32 => U32, i32 => I32, f16 => F16, f32 => F32, f64 => F64);

/// A [`DType`], or one of two integer types that exist only inside an operation.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Ty {
    U8,
    I8,
    U16,
    I16,
    U32,
    I32,
    F16,
    F32,
    F64,
    /// Four bytes whose value is so small that sums cannot overflow and f32 holds it exactly.
    I24,
    I64,
}

impl Ty {
    pub fn size(self) -> usize {
        match self {
            Self::U8 | Self::I8 => 1,
            Self::U16 | Self::I16 | Self::F16 => 2,
            Self::U32 | Self::I32 | Self::F32 | Self::I24 => 4,
            Self::F64 | Self::I64 => 8,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64)
    }

    pub fn is_unsigned(self) -> bool {
        matches!(self, Self::U8 | Self::U16 | Self::U32)
    }

    /// Whether this is an integer type that [`Ty::I24`] holds.
    pub fn is_narrow(self) -> bool {
        matches!(self, Self::U8 | Self::I8 | Self::U16 | Self::I16 | Self::I24)
    }

    /// The integer type of the same size, for moving bits.
    pub fn bits(self) -> Self {
        match self.size() {
            1 => Self::U8,
            2 => Self::U16,
            4 => Self::U32,
            _ => Self::I64,
        }
    }

    /// The lowest and highest value of an integer type.
    pub fn range(self) -> (i64, i64) {
        // Two bits fewer than f32 has digits leave room for a sum.
        let bits = if self == Self::I24 { 22 } else { 8 * self.size() };
        let highest = i64::MAX >> (64 - bits);
        if self.is_unsigned() { (0, 2 * highest + 1) } else { (-highest - 1, highest) }
    }

    /// Every bit of an element set.
    pub fn all_bits(self) -> u64 {
        u64::MAX >> (64 - 8 * self.size())
    }

    /// The value of an integer element.
    pub fn decode_int(self, bits: u64) -> i64 {
        let unused = if self.is_unsigned() { 0 } else { 64 - 8 * self.size() };
        ((bits << unused) as i64) >> unused
    }

    /// The bits of `value`, clamped to this integer type.
    pub fn encode_int(self, value: i64) -> u64 {
        let (low, high) = self.range();
        value.clamp(low, high) as u64 & self.all_bits()
    }

    /// The value of an element. A NaN keeps its sign and payload.
    pub fn decode(self, bits: u64) -> f64 {
        let value = match self {
            Self::F16 => f16::from_bits(bits as u16).to_f64(),
            Self::F32 => f32::from_bits(bits as u32).into(),
            Self::F64 => return f64::from_bits(bits),
            _ => return self.decode_int(bits) as f64,
        };
        if !value.is_nan() {
            return value;
        }
        let sign = bits >> (8 * self.size() - 1);
        let payload = (bits & self.fraction_mask()) << (Self::F64.fraction_bits() - self.fraction_bits());
        f64::from_bits(sign << 63 | f64::INFINITY.to_bits() | payload)
    }

    /// The bits of `value`, saturated: integers round to even and clamp, and take NaN as 0.
    /// A float NaN keeps its sign and as much payload as fits. f16 is rounded through f32.
    pub fn encode(self, value: f64) -> u64 {
        if self.is_float() && value.is_nan() {
            let width = self.fraction_bits();
            let payload = (value.to_bits() & Self::F64.fraction_mask()) >> (Self::F64.fraction_bits() - width);
            // With no bit of its payload left it would be an infinity, so it becomes the quiet NaN.
            let payload = if payload == 0 { 1 << (width - 1) } else { payload };
            let sign = value.to_bits() >> 63 << (8 * self.size() - 1);
            return sign | self.encode(f64::INFINITY) | payload;
        }
        match self {
            Self::F16 => f16::from_f32(value as f32).to_bits().into(),
            Self::F32 => (value as f32).to_bits().into(),
            Self::F64 => value.to_bits(),
            _ => self.encode_int(value.round_ties_even() as i64),
        }
    }

    fn fraction_mask(self) -> u64 {
        (1 << self.fraction_bits()) - 1
    }

    fn fraction_bits(self) -> usize {
        match self {
            Self::F16 => 10,
            Self::F32 => 23,
            _ => 52,
        }
    }
}

impl Ty {
    fn name(self) -> &'static str {
        match self {
            Self::U8 => "u8",
            Self::I8 => "i8",
            Self::U16 => "u16",
            Self::I16 => "i16",
            Self::I24 => "i24",
            Self::U32 => "u32",
            Self::I32 => "i32",
            Self::I64 => "i64",
            Self::F16 => "f16",
            Self::F32 => "f32",
            Self::F64 => "f64",
        }
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// The bits of one little-endian element.
pub(crate) fn read_bits(element: &[u8]) -> u64 {
    element.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
}
