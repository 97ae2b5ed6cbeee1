//! The integral of a formula over a Dalitz plot.

use std::sync::{Arc, Mutex, OnceLock};

use hadrix_expr::{Graph, Node, Program};

use super::matrix::{Field, Form, Matrix};
use super::{Guide, Plane, Points};
use crate::amplitude::{Core, Product};
use crate::events::accurate_sum;

#[derive(Debug)]
enum Integrand {
    Plain(Field),
    Form(Form),
}

#[derive(Debug)]
pub(crate) struct PlaneIntegral {
    pub plane: Arc<Plane>,
    pub points: Arc<Points>,
    guide: Guide,
    fineness: u32,
    integrand: Integrand,
    /// The value alone.
    whole: Program,
    /// The matrix of the first evaluation, from which all that have none of their own start.
    first: OnceLock<Arc<Matrix>>,
    /// The latest accuracy, and the scalars that it depends on.
    accuracy: Mutex<Option<(Vec<f64>, f64)>>,
}

impl PlaneIntegral {
    /// Of `weight` times any `core`, which make `whole`. The quadrature is made for the `reference` scalars.
    pub fn new(
        graph: &mut Graph,
        plane: &Arc<Plane>,
        guide: Guide,
        (whole, weight, core): (Node, Node, Option<&Core>),
        (reference, fineness): (&[f64], u32),
    ) -> Self {
        Self {
            points: plane.given.clone().unwrap_or_else(|| guide.rule(reference, fineness).into()),
            integrand: match core {
                Some(core) => Integrand::Form(Form::new(graph, core, weight, plane.axes)),
                None => Integrand::Plain(Field::new(graph, &[whole])),
            },
            whole: Program::compile(graph, &[whole]),
            plane: plane.clone(),
            guide,
            fineness,
            first: OnceLock::new(),
            accuracy: Mutex::default(),
        }
    }

    fn matrix(&self, form: &Form, scalars: &[f64], earlier: Option<&Arc<Matrix>>) -> Arc<Matrix> {
        let first = || self.first.get_or_init(|| form.matrix(&self.points, scalars, None));
        form.matrix(&self.points, scalars, Some(earlier.unwrap_or_else(first)))
    }

    /// Its value. It adds its slope by each scalar to `slopes`, and keeps in `matrix` what the next call can use.
    pub fn evaluate(&self, scalars: &[f64], slopes: &mut [f64], matrix: &mut Option<Arc<Matrix>>) -> f64 {
        match &self.integrand {
            Integrand::Plain(field) => {
                let sum = |values: &Vec<f64>| accurate_sum(values.iter().zip(&self.points.weights).map(|(a, b)| a * b));
                let columns = field.on(&self.points, self.plane.axes, scalars).columns;
                field.inputs.iter().zip(&columns[1..]).for_each(|(&input, values)| slopes[input] += sum(values));
                sum(&columns[0])
            }
            Integrand::Form(form) => {
                let (matrix, coefficients) =
                    (matrix.insert(self.matrix(form, scalars, matrix.as_ref())), form.coefficients(scalars));
                let is_imaginary = form.interference.product == Product::Imaginary;
                let part = |it: num_complex::Complex64| if is_imaginary { it.im } else { it.re };
                let product = |pair| part(form.product(matrix, &coefficients, pair, |by, it| slopes[by] += part(it)));
                accurate_sum(form.interference.pairs().map(product))
            }
        }
    }

    /// Each point's share of the integral.
    fn shares(&self, points: &Points, scalars: &[f64]) -> Vec<f64> {
        let values = points.run(&self.whole, 1, self.plane.axes, scalars).remove(0);
        values.into_iter().zip(&points.weights).map(|(value, weight)| value * weight).collect()
    }

    /// Its relative error, or the greatest of its matrix's entries: against a finer quadrature that is made for these
    /// scalars, or for a simulation the statistical one.
    pub fn accuracy(&self, scalars: &[f64], matrix: Option<&Arc<Matrix>>) -> f64 {
        let magnitude = |shares: &[f64]| shares.iter().map(|share| share.abs()).sum::<f64>().max(f64::MIN_POSITIVE);
        if self.plane.is_simulated {
            let shares = self.shares(&self.points, scalars);
            let mean = shares.iter().sum::<f64>() / self.plane.area;
            let misses = shares.iter().zip(&self.points.weights).map(|(share, weight)| share - mean * weight);
            return misses.map(|miss| miss * miss).sum::<f64>().sqrt() / magnitude(&shares);
        }
        let inputs: Vec<f64> = match &self.integrand {
            Integrand::Plain(field) => field.inputs.iter().map(|&input| scalars[input]).collect(),
            Integrand::Form(form) => form.shape_inputs().map(|input| scalars[input]).collect(),
        };
        let mut latest = self.accuracy.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        if let Some((_, accuracy)) = latest.as_ref().filter(|(known, _)| *known == inputs) {
            return *accuracy;
        }
        let finer = self.guide.rule(scalars, self.fineness + 1);
        let accuracy = match &self.integrand {
            Integrand::Form(form) => {
                form.distance(&self.matrix(form, scalars, matrix), &form.matrix(&finer, scalars, None))
            }
            Integrand::Plain(_) => {
                let [own, finer] = [&self.points, &finer].map(|points| self.shares(points, scalars));
                (accurate_sum(own.iter().copied()) - accurate_sum(finer.iter().copied())).abs() / magnitude(&finer)
            }
        };
        latest.insert((inputs, accuracy)).1
    }
}
