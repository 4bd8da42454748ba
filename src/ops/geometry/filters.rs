//! The taps and weights of each index of a resized axis, worked out on the host as OpenCV and Pillow do.

use std::f64::consts::{FRAC_1_SQRT_2, PI};

use crate::{graph::sampler::Centres, ops::border::Border};

/// An index of the source, and its weight.
pub(super) type Tap = (usize, f64);

/// What becomes of one axis: `from` indices after `start` become `to`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Span {
    pub start: usize,
    pub from: usize,
    pub to: usize,
    /// The bits of the magnification, which a caller may have given in place of `to`.
    zoom: u64,
}

impl Span {
    pub fn new(start: usize, from: usize, to: usize) -> Self {
        Self { start, from, to, zoom: (to as f64 / from as f64).to_bits() }
    }

    pub fn zoomed(from: usize, zoom: f64) -> Self {
        Self { start: 0, from, to: (from as f64 * zoom).round_ties_even() as usize, zoom: zoom.to_bits() }
    }

    /// Only the first few indices of the result, and the whole steps that they cover.
    pub fn shortened(self, to: usize) -> Self {
        Self { from: to * self.step() as usize, to, ..self }
    }

    /// The source's indices to one of the result. It is not always `from / to`.
    pub fn step(self) -> f64 {
        1.0 / f64::from_bits(self.zoom)
    }

    /// Where the centre of an index lies in the source.
    fn centre(self, index: usize) -> f64 {
        (index as f64 + 0.5) * self.step() - 0.5
    }

    fn clamped(self, index: f64) -> usize {
        (index as usize).min(self.from - 1)
    }
}

/// One of Pillow's filters.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Kernel {
    Box,
    Triangle,
    Keys,
    Lanczos,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Filter {
    /// Each index keeps its place.
    Same,
    Nearest,
    NearestExact,
    Linear,
    /// What an area resize takes when it enlarges.
    Enlarging,
    Cubic,
    Lanczos4,
    /// Linear, with whole weights of this many bits.
    Exact(u32),
    /// Whole blocks, with weights of 1.
    Block,
    Area,
    Pillow(Kernel),
    /// A wrapped source already has two more indices before it.
    PyramidDown(Border),
    PyramidUp,
}

impl Filter {
    /// No index has more taps than this.
    pub fn most_taps(self, span: Span) -> usize {
        match self {
            Self::Same | Self::Nearest | Self::NearestExact => 1,
            Self::Linear | Self::Enlarging | Self::Exact(_) => 2,
            Self::PyramidUp => 3,
            Self::Cubic => 4,
            Self::PyramidDown(_) => 5,
            Self::Lanczos4 => 8,
            Self::Block => span.step() as usize,
            Self::Area => (span.step().ceil() as usize + 1).min(span.from),
            Self::Pillow(kernel) => ((2.0 * kernel.support(span)).ceil() as usize + 1).min(span.from),
        }
    }

    pub fn centres(self, span: Span) -> Centres {
        match self {
            Self::Nearest | Self::Enlarging => Centres { offset: 0.0, step: span.step() },
            Self::Same | Self::NearestExact | Self::Pillow(_) => {
                Centres { offset: 0.5, step: span.from as f64 / span.to as f64 }
            }
            _ => Centres { offset: 0.5, step: span.step() },
        }
    }

    /// Visits the taps of each index in turn. They count from the span's start.
    pub fn for_each(self, span: Span, is_across: bool, mut visit: impl FnMut(&mut Vec<Tap>)) {
        let (mut taps, ratio) = (Vec::new(), span.from as f64 / span.to as f64);
        let mut running = ratio / 2.0;
        for index in 0..span.to {
            let centre = span.centre(index) as f32;
            let (before, fraction) = (f64::from(centre.floor()), centre - centre.floor());
            let from =
                |first: f64| move |(tap, weight): (usize, f32)| (span.clamped(first + tap as f64), weight.into());
            taps.clear();
            match self {
                Self::Same => taps.push((index, 1.0)),
                Self::Nearest => taps.push((span.clamped(index as f64 * span.step()), 1.0)),
                Self::NearestExact => taps.push((span.clamped(running), 1.0)),
                Self::Linear => linear(span, before, fraction, is_across, &mut taps),
                Self::Enlarging => {
                    let before = (index as f64 * span.step()).floor();
                    let beyond = ((index as f64 + 1.0 - (before + 1.0) * f64::from_bits(span.zoom)) as f32).max(0.0);
                    linear(span, before, beyond.fract(), is_across, &mut taps);
                }
                Self::Cubic => taps.extend(cubic(fraction).into_iter().enumerate().map(from(before - 1.0))),
                Self::Lanczos4 => taps.extend(lanczos(fraction).into_iter().enumerate().map(from(before - 3.0))),
                Self::Exact(bits) => {
                    let (place, one) = (span.centre(index).clamp(0.0, span.from as f64 - 1.0), f64::from(1 << bits));
                    let weight = (place.fract() * one).round_ties_even();
                    taps.extend([(place as usize, one - weight), (span.clamped(place.floor() + 1.0), weight)]);
                }
                Self::Block => {
                    taps.extend((0..span.step() as usize).map(|tap| (index * span.step() as usize + tap, 1.0)))
                }
                Self::Area => area(span, index, &mut taps),
                Self::Pillow(_) if span.from == span.to => taps.push((index, 1.0)),
                Self::Pillow(kernel) => kernel.taps(span, index, &mut taps),
                Self::PyramidDown(border) => {
                    let place = |tap: usize| match border {
                        Border::Wrap => 2 * index + tap,
                        _ => border.host_index((2 * index + tap) as i64 - 2, span.from),
                    };
                    taps.extend((0..5).map(place).zip([1.0, 4.0, 6.0, 4.0, 1.0]));
                }
                Self::PyramidUp => doubled(span.from, index, is_across, &mut taps),
            }
            running += ratio;
            visit(&mut taps);
        }
    }
}

