//! Kernels of one step, for what is no link of a chain.

use bytemuck::Pod;
use fearless_simd::{dispatch, prelude::*};

use super::{
    GROUP, Kernel, Unaligned, Vectors, group, inlined,
    instructions::high_product,
    lanes, lanes_mut, low_bytes,
    median::median_of_nine,
    scalar::{self, canonical_f32, canonical_f64, rounded_f64},
    widen::vector,
    with_type,
};
use crate::{
    base::dtype::Ty,
    graph::{Direction, Func},
};

/// A function of operands that all have one type, unless it says otherwise.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::cpu) enum Lanewise {
    /// That function. A select's mask is u8, and sums and differences are for integers of up to 16 bits.
    Of(Func),
    /// The third operand where this test of the first two holds, and else the fourth.
    SelectIf(Func),
    /// The least of three integers, and the greatest.
    Least,
    Greatest,
    /// The product of two bytes: saturated, or else over 255 and rounded.
    ProductOfBytes {
        is_scaled: bool,
    },
    /// The median of nine integers.
    MedianOfNine,
    /// An f64 rounded to an i64.
    NearestI64,
    SrgbGuess,
}

impl Vectors {
    /// The kernel of a function of `N` operands of one type.
    pub(super) fn each<T: Pod, U: Pod, const N: usize>(
        self,
        f: impl Fn([T; N]) -> U + Copy + Send + Sync + 'static,
    ) -> Kernel {
        Box::new(move |out, inputs, _| {
            self.run(inlined!(|| {
                // A copy, so that the compiler sees that no store changes what the function holds.
                let (out, f) = (lanes_mut::<U>(out), f);
                let mut operands = [&[][..]; N];
                (0..N).for_each(inlined!(|own: usize| operands[own] = lanes::<T>(inputs[own], out.len())));
                for lane in 0..out.len() {
                    let mut own = [T::zeroed(); N];
                    (0..N).for_each(inlined!(|number: usize| own[number] = operands[number][lane].0));
                    out[lane] = Unaligned(f(own));
                }
            }))
        })
    }

    fn select<T: Pod>(self) -> Kernel {
        Box::new(move |out, inputs, _| {
            self.run(inlined!(|| {
                let out = lanes_mut::<T>(out);
                let pairs = lanes::<T>(inputs[1], out.len()).iter().zip(lanes::<T>(inputs[2], out.len()));
                for ((&mask, (a, b)), out) in inputs[0][..out.len()].iter().zip(pairs).zip(out) {
                    *out = Unaligned(chosen(mask != 0, a.0, b.0));
                }
            }))
        })
    }
}

/// Both are read, so that a compiler does not choose between their addresses.
#[inline(always)]
fn chosen<T>(holds: bool, a: T, b: T) -> T {
    std::hint::select_unpredictable(holds, a, b)
}

#[inline(always)]
fn lesser<T: PartialOrd>(a: T, b: T) -> T {
    chosen(a < b, a, b)
}

#[inline(always)]
fn greater<T: PartialOrd>(a: T, b: T) -> T {
    chosen(a > b, a, b)
}

/// It takes two bytes as a half, and so needs no shuffles.
#[inline(always)]
fn products_over_255<S: Simd>(simd: S, inputs: &[&[u8]], out: &mut [u8]) {
    let rounded = inlined!(|product: S::u16s| high_product::<S>(product + 128, S::u16s::splat(simd, 257)));
    for (number, out) in out.as_chunks_mut::<GROUP>().0.iter_mut().enumerate() {
        let (a, b) = (group(inputs[0], number, 1), group(inputs[1], number, 1));
        for (number, out) in out.chunks_exact_mut(S::u8s::LEN).enumerate() {
            let (a, b): (S::u16s, S::u16s) = (vector(simd, a, number), vector(simd, b, number));
            (rounded((a & 0xFF) * (b & 0xFF)) | rounded((a >> 8) * (b >> 8)) << 8).to_bytes().store_slice(out);
        }
    }
}

#[inline(always)]
fn truth(holds: bool) -> u8 {
    chosen(holds, u8::MAX, 0)
}

