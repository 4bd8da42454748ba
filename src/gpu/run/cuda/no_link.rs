//! Stands for `link.rs` on systems other than Linux.

use crate::base::error::{Error, Result};

pub(crate) enum Link {}

pub(crate) struct Memory {
    pub buffer: wgpu::Buffer,
    pub address: u64,
}

impl Link {
    pub(super) fn open(_: &wgpu::Device) -> Result<Self> {
        Err(Error::Device("memory can be shared with CUDA only on Linux".to_owned()))
    }

    pub fn ordinal(&self) -> i32 {
        match *self {}
    }

    pub(super) fn allocate(&self, _: u64) -> Result<Memory> {
        match *self {}
    }

    pub(super) fn wait(&self) -> Result<()> {
        match *self {}
    }

    pub fn copy(&self, _: &Memory, _: u64, _: u64) -> Result<()> {
        match *self {}
    }
}
