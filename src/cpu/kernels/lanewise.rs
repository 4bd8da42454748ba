//! Kernels of one step, for what is no link of a chain.

use bytemuck::Pod;

use super::{
    GROUP, Input, Kernel, Vectors, inlined,
    scalar::{self, canonical_f32, canonical_f64, rounded_f32, rounded_f64},
    store, with_type,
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
    /// The least of three, the greatest, and the one between.
    Least,
    Greatest,
    Middle,
    /// A quotient of integers below 2^23, which f32 finds exactly.
    SmallQuotient,
    /// An f64 rounded to an i64.
    NearestI64,
    SrgbGuess,
}

impl Vectors {
    /// The kernel of a function of `N` operands of one type.
    fn each<T: Pod, U: Pod, const N: usize>(self, f: impl Fn([T; N]) -> U + Send + Sync + 'static) -> Kernel {
        Box::new(move |out, inputs| {
            let inputs: [Input; N] = inputs.try_into().expect("it has so many operands");
            self.run(inlined!(|_| {
                for (number, out) in out.chunks_exact_mut(GROUP * size_of::<U>()).enumerate() {
                    let mut groups = [inputs[0].lanes::<T, GROUP>(number * GROUP); N];
                    (1..N).for_each(inlined!(|own: usize| groups[own] = inputs[own].lanes(number * GROUP)));
                    store::<U, GROUP>(
                        out,
                        inlined!(|lane: usize| {
                            let mut operands = [T::zeroed(); N];
                            (0..N).for_each(inlined!(|own: usize| operands[own] = groups[own][lane].0));
                            f(operands)
                        }),
                    );
                }
            }))
        })
    }

    fn select<T: Pod>(self) -> Kernel {
        Box::new(move |out, inputs| {
            self.run(inlined!(|_| {
                for (number, out) in out.chunks_exact_mut(GROUP * size_of::<T>()).enumerate() {
                    let mask = inputs[0].lanes::<u8, GROUP>(number * GROUP);
                    let (a, b) =
                        (inputs[1].lanes::<T, GROUP>(number * GROUP), inputs[2].lanes::<T, GROUP>(number * GROUP));
                    store::<T, GROUP>(out, inlined!(|lane: usize| chosen(mask[lane].0 != 0, a[lane].0, b[lane].0)));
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
            Self::Middle => each!(integers, |a, b, c| a.min(b).max(a.max(b).min(c))),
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
            Self::SmallQuotient => each!([I32 i32], |a, b| {
                rounded_f32((a as f32 / b.max(1) as f32).floor(), 0.0, f32::MAX).wrapping_sub(rounded_f32(0.0, 0.0, 1.0))
            }),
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
pub(in crate::cpu) fn running_sum(vectors: Vectors, ty: Ty) -> Kernel {
    with_type!(ty, [U8 u8, I8 i8, U16 u16, I16 i16, U32 i32, I32 i32], T => Box::new(move |out, inputs| {
        vectors.run(inlined!(|_| {
            for (number, out) in out.chunks_exact_mut(GROUP * size_of::<i32>()).enumerate() {
                let totals = *Input::of(out).lanes::<i32, GROUP>(0);
                let (new, old) = (inputs[0].lanes::<T, GROUP>(number * GROUP), inputs[1].lanes::<T, GROUP>(number * GROUP));
                store::<i32, GROUP>(out, inlined!(|lane: usize| {
                    totals[lane].0.wrapping_add(new[lane].0.into()).wrapping_sub(old[lane].0.into())
                }));
            }
        }))
    }))
}
