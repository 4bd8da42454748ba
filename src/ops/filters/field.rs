//! An image with its border, and the ways of taking it through some stages.

use super::MAX_SIDE;
use crate::{
    api::Expr,
    base::error::{Result, ensure},
    graph::filter::{MAX_STENCIL_CHANNELS, MAX_STENCIL_SIDE, Window},
    ops::{
        border::{Border, MAX_EXTENT},
        movement::pad::padded,
    },
    term::{
        Term,
        filter::{Finish, Stage, Volumes},
        formula::map,
    },
};

/// The most elements of a row with its margins. Places beyond an edge then fit a word.
const MAX_ROW: usize = 1 << 30;
/// With up to this many taps, a loop over all of them is quicker than a temporary between two passes.
const FEW_TAPS: usize = 25;
/// Rows of a multiple of so many columns all start alike in memory.
const ROUND_COLUMNS: usize = 16;

/// The value of a constant border.
#[derive(Clone)]
pub(super) enum Fill {
    /// Zero, unless the filter has its own.
    Default,
    Bits(u64),
    /// A list, or a number on the device. It is put around the image beforehand.
    Padded(Expr),
}

#[derive(Clone)]
pub(super) struct Field {
    pub operation: &'static str,
    /// `[B, D, H, W, C]`, in which no axis is empty.
    pub term: Term,
    pub border: Border,
    pub fill: Fill,
    /// How many of the depth, the rows and the columns it is filtered along. They are the last ones.
    pub axes: usize,
}

/// A window's extent along the depth (0), the rows (1) or the columns (2).
#[derive(Clone, Copy)]
pub(super) struct Line {
    pub axis: usize,
    pub size: usize,
    pub anchor: usize,
}

/// A stage along one line.
pub(super) type Lined = (Line, Box<dyn Stage>);

impl Line {
    /// The window of its stage. The depth is filtered as the rows of an image whose columns are whole planes.
    pub fn window(self) -> Window {
        Window::line(self.axis.max(1), self.size, self.anchor)
    }

    pub fn tap(self, index: usize) -> [usize; 3] {
        if self.axis == 2 { [0, 0, index] } else { [0, index, 0] }
    }

    /// The window that it has in a volume.
    pub fn reach(self) -> Window {
        Window::line(self.axis, self.size, self.anchor)
    }
}

impl Field {
    /// The same border around other elements.
    pub fn with(&self, term: Term) -> Self {
        Self { term, ..self.clone() }
    }

    /// An argument for the depth, the rows and the columns. `flat` is that of an image's depth.
    pub fn per_axis<T: Clone>(&self, name: &str, given: &[T], flat: T) -> Result<[T; 3]> {
        let (len, axes) = (given.len(), self.axes);
        ensure!(len == 1 || len == axes, Argument, self.operation, "`{name}` needs one entry or {axes}, not {len}");
        Ok(std::array::from_fn(|axis| (axis + axes).checked_sub(3).map_or(&flat, |own| &given[own % len]).clone()))
    }

    /// The window of a size, whose anchor is at its centre unless one is given.
    pub fn window(&self, size: [usize; 3], anchor: Option<&[usize]>) -> Result<Window> {
        let (operation, own) = (self.operation, 3 - self.axes..);
        let shown = &size[own.clone()];
        ensure!(!size.contains(&0), Argument, operation, "a window of {shown:?} has no taps");
        ensure!(
            size.iter().all(|&side| side <= MAX_SIDE),
            Argument,
            operation,
            "a window of {shown:?} is too large; the limit of a side is {MAX_SIDE}"
        );
        let anchor = anchor.map_or(Ok(size.map(|side| side / 2)), |given| self.per_axis("anchor", given, 0))?;
        let is_inside = (0..3).all(|axis| anchor[axis] < size[axis]);
        ensure!(is_inside, Argument, operation, "the anchor {:?} is outside a window of {shown:?}", &anchor[own]);
        Ok(Window { size, anchor })
    }

    /// A size with one tap along each axis that has one index, where all taps would be that one.
    pub fn without_flat_axes(&self, size: [usize; 3]) -> [usize; 3] {
        let is_flat = |axis: usize| self.term.shape[1 + axis] == 1 && self.border != Border::Constant;
        [0, 1, 2].map(|axis| if is_flat(axis) { 1 } else { size[axis] })
    }

    /// The lines of a window, from the innermost axis outwards.
    pub fn lines(&self, window: Window) -> impl Iterator<Item = Line> + use<> {
        (3 - self.axes..3).rev().map(move |axis| Line { axis, size: window.size[axis], anchor: window.anchor[axis] })
    }

    /// Whether its border is a value that not all stages keep, as they do a zero.
    pub fn has_fill(&self) -> bool {
        !matches!(self.fill, Fill::Default | Fill::Bits(0))
    }

