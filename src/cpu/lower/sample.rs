//! Samples, with their turns written out.
//!
//! Where the lanes of a block share their rows, as in a resize, each row of the image is combined across just once, and
//! kept. Otherwise every tap is fetched on its own.

use super::{
    Lowering,
    dag::{Dag, Node, Op, Rate, Value},
    image::{Spot, Tap, rows_of},
};
use crate::{
    base::dtype::Ty,
    cpu::code::{Across, Code, Feed},
    fuse::{Sample, Table},
    graph::{
        Func,
        sampler::{Extra, Taps},
    },
};

/// With fewer taps than one in so many columns, fetching those is quicker than reading whole rows.
const SPARSE: f64 = 12.0;

/// What a coordinate has in one turn.
struct Turn {
    indices: Vec<Value>,
    weights: Vec<Value>,
    /// Whether it has this turn at all. If not, the indices are those of its first.
    is_taken: Value,
}

fn turns(dag: &mut Dag, taps: &Taps, table: Option<Table>, coordinate: Value) -> Vec<Turn> {
    let mut find = |turn: usize| {
        let number = dag.integer(turn as i128);
        (number, dag.routine(&taps.find, &[coordinate, number], table))
    };
    let found: Vec<_> = (0..taps.turns.unwrap_or(1)).map(&mut find).collect();
    let first = &found[0].1;
    let turn = |(number, own): &(Value, Vec<Value>)| {
        let is_taken =
            if taps.turns.is_some() { dag.test(Func::Less, *number, first[first.len() - 1]) } else { dag.integer(1) };
        let indices = (0..taps.count).map(|tap| dag.select(is_taken, own[tap], first[tap])).collect();
        Turn { indices, weights: own[taps.count..][..taps.weights().len()].into(), is_taken }
    };
    found.iter().map(turn).collect()
}

/// The total of each channel. `tap` gives the channels at an index, which has a number among those of all turns.
fn totals(
    dag: &mut Dag,
    (taps, turns): (&Taps, &[Turn]),
    mut totals: Vec<Value>,
    mut tap: impl FnMut(&mut Dag, usize, Value) -> Vec<Value>,
) -> Vec<Value> {
    for (number, turn) in turns.iter().enumerate() {
        let pixels: Vec<_> =
            (number * taps.count..).zip(&turn.indices).map(|(own, &index)| tap(dag, own, index)).collect();
        for (channel, total) in totals.iter_mut().enumerate() {
            let values = pixels.iter().map(|pixel| pixel[channel]);
            let inputs: Vec<_> = values.chain(turn.weights.iter().copied()).chain([*total]).collect();
            let new = dag.routine(&taps.combine, &inputs, None)[0];
            *total = dag.select(turn.is_taken, new, *total);
        }
    }
    totals
}

fn zeros(dag: &mut Dag, taps: &Taps, channels: usize) -> Vec<Value> {
    vec![dag.scalar(taps.ty(), taps.ty().encode(-0.0)); channels]
}

