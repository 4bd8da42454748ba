//! Gathers as much of a graph as fits into one kernel.
//!
//! Views are pushed down to the leaves, where they only change layouts. A concatenation reads
//! every part as if it were as long as the whole, and blends them by ranges of the index.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{Guards, Planner};
use crate::{
    dtype::{Ty, read_bits},
    graph::{Func, Op, Place, Program, UserFunction},
    layout::{Layout, View, count},
};

// Steps are numbered by a u8 and loads by the bits of a u32; later stages add a few of each.
// With the constants, the loads also keep the parameters within `PARAMS_BYTES`.
const MAX_STEPS: usize = 240;
const MAX_LOADS: usize = 26;
const MAX_CONSTANTS: usize = 96;
/// Steps that may loop in software (divisions and roots), for a kernel that stores its runs.
pub(super) const MAX_LOOPING_STEPS: usize = 12;
/// The most parts of a concatenation that one kernel blends.
const MAX_PARTS: usize = 8;
/// The longest list that travels with the parameters.
const MAX_LIST_BYTES: usize = 128;

/// A program whose loads all have the kernel's shape.
#[derive(Debug, Clone, Default)]
pub(super) struct Fused {
    pub program: Program,
    pub operands: SmallVec<[Operand; 4]>,
    pub tables: Vec<Table>,
    pub functions: Vec<Arc<UserFunction>>,
}

#[derive(Debug, Clone)]
pub(super) struct Operand {
    pub origin: Origin,
    pub ty: Ty,
    pub layout: Layout,
    pub guards: Guards,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Origin {
    Buffer(usize),
    List(Arc<[u8]>),
    Position,
    /// Selects where the position is in `low..high`.
    Range {
        low: i64,
        high: i64,
    },
}

/// `len` packed elements at `offset`, which answer the positions from `first` on.
#[derive(Debug, Clone, Copy)]
pub(super) struct Table {
    pub buffer: usize,
    pub ty: Ty,
    pub offset: i64,
    pub first: usize,
    pub len: usize,
}

impl Table {
    pub fn window(self, start: usize, len: usize) -> Self {
        Self { offset: self.offset + start as i64, first: start, len: len.min(self.len - start), ..self }
    }
}

impl Fused {
    pub fn copy_of(place: Place) -> Self {
        let mut fused = Self::default();
        fused.read(place);
        fused
    }

    pub fn ty(&self) -> Ty {
        self.program.ty(self.program.result())
    }

    /// Adds a load, and returns its step.
    pub fn load(&mut self, origin: Origin, ty: Ty, layout: Layout, guards: Guards) -> u8 {
        self.operands.push(Operand { origin, ty, layout, guards });
        self.program.push(Func::Input(self.operands.len() as u8 - 1), ty, &[])
    }

    pub fn read(&mut self, place: Place) -> u8 {
        self.load(Origin::Buffer(place.buffer), place.ty, place.layout, Guards::default())
    }

    pub fn look_up(&mut self, table: Table, position: u8) -> u8 {
        self.tables.push(table);
        self.program.push(Func::Lookup(self.tables.len() as u8 - 1), table.ty, &[position])
    }

    pub fn layouts(&mut self) -> impl Iterator<Item = &mut Layout> {
        self.operands.iter_mut().map(|operand| &mut operand.layout)
    }

