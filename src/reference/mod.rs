//! The reference: evaluates a graph node by node, with the obvious algorithm.
//!
//! It shares no planning with `fuse` and no arithmetic with `shaders/`, so that it can catch
//! their faults. Every node becomes a packed array.

mod element;
mod filter;
mod objects;
mod sample;

use crate::{
    base::{
        dtype::{Ty, read_bits},
        error::{Result, error},
        layout::{Layout, Shape, count, with_extent},
        memory::{allocate, copy_of, packed},
    },
    graph::{Fold, Func, MAX_ARITY, Node, Op, PixelProgram, Program, SUM_RADIX, TableFunc},
};

/// The packed elements of the last node. `read` packs elements of a numbered buffer.
pub(crate) fn evaluate(nodes: &[Node], read: impl Fn(usize, Ty, &Layout) -> Result<Vec<u8>>) -> Result<Vec<u8>> {
    let mut last_use = vec![0; nodes.len()];
    for (index, node) in nodes.iter().enumerate() {
        node.inputs.iter().for_each(|&input| last_use[input] = index);
    }
    let mut values: Vec<Vec<u8>> = Vec::with_capacity(nodes.len());
    for (index, node) in nodes.iter().enumerate() {
        let of_node = |&input: &usize| Packed { ty: nodes[input].ty, shape: nodes[input].shape, bytes: &values[input] };
        let inputs: Vec<_> = node.inputs.iter().map(of_node).collect();
        values.push(compute(node, &inputs, &read)?);
        for &input in node.inputs.iter().filter(|&&input| last_use[input] == index) {
            values[input] = Vec::new();
        }
    }
    Ok(values.pop().unwrap_or_default())
}

#[derive(Clone, Copy)]
struct Packed<'a> {
    ty: Ty,
    shape: &'a [usize],
    bytes: &'a [u8],
}

impl Packed<'_> {
    fn get(&self, position: usize) -> u64 {
        read_bits(&self.bytes[position * self.ty.size()..][..self.ty.size()])
    }

    fn elements(&self) -> impl Iterator<Item = u64> {
        self.bytes.chunks_exact(self.ty.size()).map(read_bits)
    }
}

fn compute(node: &Node, inputs: &[Packed], read: impl Fn(usize, Ty, &Layout) -> Result<Vec<u8>>) -> Result<Vec<u8>> {
    let (ty, len) = (node.ty, count(node.shape));
    match node.op {
        Op::Array(layout) => read(node.buffer, ty, layout),
        Op::Constant(bytes) => copy_of(bytes),
        Op::Position(layout) => pack(ty, len, positions(layout).map(|position| position as u64 & ty.all_bits())),
        Op::Map(program) => map(node, program, inputs),
        Op::Pixel(pixel) => map_pixels(node, pixel, inputs),
        Op::Custom(_) => {
            Err(error!(Argument, "apply", "a WGSL function needs a GPU engine, and this one runs on the CPU"))
        }
        Op::View(view) => {
            let mut layout = Layout::contiguous(inputs[0].shape);
            let viewed = layout.apply(view);
            debug_assert!(viewed, "a packed array takes any reshape");
            gather(inputs[0].bytes, ty, &layout)
        }
        Op::Concat(axis) => {
            let mut out = allocate(len.saturating_mul(ty.size()))?;
            let mut start = 0;
            for part in inputs {
                let mut layout = Layout::contiguous(node.shape);
                layout.slice(*axis, start, 1, part.shape[*axis]);
                scatter(&mut out, ty, &layout, part.bytes);
                start += part.shape[*axis] as i64;
            }
            Ok(out)
        }
        Op::Choose(flag) => copy_of(inputs[if inputs[0].get(*flag) != 0 { 1 } else { 2 }].bytes),
        Op::Lookup(TableFunc::Entry) => {
            pack(ty, len, inputs[1].elements().map(|position| inputs[0].get(position as usize)))
        }
        Op::Lookup(TableFunc::SrgbCode) => pack(ty, len, inputs[1].elements().map(element::srgb_code)),
        Op::Sample(sampler) => sample::sample(node, sampler, inputs),
        Op::Filter(filter) => filter::filter(node, filter, inputs),
        Op::Reinterpret => copy_of(inputs[0].bytes),
        Op::Reduce(fold, axes) => reduce(*fold, axes, inputs[0], ty, len),
        Op::Count => {
            let mut counts = allocate::<u32>(len)?;
            for position in inputs[0].elements().filter(|&position| position < len as u64) {
                counts[position as usize] += 1;
            }
            pack(ty, len, counts.into_iter().map(u64::from))
        }
        Op::Scan(axis) => scan(*axis, inputs[0]),
        Op::Objects(step) => objects::objects(node, *step, inputs[0]),
    }
}

fn map(node: &Node, program: &Program, inputs: &[Packed]) -> Result<Vec<u8>> {
    let operands = inputs.iter().map(|&input| (input, Layout::contiguous(input.shape)));
    run(program, &[program.result()], node.shape, operands)
}

fn map_pixels(node: &Node, pixel: &PixelProgram, inputs: &[Packed]) -> Result<Vec<u8>> {
    let channel = |&(input, channel): &(usize, usize)| {
        let mut layout = Layout::contiguous(inputs[input].shape);
        layout.slice(layout.shape.len() - 1, channel as i64, 1, 1);
        (inputs[input], layout)
    };
    let pixels = with_extent(node.shape, node.shape.len() - 1, 1);
    run(&pixel.program, &pixel.results, &pixels, pixel.reads.iter().map(channel))
}

