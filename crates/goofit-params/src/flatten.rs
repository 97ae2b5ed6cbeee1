//! Lays a tree out in visit order.

use std::collections::HashMap;
use std::ops::Range;
use std::{iter, mem, vec};

use crate::container::Entry;
use crate::{Container, Cursor, Error, MAX_DEPTH, MAX_LENGTH, Node, Variable};

impl<F> Container<F> {
    /// Lays out `root` depth first, a parent before its children, and then the [`metric`](crate#layout).
    ///
    /// `value` gives the starting value of each variable, and is called once for each.
    ///
    /// # Errors
    /// If the tree exceeds [`MAX_DEPTH`] or [`MAX_LENGTH`], or the metric has children.
    pub fn flatten(root: Node<F>, metric: Node<F>, value: impl Fn(Variable) -> f64) -> Result<Self, Error> {
        if !metric.children.0.is_empty() {
            return Err(Error::MetricHasChildren { children: metric.children.0.len() });
        }
        let mut writer = Writer { container: Self::empty(), offsets: HashMap::new(), value };
        writer.tree(root)?;
        writer.tree(metric)?;
        Ok(writer.container)
    }

    fn empty() -> Self {
        Self {
            functions: Vec::new(),
            parameters: Vec::new(),
            constants: Vec::new(),
            observables: Vec::new(),
            normalisations: Vec::new(),
            shared: Vec::new(),
            skips: Vec::new(),
            entries: Vec::new(),
            children: Vec::new(),
            variables: Vec::new(),
            slots: HashMap::new(),
        }
    }
}

struct Writer<F, V> {
    container: Container<F>,
    /// Where each shared block, known by its bits, starts in the pool.
    offsets: HashMap<Vec<u64>, usize>,
    value: V,
}

/// A node that is written, though some of its children may not be.
struct Open<F> {
    function: usize,
    /// The children still to write, each with its index in `Container::children`.
    children: iter::Zip<Range<usize>, vec::IntoIter<Node<F>>>,
}

impl<F, V: Fn(Variable) -> f64> Writer<F, V> {
    fn tree(&mut self, root: Node<F>) -> Result<(), Error> {
        let mut path = vec![self.node(root)?];
        while let Some(parent) = path.last_mut() {
            let Some((index, child)) = parent.children.next() else {
                self.container.skips[parent.function] = self.container.end();
                path.pop();
                continue;
            };
            if path.len() == MAX_DEPTH {
                return Err(Error::TooDeep);
            }
            self.container.children[index] = self.container.end();
            path.push(self.node(child)?);
        }
        Ok(())
    }

    fn node(&mut self, mut node: Node<F>) -> Result<Open<F>, Error> {
        let start = self.container.end();
        self.parameters(&node.parameters)?;
        let mut shared = None;
        if let Some(block) = &node.shared {
            let offset = self.share(block)?;
            node.constants.insert(0, offset as f64);
            shared = Some(offset..offset + block.len());
        }
        let out = &mut self.container;
        push_block("constants", &mut out.constants, node.constants.into_iter())?;
        push_block("observables", &mut out.observables, node.observables.into_iter().map(f64::from))?;
        push_block("normalisations", &mut out.normalisations, iter::repeat_n(1.0, node.normalisations))?;

        let children = mem::take(&mut node.children.0);
        let indices = out.children.len()..out.children.len() + children.len();
        out.children.resize(indices.end, Cursor::default());
        out.skips.push(Cursor::default());
        out.entries.push(Entry { start, shared, children: indices.clone() });
        out.functions.push(node.function);
        Ok(Open { function: start.function as usize, children: indices.zip(children) })
    }

    fn parameters(&mut self, variables: &[Variable]) -> Result<(), Error> {
        let out = &mut self.container;
        let first = out.parameters.len() + 1;
        push_block("parameters", &mut out.parameters, iter::repeat_n(0.0, variables.len()))?;
        out.variables.push(Variable(0));
        out.variables.extend(variables);
        for (slot, &variable) in (first..).zip(variables) {
            let slots = out.slots.entry(variable).or_default();
            out.parameters[slot] = match slots.first() {
                Some(&earlier) => out.parameters[earlier as usize],
                None => (self.value)(variable),
            };
            slots.push(slot as u32);
        }
        Ok(())
    }

    /// Returns the offset of `block` in the pool, adding it if it is new.
    fn share(&mut self, block: &[f64]) -> Result<usize, Error> {
        let bits: &[u64] = bytemuck::cast_slice(block);
        if let Some(&offset) = self.offsets.get(bits) {
            return Ok(offset);
        }
        let offset = self.container.shared.len();
        if block.len() > MAX_LENGTH - offset {
            return Err(Error::TooLarge { array: "shared constants" });
        }
        self.container.shared.extend(block);
        self.offsets.insert(bits.to_vec(), offset);
        Ok(offset)
    }
}

fn push_block(
    name: &'static str,
    array: &mut Vec<f64>,
    values: impl ExactSizeIterator<Item = f64>,
) -> Result<(), Error> {
    if values.len() >= MAX_LENGTH - array.len() {
        return Err(Error::TooLarge { array: name });
    }
    array.push(values.len() as f64);
    array.extend(values);
    Ok(())
}
