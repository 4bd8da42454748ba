//! Between RGB and the Y, U and V of video, in fixed point.
//!
//! Bytes of BT.601 in limited range have OpenCV's constants. All others come from the standards.

use super::{
    NAME, Order, dot, fixed,
    frames::{Format, Planes},
    linear::widened,
    names::ColorMatrix,
};
use crate::{
    base::{
        dtype::Ty,
        error::Result,
        layout::{View, count},
    },
    term::{
        Term,
        formula::{Value, map, map_pixels},
    },
};

/// The gain of Y; that of V for red; those of U and V for green; and that of U for blue.
type Gains = [f64; 5];
/// The weights of red, green and blue in Y, U and V.
type Weights = [[f64; 3]; 3];

const OPENCV_GAINS: Gains = [1220542.0, 1673527.0, -409993.0, -852492.0, 2116026.0];
const OPENCV_420: Weights =
    [[269484.0, 528482.0, 102760.0], [-155188.0, -305135.0, 460324.0], [460324.0, -385875.0, -74448.0]];
const OPENCV_422: Weights = [[4211.0, 8258.0, 1606.0], [-1212.0, -2384.0, 3596.0], [3596.0, -3015.0, -582.0]];

/// How a format's codes relate to RGB.
pub(super) struct Video {
    pub format: Format,
    pub matrix: ColorMatrix,
    pub is_full: bool,
    pub rgb: Ty,
    pub rgb_bits: u32,
}

fn highest(bits: u32) -> f64 {
    f64::from((1 << bits) - 1)
}

impl Video {
    fn bits(&self) -> u32 {
        if self.format.ty() == Ty::U16 { 10 } else { 8 }
    }

    fn is_opencvs(&self) -> bool {
        (self.matrix, self.is_full, self.bits(), self.rgb_bits) == (ColorMatrix::Bt601, false, 8, 8)
    }

    /// The codes of black.
    fn origin(&self) -> [f64; 3] {
        [if self.is_full { 0 } else { 16 }, 128, 128].map(|code| f64::from(code << (self.bits() - 8)))
    }

    /// The shares of red, green and blue in Y.
    fn shares(&self) -> [f64; 3] {
        let (red, blue) = match self.matrix {
            ColorMatrix::Bt601 => (0.299, 0.114),
            ColorMatrix::Bt709 => (0.2126, 0.0722),
            ColorMatrix::Bt2020 => (0.2627, 0.0593),
        };
        [red, 1.0 - red - blue, blue]
    }

    /// The codes of Y, and of U and V, to a code of RGB.
    fn scales(&self) -> [f64; 2] {
        let span =
            |limited: u32| if self.is_full { highest(self.bits()) } else { f64::from(limited << (self.bits() - 8)) };
        [219, 224].map(|limited| span(limited) / highest(self.rgb_bits))
    }

    fn gains(&self, places: u32) -> Gains {
        let ([r, g, b], [luma, chroma]) = (self.shares(), self.scales());
        let (rv, bu) = ((2.0 - 2.0 * r) / chroma, (2.0 - 2.0 * b) / chroma);
        if self.is_opencvs() {
            OPENCV_GAINS
        } else {
            [1.0 / luma, rv, -bu * b / g, -rv * r / g, bu].map(|gain| fixed(gain, places))
        }
    }

    /// The weights, of which those of U and V apply to a block's sum, and their bits of fraction.
    fn weights(&self) -> (Weights, u32) {
        if self.is_opencvs() {
            return if self.format.has_planes() { (OPENCV_420, 20) } else { (OPENCV_422, 14) };
        }
        let (shares, [luma, chroma], pixels) = (self.shares(), self.scales(), 2.0 * self.format.block_rows() as f64);
        let difference = |own: usize| {
            [0, 1, 2]
                .map(|colour| (f64::from(colour == own) - shares[colour]) / (2.0 - 2.0 * shares[own]) * chroma / pixels)
        };
        // Green takes up the rounding, so that greys stay neutral.
        let rounded =
            |[r, g, b]: [f64; 3]| [fixed(r, 20), fixed(r + g + b, 20) - fixed(r, 20) - fixed(b, 20), fixed(b, 20)];
        ([shares.map(|share| share * luma), difference(2), difference(0)].map(rounded), 20)
    }

