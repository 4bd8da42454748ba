//! Matches a call's arguments to an operation's parameters, and converts them.

use wgpix::script::{Argument, Kind, Operation, Parameter, Tensor};

use super::{
    nearest,
    syntax::{Mistake, Span},
    value::Value,
};

/// A value, and where it was written.
#[derive(Clone)]
pub struct Written {
    pub value: Value,
    pub span: Span,
}

impl Written {
    fn expected<T>(&self, what: &str) -> Result<T, Mistake> {
        let found =
            if let Value::Number(number) = self.value { number.to_string() } else { self.value.kind().to_owned() };
        Err(Mistake::at(&self.span, format!("expected {what}, not {found}")))
    }

    pub fn tensor(&self) -> Result<Tensor, Mistake> {
        if let Value::Tensor(tensor) = &self.value { Ok(tensor.clone()) } else { self.expected("an array") }
    }

    fn number(&self) -> Result<f64, Mistake> {
        if let Value::Number(number) = self.value { Ok(number) } else { self.expected("a number") }
    }

    pub fn integer(&self) -> Result<isize, Mistake> {
        match self.value {
            Value::Number(number) if number.fract() == 0.0 => Ok(number as isize),
            _ => self.expected("a whole number"),
        }
    }

    fn width(&self) -> Result<usize, Mistake> {
        let width = self.integer().ok().and_then(|integer| integer.try_into().ok());
        width.map_or_else(|| self.expected("a whole number that is not negative"), Ok)
    }

    /// A single value counts as a list of one.
    fn list<T>(&self, item: impl Fn(&Self) -> Result<T, Mistake>) -> Result<Vec<T>, Mistake> {
        let Value::List(items) = &self.value else { return Ok(vec![item(self)?]) };
        items.iter().map(|value| item(&Self { value: value.clone(), span: self.span.clone() })).collect()
    }

    fn rows(&self) -> Result<Vec<Vec<f64>>, Mistake> {
        self.list(|row| row.list(Self::number))
    }

    /// A single value counts twice.
    fn pair<T: Copy>(&self, item: fn(&Self) -> Result<T, Mistake>) -> Result<(T, T), Mistake> {
        match self.list(item)?[..] {
            [both] => Ok((both, both)),
            [first, second] => Ok((first, second)),
            _ => Err(Mistake::at(&self.span, "expected two numbers")),
        }
    }

    /// NumPy's forms: one width, one pair, or a pair per axis.
    fn widths(&self) -> Result<Vec<(usize, usize)>, Mistake> {
        let pair = |written: &Self| written.pair(Self::width);
        pair(self).map(|pair| vec![pair]).or_else(|_| self.list(pair))
    }

    pub fn operand(&self) -> Result<Argument<Tensor>, Mistake> {
        match &self.value {
            Value::Tensor(tensor) => Ok(Argument::Array(tensor.clone())),
            &Value::Number(number) => Ok(Argument::Number(number)),
            Value::List(_) => self.list(Self::number).map(Argument::Numbers),
            _ => self.expected("an array, a number or a list"),
        }
    }