/// Runs a program at each index of a shape, to which its operands broadcast, and packs these steps of each run.
fn run<'a>(
    program: &Program,
    results: &[u8],
    shape: &[usize],
    operands: impl Iterator<Item = (Packed<'a>, Layout)>,
) -> Result<Vec<u8>> {
    let walk = |(input, mut layout): (Packed<'a>, Layout)| {
        layout.broadcast(shape);
        positions(&layout).map(move |position| input.get(position))
    };
    let mut walks: Vec<_> = operands.map(walk).collect();
    let ty = program.ty(results[0]);
    let (mut values, mut args) = (vec![(ty, 0); program.steps.len()], [(ty, 0); MAX_ARITY]);
    let element = |number: usize| {
        let channel = number % results.len();
        for (index, step) in program.steps.iter().enumerate().filter(|_| channel == 0) {
            let bits = match step.func {
                Func::Input(input) => walks[usize::from(input)].next().unwrap_or_default(),
                Func::Const(constant) => program.constants[usize::from(constant)],
                func => {
                    args.iter_mut().zip(step.args()).for_each(|(value, &arg)| *value = values[usize::from(arg)]);
                    element::apply(func, step.ty, &args)
                }
            };
            values[index] = (step.ty, bits);
            debug_assert!(
                !step.is_tame || element::is_tame(&args[..step.args().len()], values[index]),
                "{step:?} is not tame on {args:x?}"
            );
        }
        values[usize::from(results[channel])].1
    };
    let len = count(shape) * results.len();
    pack(ty, len, (0..len).map(element))
}

fn scan(axis: usize, input: Packed) -> Result<Vec<u8>> {
    let (ty, len, inner) = (input.ty, input.shape[axis], count(&input.shape[axis + 1..]));
    let (add, neutral) = if ty.is_float() { (Func::Add, ty.encode(-0.0)) } else { (Func::WrappingAdd, 0) };
    let mut totals = allocate::<u64>(inner)?;
    let sum = |(position, term): (usize, u64)| {
        let (total, mut args) = (&mut totals[position % inner], [(ty, term); MAX_ARITY]);
        args[0].1 = if position / inner % len == 0 { neutral } else { *total };
        *total = element::apply(add, ty, &args);
        *total
    };
    pack(ty, count(input.shape), input.elements().enumerate().map(sum))
}

fn reduce(fold: Fold, axes: &[usize], input: Packed, ty: Ty, len: usize) -> Result<Vec<u8>> {
    let kept = (0..input.shape.len()).filter(|axis| !axes.contains(axis));
    let mut layout = Layout::contiguous(input.shape);
    layout.permute(&kept.chain(axes.iter().copied()).collect::<Shape>());
    let terms_each = layout.count() / len.max(1);
    let mut walk = positions(&layout);
    let result = || {
        let terms = walk.by_ref().take(terms_each).map(|position| input.get(position));
        if input.ty.is_float() {
            return element::rounded(ty, tree_sum(&mut terms.map(|bits| input.ty.decode(bits)), terms_each));
        }
        let terms = terms.map(|bits| input.ty.decode_int(bits));
        let value = match fold {
            Fold::Sum => terms.fold(0, i64::wrapping_add),
            Fold::Min => terms.fold(i64::MAX, i64::min),
            Fold::Max => terms.fold(i64::MIN, i64::max),
        };
        value as u64
    };
    pack(ty, len, std::iter::repeat_with(result))
}

/// The sum of the next `len` terms. Each level of the tree adds up to [`SUM_RADIX`] subtrees.
fn tree_sum(terms: &mut impl Iterator<Item = f64>, len: usize) -> f64 {
    if len <= SUM_RADIX {
        return terms.take(len).fold(0.0, |sum, term| sum + term);
    }
    let subtree = SUM_RADIX.pow((len - 1).ilog(SUM_RADIX));
    (0..len).step_by(subtree).fold(0.0, |sum, start| sum + tree_sum(terms, subtree.min(len - start)))
}

fn pack(ty: Ty, len: usize, elements: impl Iterator<Item = u64>) -> Result<Vec<u8>> {
    packed(ty.size(), len, elements)
}

/// The position of every index, in C order.
fn positions(layout: &Layout) -> impl Iterator<Item = usize> + use<> {
    let mut axes: Vec<_> = layout.long_axes().rev().map(|(extent, stride)| (0, extent, stride)).collect();
    let mut next = layout.offset;
    (0..layout.count()).map(move |_| {
        let position = next as usize;
        for (index, extent, stride) in &mut axes {
            *index += 1;
            next += *stride;
            if index < extent {
                break;
            }
            *index = 0;
            next -= *extent * *stride;
        }
        position
    })
}

/// Packs the elements that a layout selects.
pub(crate) fn gather(buffer: &[u8], ty: Ty, layout: &Layout) -> Result<Vec<u8>> {
    let size = ty.size();
    let mut out = allocate(layout.count().saturating_mul(size))?;
    for (slot, position) in out.chunks_exact_mut(size).zip(positions(layout)) {
        slot.copy_from_slice(&buffer[position * size..][..size]);
    }
    Ok(out)
}

/// Writes packed elements to the places that a layout selects.
pub(crate) fn scatter(buffer: &mut [u8], ty: Ty, layout: &Layout, elements: &[u8]) {
    let size = ty.size();
    for (element, position) in elements.chunks_exact(size).zip(positions(layout)) {
        buffer[position * size..][..size].copy_from_slice(element);
    }
}
