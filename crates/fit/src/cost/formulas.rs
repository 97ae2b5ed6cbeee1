//! What depends on the parameters alone: derived quantities, and constraints.

use hadrix_expr::{Graph, Node, Program, Unit, Value, Workspace};
use hadrix_tables::Table;
use nalgebra::{DMatrix, DVector};

use crate::density::run_once;
use crate::names::Names;
use crate::quadrature::scalars_of;
use crate::{Error, Model};

/// A formula of the free parameters, with its derivatives.
#[derive(Clone)]
pub(crate) struct Function {
    pub name: String,
    /// The places of those that it uses.
    pub places: Vec<usize>,
    /// Gives the value, the slopes, and the rows of the Hessian if they were asked for.
    program: Program,
    outputs: usize,
}

#[derive(Clone)]
pub(crate) struct Constraint {
    pub name: String,
    pub on: Vec<Function>,
    pub centres: Vec<f64>,
    pub precision: DMatrix<f64>,
}

#[derive(Clone)]
pub(crate) struct Formulas {
    /// The definitions that depend on free parameters and on no column.
    pub derived: Vec<Function>,
    pub constraints: Vec<Constraint>,
}

impl Function {
    fn new(graph: &mut Graph, name: &str, node: Node, with_hessian: bool) -> Self {
        let places: Vec<usize> = scalars_of(graph, &[node]).into_iter().collect();
        let variables: Vec<Node> = places.iter().map(|&place| graph.scalar(place as u32)).collect();
        let slopes = graph.gradient(node, &variables);
        let mut outputs = [&[node], &slopes[..]].concat();
        slopes.into_iter().filter(|_| with_hessian).for_each(|slope| outputs.extend(graph.gradient(slope, &variables)));
        Self { name: name.to_owned(), places, program: Program::compile(graph, &outputs), outputs: outputs.len() }
    }

    /// The value, and then its slopes by each of `places`, and any second derivatives.
    pub fn at(&self, x: &[f64], workspace: &mut Workspace) -> Vec<f64> {
        let mut outputs = vec![0.0; self.outputs];
        run_once(&self.program, workspace, x, &mut outputs);
        outputs
    }
}

impl Constraint {
    /// Returns its cost, and adds to `gradient` and `hessian` unless they are empty. With `is_linear` the Hessian is
    /// that of a constraint on the tangents of its quantities.
    fn add(
        &self,
        x: &[f64],
        gradient: &mut [f64],
        hessian: &mut [f64],
        is_linear: bool,
        workspace: &mut Workspace,
    ) -> f64 {
        let values: Vec<Vec<f64>> = self.on.iter().map(|function| function.at(x, workspace)).collect();
        let misses = DVector::from_fn(values.len(), |i, _| values[i][0] - self.centres[i]);
        let pulls = &self.precision * &misses;
        let slopes = |i: usize| self.on[i].places.iter().zip(&values[i][1..]);
        let [with_slopes, with_curvatures] = [gradient.len(), hessian.len()].map(|length| length.min(1) * values.len());
        for i in 0..with_slopes {
            slopes(i).for_each(|(&place, slope)| gradient[place] += pulls[i] * slope);
        }
        for i in 0..with_curvatures {
            let places = &self.on[i].places;
            for (row, (&p, slope)) in slopes(i).enumerate() {
                let entries = &mut hessian[p * x.len()..];
                for j in 0..values.len() {
                    slopes(j).for_each(|(&q, other)| entries[q] += slope * self.precision[(i, j)] * other);
                }
                let curvatures = places.iter().zip(&values[i][1 + (1 + row) * places.len()..]);
                curvatures.filter(|_| !is_linear).for_each(|(&q, curvature)| entries[q] += pulls[i] * curvature);
            }
        }
        0.5 * misses.dot(&pulls)
    }

    /// Measures its quantities again, at their true values for `x`. `gaussian` gives a unit Gaussian for each.
    pub fn redraw(&mut self, x: &[f64], mut gaussian: impl FnMut() -> f64) {
        let root = self.precision.clone().cholesky().expect("a constraint was checked").l();
        let draws = DVector::from_fn(self.on.len(), |_, _| gaussian());
        let misses = root.tr_solve_lower_triangular(&draws).expect("its diagonal is positive");
        let mut workspace = Workspace::default();
        self.centres = self.on.iter().zip(&misses).map(|(it, miss)| it.at(x, &mut workspace)[0] + miss).collect();
    }

    pub fn cost(&self, x: &[f64]) -> f64 {
        self.add(x, &mut [], &mut [], false, &mut Workspace::default())
    }
}

impl Formulas {
    pub fn new(model: &Model) -> Result<Self, Error> {
        let (channel, table, mut graph) = (&model.channels[0], Table::new(), Graph::new());
        let mut names = Names::new(channel, &table, &mut graph, 0);
        for (parameter, index) in model.free().zip(0..) {
            names.values.insert(&parameter.name, Value::real(graph.scalar(index), Unit::UNKNOWN));
        }
        for (name, formula) in channel.definitions.all() {
            if formula.ast.variables().iter().all(|(name, _)| names.values.contains_key(name)) {
                let value = graph.lower(&formula.ast, &mut names).map_err(|error| formula.locate(&error))?;
                names.values.insert(name, value);
            }
        }
        let reals = channel.definitions.names().filter_map(|name| Some((name, names.values.get(name)?.as_real()?)));
        let reals: Vec<_> = reals.filter(|&(_, node)| graph.as_constant(node).is_none()).collect();
        let derived = reals.into_iter().map(|(name, node)| Function::new(&mut graph, name, node, false)).collect();

        let mut constraints = Vec::new();
        for constraint in &model.constraints {
            let function = |formula: &crate::model::Formula| {
                let node = graph.lower_real(&formula.ast, &mut names).map_err(|error| formula.locate(&error))?;
                Ok(Function::new(&mut graph, formula.text(), node, true))
            };
            constraints.push(Constraint {
                on: constraint.on.iter().map(function).collect::<Result<_, Error>>()?,
                name: constraint.name.clone(),
                centres: constraint.centres.clone(),
                precision: constraint.precision.clone(),
            });
        }
        Ok(Self { derived, constraints })
    }

    /// Returns the constraints' cost, and adds to `gradient` and `hessian` unless they are empty.
    pub fn add_constraints(&self, x: &[f64], gradient: &mut [f64], hessian: &mut [f64]) -> f64 {
        let mut workspace = Workspace::default();
        self.constraints
            .iter()
            .fold(0.0, |sum, constraint| sum + constraint.add(x, gradient, hessian, false, &mut workspace))
    }

    /// Adds the covariance that their gradient has when their centres are measured again.
    pub fn add_information(&self, x: &[f64], matrix: &mut [f64]) {
        for constraint in &self.constraints {
            constraint.add(x, &mut [], matrix, true, &mut Workspace::default());
        }
    }

    pub fn diagnose(&self, x: &[f64]) -> String {
        let is_finite = |function: &Function| function.at(x, &mut Workspace::default()).iter().all(|it| it.is_finite());
        match self.constraints.iter().find(|constraint| !constraint.on.iter().all(is_finite)) {
            Some(constraint) => format!("the constraint on `{}` or its slope is not finite", constraint.name),
            None => "the slope of the likelihood is not finite".to_owned(),
        }
    }
}
