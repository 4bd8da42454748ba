//! Options that are chosen by name.

use crate::base::error::{Result, error};

/// An option with a name for each of its values.
pub(crate) trait Named: Copy + 'static {
    const NAMES: &[(&str, Self)];
}

/// Gives an option's values their names, and parses those for an operation.
macro_rules! named_options {
    ($ty:ty, $operation:expr, $what:literal: $($name:literal $value:ident),+ $(,)?) => {
        impl $crate::base::names::Named for $ty {
            const NAMES: &[(&str, Self)] = &[$(($name, Self::$value)),+];
        }

        impl std::str::FromStr for $ty {
            type Err = $crate::base::error::Error;

            fn from_str(name: &str) -> $crate::base::error::Result<Self> {
                $crate::base::names::parse_name($operation, $what, name, <Self as $crate::base::names::Named>::NAMES)
            }
        }
    };
}
pub(crate) use named_options;

/// The one of these options that has a name, in any letter case.
pub(crate) fn parse_name<T: Copy>(operation: &'static str, what: &str, name: &str, options: &[(&str, T)]) -> Result<T> {
    let found = options.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
    found.map(|&(_, value)| value).ok_or_else(|| {
        let names: Vec<_> = options.iter().map(|&(name, _)| name).collect();
        error!(Argument, operation, "unknown {what} {name:?}; use one of {}", names.join(", "))
    })
}
