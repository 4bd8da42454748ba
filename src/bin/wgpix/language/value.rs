//! The values of a program.

use std::rc::Rc;

use wgpix::script::{Field, Outcome, Record, Tensor};

use super::nearest;

#[derive(Clone)]
pub enum Value {
    Tensor(Tensor),
    Number(f64),
    Text(String),
    List(Rc<[Value]>),
    /// What a query such as `min_max_loc` found.
    Record(Rc<[(&'static str, Value)]>),
    None,
}

impl Value {
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Tensor(_) => "an array",
            Self::Number(_) => "a number",
            Self::Text(_) => "a string",
            Self::List(_) => "a list",
            Self::Record(_) => "a record",
            Self::None => "None",
        }
    }

    /// What `value.name` gives.
    pub fn attribute(&self, name: &str) -> Result<Self, String> {
        let number = |number: usize| Self::Number(number as f64);
        match (self, name) {
            (Self::Tensor(tensor), "shape") => Ok(Self::List(tensor.shape().iter().copied().map(number).collect())),
            (Self::Tensor(tensor), "ndim") => Ok(number(tensor.shape().len())),
            (Self::Tensor(tensor), "size") => Ok(number(tensor.shape().iter().product())),
            (Self::Tensor(tensor), "dtype") => Ok(Self::Text(tensor.dtype().to_string())),
            (Self::Tensor(_), _) => Err(format!("an array has `shape`, `ndim`, `size` and `dtype`, but no `{name}`")),
            (Self::Record(fields), _) => {
                let field = fields.iter().find(|(own, _)| *own == name).map(|(_, value)| value.clone());
                field.ok_or_else(|| {
                    format!("the record has no `{name}`{}", nearest(name, fields.iter().map(|(own, _)| *own)))
                })
            }
            _ => Err(format!("{} has no `{name}`", self.kind())),
        }
    }
}

impl From<Outcome> for Value {
    fn from(outcome: Outcome) -> Self {
        let value = |field| match field {
            Field::Number(number) => Self::Number(number),
            Field::Indices(indices) => Self::List(indices.into_iter().map(|own| Self::Number(own as f64)).collect()),
        };
        let object = |record: &Record, values: Vec<Field>| {
            Self::Record(record.fields.iter().map(|field| field.name).zip(values.into_iter().map(value)).collect())
        };
        match outcome {
            Outcome::Array(tensor) => Self::Tensor(tensor),
            Outcome::Number(number) => Self::Number(number),
            Outcome::Record(_, None) => Self::None,
            Outcome::Record(record, Some(values)) => object(record, values),
            Outcome::Records(record, each) => {
                Self::List(each.into_iter().map(|values| object(record, values)).collect())
            }
            Outcome::Arrays(tensors) => Self::List(tensors.into_iter().map(Self::Tensor).collect()),
        }
    }
}
