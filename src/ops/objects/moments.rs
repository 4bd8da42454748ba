//! An image's moments. The device sums tiles or rows, and the host adds those up.

use super::planes_of;
use crate::{
    api::{Array, Expr, IntoExpr},
    base::{
        dtype::Ty,
        error::{Result, ensure},
    },
    graph::{
        Fold, Op,
        objects::{MOMENT_TILE, Objects, POWERS},
    },
    ops::{movement::join, operators::options, reduce::scope::ones},
    term::{Term, formula::map},
};
#[cfg(not(target_family = "wasm"))]
use crate::{
    base::dtype::DType::{F32, I16, U8},
    ops::declaration::{A, AXES, Body, Example, Field, Given, Kind, Operation, PerImage, Record, flag, required},
};

const NAME: &str = "moments";
/// Up to this, the sums of any integers fit 128 bits.
const MAX_SIDE: usize = 1 << 21;
const ORDERS: usize = 4;

/// Waits for an image's moments up to the third order. Those of integers are exact sums, rounded once.
///
/// # Errors
///
/// Refuses an image of several channels, and a side above 2²¹.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[0u8, 1, 3], [1, 3])?;
/// let moments = wgpix::moments(&a).get()?;
/// assert_eq!(moments.m10 / moments.m00, 1.75);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn moments(a: impl IntoExpr) -> MomentsOf {
    MomentsOf { a: a.into_expr(), binary: false, axes: None }
}

#[cfg(not(target_family = "wasm"))]
pub(super) const MOMENTS: Operation = Operation {
    name: NAME,
    doc: "Waits for an image's moments up to the third order, or for a list with those of each image of a batch. With \
        `binary`, a pixel that is not zero counts as 1. Those of integers are exact sums, rounded once.",
    refuses: "an image of several channels, and a side above 2²¹",
    parameters: &[A, flag("binary"), AXES],
    body: Body::PerImage(&RECORD, |x| {
        let call = moments(x.expr("a")?).binary(x.get("binary")?).given(x.get("axes")?, MomentsOf::axes);
        let fields = |own: Moments| own.values().map(Field::Number).into();
        Ok(match call.is_batch()? {
            true => PerImage::Batch(call.each()?.into_iter().map(fields).collect()),
            false => PerImage::One(fields(call.get()?)),
        })
    }),
    example: Example {
        arrays: &[("a", "[[0, 1, 3]]", U8)],
        arguments: "a",
        result: "Moments(m00=4.0, m10=7.0, m01=0.0, ...)",
    },
    samples: &[(&[U8, I16], "a[..., 0]"), (&[F32], "p")],
};

macro_rules! moments {
    ($($name:ident)*) => {
        /// What [`moments`] finds, under OpenCV's names. The two digits are the powers of x and y. `m` is a sum about the first
        /// pixel, `mu` one about the centroid, and `nu` the same for any scale of the image.
        #[derive(Debug, Clone, Copy, PartialEq)]
        #[expect(missing_docs, reason = "one rule names them all")]
        #[non_exhaustive]
        pub struct Moments {
            $(pub $name: f64,)*
        }

        #[cfg(not(target_family = "wasm"))]
        const RECORD: Record = Record {
            name: "Moments",
            doc: "What `moments` finds: sums about the first pixel and about the centroid, and the latter for any scale.",
            fields: &[$(required(stringify!($name), Kind::Number)),*],
        };

        impl Moments {
            fn of([$($name),*]: [f64; 24]) -> Self {
                Self { $($name),* }
            }

            #[cfg(not(target_family = "wasm"))]
            fn values(self) -> [f64; 24] {
                [$(self.$name),*]
            }
        }
    };
}

moments!(m00 m10 m01 m20 m11 m02 m30 m21 m12 m03 mu20 mu11 mu02 mu30 mu21 mu12 mu03 nu20 nu11 nu02 nu30 nu21 nu12 nu03);

