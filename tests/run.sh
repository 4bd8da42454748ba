#!/usr/bin/env bash
# Runs every test: Rust, then Python. Where there is no adapter, it installs a software one.
set -euo pipefail
cd "$(dirname "$0")/.."
source .ci/common.sh
source tests/settings.sh

python_environment
cargo build "${packages[@]}" --lib --bins --tests --examples
if [[ $(target/debug/wgpix info 2>/dev/null) == *"* cpu"* ]]; then
    echo "No GPU adapter was found. Installing Debian's software Vulkan driver."
    install_packages mesa-vulkan-drivers libvulkan1
fi
command -v ffmpeg >/dev/null || install_packages ffmpeg
cargo test "${packages[@]}"

if [[ $OSTYPE == linux* ]]; then
    python_environment tomli
    python -c 'import tomli; print(*tomli.load(open("pyproject.toml", "rb"))["project"]["optional-dependencies"]["test"])' |
        xargs pip install --quiet --disable-pip-version-check
    cp --remove-destination target/debug/lib_core.so python/wgpix/_core.abi3.so
else
    maturin develop --extras test
fi
PYTHONPATH=$PWD/python pytest -q --numprocesses auto --maxprocesses 4
