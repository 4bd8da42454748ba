//! The arrays that `selftest` works on. Every digest depends on them, so they never change.

use wgpix::{DType, f16};

use crate::files::Host;

const SHAPE: [usize; 3] = [36, 44, 3];

/// Images `a` and `b` of a type, a mask `m`, a table `t` of that type, and f32 pixels `p`.
pub fn inputs(dtype: DType) -> [(&'static str, Host); 5] {
    let mut state = 1;
    let shapes: [(&str, DType, &[usize]); 5] = [
        ("a", dtype, &SHAPE),
        ("b", dtype, &SHAPE),
        ("m", DType::U8, &SHAPE[..2]),
        ("t", dtype, &[256]),
        ("p", DType::F32, &[999, 4]),
    ];
    shapes.map(|(name, dtype, shape)| (name, noise(&mut state, dtype, shape)))
}

/// SplitMix64. The digest depends on it, so it is spelt out rather than borrowed.
fn random(state: &mut u64) -> u64 {
    *state = state.wrapping_add(0x9E37_79B9_7F4A_7C15);
    let mixed = (*state ^ *state >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    mixed ^ mixed >> 31
}

/// Raw bits, edge values and everyday numbers.
fn noise(state: &mut u64, dtype: DType, shape: &[usize]) -> Host {
    let edges = [0.0, -0.0, 1.0, 0.5, 2.5, 255.0, 65520.0, 1e-7, 1e-40, 1e-310, 3e38, f64::INFINITY];
    let element = |_| {
        let bits = random(state);
        let value = match bits >> 60 {
            0..4 => return bits.to_le_bytes(),
            4..6 => edges[bits as u8 as usize % edges.len()],
            6..10 if dtype.is_float() => f64::from(bits as u32) / 2f64.powi(32),
            _ => f64::from(bits as i32) / 2f64.powi(22),
        };
        let bits: u64 = match dtype {
            DType::F16 => f16::from_f32(value as f32).to_bits().into(),
            DType::F32 => (value as f32).to_bits().into(),
            DType::F64 => value.to_bits(),
            _ => value as i64 as u64,
        };
        bits.to_le_bytes()
    };
    let bytes = (0..shape.iter().product()).map(element).flat_map(|bytes| bytes.into_iter().take(dtype.size()));
    Host { dtype, shape: shape.to_vec(), bytes: bytes.collect() }
}
