//! Times what is not bandwidth: small operations, first calls, transfers, and growth with size.
//!
//!     cargo bench --bench latency [-- --cpu]
//!
//! For honest first calls, turn the driver's cache off: `__GL_SHADER_DISK_CACHE=0` on NVIDIA,
//! `MESA_SHADER_CACHE_DISABLE=true` on Mesa.

use std::time::Instant;

use wgpix::*;

const FRAME: [usize; 3] = [2160, 3840, 3];

/// The median seconds of some work, through its completion.
fn seconds(engine: &Engine, samples: usize, mut work: impl FnMut() -> Result<()>) -> Result<f64> {
    let mut sample = || {
        engine.synchronize()?;
        let start = Instant::now();
        work()?;
        engine.synchronize().map(|()| start.elapsed().as_secs_f64())
    };
    let mut times = (0..samples).map(|_| sample()).collect::<Result<Vec<_>>>()?;
    times.sort_by(f64::total_cmp);
    Ok(times[samples / 2])
}

fn first_calls(engine: &Engine) -> Result<()> {
    let (a, b) = (engine.zeros([256, 256, 3], DType::U8)?, engine.zeros([256, 256, 3], DType::U8)?);
    let (floats, mask) = (engine.zeros([256, 256, 4], DType::F32)?, engine.zeros([256, 256], DType::U8)?);
    let (region, blend) = (a.slice(s![1.., 1..])?, Expr::from(add_weighted(&a, 0.7, &b, 0.3, 10.0)));
    let kernels: [(&str, Expr); 21] = [
        ("add", &a + &b),
        ("add_weighted", blend.clone()),
        ("region add_weighted", add_weighted(&region, 0.7, &region, 0.3, 10.0).into()),
        ("masked add", add(&a, &b).mask(&mask)),
        ("five-step chain", maximum(absdiff(multiply(blend - &b, &a).scale(0.01), &b), &a)),
        ("f32 add_weighted", add_weighted(&floats, 0.7, &floats, 0.3, 10.0).into()),
        ("f32 divide", divide(&floats, &floats).into()),
        ("shift", shift(&floats, 1, 1).into()),
        ("transpose", copy(a.permute(&[1, 0, 2])?)),
        ("pack sRGB", pack(&floats, PixelFormat::from_names("sRGBA", "UNORM_INT8")?).into()),
        ("f32 sum", sum(&floats).into()),
        ("linear resize", resize(&a, [100, 200]).into()),
        ("antialiased resize", resize(&a, [100, 200]).antialias(true).into()),
        ("affine warp", warp_affine(&a, &[[[0.9, 0.3, 1.0], [-0.3, 0.9, 2.0]]]).into()),
        (
            "letterboxed planes",
            Expr::from(convert(letterbox(&a, [96, 64]), DType::F16).alpha(0.004)).permute(&[2, 0, 1]),
        ),
        ("Gaussian 5", gaussian_blur(&a, 5).into()),
        ("Gaussian 21", gaussian_blur(&mask, 21).into()),
        ("median 5", median_blur(&mask, 5).into()),
        ("f32 Gaussian 5", gaussian_blur(&floats, 5).into()),
        ("7-point Laplacian", laplacian(floats.reshape([64; 3])?).axes([0, 1, 2]).into()),
        ("bilateral", bilateral_filter(&a, 9, 75.0, 75.0).into()),
    ];
    for (name, kernel) in kernels {
        println!("| First call: {name} | {:.0} ms |", 1e3 * seconds(engine, 1, || kernel.eval().map(drop))?);
    }
    Ok(())
}

fn small_operations(engine: &Engine) -> Result<()> {
    let (zeros, one) = (engine.zeros([64, 64], DType::U16)?, engine.full([64, 64], 1, DType::U16)?);
    let mut a = zeros.clone();
    let new = seconds(engine, 7, || {
        a = (0..10_000).try_fold(zeros.clone(), |a, _| (&a + &one).eval())?;
        Ok(())
    })?;
    assert_eq!(a.to_vec::<u16>()?, [10_000; 64 * 64]);
    let in_place = seconds(engine, 5, || (0..10_000).try_for_each(|_| a.assign(&a + &one)))?;
    assert_eq!(a.to_vec::<u16>()?, [60_000; 64 * 64]);
    println!("| 64x64 add, 10,000 dependent, new arrays | {:.2} µs each |", new * 100.0);
    println!("| 64x64 add, 10,000 dependent, in place | {:.2} µs each |", in_place * 100.0);
    Ok(())
}

