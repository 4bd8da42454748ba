//! The arguments of a call by name, and their way to the types that a function takes.

use std::{hash::Hash, str::FromStr};

use super::{Literal, Operation};
use crate::{
    api::Expr,
    base::{
        cache::Key,
        error::{Error, Result, error},
    },
};

/// An argument, in the form that the kind of its parameter asks for. `A` is an array.
#[derive(Debug, Clone)]
pub enum Argument<A> {
    /// Left out, or `None`.
    None,
    /// For any kind that can be an array.
    Array(A),
    /// For `Arrays` and `Planes`.
    Arrays(Vec<Self>),
    /// For `Number`, and for kinds that can be an array.
    Number(f64),
    /// For `Range`, `Numbers` and `Lengths`, and for kinds that can be an array.
    Numbers(Vec<f64>),
    /// For `Matrix`, `Kernels` and `Boxes`.
    Rows(Vec<Vec<f64>>),
    /// For `Matrices`.
    Matrices(Vec<Vec<Vec<f64>>>),
    /// For `Integer`, `Count` and `Axis`.
    Integer(isize),
    /// For `Axes`, `Indices`, `Shape`, `ShapeOrArray`, `Sides`, `Sizes` and `Orders`.
    Integers(Vec<isize>),
    /// For `Widths`.
    Pairs(Vec<(usize, usize)>),
    /// For `Flag`.
    Flag(bool),
    /// For `Name` and `DType`.
    Name(String),
}

impl<A> Argument<A> {
    /// The same argument, with each array replaced.
    // Every call maps each of its arguments, and returning one costs more than copying it.
    #[inline(always)]
    pub fn map<B>(&self, replace: &mut impl FnMut(&A) -> B) -> Argument<B> {
        match self {
            Self::Array(array) => Argument::Array(replace(array)),
            Self::Arrays(items) => Argument::Arrays(items.iter().map(|item| item.map(replace)).collect()),
            Self::None => Argument::None,
            Self::Number(number) => Argument::Number(*number),
            Self::Numbers(numbers) => Argument::Numbers(numbers.clone()),
            Self::Rows(rows) => Argument::Rows(rows.clone()),
            Self::Matrices(matrices) => Argument::Matrices(matrices.clone()),
            Self::Integer(integer) => Argument::Integer(*integer),
            Self::Integers(integers) => Argument::Integers(integers.clone()),
            Self::Pairs(pairs) => Argument::Pairs(pairs.clone()),
            Self::Flag(flag) => Argument::Flag(*flag),
            Self::Name(name) => Argument::Name(name.clone()),
        }
    }

    /// The arrays that it holds.
    pub fn arrays(&self) -> impl Iterator<Item = &A> {
        let items = if let Self::Arrays(items) = self { &items[..] } else { std::slice::from_ref(self) };
        items.iter().filter_map(|item| if let Self::Array(array) = item { Some(array) } else { None })
    }

    /// Adds all of it to a key, but for what its arrays are.
    pub(crate) fn add_to(&self, key: &mut Key) {
        fn add_list<T>(items: &[T], key: &mut Key, add: impl Fn(&T, &mut Key)) {
            items.len().hash(key);
            items.iter().for_each(|item| add(item, key));
        }
        let add_numbers = |numbers: &Vec<f64>, key: &mut Key| bytemuck::cast_slice::<_, u64>(numbers).hash(key);
        std::mem::discriminant(self).hash(key);
        match self {
            Self::None | Self::Array(_) => {}
            Self::Arrays(items) => add_list(items, key, Self::add_to),
            Self::Number(number) => number.to_bits().hash(key),
            Self::Numbers(numbers) => add_numbers(numbers, key),
            Self::Rows(rows) => add_list(rows, key, add_numbers),
            Self::Matrices(matrices) => add_list(matrices, key, |rows, key| add_list(rows, key, add_numbers)),
            Self::Integer(integer) => integer.hash(key),
            Self::Integers(integers) => integers.hash(key),
            Self::Pairs(pairs) => pairs.hash(key),
            Self::Flag(flag) => flag.hash(key),
            Self::Name(name) => name.hash(key),
        }
    }
}

impl Argument<Expr> {
    /// As an error shows it.
    pub(crate) fn shown(&self) -> String {
        match self {
            Self::None => "None".into(),
            Self::Array(_) => "an array".into(),
            Self::Arrays(_) => "a list of arrays".into(),
            Self::Number(number) => format!("{number:?}"),
            Self::Numbers(numbers) => format!("{numbers:?}"),
            Self::Rows(rows) => format!("{rows:?}"),
            Self::Matrices(matrices) => format!("{matrices:?}"),
            Self::Integer(integer) => integer.to_string(),
            Self::Integers(integers) => format!("{integers:?}"),
            Self::Pairs(pairs) => format!("{pairs:?}"),
            Self::Flag(flag) => flag.to_string(),
            Self::Name(name) => format!("{name:?}"),
        }
    }
}

impl<A> From<Literal> for Argument<A> {
    fn from(literal: Literal) -> Self {
        match literal {
            Literal::None => Self::None,
            Literal::Number(number) => Self::Number(number),
            Literal::Integer(integer) => Self::Integer(integer),
            Literal::Flag(flag) => Self::Flag(flag),
            Literal::Name(name) => Self::Name(name.to_owned()),
        }
    }
}

/// A type that some arguments can be read as.
pub(crate) trait FromArgument: Sized {
    /// Those arguments, as an error names them.
    const WANTED: &str;

    fn read(argument: &Argument<Expr>) -> Option<Self>;
}