impl Moments {
    /// The others follow from the plain sums, with OpenCV's roundings.
    fn from_sums(sums: [f64; POWERS.len()]) -> Self {
        let [m00, m10, m01, m20, m11, m02, m30, m21, m12, m03] = sums;
        let inverse = if m00.abs() > f64::EPSILON { 1.0 / m00 } else { 0.0 };
        let (x, y) = if inverse == 0.0 { (0.0, 0.0) } else { (m10 * inverse, m01 * inverse) };
        let second @ [mu20, mu11, mu02] = [m20 - m10 * x, m11 - m10 * y, m02 - m01 * y];
        let third = [
            m30 - x * (3.0 * mu20 + x * m10),
            m21 - x * (2.0 * mu11 + x * m01) - y * mu20,
            m12 - y * (2.0 * mu11 + y * m10) - x * mu02,
            m03 - y * (3.0 * mu02 + y * m01),
        ];
        let square = inverse * inverse;
        let normalised = (second.map(|own| own * square), third.map(|own| own * (square * inverse.abs().sqrt())));
        let all = [&sums[..], &second, &third, &normalised.0, &normalised.1].concat();
        Self::of(std::array::from_fn(|place| all[place]))
    }
}

/// A call of [`moments`].
#[derive(Debug, Clone)]
#[must_use]
pub struct MomentsOf {
    a: Expr,
    binary: bool,
    axes: Option<[isize; 2]>,
}

options! { MomentsOf:
    /// Whether a pixel that is not zero counts as 1.
    binary: bool,
    /// The axes of the rows and of the columns.
    axes: [isize; 2],
}

impl MomentsOf {
    /// Waits for those of one image, and refuses a batch.
    #[cfg(not(target_family = "wasm"))]
    pub fn get(self) -> Result<Moments> {
        self.check_one()?;
        Ok(self.each()?[0])
    }

    /// The same, without blocking.
    pub async fn get_async(self) -> Result<Moments> {
        self.check_one()?;
        Ok(self.each_async().await?[0])
    }

    /// Waits for those of each image of a batch, in C order.
    #[cfg(not(target_family = "wasm"))]
    pub fn each(self) -> Result<Vec<Moments>> {
        let planes = self.planes()?;
        Ok(added_up(&planes, &partial_sums(&planes)?.to_bytes()?))
    }

    /// The same, without blocking.
    pub async fn each_async(self) -> Result<Vec<Moments>> {
        let planes = self.planes()?;
        Ok(added_up(&planes, &partial_sums(&planes)?.to_bytes_async().await?))
    }

    fn is_batch(&self) -> Result<bool> {
        Ok(!planes_of(NAME, self.a.term(NAME)?, self.axes)?.0.batch().is_empty())
    }

    fn check_one(&self) -> Result<()> {
        ensure!(!self.is_batch()?, Shape, NAME, "{:?} is a batch, which needs `each`", self.a.shape()?);
        Ok(())
    }

    fn planes(&self) -> Result<Term> {
        let (_, planes) = planes_of(NAME, self.a.term(NAME)?, self.axes)?;
        let side = planes.shape[1].max(planes.shape[2]);
        ensure!(side <= MAX_SIDE, Shape, NAME, "a side of {side} is too long; the limit is {MAX_SIDE}");
        if self.binary { ones(NAME, &planes) } else { Ok(planes) }
    }
}

/// An integer is the sum of its bytes and, if it is negative, of a 1, times these.
fn weights(ty: Ty) -> Vec<i128> {
    let bytes = (0..ty.size()).map(|byte| 1 << (8 * byte));
    bytes.chain((!ty.is_unsigned()).then(|| -1 << (8 * ty.size()))).collect()
}

fn tiles(planes: &Term) -> [usize; 2] {
    [0, 1].map(|axis| planes.shape[1 + axis].div_ceil(MOMENT_TILE[axis]))
}

