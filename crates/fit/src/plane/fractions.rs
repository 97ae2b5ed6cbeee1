//! Fit fractions: integrals over the whole Dalitz plot, with neither efficiency nor vetoes.

use std::collections::BTreeMap;
use std::sync::Arc;

use hadrix_expr::Graph;

use super::matrix::{Form, Matrix};
use super::{Guide, Plane, Points};
use crate::amplitude::{Amplitude, Core};

/// A number, with its slope by each free parameter of its category.
type Sloped = (f64, Vec<f64>);

/// The fractions of one amplitude, on a quadrature that suits parameters near those that it was made for.
#[derive(Debug)]
pub(crate) struct Fractions {
    pub amplitude: Arc<Amplitude>,
    form: Form,
    points: Points,
    first: Arc<Matrix>,
}

pub(crate) struct Shares {
    /// Of the squared amplitude.
    pub integral: Sloped,
    /// For a component and itself its fit fraction, and for it and a later one their interference fraction.
    pub fractions: BTreeMap<[usize; 2], Sloped>,
}

impl Fractions {
    pub fn new(graph: &mut Graph, plane: &Plane, amplitude: &Arc<Amplitude>, values: &[f64], fineness: u32) -> Self {
        let (core, whole) =
            (Arc::new(Core::new(amplitude.product, vec![amplitude.clone()])), plane.whole(graph).into());
        let one = graph.constant(1.0);
        let form = Form::new(graph, &core, one, plane.axes);
        let points = Guide::new(graph, &whole, plane.outer, vec![core], &[], &[]).rule(values, fineness);
        Self { amplitude: amplitude.clone(), first: form.matrix(&points, values, None), form, points }
    }

    /// With `interference`, also for the pairs of different components.
    pub fn at(&self, values: &[f64], interference: bool) -> Shares {
        let (form, zero) = (&self.form, (0.0, vec![0.0; values.len()]));
        let (matrix, coefficients) = (form.matrix(&self.points, values, Some(&self.first)), form.coefficients(values));
        let (mut integral, mut fractions) = (zero.clone(), BTreeMap::new());
        for pair in form.interference.pairs() {
            let [a, b] = pair.map(|wave| form.interference.components[wave]);
            let own =
                (interference || a == b).then(|| fractions.entry([a.min(b), a.max(b)]).or_insert_with(|| zero.clone()));
            for (value, slopes) in own.into_iter().chain([&mut integral]) {
                *value += form.product(&matrix, &coefficients, pair, |by, slope| slopes[by] += slope.re).re;
            }
        }
        for (value, slopes) in fractions.values_mut() {
            *value /= integral.0;
            slopes.iter_mut().zip(&integral.1).for_each(|(own, all)| *own = (*own - *value * all) / integral.0);
        }
        Shares { integral, fractions }
    }
}