    /// Whether it reads the destination's buffer anywhere but at the element being written.
    pub fn overlaps(&self, destination: &Place) -> bool {
        let elsewhere = |operand: &Operand| {
            operand.origin == Origin::Buffer(destination.buffer)
                && !(operand.ty.size() == destination.ty.size() && operand.layout.coincides(&destination.layout))
        };
        self.operands.iter().any(elsewhere) || self.tables.iter().any(|table| table.buffer == destination.buffer)
    }
}

/// One thing between a node and the kernel's result.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Link<'a> {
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

/// The innermost link of a chain, or `None` at the result.
type Context = Option<usize>;

/// A node as one chain of links sees it.
#[derive(Debug)]
struct Item {
    node: usize,
    context: Context,
    inputs: SmallVec<[usize; 3]>,
    /// Its first mask, if it blends its inputs.
    masks: usize,
    visited: bool,
    /// Computed in this kernel, rather than loaded.
    inlined: bool,
    step: u8,
}

/// A load that chooses between inputs. Masks take the first load numbers, in order.
#[derive(Debug, Clone, Copy)]
enum Mask {
    Range { item: usize, axis: usize, low: usize, high: usize },
    Flag { item: usize, entry: usize },
}

#[derive(Debug, Clone, Copy, Default)]
struct Cost {
    steps: usize,
    constants: usize,
    looping: usize,
    tables: usize,
    /// Whether a step reads the sRGB tables, which take a binding.
    srgb: bool,
}

/// The part of the graph chosen for a kernel.
#[derive(Debug, Default)]
struct Region<'a> {
    links: SmallVec<[(Context, Link<'a>); 4]>,
    items: SmallVec<[Item; 6]>,
    masks: Vec<Mask>,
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

    /// Carries a layout out to the kernel's shape. Fails with the node whose reshape is no view.
    fn resolve(&self, mut layout: Layout, mut context: Context) -> Result<(Layout, Guards), usize> {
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

impl<'a> Planner<'a> {
    /// The kernel that computes a node, unless the node needs another family or more bindings.
    pub(super) fn fuse_root(&mut self, node: usize) -> Option<Fused> {
        let budget = Budget { bindings: self.limits.bindings - 1, looping: MAX_LOOPING_STEPS, computes_root: true };
        let leaf = matches!(self.nodes[node].op, Op::Constant(_) | Op::Position(_)) || self.resident(node).is_some();
        self.fuse(node, budget, |region| leaf || region.items[0].inlined)
    }

    /// A node's value for a kernel that goes on to use it: computed if it fits, else loaded.
    pub(super) fn fuse_operand(&mut self, node: usize, looping: usize) -> Fused {
        self.fuse_within(node, Budget { bindings: self.limits.bindings - 1, looping, computes_root: false })
    }

    /// Like [`Self::fuse_operand`], leaving a binding free.
    pub(super) fn fuse_operand_beside_table(&mut self, node: usize) -> Fused {
        let bindings = self.limits.bindings - 2;
        self.fuse_within(node, Budget { bindings, looping: MAX_LOOPING_STEPS, computes_root: false })
    }

    fn fuse_within(&mut self, node: usize, budget: Budget) -> Fused {
        self.fuse(node, budget, |_| true).expect("every region is accepted")
    }

    fn fuse(&mut self, node: usize, budget: Budget, accept: impl Fn(&Region) -> bool) -> Option<Fused> {
        loop {
            // Nodes that are still to be inlined count as bindings, so watching that limit at
            // every step can stop short of a region that would have fitted in the end.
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
    pub(super) fn fusable(&self, index: usize) -> bool {
        let node = &self.nodes[index];
        match node.op {
            Op::Map(_) | Op::Custom(_) | Op::View(_) | Op::Choose(_) => true,
            Op::Concat(_) => node.inputs.len() <= MAX_PARTS,
            Op::Lookup => count(self.nodes[node.inputs[0]].shape) <= self.window(node.ty),
            _ => false,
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
            let (items, masks, cost) = (region.items.len(), region.masks.len(), region.cost);
            self.inline(region, index);
            let loads = region.leaves().count() + region.masks.len() + region.cost.tables;
            let fits = loads <= MAX_LOADS
                && region.cost.steps + loads <= MAX_STEPS
                && region.cost.constants + loads <= MAX_CONSTANTS
                && region.cost.looping <= budget.looping
                && region.items.len() <= 2 * MAX_STEPS
                && (!watch_bindings || self.bindings(region) <= budget.bindings);
            if !fits {
                region.items.truncate(items);
                region.masks.truncate(masks);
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
            Op::Lookup => {
                region.cost.tables += 1;
                inputs.push(region.item(node.inputs[1], context));
            }
            &Op::Choose(entry) => {
                region.masks.push(Mask::Flag { item: index, entry });
                for (input, set) in [(1, true), (2, false)] {
                    let context = region.link(context, Link::Guard(first_mask, set));
                    inputs.push(region.item(node.inputs[input], context));
                }
            }
            Op::Concat(axis) => inputs = self.inline_parts(region, index, *axis),
            _ => {
                for &input in &node.inputs {
                    let same = nodes[input].shape == node.shape;
                    let context = if same { context } else { region.link(context, Link::Broadcast(node.shape)) };
                    inputs.push(region.item(input, context));
                }
            }
        }
        let cost = &mut region.cost;
        match node.op {
            Op::Map(program) => {
                cost.constants += program.constants.len();
                for step in program.steps.iter().filter(|step| !matches!(step.func, Func::Input(_))) {
                    cost.steps += 1;
                    cost.looping += usize::from(matches!(step.func, Func::Divide | Func::DivideSmall | Func::Sqrt));
                    cost.srgb |= matches!(step.func, Func::SrgbEncode | Func::SrgbDecode);
                }
            }
            Op::View(_) => {}
            _ => cost.steps += node.inputs.len(),
        }
        let item = &mut region.items[index];
        (item.inputs, item.masks, item.inlined) = (inputs, first_mask, true);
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
        // Parts of one index each are broadcast, which lets channels share a source.
        let step = i64::from(parts.len() != len);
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
        let mut own = region.cost.tables + flags + usize::from(region.cost.srgb);
        for item in region.leaves() {
            let node = &self.nodes[item.node];
            let (key, oversized) = match node.op {
                Op::Position(_) => continue,
                Op::Constant(bytes) if bytes.len() <= MAX_LIST_BYTES => continue,
                Op::Array(_) => (Ok(node.buffer), self.oversized(node.buffer)),
                Op::Reinterpret => (Err(item.node), true),
                _ => (Err(item.node), count(node.shape) > self.window(node.ty)),
            };
            if oversized {
                own += 1;
            } else if !shared.contains(&key) {
                shared.push(key);
            }
        }
        own + shared.len()
    }

    /// The packed elements of a node.
    pub(super) fn table(&mut self, node: usize) -> Table {
        let packed = self.resident(node).filter(|place| place.layout.is_contiguous());
        let Place { buffer, ty, layout } = packed.unwrap_or_else(|| self.temporary(node));
        Table { buffer, ty, offset: layout.offset, first: 0, len: layout.count() }
    }

    /// Writes out a region. Fails with a node that must be packed before it can be reshaped.
    fn emit(&mut self, region: &mut Region) -> Result<Fused, usize> {
        let mut fused = Fused::default();
        for &mask in &region.masks {
            let (Mask::Range { item, .. } | Mask::Flag { item, .. }) = mask;
            let node = &self.nodes[region.items[item].node];
            let mut layout = Layout::contiguous(node.shape);
            layout.strides.fill(0);
            let (origin, ty) = match mask {
                Mask::Range { axis, low, high, .. } => {
                    layout.strides[axis] = 1;
                    (Origin::Range { low: low as i64, high: high as i64 }, node.ty.bits())
                }
                Mask::Flag { entry, .. } => {
                    let flag = self.table(node.inputs[0]);
                    layout.offset = flag.offset + entry as i64;
                    (Origin::Buffer(flag.buffer), flag.ty)
                }
            };
            fused.load(origin, ty, region.resolve(layout, region.items[item].context)?.0, Guards::default());
        }
        let mut order: SmallVec<[usize; 8]> = (0..region.items.len()).collect();
        order.sort_by_key(|&index| region.items[index].node);
        for index in order {
            let item = &region.items[index];
            region.items[index].step = if item.inlined {
                let inputs: SmallVec<[u8; 8]> = item.inputs.iter().map(|&input| region.items[input].step).collect();
                self.emit_node(&mut fused, item, &inputs)
            } else {
                self.emit_leaf(&mut fused, region, item)?
            };
        }
        Ok(fused)
    }

    fn emit_leaf(&mut self, fused: &mut Fused, region: &Region, item: &Item) -> Result<u8, usize> {
        let node = &self.nodes[item.node];
        let packed = Layout::contiguous(node.shape);
        let (origin, layout) = match node.op {
            Op::Constant(bytes) if packed.count() == 1 => return Ok(fused.program.constant(node.ty, read_bits(bytes))),
            Op::Constant(bytes) if bytes.len() <= MAX_LIST_BYTES => (Origin::List(bytes.clone()), packed),
            _ => {
                let reshaped =
                    |&(_, link): &(Context, Link)| matches!(link, Link::View(View::Reshape(_), of) if of == item.node);
                let copied = self.temporaries[item.node].is_some() && region.links.iter().any(reshaped);
                match (node.op, self.resident(item.node)) {
                    (Op::Position(layout), _) if !copied => (Origin::Position, layout.clone()),
                    (_, Some(place)) if !copied => (Origin::Buffer(place.buffer), place.layout),
                    _ => (Origin::Buffer(self.temporary(item.node).buffer), packed),
                }
            }
        };
        let (layout, guards) = region.resolve(layout, item.context)?;
        Ok(fused.load(origin, node.ty, layout, guards))
    }

    fn emit_node(&mut self, fused: &mut Fused, item: &Item, inputs: &[u8]) -> u8 {
        let node = &self.nodes[item.node];
        match node.op {
            Op::Map(program) => {
                let mut steps: SmallVec<[u8; 16]> = SmallVec::new();
                for step in &program.steps {
                    let args: SmallVec<[u8; 8]> = step.args().iter().map(|&arg| steps[usize::from(arg)]).collect();
                    steps.push(match step.func {
                        Func::Input(input) => inputs[usize::from(input)],
                        Func::Const(number) => fused.program.constant(step.ty, program.constants[usize::from(number)]),
                        func => fused.program.push(func, step.ty, &args),
                    });
                }
                steps[steps.len() - 1]
            }
            Op::Custom(function) => {
                let known = fused.functions.iter().position(|known| known == function);
                let number = known.unwrap_or_else(|| {
                    fused.functions.push(function.clone());
                    fused.functions.len() - 1
                });
                fused.program.push(Func::Custom(number as u8), node.ty, inputs)
            }
            Op::Lookup => fused.look_up(self.table(node.inputs[0]), inputs[0]),
            // Masks are the first steps too, so a mask's number is its step.
            Op::Choose(_) => fused.program.push(Func::Select, node.ty, &[item.masks as u8, inputs[0], inputs[1]]),
            _ => (0..inputs.len() - 1).rfold(inputs[inputs.len() - 1], |rest, part| {
                fused.program.push(Func::Blend, node.ty, &[(item.masks + part) as u8, inputs[part], rest])
            }),
        }
    }
}