/// For floats, the f64 sums along each row with each power of x. For integers, the i64 moments of the tiles of each part
/// that has a [weight](weights).
fn partial_sums(planes: &Term) -> Result<Array> {
    let [images, height, width] = planes.shape[..] else { unreachable!("it is a batch") };
    let sums = if planes.shape.contains(&0) {
        Term::filled(Ty::F64, &[0], 0).on_engine_of(planes)
    } else if planes.ty.is_float() {
        let powers = (0..ORDERS * width).map(|place| ((place % width) as u64).pow((place / width) as u32) as f64);
        let powers = Term::constant(Ty::F64, &[ORDERS, width], powers.map(f64::to_bits))?;
        let terms = map(NAME, [&planes.clone().with_axis(2), &powers], |[own, power]| own.cast(Ty::F64) * power)?;
        Term::new(Op::Reduce(Fold::Sum, [3].into_iter().collect()), Ty::F64, &[images, height, ORDERS], [terms])
    } else {
        let part = |byte: usize| match planes.ty {
            Ty::U8 => Ok(planes.clone()),
            Ty::U32 => map(NAME, [planes], |[own]| own.byte(byte as u8)),
            ty if byte < ty.size() => map(NAME, [planes], |[own]| own.cast(Ty::I32).bitcast(Ty::U32).byte(byte as u8)),
            _ => map(NAME, [planes], |[own]| own.less(0) & 1),
        };
        let parts = join((0..weights(planes.ty).len()).map(part).collect::<Result<Vec<_>>>()?, 0);
        let shape = [&[parts.shape[0]], &tiles(planes)[..], &[POWERS.len()]].concat();
        // No array is of i64, so this one's bits go as f64.
        Term::new(
            Op::Reinterpret,
            Ty::F64,
            &shape,
            [Term::new(Op::Objects(Objects::TileMoments), Ty::I64, &shape, [parts])],
        )
    };
    Expr::new(|| Ok(sums)).eval()
}

fn added_up(planes: &Term, partial_sums: &[u8]) -> Vec<Moments> {
    let (images, sums) = (planes.shape[0], partial_sums.as_chunks::<8>().0);
    let part = |number: usize, parts: usize| &sums[number * (sums.len() / parts)..][..sums.len() / parts];
    let of_image = |image: usize| {
        if planes.ty.is_float() {
            return of_rows(part(image, images));
        }
        let (weights, mut totals) = (weights(planes.ty), [0; POWERS.len()]);
        for (number, weight) in weights.iter().enumerate() {
            let own = of_tiles(part(number * images + image, weights.len() * images), tiles(planes)[1]);
            totals.iter_mut().zip(own).for_each(|(total, own)| *total += weight * own);
        }
        totals.map(|total| total as f64)
    };
    (0..images).map(of_image).map(Moments::from_sums).collect()
}

fn of_rows(sums: &[[u8; 8]]) -> [f64; POWERS.len()] {
    POWERS.map(|[p, q]| {
        let terms = sums.chunks(ORDERS).zip(0u64..).map(|(row, y)| f64::from_le_bytes(row[p]) * y.pow(q as u32) as f64);
        terms.fold(0.0, |total, term| total + term)
    })
}

fn of_tiles(sums: &[[u8; 8]], columns: usize) -> [i128; POWERS.len()] {
    // The sums with the powers 0 to 3 of a coordinate, when that grows by some distance.
    let moved = |[a, b, c, d]: [i128; ORDERS], by: usize| {
        let by = by as i128;
        [a, b + by * a, c + by * (2 * b + by * a), d + by * (3 * c + by * (3 * b + by * a))]
    };
    let mut totals = [0; POWERS.len()];
    for (row, tiles) in sums.chunks((columns * POWERS.len()).max(1)).enumerate() {
        // By the power of y, and then that of x.
        let mut of_row = [[0; ORDERS]; ORDERS];
        for (column, tile) in tiles.chunks(POWERS.len()).enumerate() {
            let mut own = [[0; ORDERS]; ORDERS];
            POWERS.iter().zip(tile).for_each(|(&[p, q], &sum)| own[q][p] = i64::from_le_bytes(sum).into());
            let own = own.map(|sums| moved(sums, column * MOMENT_TILE[1]));
            POWERS.iter().for_each(|&[p, q]| of_row[q][p] += own[q][p]);
        }
        for (total, [p, q]) in totals.iter_mut().zip(POWERS) {
            *total += moved(of_row.map(|sums| sums[p]), row * MOMENT_TILE[0])[q];
        }
    }
    totals
}
