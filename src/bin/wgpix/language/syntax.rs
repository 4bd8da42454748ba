//! Parses programs: a small subset of Python.
//!
//! This file uses nothing else of the command, so that the fuzzer can build it alone.

/// The deepest nesting of brackets, calls and signs.
pub const MAX_DEPTH: usize = 64;

/// A byte range of the program.
pub type Span = std::ops::Range<usize>;

/// What is wrong with a program, and where.
#[derive(Debug)]
pub struct Mistake {
    pub span: Span,
    pub message: String,
}

impl Mistake {
    pub fn at(span: &Span, message: impl ToString) -> Self {
        Self { span: span.clone(), message: message.to_string() }
    }

    /// The message, then the line with the place marked.
    pub fn show(&self, program: &str) -> String {
        let (before, after) = program.split_at(self.span.start);
        let number = before.matches('\n').count() + 1;
        let before: Vec<_> = before.rsplit('\n').next().unwrap_or("").chars().collect();
        let shown: String =
            before[before.len().saturating_sub(60)..].iter().map(|&c| if c == '\t' { ' ' } else { c }).collect();
        let after: String = after.lines().next().unwrap_or("").chars().take(60).collect();
        let width = program[self.span.clone()].chars().count().min(after.chars().count()).max(1);
        let marker = " ".repeat(shown.chars().count()) + &"^".repeat(width);
        format!("line {number}, column {}: {}\n  {shown}{after}\n  {marker}", before.len() + 1, self.message)
    }
}

#[derive(Debug)]
pub struct Node {
    pub span: Span,
    pub kind: Kind,
}

