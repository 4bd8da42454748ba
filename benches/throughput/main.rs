//! Times each kernel family on large resident arrays, as a share of the device's copy speed.
//!
//!     cargo bench --bench throughput -- [--mib 256] [--cuda-copy GB/S] [--portable] [--profile NAMES]
//!         [--no-check] [--skip NAME]... [NAME...]
//!
//! `--profile` runs the code for other GPUs: any of `fast-math,no-fma,no-f64,default-limits`.
//! Without `--cuda-copy`, the copy is the faster of wgpu's buffer copy and our copy kernel.

mod rows;

use std::{
    hash::{DefaultHasher, Hasher},
    sync::Mutex,
    time::Instant,
};

use rows::{FRAME, ODD_SLABS, Operands, Row};
use wgpix::{Array, DType, Engine, EngineOptions, Result, f16, interop::wgpu31, less, min_max_loc, s};

const SAMPLES: usize = 5;
/// Regions lose this many pixels of their parents' width.
const MARGIN: usize = 7;

struct Settings {
    bytes: usize,
    cuda_copy: Option<f64>,
    options: EngineOptions,
    check: bool,
    names: Vec<String>,
    skipped: Vec<String>,
}

impl Settings {
    fn wants(&self, row: &Row) -> bool {
        let is_among = |names: &[String]| names.iter().any(|name| row.name.contains(name));
        (self.names.is_empty() || is_among(&self.names)) && !is_among(&self.skipped)
    }
}

fn settings() -> std::result::Result<Settings, Box<dyn std::error::Error>> {
    let mut settings = Settings {
        bytes: 256 << 20,
        cuda_copy: None,
        options: EngineOptions::new(),
        check: true,
        names: Vec::new(),
        skipped: Vec::new(),
    };
    let mut args = std::env::args().skip(1);
    while let Some(arg) = args.next() {
        match arg.as_str() {
            "--mib" => settings.bytes = args.next().ok_or("--mib needs a number")?.parse::<usize>()? << 20,
            "--cuda-copy" => settings.cuda_copy = Some(args.next().ok_or("--cuda-copy needs a number")?.parse()?),
            "--portable" => settings.options = settings.options.portable(true),
            "--profile" => {
                settings.options = settings.options.profile(args.next().ok_or("--profile needs names")?.parse()?)
            }
            "--no-check" => settings.check = false,
            "--skip" => settings.skipped.push(args.next().ok_or("--skip needs a name")?),
            "--bench" => {}
            _ => settings.names.push(arg),
        }
    }
    Ok(settings)
}

/// Random elements of each kind, a little more than one image's worth. Floats are in 0..1.
struct Noise {
    integers: Vec<u8>,
    halves: Vec<f16>,
    singles: Vec<f32>,
    doubles: Vec<f64>,
    mask: Vec<u8>,
}

impl Noise {
    fn new(bytes: usize) -> Self {
        let (mut rng, len) = (fastrand::Rng::with_seed(1), bytes + (8 << 20));
        let mut integers = vec![0; len];
        rng.fill(&mut integers);
        let (singles, doubles) = ((0..len / 4).map(|_| rng.f32()).collect(), (0..len / 8).map(|_| rng.f64()).collect());
        let mask = integers.iter().rev().map(|byte| (byte & 1) * 255).collect();
        let halves = (0..len / 2).map(|_| f16::from_f32(rng.f32())).collect();
        Self { integers, halves, singles, doubles, mask }
    }

    /// The `number`th image of a shape.
    fn image(&self, engine: &Engine, dtype: DType, shape: &[usize], number: usize) -> Result<Array> {
        let bytes = match dtype {
            DType::F16 => bytemuck::cast_slice(&self.halves),
            DType::F32 => bytemuck::cast_slice(&self.singles),
            DType::F64 => bytemuck::cast_slice(&self.doubles),
            _ => &self.integers[..],
        };
        engine.upload_bytes(&bytes[number * 1000..][..shape.iter().product::<usize>() * dtype.size()], shape, dtype)
    }
}

/// A row's arrays on one engine.
struct Job<'a> {
    row: &'a Row,
    operands: Operands,
    destination: Array,
    /// All that the destination is a view of.
    parent: Array,
}

impl<'a> Job<'a> {
    fn new(engine: &Engine, row: &'a Row, noise: &Noise, bytes: usize) -> Result<Self> {
        let pixels = bytes / row.channels / row.dtype.size();
        let width = (pixels.isqrt() / 256).max(1) * 256;
        let [height, width] = match pixels.div_ceil(width) {
            _ if row.video => [(pixels / FRAME[1] / (3 * FRAME[0])).max(1) * 3 * FRAME[0], FRAME[1]],
            height if row.odd => [((height / ODD_SLABS) | 1) * ODD_SLABS, width - 3],
            height => [height.next_multiple_of(64), width],
        };
        let shape = [height, width, row.channels];
        let image = |number| noise.image(engine, row.dtype, &shape, number);
        let region = |image: &Array, left: usize| {
            if row.region { image.slice(s![.., left..left + width - MARGIN]) } else { Ok(image.clone()) }
        };
        let mask = engine.upload(&noise.mask[..shape[0] * width], &shape[..2])?;
        let operands = Operands { a: region(&image(0)?, 1)?, b: region(&image(1)?, 2)?, c: image(2)?, mask };
        if let Some(value) = row.sprinkled {
            operands.b.assign_where(less(&operands.c, 0.01), value)?;
        }
        let parent = if row.region || row.masked { image(3)? } else { (row.work)(&operands).eval()? };
        Ok(Self { row, operands, destination: region(&parent, 3)?, parent })
    }

