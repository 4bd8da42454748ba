//! Contrast-limited adaptive histogram equalisation.

use crate::{
    api::{Expr, IntoExpr},
    base::{
        dtype::{
            DType::{U8, U16},
            Ty,
        },
        error::{Result, ensure, error},
        layout::{Shape, View, count},
    },
    graph::{Direction, TableFunc},
    ops::{
        declaration::{A, AXES, Body, Example, Given, Kind, Literal, Operation, number, required},
        image::{check_type, spatial_axes},
        operators::{builder, options},
        reduce::scope::{Scope, kept_shape},
    },
    term::{Term, formula::map, gather::Coordinate, operand::cast},
};

const NAME: &str = "clahe";
const MAX_TILES: usize = 4096;

/// Equalises u8 or u16 tile by tile and blends the tiles, as OpenCV's CLAHE. `clip_limit` bounds a level's count, as a
/// multiple of the mean count; 0 does not. `tiles` counts them down and across. `bit_shift` drops low bits first.
///
/// # Errors
///
/// Refuses other types, fewer than two axes, no tiles or over 4,096 a side, a limit that is NaN, and a shift of all the
/// bits.
///
/// # Examples
///
/// ```
/// let engine = wgpix::Engine::cpu();
/// let a = engine.upload(&[10u8, 20, 30, 40], [2, 2])?;
/// let result = wgpix::clahe(&a).clip_limit(0.0).tiles([1, 1]).eval()?;
/// assert_eq!(result.to_vec::<u8>()?, [64, 128, 191, 255]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn clahe(a: impl IntoExpr) -> Clahe {
    Clahe { a: a.into_expr(), clip_limit: 40.0, tiles: [8, 8], bit_shift: 0, axes: None }
}

pub(super) const CLAHE: Operation = Operation {
    name: "clahe",
    doc: "Equalises u8 or u16 tile by tile and blends the tiles, as OpenCV's CLAHE. `clip_limit` bounds a \
        level's count, as a multiple of the mean count; 0 does not. `tiles` counts them down and across. \
        `bit_shift` drops low bits first.",
    refuses: "other types, fewer than two axes, no tiles or over 4,096 a side, a limit that is NaN, and a shift of \
        all the bits",
    parameters: &[
        A,
        number("clip_limit", 40.0),
        required("tiles", Kind::Shape).or(Literal::Integer(8)).by_keyword(),
        required("bit_shift", Kind::Integer).or(Literal::Integer(0)).by_keyword(),
        AXES,
    ],
    body: Body::Elements(|x| {
        let tiles = match x.shape("tiles")?[..] {
            [both] => [both; 2],
            [down, across] => [down, across],
            ref other => return Err(error!(Argument, NAME, "`tiles` is one number or two, not {other:?}")),
        };
        let call = clahe(x.expr("a")?)
            .clip_limit(x.get("clip_limit")?)
            .tiles(tiles)
            .given(x.count("bit_shift")?, Clahe::bit_shift);
        Ok(call.given(x.get("axes")?, Clahe::axes).into())
    }),
    example: Example {
        arrays: &[("a", "[[10, 20], [30, 40]]", U8)],
        arguments: "a, clip_limit=0, tiles=1",
        result: "[[64, 128], [191, 255]]",
    },
    samples: &[(&[U8], "a, clip_limit=3, tiles=[3, 2]"), (&[U16], "a[..., 0], tiles=[2, 3], bit_shift=6")],
};

/// A call of [`clahe`].
#[derive(Debug, Clone)]
#[must_use]
pub struct Clahe {
    a: Expr,
    clip_limit: f64,
    tiles: [usize; 2],
    bit_shift: u32,
    axes: Option<[isize; 2]>,
}

builder!(Clahe);
options! { Clahe:
    /// The most that a level counts, as a multiple of the mean count: 40 by default, or 0 for no limit.
    clip_limit: f64,
    /// The number of tiles down and across; 8 each by default.
    tiles: [usize; 2],
    /// The low bits that do not count. The result has zeros there.
    bit_shift: u32,
    /// The axes of the rows and of the columns, if they are not an image's usual ones.
    axes: [isize; 2],
}

/// The tiles whose centres lie on either side of each row or column, and its share of the way between them.
struct Between {
    tiles: [Term; 2],
    share: Term,
}

