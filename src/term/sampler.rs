//! Builds samples: pixels of an image at computed places, combined by formulas.

use std::{cell::RefCell, sync::Arc};

use super::{Term, formula::Value};
use crate::{
    base::{
        dtype::Ty,
        layout::{Layout, View},
    },
    graph::{
        Func, Op, Program, TableFunc,
        sampler::{Centres, Extra, Routine, Sampler, Shortcut, Taps},
    },
};

/// What a coordinate has in one turn.
pub(crate) struct Found<'a> {
    pub indices: Vec<Value<'a>>,
    pub weights: Vec<Value<'a>>,
    /// The coordinate's turns, and the most that any has, if there can be several.
    pub turns: Option<(Value<'a>, usize)>,
}

/// The taps of one turn.
pub(crate) struct Turn<'a, 'b> {
    pub values: &'b [Value<'a>],
    pub weights: &'b [Value<'a>],
    /// The total so far, if there can be several turns.
    pub total: Option<Value<'a>>,
}

/// Where the taps of one axis lie.
#[derive(Clone)]
pub(crate) struct Places {
    /// It has four axes, and broadcasts to the result.
    coordinate: Term,
    table: Option<Term>,
    find: Routine,
    count: usize,
    turns: Option<usize>,
    are_consecutive: bool,
    is_reversed: bool,
    reach: usize,
    centres: Option<Centres>,
}

/// One axis of a sample.
#[derive(Clone)]
pub(crate) struct Axis {
    coordinate: Term,
    table: Option<Term>,
    pub taps: Taps,
}

/// A formula of inputs of these types.
pub(super) fn routine(types: &[Ty], formula: impl for<'a> FnOnce(&[Value<'a>]) -> Vec<Value<'a>>) -> Routine {
    let program = RefCell::<Program>::default();
    let input = |(number, &ty)| Value::new(&program, program.borrow_mut().push(Func::Input(number), ty, &[]));
    let inputs: Vec<_> = (0..).zip(types).map(input).collect();
    let results = formula(&inputs).into_iter().map(Value::step).collect();
    Routine { program: program.into_inner(), results }
}

impl Value<'_> {
    /// The entry at this position of an axis's table.
    pub fn entry(self) -> Self {
        self.call(Func::Lookup(TableFunc::Entry, 0), Ty::I32, &[])
    }
}

impl Places {
    /// `find` is a formula of a coordinate and the number of a turn. The indices of a coordinate lie within
    /// as many of the first as there can be.
    pub fn new(coordinate: Term, find: impl for<'a> FnOnce(Value<'a>, Value<'a>) -> Found<'a>) -> Self {
        let (mut count, mut most) = (0, None);
        let find = routine(&[coordinate.ty, Ty::I32], |inputs| {
            let Found { indices, weights, turns } = find(inputs[0], inputs[1]);
            (count, most) = (indices.len(), turns.map(|(_, most)| most));
            [indices, weights, turns.map(|(turns, _)| turns).into_iter().collect()].concat()
        });
        let reach = count * most.unwrap_or(1) - 1;
        Self {
            coordinate,
            table: None,
            find,
            count,
            turns: most,
            are_consecutive: false,
            is_reversed: false,
            centres: None,
            reach,
        }
    }

