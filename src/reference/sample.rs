//! The reference for [`Op::Sample`](crate::graph::Op::Sample): every tap of every element, one by one.

use smallvec::SmallVec;

use super::{
    Packed,
    element::{self, Value},
    pack, positions,
};
use crate::{
    base::{
        dtype::Ty,
        error::Result,
        layout::{Layout, count},
    },
    graph::{
        Func, MAX_ARITY, Node,
        sampler::{CHANNEL, COORDINATES, EXTRA, Extra, IMAGE, Routine, SOURCE, Sampler, TABLES, Taps},
    },
};

pub(super) type Values = SmallVec<[u64; 20]>;

pub(super) fn sample(node: &Node, sampler: &Sampler, inputs: &[Packed]) -> Result<Vec<u8>> {
    let (source, [rows, columns]) = (inputs[SOURCE], &sampler.axes);
    let [height, width, channels] = [1, 2, 3].map(|axis| source.shape[axis]);
    let mut walks = [IMAGE, CHANNEL, COORDINATES[0], COORDINATES[1], EXTRA].map(|number| {
        let mut layout = Layout::contiguous(inputs[number].shape);
        layout.broadcast(node.shape);
        positions(&layout).map(move |position| inputs[number].get(position))
    });
    let mut turns = [0, 1].map(|axis| Turns::new(&sampler.axes[axis], inputs[TABLES[axis]]));
    let element = || {
        let [image, channel, y, x, extra] = walks.each_mut().map(|walk| walk.next().unwrap_or_default());
        let tap = |row: i64, column: i64| {
            let is_inside = (0..height as i64).contains(&row) && (0..width as i64).contains(&column);
            let pixel = || (image as usize * height + row as usize) * width + column as usize;
            let outside = if sampler.extra == Extra::Fill { extra } else { 0 };
            if is_inside { source.get(pixel() * channels + channel as usize) } else { outside }
        };
        let [down, across] = &mut turns;
        let (down, across) = (down.at(y), across.at(x));
        let misses = |taps: &Taps, turns: &[Values], extent: usize| {
            turns[0][..taps.count].iter().all(|&index| !(0..extent as i64).contains(&Ty::I32.decode_int(index)))
        };
        if sampler.extra == Extra::Fill && (misses(rows, down, height) || misses(columns, across, width)) {
            return if source.ty == node.ty { extra } else { node.ty.encode(source.ty.decode(extra)) };
        }
        let start = if sampler.extra == Extra::Start { extra } else { rows.ty().encode(-0.0) };
        fold(rows, down, start, |row| fold(columns, across, columns.ty().encode(-0.0), |column| tap(row, column)))
    };
    pack(node.ty, count(node.shape), std::iter::repeat_with(element))
}

/// What [`Taps::find`] gives in each turn of the latest coordinate.
struct Turns<'a> {
    taps: &'a Taps,
    table: Packed<'a>,
    coordinate: Option<u64>,
    found: Vec<Values>,
}

impl<'a> Turns<'a> {
    fn new(taps: &'a Taps, table: Packed<'a>) -> Self {
        Self { taps, table, coordinate: None, found: Vec::new() }
    }

    fn at(&mut self, coordinate: u64) -> &[Values] {
        if self.coordinate.replace(coordinate) != Some(coordinate) {
            let find = |turn| call(&self.taps.find, &[coordinate, turn], Some(self.table));
            let turns = self.taps.turns.and_then(|_| find(0).pop()).unwrap_or(1);
            self.found = (0..turns).map(find).collect();
        }
        &self.found
    }
}

/// The total of some turns' taps. `value` gives the tap at an index.
fn fold(taps: &Taps, turns: &[Values], start: u64, value: impl Fn(i64) -> u64) -> u64 {
    turns.iter().fold(start, |total, found| {
        let (indices, rest) = found.split_at(taps.count);
        let values = indices.iter().map(|&index| value(Ty::I32.decode_int(index)));
        let inputs: Values = values.chain(rest[..taps.weights().len()].iter().copied()).chain([total]).collect();
        call(&taps.combine, &inputs, None)[0]
    })
}

pub(super) fn call(routine: &Routine, inputs: &[u64], table: Option<Packed>) -> Values {
    let mut values: SmallVec<[Value; 64]> = SmallVec::new();
    let mut args = [(Ty::U8, 0); MAX_ARITY];
    for step in &routine.program.steps {
        args.iter_mut().zip(step.args()).for_each(|(value, &arg)| *value = values[usize::from(arg)]);
        let bits = match (step.func, table) {
            (Func::Input(input), _) => inputs[usize::from(input)],
            (Func::Const(constant), _) => routine.program.constants[usize::from(constant)],
            // Only a turn beyond the last can want an entry beyond the table.
            (Func::Lookup(..), Some(table)) => table.get((args[0].1 as usize).min(count(table.shape) - 1)),
            (Func::Channels, _) => 0,
            (func, _) => element::apply(func, step.ty, &args),
        };
        values.push((step.ty, bits));
    }
    routine.results.iter().map(|&result| values[usize::from(result)].1).collect()
}
