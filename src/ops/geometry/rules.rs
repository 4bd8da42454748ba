//! The arithmetic of each resize. OpenCV picks it by the method, the type and the ratios.

use super::{
    Interpolation, blocks,
    filters::{Filter, Kernel, Span},
    separable::{along, integer_sum, separable, sparse_sum, sum},
    tables::{Coding, Form, Table, per_result},
    through_f32,
};
use crate::{
    base::{
        dtype::Ty,
        error::{Result, ensure},
        layout::View,
    },
    graph::sampler::{MAX_GROUP, MAX_TAPS, Shortcut},
    ops::image::{channels_of, check_type},
    term::{
        Term,
        formula::{Value, map, map_pixels},
        operand::cast,
        sampler::{Axis, Places, Turn},
    },
};

/// What becomes of the rows, and of the columns.
pub(super) type Spans = [Span; 2];

/// Sums of this many 16-bit integers are exact in f32, whatever their order.
const MAX_EXACT_BLOCK: f64 = 256.0;

/// A caller's choices.
#[derive(Debug, Clone, Copy)]
pub(super) struct Options {
    pub method: Interpolation,
    pub antialias: bool,
    pub alpha: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Rule {
    /// One tap, with all its bits.
    Pick(Filter),
    /// A few weighted taps.
    Weigh(Filter),
    Exact,
    Halve,
    /// The mean of whole blocks of integers, whose sum is exact.
    Blocks,
    /// Blocks whose sums round, or that the edge cuts.
    OrderedBlocks,
    Area,
    /// It says which side's pass is the first.
    Pillow(Kernel, usize),
}

impl Options {
    pub const DEFAULT: Self = Self { method: Interpolation::Linear, antialias: false, alpha: false };

    /// Refuses choices that do not go together, or with an image of `[N, H, W, C]`.
    pub fn check(self, operation: &'static str, image: &Term) -> Result<()> {
        use Interpolation::*;
        let name = self.method.name();
        ensure!(
            self.antialias || self.method != Lanczos3,
            Argument,
            operation,
            "{name} needs antialias; OpenCV has lanczos4"
        );
        ensure!(
            !self.antialias || !matches!(self.method, Lanczos4 | LinearExact),
            Argument,
            operation,
            "{name} has no antialiased form; Pillow has linear, cubic, area and lanczos3"
        );
        if self.alpha {
            let (ty, channels) = (image.ty, channels_of(image));
            ensure!(
                self.antialias,
                Argument,
                operation,
                "alpha needs antialias; OpenCV's methods treat all channels alike"
            );
            ensure!(
                ty == Ty::U8 && matches!(channels, 2 | 4),
                Type,
                operation,
                "alpha needs u8 with 2 or 4 channels, not {ty} with {channels}"
            );
        }
        match self.method {
            Nearest | NearestExact => Ok(()),
            _ => check_type(
                operation,
                &format!("an image for {name}"),
                image,
                &[Ty::U8, Ty::U16, Ty::I16, Ty::F16, Ty::F32],
            ),
        }
    }

    pub fn rule(self, ty: Ty, spans: Spans) -> Rule {
        use Interpolation::*;
        let (steps, is_same) = (spans.map(Span::step), spans.iter().all(|span| span.from == span.to));
        let is_cut = spans.iter().any(|span| span.to as f64 * span.step() > span.from as f64);
        let [lost_rows, lost_columns] = spans.map(|span| span.from as f64 - span.to as f64);
        let pillow = |kernel| Rule::Pillow(kernel, usize::from(lost_rows <= (2.0 * lost_columns).max(0.0)));
        match (self.method, self.antialias) {
            // On bytes, linear's own arithmetic gives a copy, and the mean of 2 × 2 pixels. So all boxes share it.
            (Linear, false)
                if ty == Ty::U8 && ((is_same && steps == [1.0; 2]) || (steps == [2.0; 2] && !is_same && !is_cut)) =>
            {
                Rule::Weigh(Filter::Linear)
            }
            _ if is_same => Rule::Pick(Filter::Same),
            (Nearest, false) => Rule::Pick(Filter::Nearest),
            (Nearest | NearestExact, _) => Rule::Pick(Filter::NearestExact),
            (Area, true) => pillow(Kernel::Box),
            (Linear, true) => pillow(Kernel::Triangle),
            (Cubic, true) => pillow(Kernel::Keys),
            (Lanczos3, _) => pillow(Kernel::Lanczos),
            (Cubic, false) => Rule::Weigh(Filter::Cubic),
            (Lanczos4, _) => Rule::Weigh(Filter::Lanczos4),
            _ if steps == [2.0; 2] && !is_cut => Rule::Halve,
            _ if steps == [2.0; 2] => Rule::OrderedBlocks,
            (LinearExact, _) if !ty.is_float() => Rule::Exact,
            (Linear | LinearExact, _) => Rule::Weigh(Filter::Linear),
            (Area, _) if steps.iter().any(|&step| step < 1.0) => Rule::Weigh(Filter::Enlarging),
            (Area, _) if steps.iter().any(|step| step.fract() != 0.0) => Rule::Area,
            (Area, _) if is_cut || ty.is_float() => Rule::OrderedBlocks,
            (Area, _) if ty == Ty::U8 || steps[0] * steps[1] <= MAX_EXACT_BLOCK => Rule::Blocks,
            (Area, _) => Rule::OrderedBlocks,
        }
    }

