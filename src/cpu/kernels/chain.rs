//! Chains: a value that some steps change in turn, and that stays in the processor's registers meanwhile.
//!
//! A pass over a block costs a store for every vector, and processors do far more arithmetic than stores. So sums of
//! products, polynomials and the conversions around them are one pass. Its loop picks each link anew for every few
//! vectors, which costs little, since the choices repeat.

use bytemuck::Pod;
use num_traits::AsPrimitive;

use super::{
    GROUP, Input, Kernel, Vectors, inlined,
    scalar::{canonical_f32, canonical_f64, rounded_f32, rounded_f64},
    store, with_type,
};
use crate::base::dtype::Ty;

/// What becomes of the value so far, `v`, given one operand `x` or a second one `w`. Integers wrap.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::cpu) enum Link {
    Add,
    Subtract,
    Multiply,
    /// `v + x * w`, whose product rounds.
    AddProduct,
    /// Floats only, as are the next two.
    Divide,
    /// `x * w + v`, which rounds once.
    Fma,
    /// `v * x + w`, likewise.
    Horner,
    /// Integers only, as are the rest. All their operands are uniform.
    And,
    ShiftRight,
    ShiftRightSigned,
    /// A signed `v` within `x..=w`.
    Clamp,
}

/// How an operand is stored. `w` is never narrower than the chain's own type.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::cpu) enum Form {
    U8,
    U16,
    I16,
    Own,
    /// In the chain's own type, with one value for all lanes.
    Uniform,
}

impl Form {
    /// How a chain that works in one type can read an operand of another, which is narrower.
    pub fn narrow(ty: Ty, work: Ty) -> Option<Self> {
        match (ty, work.size()) {
            (Ty::U8, 2 | 4) => Some(Self::U8),
            (Ty::U16, 4) => Some(Self::U16),
            (Ty::I16, 4) => Some(Self::I16),
            _ => None,
        }
    }
}

/// Its inputs are its first value, and then the operands of each link.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(in crate::cpu) struct Chain {
    /// The type of the first value, which is no wider than `work` unless that is a float.
    pub start: Ty,
    /// U16, U32, I64, F32 or F64.
    pub work: Ty,
    /// Each with the forms of `x` and `w`.
    pub links: Vec<(Link, Form, Form)>,
    /// Integers keep their low bits. Floats are rounded and saturated.
    pub result: Ty,
}

impl Chain {
    pub fn kernel(self, vectors: Vectors) -> Kernel {
        // The lanes fill half of the registers.
        match self.work {
            Ty::U16 => self.kernel_of::<u16, GROUP, GROUP>(vectors),
            Ty::U32 => self.kernel_of::<u32, GROUP, 64>(vectors),
            Ty::F32 => self.kernel_of::<f32, GROUP, 64>(vectors),
            Ty::F64 => self.kernel_of::<f64, 64, 32>(vectors),
            _ => self.kernel_of::<u64, 64, 32>(vectors),
        }
    }

    fn kernel_of<W: Work, const WIDEST: usize, const N: usize>(self, vectors: Vectors) -> Kernel {
        Box::new(move |out, inputs| {
            vectors.run(inlined!(|is_widest| match is_widest {
                true => self.run::<W, WIDEST>(out, inputs),
                false => self.run::<W, N>(out, inputs),
            }))
        })
    }

    #[inline(always)]
    fn run<W: Work, const N: usize>(&self, out: &mut [u8], inputs: &[Input]) {
        for (number, out) in out.chunks_exact_mut(N * self.result.size()).enumerate() {
            let mut lanes = Lanes::<W, N> { values: [W::zeroed(); N], first: number * N, inputs: inputs.iter() };
            W::start(&mut lanes, self.start);
            for &(link, x, w) in &self.links {
                match link {
                    Link::Add => lanes.with_one(x, inlined!(|v, x| v.plus(x))),
                    Link::Subtract => lanes.with_one(x, inlined!(|v, x| v.minus(x))),
                    Link::Multiply => lanes.with_one(x, inlined!(|v, x| v.times(x))),
                    Link::AddProduct => lanes.with_two(x, w, inlined!(|v, x, w| v.plus(x.times(w)))),
                    _ => W::own_link(&mut lanes, link, x, w),
                }
            }
            W::finish(&lanes.values, self.result, out);
        }
    }
}

