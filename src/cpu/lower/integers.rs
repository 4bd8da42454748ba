//! Arithmetic on integers, which works out their bounds, and leaves out whatever those make needless.

use super::{
    choices::TRUE,
    dag::{Bounds, Dag, Op, Value, bounds_of, holds, hull, narrowest, storage},
};
use crate::{
    base::dtype::Ty,
    cpu::kernels::{chain::Link, lanewise::Lanewise},
    graph::Func,
};

/// The dividends of a [`Link::Quotient`].
const SMALL_DIVIDENDS: i128 = 1 << 21;
/// A longer sum would not fit a narrower type anyway.
const MAX_RESCALED_NODES: usize = 400;

impl Dag {
    /// A node of integers, in as few bytes as its bounds allow.
    fn bounded(&mut self, op: Op, args: &[Value], bounds: Bounds) -> Value {
        if bounds.0 == bounds.1 {
            self.integer(bounds.0)
        } else {
            self.push_within(op, args, narrowest(bounds), bounds)
        }
    }

    /// An integer in as few bytes as its bounds allow.
    pub fn narrowed(&mut self, value: Value) -> Value {
        self.stored(value, narrowest(self[value].bounds))
    }

    /// Two values in one type.
    pub fn alike(&mut self, values: [Value; 2]) -> [Value; 2] {
        let [a, b] = values.map(|value| &self[value]);
        let ty = if a.ty.is_float() { a.ty } else { narrowest(hull(a.bounds, b.bounds)) };
        values.map(|value| self.stored(value, ty))
    }

    /// The number that a type has for an integer's low bits.
    pub fn wrap(&mut self, value: Value, ty: Ty) -> Value {
        match self.known(value) {
            _ if holds(bounds_of(storage(ty)), self[value].bounds) => value,
            Some(number) => self.scalar(ty, number as u64 & ty.all_bits()),
            // The low bytes of a sum need no more than those of its terms.
            None if self[value].op == Op::Link(Link::Add) && ty.size() < self[value].ty.size() => {
                let sum = self.push(Op::Link(Link::Add), &self[value].args.clone(), ty);
                self.moved(sum, value.up, value.right)
            }
            None => self.push(Op::Convert, &[value], storage(ty)),
        }
    }

    /// A sum, a difference or a product, which wraps in a type.
    pub fn wrapping(&mut self, link: Link, a: Value, b: Value, ty: Ty) -> Value {
        let ((a0, a1), (b0, b1)) = (self[a].bounds, self[b].bounds);
        let bounds = match link {
            Link::Add => (a0 + b0, a1 + b1),
            Link::Subtract => (a0 - b1, a1 - b0),
            _ => [a0 * b1, a1 * b0, a1 * b1].into_iter().fold((a0 * b0, a0 * b0), |all, own| hull(all, (own, own))),
        };
        let neutral = Some(i128::from(link == Link::Multiply));
        match [a, b].map(|value| self.known(value)) {
            _ if bounds.0 == bounds.1 => self.scalar(ty, bounds.0 as u64 & ty.all_bits()),
            [_, known] if known == neutral => self.wrap(a, ty),
            [known, _] if known == neutral && link != Link::Subtract => self.wrap(b, ty),
            _ if holds(bounds_of(storage(ty)), bounds) => self.bounded(Op::Link(link), &[a, b], bounds),
            _ => self.push(Op::Link(link), &[a, b], storage(ty)),
        }
    }

    pub fn sum(&mut self, a: Value, b: Value) -> Value {
        self.wrapping(Link::Add, a, b, Ty::I64)
    }

    /// A sum that is known to lie within some bounds.
    pub fn sum_within(&mut self, a: Value, b: Value, bounds: Bounds) -> Value {
        if self.known(b) == Some(0) { a } else { self.bounded(Op::Link(Link::Add), &[b, a], bounds) }
    }

    pub fn times(&mut self, a: Value, factor: i128) -> Value {
        let factor = self.integer(factor);
        self.wrapping(Link::Multiply, a, factor, Ty::I64)
    }

