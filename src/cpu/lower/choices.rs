//! Tests, and choices between values.

use super::dag::{Bounds, Dag, Node, Op, Value, holds, hull, narrowest};
use crate::{base::dtype::Ty, cpu::kernels::lanewise::Lanewise, graph::Func};

pub(super) const TRUE: i128 = 255;

impl Dag {
    /// A comparison of integers, or of floats of one type other than halves.
    pub fn test(&mut self, func: Func, a: Value, b: Value) -> Value {
        let ((a0, a1), (b0, b1), is_strict) = (self[a].bounds, self[b].bounds, i128::from(func == Func::Less));
        match (self[a].ty.is_float(), self.known(a), self.known(b)) {
            (true, _, Some(_)) => self.test_of_float(func, a, b, false),
            (true, Some(_), _) => self.test_of_float(func, b, a, true),
            (false, _, Some(_)) => self.is_within(a, (if func == Func::Equal { b0 } else { a0 }, b0 - is_strict)),
            (false, Some(_), _) => self.is_within(b, (a0 + is_strict, if func == Func::Equal { a0 } else { b1 })),
            (false, ..) if a1 < b0 => self.integer(if func == Func::Equal { 0 } else { TRUE }),
            (false, ..) if b1 < a0 => self.integer(0),
            _ => {
                let args = self.alike([a, b]);
                self.push(Op::Lanewise(Lanewise::Of(func)), &args, Ty::U8)
            }
        }
    }

    /// A comparison of a float with a constant, which may be its first operand.
    fn test_of_float(&mut self, func: Func, value: Value, constant: Value, is_first: bool) -> Value {
        let (ty, beyond) = (self[value].ty, if is_first { f64::INFINITY } else { f64::NEG_INFINITY });
        let number = ty.decode(self[constant].bounds.0 as u64 & ty.all_bits());
        let limit = match (func, ty, is_first) {
            (Func::Less, ..) if number == beyond => return self.integer(0),
            (Func::Less, Ty::F32, true) => (number as f32).next_up().into(),
            (Func::Less, Ty::F32, false) => (number as f32).next_down().into(),
            (Func::Less, _, true) => number.next_up(),
            (Func::Less, _, false) => number.next_down(),
            _ => number,
        };
        let other = if func == Func::Equal { limit } else { beyond };
        let limits = if is_first { [limit, other] } else { [other, limit] };
        self.push(Op::Within { limits: limits.map(|own| ty.encode(own)), chosen: [TRUE as u64, 0] }, &[value], Ty::U8)
    }

    /// Whether an integer lies within some bounds.
    pub fn is_within(&mut self, value: Value, (low, high): Bounds) -> Value {
        let Node { bounds, ty, .. } = self[value];
        let limits = [low.max(bounds.0), high.min(bounds.1)];
        if limits[0] > limits[1] || holds((low, high), bounds) {
            return self.integer(if limits[0] > limits[1] { 0 } else { TRUE });
        }
        self.push(
            Op::Within { limits: limits.map(|own| own as u64 & ty.all_bits()), chosen: [TRUE as u64, 0] },
            &[value],
            Ty::U8,
        )
    }

    /// What a function of constants makes of an [`Op::Within`].
    pub fn with_other_choices(&mut self, value: Value, mut new: impl FnMut(&mut Self, Value) -> Value) -> Value {
        let Node { op: Op::Within { limits, chosen }, ty, ref args, .. } = self[value] else {
            unreachable!("it is one")
        };
        let tested = self.moved(args[0], value.up, value.right);
        let [a, b] = chosen.map(|bits| {
            let old = self.scalar(ty, bits);
            new(self, old)
        });
        let bounds = hull(self[a].bounds, self[b].bounds);
        let ty = if self[a].ty.is_float() { self[a].ty } else { narrowest(bounds) };
        let chosen = [a, b].map(|own| self[own].bounds.0 as u64 & ty.all_bits());
        if ty.size() == 1 || ty.size() == self[tested].ty.size() {
            return self.push_within(Op::Within { limits, chosen }, &[tested], ty, bounds);
        }
        let test = self.push(Op::Within { limits, chosen: [TRUE as u64, 0] }, &[tested], Ty::U8);
        self.select_by_bytes(test, a, b)
    }

