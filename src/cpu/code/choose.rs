//! Chooses the work that gives a node.

use super::{
    Work,
    chains::{Linker, Role, add_roles},
    reading::Reading,
};
use crate::{
    cpu::{
        kernels::{
            Kernel, Vectors,
            lanewise::{Lanewise, running_sum, within},
            linear::Linear,
            moves::{fill, gather},
            shuffles::weave,
        },
        lower::dag::{Dag, Node, Op, Value},
        walk::LANES,
    },
    graph::Func,
};

/// What fetching an element on its own costs, as so many bytes of a pass.
const FETCH_COST: usize = 32;

pub(super) struct Choice {
    /// `None` if the node has the very bytes of its one input.
    pub work: Option<Work>,
    pub inputs: Vec<Value>,
    /// Roughly its time for each lane, in the time that a plain pass takes for a byte.
    pub cost: usize,
}

pub(super) fn choose(dag: &mut Dag, roles: &mut Vec<Role>, value: Value, vectors: Vectors) -> Choice {
    let Node { op, args, ty, width, .. } = dag[value].clone();
    let (size, elements) = (ty.size(), width.unwrap_or(0));
    let (mut inputs, mut cost) = (args.to_vec(), size);
    let kernel = |kernel: Kernel| Some(Work::Kernel(kernel));
    let work = match op {
        Op::Constant(bits) => kernel(Box::new(move |out, _, _| fill(out, ty, std::iter::repeat(bits.cast_signed())))),
        Op::Given(number) => Some(Work::Given(number)),
        Op::Table(buffer) => Some(Work::Table(buffer)),
        Op::Load(memory, access, offsets) => {
            let reading = Reading::new(vectors, ty, access.strides[LANES] / size as i64, &offsets);
            cost = if let Reading::Strided(_) = reading { FETCH_COST } else { 2 * size };
            Some(Work::Load { memory, access, reading, leads: false })
        }
        Op::Position(access) => Some(Work::Position(access, ty)),
        Op::Ramp(stride, offsets) if offsets[..] == [0] => {
            kernel(Box::new(move |out, _, _| fill(out, ty, (0..).map(|lane| lane * stride))))
        }
        Op::Ramp(stride, offsets) => kernel(Box::new(move |out, _, _| {
            fill(out, ty, (0..).flat_map(|lane| offsets.iter().map(move |offset| lane * stride + offset)));
        })),
        Op::Feed(number) => Some(Work::Feed(number)),
        Op::Within { limits, chosen } => {
            cost = dag[args[0]].ty.size();
            kernel(within(vectors, [dag[args[0]].ty, ty], limits, chosen))
        }
        Op::Bitcast => None,
        Op::Convert if !ty.is_float() && dag[args[0]].ty.bits() == ty.bits() && !dag[args[0]].ty.is_float() => None,
        Op::Convert | Op::Link(_) => {
            let chain;
            (chain, inputs) = Linker::chain(dag, roles, value);
            cost = chain.work.size() * (2 + chain.links.len()) / 2;
            Some(Work::Paced(chain.kernel(vectors)))
        }
        Op::Lanewise(own) => {
            let fused = select_if(dag, own, &args).or_else(|| of_three(dag, roles, own, &args));
            let own = fused.as_ref().map_or(own, |&(own, _)| own);
            inputs = fused.map_or(inputs, |(_, inputs)| inputs);
            let typed = if let Lanewise::SelectIf(_) = own { inputs[0] } else { inputs[inputs.len() - 1] };
            cost = size.max(dag[typed].ty.size());
            let ty = dag[typed].ty;
            if let Some(width) = width {
                inputs.iter_mut().for_each(|input| *input = dag.spread(*input, dag[*input].ty, width));
                add_roles(dag, roles);
            }
            kernel(own.kernel(vectors, ty))
        }
        Op::Gather { origin, scale } => {
            let each = elements.max(1) / dag[args[1]].width.unwrap_or(1);
            cost = FETCH_COST / each;
            kernel(gather(vectors, each * size, dag[args[1]].ty, origin, scale))
        }
        Op::Pick(channels, every) => {
            let reading = Reading::new(vectors, ty, every as i64, &channels);
            kernel(Box::new(move |out, inputs, _| reading.copy(inputs[0], 0, out)))
        }
        Op::Weave => kernel(weave(vectors, size, args.len())),
        Op::PixelPairs(pairs) => {
            cost = size_of::<i32>();
            Some(Work::Paced(pairs.kernel(vectors)))
        }
        Op::Linear(linear @ Linear::Warp(_)) => {
            cost = FETCH_COST;
            kernel(linear.kernel(vectors))
        }
        Op::Linear(linear) => {
            cost = size_of::<i32>();
            Some(Work::Paced(linear.kernel(vectors)))
        }
        Op::Luma(luma) => {
            cost = size_of::<i32>();
            Some(Work::Paced(luma.kernel(vectors)))
        }
        Op::Spread => {
            let reading = Reading::Uniform(ty);
            kernel(Box::new(move |out, inputs, _| reading.copy(inputs[0], 0, out)))
        }
        Op::RunningSum => Some(Work::RunningSum(running_sum(vectors, dag[args[0]].ty))),
    };
    Choice { work, inputs, cost: cost * elements }
}

/// The operands of the node behind a value, as that value has them.
fn args_of(dag: &Dag, value: Value) -> impl Iterator<Item = Value> {
    dag[value].args.iter().map(move |&arg| dag.moved(arg, value.up, value.right))
}

/// A selection together with its test, if they have elements of one size.
fn select_if(dag: &Dag, own: Lanewise, args: &[Value]) -> Option<(Lanewise, Vec<Value>)> {
    let (Lanewise::Of(Func::Select), Op::Lanewise(Lanewise::Of(func))) = (own, &dag[args[0]].op) else { return None };
    let fits = dag.is_test(args[0]) && dag[dag[args[0]].args[0]].ty.size() == dag[args[1]].ty.size();
    fits.then(|| (Lanewise::SelectIf(*func), args_of(dag, args[0]).chain([args[1], args[2]]).collect()))
}

/// Two extremes of integers as one function of three.
fn of_three(dag: &Dag, roles: &[Role], own: Lanewise, args: &[Value]) -> Option<(Lanewise, Vec<Value>)> {
    let Lanewise::Of(func @ (Func::Min | Func::Max)) = own else { return None };
    let pair = |value: Value, func: Func| {
        let is_one = dag[value].op == Op::Lanewise(Lanewise::Of(func)) && !dag[value].ty.is_float();
        is_one.then(|| args_of(dag, value).collect::<Vec<_>>())
    };
    let extreme = |(inner, other): (Value, Value)| {
        let own = if func == Func::Min { Lanewise::Least } else { Lanewise::Greatest };
        pair(inner, func).filter(|_| roles[inner.node].uses == 1).map(|pair| (own, vec![pair[0], pair[1], other]))
    };
    [(args[0], args[1]), (args[1], args[0])].into_iter().find_map(extreme)
}