#[derive(Debug)]
pub enum Kind {
    Name(String),
    Number(f64),
    Text(String),
    List(Vec<Node>),
    /// A function, and its arguments with their keywords.
    Call(String, Vec<(Option<String>, Node)>),
    Unary(&'static str, Box<Node>),
    /// Operators of one precedence, left to right. A list keeps a long sum shallow.
    Chain(Box<Node>, Vec<(&'static str, Span, Node)>),
    /// A value, and all that picks a part of it.
    Index(Box<Node>, Vec<Suffix>),
}

#[derive(Debug)]
pub enum Suffix {
    Brackets(Vec<Subscript>),
    Attribute(String, Span),
}

#[derive(Debug)]
pub enum Subscript {
    Value(Node),
    Range([Option<Node>; 3]),
    Ellipsis,
}

#[derive(Debug)]
pub enum Statement {
    Expression(Node),
    /// The target, the operator of an augmented assignment, and the value.
    Assignment(Node, Option<&'static str>, Node),
}

/// Longer symbols come before their prefixes.
const SYMBOLS: [&str; 44] = [
    "...", "**=", "//=", "<<=", ">>=", "==", "!=", "<=", ">=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "**",
    "//", "<<", ">>", "+", "-", "*", "/", "%", "&", "|", "^", "~", "<", ">", "=", "(", ")", "[", "]", ",", ":", ";",
    "\n", "\r", "#", ".",
];
const ASSIGNMENTS: [&str; 13] = ["=", "+=", "-=", "*=", "/=", "//=", "%=", "**=", "&=", "|=", "^=", "<<=", ">>="];
/// Loosest first. Signs bind tighter still, and `**` tighter than a sign on its left.
const PRECEDENCE: [&[&str]; 7] =
    [&["==", "!=", "<", "<=", ">", ">="], &["|"], &["^"], &["&"], &["<<", ">>"], &["+", "-"], &["*", "/", "//", "%"]];

#[derive(Debug, Clone, PartialEq)]
enum Token<'a> {
    Name(&'a str),
    Number(f64),
    Text(&'a str),
    Symbol(&'static str),
    End,
}

fn number(text: &str) -> Option<f64> {
    let digits = text.replace('_', "").to_ascii_lowercase();
    let radix = [("0x", 16), ("0o", 8), ("0b", 2)].into_iter().find(|(prefix, _)| digits.starts_with(prefix));
    radix.map_or_else(
        || digits.parse().ok(),
        |(_, radix)| u64::from_str_radix(&digits[2..], radix).ok().map(|n| n as f64),
    )
}

/// The length of the number that a text starts with, taking in whatever clings to it.
fn number_length(text: &str) -> usize {
    let (mut previous, hex) = (' ', text.starts_with("0x") || text.starts_with("0X"));
    let ends = |c: char| {
        let signs_exponent = matches!((std::mem::replace(&mut previous, c), c), ('e' | 'E', '+' | '-')) && !hex;
        !(c.is_alphanumeric() || c == '_' || c == '.' || signs_exponent)
    };
    text.find(ends).unwrap_or(text.len())
}

fn tokens(program: &str) -> Result<Vec<(Token<'_>, Span)>, Mistake> {
    let (mut tokens, mut start, mut brackets) = (Vec::new(), 0, 0usize);
    while let Some(first) = program[start..].chars().next() {
        let rest = &program[start..];
        let until = |end: fn(char) -> bool| rest.find(end).unwrap_or(rest.len());
        let (token, len) = if rest.strip_prefix('.').unwrap_or(rest).starts_with(|c: char| c.is_ascii_digit()) {
            let len = number_length(rest);
            let value =
                number(&rest[..len]).ok_or_else(|| Mistake::at(&(start..start + len), "this is not a number"))?;
            (Some(Token::Number(value)), len)
        } else if first.is_alphabetic() || first == '_' {
            let len = until(|c| !c.is_alphanumeric() && c != '_');
            (Some(Token::Name(&rest[..len])), len)
        } else if first == '"' || first == '\'' {
            let len =
                rest[1..].find(first).ok_or_else(|| Mistake::at(&(start..start + 1), "this string is never closed"))?;
            (Some(Token::Text(&rest[1..=len])), len + 2)
        } else {
            match SYMBOLS.into_iter().find(|symbol| rest.starts_with(symbol)) {
                Some("#") => (None, until(|c| c == '\n')),
                Some("\n" | "\r") => ((brackets == 0).then_some(Token::Symbol(";")), 1),
                Some(symbol) => {
                    brackets = (brackets + usize::from("([".contains(symbol)))
                        .saturating_sub(usize::from(")]".contains(symbol)));
                    (Some(Token::Symbol(symbol)), symbol.len())
                }
                None if first.is_whitespace() || first == '\u{feff}' => (None, first.len_utf8()),
                None => {
                    return Err(Mistake::at(
                        &(start..start + first.len_utf8()),
                        format!("unexpected character {first:?}"),
                    ));
                }
            }
        };
        tokens.extend(token.map(|token| (token, start..start + len)));
        start += len;
    }
    tokens.push((Token::End, start..start));
    Ok(tokens)
}

pub fn parse(program: &str) -> Result<Vec<Statement>, Mistake> {
    let mut parser = Parser { tokens: tokens(program)?, next: 0, depth: 0 };
    let mut statements = Vec::new();
    while *parser.peek() != Token::End {
        if parser.eat(&[";"]).is_none() {
            statements.push(parser.statement()?);
            if *parser.peek() != Token::End {
                parser.expect(";", "an operator or the end of the statement")?;
            }
        }
    }
    Ok(statements)
}

struct Parser<'a> {
    /// Ends with [`Token::End`], which is never passed.
    tokens: Vec<(Token<'a>, Span)>,
    next: usize,
    depth: usize,
}

impl Parser<'_> {
    fn peek(&self) -> &Token<'_> {
        &self.tokens[self.next].0
    }

    fn span(&self) -> Span {
        self.tokens[self.next].1.clone()
    }

    fn at(&self, symbols: &[&str]) -> Option<&'static str> {
        match *self.peek() {
            Token::Symbol(symbol) if symbols.contains(&symbol) => Some(symbol),
            _ => None,
        }
    }

    fn eat(&mut self, symbols: &[&str]) -> Option<&'static str> {
        self.at(symbols).inspect(|_| self.next += 1)
    }

    fn expect(&mut self, symbol: &str, what: &str) -> Result<(), Mistake> {
        self.eat(&[symbol]).map(drop).ok_or_else(|| Mistake::at(&self.span(), format!("expected {what}")))
    }

    /// A node from `start` to the last token taken.
    fn node(&self, start: usize, kind: Kind) -> Node {
        Node { span: start..self.tokens[self.next - 1].1.end, kind }
    }

    fn statement(&mut self) -> Result<Statement, Mistake> {
        let target = self.expressions()?;
        let Some(symbol) = self.eat(&ASSIGNMENTS) else {
            return Ok(Statement::Expression(target));
        };
        let targets = match &target.kind {
            Kind::List(items) if symbol == "=" => &items[..],
            _ => std::slice::from_ref(&target),
        };
        if let Some(other) = targets.iter().find(|own| !matches!(own.kind, Kind::Name(_) | Kind::Index(..))) {
            return Err(Mistake::at(&other.span, "only a name or a slice can be assigned to"));
        }
        Ok(Statement::Assignment(target, (symbol != "=").then(|| &symbol[..symbol.len() - 1]), self.expressions()?))
    }

    /// One expression, or a list of several without its brackets.
    fn expressions(&mut self) -> Result<Node, Mistake> {
        let mut items = vec![self.expression(0)?];
        while self.eat(&[","]).is_some() {
            items.push(self.expression(0)?);
        }
        Ok(if items.len() == 1 { items.remove(0) } else { self.node(items[0].span.start, Kind::List(items)) })
    }

    fn expression(&mut self, level: usize) -> Result<Node, Mistake> {
        let Some(operators) = PRECEDENCE.get(level) else { return self.unary() };
        let first = self.expression(level + 1)?;
        let mut rest = Vec::new();
        while let (span, Some(operator)) = (self.span(), self.eat(operators)) {
            if level == 0 && !rest.is_empty() {
                return Err(Mistake::at(&span, "comparisons cannot be chained; write (a < b) & (b < c)"));
            }
            rest.push((operator, span, self.expression(level + 1)?));
        }
        Ok(if rest.is_empty() { first } else { self.node(first.span.start, Kind::Chain(Box::new(first), rest)) })
    }

    fn unary(&mut self) -> Result<Node, Mistake> {
        if self.depth == MAX_DEPTH {
            return Err(Mistake::at(&self.span(), format!("the program is nested more than {MAX_DEPTH} deep")));
        }
        self.depth += 1;
        let start = self.span().start;
        let node = if let Some(operator) = self.eat(&["-", "+", "~"]) {
            let operand = self.unary()?;
            self.node(start, Kind::Unary(operator, Box::new(operand)))
        } else {
            let (value, mut suffixes) = (self.atom()?, Vec::new());
            while let Some(symbol) = self.eat(&["[", "."]) {
                suffixes.push(if symbol == "[" {
                    Suffix::Brackets(self.items("]", Self::subscript)?)
                } else {
                    self.attribute()?
                });
            }
            let base =
                if suffixes.is_empty() { value } else { self.node(start, Kind::Index(Box::new(value), suffixes)) };
            match (self.span(), self.eat(&["**"])) {
                (span, Some(operator)) => {
                    let exponent = self.unary()?;
                    self.node(start, Kind::Chain(Box::new(base), vec![(operator, span, exponent)]))
                }
                (_, None) => base,
            }
        };
        self.depth -= 1;
        Ok(node)
    }

    fn attribute(&mut self) -> Result<Suffix, Mistake> {
        let (Token::Name(name), span) = self.tokens[self.next].clone() else {
            return Err(Mistake::at(&self.span(), "expected a name, such as `shape`"));
        };
        self.next += 1;
        Ok(Suffix::Attribute(name.to_owned(), span))
    }

    fn atom(&mut self) -> Result<Node, Mistake> {
        let (token, span) = self.tokens[self.next].clone();
        self.next += usize::from(token != Token::End);
        let kind = match token {
            Token::Number(value) => Kind::Number(value),
            Token::Text(text) => Kind::Text(text.to_owned()),
            Token::Name(name) if self.eat(&["("]).is_some() => {
                Kind::Call(name.to_owned(), self.items(")", Self::argument)?)
            }
            Token::Name(name) => Kind::Name(name.to_owned()),
            Token::Symbol("[") => Kind::List(self.items("]", |parser| parser.expression(0))?),
            Token::Symbol("(") => {
                let mut items = self.items(")", |parser| parser.expression(0))?;
                let is_tuple = items.len() != 1 || self.tokens[self.next - 2].0 == Token::Symbol(",");
                if is_tuple { Kind::List(items) } else { return Ok(items.remove(0)) }
            }
            _ => return Err(Mistake::at(&span, "expected a name, a number, a string or a list")),
        };
        Ok(self.node(span.start, kind))
    }

    /// Items between commas, up to a closing bracket.
    fn items<T>(&mut self, close: &str, item: impl Fn(&mut Self) -> Result<T, Mistake>) -> Result<Vec<T>, Mistake> {
        let mut items = Vec::new();
        while self.eat(&[close]).is_none() {
            items.push(item(self)?);
            if self.at(&[close]).is_none() {
                self.expect(",", &format!("`,` or `{close}`"))?;
            }
        }
        Ok(items)
    }

    fn argument(&mut self) -> Result<(Option<String>, Node), Mistake> {
        let keyword = match self.tokens[self.next..] {
            [(Token::Name(name), _), (Token::Symbol("="), _), ..] => Some(name.to_owned()),
            _ => None,
        };
        self.next += if keyword.is_some() { 2 } else { 0 };
        Ok((keyword, self.expression(0)?))
    }

    fn subscript(&mut self) -> Result<Subscript, Mistake> {
        if self.eat(&["..."]).is_some() {
            return Ok(Subscript::Ellipsis);
        }
        let part = |parser: &mut Self| {
            parser.at(&[":", ",", "]"]).map_or_else(|| parser.expression(0).map(Some), |_| Ok(None))
        };
        let start = part(self)?;
        if self.eat(&[":"]).is_none() {
            return start.map(Subscript::Value).ok_or_else(|| Mistake::at(&self.span(), "expected an index"));
        }
        let stop = part(self)?;
        let step = if self.eat(&[":"]).is_some() { part(self)? } else { None };
        Ok(Subscript::Range([start, stop, step]))
    }
}
