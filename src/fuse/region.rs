//! Gathers as much of a graph as fits into one kernel.
//!
//! Views are pushed down to the leaves, where they only change layouts. A concatenation reads
//! every part as if it were as long as the whole, and blends them by ranges of the index.

#![deny(clippy::wildcard_enum_match_arm)]

use smallvec::SmallVec;

use super::{
    Fuser,
    fused::{Fused, Guards},
};
use crate::{
    base::layout::{Layout, View, count},
    graph::{Func, Op, Program, TableFunc},
};

// Steps are numbered by a u8 and loads by the bits of a u32; later stages add a few of each.
// With the constants, the loads also keep the parameters within `PARAMS_BYTES`.
const MAX_STEPS: usize = 240;
const MAX_LOADS: usize = 26;
const MAX_CONSTANTS: usize = 96;
/// Views cost no steps, so this bounds a long run of them.
const MAX_ITEMS: usize = 2 * MAX_STEPS;
/// Steps that may loop in software (divisions and roots), for a kernel that stores its runs.
pub(crate) const MAX_LOOPING_STEPS: usize = 12;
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

/// A node in one context. A node that is used through two different views is two items.
#[derive(Debug)]
pub(crate) struct Item {
    pub node: usize,
    pub context: Context,
    pub inputs: SmallVec<[usize; 3]>,
    /// Its first mask, if it blends its inputs.
    pub masks: usize,
    visited: bool,
    /// Computed in this kernel, rather than loaded.
    pub inlined: bool,
    /// The step of the fused program that has its value.
    pub step: u8,
}

/// A load that chooses between inputs. Masks take the first load numbers, in order.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Mask {
    Range { item: usize, axis: usize, low: usize, high: usize },
    Flag { item: usize, entry: usize },
}

#[derive(Debug, Clone, Copy, Default)]
struct Cost {
    steps: usize,
    constants: usize,
    looping: usize,
}

impl Cost {
    fn add(&mut self, program: &Program) {
        self.constants += program.constants.len();
        for step in program.steps.iter().filter(|step| !matches!(step.func, Func::Input(_))) {
            self.steps += 1;
            self.looping += usize::from(matches!(step.func, Func::Divide | Func::DivideSmall | Func::Sqrt));
        }
    }
}

/// The memory that a load reads.
#[derive(PartialEq)]
enum Memory {
    /// One of the caller's buffers.
    Buffer(usize),
    /// The temporary that this node has, or will get.
    Temporary(usize),
}

