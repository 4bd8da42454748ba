//! Canny's edges: the ridges of the gradient, where they are joined to a strong one.

use super::images_of;
use crate::{
    api::{Expr, IntoExpr},
    base::{
        dtype::{
            DType::{I16, U8},
            Ty,
        },
        error::{Result, ensure},
        layout::with_extent,
    },
    graph::{
        Func, Op,
        filter::Window,
        objects::{Objects, STRONG},
    },
    ops::{
        border::Border,
        declaration::{A, AXES, Body, Example, Given, Kind, Literal, Operation, flag, required},
        filters::derivatives::sobel,
        image::{check_type, delivered},
        operators::{builder, options},
    },
    term::{
        Term,
        filter::{Neighbours, Stage, Turn, Volumes},
        formula::{Value, map},
    },
};

const NAME: &str = "canny";
/// A *slope* has the gradient's magnitude above these bits, and in them one of the directions below.
const DIRECTION_BITS: u32 = 2;
const DIRECTION: i32 = (1 << DIRECTION_BITS) - 1;
/// For each direction: the row and column of a pixel's two neighbours along it, and whether it may equal the second.
const NEIGHBOURS: [([[usize; 2]; 2], bool); 4] =
    [([[1, 0], [1, 2]], true), ([[0, 1], [2, 1]], true), ([[0, 0], [2, 2]], false), ([[0, 2], [2, 0]], false)];
/// The tangents of 22.5° and 67.5°, in so many bits.
const TANGENTS: [i32; 2] = [13573, 79109];
const TANGENT_BITS: u32 = 15;

/// Gives 255 on the edges of an image, and 0 elsewhere. An edge is a ridge of the gradient that stays above one threshold,
/// and somewhere exceeds the other. Of several channels, each pixel takes the steepest.
///
/// # Errors
///
/// Refuses an image other than u8, a size other than 3, 5 or 7, and a threshold that is NaN.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[0u8, 0, 0, 100, 100, 100], [1, 6])?;
/// assert_eq!(wgpix::canny(&a, 100.0, 399.0).eval()?.to_vec::<u8>()?, [0, 0, 255, 0, 0, 0]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn canny(a: impl IntoExpr, low: f64, high: f64) -> Canny {
    Canny { a: a.into_expr(), thresholds: [low, high], size: 3, l2: false, axes: None }
}

pub(super) const CANNY: Operation = Operation {
    name: NAME,
    doc: "Gives 255 on the ridges of the gradient that stay above `low` and somewhere exceed `high`, and 0 elsewhere. The \
        gradient is Sobel's of a `size`, and its magnitude the sum of its two parts, or with `l2` their Euclidean length. \
        Of several channels, each pixel takes the steepest.",
    refuses: "an image other than u8, a size other than 3, 5 or 7, and a threshold that is NaN",
    parameters: &[
        A,
        required("low", Kind::Number),
        required("high", Kind::Number),
        required("size", Kind::Count).or(Literal::Integer(3)).by_keyword(),
        flag("l2"),
        AXES,
    ],
    body: Body::Elements(|x| {
        let call = canny(x.expr("a")?, x.get("low")?, x.get("high")?).size(x.get("size")?).l2(x.get("l2")?);
        Ok(call.given(x.get("axes")?, Canny::axes).into())
    }),
    example: Example {
        arrays: &[("a", "[[0, 0, 0, 100, 100, 100]]", U8)],
        arguments: "a, 100, 399",
        result: "[[0, 0, 255, 0, 0, 0]]",
    },
    samples: &[(&[U8], "a[..., 0], 300, 900"), (&[U8], "a, 4000, 9000, size=5, l2=True")],
};

/// A call of [`canny`].
#[derive(Debug, Clone)]
#[must_use]
pub struct Canny {
    a: Expr,
    thresholds: [f64; 2],
    size: usize,
    l2: bool,
    axes: Option<[isize; 2]>,
}

builder!(Canny);
options! { Canny:
    /// The side of Sobel's window: 3, 5 or 7.
    size: usize,
    /// Whether the gradient's magnitude is its Euclidean length, rather than the sum of its two parts.
    l2: bool,
    /// The axes of the rows and of the columns.
    axes: [isize; 2],
}

impl Canny {
    fn build(self) -> Result<Term> {
        let (a, size) = (self.a.term(NAME)?, self.size);
        check_type(NAME, "the image", a, &[Ty::U8])?;
        ensure!([3, 5, 7].contains(&size), Argument, NAME, "the size must be 3, 5 or 7, not {size}");
        ensure!(!self.thresholds.iter().any(|own| own.is_nan()), Argument, NAME, "a threshold is NaN");
        let images = images_of(NAME, a, self.axes)?;
        let shape = &images.term.shape;
        let edges = if shape.contains(&0) {
            Term::filled(Ty::U8, &with_extent(shape, 3, 1), 0).on_engine_of(a)
        } else {
            let marks = self.marks(self.slopes(&images.term)?)?.reshape(&shape[..3]);
            Term::new(Op::Objects(Objects::Hysteresis), Ty::U8, &shape[..3], [marks])
        };
        let edges = images.restored_in_one_channel(edges);
        Ok(if self.axes.is_none() { delivered(edges) } else { edges })
    }