    /// A stored element's code, as i32.
    fn code<'a>(&self, stored: Value<'a>) -> Value<'a> {
        if self.bits() == 8 { widened(stored) } else { widened(stored) >> 6 }
    }

    /// An i32 within the bits of RGB, if its type has more.
    fn within_rgb<'a>(&self, value: Value<'a>) -> Value<'a> {
        if self.rgb_bits == 10 { value.min(highest(10)) } else { value }
    }

    /// Y, with as many bits as RGB would have.
    pub fn luma(&self, planes: &Planes) -> Result<Term> {
        let gray = map(NAME, [&planes.y], |[y]| match (self.bits(), self.rgb_bits) {
            (8, 8) => y,
            (from, to) => ((self.code(y) << to) >> from).cast(self.rgb),
        })?;
        Ok(planes.unfolded(gray, &planes.y.shape[1..]))
    }

    pub fn decode(&self, planes: &Planes, order: Order) -> Result<Term> {
        let ([frames, rows, columns], places) = ([0, 1, 2].map(|axis| planes.u.shape[axis]), 28 - self.rgb_bits);
        let ([ky, rv, gu, gv, bu], [black, middle, _]) = (self.gains(places), self.origin());
        // Each block of pixels has axes of its own, along which its colour is broadcast.
        let y = planes.y.clone().reshape(&[frames, rows, self.format.block_rows(), columns, 2, 1]);
        let [u, v] = [&planes.u, &planes.v].map(|plane| plane.clone().reshape(&[frames, rows, 1, columns, 1, 1]));
        let rgb = map_pixels(NAME, [&y, &u, &v], |pixels| {
            let [y, u, v] = pixels.map(|pixel| self.code(pixel.channel(0)));
            // The origin and the rounding are one constant, which joins the part that a block shares.
            let constant = |gain: f64| f64::from(1 << (places - 1)) - black * ky - middle * gain;
            let chroma = [v * rv + constant(rv), u * gu + (v * gv + constant(gu + gv)), u * bu + constant(bu)];
            // A product for each channel joins its sum in one instruction.
            let y = y.max(black);
            let mut pixel = order.pixel(chroma.map(|chroma| self.within_rgb((y * ky + chroma) >> places)), self.rgb);
            pixel[3..].fill_with(|| y.number(self.rgb, highest(self.rgb_bits)));
            pixel
        })?;
        let channels = rgb.shape[5];
        Ok(planes.unfolded(rgb, &[planes.y.shape[1], planes.y.shape[2], channels]))
    }

    pub fn encode(&self, image: &Term, order: Order) -> Result<Planes> {
        let (batch, own) = image.shape.split_at(image.shape.len() - 3);
        self.format.check_sides(own[0], own[1])?;
        let pixels = image.clone().reshape(&[&[count(batch)], own].concat());
        let pixels = map(NAME, [&pixels], |[value]| self.within_rgb(widened(value)))?;
        let mut blocks = pixels.clone();
        for axis in if self.format.has_planes() { 1..3 } else { 2..3 } {
            let [even, odd] = [0, 1]
                .map(|start| blocks.clone().view(View::Slice { axis, start, step: 2, len: blocks.shape[axis] / 2 }));
            // For 4:2:0, OpenCV takes the colour of a block's first pixel.
            let takes_first = self.is_opencvs() && self.format.has_planes();
            blocks = if takes_first { even } else { map(NAME, [&even, &odd], |[even, odd]| even + odd)? };
        }
        let ((weights, places), origin) = (self.weights(), self.origin());
        let codes = |source: &Term, rows: &[usize]| {
            map_pixels(NAME, [source], |[pixel]| {
                let rgb = order.swapped(pixel.first());
                let code =
                    |&row: &usize| (dot(&rgb, &weights[row]) + (origin[row] + 0.5) * f64::from(1 << places)) >> places;
                let stored = |code| {
                    // In full range, pure red and blue round to one beyond the highest code.
                    let code = if self.is_full { Value::min(code, highest(self.bits())) } else { code };
                    if self.bits() == 8 { code } else { code << 6 }.narrow(self.format.ty())
                };
                rows.iter().map(code).map(stored).collect()
            })
        };
        let (y, chroma) = (codes(&pixels, &[0])?, codes(&blocks, &[1, 2])?);
        Ok(Planes { format: self.format, batch: batch.to_vec(), y, u: chroma.channel(0), v: chroma.channel(1) })
    }
}
