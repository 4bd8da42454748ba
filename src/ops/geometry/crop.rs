//! Many boxes of different sizes, resized to one batch.

use super::{
    Interpolation, METHOD, SHAPE, check_sides, device_boxes,
    filters::{Filter, Span},
    resize::{ALPHA, ANTIALIAS, resize_options},
    rules::{Job, Options, Rule, Spans},
    tables::per_result,
};
use crate::{
    api::{Expr, IntoExpr},
    base::{
        dtype::{
            DType::{F32, U8},
            Ty,
        },
        error::{Result, ensure, error},
        layout::check_shape,
        slice::resolve_index,
    },
    ops::{
        declaration::{A, Argument, Body, Example, Kind, Operation, optional, required},
        image::Images,
        movement::{join, take::within},
        operators::builder,
    },
    term::{Term, formula::map},
};

pub(super) const NAME: &str = "crop_resize";

/// Cuts boxes out of an image and resizes each to `[height, width]`, as one batch of `[K, height, width, C]`.
/// A box is `[x0, y0, x1, y1]`, with its ends excluded. Each result equals a slice, resized.
///
/// # Errors
///
/// Refuses what [`resize`](crate::resize) does, a box that is empty or leaves the image, and a batch of images
/// without [`CropResize::image`].
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[10u8, 20, 30, 40], [1, 4])?;
/// let result = wgpix::crop_resize(&a, &[[0, 0, 4, 1], [2, 0, 3, 1]], [1, 2]).eval()?;
/// assert_eq!(result.to_vec::<u8>()?, [15, 35, 30, 30]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn crop_resize(a: impl IntoExpr, boxes: &[[i32; 4]], shape: [usize; 2]) -> CropResize {
    CropResize::new(a.into_expr(), Listed::Host(boxes.to_vec()), shape)
}

/// Like [`crop_resize`], for integer boxes of `[K, 4]` that stay on the device. They are clipped to the image, and
/// one that clips to nothing gives zeros.
///
/// # Errors
///
/// Refuses any method but linear, any type but u8, and a side whose product with the image's exceeds 2²³.
///
/// # Examples
///
/// ```
/// let engine = wgpix::Engine::cpu();
/// let (a, boxes) = (engine.upload(&[10u8, 20, 30, 40], [1, 4])?, engine.upload(&[2, 0, 9, 1], [1, 4])?);
/// assert_eq!(wgpix::crop_resize_by(&a, &boxes, [1, 1]).eval()?.to_vec::<u8>()?, [35]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn crop_resize_by(a: impl IntoExpr, boxes: impl IntoExpr, shape: [usize; 2]) -> CropResize {
    CropResize::new(a.into_expr(), Listed::Device(boxes.into_expr()), shape)
}

pub(super) const CROP_RESIZE: Operation = Operation {
    name: NAME,
    doc: "Cuts `boxes` out of an image and resizes each to a `shape`, as one batch. A box is x0 y0 x1 y1, with its ends \
        excluded, and `image` has each box's place in a batch of images. Boxes on the device stay there and are clipped; \
        they take linear u8 only. The other options are those of `resize`.",
    refuses: "what `resize` does, a host box that is empty or leaves the image, and a batch without `image`",
    parameters: &[
        A,
        required("boxes", Kind::Boxes),
        SHAPE,
        optional("image", Kind::IndicesOrArray).by_keyword(),
        METHOD,
        ANTIALIAS,
        ALPHA,
    ],
    body: Body::Elements(|x| {
        let boxes = match x.get::<Vec<Vec<f64>>>("boxes") {
            Ok(rows) => Listed::Host(rows.iter().map(|row| whole_box(row)).collect::<Result<_>>()?),
            Err(_) => Listed::Device(x.expr("boxes")?),
        };
        let image = match x.get("image")? {
            None => None,
            Some(Argument::Array(images)) => Some(Listed::Device(images)),
            Some(_) => Some(Listed::Host(x.get("image")?)),
        };
        Ok(CropResize { image, options: Options::of(x)?, ..CropResize::new(x.expr("a")?, boxes, x.get("shape")?) }
            .into())
    }),
    example: Example {
        arrays: &[("a", "[[10, 20, 30, 40]]", U8)],
        arguments: "a, [[0, 0, 4, 1], [2, 0, 3, 1]], (1, 2)",
        result: "[[[[15], [35]]], [[[30], [30]]]]",
    },
    samples: &[
        (&[U8, F32], "a, [[0, 0, 44, 36], [3, 5, 9, 30], [20, 1, 34, 19]], (9, 7)"),
        (&[U8], "a, [[0, 0, 44, 20], [3, 5, 9, 35]], (9, 7), antialias=True"),
        (&[U8], "a, convert(reshape(t, [64, 4]), 'i32', 0.25, -10), (5, 6)"),
    ],
};

