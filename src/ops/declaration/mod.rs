//! What is declared of each operation, so that it can be called by name.
//!
//! An [`Operation`] stands beside each typed function. The command, Python's wrappers, `selftest`,
//! the chain generator and the function reference are all made from these constants.

mod arguments;
mod parameter;

pub use self::{
    arguments::Argument,
    parameter::{Kind, Literal, Parameter},
};
pub(crate) use self::{
    arguments::{Arguments, FromArgument, Given},
    parameter::{
        A, AXES, AXIS, DTYPE, KEEPDIMS, MASK, OPERAND_A, OPERAND_B, OUT, flag, named, number, optional, required,
    },
};
use crate::{
    api::{Array, Engine, Expr},
    base::{
        dtype::DType,
        error::{Result, error},
        slice::Views,
    },
    ops::border::Border,
};

/// Operations that share a heading in the reference, and a digest in `selftest`.
pub struct Group {
    /// One word.
    pub name: &'static str,
    /// In the order that the reference shows them.
    pub operations: &'static [Operation],
}

/// A function of the command and of Python.
pub struct Operation {
    /// The same in every language.
    pub name: &'static str,
    /// What it gives, in a line.
    pub doc: &'static str,
    /// The rest of a sentence that starts with "Refuses".
    pub refuses: &'static str,
    /// Its own, without the `mask` and `out` that its [`Role`] may add.
    pub parameters: &'static [Parameter],
    pub(crate) body: Body,
    /// Python runs it as a doctest.
    pub example: Example,
    /// What `selftest` checks: some types, and arguments over its inputs of each of those types.
    pub samples: &'static [(&'static [DType], &'static str)],
}

/// A small call with a known result, in Python's syntax.
pub struct Example {
    /// The name, elements and type of each array.
    pub arrays: &'static [(&'static str, &'static str, DType)],
    /// What stands between the brackets of the call.
    pub arguments: &'static str,
    /// An array shows as its nested lists.
    pub result: &'static str,
}