/// One frame's blur does not fill a card, so blurs gain from having no barrier between them.
fn independent_calls(engine: &Engine) -> Result<()> {
    const COUNT: usize = 64;
    let frame = engine.full([1080, 1920], 7, DType::U8)?;
    let (blur, out) = (Expr::from(gaussian_blur(&frame, 21)), copy(&frame).eval()?);
    let one = seconds(engine, 51, || (0..COUNT).try_for_each(|_| out.assign(&blur)))?;
    let kept = seconds(engine, 51, || (0..COUNT).map(|_| blur.eval()).collect::<Result<Vec<_>>>().map(drop))?;
    let dropped = seconds(engine, 51, || (0..COUNT).try_for_each(|_| blur.eval().map(drop)))?;
    assert!(out.to_bytes()? == frame.to_bytes()?);
    for (results, time) in
        [("into one array", one), ("to new arrays", kept), ("to new arrays that are dropped", dropped)]
    {
        println!("| {COUNT} blurs of 1080p, {results} | {:.1} µs each |", time / COUNT as f64 * 1e6);
    }
    Ok(())
}

fn transfers(engine: &Engine) -> Result<()> {
    let mut pixels = vec![0u8; FRAME.iter().product()];
    fastrand::Rng::with_seed(1).fill(&mut pixels);
    let (frame, mut out) = (engine.upload(&pixels, FRAME)?, vec![1u8; pixels.len()]);
    let rate = |seconds: f64| pixels.len() as f64 / seconds / 1e9;
    let up = seconds(engine, 21, || engine.upload(&pixels, FRAME).map(drop))?;
    println!("| 4K frame up | {:.1} GB/s |", rate(up));
    println!(
        "| 4K frame down, to a new vector | {:.1} GB/s |",
        rate(seconds(engine, 21, || frame.to_vec::<u8>().map(drop))?)
    );
    println!("| 4K frame down, to a slice | {:.1} GB/s |", rate(seconds(engine, 21, || frame.read_into(&mut out))?));
    assert!(out == pixels);

    // About as much work per frame as its upload takes, so that overlap shows.
    let once = seconds(engine, 5, || (0..20).try_for_each(|_| frame.assign(!&frame)))? / 20.0;
    let work = |frame: &Array| (0..(up / once).ceil() as usize).try_for_each(|_| frame.assign(!frame));
    let stream = |wait: bool| {
        let one_frame = |_| {
            work(&engine.upload(&pixels, FRAME)?)?;
            if wait { engine.synchronize() } else { engine.flush() }
        };
        seconds(engine, 5, || (0..30).try_for_each(one_frame)).map(|seconds| seconds / 30.0 * 1e3)
    };
    println!("| Upload and process 4K frames, waiting after each | {:.2} ms each |", stream(true)?);
    println!("| The same as a stream | {:.2} ms each |", stream(false)?);
    Ok(())
}

fn growth(engine: &Engine) -> Result<()> {
    for frames in [1, 2, 5, 10] {
        engine.trim()?;
        // Rotating through many arrays keeps even one frame out of the cache.
        let arrays = (0..24)
            .map(|value| engine.full([frames * FRAME[0], FRAME[1], FRAME[2]], value, DType::U8))
            .collect::<Result<Vec<_>>>()?;
        let blend_all = || {
            arrays.chunks(3).cycle().take(400).try_for_each(|x| x[2].assign(add_weighted(&x[0], 0.7, &x[1], 0.3, 10.0)))
        };
        let each = seconds(engine, 5, blend_all)? / 400.0 / frames as f64;
        let held = engine.stats().live_bytes as f64 / arrays.iter().map(Array::len).sum::<usize>() as f64;
        println!(
            "| add_weighted on {frames} x 4K | {:.1} µs a frame, in buffers {held:.2} times the arrays |",
            each * 1e6
        );
    }
    Ok(())
}

fn main() -> Result<()> {
    let start = Instant::now();
    let is_on_cpu = std::env::args().any(|argument| argument == "--cpu");
    let engine = if is_on_cpu { Engine::cpu() } else { Engine::gpu()? };
    println!(
        "{}.\n\n| Work | Result |\n|---|---|\n| Opening the engine | {} ms |",
        engine.info().adapter.name,
        start.elapsed().as_millis()
    );
    let parts = [first_calls, small_operations, independent_calls, transfers, growth];
    parts[..if is_on_cpu { 2 } else { parts.len() }].iter().try_for_each(|part| part(&engine))
}
