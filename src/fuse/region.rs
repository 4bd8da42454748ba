//! Gathers as much of a graph as fits into one kernel.
//!
//! Views are pushed down to the leaves, where they only change layouts. A concatenation reads
//! every part as if it were as long as the whole, and blends them by ranges of the index. So does
//! a pixel's program with its results. Where the views keep to one index, only that part is taken.

#![deny(clippy::wildcard_enum_match_arm)]

use smallvec::SmallVec;

use super::{
    Filter, Fuser,
    fused::{Fused, Guards},
    nested::Nested,
};
use crate::{
    base::{
        dtype::Ty,
        layout::{Layout, View, count},
    },
    graph::{
        self, Func, Op, Program, TableFunc,
        sampler::{self, MAX_TAPS, Sampler},
    },
};

// Steps are numbered by a u8 and loads by the bits of a u32; later stages add a few of each.
// With the constants, the loads also keep the parameters within `PARAMS_BYTES`.
const MAX_STEPS: usize = 240;
const MAX_LOADS: usize = 26;
const MAX_CONSTANTS: usize = 96;
/// Filters have as many again, and enough for any one of them.
pub(super) const MAX_FILTER_CONSTANTS: usize = 112;
/// Views cost no steps, so this bounds a long run of them.
const MAX_ITEMS: usize = 2 * MAX_STEPS;
/// Steps that may loop in software (divisions and roots), for a kernel that stores its runs.
const MAX_LOOPING_STEPS: usize = 12;
/// A remainder can loop as long as this many of those.
const FMOD_LOOPS: usize = 4;
/// The most sums and products that each get their own code in software. More share a loop.
pub(crate) const MAX_SOFTWARE_COPIES: usize = 3;
/// The iterations of a division in software.
const DIVISION_ITERATIONS: usize = 14;
/// f64 is slow on most GPUs, so a value that needs it is stored if a kernel would use it this often.
const STORED_REPEATS: usize = 16;
/// The most samples and filters of a kernel. Each has code and parameters of its own.
const MAX_SAMPLES: usize = 3;
/// The most parts of a concatenation that one kernel blends.
const MAX_PARTS: usize = 8;
/// The longest constant that travels with a program, as a list. A longer one is read from a buffer.
pub(crate) const MAX_LIST_BYTES: usize = 128;

/// One thing between a node and the kernel's result.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Link<'a> {
    /// A view of the numbered node.
    View(&'a View, usize),
    Broadcast(&'a [usize]),
    /// A part of a concatenation, stretched to the whole: index `i` reads `start + i * step`.
    Stretch {
        axis: usize,
        start: i64,
        step: i64,
        len: usize,
    },
    /// Needed only where the numbered mask is set, or only where it is clear.
    Guard(usize, bool),
}

/// The links between a node and the result, named by the one nearest the node. `None` at the result.
type Context = Option<usize>;

/// A node in one context. A node that is used through two different views is two items,
/// unless they come to the same.
#[derive(Debug)]
pub(crate) struct Item {
    pub node: usize,
    pub context: Context,
    pub inputs: SmallVec<[usize; 3]>,
    /// Its first mask, if it blends its inputs.
    pub masks: usize,
    /// Of a pixel's program: the one channel that is wanted, if the context keeps to one.
    pub channel: Option<usize>,
    visited: bool,
    /// Computed in this kernel, rather than loaded.
    pub inlined: bool,
    /// The step of the fused program that has its value.
    pub step: u8,
}

/// A load that chooses between inputs. Masks take the first load numbers, in order.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Mask {
    Range { item: usize, axis: usize, low: usize, high: usize, is_choice: bool },
    Flag { item: usize, entry: usize },
}

#[derive(Debug, Clone, Copy, Default)]
struct Cost {
    steps: usize,
    constants: usize,
    looping: usize,
    /// Sums and products of floats, each of which may be an iteration of a shared loop.
    fmas: usize,
    samples: usize,
    /// The taps of all samples, and the bindings of their sources and tables.
    taps: usize,
    sample_bindings: usize,
    /// The loads of filters' results.
    filtered: usize,
    filter_constants: usize,
}

