//! Any text parses, or gives a mistake that can be shown.
//!
//!     cargo fuzz run --fuzz-dir .ci/fuzz --sanitizer none parser

#![no_main]

#[expect(dead_code)]
#[path = "../../src/bin/wgpix/language/syntax.rs"]
mod syntax;

libfuzzer_sys::fuzz_target!(|program: &str| {
    if let Err(mistake) = syntax::parse(program) {
        assert!(mistake.show(program).contains('^'));
    }
});
