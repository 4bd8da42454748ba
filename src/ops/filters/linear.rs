//! Which sum a linear filter takes, and in what order. These are OpenCV's rules.

use super::{
    MAX_TAPS, WEIGHED,
    chain::{Chain, Link},
    field::{Field, Line, Lined},
    sum::Sum,
};
use crate::{
    base::{
        dtype::{DType, Ty},
        error::{Result, ensure},
    },
    graph::filter::Window,
    ops::image::check_type,
    term::Term,
};

/// What a linear filter makes of its sum.
#[derive(Clone, Copy)]
pub(super) struct Linear {
    source: Ty,
    pub result: Ty,
    /// The float type of its weights and sums.
    pub work: Ty,
    delta: f64,
}

/// How a kernel is like its reflection about its anchor.
#[derive(Clone, Copy, PartialEq)]
enum Parity {
    Even,
    Odd,
}

/// The weights along one axis.
struct Kernel {
    line: Line,
    weights: Vec<f64>,
    parity: Option<Parity>,
}

impl Kernel {
    fn new(line: Line, weights: &[f64]) -> Self {
        let mirrors = |sign: f64| weights.iter().zip(weights.iter().rev()).all(|(&a, &b)| a == sign * b);
        let parity = [(Parity::Even, 1.0), (Parity::Odd, -1.0)].into_iter().find(|&(_, sign)| mirrors(sign));
        let parity = parity.filter(|_| line.size == 2 * line.anchor + 1).map(|(parity, _)| parity);
        Self { line, weights: weights.into(), parity }
    }

    fn is_whole(&self) -> bool {
        self.weights.iter().all(|weight| weight.fract() == 0.0)
    }

    fn is_one_two_one(&self) -> bool {
        self.parity.is_some() && matches!(self.weights[..], [1.0, 2.0 | -2.0, 1.0])
    }

    /// Whether it smooths, with weights that count as multiples of 1/256.
    fn is_in_256ths(&self) -> bool {
        let (total, epsilon) = (self.weights.iter().sum::<f64>(), f64::from(f32::EPSILON));
        let is_near = |&weight: &f64| weight >= 0.0 && (weight - in_256ths(weight)).abs() <= 10.0 * epsilon;
        self.parity == Some(Parity::Even)
            && self.weights.iter().all(is_near)
            && !self.is_whole()
            && (total - 1.0).abs() <= epsilon * (total + 1.0)
    }

    fn single(&self, index: usize) -> Link {
        Link::new(self.line.tap(index), self.weights[index])
    }

    fn in_order(&self) -> Vec<Link> {
        (0..self.line.size).map(|index| self.single(index)).collect()
    }

    /// The pairs of opposite taps from the centre outwards, with the centre of an even kernel at some place among them.
    fn folded(&self, centre_at: usize) -> Vec<Link> {
        let centre = self.line.anchor;
        let pair = |step: usize| Link { opposite: Some(self.line.tap(centre - step)), ..self.single(centre + step) };
        let mut links: Vec<_> = (1..=centre).map(pair).collect();
        if self.parity == Some(Parity::Even) {
            links.insert(centre_at, self.single(centre));
        }
        links
    }
}

fn in_256ths(weight: f64) -> f64 {
    (weight * 256.0).round_ties_even() / 256.0
}

impl Linear {
    pub fn new(field: &Field, dtype: Option<DType>, delta: f64) -> Result<Self> {
        check_type(field.operation, "the image", &field.term, WEIGHED)?;
        let (source, result) = (field.term.ty, dtype.map_or(field.term.ty, Ty::from));
        let work = if source == Ty::F64 || result == Ty::F64 { Ty::F64 } else { Ty::F32 };
        // Adding zero drops the sign of a zero.
        let linear = Self { source, result, work, delta: delta + 0.0 };
        linear.check(field, "delta", &[delta]).map(|()| linear)
    }

    /// A number as the working type holds it.
    pub fn rounded(&self, number: f64) -> f64 {
        self.work.decode(self.work.encode(number))
    }

    pub fn check(&self, field: &Field, what: &str, numbers: &[f64]) -> Result<()> {
        let bad = numbers.iter().find(|&&number| !self.rounded(number).is_finite());
        ensure!(
            bad.is_none(),
            Argument,
            field.operation,
            "{what} must be finite in {}, not {:?}",
            self.work,
            bad.unwrap_or(&0.0)
        );
        Ok(())
    }

    /// Whether no sum rounds, where whole weights have magnitudes that add up to so much. Integers are then quicker.
    fn is_exact(&self, weights: f64) -> bool {
        let exact = f64::from(if self.work == Ty::F64 { 1u32 << 31 } else { 1 << 24 });
        !self.source.is_float()
            && self.delta.fract() == 0.0
            && 2f64.powi(8 * self.source.size() as i32) * weights + self.delta.abs() < exact
    }

    fn chain(&self, window: Window, links: Vec<Link>, start: Option<f64>) -> Chain {
        let links = links.into_iter().map(|link| Link { weight: self.rounded(link.weight), ..link }).collect();
        Chain { window, links, subtracts_pairs: false, start, work: self.work, has_tame_taps: !self.source.is_float() }
    }

