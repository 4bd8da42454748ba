//! Medians: by a sorting network for the smallest windows, and else by bisecting the range of the type.

use super::{
    extremes::in_order,
    frame::{Axes, Frame, VALUE, border_or, filter_builder},
};
use crate::{
    api::IntoExpr,
    base::{
        dtype::{
            DType::{F32, I16, U8},
            Ty,
        },
        error::{Result, ensure},
    },
    graph::filter::Window,
    ops::{
        border::Border,
        declaration::{A, AXES, Body, Example, Kind, Operation, required},
    },
    term::{
        Term,
        filter::{Neighbours, Stage, Turn},
        formula::Value,
    },
};

const NAME: &str = "median_blur";
/// The most turns of a median, which takes each tap once for each bit.
const MAX_TURNS: usize = 8192;
const MAX_NETWORK_SIZE: usize = 5;

/// The middle value of the square window of an odd size around each element. NaN sorts above infinity.
///
/// # Errors
///
/// Refuses a size that is even, or above 31 for 8 bits, 21 for 16-bit integers, 15 for f16 and 32 bits, and 11 for f64.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[1u8, 2, 200, 4, 5], [1, 5])?;
/// assert_eq!(wgpix::median_blur(&a, 3).eval()?.to_vec::<u8>()?, [1, 2, 4, 5, 5]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn median_blur(a: impl IntoExpr, size: usize) -> MedianBlur {
    MedianBlur { frame: Frame::new(a, Border::Replicate), size }
}

pub(super) const MEDIAN_BLUR: Operation = Operation {
    name: "median_blur",
    doc: "The middle value of the square window of an odd `size` around each element. NaN sorts above infinity.",
    refuses: "a size that is even, or above 31 for 8 bits, 21 for 16-bit integers, 15 for f16 and 32 bits, and 11 for f64",
    parameters: &[A, required("size", Kind::Count), border_or("replicate"), VALUE, AXES],
    body: Body::Elements(|x| Ok(MedianBlur { frame: Frame::of(x)?, size: x.get("size")? }.into())),
    example: Example { arrays: &[("a", "[[1, 2, 200, 4, 5]]", U8)], arguments: "a, 3", result: "[[1, 2, 4, 5, 5]]" },
    samples: &[(&[U8, F32], "a, 3"), (&[I16], "a[..., 0], 5"), (&[U8], "a[..., 0], 7")],
};

/// A call of [`median_blur`].
#[derive(Debug, Clone)]
#[must_use]
pub struct MedianBlur {
    frame: Frame,
    size: usize,
}

filter_builder!(MedianBlur);

impl MedianBlur {
    fn build(self) -> Result<Term> {
        self.frame.apply(NAME, Axes::Two, |field| {
            let (size, ty) = (self.size, field.term.ty);
            let bits = if ty == Ty::F16 { 32 } else { 8 * ty.size() };
            let most = ((MAX_TURNS / bits).isqrt() - 1) | 1;
            ensure!(
                size % 2 == 1 && size <= most,
                Argument,
                NAME,
                "for {ty}, the size must be odd and at most {most}, not {size}"
            );
            if size == 1 {
                return Ok(field.term.clone());
            }
            let window = field.window([1, size, size], None)?;
            field.with_plain_border(window, |field| {
                in_order(field, false, |keys| keys.filtered(&Median { window, ty: keys.term.ty }, &|median| median))
            })
        })
    }
}

/// The median of integers. Its totals are a guess, the guess's next move, and the taps that are below it.
#[derive(Hash)]
struct Median {
    window: Window,
    ty: Ty,
}

impl Median {
    fn size(&self) -> usize {
        self.window.size[1]
    }

    /// The median's place among the sorted taps.
    fn rank(&self) -> usize {
        self.size() * self.size() / 2
    }

    fn work(&self) -> Ty {
        if self.ty.is_narrow() { Ty::I32 } else { self.ty }
    }
}

impl Stage for Median {
    fn window(&self) -> Window {
        self.window
    }

