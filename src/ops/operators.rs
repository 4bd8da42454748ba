//! Operators, and what every builder has in common.

use crate::api::{Array, Expr};

/// Gives a type the saturating operators, with a number on either side.
macro_rules! operators {
    ($ty:ty) => {
        $crate::ops::operators::operators!($ty: Add add add, Sub sub subtract, Mul mul multiply, Div div divide,
            BitAnd bitand bitwise_and, BitOr bitor bitwise_or, BitXor bitxor bitwise_xor);

        impl std::ops::Not for $ty {
            type Output = $crate::Expr;

            fn not(self) -> $crate::Expr {
                $crate::bitwise_not(self)
            }
        }
    };
    ($ty:ty: $($trait:ident $method:ident $function:ident),*) => {$(
        impl<T: $crate::IntoExpr> std::ops::$trait<T> for $ty {
            type Output = $crate::Expr;

            fn $method(self, other: T) -> $crate::Expr {
                $crate::IntoExpr::into_expr($crate::$function(self, other))
            }
        }

        // More types on the left would leave `255 - &a` ambiguous.
        $crate::ops::operators::operators!(i32, $ty: $trait $method $function);
        $crate::ops::operators::operators!(f64, $ty: $trait $method $function);
    )*};
    ($number:ty, $ty:ty: $trait:ident $method:ident $function:ident) => {
        impl std::ops::$trait<$ty> for $number {
            type Output = $crate::Expr;

            fn $method(self, other: $ty) -> $crate::Expr {
                $crate::IntoExpr::into_expr($crate::$function(self, other))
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
            pub fn mask(self, mask: impl $crate::IntoExpr) -> $crate::Expr {
                $crate::Expr::from(self).mask(mask)
            }
        }
    };
    ($name:ident, without mask) => {
        $crate::api::expr::into_expr! { [] $name, |builder| $crate::Expr::new(|| builder.build()); }
        $crate::ops::operators::operators!($name);

        impl $name {
            /// See [`Expr::eval`](crate::Expr::eval).
            pub fn eval(self) -> $crate::Result<$crate::Array> {
                $crate::Expr::from(self).eval()
            }
        }
    };
}

pub(super) use {builder, operators};

operators!(Array);
operators!(&Array);
operators!(Expr);
operators!(&Expr);
