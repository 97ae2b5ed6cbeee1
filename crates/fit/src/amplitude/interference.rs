//! Sums of waves, and the real functions that they make.

use std::sync::Arc;

use hadrix_expr::{Builder, Expr, Graph, Node};

use super::{Complex, SHARED, Wave};

/// A wave with its coefficient, as nodes of a density's graph.
#[derive(Clone, Debug)]
pub(crate) struct Partial {
    /// The index of the component that it belongs to.
    pub component: usize,
    pub coefficient: [Node; 2],
    pub wave: Arc<Wave>,
    pub parameters: Vec<Node>,
    pub value: [Node; 2],
}

/// A decay's amplitude, for one flavour.
#[derive(Clone, Debug)]
pub(crate) struct Amplitude {
    /// As a formula names it.
    pub name: String,
    pub components: Vec<String>,
    pub partials: Vec<Partial>,
    pub shared: [f64; SHARED],
    /// The observables that stand for its two squared masses, and whether they are exchanged.
    pub axes: [usize; 2],
    pub is_mirrored: bool,
    /// [`Square`](Product::Square) or [`Incoherent`](Product::Incoherent).
    pub product: Product,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Product {
    /// The square of one amplitude's magnitude.
    Square,
    /// The sum of those of its components.
    Incoherent,
    /// The parts of one amplitude times the conjugate of another.
    Real,
    Imaginary,
}

/// How a real function follows from waves and their coefficients.
#[derive(Clone, Debug)]
pub(crate) struct Interference {
    pub product: Product,
    /// That of each wave.
    pub components: Vec<usize>,
    /// How many of them make the first amplitude.
    pub first: usize,
}

impl Interference {
    /// `coefficients` and `waves` have a real and an imaginary part for each. The waves that are not `kept`
    /// are left out.
    pub fn value<'a>(
        &self,
        builder: &'a Builder,
        [coefficients, waves]: [&[Node]; 2],
        kept: &dyn Fn(usize) -> bool,
    ) -> Expr<'a> {
        let term = |index: usize| {
            let [a, b] = [coefficients, waves].map(|all| Complex::of(builder, all.as_chunks().0[index]));
            a * b
        };
        let sum = |indices: &[usize]| Complex::sum(builder, indices.iter().map(|&index| term(index)));
        let indices: Vec<usize> = (0..self.components.len()).filter(|&index| kept(index)).collect();
        let (first, second) = indices.split_at(indices.partition_point(|&index| index < self.first));
        match self.product {
            Product::Square => sum(first).norm(),
            Product::Incoherent => {
                let each = first.chunk_by(|&a, &b| self.components[a] == self.components[b]);
                each.fold(builder.number(-0.0), |total, indices| total + sum(indices).norm())
            }
            Product::Real => (sum(first) * sum(second).conjugate()).re,
            Product::Imaginary => (sum(first) * sum(second).conjugate()).im,
        }
    }

    /// The pairs of waves whose products it is made of. The second of each is conjugated.
    pub fn pairs(&self) -> impl Iterator<Item = [usize; 2]> {
        let second = match self.product {
            Product::Square | Product::Incoherent => 0..self.first,
            Product::Real | Product::Imaginary => self.first..self.components.len(),
        };
        let all = (0..self.first).flat_map(move |a| second.clone().map(move |b| [a, b]));
        all.filter(|&[a, b]| self.product != Product::Incoherent || self.components[a] == self.components[b])
    }
}

/// An [`Interference`] of one or two amplitudes.
#[derive(Debug)]
pub(crate) struct Core {
    pub interference: Arc<Interference>,
    pub amplitudes: Vec<Arc<Amplitude>>,
}

impl Core {
    pub fn new(product: Product, amplitudes: Vec<Arc<Amplitude>>) -> Self {
        let components = amplitudes.iter().flat_map(|it| &it.partials).map(|partial| partial.component).collect();
        Self {
            interference: Interference { product, components, first: amplitudes[0].partials.len() }.into(),
            amplitudes,
        }
    }

    /// Each with its amplitude.
    pub fn partials(&self) -> impl Iterator<Item = (&Amplitude, &Partial)> {
        self.amplitudes.iter().flat_map(|amplitude| amplitude.partials.iter().map(|partial| (&**amplitude, partial)))
    }

    pub fn coefficients(&self) -> Vec<Node> {
        self.partials().flat_map(|(_, partial)| partial.coefficient).collect()
    }

    /// Its value, with only the components whose names are `kept`.
    pub fn node(&self, graph: &mut Graph, kept: impl Fn(&str) -> bool) -> Node {
        let kept: Vec<bool> = self.partials().map(|(it, partial)| kept(&it.components[partial.component])).collect();
        let waves: Vec<Node> = self.partials().flat_map(|(_, partial)| partial.value).collect();
        graph.build(|it| self.interference.value(it, [&self.coefficients(), &waves], &|wave| kept[wave]).node())
    }
}
