//! Runs programs. Each statement behaves as if it ran at once, though results fuse where they can.

mod arguments;
mod syntax;
mod value;

use std::collections::BTreeMap;

use wgpix::{
    Array, Engine, Slice,
    script::{self, Scope, Trace},
};

use self::{
    arguments::{Written, bind, signature},
    syntax::{Kind, MAX_DEPTH, Mistake, Node, Span, Statement, Subscript},
    value::Value,
};
use crate::files::Host;

const MAX_LIST_VALUES: usize = 1 << 20;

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
        let trace = Trace::new(engine.clone());
        names.extend(inputs.into_iter().map(|(name, array)| (name, Value::Tensor(trace.hold(array)))));
        // The scope is never finished, so only what the result needs is computed.
        let mut interpreter = Interpreter { trace, scope: Scope::default(), names };
        let mut last = Value::None;
        for statement in &self.statements {
            drop(last);
            last = interpreter.execute(statement).map_err(|mistake| mistake.show(&self.text))?;
        }
        match last {
            Value::Tensor(tensor) => tensor.read().map(Output::Array).map_err(|error| error.to_string()),
            other => json(&other).map(Output::Json),
        }
    }
}

fn json(value: &Value) -> Result<serde_json::Value, String> {
    Ok(match value {
        Value::Tensor(tensor) => {
            crate::json::of_host(&tensor.read().and_then(|array| Host::of(&array)).map_err(|error| error.to_string())?)?
        }
        &Value::Number(number) => crate::json::of_number(number, number.fract() == 0.0),
        Value::Text(text) => text.as_str().into(),
        Value::List(items) => items.iter().map(json).collect::<Result<_, _>>()?,
        Value::Record(record) => record.clone(),
        Value::None => serde_json::Value::Null,
    })
}

