//! HSV and HLS.

use super::{NAME, Order, linear::widened};
use crate::{
    base::{dtype::Ty, error::Result},
    graph::{Direction, Func},
    term::{
        Term,
        formula::{Value, map_pixels},
    },
};

const EPSILON: f64 = f32::EPSILON as f64;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Space {
    Hsv,
    Hls,
}

/// Where a colour lies on the hexagon of hues.
struct Corner<'a> {
    high: Value<'a>,
    low: Value<'a>,
    /// Whether red is the first channel to be highest, and else whether green is.
    is_red: Value<'a>,
    is_green: Value<'a>,
    /// The difference of the other two channels.
    lean: Value<'a>,
}

impl<'a> Corner<'a> {
    fn of([r, g, b]: [Value<'a>; 3]) -> Self {
        let (high, low) = (r.max(g).max(b), r.min(g).min(b));
        let (is_red, is_green) = (r.equals(high), g.equals(high));
        let [r, g, b] = [r, g, b].map(widened);
        let other = |[of_red, of_green, of_blue]: [Value<'a>; 3]| of_red.when(is_red, of_green.when(is_green, of_blue));
        Self { high, low, is_red, is_green, lean: other([g, b, r]) - other([b, r, g]) }
    }

    /// The hue of floats whose highest and lowest are `spread` apart.
    fn degrees(&self, spread: Value<'a>) -> Value<'a> {
        let number = |degrees| spread.number(Ty::F32, degrees);
        let start = number(360.0).when(self.lean.less(0), 0).when(self.is_red, number(120.0).when(self.is_green, 240));
        self.lean.fma(60 / spread, start)
    }
}

/// A byte as a share of 255.
fn share(byte: Value) -> Value {
    byte.cast(Ty::F32).tame() * f64::from(1.0f32 / 255.0)
}

impl Space {
    /// A `full` hue in u8 has 256 codes to the turn, rather than 180.
    pub fn of_rgb(self, image: &Term, order: Order, full: bool) -> Result<Term> {
        let turn = if full { 256 } else { 180 };
        map_pixels(NAME, [image], |[pixel]| {
            let rgb = order.swapped(pixel.first());
            let channels = match (self, pixel.ty) {
                (Self::Hsv, Ty::U8) => hsv_of_bytes(Corner::of(rgb), turn),
                (Self::Hsv, _) => hsv_of_floats(Corner::of(rgb)),
                (Self::Hls, Ty::U8) => {
                    let [h, l, s] = hls_of_floats(Corner::of(rgb.map(share)));
                    [h * f64::from(turn as f32 / 360.0), l * 255, s * 255]
                }
                (Self::Hls, _) => hls_of_floats(Corner::of(rgb)),
            };
            Order::RGB.pixel(channels, pixel.ty)
        })
    }

    /// Here a `full` hue has 255 codes to the turn.
    pub fn to_rgb(self, image: &Term, order: Order, full: bool) -> Result<Term> {
        map_pixels(NAME, [image], |[pixel]| {
            let ([h, first, second], turn) = match (pixel.first(), pixel.ty) {
                ([h, first, second], Ty::U8) => {
                    ([h.cast(Ty::F32).tame(), share(first), share(second)], if full { 255.0 } else { 180.0 })
                }
                (channels, _) => (channels, 360.0f32),
            };
            let sixths = h * f64::from(6.0 / turn);
            let whole = sixths.round(Direction::TowardZero);
            let (sector, part) = (whole.cast(Ty::U32), sixths - whole);
            let [high, low, falling, rising] = if self == Self::Hsv {
                let (s, v) = (first, second);
                [v, v * (1 - s), v * (-s).fma(part, 1), v * (-s).fma(1 - part, 1)]
            } else {
                let (l, s) = (first, second);
                let (product, twice) = (l * s, part * 2);
                let reach = product.when(l.at_most(0.5), s - product);
                let (high, low) = (l + reach, l - reach);
                [high, low, (-reach).fma(twice, high), reach.fma(twice, low)]
            };
            let rgb = around_hexagon(sector - sector / 6 * 6, [high, falling, low, low, rising, high]);
            let rgb = rgb.map(|colour| match (self, pixel.ty) {
                (Self::Hsv, Ty::U8) => (colour * 255).round(Direction::TowardZero),
                (Self::Hls, Ty::U8) => colour * 255,
                _ => colour,
            });
            order.pixel(rgb, pixel.ty)
        })
    }
}

/// Red has these values in the six sectors. Green has them two sectors later, and blue four.
fn around_hexagon<'a>(sector: Value<'a>, red: [Value<'a>; 6]) -> [Value<'a>; 3] {
    let is_beyond = [0, 1, 2, 3, 4].map(|earlier| sector.greater(earlier));
    [0, 4, 2].map(|lead| (1..6).fold(red[lead], |value, own| red[(own + lead) % 6].when(is_beyond[own - 1], value)))
}

/// Quotients have 12 bits of fraction. Where a divisor is zero, so is what its quotient multiplies.
fn hsv_of_bytes(corner: Corner, turn: i32) -> [Value; 3] {
    let (high, spread) = (widened(corner.high), widened(corner.high.call(Func::Subtract, Ty::U8, &[corner.low])));
    // Green's third of the turn starts after two spreads, and blue's after four.
    let once = spread.unless(corner.is_red, 0);
    let start = (once + once.unless(corner.is_green, 0)) * 2;
    // A sixth of the turn has a fraction of 0 or 2/3, which joins the half that rounds its quotient.
    let (sixth, thirds) = ((turn << 12) / 6, (turn << 12) % 6 / 2);
    let half = if thirds == 0 { spread >> 1 } else { (spread + 1) >> 1 };
    let hue = ((start + corner.lean) * ((half + sixth) / spread)).descale(12);
    let hue = widened(hue.narrow(Ty::I16));
    let saturation = (spread * (((high >> 1) + (255 << 12)) / high)).descale(12);
    [(hue + (hue >> 15 & turn)).narrow(Ty::U8), saturation.narrow(Ty::U8), corner.high]
}

fn hsv_of_floats(corner: Corner) -> [Value; 3] {
    let spread = corner.high - corner.low;
    [corner.degrees(spread + EPSILON), spread / (corner.high.abs() + EPSILON), corner.high]
}

fn hls_of_floats(corner: Corner) -> [Value; 3] {
    let (spread, total) = (corner.high - corner.low, corner.high + corner.low);
    let (has_hue, lightness) = (spread.greater(EPSILON), total * 0.5);
    // Grey divides by 1, so that no step on bytes meets an infinity.
    let saturation = spread / total.when(lightness.less(0.5), 2 - total).when(has_hue, 1);
    [corner.degrees(spread.when(has_hue, 1)).when(has_hue, 0), lightness, saturation.when(has_hue, 0)]
}
