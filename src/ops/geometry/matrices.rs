//! The place in the source that a matrix gives each pixel of a warp.

use super::{interpolate::Coordinates, tables::per_result};
use crate::{
    base::{
        dtype::Ty,
        error::{Result, ensure},
        layout::with_extent,
    },
    term::{Term, formula::map_pixels},
};

/// The rows that give X, Y and, in perspective, Z.
pub(super) type Matrix = Vec<[f64; 3]>;

/// Refuses a matrix with an entry that is not finite.
pub(super) fn check(operation: &'static str, matrix: &Matrix) -> Result<()> {
    let is_finite = matrix.as_flattened().iter().all(|entry| entry.is_finite());
    ensure!(is_finite, Argument, operation, "the matrix {matrix:?} has a NaN or an infinity");
    Ok(())
}

/// With OpenCV's order of operations. A singular matrix gives zeros.
pub(super) fn inverted(matrix: &Matrix) -> Matrix {
    let reciprocal = |determinant: f64| if determinant == 0.0 { 0.0 } else { 1.0 / determinant };
    if let [[a, b, c], [d, e, f]] = matrix[..] {
        let scale = reciprocal(a * e - b * d);
        return [(e * scale, -b * scale), (-d * scale, a * scale)].map(|(p, q)| [p, q, -p * c - q * f]).into();
    }
    let entry = |row: usize, column: usize| matrix[row % 3][column % 3];
    let cofactor =
        |i: usize, j: usize| entry(i + 1, j + 1) * entry(i + 2, j + 2) - entry(i + 1, j + 2) * entry(i + 2, j + 1);
    let scale = reciprocal((0..3).map(|column| entry(0, column) * cofactor(0, column)).sum());
    (0..3).map(|row| [0, 1, 2].map(|column| cofactor(column, row) * scale)).collect()
}

/// Whether a row's values over some sides are tame, and well within 2^22.
fn is_everyday(row: &[f64; 3], [height, width]: [usize; 2]) -> bool {
    let reach = row[0].abs() * width as f64 + row[1].abs() * height as f64 + row[2].abs();
    reach < 2f64.powi(21) && row.iter().all(|&entry| entry == 0.0 || entry.abs() >= 2f64.powi(-60))
}

/// The places that one matrix, or one for each image, gives a result of some sides. OpenCV rounds in another
/// order for a cubic warp.
pub(super) fn coordinates(
    operation: &'static str,
    matrices: &[Matrix],
    sides: [usize; 2],
    is_cubic: bool,
) -> Result<Coordinates> {
    let (rows, all_rows) = (matrices[0].len(), || matrices.iter().flatten());
    let is_tame = all_rows().all(|row| is_everyday(row, sides));
    // As integers, entries have no class that a kernel could depend on.
    let bits: Vec<_> = all_rows().flatten().map(|&entry| (entry as f32).to_bits()).collect();
    let entries = per_result(Ty::U32, 3 * rows, &bits)?;
    let [ys, xs] = [0, 1].map(|side| Term::indices(&with_extent(&[1; 4], 1 + side, sides[side]), 1 + side));
    let places = map_pixels(operation, [&ys, &xs, &entries], |[y, x, matrix]| {
        let [y, x] =
            [y, x].map(|index| index.channel(0).narrow(Ty::F32)).map(|own| if is_tame { own } else { own.wild() });
        let value = |row: usize| {
            let [a, b, c] = [0, 1, 2].map(|column| matrix.channel(3 * row + column).bitcast(Ty::F32));
            match (is_cubic, rows) {
                (false, _) => a.fma(x, b * y + c).wild(),
                (true, 2) => a * x + (b * y + c),
                (true, _) => a.cast(Ty::F64) * x.cast(Ty::F64) + (b * y + c).cast(Ty::F64),
            }
        };
        let places = [value(1), value(0)];
        match (is_cubic, rows) {
            (_, 2) => places.into(),
            (false, _) => [value(2); 2].into_iter().zip(places).map(|(depth, own)| own / depth).collect(),
            (true, _) => {
                [1.0 / value(2); 2].into_iter().zip(places).map(|(scale, own)| (own * scale).cast(Ty::F32)).collect()
            }
        }
    })?;
    Ok(Coordinates { terms: [places.channel(0), places.channel(1)], are_tame: is_tame && rows == 2 })
}
