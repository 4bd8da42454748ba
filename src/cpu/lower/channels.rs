//! Takes the channels of pixels apart and puts them together, and leaves out both wherever it can.

use foldhash::HashMap;
use smallvec::smallvec;

use super::dag::{Dag, Node, Op, Value};
use crate::{
    base::dtype::Ty,
    cpu::{
        kernels::shuffles::MAX_PICKED,
        walk::{LANES, Offsets},
    },
};

/// The most nodes that are worth computing for the elements between those that are wanted.
const FEW_STEPS: usize = 12;

impl Dag {
    /// One of the channels whose elements a value has side by side.
    pub fn pick(&mut self, value: Value, channel: usize, channels: usize) -> Value {
        let Node { ty, width: Some(width), .. } = self[value] else { return value };
        if ty.size() == 1 && channels > MAX_PICKED && channels.is_multiple_of(2) && value.right == 0 {
            let pairs = self.reinterpreted(value, Ty::U16, width / 2);
            let pair = self.pick(pairs, channel / 2, channels / 2);
            return self.byte_of_pair(pair, channel % 2, ty);
        }
        self.picked(value, smallvec![channel as i64], channels)
    }

    /// Each element so many times in a row.
    pub fn repeated(&mut self, value: Value, times: usize) -> Value {
        self.picked(value, smallvec![0; times], 1)
    }

    /// Some of every so many elements.
    fn picked(&mut self, value: Value, channels: Offsets, every: usize) -> Value {
        let Node { ty, bounds, width: Some(width), .. } = self[value] else { return value };
        if channels.iter().copied().eq(0..every as i64) {
            return value;
        }
        let width = Some(width / every * channels.len());
        self.add_node(Node { bounds, width, ..self.node(Op::Pick(channels, every), &[value], ty) })
    }

    /// One byte of each u16, as a type. Picking pairs first, which two channels share, takes far fewer shuffles.
    pub fn byte_of_pair(&mut self, pairs: Value, byte: usize, ty: Ty) -> Value {
        let bytes = self.reinterpreted(pairs, ty, 2 * self[pairs].width.unwrap_or(1));
        self.pick(bytes, byte, 2)
    }

    fn reinterpreted(&mut self, value: Value, ty: Ty, width: usize) -> Value {
        self.add_node(Node { width: Some(width), ..self.node(Op::Bitcast, &[value], ty) })
    }

    /// Some channels of one type, side by side.
    pub fn weave(&mut self, channels: &[Value]) -> Value {
        if let &[only] = channels {
            return only;
        }
        if let Some(pairs) = channels.try_into().ok().and_then(|six| self.pixel_pairs(six)) {
            return pairs;
        }
        if let Some(pixels) = self.packed(channels, &mut HashMap::default()) {
            return pixels;
        }
        // Three are much quicker to weave than six.
        let parts = match *channels {
            [a, b, c, d, e, f] => [[a, d], [b, e], [c, f]].map(|pair| self.weave(&pair)).into(),
            _ => channels.to_vec(),
        };
        self.add_node(Node { width: Some(channels.len()), ..self.node(Op::Weave, &parts, self[channels[0]].ty) })
    }