/// The values of `N` lanes on their way through a chain.
struct Lanes<'a, W, const N: usize> {
    values: [W; N],
    first: usize,
    /// Those that are still to be read.
    inputs: std::slice::Iter<'a, Input<'a>>,
}

impl<'a, W: Work, const N: usize> Lanes<'a, W, N> {
    #[inline(always)]
    fn next_input(&mut self) -> Input<'a> {
        *self.inputs.next().expect("each link has its operands")
    }

    #[inline(always)]
    fn update(&mut self, new: impl Fn(W, usize) -> W) {
        for lane in 0..N {
            self.values[lane] = new(self.values[lane], lane);
        }
    }

    /// Updates each value from itself, an input's element and the lane's number.
    #[inline(always)]
    fn update_from<T: Pod>(&mut self, input: Input, new: impl Fn(W, T, usize) -> W) {
        let elements = input.lanes::<T, N>(self.first);
        self.update(inlined!(|value, lane| new(value, elements[lane].0, lane)));
    }

    #[inline(always)]
    fn update_by(&mut self, x: Input, form: Form, new: impl Fn(W, W, usize) -> W) {
        let size = size_of::<W>();
        match form {
            Form::U8 if size <= 4 => self.update_from(x, inlined!(|v, x: u8, lane| new(v, W::of(x.into()), lane))),
            Form::U16 if size == 4 => self.update_from(x, inlined!(|v, x: u16, lane| new(v, W::of(x.into()), lane))),
            Form::I16 if size == 4 => self.update_from(x, inlined!(|v, x: i16, lane| new(v, W::of(x.into()), lane))),
            Form::Uniform => {
                let x = x.first();
                self.update(inlined!(|v, lane| new(v, x, lane)));
            }
            _ => self.update_from(x, new),
        }
    }

    #[inline(always)]
    fn with_one(&mut self, form: Form, new: impl Fn(W, W) -> W) {
        let x = self.next_input();
        self.update_by(x, form, inlined!(|v, x, _| new(v, x)));
    }

    #[inline(always)]
    fn with_two(&mut self, form: Form, form_of_w: Form, new: impl Fn(W, W, W) -> W) {
        let (x, w) = (self.next_input(), self.next_input());
        if form_of_w == Form::Uniform {
            let w = w.first();
            self.update_by(x, form, inlined!(|v, x, _| new(v, x, w)));
        } else {
            let w = w.lanes::<W, N>(self.first);
            self.update_by(x, form, inlined!(|v, x, lane: usize| new(v, x, w[lane].0)));
        }
    }

    #[inline(always)]
    fn load<T: Pod + AsPrimitive<W>>(&mut self) {
        let input = self.next_input();
        self.update_from(input, inlined!(|_, element: T, _| element.as_()));
    }
}

/// A type that a chain works in.
trait Work: Pod {
    fn of(narrow: i32) -> Self;
    fn plus(self, other: Self) -> Self;
    fn minus(self, other: Self) -> Self;
    fn times(self, other: Self) -> Self;
    fn start<const N: usize>(lanes: &mut Lanes<Self, N>, ty: Ty);
    /// A link that only integers have, or only floats.
    fn own_link<const N: usize>(lanes: &mut Lanes<Self, N>, link: Link, x: Form, w: Form);
    fn finish<const N: usize>(values: &[Self; N], ty: Ty, out: &mut [u8]);
}

macro_rules! integer_work {
    ($($work:ty, $signed:ty, starts $starts:tt, results $results:tt;)*) => {$(
        impl Work for $work {
            #[inline(always)]
            fn of(narrow: i32) -> Self {
                narrow as Self
            }

            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                self.wrapping_add(other)
            }

            #[inline(always)]
            fn minus(self, other: Self) -> Self {
                self.wrapping_sub(other)
            }

            #[inline(always)]
            fn times(self, other: Self) -> Self {
                self.wrapping_mul(other)
            }

            #[inline(always)]
            fn start<const N: usize>(lanes: &mut Lanes<Self, N>, ty: Ty) {
                with_type!(if ty.size() == size_of::<Self>() { ty.bits() } else { ty }, $starts, T => lanes.load::<T>())
            }

            #[inline(always)]
            fn own_link<const N: usize>(lanes: &mut Lanes<Self, N>, link: Link, _: Form, _: Form) {
                let x: Self = lanes.next_input().first();
                match link {
                    Link::And => lanes.update(inlined!(|v, _| v & x)),
                    Link::ShiftRight => lanes.update(inlined!(|v: Self, _| v.wrapping_shr(x as u32))),
                    Link::ShiftRightSigned => lanes.update(inlined!(|v, _| (v as $signed).wrapping_shr(x as u32) as Self)),
                    _ => {
                        let high: $signed = lanes.next_input().first();
                        lanes.update(inlined!(|v, _| (v as $signed).max(x as $signed).min(high) as Self));
                    }
                }
            }

            #[inline(always)]
            fn finish<const N: usize>(values: &[Self; N], ty: Ty, out: &mut [u8]) {
                with_type!(ty.bits(), $results, T => store::<T, N>(out, inlined!(|lane: usize| values[lane] as T)))
            }
        }
    )*};
}

