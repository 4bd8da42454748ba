//! Limits and faults that no public function can give a device.

use crate::{
    device::Device,
    gpu::run::{Gpu, Waiting},
    *,
};

fn engine_with(options: EngineOptions, change: impl FnOnce(&mut Gpu)) -> Engine {
    let mut gpu = pollster::block_on(Gpu::open(&options, Waiting::Block)).expect("this test needs a GPU adapter");
    change(&mut gpu);
    Engine(Device::from(gpu))
}

#[test]
fn work_beyond_the_budget_takes_more_submissions_and_changes_no_bit() -> Result<()> {
    let engine = engine_with(EngineOptions::new(), |gpu| gpu.limits.work = 1 << 24);
    let values: Vec<_> = (0..300 * 260).map(|index| index as f32 / 7.0).collect();
    let cases: [fn(&Array) -> Expr; 5] = [
        |a| sqrt(a),
        |a| sum(sqrt(a)).into(),
        |a| sum(sqrt(Expr::from(a).flip(&[1]))).into(),
        |a| sum(sqrt(a)).axis(&[0]).into(),
        |a| histogram(sqrt(a), 9, (0.0, 99.0)).into(),
    ];
    for (number, case) in cases.into_iter().enumerate() {
        let a = engine.upload(&values, [300, 260])?;
        engine.synchronize()?;
        let before = engine.stats().submissions;
        let result = case(&a).eval()?;
        assert!(engine.stats().submissions >= before + 2, "case {number}");
        let expected = case(&Engine::reference().upload(&values, [300, 260])?).eval()?;
        assert_eq!(result.to_bytes()?, expected.to_bytes()?, "case {number}");
    }
    Ok(())
}

#[test]
fn kernels_give_the_same_bytes_forwards_and_backwards() -> Result<()> {
    let (engine, mut random) = (engine_with(EngineOptions::new(), |_| {}), fastrand::Rng::with_seed(1));
    let small = engine.upload(&[1u8; 64], [64])?;
    let cases: [fn(&Array) -> Expr; 7] = [
        |a| a + 1,
        |a| Expr::from(a).slice(s![1.., 3..]) + 1,
        |a| Expr::from(a).permute(&[1, 0]),
        |a| resize(a, [200, 333]).into(),
        |a| sum(convert(a, DType::F32) / 7.0).into(),
        |a| sum(a).axis(&[0]).into(),
        |a| histogram(a, 9, (0.0, 256.0)).into(),
    ];
    for (number, case) in cases.into_iter().enumerate() {
        for earlier_dispatches in [0, 1] {
            let values: Vec<_> = (0..601 * 523).map(|_| random.u8(..)).collect();
            let a = engine.upload(&values, [601, 523])?;
            engine.synchronize()?;
            (0..earlier_dispatches).try_for_each(|_| small.assign(&small + 1))?;
            let expected = case(&Engine::reference().upload(&values, [601, 523])?).eval()?;
            assert!(case(&a).eval()?.to_bytes()? == expected.to_bytes()?, "case {number} after {earlier_dispatches}");
        }
    }
    Ok(())
}

#[test]
fn a_result_takes_a_buffer_that_no_recorded_command_uses() -> Result<()> {
    let engine = engine_with(EngineOptions::new(), |_| {});
    let a = engine.upload(&[1u8; 4096], [4096])?;
    let buffer = |array: &Array| array.storage.as_gpu().unwrap().block.buffer.clone();
    drop([(&a + 1).eval()?, (&a + 2).eval()?, (&a + 3).eval()?]);
    engine.synchronize()?;
    let created = engine.stats().buffers_created;
    let dropped = (0..4).map(|_| (&a + 1).eval().map(|sum| buffer(&sum))).collect::<Result<Vec<_>>>()?;
    assert!(dropped[0] != dropped[1] && dropped[1] != dropped[2] && dropped[0] != dropped[2], "{dropped:?}");
    // With none left, a barrier is cheaper than new memory.
    assert_eq!((&dropped[3], engine.stats().buffers_created), (&dropped[2], created));
    Ok(())
}

#[test]
fn long_runs_of_small_calls_keep_their_order_on_any_threads() -> Result<()> {
    for threads in [1, 2] {
        let engine = engine_with(EngineOptions::new().threads(threads), |_| {});
        let (a, mut expected) = (engine.upload(&[1i32; 64], [64])?, 1);
        // Some runs end with a full batch, so that the flush finds nothing recorded. No two have the same parameters.
        for (run, calls) in [255, 256, 512, 700, 3000].into_iter().enumerate() {
            for call in 0..calls {
                let term = (call + run as i32) % 50 + 2;
                a.assign(subtract(term, &a))?;
                expected = term - expected;
            }
            engine.flush()?;
            assert_eq!(a.to_vec::<i32>()?, [expected; 64], "{calls} calls on {threads} threads");
        }
        // The engine is dropped with a batch under way.
        (0..256).try_for_each(|_| a.assign(&a + 1))?;
    }
    Ok(())
}

#[test]
fn transfers_of_a_card_arrive_whole_on_any_threads() -> Result<()> {
    let mut data = vec![0u8; (29 << 20) + 1];
    fastrand::Rng::with_seed(1).fill(&mut data);
    for threads in [1, 3] {
        let engine = engine_with(EngineOptions::new().threads(threads), |gpu| gpu.discrete = true);
        let parts = [data.len(), (1 << 20) + 2, 4 << 20, (12 << 20) + 3, 600_001].map(|len| &data[data.len() - len..]);
        let arrays = parts.iter().map(|part| engine.upload(part, [part.len()])).collect::<Result<Vec<_>>>()?;
        for (part, array) in parts.iter().zip(arrays) {
            assert!(array.slice(s![3..])?.to_bytes()? == part[3..], "{} bytes on {threads} threads", part.len());
        }
    }
    Ok(())
}

#[test]
fn work_that_a_watchdog_ends_is_an_error_at_the_next_wait() -> Result<()> {
    let waits: [fn(&Array) -> Result<()>; 2] = [|a| a.to_bytes().map(drop), |a| a.engine().synchronize()];
    for wait in waits {
        // `portable` keeps the tally on every back end.
        let engine = engine_with(EngineOptions::new().portable(true), |_| {});
        let a = engine.upload(&[1u8; 64], [64])?;
        a.assign(&a + 1)?;
        assert_eq!(a.to_vec::<u8>()?, [2; 64]);
        a.assign(&a + 1)?;
        engine.0.as_gpu().unwrap().kill_recorded_work();
        // Later work runs to its end, as it does on Metal.
        a.assign(&a + 1)?;
        assert!(matches!(wait(&a), Err(Error::DeviceLost(cause)) if cause.contains("watchdog")));
        assert!(matches!(a.assign(0), Err(Error::DeviceLost(_))));
    }
    Ok(())
}
