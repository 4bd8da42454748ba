//! Filters, as functions of a line of the source and of what came of the lines before it.
//!
//! A filter without a stencil has its passes written out, turn by turn, which makes one.

use std::sync::Arc;

use super::{
    Lowering,
    dag::{Dag, Node, Op, Rate, Value, bounds_of, holds},
    image::rows_of,
};
use crate::{
    base::{dtype::Ty, layout::Layout},
    cpu::{
        code::{Feed, Line},
        kernels::{lanewise::Lanewise, shuffles::MAX_WOVEN},
        walk::{Access, LANES, ROWS, Walk},
    },
    fuse::{Filter, Fused, Origin, Part},
    graph::{
        self, Func,
        filter::{Pass, TURNS, unpacked_tap},
    },
};

/// The most columns from one lane to the next.
const MAX_STEP: i64 = 2 * MAX_WOVEN as i64;

/// The loads of filters' results.
fn loads(fused: &Fused) -> impl Iterator<Item = (Part, &Layout)> {
    fused.operands.iter().filter_map(|operand| match operand.origin {
        Origin::Filter(number) => Some((fused.filters[number].part, &operand.layout)),
        _ => None,
    })
}

/// How the axes of a program's shape run through the results of all its filters.
pub(in crate::cpu) struct FilterAxes {
    pub down: Option<usize>,
    pub along: Option<usize>,
    /// The axes from this one on lie within a lane.
    pub inner: usize,
}

/// `None` if the program has no filters.
pub(in crate::cpu) fn filter_axes(fused: &Fused) -> Option<FilterAxes> {
    let rank = loads(fused).next()?.1.shape.len();
    let all = |axis: usize, test: fn([i64; 4]) -> bool| {
        loads(fused).all(|(part, layout)| test(part.coordinates(layout.strides[axis])))
    };
    let along = (0..rank).find(|&axis| all(axis, |stride| matches!(stride, [0, 0, 1..=i64::MAX, 0])));
    let outer = along.or_else(|| (0..rank).rfind(|&axis| !all(axis, |stride| stride[..3] == [0; 3])));
    let inner = outer.map_or(0, |axis| axis + 1);
    Some(FilterAxes { down: (0..inner).rfind(|&axis| all(axis, |stride| stride == [0, 1, 0, 0])), along, inner })
}

/// Whether a walk can compute a program's filters line by line.
pub(in crate::cpu) fn suits_filters(fused: &Fused, walk: &Walk) -> bool {
    loads(fused).all(|(part, layout)| {
        let strides = walk.access(layout).strides.map(|stride| part.coordinates(stride));
        let (step, joined) = (strides[LANES][2], walk.joined_offsets(layout));
        let has_lanes = match joined.len() {
            1 => walk.extents[LANES] == 1 || matches!(strides[LANES], [0, 0, 1..=MAX_STEP, 0]),
            len => {
                let are_columns = (0..).zip(joined).all(|(column, own)| part.coordinates(own) == [0, 0, column, 0]);
                are_columns && strides[LANES] == [0, 0, len as i64, 0] && step <= MAX_STEP
            }
        };
        let has_rows = strides[ROWS] == [0, 1, 0, 0] || strides.iter().all(|stride| stride[1] == 0);
        has_lanes && has_rows && strides.iter().all(|stride| stride[3] == 0) && part.has_within_reach(layout)
    })
}

