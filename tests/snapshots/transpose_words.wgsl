// entry point: transpose_words_main

const SOURCES: u32 = 1;
alias FamilyParams = TransposeParams;

// linked: Grid Params SourceParams TransposeParams WORKGROUP_SIZE WalkParams
// linked: divide_by group_number params tile_chunks tile_of transpose_words_main
// linked: turned_chunks upright_chunks
