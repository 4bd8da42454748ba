//! The loops of the CPU engine, and all of its arithmetic.
//!
//! A kernel takes whole groups of lanes, so no loop has a remainder. Each is written once, over plain arrays of a
//! fixed length, and the compiler makes vector instructions of it for every instruction set. That needs the whole
//! loop inside [`Vectors::run`], and so everything that it calls is `#[inline(always)]`.

pub(super) mod chain;
pub(super) mod folds;
pub(super) mod lanewise;
pub(super) mod moves;
mod scalar;
pub(super) mod shuffles;

use bytemuck::{Pod, Zeroable};
use fearless_simd::Level;

use crate::base::options::EngineOptions;

/// The lanes that a kernel takes at once.
pub(super) const GROUP: usize = 128;

/// Fills its first argument, a whole number of groups, from some inputs.
pub(super) type Kernel = Box<dyn Fn(&mut [u8], &[Input]) + Send + Sync>;

/// The elements of an operand, of which there may be more than a kernel needs.
#[derive(Clone, Copy)]
pub(super) struct Input<'a> {
    pub bytes: &'a [u8],
    /// No bits if all lanes have one value, so that the first group stands for every other. Otherwise all bits.
    pub lane_mask: usize,
}

/// An element at any address.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed)]
struct Unaligned<T>(T);

impl<'a> Input<'a> {
    pub fn of(bytes: &'a [u8]) -> Self {
        Self { bytes, lane_mask: usize::MAX }
    }

    #[inline(always)]
    fn lanes<T: Pod, const N: usize>(self, first: usize) -> &'a [Unaligned<T>; N] {
        bytemuck::from_bytes(&self.bytes[(first & self.lane_mask) * size_of::<T>()..][..N * size_of::<T>()])
    }

    #[inline(always)]
    pub fn first<T: Pod>(self) -> T {
        self.lanes::<T, 1>(0)[0].0
    }
}

/// The elements of some bytes.
#[inline(always)]
pub(super) fn elements<T: Pod>(bytes: &[u8]) -> impl ExactSizeIterator<Item = T> {
    bytemuck::cast_slice::<u8, Unaligned<T>>(bytes).iter().map(|element| element.0)
}

/// Writes the value of each of `N` lanes.
#[inline(always)]
fn store<T: Pod, const N: usize>(out: &mut [u8], value: impl Fn(usize) -> T) {
    let out: &mut [Unaligned<T>; N] = bytemuck::from_bytes_mut(out);
    for (lane, slot) in out.iter_mut().enumerate() {
        *slot = Unaligned(value(lane));
    }
}

/// Evaluates an expression with a name for the Rust type of a [`Ty`](crate::base::dtype::Ty), which is one of a list.
macro_rules! with_type {
    ($ty:expr, integers, $name:ident => $body:expr) => {
        with_type!($ty, [U8 u8, I8 i8, U16 u16, I16 i16, U32 u32, I32 i32, I64 i64], $name => $body)
    };
    ($ty:expr, numbers, $name:ident => $body:expr) => {
        with_type!($ty, [U8 u8, I8 i8, U16 u16, I16 i16, U32 u32, I32 i32, I64 i64, F32 f32, F64 f64], $name => $body)
    };
    ($ty:expr, bits, $name:ident => $body:expr) => {
        with_type!($ty.bits(), [U8 u8, U16 u16, U32 u32, I64 u64], $name => $body)
    };
    ($ty:expr, [$($variant:ident $rust:ty),*], $name:ident => $body:expr) => {
        match $ty {
            $($crate::base::dtype::Ty::$variant => {
                type $name = $rust;
                $body
            })*
            other => unreachable!("no such kernel takes {other}"),
        }
    };
}
pub(super) use with_type;

/// An instruction set that this processor has.
#[derive(Clone, Copy)]
pub(super) struct Vectors(Level);

impl Vectors {
    /// The widest that the options allow.
    pub fn new(options: &EngineOptions) -> Self {
        let level = if options.portable { Level::baseline() } else { Level::new() };
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        let level = match (options.profile.no_avx2, options.profile.no_avx512) {
            (true, _) => level.as_sse4_2().map_or(level, Level::Sse4_2),
            (_, true) => level.as_avx2().map_or(level, Level::Avx2),
            _ => level,
        };
        Self(level)
    }

    pub fn name(self) -> &'static str {
        match self.0 {
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Avx512(_) => "AVX-512",
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Avx2(_) => "AVX2",
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Sse4_2(_) => "SSE4.2",
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Sse2(_) => "SSE2",
            #[cfg(target_arch = "aarch64")]
            Level::Neon(_) => "NEON",
            #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
            Level::WasmSimd128(_) => "SIMD128",
            _ => "scalar",
        }
    }

    /// Whether its vectors have 64 bytes.
    #[inline(always)]
    fn is_widest(self) -> bool {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        return matches!(self.0, Level::Avx512(_));
        #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
        false
    }

    /// Runs the copy of some code that was compiled for these vectors. The code is told whether they are the widest.
    /// NEON and wasm's vectors are a part of their targets, and need no copy of their own.
    #[inline(always)]
    fn run<R>(self, code: impl FnOnce(bool) -> R) -> R {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        use fearless_simd::Simd;
        match self.0 {
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Avx512(simd) => simd.vectorize(
                #[inline(always)]
                || code(true),
            ),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Avx2(simd) => simd.vectorize(
                #[inline(always)]
                || code(false),
            ),
            _ => code(false),
        }
    }
}

/// A closure that is compiled as a part of its caller, with its caller's instruction set.
macro_rules! inlined {
    ($closure:expr) => {{
        #[inline(always)]
        $closure
    }};
}
use inlined;
