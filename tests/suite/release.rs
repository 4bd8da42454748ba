//! What the command was released with keeps working. `.ci/release` checks the Rust API likewise.

use std::fs;

use serde_json::json;

use crate::{command::Folder, support::*};

/// Released parameters keep their places, so a new one comes after them and may be left out.
#[test]
fn every_released_function_keeps_its_positional_arguments() {
    let help = Folder::new().run(&["eval", "--help"]).succeeds().out;
    let released = fs::read_to_string(fixture("released/command.txt")).unwrap();
    assert_eq!(released.lines().count(), 54);
    for signature in released.lines() {
        let start = signature.trim_end_matches(')');
        let rest = help.lines().find_map(|line| line.trim().strip_prefix(start));
        let rest = rest.unwrap_or_else(|| panic!("{signature} is gone from\n{help}"));
        let mut added = rest.trim_end_matches(')').split(", ").filter(|word| !["", "*"].contains(word));
        assert!(added.all(|parameter| parameter.ends_with('=')), "{signature} needs more: {rest}");
    }
}

#[test]
fn optional_arguments_can_be_given_by_position() {
    let cases = [
        ("o = full([3], 9, 'i16'); multiply(a, 2, 0.5, 'i16', m, o); o", json!([1, 9, 3])),
        ("threshold(a, 1, 7, 'binary_inv', m)", json!([7, 0, 0])),
        ("shift(a, 0, -1, 8, 9, m, a); a", json!([2, 2, 9])),
        ("flip(a, 0, m)", json!([3, 0, 1])),
        ("norm(a, 'l1', 0, m)", json!(4.0)),
        ("histogram(a, 2, [0, 4], None, m)", json!([1, 1])),
        ("min_max_loc(a, m & 0)", json!(null)),
    ];
    for (program, expected) in cases {
        let program = format!("a = full([3], [1, 2, 3], 'u8'); m = full([3], [1, 0, 1], 'u8'); {program}");
        assert_eq!(Folder::new().eval(&[&program]).json(), expected, "{program}");
    }
}

#[test]
fn selftest_prints_the_released_digest_last() {
    let table = Folder::new().run(&["selftest", "--backend", "cpu"]).succeeds().out;
    assert_eq!(table.lines().last(), Some("digest 777e1b975076c741"));
}