    fn run(&self) -> Result<()> {
        let value = (self.row.work)(&self.operands);
        if self.row.searches {
            min_max_loc(value).get().map(drop)
        } else if self.row.masked {
            self.destination.assign_where(&self.operands.mask, value)
        } else {
            self.destination.assign(value)
        }
    }

    fn digest(&self) -> Result<u64> {
        let mut hasher = DefaultHasher::new();
        if self.row.searches {
            hasher.write(format!("{:?}", min_max_loc(&self.parent).get()?).as_bytes());
        } else {
            hasher.write(&self.parent.to_bytes()?);
        }
        Ok(hasher.finish())
    }
}

/// GB/s of each sample, ascending. A sample is 20 ms of calls, timed through their completion.
fn measure(engine: &Engine, bytes: f64, mut call: impl FnMut() -> Result<()>) -> Result<Vec<f64>> {
    let mut seconds_each = |calls: usize| -> Result<f64> {
        engine.synchronize()?;
        let start = Instant::now();
        (0..calls).try_for_each(|_| call())?;
        engine.synchronize()?;
        Ok(start.elapsed().as_secs_f64() / calls as f64)
    };
    seconds_each(1)?;
    let calls = (0.02 / seconds_each(2)?).ceil() as usize;
    // The card slows its clock while the host prepares a row, and needs steady work to recover.
    seconds_each(25 * calls)?;
    let mut rates = (0..SAMPLES).map(|_| Ok(bytes / seconds_each(calls)? / 1e9)).collect::<Result<Vec<_>>>()?;
    rates.sort_by(f64::total_cmp);
    Ok(rates)
}

fn own_copy_rate(engine: &Engine, noise: &Noise, bytes: usize) -> Result<f64> {
    let (from, to) = (noise.image(engine, DType::U8, &[bytes], 0)?, engine.zeros([bytes], DType::U8)?);
    let kernel = measure(engine, 2.0 * bytes as f64, || to.assign(&from))?[SAMPLES / 2];
    let (from, to) = (wgpu31::buffer(&from)?.buffer, wgpu31::buffer(&to)?.buffer);
    let (device, queue) = wgpu31::device(engine).expect("a GPU engine");
    let copies = measure(engine, 16.0 * bytes as f64, || {
        let mut encoder = device.create_command_encoder(&Default::default());
        (0..8).for_each(|_| encoder.copy_buffer_to_buffer(&from, 0, &to, 0, bytes as u64));
        queue.submit([encoder.finish()]);
        Ok(())
    })?[SAMPLES / 2];
    println!("Copy kernel: {kernel:.0} GB/s. wgpu's buffer copy: {copies:.0} GB/s.");
    Ok(kernel.max(copies))
}

/// The rows whose digests differ from the reference's, which runs on every core.
fn wrong_rows(results: Vec<(&Row, u64)>, noise: &Noise, bytes: usize) -> Vec<String> {
    let (pending, wrong) = (Mutex::new(results), Mutex::new(Vec::new()));
    let next = || pending.lock().expect("no thread panics").pop();
    let worker = || {
        while let Some((row, digest)) = next() {
            let expected = Job::new(&Engine::reference(), row, noise, bytes).and_then(|job| {
                if row.region || row.masked {
                    job.run()?;
                }
                job.digest()
            });
            if expected != Ok(digest) {
                wrong.lock().expect("no thread panics").push(row.name.clone());
            }
        }
    };
    std::thread::scope(|scope| {
        (0..std::thread::available_parallelism().map_or(1, usize::from)).for_each(|_| drop(scope.spawn(worker)))
    });
    wrong.into_inner().expect("no thread panics")
}

fn main() -> std::result::Result<(), Box<dyn std::error::Error>> {
    let settings = settings()?;
    let engine = Engine::with_options(settings.options.clone())?;
    let (adapter, noise) = (engine.info().adapter, Noise::new(settings.bytes));
    println!("{} ({}, {}), operands of {} MiB.", adapter.name, adapter.backend, adapter.driver, settings.bytes >> 20);
    let own_copy = own_copy_rate(&engine, &noise, settings.bytes)?;
    let copy = settings.cuda_copy.unwrap_or(own_copy);
    println!("Shares are of {copy:.0} GB/s.\n\n| Work | GB/s | Share of copy | Spread |\n|---|---|---|---|");

    let rows = rows::all();
    let mut results = Vec::new();
    for row in rows.iter().filter(|row| settings.wants(row)) {
        let job = Job::new(&engine, row, &noise, settings.bytes)?;
        let rates = measure(&engine, (job.operands.a.len() * row.dtype.size()) as f64 * row.traffic, || job.run())?;
        let median = rates[SAMPLES / 2];
        println!(
            "| {} | {median:.0} | {:.2} | {:.1}% |",
            row.name,
            median / copy,
            100.0 * (rates[SAMPLES - 1] - rates[0]) / median
        );
        if settings.check {
            results.push((row, job.digest()?));
        }
    }
    if !settings.check {
        return Ok(());
    }
    let checked = results.len();
    match &wrong_rows(results, &noise, settings.bytes)[..] {
        [] => println!("\n{checked} results equal the reference's."),
        wrong => return Err(format!("these results differ from the reference's: {wrong:?}").into()),
    }
    Ok(())
}