impl Lanewise {
    /// `ty` is that of the last operand.
    pub fn kernel(self, vectors: Vectors, ty: Ty) -> Kernel {
        // The kernel of a formula, for each type of a list.
        macro_rules! each {
            ($types:tt, |$($operand:ident),*| $formula:expr) => {
                with_type!(ty, $types, T => vectors.each(inlined!(|[$($operand),*]: [T; _]| $formula)))
            };
        }
        macro_rules! narrow {
            ($($formula:tt)*) => { each!([U8 u8, I8 i8, U16 u16, I16 i16], $($formula)*) };
        }
        macro_rules! float {
            (|$($operand:ident),*| $formula:expr) => {
                match ty {
                    Ty::F32 => each!([F32 f32], |$($operand),*| canonical_f32($formula)),
                    _ => each!([F64 f64], |$($operand),*| canonical_f64($formula)),
                }
            };
        }
        // Bits are the same work in any type.
        let bytes = |func: Func| match func {
            Func::And => vectors.each(inlined!(|[a, b]: [u8; 2]| a & b)),
            Func::Or => vectors.each(inlined!(|[a, b]: [u8; 2]| a | b)),
            _ => vectors.each(inlined!(|[a, b]: [u8; 2]| a ^ b)),
        };
        use Func::*;
        match self {
            Self::Of(func @ (And | Or | Xor)) => bytes(func),
            Self::Of(Add) => narrow!(|a, b| a.saturating_add(b)),
            Self::Of(Subtract) => narrow!(|a, b| a.saturating_sub(b)),
            Self::Of(AbsDiff) => narrow!(|a, b| a.abs_diff(b)),
            Self::Of(Min) => each!(numbers, |a, b| lesser(a, b)),
            Self::Of(Max) => each!(numbers, |a, b| greater(a, b)),
            Self::Least => each!(integers, |a, b, c| a.min(b).min(c)),
            Self::Greatest => each!(integers, |a, b, c| a.max(b).max(c)),
            Self::ProductOfBytes { is_scaled: false } => {
                each!([U8 u8], |a, b| (u16::from(a) * u16::from(b)).min(255) as u8)
            }
            Self::ProductOfBytes { is_scaled: true } => {
                Box::new(move |out, inputs, _| dispatch!(vectors.0, simd => products_over_255(simd, inputs, out)))
            }
            Self::MedianOfNine => median_of_nine(vectors, ty),
            Self::Of(Less) => each!(numbers, |a, b| truth(a < b)),
            Self::Of(LessEqual) => each!(numbers, |a, b| truth(a <= b)),
            Self::Of(Equal) => each!(numbers, |a, b| truth(a == b)),
            Self::SelectIf(Less) => each!(numbers, |a, b, c, d| chosen(a < b, c, d)),
            Self::SelectIf(LessEqual) => each!(numbers, |a, b, c, d| chosen(a <= b, c, d)),
            Self::SelectIf(_) => each!(numbers, |a, b, c, d| chosen(a == b, c, d)),
            Self::Of(Select) => with_type!(ty, bits, T => vectors.select::<T>()),
            Self::Of(ShiftLeft) => each!([U32 u32, I32 u32, I64 u64], |a, b| a.wrapping_shl(b as _)),
            Self::Of(ShiftRight) => each!([U32 u32, I32 i32, I64 i64], |a, b| a.wrapping_shr(b as _)),
            Self::Of(CountOnes) => each!(bits, |a| a.count_ones() as u8),
            Self::Of(Quotient) => {
                each!([U32 u32], |a, b| rounded_f64((f64::from(a) / f64::from(b.max(1))).floor(), 0.0, f64::MAX) as u32)
            }
            Self::Of(OrderKey) => {
                each!([I32 i32, F32 i32, I64 i64, F64 i64], |a| chosen(a < 0, a ^ T::MAX, a))
            }
            Self::Of(Sqrt) => float!(|a| a.sqrt()),
            Self::Of(Fmod) => float!(|a, b| a % b),
            Self::Of(Round(Direction::Down)) => float!(|a| a.floor()),
            Self::Of(Round(Direction::Up)) => float!(|a| a.ceil()),
            Self::Of(Round(Direction::Nearest)) => float!(|a| a.round_ties_even()),
            Self::Of(Round(Direction::TowardZero)) => float!(|a| a.trunc()),
            Self::NearestI64 => each!([F64 f64], |a| a.round_ties_even() as i64),
            Self::Of(UnpackHalf) => each!([F16 u16], |a| scalar::widened_half(a)),
            Self::Of(PackHalf { toward_zero: false }) => each!([F32 u32], |a| scalar::nearest_half(a)),
            Self::Of(PackHalf { toward_zero: true }) => each!([F32 u32], |a| scalar::half_toward_zero(a)),
            Self::Of(ClampUnit { signed: false }) => each!([F32 u32], |a| scalar::within_unit(a, false)),
            Self::Of(ClampUnit { signed: true }) => each!([F32 u32], |a| scalar::within_unit(a, true)),
            Self::SrgbGuess => each!([F32 f32], |a| scalar::srgb_guess(a)),
            Self::Of(SrgbCurve) => each!([F32 f32], |a| scalar::srgb_curve(a)),
            Self::Of(UlpError { half }) => {
                vectors.each(inlined!(move |[a, b]: [f32; 2]| canonical_f32(scalar::ulp_error(a, b, half))))
            }
            Self::Of(func) => unreachable!("{func:?} is lowered to other steps"),
        }
    }
}

