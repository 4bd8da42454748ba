//! Finds an adapter, opens its device and reads its limits.

use wgpu::{Backends, DeviceType, Features};

use crate::{
    base::{
        error::{Error, Result, ensure, error},
        info::{AdapterInfo, ExactFloats},
        options::{Backend, EngineOptions},
    },
    gpu::plan::{CHUNK_BYTES, DISCRETE_BUDGET, INTEGRATED_BUDGET, Limits, RECENT_BUDGET, WORKGROUP_SIZE},
};

pub(crate) const INDEX_VARIABLE: &str = "WGPIX_ADAPTER_INDEX";
/// What native f64 needs: the type, and 64-bit integers to make its bits.
pub(super) const F64_FEATURES: Features = Features::SHADER_F64.union(Features::SHADER_INT64);
/// Shaders address a binding in i32 bytes, and may overshoot it.
const MAX_BINDING_BYTES: u64 = (1 << 31) - (1 << 20);
/// One block of a float sum has to fit a binding.
const MIN_BINDING_BYTES: u64 = 1 << 16;
/// A selection needs its mask, both values and the destination.
const MIN_BINDINGS: u32 = 4;

/// NVIDIA's PCI vendor ID.
pub(super) const NVIDIA: u32 = 0x10DE;
/// NVIDIA's Vulkan driver. The one that its manifest names, libGLX_nvidia, needs libEGL.so.1 as well.
#[cfg(target_os = "linux")]
pub(super) const NVIDIA_DRIVER: &str = "libEGL_nvidia.so.0";

/// An adapter, with its [index](AdapterInfo::index).
#[derive(Clone)]
pub(super) struct Found {
    pub adapter: wgpu::Adapter,
    pub index: usize,
}

impl Found {
    pub fn info(&self) -> AdapterInfo {
        describe(self.adapter.get_info(), self.index)
    }

    /// The lower, the better.
    fn rank(&self) -> u8 {
        match self.adapter.get_info().device_type {
            DeviceType::DiscreteGpu => 0,
            DeviceType::IntegratedGpu => 1,
            DeviceType::VirtualGpu | DeviceType::Other => 2,
            DeviceType::Cpu => 3,
        }
    }
}

/// Best first.
async fn enumerate(backends: Backends) -> Vec<Found> {
    if !wgpu::Instance::enabled_backend_features().intersects(backends) {
        return Vec::new();
    }
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
    descriptor.backends = backends;
    descriptor.flags.remove(wgpu::InstanceFlags::VALIDATION_INDIRECT_CALL);
    let mut adapters = wgpu::Instance::new(descriptor).enumerate_adapters(backends).await;
    #[cfg(target_os = "linux")]
    if backends.contains(Backends::VULKAN) && may_have_missed_nvidia(&adapters) {
        match super::raw::vulkan::without_loader(NVIDIA_DRIVER) {
            Ok(instance) => adapters.extend(instance.enumerate_adapters(Backends::VULKAN).await),
            Err(cause) => log::debug!("{NVIDIA_DRIVER} gives no Vulkan instance: {cause}"),
        }
    }
    adapters
        .retain(|adapter| adapter.get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::COMPUTE_SHADERS));
    let mut found: Vec<_> = adapters.into_iter().map(|adapter| Found { adapter, index: 0 }).collect();
    found.sort_by_key(Found::rank);
    let backends: Vec<_> = found.iter().map(|own| own.info().backend).collect();
    for (place, own) in found.iter_mut().enumerate() {
        own.index = backends[..place].iter().filter(|&&earlier| earlier == backends[place]).count();
    }
    found
}

/// Containers for CUDA often have NVIDIA's driver, but not the Vulkan loader or what that needs.
#[cfg(target_os = "linux")]
fn may_have_missed_nvidia(found: &[wgpu::Adapter]) -> bool {
    let is_found = found
        .iter()
        .map(wgpu::Adapter::get_info)
        .any(|info| (info.vendor, info.backend) == (NVIDIA, wgpu::Backend::Vulkan));
    let is_ruled_out = ["VK_DRIVER_FILES", "VK_ICD_FILENAMES"]
        .iter()
        .any(|name| std::env::var(name).is_ok_and(|drivers| !drivers.is_empty() && !drivers.contains("nvidia")));
    !is_found && !is_ruled_out
}

