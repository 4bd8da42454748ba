//! The values of a program.

use std::rc::Rc;

use wgpix::script::{Field, Outcome, Record, Tensor};

#[derive(Clone)]
pub enum Value {
    Tensor(Tensor),
    Number(f64),
    Text(String),
    List(Rc<[Value]>),
    /// What a query such as `min_max_loc` found.
    Record(serde_json::Value),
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
}

impl From<Outcome> for Value {
    fn from(outcome: Outcome) -> Self {
        let json = |field| match field {
            Field::Number(number) => serde_json::Value::from(number),
            Field::Indices(indices) => indices.into(),
        };
        let object = |record: &Record, values: Vec<Field>| {
            Self::Record(record.fields.iter().map(|field| field.name).zip(values.into_iter().map(json)).collect())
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