/// The kernel that adds its first input to the i32 totals that it is to fill, and takes its second from them.
#[expect(clippy::useless_conversion, reason = "one body serves each type, the widest too")]
pub(in crate::cpu) fn running_sum(vectors: Vectors, ty: Ty) -> Kernel {
    with_type!(ty, [U8 u8, I8 i8, U16 u16, I16 i16, U32 i32, I32 i32], T => Box::new(move |out, inputs, _| {
        vectors.run(inlined!(|| {
            let totals = lanes_mut::<i32>(out);
            let pairs = lanes::<T>(inputs[0], totals.len()).iter().zip(lanes::<T>(inputs[1], totals.len()));
            for (total, (new, old)) in totals.iter_mut().zip(pairs) {
                *total = Unaligned({ total.0 }.wrapping_add(new.0.into()).wrapping_sub(old.0.into()));
            }
        }))
    }))
}

/// The kernel that gives the bits of one constant where its input lies within two others, and else those of a second. The
/// result's type has one byte, or as many as the input's.
pub(in crate::cpu) fn within(
    vectors: Vectors,
    [input, result]: [Ty; 2],
    limits: [u64; 2],
    choices: [u64; 2],
) -> Kernel {
    macro_rules! of {
        ($bits:ty) => {{
            let ([low, high], [inside, outside]) = (limits.map(low_bytes::<T>), choices.map(low_bytes::<$bits>));
            // Of a choice between the two, the compiler would make a shift of the word that holds both.
            let difference = inside ^ outside;
            vectors.each(inlined!(move |[own]: [T; 1]| chosen((low <= own) & (own <= high), difference, 0) ^ outside))
        }};
    }
    match (input.size(), result.size()) {
        (_, 1) => with_type!(input, numbers, T => of!(u8)),
        (2, _) => with_type!(input, [U16 u16, I16 i16], T => of!(u16)),
        (4, _) => with_type!(input, [U32 u32, I32 i32, F32 f32], T => of!(u32)),
        _ => with_type!(input, [I64 i64, F64 f64], T => of!(u64)),
    }
}

impl Vectors {
    /// Overwrites the elements of a type that a mask of u8 selects.
    pub fn blend(self, ty: Ty, mask: &[u8], new: &[u8], old: &mut [u8]) {
        with_type!(ty, bits, T => self.run(inlined!(|| {
            let old: &mut [Unaligned<T>] = bytemuck::cast_slice_mut(old);
            // The compiler would make a masked store of a plain choice, and that is very slow on AMD's processors.
            let zero: T = std::hint::black_box(0);
            for ((old, new), &mask) in old.iter_mut().zip(lanes::<T>(new, mask.len())).zip(mask) {
                *old = Unaligned(chosen(mask != 0, new.0, old.0) | zero);
            }
        })))
    }
}
