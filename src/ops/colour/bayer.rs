//! Bilinear demosaicing.

use super::{NAME, Order, dot, linear::LUMA_14};
use crate::{
    base::{
        dtype::Ty,
        error::{Result, ensure},
        layout::count,
    },
    term::{
        Term,
        formula::{Value, map_pixels},
        window::Window,
    },
};

/// The centre; left and right; above and below; the corners.
const TAPS: [[isize; 2]; 9] = [[0, 0], [0, -1], [0, 1], [-1, 0], [1, 0], [-1, -1], [-1, 1], [1, -1], [1, 1]];

/// `red` is the row and the column of the top-left red sample.
pub(super) fn to_rgb(mosaic: &Term, red: [i32; 2], order: Order) -> Result<Term> {
    demosaic(mosaic, red, |sums| order.pixel(sums.map(|sum| sum.descale(2).narrow(mosaic.ty)), mosaic.ty))
}

pub(super) fn to_gray(mosaic: &Term, red: [i32; 2]) -> Result<Term> {
    demosaic(mosaic, red, |sums| vec![dot(&sums, &LUMA_14).descale(16).narrow(mosaic.ty)])
}

/// `finish` makes a pixel of four times the mean of each colour's nearest samples, as u32.
fn demosaic(mosaic: &Term, red: [i32; 2], finish: impl for<'a> Fn([Value<'a>; 3]) -> Vec<Value<'a>>) -> Result<Term> {
    let rank = mosaic.shape.len();
    ensure!(rank >= 2, Shape, NAME, "a mosaic is [..., H, W], not {:?}", &mosaic.shape[..]);
    let (batch, sides) = mosaic.shape.split_at(rank - 2);
    if sides.iter().any(|&side| side < 3) || count(batch) == 0 {
        let black = Term::filled(Ty::U32, &[&mosaic.shape[..], &[3]].concat(), 0).on_engine_of(mosaic);
        return map_pixels(NAME, [&black], |[pixel]| finish(pixel.first()));
    }
    let window = Window { axes: [rank - 2, rank - 1], taps: &TAPS };
    let [rows, columns] = [0, 1].map(|side| window.centres(NAME, &mosaic.shape, side).map(|own| own.with_axis(rank)));
    map_pixels(NAME, [&window.gather(NAME, mosaic)?, &rows?, &columns?], |[taps, row, column]| {
        let t = taps.first::<9>().map(|tap| tap.cast(Ty::U32));
        let (beside, upright) = (t[1] + t[2], t[3] + t[4]);
        let (own, cross, corners) = (t[0] << 2, beside + upright, t[5] + t[6] + t[7] + t[8]);
        let (beside, upright) = (beside << 1, upright << 1);
        let (in_row, in_column) = ((row.channel(0) & 1).equals(red[0]), (column.channel(0) & 1).equals(red[1]));
        finish([
            own.when(in_column, beside).when(in_row, upright.when(in_column, corners)),
            own.when(in_row ^ in_column, cross),
            corners.when(in_column, upright).when(in_row, beside.when(in_column, own)),
        ])
    })
}
