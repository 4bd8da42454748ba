//! Running out of memory, and losing the device.

use wgpix::{interop::wgpu31, *};

use crate::{interop::callers_device, support::*};

#[test]
fn out_of_memory_trims_the_pool_then_fails_cleanly() -> Result<()> {
    let engine = open(EngineOptions::new().memory_limit(1 << 20));
    drop(engine.zeros([600_000], DType::U8)?);
    assert!(engine.stats().pooled_bytes >= 600_000);
    let a = engine.upload(&(0..175_000).collect::<Vec<u32>>(), [175_000])?;
    assert_eq!(engine.stats().pooled_bytes, 0, "the retry came after a trim");

    // The flip needs a temporary, for which there is no room.
    let live = engine.stats().live_bytes;
    assert!(matches!(a.assign(a.flip(&[0])?), Err(Error::OutOfMemory { .. })));
    assert_eq!(engine.stats().live_bytes, live);
    a.assign(&a + 1)?;
    assert!(a.to_vec::<u32>()?.into_iter().eq(1..=175_000));
    Ok(())
}

#[test]
fn a_lost_device_fails_every_later_call() -> Result<()> {
    let (device, queue) = callers_device();
    for engine in [open(EngineOptions::new()), wgpu31::engine(&device, &queue, EngineOptions::new())?] {
        let a = (engine.upload(&[1u8; 64], [64])? + 1).eval()?;
        wgpu31::device(&engine).unwrap().0.destroy();
        let calls = [
            a.to_vec::<u8>().map(drop),
            (&a + 1).eval().map(drop),
            a.assign(0),
            engine.upload(&[1u8], [1]).map(drop),
            engine.synchronize(),
            pollster::block_on(a.to_bytes_async()).map(drop),
        ];
        assert!(calls.iter().all(|outcome| matches!(outcome, Err(Error::DeviceLost(_)))), "{calls:?}");
    }
    Ok(())
}

#[test]
fn a_missing_adapter_is_an_error_and_no_fallback() {
    let error = Engine::with_options(EngineOptions::new().adapter("no such card")).unwrap_err();
    assert!(matches!(&error, Error::NoAdapter(cause) if cause.contains("no such card")), "{error}");
}
