//! The steps from pixels to objects, whose results depend on whole images. The one input of each is `[N, H, W]`.

/// A pixel of at least this is sure to be kept by [`Objects::Hysteresis`].
pub(crate) const STRONG: u8 = 128;
/// The words of a row of [`Objects::Extents`].
pub(crate) const EXTENT_WORDS: usize = 10;
/// The height and width of a tile of [`Objects::TileMoments`].
pub(crate) const MOMENT_TILE: [usize; 2] = [64, 512];
/// The powers of x and y in each moment.
pub(crate) const POWERS: [[usize; 2]; 10] =
    [[0, 0], [1, 0], [0, 1], [2, 0], [1, 1], [0, 2], [3, 0], [2, 1], [1, 2], [0, 3]];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Objects {
    /// Of u8, in one axis of i32: each pixel's label, and then how many labels each image has. Zeros have the label 0.
    Label(Linking),
    /// Of u8: 255 on each 8-connected component that has a [`STRONG`] pixel, and 0 elsewhere.
    Hysteresis,
    /// Of u8: the u32 square of the distance to the nearest zero, saturated.
    SquaredDistance,
    /// Of i32 labels: words `[N, labels, 10]`. A row has the greatest `W - x`, `H - y`, `x + 1` and `y + 1` of a label's pixels, and
    /// then their number and the sums of their x and y, in two words each. Other labels are skipped.
    Extents,
    /// Of u8: i64 `[N, rows, columns, 10]`, with the moments of each tile about its own corner.
    TileMoments,
}

/// Which pixels touch, and in what order components are numbered.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Linking {
    pub diagonal: bool,
    /// The rows of a *line*, which is 2 only if it is `diagonal`. Components are in the order of their first lines, and then of
    /// their first columns there.
    pub rows: usize,
}

impl Linking {
    pub const BY_BLOCKS: Self = Self { diagonal: true, rows: 2 };
}
