//! Buffers whose memory Vulkan exports as a file.

#![expect(unsafe_code, reason = "wgpu cannot export memory")]

use std::os::fd::{FromRawFd, OwnedFd};

use ash::{khr::external_memory_fd, vk};
use wgpu::hal::{self, api::Vulkan};

use crate::base::error::{Error, Result};

const AS_FILE: vk::ExternalMemoryHandleTypeFlags = vk::ExternalMemoryHandleTypeFlags::OPAQUE_FD;

pub(super) struct Exported {
    pub buffer: wgpu::Buffer,
    pub file: OwnedFd,
    /// The bytes of the allocation, which are at least the buffer's.
    pub allocated: u64,
}

/// The UUID of a device that can export memory.
pub(super) fn uuid(device: &wgpu::Device) -> Option<[u8; 16]> {
    // SAFETY: the raw device is only borrowed, and nothing of it is destroyed.
    let raw = unsafe { device.as_hal::<Vulkan>() }?;
    let (instance, mut ids) = (raw.shared_instance(), vk::PhysicalDeviceIDProperties::default());
    let can_export = raw.enabled_device_extensions().contains(&external_memory_fd::NAME);
    (can_export && instance.instance_api_version() >= vk::API_VERSION_1_1).then(|| {
        let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut ids);
        // SAFETY: Vulkan 1.1 has this call, and the physical device is of this instance.
        unsafe { instance.raw_instance().get_physical_device_properties2(raw.raw_physical_device(), &mut properties) };
        ids.device_uuid
    })
}

/// A storage buffer with an allocation of its own, on a device that has a [`uuid`].
pub(super) fn exported_buffer(device: &wgpu::Device, bytes: u64) -> Result<Exported> {
    // SAFETY: as above.
    let raw = unsafe { device.as_hal::<Vulkan>() }.expect("it has a UUID");
    let (buffer, file, allocated) = allocate(&raw, bytes).map_err(|status| match status {
        vk::Result::ERROR_OUT_OF_DEVICE_MEMORY | vk::Result::ERROR_OUT_OF_HOST_MEMORY => Error::OutOfMemory { bytes },
        other => Error::Device(format!("Vulkan did not export {bytes} bytes: {other}")),
    })?;
    drop(raw);
    let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC | wgpu::BufferUsages::COPY_DST;
    let descriptor =
        wgpu::BufferDescriptor { label: Some("wgpix and CUDA"), size: bytes, usage, mapped_at_creation: false };
    // SAFETY: it was made on this device with this size and these uses. Like a recycled buffer it has any bytes, and its
    // array is written before it is read.
    Ok(Exported { buffer: unsafe { device.create_buffer_from_hal::<Vulkan>(buffer, &descriptor) }, file, allocated })
}

fn allocate(raw: &hal::vulkan::Device, bytes: u64) -> Result<(hal::vulkan::Buffer, OwnedFd, u64), vk::Result> {
    use vk::BufferUsageFlags as Usage;
    let (device, instance) = (raw.raw_device(), raw.shared_instance().raw_instance());
    let mut external = vk::ExternalMemoryBufferCreateInfo::default().handle_types(AS_FILE);
    let usage = Usage::STORAGE_BUFFER | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
    let settings = vk::BufferCreateInfo::default().size(bytes).usage(usage).push_next(&mut external);
    // SAFETY: each call takes this device's own handles, and the device has the extension. The buffer and its memory end
    // up with one owner, or else are destroyed here, where a null handle is ignored. Vulkan gives a new file each time.
    unsafe {
        let (buffer, mut memory) = (device.create_buffer(&settings, None)?, vk::DeviceMemory::null());
        let needs = device.get_buffer_memory_requirements(buffer);
        let kinds = instance.get_physical_device_memory_properties(raw.raw_physical_device());
        let suits = |&kind: &u32| {
            let flags = kinds.memory_types[kind as usize].property_flags;
            needs.memory_type_bits >> kind & 1 == 1 && flags.contains(vk::MemoryPropertyFlags::DEVICE_LOCAL)
        };
        let mut bind = || {
            let kind = (0..kinds.memory_type_count).find(suits).ok_or(vk::Result::ERROR_FEATURE_NOT_PRESENT)?;
            let mut export = vk::ExportMemoryAllocateInfo::default().handle_types(AS_FILE);
            let mut dedicated = vk::MemoryDedicatedAllocateInfo::default().buffer(buffer);
            let settings = vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(kind);
            memory = device.allocate_memory(&settings.push_next(&mut export).push_next(&mut dedicated), None)?;
            device.bind_buffer_memory(buffer, memory, 0)?;
            let request = vk::MemoryGetFdInfoKHR::default().memory(memory).handle_type(AS_FILE);
            external_memory_fd::Device::new(instance, device).get_memory_fd(&request)
        };
        let file = bind().inspect_err(|_| {
            device.destroy_buffer(buffer, None);
            device.free_memory(memory, None);
        })?;
        Ok((
            hal::vulkan::Buffer::from_raw_managed(buffer, memory, 0, needs.size),
            OwnedFd::from_raw_fd(file),
            needs.size,
        ))
    }
}
