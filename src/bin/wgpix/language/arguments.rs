//! Matches a call's arguments to a signature, and converts them.

use std::str::FromStr;

use wgpix::Expr;

use super::{
    nearest,
    syntax::{Mistake, Span},
    value::{Tensor, Value},
};

/// A value, and where it was written.
#[derive(Clone)]
pub struct Argument {
    pub value: Value,
    pub span: Span,
}

/// What an argument can be converted to.
pub trait FromArgument: Sized {
    fn convert(argument: &Argument) -> Result<Self, Mistake>;
}

impl Argument {
    pub fn to<T: FromArgument>(&self) -> Result<T, Mistake> {
        T::convert(self)
    }

    fn expected<T>(&self, what: &str) -> Result<T, Mistake> {
        let found =
            if let Value::Number(number) = self.value { number.to_string() } else { self.value.kind().to_owned() };
        Err(Mistake::at(&self.span, format!("expected {what}, not {found}")))
    }
}

macro_rules! from_argument {
    ($($ty:ty, $what:literal: $pattern:pat $(if $guard:expr)? => $value:expr;)*) => {$(
        impl FromArgument for $ty {
            fn convert(argument: &Argument) -> Result<Self, Mistake> {
                match &argument.value {
                    $pattern $(if $guard)? => Ok($value),
                    _ => argument.expected($what),
                }
            }
        }
    )*};
}

from_argument! {
    f64, "a number": &Value::Number(number) => number;
    bool, "True or False": &Value::Number(number) => number != 0.0;
    isize, "a whole number": &Value::Number(number) if number.fract() == 0.0 => number as isize;
    usize, "a whole number that is not negative": &Value::Number(number) if number.fract() == 0.0 && number >= 0.0 => number as usize;
    String, "a string": Value::Text(text) => text.clone();
    Tensor, "an array": Value::Tensor(tensor) => tensor.clone();
}

impl FromArgument for Argument {
    fn convert(argument: &Argument) -> Result<Self, Mistake> {
        Ok(argument.clone())
    }
}

/// A single value counts as a list of one.
impl<T: FromArgument> FromArgument for Vec<T> {
    fn convert(argument: &Argument) -> Result<Self, Mistake> {
        let Value::List(items) = &argument.value else { return Ok(vec![argument.to()?]) };
        items.iter().map(|item| Argument { value: item.clone(), span: argument.span.clone() }.to()).collect()
    }
}

/// A single value counts twice.
impl<T: FromArgument + Copy> FromArgument for (T, T) {
    fn convert(argument: &Argument) -> Result<Self, Mistake> {
        match argument.to::<Vec<T>>()?[..] {
            [first, second] | [first @ second] => Ok((first, second)),
            _ => Err(Mistake::at(&argument.span, "expected two numbers")),
        }
    }
}

impl FromArgument for Expr {
    fn convert(argument: &Argument) -> Result<Self, Mistake> {
        match &argument.value {
            Value::Tensor(tensor) => Ok(tensor.expr()),
            &Value::Number(number) => Ok(number.into()),
            Value::List(_) => argument.to::<Vec<f64>>().map(Expr::from),
            _ => argument.expected("an array, a number or a list"),
        }
    }
}

/// A value that a string names.
pub struct Named<T>(pub T);

impl<T: FromStr<Err = wgpix::Error>> FromArgument for Named<T> {
    fn convert(argument: &Argument) -> Result<Self, Mistake> {
        argument.to::<String>()?.parse().map(Named).map_err(|error| Mistake::at(&argument.span, error))
    }
}

/// A call's arguments by name.
pub struct Arguments {
    given: Vec<(&'static str, Argument)>,
    pub span: Span,
}

impl Arguments {
    /// `parameters` end in `=` if they may be left out.
    pub fn bind(
        function: &str,
        parameters: &[&'static str],
        call: Vec<(Option<String>, Argument)>,
        span: &Span,
    ) -> Result<Self, Mistake> {
        let names: Vec<_> = parameters.iter().map(|name| name.trim_end_matches('=')).collect();
        let usage = format!("{function}({})", parameters.join(", "));
        let (mut given, mut keywords) = (Vec::<(&str, Argument)>::new(), false);
        for (keyword, argument) in call {
            keywords |= keyword.is_some();
            let name = match &keyword {
                Some(keyword) => names.iter().find(|&name| name == keyword).ok_or_else(|| {
                    format!("there is no keyword `{keyword}` in {usage}{}", nearest(keyword, names.iter().copied()))
                }),
                None if keywords => Err("an argument without a keyword follows one with a keyword".to_owned()),
                None => names.get(given.len()).ok_or_else(|| format!("too many arguments for {usage}")),
            };
            let name = name.map_err(|message| Mistake::at(&argument.span, message))?;
            if given.iter().any(|(known, _)| known == name) {
                return Err(Mistake::at(&argument.span, format!("`{name}` is given twice")));
            }
            given.push((name, argument));
        }
        let missing =
            parameters.iter().find(|&name| !name.ends_with('=') && given.iter().all(|(known, _)| known != name));
        missing.map_or(Ok(Self { given, span: span.clone() }), |name| {
            Err(Mistake::at(span, format!("`{name}` is missing from {usage}")))
        })
    }

    /// An argument that may be left out, or be `None`.
    pub fn optional<T: FromArgument>(&self, name: &str) -> Result<Option<T>, Mistake> {
        let found =
            self.given.iter().find(|(known, argument)| *known == name && !matches!(argument.value, Value::None));
        found.map(|(_, argument)| argument.to()).transpose()
    }

    pub fn get<T: FromArgument>(&self, name: &str) -> Result<T, Mistake> {
        self.optional(name)?.ok_or_else(|| Mistake::at(&self.span, format!("`{name}` cannot be None")))
    }

    pub fn named<T: FromStr<Err = wgpix::Error>>(&self, name: &str) -> Result<T, Mistake> {
        self.get(name).map(|Named(value)| value)
    }

    /// Passes a keyword on to a builder, if it was given.
    pub fn pass<B, T: FromArgument>(&self, name: &str, builder: B, set: impl FnOnce(B, T) -> B) -> Result<B, Mistake> {
        Ok(match self.optional(name)? {
            Some(value) => set(builder, value),
            None => builder,
        })
    }

    /// Places a library error at this call.
    pub fn check<T>(&self, outcome: wgpix::Result<T>) -> Result<T, Mistake> {
        outcome.map_err(|error| Mistake::at(&self.span, error))
    }
}
