//! Engines, seeded data and comparisons.

use std::{
    collections::BTreeMap,
    io::Read,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use fastrand::Rng;
use wgpix::{Array, Backend, DType, Engine, EngineOptions, Expr, IntoExpr, Result, Slice, f16};

/// A new GPU engine. It fails without an adapter, or on another back end than `WGPU_BACKEND`.
pub fn open(options: EngineOptions) -> Engine {
    let engine = Engine::with_options(options).expect("these tests need a GPU adapter");
    let adapter = engine.info().adapter;
    assert!(![Backend::Cpu, Backend::Reference].contains(&adapter.backend));
    if let Ok(wanted) = std::env::var("WGPU_BACKEND") {
        assert_eq!(adapter.backend.to_string(), wanted);
    }
    if let Ok(wanted) = std::env::var("WGPIX_TEST_DRIVER") {
        assert!(adapter.driver.contains(&wanted), "{adapter:?} is not {wanted}");
    }
    engine
}

fn imitating(profile: &str) -> Engine {
    open(EngineOptions::new().profile(profile.parse().unwrap()))
}

pub static GPU: LazyLock<Engine> = LazyLock::new(|| open(EngineOptions::new()));
/// Software floats and WebGPU's default limits.
pub static PORTABLE: LazyLock<Engine> = LazyLock::new(|| open(EngineOptions::new().portable(true)));
/// The code for Metal.
pub static FAST_MATH: LazyLock<Engine> = LazyLock::new(|| imitating("fast-math"));
/// The code for a small GPU, which has nothing but exact sums and products of f32.
pub static BASIC: LazyLock<Engine> = LazyLock::new(|| imitating("no-fma,no-f64,default-limits"));
/// Splits anything over 64 KiB.
pub static TINY: LazyLock<Engine> = LazyLock::new(|| open(EngineOptions::new().binding_limit(1 << 16)));
pub static REFERENCE: LazyLock<Engine> = LazyLock::new(Engine::reference);
/// The CPU engine with each instruction set that this machine has, widest first. Each has another number of threads.
pub static CPUS: LazyLock<Vec<Engine>> = LazyLock::new(|| wgpix::script::cpu_engines([3, 1, 2, 5]));

/// The GPU with each way of doing floats.
pub fn profiles() -> [&'static Engine; 4] {
    [&GPU, &FAST_MATH, &BASIC, &PORTABLE]
}

/// One engine of each kind, for tests with known answers.
pub fn engines() -> [&'static Engine; 3] {
    [&GPU, &CPUS[0], &REFERENCE]
}

/// How many seeded cases to run: `base`, times `WGPIX_TEST_EFFORT`.
pub fn cases(base: u32) -> u32 {
    base * std::env::var("WGPIX_TEST_EFFORT").map_or(1, |effort| effort.parse().unwrap())
}

#[rustfmt::skip]
const EDGES: [f64; 32] = [
    0.0, -0.0, 1.0, -1.0, 0.5, 1.5, 2.5, -2.5, 127.5, 254.5, 255.0, 256.0, 32767.5, 65504.0, 65520.0, 65535.0,
    16777217.0, 2147483647.0, -2147483648.0, 4294967295.0, 6e-8, 3e-8, 1e-45, 1.1754943508222875e-38, 3.4028234663852886e38,
    5e-324, f64::MIN_POSITIVE, f64::MAX, 1e-160, f64::INFINITY, f64::NEG_INFINITY, f64::NAN,
];

pub fn pick<T: Copy>(rng: &mut Rng, options: &[T]) -> T {
    options[rng.usize(..options.len())]
}

/// Seeded elements. Floats mix raw bits, edge values and everyday sizes; so do wide integers.
pub fn noise(rng: &mut Rng, dtype: DType, len: usize) -> Vec<u8> {
    let mut bytes = vec![0; len * dtype.size()];
    rng.fill(&mut bytes);
    for element in bytes.chunks_mut(dtype.size()) {
        let value = match rng.u8(..8) {
            0 | 1 => continue,
            2 => EDGES[rng.usize(..EDGES.len())],
            _ if dtype.size() == 1 => continue,
            _ => (rng.f64() - 0.3) * 2f64.powi(rng.i32(-2..12)),
        };
        let bits = match dtype {
            DType::F16 => f16::from_f64(value).to_bits().into(),
            DType::F32 => (value as f32).to_bits().into(),
            DType::F64 => value.to_bits(),
            _ => value as i64 as u64,
        };
        element.copy_from_slice(&bits.to_le_bytes()[..element.len()]);
    }
    bytes
}

pub fn random(engine: &Engine, rng: &mut Rng, dtype: DType, shape: &[usize]) -> Array {
    engine.upload_bytes(&noise(rng, dtype, shape.iter().product()), shape, dtype).unwrap()
}

/// A mask with about half of its elements set, to assorted values.
pub fn random_mask(engine: &Engine, rng: &mut Rng, shape: &[usize]) -> Array {
    let values: Vec<_> = (0..shape.iter().product()).map(|_| if rng.bool() { rng.u8(1..) } else { 0 }).collect();
    engine.upload(&values, shape).unwrap()
}

/// A random array, and a view of it with this shape: with margins, steps and permuted axes.
pub fn random_view(engine: &Engine, rng: &mut Rng, dtype: DType, shape: &[usize]) -> (Array, Array) {
    let mut order: Vec<_> = (0..shape.len()).collect();
    if rng.u8(..5) == 0 {
        rng.shuffle(&mut order);
    }
    let (mut extents, mut slices) = (Vec::new(), Vec::new());
    for &axis in &order {
        let step: isize = [1, 1, 1, 1, 1, 1, -1, -1, 2, -3][rng.usize(..10)];
        let [before, after] = [(); 2].map(|()| if rng.u8(..3) == 0 { rng.usize(..4) } else { 0 });
        let span = (shape[axis] * step.unsigned_abs() + 1).saturating_sub(step.unsigned_abs());
        extents.push(before + span + after);
        slices.push((Slice::from(before..before + span), Slice::from(..).step(step)));
    }
    let parent = random(engine, rng, dtype, &extents);
    let (bounds, steps): (Vec<_>, Vec<_>) = slices.into_iter().unzip();
    let back: Vec<_> = (0..shape.len()).map(|axis| order.iter().position(|&a| a == axis).unwrap() as isize).collect();
    let view = parent.slice(&bounds).unwrap().slice(&steps).unwrap().permute(&back).unwrap();
    (parent, view)
}

/// A height and a width from 1 up, of which small ones are as likely as large.
pub fn random_sides(rng: &mut Rng) -> [usize; 2] {
    [(); 2].map(|()| 90f64.powf(rng.f64()) as usize)
}

/// A turn, a zoom and a shift, with a little perspective.
pub fn random_matrix(rng: &mut Rng) -> [[f64; 3]; 3] {
    let ((sine, cosine), zoom) = ((7.0 * rng.f64()).sin_cos(), 0.4 + rng.f64());
    let [x, y, left, up] = [20.0, 20.0, 0.02, 0.02].map(|reach| reach * (rng.f64() - 0.3));
    [[zoom * cosine, zoom * sine, x], [-zoom * sine, zoom * cosine, y], [left, up, 1.0]]
}

/// x0 y0 x1 y1, within an image of a height and width.
pub fn random_box(rng: &mut Rng, sides: [usize; 2]) -> [i32; 4] {
    let [y, x] = sides.map(|side| rng.usize(..side));
    [x, y, rng.usize(x + 1..=sides[1]), rng.usize(y + 1..=sides[0])].map(|end| end as i32)
}

/// Says where two arrays first differ, if they do.
pub fn difference(got: &Array, expected: &Array) -> Option<String> {
    if (got.dtype(), got.shape()) != (expected.dtype(), expected.shape()) {
        return Some(format!("{got:?} should be {expected:?}"));
    }
    let (size, bytes, wanted) = (got.dtype().size(), got.to_bytes().unwrap(), expected.to_bytes().unwrap());
    if bytes == wanted {
        return None;
    }
    let pairs = || bytes.chunks(size).zip(wanted.chunks(size)).enumerate().filter(|(_, (a, b))| a != b);
    let (index, (a, b)) = pairs().next()?;
    let (count, engine) = (pairs().count(), got.engine());
    Some(format!("{count} elements of {got:?} differ on {engine:?}; at {index}, {a:02x?} should be {b:02x?}"))
}

#[track_caller]
pub fn assert_same(case: &str, got: &Array, expected: &Array) {
    if let Some(difference) = difference(got, expected) {
        panic!("{case}: {difference}");
    }
}

/// Runs the same seeded work on an engine, on each CPU engine and on the reference, and compares what it returns.
#[track_caller]
pub fn check(engine: &Engine, case: &str, seed: u64, work: impl Fn(&Engine, &mut Rng) -> Result<Array>) {
    let case = format!("{case}, seed {seed}");
    let result = |engine| work(engine, &mut Rng::with_seed(seed)).unwrap_or_else(|error| panic!("{case}: {error}"));
    let expected = result(&REFERENCE);
    CPUS.iter().chain([engine]).for_each(|engine| assert_same(&case, &result(engine), &expected));
}

/// Holds each instruction set of the CPU engine against the reference.
pub fn check_cpus(case: &str, work: impl Fn(&Engine, &mut Rng) -> Result<Array>) {
    check(&CPUS[0], case, 1, work);
}

/// Evaluates and downloads.
#[track_caller]
pub fn values<T: wgpix::Element>(expr: impl IntoExpr) -> Vec<T> {
    expr.into_expr().eval().unwrap().to_vec().unwrap()
}

/// Asserts that an expression is refused with all of these words.
#[track_caller]
pub fn assert_refused(expr: impl IntoExpr, words: &[&str]) {
    let message = Expr::eval(&expr.into_expr()).unwrap_err().to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{message:?} lacks one of {words:?}");
}

/// The kernels that some work launches. The engine must be this thread's alone.
pub fn dispatches<T>(engine: &Engine, work: impl FnOnce() -> Result<T>) -> u64 {
    let before = engine.stats().dispatches;
    work().unwrap();
    engine.stats().dispatches - before
}

/// The files of a zip archive by name; in a `.npz`, without their `.npy`.
pub fn archive(path: &Path) -> BTreeMap<String, Vec<u8>> {
    let mut zip = zip::ZipArchive::new(std::fs::File::open(path).unwrap()).unwrap();
    let (len, suffix) = (zip.len(), if path.extension().unwrap() == "npz" { ".npy" } else { "" });
    let entry = |index| {
        let (mut file, mut bytes) = (zip.by_index(index).unwrap(), Vec::new());
        file.read_to_end(&mut bytes).unwrap();
        (String::from_utf8_lossy(file.name_raw()).trim_end_matches(suffix).to_owned(), bytes)
    };
    (0..len).map(entry).collect()
}

/// The bytes of a `.npy` file after its header.
pub fn npy_data(mut file: &[u8]) -> &[u8] {
    npyz::NpyHeader::from_reader(&mut file).unwrap();
    file
}

pub fn fixture(name: &str) -> PathBuf {
    // Tests run in the package's folder.
    std::env::current_dir().unwrap().join("tests/fixtures").join(name)
}
