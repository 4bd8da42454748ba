//! Runs programs. Each statement behaves as if it ran at once, though results fuse where they can.

mod arguments;
mod functions;
mod syntax;
mod value;

use std::collections::BTreeMap;

use wgpix::{Array, Engine, Expr, Slice};

use self::{
    arguments::{Argument, Arguments},
    functions::{Body, FUNCTIONS},
    syntax::{Kind, MAX_DEPTH, Mistake, Node, Span, Statement, Subscript},
    value::{Pending, Tensor, Value, View},
};
use crate::files::Host;

/// What a program's last expression gives.
pub enum Output {
    Array(Array),
    Json(serde_json::Value),
}

pub struct Program {
    text: String,
    statements: Vec<Statement>,
}

impl Program {
    pub fn parse(text: &str) -> Result<Self, String> {
        let statements = syntax::parse(text).map_err(|mistake| mistake.show(text))?;
        if !matches!(statements.last(), Some(Statement::Expression(_))) {
            let end = text.trim_end().len();
            return Err(
                Mistake::at(&(end..end), "a program must end with an expression, which is its result").show(text)
            );
        }
        Ok(Self { text: text.to_owned(), statements })
    }

    /// Whether it measures the error of an sRGB format, whose last bits depend on the device.
    pub fn is_approximate(&self) -> bool {
        let text = self.text.to_lowercase();
        text.contains("pack_error") && (text.contains("srgb") || text.contains("sbgra"))
    }

    pub fn run(&self, engine: &Engine, inputs: impl IntoIterator<Item = (String, Array)>) -> Result<Output, String> {
        let constants = [("True", 1.0), ("False", 0.0), ("inf", f64::INFINITY), ("nan", f64::NAN)];
        let mut names: BTreeMap<_, _> =
            constants.into_iter().map(|(name, value)| (name.to_owned(), Value::Number(value))).collect();
        names.insert("None".to_owned(), Value::None);
        names.extend(inputs.into_iter().map(|(name, array)| (name, Value::Tensor(Tensor::stored(array)))));
        let mut interpreter = Interpreter { engine, names, pending: Pending::default() };
        let mut last = Value::None;
        for statement in &self.statements {
            drop(last);
            last = interpreter.execute(statement).map_err(|mistake| mistake.show(&self.text))?;
        }
        match last {
            Value::Tensor(tensor) => tensor.result().map(Output::Array).map_err(|error| error.to_string()),
            other => json(&other).map(Output::Json),
        }
    }
}

fn json(value: &Value) -> Result<serde_json::Value, String> {
    Ok(match value {
        Value::Tensor(tensor) => crate::json::of_host(
            &tensor.result().and_then(|array| Host::of(&array)).map_err(|error| error.to_string())?,
        )?,
        &Value::Number(number) => crate::json::of_number(number, number.fract() == 0.0),
        Value::Text(text) => text.as_str().into(),
        Value::List(items) => items.iter().map(json).collect::<Result<_, _>>()?,
        Value::Record(record) => record.clone(),
        Value::None => serde_json::Value::Null,
    })
}

/// Every function's signature, one to a line.
pub fn signatures() -> String {
    FUNCTIONS.iter().map(|function| format!("  {}({})\n", function.name, function.parameters().join(", "))).collect()
}

/// A suggestion to end a message with, if there is anything to suggest.
fn nearest<'a>(word: &str, known: impl Iterator<Item = &'a str>) -> String {
    let word: String = word.chars().take(64).collect::<String>().to_lowercase();
    let closeness = |name: &&str| (strsim::normalized_damerau_levenshtein(&word, name) * 1e3) as u32;
    known.max_by_key(closeness).map(|name| format!("; did you mean `{name}`?")).unwrap_or_default()
}

