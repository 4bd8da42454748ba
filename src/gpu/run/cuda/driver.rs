//! The few calls of CUDA's driver that sharing memory takes. The driver is loaded at run time, so building needs no toolkit.

#![expect(unsafe_code, reason = "the driver is a C library")]

use std::{
    ffi::{CStr, c_char, c_void},
    os::fd::{AsRawFd, IntoRawFd, OwnedFd},
    ptr::null_mut,
    sync::Arc,
};

use crate::gpu::run::raw::load;

const LIBRARY: &str = "libcuda.so.1";
const OPAQUE_FD: u32 = 1;
const DEDICATED: u32 = 1;

/// An error is its cause, in words.
type Outcome<T> = Result<T, String>;

/// One of the driver's objects, any of which all threads may use.
#[derive(Clone, Copy, Default)]
#[repr(transparent)]
struct Handle(usize);

/// `CUDA_EXTERNAL_MEMORY_HANDLE_DESC`.
#[repr(C)]
struct External {
    kind: u32,
    handle: ExternalHandle,
    bytes: u64,
    flags: u32,
    reserved: [u32; 16],
}

#[repr(C)]
union ExternalHandle {
    file: i32,
    widest: [*mut c_void; 2],
}

/// `CUDA_EXTERNAL_MEMORY_BUFFER_DESC`.
#[derive(Default)]
#[repr(C)]
struct Part {
    offset: u64,
    bytes: u64,
    flags: u32,
    reserved: [u32; 16],
}

/// Declares a method for each function, which turns its status into an error.
macro_rules! functions {
    ($($name:ident = $symbol:literal($($argument:ident: $ty:ty),*);)*) => {
        struct Driver {
            describe: unsafe extern "C" fn(i32, &mut *const c_char) -> i32,
            $($name: unsafe extern "C" fn($($ty),*) -> i32,)*
        }

        impl Driver {
            fn load() -> Result<Self, libloading::Error> {
                let library = load(LIBRARY)?;
                // SAFETY: `cuda.h` gives the functions these types, and the library is never unloaded.
                unsafe { Ok(Self { describe: *library.get(b"cuGetErrorString")?, $($name: *library.get($symbol.as_bytes())?,)* }) }
            }

            $(fn $name(&self, $($argument: $ty),*) -> Outcome<()> {
                // SAFETY: the host's memory comes by reference. Handles are the driver's own, and are destroyed only by
                // their owner's `drop`. It checks addresses on the device itself.
                self.check($symbol, unsafe { (self.$name)($($argument),*) })
            })*
        }
    };
}

functions! {
    start = "cuInit"(flags: u32);
    count_devices = "cuDeviceGetCount"(count: &mut i32);
    get_device = "cuDeviceGet"(device: &mut i32, ordinal: i32);
    get_uuid = "cuDeviceGetUuid_v2"(uuid: &mut [u8; 16], device: i32);
    retain_context = "cuDevicePrimaryCtxRetain"(context: &mut Handle, device: i32);
    push_context = "cuCtxPushCurrent_v2"(context: Handle);
    pop_context = "cuCtxPopCurrent_v2"(context: &mut Handle);
    wait_for_context = "cuCtxSynchronize"();
    wait_for_stream = "cuStreamSynchronize"(stream: Handle);
    import = "cuImportExternalMemory"(memory: &mut Handle, external: &External);
    map = "cuExternalMemoryGetMappedBuffer"(address: &mut u64, memory: Handle, part: &Part);
    unmap = "cuMemFree_v2"(address: u64);
    destroy = "cuDestroyExternalMemory"(memory: Handle);
    copy = "cuMemcpyDtoDAsync_v2"(to: u64, from: u64, bytes: usize, stream: Handle);
}

impl Driver {
    fn check(&self, function: &str, status: i32) -> Outcome<()> {
        if status == 0 {
            return Ok(());
        }
        let mut text = std::ptr::null();
        // SAFETY: where it succeeds, the driver gives a string that lasts.
        let known = unsafe { ((self.describe)(status, &mut text) == 0).then(|| CStr::from_ptr(text)) };
        Err(format!("CUDA's {function} failed: {}", known.map_or(status.to_string().into(), CStr::to_string_lossy)))
    }
}

/// A device's primary context, which PyTorch and CuPy use too. It lasts as long as the process.
pub(super) struct Context {
    driver: Driver,
    handle: Handle,
    pub ordinal: i32,
}

/// Vulkan's memory at an address of CUDA's.
pub(super) struct Mapping {
    context: Arc<Context>,
    memory: Handle,
    pub address: u64,
}

impl Context {
    /// That of the device that has a UUID of Vulkan's.
    pub fn of(uuid: Option<[u8; 16]>) -> Outcome<Self> {
        let driver = Driver::load().map_err(|error| format!("NVIDIA's driver, {LIBRARY}, did not load ({error})"))?;
        let (wanted, mut count) = (uuid.ok_or("that takes the Vulkan back end, with VK_KHR_external_memory_fd")?, 0);
        driver.start(0)?;
        driver.count_devices(&mut count)?;
        for ordinal in 0..count {
            let (mut device, mut uuid, mut handle) = Default::default();
            driver.get_device(&mut device, ordinal)?;
            driver.get_uuid(&mut uuid, device)?;
            if uuid == wanted {
                driver.retain_context(&mut handle, device)?;
                return Ok(Self { driver, handle, ordinal });
            }
        }
        Err(format!("it is none of CUDA's {count} visible devices"))
    }

    /// Runs calls with this as the thread's context, and then restores the caller's.
    fn enter<T>(&self, calls: impl FnOnce(&Driver) -> Outcome<T>) -> Outcome<T> {
        self.driver.push_context(self.handle)?;
        let outcome = calls(&self.driver);
        self.driver.pop_context(&mut Handle::default()).and(outcome)
    }

    pub fn wait(&self) -> Outcome<()> {
        self.enter(Driver::wait_for_context)
    }

    /// Copies on the default stream, and waits for that.
    pub fn copy(&self, to: u64, from: u64, bytes: u64) -> Outcome<()> {
        let stream = Handle::default();
        self.enter(|driver| driver.copy(to, from, bytes as usize, stream).and_then(|()| driver.wait_for_stream(stream)))
    }

    /// Maps all of a dedicated allocation.
    pub fn map(self: &Arc<Self>, file: OwnedFd, bytes: u64) -> Outcome<Mapping> {
        let mut handle = ExternalHandle { widest: [null_mut(); 2] };
        handle.file = file.as_raw_fd();
        let (external, mut memory) =
            (External { kind: OPAQUE_FD, handle, bytes, flags: DEDICATED, reserved: [0; 16] }, Handle::default());
        self.enter(|driver| driver.import(&mut memory, &external))?;
        // The driver now owns the file.
        _ = file.into_raw_fd();
        let mut mapping = Mapping { context: self.clone(), memory, address: 0 };
        self.enter(|driver| driver.map(&mut mapping.address, memory, &Part { bytes, ..Part::default() }))?;
        Ok(mapping)
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // These fail only when CUDA has been shut down or has crashed, and its memory is then gone.
        _ = self.context.enter(|driver| {
            driver.wait_for_context()?;
            driver.unmap(self.address)?;
            driver.destroy(self.memory)
        });
    }
}