impl Lowering<'_> {
    /// The results of a filter that a layout takes.
    pub(super) fn filter(&mut self, dag: &mut Dag, number: usize, layout: &Layout) -> Value {
        let (filter, mut access) = (&self.fused.filters[number], self.walk.access(layout));
        let (part, width) = (filter.part, self.walk.joined_offsets(layout).len());
        let [_, _, column, channel] = part.coordinates(access.offset);
        // Loads of every few columns share the results of all columns.
        let step = (part.coordinates(access.strides[LANES])[2] as usize).max(width);
        let phase = column.rem_euclid((step / width) as i64);
        access.offset -= phase * part.layout().strides[2] + channel;
        let key = (number, access);
        if !self.filtered.contains_key(&key) {
            let mut corner = [0, 1, 2].map(|axis| {
                let own = |position: i64| part.coordinates(position)[axis];
                Access { offset: own(access.offset), strides: access.strides.map(own) }
            });
            // A walk of one row still has the rows that lead up to it.
            corner[1].strides[ROWS] = 1;
            let results = self.filter_at(dag, filter, corner, step);
            self.filtered.insert(key, results);
        }
        dag.pick(self.filtered[&key][channel as usize], phase as usize, step / width)
    }

    /// The channels of a filter's results from an image, a row and a column on, with so many columns in a lane.
    fn filter_at(&self, dag: &mut Dag, filter: &Filter, corner: [Access; 3], step: usize) -> Vec<Value> {
        let (rule, group, ty) = (&filter.rule, filter.part.shape[3], filter.source.pixel.ty());
        let image = Arc::new(rows_of(&filter.source, self.vectors));
        let line = |deep: usize| {
            dag.feeds.push(Feed::Line(Box::new(Line {
                image: image.clone(),
                rule: rule.clone(),
                corner,
                deep,
                step,
                group,
                ty,
            })));
            let pixels = dag.leaf(Op::Feed(dag.feeds.len() - 1), ty, Rate::Row, Some(step * group));
            (0..group).map(|channel| dag.pick(pixels, channel, group)).collect()
        };
        let lines: Vec<Vec<_>> = (0..rule.window.size[0]).map(line).collect();
        if rule.is_median && rule.window.size == [1, 3, 3] {
            let taps: Vec<_> =
                rule.window.taps().map(|[_, up, right]| dag.moved(lines[0][0], up, right * rule.spacing)).collect();
            return vec![dag.push(Op::Lanewise(Lanewise::MedianOfNine), &taps, ty)];
        }
        let Some(stencil) = &rule.stencil else {
            let index = dag.leaf(Op::Position(corner[0]), Ty::I32, self.rate(&corner[0]), None);
            let mut last = rule.passes.iter().fold(lines, |lines, pass| self.pass(dag, filter, pass, index, &lines));
            return last.swap_remove(0);
        };
        let values = dag.program(&stencil.program, |dag, step, values| {
            let arg = || values[usize::from(step.args()[0])];
            match step.func {
                Func::Input(deep) => Some(lines[usize::from(deep)][0]),
                Func::Right(pixels) => Some(dag.moved(arg(), 0, usize::from(pixels) * rule.spacing)),
                Func::ColumnSum => Some(column_sum(dag, arg(), rule.window.size[1])),
                _ => None,
            }
        });
        vec![values[usize::from(stencil.results[0])]]
    }

    /// The channels that a pass gives in each image, from those of the pass before.
    fn pass(&self, dag: &mut Dag, filter: &Filter, pass: &Pass, image: Value, lines: &[Vec<Value>]) -> Vec<Vec<Value>> {
        let graph::Op::Constant(words) = self.nodes[self.nodes[filter.node].inputs[TURNS]].op else {
            unreachable!("turns are a constant")
        };
        let words = bytemuck::pod_collect_to_vec::<u8, u32>(words);
        let words = &words[pass.first_word..][..pass.turns * (1 + pass.weights)];
        let result = |lines: &[Vec<Value>]| {
            let mut totals = dag.routine(&pass.start, &[image], filter.entries);
            for _ in 0..pass.rounds {
                for turn in words.chunks_exact(1 + pass.weights) {
                    let [deep, row, column] = unpacked_tap(turn[0]);
                    let moved = |&own: &Value| dag.moved(own, pass.size[1] - 1 - row, column * filter.rule.spacing);
                    totals.extend(lines[deep].iter().map(moved));
                    totals.extend(turn[1..].iter().map(|&weight| dag.scalar(Ty::I32, weight.into())));
                    totals = dag.routine(&pass.step, &totals, filter.entries);
                }
                totals = dag.routine(&pass.renew, &totals, filter.entries);
            }
            dag.routine(&pass.close, &totals, filter.entries)
        };
        lines.windows(pass.size[0]).map(result).collect()
    }
}

fn column_sum(dag: &mut Dag, line: Value, height: usize) -> Value {
    let (node, (low, high)) =
        (dag.node(Op::RunningSum, &[line, dag.moved(line, height, 0)], Ty::I32), dag[line].bounds);
    let bounds = (low * height as i128, high * height as i128);
    dag.add_node(if holds(bounds_of(Ty::I32), bounds) { Node { bounds, ..node } } else { node })
}