/// Every adapter that claims compute shaders.
pub(super) async fn all() -> Vec<Found> {
    enumerate(Backends::from_env().unwrap_or(Backends::all())).await
}

pub(super) fn describe(info: wgpu::AdapterInfo, index: usize) -> AdapterInfo {
    AdapterInfo {
        backend: match info.backend {
            wgpu::Backend::Vulkan => Backend::Vulkan,
            wgpu::Backend::Metal => Backend::Metal,
            wgpu::Backend::Dx12 => Backend::Dx12,
            wgpu::Backend::Gl => Backend::Gl,
            wgpu::Backend::BrowserWebGpu | wgpu::Backend::Noop => Backend::WebGpu,
        },
        driver: format!("{} {}", info.driver, info.driver_info).trim().to_owned(),
        software: info.device_type == DeviceType::Cpu,
        name: info.name,
        index,
    }
}

fn index_by_environment() -> Result<Option<usize>> {
    let parsed = |text: String| {
        text.parse().map_err(|_| error!(Argument, "engine", "{INDEX_VARIABLE} must be a whole number, not {text:?}"))
    };
    std::env::var(INDEX_VARIABLE).ok().map(parsed).transpose()
}

/// The adapters that the options allow, best first. There is at least one.
pub(super) async fn ranked(options: &EngineOptions) -> Result<Vec<Found>> {
    let backends = match options.backend {
        Some(Backend::Vulkan) => Backends::VULKAN,
        Some(Backend::Metal) => Backends::METAL,
        Some(Backend::Dx12) => Backends::DX12,
        Some(Backend::Gl) => Backends::GL,
        Some(Backend::WebGpu) => Backends::BROWSER_WEBGPU,
        Some(Backend::Cpu | Backend::Reference) | None => Backends::from_env().unwrap_or(Backends::all()),
    };
    let name = options.adapter.clone().or_else(|| std::env::var("WGPU_ADAPTER_NAME").ok());
    let index = options.index.map_or_else(index_by_environment, |own| Ok(Some(own)))?;
    let has_name =
        |own: &&Found| name.as_ref().is_none_or(|name| own.info().name.to_lowercase().contains(&name.to_lowercase()));
    let matches = |own: &&Found| has_name(own) && index.is_none_or(|index| own.index == index);
    // Starting OpenGL is slow, so it is asked only where nothing else has real hardware.
    let mut found = enumerate(backends - Backends::GL).await;
    if found.iter().filter(matches).all(|own| own.info().software) {
        found.extend(enumerate(backends & Backends::GL).await);
    }
    let mut allowed: Vec<_> = found.iter().filter(matches).cloned().collect();
    allowed.retain(|own| !options.hardware_only || !own.info().software);
    allowed.sort_by_key(Found::rank);
    if !allowed.is_empty() {
        return Ok(allowed);
    }
    let named: Vec<_> = found.iter().filter(has_name).map(Found::info).collect();
    if let Some(index) = index.filter(|_| !named.is_empty()) {
        let named: Vec<_> = named.iter().map(|own| format!("{} {}: {}", own.backend, own.index, own.name)).collect();
        return Err(Error::NoAdapter(format!("none of these has the index {index}: {named:?}")));
    }
    let names: Vec<_> = found.iter().map(|own| own.info().name).collect();
    Err(Error::NoAdapter(match (name, options.backend, std::env::var("WGPU_BACKEND")) {
        (Some(name), ..) if !names.is_empty() => format!("no adapter's name contains {name:?}; found {names:?}"),
        (_, Some(backend), _) => format!("the {backend} back end has none"),
        (_, _, Ok(backend)) => format!("WGPU_BACKEND={backend} has none"),
        _ => super::unreachable_gpu().unwrap_or_else(|| match names.is_empty() {
            true => "no Vulkan, Metal, DX12, OpenGL ES 3.1 or WebGPU driver was found".to_owned(),
            false => "the only drivers are software ones".to_owned(),
        }),
    }))
}

