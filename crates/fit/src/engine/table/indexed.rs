//! The indices of GooFit's older scheme, whose form `indices.cuh` gives.

use std::collections::HashMap;

use hadrix_abi::Source;
use hadrix_goofit_params::{Variable, Walk};

use super::super::layout::Layout;
use super::cuda::{Scheme, starts};
use crate::density::Function;

struct Indexer {
    starts: [usize; 5],
    /// All nodes read a variable from one place, as they did from GooFit's one array of values.
    places: HashMap<Variable, usize>,
    indices: Vec<usize>,
}

impl Indexer {
    /// Returns where the node's indices start.
    fn add(&mut self, walk: &mut Walk<'_, Function>, constants: &[f64]) -> usize {
        let (node, at, start) = (*walk, walk.cursor(), self.indices.len());
        let [parameters, own_constants, _, normalisations, shared] = self.starts;
        let first = at.constant as usize + 1;
        let first_constant =
            if node.shared().is_empty() { own_constants + first } else { shared + constants[first] as usize };
        self.indices.extend([node.parameters().len(), first_constant, node.observables().count()]);
        self.indices.extend([node.normalisations().len(), normalisations + at.normalisation as usize + 1]);
        for (&variable, slot) in node.variables().iter().zip(parameters + at.parameter as usize + 1..) {
            self.indices.push(*self.places.entry(variable).or_insert(slot));
        }
        self.indices.extend(node.observables().map(|column| column as usize));
        let children = self.indices.len();
        self.indices.resize(children + 2 * node.children(), 0);
        walk.advance();
        for child in 0..node.children() {
            self.indices[children + 2 * child] = walk.cursor().function as usize;
            self.indices[children + 2 * child + 1] = self.add(walk, constants);
        }
        start
    }
}

pub(super) fn scheme(layout: &Layout) -> Scheme {
    let mut indexer = Indexer { starts: starts(layout), places: HashMap::new(), indices: Vec::new() };
    let mut walk = layout.container.walk();
    let [_, metric] = [(); 2].map(|()| indexer.add(&mut walk, layout.container.constants()));
    let indices: Vec<String> = indexer.indices.iter().map(usize::to_string).collect();
    Scheme {
        before: format!("constexpr unsigned METRIC_INDICES = {metric};\n"),
        header: Source::embedded("fit/indices.cuh", include_str!("../../../cuda/indices.cuh")),
        after: format!(
            "__device__ u32 INDICES[] = {{{}}};\nHX_DEVICE Place indices_at(u32 start) {{ return INDICES + start; }}\n",
            indices.join(", ")
        ),
    }
}
