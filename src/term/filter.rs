//! Builds filters: the window around each element, combined by formulas.

use std::{
    any::TypeId,
    hash::Hash,
    num::NonZeroUsize,
    sync::{
        Arc, LazyLock,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

use foldhash::HashMap;
use smallvec::SmallVec;

use super::{Term, formula::Value, sampler::routine};
use crate::{
    base::{
        cache::{Cache, Key},
        dtype::Ty,
        error::Result,
        memory::{self, SharedBytes},
    },
    fuse::MAX_LIST_BYTES,
    graph::{
        Func, Op, TableFunc,
        border::Border,
        filter::{Filter, MAX_STENCIL_CHANNELS, MAX_STENCIL_SIDE, Pass, Window, packed_tap},
        sampler::Routine,
    },
};

/// The most constants of a stencil. With those of its passes, they fit a kernel.
const MAX_STENCIL_CONSTANTS: usize = 92;
/// Writing a filter's formulas takes longer than a light one takes on a 4K frame.
const CACHED_FILTERS: NonZeroUsize = NonZeroUsize::new(64).unwrap();
const MAX_CACHED_BYTES: usize = 1 << 16;

/// The place of a tap in a window, and the words that go with it.
pub(crate) struct Turn {
    pub tap: [usize; 3],
    pub weights: SmallVec<[u32; 4]>,
}

impl Turn {
    pub fn new(tap: [usize; 3], weights: &[u32]) -> Self {
        Self { tap, weights: weights.into() }
    }
}

/// What tells a stage from all others: its type and its fields.
pub(crate) trait Identity {
    fn add_to(&self, key: &mut Key);
}

impl<T: Hash + 'static> Identity for T {
    fn add_to(&self, key: &mut Key) {
        (TypeId::of::<T>(), self).hash(key);
    }
}

/// A way of combining the taps of a window. [`Pass`] has the meaning of its formulas.
pub(crate) trait Stage: Identity {
    fn window(&self) -> Window;

    /// Whether it gives any value that all its taps have.
    fn keeps_constants(&self) -> bool {
        false
    }

    /// There is at least one, and all have as many weights.
    fn turns(&self) -> Vec<Turn>;

    fn rounds(&self) -> usize {
        1
    }

    fn start<'a>(&self, image: Value<'a>) -> Vec<Value<'a>>;

    /// A tap has a value for each channel of its group. The weights are i32.
    fn step<'a>(&self, totals: &[Value<'a>], tap: &[Value<'a>], weights: &[Value<'a>]) -> Vec<Value<'a>>;

    fn renew<'a>(&self, totals: &[Value<'a>]) -> Vec<Value<'a>> {
        totals.into()
    }

    fn close<'a>(&self, totals: &[Value<'a>]) -> Vec<Value<'a>> {
        vec![totals[0]]
    }

    fn is_median(&self) -> bool {
        false
    }

    /// Whether its stencil keeps no rows, and so may have any number.
    fn has_any_height(&self) -> bool {
        false
    }

    /// The same result as straight-line code, if it has such a form.
    fn stencil<'a>(&self, _: &mut Neighbours<'a>) -> Option<Value<'a>> {
        None
    }
}

/// The values around the current element, which is the bottom left of a stencil's window.
pub(crate) struct Neighbours<'a> {
    /// The current element in each image of the window.
    images: Vec<Value<'a>>,
    /// The columns from one pixel to the next.
    pub spacing: usize,
    /// Whether they are the taps of the source itself, whose earlier rows can be read again.
    pub is_source: bool,
    known: HashMap<[usize; 3], Value<'a>>,
}

impl<'a> Neighbours<'a> {
    pub fn current(&self) -> Value<'a> {
        self.images[0]
    }

    /// The neighbours of what a formula makes of each element.
    pub fn map(&self, formula: impl Fn(Value<'a>) -> Value<'a>) -> Self {
        let images = self.images.iter().map(|&value| formula(value)).collect();
        Self { images, spacing: self.spacing, is_source: false, known: HashMap::default() }
    }

    /// The value in an image, so many rows up and pixels to the right.
    pub fn at(&mut self, image: usize, up: usize, right: usize) -> Value<'a> {
        if let Some(&value) = self.known.get(&[image, up, right]) {
            return value;
        }
        let value = match (up, right) {
            (0, 0) => self.images[image],
            (_, 0) => self.at(image, up - 1, 0).up(1),
            _ => self.at(image, up, 0).right(right),
        };
        *self.known.entry([image, up, right]).or_insert(value)
    }
}

