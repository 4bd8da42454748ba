//! CIE Lab, as OpenCV approximates it with tables.

use super::{
    NAME, Order, dot, fixed,
    lab_tables::{self, GRID_SIDE, SPLINE_PIECES, WHITE},
    linear::{FROM_XYZ, TO_XYZ, product, reorder, widened},
};
use crate::{
    base::{dtype::Ty, error::Result},
    graph::{Direction, Func, TableFunc},
    term::{
        Term,
        formula::{Value, map, map_pixels},
    },
};

pub(super) fn of_rgb(image: &Term, order: Order) -> Result<Term> {
    if image.ty == Ty::U8 { of_bytes(image, order) } else { of_floats(image, order) }
}

pub(super) fn to_rgb(image: &Term, order: Order) -> Result<Term> {
    reorder(&if image.ty == Ty::U8 { to_bytes(image) } else { to_floats(image) }?, Order::RGB, order)
}

fn entries(table: &Term, positions: &Term) -> Term {
    table.look_up(TableFunc::Entry, positions)
}

/// From XYZ in which white is 1.
fn back_from_white() -> [[f64; 3]; 3] {
    FROM_XYZ.map(|row| [0, 1, 2].map(|column| row[column] * WHITE[column]))
}

fn clamp_unit(value: Value) -> Value {
    value.call(Func::ClampUnit { signed: false }, Ty::F32, &[])
}

fn of_bytes(image: &Term, order: Order) -> Result<Term> {
    let xyz = map_pixels(NAME, [&entries(&lab_tables::light(), image)], |[pixel]| {
        let rgb = order.swapped(pixel.first()).map(widened);
        (0..3).map(|row| product(rgb, TO_XYZ[row].map(|weight| weight / WHITE[row]))).collect()
    })?;
    map_pixels(NAME, [&entries(&lab_tables::curve(), &xyz)], |[pixel]| {
        let [x, y, z] = pixel.first().map(widened);
        let lab =
            [(y * 296 - 1336934).descale(15), ((x - y) * 500).descale(15) + 128, ((y - z) * 200).descale(15) + 128];
        Order::RGB.pixel(lab, Ty::U8)
    })
}

fn to_bytes(image: &Term) -> Result<Term> {
    let light = map_pixels(NAME, [image, &entries(&lab_tables::lightness(), &image.channel(0))], |[lab, halves]| {
        let ([a, b], halves) = ([1, 2].map(|channel| widened(lab.channel(channel))), halves.channel(0));
        let curved_y = halves & 0xFFFF;
        let curved = [curved_y + ((a * 268435 + 128) >> 13) - 4194, curved_y - ((b * 41943 + 16) >> 9) + 10484];
        let [x, z] = curved.map(|t| {
            let size = t.max(-t) * 108 / 841;
            ((((t * t) >> 14) * t) >> 14).when(t.greater(3390), size.unless(t.less(0), -size) - 290)
        });
        let (xyz, rows) = ([x, halves >> 16, z], back_from_white().map(|row| row.map(|weight| fixed(weight, 12))));
        rows.iter().map(|row| dot(&xyz, row).descale(14).max(0).min(4095)).collect()
    })?;
    Ok(entries(&lab_tables::gamma(), &light))
}

/// Interpolates in a grid. Each colour gives a cell, and sixteenths of the way across it.
fn of_floats(image: &Term, order: Order) -> Result<Term> {
    let steps = map_pixels(NAME, [image], |[pixel]| {
        let steps = |colour| clamp_unit(colour).call(Func::Quantise, Ty::I32, &[colour.number(Ty::F32, 16384.0)]) >> 5;
        order.swapped(pixel.first()).map(steps).into()
    })?;
    let strides = [2, 1, 0].map(|inner| (3 * GRID_SIDE.pow(inner)) as f64);
    let cells = map_pixels(NAME, [&steps], |[pixel]| vec![dot(&pixel.first::<3>().map(|steps| steps >> 4), &strides)])?;
    let (grid, channels) = (lab_tables::grid(), Term::constant(Ty::I32, &[3], 0..3)?);
    let first = map(NAME, [&cells, &channels], |[cell, channel]| cell + channel)?;
    let corner = |corner: usize| {
        let distance: f64 = (0..3).filter(|axis| corner >> axis & 1 != 0).map(|axis| strides[axis]).sum();
        Ok(entries(&grid, &map(NAME, [&first], |[first]| first + distance)?))
    };
    let mut sums = (0..8).map(corner).collect::<Result<Vec<_>>>()?;
    for axis in 0..3 {
        let parts = map(NAME, [&steps.channel(axis)], |[steps]| steps & 15)?;
        let between = |ends: &[Term]| {
            map(NAME, [&ends[0], &ends[1], &parts], |[near, far, part]| {
                widened(near) * (16 - part) + widened(far) * part
            })
        };
        sums = sums.chunks(2).map(between).collect::<Result<_>>()?;
    }
    let list = |values: [f64; 3]| Term::constant(Ty::F32, &[3], values.map(|value| Ty::F32.encode(value)));
    let (scales, offsets) = (list([100.0 / 16384.0, 1.0 / 64.0, 1.0 / 64.0])?, list([0.0, -128.0, -128.0])?);
    map(NAME, [&sums[0], &scales, &offsets], |[sum, scale, offset]| sum.descale(12).cast(Ty::F32).fma(scale, offset))
}

fn to_floats(image: &Term) -> Result<Term> {
    const FOOT: f64 = 4.0 / 29.0;
    const SLOPE: f32 = 7.787;
    let places = map_pixels(NAME, [image], |[pixel]| {
        let [l, a, b] = pixel.first();
        let (is_dark, dark) = (l.at_most(8), l * f64::from(1.0 / 903.3f32));
        let curved = (dark * f64::from(SLOPE) + FOOT).when(is_dark, (l + 16) * (1.0 / 116.0));
        let [x, z] = [curved + a * (1.0 / 500.0), curved - b * (1.0 / 200.0)]
            .map(|t| ((t - FOOT) * f64::from(1.0 / SLOPE)).when(t.at_most(6.0 / 29.0), t * t * t));
        let xyz = [x, dark.when(is_dark, curved * curved * curved), z];
        back_from_white().map(|row| clamp_unit(product(xyz, row)) * SPLINE_PIECES as f64).into()
    })?;
    let pieces = map(NAME, [&places], |[place]| place.round(Direction::Down).min(SPLINE_PIECES as f64 - 1.0))?;
    let (spline, within) = (lab_tables::spline(), map(NAME, [&places, &pieces], |[place, piece]| place - piece)?);
    let firsts = map(NAME, [&pieces], |[piece]| piece.cast(Ty::I32) << 2)?;
    let coefficient = |power: i32| Ok(entries(&spline, &map(NAME, [&firsts], |[first]| first + power)?));
    (0..3).try_rfold(coefficient(3)?, |sum, power| {
        map(NAME, [&sum, &within, &coefficient(power)?], |[sum, t, next]| sum * t + next)
    })
}
