//! Reads an image between its pixels and beyond its edges, as every warp does.

use super::{Interpolation, check_sides};
use crate::{
    api::Expr,
    base::{
        dtype::Ty,
        error::{Result, ensure},
    },
    graph::{
        Direction,
        sampler::{Extra, Shortcut},
    },
    ops::{
        border::Border,
        declaration::{Arguments, Literal, Parameter, named},
        image::{Images, check_type},
    },
    term::{
        Term,
        formula::{Value, map},
        operand::cast,
        sampler::{Axis, Found, Places, Turn},
    },
};

pub(super) const BORDER: Parameter = named::<Border>("border").or(Literal::Name("constant")).by_keyword();

/// No coordinate is further than this from zero.
const FAR: f32 = (1 << 30) as f32;
/// On an integer image, a coordinate that is not zero counts as at least this. All steps are then tame.
const NEAR: f32 = 1.0 / (1u64 << 60) as f32;
/// Around 1.5 × 2^23 the floats are the integers.
const ROUNDER: f32 = (3 << 22) as f32;

/// The f32 row and column that each pixel of a result reads, as `[N or 1, H, W, 1]`.
pub(super) struct Coordinates {
    pub terms: [Term; 2],
    /// Whether they are known to be tame, and within 2^22.
    pub are_tame: bool,
}

/// What is known of the coordinates that a sample gets.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Known {
    Nothing,
    Tame,
    /// They are tame, and within 2^22.
    Near,
}

/// What all warps have in common.
#[derive(Debug, Clone)]
pub(super) struct Warping {
    pub a: Expr,
    pub method: Interpolation,
    pub border: Border,
    pub value: Expr,
    pub axes: Option<[isize; 2]>,
}

/// Gives a builder with a `warping` the methods that set it.
macro_rules! warping_options {
    ($name:ident) => {
        impl $name {
            /// Nearest, linear or cubic. It is linear unless this says otherwise, and area means linear too.
            pub fn method(self, method: Interpolation) -> Self {
                Self { warping: Warping { method, ..self.warping }, ..self }
            }

            /// Constant, unless this says otherwise.
            pub fn border(self, border: Border) -> Self {
                Self { warping: Warping { border, ..self.warping }, ..self }
            }

            /// A constant border's number, or list for the last axis; 0 unless this says otherwise. For a
            /// transparent border, give the array that is about to be overwritten.
            pub fn value(self, value: impl IntoExpr) -> Self {
                Self { warping: Warping { value: value.into_expr(), ..self.warping }, ..self }
            }

            /// The axes of the rows and columns, such as `[1, 2]` for planes.
            pub fn axes(self, axes: [isize; 2]) -> Self {
                Self { warping: Warping { axes: Some(axes), ..self.warping }, ..self }
            }
        }
    };
}
pub(super) use warping_options;

impl Warping {
    pub fn new(a: Expr) -> Self {
        Self { a, method: Interpolation::Linear, border: Border::Constant, value: 0.into(), axes: None }
    }

    pub fn of(x: &Arguments) -> Result<Self> {
        let (method, border) = (x.named("method")?, x.named("border")?);
        Ok(Self { a: x.expr("a")?, method, border, value: x.expr("value")?, axes: x.get("axes")? })
    }

    /// The taps along each axis.
    fn taps(&self) -> usize {
        match self.method {
            Interpolation::Nearest => 1,
            Interpolation::Cubic => 4,
            _ => 2,
        }
    }

    pub fn images(&self, operation: &'static str) -> Result<Images> {
        use Interpolation::*;
        let (images, name) = (Images::of(operation, self.a.term(operation)?, self.axes)?, self.method.name());
        let is_known = matches!(self.method, Nearest | Linear | Cubic | Area);
        ensure!(is_known, Argument, operation, "the method must be nearest, linear or cubic, not {name}");
        if self.method != Nearest {
            let types = [Ty::U8, Ty::U16, Ty::I16, Ty::F16, Ty::F32, Ty::F64];
            check_type(operation, &format!("an image for {name}"), &images.term, &types)?;
        }
        check_sides(operation, "the image", images.sides())?;
        Ok(images)
    }

    /// The images at the coordinates of a result of some sides.
    pub fn warp(
        &self,
        operation: &'static str,
        images: &Images,
        sides: [usize; 2],
        coordinates: impl FnOnce() -> Result<Coordinates>,
    ) -> Result<Term> {
        check_sides(operation, "the result", sides)?;
        let (ty, shape) = (images.term.ty, images.shape_with(sides));
        images.transformed(sides, |source| {
            let fill = self.border.is_filled().then(|| self.value.clone().operand()?.filling(operation, ty, &shape));
            let fill = fill.transpose()?.map(|fill| images.arranged(fill.broadcast(&shape)));
            self.read(operation, source, coordinates()?, fill.as_ref())
        })
    }

    fn read(&self, operation: &'static str, image: &Term, at: Coordinates, fill: Option<&Term>) -> Result<Term> {
        let (taps, extents) = (self.taps(), [image.shape[1], image.shape[2]]);
        let ty = if image.ty == Ty::F16 && taps > 1 { Ty::F32 } else { image.ty };
        let is_coarse = taps == 1 || !ty.is_float();
        let bounded = |side: usize| match &at.terms[side] {
            own if at.are_tame && taps < 4 => Ok(own.clone()),
            own => map(operation, [own], |[own]| self.bounded(own, extents[side], is_coarse)),
        };
        let places = [bounded(0)?, bounded(1)?];
        // The taps of a wrapped pixel then lie together.
        let widths = (0, if self.border == Border::Wrap { taps - 1 } else { 0 });
        let source = cast(operation, &self.border.extend(operation, image, &[(0, 0), widths, widths, (0, 0)])?, ty)?;
        let known = match (at.are_tame, is_coarse) {
            (true, _) => Known::Near,
            (false, true) => Known::Tame,
            (false, false) => Known::Nothing,
        };
        let is_common = (ty, taps) == (Ty::U8, 2) && (self.border.is_filled() || self.border == Border::Replicate);
        let axis = |side: usize| self.axis(places[side].clone(), side, extents[side], ty, known);
        let axes = [0, 1].map(|side| axis(side).with_shortcut(is_common.then_some(Shortcut::Warp)));
        let extra = fill.map(|fill| cast(operation, fill, ty)).transpose()?;
        let value = source.sampled(None, axes, extra.as_ref().map(|extra| (Extra::Fill, extra)));
        cast(operation, &value, image.ty)
    }