    /// Every image of `[N, H, W, C]`, resized.
    pub fn resize(self, operation: &'static str, source: &Term, spans: Spans) -> Result<Term> {
        if spans.iter().all(|span| span.from == span.to) {
            return Ok(source.clone());
        }
        self.apply(self.rule(source.ty, spans), Job { operation, source, images: None, spans: &[spans] })
    }

    /// A rule, with the conversions around it.
    pub fn apply(self, rule: Rule, job: Job) -> Result<Term> {
        let (operation, ty) = (job.operation, job.source.ty);
        match rule {
            Rule::Pick(_) => job.run(rule),
            Rule::Pillow(..) if self.alpha => {
                let weighted = with_alpha(operation, job.source, |colour, alpha| (colour * alpha + 127) / 255)?;
                with_alpha(operation, &Job { source: &weighted, ..job }.run(rule)?, |colour, alpha| {
                    (colour * 255 / alpha).unless(alpha.equals(0), colour)
                })
            }
            Rule::Pillow(..) if ty != Ty::U8 => {
                cast(operation, &Job { source: &cast(operation, job.source, Ty::F32)?, ..job }.run(rule)?, ty)
            }
            _ => through_f32(operation, job.source, |source| Job { source, ..job }.run(rule)),
        }
    }
}

/// Bytes whose colours are a formula of each and of the last channel.
fn with_alpha(
    operation: &'static str,
    a: &Term,
    colour: for<'a> fn(Value<'a>, Value<'a>) -> Value<'a>,
) -> Result<Term> {
    map_pixels(operation, [a], |[pixel]| {
        let alpha = pixel.channel(pixel.channels - 1);
        let own = |channel| colour(pixel.channel(channel).cast(Ty::U32), alpha.cast(Ty::U32)).cast(Ty::U8);
        (0..pixel.channels - 1).map(own).chain([alpha]).collect()
    })
}

impl Rule {
    /// Whether a box can share its sample with any others of the same rule.
    pub fn shares_a_sample(self, spans: Spans) -> bool {
        let filter = match self {
            Self::Pick(_) | Self::Weigh(_) | Self::Exact | Self::Halve => return true,
            Self::OrderedBlocks => return false,
            Self::Blocks => Filter::Block,
            Self::Area => Filter::Area,
            Self::Pillow(kernel, _) => Filter::Pillow(kernel),
        };
        spans.iter().all(|&span| filter.most_taps(span) <= MAX_TAPS.isqrt())
    }
}

/// The resizes that one rule does together.
#[derive(Clone, Copy)]
pub(super) struct Job<'a> {
    pub operation: &'static str,
    pub source: &'a Term,
    /// The image of each result, for boxes. Without it, the one pair of spans serves every image.
    pub images: Option<&'a Term>,
    pub spans: &'a [Spans],
}