/// How long the loops within a kernel's steps may be.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Loops {
    /// For invocations that take few turns, or on a driver with no limit.
    Long,
    /// As long as one division's: for many turns, on a driver that limits an invocation's iterations.
    Short,
}

impl Cost {
    fn has_loops_within(&self, loops: Loops) -> bool {
        match loops {
            Loops::Long => self.looping <= MAX_LOOPING_STEPS,
            Loops::Short => {
                let shared = if self.fmas > MAX_SOFTWARE_COPIES { self.fmas } else { 0 };
                self.looping * DIVISION_ITERATIONS + shared <= DIVISION_ITERATIONS
            }
        }
    }

    fn add(&mut self, program: &Program) {
        self.constants += program.constants.len();
        for step in program.steps.iter().filter(|step| !matches!(step.func, Func::Input(_))) {
            self.steps += 1;
            self.looping += usize::from(step.iterates());
            self.looping += if step.func == Func::Fmod { FMOD_LOOPS } else { 0 };
            self.fmas += usize::from(step.fits_fma());
        }
    }
}

/// The part of the graph chosen for a kernel.
#[derive(Debug, Default)]
pub(crate) struct Region<'a> {
    pub links: SmallVec<[(Context, Link<'a>); 4]>,
    pub items: SmallVec<[Item; 6]>,
    pub masks: Vec<Mask>,
    /// The nodes that are read as tables, each with its function.
    pub tables: Vec<(TableFunc, usize)>,
    cost: Cost,
}

impl<'a> Region<'a> {
    fn link(&mut self, outer: Context, link: Link<'a>) -> Context {
        let known = self.links.iter().position(|known| *known == (outer, link));
        known.or_else(|| {
            self.links.push((outer, link));
            Some(self.links.len() - 1)
        })
    }

    /// The item of a node that has this shape.
    fn item(&mut self, node: usize, shape: &[usize], context: Context) -> usize {
        let reads = |context| self.resolve(Layout::contiguous(shape), context).ok();
        let is_same = |other: Context| {
            other == context
                || reads(other)
                    .zip(reads(context))
                    .is_some_and(|(a, b)| a.guards == b.guards && a.layout.coincides(&b.layout))
        };
        let known = self.items.iter().position(|item| item.node == node && is_same(item.context));
        known.unwrap_or_else(|| {
            let inputs = SmallVec::new();
            self.items.push(Item {
                node,
                context,
                inputs,
                masks: 0,
                channel: None,
                visited: false,
                inlined: false,
                step: 0,
            });
            self.items.len() - 1
        })
    }

    /// The index that an axis of a shape has throughout the kernel, if there is one.
    fn fixed_index(&self, shape: &[usize], axis: usize, context: Context) -> Option<usize> {
        let layout = self.resolve(Layout::of_axis(shape, axis), context).ok()?.layout;
        layout.is_uniform().then(|| layout.offset.clamp(0, shape[axis] as i64 - 1) as usize)
    }

    pub fn sample_bindings(&self) -> usize {
        self.cost.sample_bindings
    }

    pub fn leaves(&self) -> impl Iterator<Item = &Item> {
        self.items.iter().filter(|item| !item.inlined)
    }

    /// An order that depends on the region alone, not on how the graph was numbered.
    pub fn list_inputs_first(&self, index: usize, order: &mut SmallVec<[usize; 8]>) {
        if !order.contains(&index) {
            let item = &self.items[index];
            item.inputs.iter().filter(|_| item.inlined).for_each(|&input| self.list_inputs_first(input, order));
            order.push(index);
        }
    }

    /// Carries a layout out to the kernel's shape. Fails with the node whose reshape stands in the way.
    pub fn resolve(&self, mut layout: Layout, mut context: Context) -> Result<Resolved, usize> {
        let (mut guards, mut nested) = (Guards::default(), None::<(Nested, usize)>);
        while let Some((outer, link)) = context.map(|index| self.links[index]) {
            context = outer;
            let view = match link {
                Link::View(view, _) => view,
                Link::Broadcast(shape) => &View::Broadcast(shape.into()),
                Link::Stretch { axis, start, step, len } => &View::Slice { axis, start, step, len },
                Link::Guard(mask, is_set) => {
                    *if is_set { &mut guards.set } else { &mut guards.clear } |= 1 << mask;
                    continue;
                }
            };
            if nested.is_none() && !layout.apply(view) {
                let Link::View(_, node) = link else { unreachable!("only a reshape can fail") };
                nested = Some((Nested::new(&layout), node));
            }
            if let Some((nested, node)) = &mut nested {
                nested.apply(view).ok_or(*node)?;
            }
        }
        let reshaped = nested.as_ref().map(|&(_, node)| node);
        Ok(Resolved { layout: nested.map_or(layout, |(nested, _)| nested.fine()), guards, reshaped })
    }
}

/// A layout as a kernel sees it.
pub(crate) struct Resolved {
    /// Over the kernel's shape or, after a reshape that is no view, over a finer one.
    pub layout: Layout,
    pub guards: Guards,
    /// The node of the first such reshape.
    pub reshaped: Option<usize>,
}

#[derive(Debug, Clone, Copy)]
struct Budget {
    /// Read-only bindings.
    bindings: usize,
    loops: Loops,
    /// Whether the kernel stores the first node. It then computes that even if it has a temporary,
    /// and may take samples.
    computes_root: bool,
    /// Whether it may walk a finer shape than that node's.
    may_refine: bool,
}

impl<'a> Fuser<'a> {
    /// The kernel that computes a node, unless the node needs another family or more bindings.
    pub fn fuse_root(&mut self, node: usize) -> Option<Fused> {
        let budget = Budget { computes_root: true, may_refine: true, ..self.budget(Loops::Long) };
        let leaf = matches!(self.nodes[node].op, Op::Constant(_) | Op::Position(_)) || self.in_memory(node).is_some();
        self.fuse(node, budget, |region| leaf || region.items[0].inlined)
    }

    /// Likewise for a node that is no leaf, and in its own shape.
    pub(super) fn fuse_unrefined_root(&mut self, node: usize) -> Option<Fused> {
        self.fuse(node, Budget { computes_root: true, ..self.budget(Loops::Long) }, |region| region.items[0].inlined)
    }

    /// Like [`Self::fuse_operand`], for a sample's image, which may have a finer shape.
    pub(super) fn fuse_source(&mut self, node: usize) -> Fused {
        self.fuse_within(node, Budget { may_refine: true, ..self.budget(Loops::Long) })
    }

    fn budget(&self, loops: Loops) -> Budget {
        Budget { bindings: self.capacity.sources, loops, computes_root: false, may_refine: false }
    }

    /// A node's value for a kernel that goes on to use it: computed if it fits, else loaded.
    pub fn fuse_operand(&mut self, node: usize, loops: Loops) -> Fused {
        self.fuse_within(node, self.budget(loops))
    }

    /// Like [`Self::fuse_operand`], leaving a binding free.
    pub fn fuse_operand_beside_table(&mut self, node: usize, loops: Loops) -> Fused {
        self.fuse_within(node, Budget { bindings: self.capacity.sources - 1, ..self.budget(loops) })
    }

    fn fuse_within(&mut self, node: usize, budget: Budget) -> Fused {
        self.fuse(node, budget, |_| true).expect("every region is accepted")
    }

    fn fuse(&mut self, node: usize, budget: Budget, accept: impl Fn(&Region) -> bool) -> Option<Fused> {
        loop {
            // The first try ignores the limit on bindings. A leaf counts as a binding until it is
            // inlined, so a region can exceed the limit while it grows, and still fit in the end.
            let mut region = Region::default();
            self.grow(&mut region, node, budget, false);
            if self.bindings(&region) > budget.bindings {
                region = Region::default();
                self.grow(&mut region, node, budget, true);
            }
            if !accept(&region) {
                return None;
            }
            match self.emit(&mut region, budget.may_refine) {
                Ok(fused) => return Some(fused),
                Err(reshaped) => drop(self.temporary(reshaped)),
            }
        }
    }

    /// Whether a node can be computed lane by lane inside another's kernel.
    pub fn fusable(&self, index: usize) -> bool {
        let node = &self.nodes[index];
        match node.op {
            Op::Map(_) | Op::Pixel(_) | Op::Custom(_) | Op::View(_) | Op::Choose(_) => true,
            Op::Concat(_) => node.inputs.len() <= MAX_PARTS,
            Op::Lookup(_) => self.reaches(node.inputs[0]),
            Op::Sample(_) | Op::Filter(_) => self.source(index).is_some() && self.reaches_tables(index),
            Op::Array(_)
            | Op::Constant(_)
            | Op::Position(_)
            | Op::Reinterpret
            | Op::Reduce(..)
            | Op::Count
            | Op::Scan(_)
            | Op::Objects(_) => false,
        }
    }

    /// Whether a kernel would repeat a node's work in f64 many times over, as for a mean beside an image.
    fn is_better_stored(&self, index: usize, root: usize) -> bool {
        let node = &self.nodes[index];
        count(node.shape) * STORED_REPEATS <= count(self.nodes[root].shape)
            && matches!(node.op, Op::Map(program) if program.steps.iter().any(|step| step.ty == Ty::F64))
    }

    /// Inlines nodes from the result backwards, so that a shared node comes after all its users.
    fn grow(&self, region: &mut Region<'a>, root: usize, budget: Budget, watch_bindings: bool) {
        region.item(root, self.nodes[root].shape, None);
        let unvisited = |region: &Region| {
            (0..region.items.len()).filter(|&i| !region.items[i].visited).max_by_key(|&i| region.items[i].node)
        };
        while let Some(index) = unvisited(region) {
            region.items[index].visited = true;
            let node = region.items[index].node;
            let stored = self.temporaries[node].is_some() && !(index == 0 && budget.computes_root);
            if stored || !self.fusable(node) || self.is_better_stored(node, root) {
                continue;
            }
            let (items, masks, tables) = (region.items.len(), region.masks.len(), region.tables.len());
            let cost = region.cost;
            self.inline(region, index);
            let loads = region.leaves().count() + region.masks.len() + region.tables.len() + region.cost.filtered;
            let fits = loads <= MAX_LOADS
                && region.cost.steps + loads <= MAX_STEPS
                && region.cost.constants + loads <= MAX_CONSTANTS
                && region.cost.filter_constants <= MAX_FILTER_CONSTANTS
                && region.cost.has_loops_within(budget.loops)
                && region.items.len() <= MAX_ITEMS
                && region.cost.samples <= if budget.computes_root { MAX_SAMPLES } else { 0 }
                && region.cost.taps <= MAX_TAPS
                && (!watch_bindings || self.bindings(region) <= budget.bindings);
            if !fits {
                region.items.truncate(items);
                region.masks.truncate(masks);
                region.tables.truncate(tables);
                region.cost = cost;
                region.items[index].inlined = false;
            }
        }
    }

    fn inline(&self, region: &mut Region<'a>, index: usize) {
        let nodes = self.nodes;
        let (node, context) = (&nodes[region.items[index].node], region.items[index].context);
        let first_mask = region.masks.len();
        let mut inputs = SmallVec::new();
        let item = |region: &mut Region, input: usize, context| region.item(input, nodes[input].shape, context);
        match node.op {
            Op::View(view) => {
                let context = region.link(context, Link::View(view, node.inputs[0]));
                inputs.push(item(region, node.inputs[0], context));
            }
            &Op::Lookup(func) => {
                if !region.tables.contains(&(func, node.inputs[0])) {
                    region.tables.push((func, node.inputs[0]));
                }
                region.cost.steps += node.inputs.len();
                inputs.push(item(region, node.inputs[1], context));
            }
            &Op::Choose(entry) => {
                region.cost.steps += node.inputs.len();
                region.masks.push(Mask::Flag { item: index, entry });
                for (input, set) in [(1, true), (2, false)] {
                    let context = region.link(context, Link::Guard(first_mask, set));
                    inputs.push(item(region, node.inputs[input], context));
                }
            }
            Op::Concat(axis) => {
                region.cost.steps += node.inputs.len();
                inputs = self.inline_parts(region, index, *axis);
            }
            Op::Map(program) => {
                region.cost.add(program);
                inputs = self.inline_broadcasts(region, index, &node.inputs);
            }
            Op::Pixel(pixel) => {
                inputs = self.inline_channels(region, index, &pixel.reads, |cost| cost.add(&pixel.program));
            }
            Op::Sample(sampler) => inputs = self.inline_sample(region, index, sampler),
            Op::Filter(rule) => self.inline_filter(region, index, rule),
            Op::Custom(_) => {
                region.cost.steps += node.inputs.len();
                inputs = self.inline_broadcasts(region, index, &node.inputs);
            }
            Op::Array(_)
            | Op::Constant(_)
            | Op::Position(_)
            | Op::Reinterpret
            | Op::Reduce(..)
            | Op::Count
            | Op::Scan(_)
            | Op::Objects(_) => {
                unreachable!("{:?} is not fusable", node.op)
            }
        }
        let item = &mut region.items[index];
        (item.inputs, item.masks, item.inlined) = (inputs, first_mask, true);
    }

    /// The items of some inputs of an element-wise node, each broadcast to the node's shape.
    fn inline_broadcasts(&self, region: &mut Region<'a>, item: usize, inputs: &[usize]) -> SmallVec<[usize; 3]> {
        let (node, context) = (&self.nodes[region.items[item].node], region.items[item].context);
        let input_item = |&input: &usize| {
            let same = self.nodes[input].shape == node.shape;
            let context = if same { context } else { region.link(context, Link::Broadcast(node.shape)) };
            region.item(input, self.nodes[input].shape, context)
        };
        inputs.iter().map(input_item).collect()
    }

    /// The items of a sample's inputs after its tables. The last has one for each channel of a group.
    fn inline_sample(&self, region: &mut Region<'a>, item: usize, sampler: &Sampler) -> SmallVec<[usize; 3]> {
        let index = region.items[item].node;
        let (node, source) = (&self.nodes[index], self.source(index).expect("a fusable sample has a source"));
        let group = sampler::group_of(node.shape[3]);
        let add_cost = |cost: &mut Cost| {
            cost.steps += 2 + group;
            cost.constants += source.constants(sampler);
            cost.samples += 1;
            cost.taps += sampler.taps();
            cost.sample_bindings += source.bindings() + sampler.axes.iter().filter(|taps| taps.has_table()).count();
        };
        if group == 1 {
            add_cost(&mut region.cost);
            return self.inline_broadcasts(region, item, &node.inputs[sampler::IMAGE..]);
        }
        let extras = self.nodes[node.inputs[sampler::EXTRA]].shape[3];
        let places = (sampler::IMAGE..sampler::EXTRA).map(|input| (input, 0));
        let reads: Vec<_> = places.chain((0..group).map(|channel| (sampler::EXTRA, channel % extras))).collect();
        self.inline_channels(region, item, &reads, add_cost)
    }

    /// A filter has no inputs among the items. All its loads share its cost.
    fn inline_filter(&self, region: &mut Region<'a>, item: usize, rule: &graph::filter::Filter) {
        let (node, cost) = (region.items[item].node, &mut region.cost);
        cost.filtered += 1;
        if !region.items.iter().any(|other| other.inlined && other.node == node) {
            let source = self.source(node).expect("a fusable filter has a source");
            cost.samples += 1;
            cost.filter_constants += Filter::constants(rule, source);
            cost.sample_bindings += source.bindings() + 1 + usize::from(rule.has_entries());
        }
    }

    /// The items of the channels that a pixel's program reads, each the same along the last axis.
    fn inline_channels(
        &self,
        region: &mut Region<'a>,
        item: usize,
        reads: &[(usize, usize)],
        add_cost: impl Fn(&mut Cost),
    ) -> SmallVec<[usize; 3]> {
        let (index, context) = (region.items[item].node, region.items[item].context);
        let (node, len) = (&self.nodes[index], self.nodes[index].shape[self.nodes[index].shape.len() - 1]);
        let whole = region.link(context, Link::Broadcast(node.shape));
        let channel_item = |&(input, channel): &(usize, usize)| {
            let (input, shape) = (node.inputs[input], self.nodes[node.inputs[input]].shape);
            let context =
                region.link(whole, Link::Stretch { axis: shape.len() - 1, start: channel as i64, step: 0, len });
            region.item(input, shape, context)
        };
        let inputs: SmallVec<[usize; 3]> = reads.iter().map(channel_item).collect();
        // Items that want different channels of the same pixels share the steps.
        if !region.items.iter().any(|other| other.inlined && other.node == index && other.inputs == inputs) {
            add_cost(&mut region.cost);
        }
        let axis = node.shape.len() - 1;
        region.items[item].channel = region.fixed_index(node.shape, axis, context);
        if region.items[item].channel.is_none() {
            region.cost.steps += len;
            region.masks.extend((1..len).map(|high| Mask::Range { item, axis, low: high - 1, high, is_choice: true }));
        }
        inputs
    }

    /// Gives every part but the last a range; the last is what remains.
    fn inline_parts(&self, region: &mut Region<'a>, item: usize, axis: usize) -> SmallVec<[usize; 3]> {
        let (node, context) = (&self.nodes[region.items[item].node], region.items[item].context);
        let len = node.shape[axis];
        let mut parts: SmallVec<[_; MAX_PARTS]> = SmallVec::new();
        for &part in &node.inputs {
            let low = parts.last().map_or(0, |&(_, _, high)| high);
            parts.push((part, low, low + self.nodes[part].shape[axis]));
        }
        if let Some(index) = region.fixed_index(node.shape, axis, context) {
            parts.retain(|&mut (_, low, high)| (low..high).contains(&index));
        }
        // Fills go last, so that shifts in both directions share a pipeline.
        parts.sort_by_key(|&(part, ..)| {
            matches!(self.nodes[part].inputs[..], [input] if matches!(self.nodes[input].op, Op::Constant(_)))
        });
        // The last part takes all that remains, so an earlier fill of the same number needs no range.
        let number_of = |part: usize| match self.nodes[part].inputs[..] {
            [input]
                if self.nodes[input].shape.is_empty()
                    && matches!((self.nodes[part].op, self.nodes[input].op), (Op::View(_), Op::Constant(_))) =>
            {
                Some(input)
            }
            _ => None,
        };
        let is_by_index = node.inputs.len() == len;
        while let [.., (earlier, ..), (last, ..)] = parts[..]
            && parts.len() > 2
            && number_of(last).is_some_and(|number| number_of(earlier) == Some(number))
        {
            parts.pop();
        }
        // Parts of one index each are broadcast along the axis, which lets channels share a source.
        let step = if is_by_index { 0 } else { 1 };
        let mut elsewhere = context;
        let mut inputs = SmallVec::new();
        for (number, &(part, low, high)) in parts.iter().enumerate() {
            let mut guarded = elsewhere;
            if number + 1 < parts.len() {
                guarded = region.link(context, Link::Guard(region.masks.len(), true));
                elsewhere = region.link(elsewhere, Link::Guard(region.masks.len(), false));
                region.masks.push(Mask::Range { item, axis, low, high, is_choice: is_by_index });
            }
            let stretched = region.link(guarded, Link::Stretch { axis, start: -step * low as i64, step, len });
            inputs.push(region.item(part, self.nodes[part].shape, stretched));
        }
        inputs
    }
}
