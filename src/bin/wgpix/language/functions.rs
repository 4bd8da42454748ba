//! The functions that a program can call.

use serde_json::json;
use wgpix::*;

use super::{
    arguments::{Argument, Arguments, Named},
    syntax::Mistake,
    value::{Tensor, Value, View},
};

type Outcome<T> = std::result::Result<T, Mistake>;

pub enum Body {
    /// Also takes `mask=` and `out=`.
    Elements(fn(&Arguments) -> Outcome<Expr>),
    /// Likewise; without them, the result is a view of `a`.
    View(fn(&Arguments) -> Outcome<View>),
    /// Also takes `axis=` and `mask=`, which the body passes on.
    Reduction(fn(&Arguments) -> Outcome<Expr>),
    Other(fn(&Arguments, &Engine) -> Outcome<Value>),
}

pub struct Function {
    pub name: &'static str,
    /// Names with `=` may be left out.
    parameters: &'static str,
    pub body: Body,
}

impl Function {
    pub fn parameters(&self) -> Vec<&'static str> {
        let common: &[_] = match self.body {
            Body::Elements(_) | Body::View(_) => &["mask=", "out="],
            Body::Reduction(_) => &["axis=", "mask="],
            Body::Other(_) => &[],
        };
        self.parameters.split(' ').chain(common.iter().copied()).collect()
    }
}

/// Calls a library function with the named arguments, then a builder method for each keyword given.
macro_rules! call {
    ($x:ident, $function:expr $(; $($keyword:ident: $ty:ty $(as $unwrap:tt)?),*)?) => {{
        let builder = $function;
        $($(let builder = $x.pass(stringify!($keyword), builder, |builder, value: $ty| builder.$keyword(value$(.$unwrap)?))?;)*)?
        Ok(Expr::from(builder))
    }};
}

macro_rules! reduce {
    ($x:ident, $function:expr) => {
        call!($x, $x.pass("axis", $function, |builder, axes: Vec<isize>| builder.axis(&axes))?; mask: Expr)
    };
}

macro_rules! unary {
    ($name:ident) => {
        elements(stringify!($name), "a", |x| Ok($name(a(x)?)))
    };
}

macro_rules! binary {
    ($name:ident) => {
        elements(stringify!($name), "a b", |x| Ok($name(a(x)?, b(x)?)))
    };
}

macro_rules! reduction {
    ($name:ident) => {
        Function { name: stringify!($name), parameters: "a", body: Body::Reduction(|x| reduce!(x, $name(a(x)?))) }
    };
}

const fn elements(name: &'static str, parameters: &'static str, body: fn(&Arguments) -> Outcome<Expr>) -> Function {
    Function { name, parameters, body: Body::Elements(body) }
}

const fn view(name: &'static str, parameters: &'static str, body: fn(&Arguments) -> Outcome<View>) -> Function {
    Function { name, parameters, body: Body::View(body) }
}

fn operand(x: &Arguments, name: &str) -> Outcome<Expr> {
    x.get(name)
}

fn a(x: &Arguments) -> Outcome<Expr> {
    x.get("a")
}

fn b(x: &Arguments) -> Outcome<Expr> {
    x.get("b")
}

fn format(x: &Arguments) -> Outcome<PixelFormat> {
    x.check(PixelFormat::new(x.named("order")?, x.named("type")?))
}

/// NumPy's forms: one width, one pair, or a pair per axis.
fn widths(x: &Arguments) -> Outcome<Vec<(usize, usize)>> {
    let widths: Argument = x.get("widths")?;
    widths.to().map(|pair| vec![pair]).or_else(|_| widths.to())
}

/// A shape in which one extent may be -1.
fn new_shape(x: &Arguments) -> Outcome<View> {
    let (array, extents) = (a(x)?, x.get::<Vec<isize>>("shape")?);
    if extents.iter().filter(|&&extent| extent < 0).ne([&-1]) {
        return x.get("shape").map(View::Reshape);
    }
    let known = extents.iter().fold(1usize, |count, extent| count.saturating_mul(extent.unsigned_abs()));
    let rest = x.check(array.shape())?.iter().product::<usize>() / known.max(1);
    Ok(View::Reshape(extents.iter().map(|&extent| usize::try_from(extent).unwrap_or(rest)).collect()))
}

fn full(x: &Arguments, engine: &Engine, value: Expr) -> Outcome<Value> {
    let array = engine.full(x.get::<Vec<usize>>("shape")?, value, x.named("dtype")?);
    Ok(Value::Tensor(Tensor::stored(x.check(array)?)))
}

fn locate(x: &Arguments, _: &Engine) -> Outcome<Value> {
    let found = x.check(x.pass("mask", min_max_loc(a(x)?), |search, mask: Expr| search.mask(mask))?.get())?;
    let record = |found: Extrema| json!({"min": found.min, "max": found.max, "min_index": found.min_index, "max_index": found.max_index});
    Ok(found.map(record).map_or(Value::None, Value::Record))
}