    fn turns(&self) -> Vec<Turn> {
        self.window.taps().map(|tap| Turn::new(tap, &[])).collect()
    }

    fn is_median(&self) -> bool {
        true
    }

    fn rounds(&self) -> usize {
        8 * self.ty.size()
    }

    fn start<'a>(&self, image: Value<'a>) -> Vec<Value<'a>> {
        let quarter = 1 << (self.rounds() - 2);
        let middle = if self.ty.is_unsigned() { 2 * quarter } else { 0 };
        vec![image.bits(self.work(), middle), image.bits(self.work(), quarter), image.number(Ty::I32, 0.0)]
    }

    fn step<'a>(&self, totals: &[Value<'a>], tap: &[Value<'a>], _: &[Value<'a>]) -> Vec<Value<'a>> {
        vec![totals[0], totals[1], (totals[2] + 1).when(tap[0].less(totals[0]), totals[2])]
    }

    fn renew<'a>(&self, totals: &[Value<'a>]) -> Vec<Value<'a>> {
        let (guess, stride, below) = (totals[0], totals[1], totals[2]);
        let next = (guess + stride).when(below.at_most(self.rank() as f64), guess - stride.max(1));
        vec![next, stride >> 1, below.number(Ty::I32, 0.0)]
    }

    fn close<'a>(&self, totals: &[Value<'a>]) -> Vec<Value<'a>> {
        vec![totals[0].cast(self.ty)]
    }

    /// Each column is sorted once. Two neighbouring pixels share all columns but one, and so the merging of those.
    fn stencil<'a>(&self, neighbours: &mut Neighbours<'a>) -> Option<Value<'a>> {
        let size = Some(self.size()).filter(|&size| size <= MAX_NETWORK_SIZE)?;
        let right = |values: &[Value<'a>], pixels| values.iter().map(|value| value.right(pixels)).collect::<Vec<_>>();
        let column = sorted(&(0..size).map(|up| neighbours.at(0, up, 0)).collect::<Vec<_>>());
        let double = |values: Vec<_>, level: u32| merged(&values, &right(&values, 1usize << level));
        let shared = (0..(size - 1).ilog2()).fold(column.clone(), double);
        // No other shared tap can be the median.
        let shared = &shared[self.rank() - size..=self.rank()];
        let even = middle_of(&right(shared, 1), &column);
        Some(even.or_at_odd_pixels(middle_of(shared, &right(&column, size - 1))))
    }
}

/// The median of two sorted lists, of which the first is one longer.
fn middle_of<'a>(longer: &[Value<'a>], shorter: &[Value<'a>]) -> Value<'a> {
    let (last, rest) = (longer[shorter.len()], &longer[..shorter.len()]);
    rest.iter().rev().zip(shorter).fold(last, |least, (a, &b)| least.min(a.max(b)))
}

fn sorted<'a>(values: &[Value<'a>]) -> Vec<Value<'a>> {
    let (first, second) = values.split_at(values.len() / 2);
    if first.is_empty() { values.into() } else { merged(&sorted(first), &sorted(second)) }
}

/// Batcher's odd-even merge of two sorted lists.
fn merged<'a>(a: &[Value<'a>], b: &[Value<'a>]) -> Vec<Value<'a>> {
    let ordered = |a: Value<'a>, b: Value<'a>| [a.min(b), a.max(b)];
    match (a, b) {
        ([], rest) | (rest, []) => return rest.into(),
        (&[a], &[b]) => return ordered(a, b).into(),
        _ => {}
    }
    let every_other = |values: &[Value<'a>], first| values.iter().skip(first).step_by(2).copied().collect::<Vec<_>>();
    let [even, odd] = [0, 1].map(|first| merged(&every_other(a, first), &every_other(b, first)));
    let pairs = odd.len().min(even.len() - 1);
    let middle = (0..pairs).flat_map(|index| ordered(odd[index], even[index + 1]));
    [even[0]].into_iter().chain(middle).chain(odd[pairs..].iter().chain(&even[pairs + 1..]).copied()).collect()
}