impl Clahe {
    fn build(self) -> Result<Term> {
        let (a, tiles, shift) = (self.a.term(NAME)?, self.tiles, self.bit_shift);
        check_type(NAME, "the image", a, &[Ty::U8, Ty::U16])?;
        let axes = spatial_axes(NAME, &a.shape, self.axes)?;
        let has_tiles = tiles.iter().all(|count| (1..=MAX_TILES).contains(count));
        ensure!(has_tiles, Argument, NAME, "there must be 1 to {MAX_TILES} tiles a side, not {tiles:?}");
        ensure!(shift < 8 * a.ty.size() as u32, Argument, NAME, "a shift of {shift} leaves no bits of {}", a.ty);
        ensure!(!self.clip_limit.is_nan(), Argument, NAME, "the limit cannot be NaN");
        if count(&a.shape) == 0 {
            return Ok(a.clone());
        }
        let (tiled, bins) = (self.tiled(a, axes)?, (a.ty.all_bits() as usize + 1) >> shift);
        let levels = |image: &Term| map(NAME, [image], |[value]| value.cast(Ty::U32) >> shift);
        let (size, counts) =
            ([tiled.shape[2], tiled.shape[4]], Scope::over(&[2, 4]).tally(NAME, &levels(&tiled)?, bins)?);
        let tables = self.tables(&counts, size[0] as f64 * size[1] as f64, a.ty)?;

        let (rows, columns) =
            (Between::new(&a.shape, axes[0], size[0], tiles[0])?, Between::new(&a.shape, axes[1], size[1], tiles[1])?);
        let (by_planes, levels) =
            (tables.clone().reshape(&[&kept_shape(&a.shape, &axes), &tables.shape[1..]].concat()), levels(a)?);
        let mapped = |row: &Term, column: &Term| {
            let planes = (0..a.shape.len()).filter(|axis| !axes.contains(axis)).map(Coordinate::Axis);
            let coordinates: Vec<_> =
                planes.chain([row, column, &levels].map(|own| Coordinate::Computed(own.clone()))).collect();
            cast(NAME, &tables.look_up(TableFunc::Entry, &by_planes.places(NAME, &a.shape, &coordinates)?), Ty::F32)
        };
        let mixed = rows.mix(|row| columns.mix(|column| mapped(row, column)))?;
        map(NAME, [&mixed], |[value]| (value.cast(a.ty).cast(Ty::I32) << shift).cast(a.ty))
    }

    /// The image as `[planes, tiles down, rows, tiles across, columns]`. Unless both sides divide, OpenCV
    /// extends both by reflection, even one that does.
    fn tiled(&self, a: &Term, axes: [usize; 2]) -> Result<Term> {
        let order: Shape = (0..a.shape.len()).filter(|axis| !axes.contains(axis)).chain(axes).collect();
        let (sides, planes) = (axes.map(|axis| a.shape[axis]), count(&kept_shape(&a.shape, &axes)));
        let image = a.clone().view(View::Permute(order)).reshape(&[planes, sides[0], sides[1]]);
        let divides = sides[0] % self.tiles[0] == 0 && sides[1] % self.tiles[1] == 0;
        let [height, width] = [0, 1].map(|side| sides[side] / self.tiles[side] + usize::from(!divides));
        let shape = [planes, self.tiles[0], height, self.tiles[1], width];
        if divides {
            return Ok(image.reshape(&shape));
        }
        let reflected = |side: usize, own: &[usize]| {
            let period = (2 * sides[side] - 2).max(1);
            let indices = (0..count(own)).map(|index| (index % period).min(period - index % period) as u64);
            Term::constant(Ty::U32, own, indices).map(Coordinate::Computed)
        };
        image.gather(
            NAME,
            &shape,
            &[Coordinate::Axis(0), reflected(0, &[shape[1], height, 1, 1])?, reflected(1, &shape[3..])?],
        )
    }

    /// What each level becomes in each tile. Counts beyond the limit are dealt out evenly, and the last few
    /// at even steps.
    fn tables(&self, counts: &Term, area: f64, ty: Ty) -> Result<Term> {
        let bins = counts.shape[3] as f64;
        let limit = if self.clip_limit > 0.0 { (self.clip_limit * area / bins).trunc().max(1.0) } else { area };
        let kept = map(NAME, [counts], |[count]| count.min(limit))?.scan(3);
        let total = kept.channel(counts.shape[3] - 1);
        map(NAME, [&kept, &total, &Term::indices(&counts.shape, 3)], |[kept, total, level]| {
            let (excess, level) = (area - total, level.bitcast(Ty::U32));
            let each = excess / bins;
            let spare = excess - each * bins;
            let through = kept + each * (level + 1) + (level / (bins / spare) + 1).min(spare);
            (through.cast(Ty::F32) * f64::from((bins - 1.0) as f32 / area as f32)).cast(ty)
        })
    }
}

impl Between {
    /// For an axis of a shape, which has this many `tiles` of some `size`.
    fn new(shape: &[usize], axis: usize, size: usize, tiles: usize) -> Result<Self> {
        let places = map(NAME, [&Term::indices(shape, axis)], |[index]| {
            index.cast(Ty::F32).tame() * f64::from(1.0 / size as f32) - 0.5
        })?;
        let before = map(NAME, [&places], |[place]| place.tame().round(Direction::Down))?;
        let tile = |step: i32| {
            map(NAME, [&before], |[before]| (before.cast(Ty::I16).cast(Ty::I32) + step).max(0).min(tiles as i32 - 1))
        };
        Ok(Self {
            tiles: [tile(0)?, tile(1)?],
            share: map(NAME, [&places, &before], |[place, before]| place.tame() - before)?,
        })
    }

    /// The mix of what the two tiles give, as f32.
    fn mix(&self, of_tile: impl Fn(&Term) -> Result<Term>) -> Result<Term> {
        map(NAME, [&of_tile(&self.tiles[0])?, &of_tile(&self.tiles[1])?, &self.share], |[first, second, share]| {
            first * (1 - share.tame()) + second * share.tame()
        })
    }
}