    /// A sum or a difference, clamped to a type.
    pub fn saturating(&mut self, func: Func, a: Value, b: Value, ty: Ty) -> Value {
        if let Some(negative @ ..0) = self.known(b).filter(|_| ty.is_unsigned()) {
            let b = self.integer(-negative);
            return self.saturating(if func == Func::Add { Func::Subtract } else { Func::Add }, a, b, ty);
        }
        if ty.size() <= 2 && holds(bounds_of(ty), hull(self[a].bounds, self[b].bounds)) {
            let args = [a, b].map(|value| self.stored(value, ty));
            return self.push(Op::Lanewise(Lanewise::Of(func)), &args, ty);
        }
        let exact = self.wrapping(if func == Func::Add { Link::Add } else { Link::Subtract }, a, b, Ty::I64);
        self.clamp(exact, bounds_of(ty))
    }

    pub fn distance(&mut self, a: Value, b: Value) -> Value {
        let (low, high) = hull(self[a].bounds, self[b].bounds);
        let (ty, args) = (narrowest((low, high)), self.alike([a, b]));
        if ty.size() <= 2 {
            return self.push_within(Op::Lanewise(Lanewise::Of(Func::AbsDiff)), &args, ty.bits(), (0, high - low));
        }
        let [greater, lesser] = [Func::Max, Func::Min].map(|func| self.extreme(func, a, b));
        self.bounded(Op::Link(Link::Subtract), &[greater, lesser], (0, (high - low).min(i64::MAX.into())))
    }

    pub fn clamp(&mut self, value: Value, limits: Bounds) -> Value {
        let (own, size) = (self[value].bounds, self[value].ty.size());
        let bounds = (own.0.clamp(limits.0, limits.1), own.1.clamp(limits.0, limits.1));
        let [low, high] = [bounds.0, bounds.1].map(|end| self.integer(end));
        if holds(limits, own) {
            value
        } else if size > 1 && own.1 < 1 << (8 * size - 1) {
            self.bounded(Op::Link(Link::Clamp), &[value, low, high], bounds)
        } else {
            let value = self.pick_extreme(Func::Max, value, low);
            self.pick_extreme(Func::Min, value, high)
        }
    }

    /// [`Func::Min`] or [`Func::Max`] of integers.
    pub fn extreme(&mut self, func: Func, a: Value, b: Value) -> Value {
        match self.known(b) {
            Some(limit) if func == Func::Min => self.clamp(a, (i128::MIN, limit)),
            Some(limit) => self.clamp(a, (limit, i128::MAX)),
            None => self.pick_extreme(func, a, b),
        }
    }

    fn pick_extreme(&mut self, func: Func, a: Value, b: Value) -> Value {
        let ((a0, a1), (b0, b1)) = (self[a].bounds, self[b].bounds);
        if a1 <= b0 || b1 <= a0 {
            return if (a1 <= b0) == (func == Func::Min) { a } else { b };
        }
        let bounds = if func == Func::Min { (a0.min(b0), a1.min(b1)) } else { (a0.max(b0), a1.max(b1)) };
        let args = self.alike([a, b]);
        self.push_within(Op::Lanewise(Lanewise::Of(func)), &args, self[args[0]].ty, bounds)
    }

    /// [`Func::And`], [`Func::Or`] or [`Func::Xor`] of integers.
    pub fn bitwise(&mut self, func: Func, a: Value, b: Value) -> Value {
        let all = hull(self[a].bounds, self[b].bounds);
        match (func, self.known(a), self.known(b)) {
            (Func::And, Some(a), Some(b)) => self.integer(a & b),
            (Func::Or, Some(a), Some(b)) => self.integer(a | b),
            (_, Some(a), Some(b)) => self.integer(a ^ b),
            (_, Some(_), None) => self.bitwise(func, b, a),
            (_, _, Some(_)) if matches!(self[a].op, Op::Within { .. }) => {
                self.with_other_choices(a, |dag, own| dag.bitwise(func, own, b))
            }
            (Func::And, _, Some(mask))
                if self[a].ty.size() > 1 || matches!(self[a].op, Op::Link(_)) || mask == TRUE || self.is_test(a) =>
            {
                self.masked(a, mask)
            }
            (Func::Or | Func::Xor, _, Some(0)) => a,
            _ => {
                let (args, ty) = (self.alike([a, b]), narrowest(all));
                let bounds =
                    if all.0 < 0 { bounds_of(ty) } else { (0, (1 << (i128::BITS - all.1.leading_zeros())) - 1) };
                self.push_within(Op::Lanewise(Lanewise::Of(func)), &args, ty, bounds)
            }
        }
    }