fn whole_box(row: &[f64]) -> Result<[i32; 4]> {
    let whole = <[f64; 4]>::try_from(row).ok().filter(|own| own.iter().all(|&end| f64::from(end as i32) == end));
    let refusal = || error!(Argument, NAME, "a box is four whole numbers, x0 y0 x1 y1, not {row:?}");
    Ok(whole.ok_or_else(refusal)?.map(|end| end as i32))
}

/// An item for each box.
#[derive(Debug, Clone)]
enum Listed<T> {
    Host(Vec<T>),
    Device(Expr),
}

/// A call of [`crop_resize`] or [`crop_resize_by`].
#[derive(Debug, Clone)]
#[must_use]
pub struct CropResize {
    a: Expr,
    boxes: Listed<[i32; 4]>,
    shape: [usize; 2],
    image: Option<Listed<isize>>,
    options: Options,
}

builder!(CropResize);
resize_options!(CropResize);

impl CropResize {
    fn new(a: Expr, boxes: Listed<[i32; 4]>, shape: [usize; 2]) -> Self {
        Self { a, boxes, shape, image: None, options: Options::DEFAULT }
    }

    /// The image of a batch that each box lies in. A negative index counts from the end.
    pub fn image(self, image: &[isize]) -> Self {
        Self { image: Some(Listed::Host(image.to_vec())), ..self }
    }

    /// Likewise for integers on the device. One that is outside the batch is clamped.
    pub fn image_by(self, image: impl IntoExpr) -> Self {
        Self { image: Some(Listed::Device(image.into_expr())), ..self }
    }

    fn build(self) -> Result<Term> {
        let source = Images::of(NAME, self.a.term(NAME)?, None)?.term;
        check_sides(NAME, "the image", [source.shape[1], source.shape[2]])?;
        check_sides(NAME, "the result", self.shape)?;
        self.options.check(NAME, &source)?;
        let count = match &self.boxes {
            Listed::Host(boxes) => boxes.len(),
            Listed::Device(boxes) => device_boxes::check(&source, boxes.term(NAME)?, self.shape, self.options)?,
        };
        let shape = [count, self.shape[0], self.shape[1], source.shape[3]];
        check_shape(NAME, &shape)?;
        if shape.contains(&0) {
            return Ok(Term::filled(source.ty, &shape, 0).on_engine_of(&source));
        }
        let images = self.images(source.shape[0], count)?;
        match &self.boxes {
            Listed::Host(boxes) => self.crops(&source, &images, boxes),
            Listed::Device(boxes) => device_boxes::crops(&source, &images, boxes.term(NAME)?, self.shape),
        }
    }