/// The values that a list holds, lists within it included, and how deep they go.
fn measure(value: &Value) -> (usize, usize) {
    let Value::List(items) = value else { return (1, 0) };
    items.iter().map(measure).fold((1, 1), |(size, depth), inner| (size + inner.0, depth.max(inner.1 + 1)))
}

struct Interpreter<'a> {
    engine: &'a Engine,
    names: BTreeMap<String, Value>,
    pending: Pending,
}

impl Interpreter<'_> {
    fn execute(&mut self, statement: &Statement) -> Result<Value, Mistake> {
        let (target, operator, source) = match statement {
            Statement::Expression(node) => return self.evaluate(node),
            Statement::Assignment(target, operator, source) => (target, *operator, source),
        };
        let mut value = self.argument(source)?;
        let mut in_place = true;
        if let Some(operator) = operator {
            let old = self.argument(target)?;
            in_place = matches!(old.value, Value::Tensor(_));
            value.value = self.operate(operator, &target.span, old, value.clone())?;
        }
        match &target.kind {
            Kind::Name(name) if operator.is_none() || !in_place => drop(self.names.insert(name.clone(), value.value)),
            _ => {
                // With the value's own handle gone, it is not mistaken for a recipe that must outlive the write.
                let expr = value.to();
                drop(value);
                let destination = self.argument(target)?.to()?;
                self.write(&destination, None, expr?, &(target.span.start..source.span.end))?;
            }
        }
        Ok(Value::None)
    }

    fn write(&mut self, destination: &Tensor, mask: Option<Expr>, value: Expr, span: &Span) -> Result<(), Mistake> {
        let written = destination.array().and_then(|array| {
            self.pending.settle(&array)?;
            match mask {
                Some(mask) => array.assign_where(mask, value),
                None => array.assign(value),
            }
        });
        written.map_err(|error| Mistake::at(span, error))
    }

    fn argument(&mut self, node: &Node) -> Result<Argument, Mistake> {
        Ok(Argument { value: self.evaluate(node)?, span: node.span.clone() })
    }

    fn evaluate(&mut self, node: &Node) -> Result<Value, Mistake> {
        let span = &node.span;
        match &node.kind {
            &Kind::Number(number) => Ok(Value::Number(number)),
            Kind::Text(text) => Ok(Value::Text(text.clone())),
            Kind::Name(name) => self.names.get(name).cloned().ok_or_else(|| {
                let arrays = self.names.iter().filter(|(_, value)| matches!(value, Value::Tensor(_)));
                let hint = nearest(name, arrays.map(|(name, _)| name.as_str()));
                Mistake::at(span, format!("unknown name `{name}`, which {name}=FILE would load{hint}"))
            }),
            Kind::List(items) => {
                let list = Value::List(items.iter().map(|item| self.evaluate(item)).collect::<Result<_, _>>()?);
                match measure(&list) {
                    (size, depth) if size <= 1 << 20 && depth <= MAX_DEPTH => Ok(list),
                    _ => Err(Mistake::at(
                        span,
                        format!("a list can hold a million values, nested {MAX_DEPTH} deep, at most"),
                    )),
                }
            }
            Kind::Call(name, arguments) => {
                let arguments = arguments.iter().map(|(keyword, node)| Ok((keyword.clone(), self.argument(node)?)));
                let arguments = arguments.collect::<Result<_, _>>()?;
                self.call(name, arguments, span)
            }
            Kind::Unary(operator, operand) => match (*operator, self.argument(operand)?) {
                ("+", operand) => Ok(operand.value),
                ("~", operand) => self.call("bitwise_not", vec![(None, operand)], span),
                // Subtracting from -0 negates zeros too.
                (_, operand) => {
                    self.operate("-", span, Argument { value: Value::Number(-0.0), span: span.clone() }, operand)
                }
            },
            Kind::Chain(first, rest) => {
                rest.iter().try_fold(self.evaluate(first)?, |value, (operator, span, right)| {
                    let right = self.argument(right)?;
                    self.operate(operator, span, Argument { value, span: first.span.clone() }, right)
                })
            }
            Kind::Index(value, brackets) => {
                let tensor = brackets.iter().try_fold(self.argument(value)?.to::<Tensor>()?, |tensor, subscripts| {
                    let slices = subscripts.iter().map(|subscript| self.slice(subscript)).collect::<Result<_, _>>()?;
                    tensor.view(View::Slice(slices)).map_err(|error| Mistake::at(span, error))
                });
                tensor.map(Value::Tensor)
            }
        }
    }

    fn slice(&mut self, subscript: &Subscript) -> Result<Slice, Mistake> {
        let mut index = |node: &Node| {
            let argument = self.argument(node)?;
            if matches!(argument.value, Value::None) { Ok(None) } else { argument.to().map(Some) }
        };
        Ok(match subscript {
            Subscript::Ellipsis => Slice::Ellipsis,
            Subscript::Value(node) => index(node)?.map_or(Slice::NewAxis, Slice::Index),
            Subscript::Range(parts) => {
                let [start, stop, step] = parts.each_ref().map(|part| part.as_ref().map_or(Ok(None), &mut index));
                Slice::Range { start: start?, stop: stop?, step: step?.unwrap_or(1) }
            }
        })
    }

    fn operate(&mut self, operator: &str, span: &Span, a: Argument, b: Argument) -> Result<Value, Mistake> {
        let function = match (operator, &a.value, &b.value) {
            ("+", Value::Number(a), Value::Number(b)) => return Ok(Value::Number(a + b)),
            ("-", Value::Number(a), Value::Number(b)) => return Ok(Value::Number(a - b)),
            ("*", Value::Number(a), Value::Number(b)) => return Ok(Value::Number(a * b)),
            ("/", Value::Number(a), Value::Number(b)) => return Ok(Value::Number(a / b)),
            ("+", ..) => "add",
            ("-", ..) => "subtract",
            ("*", ..) => "multiply",
            ("/", ..) => "divide",
            ("&", ..) => "bitwise_and",
            ("|", ..) => "bitwise_or",
            ("^", ..) => "bitwise_xor",
            ("==", ..) => "equal",
            ("!=", ..) => "not_equal",
            ("<", ..) => "less",
            ("<=", ..) => "less_equal",
            (">", ..) => "greater",
            _ => "greater_equal",
        };
        self.call(function, vec![(None, a), (None, b)], span)
    }

    fn call(&mut self, name: &str, arguments: Vec<(Option<String>, Argument)>, span: &Span) -> Result<Value, Mistake> {
        let function = FUNCTIONS.iter().find(|function| function.name == name).ok_or_else(|| {
            let hint = nearest(name, FUNCTIONS.iter().map(|function| function.name));
            Mistake::at(&(span.start..span.start + name.len()), format!("unknown function `{name}`{hint}"))
        })?;
        let x = Arguments::bind(name, &function.parameters(), arguments, span)?;
        let (mask, out) = (x.optional::<Expr>("mask")?, x.optional::<Tensor>("out")?);
        let value = match function.body {
            Body::Other(body) => return body(&x, self.engine),
            Body::Reduction(body) => return x.check(self.pending.add(body(&x)?)).map(Value::Tensor),
            Body::Elements(body) => body(&x)?,
            Body::View(body) => match x.check(x.get::<Tensor>("a")?.view(body(&x)?))? {
                view if mask.is_none() && out.is_none() => return Ok(Value::Tensor(view)),
                view => view.expr(),
            },
        };
        drop(x);
        let result = match (out, mask) {
            (Some(out), mask) => self.write(&out, mask, value, span).map(|()| Ok(out))?,
            (None, Some(mask)) => self.pending.add(value.mask(mask)),
            (None, None) => self.pending.add(value),
        };
        result.map(Value::Tensor).map_err(|error| Mistake::at(span, error))
    }
}
