// entry point: transpose_main
// override PIXEL_BYTES = 3

const SOURCES: u32 = 1;

// linked: Header PIXEL_BYTES Params SourceParams TILE_BLOCKS TILE_ROWS
// linked: TILE_WORDS WORKGROUP_SIZE divide_by group_number params read_pixels
// linked: stage_block stage_pixels store_column tile_of tile_words transpose_main
// linked: turned_words upright_words
