//! Box filters: the sum or the mean of each window.

use super::{
    ANCHOR, WEIGHED,
    chain::{Chain, Link},
    field::{Field, Line, Lined},
    frame::{Axes, Frame, PerAxis, VALUE, border_or, filter_builder, listed},
    long_sums::{LongLine, long_sums, ones, working_type},
    sum::MAX_KEPT_ROWS,
};
use crate::{
    api::IntoExpr,
    base::{
        dtype::{
            DType::{self, F32, U8, U16},
            Ty,
        },
        error::Result,
    },
    graph::filter::Window,
    ops::{
        border::Border,
        declaration::{A, AXES, Body, DTYPE, Example, Kind, Literal, Operation, flag, required},
        image::check_type,
        operators::options,
    },
    term::{Term, filter::Finish, formula::Value},
};

const NAME: &str = "box_filter";

/// The mean of the window around each element, as OpenCV's `blur` and `boxFilter`.
///
/// # Errors
///
/// Refuses an image other than u8, u16, i16 or floats, a size of 0 or above 4095, and an anchor outside the window.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[0u8, 10, 40, 90, 160, 250], [1, 6])?;
/// let means = wgpix::box_filter(&a, [1, 4]).eval()?;
/// assert_eq!(means.to_vec::<u8>()?, [15, 15, 35, 75, 135, 165]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn box_filter(a: impl IntoExpr, size: impl PerAxis<usize>) -> BoxFilter {
    BoxFilter {
        frame: Frame::new(a, Border::Reflect101),
        size: listed(size),
        anchor: None,
        normalize: true,
        dtype: None,
    }
}

pub(super) const BOX_FILTER: Operation = Operation {
    name: "box_filter",
    doc: "The mean of the window of a `size` around each element, or without `normalize` its sum. This is OpenCV's \
        `blur` and `boxFilter`. Three `axes` filter a volume.",
    refuses: "an image other than u8, u16, i16 or floats, a size of 0 or above 4095, and an anchor outside the window",
    parameters: &[
        A,
        required("size", Kind::Sizes),
        ANCHOR,
        flag("normalize").or(Literal::Flag(true)),
        DTYPE,
        border_or("reflect_101"),
        VALUE,
        AXES,
    ],
    body: Body::Elements(|x| {
        let (frame, size, anchor) = (Frame::of(x)?, x.get("size")?, x.get("anchor")?);
        Ok(BoxFilter { frame, size, anchor, normalize: x.get("normalize")?, dtype: x.named_if_given("dtype")? }.into())
    }),
    example: Example {
        arrays: &[("a", "[[0, 10, 40, 90, 160, 250]]", U8)],
        arguments: "a, (1, 4)",
        result: "[[15, 15, 35, 75, 135, 165]]",
    },
    samples: &[(&[U8, F32], "a, (2, 3), anchor=(0, 2)"), (&[U16], "a, (3, 40)")],
};

/// A call of [`box_filter`].
#[derive(Debug, Clone)]
#[must_use]
pub struct BoxFilter {
    frame: Frame,
    size: Vec<usize>,
    anchor: Option<Vec<usize>>,
    normalize: bool,
    dtype: Option<DType>,
}

filter_builder!(BoxFilter);
options! { BoxFilter:
    /// Whether it gives means, as it does unless this says otherwise, or sums.
    normalize: bool,
    /// The result's type, if it is not the image's.
    dtype: DType,
}

impl BoxFilter {
    /// The place of the result in its window, if that is not the centre.
    pub fn anchor(self, anchor: impl PerAxis<usize>) -> Self {
        Self { anchor: Some(listed(anchor)), ..self }
    }

    fn build(self) -> Result<Term> {
        self.frame.apply(NAME, Axes::TwoOrThree, |field| {
            check_type(NAME, "the image", &field.term, WEIGHED)?;
            let window = field.window(field.per_axis("size", &self.size, 1)?, self.anchor.as_deref())?;
            boxed(field, window, self.normalize, self.dtype.map_or(field.term.ty, Ty::from))
        })
    }
}

pub(super) fn boxed(field: &Field, window: Window, gives_means: bool, result: Ty) -> Result<Term> {
    let (source, area) = (field.term.ty, window.size.iter().map(|&side| side as u64).product::<u64>());
    let count = if gives_means { area } else { 1 };
    let finish: Finish = &|total| mean(total, count, source, result);
    if source.is_float() {
        let chain = |line: Line| -> Lined {
            let links = (0..line.size).map(|index| Link::new(line.tap(index), 1.0)).collect();
            let (window, start) = (line.window(), Some(0.0));
            (
                line,
                Box::new(Chain { window, links, subtracts_pairs: false, start, work: Ty::F64, has_tame_taps: false }),
            )
        };
        return field.separably(&field.lines(window).map(chain).collect::<Vec<_>>(), finish);
    }
    let work = working_type(source, area);
    let (mut long, mut rest) = (Vec::new(), Vec::new());
    for line in field.lines(window).filter(|line| line.size > 1) {
        match LongLine::of(field, window, line) {
            Some(own) => long.push(own),
            None => rest.push(line),
        }
    }
    // A running sum down the columns has to come first.
    if work == Ty::I32
        && matches!(rest[..], [Line { axis: 2, .. }, Line { axis: 1, size, .. }, ..] if size > MAX_KEPT_ROWS)
    {
        rest.swap(0, 1);
    }
    if long.is_empty() {
        return field.separably(&ones(&rest, work), finish);
    }
    let sums = |field: &Field| match rest[..] {
        [] => long_sums(field, &long, Some(finish)),
        _ => field.with(long_sums(field, &long, None)?).separably(&ones(&rest, work), finish),
    };
    if field.has_fill() { field.with_margins(window, sums) } else { sums(field) }
}

/// A sum over a count, as OpenCV rounds it for these types.
fn mean(total: Value<'_>, count: u64, source: Ty, result: Ty) -> Value<'_> {
    let most_in_f32 = match source {
        _ if source.is_float() || result == Ty::F64 => 0,
        Ty::U8 => 1 << 23,
        Ty::U16 => 1 << 15,
        _ => 1 << 16,
    };
    match count {
        1 => total.cast(result),
        ..=256 if [source, result] == [Ty::U8; 2] => {
            let biased = total.cast(Ty::I32) + (count / 2 + u64::from(count.is_power_of_two())) as f64;
            // Only the mean of two can round up to 256.
            let biased = if count == 2 { biased.min(511) } else { biased };
            (biased * (1u64 << 24).div_ceil(count) as f64).byte(3)
        }
        _ if count <= most_in_f32 => (total.cast(Ty::F32).tame() * (1.0 / count as f64)).cast(result),
        _ => (total.cast(Ty::F64) * (1.0 / count as f64)).cast(result),
    }
}
