//! The parameters of a declared operation.

use crate::base::names::Named;

/// One parameter of an operation.
#[derive(Clone, Copy)]
pub struct Parameter {
    /// Its keyword.
    pub name: &'static str,
    /// Another keyword for it, which the command takes.
    pub alias: Option<&'static str>,
    /// What it takes.
    pub kind: Kind,
    /// What it is when left out; `None` if it has to be given.
    pub default: Option<Literal>,
    /// Whether it cannot be given by position. Every option that is not yet released is so.
    pub keyword_only: bool,
}

/// What a parameter takes. This sets its type in Python, its [`Argument`](super::Argument), and
/// what the chain generator draws for it.
#[derive(Debug, Clone, Copy)]
pub enum Kind {
    /// An array.
    Array,
    /// An array, which Python also makes of a number or a list.
    ArrayLike,
    /// Several arrays.
    Arrays,
    /// An array, a number, or a list with a number for each entry of the last axis.
    Operand,
    /// An array of u8 or i8 over leading axes.
    Mask,
    /// An array or a list that elements are looked up in.
    Table,
    /// An array of u8 whose last axis is a packed pixel.
    Bytes,
    /// An image, or the planes of a video frame.
    Planes,
    /// The array to write the result to.
    Out,
    /// Any number.
    Number,
    /// A number, or an array that stays on the device.
    NumberOrArray,
    /// One number or several.
    Numbers,
    /// Rows of numbers.
    Matrix,
    /// One matrix, or a stack of them.
    Matrices,
    /// The weights along all of a filter's axes, or a list of weights for each.
    Kernels,
    /// Rows of four numbers, or an array that holds them on the device.
    Boxes,
    /// A whole number.
    Integer,
    /// A few taps or times.
    Count,
    /// A few taps along all of a filter's axes, or along each.
    Sizes,
    /// Likewise, the order of a derivative.
    Orders,
    /// Likewise, a length in pixels.
    Lengths,
    /// True or false.
    Flag,
    /// One axis.
    Axis,
    /// One axis or several.
    Axes,
    /// Axes, or an array that holds them on the device.
    AxesOrArray,
    /// Several indices.
    Indices,
    /// Several indices, or an array that holds them on the device.
    IndicesOrArray,
    /// One extent or several.
    Shape,
    /// A shape, or an array for its own.
    ShapeOrArray,
    /// A height and a width, or one number for both.
    Sides,
    /// A width for all sides, a pair `(before, after)`, or a pair for each axis.
    Widths,
    /// A pair of numbers `(low, high)`.
    Range,
    /// An element type.
    DType,
    /// One of the names that the function lists.
    Name(fn() -> Vec<&'static str>),
}

/// A default value.
#[derive(Debug, Clone, Copy)]
pub enum Literal {
    /// The operation goes without.
    None,
    /// For [`Kind::Number`] and [`Kind::Operand`].
    Number(f64),
    /// For [`Kind::Integer`], [`Kind::Axis`] and [`Kind::Shape`].
    Integer(isize),
    /// For [`Kind::Flag`].
    Flag(bool),
    /// For [`Kind::Name`] and [`Kind::DType`].
    Name(&'static str),
}

pub(crate) const A: Parameter = required("a", Kind::Array);
pub(crate) const OPERAND_A: Parameter = required("a", Kind::Operand);
pub(crate) const OPERAND_B: Parameter = required("b", Kind::Operand);
pub(crate) const MASK: Parameter = optional("mask", Kind::Mask);
pub(crate) const OUT: Parameter = optional("out", Kind::Out);
/// The axes that a reduction folds.
pub(crate) const AXIS: Parameter = optional("axis", Kind::Axes);

pub(crate) const KEEPDIMS: Parameter = flag("keepdims");
pub(crate) const DTYPE: Parameter = optional("dtype", Kind::DType).by_keyword();
/// An image's rows and columns.
pub(crate) const AXES: Parameter = optional("axes", Kind::Axes).by_keyword();

/// An option that is off unless it is given.
pub(crate) const fn flag(name: &'static str) -> Parameter {
    required(name, Kind::Flag).or(Literal::Flag(false)).by_keyword()
}

/// An option that is a number.
pub(crate) const fn number(name: &'static str, default: f64) -> Parameter {
    required(name, Kind::Number).or(Literal::Number(default)).by_keyword()
}

pub(crate) const fn required(name: &'static str, kind: Kind) -> Parameter {
    Parameter { name, alias: None, kind, default: None, keyword_only: false }
}

/// A parameter that the operation can go without.
pub(crate) const fn optional(name: &'static str, kind: Kind) -> Parameter {
    required(name, kind).or(Literal::None)
}

/// A parameter that names one of a type's values.
pub(crate) const fn named<T: Named>(name: &'static str) -> Parameter {
    required(name, Kind::Name(|| T::NAMES.iter().map(|&(name, _)| name).collect()))
}

impl Parameter {
    /// Gives it a default.
    pub(crate) const fn or(self, default: Literal) -> Self {
        Self { default: Some(default), ..self }
    }

    pub(crate) const fn also_named(self, alias: &'static str) -> Self {
        Self { alias: Some(alias), ..self }
    }

    /// Whether a keyword means it.
    pub fn is_named(&self, keyword: &str) -> bool {
        self.name == keyword || self.alias == Some(keyword)
    }

    pub(crate) const fn by_keyword(self) -> Self {
        Self { keyword_only: true, ..self }
    }
}
