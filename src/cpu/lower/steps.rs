//! Gives each [`Func`] its nodes.

#![deny(clippy::wildcard_enum_match_arm)]

use smallvec::SmallVec;

use super::dag::{Dag, Node, Op, Rate, Value, bounds_of, hull, narrowest, storage};
use crate::{
    base::dtype::Ty,
    cpu::kernels::{chain::Link, lanewise::Lanewise},
    fuse::Table,
    graph::{Func, Program, Step, TableFunc, sampler::Routine},
};

impl Dag {
    /// The value of each step of a program. `special` may give that of any, from those so far, and has to for inputs.
    pub fn program(
        &mut self,
        program: &Program,
        mut special: impl FnMut(&mut Self, &Step, &[Value]) -> Option<Value>,
    ) -> Vec<Value> {
        let mut values = Vec::with_capacity(program.steps.len());
        for step in &program.steps {
            let value = special(self, step, &values).unwrap_or_else(|| self.step(program, step, &values));
            values.push(value);
        }
        values
    }

    /// The results of a routine, whose look-ups read a table.
    pub fn routine(&mut self, routine: &Routine, inputs: &[Value], table: Option<Table>) -> Vec<Value> {
        let values = self.program(&routine.program, |dag, step, values| {
            if let Func::Input(number) = step.func {
                return Some(inputs[usize::from(number)]);
            }
            let Func::Lookup(func, _) = step.func else { return None };
            Some(dag.look_up(func, table?, values[usize::from(step.args()[0])]))
        });
        routine.results.iter().map(|&result| values[usize::from(result)]).collect()
    }