    /// The bits of an integer that a constant has too.
    pub fn masked(&mut self, value: Value, mask: i128) -> Value {
        let (own, constant) = (self[value].bounds, self.integer(mask));
        let bounds = match mask {
            0xFF => return self.wrap(value, Ty::U8),
            0xFFFF => return self.wrap(value, Ty::U16),
            _ if self.is_test(value) => {
                let [kept, zero] = [mask & TRUE, 0].map(|number| self.integer(number));
                return self.select(value, kept, zero);
            }
            0.. => (0, mask),
            _ if own.0 >= 0 => (0, own.1),
            _ => bounds_of(narrowest(hull(own, (mask, mask)))),
        };
        self.bounded(Op::Link(Link::And), &[value, constant], bounds)
    }

    /// The powers of two that all terms of a sum have are taken out of their weights, if it then fits a narrower type.
    pub fn shift_right(&mut self, value: Value, bits: u32) -> Value {
        if let Some(luma) = self.luma(value, bits) {
            return luma;
        }
        let zeros = self.low_zeros(value, &mut MAX_RESCALED_NODES.clone()).min(bits);
        let (low, high) = self[value].bounds;
        let zeros = if narrowest((low >> zeros, high >> zeros)).size() < self[value].ty.size() { zeros } else { 0 };
        let (value, bits) = (self.without_zeros(value, zeros), bits - zeros);
        // Beyond a type's bits only its sign is left, but vectors would wrap the count.
        let count = bits.min(8 * self[value].ty.size() as u32 - 1);
        let ((low, high), count) = (self[value].bounds, self.integer(count.into()));
        let link = if low < 0 { Link::ShiftRightSigned } else { Link::ShiftRight };
        if bits == 0 { value } else { self.bounded(Op::Link(link), &[value, count], (low >> bits, high >> bits)) }
    }

    /// Some low bits of an integer that are always zero, as far as a search of so many nodes can tell.
    fn low_zeros(&self, value: Value, nodes: &mut usize) -> u32 {
        let (node, is_open) = (&self[value], *nodes > 0 && self[value].bounds != bounds_of(self[value].ty));
        *nodes = nodes.saturating_sub(1);
        let mut zeros = node.args.iter().map(|&arg| self.low_zeros(arg, nodes));
        match node.op {
            Op::Constant(_) => node.bounds.0.trailing_zeros(),
            Op::Link(Link::Add | Link::Subtract) if is_open => zeros.min().unwrap_or(0),
            Op::Link(Link::Multiply) if is_open => zeros.by_ref().sum(),
            _ => 0,
        }
    }

    /// An integer without so many of its [low zeros](Self::low_zeros).
    fn without_zeros(&mut self, value: Value, zeros: u32) -> Value {
        let (link, [a, b]) = match (&self[value].op, &self[value].args[..]) {
            _ if zeros == 0 => return value,
            (&Op::Link(link), &[a, b]) => (link, [a, b].map(|arg| self.moved(arg, value.up, value.right))),
            _ => return self.integer(self[value].bounds.0 >> zeros),
        };
        let of_a =
            if link == Link::Multiply { self.low_zeros(a, &mut MAX_RESCALED_NODES.clone()).min(zeros) } else { zeros };
        let of_b = if link == Link::Multiply { zeros - of_a } else { zeros };
        let [a, b] = [(a, of_a), (b, of_b)].map(|(own, zeros)| self.without_zeros(own, zeros));
        self.wrapping(link, a, b, Ty::I64)
    }