pub const FUNCTIONS: &[Function] = &[
    Function { name: "zeros", parameters: "shape dtype", body: Body::Other(|x, engine| full(x, engine, 0.into())) },
    Function {
        name: "full",
        parameters: "shape value dtype",
        body: Body::Other(|x, engine| full(x, engine, x.get("value")?)),
    },
    elements("add", "a b dtype=", |x| call!(x, add(a(x)?, b(x)?); dtype: Named<DType> as 0)),
    elements("subtract", "a b dtype=", |x| call!(x, subtract(a(x)?, b(x)?); dtype: Named<DType> as 0)),
    elements(
        "multiply",
        "a b scale= dtype=",
        |x| call!(x, multiply(a(x)?, b(x)?); scale: f64, dtype: Named<DType> as 0),
    ),
    elements("divide", "a b scale= dtype=", |x| call!(x, divide(a(x)?, b(x)?); scale: f64, dtype: Named<DType> as 0)),
    elements(
        "add_weighted",
        "a alpha b beta gamma dtype=",
        |x| call!(x, add_weighted(a(x)?, x.get("alpha")?, b(x)?, x.get("beta")?, x.get("gamma")?); dtype: Named<DType> as 0),
    ),
    elements("scale_add", "a alpha b", |x| Ok(scale_add(a(x)?, x.get("alpha")?, b(x)?))),
    binary!(absdiff),
    binary!(minimum),
    binary!(maximum),
    elements("clamp", "a lo hi", |x| Ok(clamp(a(x)?, operand(x, "lo")?, operand(x, "hi")?))),
    unary!(abs),
    unary!(sqrt),
    binary!(bitwise_and),
    binary!(bitwise_or),
    binary!(bitwise_xor),
    unary!(bitwise_not),
    binary!(equal),
    binary!(not_equal),
    binary!(less),
    binary!(less_equal),
    binary!(greater),
    binary!(greater_equal),
    elements("in_range", "a lo hi", |x| Ok(in_range(a(x)?, operand(x, "lo")?, operand(x, "hi")?))),
    elements("convert", "a dtype alpha= beta=", |x| call!(x, convert(a(x)?, x.named("dtype")?); alpha: f64, beta: f64)),
    elements("convert_scale_abs", "a alpha= beta=", |x| call!(x, convert_scale_abs(a(x)?); alpha: f64, beta: f64)),
    elements("threshold", "a thresh maxval type=", |x| {
        let kind = x.optional("type")?.map_or(Threshold::Binary, |Named(kind)| kind);
        Ok(threshold(a(x)?, x.get("thresh")?, x.get("maxval")?, kind))
    }),
    elements("select", "condition a b", |x| Ok(select(operand(x, "condition")?, a(x)?, b(x)?))),
    elements("lut", "a table", |x| Ok(lut(a(x)?, operand(x, "table")?))),
    unary!(copy),
    view("flip", "a axes", |x| x.get("axes").map(View::Flip)),
    view("permute", "a axes", |x| x.get("axes").map(View::Permute)),
    view("reshape", "a shape", new_shape),
    view("broadcast", "a shape", |x| x.get("shape").map(View::Broadcast)),
    view("rot90", "a k=", |x| Ok(View::Rot90(x.optional("k")?.unwrap_or(1)))),
    elements(
        "shift",
        "a axis amount low= high=",
        |x| call!(x, shift(a(x)?, x.get("axis")?, x.get("amount")?); low: Expr, high: Expr),
    ),
    elements(
        "shift_carry",
        "a axis amount low high component_axis=",
        |x| call!(x, shift_carry(a(x)?, x.get("axis")?, x.get("amount")?, operand(x, "low")?, operand(x, "high")?); component_axis: isize),
    ),
    elements(
        "reverse",
        "a axes innermost_first=",
        |x| call!(x, reverse(a(x)?, operand(x, "axes")?); innermost_first: bool),
    ),
    elements("roll", "a axis amount", |x| Ok(roll(a(x)?, x.get("axis")?, x.get("amount")?))),
    elements("pad", "a widths value=", |x| call!(x, pad(a(x)?, &widths(x)?); value: Expr)),
    elements("take", "a indices axis", |x| Ok(take(a(x)?, &x.get::<Vec<_>>("indices")?, x.get("axis")?))),
    elements("stack", "arrays axis=", |x| Ok(stack(x.get::<Vec<Expr>>("arrays")?, x.optional("axis")?.unwrap_or(0)))),
    elements("pack", "a order type rounding=", |x| call!(x, pack(a(x)?, format(x)?); rounding: Named<Rounding> as 0)),
    elements(
        "unpack",
        "bytes order type dtype=",
        |x| call!(x, unpack(operand(x, "bytes")?, format(x)?); dtype: Named<DType> as 0),
    ),
    elements("pack_error", "a bytes order type", |x| Ok(pack_error(a(x)?, operand(x, "bytes")?, format(x)?))),
    reduction!(sum),
    reduction!(mean),
    reduction!(min),
    reduction!(max),
    reduction!(count_nonzero),
    Function {
        name: "norm",
        parameters: "a type=",
        body: Body::Reduction(|x| reduce!(x, norm(a(x)?, x.optional("type")?.map_or(Norm::L2, |Named(kind)| kind)))),
    },
    Function {
        name: "histogram",
        parameters: "a bins= range=",
        body: Body::Reduction(|x| {
            let range =
                x.optional("range")?.ok_or_else(|| Mistake::at(&x.span, "histogram needs range=[low, high]"))?;
            reduce!(x, histogram(a(x)?, x.optional("bins")?.unwrap_or(10), range))
        }),
    },
    Function { name: "min_max_loc", parameters: "a mask=", body: Body::Other(locate) },
];
