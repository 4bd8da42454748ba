//! One kernel's program, with its operands as layouts over the kernel's shape.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{Filter, Sample, Tabulated};
use crate::{
    base::{
        dtype::Ty,
        layout::{Layout, Shape},
        memory::SharedBytes,
    },
    graph::{Func, Place, Program, TableFunc, UserFunction, ancestors},
};

/// The constants, and chunks of lists, that a kernel's parameters hold, less those of a reduction's last steps.
const MAX_PARAMETER_ENTRIES: usize = 324;
const ENTRY_BYTES: usize = 16;

/// A program whose loads all have the kernel's shape.
#[derive(Debug, Clone, Default)]
pub(crate) struct Fused {
    pub program: Program,
    pub operands: SmallVec<[Operand; 4]>,
    /// Each with the function that reads it.
    pub tables: Vec<(TableFunc, Table)>,
    pub functions: Vec<Arc<UserFunction>>,
    pub samples: Vec<Sample>,
    pub filters: Vec<Filter>,
    /// What [`Func::Tabulated`] reads.
    pub tabulated: Option<Tabulated>,
    /// The kernel's shape, where that splits some axes of its node's.
    pub refined: Option<Shape>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Operand {
    pub origin: Origin,
    pub ty: Ty,
    pub layout: Layout,
    pub guards: Guards,
}

/// Masks that decide whether a source is worth reading, as sets of load numbers.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Guards {
    /// Each of these must select some lane.
    pub set: u32,
    /// Each of these must leave some lane out.
    pub clear: u32,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Origin {
    Buffer(usize),
    List(SharedBytes),
    Position,
    /// The results of the filter of this number.
    Filter(usize),
    /// Selects where the position is in `low..high`.
    Range {
        low: i64,
        high: i64,
        /// Whether it is one of a set that gives each index a value of its own, whatever the sizes.
        is_choice: bool,
    },
}

/// `len` packed elements at `offset`, which answer the positions from `first` on.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Table {
    pub buffer: usize,
    pub ty: Ty,
    pub offset: i64,
    pub first: usize,
    pub len: usize,
    pub is_window: bool,
}

impl Table {
    /// All of a packed place.
    pub fn of(Place { buffer, ty, layout }: &Place) -> Self {
        Self { buffer: *buffer, ty: *ty, offset: layout.offset, first: 0, len: layout.count(), is_window: false }
    }

    pub fn window(self, start: usize, len: usize) -> Self {
        Self {
            offset: self.offset + start as i64,
            first: start,
            len: len.min(self.len - start),
            is_window: true,
            ..self
        }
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

    /// Adds a function of a step that reads a table, and gives a `ty`.
    pub fn look_up(&mut self, func: TableFunc, table: Table, ty: Ty, operand: u8) -> u8 {
        let known = self.tables.iter().position(|known| *known == (func, table));
        let number = known.unwrap_or_else(|| {
            self.tables.push((func, table));
            self.tables.len() - 1
        });
        self.program.push(Func::Lookup(func, number as u8), ty, &[operand])
    }

    /// Makes a step the result, and drops the steps that it does not need. Loads all stay, because masks
    /// know them by their numbers.
    pub(super) fn keep(&mut self, result: u8) {
        let old = std::mem::take(&mut self.program);
        let (kept, mut numbers) = (ancestors(&old.steps, result.into(), |_| true), vec![0; old.steps.len()]);
        let is_load = |index: &usize| matches!(old.steps[*index].func, Func::Input(_));
        for index in (0..old.steps.len()).filter(is_load).chain(kept.into_iter().filter(|index| !is_load(index))) {
            let step = old.steps[index];
            numbers[index] = match step.func {
                Func::Const(number) => self.program.constant(step.ty, old.constants[usize::from(number)]),
                _ => self.program.push_step(step.renumbered(|arg| numbers[usize::from(arg)])),
            };
        }
        if numbers[usize::from(result)] != self.program.result() {
            self.program.push(Func::Bitcast, old.ty(result), &[numbers[usize::from(result)]]);
        }
    }

    pub(super) fn fits_parameters(&self) -> bool {
        let lists = self.operands.iter().map(|operand| match &operand.origin {
            Origin::List(bytes) => bytes.len().div_ceil(ENTRY_BYTES),
            _ => 0,
        });
        let of_table = self.tabulated.as_ref().map_or(0, |table| table.constants.len());
        let of_samples: usize = self.samples.iter().map(|sample| sample.source.constants(&sample.sampler)).sum();
        let of_filters: usize = self.filters.iter().map(|own| Filter::constants(&own.rule, &own.source)).sum();
        self.program.constants.len() + of_table + of_samples + of_filters + lists.sum::<usize>()
            <= MAX_PARAMETER_ENTRIES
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
        let looks_up = |fused: &Self| fused.tables.iter().any(|(_, table)| table.buffer == destination.buffer);
        let samples = |pixel: &Self| {
            looks_up(pixel) || pixel.operands.iter().any(|own| own.origin == Origin::Buffer(destination.buffer))
        };
        self.operands.iter().any(elsewhere)
            || looks_up(self)
            || self.samples.iter().any(|sample| samples(&sample.source.pixel))
            || self.filters.iter().any(|filter| samples(&filter.source.pixel))
    }
}