/// Only columns change their weights at the edges.
fn linear(span: Span, before: f64, fraction: f32, is_across: bool, taps: &mut Vec<Tap>) {
    let (before, fraction) = if is_across && before < 0.0 { (0.0, 0.0) } else { (before, fraction) };
    if is_across && before >= span.from as f64 - 1.0 {
        taps.push((span.from - 1, 1.0));
    } else {
        taps.extend([(span.clamped(before), (1.0 - fraction).into()), (span.clamped(before + 1.0), fraction.into())]);
    }
}

fn cubic(t: f32) -> [f32; 4] {
    let inner = |u: f32| (1.25 * u - 2.25) * u * u + 1.0;
    let u = t + 1.0;
    let [first, second, third] = [((-0.75 * u + 3.75) * u - 6.0) * u + 3.0, inner(t), inner(1.0 - t)];
    [first, second, third, 1.0 - first - second - third]
}

/// The taps' angles are eighths of a turn apart, so one sine and one cosine give all their sines.
fn lanczos(t: f32) -> [f32; 8] {
    const ROOT: f64 = FRAC_1_SQRT_2;
    const COSINES: [f64; 8] = [1.0, ROOT, 0.0, -ROOT, -1.0, -ROOT, 0.0, ROOT];
    let (sine, cosine) = libm::sincos(-f64::from(t + 3.0) * PI / 4.0);
    let weights: [f32; 8] = std::array::from_fn(|tap| {
        let distance = f64::from(t + 3.0 - tap as f32);
        let (own_sine, angle) = (sine * COSINES[tap] + cosine * COSINES[(tap + 6) % 8], distance * PI / 4.0);
        let sign = if tap % 2 == 0 { 1.0 } else { -1.0 };
        if distance.abs() < 1e-6 { 1e30 } else { (sign * own_sine / (angle * angle)) as f32 }
    });
    let scale = 1.0 / weights.iter().sum::<f32>();
    weights.map(|weight| weight * scale)
}

/// Each pixel's share of what an index covers, without slivers.
fn area(span: Span, index: usize, taps: &mut Vec<Tap>) {
    let (low, step) = (index as f64 * span.step(), span.step());
    let width = step.min(span.from as f64 - low);
    let overlap = |pixel: usize| ((pixel as f64 + 1.0).min(low + step) - (pixel as f64).max(low)).min(width);
    let pixels = (low as usize..span.from).take(step.ceil() as usize + 1);
    taps.extend(pixels.filter(|&pixel| overlap(pixel) > 1e-3).map(|pixel| (pixel, overlap(pixel) / width)));
}

/// An index beyond the doubled axis repeats the last column, but the last row but one.
fn doubled(extent: usize, index: usize, is_across: bool, taps: &mut Vec<Tap>) {
    let index = if is_across { Border::Replicate } else { Border::Reflect101 }.host_index(index as i64, 2 * extent);
    let (own, last) = (index / 2, extent - 1);
    let (before, after) = (Border::Reflect101.host_index(own as i64 - 1, extent), (own + 1).min(last));
    match (index % 2, is_across) {
        (1, _) => taps.extend([(own, 4.0), (after, 4.0)]),
        (_, true) if last == 0 => taps.push((own, 8.0)),
        (_, true) if own == 0 => taps.extend([(own, 6.0), (after, 2.0)]),
        (_, true) if own == last => taps.extend([(before, 1.0), (own, 7.0)]),
        _ => taps.extend([(before, 1.0), (own, 6.0), (after, 1.0)]),
    }
}

impl Kernel {
    /// How far its taps reach from the centre. Shrinking widens it.
    fn support(self, span: Span) -> f64 {
        let radius = match self {
            Self::Box => 0.5,
            Self::Triangle => 1.0,
            Self::Keys => 2.0,
            Self::Lanczos => 3.0,
        };
        radius * (span.from as f64 / span.to as f64).max(1.0)
    }

    fn weight(self, x: f64) -> f64 {
        let sinc = |x: f64| if x == 0.0 { 1.0 } else { libm::sin(x * PI) / (x * PI) };
        let u = x.abs();
        match self {
            Self::Box if x > -0.5 && x <= 0.5 => 1.0,
            Self::Triangle if u < 1.0 => 1.0 - u,
            Self::Keys if u < 1.0 => (1.5 * u - 2.5) * u * u + 1.0,
            Self::Keys if u < 2.0 => (((u - 5.0) * u + 8.0) * u - 4.0) * -0.5,
            Self::Lanczos if (-3.0..3.0).contains(&x) => sinc(x) * sinc(x / 3.0),
            _ => 0.0,
        }
    }

    fn taps(self, span: Span, index: usize, taps: &mut Vec<Tap>) {
        let (ratio, support) = (span.from as f64 / span.to as f64, self.support(span));
        let centre = (index as f64 + 0.5) * ratio;
        let pixels = (centre - support + 0.5) as usize..((centre + support + 0.5) as usize).min(span.from);
        taps.extend(pixels.map(|pixel| (pixel, self.weight((pixel as f64 - centre + 0.5) * (1.0 / ratio.max(1.0))))));
        let total: f64 = taps.iter().map(|&(_, weight)| weight).sum();
        taps.iter_mut().filter(|_| total != 0.0).for_each(|(_, weight)| *weight /= total);
    }
}
