//! Erosion, dilation, and what is made of the two.

use super::{
    ANCHOR, MAX_TAPS,
    correlate::size_of_matrix,
    element::{ElementShape, structuring_element},
    extremes::{Element, Extreme},
    field::Field,
    frame::{Axes, Frame, PerAxis, VALUE, border_or, filter_builder, listed},
};
use crate::{
    api::{Expr, IntoExpr},
    base::{
        dtype::DType::{F32, I16, U8, U16},
        error::{Result, ensure},
        names::named_options,
    },
    graph::filter::Window,
    ops::{
        arithmetic::sum::subtract,
        border::Border,
        declaration::{
            A, AXES, Arguments, Body, Example, Kind, Literal, Operation, Parameter, named, optional, required,
        },
        operators::options,
    },
    term::Term,
};

/// The most iterations of an element that is no rectangle. Each is a pass.
const MAX_ITERATIONS: usize = 1024;

/// What [`morphology`] gives, as in OpenCV's `morphologyEx`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MorphologyOp {
    /// The least of the taps.
    Erode,
    /// The greatest.
    Dilate,
    /// The dilation of the erosion, which removes bright specks.
    Open,
    /// The erosion of the dilation, which fills dark holes.
    Close,
    /// The dilation minus the erosion.
    Gradient,
    /// The image minus its opening.
    TopHat,
    /// The closing minus the image.
    BlackHat,
}

named_options!(MorphologyOp, "morphology", "operation":
    "erode" Erode, "dilate" Dilate, "open" Open, "close" Close, "gradient" Gradient, "tophat" TopHat,
    "blackhat" BlackHat);

/// The least of the taps around each element. They are 3 × 3, unless a size or an element is given.
///
/// # Errors
///
/// Refuses a side of 0, or above 4095 with all iterations, an anchor outside the window, and an element beside a size or
/// a shape. An element that is no rectangle has two axes, at most 4096 taps and at most 1024 iterations.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[5u8, 9, 7, 8, 1], [1, 5])?;
/// assert_eq!(wgpix::erode(&a).eval()?.to_vec::<u8>()?, [5, 5, 7, 1, 1]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn erode(a: impl IntoExpr) -> Morphology {
    Morphology { name: ERODE.name, ..morphology(a, MorphologyOp::Erode) }
}

/// Like [`erode`], for the greatest.
///
/// # Errors
///
/// Refuses what [`erode`] does.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[0u8, 0, 0, 0, 9, 0, 0, 0, 0], [3, 3])?;
/// let grown = wgpix::dilate(&a).size(3).shape(wgpix::ElementShape::Cross).eval()?;
/// assert_eq!(grown.to_vec::<u8>()?, [0, 9, 0, 9, 9, 9, 0, 9, 0]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn dilate(a: impl IntoExpr) -> Morphology {
    Morphology { name: DILATE.name, ..morphology(a, MorphologyOp::Dilate) }
}

/// An operation that is made of erosions and dilations, each with the same element and all the iterations.
///
/// # Errors
///
/// Refuses what [`erode`] does.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[0u8, 9, 0, 7, 7, 7], [1, 6])?;
/// let opened = wgpix::morphology(&a, wgpix::MorphologyOp::Open).eval()?;
/// assert_eq!(opened.to_vec::<u8>()?, [0, 0, 0, 7, 7, 7]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn morphology(a: impl IntoExpr, op: MorphologyOp) -> Morphology {
    let frame = Frame::new(a, Border::Constant);
    Morphology { name: MORPHOLOGY.name, frame, op, size: None, shape: None, element: None, anchor: None, iterations: 1 }
}

const SIZE: Parameter = optional("size", Kind::Sizes);
const SHAPE: Parameter = named::<ElementShape>("shape").or(Literal::None).by_keyword();
const ELEMENT: Parameter = optional("element", Kind::Matrix).by_keyword();
const ITERATIONS: Parameter = required("iterations", Kind::Count).or(Literal::Integer(1)).by_keyword();
const PARAMETERS: &[Parameter] = &[A, SIZE, SHAPE, ELEMENT, ANCHOR, ITERATIONS, border_or("constant"), VALUE, AXES];
const REFUSES: &str = "a side of 0, or above 4095 with all iterations, an anchor outside the window, and an element \
    beside a size or a shape. An element that is no rectangle has two axes, at most 4096 taps and at most 1024 iterations";

