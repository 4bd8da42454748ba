//! Writes out the region that `region` chose as one program.

#![deny(clippy::wildcard_enum_match_arm)]

use smallvec::SmallVec;

use super::{
    Fuser,
    fused::{Fused, Guards, Operand, Origin, Table},
    region::{Item, Link, MAX_LIST_BYTES, Mask, Region},
};
use crate::{
    base::{
        dtype::read_bits,
        layout::{Layout, View},
    },
    graph::{Func, Op, Place},
};

impl Fuser<'_> {
    /// The packed elements of a node.
    pub fn table(&mut self, node: usize) -> Table {
        let packed = self.in_memory(node).filter(|place| place.layout.is_contiguous());
        let Place { buffer, ty, layout } = packed.unwrap_or_else(|| self.temporary(node));
        Table { buffer, ty, offset: layout.offset, first: 0, len: layout.count(), is_window: false }
    }

    /// Writes out a region. Fails with a node that must be packed before it can be reshaped.
    pub fn emit(&mut self, region: &mut Region) -> Result<Fused, usize> {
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
        let mut order = SmallVec::new();
        region.list_inputs_first(0, &mut order);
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
        // A reshape that the node's own strides do not allow gave it a temporary, which is packed.
        let reshapes_it = |&(_, link): &(_, Link)| matches!(link, Link::View(View::Reshape(_), of) if of == item.node);
        let repacked = self.temporaries[item.node].is_some() && region.links.iter().any(reshapes_it);
        let in_place = match node.op {
            Op::Constant(bytes) if packed.count() == 1 => return Ok(fused.program.constant(node.ty, read_bits(bytes))),
            Op::Constant(bytes) => {
                (bytes.len() <= MAX_LIST_BYTES).then(|| (Origin::List(bytes.clone()), packed.clone()))
            }
            Op::Position(layout) => (!repacked).then(|| (Origin::Position, layout.clone())),
            Op::Array(_) | Op::Reinterpret => self
                .in_memory(item.node)
                .filter(|_| !repacked)
                .map(|place| (Origin::Buffer(place.buffer), place.layout)),
            Op::Map(_)
            | Op::Custom(_)
            | Op::View(_)
            | Op::Concat(_)
            | Op::Choose(_)
            | Op::Lookup(_)
            | Op::Reduce(..)
            | Op::Count => None,
        };
        // Any node can be read from a temporary; the engine refuses one that it cannot fill.
        let (origin, layout) = in_place.unwrap_or_else(|| (Origin::Buffer(self.temporary(item.node).buffer), packed));
        let (layout, guards) = region.resolve(layout, item.context)?;
        let operand = Operand { origin, ty: node.ty, layout, guards };
        // One entry of a list, as when a channel is taken of a chain, is a scalar.
        let is_uniform = operand.layout.long_axes().all(|(_, stride)| stride == 0);
        Ok(match operand.listed(operand.layout.offset).filter(|_| is_uniform) {
            Some(bits) => fused.program.constant(node.ty, bits),
            None => fused.load(operand.origin, node.ty, operand.layout, guards),
        })
    }

    fn emit_node(&mut self, fused: &mut Fused, item: &Item, inputs: &[u8]) -> u8 {
        let node = &self.nodes[item.node];
        match node.op {
            Op::Map(program) => fused.program.append(program, inputs),
            Op::Custom(function) => {
                let known = fused.functions.iter().position(|known| known == function);
                let number = known.unwrap_or_else(|| {
                    fused.functions.push(function.clone());
                    fused.functions.len() - 1
                });
                fused.program.push(Func::Custom(number as u8), node.ty, inputs)
            }
            &Op::Lookup(func) => fused.look_up(func, self.table(node.inputs[0]), node.ty, inputs[0]),
            // Masks are the first steps too, so a mask's number is its step.
            Op::Choose(_) => fused.program.push(Func::Select, node.ty, &[item.masks as u8, inputs[0], inputs[1]]),
            // The view is already part of the layouts of the loads below it.
            Op::View(_) => inputs[0],
            Op::Concat(_) => (0..inputs.len() - 1).rfold(inputs[inputs.len() - 1], |rest, part| {
                fused.program.push(Func::Blend, node.ty, &[(item.masks + part) as u8, inputs[part], rest])
            }),
            Op::Array(_) | Op::Constant(_) | Op::Position(_) | Op::Reinterpret | Op::Reduce(..) | Op::Count => {
                unreachable!("{:?} is never inlined", node.op)
            }
        }
    }
}
