//! What the calls of all filters have in common: an image, its border and its axes.

use super::field::{Field, Fill};
use crate::{
    api::{Expr, IntoExpr},
    base::{
        error::{Result, ensure},
        layout::resolve_axes,
    },
    ops::{
        border::Border,
        declaration::{Arguments, Kind, Literal, Parameter, named, optional},
        image::{Images, spatial_axes},
    },
    term::{Term, operand::Operand},
};

pub(super) const VALUE: Parameter = optional("value", Kind::Operand).by_keyword();

pub(super) const fn border_or(default: &'static str) -> Parameter {
    named::<Border>("border").or(Literal::Name(default)).by_keyword()
}

mod sealed {
    pub trait PerAxis<T> {
        fn into_list(self) -> Vec<T>;
    }
}

/// One number for all of a filter's axes, or an array with one for each, as in `[height, width]`. Sealed.
pub trait PerAxis<T>: sealed::PerAxis<T> {}

impl<T, Numbers: sealed::PerAxis<T>> PerAxis<T> for Numbers {}

impl<T> sealed::PerAxis<T> for T {
    fn into_list(self) -> Vec<T> {
        vec![self]
    }
}

impl<T, const N: usize> sealed::PerAxis<T> for [T; N] {
    fn into_list(self) -> Vec<T> {
        self.into()
    }
}

impl<T: Copy> sealed::PerAxis<T> for &[T] {
    fn into_list(self) -> Vec<T> {
        self.into()
    }
}

pub(super) fn listed<T>(numbers: impl PerAxis<T>) -> Vec<T> {
    numbers.into_list()
}

/// How many axes a filter can have.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Axes {
    Two,
    TwoOrThree,
}

#[derive(Debug, Clone)]
pub(super) struct Frame {
    pub a: Expr,
    pub border: Border,
    pub value: Option<Expr>,
    pub axes: Option<Vec<isize>>,
}

/// Makes a struct with a `frame` a builder, with the methods that set that.
macro_rules! filter_builder {
    ($name:ident) => {
        $crate::ops::operators::builder!($name);

        impl $name {
            /// What lies beyond the image's edges.
            pub fn border(mut self, border: $crate::ops::border::Border) -> Self {
                self.frame.border = border;
                self
            }

            /// A constant border's number, or a list with one for each channel.
            pub fn value(mut self, value: impl $crate::api::IntoExpr) -> Self {
                self.frame.value = Some(value.into_expr());
                self
            }

            /// The axes that it filters along, outermost first, such as `[1, 2]` for planes.
            pub fn axes(mut self, axes: impl AsRef<[isize]>) -> Self {
                self.frame.axes = Some(axes.as_ref().into());
                self
            }
        }
    };
}
pub(super) use filter_builder;

impl Frame {
    pub fn new(a: impl IntoExpr, border: Border) -> Self {
        Self { a: a.into_expr(), border, value: None, axes: None }
    }

    pub fn of(x: &Arguments) -> Result<Self> {
        Ok(Self { a: x.expr("a")?, border: x.named("border")?, value: x.get("value")?, axes: x.get("axes")? })
    }

    /// What some work makes of the image, with the array's own axes.
    pub fn apply(
        &self,
        operation: &'static str,
        allowed: Axes,
        work: impl FnOnce(&Field) -> Result<Term>,
    ) -> Result<Term> {
        let (a, border) = (self.a.term(operation)?, self.border);
        border.check_opaque(operation)?;
        let axes = match &self.axes {
            Some(named) => resolve_axes(operation, named, a.shape.len())?,
            None => spatial_axes(operation, &a.shape, None)?[..].into(),
        };
        let (fits, wanted) = match allowed {
            Axes::Two => (axes.len() == 2, "two axes"),
            Axes::TwoOrThree => ((2..=3).contains(&axes.len()), "two axes or three"),
        };
        ensure!(fits, Argument, operation, "it filters along {wanted}, not {}", axes.len());
        let images = Images::over(operation, a, &axes)?;
        let volumes = if axes.len() == 2 { images.term.clone().with_axis(1) } else { images.term.clone() };
        // An empty array still has its arguments checked, and its result needs a type.
        let is_empty = a.shape.contains(&0);
        let term = if is_empty { Term::filled(a.ty, &[1, 1, 1, 1, volumes.shape[4].max(1)], 0) } else { volumes };
        let fill = self.fill(operation, &term)?;
        let result = work(&Field { operation, term, border, fill, axes: axes.len() })?;
        Ok(if is_empty { Term::filled(result.ty, &a.shape, 0).on_engine_of(a) } else { images.restored(result) })
    }

    fn fill(&self, operation: &'static str, volumes: &Term) -> Result<Fill> {
        let Some(value) = self.value.as_ref().filter(|_| self.border == Border::Constant) else {
            return Ok(Fill::Default);
        };
        let channels = volumes.shape[4];
        let Operand::Scalar(scalar) = value.clone().operand()? else { return Ok(Fill::Padded(value.clone())) };
        let (first, given) = (scalar.values.first().map(|&first| volumes.ty.encode(first)), scalar.values.len());
        ensure!(
            !scalar.is_list || given == channels,
            Shape,
            operation,
            "the value needs a number for each of {channels} channels, but it has {given}"
        );
        let same = first.filter(|&first| scalar.values.iter().all(|&own| volumes.ty.encode(own) == first));
        Ok(same.map_or_else(|| Fill::Padded(value.clone()), Fill::Bits))
    }
}