impl Job<'_> {
    pub fn places(self, table: Table) -> Result<Places> {
        table.places(self.operation, &self.spans.iter().map(|spans| spans[table.side]).collect::<Vec<_>>())
    }

    /// The sample of two axes, saturated to the source's type after a last formula.
    pub fn finished(self, axes: [Axis; 2], last: impl for<'a> FnOnce(Value<'a>) -> Value<'a>) -> Result<Term> {
        let totals = separable(self.source, self.images, axes);
        map(self.operation, [&totals], |[total]| last(total).cast(self.source.ty))
    }

    /// Two axes that sum integers in a type.
    pub fn integer_sums(self, [rows, columns]: [Table; 2], ty: Ty) -> Result<[Axis; 2]> {
        let axis = |table, values| Ok(self.places(table)?.combined([values, ty], |turn| integer_sum(&turn, ty)));
        Ok([axis(rows, ty)?, axis(columns, self.source.ty)?])
    }

    pub fn run(self, rule: Rule) -> Result<Term> {
        let ty = self.source.ty;
        match rule {
            Rule::Pick(filter) => {
                let axis = |side| Ok(self.places(Table::new(filter, side, Form::Index, Coding::Whole))?.picked(ty));
                Ok(separable(self.source, self.images, [axis(0)?, axis(1)?]))
            }
            Rule::Weigh(filter @ (Filter::Linear | Filter::Enlarging)) if ty == Ty::U8 => {
                let places = |side| self.places(Table::new(filter, side, Form::Pair, Coding::Fixed));
                Ok(separable(self.source, self.images, linear_bytes([places(0)?, places(1)?])))
            }
            Rule::Weigh(Filter::Cubic) if ty == Ty::U8 => self.cubic_bytes(),
            Rule::Weigh(filter @ Filter::Lanczos4) if ty == Ty::U8 => {
                let table = |side, form| Table::new(filter, side, form, Coding::Fixed);
                let axes = self.integer_sums([table(0, Form::List(1)).in_turns(), table(1, Form::Run(8))], Ty::I32)?;
                self.finished(axes, |total| total.descale(22))
            }
            Rule::Weigh(filter) => self.in_floats(filter),
            Rule::Area => self.in_floats(Filter::Area),
            Rule::Exact if ty == Ty::U8 => {
                let tables = [0, 1].map(|side| Table::new(Filter::Exact(8), side, Form::Pair, Coding::Whole));
                self.finished(self.integer_sums(tables, Ty::I32)?, |total| total.descale(16))
            }
            Rule::Exact => {
                let tables = [0, 1].map(|side| Table::new(Filter::Exact(16), side, Form::List(2), Coding::Whole));
                self.finished(self.integer_sums(tables, Ty::I64)?, |total| (total + 2f64.powi(31)) >> 32)
            }
            Rule::Halve => self.halve(),
            Rule::Blocks => self.blocks(),
            Rule::OrderedBlocks => blocks::means(self.operation, self.source, self.spans[0]),
            Rule::Pillow(kernel, first) => self.pillow(kernel, first),
        }
    }

    fn cubic_bytes(self) -> Result<Term> {
        let rows = Table { is_reversed: true, ..Table::new(Filter::Cubic, 0, Form::List(4), Coding::FixedAsFloat) };
        let columns = Table::new(Filter::Cubic, 1, Form::Run(4), Coding::Fixed);
        let axes = [
            self.places(rows)?
                .combined([Ty::I32, Ty::F32], |turn| sum(&turn, |row, weight| row.narrow(Ty::F32) * weight)),
            self.places(columns)?.combined([Ty::U8, Ty::I32], |turn| integer_sum(&turn, Ty::I32)),
        ];
        self.finished(axes, |total| total)
    }

    /// Sums in f32, whose products are not fused.
    fn in_floats(self, filter: Filter) -> Result<Term> {
        let (ty, is_tame) = (self.source.ty, !self.source.ty.is_float());
        let table = |side, form| Table::new(filter, side, form, if is_tame { Coding::TameF32 } else { Coding::F32 });
        let list = |side| table(side, Form::List(filter.most_taps(self.spans[0][side])));
        let [rows, columns] = match filter {
            Filter::Area => [table(0, Form::List(1)), table(1, if is_tame { Form::Run(2) } else { Form::List(1) })]
                .map(Table::in_turns),
            Filter::Lanczos4 => [Table { is_reversed: ty != Ty::U16, ..table(0, Form::List(1)).in_turns() }, list(1)],
            _ => [Table { is_reversed: true, ..list(0) }, list(1)],
        };
        let axis = |table: Table, values: Ty| {
            Ok(self.places(table)?.combined([values, Ty::F32], |turn| match values {
                Ty::F32 if is_tame => sum(&turn, |row, weight| row.tame() * weight),
                Ty::F32 if (table.form, table.side) == (Form::List(2), 1) => sparse_sum(&turn),
                Ty::F32 => sum(&turn, |value, weight| value * weight),
                _ => sum(&turn, |value, weight| value.narrow(Ty::F32) * weight),
            }))
        };
        self.finished([axis(rows, Ty::F32)?, axis(columns, ty)?], |total| total)
    }

    fn halve(self) -> Result<Term> {
        let (ty, total) = (self.source.ty, if self.source.ty.is_float() { Ty::F32 } else { Ty::I32 });
        // An array's blocks lie at even distances, so plain views can read a whole run of them at once.
        if self.images.is_none() && self.source.storage.is_some() && channels_of(self.source) <= MAX_GROUP {
            let every_other = |image: Term, side: usize, start| {
                image.view(View::Slice { axis: 1 + side, start, step: 2, len: self.spans[0][side].to })
            };
            let corners =
                [0, 1].map(|row| [0, 1].map(|column| every_other(every_other(self.source.clone(), 0, row), 1, column)));
            // The CPU engine keeps channels side by side, unless a formula tells them apart.
            if self.source.is_on_cpu_engine() && !ty.is_float() {
                let [[a, b], [c, d]] = &corners;
                return map(self.operation, [a, b, c, d], |all| {
                    let [a, b, c, d] = all.map(|own| own.cast(total));
                    quartered(a + b + c + d, ty)
                });
            }
            let pairs = |row: usize| {
                let [left, right] = &corners[row];
                map_pixels(self.operation, [left, right], |pixels| {
                    let both = |channel| pixels.map(|pixel| pixel.channel(channel).cast(total));
                    (0..pixels[0].channels).map(both).map(|[left, right]| left + right).collect()
                })
            };
            return map(self.operation, [&pairs(0)?, &pairs(1)?], |[upper, lower]| quartered(upper + lower, ty));
        }
        let axis = |side, values| {
            let places = self.places(Table::new(Filter::Block, side, Form::Pair, Coding::Whole))?;
            Ok(places.combined([values, total], |turn| sum(&turn, |value, _| value.cast(total))))
        };
        self.finished([axis(0, total)?, axis(1, ty)?], |total| quartered(total, ty))
    }

    fn blocks(self) -> Result<Term> {
        let counts = || self.spans.iter().map(|spans| spans[0].step() * spans[1].step());
        let ty = if counts().all(|count| 255.0 * count <= i32::MAX.into()) { Ty::I32 } else { Ty::I64 };
        let table = |side, form| Table::new(Filter::Block, side, form, Coding::Whole).in_turns();
        let axes = self.integer_sums([table(0, Form::List(1)), table(1, Form::Run(4))], ty)?;
        let shares = per_result(Ty::F32, 1, &counts().map(|count| (1.0 / count as f32).to_bits()).collect::<Vec<_>>())?;
        let totals = separable(self.source, self.images, axes);
        map(self.operation, [&totals, &shares], |[total, share]| {
            (total.cast(Ty::F32).tame() * share).cast(self.source.ty)
        })
    }

    /// Two passes, each rounded to the source's type: u8 or f32.
    fn pillow(self, kernel: Kernel, first: usize) -> Result<Term> {
        let (ty, total) = (self.source.ty, if self.source.ty == Ty::U8 { Ty::I32 } else { Ty::F64 });
        let axis = |side: usize, values: Ty| {
            let (form, coding) = match (ty, side) {
                (Ty::U8, 0) => (Form::List(2), Coding::Pillow),
                (Ty::U8, _) => (Form::Run(4), Coding::Pillow),
                _ => (Form::List(1), Coding::F64),
            };
            let places = self.places(Table::new(Filter::Pillow(kernel), side, form, coding).in_turns())?;
            Ok(places.combined([values, total], |turn| pillow_sum(&turn, ty, total)))
        };
        let rounded = |totals: &Term| map(self.operation, [totals], |[total]| pillow_rounded(total));
        if self.images.is_none() {
            let mut changed =
                [first, 1 - first].into_iter().filter(|&side| self.spans[0][side].from != self.spans[0][side].to);
            return changed.try_fold(self.source.clone(), |image, side| rounded(&along(&image, side, axis(side, ty)?)));
        }
        // Boxes have no rows in common to store. A sample's first pass is across, so the other order is a transpose.
        let axes = [axis(1 - first, total)?, axis(first, ty)?];
        rounded(&match first {
            1 => separable(self.source, self.images, axes),
            _ => separable(&self.source.clone().transposed(), self.images, axes.map(Axis::transposed)).transposed(),
        })
    }
}

