//! Finds which of a device's float instructions give the same bits as the host's.

use bytemuck::{Pod, Zeroable};

use super::{Gpu, Waiting, adapter::F64_FEATURES};
use crate::{
    base::{dtype::Ty, error::Result, info::ExactFloats, options::Profile},
    gpu::wgsl::{self, Behaviour},
};

const SAMPLES: usize = 8192;
const WORKGROUP_SIZE: usize = 64;

/// What `shaders/families/probe.wgsl` computes of `a`, `b` and `c`, in its order. f64 has no use
/// for the last four.
#[derive(Clone, Copy)]
enum Trial {
    Add,
    Multiply,
    Fma,
    Divide,
    Sqrt,
    ProductThenSum,
    SumThenDifference,
    TwoProducts,
    SumOfProducts,
    EmulatedFma,
    TwoFmas,
    FromHalf,
    ToHalf,
}

/// The trials that pass where sums and products are exact, alone and in chains.
const SUMS_AND_PRODUCTS: [Trial; 6] = [
    Trial::Add,
    Trial::Multiply,
    Trial::ProductThenSum,
    Trial::SumThenDifference,
    Trial::TwoProducts,
    Trial::SumOfProducts,
];

/// As in the shader. The high words of f32 operands are a half, and an f32 to make one of.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Sample {
    operands: [u64; 3],
    results: [u64; Trial::ToHalf as usize + 1],
}

impl Sample {
    fn values(&self, ty: Ty) -> [f64; 3] {
        self.operands.map(|bits| ty.decode(bits & ty.all_bits()))
    }

    /// Whether an operand is infinite or NaN, or so large that a result may be.
    fn is_special(&self, ty: Ty) -> bool {
        !self.values(ty).iter().all(|value| value.abs() < f32::MAX.into())
    }

    fn passes(&self, ty: Ty, trial: Trial) -> bool {
        let ([a, b, c], [half, single, _]) = (self.values(ty), self.operands.map(|bits| bits >> 32));
        // Rounding an f64 result to f32 is the same as working in f32, except for fma.
        let rounded = |value| ty.decode(ty.encode(value));
        let fma = |a: f64, b: f64, c: f64| match ty {
            Ty::F32 => libm::fmaf(a as f32, b as f32, c as f32).into(),
            _ => libm::fma(a, b, c),
        };
        let (ty, expected) = match trial {
            Trial::Add => (ty, a + c),
            Trial::Multiply => (ty, a * c),
            Trial::Fma | Trial::EmulatedFma => (ty, fma(a, b, c)),
            Trial::Divide => (ty, a / b),
            Trial::Sqrt => (ty, a.abs().sqrt()),
            Trial::ProductThenSum => (ty, rounded(a * b) + c),
            Trial::SumThenDifference => (ty, rounded(a + c) - a),
            Trial::TwoProducts => (ty, rounded(a * b) * c),
            Trial::SumOfProducts => (ty, rounded(a * b) + rounded(a * c)),
            Trial::TwoFmas => (ty, fma(a, b, fma(a, c, b))),
            Trial::FromHalf => (ty, Ty::F16.decode(half)),
            Trial::ToHalf => (Ty::F16, Ty::F32.decode(single)),
        };
        let got = self.results[trial as usize];
        got == ty.encode(expected) || (expected.is_nan() && ty.decode(got).is_nan())
    }
}