    fn step(&mut self, program: &Program, step: &Step, values: &[Value]) -> Value {
        let args: SmallVec<[_; 4]> = step.args().iter().map(|&arg| values[usize::from(arg)]).collect();
        let (func, ty, type_of) = (step.func, step.ty, |number: usize| program.ty(step.args()[number]));
        // A step on bits sees no sign in an operand that is narrower than itself.
        let bits = |dag: &mut Self, number: usize| match type_of(number) {
            own if own.size() < ty.size() => dag.wrap(args[number], own.bits()),
            _ => args[number],
        };
        let lanewise = Op::Lanewise(Lanewise::Of(func));
        match func {
            Func::Const(number) => self.scalar(ty, program.constants[usize::from(number)]),
            Func::Literal(number) => self.integer(number.into()),
            Func::Cast if step.is_tame && !ty.is_float() && !type_of(0).is_float() => self.wrap(args[0], ty),
            Func::Cast => self.cast(args[0], ty),
            Func::Bitcast => self.bitcast(args[0], ty),
            Func::Add if ty.is_float() => self.on_floats(Op::Link(Link::Add), &args),
            Func::Subtract if ty.is_float() => self.on_floats(Op::Link(Link::Subtract), &args),
            Func::Multiply => self.on_floats(Op::Link(Link::Multiply), &args),
            Func::Divide => self.on_floats(Op::Link(Link::Divide), &args),
            Func::DivideSmall => self.on_floats(Op::Link(Link::DivideSmall), &args),
            Func::Fma => self.on_floats(Op::Link(Link::Fma), &args),
            Func::Sqrt | Func::Fmod | Func::Round(_) => self.on_floats(lanewise, &args),
            Func::Quantise => {
                let product = self.on_floats(Op::Link(Link::Multiply), &args);
                self.cast(product, ty)
            }
            Func::Add | Func::Subtract => self.saturating(func, args[0], args[1], ty),
            Func::AbsDiff => {
                let distance = self.distance(args[0], args[1]);
                self.clamp(distance, bounds_of(ty))
            }
            Func::Min | Func::Max if ty == Ty::F16 => {
                let [lesser, greater] = if func == Func::Min { [args[0], args[1]] } else { [args[1], args[0]] };
                let is_first = self.compare(Func::Less, lesser, greater);
                self.select(is_first, args[0], args[1])
            }
            Func::Min | Func::Max if ty.is_float() => self.push(lanewise, &args, ty),
            Func::Min | Func::Max => self.extreme(func, args[0], args[1]),
            Func::Less | Func::LessEqual | Func::Equal => self.compare(func, args[0], args[1]),
            Func::Select | Func::Blend => {
                self.quotient_or_zero(program, step, values).unwrap_or_else(|| self.select(args[0], args[1], args[2]))
            }
            Func::And
                if ty.is_float()
                    && matches!(self[args[0]].op, Op::Link(_))
                    && self[args[1]].op == Op::Constant(ty.all_bits() >> 1) =>
            {
                self.push(Op::Link(Link::Magnitude), &args[..1], ty)
            }
            Func::And | Func::Or | Func::Xor if ty.is_float() => self.push(lanewise, &args, ty),
            Func::And | Func::Or | Func::Xor => {
                let [a, b] = [0, 1].map(|number| bits(self, number)).map(|value| self.bitcast(value, ty));
                self.bitwise(func, a, b)
            }
            Func::WrappingAdd | Func::WrappingSubtract | Func::WrappingMultiply | Func::MultiplyAdd => {
                let [a, b] = [0, 1].map(|number| bits(self, number));
                let links = [(Func::WrappingAdd, Link::Add), (Func::WrappingSubtract, Link::Subtract)];
                let link = links.into_iter().find(|&(own, _)| own == func).map_or(Link::Multiply, |(_, link)| link);
                let first = self.wrapping(link, a, b, ty);
                let total = (func == Func::MultiplyAdd).then(|| bits(self, 2));
                total.map_or(first, |total| self.wrapping(Link::Add, total, first, ty))
            }
            Func::ShiftLeft | Func::ShiftRight => self.shift(func, args[0], args[1], ty),
            Func::Quotient => {
                let quotient = self.quotient(args[0], args[1]);
                self.wrap(quotient, ty)
            }
            Func::Field => {
                let word = self.bitcast(args[0], type_of(0).bits());
                let shifted = self.shift(Func::ShiftRight, word, args[1], Ty::U32);
                self.bitwise(Func::And, shifted, args[2])
            }
            Func::CountOnes => {
                let own = self.bitcast(args[0], type_of(0).bits());
                let own = self.narrowed(own);
                self.push_within(lanewise, &[own], Ty::U8, (0, 64))
            }
            Func::WithHighWord => {
                let (low, high) = (self.wrap(args[0], Ty::U32), self.wrap(args[1], Ty::I32));
                let high = self.times(high, 1 << 32);
                self.sum(low, high)
            }
            Func::Part(number) | Func::Byte(number) => {
                let shifted =
                    self.shift_right(args[0], u32::from(number) * if func == Func::Part(number) { 32 } else { 8 });
                self.wrap(shifted, ty)
            }
            Func::OrderKey | Func::ClampUnit { .. } | Func::SrgbCurve | Func::UlpError { .. } => {
                let args: Vec<_> = (0..args.len()).map(|number| self.stored(args[number], type_of(number))).collect();
                self.push(lanewise, &args, ty)
            }
            Func::PackHalf { .. } => {
                let half = self.push(lanewise, &args, Ty::F16);
                self.bitcast(half, ty)
            }
            Func::UnpackHalf => {
                let half = self.bitcast(args[0], Ty::F16);
                self.push(lanewise, &[half], ty)
            }
            // These only help a GPU. A word stays its first byte, from which a dot product finds the others.
            Func::NotNegative | Func::Screened | Func::Either | Func::Word => args[0],
            Func::Up => self.moved(args[0], 1, 0),
            Func::Dot => (0..4).fold(args[2], |total, byte| {
                let weight = self.known(args[1]).expect("weights are constants") >> (8 * byte) & 0xFF;
                let product = self.times(self.moved(args[0], 0, byte), weight);
                self.wrapping(Link::Add, total, product, ty)
            }),
            // Other steps look through these to their operands.
            Func::Sample(_) | Func::Bundle | Func::Channels => args[0],
            Func::Input(_)
            | Func::Right(_)
            | Func::ColumnSum
            | Func::Lookup(..)
            | Func::Tabulated
            | Func::Custom(_)
            | Func::Total => unreachable!("{func:?} is special"),
        }
    }

