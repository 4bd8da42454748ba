//! What every declaration has to have. Their examples run in Python, and their samples in `selftest`.

use std::collections::HashSet;

use wgpix::script;

use crate::support::fixture;

#[test]
fn each_operation_has_a_name_of_its_own_and_a_sample() {
    let mut names = HashSet::new();
    for operation in script::operations() {
        assert!(names.insert(operation.name), "{} is declared twice", operation.name);
        assert!(operation.samples.iter().any(|(types, _)| !types.is_empty()), "{} has no sample", operation.name);
    }
}

#[test]
fn options_that_were_not_released_are_keyword_only() {
    let released = std::fs::read_to_string(fixture("released/command.txt")).unwrap();
    for operation in script::operations() {
        let signature = released.lines().find_map(|line| line.strip_prefix(&format!("{}(", operation.name)));
        let known: Vec<_> = signature.unwrap_or_default().split([',', ' ', '=', ')']).collect();
        // A result's shape, a window's size and a second map are operands, though a call can go without them.
        let is_option =
            |own: &&script::Parameter| own.default.is_some() && !["shape", "size", "map_y"].contains(&own.name);
        for option in operation.parameters.iter().filter(is_option).filter(|own| !known.contains(&own.name)) {
            assert!(option.keyword_only, "`{}` of {} can be given by position", option.name, operation.name);
        }
    }
}
