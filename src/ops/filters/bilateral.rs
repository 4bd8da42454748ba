//! The bilateral filter: a mean in which a tap counts for less the further its place and its value are from the centre's.

use std::hash::{Hash, Hasher};

use super::{
    field::Field,
    frame::{Axes, Frame, VALUE, border_or, filter_builder},
    likeness::{self, BINS, EXTRA_ENTRIES},
};
use crate::{
    api::IntoExpr,
    base::{
        dtype::{
            DType::{F32, U8},
            Ty,
        },
        error::{Result, ensure},
    },
    graph::{Direction, Func, TAME, filter::Window},
    ops::{
        border::Border,
        declaration::{A, AXES, Body, Example, Kind, Operation, required},
        image::check_type,
    },
    term::{
        Term,
        filter::{Stage, Turn},
        formula::{Value, map},
    },
};

const NAME: &str = "bilateral_filter";
const MAX_RADIUS: usize = 31;
/// With a sigma up to this, or a float image whose values are closer than the other, it copies.
const LEAST_SIGMA: f64 = 1e-6;
const LEAST_SPREAD: f64 = f32::EPSILON as f64;
/// The order in which OpenCV takes the taps of one channel of u8 within a radius of 2.
const GREY_ORDER: [usize; 13] = [0, 12, 1, 2, 3, 9, 10, 11, 4, 5, 6, 7, 8];

/// Blurs but keeps edges, as OpenCV's `bilateralFilter`: a tap of the disc of this diameter has a Gaussian weight for its
/// distance, and another for its difference in colour. A size of 0 is three times `sigma_space`.
///
/// # Errors
///
/// Refuses an image other than u8 or f32 with one channel or three, a size above 63, and a sigma that is not finite.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[0u8, 10, 40, 90, 160, 250], [1, 6])?;
/// let smooth = wgpix::bilateral_filter(&a, 3, 50.0, 2.0).eval()?;
/// assert_eq!(smooth.to_vec::<u8>()?, [4, 13, 41, 89, 158, 240]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn bilateral_filter(a: impl IntoExpr, size: usize, sigma_color: f64, sigma_space: f64) -> BilateralFilter {
    BilateralFilter { frame: Frame::new(a, Border::Reflect101), size, sigma_color, sigma_space }
}

pub(super) const BILATERAL_FILTER: Operation = Operation {
    name: "bilateral_filter",
    doc: "Blurs but keeps edges: a tap of the disc whose diameter is `size` has a Gaussian weight for its distance, and \
        another for its difference in colour. A size of 0 is three times `sigma_space`.",
    refuses: "an image other than u8 or f32 with one channel or three, a size above 63, and a sigma that is not finite",
    parameters: &[
        A,
        required("size", Kind::Count),
        required("sigma_color", Kind::Number),
        required("sigma_space", Kind::Number),
        border_or("reflect_101"),
        VALUE,
        AXES,
    ],
    body: Body::Elements(|x| {
        let (sigma_color, sigma_space) = (x.get("sigma_color")?, x.get("sigma_space")?);
        Ok(BilateralFilter { frame: Frame::of(x)?, size: x.get("size")?, sigma_color, sigma_space }.into())
    }),
    example: Example {
        arrays: &[("a", "[[0, 10, 40, 90, 160, 250]]", U8)],
        arguments: "a, 3, 50, 2",
        result: "[[4, 13, 41, 89, 158, 240]]",
    },
    samples: &[(&[U8], "a, 5, 75, 2"), (&[F32], "clamp(a[..., 0], -9, 9), 3, 0.5, 1")],
};

/// A call of [`bilateral_filter`].
#[derive(Debug, Clone)]
#[must_use]
pub struct BilateralFilter {
    frame: Frame,
    size: usize,
    sigma_color: f64,
    sigma_space: f64,
}

filter_builder!(BilateralFilter);

