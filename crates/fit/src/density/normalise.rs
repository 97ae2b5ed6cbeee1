//! The terms of a tree that are normalised on their own: shapes, convolutions and `pdf`s.

use std::sync::Arc;

use hadrix_expr::{Binary, Builder, Expr, Node};

use super::calls::Given;
use super::tree::Tree;
use super::uses::FIRST_PART;
use super::{Exact, Function, Normalised, Requirement, Set, Term};
use crate::quadrature::graded;
use crate::shapes::{Arguments, Joint, Shape, Span, Unbounded};

/// The column that stands for the variable of a convolution while that is built.
const DUMMY: u32 = FIRST_PART - 1;
/// Each level multiplies the time by some hundreds.
const MAX_CONVOLUTIONS: usize = 2;

fn exprs<'a>(builder: &'a Builder, nodes: &[Node]) -> Vec<Expr<'a>> {
    nodes.iter().map(|&node| builder.expr(node)).collect()
}

impl Tree<'_> {
    /// One over `integral`, or NaN unless that is positive and `valid` holds.
    pub fn inverse(&mut self, integral: Node, valid: &[Node], what: &str) -> Node {
        let (inverse, positive) = self.integrator.graph.build(|builder| {
            let integral = builder.expr(integral);
            let positive = integral.greater_than(0.0).and(integral.less_than(f64::INFINITY));
            let valid = valid.iter().fold(positive, |all, &one| all.and(builder.expr(one)));
            (valid.select(1.0 / integral, f64::NAN).node(), positive.node())
        });
        let subject = format!("the integral of {what}");
        self.requirements.push(Requirement {
            holds: positive,
            value: integral,
            subject,
            demand: "must be positive",
            is_firm: false,
            origin: None,
        });
        inverse
    }

    /// Notes what a shape demands of its parameters, and returns those conditions.
    pub fn require(&mut self, shape: &dyn Joint, Given { arguments, origins }: &Given) -> Vec<Node> {
        let (signature, first) = (shape.signature(), self.requirements.len());
        self.integrator.graph.build(|builder| {
            let parameters = exprs(builder, arguments);
            let mut add = |name: String, value: Expr<'_>, (holds, demand): (Expr<'_>, _), origin: Option<&_>| {
                let (holds, value, subject) =
                    (holds.node(), value.node(), format!("the {name} of `{}`", signature.name));
                self.requirements.push(Requirement {
                    holds,
                    value,
                    subject,
                    demand,
                    is_firm: true,
                    origin: origin.cloned(),
                });
            };
            for (index, &value) in parameters.iter().enumerate() {
                if let Some(requirement) = signature.kind(index).requirement(value) {
                    add(signature.parameter_name(index), value, requirement, origins.get(index));
                }
            }
            for (formula, value) in shape.must_be_positive(&parameters) {
                add(format!("`{formula}`"), value, (value.greater_than(0.0), "must be positive"), None);
            }
        });
        self.requirements[first..].iter().map(|requirement| requirement.holds).collect()
    }

    pub fn shape(&mut self, shape: Arc<dyn Shape>, observable: usize, given: &Given) -> Result<Term, String> {
        let (name, range) = (shape.signature().name, self.integrator.ranges[observable]);
        let (what, over) = (format!("`{name}`"), self.integrator.closed(Set::EMPTY.with(observable)));
        let (x, intervals) =
            (self.integrator.graph.column(observable as u32), self.integrator.intervals(observable).to_vec());
        let (valid, given) = (self.require(&Unbounded(shape.clone()), given), &given.arguments[..]);
        let (value, integral) = self.integrator.graph.build(|it| {
            let arguments =
                Arguments { parameters: exprs(it, given), low: it.number(range[0]), high: it.number(range[1]) };
            let integral = intervals.iter().try_fold(it.number(-0.0), |sum, &[from, to]| {
                Some(sum + shape.integral(it.number(from), it.number(to), &arguments)?)
            });
            (shape.value(it.expr(x), &arguments).node(), integral.map(Expr::node))
        });
        for &node in if shape.joins_smoothly() { given } else { std::slice::from_ref(&value) } {
            self.note_kinks(node);
        }
        self.integrator.note_peak(&shape.signature(), x, given);
        // On a Dalitz plot it is normalised within the boundary.
        let integral = integral.filter(|_| over == Set::EMPTY.with(observable));
        let integral = integral.map_or_else(|| self.integrator.of_formula(value, over), Ok);
        let integral = integral.map_err(|obstacle| format!("{what} cannot be normalised: {}", obstacle.describe()))?;
        let inverse = self.inverse(integral, &valid, &what);

        let graph = &mut self.integrator.graph;
        let term = if given.iter().all(|&node| graph.is_uniform(node)) {
            let (parameters, columns) = (given.into(), [observable as u32].into_iter().collect());
            let term = Term::new(graph, Function::Shape(shape), Vec::new());
            Term { parameters, columns, shared: range.into(), normalisation: Some(inverse), ..term }.finish(graph)
        } else {
            let normalised = graph.binary(Binary::Mul, value, inverse);
            self.smooth_formula(normalised)?
        };
        Ok(self.density(term, over, &name, inverse, integral))
    }

    /// A shape of the formulas `axes`, normalised over the observables in them.
    pub fn joint(&mut self, shape: Arc<dyn Joint>, axes: Vec<Node>, given: &Given) -> Result<Term, String> {
        let (valid, parameters) = (self.require(&*shape, given), given.arguments.clone());
        let value = self.integrator.graph.build(|it| {
            let spans: Vec<_> = exprs(it, &axes).into_iter().map(Span::At).collect();
            shape.over(&spans, &exprs(it, &parameters)).expect("a shape has a value").node()
        });
        for node in if shape.joins_smoothly() { [&axes[..], &parameters].concat() } else { vec![value] } {
            self.note_kinks(node);
        }
        let term = self.smooth_formula(value)?;
        let over = term.children.iter().fold(Set::EMPTY, |over, child| over | child.over);
        let over = axes.iter().fold(over, |over, &axis| over | self.uses(axis).observables);
        let (name, over) = (shape.signature().name, self.integrator.closed(over));
        if let ([axis], true) = (&axes[..], term.children.is_empty()) {
            self.integrator.note_peak(&shape.signature(), *axis, &parameters);
        }
        let is_plain = term.children.is_empty() && self.integrator.planes_in(over).next().is_none();
        let exact = is_plain.then(|| Arc::new(Exact { shape, axes, parameters }));
        self.normalise(Term { over, exact, ..term }, over, &valid, &name)
    }

    /// The first of `factors` at `u` times the second at `x - u`, integrated over all `u` with `x - u` in the window.
    pub fn convolution(&mut self, observable: usize, factors: [Node; 2], window: [f64; 2]) -> Result<Term, String> {
        self.convolutions += 1;
        if self.convolutions > MAX_CONVOLUTIONS {
            return Err(format!("convolutions are nested more than {MAX_CONVOLUTIONS} deep"));
        }
        let [low, high] = self.integrator.ranges[observable];
        let ranges = [[low - window[1], high - window[0]], window];
        let (was_smooth, densities) = (self.smooth, self.normalised.len());
        let (mut values, mut over, mut is_smooth) = (Vec::new(), Set::EMPTY.with(observable), false);
        for (factor, range) in factors.into_iter().zip(ranges) {
            let own = self.integrator.replace_intervals(observable, vec![range]);
            self.smooth = true;
            let term = self.term(factor)?;
            self.integrator.replace_intervals(observable, own);
            if !term.over.contains(observable) {
                let name = &self.model.observables[observable].name;
                return Err(format!("both formulas in a `convolve` must be functions of `{name}`"));
            }
            values.push(term.value);
            (over, is_smooth) = (over | term.over, is_smooth || self.smooth);
        }
        (self.smooth, self.convolutions) = (was_smooth && is_smooth, self.convolutions - 1);
        // They are densities over other ranges.
        self.normalised.truncate(densities);

        self.integrator.has_rule = true;
        let graph = &mut self.integrator.graph;
        let (x, u) = (graph.column(observable as u32), graph.column(DUMMY));
        let [model, resolution] = [(values[0], u), (values[1], graph.binary(Binary::Sub, x, u))]
            .map(|(value, at)| graph.substitute(&[value], |_, node| (node == x).then_some(at))[0]);
        let product = graph.binary(Binary::Mul, model, resolution);
        let limits = graph.build(|it| [window[1], window[0]].map(|end| (it.expr(x) - end).node()));
        let value = graded::integral(graph, product, u, (&ranges[..1], Some(limits)), self.integrator.fineness);
        let term = Term { over, ..Term::leaf(graph, value) };
        self.normalise(term, over, &[], "convolve")
    }

    pub fn pdf(&mut self, over: Option<Set>, body: Node) -> Result<Term, String> {
        let inner = self.term(body)?;
        let over = self.integrator.closed(over.unwrap_or(inner.over));
        if over.is_empty() {
            let example = &self.model.observables[0].name;
            return Err(format!("a `pdf` has no observable in it; for a flat density, write pdf({example}, 1)"));
        }
        self.normalise(inner, over, &[], "pdf")
    }

    pub fn normalise(&mut self, inner: Term, over: Set, valid: &[Node], name: &str) -> Result<Term, String> {
        let (what, integral) =
            (format!("{}`{name}`", if name == "pdf" { "a " } else { "" }), self.integrator.integral(&inner, over));
        let integral = integral.map_err(|obstacle| format!("{what} cannot be normalised: {}", obstacle.describe()))?;
        let inverse = self.inverse(integral, valid, &what);
        let term = self.scaled(inner, inverse)?;
        Ok(self.density(term, over, name, inverse, integral))
    }

    /// `term` times a normalisation, which may differ from event to event.
    pub fn scaled(&mut self, term: Term, inverse: Node) -> Result<Term, String> {
        let (over, mut children) = (term.over, vec![term]);
        let normalisation = Some(inverse).filter(|&inverse| self.integrator.graph.is_uniform(inverse));
        if normalisation.is_none() {
            children.push(Term { over: Set::EMPTY, ..self.smooth_formula(inverse)? });
        }
        let graph = &mut self.integrator.graph;
        Ok(Term { normalisation, over, ..Term::new(graph, Function::Product, children) }.finish(graph))
    }

    fn density(&mut self, term: Term, over: Set, name: &str, inverse: Node, integral: Node) -> Term {
        self.normalised.push(Normalised { name: name.to_owned(), value: term.value, inverse, integral });
        Term { over, is_density: true, label: Some(name.to_owned()), ..term }
    }
}
