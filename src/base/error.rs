//! The one error type.

/// The result of a call that can be refused.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call was refused, or why the device could not run it.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Shapes do not fit the operation or each other.
    #[error("{operation}: {message}")]
    #[non_exhaustive]
    Shape {
        /// The function that refused.
        operation: &'static str,
        /// The shapes, and what would fit.
        message: String,
    },
    /// An axis or an index is out of range.
    #[error("{operation}: {message}")]
    #[non_exhaustive]
    Index {
        /// The function that refused.
        operation: &'static str,
        /// The value, and its range.
        message: String,
    },
    /// An element type does not fit the operation.
    #[error("{operation}: {message}")]
    #[non_exhaustive]
    Type {
        /// The function that refused.
        operation: &'static str,
        /// The types, and what would fit.
        message: String,
    },
    /// Any other argument is invalid.
    #[error("{operation}: {message}")]
    #[non_exhaustive]
    Argument {
        /// The function that refused.
        operation: &'static str,
        /// The value, and what would fit.
        message: String,
    },
    /// An array would not fit in one of the device's buffers.
    #[error("an array of {bytes} bytes exceeds the engine's buffer limit of {limit} bytes")]
    #[non_exhaustive]
    TooLarge {
        /// The size asked for.
        bytes: u64,
        /// The largest size that the engine allows.
        limit: u64,
    },
    /// Memory ran out, even after the pool was emptied. The engine stays usable.
    #[error("out of memory while allocating {bytes} bytes")]
    #[non_exhaustive]
    OutOfMemory {
        /// The size asked for.
        bytes: u64,
    },
    /// No adapter matches the request.
    #[error("no usable GPU adapter: {0}")]
    NoAdapter(String),
    /// The device is gone, and every later call on its engine fails.
    #[error("the device was lost: {0}")]
    DeviceLost(String),
    /// The device refused a call. The engine stays usable.
    #[error("the device refused a call: {0}")]
    Device(String),
    /// A caller's WGSL is invalid. The text points into that source.
    #[error("{0}")]
    Shader(String),
}

/// Builds an [`Error`] variant that has an operation and a formatted message.
macro_rules! error {
    ($kind:ident, $operation:expr, $($message:tt)+) => {
        $crate::base::error::Error::$kind { operation: $operation, message: format!($($message)+) }
    };
}

/// Returns that error unless a condition holds.
macro_rules! ensure {
    ($condition:expr, $($error:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::base::error::error!($($error)+));
        }
    };
}

pub(crate) use {ensure, error};
