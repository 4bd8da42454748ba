//! Which axes of an array are an image's rows, columns and channels, and which types an operation takes.
//!
//! Two axes are `[H, W]`. More are `[..., H, W, C]`, of which the leading ones are a batch.

use crate::{
    base::{
        dtype::Ty,
        error::{Result, ensure},
        layout::{Shape, View, check_shape, count, resolve_axes},
    },
    term::Term,
};

/// Refuses an array of any but these types. `what` is the array, or what it is for.
pub(super) fn check_type(operation: &'static str, what: &str, a: &Term, types: &[Ty]) -> Result<()> {
    let names = || {
        let mut names = types.iter().map(Ty::to_string).collect::<Vec<_>>().join(", ");
        names.rfind(',').inspect(|&last| names.replace_range(last..=last, " or"));
        names
    };
    ensure!(types.contains(&a.ty), Type, operation, "{what} must be {}, not {}", names(), a.ty);
    Ok(())
}

/// The axes of the rows and of the columns, which a caller may have named.
pub(super) fn spatial_axes(operation: &'static str, shape: &[usize], named: Option<[isize; 2]>) -> Result<[usize; 2]> {
    let rank = shape.len();
    ensure!(rank >= 2, Shape, operation, "an image is [H, W] or [..., H, W, C], not {shape:?}");
    let axes = resolve_axes(operation, &named.unwrap_or(if rank == 2 { [0, 1] } else { [-3, -2] }), rank)?;
    Ok([axes[0], axes[1]])
}

/// An image with an axis for its channels, even if it has just one.
pub(super) fn with_channels(operation: &'static str, a: &Term) -> Result<Term> {
    spatial_axes(operation, &a.shape, None)?;
    Ok(if a.shape.len() == 2 { a.clone().with_axis(2) } else { a.clone() })
}

/// The same, if it has one of these numbers of channels.
pub(super) fn check_channels(operation: &'static str, what: &str, a: &Term, wanted: &[usize]) -> Result<Term> {
    let (image, counts) = (with_channels(operation, a)?, wanted.iter().map(usize::to_string).collect::<Vec<_>>());
    let (channels, counts) = (channels_of(&image), counts.join(" or "));
    ensure!(
        wanted.contains(&channels),
        Shape,
        operation,
        "{what} must have {counts} {}, but {:?} has {channels}",
        if wanted == [1] { "channel" } else { "channels" },
        &a.shape[..]
    );
    Ok(image)
}

pub(super) fn channels_of(image: &Term) -> usize {
    image.shape[image.shape.len() - 1]
}

/// A result as callers get it: one image of one channel has no axis for that.
pub(super) fn delivered(image: Term) -> Term {
    match image.shape[..] {
        [height, width, 1] => image.reshape(&[height, width]),
        _ => image,
    }
}

/// An array as a batch of images, whichever of its axes are the rows and columns.
pub(super) struct Images {
    operation: &'static str,
    /// `[N, H, W, C]`
    pub term: Term,
    /// The array's axes, in the order that `term` has them.
    order: Shape,
    /// Their extents, the place of the first side among them, and how many sides there are.
    extents: Shape,
    rows: usize,
    sides: usize,
}

impl Images {
    /// If the columns directly follow the rows, any later axes are the channels. Otherwise there is one channel.
    pub fn of(operation: &'static str, a: &Term, named: Option<[isize; 2]>) -> Result<Self> {
        Self::over(operation, a, &spatial_axes(operation, &a.shape, named)?)
    }

    /// Likewise for any number of sides. With three, `term` is `[N, D, H, W, C]`.
    pub fn over(operation: &'static str, a: &Term, axes: &[usize]) -> Result<Self> {
        let (all, sides) = (0..a.shape.len(), axes.len());
        let (order, rows): (Shape, _) = if axes.windows(2).all(|pair| pair[1] == pair[0] + 1) {
            (all.collect(), axes[0])
        } else {
            (all.filter(|axis| !axes.contains(axis)).chain(axes.iter().copied()).collect(), a.shape.len() - sides)
        };
        let extents = order.iter().map(|&axis| a.shape[axis]).collect();
        let mut images = Self { operation, term: a.clone(), order, extents, rows, sides };
        images.term = images.arranged(a.clone());
        let shape = &images.term.shape[..];
        ensure!(
            shape.iter().all(|&extent| extent <= i32::MAX as usize),
            Shape,
            operation,
            "as images of {shape:?}, the array has an axis whose indices do not fit i32"
        );
        Ok(images)
    }

    pub fn sides(&self) -> [usize; 2] {
        [self.term.shape[1], self.term.shape[2]]
    }

    /// The array's axes that are its rows and columns.
    pub fn axes(&self) -> [usize; 2] {
        [self.order[self.rows], self.order[self.rows + 1]]
    }

    /// The array's shape, with other sides.
    pub fn shape_with(&self, sides: [usize; 2]) -> Shape {
        let mut extents = self.extents.clone();
        extents[self.rows..][..2].copy_from_slice(&sides);
        self.back().shape(&extents)
    }

    /// A term of such a shape, as `[N, H, W, C]`.
    pub fn arranged(&self, term: Term) -> Term {
        let term = if self.order.is_sorted() { term } else { term.view(View::Permute(self.order.clone())) };
        let (batch, rest) = term.shape.split_at(self.rows);
        let (sides, channels) = rest.split_at(self.sides);
        let shape = [&[count(batch)], sides, &[count(channels)]].concat();
        term.reshape(&shape)
    }

    /// A result with the elements of `term`, with the array's own axes.
    pub fn restored(&self, result: Term) -> Term {
        self.in_own_order(result.reshape(&self.extents))
    }

    /// Likewise for a result that has one element for each pixel.
    pub fn restored_in_one_channel(&self, result: Term) -> Term {
        let mut extents = self.extents.clone();
        extents[self.rows + self.sides..].fill(1);
        self.in_own_order(result.reshape(&extents))
    }

    /// The extents of the axes that `term` has as its first.
    pub fn batch(&self) -> &[usize] {
        &self.extents[..self.rows]
    }

    fn in_own_order(&self, term: Term) -> Term {
        if self.order.is_sorted() { term } else { term.view(self.back()) }
    }

    fn back(&self) -> View {
        let mut places: Shape = (0..self.order.len()).collect();
        places.sort_by_key(|&place| self.order[place]);
        View::Permute(places)
    }

    /// What some work makes of `term`, which has these sides, with the array's own axes. An empty result takes no work.
    pub fn transformed(&self, sides: [usize; 2], work: impl FnOnce(&Term) -> Result<Term>) -> Result<Term> {
        let shape = self.shape_with(sides);
        check_shape(self.operation, &shape)?;
        if shape.contains(&0) {
            return Ok(Term::filled(self.term.ty, &shape, 0).on_engine_of(&self.term));
        }
        Ok(self.in_own_order(work(&self.term)?.reshape(&View::Permute(self.order.clone()).shape(&shape))))
    }
}
