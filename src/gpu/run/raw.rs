//! What drivers offer and wgpu has no safe way to.

#![expect(unsafe_code, reason = "each call has its reason beside it")]

use std::borrow::Cow;

use crate::gpu::wgsl::Glsl;

/// A module of the driver's own language, which wgpu passes on unread.
pub(super) fn glsl_module(device: &wgpu::Device, glsl: &Glsl) -> wgpu::ShaderModule {
    let entry_point =
        wgpu::PassthroughShaderEntryPoint { name: glsl.entry_point.into(), workgroup_size: glsl.workgroup_size.into() };
    let descriptor = wgpu::ShaderModuleDescriptorPassthrough {
        entry_points: vec![entry_point].into(),
        glsl: Some(glsl.source.as_str().into()),
        ..Default::default()
    };
    // SAFETY: only `Glsl::of` makes the text, from validated WGSL and just as wgpu would, but for its version.
    unsafe { device.create_shader_module_passthrough(descriptor) }
}

/// A module without the counter that wgpu adds to each loop, in case it never ends. That costs a sweep 3%.
pub(super) fn module_with_trusted_loops(
    device: &wgpu::Device,
    label: &str,
    module: naga::Module,
) -> wgpu::ShaderModule {
    let descriptor =
        wgpu::ShaderModuleDescriptor { label: Some(label), source: wgpu::ShaderSource::Naga(Cow::Owned(module)) };
    let checks = wgpu::ShaderRuntimeChecks { force_loop_bounding: false, ..wgpu::ShaderRuntimeChecks::checked() };
    // SAFETY: the module has only wgpix's own loops, each of which counts up to a parameter or a constant, or
    // down through the bits of a word. Every other check stays.
    unsafe { device.create_shader_module_trusted(descriptor, checks) }
}

/// A buffer to map for writing and to copy from, which lies in the host's memory. On Vulkan, wgpu would put it in the card's.
/// `None` on other back ends, and if there is no such memory.
#[cfg(any(windows, target_os = "linux"))]
pub(super) fn upload_buffer_in_host_memory(device: &wgpu::Device, size: u64) -> Option<wgpu::Buffer> {
    use wgpu::{
        BufferUsages, BufferUses,
        hal::{self, Device, api::Vulkan},
    };

    let label = Some("wgpix upload");
    // It is the wish to read that gets the host's memory.
    let uses = BufferUses::MAP_READ | BufferUses::COPY_SRC;
    let raw = hal::BufferDescriptor { label, size, usage: uses, memory_flags: hal::MemoryFlags::empty() };
    let usage = BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC;
    // SAFETY: the buffer is made on this device with this size, which is whole words, and wgpu becomes its only owner. Vulkan
    // maps any memory that the host can see for writing too. It has any bytes, and only those that were written are copied.
    unsafe {
        let (buffer, _) = device.as_hal::<Vulkan>()?.create_buffer(&raw).ok()?;
        let descriptor = wgpu::BufferDescriptor { label, size, usage, mapped_at_creation: false };
        Some(device.create_buffer_from_hal::<Vulkan>(buffer, &descriptor))
    }
}

#[cfg(not(any(windows, target_os = "linux")))]
pub(super) fn upload_buffer_in_host_memory(_: &wgpu::Device, _: u64) -> Option<wgpu::Buffer> {
    None
}

/// The targets on which wgpu has an OpenGL back end.
#[cfg(any(windows, target_os = "linux", target_os = "android", target_os = "freebsd", target_os = "netbsd"))]
pub(super) mod gl {
    use glow::HasContext;

    use crate::base::error::{Error, Result};

    /// A driver has at most a flag for each kind of error.
    const MAX_ERRORS: usize = 8;

    /// Runs calls with a device's context current on this thread, if it has one.
    fn with_context<T>(device: &wgpu::Device, calls: impl FnOnce(&glow::Context) -> T) -> Option<T> {
        // SAFETY: the raw device is only borrowed, and nothing of it is destroyed.
        let raw = unsafe { device.as_hal::<wgpu::hal::api::Gles>() }?;
        Some(calls(&raw.context().lock()))
    }