/// A stencil that takes the rows of a window from the top. Each row works on the current line, and on what the rows above
/// it made of theirs, so no line need be kept. The items are in the order of their rows, and there is at least one.
pub(crate) fn down_the_rows<'a, T>(
    height: usize,
    items: &[T],
    row_of: impl Fn(&T) -> usize,
    mut add_row: impl FnMut(Option<Value<'a>>, &[T]) -> Option<Value<'a>>,
) -> Value<'a> {
    let (mut total, mut last) = (None::<Value>, 0);
    for row in items.chunk_by(|a, b| row_of(a) == row_of(b)) {
        total = add_row(total.map(|total| total.up(row_of(&row[0]) - last)), row);
        last = row_of(&row[0]);
    }
    total.expect("it has a row").up(height - 1 - last)
}

impl Value<'_> {
    /// In a stencil: this value so many rows earlier. Each of those rows takes a register for each lane.
    pub fn up(self, rows: usize) -> Self {
        (0..rows).fold(self, |value, _| value.call(Func::Up, value.ty(), &[]))
    }

    /// In a stencil: this value so many pixels further on.
    pub fn right(self, pixels: usize) -> Self {
        if pixels == 0 { self } else { self.call(Func::Right(pixels as u8), self.ty(), &[]) }
    }

    /// In a stencil: one value that has two formulas, which neighbouring pixels take in turn.
    pub fn or_at_odd_pixels(self, other: Self) -> Self {
        self.call(Func::Either, self.ty(), &[other])
    }

    /// In a pass: the entry at this position of the filter's table, which has a type.
    pub fn entry_of(self, ty: Ty) -> Self {
        self.call(Func::Lookup(TableFunc::Entry, 0), ty, &[])
    }
}

/// A formula that ends a filter.
pub(crate) type Finish<'f> = &'f dyn for<'a> Fn(Value<'a>) -> Value<'a>;

/// A batch of volumes with a border. An image is a volume whose depth is 1.
#[derive(Clone)]
pub(crate) struct Volumes {
    /// `[B, D, H, W, C]`, in which no axis is empty.
    pub term: Term,
    pub border: Border,
    /// The bits of a constant border.
    pub fill: u64,
}

impl Volumes {
    /// Applies some stages to each channel, each stage to the results of the one before.
    pub fn filtered(&self, stages: &[&dyn Stage], finish: Finish) -> Result<Term> {
        self.filtered_in_groups(1, stages, None, finish)
    }

    /// Likewise to `group` channels together, which is one or all. The stages may read some `entries`.
    pub fn filtered_in_groups(
        &self,
        group: usize,
        stages: &[&dyn Stage],
        entries: Option<&Term>,
        finish: Finish,
    ) -> Result<Term> {
        // In a browser, a term cannot be shared between threads, and so cannot be static.
        static CACHE: LazyLock<Cache<(Arc<Filter>, SharedBytes)>> = LazyLock::new(|| Cache::new(CACHED_FILTERS));
        let [batch, depth, height, width, channels] = self.term.shape[..] else { unreachable!("it has five axes") };
        // A closure has no identity but the steps that it writes.
        let last = stages[stages.len() - 1];
        let ending = routine(&[Ty::I32], |image| vec![finish(last.close(&last.start(image[0]))[0])]);
        let mut key = Key::of((self.term.ty, self.border, self.fill, [depth, channels, group], &ending));
        stages.iter().for_each(|&stage| stage.add_to(&mut key));
        let (filter, turns) =
            CACHE.get(key, || self.described(group, stages, finish), |(_, turns)| turns.len() <= MAX_CACHED_BYTES)?;
        let turns = Term::new(Op::Constant(turns.clone()), Ty::I32, &[turns.len() / Ty::I32.size()], []);

        let (ty, shape) =
            (ending.program.ty(ending.results[0]), [batch * depth, height, width * filter.spacing, group]);
        let inputs = [self.term.clone().reshape(&shape), turns.clone(), entries.cloned().unwrap_or(turns)];
        Ok(Term::new(Op::Filter(filter), ty, &shape, inputs).reshape(&self.term.shape))
    }

