// entry point: strips_main
// override T0_TYPE = 18
// override T1_TYPE = 1
// override T2_TYPE = 20
// override CLAMP_READS = 0
// override HELPERS = 1

const LANES: i32 = 8;
const OUTER_AXES: i32 = 1;
const CHANNELS: i32 = 1;
const SOURCES: u32 = 5;
alias Run = array<u32, 4>;
fn filter0_tap(row: vec2i, column: i32) -> array<u32, 1> {
let own = column_in_row(column, 1u, 0u);
let start0 = row_address(params.sources[4], u32(row.x), 0u, u32(row.y), false);
let address0_0 = start0 + column_address(params.sources[4], u32(own + 0), false);
let word0_0_0 = source0_word(tap_word(params.sources[4], address0_0, 0u));
let bytes0_0_0 = wide_funnel(word0_0_0, 0u, address0_0);
let tap0 = filter0_pixel(element_for_T1_TYPE(bytes0_0_0, 0u));
return array<u32, 1>(select(tap0[0].x, fill_of(0u).x, (row.y | own) < 0));
}
fn filter0_pixel(v0: u32) -> array<vec2u, 1> {
return array<vec2u, 1>(vec2u(v0));
}
fn filter0_line(row: vec2i, column: i32) -> array<u32, 3> {
let start0 = row_address(params.sources[4], u32(row.x), 0u, u32(row.y), false);
let address0_0 = start0 + column_address(params.sources[4], u32(column + 0), false);
let word0_0_0 = source0_word(tap_word(params.sources[4], address0_0, 0u));
let word0_0_1 = source0_word(tap_word(params.sources[4], address0_0, 1u));
let word0_0_2 = source0_word(tap_word(params.sources[4], address0_0, 2u));
let word0_0_3 = source0_word(tap_word(params.sources[4], address0_0, 3u));
var words = array<u32, 3>(wide_funnel(word0_0_0, word0_0_1, address0_0), wide_funnel(word0_0_1, word0_0_2, address0_0), wide_funnel(word0_0_2, word0_0_3, address0_0));
if (row.y < 0) | crosses_edge(column, 10, 0u) {
let beyond = beyond_edges(column, 10, 0u);
if row.y < 0 {
let fill = fill_of(0u);
words = array<u32, 3>(splat_for_T1_TYPE(fill.x), splat_for_T1_TYPE(fill.x), splat_for_T1_TYPE(fill.x));
}
for (var lane = next_beyond(0, beyond); lane < beyond.z; lane = next_beyond(lane + 1, beyond)) {
let pixel = filter0_tap(row, column + lane);
words[0] = with_lane_for_T1_TYPE(words[0], 0u, pixel[0], u32(lane) * 1u + 0u);
words[1] = with_lane_for_T1_TYPE(words[1], 1u, pixel[0], u32(lane) * 1u + 0u);
words[2] = with_lane_for_T1_TYPE(words[2], 2u, pixel[0], u32(lane) * 1u + 0u);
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

// linked: ADVANCE CLAMP_READS Cursor FILL_ENTRY FamilyParams Grid
// linked: HELPERS Params REACH_ENTRY SIGN SIGNED_BIT SIZE_BITS
// linked: SWEPT_AXIS SourceParams Strip StripParams T0_TYPE T1_TYPE
// linked: T2_TYPE WORKGROUP_SIZE WalkParams add64 address at_row
// linked: beyond_edges blend block_of bordered column_address column_in_row
// linked: columns_of corner_of crosses_edge descend_filters edge_strip element_at_bit_for_T1_TYPE
// linked: element_for_T1_TYPE element_mask_for_T0_TYPE element_mask_for_T1_TYPE evaluate fence fetch_ahead
// linked: fetched_ahead fill_of filter0 filter0_descend filter0_fetched filter0_results
// linked: filter0_v13_0 filter0_v13_1 filter0_v13_2 filter0_v13_3 filter0_v13_4 filter0_v13_5
// linked: filter0_v13_6 filter0_v13_7 filter0_v15_0 filter0_v15_1 filter0_v15_2 filter0_v15_3
// linked: filter0_v15_4 filter0_v15_5 filter0_v15_6 filter0_v15_7 first_cursor first_line
// linked: first_words follower group_number has_words height_of highest_for_T0_TYPE
// linked: in_plane inner_strip inserted_for_T0_TYPE is_signed_for_T0_TYPE is_signed_for_T1_TYPE lane_address
// linked: leading_index low_bits_for_T1_TYPE lowest_for_T0_TYPE merge_bytes multiply_add next_beyond
// linked: own_image params placed_for_T1_TYPE position prepare_workgroup row_address
// linked: row_ahead row_of row_read row_start saturate_i32_for_T0_TYPE sign_extend
// linked: size_of_for_T0_TYPE size_of_for_T1_TYPE skew source0 source0_word spacing_of
// linked: splat_for_T1_TYPE start_filters store_cut_word store_swept store_word strips_main
// linked: swept_words tap_word wide_funnel width_of_for_T0_TYPE width_of_for_T1_TYPE with_lane_for_T1_TYPE
// linked: word_of_next words wrapping_multiply32