    /// What keeps the largest gradients within 16 bits.
    fn scale(&self) -> f64 {
        if self.size == 7 { 1.0 / 16.0 } else { 1.0 }
    }

    /// The slope of each pixel's steepest channel, or the first of several.
    fn slopes(&self, images: &Term) -> Result<Term> {
        let ty = if self.size == 3 && !self.l2 { Ty::U16 } else { Ty::I32 };
        let gradient = |order: [usize; 2]| {
            let call = sobel(Expr::new(|| Ok(images.clone())), order).size(self.size).scale(self.scale());
            Expr::from(call.dtype(I16).border(Border::Replicate)).term(NAME).cloned()
        };
        let slopes = map(NAME, [&gradient([0, 1])?, &gradient([1, 0])?], |[x, y]| slope(x, y, self.l2).narrow(ty))?;
        (1..images.shape[3]).try_fold(slopes.channel(0), |steepest, channel| {
            map(NAME, [&steepest, &slopes.channel(channel)], |[old, own]| own.when(own.greater(old | DIRECTION), old))
        })
    }

    /// Which slopes are weak ridges, and which strong ones.
    fn marks(&self, slopes: Term) -> Result<Term> {
        let level = |threshold: f64| {
            let scaled = threshold * self.scale();
            let magnitude = if self.l2 && scaled > 0.0 { scaled.min(i16::MAX.into()).powi(2) } else { scaled };
            // No ridge has a magnitude of 0.
            magnitude.floor().max(0.0) * f64::from(DIRECTION + 1) + f64::from(DIRECTION)
        };
        let ([first, second], ty) = (self.thresholds.map(level), slopes.ty);
        let volumes = Volumes { term: slopes.with_axis(1), border: Border::Constant, fill: 0 };
        map(NAME, [&volumes.filtered(&[&Ridge(ty)], &|slope| slope)?], |[slope]| {
            slope.greater(first.min(second)) & (slope.greater(first.max(second)) | i32::from(STRONG - 1))
        })
    }
}

fn slope<'a>(x: Value<'a>, y: Value<'a>, l2: bool) -> Value<'a> {
    let [run, rise] = [x, y].map(|own| own.call(Func::AbsDiff, Ty::I16, &[own.number(Ty::I16, 0.0)]).cast(Ty::I32));
    let magnitude = if l2 { run * run + rise * rise } else { run + rise };
    let direction = |number: u8| x.literal(number).narrow(Ty::U8);
    let slanted = direction(3).when((x ^ y).less(0), direction(2));
    let [flat, steep] = TANGENTS.map(|tangent| run * tangent);
    let rise = rise << TANGENT_BITS;
    (magnitude << DIRECTION_BITS)
        | direction(0).when(rise.less(flat), direction(1).when(rise.greater(steep), slanted)).cast(Ty::I32)
}

/// Keeps a slope of some type that is steeper than its two neighbours along its direction, and gives 0 for any other.
#[derive(Hash)]
struct Ridge(Ty);

fn beats<'a>(own: Value<'a>, other: Value<'a>, may_equal: bool) -> Value<'a> {
    if may_equal { (own | DIRECTION).at_least(other) } else { (own | DIRECTION).greater(other | DIRECTION) }
}

impl Stage for Ridge {
    fn window(&self) -> Window {
        Window { size: [1, 3, 3], anchor: [0, 1, 1] }
    }

    /// The centre comes first. The weights are a direction, which for the centre is none, and whether a tie is allowed.
    fn turns(&self) -> Vec<Turn> {
        let neighbours = (0..).zip(NEIGHBOURS).flat_map(|(direction, (taps, may_equal))| {
            taps.into_iter()
                .zip([false, may_equal])
                .map(move |([y, x], tie)| Turn::new([0, y, x], &[direction, tie.into()]))
        });
        [Turn::new([0, 1, 1], &[u32::MAX, 0])].into_iter().chain(neighbours).collect()
    }

    fn start<'a>(&self, image: Value<'a>) -> Vec<Value<'a>> {
        vec![image.number(self.0, 0.0)]
    }

    fn step<'a>(&self, totals: &[Value<'a>], tap: &[Value<'a>], weights: &[Value<'a>]) -> Vec<Value<'a>> {
        let (own, other) = (totals[0], tap[0]);
        let wins = beats(own, other, true).when(weights[1], beats(own, other, false));
        let is_along = (own & DIRECTION).cast(Ty::I32).equals(weights[0]);
        vec![other.when(weights[0].less(0), own.unless(is_along & !wins, 0))]
    }

    fn stencil<'a>(&self, neighbours: &mut Neighbours<'a>) -> Option<Value<'a>> {
        let mut at = |[y, x]: [usize; 2]| neighbours.at(0, 2 - y, x);
        let (own, taps) = (at([1, 1]), NEIGHBOURS.map(|(taps, _)| taps.map(&mut at)));
        let (is_odd, is_slanted) = (own & 1, own & 2);
        let [first, second] = [0, 1].map(|side| {
            let [across, down, falling, rising] = taps.map(|pair| pair[side]);
            rising.when(is_odd, falling).when(is_slanted, down.when(is_odd, across))
        });
        let beats_second = beats(own, second, false).when(is_slanted, beats(own, second, true));
        Some(own.when(beats(own, first, false) & beats_second, 0))
    }
}
