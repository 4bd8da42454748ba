//! How each video format lays its planes out.

use super::{
    NAME,
    names::{ColorSpace, Plane},
};
use crate::{
    base::{
        dtype::Ty,
        error::{Result, ensure, error},
        layout::count,
    },
    ops::{image::check_type, movement::join},
    term::{Term, formula::map_pixels},
};

/// One of the spaces that are video formats.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Format(pub ColorSpace);

/// The elements of some frames as their format stores them, each plane as `[frames, rows, columns, 1]`.
pub(super) struct Planes {
    pub format: Format,
    /// The axes that the frames have for the caller.
    pub batch: Vec<usize>,
    pub y: Term,
    pub u: Term,
    pub v: Term,
}

impl Planes {
    /// A term with the frames along its first axis, as the batch with these other axes.
    pub fn unfolded(&self, term: Term, rest: &[usize]) -> Term {
        term.reshape(&[&self.batch, rest].concat())
    }
}

impl Format {
    /// Whether it is 4:2:0. The others are 4:2:2, and packed.
    pub fn has_planes(self) -> bool {
        !matches!(self.0, ColorSpace::Yuyv | ColorSpace::Uyvy | ColorSpace::Yvyu)
    }

    /// The rows that share a colour.
    pub fn block_rows(self) -> usize {
        1 + usize::from(self.has_planes())
    }

    pub fn ty(self) -> Ty {
        if self.0 == ColorSpace::P010 { Ty::U16 } else { Ty::U8 }
    }

    /// Whether another format's planes fit this one as they are.
    pub fn holds(self, planes: &Planes) -> bool {
        (self.ty(), self.has_planes()) == (planes.format.ty(), planes.format.has_planes())
    }

    fn has_three_planes(self) -> bool {
        matches!(self.0, ColorSpace::I420 | ColorSpace::Yv12)
    }

    /// U and V in its own order; or back.
    fn ordered<T>(self, [u, v]: [T; 2]) -> [T; 2] {
        if matches!(self.0, ColorSpace::Nv21 | ColorSpace::Yv12 | ColorSpace::Yvyu) { [v, u] } else { [u, v] }
    }

    pub fn check_sides(self, height: usize, width: usize) -> Result<()> {
        let sides = if self.has_planes() { "height and width" } else { "width" };
        let is_even = height.is_multiple_of(self.block_rows()) && width.is_multiple_of(2);
        ensure!(
            is_even,
            Shape,
            NAME,
            "{} needs an even {sides}, but the image is {height} high and {width} wide",
            self.0
        );
        Ok(())
    }

    /// The planes of frames that are one array, or an array for each plane.
    pub fn split(self, arrays: &[Term]) -> Result<Planes> {
        let (name, planes) = (self.0, if self.has_three_planes() { 3 } else { self.block_rows() });
        let forms = if planes > 1 { format!(" or {planes} planes") } else { String::new() };
        ensure!(
            [1, planes].contains(&arrays.len()),
            Argument,
            NAME,
            "{name} is one array{forms}, not {}",
            arrays.len()
        );
        arrays.iter().try_for_each(|array| check_type(NAME, &format!("a frame in {name}"), array, &[self.ty()]))?;
        let (first, is_whole) = (&arrays[0], arrays.len() == 1);
        let (batch, height, width) = match (&first.shape[..], self.has_planes()) {
            (&[ref batch @ .., rows, width], true) if is_whole && rows % 3 == 0 => (batch, rows / 3 * 2, width),
            (&[ref batch @ .., height, width], true) if !is_whole => (batch, height, width),
            (&[ref batch @ .., height, width, 2], false) => (batch, height, width),
            (shape, has_planes) => {
                let form = if !has_planes {
                    "H, W, 2"
                } else if is_whole {
                    "3H/2, W"
                } else {
                    "H, W"
                };
                return Err(error!(Shape, NAME, "{name} needs the shape [..., {form}], not {shape:?}"));
            }
        };
        self.check_sides(height, width)?;
        let (frames, rows, columns, last) =
            (count(batch), height / self.block_rows(), width / 2, first.shape.len() - 1);
        let (y, chroma) = match arrays {
            [_] if self.has_planes() => (first.range(last - 1, 0, height), first.range(last - 1, height, rows)),
            [_] if name == ColorSpace::Uyvy => (first.channel(1), first.channel(0)),
            [_] => (first.channel(0), first.channel(1)),
            _ => (first.clone(), arrays[1].clone()),
        };
        for plane in &arrays[1..] {
            let wanted = [batch, &[rows, columns], &[2][..3 - planes]].concat();
            let fits =
                plane.shape[..] == wanted || (planes == 2 && plane.shape[..] == [batch, &[rows, width]].concat());
            ensure!(
                fits,
                Shape,
                NAME,
                "beside a Y of {:?}, {name} needs planes of {wanted:?}, not {:?}",
                &y.shape[..],
                &plane.shape[..]
            );
        }
        let pair = match arrays {
            [_, first, second] => [first.clone(), second.clone()],
            _ if self.has_three_planes() => {
                [0, 1].map(|plane| chroma.clone().reshape(&[frames, 2, rows, columns]).range(1, plane, 1))
            }
            _ => [0, 1].map(|channel| chroma.clone().reshape(&[frames, rows, columns, 2]).channel(channel)),
        };
        let [u, v] = self.ordered(pair).map(|plane| plane.reshape(&[frames, rows, columns, 1]));
        Ok(Planes { format: self, batch: batch.to_vec(), y: y.reshape(&[frames, height, width, 1]), u, v })
    }

    /// Frames in this format, or one plane of them.
    pub fn assemble(self, planes: &Planes, only: Option<Plane>) -> Result<Term> {
        let ([frames, height, width], [rows, columns]) =
            ([0, 1, 2].map(|axis| planes.y.shape[axis]), [1, 2].map(|axis| planes.u.shape[axis]));
        let [first, second] = self.ordered([&planes.u, &planes.v]);
        let pairs = map_pixels(NAME, [first, second], |pixels| pixels.map(|pixel| pixel.channel(0)).into())?;
        let in_rows_of = |width: usize, parts: &[(&Term, usize)]| {
            join(parts.iter().map(|&(part, rows)| part.clone().reshape(&[frames, rows, width])), 1)
        };
        let (term, shape) = match only {
            Some(Plane::Y) => (planes.y.clone(), vec![height, width]),
            Some(Plane::Uv) => (pairs, vec![rows, columns, 2]),
            Some(Plane::U) => (planes.u.clone(), vec![rows, columns]),
            Some(Plane::V) => (planes.v.clone(), vec![rows, columns]),
            None if self.has_three_planes() => (
                in_rows_of(columns, &[(&planes.y, 2 * height), (first, rows), (second, rows)]),
                vec![height + rows, width],
            ),
            None if self.has_planes() => {
                (in_rows_of(width, &[(&planes.y, height), (&pairs, rows)]), vec![height + rows, width])
            }
            None => {
                let luma = planes.y.clone().reshape(&[frames, height, columns, 2]);
                let packed = map_pixels(NAME, [&luma, &pairs], |pixels| {
                    let [[y0, y1], [c0, c1]] = pixels.map(|pixel| pixel.first());
                    if self.0 == ColorSpace::Uyvy { vec![c0, y0, c1, y1] } else { vec![y0, c0, y1, c1] }
                });
                (packed?, vec![height, width, 2])
            }
        };
        Ok(planes.unfolded(term, &shape))
    }
}