pub(super) const ERODE: Operation = Operation {
    name: "erode",
    doc: "The least of the taps around each element: those of a `shape` of some `size`, which is a rectangle of 3 unless \
        given, or those where an `element` is not zero. A constant border without a `value` takes no part. Three `axes` \
        filter a volume.",
    refuses: REFUSES,
    parameters: PARAMETERS,
    body: Body::Elements(|x| Morphology::of("erode", MorphologyOp::Erode, x)),
    example: Example { arrays: &[("a", "[[5, 9, 7, 8, 1]]", U8)], arguments: "a", result: "[[5, 5, 7, 1, 1]]" },
    samples: &[(&[U8, F32], "a, (2, 5)"), (&[U16], "a, (40, 1), border='reflect'")],
};

pub(super) const DILATE: Operation = Operation {
    name: "dilate",
    doc: "Like `erode`, for the greatest.",
    refuses: REFUSES,
    parameters: PARAMETERS,
    body: Body::Elements(|x| Morphology::of("dilate", MorphologyOp::Dilate, x)),
    example: Example {
        arrays: &[("a", "[[0, 0, 0], [0, 9, 0], [0, 0, 0]]", U8)],
        arguments: r#"a, 3, shape="cross""#,
        result: "[[0, 9, 0], [9, 9, 9], [0, 9, 0]]",
    },
    samples: &[(&[I16, F32], "a, 5, shape='ellipse', value=7")],
};

pub(super) const MORPHOLOGY: Operation = Operation {
    name: "morphology",
    doc: "An `op` that is made of erosions and dilations, each with the same element and all the `iterations`.",
    refuses: REFUSES,
    parameters: &[
        A,
        named::<MorphologyOp>("op"),
        SIZE,
        SHAPE,
        ELEMENT,
        ANCHOR,
        ITERATIONS,
        border_or("constant"),
        VALUE,
        AXES,
    ],
    body: Body::Elements(|x| Morphology::of("morphology", x.named("op")?, x)),
    example: Example {
        arrays: &[("a", "[[0, 9, 0, 7, 7, 7]]", U8)],
        arguments: r#"a, "open""#,
        result: "[[0, 0, 0, 7, 7, 7]]",
    },
    samples: &[(&[U8], "a, 'tophat', element=[[1, 0], [1, 1]], iterations=2")],
};

/// A call of [`erode`], [`dilate`] or [`morphology`].
#[derive(Debug, Clone)]
#[must_use]
pub struct Morphology {
    name: &'static str,
    frame: Frame,
    op: MorphologyOp,
    size: Option<Vec<usize>>,
    shape: Option<ElementShape>,
    element: Option<Vec<Vec<f64>>>,
    anchor: Option<Vec<usize>>,
    iterations: usize,
}

filter_builder!(Morphology);
options! { Morphology:
    /// Which taps of the window it takes, if not all.
    shape: ElementShape,
    /// How often it erodes or dilates.
    iterations: usize,
}

impl Morphology {
    fn of(name: &'static str, op: MorphologyOp, x: &Arguments) -> Result<Expr> {
        let (frame, size, shape, element) =
            (Frame::of(x)?, x.get("size")?, x.named_if_given("shape")?, x.get("element")?);
        Ok(Self { name, frame, op, size, shape, element, anchor: x.get("anchor")?, iterations: x.get("iterations")? }
            .into())
    }

    /// The sides of the window.
    pub fn size(self, size: impl PerAxis<usize>) -> Self {
        Self { size: Some(listed(size)), ..self }
    }