    /// A selection as one link, if it only gives zero where a small quotient's divisor was zero, and replaced.
    fn quotient_or_zero(&mut self, program: &Program, select: &Step, values: &[Value]) -> Option<Value> {
        let args = |number: u8, func: Func| {
            Some(&program.steps[usize::from(number)]).filter(|own| own.func == func).map(Step::args)
        };
        let &[integer, quotient, other] = select.args() else { return None };
        let &[dividend, divisor] = args(quotient, Func::DivideSmall)? else { return None };
        let is_guarded = args(args(divisor, Func::Cast)?[0], Func::Select)?[..2] == [integer; 2];
        (is_guarded && self.known(values[usize::from(other)]) == Some(0)).then(|| {
            let divisor = self.cast(values[usize::from(integer)], select.ty);
            self.on_floats(Op::Link(Link::DivideSmall), &[values[usize::from(dividend)], divisor])
        })
    }

    /// A half as an f32, and anything else as it is.
    fn widened(&mut self, value: Value) -> Value {
        if self[value].ty == Ty::F16 {
            self.push(Op::Lanewise(Lanewise::Of(Func::UnpackHalf)), &[value], Ty::F32)
        } else {
            value
        }
    }

    fn compare(&mut self, func: Func, a: Value, b: Value) -> Value {
        let [a, b] = [a, b].map(|value| self.widened(value));
        self.test(func, a, b)
    }

    /// Halves are worked in f32.
    fn on_floats(&mut self, op: Op, args: &[Value]) -> Value {
        let (ty, args) = (self[args[0]].ty, args.iter().map(|&arg| self.widened(arg)).collect::<SmallVec<[_; 3]>>());
        let result = self.push(op, &args, self[args[0]].ty);
        if ty == Ty::F16 { self.cast(result, ty) } else { result }
    }

    /// [`Func::Cast`].
    pub fn cast(&mut self, value: Value, ty: Ty) -> Value {
        if let Some(product) = (ty == Ty::U8).then(|| self.product_of_bytes(value)).flatten() {
            return product;
        }
        let value = self.widened(value);
        let Node { op, args, ty: from, .. } = self[value].clone();
        let op_is_constant = matches!(op, Op::Constant(_));
        match ty {
            _ if !from.is_float() && !ty.is_float() => self.clamp(value, bounds_of(ty)),
            // The conversion can then end the chain that gives the float.
            _ if op == Op::Lanewise(Lanewise::Of(Func::Select))
                && ty.size() < from.size()
                && args[1..].iter().any(|&own| self.known(own).is_some()) =>
            {
                let [a, b] = [args[1], args[2]].map(|own| self.cast(own, ty));
                let chosen = self.select(args[0], a, b);
                self.moved(chosen, value.up, value.right)
            }
            // So can a sum of two narrow integers, which is exact in f32.
            Ty::F32
                if matches!(op, Op::Link(Link::Add | Link::Subtract))
                    && args.iter().all(|&own| self[own].ty.size() <= 2 && !matches!(self[own].op, Op::Link(_))) =>
            {
                let terms = [args[0], args[1]].map(|own| self.cast(own, ty));
                let sum = self.push(op, &terms, ty);
                self.moved(sum, value.up, value.right)
            }
            Ty::F16 => {
                let single = self.cast(value, Ty::F32);
                self.push(Op::Lanewise(Lanewise::Of(Func::PackHalf { toward_zero: false })), &[single], ty)
            }
            Ty::F32 if from == Ty::I64 => {
                let double = self.cast(value, Ty::F64);
                self.cast(double, ty)
            }
            Ty::F32 | Ty::F64 if !from.is_float() && op_is_constant => {
                self.constant(ty, ty.encode(self[value].bounds.0 as f64))
            }
            Ty::I64 => {
                let double = self.cast(value, Ty::F64);
                self.push(Op::Lanewise(Lanewise::NearestI64), &[double], ty)
            }
            Ty::I24 => {
                let word = self.cast(value, Ty::I32);
                self.clamp(word, bounds_of(ty))
            }
            // A link's NaN is the canonical one already.
            _ if from == ty && matches!(op, Op::Link(_) | Op::Convert) => value,
            Ty::U8 | Ty::I8 | Ty::U16 | Ty::I16 | Ty::U32 | Ty::I32 | Ty::F32 | Ty::F64 => {
                self.push(Op::Convert, &[value], ty)
            }
        }
    }

