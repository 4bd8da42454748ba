//! Runs programs. Each statement behaves as if it ran at once, though results fuse where they can.

mod arguments;
mod session;
mod syntax;
mod value;

use std::collections::HashSet;

use wgpix::{
    Engine, Slice,
    script::{self, Argument, Scope, Trace},
};

pub use self::session::{Given, Output, Session};
use self::{
    arguments::{Written, bind, signature},
    session::Names,
    syntax::{Kind, MAX_DEPTH, Mistake, Node, Span, Statement, Subscript, Suffix},
    value::Value,
};

const MAX_LIST_VALUES: usize = 1 << 20;

pub struct Program {
    text: String,
    statements: Vec<Statement>,
}

impl Program {
    /// One that has no result.
    pub fn of_statements(text: &str) -> Result<Self, String> {
        Ok(Self { text: text.to_owned(), statements: syntax::parse(text).map_err(|mistake| mistake.show(text))? })
    }

    pub fn parse(text: &str) -> Result<Self, String> {
        let program = Self::of_statements(text)?;
        if !matches!(program.statements.last(), Some(Statement::Expression(_))) {
            let end = text.trim_end().len();
            return Err(
                Mistake::at(&(end..end), "a program must end with an expression, which is its result").show(text)
            );
        }
        Ok(program)
    }

    /// Whether it measures the error of an sRGB format, whose last bits depend on the device.
    pub fn is_approximate(&self) -> bool {
        let text = self.text.to_lowercase();
        text.contains("pack_error") && (text.contains("srgb") || text.contains("sbgra"))
    }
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

struct Interpreter<'a> {
    trace: &'a Trace,
    scope: Scope,
    /// The inputs, and what has been assigned since.
    given: &'a Names,
    names: Names,
    /// It gets the shape of each conversion to I420.
    frames: &'a mut HashSet<Vec<usize>>,
}

impl Interpreter<'_> {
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
            Kind::Name(name) => self.names.get(name).or_else(|| self.given.get(name)).cloned().ok_or_else(|| {
                let arrays =
                    self.given.iter().chain(&self.names).filter(|(_, value)| matches!(value, Value::Tensor(_)));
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
            Kind::Index(value, suffixes) => {
                let mut whole = self.argument(value)?;
                for suffix in suffixes {
                    whole.value = match suffix {
                        Suffix::Brackets(subscripts) => self.index(&whole, subscripts, span)?,
                        Suffix::Attribute(name, span) => {
                            whole.value.attribute(name).map_err(|error| Mistake::at(span, error))?
                        }
                    };
                }
                Ok(whole.value)
            }
        }
    }

    /// A view of an array, or some items of a list.
    fn index(&mut self, whole: &Written, subscripts: &[Subscript], span: &Span) -> Result<Value, Mistake> {
        let slices = subscripts.iter().map(|subscript| self.slice(subscript)).collect::<Result<Vec<_>, _>>()?;
        match (&whole.value, &slices[..]) {
            (Value::List(items), &[Slice::Index(index)]) => {
                let item = items.get(if index < 0 { items.len().wrapping_add_signed(index) } else { index as usize });
                item.cloned()
                    .ok_or_else(|| Mistake::at(span, format!("a list of {} has no index {index}", items.len())))
            }
            (Value::List(items), [Slice::Range { .. }]) => {
                let all = Engine::reference().upload(&(0..items.len() as u32).collect::<Vec<_>>(), [items.len()]);
                let chosen = all
                    .and_then(|all| all.slice(&slices)?.to_vec::<u32>())
                    .map_err(|error| Mistake::at(span, error))?;
                Ok(Value::List(chosen.into_iter().map(|place| items[place as usize].clone()).collect()))
            }
            _ => whole.tensor()?.slice(&slices).map(Value::Tensor).map_err(|error| Mistake::at(span, error)),
        }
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
        let arguments = bind(operation, arguments, span)?;
        let gives_i420 = name == "convert_color"
            && matches!(&arguments[2], Argument::Name(space) if space.eq_ignore_ascii_case("i420"));
        let outcome = self.trace.call(operation, arguments, Some(&mut self.scope));
        let value = Value::from(outcome.map_err(|error| Mistake::at(span, error))?);
        if let (true, Value::Tensor(frame)) = (gives_i420, &value) {
            self.frames.insert(frame.shape().into());
        }
        Ok(value)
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
