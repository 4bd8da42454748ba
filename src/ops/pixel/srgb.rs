//! The tables that make sRGB exact on every device.

use std::sync::LazyLock;

use crate::{
    base::{dtype::Ty, memory::SharedBytes},
    graph::Op,
    term::Term,
};

/// The slope of the curve's straight part, near black.
const SLOPE: f64 = 12.92;
/// The encoded value at which that part ends. The standard gives a slightly different one for each direction.
const ENCODING_KNEE: f64 = SLOPE * 0.0031308;
const DECODING_KNEE: f64 = 0.04045;

/// The light of an encoded value in 0..=1.
fn light(encoded: f64, knee: f64) -> f64 {
    if encoded <= knee { encoded / SLOPE } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}

fn table_of(entry: impl Fn(u8) -> f32) -> SharedBytes {
    (0..=u8::MAX).flat_map(|code| entry(code).to_le_bytes()).collect::<Vec<_>>().into()
}

fn constant(table: &SharedBytes) -> Term {
    Term::new(Op::Constant(table.clone()), Ty::F32, &[256], [])
}

/// The least f32 that has each code.
pub(super) fn thresholds() -> Term {
    static TABLE: LazyLock<SharedBytes> = LazyLock::new(|| {
        table_of(|code| {
            let exact = light((f64::from(code) - 0.5) / 255.0, ENCODING_KNEE).max(0.0);
            if f64::from(exact as f32) < exact { (exact as f32).next_up() } else { exact as f32 }
        })
    });
    constant(&TABLE)
}

/// The light of each code.
pub(super) fn values() -> Term {
    static TABLE: LazyLock<SharedBytes> =
        LazyLock::new(|| table_of(|code| light((f32::from(code) / 255.0).into(), DECODING_KNEE) as f32));
    constant(&TABLE)
}