    fn converted(&self, kind: Kind) -> Result<Argument<Tensor>, Mistake> {
        if let Value::None = self.value {
            return Ok(Argument::None);
        }
        match kind {
            Kind::Array | Kind::ArrayLike | Kind::Operand | Kind::Mask | Kind::Table | Kind::Bytes => self.operand(),
            Kind::NumberOrArray | Kind::IndicesOrArray | Kind::Boxes if matches!(self.value, Value::Tensor(_)) => {
                self.operand()
            }
            Kind::AxesOrArray | Kind::Numbers | Kind::Lengths => self.operand(),
            Kind::Matrix | Kind::Boxes => self.rows().map(Argument::Rows),
            Kind::Kernels => self.list(Self::number).map(|one| vec![one]).or_else(|_| self.rows()).map(Argument::Rows),
            Kind::Matrices => {
                self.rows().map(|one| vec![one]).or_else(|_| self.list(Self::rows)).map(Argument::Matrices)
            }
            Kind::ShapeOrArray if matches!(self.value, Value::Tensor(_)) => {
                Ok(Argument::Integers(self.tensor()?.shape().iter().map(|&extent| extent as isize).collect()))
            }
            Kind::Arrays | Kind::Planes => self.list(Self::operand).map(Argument::Arrays),
            Kind::Out => self.tensor().map(Argument::Array),
            Kind::Number | Kind::NumberOrArray => self.number().map(Argument::Number),
            Kind::Integer | Kind::Count | Kind::Axis => self.integer().map(Argument::Integer),
            Kind::Axes
            | Kind::Indices
            | Kind::IndicesOrArray
            | Kind::Shape
            | Kind::ShapeOrArray
            | Kind::Sides
            | Kind::Sizes
            | Kind::Orders => self.list(Self::integer).map(Argument::Integers),
            Kind::Widths => self.widths().map(Argument::Pairs),
            Kind::Range => self.pair(Self::number).map(|(low, high)| Argument::Numbers(vec![low, high])),
            Kind::Flag => match self.value {
                Value::Number(number) => Ok(Argument::Flag(number != 0.0)),
                _ => self.expected("True or False"),
            },
            Kind::DType | Kind::Name(_) => match &self.value {
                Value::Text(name) => Ok(Argument::Name(name.clone())),
                _ => self.expected("a string"),
            },
        }
    }
}

/// Such as `norm(a, type=, axis=, mask=, *, minus=)`. A name with `=` may be left out.
pub fn signature(operation: &Operation) -> String {
    let word =
        |parameter: &Parameter| format!("{}{}", parameter.name, if parameter.default.is_some() { "=" } else { "" });
    let (by_keyword, by_position): (Vec<_>, Vec<_>) =
        operation.all_parameters().partition(|parameter| parameter.keyword_only);
    let star = (!by_keyword.is_empty()).then(|| "*".to_owned());
    let words: Vec<_> = by_position.into_iter().map(word).chain(star).chain(by_keyword.into_iter().map(word)).collect();
    format!("{}({})", operation.name, words.join(", "))
}

/// An argument for each of an operation's parameters, from a call's, which may have keywords.
pub fn bind(
    operation: &Operation,
    call: Vec<(Option<String>, Written)>,
    span: &Span,
) -> Result<Vec<Argument<Tensor>>, Mistake> {
    let parameters: Vec<_> = operation.all_parameters().collect();
    let mut by_position = (0..parameters.len()).filter(|&index| !parameters[index].keyword_only);
    let (mut given, mut had_keyword) = (vec![None; parameters.len()], false);
    for (keyword, written) in call {
        had_keyword |= keyword.is_some();
        let index = match &keyword {
            Some(keyword) => parameters.iter().position(|parameter| parameter.is_named(keyword)).ok_or_else(|| {
                let hint = nearest(keyword, parameters.iter().map(|parameter| parameter.name));
                format!("there is no keyword `{keyword}` in {}{hint}", signature(operation))
            }),
            None if had_keyword => Err("an argument without a keyword follows one with a keyword".to_owned()),
            None => by_position.next().ok_or_else(|| format!("too many arguments for {}", signature(operation))),
        };
        let index = index.map_err(|message| Mistake::at(&written.span, message))?;
        if given[index].is_some() {
            return Err(Mistake::at(&written.span, format!("`{}` is given twice", parameters[index].name)));
        }
        given[index] = Some(written);
    }
    let argument = |(parameter, given): (&Parameter, Option<Written>)| match given {
        Some(written) => written.converted(parameter.kind),
        None if parameter.default.is_some() => Ok(Argument::None),
        None => Err(Mistake::at(span, format!("`{}` is missing from {}", parameter.name, signature(operation)))),
    };
    parameters.into_iter().zip(given).map(argument).collect()
}