/// Every function's signature, one to a line.
pub fn signatures() -> String {
    script::operations().map(|operation| format!("  {}\n", signature(operation))).collect()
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

struct Interpreter {
    trace: Trace,
    scope: Scope,
    names: BTreeMap<String, Value>,
}

impl Interpreter {
    fn execute(&mut self, statement: &Statement) -> Result<Value, Mistake> {
        match statement {
            Statement::Expression(node) => return self.evaluate(node),
            Statement::Assignment(target, None, source) => {
                let value = self.argument(source)?;
                self.assign(target, value)?;
            }
            Statement::Assignment(target, Some(operator), source) => self.update(target, operator, source)?,
        }
        Ok(Value::None)
    }

    /// As in Python, the target is evaluated after the value.
    fn assign(&mut self, target: &Node, value: Written) -> Result<(), Mistake> {
        if let Kind::Name(name) = &target.kind {
            self.names.insert(name.clone(), value.value);
            return Ok(());
        }
        if let Kind::List(targets) = &target.kind {
            return match value.value {
                Value::List(items) if items.len() == targets.len() => {
                    targets.iter().zip(&*items).try_for_each(|(own, item)| {
                        self.assign(own, Written { value: item.clone(), span: value.span.clone() })
                    })
                }
                _ => Err(Mistake::at(&value.span, format!("expected a list of {} values", targets.len()))),
            };
        }
        let (destination, span) = (self.argument(target)?.tensor()?, target.span.start..value.span.end);
        let operand = value.operand()?;
        drop(value);
        self.trace.assign(&destination, operand, Some(&mut self.scope)).map_err(|error| Mistake::at(&span, error))
    }

    /// Runs `target += source` or the like. As in Python, the target is evaluated once, and first.
    fn update(&mut self, target: &Node, operator: &str, source: &Node) -> Result<(), Mistake> {
        let (old, operand) = (self.argument(target)?, self.argument(source)?);
        let span = target.span.start..source.span.end;
        if let Value::Tensor(_) = old.value {
            let arguments = vec![(None, old.clone()), (None, operand), (Some("out".to_owned()), old)];
            return self.call(function_of(operator), arguments, &span).map(drop);
        }
        let value = self.operate(operator, &target.span, old, operand)?;
        self.assign(target, Written { value, span })
    }

    fn argument(&mut self, node: &Node) -> Result<Written, Mistake> {
        Ok(Written { value: self.evaluate(node)?, span: node.span.clone() })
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
                    (size, depth) if size <= MAX_LIST_VALUES && depth <= MAX_DEPTH => Ok(list),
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
                    self.operate("-", span, Written { value: Value::Number(-0.0), span: span.clone() }, operand)
                }
            },
            Kind::Chain(first, rest) => {
                rest.iter().try_fold(self.evaluate(first)?, |value, (operator, span, right)| {
                    let right = self.argument(right)?;
                    self.operate(operator, span, Written { value, span: first.span.clone() }, right)
                })
            }
            Kind::Index(value, brackets) => {
                let whole = self.argument(value)?;
                brackets
                    .iter()
                    .try_fold(whole, |whole, subscripts| self.index(whole, subscripts, span))
                    .map(|own| own.value)
            }
        }
    }

    /// A view of an array, or an item of a list.
    fn index(&mut self, whole: Written, subscripts: &[Subscript], span: &Span) -> Result<Written, Mistake> {
        let slices = subscripts.iter().map(|subscript| self.slice(subscript)).collect::<Result<Vec<_>, _>>()?;
        let value = if let (Value::List(items), &[Slice::Index(index)]) = (&whole.value, &slices[..]) {
            let item = items.get(if index < 0 { items.len().wrapping_add_signed(index) } else { index as usize });
            item.cloned().ok_or_else(|| Mistake::at(span, format!("a list of {} has no index {index}", items.len())))?
        } else {
            Value::Tensor(whole.tensor()?.slice(&slices).map_err(|error| Mistake::at(span, error))?)
        };
        Ok(Written { value, span: whole.span })
    }

    fn slice(&mut self, subscript: &Subscript) -> Result<Slice, Mistake> {
        let mut index = |node: &Node| {
            let argument = self.argument(node)?;
            if matches!(argument.value, Value::None) { Ok(None) } else { argument.integer().map(Some) }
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

    fn operate(&mut self, operator: &str, span: &Span, a: Written, b: Written) -> Result<Value, Mistake> {
        if let (&Value::Number(a), &Value::Number(b)) = (&a.value, &b.value)
            && let Some(number) = of_numbers(operator, a, b)
        {
            return Ok(Value::Number(number));
        }
        self.call(function_of(operator), vec![(None, a), (None, b)], span)
    }

    fn call(&mut self, name: &str, arguments: Vec<(Option<String>, Written)>, span: &Span) -> Result<Value, Mistake> {
        let operation = script::find(name).ok_or_else(|| {
            let hint = nearest(name, script::operations().map(|operation| operation.name));
            Mistake::at(&(span.start..span.start + name.len()), format!("unknown function `{name}`{hint}"))
        })?;
        let outcome = self.trace.call(operation, bind(operation, arguments, span)?, Some(&mut self.scope));
        outcome.map(Value::from).map_err(|error| Mistake::at(span, error))
    }
}

/// What an operator gives of two numbers, if it needs no array.
fn of_numbers(operator: &str, a: f64, b: f64) -> Option<f64> {
    let remainder = || if a % b != 0.0 && (a < 0.0) != (b < 0.0) { a % b + b } else { a % b };
    let are_counts = a.fract() == 0.0 && b.fract() == 0.0 && b >= 0.0;
    Some(match operator {
        "+" => a + b,
        "-" => a - b,
        "*" => a * b,
        "/" => a / b,
        "//" => ((a - remainder()) / b).round(),
        "%" => remainder(),
        "**" => a.powf(b),
        "<<" if are_counts => a * b.exp2(),
        ">>" if are_counts => (a / b.exp2()).floor(),
        _ => return None,
    })
}

/// The function that a binary operator stands for.
fn function_of(operator: &str) -> &'static str {
    match operator {
        "+" => "add",
        "-" => "subtract",
        "*" => "multiply",
        "/" => "divide",
        "//" => "floor_divide",
        "%" => "remainder",
        "**" => "power",
        "<<" => "shift_left",
        ">>" => "shift_right",
        "&" => "bitwise_and",
        "|" => "bitwise_or",
        "^" => "bitwise_xor",
        "==" => "equal",
        "!=" => "not_equal",
        "<" => "less",
        "<=" => "less_equal",
        ">" => "greater",
        _ => "greater_equal",
    }
}