    /// One tap, at the index that a formula gives of each coordinate.
    pub fn single(coordinate: Term, index: impl for<'a> FnOnce(Value<'a>) -> Value<'a>) -> Self {
        Self::new(coordinate, |own, _| Found { indices: vec![index(own)], weights: Vec::new(), turns: None })
    }

    /// Gives `find` a table of i32 to read.
    pub fn with_table(self, table: Term) -> Self {
        Self { table: Some(table), ..self }
    }

    /// Promises that each index of a turn follows the one before.
    pub fn consecutive(self, are_consecutive: bool) -> Self {
        Self { are_consecutive, ..self }
    }

    /// Says that later taps mostly have lower indices.
    pub fn reversed(self, is_reversed: bool) -> Self {
        Self { is_reversed, ..self }
    }

    /// Promises where each index's taps lie.
    pub fn around(self, centres: Option<Centres>) -> Self {
        Self { centres, ..self }
    }

    /// The axis that combines these taps, whose values have a type, into totals of another.
    pub fn combined(self, [values, total]: [Ty; 2], combine: impl for<'a> FnOnce(Turn<'a, '_>) -> Value<'a>) -> Axis {
        let Self { coordinate, table, find, count, turns, are_consecutive, is_reversed, reach, centres } = self;
        let weights = &find.results[count..find.results.len() - usize::from(turns.is_some())];
        let mut types = vec![values; count];
        types.extend(weights.iter().map(|&weight| find.program.ty(weight)).chain(turns.map(|_| total)));
        let combine = routine(&types, |inputs| {
            let (values, rest) = inputs.split_at(count);
            let (weights, total) = rest.split_at(weights.len());
            vec![combine(Turn { values, weights, total: total.first().copied() })]
        });
        Axis {
            coordinate,
            table,
            taps: Taps { count, find, combine, turns, are_consecutive, is_reversed, reach, centres, shortcut: None },
        }
    }

    /// The axis that takes its one tap as it is.
    pub fn picked(self, ty: Ty) -> Axis {
        self.combined([ty; 2], |turn| turn.values[0])
    }
}

impl Axis {
    /// An axis of `[N, H, W, C]` that keeps its indices and its values.
    pub fn kept(shape: &[usize], axis: usize, ty: Ty) -> Self {
        Places::single(Term::indices(shape, axis), |index| index)
            .around(Some(Centres { offset: 0.0, step: 1.0 }))
            .picked(ty)
    }

    /// Promises that its routines are those of a shortcut.
    pub fn with_shortcut(self, shortcut: Option<Shortcut>) -> Self {
        Self { taps: Taps { shortcut, ..self.taps }, ..self }
    }

    /// The same axis, for a result whose rows and columns have changed places.
    pub fn transposed(self) -> Self {
        Self { coordinate: self.coordinate.transposed(), ..self }
    }

    /// Only up to `len` of its turns, from the one of this number on.
    pub fn part(&self, first: usize, len: usize) -> Self {
        let old = &self.taps.find;
        let find = routine(&[self.coordinate.ty, Ty::I32], |inputs| {
            let mut results = inputs[0].append(old, &[inputs[0], inputs[1] + first as f64]);
            results.last_mut().into_iter().for_each(|turns| *turns = (*turns - first as f64).max(0).min(len as f64));
            results
        });
        let taps =
            Taps { find, turns: Some(len), reach: self.taps.count * len - 1, centres: None, ..self.taps.clone() };
        Self { taps, ..self.clone() }
    }
}

impl Term {
    /// `[N, H, W, C]` as `[N, W, H, C]`.
    pub fn transposed(self) -> Self {
        self.view(View::Permute([0, 2, 1, 3][..].into()))
    }

    /// A sample of this `[N, H, W, C]`, in which no axis is empty. `images` has the i32 index of each result's
    /// image, as `[K, 1, 1, 1]`; without it, each image gives one result.
    pub fn sampled(&self, images: Option<&Self>, axes: [Axis; 2], extra: Option<(Extra, &Self)>) -> Self {
        let own_images = Self::indices(&self.shape, 0);
        let images = images.unwrap_or(&own_images);
        let side = |side: usize| axes.iter().map(|axis| axis.coordinate.shape[side]).max().unwrap_or(1);
        let shape = [images.shape[0], side(1), side(2), self.shape[3]];
        let channels = Self::positions(Ty::I32, Layout::of_axis(&[1, 1, 1, shape[3]], 3));
        let nothing = Self::filled(Ty::U8, &[1; 4], 0);
        let (purpose, extra) = extra.unwrap_or((Extra::Unused, &nothing));
        let [rows, columns] = axes;
        let [row_table, column_table] =
            [rows.table, columns.table].map(|table| table.unwrap_or_else(|| nothing.clone()));
        let inputs = [
            self.clone(),
            row_table,
            column_table,
            images.clone(),
            channels,
            rows.coordinate,
            columns.coordinate,
            extra.clone(),
        ];
        let ty = rows.taps.ty();
        Self::new(Op::Sample(Arc::new(Sampler { axes: [rows.taps, columns.taps], extra: purpose })), ty, &shape, inputs)
    }
}