pub(super) async fn open(adapter: &wgpu::Adapter, options: &EngineOptions) -> Result<(wgpu::Device, wgpu::Queue)> {
    let mut descriptor = wgpu::DeviceDescriptor {
        label: Some("wgpix"),
        required_limits: adapter.limits(),
        memory_hints: wgpu::MemoryHints::MemoryUsage,
        ..Default::default()
    };
    if options.portable || options.profile.default_limits {
        descriptor.required_limits = wgpu::Limits::default().or_worse_values_from(&adapter.limits());
    } else {
        let wanted = [F64_FEATURES, Features::SHADER_F16].into_iter();
        descriptor.required_features =
            wanted.filter(|&own| adapter.features().contains(own)).fold(Features::empty(), Features::union);
    }
    if super::gl::is_old(&adapter.get_info()) {
        descriptor.required_features |= Features::PASSTHROUGH_SHADERS;
    }
    adapter.request_device(&descriptor).await.map_err(|error| Error::Device(error.to_string()))
}

/// What a kernel may do, and the size of the largest buffer.
pub(super) fn limits(device: &wgpu::Device, options: &EngineOptions) -> Result<(Limits, u64)> {
    let own = device.limits();
    let bindings = own
        .max_storage_buffers_per_shader_stage
        .min(own.max_buffers_and_acceleration_structures_per_shader_stage.saturating_sub(1));
    let invocations = own.max_compute_invocations_per_workgroup.min(own.max_compute_workgroup_size_x);
    ensure!(
        bindings >= MIN_BINDINGS && invocations as usize >= WORKGROUP_SIZE,
        Argument,
        "engine",
        "the device allows {bindings} storage buffers and workgroups of {invocations}; kernels need {MIN_BINDINGS} and {WORKGROUP_SIZE}"
    );
    let binding_bytes = own.max_storage_buffer_binding_size.min(options.binding_limit).min(MAX_BINDING_BYTES);
    ensure!(
        binding_bytes >= MIN_BINDING_BYTES,
        Argument,
        "engine",
        "a binding limit of {binding_bytes} bytes is below the least, {MIN_BINDING_BYTES}"
    );
    let chunk = CHUNK_BYTES as u64;
    let offset_alignment = u64::from(own.min_storage_buffer_offset_alignment).max(chunk);
    let (info, has_halves) = (device.adapter_info(), device.features().contains(Features::SHADER_F16));
    let limits = Limits {
        binding_bytes: binding_bytes / offset_alignment * offset_alignment,
        offset_alignment,
        bindings: bindings as usize,
        workgroup_bytes: own.max_compute_workgroup_storage_size as usize,
        short_loops: info.device_type == DeviceType::Cpu || options.portable,
        compares_pairs: info.backend == wgpu::Backend::Vulkan && has_halves,
        work: match info.device_type {
            DeviceType::DiscreteGpu if has_halves => RECENT_BUDGET,
            DeviceType::DiscreteGpu => DISCRETE_BUDGET,
            _ => INTEGRATED_BUDGET,
        },
        // Until the probe has run.
        f32: ExactFloats::default(),
        f64: ExactFloats::default(),
    };
    // OpenGL takes sizes and offsets as i32.
    let addressable = if info.backend == wgpu::Backend::Gl { i32::MAX as u64 } else { usize::MAX as u64 };
    Ok((limits, own.max_buffer_size.min(addressable) / chunk * chunk))
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs Mesa's software Vulkan driver"]
fn a_driver_runs_kernels_without_the_loader() -> Result<()> {
    use super::{Gpu, Waiting, raw::vulkan::without_loader};
    assert!(without_loader("libc.so.6").is_err_and(|error| error.to_string().contains("vk_icd")));
    let adapters = pollster::block_on(without_loader("libvulkan_lvp.so").unwrap().enumerate_adapters(Backends::VULKAN));
    let gpu = pollster::block_on(Gpu::on(
        &Found { adapter: adapters[0].clone(), index: 0 },
        &EngineOptions::new(),
        Waiting::Block,
    ))?;
    assert!(gpu.info().f32.add_multiply, "the probe's kernel gave no results");
    Ok(())
}