impl Lowering<'_> {
    /// The channels of a sample. Its operands are an image, a channel, two coordinates, and each channel's extra value.
    pub(super) fn sample(&mut self, dag: &mut Dag, number: usize, operands: Vec<Value>) -> Vec<Value> {
        let (sample, key) = (&self.fused.samples[number], (number, operands));
        if let Some(known) = self.sampled.get(&key) {
            return known.clone();
        }
        let (&[image, channel, y, x], extras) = key.1.split_first_chunk().expect("it has those operands");
        let ([down, across], channels) = (&sample.sampler.axes, extras.len());
        let rows = turns(dag, down, sample.tables[0], y);
        let start = if sample.sampler.extra == Extra::Start { extras.into() } else { zeros(dag, down, channels) };
        let shares_rows = [image, channel, y].iter().all(|&own| dag[own].width.is_none())
            && (dag[x].width == Some(1) && dag[x].rate < Rate::Row && self.walk.goes_down)
            && sample.sampler.extra != Extra::Fill
            && across.centres.is_none_or(|centres| centres.step < SPARSE * across.most() as f64);
        let results = if shares_rows {
            let (own, ty, bounds) = self.across(sample, dag[x].ty, channels);
            dag.feeds.push(Feed::Across(Box::new(own)));
            let op = Op::Feed(dag.feeds.len() - 1);
            totals(dag, (down, &rows), start, |dag, _, row| {
                let [image, channel, row] = [image, channel, row].map(|own| dag.stored(own, Ty::I32));
                let all = dag.add_node(Node {
                    bounds,
                    rate: Rate::Row,
                    ..dag.node(op.clone(), &[x, image, channel, row], ty)
                });
                (0..channels).map(|part| Value { part, ..all }).collect()
            })
        } else {
            fetched(dag, sample, [image, channel, x], &rows, start, extras)
        };
        self.sampled.entry(key).or_insert(results).clone()
    }

    /// The code that combines the taps of one row, and the type and bounds of its totals.
    fn across(&self, sample: &Sample, coordinate: Ty, channels: usize) -> (Across, Ty, super::dag::Bounds) {
        let (mut dag, taps, source) = (Dag::default(), &sample.sampler.axes[1], &sample.source);
        let x = dag.leaf(Op::Given(0), coordinate, Rate::Strip, Some(1));
        let (columns, start) = (turns(&mut dag, taps, sample.tables[1], x), zeros(&mut dag, taps, channels));
        let mut results = totals(&mut dag, (taps, &columns), start, |dag, tap, _| {
            let given =
                |channel| dag.leaf(Op::Given(1 + tap * channels + channel), source.pixel.ty(), Rate::Row, Some(1));
            (0..channels).map(given).collect()
        });
        let Node { ty, bounds, .. } = dag[results[0]];
        results.iter_mut().for_each(|total| *total = dag.spread(*total, ty, 1));
        for &index in columns.iter().flat_map(|turn| &turn.indices) {
            let index = dag.clamp(index, (0, source.extents[1] as i128 - 1));
            results.push(dag.spread(index, Ty::I32, 1));
        }
        let (code, image) = (Code::new(dag, &results, self.vectors), rows_of(source, self.vectors, false));
        (Across { code, image, channels, size: source.pixel.ty().size(), vectors: self.vectors }, ty, bounds)
    }
}

/// A sample whose every tap is fetched.
fn fetched(
    dag: &mut Dag,
    sample: &Sample,
    [image, channel, x]: [Value; 3],
    rows: &[Turn],
    start: Vec<Value>,
    extras: &[Value],
) -> Vec<Value> {
    let ([down, across], source) = (&sample.sampler.axes, &sample.source);
    let (columns, is_filled) = (turns(dag, across, sample.tables[1], x), sample.sampler.extra == Extra::Fill);
    let is_inside = |dag: &mut Dag, side: usize, Tap { first, number, .. }| {
        dag.is_within(first, (-(number as i128), source.extents[side] as i128 - 1 - number as i128))
    };
    let or_else = |dag: &mut Dag, [row, column]: [Value; 2], values: Vec<Value>, others: &[Value]| {
        let both = dag.bitwise(Func::And, row, column);
        values.into_iter().zip(others).map(|(value, &other)| dag.select(both, value, other)).collect()
    };
    let tap = |side: usize, turns: &[Turn], number: usize, index: Value| {
        let taps = &sample.sampler.axes[side];
        match taps.are_consecutive && !source.is_paired[side] {
            true => {
                Tap { first: turns[number / taps.count].indices[0], number: number % taps.count, count: taps.count }
            }
            false => Tap { first: index, number: 0, count: 1 },
        }
    };
    let results = totals(dag, (down, rows), start, |dag, row_number, row| {
        let start = zeros(dag, across, extras.len());
        totals(dag, (across, &columns), start, |dag, number, column| {
            let taps = [tap(0, rows, row_number, row), tap(1, &columns, number, column)];
            let pixel = Spot::new(dag, source, [image, channel], taps).channels(dag);
            let tests = [is_inside(dag, 0, taps[0]), is_inside(dag, 1, taps[1])];
            if is_filled { or_else(dag, tests, pixel, extras) } else { pixel }
        })
    });
    if !is_filled {
        return results;
    }
    // The taps are consecutive, so the first tells whether any is inside.
    let reaches = [(0, &rows[0]), (1, &columns[0])].map(|(side, turn)| {
        dag.is_within(turn.indices[0], (1 - turn.indices.len() as i128, source.extents[side] as i128 - 1))
    });
    let is_same = source.pixel.ty() == down.ty();
    let fills: Vec<_> = extras.iter().map(|&fill| if is_same { fill } else { dag.cast(fill, down.ty()) }).collect();
    or_else(dag, reaches, results, &fills)
}
