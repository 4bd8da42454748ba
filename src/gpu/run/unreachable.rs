//! Says why a GPU that a Linux machine has cannot be reached, and what mends that.

use std::{fs, io::ErrorKind, path::Path};

use super::{adapter::NVIDIA_DRIVER, raw};

const NVIDIA: &str = "0x10de";
/// AMD and Intel, whose drivers are Mesa's.
const MESA_VENDORS: [(&str, &str); 2] = [("0x1002", "AMD"), ("0x8086", "Intel")];
/// The PCI class of display controllers.
const DISPLAY_CLASS: &str = "0x03";

/// Advice for a machine on which no hardware adapter was found. `None` if it shows no GPU.
pub(crate) fn unreachable_gpu() -> Option<String> {
    advice(Path::new("/"), |library| raw::load(library).is_ok())
}

fn advice(root: &Path, can_load: impl Fn(&str) -> bool) -> Option<String> {
    let entries =
        |folder: &str| fs::read_dir(root.join(folder)).into_iter().flatten().flatten().map(|entry| entry.path());
    let text = |path: &Path| fs::read_to_string(path).unwrap_or_default();
    let vendors: Vec<_> = entries("sys/bus/pci/devices")
        .filter(|device| text(&device.join("class")).starts_with(DISPLAY_CLASS))
        .map(|device| text(&device.join("vendor")).trim().to_owned())
        .collect();

    if root.join("dev/nvidiactl").exists() {
        let version = text(&root.join("sys/module/nvidia/version"));
        let series = version.split_once('.').map_or("VERSION", |(series, _)| series);
        let cause = if can_load(NVIDIA_DRIVER) {
            "its graphics libraries give no device"
        } else {
            "its graphics libraries are missing"
        };
        return Some(format!(
            "NVIDIA's driver is running, but {cause} ({NVIDIA_DRIVER}): start the container with `docker run --gpus all \
             -e NVIDIA_DRIVER_CAPABILITIES=all`, or on a host run `sudo apt install libnvidia-gl-{series}`"
        ));
    }
    if vendors.iter().any(|vendor| vendor == NVIDIA) {
        return Some(
            "there is an NVIDIA GPU, but no /dev/nvidiactl: start the container with `docker run --gpus all \
             -e NVIDIA_DRIVER_CAPABILITIES=all`, or on a host install the driver, as with `sudo ubuntu-drivers install`"
                .to_owned(),
        );
    }
    let (_, maker) = MESA_VENDORS.iter().find(|(id, _)| vendors.iter().any(|vendor| vendor == id))?;
    let node = entries("dev/dri").find(|node| node.to_string_lossy().contains("renderD"));
    let is_denied = |node: &Path| {
        fs::File::options()
            .read(true)
            .write(true)
            .open(node)
            .is_err_and(|error| error.kind() == ErrorKind::PermissionDenied)
    };
    let problem = match node {
        None => "no render node in /dev/dri: start the container with `docker run --device /dev/dri`".to_owned(),
        Some(node) if is_denied(&node) => {
            format!("no permission to open {}: run `sudo usermod -aG render $USER`, and log in again", node.display())
        }
        Some(_) => {
            let missing =
                if can_load("libvulkan.so.1") { "Vulkan driver for it" } else { "Vulkan loader (libvulkan.so.1)" };
            format!("no {missing}: run `sudo apt install libvulkan1 mesa-vulkan-drivers`")
        }
    };
    Some(format!("there is an {maker} GPU, but {problem}"))
}

#[test]
fn each_missing_piece_is_named_with_its_command() {
    let pci = |vendor| [("sys/bus/pci/devices/0/class", "0x030000\n"), ("sys/bus/pci/devices/0/vendor", vendor)];
    let (nvidia, amd, node) = (pci("0x10de\n"), pci("0x1002\n"), [("dev/dri/renderD128", "")]);
    let driver = [("dev/nvidiactl", ""), ("sys/module/nvidia/version", "580.178.04\n")];
    let cases = [
        (driver.to_vec(), false, ["libraries are missing (libEGL_nvidia.so.0)", "libnvidia-gl-580`"]),
        (nvidia.to_vec(), false, ["no /dev/nvidiactl", "--gpus all"]),
        (amd.to_vec(), true, ["an AMD GPU, but no render node", "--device /dev/dri"]),
        ([&amd[..], &node].concat(), false, ["no Vulkan loader", "apt install libvulkan1"]),
        ([&amd[..], &node].concat(), true, ["no Vulkan driver", "mesa-vulkan-drivers"]),
    ];
    for (files, can_load, words) in cases {
        let root = tempfile::tempdir().unwrap();
        assert_eq!(advice(root.path(), |_| can_load), None);
        for (name, content) in files {
            fs::create_dir_all(root.path().join(name).parent().unwrap()).unwrap();
            fs::write(root.path().join(name), content).unwrap();
        }
        let advice = advice(root.path(), |_| can_load).unwrap();
        assert!(words.iter().all(|word| advice.contains(word)), "{advice}");
    }
}
