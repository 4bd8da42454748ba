//! The loops of the CPU engine, and all of its arithmetic.
//!
//! A kernel takes whole groups of lanes, so no loop has a remainder. Each is written once, as a plain loop or with the vectors
//! of `fearless_simd`, and compiled for every instruction set. That needs the whole loop inside one function, and so
//! everything that it calls is `#[inline(always)]`. A function or a reference that stands for a closure is not: it is called
//! through a shim, which has no vector instructions and takes several times as long.

pub(super) mod ahead;
pub(super) mod chain;
mod extremes;
pub(super) mod folds;
mod instructions;
pub(super) mod lanewise;
pub(super) mod linear;
pub(super) mod luma;
mod median;
pub(super) mod moves;
mod scalar;
pub(super) mod scattered;
pub(super) mod shuffles;
pub(super) mod tiles;
pub(super) mod tree;
pub(super) mod video;
pub(super) mod warp;
mod widen;

use bytemuck::{Pod, Zeroable};
use fearless_simd::Level;

use self::ahead::Ahead;
use crate::base::options::EngineOptions;

/// The lanes that a kernel takes at once.
pub(super) const GROUP: usize = 128;
pub(super) const CACHE_LINE: usize = 64;
/// The outer caches give a light loop a tenth more if it reads in so many places by turns.
const STREAMS: usize = 4;

/// Fills its first argument, a whole number of groups, from some inputs that have at least as many lanes. A slow one
/// fetches memory meanwhile.
pub(super) type Kernel = Box<dyn Fn(&mut [u8], &[&[u8]], &mut Ahead) + Send + Sync>;

/// An element at any address.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed)]
struct Unaligned<T>(T);

/// The elements of some bytes.
#[inline(always)]
pub(super) fn elements<T: Pod>(bytes: &[u8]) -> impl ExactSizeIterator<Item = T> {
    bytemuck::cast_slice::<u8, Unaligned<T>>(bytes).iter().map(|element| element.0)
}

/// The element that has some bits.
#[inline(always)]
fn low_bytes<T: Pod>(bits: u64) -> T {
    bytemuck::pod_read_unaligned(&bits.to_le_bytes()[..size_of::<T>()])
}

/// The first so many of them, by their places.
#[inline(always)]
fn lanes<T: Pod>(bytes: &[u8], len: usize) -> &[Unaligned<T>] {
    &bytemuck::cast_slice(&bytes[..len * size_of::<T>()])[..len]
}

/// The bytes of a group, whose lanes have so many each.
#[inline(always)]
fn group(bytes: &[u8], number: usize, size: usize) -> &[u8] {
    &bytes[number * GROUP * size..][..GROUP * size]
}

/// The elements that a kernel fills. The compiler then knows that they are whole groups.
#[inline(always)]
fn lanes_mut<T: Pod>(bytes: &mut [u8]) -> &mut [Unaligned<T>] {
    bytemuck::cast_slice_mut(bytes).as_chunks_mut::<GROUP>().0.as_flattened_mut()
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

    pub fn level(self) -> Level {
        self.0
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
            _ => "no vectors",
        }
    }

    /// Whether its vectors have 64 bytes.
    #[inline(always)]
    pub fn is_widest(self) -> bool {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        return matches!(self.0, Level::Avx512(_));
        #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
        false
    }

    /// Runs the copy of some code that was compiled for these vectors.
    /// NEON and wasm's vectors are a part of their targets, and need no copy of their own.
    #[inline(always)]
    pub fn run<R>(self, code: impl FnOnce() -> R) -> R {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        use fearless_simd::Simd;
        match self.0 {
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Avx512(simd) => simd.vectorize(code),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Avx2(simd) => simd.vectorize(code),
            _ => code(),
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
pub(super) use inlined;