macro_rules! from_argument {
    ($($ty:ty, $wanted:literal: $($pattern:pat => $value:expr),+;)*) => {$(
        impl FromArgument for $ty {
            const WANTED: &str = $wanted;

            fn read(argument: &Argument<Expr>) -> Option<Self> {
                match argument {
                    $($pattern => $value,)+
                    _ => None,
                }
            }
        }
    )*};
}

from_argument! {
    Expr, "an array, a number or a list": Argument::Array(array) => Some(array.clone()),
        &Argument::Number(number) => Some(number.into()),
        Argument::Numbers(list) => Some(list.into());
    Vec<Expr>, "one or more arrays": Argument::Arrays(items) => items.iter().map(Expr::read).collect(),
        Argument::Array(array) => Some(vec![array.clone()]);
    Argument<Expr>, "an array, a number or a list":
        any @ (Argument::Array(_) | Argument::Number(_) | Argument::Numbers(_) | Argument::Integers(_)) => Some(any.clone());
    Vec<Vec<f64>>, "rows of numbers": Argument::Rows(rows) => Some(rows.clone());
    Vec<Vec<Vec<f64>>>, "matrices": Argument::Matrices(matrices) => Some(matrices.clone());
    f64, "a number": &Argument::Number(number) => Some(number);
    (f64, f64), "two numbers": Argument::Numbers(pair) => <[f64; 2]>::try_from(&pair[..]).ok().map(Into::into);
    isize, "a whole number": &Argument::Integer(integer) => Some(integer);
    Vec<isize>, "whole numbers": Argument::Integers(integers) => Some(integers.clone()),
        &Argument::Integer(integer) => Some(vec![integer]);
    usize, "a whole number that is not negative": &Argument::Integer(integer) => integer.try_into().ok();
    Vec<usize>, "whole numbers that are not negative":
        any @ (Argument::Integers(_) | Argument::Integer(_)) =>
            Vec::<isize>::read(any)?.into_iter().map(|integer| integer.try_into().ok()).collect();
    Vec<f64>, "one or more numbers": Argument::Numbers(numbers) => Some(numbers.clone()),
        &Argument::Number(number) => Some(vec![number]);
    [isize; 2], "two whole numbers": Argument::Integers(pair) => pair[..].try_into().ok();
    [usize; 2], "a height and a width": Argument::Integers(sides) => match sides[..] {
            [both] => Some([both.try_into().ok()?; 2]),
            [height, width] => Some([height.try_into().ok()?, width.try_into().ok()?]),
            _ => None,
        };
    Vec<(usize, usize)>, "pairs of whole numbers": Argument::Pairs(pairs) => Some(pairs.clone());
    bool, "true or false": &Argument::Flag(flag) => Some(flag);
    String, "a name": Argument::Name(name) => Some(name.clone());
}

impl<T: FromArgument> FromArgument for Option<T> {
    const WANTED: &str = T::WANTED;

    fn read(argument: &Argument<Expr>) -> Option<Self> {
        if let Argument::None = argument { Some(None) } else { T::read(argument).map(Some) }
    }
}

/// A call's arguments, by the names of their parameters.
pub(crate) struct Arguments<'a> {
    operation: &'static Operation,
    values: &'a [Argument<Expr>],
}

impl<'a> Arguments<'a> {
    /// `values` are in the order of the parameters.
    pub fn new(operation: &'static Operation, values: &'a [Argument<Expr>]) -> Self {
        Self { operation, values }
    }

    /// An argument, or the default of its parameter.
    pub fn get<T: FromArgument>(&self, name: &str) -> Result<T> {
        let operation = self.operation.name;
        let mut pairs =
            self.operation.all_parameters().zip(self.values.iter().chain(std::iter::repeat(&Argument::None)));
        let (parameter, value) = pairs
            .find(|(parameter, _)| parameter.name == name)
            .ok_or_else(|| error!(Argument, operation, "`{name}` is missing"))?;
        match (value, parameter.default) {
            (Argument::None, Some(default)) => T::read(&default.into()),
            (Argument::None, None) => return Err(error!(Type, operation, "`{name}` cannot be None")),
            (given, _) => T::read(given),
        }
        .ok_or_else(|| error!(Argument, operation, "`{name}` must be {}, not {}", T::WANTED, value.shown()))
    }

    /// An array, a number or a list.
    pub fn expr(&self, name: &str) -> Result<Expr> {
        self.get(name)
    }

    /// An argument that is a shape.
    pub fn shape(&self, name: &str) -> Result<Vec<usize>> {
        let extents: Vec<isize> = self.get(name)?;
        let shape: Result<_, _> = extents.iter().map(|&extent| usize::try_from(extent)).collect();
        shape.map_err(|_| error!(Shape, self.operation.name, "the shape {extents:?} has a negative extent"))
    }

    /// An argument that is a whole number, and not negative.
    pub fn count(&self, name: &str) -> Result<Option<u32>> {
        let refusal = |given| error!(Argument, self.operation.name, "`{name}` is out of range: {given}");
        self.get::<Option<isize>>(name)?.map(|given| given.try_into().map_err(|_| refusal(given))).transpose()
    }

    /// The value that an argument names.
    pub fn named<T: FromStr<Err = Error>>(&self, name: &str) -> Result<T> {
        self.get::<String>(name)?.parse()
    }

    /// The value that an optional argument names.
    pub fn named_if_given<T: FromStr<Err = Error>>(&self, name: &str) -> Result<Option<T>> {
        self.get::<Option<String>>(name)?.map(|name| name.parse()).transpose()
    }
}

/// Lets a builder take an option that may not have been given.
pub(crate) trait Given: Sized {
    fn given<T>(self, value: Option<T>, set: impl FnOnce(Self, T) -> Self) -> Self {
        match value {
            Some(value) => set(self, value),
            None => self,
        }
    }
}

impl<Builder> Given for Builder {}
