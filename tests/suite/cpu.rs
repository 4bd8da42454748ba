//! What is particular to the CPU engine. `check` and the chains hold each of its instruction sets against the reference.

use wgpix::*;

use crate::{
    command::{Folder, Ran},
    support::*,
};

fn with_threads(threads: usize) -> Engine {
    Engine::with_options(EngineOptions::new().backend(Backend::Cpu).threads(threads)).unwrap()
}

type Work = fn(&Array) -> Result<Array>;

/// Of every kind of pass, and long enough for threads on a frame of `[301, 1003, 3]`.
const WORKS: [(&str, Work); 9] = [
    ("chain", |a| (add_weighted(a, 0.7, a.flip(&[1])?, 0.3, 10.0) - 3).eval()),
    ("transpose", |a| a.permute(&[1, 0, 2])?.into_expr().eval()),
    ("blur", |a| gaussian_blur(a, 5).eval()),
    ("box", |a| box_filter(a, 9).eval()),
    ("resize", |a| resize(a, [211, 777]).eval()),
    ("warp", |a| warp_affine(a, &[[[0.9, 0.3, -20.0], [-0.3, 0.9, 90.0]]]).eval()),
    ("sum", |a| sum(convert(a, DType::F32).alpha(0.1)).eval()),
    ("column sums", |a| sum(convert(a, DType::F32).alpha(0.1)).axis(&[0]).eval()),
    ("histogram", |a| histogram(a, 100, (0.0, 256.0)).eval()),
];

fn frame(engine: &Engine) -> Array {
    random(engine, &mut fastrand::Rng::with_seed(1), DType::U8, &[301, 1003, 3])
}

#[test]
fn no_result_depends_on_the_threads() -> Result<()> {
    let frames = [1, 2, 7, 64].map(|threads| frame(&with_threads(threads)));
    for (name, work) in WORKS {
        let expected = work(&frame(&REFERENCE))?;
        frames.iter().try_for_each(|frame| work(frame).map(|got| assert_same(name, &got, &expected)))?;
    }
    Ok(())
}

#[test]
fn callers_share_an_engine_from_their_own_threads_and_from_rayons() -> Result<()> {
    let a = frame(&with_threads(3));
    let expected = gaussian_blur(frame(&REFERENCE), 5).eval()?;
    let work = || {
        a.assign(&a + 0).unwrap();
        assert_same("blur", &gaussian_blur(&a, 5).eval().unwrap(), &expected);
    };
    std::thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(work))));
    rayon::scope(|scope| (0..8).for_each(|_| scope.spawn(|_| work())));
    Ok(())
}

#[test]
fn transposes_by_tiles_match_for_each_size_of_pixel() {
    use DType::*;
    for (dtype, channels) in [(U8, 1), (U8, 2), (U8, 3), (F32, 1), (U8, 5), (U16, 3), (F64, 1), (F32, 3), (F32, 4)] {
        for [height, width] in [[64, 64], [65, 130], [191, 70]] {
            let case = format!("{dtype} × {channels} of {height} × {width}");
            let images = |engine: &Engine, rng: &mut _| random(engine, rng, dtype, &[2, height, width, channels]);
            check_cpus(&case, |engine, rng| copy(images(engine, rng).permute(&[0, 2, 1, 3])?).eval());
            for flipped in [1, 2] {
                check_cpus(&case, |engine, rng| {
                    let parent = random(engine, rng, dtype, &[2, width + 3, height + 2, channels]);
                    let turned = images(engine, rng).flip(&[flipped])?.permute(&[0, 2, 1, 3])?;
                    parent.slice(s![.., 2..-1, 1..-1])?.assign(&turned).map(|()| parent)
                });
            }
        }
    }
}

/// Some instruction sets guess a reciprocal rather than divide.
#[test]
fn quotients_of_16_bits_round_their_ties_to_even() {
    let pairs = (1..=u16::MAX / 2).flat_map(|half| {
        let odd = (u16::MAX / half - 1) | 1;
        [half * odd - 1, half * odd, (half * odd).saturating_add(1), half].map(|dividend| [dividend, 2 * half])
    });
    let pairs: Vec<u16> = pairs.flatten().collect();
    check_cpus("ties", |engine, _| {
        let both = engine.upload(&pairs, [pairs.len() / 2, 2])?;
        divide(both.slice(s![.., 0])?, both.slice(s![.., 1])?).eval()
    });
}

#[test]
fn hsv_matches_for_every_highest_and_lowest_channel() {
    let pixels: Vec<u8> = (0..=255).flat_map(|a| (0..=255).flat_map(move |b| [a, b, a / 2 + b / 2])).collect();
    for range in [ColorRange::Limited, ColorRange::Full] {
        check_cpus("HSV", |engine, _| {
            convert_color(engine.upload(&pixels, [256, 256, 3])?, ColorSpace::Rgb, ColorSpace::Hsv).range(range).eval()
        });
    }
}

