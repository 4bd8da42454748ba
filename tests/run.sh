#!/usr/bin/env bash
# Runs every test: Rust, then Python. Where there is no adapter, it installs a software one.
set -euo pipefail
cd "$(dirname "$0")/.."
source .ci/common.sh

cargo test --all-features --no-run
if [[ $(target/debug/wgpix info 2>/dev/null) == *"* cpu"* ]]; then
    echo "No GPU adapter was found. Installing Debian's software Vulkan driver."
    install_packages mesa-vulkan-drivers libvulkan1
fi
cargo test --all-features

python_environment
maturin develop --extras test
pytest -q --numprocesses auto --maxprocesses 4