    /// That filter, and the words of its turns.
    fn described(&self, group: usize, stages: &[&dyn Stage], finish: Finish) -> Result<(Arc<Filter>, SharedBytes)> {
        static MADE: AtomicU64 = AtomicU64::new(0);
        let (depth, spacing, mut ty) = (self.term.shape[1], self.term.shape[4] / group, self.term.ty);
        let (mut passes, mut words) = (Vec::new(), Vec::new());
        for (number, &stage) in stages.iter().enumerate() {
            let pass = pass_of(stage, ty, group, &mut words, (number + 1 == stages.len()).then_some(finish));
            ty = pass.close.program.ty(pass.close.results[0]);
            passes.push(pass);
        }
        let window = stages.iter().fold(Window::POINT, |inner, stage| stage.window().over(inner));
        let is_short = |axis: usize| window.size[axis] <= MAX_STENCIL_SIDE;
        let has_stencil = is_short(2)
            && (is_short(1) || matches!(stages, [only] if only.has_any_height()))
            && (window.size[2] == 1 || spacing <= MAX_STENCIL_CHANNELS);
        let stencil = has_stencil.then(|| stencil_of(stages, self.term.ty, window, spacing, finish)).flatten();
        let is_median = matches!(stages, [only] if only.is_median());
        let (serial, &Self { border, fill, .. }) = (MADE.fetch_add(1, Relaxed), self);
        let filter = Filter { serial, border, fill, depth, spacing, window, passes, stencil, is_median };

        // A constant that is longer than a list stays on the device.
        words.resize(words.len().max(MAX_LIST_BYTES / 4 + 1), 0);
        Ok((Arc::new(filter), memory::packed(Ty::I32.size(), words.len(), words.into_iter().map(u64::from))?.into()))
    }
}

/// The pass of a stage whose taps have a type. Its turns are added to `words`.
fn pass_of(stage: &dyn Stage, ty: Ty, group: usize, words: &mut Vec<u32>, finish: Option<Finish>) -> Pass {
    let (turns, first_word) = (stage.turns(), words.len());
    for turn in &turns {
        words.extend([packed_tap(turn.tap)].iter().chain(&turn.weights));
    }
    let weights = turns[0].weights.len();
    let start = routine(&[Ty::I32], |inputs| stage.start(inputs[0]));
    let totals: Vec<_> = start.results.iter().map(|&total| start.program.ty(total)).collect();
    let step = routine(&[&totals[..], &vec![ty; group], &vec![Ty::I32; weights]].concat(), |inputs| {
        let (totals, rest) = inputs.split_at(totals.len());
        stage.step(totals, &rest[..group], &rest[group..])
    });
    let mut close = routine(&totals, |totals| {
        stage.close(totals).into_iter().map(|result| finish.map_or(result, |finish| finish(result))).collect()
    });
    // This tells an engine that the results' bits are seen.
    close.program.push(Func::Channels, close.program.ty(close.results[0]), &close.results);
    let (size, rounds, renew) = (stage.window().size, stage.rounds(), routine(&totals, |totals| stage.renew(totals)));
    Pass { size, first_word, turns: turns.len(), weights, rounds, start, step, renew, close }
}

/// `None` unless all the stages have stencils, and those fit a kernel together.
fn stencil_of(stages: &[&dyn Stage], ty: Ty, window: Window, spacing: usize, finish: Finish) -> Option<Routine> {
    let stencil = routine(&vec![ty; window.size[0]], |images| {
        let apply = |images: Vec<_>, (number, stage): (usize, &&dyn Stage)| {
            let is_source = number == 0;
            Some(vec![stage.stencil(&mut Neighbours { images, spacing, is_source, known: HashMap::default() })?])
        };
        let result = stages.iter().enumerate().try_fold(images.to_vec(), apply).map(|results| finish(results[0]));
        result.map(|result| result.call(Func::Bitcast, result.ty(), &[])).into_iter().collect()
    });
    let fits =
        stencil.program.steps.len() <= u8::MAX.into() && stencil.program.constants.len() <= MAX_STENCIL_CONSTANTS;
    (fits && !stencil.results.is_empty()).then_some(stencil)
}
