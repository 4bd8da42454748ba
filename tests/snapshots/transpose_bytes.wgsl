// entry point: transpose_main
// override PIXEL_BYTES = 3

const SOURCES: u32 = 1;
alias FamilyParams = TransposeParams;

// linked: Grid PIXEL_BYTES Params SourceParams TILE_BLOCKS TILE_ROWS
// linked: TILE_WORDS TransposeParams WORKGROUP_SIZE WalkParams divide_by group_number
// linked: params pixels_of read_pixels stage_block stage_pixels stage_turned
// linked: store_column tile_of tile_words transpose_main turned_words upright_words
