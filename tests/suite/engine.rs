//! Fusion, the caches and the pool, as their counters show them; threads and futures.

use wgpix::*;

use crate::support::*;

#[test]
fn a_new_size_or_scalar_compiles_nothing() -> Result<()> {
    let engine = open(EngineOptions::new());
    let work = |height: usize, width: usize, weight: f64, whole: i32| -> Result<u64> {
        let (a, mask) = (engine.zeros([height, width, 3], DType::U8)?, engine.zeros([height, width], DType::U8)?);
        let blend = (add_weighted(&a, weight, &a, 1.0 - weight, 0.0) + whole - [whole, 0, 1]).eval()?;
        blend.assign_where(&mask, &a + weight)?;
        blend.slice(s![1.., 2..])?.assign(!a.slice(s![..-1, 1..-1])?)?;
        shift(&a, 1, whole.signum() as isize).low(whole).eval()?;
        Ok(engine.stats().pipelines_compiled)
    };
    let compiled = work(32, 32, 0.7, 1)?;
    assert_eq!([work(33, 77, 0.25, 300)?, work(100, 19, 0.001, -70_000)?], [compiled; 2]);
    Ok(())
}

#[test]
fn prepare_compiles_ahead_and_runs_nothing() -> Result<()> {
    let engine = open(EngineOptions::new());
    let (small, large) = (engine.upload(&[1u8], [1])?, engine.upload(&[2u8; 999], [999])?);
    (&small * 3).prepare()?;
    assert_eq!((engine.stats().pipelines_compiled, engine.stats().dispatches), (1, 0));
    assert_eq!(values::<u8>(&large * 4), [8; 999]);
    assert_eq!(engine.stats().pipelines_compiled, 1);
    Ok(())
}

#[test]
fn the_cpu_and_the_reference_are_engines_of_their_own() -> Result<()> {
    for (engine, name) in [(Engine::cpu(), "cpu"), (Engine::reference(), "reference")] {
        let chosen = Engine::with_options(EngineOptions::new().backend(name.parse()?))?;
        assert_eq!([&engine, &chosen].map(|engine| engine.info().adapter.backend.to_string()), [name; 2]);
        let a = engine.upload(&[1u8, 250], [2])?;
        assert_eq!((a.engine(), values::<u8>(&a + 10)), (&engine, vec![11, 255]));
        assert_refused(&a + chosen.zeros([2], DType::U8)?, &["two engines"]);
    }
    Ok(())
}

#[test]
fn a_steady_loop_creates_nothing() -> Result<()> {
    let engine = open(EngineOptions::new());
    let frame = |value: u8| -> Result<_> {
        let a = engine.upload(&[value; 3000], [30, 100])?;
        a.assign(a.flip(&[0])? + 1)?;
        assert_eq!(values::<u8>(&a + &a), [2 * value + 2; 3000]);
        let stats = engine.stats();
        Ok((stats.buffers_created, stats.staging_buffers_created, stats.pipelines_compiled))
    };
    let warm = frame(0)?;
    (1..20).try_for_each(|value| frame(value).map(|counts| assert_eq!(counts, warm)))
}

#[test]
fn a_table_is_uploaded_once_and_the_tables_kept_are_capped() -> Result<()> {
    let engine = open(EngineOptions::new());
    let a = engine.upload(&[0u16, 1, 65535], [3])?;
    let table = |first: u16| (0..=u16::MAX).map(|entry| entry.wrapping_add(first)).collect::<Vec<_>>();
    let uploads = |first: u16| {
        let before = engine.stats().uploaded_bytes;
        assert_eq!(values::<u16>(lut(&a, table(first))), [first, first + 1, first - 1], "one plan serves every table");
        engine.stats().uploaded_bytes - before
    };
    assert_eq!([1, 1, 2, 1].map(uploads), [1 << 17, 0, 1 << 17, 0]);
    assert_eq!((engine.stats().constant_bytes, engine.stats().live_bytes), (2 << 17, 64));

    assert!((3..300).all(|first| uploads(first) == 1 << 17));
    assert_eq!(engine.stats().constant_bytes, 32 << 20);
    assert_eq!([299, 1].map(uploads), [0, 1 << 17], "the least recently used went");
    engine.trim()?;
    assert_eq!((engine.stats().constant_bytes, uploads(1)), (0, 1 << 17));
    Ok(())
}

#[test]
fn kept_tables_give_way_when_memory_runs_out() -> Result<()> {
    let engine = open(EngineOptions::new().memory_limit(600_000));
    let a = engine.upload(&[5u16; 50_000], [50_000])?;
    let sum_of = |entry: u16| values::<f64>(sum(lut(&a, vec![entry; 65536])))[0];
    assert_eq!([1, 2, 3, 4, 1].map(sum_of), [5e4, 10e4, 15e4, 20e4, 5e4]);
    assert_eq!(engine.full([490_000], 1, DType::U8)?.to_vec::<u8>()?, [1; 490_000]);
    assert_eq!(engine.stats().constant_bytes, 0);
    Ok(())
}