    /// The terms of a reduction in one type, which is no half and is otherwise as narrow as can be.
    pub fn terms(&mut self, values: &[Value]) -> (Ty, Vec<Value>) {
        let values: Vec<_> = values.iter().map(|&value| self.widened(value)).collect();
        let all = values.iter().map(|&value| self[value].bounds).reduce(hull).expect("it has terms");
        let ty = Some(self[values[0]].ty).filter(|ty| ty.is_float()).unwrap_or(narrowest(all));
        (ty, values.into_iter().map(|value| self.spread(value, ty, 1)).collect())
    }

    /// The bits of a value, as a type of the size that its step has.
    pub fn bitcast(&mut self, value: Value, ty: Ty) -> Value {
        let from = self[value].ty;
        match self.known(value) {
            _ if from == ty => value,
            Some(bits) => self.scalar(ty, bits as u64 & ty.all_bits()),
            None if from.is_float() => self.push(Op::Bitcast, &[value], storage(ty)),
            None if ty.is_float() => {
                let bits = self.stored(value, ty.bits());
                self.push(Op::Bitcast, &[bits], ty)
            }
            None => self.wrap(value, ty),
        }
    }

    pub fn look_up(&mut self, func: TableFunc, table: Table, operand: Value) -> Value {
        let (memory, size) = (self.leaf(Op::Table(table.buffer), Ty::U8, Rate::Once, None), table.ty.size());
        let entry = |dag: &mut Self, position: Value| {
            let position = dag.clamp(position, (0, table.len as i128 - 1));
            dag.gather(memory, table.offset * size as i64, size, position, table.ty, 1)
        };
        if func == TableFunc::Entry {
            return entry(self, operand);
        }
        let light = self.push(Op::Lanewise(Lanewise::Of(Func::ClampUnit { signed: false })), &[operand], Ty::F32);
        let guess = self.push(Op::Lanewise(Lanewise::SrgbGuess), &[light], Ty::U8);
        let least = entry(self, guess);
        let [light, least] = [light, least].map(|own| self.bitcast(own, Ty::I32));
        let (is_too_high, one) = (self.test(Func::Less, light, least), self.integer(1));
        let excess = self.bitwise(Func::And, is_too_high, one);
        self.saturating(Func::Subtract, guess, excess, Ty::U8)
    }

    /// For each index, so many elements of a type that start `origin + index * scale` bytes into a table.
    pub fn gather(&mut self, table: Value, origin: i64, scale: usize, index: Value, ty: Ty, count: usize) -> Value {
        let index = if self[index].bounds.0 < 0 {
            self.stored(index, Ty::I64)
        } else {
            self.stored(index, self[index].ty.bits())
        };
        let node = self.node(Op::Gather { origin, scale }, &[table, index], storage(ty));
        self.add_node(Node { width: self[index].width.map(|width| width * count), ..node })
    }
}