    /// The image with the margins that a window reaches. Its own border is one that costs nothing.
    pub fn widened(&self, window: Window) -> Result<Self> {
        Ok(Self { border: Border::Replicate, fill: Fill::Default, ..self.with(self.extended(window)?) })
    }

    /// The same, with a few more columns at the end if it gains any. Filters are quicker on such rows.
    pub fn widened_to_round_rows(&self, mut window: Window) -> Result<Self> {
        let columns = self.term.shape[3] + window.size[2] - 1;
        if window.size[2] > 1 {
            window.size[2] += columns.next_multiple_of(ROUND_COLUMNS) - columns;
        }
        self.widened(window)
    }

    fn extended(&self, window: Window) -> Result<Term> {
        let widths = [(0, 0), window.margins(0), window.margins(1), window.margins(2), (0, 0)];
        let value = match &self.fill {
            _ if self.border != Border::Constant => return self.border.extend(self.operation, &self.term, &widths),
            Fill::Default => 0.into(),
            &Fill::Bits(bits) => Expr::new(|| Ok(Term::filled(self.term.ty, &[], bits))),
            Fill::Padded(value) => value.clone(),
        };
        padded(self.operation, &self.term, &widths, &value)
    }

    /// What some work gives, when it takes those margins as a part of the image and so never sees a border.
    pub fn with_margins(&self, window: Window, work: impl FnOnce(&Self) -> Result<Term>) -> Result<Term> {
        let wider = work(&self.widened(window)?)?;
        Ok((0..3).fold(wider, |term, axis| term.range(1 + axis, window.anchor[axis], self.term.shape[1 + axis])))
    }

    /// What some work gives, whose field has at most one number for a border.
    pub fn with_plain_border(&self, window: Window, work: impl FnOnce(&Self) -> Result<Term>) -> Result<Term> {
        if matches!(self.fill, Fill::Padded(_)) { self.with_margins(window, work) } else { work(self) }
    }

    /// Its elements for a window, if it has a plain border.
    pub fn volumes(&self, window: Window) -> Result<Volumes> {
        let shape = &self.term.shape;
        let row = (shape[3] + window.size[2]).saturating_mul(shape[4]);
        ensure!(
            shape[1..4].iter().all(|&extent| extent <= MAX_EXTENT) && row <= MAX_ROW,
            Shape,
            self.operation,
            "the image is too large: an axis has at most {MAX_EXTENT} indices, and a row or a volume's plane \
             {MAX_ROW} elements"
        );
        let fill = if let Fill::Bits(bits) = self.fill { bits } else { 0 };
        Ok(Volumes { term: self.term.clone(), border: self.border, fill })
    }

    /// Takes each channel through one stage.
    pub fn filtered(&self, stage: &dyn Stage, finish: Finish) -> Result<Term> {
        self.with_plain_border(stage.window(), |field| field.volumes(stage.window())?.filtered(&[stage], finish))
    }

    /// Takes each channel through a stage for each of some lines. The first two share a filter, if they are short.
    pub fn separably(&self, stages: &[Lined], finish: Finish) -> Result<Term> {
        let window = stages.iter().fold(Window::POINT, |window, (line, _)| window.over(line.reach()));
        let [_, height, width] = window.size;
        let has_stencil = height.max(width) <= MAX_STENCIL_SIDE && self.term.shape[4] <= MAX_STENCIL_CHANNELS;
        let are_joined = has_stencil || height * width <= FEW_TAPS;
        let groups: Vec<_> = stages.chunk_by(|(a, _), (b, _)| a.axis.min(b.axis) > 0 && are_joined).collect();
        let work = |field: &Self| {
            let Some((last, earlier)) = groups.split_last() else {
                return map(self.operation, [&field.term], |[element]| finish(element));
            };
            let step = |term, group: &&[Lined]| field.with(term).through(group, &|total| total);
            field.with(earlier.iter().try_fold(field.term.clone(), step)?).through(last, finish)
        };
        let keep_fill = stages.iter().all(|(_, stage)| stage.keeps_constants());
        if groups.len() > 1 && self.has_fill() && !keep_fill {
            self.with_margins(window, work)
        } else {
            self.with_plain_border(window, work)
        }
    }

    /// One filter, of the depth alone or of the other axes.
    fn through(&self, group: &[Lined], finish: Finish) -> Result<Term> {
        let (shape, stages): (_, Vec<_>) = (&self.term.shape, group.iter().map(|(_, stage)| &**stage).collect());
        let planes = [shape[0], 1, shape[1], shape[2..].iter().product(), 1];
        let field =
            self.with(if group[0].0.axis == 0 { self.term.clone().reshape(&planes) } else { self.term.clone() });
        Ok(field.volumes(stages[0].window())?.filtered(&stages, finish)?.reshape(shape))
    }
}