impl BilateralFilter {
    fn build(self) -> Result<Term> {
        self.frame.apply(NAME, Axes::Two, |field| {
            let (channels, sigmas) = (field.term.shape[4], [self.sigma_color, self.sigma_space]);
            check_type(NAME, "the image", &field.term, &[Ty::U8, Ty::F32])?;
            ensure!(matches!(channels, 1 | 3), Shape, NAME, "the image must have 1 or 3 channels, not {channels}");
            ensure!(
                sigmas.iter().all(|sigma| sigma.is_finite()),
                Argument,
                NAME,
                "the sigmas {sigmas:?} must be finite"
            );
            if sigmas.iter().any(|&sigma| sigma <= LEAST_SIGMA) {
                return Ok(field.term.clone());
            }
            let radius =
                if self.size > 0 { self.size / 2 } else { (1.5 * self.sigma_space).round_ties_even() as usize };
            ensure!(radius <= MAX_RADIUS, Argument, NAME, "the disc's radius is {radius}; the limit is {MAX_RADIUS}");
            let [colour, space] = sigmas.map(|sigma| -0.5 / (sigma * sigma));
            filter(field, radius.max(1), colour, space)
        })
    }
}

/// `colour` and `space` are the factors of a squared distance in the exponent of its weight.
fn filter(field: &Field, radius: usize, colour: f64, space: f64) -> Result<Term> {
    let (ty, channels) = (field.term.ty, field.term.shape[4]);
    let window = field.window([1, 2 * radius + 1, 2 * radius + 1], None)?;
    let least_exponent = colour * (255 * channels).pow(2) as f64 + space * radius.pow(2) as f64;
    let is_tame = ty == Ty::U8 && least_exponent > f64::from(TAME.start + 1) * std::f64::consts::LN_2;
    let mean =
        Bilateral { window, space: if ty == Ty::U8 { f64::from(space as f32) } else { space }, ty, channels, is_tame };
    let with_table = |table: Term| {
        let apply =
            |field: &Field| field.volumes(window)?.filtered_in_groups(channels, &[&mean], Some(&table), &|own| own);
        field.with_plain_border(window, apply)
    };
    if ty == Ty::U8 {
        return with_table(likeness::of_bytes(NAME, channels, colour)?);
    }
    let spreads = likeness::spreads(NAME, &field.term)?;
    let means = with_table(likeness::of_floats(NAME, &spreads, channels, colour)?)?;
    let is_flat = map(NAME, [&spreads], |[spread]| spread.less(LEAST_SPREAD))?.reshape(&[spreads.shape[0], 1, 1, 1, 1]);
    map(NAME, [&field.term, &means, &is_flat], |[own, mean, is_flat]| own.when(is_flat, mean))
}

/// Its totals are the centre's channels, their weighted sums, and the sum of the weights. For floats, the place of the
/// image's table follows. The first turn only takes the centre.
struct Bilateral {
    window: Window,
    space: f64,
    ty: Ty,
    channels: usize,
    /// Whether no weight is tiny.
    is_tame: bool,
}

impl Hash for Bilateral {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Self { window, space, ty, channels, is_tame } = self;
        (window, space.to_bits(), ty, channels, is_tame).hash(state);
    }
}

impl Bilateral {
    fn bins(&self) -> f64 {
        (BINS * self.channels) as f64
    }

    /// The weight of a distance between floats, from the two entries around it.
    fn interpolated<'a>(&self, distance: Value<'a>, table: Value<'a>) -> Value<'a> {
        let place = distance.when(distance.equals(distance), 0) * (table + (self.bins() + 2.0)).entry_of(Ty::F32);
        let bin = place.min(self.bins()).max(0).round(Direction::Down);
        let (entry, part) = (table + bin.cast(Ty::I32), place - bin);
        (entry + 1).entry_of(Ty::F32).fma(part, entry.entry_of(Ty::F32) * (1 - part))
    }
}

/// A test that holds where a pixel has no NaN.
fn is_known<'a>(pixel: &[Value<'a>]) -> Value<'a> {
    pixel[1..].iter().fold(pixel[0].equals(pixel[0]), |all, &own| all & own.equals(own))
}