/// The part of the graph chosen for a kernel.
#[derive(Debug, Default)]
pub(crate) struct Region<'a> {
    pub links: SmallVec<[(Context, Link<'a>); 4]>,
    pub items: SmallVec<[Item; 6]>,
    pub masks: Vec<Mask>,
    /// The nodes that are read as tables, each with its function.
    tables: Vec<(TableFunc, usize)>,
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

    fn item(&mut self, node: usize, context: Context) -> usize {
        let known = self.items.iter().position(|item| (item.node, item.context) == (node, context));
        known.unwrap_or_else(|| {
            let inputs = SmallVec::new();
            self.items.push(Item { node, context, inputs, masks: 0, visited: false, inlined: false, step: 0 });
            self.items.len() - 1
        })
    }

    fn leaves(&self) -> impl Iterator<Item = &Item> {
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

    /// Carries a layout out to the kernel's shape. Fails with the node whose reshape is no view.
    pub fn resolve(&self, mut layout: Layout, mut context: Context) -> Result<(Layout, Guards), usize> {
        let mut guards = Guards::default();
        while let Some((outer, link)) = context.map(|index| self.links[index]) {
            match link {
                Link::View(view, node) => layout.apply(view).then_some(()).ok_or(node)?,
                Link::Broadcast(shape) => layout.broadcast(shape),
                Link::Stretch { axis, start, step, len } => layout.slice(axis, start, step, len),
                Link::Guard(mask, true) => guards.set |= 1 << mask,
                Link::Guard(mask, false) => guards.clear |= 1 << mask,
            }
            context = outer;
        }
        Ok((layout, guards))
    }
}

#[derive(Debug, Clone, Copy)]
struct Budget {
    /// Read-only bindings.
    bindings: usize,
    looping: usize,
    /// Whether the first node is computed here even if it has a temporary.
    computes_root: bool,
}

impl<'a> Fuser<'a> {
    /// The kernel that computes a node, unless the node needs another family or more bindings.
    pub fn fuse_root(&mut self, node: usize) -> Option<Fused> {
        let budget = Budget { bindings: self.capacity.sources, looping: MAX_LOOPING_STEPS, computes_root: true };
        let leaf = matches!(self.nodes[node].op, Op::Constant(_) | Op::Position(_)) || self.in_memory(node).is_some();
        self.fuse(node, budget, |region| leaf || region.items[0].inlined)
    }

    /// A node's value for a kernel that goes on to use it: computed if it fits, else loaded.
    pub fn fuse_operand(&mut self, node: usize, looping: usize) -> Fused {
        self.fuse_within(node, Budget { bindings: self.capacity.sources, looping, computes_root: false })
    }

    /// Like [`Self::fuse_operand`], leaving a binding free.
    pub fn fuse_operand_beside_table(&mut self, node: usize) -> Fused {
        let bindings = self.capacity.sources - 1;
        self.fuse_within(node, Budget { bindings, looping: MAX_LOOPING_STEPS, computes_root: false })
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
            match self.emit(&mut region) {
                Ok(fused) => return Some(fused),
                Err(reshaped) => drop(self.temporary(reshaped)),
            }
        }
    }

    /// Whether a node can be computed lane by lane inside another's kernel.
    pub fn fusable(&self, index: usize) -> bool {
        let node = &self.nodes[index];
        match node.op {
            Op::Map(_) | Op::Custom(_) | Op::View(_) | Op::Choose(_) => true,
            Op::Concat(_) => node.inputs.len() <= MAX_PARTS,
            Op::Lookup(_) => {
                let table = &self.nodes[node.inputs[0]];
                count(table.shape) <= self.window(table.ty)
            }
            Op::Array(_) | Op::Constant(_) | Op::Position(_) | Op::Reinterpret | Op::Reduce(..) | Op::Count => false,
        }
    }

    /// Inlines nodes from the result backwards, so that a shared node comes after all its users.
    fn grow(&self, region: &mut Region<'a>, root: usize, budget: Budget, watch_bindings: bool) {
        region.item(root, None);
        let unvisited = |region: &Region| {
            (0..region.items.len()).filter(|&i| !region.items[i].visited).max_by_key(|&i| region.items[i].node)
        };
        while let Some(index) = unvisited(region) {
            region.items[index].visited = true;
            let node = region.items[index].node;
            let stored = self.temporaries[node].is_some() && !(index == 0 && budget.computes_root);
            if stored || !self.fusable(node) {
                continue;
            }
            let (items, masks, tables) = (region.items.len(), region.masks.len(), region.tables.len());
            let cost = region.cost;
            self.inline(region, index);
            let loads = region.leaves().count() + region.masks.len() + region.tables.len();
            let fits = loads <= MAX_LOADS
                && region.cost.steps + loads <= MAX_STEPS
                && region.cost.constants + loads <= MAX_CONSTANTS
                && region.cost.looping <= budget.looping
                && region.items.len() <= MAX_ITEMS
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
        match node.op {
            Op::View(view) => {
                let context = region.link(context, Link::View(view, node.inputs[0]));
                inputs.push(region.item(node.inputs[0], context));
            }
            &Op::Lookup(func) => {
                if !region.tables.contains(&(func, node.inputs[0])) {
                    region.tables.push((func, node.inputs[0]));
                }
                region.cost.steps += node.inputs.len();
                inputs.push(region.item(node.inputs[1], context));
            }
            &Op::Choose(entry) => {
                region.cost.steps += node.inputs.len();
                region.masks.push(Mask::Flag { item: index, entry });
                for (input, set) in [(1, true), (2, false)] {
                    let context = region.link(context, Link::Guard(first_mask, set));
                    inputs.push(region.item(node.inputs[input], context));
                }
            }
            Op::Concat(axis) => {
                region.cost.steps += node.inputs.len();
                inputs = self.inline_parts(region, index, *axis);
            }
            Op::Map(program) => {
                region.cost.add(program);
                inputs = self.inline_broadcasts(region, index);
            }
            Op::Custom(_) => {
                region.cost.steps += node.inputs.len();
                inputs = self.inline_broadcasts(region, index);
            }
            Op::Array(_) | Op::Constant(_) | Op::Position(_) | Op::Reinterpret | Op::Reduce(..) | Op::Count => {
                unreachable!("{:?} is not fusable", node.op)
            }
        }
        let item = &mut region.items[index];
        (item.inputs, item.masks, item.inlined) = (inputs, first_mask, true);
    }

    /// The items of an element-wise node's inputs, each broadcast to the node's shape.
    fn inline_broadcasts(&self, region: &mut Region<'a>, item: usize) -> SmallVec<[usize; 3]> {
        let (node, context) = (&self.nodes[region.items[item].node], region.items[item].context);
        let input_item = |&input: &usize| {
            let same = self.nodes[input].shape == node.shape;
            let context = if same { context } else { region.link(context, Link::Broadcast(node.shape)) };
            region.item(input, context)
        };
        node.inputs.iter().map(input_item).collect()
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
        let is_by_index = parts.len() == len;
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
                region.masks.push(Mask::Range { item, axis, low, high });
            }
            let stretched = region.link(guarded, Link::Stretch { axis, start: -step * low as i64, step, len });
            inputs.push(region.item(part, stretched));
        }
        inputs
    }

    /// An upper bound on a region's read-only bindings. Loads from a buffer share one, unless
    /// the buffer is too long to bind whole.
    fn bindings(&self, region: &Region) -> usize {
        let mut shared: SmallVec<[_; 8]> = SmallVec::new();
        let flags = region.masks.iter().filter(|mask| matches!(mask, Mask::Flag { .. })).count();
        let mut own = region.tables.len() + flags;
        for item in region.leaves() {
            let node = &self.nodes[item.node];
            let (key, oversized) = match node.op {
                Op::Position(_) => continue,
                Op::Constant(bytes) if bytes.len() <= MAX_LIST_BYTES => continue,
                Op::Array(_) => (Memory::Buffer(node.buffer), self.oversized(node.buffer)),
                // It may be read from its input's buffer, which may be oversized.
                Op::Reinterpret => (Memory::Temporary(item.node), true),
                Op::Constant(_)
                | Op::Map(_)
                | Op::Custom(_)
                | Op::View(_)
                | Op::Concat(_)
                | Op::Choose(_)
                | Op::Lookup(_)
                | Op::Reduce(..)
                | Op::Count => (Memory::Temporary(item.node), count(node.shape) > self.window(node.ty)),
            };
            if oversized {
                own += 1;
            } else if !shared.contains(&key) {
                shared.push(key);
            }
        }
        own + shared.len()
    }
}
