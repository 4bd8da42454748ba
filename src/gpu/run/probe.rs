//! Finds which of a device's float instructions give the same bits as the host's.

use bytemuck::{Pod, Zeroable};

use super::{Gpu, Waiting, adapter::F64_FEATURES, pipelines::bind_group};
use crate::{
    base::{dtype::Ty, error::Result, info::ExactFloats},
    gpu::wgsl::{self, Behaviour},
};

const SAMPLES: usize = 8192;

/// As in `shaders/families/probe.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Sample {
    operands: [u64; 3],
    results: [u64; 5],
}

/// Every triple of edge values, then seeded ones of similar size, so that sums round.
///
/// f32 kernels check for denormals and infinities themselves; f64 kernels rely on the device.
fn samples(ty: Ty) -> Vec<Sample> {
    let ordinary = [0.0, -0.0, 1.0, -1.0, 3.0];
    let extreme =
        [5e-324, -3e-310, f64::MIN_POSITIVE, 1e-160, 0.5, f64::MAX, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
    let edges = [&ordinary[..], if ty == Ty::F64 { &extreme } else { &[] }].concat();
    let n = edges.len();
    let triples = (0..n * n * n).map(|i| [edges[i % n], edges[i / n % n], edges[i / n / n]]);
    let triples = triples.filter(|triple| ty == Ty::F64 || triple[1] != 0.0);
    // Knuth's linear congruential generator.
    let mut seed = 0x9E37_79B9_7F4A_7C15u64;
    let mut random = move || {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        // Any sign and fraction, and one of the four exponents that give magnitudes from 1/8 to 2.
        let (sign, fraction_and_exponent) = (seed & 1 << 63, (seed >> 9) & ((1 << 54) - 1));
        f64::from_bits(sign | 0.125f64.to_bits() | fraction_and_exponent)
    };
    let operands = triples.chain(std::iter::repeat_with(|| [random(), random(), random()]));
    operands
        .take(SAMPLES)
        .map(|values| Sample { operands: values.map(|value| ty.encode(value)), results: [0; 5] })
        .collect()
}

fn judge(ty: Ty, samples: &[Sample]) -> ExactFloats {
    let mut exact = [true; 5];
    for sample in samples {
        let [a, b, c] = sample.operands.map(|bits| ty.decode(bits));
        // Rounding an f64 result to f32 is the same as working in f32, except for fma.
        let fused = if ty == Ty::F32 { libm::fmaf(a as f32, b as f32, c as f32).into() } else { libm::fma(a, b, c) };
        for (index, expected) in [a + c, a * c, fused, a / b, a.abs().sqrt()].into_iter().enumerate() {
            let got = sample.results[index];
            exact[index] &= got == ty.encode(expected) || (expected.is_nan() && ty.decode(got).is_nan());
        }
    }
    let [add, multiply, fma, divide, sqrt] = exact;
    let add_multiply = add && multiply;
    ExactFloats { add_multiply, fma: fma && add_multiply, divide, sqrt }
}

impl Gpu {
    pub(super) async fn probe(&self, waiting: Waiting) -> Result<Behaviour> {
        let mut floats = self.behaviour;
        // Metal compiles with fast math, so one kernel says nothing about the next.
        if self.backend != wgpu::Backend::Metal {
            floats.f32 = self.probe_type(Ty::F32, waiting).await?;
            // Only Vulkan's doubles have been run; elsewhere software is the safe choice.
            if self.backend == wgpu::Backend::Vulkan && self.device.features().contains(F64_FEATURES) {
                floats.f64 = self.probe_type(Ty::F64, waiting).await?;
            }
        }
        Ok(floats)
    }

    async fn probe_type(&self, ty: Ty, waiting: Waiting) -> Result<ExactFloats> {
        let (shader, mut samples) = (wgsl::probe(ty)?, samples(ty));
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut samples);
        let block = self.allocate(bytes.len() as u64)?;
        self.upload(&block, bytes)?;
        self.encode(|encoder| {
            let pipeline = self.create_pipeline(&shader, None);
            let ranges = [(&block.buffer, 0, bytes.len() as u64)].into_iter();
            let group = bind_group(&self.device, &pipeline.get_bind_group_layout(0), ranges);
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &group, &[]);
            pass.dispatch_workgroups(SAMPLES as u32 / 64, 1, 1);
        })?;
        self.download(&block, 0, bytes, waiting).await?;
        self.release(block);
        Ok(judge(ty, &samples))
    }
}
