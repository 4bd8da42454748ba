//! Short weighted sums of halves, which most small filters are, as loops of their own. Choosing each link anew takes about as long
//! as their arithmetic does.

use fearless_simd::{dispatch, prelude::*};

use super::{Chain, End, Form, Link, Place};
use crate::{
    base::dtype::Ty,
    cpu::kernels::{
        GROUP, Kernel, Vectors, ahead::Ahead, group, inlined, instructions::bytes_of_halves, widen::Source,
    },
};

const MINUS_ONE: u16 = u16::MAX;

/// `(bias + some weighted inputs) >> shift`. It wraps, and so is the same in any order.
pub(super) struct Sum {
    bias: u16,
    /// That of all its inputs.
    form: Form,
    terms: Vec<(usize, u16)>,
    shift: u32,
    /// Whether it is clamped to bytes.
    gives_bytes: bool,
}

/// The constants of a sum of `N` terms.
#[derive(Clone, Copy)]
struct Numbers<const N: usize> {
    weights: [u16; N],
    bias: u16,
    shift: u32,
}

fn constant(place: Place) -> Option<u16> {
    if let Place::Constant([low, high, ..]) = place { Some(u16::from_le_bytes([low, high])) } else { None }
}

impl Sum {
    /// `None` unless a chain is such a sum.
    pub fn of(Chain { work, start, links, end }: &Chain) -> Option<Self> {
        let gives_bytes = matches!(end, End::Byte);
        let mut sum = Self { bias: 0, form: Form::Own, terms: Vec::new(), shift: 0, gives_bytes };
        match start.1 {
            _ if *work != Ty::U16 || !(gives_bytes || end.size() == 2) => return None,
            None => sum.bias = constant(start.0)?,
            Some(Ty::U8) => sum.add((start.0, Form::U8), 1)?,
            Some(Ty::U16 | Ty::I16) => sum.add((start.0, Form::Own), 1)?,
            _ => return None,
        }
        for (number, &(link, [x, w])) in (1..).zip(links) {
            match (link, constant(x.0)) {
                (Link::Add, Some(term)) => sum.bias = sum.bias.wrapping_add(term),
                (Link::Add, None) => sum.add(x, 1)?,
                (Link::Subtract, None) => sum.add(x, MINUS_ONE)?,
                (Link::AddProduct, None) => sum.add(x, constant(w.0)?)?,
                (Link::Multiply, Some(factor)) => {
                    let weights = sum.terms.iter_mut().map(|(_, weight)| weight).chain([&mut sum.bias]);
                    weights.for_each(|weight| *weight = weight.wrapping_mul(factor));
                }
                (Link::ShiftRight, Some(bits)) if number == links.len() => sum.shift = bits.into(),
                _ => return None,
            }
        }
        Some(sum)
    }

    fn add(&mut self, (place, form): (Place, Form), weight: u16) -> Option<()> {
        let is_alike = form != Form::Uniform && (self.terms.is_empty() || form == self.form);
        let Some(Place::Input(input)) = is_alike.then_some(place) else { return None };
        self.form = form;
        self.terms.push((input, weight));
        Some(())
    }

    /// `None` if it is too long for a loop of its own.
    pub fn kernel(mut self, vectors: Vectors) -> Option<Kernel> {
        self.terms.sort_by_key(|&(_, weight)| weight);
        let weights: Vec<_> = self.terms.iter().map(|&(_, weight)| weight).collect();
        let is_plain = self.bias == 0 && self.shift == 0 && !self.gives_bytes;
        Some(match weights[..] {
            [1, MINUS_ONE] if is_plain => self.plain_kernel(vectors, inlined!(|| [1, MINUS_ONE])),
            [1, 1, 2] if is_plain => self.plain_kernel(vectors, inlined!(|| [1, 1, 2])),
            [a, b] => self.kernel_of(vectors, [a, b]),
            [a, b, c] => self.kernel_of(vectors, [a, b, c]),
            [a, b, c, d] => self.kernel_of(vectors, [a, b, c, d]),
            [a, b, c, d, e] => self.kernel_of(vectors, [a, b, c, d, e]),
            _ => return None,
        })
    }

    fn kernel_of<const N: usize>(self, vectors: Vectors, weights: [u16; N]) -> Kernel {
        let numbers = Numbers { weights, bias: self.bias, shift: self.shift };
        Box::new(move |out, inputs, ahead| {
            dispatch!(vectors.0, simd => match (self.form, self.gives_bytes) {
                (Form::U8, true) => self.run::<_, u8, N, GROUP>(simd, numbers, inputs, out, ahead),
                (Form::U8, false) => self.run::<_, u8, N, { 2 * GROUP }>(simd, numbers, inputs, out, ahead),
                (_, true) => self.run::<_, u16, N, GROUP>(simd, numbers, inputs, out, ahead),
                (_, false) => self.run::<_, u16, N, { 2 * GROUP }>(simd, numbers, inputs, out, ahead),
            })
        })
    }

    /// Derivatives and small Gaussians are made of a few sums whose weights the compiler sees, so that it multiplies nothing.
    fn plain_kernel<const N: usize>(
        self,
        vectors: Vectors,
        weights: impl Fn() -> [u16; N] + Copy + Send + Sync + 'static,
    ) -> Kernel {
        let numbers = inlined!(move || Numbers { weights: weights(), bias: 0, shift: 0 });
        Box::new(move |out, inputs, ahead| {
            dispatch!(vectors.0, simd => match self.form {
                Form::U8 => self.run::<_, u8, N, { 2 * GROUP }>(simd, numbers(), inputs, out, ahead),
                _ => self.run::<_, u16, N, { 2 * GROUP }>(simd, numbers(), inputs, out, ahead),
            })
        })
    }

    /// A group of its results has so many bytes.
    #[inline(always)]
    fn run<S: Simd, T: Source, const N: usize, const BYTES: usize>(
        &self,
        simd: S,
        Numbers { weights, bias, shift }: Numbers<N>,
        inputs: &[&[u8]],
        out: &mut [u8],
        ahead: &mut Ahead,
    ) {
        let (groups, bias) = (out.as_chunks_mut::<BYTES>().0, S::u16s::splat(simd, bias));
        let (pace, mut terms) = (ahead.pace(groups.len()), [(&[][..], bias); N]);
        for (number, term) in terms.iter_mut().enumerate() {
            *term = (inputs[self.terms[number].0], S::u16s::splat(simd, weights[number]));
        }
        for (number, out) in groups.iter_mut().enumerate() {
            if pace > 0 {
                ahead.fetch(pace);
            }
            let mut own = terms;
            own.iter_mut()
                .for_each(inlined!(|(input, _): &mut (&[u8], _)| *input = group(input, number, size_of::<T>())));
            let total = inlined!(|vector: usize| {
                let mut total = bias;
                for (input, weight) in own {
                    total += T::i16s(simd, input, vector).cast_unsigned() * weight;
                }
                (total >> shift).cast_signed()
            });
            for (vector, out) in out.chunks_exact_mut(S::u8s::LEN).enumerate() {
                match BYTES {
                    GROUP => bytes_of_halves::<S>(total(2 * vector), total(2 * vector + 1)).store_slice(out),
                    _ => total(vector).to_bytes().store_slice(out),
                }
            }
        }
    }
}
