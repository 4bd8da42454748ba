//! A seeded chain of operations as plain data, which can run on any engine and can be shrunk.

use std::fmt::Write;

use fastrand::Rng;
use wgpix::{
    script::{self, Argument, Operation, Role},
    *,
};

use super::draw::Draw;
use crate::support::*;

/// The draws that a step makes until its operation accepts one. Failing that, it is left out.
const ATTEMPTS: usize = 600;
/// Later draws first convert the chain to another type.
const ATTEMPTS_IN_OWN_TYPE: usize = 150;
/// No step may grow an array beyond this many elements.
const MAX_ELEMENTS: usize = 1 << 19;

#[derive(Clone)]
pub struct Chain {
    seed: u64,
    pub shape: Vec<usize>,
    dtype: DType,
    pub steps: Vec<Step>,
    /// Whether the result goes to a view, rather than to a new array.
    is_assigned: bool,
}

/// Each has a seed of its own, so that it draws much the same when others are removed.
#[derive(Clone, Copy)]
pub struct Step {
    /// Without one, the step is a slice.
    operation: Option<&'static Operation>,
    seed: u64,
}

/// The operations that give an expression.
pub fn chainable() -> impl Iterator<Item = &'static Operation> {
    script::operations().filter(|operation| matches!(operation.role(), Role::Elements | Role::View | Role::Reduction))
}

impl Chain {
    /// Its sides grow with `scale`. Consecutive seeds are sure to have each operation in turn.
    pub fn new(seed: u64, scale: usize) -> Self {
        let rng = &mut Rng::with_seed(seed);
        let operation = chainable().nth(seed as usize % chainable().count()).unwrap();
        let mut chains = (0..ATTEMPTS).map(|_| Self::around(operation, rng, scale));
        chains.find(|chain| chain.runs(operation.name)).unwrap_or_else(|| panic!("no chain suits {}", operation.name))
    }

    /// A chain that starts with an operation, or ends with it if it is a reduction.
    fn around(operation: &'static Operation, rng: &mut Rng, scale: usize) -> Self {
        let shape = match rng.u8(..6) {
            0 => vec![rng.usize(..100 * scale * scale)],
            1 => vec![rng.usize(1..20 * scale), rng.usize(1..40 * scale)],
            2 => (0..rng.usize(..6)).map(|_| rng.usize(1..5 + scale / 3)).collect(),
            _ => vec![rng.usize(1..9 * scale), rng.usize(1..40 * scale), pick(rng, &[1, 2, 3, 3, 3, 4, 4, 5])],
        };
        let dtype = if rng.u8(..4) == 0 { DType::U8 } else { pick(rng, DType::ALL) };
        let (reductions, others): (Vec<_>, Vec<_>) =
            chainable().partition(|operation| matches!(operation.role(), Role::Reduction));
        let mut operations: Vec<_> =
            (0..rng.usize(..5)).map(|_| (rng.u8(..16) > 0).then(|| pick(rng, &others))).collect();
        if matches!(operation.role(), Role::Reduction) {
            operations.push(Some(operation));
        } else {
            operations.insert(0, Some(operation));
            operations.extend((rng.u8(..8) == 0).then(|| Some(pick(rng, &reductions))));
        }
        let steps = operations.into_iter().map(|operation| Step { operation, seed: rng.u64(..) }).collect();
        Self { seed: rng.u64(..), shape, dtype, steps, is_assigned: rng.bool() }
    }

    /// Whether some step is to be this operation.
    pub fn has(&self, name: &str) -> bool {
        self.steps.iter().filter_map(|step| step.operation).any(|operation| operation.name == name)
    }

    /// Whether an operation accepts one of its draws here. Nothing is evaluated.
    pub fn runs(&self, name: &str) -> bool {
        let mut log = String::new();
        _ = self.build(&REFERENCE, &mut Rng::with_seed(self.seed), &mut log);
        log.contains(&format!("x = {name}["))
    }

    /// An array, the view of it that the chain starts from, and the chain's expression.
    fn build(&self, engine: &Engine, rng: &mut Rng, log: &mut String) -> (Array, Array, Expr) {
        let (parent, view) = random_view(engine, &mut rng.fork(), self.dtype, &self.shape);
        writeln!(log, "x = a view {view:?} of {parent:?}").unwrap();
        let x = self.steps.iter().fold(Expr::from(&view), |x, step| step.apply(engine, x, log));
        (parent, view, x)
    }

