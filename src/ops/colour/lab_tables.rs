//! The tables that OpenCV's Lab conversions read. They come from libm, so every host makes the same ones.

use std::sync::LazyLock;

use super::linear::TO_XYZ;
use crate::{
    base::{dtype::Ty, memory::SharedBytes},
    graph::Op,
    term::Term,
};

/// D65, in XYZ.
pub(super) const WHITE: [f64; 3] = [0.950456, 1.0, 1.088754];
/// The nodes along each side of [`grid`]. The last repeats the one before, so that every cell has eight corners.
pub(super) const GRID_SIDE: usize = 34;
pub(super) const SPLINE_PIECES: usize = 1024;

/// Declares functions that give a table, which is made once.
macro_rules! tables {
    ($($(#[$doc:meta])* fn $name:ident() -> $ty:ident $entries:block)*) => {$(
        $(#[$doc])*
        pub(super) fn $name() -> Term {
            static BYTES: LazyLock<SharedBytes> = LazyLock::new(|| {
                let bytes = |entry: f64| Ty::$ty.encode(entry).to_le_bytes().into_iter().take(Ty::$ty.size());
                $entries.flat_map(bytes).collect::<Vec<_>>().into()
            });
            Term::new(Op::Constant(BYTES.clone()), Ty::$ty, &[BYTES.len() / Ty::$ty.size()], [])
        }
    )*};
}

tables! {
    /// The light of each sRGB byte, from 0 to 2040.
    fn light() -> U16 {
        (0..256).map(|code| 2040.0 * decode_srgb(f64::from(code) / 255.0))
    }

    /// The CIE curve of those, in 15 bits. Two entries are near a tie, and OpenCV's fall the other way.
    fn curve() -> U16 {
        (0..=2040).map(|light| match light {
            49 => 9454.0,
            628 => 22126.0,
            _ => 32768.0 * cie_curve(f64::from(light) / 2040.0),
        })
    }

    /// For each byte of L: Y in the high half, and its curve in the low one, both in 14 bits.
    fn lightness() -> I32 {
        (0..256).map(|code| {
            let curved = (f64::from(code) * 100.0 / 255.0 + 16.0) / 116.0;
            let y = if curved > 6.0 / 29.0 { curved * curved * curved } else { (curved - 4.0 / 29.0) * 108.0 / 841.0 };
            (16384.0 * y).round_ties_even() * 65536.0 + (16384.0 * curved).round_ties_even()
        })
    }

    /// The sRGB byte of each light of 12 bits.
    fn gamma() -> U8 {
        (0..4096).map(|light| 255.0 * encode_srgb(f64::from(light) / 4096.0))
    }

    /// L, a and b in 14 bits, at the nodes `[r, g, b]` of a grid over sRGB.
    fn grid() -> U16 {
        let light = |node: usize| decode_srgb((node % GRID_SIDE).min(32) as f64 / 32.0) as f32;
        let colours = (0..GRID_SIDE.pow(3)).map(move |node| [node / GRID_SIDE.pow(2), node / GRID_SIDE, node].map(light));
        colours.flat_map(grid_node).map(f64::from)
    }

    /// The natural cubic spline through the sRGB curve, as the four coefficients of each piece, lowest first.
    fn spline() -> F32 {
        spline_pieces().flatten().map(f64::from)
    }
}

fn decode_srgb(code: f64) -> f64 {
    if code <= 0.04045 { code / 12.92 } else { libm::pow((code + 0.055) / 1.055, 2.4) }
}

fn encode_srgb(light: f64) -> f64 {
    if light <= 0.0031308 { light * 12.92 } else { 1.055 * libm::pow(light, 1.0 / 2.4) - 0.055 }
}

fn cie_curve(t: f64) -> f64 {
    if t > 216.0 / 24389.0 { libm::cbrt(t) } else { t * 841.0 / 108.0 + 4.0 / 29.0 }
}

/// OpenCV works a node out in f32, in this order.
fn grid_node([r, g, b]: [f32; 3]) -> [f32; 3] {
    let xyz = [0, 1, 2].map(|row| {
        let k = TO_XYZ[row].map(|weight| (weight / WHITE[row]) as f32);
        k[2] * b + k[1] * g + k[0] * r
    });
    let is_bright = |t: f32| t > (216.0f64 / 24389.0) as f32;
    let (slope, foot) = ((841.0f64 / 108.0) as f32, (4.0f64 / 29.0) as f32);
    let [x, y, z] = xyz.map(|t| if is_bright(t) { cube_root(t) } else { libm::fmaf(t, slope, foot) });
    let lightness = if is_bright(xyz[1]) { 116.0 * y - 16.0 } else { (24389.0f64 / 27.0) as f32 * xyz[1] };
    [16384.0 * lightness / 100.0, 64.0 * (500.0 * (x - y) + 128.0), 64.0 * (200.0 * (y - z) + 128.0)]
}

/// Its cube root there is a ratio of polynomials on ⅛ to 1, cut to 24 bits.
fn cube_root(t: f32) -> f32 {
    const ABOVE: [f64; 5] =
        [45.2548339756803, 192.2798368355061, 119.16548242855816, 13.432501390862399, 0.16361612265857542];
    const BELOW: [f64; 5] = [14.808840932191346, 151.97140510444356, 168.52544141015683, 33.99059413502156, 1.0];
    let octave = (libm::frexpf(t).1 + 2).div_euclid(3);
    let reduced = libm::ldexp(t.into(), -3 * octave);
    let [above, below] = [ABOVE, BELOW].map(|terms| terms.into_iter().fold(0.0, |sum, term| sum * reduced + term));
    libm::ldexp(libm::ldexp(above / below, 24).floor(), octave - 24) as f32
}

/// The square terms solve `c[i-1] + 4 c[i] + c[i+1] = 3 (second difference)`, by elimination in f32.
fn spline_pieces() -> impl Iterator<Item = [f32; 4]> {
    let knots: Vec<_> =
        (0..=SPLINE_PIECES).map(|knot| encode_srgb(knot as f64 / SPLINE_PIECES as f64) as f32).collect();
    let (mut pivots, mut squares) = ([0.0; SPLINE_PIECES + 1], [0.0f32; SPLINE_PIECES + 1]);
    for i in 1..SPLINE_PIECES {
        pivots[i] = 1.0 / (4.0 - pivots[i - 1]);
        squares[i] = ((knots[i + 1] - 2.0 * knots[i] + knots[i - 1]) * 3.0 - squares[i - 1]) * pivots[i];
    }
    for i in (1..SPLINE_PIECES).rev() {
        squares[i] -= pivots[i] * squares[i + 1];
    }
    (0..SPLINE_PIECES).map(move |i| {
        let (own, next) = (squares[i], squares[i + 1]);
        [knots[i], knots[i + 1] - knots[i] - (next + 2.0 * own) / 3.0, own, (next - own) / 3.0]
    })
}
