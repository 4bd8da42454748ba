//! The names that outlast one run of a program, and what a run gives.

use std::collections::{BTreeMap, HashSet};

use wgpix::{
    Array, Engine,
    script::{self, Argument, Scope, Trace},
};

use super::{Interpreter, Program, value::Value};
use crate::{Outcome, files::Host};

pub(super) type Names = BTreeMap<String, Value>;

/// What a name stands for before a program runs.
#[derive(Clone, Copy)]
pub enum Given<'a> {
    Array(&'a Host),
    /// An array that is a frame of I420.
    Frame(&'a Host),
    Number(f64),
}

/// What a program's last expression gives. Nothing of it has been waited for.
pub enum Output {
    Array(Array),
    List(Vec<Output>),
    Json(serde_json::Value),
}

impl Output {
    pub fn json(&self) -> Outcome<serde_json::Value> {
        match self {
            Self::Array(array) => Ok(crate::json::of_host(&Host::of(array)?)?),
            Self::List(items) => items.iter().map(Self::json).collect(),
            Self::Json(json) => Ok(json.clone()),
        }
    }
}

pub struct Session {
    trace: Trace,
    given: Names,
    /// Those that the first program has assigned.
    kept: Names,
    /// The shapes that are known to be those of I420 frames: of inputs, and of conversions in the last run.
    given_frames: HashSet<Vec<usize>>,
    made_frames: HashSet<Vec<usize>>,
    /// Whether a later run could write to a result, which then has to be a copy.
    runs_again: bool,
}

impl Session {
    pub fn new(engine: &Engine, runs_again: bool) -> Self {
        let constants = [("True", 1.0), ("False", 0.0), ("inf", f64::INFINITY), ("nan", f64::NAN)];
        let constants = constants.into_iter().map(|(name, number)| (name, Value::Number(number)));
        let given = constants.chain([("None", Value::None)]).map(|(name, value)| (name.to_owned(), value)).collect();
        let (given_frames, made_frames) = Default::default();
        Self { trace: Trace::new(engine.clone()), given, kept: Names::new(), given_frames, made_frames, runs_again }
    }

    /// Gives some names their values for the next runs.
    pub fn give(&mut self, inputs: &[(&str, Given)]) -> Outcome<()> {
        for &(name, given) in inputs {
            let value = match given {
                Given::Array(host) | Given::Frame(host) => {
                    let array = host.upload(self.trace.engine()).map_err(|error| format!("{name}: {error}"))?;
                    Value::Tensor(self.trace.hold(array))
                }
                Given::Number(number) => Value::Number(number),
            };
            if let Given::Frame(host) = given {
                self.given_frames.insert(host.shape.clone());
            }
            self.kept.remove(name);
            self.given.insert(name.to_owned(), value);
        }
        Ok(())
    }

    /// Runs a program whose names all last.
    pub fn start(&mut self, program: &Program) -> Outcome<()> {
        let (_, names, scope) = self.execute(program)?;
        self.given_frames.extend(self.made_frames.drain());
        self.kept = names;
        Ok(scope.finish()?)
    }

    /// Only what the result and the lasting names need is computed.
    pub fn run(&mut self, program: &Program) -> Outcome<Output> {
        let lasting: HashSet<_> = self.kept.keys().cloned().collect();
        let (last, mut names, scope) = self.execute(program)?;
        names.retain(|name, _| lasting.contains(name));
        let output = self.output(&last)?;
        drop(last);
        self.kept = names;
        scope.finish()?;
        Ok(output)
    }

    /// Whether a result of two axes is to be taken for a frame of I420, rather than for a grey one.
    pub fn is_i420(&self, shape: &[usize]) -> bool {
        self.given_frames.contains(shape) || self.made_frames.contains(shape)
    }

    fn execute(&mut self, program: &Program) -> Outcome<(Value, Names, Scope)> {
        self.made_frames.clear();
        let mut interpreter = Interpreter {
            trace: &self.trace,
            scope: Scope::default(),
            given: &self.given,
            names: std::mem::take(&mut self.kept),
            frames: &mut self.made_frames,
        };
        let mut last = Value::None;
        for statement in &program.statements {
            drop(last);
            last = interpreter.execute(statement).map_err(|mistake| mistake.show(&program.text))?;
        }
        Ok((last, interpreter.names, interpreter.scope))
    }

    fn output(&self, value: &Value) -> Outcome<Output> {
        Ok(match value {
            Value::Tensor(tensor) if self.runs_again => {
                let arguments = vec![Argument::Array(tensor.clone()), Argument::None, Argument::None];
                match self.trace.call(script::find("copy").expect("it is a function"), arguments, None)? {
                    script::Outcome::Array(copy) => Output::Array(copy.read()?),
                    _ => unreachable!("a copy is an array"),
                }
            }
            Value::Tensor(tensor) => Output::Array(tensor.read()?),
            Value::List(items) => Output::List(items.iter().map(|item| self.output(item)).collect::<Outcome<_>>()?),
            &Value::Number(number) => Output::Json(crate::json::of_number(number, number.fract() == 0.0)),
            Value::Text(text) => Output::Json(text.as_str().into()),
            Value::Record(fields) => {
                let json = |value: &Value| match value {
                    &Value::Number(number) => Ok(number.into()),
                    other => self.output(other)?.json(),
                };
                Output::Json(fields.iter().map(|(name, value)| Ok((*name, json(value)?))).collect::<Outcome<_>>()?)
            }
            Value::None => Output::Json(serde_json::Value::Null),
        })
    }
}