    /// The rows of a window, of which it takes the taps that are not zero.
    pub fn element(self, rows: &[impl AsRef<[u8]>]) -> Self {
        let rows = rows.iter().map(|row| row.as_ref().iter().map(|&tap| tap.into()).collect());
        Self { element: Some(rows.collect()), ..self }
    }

    /// The place of the result in its window, if that is not the centre.
    pub fn anchor(self, anchor: impl PerAxis<usize>) -> Self {
        Self { anchor: Some(listed(anchor)), ..self }
    }

    fn build(self) -> Result<Term> {
        let is_clear = self.element.is_none() || (self.size.is_none() && self.shape.is_none());
        ensure!(is_clear, Argument, self.name, "an element has a size and a shape of its own; leave those out");
        let is_flat = self.element.is_some() || self.shape.is_some_and(|shape| shape != ElementShape::Rect);
        self.frame.apply(self.name, if is_flat { Axes::Two } else { Axes::TwoOrThree }, |field| {
            let ((element, times), a) = (self.passes(field)?, &field.term);
            let erode = |term: &Term| Extreme::Least.over(&field.with(term.clone()), &element, times);
            let dilate = |term: &Term| Extreme::Greatest.over(&field.with(term.clone()), &element, times);
            let minus = |a, b| Expr::from(subtract(Expr::new(|| a), Expr::new(|| b))).term(self.name).cloned();
            match self.op {
                MorphologyOp::Erode => erode(a),
                MorphologyOp::Dilate => dilate(a),
                MorphologyOp::Open => dilate(&erode(a)?),
                MorphologyOp::Close => erode(&dilate(a)?),
                MorphologyOp::Gradient => minus(dilate(a), erode(a)),
                MorphologyOp::TopHat => minus(Ok(a.clone()), dilate(&erode(a)?)),
                MorphologyOp::BlackHat => minus(erode(&dilate(a)?), Ok(a.clone())),
            }
        })
    }

    /// The element of a pass, and how many passes there are. A rectangle takes just one, and grows instead.
    fn passes(&self, field: &Field) -> Result<(Element, usize)> {
        let (Element { window, taps }, times) = (self.given_element(field)?, self.iterations);
        let Some(mut taps) = taps else {
            let size = window.size.map(|side| (side - 1).saturating_mul(times).saturating_add(1));
            let grown = field.window(size, None)?;
            let window = Window { anchor: window.anchor.map(|place| place * times), ..grown };
            return Ok((Element { window, taps: None }, usize::from(size != [1; 3])));
        };
        let count = taps.len();
        ensure!(
            count <= MAX_TAPS,
            Argument,
            self.name,
            "the element has {count} taps; the limit is {MAX_TAPS}, except for a rectangle"
        );
        ensure!(
            times <= MAX_ITERATIONS,
            Argument,
            self.name,
            "an element that is no rectangle takes at most {MAX_ITERATIONS} iterations, not {times}"
        );
        // As in OpenCV, an element of zeros has its first tap.
        taps.resize(count.max(1), [0; 3]);
        Ok((Element { window, taps: Some(taps) }, if window.size == [1; 3] { 0 } else { times }))
    }

    fn given_element(&self, field: &Field) -> Result<Element> {
        let size = match &self.element {
            Some(rows) => size_of_matrix(field, "the element", rows)?,
            None => field.per_axis("size", self.size.as_deref().unwrap_or(&[3]), 1)?,
        };
        let window @ Window { size: [_, size @ ..], anchor: [_, anchor @ ..] } =
            field.window(size, self.anchor.as_deref())?;
        let marks = match (&self.element, self.shape) {
            (Some(rows), _) => rows.iter().flatten().map(|&mark| mark != 0.0).collect(),
            (None, None | Some(ElementShape::Rect)) => Vec::new(),
            (None, Some(shape)) => structuring_element(shape, size, anchor)?,
        };
        let taps = || window.taps().zip(&marks).filter_map(|(tap, &is_marked)| is_marked.then_some(tap)).collect();
        Ok(Element { window, taps: marks.contains(&false).then(taps) })
    }
}