    /// The same with no weaving, if the channels all come of packed pixels by the same steps. It remembers what it has found.
    fn packed(&mut self, channels: &[Value], known: &mut HashMap<Vec<Value>, Value>) -> Option<Value> {
        let first = self[channels[0]].clone();
        if let Some(&pixels) = known.get(channels) {
            return Some(pixels);
        }
        if first.width.is_none() {
            return channels.iter().all(|&own| own == channels[0]).then_some(channels[0]);
        }
        let is_like =
            |&own: &Value| own == Value::of(own.node) && (self[own].ty, self[own].width) == (first.ty, Some(1));
        if !channels.iter().all(is_like) {
            return None;
        }
        let pixels = match first.op {
            Op::Load(..) => self.whole_load(channels)?,
            Op::Pick(_, every) => {
                let channel = |&own: &Value| match &self[own].op {
                    Op::Pick(channel, of) if (*of, &self[own].args) == (every, &first.args) => Some(channel[0]),
                    _ => None,
                };
                self.picked(first.args[0], channels.iter().map(channel).collect::<Option<_>>()?, every)
            }
            _ if first.op.is_of_each_element() => {
                channels
                    .iter()
                    .all(|&own| (&self[own].op, self[own].bounds) == (&first.op, first.bounds))
                    .then_some(())?;
                let mut arg = |number: usize| {
                    let own: Vec<_> = channels.iter().map(|&own| self[own].args[number]).collect();
                    self.packed(&own, known)
                };
                let args = (0..first.args.len()).map(&mut arg).collect::<Option<_>>()?;
                self.add_node(Node { args, width: Some(channels.len()), ..first })
            }
            _ => return None,
        };
        known.insert(channels.to_vec(), pixels);
        Some(pixels)
    }

    /// The same value, with one shuffle at the end in place of one for each load. That is quicker for a few steps on several
    /// loads that all skip alike, and no more than they take, as those of a halved image do.
    pub fn shuffled_last(&mut self, value: Value) -> Option<Value> {
        let (mut nodes, mut loads, mut next) = (vec![value], Vec::new(), 0);
        while let Some(&own) = nodes.get(next).filter(|_| next < FEW_STEPS) {
            match &self[own].op {
                _ if own != Value::of(own.node) || self[own].width != self[value].width => return None,
                Op::Load(_, access, offsets) => {
                    let channels: Offsets = offsets.iter().map(|offset| offset - offsets[0]).collect();
                    loads.push((channels, access.strides[LANES] / self[own].ty.size() as i64));
                }
                op if op.is_of_each_element() => {
                    let args: Vec<_> = self[own]
                        .args
                        .iter()
                        .filter(|&&arg| self[arg].width.is_some() && !nodes.contains(&arg))
                        .collect();
                    nodes.extend(args);
                }
                _ => return None,
            }
            next += 1;
        }
        let (channels, every) = loads.first()?.clone();
        let skips_few = (channels.len() as i64 + 1..=2 * channels.len() as i64).contains(&every)
            && channels.iter().all(|own| (0..every).contains(own));
        if next < nodes.len() || loads.len() < 2 || loads.iter().any(|own| *own != loads[0]) || !skips_few {
            return None;
        }
        nodes.sort_by_key(|own| own.node);
        let mut whole = HashMap::<Value, Value>::default();
        for own in nodes {
            let mut node = Node { width: Some(every as usize), ..self[own].clone() };
            node.args.iter_mut().for_each(|arg| *arg = whole.get(arg).copied().unwrap_or(*arg));
            if let Op::Load(_, access, offsets) = &mut node.op {
                (*access, *offsets) = (access.advanced(offsets[0] * node.ty.size() as i64), (0..every).collect());
            }
            whole.insert(own, self.add_node(node));
        }
        Some(self.picked(whole[&value], channels, every as usize))
    }

    /// One load for some values, if they are just those of channels of the same pixel.
    pub fn whole_load(&mut self, channels: &[Value]) -> Option<Value> {
        let first = self[channels[0]].clone();
        let (Op::Load(memory, access, _), Some(1)) = (&first.op, first.width) else { return None };
        let offset = |&own: &Value| match &self[own].op {
            Op::Load(own_memory, own_access, offsets)
                if (own_memory, own_access, offsets.len()) == (memory, access, 1) =>
            {
                (self[own].ty == first.ty && own == Value::of(own.node)).then_some(offsets[0])
            }
            _ => None,
        };
        let load = Op::Load(memory.clone(), *access, channels.iter().map(offset).collect::<Option<_>>()?);
        Some(self.add_node(Node { op: load, width: Some(channels.len()), ..first.clone() }))
    }
}