/// OpenCV's linear arithmetic on bytes, whose weights have 11 bits of fraction. Down, that is
/// `((upper * b0 >> 16) + (lower * b1 >> 16) + 2) >> 2`. Here all of it stands 6 bits higher: one mask then does
/// for both shifts, and the result is a word's highest byte.
pub(super) fn linear_bytes([rows, columns]: [Places; 2]) -> [Axis; 2] {
    [
        rows.combined([Ty::I32, Ty::U8], |turn| {
            let [upper, lower] = [0, 1].map(|tap| turn.values[tap] * (turn.weights[tap] << 6));
            (((upper + (2 << 22)) & (-1 << 22)) + lower).byte(3)
        }),
        columns.combined([Ty::U8, Ty::I32], |turn| integer_sum(&turn, Ty::I32) >> 4),
    ]
    .map(|axis| axis.with_shortcut(Some(Shortcut::Resize)))
}

/// A sum of four as their mean. Integers round ties up.
fn quartered(total: Value<'_>, ty: Ty) -> Value<'_> {
    if ty.is_float() { total * 0.25 } else { total.descale(2).narrow(ty) }
}

fn pillow_rounded(total: Value<'_>) -> Value<'_> {
    if total.ty().is_float() { total.cast(Ty::F32) } else { total.descale(22).cast(Ty::U8) }
}

/// The weighted sum of an image's values, or of totals that are still to be rounded to its type.
fn pillow_sum<'a>(turn: &Turn<'a, '_>, ty: Ty, total: Ty) -> Value<'a> {
    sum(turn, |value, weight| if value.ty() == ty { value } else { pillow_rounded(value) }.cast(total) * weight)
}
