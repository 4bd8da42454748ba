name: CI
on: [push, pull_request]

jobs:
  linux:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: bash .ci/run

  packaging:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: bash .ci/packaging

  release:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with: { fetch-depth: 0 }
      - run: bash .ci/release

  portability:
    runs-on: ubuntu-latest
    env:
      CHROMIUM: /usr/bin/google-chrome
    steps:
      - uses: actions/checkout@v4
      - run: rustup target add wasm32-unknown-unknown x86_64-pc-windows-msvc aarch64-apple-darwin
      - run: bash .ci/portability

  native:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: macos-latest, backend: metal }
          - { os: windows-latest, backend: dx12 }
    runs-on: ${{ matrix.os }}
    env:
      WGPU_BACKEND: ${{ matrix.backend }}
    steps:
      - uses: actions/checkout@v4
      - run: cargo test --all-features
      # A debug build tells the shader compilers not to optimise, which hides what fast math does.
      - run: cargo run --release -- selftest
        env: { WGPU_DEBUG: 0 }