    /// Clears the context's errors, and returns one that means that work is lost.
    pub fn take_errors(device: &wgpu::Device) -> Result<()> {
        let errors = with_context(device, |context| {
            // SAFETY: the context is current, and the call takes no pointer.
            let next = || unsafe { context.get_error() };
            std::iter::repeat_with(next).take(MAX_ERRORS).take_while(|&error| error != glow::NO_ERROR).collect()
        });
        let errors: Vec<_> = errors.unwrap_or_default();
        if errors.contains(&glow::CONTEXT_LOST) {
            return Err(Error::Device("the OpenGL context was reset".to_owned()));
        }
        if errors.contains(&glow::OUT_OF_MEMORY) { Err(Error::OutOfMemory { bytes: 0 }) } else { Ok(()) }
    }

    /// Lets later commands see what the submitted kernels write.
    pub fn memory_barrier(device: &wgpu::Device) {
        // SAFETY: the context is current, and every context with compute shaders has this call.
        with_context(device, |context| unsafe { context.memory_barrier(glow::ALL_BARRIER_BITS) });
    }
}

#[cfg(not(any(windows, target_os = "linux", target_os = "android", target_os = "freebsd", target_os = "netbsd")))]
pub(super) mod gl {
    pub fn take_errors(_: &wgpu::Device) -> crate::base::error::Result<()> {
        Ok(())
    }

    pub fn memory_barrier(_: &wgpu::Device) {}
}

/// Loads a system library of Vulkan's or CUDA's. It stays loaded, since a driver's threads may outlive its objects.
#[cfg(target_os = "linux")]
pub(super) fn load(name: &str) -> Result<&'static libloading::Library, libloading::Error> {
    // SAFETY: these libraries are made to be loaded into any process, as a Vulkan loader does.
    unsafe { libloading::Library::new(name) }.map(|library| &*Box::leak(Box::new(library)))
}

#[cfg(target_os = "linux")]
pub(super) mod vulkan {
    use std::error::Error;

    use ash::vk;
    use wgpu::hal;

    use super::load;

    /// The version of the interface between a loader and a driver that allows Vulkan 1.1 and later.
    const INTERFACE_VERSION: u32 = 5;

    /// An instance on one driver, called as the loader would call it.
    pub fn without_loader(driver: &str) -> Result<wgpu::Instance, Box<dyn Error>> {
        type Negotiate = unsafe extern "system" fn(*mut u32) -> vk::Result;
        let (library, mut version, flags) = (load(driver)?, INTERFACE_VERSION, wgpu::InstanceFlags::empty());
        // SAFETY: the loader's interface gives both functions these types, and they are never unloaded.
        let entry = unsafe {
            library.get::<Negotiate>(b"vk_icdNegotiateLoaderICDInterfaceVersion")?(&mut version).result()?;
            let get_instance_proc_addr = *library.get(b"vk_icdGetInstanceProcAddr")?;
            ash::Entry::from_static_fn(ash::StaticFn { get_instance_proc_addr })
        };
        // SAFETY: the entry is valid, and the call takes nothing.
        let api_version = unsafe { entry.try_enumerate_instance_version() }?.ok_or("it has only Vulkan 1.0")?;
        let extensions = hal::vulkan::Instance::desired_extensions(&entry, api_version, flags)?;
        let names: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();
        let application = vk::ApplicationInfo::default().application_name(c"wgpix").api_version(vk::API_VERSION_1_3);
        let settings = vk::InstanceCreateInfo::default().application_info(&application).enabled_extension_names(&names);
        // SAFETY: the instance is made from this entry, with the version and the extensions that
        // wgpu asks for, and wgpu is its only owner.
        unsafe {
            let raw = entry.create_instance(&settings, None)?;
            let (budget, swapchain) = Default::default();
            let instance = hal::vulkan::Instance::from_raw(
                entry,
                raw,
                api_version,
                0,
                None,
                extensions,
                flags,
                budget,
                false,
                swapchain,
                None,
                None,
            )?;
            Ok(wgpu::Instance::from_hal::<hal::api::Vulkan>(instance))
        }
    }
}
