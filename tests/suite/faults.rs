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

/// Raising the cap step by step lets each large allocation be the one that fails.
#[cfg(target_os = "linux")]
#[test]
fn a_host_without_memory_gives_the_error_and_never_aborts() {
    const LEAST_MEBIBYTES: usize = 48;
    let programs = [
        ("count_nonzero(histogram(zeros(1, 'f64'), 16777216, [0, 1])[:9])", 48),
        ("unpack(zeros([1000000, 16], 'u8'), 'RGBA', 'FLOAT')[0, 0]", 12),
        ("reverse(zeros([3000000], 'f64'), full([1], 0, 'i32'))[0]", 16),
    ];
    for (program, step) in programs {
        let (folder, mut refusals) = (crate::command::Folder::new(), 0);
        for mebibytes in (LEAST_MEBIBYTES..).step_by(step) {
            let ran = folder.run_within(mebibytes, &["eval", program, "--backend", "reference"]);
            if ran.status == 0 {
                break;
            }
            ran.fails(1, &["memory"]);
            refusals += 1;
        }
        assert!(refusals > 0, "{program} never ran out");
    }
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs Mesa's software OpenGL, whose buffers count against a cap on the address space"]
fn opengl_without_memory_gives_the_error_and_no_stale_bytes() {
    let read_back = |arrays: usize| {
        let fills: String = (1..=arrays).map(|n| format!("a{n} = full([200000000], {n}, 'u8'); ")).collect();
        let reads: String = (1..=arrays).map(|n| format!("a{n}[-1], ")).collect();
        crate::command::Folder::new().run_within(1500, &["eval", &format!("{fills}[{reads}]"), "--backend", "gl"])
    };
    assert_eq!(read_back(2).json(), serde_json::json!([1, 2]));
    read_back(8).fails(1, &["out of memory"]);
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