    /// The i32 index of each box's image, as `[K, 1, 1, 1]`.
    fn images(&self, batch: usize, boxes: usize) -> Result<Term> {
        ensure!(batch > 0, Shape, NAME, "the batch has no image to cut a box from");
        let wrong_count =
            |given: &[usize]| error!(Shape, NAME, "{boxes} boxes need an `image` of [{boxes}], not {given:?}");
        match &self.image {
            None if batch == 1 => Ok(Term::filled(Ty::I32, &[boxes, 1, 1, 1], 0)),
            None => {
                Err(error!(Argument, NAME, "a batch of {batch} images needs `image`, with the index of each box's"))
            }
            Some(Listed::Host(indices)) if indices.len() != boxes => Err(wrong_count(&[indices.len()])),
            Some(Listed::Host(indices)) => {
                let resolve = |&index| resolve_index(NAME, index, &[batch], 0).map(|own| own as u32);
                per_result(Ty::I32, 1, &indices.iter().map(resolve).collect::<Result<Vec<_>>>()?)
            }
            Some(Listed::Device(indices)) => {
                let indices = indices.term(NAME)?;
                if indices.shape[..] != [boxes] {
                    return Err(wrong_count(&indices.shape));
                }
                Ok(within(NAME, indices, batch)?.reshape(&[boxes, 1, 1, 1]))
            }
        }
    }

    /// Boxes from the host. Those between two that cannot share a sample share one kernel.
    fn crops(&self, source: &Term, images: &Term, boxes: &[[i32; 4]]) -> Result<Term> {
        let (height, width) = (source.shape[1] as i32, source.shape[2] as i32);
        let resolve = |(number, &own @ [x0, y0, x1, y1]): (usize, &[i32; 4])| {
            ensure!(x0 < x1 && y0 < y1, Argument, NAME, "box {number}, {own:?}, is empty");
            ensure!(
                x0 >= 0 && y0 >= 0 && x1 <= width && y1 <= height,
                Index,
                NAME,
                "box {number}, {own:?}, is outside the image, which is {height} high and {width} wide"
            );
            let span = |low: i32, high: i32, to| Span::new(low as usize, (high - low) as usize, to);
            let spans = [span(y0, y1, self.shape[0]), span(x0, x1, self.shape[1])];
            Ok((self.options.rule(source.ty, spans), spans))
        };
        let boxes = boxes.iter().enumerate().map(resolve).collect::<Result<Vec<_>>>()?;
        let shares = |&(rule, spans): &(Rule, Spans)| rule.shares_a_sample(spans);
        let (mut parts, mut start) = (Vec::new(), 0);
        for run in boxes.chunk_by(|a, b| shares(a) && shares(b)) {
            let images = &images.range(0, start, run.len());
            parts.push(if shares(&run[0]) {
                self.together(source, images, run)?
            } else {
                self.alone(source, images, run[0].1)?
            });
            start += run.len();
        }
        let is_one = parts.len() == 1;
        Ok(join(parts.into_iter().map(|part| if is_one { part } else { part.stored() }), 0))
    }

    /// A sample for each rule that some box has. Every box then takes its own rule's.
    fn together(&self, source: &Term, images: &Term, boxes: &[(Rule, Spans)]) -> Result<Term> {
        let (mut result, mut left) = (None, boxes.to_vec());
        while let Some(&(rule, stand_in)) = left.first() {
            left.retain(|&(own, _)| own != rule);
            let spans: Vec<_> = boxes.iter().map(|&(own, spans)| if own == rule { spans } else { stand_in }).collect();
            let crops =
                self.options.apply(rule, Job { operation: NAME, source, images: Some(images), spans: &spans })?;
            let has_rule =
                per_result(Ty::U32, 1, &boxes.iter().map(|&(own, _)| (own == rule).into()).collect::<Vec<_>>())?;
            result = Some(match result {
                Some(others) => {
                    map(NAME, [&has_rule, &crops, &others], |[has_rule, own, other]| own.when(has_rule, other))?
                }
                None => crops,
            });
        }
        Ok(result.expect("a run has a box"))
    }

    /// Cuts one box out, and then resizes that.
    fn alone(&self, source: &Term, image: &Term, spans: Spans) -> Result<Term> {
        let whole = spans.map(|span| Span::new(span.start, span.from, span.from));
        let crop =
            Job { operation: NAME, source, images: Some(image), spans: &[whole] }.run(Rule::Pick(Filter::Same))?;
        self.options.resize(NAME, &crop, spans.map(|span| Span::new(0, span.from, span.to)))
    }
}
