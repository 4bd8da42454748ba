//! The tables that make sRGB exact, as `shaders/arithmetic/pixel.wgsl` lays them out.

use super::Gpu;
use crate::base::error::Result;

pub(super) const BYTES: u64 = 2 * 256 * 4;

/// The light of an encoded value, whose straight part ends at `knee`.
fn linear(encoded: f64, knee: f64) -> f64 {
    if encoded <= knee { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}

fn tables() -> Vec<f32> {
    let threshold = |code: u8| {
        let exact = linear((f64::from(code) - 0.5) / 255.0, 12.92 * 0.0031308).max(0.0);
        if f64::from(exact as f32) < exact { (exact as f32).next_up() } else { exact as f32 }
    };
    let value = |code: u8| linear((f32::from(code) / 255.0).into(), 0.04045) as f32;
    (0..=255).map(threshold).chain((0..=255).map(value)).collect()
}

impl Gpu {
    pub(super) fn upload_srgb_tables(&self) -> Result<()> {
        if self.lock()?.srgb.is_some() {
            return Ok(());
        }
        let block = self.allocate(BYTES)?;
        let uploaded = self.upload(&block, bytemuck::cast_slice(&tables()));
        let mut state = self.state.lock();
        if uploaded.is_ok() && state.srgb.is_none() {
            state.srgb = Some(block);
        } else {
            self.put_block(&mut state, block);
        }
        uploaded
    }
}