    /// [`Func::ShiftLeft`] or [`Func::ShiftRight`] in a type of 32 or 64 bits.
    pub fn shift(&mut self, func: Func, value: Value, count: Value, ty: Ty) -> Value {
        match self.known(count) {
            Some(bits @ 0..63) if func == Func::ShiftLeft => {
                let factor = self.integer(1 << bits);
                let factor = self.wrap(factor, ty);
                self.wrapping(Link::Multiply, value, factor, ty)
            }
            Some(bits @ 0..64) if func == Func::ShiftRight => self.shift_right(value, bits as u32),
            _ => {
                let args = [value, count].map(|own| self.stored(own, storage(ty)));
                self.push(Op::Lanewise(Lanewise::Of(func)), &args, storage(ty))
            }
        }
    }

    /// [`Func::Quotient`] of words that are not negative.
    pub fn quotient(&mut self, a: Value, b: Value) -> Value {
        let ((_, most), (least, greatest)) = (self[a].bounds, self[b].bounds);
        let most = most.max(0);
        if let Some(power) = self.known(b).filter(|divisor| divisor.count_ones() == 1) {
            return self.shift_right(a, power.ilog2());
        }
        if let Some(quotient) = self.known(b).and_then(|divisor| self.quotient_of_half(a, divisor)) {
            return quotient;
        }
        let bounds = (0, most / least.max(1));
        if most < SMALL_DIVIDENDS && greatest <= i32::MAX.into() {
            let args = [a, b].map(|value| if self[value].ty.size() > 4 { self.stored(value, Ty::I32) } else { value });
            return self.bounded(Op::Link(Link::Quotient), &args, bounds);
        }
        let args = [a, b].map(|value| self.stored(value, Ty::U32));
        self.push_within(Op::Lanewise(Lanewise::Of(Func::Quotient)), &args, Ty::U32, bounds)
    }

    /// The quotient of an integer of up to 16 bits, as a product with a reciprocal of as many, if one is precise enough.
    fn quotient_of_half(&mut self, a: Value, divisor: i128) -> Option<Value> {
        let ((least, most), bits) = (self[a].bounds, divisor.checked_ilog2()?);
        let whole = 1i128 << (u16::BITS + bits.min(u16::BITS));
        let factor = (whole + divisor - 1) / divisor;
        let is_exact = (factor * divisor - whole) * most < whole;
        (is_exact && bits < u16::BITS && holds(bounds_of(Ty::U16), (least, most.max(factor)))).then(|| {
            let (args, bounds) =
                ([a, self.integer(factor)].map(|own| self.stored(own, Ty::U16)), (0, (most * factor) >> u16::BITS));
            let high = self.push_within(Op::Link(Link::HighProduct), &args, Ty::U16, bounds);
            self.shift_right(high, bits)
        })
    }

    /// A product of two bytes as a byte, with no floats, if it has no scale or that of 1/255. Such a product is exact in f32, or
    /// else lies 1/510 or more from a tie, which is far more than its error.
    pub fn product_of_bytes(&mut self, product: Value) -> Option<Value> {
        let factors =
            |value: Value| self.operands_of(value, &Op::Link(Link::Multiply)).filter(|_| self[value].ty == Ty::F32);
        let byte = |value: Value| {
            self.operands_of(value, &Op::Convert).map(|args| args[0]).filter(|&own| self[own].ty == Ty::U8)
        };
        let &[first, b] = factors(product)? else { return None };
        let (a, is_scaled) = match factors(first) {
            Some(&[a, scale]) if self[scale].op == Op::Constant(Ty::F32.encode(1.0 / 255.0)) => (a, true),
            _ => (first, false),
        };
        let args = [byte(a)?, byte(b)?];
        Some(self.push(Op::Lanewise(Lanewise::ProductOfBytes { is_scaled }), &args, Ty::U8))
    }
}