/// Every triple of edge values, then seeded ones of similar size, so that sums round.
///
/// f32 kernels check for denormals themselves; f64 kernels rely on the device.
fn samples(ty: Ty) -> Vec<Sample> {
    let mut edges = vec![0.0, -0.0, 1.0, -1.0, 3.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
    match ty {
        Ty::F32 => edges.push(f32::MAX.into()),
        _ => edges.extend([5e-324, -3e-310, f64::MIN_POSITIVE, 1e-160, 0.5, f64::MAX]),
    }
    let n = edges.len();
    let triples = (0..n * n * n).map(|i| [edges[i % n], edges[i / n % n], edges[i / n / n]]);
    // Knuth's linear congruential generator.
    let mut seed = 0x9E37_79B9_7F4A_7C15u64;
    let mut random = move || {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        // Any sign and fraction, and one of the four exponents that give magnitudes from 1/8 to 2.
        let (sign, fraction_and_exponent) = (seed & 1 << 63, (seed >> 9) & ((1 << 54) - 1));
        f64::from_bits(sign | 0.125f64.to_bits() | fraction_and_exponent)
    };
    let operands = triples.chain(std::iter::repeat_with(|| [random(), random(), random()]));
    let sample = |(number, values): (usize, [f64; 3])| {
        let mut operands = values.map(|value| ty.encode(value));
        if ty == Ty::F32 {
            let (half, single) = conversions(number);
            (operands[0], operands[1]) = (operands[0] | half << 32, operands[1] | single << 32);
        }
        Sample { operands, ..Sample::zeroed() }
    };
    operands.take(SAMPLES).enumerate().map(sample).collect()
}

/// The bits of a half, and of an f32 at or beside the tie that follows it. The halves run through
/// every sign and exponent, with the least and the greatest fraction of each.
fn conversions(number: usize) -> (u64, u64) {
    let (sign_and_exponent, round) = (number % 64, number / 64);
    let fraction = [0, 0x3FF, number * 37 % 0x400][(round / 3).min(2)];
    let half = (sign_and_exponent << 10 | fraction) as u64;
    let value = Ty::F16.decode(half);
    if !value.is_finite() {
        return (half, Ty::F32.encode(value));
    }
    let next = Ty::F16.decode(half + 1).clamp(-65536.0, 65536.0);
    (half, Ty::F32.encode((value + next) / 2.0) + round as u64 % 3 - 1)
}

/// Whether some trials pass on all the samples that a filter lets through.
fn all_pass(ty: Ty, samples: &[Sample], trials: &[Trial], filter: impl Fn(&Sample) -> bool) -> bool {
    samples.iter().filter(|sample| filter(sample)).all(|sample| trials.iter().all(|&trial| sample.passes(ty, trial)))
}

fn judge_f64(samples: &[Sample]) -> ExactFloats {
    let pass = |trials: &[Trial]| all_pass(Ty::F64, samples, trials, |_| true);
    let add_multiply = pass(&SUMS_AND_PRODUCTS);
    let [fma, divide, sqrt] = [Trial::Fma, Trial::Divide, Trial::Sqrt].map(|trial| add_multiply && pass(&[trial]));
    ExactFloats { add_multiply, fma, divide, sqrt }
}

/// Fills in all that is known of f32 and of halves.
fn judge_f32(samples: &[Sample], profile: Profile, device: &mut Behaviour) {
    let ordinary = |trials: &[Trial]| all_pass(Ty::F32, samples, trials, |sample| !sample.is_special(Ty::F32));
    let always = |trials: &[Trial]| all_pass(Ty::F32, samples, trials, |_| true);
    let add_multiply = ordinary(&SUMS_AND_PRODUCTS) && ordinary(&[Trial::EmulatedFma]);
    let fma = add_multiply && !profile.no_fma && ordinary(&[Trial::Fma, Trial::TwoFmas]);
    device.f32 = ExactFloats { add_multiply, fma, divide: ordinary(&[Trial::Divide]), sqrt: ordinary(&[Trial::Sqrt]) };
    // Under fast math, one kernel's infinities say nothing of the next one's.
    device.specials =
        add_multiply && !profile.fast_math && always(&SUMS_AND_PRODUCTS) && (!fma || always(&[Trial::Fma]));
    device.halves = device.specials && always(&[Trial::FromHalf, Trial::ToHalf]);
}

impl Gpu {
    pub(super) async fn probe(&self, mut profile: Profile, waiting: Waiting) -> Result<Behaviour> {
        // Metal compiles with fast math, and a browser may be on Metal. HLSL's compilers do much the same.
        profile.fast_math |= !matches!(self.backend, wgpu::Backend::Vulkan | wgpu::Backend::Gl);
        let mut device = self.behaviour;
        judge_f32(&self.run_trials(Ty::F32, waiting).await?, profile, &mut device);
        // Only Vulkan's doubles have been run; elsewhere software is the safe choice.
        let has_f64 = self.backend == wgpu::Backend::Vulkan && self.device.features().contains(F64_FEATURES);
        if has_f64 && !profile.no_f64 && !profile.fast_math {
            device.f64 = judge_f64(&self.run_trials(Ty::F64, waiting).await?);
        }
        log::debug!("the probe found {device:?}");
        Ok(device)
    }

    async fn run_trials(&self, ty: Ty, waiting: Waiting) -> Result<Vec<Sample>> {
        let (shader, mut samples) = (wgsl::probe(ty)?, samples(ty));
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut samples);
        let (pipeline, block) = (self.create_pipeline(&shader, 0)?, self.allocate(bytes.len() as u64)?);
        self.upload(&block, bytes)?;
        self.dispatch_alone(pipeline, &block, (SAMPLES / WORKGROUP_SIZE) as u32)?;
        self.download(&block, 0, bytes, waiting).await?;
        self.release(block);
        Ok(samples)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The verdict on a device whose exact results, by trial, are changed by `spoil`.
    fn judged(spoil: impl Fn(&Sample, usize, f32) -> f32, profile: Profile) -> Behaviour {
        let mut samples = samples(Ty::F32);
        for sample in &mut samples {
            let ([a, b, c], [half, single, _]) =
                (sample.operands.map(|bits| f32::from_bits(bits as u32)), sample.operands.map(|bits| bits >> 32));
            let fma = libm::fmaf;
            let (sum, product, fused) = (a + c, a * b, fma(a, b, c));
            let results =
                [sum, a * c, fused, a / b, a.abs().sqrt(), product + c, sum - a, product * c, product + a * c];
            let results = results.into_iter().chain([fused, fma(a, b, fma(a, c, b)), Ty::F16.decode(half) as f32]);
            for (trial, result) in results.enumerate() {
                sample.results[trial] = spoil(sample, trial, result).to_bits().into();
            }
            sample.results[Trial::ToHalf as usize] = Ty::F16.encode(Ty::F32.decode(single));
        }
        let mut device = Behaviour::default();
        judge_f32(&samples, profile, &mut device);
        device
    }

    #[test]
    fn each_fault_costs_only_what_relies_on_it() {
        let found = |device: Behaviour| [device.f32.add_multiply, device.f32.fma, device.specials, device.halves];
        let swapped = |wrong: Trial, given: Trial| {
            move |sample: &Sample, trial: usize, result: f32| {
                let [a, b, c] = sample.operands.map(|bits| f32::from_bits(bits as u32));
                let other = if let Trial::Fma = given { libm::fmaf(a, b, c) } else { a * b + c };
                if trial == wrong as usize { other } else { result }
            }
        };
        let (plain, fast_math) = (Profile::default(), Profile { fast_math: true, ..Profile::default() });
        assert_eq!(found(judged(|_, _, result| result, plain)), [true; 4]);
        assert_eq!(found(judged(|_, _, result| result, fast_math)), [true, true, false, false]);
        assert_eq!(found(judged(swapped(Trial::Fma, Trial::ProductThenSum), plain)), [true, false, true, true]);
        assert_eq!(found(judged(swapped(Trial::ProductThenSum, Trial::Fma), plain)), [false; 4], "a fence was ignored");
        let saturates = |_: &Sample, _, result: f32| result.clamp(f32::MIN, f32::MAX);
        assert_eq!(found(judged(saturates, plain)), [true, true, false, false]);
    }
}
