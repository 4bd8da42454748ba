//! What the CPU engine offers besides the public API.

use std::sync::Arc;

use crate::{
    api::{Array, Engine},
    base::{
        dtype::DType,
        error::Result,
        layout::{Layout, check_shape, count},
        options::{Backend, EngineOptions, Profile},
    },
    device::{Device, Lent, Storage},
};

/// A CPU engine for each instruction set that this machine has, widest first. `threads` gives the threads of each.
pub fn cpu_engines(threads: impl IntoIterator<Item = usize>) -> Vec<Engine> {
    let options = EngineOptions::new().backend(Backend::Cpu);
    let lacking = |profile: Profile| options.clone().profile(profile);
    let all = [
        options.clone(),
        lacking(Profile { no_avx512: true, ..Profile::default() }),
        lacking(Profile { no_avx2: true, ..Profile::default() }),
        options.clone().portable(true),
    ];
    let mut engines: Vec<_> =
        all.into_iter().zip(threads).map(|(own, threads)| Engine(Device::cpu(&own.threads(threads)))).collect();
    engines.dedup_by_key(|engine| engine.info().adapter.name);
    engines
}

/// Like [`Engine::upload_bytes`], but the CPU engine reads the bytes where they are, until the array is written to.
pub fn borrow(engine: &Engine, bytes: Lent, shape: &[usize], dtype: DType) -> Result<Array> {
    check_shape("upload", shape)?;
    match &engine.0 {
        Device::Cpu(cpu) if (*bytes).as_ref().len() == count(shape) * dtype.size() => {
            let storage = Arc::new(Storage::Cpu(cpu.borrow(bytes)));
            Ok(Array { engine: engine.clone(), storage, dtype, layout: Layout::contiguous(shape) })
        }
        _ => engine.upload_bytes((*bytes).as_ref(), shape, dtype),
    }
}