#[test]
fn chains_and_movements_are_one_dispatch() -> Result<()> {
    let engine = open(EngineOptions::new());
    let (a, mask) = (engine.zeros([20, 30, 3], DType::U8)?, engine.zeros([20, 30], DType::U8)?);
    let (field, format) = (engine.zeros([3, 4, 5, 6], DType::F32)?, PixelFormat::from_names("RGB", "UNORM_SHORT_565")?);
    let (out, packed) = (engine.zeros([20, 30, 3], DType::U8)?, engine.zeros([9, 2], DType::U8)?);
    let srgb = PixelFormat::from_names("sRGBA", "UNORM_INT8")?;
    let chains: [Expr; 10] = [
        unpack(engine.zeros([9, 4], DType::U8)?, srgb) * 0.5,
        pack(convert(&a, DType::F32), srgb).into(),
        maximum(absdiff(multiply(add_weighted(&a, 0.7, a.flip(&[1])?, 0.3, 0.0) - [1, 2, 3], &a).scale(0.5), &a), 3),
        pad(shift(&a + 1, 1, 2), &[(1, 1), (2, 2), (0, 1)]) ^ 5,
        take(&a, &[2, 0, 1], -1) + roll(&a, 0, 3),
        shift(&field, 1, -1).high(0.5).into(),
        shift_carry(&field, 3, 2, [1, 0, 0], 0).into(),
        pack(convert(&a, DType::F32).alpha(1.0 / 255.0), format).into(),
        unpack(&packed, format) * 2,
        in_range(&a, [1, 2, 3], [4, 5, 6]),
    ];
    for (number, chain) in chains.iter().enumerate() {
        assert_eq!(dispatches(&engine, || chain.eval()), 1, "chain {number}");
    }
    let region = out.slice(s![.., 1..-1])?;
    assert_eq!(dispatches(&engine, || region.assign_where(mask.slice(s![.., 2..])?, &region ^ 255)), 1);
    assert_eq!(dispatches(&engine, || sum(absdiff(&a, &out) + 1).eval()), dispatches(&engine, || sum(&a).eval()));
    Ok(())
}

#[test]
fn a_loop_that_never_reads_back_stays_within_the_caps() -> Result<()> {
    let engine = open(EngineOptions::new().pool_bytes(100_000).pipeline_capacity(2));
    let total = engine.zeros([1], DType::U16)?;
    for step in 1..3000 {
        let a = engine.upload(&vec![1u16; step * 5], [step * 5])?;
        total.assign(&total + a.slice(s![..1])?)?;
        let stats = engine.stats();
        assert!(
            stats.pooled_bytes <= 100_000 && stats.live_bytes < 40_000 && stats.staging_bytes <= 128 << 20,
            "{stats:?}"
        );
        assert!(stats.bind_groups_cached <= 1024 && stats.pipelines_cached <= 2, "{stats:?}");
    }
    assert_eq!(values::<u16>(&total ^ 0), [2999]);
    assert_eq!(engine.stats().pipelines_cached, 2);
    engine.trim()?;
    let stats = engine.stats();
    assert_eq!([stats.pooled_bytes, stats.staging_bytes, stats.pipelines_cached, stats.bind_groups_cached], [0; 4]);
    assert_eq!(total.to_vec::<u16>()?, [2999]);
    Ok(())
}

#[test]
fn the_pipeline_that_was_used_longest_ago_goes_first() -> Result<()> {
    let engine = open(EngineOptions::new().pipeline_capacity(2));
    let a = engine.upload(&[6u8; 64], [64])?;
    let cases = [(&a + 3, 9), (&a ^ 3, 5), (&a * 3, 18)];
    let compiles = |case: usize| {
        let (before, (expr, result)) = (engine.stats().pipelines_compiled, &cases[case]);
        assert_eq!(values::<u8>(expr.clone()), [*result; 64]);
        engine.stats().pipelines_compiled - before
    };
    assert_eq!([0, 1, 0, 1, 0, 2, 0, 1, 0, 2].map(compiles), [1, 1, 0, 0, 0, 1, 0, 1, 0, 1]);
    Ok(())
}

#[test]
fn uploads_keep_their_place_among_dispatches() -> Result<()> {
    // Each upload takes the buffer that the last, still unsubmitted, sum reads.
    let sums = (0..50u8).map(|value| (GPU.upload(&[value; 100], [100])? + 1).eval()).collect::<Result<Vec<_>>>()?;
    (1..).zip(sums).try_for_each(|(value, array)| array.to_vec::<u8>().map(|got| assert_eq!(got, [value; 100])))
}

#[test]
fn long_transfers_arrive_whole() -> Result<()> {
    let mut data = vec![0u8; (41 << 20) + 3];
    fastrand::Rng::with_seed(1).fill(&mut data);
    let (array, mut tail) = (GPU.upload(&data, [data.len()])?, vec![0; data.len() - 1]);
    array.slice(s![1..])?.read_into(&mut tail)?;
    assert!(tail == data[1..]);
    assert!(matches!(array.read_into(&mut tail), Err(Error::Shape { .. })));
    Ok(())
}

#[test]
fn eight_threads_share_an_engine() {
    let work = |thread: u16| -> Result<()> {
        for round in 0..30 {
            let a = GPU.upload(&[thread * 100 + round; 777], [7, 111])?;
            let b = (0..5).try_fold(a.clone(), |b, _| (b.flip(&[1])? + &a).eval())?;
            assert_eq!(b.to_vec::<u16>()?, [6 * (thread * 100 + round); 777]);
        }
        Ok(())
    };
    std::thread::scope(|scope| (0..8).for_each(|thread| drop(scope.spawn(move || work(thread).unwrap()))));
}

#[test]
fn futures_complete_with_no_one_polling_the_device() -> Result<()> {
    fn sendable<T: Send>(future: T) -> T {
        future
    }
    let a = (GPU.upload(&[1u8, 9, 3], [3])? + 1).eval()?;
    assert_eq!(pollster::block_on(sendable(a.to_vec_async::<u8>()))?, [2, 10, 4]);
    assert_eq!(pollster::block_on(min_max_loc(&a).get_async())?.map(|found| found.max_index), Some(vec![1]));
    pollster::block_on(GPU.synchronize_async())
}