    /// A coordinate without NaN, and clamped. It takes no float arithmetic, and so needs no checks.
    fn bounded<'a>(&self, coordinate: Value<'a>, extent: usize, is_coarse: bool) -> Value<'a> {
        let bits = |number: f32| f64::from(number.to_bits());
        let magnitude = coordinate.abs().bitcast(Ty::U32);
        let is_nan = magnitude.bitcast(Ty::I32).greater(bits(f32::INFINITY));
        let magnitude = if is_coarse { (magnitude - 1).max(bits(NEAR) - 1.0) + 1 } else { magnitude };
        let own = (magnitude.min(bits(FAR)).bitcast(Ty::F32) | coordinate.sign()).unless(is_nan, f64::from(-FAR));
        let bound = extent.max(16) as f64;
        if self.taps() == 4 { own.max(-bound).min(2.0 * bound) } else { own }
    }

    /// The rows (side 0) or columns of an image of a type.
    fn axis(&self, coordinate: Term, side: usize, extent: usize, ty: Ty, known: Known) -> Axis {
        let (taps, border, working) = (self.taps(), self.border, if ty == Ty::F64 { ty } else { Ty::F32 });
        let places = Places::new(coordinate, |place, _| {
            let place = if known >= Known::Tame { place.tame() } else { place };
            let whole = place.round(if taps == 1 { Direction::Nearest } else { Direction::Down });
            let first = if known == Known::Near { rounded(whole) - rounder_bits() } else { whole.narrow(Ty::I32) };
            let first = if taps == 4 { first - 1 } else { first };
            let (first, border) = match border {
                Border::Wrap => (border.index(first, extent), Border::Constant),
                _ => (first, border),
            };
            let index = |tap: usize| border.index(if tap == 0 { first } else { first + tap as f64 }, extent);
            let fraction = || match place.cast(working) - whole.cast(working) {
                // `blend` drops the sign of this one, where that takes no instruction.
                own if taps == 2 && !ty.is_float() => own,
                own if known >= Known::Tame && working == Ty::F32 => own.not_negative(),
                own => own.abs(),
            };
            let weights = match taps {
                1 => Vec::new(),
                2 => vec![fraction()],
                _ => cubic_weights(if ty.is_float() { fraction().wild() } else { fraction() }).into(),
            };
            Found { indices: (0..taps).map(index).collect(), weights, turns: None }
        });
        let places = places.consecutive(border.is_filled() || border == Border::Wrap);
        match (taps, side) {
            (1, _) => places.picked(ty),
            (_, 1) => places.combined([ty, working], |turn| blend(&turn, false)),
            (2, _) if !ty.is_float() => places.combined([working, ty], |turn| between_rows(&turn, ty)),
            _ => places.combined([working; 2], |turn| blend(&turn, !ty.is_float())),
        }
    }
}

fn cubic_weights(t: Value<'_>) -> [Value<'_>; 4] {
    let (rest, square) = (1 - t, t * t);
    let (first, last) = (-0.75 * (t * (rest * rest)), -0.75 * (square * rest));
    let second = square.fma(t.fma(1.25, -2.25), 1);
    [first, second, 1 - first - second - last, last]
}

/// The integer between two rows of an image of integers. It lies between two of those, so it only needs rounding.
fn between_rows<'a>(turn: &Turn<'a, '_>, ty: Ty) -> Value<'a> {
    let known = |value: Value<'a>| if ty.is_unsigned() { value.tame().not_negative() } else { value };
    let values = [known(turn.values[0]), known(turn.values[1])];
    let bits = rounded(known(blend(&Turn { values: &values, ..*turn }, true)));
    if ty == Ty::U8 { bits.byte(0) } else { (bits - rounder_bits()).narrow(ty) }
}

/// The integer nearest to a value within 2^22, plus [`rounder_bits`]. That is quicker than a conversion.
fn rounded(value: Value<'_>) -> Value<'_> {
    (value + f64::from(ROUNDER)).bitcast(Ty::I32)
}

fn rounder_bits() -> f64 {
    ROUNDER.to_bits().into()
}

/// The value between two taps, or among four. Integers, and floats that come `of_integers`, are tame.
fn blend<'a>(turn: &Turn<'a, '_>, of_integers: bool) -> Value<'a> {
    let real = |value: Value<'a>| match value.ty().is_float() {
        true if of_integers => value.tame(),
        true => value,
        false => value.narrow(Ty::F32),
    };
    let fraction = || turn.weights[0].tame().not_negative();
    match *turn.values {
        [left, right] if of_integers => fraction().fma(real(right) - left, left),
        [left, right] if left.ty().is_float() => turn.weights[0].fma(right - left, left),
        [left, right] => fraction().fma(real(right.narrow(Ty::I32) - left.narrow(Ty::I32)), real(left)),
        _ => {
            let first = real(turn.values[0]) * turn.weights[0];
            (1..turn.values.len()).fold(first, |total, tap| real(turn.values[tap]).fma(turn.weights[tap], total))
        }
    }
}