integer_work! {
    u16, i16, starts [U8 u8, I8 i8, U16 u16], results [U8 u8, U16 u16];
    u32, i32, starts [U8 u8, I8 i8, U16 u16, I16 i16, U32 u32], results [U8 u8, U16 u16, U32 u32];
    u64, i64, starts [U8 u8, I8 i8, U16 u16, I16 i16, U32 u32, I32 i32, I64 u64], results [U8 u8, U16 u16, U32 u32, I64 u64];
}

macro_rules! float_work {
    ($($work:ty, $rounded:ident, $soft_fma:path, starts $starts:tt;)*) => {$(
        impl Work for $work {
            #[inline(always)]
            fn of(narrow: i32) -> Self {
                narrow as Self
            }

            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                self + other
            }

            #[inline(always)]
            fn minus(self, other: Self) -> Self {
                self - other
            }

            #[inline(always)]
            fn times(self, other: Self) -> Self {
                self * other
            }

            #[inline(always)]
            fn start<const N: usize>(lanes: &mut Lanes<Self, N>, ty: Ty) {
                with_type!(ty, $starts, T => lanes.load::<T>())
            }

            #[inline(always)]
            fn own_link<const N: usize>(lanes: &mut Lanes<Self, N>, link: Link, x: Form, w: Form) {
                // Without an instruction, `mul_add` calls the C library, and MinGW's rounds twice.
                let is_mingw = cfg!(all(windows, target_env = "gnu"));
                let fma = inlined!(|a: Self, b, c| if is_mingw { $soft_fma(a, b, c) } else { a.mul_add(b, c) });
                match link {
                    Link::Fma => lanes.with_two(x, w, inlined!(|v, x, w| fma(x, w, v))),
                    Link::Horner => lanes.with_two(x, w, fma),
                    _ => lanes.with_one(x, inlined!(|v, x| v / x)),
                }
            }

            #[inline(always)]
            fn finish<const N: usize>(values: &[Self; N], ty: Ty, out: &mut [u8]) {
                let (at, wide) = (inlined!(|lane: usize| values[lane]), inlined!(|lane: usize| values[lane] as f64));
                match ty {
                    Ty::U8 => store::<_, N>(out, inlined!(|lane| $rounded(at(lane), 0.0, 255.0) as u8)),
                    Ty::I8 => store::<_, N>(out, inlined!(|lane| $rounded(at(lane), -128.0, 127.0) as u8)),
                    Ty::U16 => store::<_, N>(out, inlined!(|lane| $rounded(at(lane), 0.0, 65535.0) as u16)),
                    Ty::I16 => store::<_, N>(out, inlined!(|lane| $rounded(at(lane), -32768.0, 32767.0) as u16)),
                    Ty::U32 => store::<_, N>(out, inlined!(|lane| rounded_f64(wide(lane), 0.0, u32::MAX.into()) as u32)),
                    Ty::I32 => {
                        store::<_, N>(out, inlined!(|lane| rounded_f64(wide(lane), i32::MIN.into(), i32::MAX.into()) as u32))
                    }
                    Ty::F32 => store::<_, N>(out, inlined!(|lane| canonical_f32(at(lane) as f32))),
                    _ => store::<_, N>(out, inlined!(|lane| canonical_f64(wide(lane)))),
                }
            }
        }
    )*};
}

float_work! {
    f32, rounded_f32, libm::fmaf, starts [U8 u8, I8 i8, U16 u16, I16 i16, U32 u32, I32 i32, F32 f32];
    f64, rounded_f64, libm::fma, starts [U8 u8, I8 i8, U16 u16, I16 i16, U32 u32, I32 i32, I64 i64, F32 f32, F64 f64];
}