impl Stage for Bilateral {
    fn window(&self) -> Window {
        self.window
    }

    fn turns(&self) -> Vec<Turn> {
        let (centre, radius) = (self.window.anchor, self.window.anchor[1]);
        let square = |tap: &[usize; 3]| tap[1].abs_diff(radius).pow(2) + tap[2].abs_diff(radius).pow(2);
        // A float centre is added at the end.
        let counts = |tap: &[usize; 3]| square(tap) <= radius * radius && (self.ty == Ty::U8 || *tap != centre);
        let mut disc: Vec<_> = self.window.taps().filter(counts).collect();
        if (self.ty, self.channels, radius) == (Ty::U8, 1, 2) {
            disc = GREY_ORDER.map(|tap| disc[tap]).into();
        }
        let turn = |tap| Turn::new(tap, &[(libm::exp(square(&tap) as f64 * self.space) as f32).to_bits(), 0]);
        [Turn::new(centre, &[0, 1])].into_iter().chain(disc.into_iter().map(turn)).collect()
    }

    fn start<'a>(&self, image: Value<'a>) -> Vec<Value<'a>> {
        let mut totals = vec![image.number(self.ty, 0.0); self.channels];
        totals.extend(vec![image.number(Ty::F32, 0.0); self.channels + 1]);
        totals.extend((self.ty == Ty::F32).then(|| image * (self.bins() + EXTRA_ENTRIES as f64)));
        totals
    }

    fn step<'a>(&self, totals: &[Value<'a>], tap: &[Value<'a>], weights: &[Value<'a>]) -> Vec<Value<'a>> {
        let (nearness, is_centre, channels) = (weights[0].bitcast(Ty::F32), weights[1], self.channels);
        let centre: Vec<_> = tap.iter().zip(totals).map(|(own, &old)| own.when(is_centre, old)).collect();
        let distance = |of: fn(Value<'a>, Value<'a>) -> Value<'a>| {
            (1..channels).fold(of(tap[0], centre[0]), |total, own| total + of(tap[own], centre[own]))
        };
        let (weight, values): (_, Vec<_>) = if self.ty == Ty::U8 {
            let likeness = distance(|a, b| a.call(Func::AbsDiff, Ty::U8, &[b]).cast(Ty::I32)).entry_of(Ty::F32);
            let nearness = if self.is_tame { nearness.tame() } else { nearness };
            (nearness * likeness, tap.iter().map(|own| own.cast(Ty::F32)).collect())
        } else {
            let (is_known, table) = (is_known(tap), totals[2 * channels + 1]);
            let weight = nearness * self.interpolated(distance(|a, b| (a - b).abs()), table);
            let counts = is_known & is_centre.equals(0);
            (weight.when(counts, 0), tap.iter().map(|own| own.when(counts, 0)).collect())
        };
        let sums = values.iter().zip(&totals[channels..]).map(|(value, &sum)| value.fma(weight, sum));
        let rest = [totals[2 * channels] + weight].into_iter().chain(totals[2 * channels + 1..].iter().copied());
        centre.iter().copied().chain(sums).chain(rest).collect()
    }

    fn close<'a>(&self, totals: &[Value<'a>]) -> Vec<Value<'a>> {
        let (centre, rest) = totals.split_at(self.channels);
        let (mut sums, mut weights) = (rest[..self.channels].to_vec(), rest[self.channels]);
        if self.ty == Ty::F32 {
            let is_known = is_known(centre);
            sums.iter_mut().zip(centre).for_each(|(sum, own)| *sum = *sum + own.when(is_known, 0));
            weights = (weights + 1).when(is_known, weights);
        }
        if let [sum] = sums[..] {
            return vec![(sum / weights).cast(self.ty)];
        }
        let share = 1 / weights;
        // The weights of bytes add up to at least the centre's 1, so a tiny sum gives zero.
        let product = |sum: Value<'a>| if self.ty == Ty::U8 { sum.max(0.25).tame() * share } else { sum * share };
        sums.into_iter().map(|sum| product(sum).cast(self.ty)).collect()
    }
}
