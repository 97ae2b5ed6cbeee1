//! The terms of a tree that are made of amplitudes.

use std::sync::Arc;

use hadrix_expr::{Binary, Node};

use super::calls::Given;
use super::decays::Flavour;
use super::tree::Tree;
use super::{Exact, Function, Set, Term};
use crate::amplitude::{Amplitude, Complex, Core, Partial, Product};
use crate::shapes::{Joint, MixingTerm, Span, Unbounded};

impl Tree<'_> {
    /// Notes it for the result, with the conditions on its parameters, which it adds to `valid`.
    fn amplitude(&mut self, flavour: Flavour, valid: &mut Vec<Node>) -> Arc<Amplitude> {
        let decay = &self.source.decays[flavour.decay];
        let amplitude = Arc::new(decay.amplitude(&mut self.integrator.graph, flavour));
        valid.extend(decay.requirements.iter().map(|requirement| requirement.holds));
        if self.amplitudes.iter().all(|known| known.name != amplitude.name) && !amplitude.partials.is_empty() {
            self.requirements.extend_from_slice(&decay.requirements);
            self.amplitudes.push(amplitude.clone());
        }
        amplitude
    }

    /// The node whose children are the waves and then the efficiency.
    fn interference(&mut self, core: Core, flavour: Flavour) -> Result<Term, String> {
        let efficiency = self.term(self.source.decays[flavour.decay].efficiency)?;
        let over = self.integrator.closed(efficiency.over.with(core.amplitudes[0].axes[0]));
        if core.partials().next().is_none() {
            let graph = &mut self.integrator.graph;
            return Ok(Term { over, ..Term::new(graph, Function::Product, vec![efficiency]) }.finish(graph));
        }
        let graph = &mut self.integrator.graph;
        let wave = |(amplitude, partial): (&Amplitude, &Partial)| Term {
            parameters: partial.parameters[..].into(),
            shared: amplitude.shared[..].into(),
            columns: amplitude.axes.map(|axis| axis as u32).into(),
            value: partial.value[0],
            ..Term::new(graph, Function::Wave(partial.wave.clone()), Vec::new())
        };
        let mut children: Vec<Term> = core.partials().map(wave).collect();
        let node = core.node(graph, |_| true);
        let value = graph.binary(Binary::Mul, node, efficiency.value);
        children.push(efficiency);
        let term = Term::new(graph, Function::Interference(core.interference.clone()), children);
        let term = Term { parameters: core.coefficients().into(), over, value, ..term };
        self.integrator.cores.insert(node, core.into());
        Ok(term)
    }

    pub fn decay(&mut self, flavour: Flavour, is_normalised: bool) -> Result<Term, String> {
        let mut valid = Vec::new();
        let amplitude = self.amplitude(flavour, &mut valid);
        let (name, term) =
            (amplitude.name.clone(), self.interference(Core::new(amplitude.product, vec![amplitude]), flavour)?);
        if is_normalised {
            let over = term.over;
            return self.normalise(term, over, &valid, &name);
        }
        let graph = &mut self.integrator.graph;
        let (one, invalid) = (graph.constant(1.0), graph.constant(f64::NAN));
        let factor = valid.iter().fold(one, |factor, &holds| graph.select(holds, factor, invalid));
        Ok(Term { label: Some(name), ..self.scaled(term, factor)? })
    }

    /// The rate of a meson that starts as the first flavour, and may decay as the second. `ratio` is q/p in polar form.
    pub fn mixing(
        &mut self,
        flavours: [Flavour; 2],
        time: usize,
        given: &Given,
        ratio: [Node; 2],
    ) -> Result<Term, String> {
        let mut valid = self.require(&Unbounded(Arc::new(MixingTerm::Direct)), given);
        let [direct, mixed] = flavours.map(|flavour| self.amplitude(flavour, &mut valid));
        let mut mixed = Amplitude::clone(&mixed);
        self.integrator.graph.build(|it| {
            let ratio = Complex::polar(it.expr(ratio[0]), it.expr(ratio[1]));
            for Partial { coefficient, .. } in &mut mixed.partials {
                *coefficient = (Complex::of(it, *coefficient) * ratio).nodes();
            }
        });
        let (name, mixed, mut terms) = (format!("mixing({})", direct.name), Arc::new(mixed), Vec::new());
        for (shape, product, amplitudes) in [
            (MixingTerm::Direct, Product::Square, vec![direct.clone()]),
            (MixingTerm::Mixed, Product::Square, vec![mixed.clone()]),
            (MixingTerm::Real, Product::Real, vec![direct.clone(), mixed.clone()]),
            (MixingTerm::Imaginary, Product::Imaginary, vec![direct.clone(), mixed.clone()]),
        ] {
            let graph = &mut self.integrator.graph;
            let (shape, t): (Arc<dyn Joint>, _) = (Arc::new(Unbounded(Arc::new(shape))), graph.column(time as u32));
            let value = graph.build(|it| {
                let parameters: Vec<_> = given.arguments.iter().map(|&node| it.expr(node)).collect();
                shape.over(&[Span::At(it.expr(t))], &parameters).expect("a shape has a value").node()
            });
            let exact = Some(Arc::new(Exact { shape, axes: vec![t], parameters: given.arguments.clone() }));
            let timing = Term { exact, over: Set::EMPTY.with(time), ..self.smooth_formula(value)? };
            let factors = vec![self.interference(Core::new(product, amplitudes), flavours[0])?, timing];
            let graph = &mut self.integrator.graph;
            terms.push(Term::new(graph, Function::Product, factors).finish(graph));
        }
        let graph = &mut self.integrator.graph;
        let parameters = terms.iter().map(|_| graph.constant(1.0)).collect();
        let sum = Term { parameters, ..Term::new(graph, Function::Sum, terms) }.finish(graph);
        let over = sum.over;
        self.normalise(sum, over, &valid, &name)
    }
}