/// How a call reaches the typed function.
pub(crate) enum Body {
    Elements(fn(&Arguments) -> Result<Expr>),
    /// Gives the views to take of the first argument, from its shape and the other arguments.
    View(fn(&[usize], &Arguments) -> Result<Views>),
    Reduction(fn(&Arguments) -> Result<Expr>),
    Creation(fn(&Arguments, &Engine) -> Result<Array>),
    /// Like a creation, but takes no memory until it is written to or read whole.
    Formula(fn(&Arguments, &Engine) -> Result<Expr>),
    Query(&'static Record, fn(&Arguments) -> Result<Option<Fields>>),
    /// A query that evaluates an expression and then reads that, so that a device can remember the first half.
    #[cfg_attr(target_family = "wasm", expect(dead_code, reason = "a browser cannot wait"))]
    Search(&'static Record, fn(&Arguments) -> Result<Expr>, fn(&Arguments, &Array) -> Result<Option<Fields>>),
    #[cfg_attr(target_family = "wasm", expect(dead_code, reason = "a browser cannot wait"))]
    Number(fn(&Arguments) -> Result<f64>),
    #[cfg_attr(target_family = "wasm", expect(dead_code, reason = "a browser cannot wait"))]
    PerImage(&'static Record, fn(&Arguments) -> Result<PerImage>),
    #[cfg_attr(target_family = "wasm", expect(dead_code, reason = "a browser cannot wait"))]
    Table(fn(&Arguments) -> Result<Array>),
    Arrays(&'static Record, fn(&Arguments) -> Result<Vec<Array>>),
}

/// What an operation gives.
#[derive(Clone, Copy)]
pub enum Role {
    /// An array. It also takes `mask` and `out`.
    Elements,
    /// A view of its first argument, or with `mask` or `out` a copy of that view.
    View,
    /// An array. A `mask` among its parameters chooses what it reads.
    Reduction,
    /// An array on an engine that the caller names.
    Creation,
    /// Host values that it waits for, or nothing.
    Query(&'static Record),
    /// One host number that it waits for.
    Number,
    /// Host values that it waits for, of an image or of each in a batch.
    PerImage(&'static Record),
    /// An array that is computed at once, since its shape may depend on elements.
    Table,
    /// Several arrays, which are computed at once.
    Arrays(&'static Record),
}

/// The named values that a query gives.
pub struct Record {
    /// Its class in Python.
    pub name: &'static str,
    /// What it is, in a line.
    pub doc: &'static str,
    /// Their kinds are [`Kind::Number`] or [`Kind::Indices`], or else all [`Kind::Array`].
    pub fields: &'static [Parameter],
}

/// A value for each field of a [`Record`].
pub type Fields = Vec<Field>;

/// The fields of one image, or those of each image of a batch.
#[cfg_attr(target_family = "wasm", expect(dead_code, reason = "a browser cannot wait"))]
pub enum PerImage {
    /// The array had no axes for a batch.
    One(Fields),
    /// In C order.
    Batch(Vec<Fields>),
}

/// One value of a [`Record`].
#[derive(Debug, Clone, PartialEq)]
pub enum Field {
    /// For [`Kind::Number`].
    Number(f64),
    /// For [`Kind::Indices`].
    Indices(Vec<usize>),
}

impl Operation {
    /// What it gives.
    pub fn role(&self) -> Role {
        match self.body {
            Body::Elements(_) => Role::Elements,
            Body::View(_) => Role::View,
            Body::Reduction(_) => Role::Reduction,
            Body::Creation(_) | Body::Formula(_) => Role::Creation,
            Body::Number(_) => Role::Number,
            Body::Query(record, _) | Body::Search(record, ..) => Role::Query(record),
            Body::PerImage(record, _) => Role::PerImage(record),
            Body::Table(_) => Role::Table,
            Body::Arrays(record, _) => Role::Arrays(record),
        }
    }

    /// Whether `mask` and `out` follow its own parameters.
    pub fn takes_mask_and_out(&self) -> bool {
        matches!(self.body, Body::Elements(_) | Body::View(_))
    }

    /// Its own parameters, then `mask` and `out` if it takes them.
    pub fn all_parameters(&self) -> impl Iterator<Item = &'static Parameter> + use<> {
        let added: &[_] = if self.takes_mask_and_out() { &[MASK, OUT] } else { &[] };
        self.parameters.iter().chain(added)
    }

    /// The argument that is to be a call's `out`: the value of a transparent border.
    pub(crate) fn reads_out_as<A>(&self, arguments: &[Argument<A>]) -> Option<usize> {
        let place = |name: &str| self.parameters.iter().position(|parameter| parameter.name == name);
        let Argument::Name(border) = &arguments[place("border")?] else { return None };
        place("value").filter(|_| border.parse() == Ok(Border::Transparent))
    }

    /// The result as an expression, from an argument for each of its own parameters. A mask may follow them.
    /// It is not applied, but an operation that measures its image measures only what that selects.
    ///
    /// # Errors
    ///
    /// Returns the first mistake in the call. A creation and a query have no expression.
    pub fn expr(&'static self, values: &[Argument<Expr>]) -> Result<Expr> {
        let arguments = Arguments::new(self, values);
        let expr = match self.body {
            Body::Elements(build) | Body::Reduction(build) | Body::Search(_, build, _) => build(&arguments)?,
            Body::View(views) => {
                arguments.expr(self.parameters[0].name)?.view(self.name, |shape| views(shape, &arguments))
            }
            Body::Creation(_)
            | Body::Formula(_)
            | Body::Query(..)
            | Body::Number(_)
            | Body::PerImage(..)
            | Body::Table(_)
            | Body::Arrays(..) => {
                return Err(error!(Argument, self.name, "this is no expression"));
            }
        };
        expr.term(self.name)?;
        Ok(expr)
    }
}
