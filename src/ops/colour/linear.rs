//! Orders of channels, grey, and the spaces that are a matrix times RGB.

use super::{NAME, Order, dot, fixed, opaque};
use crate::{
    base::{dtype::Ty, error::Result},
    term::{
        Term,
        formula::{Value, map_pixels},
    },
};

const LUMA: [f64; 3] = [0.299, 0.587, 0.114];
/// Those weights in 14 bits. Grey has 15, with blue's rounded so that they add up.
pub(super) const LUMA_14: [f64; 3] = [4899.0, 9617.0, 1868.0];
const GRAY_15: [f64; 3] = [9798.0, 19235.0, 3735.0];

pub(super) const TO_XYZ: [[f64; 3]; 3] =
    [[0.412453, 0.357580, 0.180423], [0.212671, 0.715160, 0.072169], [0.019334, 0.119193, 0.950227]];
pub(super) const FROM_XYZ: [[f64; 3]; 3] =
    [[3.240479, -1.53715, -0.498535], [-0.969256, 1.875991, 0.041556], [0.055648, -0.204043, 1.057311]];

pub(super) fn reorder(image: &Term, from: Order, to: Order) -> Result<Term> {
    if from == to {
        return Ok(image.clone());
    }
    map_pixels(NAME, [image], |[pixel]| {
        let mut channels = to.pixel(from.swapped(pixel.first()), pixel.ty);
        if from.has_alpha && to.has_alpha {
            channels[3] = pixel.channel(3);
        }
        channels
    })
}

pub(super) fn from_gray(image: &Term, order: Order) -> Result<Term> {
    map_pixels(NAME, [image], |[pixel]| order.pixel([pixel.channel(0); 3], pixel.ty))
}

pub(super) fn to_gray(image: &Term, order: Order) -> Result<Term> {
    map_pixels(NAME, [image], |[pixel]| {
        let (c, k) = (pixel.first::<3>().map(widened), order.swapped(LUMA));
        vec![match pixel.ty {
            Ty::F32 => c[2].fma(k[2], c[1].fma(k[1], c[0] * k[0])),
            ty => dot(&c, &order.swapped(GRAY_15)).descale(15).narrow(ty),
        }]
    })
}

/// An element in the type that it is worked in.
pub(super) fn widened(value: Value) -> Value {
    if value.ty().is_float() { value } else { value.cast(Ty::I32) }
}

/// A row of a matrix times a pixel: in f32, or in integers of 12 bits.
pub(super) fn product(c: [Value<'_>; 3], row: [f64; 3]) -> Value<'_> {
    match c[0].ty() {
        Ty::F32 => c[0] * row[0] + (c[1] * row[1] + c[2] * row[2]),
        _ => dot(&c, &row.map(|weight| fixed(weight, 12))).descale(12),
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Space {
    Xyz,
    YCrCb,
    Yuv,
}

impl Space {
    pub fn of_rgb(self, image: &Term, order: Order) -> Result<Term> {
        map_pixels(NAME, [image], |[pixel]| {
            let (c, ty) = (pixel.first::<3>().map(widened), pixel.ty);
            if self == Self::Xyz {
                return Order::RGB.pixel(TO_XYZ.map(|row| product(c, order.swapped(row))), ty);
            }
            let (k, [r, _, b]) = (order.swapped(LUMA), order.swapped(c));
            let y = match ty {
                Ty::F32 => c[0].fma(k[0], c[1].fma(k[1], c[2] * k[2])),
                _ => dot(&c, &order.swapped(LUMA_14)).descale(14),
            };
            let gains = if self == Self::Yuv { [0.877, 0.492] } else { [0.713, 0.564] };
            let [v, u] = [(r, gains[0]), (b, gains[1])].map(|(colour, gain)| match ty {
                Ty::F32 => (colour - y).fma(gain, middle(ty)),
                _ => ((colour - y) * fixed(gain, 14)).descale(14) + middle(ty),
            });
            Order::RGB.pixel(if self == Self::Yuv { [y, u, v] } else { [y, v, u] }, ty)
        })
    }

    pub fn to_rgb(self, image: &Term, order: Order) -> Result<Term> {
        map_pixels(NAME, [image], |[pixel]| {
            let (c, ty) = (pixel.first::<3>().map(widened), pixel.ty);
            let ([y, u, v], gains) = match self {
                Self::Xyz => return order.pixel(FROM_XYZ.map(|row| product(c, row)), ty),
                Self::YCrCb => ([c[0], c[2], c[1]], [1.403, -0.714, -0.344, 1.773]),
                Self::Yuv => (c, [1.140, -0.581, -0.395, 2.032]),
            };
            let (u, v) = (u - middle(ty), v - middle(ty));
            if ty == Ty::F32 {
                let [rv, gv, gu, bu] = gains;
                return order.pixel([v.fma(rv, y), v.fma(gv, u.fma(gu, y)), u.fma(bu, y)], ty);
            }
            let [rv, gv, gu, bu] = gains.map(|gain| fixed(gain, 14));
            order.pixel([v * rv, v * gv + u * gu, u * bu].map(|difference| y + difference.descale(14)), ty)
        })
    }
}

/// The colour difference of grey.
fn middle(ty: Ty) -> f64 {
    if ty.is_float() { 0.5 } else { (opaque(ty) + 1.0) / 2.0 }
}
