//! Operators, and what every builder has in common.

use crate::api::{Array, Expr};

/// Gives a type the saturating operators, with a number on either side.
macro_rules! operators {
    ($ty:ty) => {
        $crate::ops::operators::operators!($ty:
            Add add arithmetic::sum::add, Sub sub arithmetic::sum::subtract,
            Mul mul arithmetic::product::multiply, Div div arithmetic::product::divide,
            BitAnd bitand bits::bitwise_and, BitOr bitor bits::bitwise_or, BitXor bitxor bits::bitwise_xor,
            Rem rem maths::division::remainder, Shl shl maths::shifts::shift_left, Shr shr maths::shifts::shift_right);

        impl std::ops::Not for $ty {
            type Output = $crate::api::Expr;

            fn not(self) -> $crate::api::Expr {
                $crate::ops::bits::bitwise_not(self)
            }
        }
    };
    ($ty:ty: $($trait:ident $method:ident $($path:ident)::+),*) => {$(
        impl<T: $crate::api::IntoExpr> std::ops::$trait<T> for $ty {
            type Output = $crate::api::Expr;

            fn $method(self, other: T) -> $crate::api::Expr {
                $crate::api::IntoExpr::into_expr($crate::ops::$($path)::+(self, other))
            }
        }

        // More types on the left would leave `255 - &a` ambiguous.
        $crate::ops::operators::operators!(i32, $ty: $trait $method $($path)::+);
        $crate::ops::operators::operators!(f64, $ty: $trait $method $($path)::+);
    )*};
    ($number:ty, $ty:ty: $trait:ident $method:ident $($path:ident)::+) => {
        impl std::ops::$trait<$ty> for $number {
            type Output = $crate::api::Expr;

            fn $method(self, other: $ty) -> $crate::api::Expr {
                $crate::api::IntoExpr::into_expr($crate::ops::$($path)::+(self, other))
            }
        }
    };
}

/// Makes a struct with `fn build(self) -> Result<Term>` work like an expression.
macro_rules! builder {
    ($name:ident) => {
        $crate::ops::operators::builder!($name, without mask);

        impl $name {
            /// See [`Expr::mask`](crate::Expr::mask).
            pub fn mask(self, mask: impl $crate::api::IntoExpr) -> $crate::api::Expr {
                $crate::api::Expr::from(self).mask(mask)
            }
        }
    };
    ($name:ident, without mask) => {
        $crate::api::expr::into_expr! { [] $name, |builder| $crate::api::Expr::new(|| builder.build()); }
        $crate::ops::operators::operators!($name);

        impl $name {
            /// See [`Expr::eval`](crate::Expr::eval).
            pub fn eval(self) -> $crate::base::error::Result<$crate::api::Array> {
                $crate::api::Expr::from(self).eval()
            }
        }
    };
}

/// Gives a builder a method for each of some fields, which are of that type or an `Option` of it.
macro_rules! options {
    ($name:ident: $($(#[$doc:meta])* $field:ident: $ty:ty,)+) => {
        impl $name {$(
            $(#[$doc])*
            pub fn $field(self, $field: $ty) -> Self {
                Self { $field: $field.into(), ..self }
            }
        )+}
    };
}

pub(super) use {builder, operators, options};

operators!(Array);
operators!(&Array);
operators!(Expr);
operators!(&Expr);
