//! Writes out the region that `region` chose as one program.

#![deny(clippy::wildcard_enum_match_arm)]

use std::sync::Arc;

use smallvec::SmallVec;

use super::{
    Fuser, Part, Sample,
    fused::{Fused, Guards, Operand, Origin, Table},
    nested::common_refinement,
    region::{Item, MAX_LIST_BYTES, Mask, Region, Resolved},
};
use crate::{
    base::{
        dtype::{Ty, read_bits},
        layout::{Layout, View},
    },
    graph::{
        Func, Op, PixelProgram, Step,
        sampler::{EXTRA, IMAGE, Sampler, TABLES},
    },
};

/// The numbers of some steps.
type Steps = SmallVec<[u8; 8]>;

/// A program that is being written.
#[derive(Default)]
struct Draft {
    fused: Fused,
    /// The first node whose reshape has left a load with a finer shape than the region's.
    reshaped: Option<usize>,
    /// For each pixel's program so far: its node, the steps that it reads, and those of its results.
    pixels: Vec<(usize, Steps, Steps)>,
}

impl Draft {
    fn load(&mut self, operand: Operand, reshaped: Option<usize>) -> u8 {
        self.reshaped = self.reshaped.or(reshaped);
        self.fused.load(operand.origin, operand.ty, operand.layout, operand.guards)
    }

    /// Gives all loads one shape, which may be finer than the region's.
    fn refine(&mut self, shape: &[usize], may_differ: bool) -> Result<(), usize> {
        let layouts = || self.fused.operands.iter().map(|operand| &operand.layout);
        let Some(reshaped) = self.reshaped.filter(|_| layouts().any(|layout| layout.shape[..] != *shape)) else {
            return Ok(());
        };
        let fine =
            common_refinement(layouts().map(|layout| &layout.shape[..])).filter(|_| may_differ).ok_or(reshaped)?;
        let split = View::Reshape(fine.clone());
        self.fused.refined = Some(fine);
        self.fused.layouts().all(|layout| layout.apply(&split)).then_some(()).ok_or(reshaped)
    }

    /// The step of each channel of a pixel. `write` adds those steps, unless an earlier item has.
    fn results_of(&mut self, node: usize, inputs: &[u8], write: impl FnOnce(&mut Fused) -> Steps) -> Steps {
        if let Some((.., results)) = self.pixels.iter().find(|(known, own, _)| (*known, &own[..]) == (node, inputs)) {
            return results.clone();
        }
        let results = write(&mut self.fused);
        self.pixels.push((node, inputs.into(), results.clone()));
        results
    }

    /// The channel that an item wants, or else a blend of them all.
    fn channel_of(&mut self, item: &Item, results: &[u8]) -> u8 {
        item.channel.map_or_else(|| self.blend(item.masks, results), |channel| results[channel])
    }

    /// Each part but the last where its mask is set. Masks are the first steps too, so a mask's number is its step.
    fn blend(&mut self, first_mask: usize, parts: &[u8]) -> u8 {
        let program = &mut self.fused.program;
        (0..parts.len() - 1).rfold(parts[parts.len() - 1], |rest, part| {
            program.push(Func::Blend, program.ty(rest), &[(first_mask + part) as u8, parts[part], rest])
        })
    }
}

