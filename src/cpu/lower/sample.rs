//! Samples, with their turns written out.
//!
//! Where the lanes of a block share their rows, as in a resize, each row of the image is combined across just once, and
//! kept. Otherwise every tap is fetched on its own.

use super::{
    Lowering,
    dag::{Dag, Node, Op, Rate, Value},
    image::{Spot, Tap, counts, in_memory, rows_of},
};
use crate::{
    base::dtype::Ty,
    cpu::code::{Across, Code, Feed, Pixels, Rows},
    fuse::{Sample, Table},
    graph::{
        Func,
        sampler::{Extra, Shortcut, Taps},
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
        let (&places, extras) = key.1.split_first_chunk().expect("it has those operands");
        let ([image, channel, y, x], [down, across]) = (places, &sample.sampler.axes);
        let shortcut = down.shortcut.filter(|_| down.shortcut == across.shortcut);
        let shares_rows = [image, channel, y].iter().all(|&own| dag[own].width.is_none())
            && (dag[x].width == Some(1) && dag[x].rate < Rate::Row && self.walk.goes_down)
            && sample.sampler.extra != Extra::Fill
            && across.centres.is_none_or(|centres| centres.step < SPARSE * across.most() as f64);
        let warped = (shortcut == Some(Shortcut::Warp)).then(|| dag.warped(sample, places, extras)).flatten();
        let results = warped.unwrap_or_else(|| match shares_rows {
            true => self.by_rows(dag, sample, places, extras, shortcut == Some(Shortcut::Resize)),
            false => fetched(dag, sample, places, extras),
        });
        self.sampled.entry(key).or_insert(results).clone()
    }

    /// A sample that works on whole rows, with the channels of their pixels side by side.
    fn by_rows(
        &self,
        dag: &mut Dag,
        sample: &Sample,
        [image, channel, y, x]: [Value; 4],
        extras: &[Value],
        is_linear: bool,
    ) -> Vec<Value> {
        let (down, channels) = (&sample.sampler.axes[0], extras.len());
        let (rows, (across, totals_across)) =
            (turns(dag, down, sample.tables[0], y), self.across(sample, dag[x].ty, channels, is_linear));
        dag.feeds.push(Feed::Across(Box::new(across)));
        let (op, [images, groups]) = (Op::Feed(dag.feeds.len() - 1), counts(&sample.source));
        let row = |dag: &mut Dag, row: Value| {
            let [image, channel, row] =
                [(image, images), (channel, groups), (row, sample.source.extents[0])].map(|(own, extent)| {
                    let own = dag.clamp(own, (0, extent as i128 - 1));
                    dag.stored(own, Ty::I32)
                });
            dag.add_node(Node { op: op.clone(), args: [x, image, channel, row][..].into(), ..totals_across.clone() })
        };
        let pixels = if is_linear {
            let both = [0, 1].map(|tap| row(dag, rows[0].indices[tap]));
            dag.resized_down(both, [0, 1].map(|tap| rows[0].weights[tap]))
        } else {
            let start = if sample.sampler.extra == Extra::Start {
                let each: Vec<_> = extras.iter().map(|&own| dag.spread(own, down.ty(), 1)).collect();
                vec![dag.weave(&each)]
            } else {
                zeros(dag, down, 1)
            };
            totals(dag, (down, &rows), start, |dag, _, index| vec![row(dag, index)])[0]
        };
        (0..channels).map(|channel| dag.pick(pixels, channel, channels)).collect()
    }

    /// The code that combines the taps of one row, and the node of its totals.
    fn across(&self, sample: &Sample, coordinate: Ty, channels: usize, is_linear: bool) -> (Across, Node) {
        let (mut dag, taps, source) = (Dag::default(), &sample.sampler.axes[1], &sample.source);
        let x = dag.leaf(Op::Given(0), coordinate, Rate::Strip, Some(1));
        let (mut columns, together) = (turns(&mut dag, taps, sample.tables[1], x), if is_linear { 2 } else { 1 });
        let given = |dag: &mut Dag, number: usize| {
            dag.leaf(Op::Given(1 + number), source.pixel.ty(), Rate::Row, Some(together * channels))
        };
        let total = if is_linear {
            let pairs = given(&mut dag, 0);
            dag.resized_across(pairs, [0, 1].map(|tap| columns[0].weights[tap]), channels)
        } else {
            for value in columns.iter_mut().flat_map(|turn| turn.weights.iter_mut().chain([&mut turn.is_taken])) {
                *value = dag.repeated(*value, channels);
            }
            let start = zeros(&mut dag, taps, 1);
            totals(&mut dag, (taps, &columns), start, |dag, tap, _| vec![given(dag, tap)])[0]
        };
        let node = Node { rate: Rate::Row, width: Some(channels), ..dag[total].clone() };
        let mut results = vec![dag.spread(total, node.ty, channels)];
        for &index in columns.iter().flat_map(|turn| &turn.indices) {
            let index = dag.clamp(index, (0, source.extents[1] as i128 - 1));
            results.push(dag.spread(index, Ty::I32, 1));
        }
        let (rows, pixels) = match in_memory(source) {
            Some((buffer, pixels)) => (Rows::Buffer(buffer), pixels),
            None => {
                let packed = Pixels { channels: (0..channels as i64).collect(), strides: [0, 0, channels as i64, 0] };
                (Rows::Computed(Box::new(rows_of(source, self.vectors))), packed)
            }
        };
        let (code, size) = (Code::new(dag, &results, self.vectors), source.pixel.ty().size());
        (Across { code, together, rows, pixels, size, vectors: self.vectors }, node)
    }
}

/// A sample whose every tap is fetched.
fn fetched(dag: &mut Dag, sample: &Sample, [image, channel, y, x]: [Value; 4], extras: &[Value]) -> Vec<Value> {
    let ([down, across], source) = (&sample.sampler.axes, &sample.source);
    let rows = &turns(dag, down, sample.tables[0], y);
    let start = if sample.sampler.extra == Extra::Start { extras.into() } else { zeros(dag, down, extras.len()) };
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
