// Counts a compute pass as finished, for `gpu/run/tally.rs`. It is the last dispatch of the pass.

@group(0) @binding(1) var<storage, read_write> finished_passes: u32;

@compute @workgroup_size(1)
fn tally_main() {
    finished_passes += 1u;
}
