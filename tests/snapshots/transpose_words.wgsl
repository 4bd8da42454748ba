// entry point: transpose_words_main

const SOURCES: u32 = 1;

// linked: Header Params SourceParams WORKGROUP_SIZE divide_by group_number
// linked: params tile_chunks tile_of transpose_words_main turned_chunks upright_chunks
