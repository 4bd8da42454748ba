// entry point: scan_main
// override T0_TYPE = 1
// override T1_TYPE = 20
// override PHASED = 0
// override CLAMP_READS = 0
// override STORED_SUMS = 0
// override RESULT_TYPE = 20

const LANES: i32 = 1;
const OUTER_AXES: i32 = 0;
const CHANNELS: i32 = 1;
const SOURCES: u32 = 2;
alias Run = array<u32, 1>;
fn look_up0(wanted: vec2u) -> u32 {
let entry = entry_at_for_T1_TYPE(params.sources[1], wanted);
return select(u32(), element_at_bit_for_T1_TYPE(source1_word(entry.word), entry.bit), entry.found);
}
fn fast_lane(v0: u32) -> u32 {
let v1 = v0;
return v1;
}
fn evaluate(at: Cursor, old: Run) -> Run {
let start0 = address(params.sources[0], at, false);
let w1 = start0 + 0 * params.sources[0].pixel + 0 * params.sources[0].channel + (0);
let w2 = source0_word(word_at(params.sources[0], w1, 0, false));
let w3 = wide_funnel(w2, 0u, w1);
let w4 = with_bytes(0u, 0u, w3, 0u, 1u);
var out0 = 0u;
let r0 = fast_lane(element_for_T0_TYPE(w4, 0u));
out0 += placed_for_T1_TYPE(r0, 0u);
return Run(out0);
}
@group(0) @binding(2) var<storage, read> source0: array<u32>;
fn source0_word(word: u32) -> u32 { return source0[word]; }
@group(0) @binding(3) var<storage, read> source1: array<u32>;
fn source1_word(word: u32) -> u32 { return source1[word]; }
fn merge_runs(old: Run, value: Run, first: i32, last: i32) -> Run { return Run(merge_word_for_T1_TYPE(old[0], value[0], first, last, 0u)); }
alias FamilyParams = ScanParams;
fn start_of(job: u32) -> vec2u { return vec2u(look_up0(vec2u(job, 0u))); }
fn add_term(sum: vec2u, run: Run) -> vec2u {
let v1 = element_for_T1_TYPE(run[0], 0u);
let v2 = sum.x;
let v3 = wrapping_add32(v2, v1);
return vec2u(v3);
}
override T0_TYPE: u32;
override T1_TYPE: u32;

// linked: BLOCK_TOTALS CLAMP_READS Cursor EXCLUSIVE Entry Grid
// linked: PHASED Params RESULT_TYPE SIGNED_BIT SIZE_BITS STORED_SUMS
// linked: ScanParams SourceParams WORKGROUP_SIZE WalkParams address blend
// linked: complete divide_axis divide_by element_at_bit_for_T0_TYPE element_at_bit_for_T1_TYPE element_for_T0_TYPE
// linked: element_for_T1_TYPE element_mask_for_T1_TYPE entry_at_for_T1_TYPE fetch group_number is_signed_for_T0_TYPE
// linked: is_signed_for_T1_TYPE is_whole lane_mask_for_T1_TYPE locate merge_word_for_T1_TYPE params
// linked: placed_for_T1_TYPE quotient results scan_main size_of_for_RESULT_TYPE size_of_for_T0_TYPE
// linked: size_of_for_T1_TYPE store_sum wide_funnel width_of_for_T0_TYPE width_of_for_T1_TYPE with_bytes
// linked: word_at wrapping_add32