    /// The result, or the whole array that it was assigned into. `log` gets a line for each step.
    pub fn run(&self, engine: &Engine, log: &mut String) -> Result<Array> {
        let rng = &mut Rng::with_seed(self.seed);
        let (parent, view, x) = self.build(engine, rng, log);
        if !self.is_assigned {
            return x.eval();
        }
        let (dtype, shape) = (x.dtype()?, x.shape()?.to_vec());
        let in_place = (dtype, &shape[..]) == (view.dtype(), view.shape());
        let (parent, view) =
            if in_place { (parent, view) } else { random_view(engine, &mut rng.fork(), dtype, &shape) };
        let mask = rng.bool().then(|| Draw { rng: rng.fork(), engine: Some(engine), x: x.clone() }.mask(&shape));
        writeln!(log, "assigned to a view of {parent:?}; in place: {in_place}; mask: {mask:?}").unwrap();
        match mask {
            Some(mask) => view.assign_where(mask, x)?,
            None => view.assign(x)?,
        }
        Ok(parent)
    }

    /// A chain that still fails, and from which no step and no index can be taken.
    pub fn shrunk(mut self, fails: impl Fn(&Self) -> bool) -> Self {
        while let Some(smaller) = self.smaller().into_iter().find(&fails) {
            self = smaller;
        }
        self
    }

    fn smaller(&self) -> Vec<Self> {
        let mut all = Vec::new();
        let mut add = |change: &dyn Fn(&mut Self)| {
            let mut chain = self.clone();
            change(&mut chain);
            all.push(chain);
        };
        (0..self.steps.len()).for_each(|index| add(&|chain| _ = chain.steps.remove(index)));
        if self.is_assigned {
            add(&|chain| chain.is_assigned = false);
        }
        for axis in (0..self.shape.len()).filter(|&axis| self.shape[axis] > 1) {
            add(&|chain| chain.shape[axis] /= 2);
            add(&|chain| chain.shape[axis] -= 1);
        }
        all
    }
}

impl Step {
    fn apply(&self, engine: &Engine, x: Expr, log: &mut String) -> Expr {
        let rng = &mut Rng::with_seed(self.seed);
        let Some(operation) = self.operation else {
            let Some(&rows @ 1..) = x.shape().unwrap().first() else { return x };
            let slice = Slice::from(rng.usize(..rows)..).step(pick(rng, &[1, 2, -1]));
            writeln!(log, "x = x[{slice:?}]").unwrap();
            return x.slice(&[slice]);
        };
        let elements = |expr: &Expr| expr.shape().unwrap().iter().product::<usize>();
        for attempt in 0..ATTEMPTS {
            let (seed, converts) = (rng.u64(..), attempt >= ATTEMPTS_IN_OWN_TYPE);
            let call = |engine| call(operation, Draw { rng: Rng::with_seed(seed), engine, x: x.clone() }, converts);
            if call(None).is_some_and(|(result, _)| elements(&result) <= MAX_ELEMENTS.max(elements(&x))) {
                let (result, arguments) = call(Some(engine)).expect("real arrays do as well as their stand-ins");
                writeln!(log, "x = {}{arguments:?}, which gives {result:?}", operation.name).unwrap();
                return result;
            }
        }
        x
    }
}

/// The result of one draw and its arguments, unless they are refused.
fn call(operation: &'static Operation, mut draw: Draw, converts: bool) -> Option<(Expr, Vec<Argument<Expr>>)> {
    if converts {
        draw.x = convert(&draw.x, pick(&mut draw.rng, DType::ALL)).into();
    }
    // Few chains have just the channels that an operation on pixels wants.
    if converts && draw.x.shape().unwrap().len() == 3 && draw.rng.bool() {
        draw.x = take(&draw.x, &[0, -1, 0, -1][..draw.rng.usize(2..5)], 2);
        draw.x.shape().ok()?;
    }
    // Raw bits would make nearly every float sum infinite or NaN.
    if matches!(operation.role(), Role::Reduction) && draw.x.dtype().unwrap().is_float() && draw.rng.u8(..4) > 0 {
        draw.x = clamp(&draw.x, -1e4, 1e4);
    }
    let arguments = draw.arguments(operation);
    // The error of an sRGB format is the one result that is not exact.
    let is_srgb = |argument: &Argument<Expr>| matches!(argument, Argument::Name(name) if name.starts_with('s'));
    if operation.name == "pack_error" && arguments.iter().any(is_srgb) {
        return None;
    }
    let mut result = operation.expr(&arguments).ok()?;
    // Each tile of each plane of 16 bits takes a histogram of 256 KiB, so many planes would take gigabytes.
    if operation.name == "clahe" && draw.x.dtype().unwrap().size() == 2 && draw.x.shape().unwrap().len() > 2 {
        return None;
    }
    if operation.takes_mask_and_out() && draw.rng.u8(..10) == 0 {
        result = result.mask(draw.mask(result.shape().unwrap()));
    }
    Some((result, arguments))
}