    /// `a` where an integer is not zero, and else `b`. Those may be floats.
    pub fn select(&mut self, mask: Value, a: Value, b: Value) -> Value {
        let is_never_zero = !holds(self[mask].bounds, (0, 0));
        if is_never_zero || a == b || self.known(mask).is_some() {
            return if is_never_zero { a } else { b };
        }
        if (mask, self[mask].bounds.0, self.known(b)) == (a, 0, Some(1)) {
            return self.extreme(Func::Max, a, b);
        }
        if matches!(self[mask].op, Op::Within { .. }) && self.known(a).and(self.known(b)).is_some() {
            return self.with_other_choices(mask, |dag, own| dag.select(own, a, b));
        }
        if self[mask].ty.size() > 1 {
            let is_zero = self.is_within(mask, (0, 0));
            return self.select(is_zero, b, a);
        }
        if self.is_test(mask) && !self[a].ty.is_float() && [a, b].map(|own| self.known(own)) == [Some(TRUE), Some(0)] {
            return mask;
        }
        self.select_by_bytes(mask, a, b)
    }

    fn select_by_bytes(&mut self, mask: Value, a: Value, b: Value) -> Value {
        let [a, b] = self.alike([a, b]);
        let bounds = hull(self[a].bounds, self[b].bounds);
        self.push_within(Op::Lanewise(Lanewise::Of(Func::Select)), &[mask, a, b], self[a].ty, bounds)
    }

    /// If a value is the order key of a float whose NaN is replaced by a constant: that float, and the constant's key.
    pub fn keyed_float(&self, value: Value) -> Option<(Value, i64)> {
        let args = |value: Value, func: Func| self.operands_of(value, &Op::Lanewise(Lanewise::Of(func)));
        let &[test, float, other] = args(args(value, Func::OrderKey)?[0], Func::Select)? else { return None };
        let (key, is_number) = (self[value].ty, args(test, Func::Equal)? == [float, float]);
        let bits = key.decode_int(self.known(other)? as u64 & key.all_bits());
        (is_number && self[float].ty.is_float()).then_some((float, if bits < 0 { bits ^ key.range().1 } else { bits }))
    }

    /// If a value is the order key of an f32: that float, which may have any NaN in place of the canonical one.
    pub fn ordered_float(&self, value: Value) -> Option<Value> {
        let is_single = |own: &Value| self[*own].ty == Ty::F32;
        let float =
            self.operands_of(value, &Op::Lanewise(Lanewise::Of(Func::OrderKey)))?.first().copied().filter(is_single)?;
        Some(self.operands_of(float, &Op::Convert).map(|args| args[0]).filter(is_single).unwrap_or(float))
    }

    /// If a value is 0 where an integer of up to 16 bits is zero, and else 1: that integer.
    pub fn counted_integer(&self, value: Value) -> Option<Value> {
        let tested = *self[value].args.first()?;
        let Node { ty, bounds: (low, high), .. } = self[tested];
        let is = |limits: [u64; 2], chosen: [u64; 2]| self.operands_of(value, &Op::Within { limits, chosen }).is_some();
        let is_count = is([0; 2], [0, 1]) || (low == 0 && is([1, high as u64], [1, 0]));
        (is_count && ty.size() <= 2 && !ty.is_float()).then_some(tested)
    }

    /// Whether it compares two values, of which neither is a constant.
    pub fn is_test(&self, value: Value) -> bool {
        matches!(self[value].op, Op::Lanewise(Lanewise::Of(Func::Less | Func::LessEqual | Func::Equal)))
    }
}
