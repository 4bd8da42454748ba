// entry point: strips_main
// override T0_TYPE = 36
// override T1_TYPE = 20
// override CLAMP_READS = 0
// override FUSED_FMA = 1
// override TRUSTS_SPECIALS = 1
// override HELPERS = 0

const LANES: i32 = 4;
const OUTER_AXES: i32 = 1;
const CHANNELS: i32 = 1;
const SOURCES: u32 = 6;
alias Run = array<u32, 4>;
fn look_up0(wanted: vec2u) -> u32 {
let entry = entry_at_for_T1_TYPE(params.sources[5], wanted);
return select(u32(), element_at_bit_for_T1_TYPE(source1_word(entry.word), entry.bit), entry.found);
}
fn filter0_tap(row: vec2i, column: i32) -> array<u32, 1> {
let own = column_in_row(column, 1u, 0u);
let start0 = row_address(params.sources[4], u32(row.x), 0u, u32(row.y), false);
let address0_0 = start0 + column_address(params.sources[4], u32(own + 0), false);
let word0_0_0 = source0_word(tap_word(params.sources[4], address0_0, 0u));
let bytes0_0_0 = word0_0_0;
let tap0 = filter0_pixel(element_for_T0_TYPE(bytes0_0_0, 0u));
return array<u32, 1>(select(tap0[0].x, fill_of(0u).x, (row.y | own) < 0));
}
fn filter0_pixel(v0: u32) -> array<vec2u, 1> {
return array<vec2u, 1>(vec2u(v0));
}
fn filter0_line(row: vec2i, column: i32) -> array<u32, 6> {
let start0 = row_address(params.sources[4], u32(row.x), 0u, u32(row.y), false);
let address0_0 = start0 + column_address(params.sources[4], u32(column + 0), false);
let word0_0_0 = source0_word(tap_word(params.sources[4], address0_0, 0u));
let word0_0_1 = source0_word(tap_word(params.sources[4], address0_0, 1u));
let word0_0_2 = source0_word(tap_word(params.sources[4], address0_0, 2u));
let word0_0_3 = source0_word(tap_word(params.sources[4], address0_0, 3u));
let word0_0_4 = source0_word(tap_word(params.sources[4], address0_0, 4u));
let word0_0_5 = source0_word(tap_word(params.sources[4], address0_0, 5u));
var words = array<u32, 6>(word0_0_0, word0_0_1, word0_0_2, word0_0_3, word0_0_4, word0_0_5);
if (row.y < 0) | crosses_edge(column, 6, 0u) {
let beyond = beyond_edges(column, 6, 0u);
if row.y < 0 {
let fill = fill_of(0u);
words = array<u32, 6>(splat_for_T0_TYPE(fill.x), splat_for_T0_TYPE(fill.x), splat_for_T0_TYPE(fill.x), splat_for_T0_TYPE(fill.x), splat_for_T0_TYPE(fill.x), splat_for_T0_TYPE(fill.x));
}
for (var lane = next_beyond(0, beyond); lane < beyond.z; lane = next_beyond(lane + 1, beyond)) {
let pixel = filter0_tap(row, column + lane);
words[0] = with_lane_for_T0_TYPE(words[0], 0u, pixel[0], u32(lane) * 1u + 0u);
words[1] = with_lane_for_T0_TYPE(words[1], 1u, pixel[0], u32(lane) * 1u + 0u);
words[2] = with_lane_for_T0_TYPE(words[2], 2u, pixel[0], u32(lane) * 1u + 0u);
words[3] = with_lane_for_T0_TYPE(words[3], 3u, pixel[0], u32(lane) * 1u + 0u);
words[4] = with_lane_for_T0_TYPE(words[4], 4u, pixel[0], u32(lane) * 1u + 0u);
words[5] = with_lane_for_T0_TYPE(words[5], 5u, pixel[0], u32(lane) * 1u + 0u);
}
}
return words;
}
var<private> filter0_place: vec4i;
var<private> filter0_image0: vec2i;
var<private> filter0_ahead0_0: u32;
fn filter0_start(corner: vec4i) {
filter0_place = first_line(corner, 0u);
filter0_image0 = own_image(filter0_place + vec4i(0, 0, 0, 0));
}
fn filter0_fetch_ahead() {
{
let row = vec2i(filter0_image0.x, row_ahead(filter0_place, 0u));
let start0 = row_address(params.sources[4], u32(row.x), 0u, u32(row.y), false);
let address0_0 = start0 + column_address(params.sources[4], u32(filter0_place.w + 1 + 0), false);

// linked: ADVANCE BIAS_F32 CHUNK_BYTES CLAMP_READS Chunk Cursor
// linked: Entry FILL_ENTRY FINITE FUSED_FMA FamilyParams Grid
// linked: HELPERS INFINITE INFINITY_F32 NAN NAN_F32 PASS_ENTRIES
// linked: Params REACH_ENTRY Real Rounded SIGN SIGNED_BIT
// linked: SIZE_BITS SWEPT_AXIS SourceParams Strip StripParams T0_TYPE
// linked: T1_TYPE TRUSTS_SPECIALS WORKGROUP_SIZE WalkParams ZERO add64
// linked: add_real add_special address as_f32 at_row beyond_edges
// linked: blend block_of bordered canonical_f32 chunk_of_row column_address
// linked: column_in_row columns_of corner_of crosses_edge descend_filters destination
// linked: doubtful edge_strip element_at_bit_for_T0_TYPE element_at_bit_for_T1_TYPE element_for_T0_TYPE element_mask_for_T0_TYPE
// linked: emulated_fma entry_at_for_T1_TYPE evaluate exact_filter0_close1 exact_filter0_close2 exact_filter0_pass0
// linked: exact_filter0_pass1 exact_filter0_pass2 exact_filter0_pixel exact_filter0_renew1 exact_filter0_renew2 exact_filter0_start1
// linked: exact_filter0_start2 exact_filter0_step1 exact_filter0_step2 exact_filter0_tap exact_fma f32_of_real
// linked: fence fenced fetch_ahead fetched_ahead fill_of filter0
// linked: filter0_descend filter0_doubts filter0_fetched filter0_results filter0_v12_0 filter0_v12_1
// linked: filter0_v12_2 filter0_v12_3 filter0_v15_0 filter0_v15_1 filter0_v15_2 filter0_v15_3
// linked: first_cursor first_line fma_real32 follower group_number height_of
// linked: high_half in_plane index_of_image inner_strip is_huge is_nan_f32
// linked: is_signed_for_T0_TYPE is_signed_for_T1_TYPE is_smaller is_tiny is_zero64 is_zero_f32
// linked: lane_address lasting_doubt leading_index leading_zeros64 less_u64 low_bits_for_T0_TYPE
// linked: multiply_words native_add native_fma native_multiply negate_if next_beyond
// linked: normalised own_image params place_of_tap placed_for_T0_TYPE position
// linked: power_of_two prepare_workgroup product_kind real_of_f32 rounded_to_odd row_address
// linked: row_ahead row_of row_read row_start screened shift_left64
// linked: shift_right64 shift_sticky sign_extend size_of_for_T0_TYPE size_of_for_T1_TYPE source0
// linked: source0_word source1 source1_word spacing_of special splat_for_T0_TYPE
// linked: start_filters store_swept strips_main subtract64 tap_word total0_0
// linked: total0_0 total1_0 total1_0 two_product two_sum widen_for_T1_TYPE
// linked: width_of_for_T0_TYPE width_of_for_T1_TYPE with_lane_for_T0_TYPE words
