//! Options that are chosen by name.

use crate::base::error::{Result, error};

/// An option with a name for each of its values.
pub(crate) trait Named: Copy + 'static {
    const NAMES: &[(&str, Self)];
}

/// The one of these options that has a name, in any letter case.
pub(crate) fn parse_name<T: Copy>(operation: &'static str, what: &str, name: &str, options: &[(&str, T)]) -> Result<T> {
    let found = options.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
    found.map(|&(_, value)| value).ok_or_else(|| {
        let names: Vec<_> = options.iter().map(|&(name, _)| name).collect();
        error!(Argument, operation, "unknown {what} {name:?}; use one of {}", names.join(", "))
    })
}