    /// The sum over a window, whose weights are in C order.
    pub fn correlate(&self, field: &Field, window: Window, weights: &[f64]) -> Result<Term> {
        self.check(field, "a weight", weights)?;
        let taps = window.taps().zip(weights.iter().map(|&weight| self.rounded(weight)));
        let taps: Vec<_> = taps.filter(|&(_, weight)| weight != 0.0).collect();
        let (count, result) = (taps.len(), self.result);
        ensure!(
            count <= MAX_TAPS,
            Argument,
            field.operation,
            "the kernel has {count} weights other than zero; the limit is {MAX_TAPS}"
        );
        if taps.is_empty() {
            let delta = Term::filled(result, &field.term.shape, result.encode(self.rounded(self.delta)));
            return Ok(delta.on_engine_of(&field.term));
        }
        let is_whole = taps.iter().all(|(_, weight)| weight.fract() == 0.0);
        if is_whole && self.is_exact(taps.iter().map(|(_, weight)| weight.abs()).sum()) {
            let taps = taps.into_iter().map(|(tap, weight)| (tap, weight as i32)).collect();
            let sum = Sum { window, taps, start: self.delta as i64, work: Ty::I32, is_short: false };
            return field.filtered(&sum, &|total| total.cast(result));
        }
        let is_fused = self.source.is_float() || !result.is_float();
        let links = taps.into_iter().map(|(tap, weight)| Link { is_fused, ..Link::new(tap, weight) }).collect();
        field.filtered(&self.chain(window, links, Some(self.delta)), &|total| total.cast(result))
    }

    /// The sums along each axis in turn, given the weights of the depth, the rows and the columns.
    pub fn separable(&self, field: &Field, weights: [&[f64]; 3], anchor: Option<&[usize]>) -> Result<Term> {
        weights.iter().try_for_each(|own| self.check(field, "a weight", own))?;
        let window = field.window(weights.map(<[f64]>::len), anchor)?;
        let mut kernels: Vec<_> = field.lines(window).map(|line| Kernel::new(line, weights[line.axis])).collect();
        let magnitude = |kernel: &Kernel| kernel.weights.iter().map(|weight| weight.abs()).sum::<f64>().max(1.0);
        let is_exact = self.is_exact(kernels.iter().map(magnitude).product());
        let stages = if kernels.iter().all(Kernel::is_whole) && (is_exact || self.wraps(&kernels)) {
            let whole = |kernel: &Kernel| kernel.weights.iter().map(|&weight| weight as i64 as i32).collect();
            let kernels = kernels.iter().map(|kernel| (kernel.line, whole(kernel))).collect();
            Sum::separable(kernels, self.delta.round_ties_even() as i64, Ty::I32)
        } else {
            if [self.source, self.result] == [Ty::U8; 2] && kernels.iter().all(Kernel::is_in_256ths) {
                kernels.iter_mut().flat_map(|own| &mut own.weights).for_each(|weight| *weight = in_256ths(*weight));
            }
            self.chains(&kernels)
        };
        field.separably(&stages, &|total| total.cast(self.result))
    }

    /// Whether whole kernels take a sum in i32, however large it gets.
    fn wraps(&self, kernels: &[Kernel]) -> bool {
        let [across, down] = kernels else { return false };
        let is_unit = down.is_one_two_one() || matches!(down.weights[..], [1.0, 0.0, -1.0] | [-1.0, 0.0, 1.0]);
        (self.source, self.result) == (Ty::U8, Ty::I16)
            && across.parity.is_some()
            && down.parity.is_some()
            && (down.line.size != 3 || is_unit)
    }

    /// The innermost axis has the rule for rows, and the others that for columns. Only the last adds delta.
    fn chains(&self, kernels: &[Kernel]) -> Vec<Lined> {
        let mut has_tame_taps = !self.source.is_float();
        let stage = |(number, kernel): (usize, &Kernel)| -> Lined {
            let (links, start) = match number {
                1 => self.across(kernel),
                _ if number == kernels.len() => (down(kernel, self.result.is_float()), Some(self.delta)),
                _ => (down(kernel, true), Some(0.0)),
            };
            let subtracts_pairs = kernel.parity == Some(Parity::Odd);
            let chain = Chain { subtracts_pairs, has_tame_taps, ..self.chain(kernel.line.window(), links, start) };
            has_tame_taps &= number == 1 && chain.is_everyday();
            (kernel.line, Box::new(chain))
        };
        (1..).zip(kernels).map(stage).collect()
    }

    /// The links of a row, and their start.
    fn across(&self, kernel: &Kernel) -> (Vec<Link>, Option<f64>) {
        match kernel.weights[..] {
            _ if !self.source.is_float() || kernel.parity.is_none() => (kernel.in_order(), Some(0.0)),
            [1.0, 0.0, -2.0, 0.0, 1.0] => (kernel.folded(2).split_off(1), None),
            [_, _, _] | [_, _, _, _, _] => (kernel.folded(1), None),
            _ => (kernel.in_order(), Some(0.0)),
        }
    }
}

/// The links of a column.
fn down(kernel: &Kernel, gives_floats: bool) -> Vec<Link> {
    if kernel.parity.is_some() {
        return kernel.folded(usize::from(gives_floats && kernel.is_one_two_one()));
    }
    let mut links = kernel.in_order();
    links[1..].iter_mut().for_each(|link| link.is_fused = !gives_floats);
    links
}