#[test]
fn sums_of_white_channels_outgrow_their_narrow_totals() -> Result<()> {
    for (engine, channels) in CPUS.iter().flat_map(|engine| [2, 3, 4].map(|channels| (engine, channels))) {
        for (dtype, white) in [(DType::U8, 255.0), (DType::U16, 65535.0)] {
            let image = engine.full([301, 1003, channels], white, dtype)?;
            assert_eq!(values::<f64>(sum(&image).axis(&[0, 1])), vec![301.0 * 1003.0 * white; channels]);
        }
    }
    Ok(())
}

#[test]
fn a_chain_is_one_pass_with_no_temporary() -> Result<()> {
    let engine = with_threads(2);
    let a = frame(&engine);
    let grey = || convert_color(&a, ColorSpace::Rgb, ColorSpace::Gray);
    let chains = [
        add_weighted(&a, 0.7, a.flip(&[1])?, 0.3, 10.0) - 3,
        absdiff(gaussian_blur(grey(), 5), grey()) + 1,
        convert(resize(&a, [99, 99]), DType::F32) * 0.5,
    ];
    for chain in chains {
        engine.trim()?;
        let before = engine.stats().buffers_created;
        assert_eq!(dispatches(&engine, || chain.eval()), 1);
        assert_eq!(engine.stats().buffers_created, before + 1);
    }
    Ok(())
}

#[test]
fn a_steady_loop_reuses_its_memory_until_that_is_trimmed() -> Result<()> {
    let engine = with_threads(2);
    let round = || -> Result<u64> {
        let a = frame(&engine);
        a.assign(a.flip(&[0])? + 1)?;
        WORKS.iter().try_for_each(|(_, work)| work(&a).map(drop))?;
        Ok(engine.stats().buffers_created)
    };
    assert_eq!(round()?, round()?);
    assert!(engine.stats().pooled_bytes > 0);
    engine.trim()?;
    assert_eq!((engine.stats().pooled_bytes, engine.stats().live_bytes), (0, 0));
    Ok(())
}

/// Some instruction sets have a maximum that tells a signalling NaN from a quiet one.
#[test]
fn every_kind_of_nan_converts_to_zero() -> Result<()> {
    let singles = [0x7F80_0001, 0xFFA0_0000, 0x7FC0_0000, 0xFFFF_FFFF].map(f32::from_bits);
    let doubles = [0x7FF0 << 48 | 1, 0xFFF4 << 48, 0x7FF8 << 48, u64::MAX].map(f64::from_bits);
    for engine in CPUS.iter() {
        for nans in [engine.upload(&singles, [4])?, engine.upload(&doubles, [4])?] {
            for dtype in [DType::U8, DType::I8, DType::U16, DType::I16, DType::U32, DType::I32] {
                assert_eq!(convert(&nans, dtype).eval()?.to_bytes()?, vec![0; 4 * dtype.size()], "{engine:?}");
            }
        }
    }
    Ok(())
}

#[test]
fn a_wgsl_function_is_refused_with_the_way_to_a_software_adapter() -> Result<()> {
    let function = WgslFunction::new("fn half(x: f32) -> f32 { return x / 2.0; }", "half")?;
    assert_refused(function.apply([CPUS[0].zeros([1], DType::F32)?]) + 1, &["GPU engine", "lavapipe", "WGPU_BACKEND"]);
    Ok(())
}

#[test]
fn eval_passes_over_a_software_driver_unless_that_is_chosen() {
    let (folder, has_hardware) = (Folder::new(), Engine::adapters().iter().any(|adapter| !adapter.software));
    let unchosen =
        |args: &[&str]| Ran::of(folder.command(args).env_remove("WGPU_BACKEND").env_remove("WGPU_ADAPTER_NAME"));
    let ran = unchosen(&["eval", "zeros([2], \"u8\") + 1", "--stats"]).succeeds();
    assert_eq!(ran.err.contains(r#""backend":"cpu""#), !has_hardware, "{ran:?}");
    assert_eq!(ran.err.matches("using the CPU engine").count(), usize::from(!has_hardware), "{ran:?}");
    assert!(!unchosen(&["info"]).succeeds().out.contains("* cpu"));

    let backend = GPU.info().adapter.backend.to_string();
    let chosen = folder.run_with(&["eval", "zeros([2], \"u8\") + 1", "--stats"], &[("WGPU_BACKEND", &backend)]);
    assert!(chosen.succeeds().err.contains(&format!(r#""backend":"{backend}""#)));
}

#[test]
fn the_command_takes_a_number_of_threads_and_checks_each_instruction_set() {
    let ran = Folder::new().run(&["selftest", "--backend", "cpu", "--threads", "3", "--only", "views"]).succeeds();
    assert!(ran.out.lines().next().unwrap().ends_with("(cpu, 3 threads)"), "{ran:?}");
    assert!(CPUS.iter().all(|engine| ran.out.contains(&engine.info().adapter.name)), "{ran:?}");
}