impl Fuser<'_> {
    /// The packed elements of a node.
    pub fn table(&mut self, node: usize) -> Table {
        let packed = self.in_memory(node).filter(|place| place.layout.is_contiguous());
        Table::of(&packed.unwrap_or_else(|| self.temporary(node)))
    }

    /// Writes out a region. Fails with a node that must be packed before it can be reshaped.
    pub fn emit(&mut self, region: &mut Region, may_refine: bool) -> Result<Fused, usize> {
        let mut draft = Draft::default();
        for &mask in &region.masks {
            let (Mask::Range { item, .. } | Mask::Flag { item, .. }) = mask;
            let node = &self.nodes[region.items[item].node];
            let (origin, ty, layout) = match mask {
                Mask::Range { axis, low, high, is_choice, .. } => {
                    let range = Origin::Range { low: low as i64, high: high as i64, is_choice };
                    (range, node.ty.bits(), Layout::of_axis(node.shape, axis))
                }
                Mask::Flag { entry, .. } => {
                    let flag = self.table(node.inputs[0]);
                    let mut layout = Layout { offset: flag.offset + entry as i64, ..Layout::contiguous(&[]) };
                    layout.broadcast(node.shape);
                    (Origin::Buffer(flag.buffer), flag.ty, layout)
                }
            };
            let Resolved { layout, reshaped, .. } = region.resolve(layout, region.items[item].context)?;
            draft.load(Operand { origin, ty, layout, guards: Guards::default() }, reshaped);
        }
        let mut order = SmallVec::new();
        region.list_inputs_first(0, &mut order);
        for index in order {
            let item = &region.items[index];
            region.items[index].step = if item.inlined && matches!(self.nodes[item.node].op, Op::Filter(_)) {
                self.emit_filter(&mut draft, region, item)?
            } else if item.inlined {
                let inputs: Steps = item.inputs.iter().map(|&input| region.items[input].step).collect();
                self.emit_node(&mut draft, item, &inputs)
            } else {
                self.emit_leaf(&mut draft, region, item)?
            };
        }
        draft.refine(self.nodes[region.items[0].node].shape, may_refine)?;
        // Not every channel of a pixel need be wanted.
        if !draft.pixels.is_empty() {
            draft.fused.keep(region.items[0].step);
        }
        Ok(draft.fused)
    }

    fn emit_leaf(&mut self, draft: &mut Draft, region: &Region, item: &Item) -> Result<u8, usize> {
        let node = &self.nodes[item.node];
        let packed = Layout::contiguous(node.shape);
        let in_place = match node.op {
            Op::Constant(bytes) if packed.count() == 1 => {
                return Ok(draft.fused.program.constant(node.ty, read_bits(bytes)));
            }
            Op::Constant(bytes) => {
                (bytes.len() <= MAX_LIST_BYTES).then(|| (Origin::List(bytes.clone()), packed.clone()))
            }
            Op::Position(layout) => (!self.is_repacked(item)).then(|| (Origin::Position, layout.clone())),
            Op::Array(_) | Op::Reinterpret => {
                self.in_place(item).map(|place| (Origin::Buffer(place.buffer), place.layout))
            }
            Op::Map(_)
            | Op::Pixel(_)
            | Op::Custom(_)
            | Op::View(_)
            | Op::Concat(_)
            | Op::Choose(_)
            | Op::Lookup(_)
            | Op::Sample(_)
            | Op::Filter(_)
            | Op::Reduce(..)
            | Op::Count
            | Op::Scan(_)
            | Op::Objects(_) => None,
        };
        // Any node can be read from a temporary; the engine refuses one that it cannot fill.
        let (origin, layout) = in_place.unwrap_or_else(|| (Origin::Buffer(self.temporary(item.node).buffer), packed));
        let Resolved { layout, guards, reshaped } = region.resolve(layout, item.context)?;
        let operand = Operand { origin, ty: node.ty, layout, guards };
        // One entry of a list, as when a channel is taken of a chain, is a scalar.
        Ok(match operand.listed(operand.layout.offset).filter(|_| operand.layout.is_uniform()) {
            Some(bits) => draft.fused.program.constant(node.ty, bits),
            None => draft.load(operand, reshaped),
        })
    }

    fn emit_filter(&mut self, draft: &mut Draft, region: &Region, item: &Item) -> Result<u8, usize> {
        let (node, filters) = (&self.nodes[item.node], &mut draft.fused.filters);
        let (Op::Filter(rule), Some(source)) = (node.op, self.source(item.node).cloned()) else {
            unreachable!("an inlined filter has a source")
        };
        let part = Part::whole(node.shape, rule);
        let number = filters.iter().position(|known| known.node == item.node).unwrap_or_else(|| {
            filters.push(self.filter(item.node, source, part));
            filters.len() - 1
        });
        let Resolved { layout, guards, reshaped } = region.resolve(part.layout(), item.context)?;
        Ok(draft.load(Operand { origin: Origin::Filter(number), ty: node.ty, layout, guards }, reshaped))
    }

    fn emit_node(&mut self, draft: &mut Draft, item: &Item, inputs: &[u8]) -> u8 {
        let (node, fused) = (&self.nodes[item.node], &mut draft.fused);
        match node.op {
            Op::Map(program) => fused.program.append(program, inputs),
            Op::Pixel(pixel) => {
                let results = draft.results_of(item.node, inputs, |fused| append_pixel(fused, pixel, inputs));
                draft.channel_of(item, &results)
            }
            Op::Sample(sampler) => {
                let results =
                    draft.results_of(item.node, inputs, |fused| self.append_sample(fused, item.node, sampler, inputs));
                draft.channel_of(item, &results)
            }
            Op::Custom(function) => {
                let known = fused.functions.iter().position(|known| known == function);
                let number = known.unwrap_or_else(|| {
                    fused.functions.push(function.clone());
                    fused.functions.len() - 1
                });
                fused.program.push(Func::Custom(number as u8), node.ty, inputs)
            }
            &Op::Lookup(func) => fused.look_up(func, self.table(node.inputs[0]), node.ty, inputs[0]),
            Op::Choose(_) => fused.program.push(Func::Select, node.ty, &[item.masks as u8, inputs[0], inputs[1]]),
            // The view is already part of the layouts of the loads below it.
            Op::View(_) => inputs[0],
            Op::Concat(_) => draft.blend(item.masks, inputs),
            Op::Array(_)
            | Op::Constant(_)
            | Op::Position(_)
            | Op::Filter(_)
            | Op::Reinterpret
            | Op::Reduce(..)
            | Op::Count
            | Op::Scan(_)
            | Op::Objects(_) => unreachable!("{:?} has no steps", node.op),
        }
    }

    /// Adds a sample, and returns the step of each channel of its group.
    fn append_sample(&mut self, fused: &mut Fused, node: usize, sampler: &Arc<Sampler>, inputs: &[u8]) -> Steps {
        // Each sampler belongs to one node.
        let known = fused.samples.iter().position(|known| Arc::ptr_eq(&known.sampler, sampler));
        let number = known.unwrap_or_else(|| {
            let source = self.source(node).expect("an inlined sample has a source").clone();
            let table =
                |axis: usize| sampler.axes[axis].has_table().then(|| self.table(self.nodes[node].inputs[TABLES[axis]]));
            fused.samples.push(Sample { sampler: sampler.clone(), source, tables: [0, 1].map(table) });
            fused.samples.len() - 1
        });
        let (program, (places, extras)) = (&mut fused.program, inputs.split_at(EXTRA - IMAGE));
        let bundle = program.push(Func::Bundle, Ty::I64, extras);
        let pixel = program.push(Func::Sample(number as u8), Ty::I64, &[places, &[bundle]].concat());
        let combine = &sampler.axes[0].combine;
        let total = combine.program.steps[usize::from(combine.results[0])];
        let channel = |channel: usize| {
            let mut step = Step::new(Func::Part(channel as u8), total.ty, &[pixel]);
            step.is_tame = total.is_tame;
            program.push_step(step)
        };
        (0..extras.len()).map(channel).collect()
    }
}

/// Adds a pixel's program, and returns the step of each channel.
fn append_pixel(fused: &mut Fused, pixel: &PixelProgram, inputs: &[u8]) -> Steps {
    let steps = fused.program.append_steps(&pixel.program, inputs);
    pixel.results.iter().map(|&result| steps[usize::from(result)]).collect()
}
