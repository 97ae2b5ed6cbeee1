//! Reads a lowered formula as a tree of sums, products, branches and normalised densities.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use hadrix_expr::{Binary, Input, Node, Op, Unary};

use super::calls::{Lowered, Part};
use super::uses::FIRST_PART;
use super::{Function, Integrator, Normalised, Requirement, Set, Template, Term, Uses};
use crate::amplitude::Amplitude;
use crate::model::Channel;

/// The most terms and factors, with each use of a definition written out.
const MAX_SIZE: usize = 20_000;
/// The most levels of densities inside each other.
const MAX_DEPTH: usize = 100;

/// A summand: a coefficient that is the same for all events, times a term.
pub(super) struct Summand {
    pub coefficient: Node,
    pub term: Term,
    /// The first density that it calls, which gives the order of the text.
    position: u32,
}

/// Errors are clauses about the model's formula as a whole.
pub(super) struct Tree<'a> {
    pub model: &'a Channel,
    pub integrator: Integrator,
    pub source: &'a Arc<Lowered>,
    uses: HashMap<Node, Uses>,
    pub requirements: Vec<Requirement>,
    pub normalised: Vec<Normalised>,
    pub amplitudes: Vec<Arc<Amplitude>>,
    pub warnings: Vec<String>,
    /// Whether no parameter moves a kink or a step.
    pub smooth: bool,
    /// Those around the term that is being read.
    pub convolutions: usize,
    size: usize,
    depth: usize,
}

impl<'a> Tree<'a> {
    pub fn new(model: &'a Channel, integrator: Integrator, source: &'a Arc<Lowered>) -> Self {
        let (requirements, normalised, amplitudes, warnings) = Default::default();
        Self {
            model,
            integrator,
            source,
            uses: HashMap::new(),
            requirements,
            normalised,
            amplitudes,
            warnings,
            smooth: true,
            convolutions: 0,
            size: 0,
            depth: 0,
        }
    }

    pub fn uses(&mut self, node: Node) -> Uses {
        if !self.uses.contains_key(&node) {
            let graph = &self.integrator.graph;
            self.uses.extend(Uses::of_each(graph, &graph.schedule(&[node])));
        }
        self.uses[&node]
    }

    fn grow(&mut self) -> Result<(), String> {
        self.size += 1;
        match (self.size > MAX_SIZE, self.depth > MAX_DEPTH) {
            (true, _) => {
                Err(format!("with its definitions written out, the model has more than {MAX_SIZE} terms and factors"))
            }
            (_, true) => Err(format!("the model's densities are nested more than {MAX_DEPTH} deep")),
            _ => Ok(()),
        }
    }

    fn part(&self, node: Node) -> Option<&Part> {
        match self.integrator.graph.op(node) {
            Op::Input(Input::Column(index @ FIRST_PART..)) => Some(&self.source.parts[(index - FIRST_PART) as usize]),
            _ => None,
        }
    }

    /// What `node` is a name for, or else itself.
    pub fn unnamed(&self, mut node: Node) -> Node {
        while let Some(Part::Named { body, .. }) = self.part(node) {
            node = *body;
        }
        node
    }

    pub fn term(&mut self, node: Node) -> Result<Term, String> {
        self.depth += 1;
        self.grow()?;
        let term = match (self.part(node).cloned(), self.integrator.graph.op(node)) {
            (Some(Part::Shape { shape, observable, given }), _) => self.shape(shape, observable, &given)?,
            (Some(Part::Joint { shape, axes, given }), _) => self.joint(shape, axes, &given)?,
            (Some(Part::Convolution { observable, factors, window }), _) => {
                self.convolution(observable, factors, window)?
            }
            (Some(Part::Pdf { over, body }), _) => self.pdf(over, body)?,
            (Some(Part::Decay { flavour, is_normalised }), _) => self.decay(flavour, is_normalised)?,
            (Some(Part::Mixing { flavours, time, given, ratio }), _) => self.mixing(flavours, time, &given, ratio)?,
            (Some(Part::Named { name, body }), _) => Term { label: Some(name), ..self.term(body)? },
            _ if !self.uses(node).parts => self.formula(node)?,
            (_, Op::Unary(Unary::Neg, _) | Op::Binary(Binary::Add | Binary::Sub | Binary::Mul | Binary::Div, ..)) => {
                let summands = self.summands(node)?;
                self.sum(summands, Set::EMPTY, true)
            }
            (_, Op::Select(condition, a, b)) if !self.uses(condition).parts => {
                let children = vec![self.formula(condition)?, self.term(a)?, self.term(b)?];
                let graph = &mut self.integrator.graph;
                Term::new(graph, Function::Branch, children).finish(graph)
            }
            _ => self.formula(node)?,
        };
        self.depth -= 1;
        Ok(term)
    }

    pub fn summands(&mut self, sum: Node) -> Result<Vec<Summand>, String> {
        let (mut pending, mut summands) = (vec![(sum, 1.0)], Vec::new());
        while let Some((node, sign)) = pending.pop() {
            self.grow()?;
            match self.integrator.graph.op(node) {
                _ if self.integrator.graph.is_uniform(node) => summands.push(self.summand(node, sign)?),
                Op::Binary(Binary::Add, a, b) => pending.extend([(b, sign), (a, sign)]),
                Op::Binary(Binary::Sub, a, b) => pending.extend([(b, -sign), (a, sign)]),
                Op::Unary(Unary::Neg, a) => pending.push((a, -sign)),
                _ => summands.push(self.summand(node, sign)?),
            }
        }
        summands.sort_by_key(|summand| summand.position);
        Ok(summands)
    }

    fn summand(&mut self, product: Node, sign: f64) -> Result<Summand, String> {
        let mut coefficient = self.integrator.graph.constant(sign);
        // Plain formulas in the same observables make one factor.
        let (mut pending, mut factors, mut formulas) = (vec![product], Vec::new(), Vec::<(Set, Node)>::new());
        while let Some(node) = pending.pop() {
            self.grow()?;
            let uses = self.uses(node);
            let graph = &mut self.integrator.graph;
            let one = graph.constant(1.0);
            match graph.op(node) {
                _ if graph.is_uniform(node) => coefficient = graph.binary(Binary::Mul, coefficient, node),
                Op::Binary(Binary::Mul, a, b) => pending.extend([b, a]),
                Op::Binary(Binary::Div, a, b) if a != one => pending.extend([graph.binary(Binary::Div, one, b), a]),
                Op::Binary(Binary::Div, ..) if uses.parts => factors.push(self.formula(node)?),
                _ if uses.parts => factors.push(self.term(node)?),
                _ => match formulas.iter_mut().find(|formula| formula.0 == uses.observables) {
                    Some(formula) => formula.1 = graph.binary(Binary::Mul, formula.1, node),
                    None => formulas.push((uses.observables, node)),
                },
            }
        }
        for (_, node) in formulas {
            factors.push(self.formula(node)?);
        }
        let graph = &mut self.integrator.graph;
        let calls = graph.inputs(&[product]).into_iter();
        let position =
            calls.filter_map(|input| if let Input::Column(at @ FIRST_PART..) = input { Some(at) } else { None }).min();
        let labels: Vec<&str> = factors.iter().filter_map(|factor| factor.label.as_deref()).collect();
        let label = (!labels.is_empty()).then(|| labels.join(" * "));
        let term = match <[Term; 1]>::try_from(factors) {
            Ok([only]) => only,
            Err(factors) => Term { label, ..Term::new(graph, Function::Product, factors) }.finish(graph),
        };
        Ok(Summand { coefficient, term, position: position.unwrap_or(u32::MAX) })
    }

    pub fn whole(&mut self, formula: Node) -> Result<Summand, String> {
        Ok(Summand {
            coefficient: self.integrator.graph.constant(1.0),
            term: self.formula(formula)?,
            position: u32::MAX,
        })
    }

    /// A sum that is flat and normalised in those of `also_over` that it lacks. In a sum `of_densities`, so is each
    /// summand in the observables that only others have.
    pub fn sum(&mut self, summands: Vec<Summand>, also_over: Set, of_densities: bool) -> Term {
        let own = summands.iter().fold(Set::EMPTY, |over, summand| over | summand.term.over);
        let over = own | also_over;
        let bare =
            |constant: bool| summands.iter().any(|it| it.position == u32::MAX && it.term.over.is_empty() == constant);
        let warning = "a sum has densities, bare formulas and a constant among its terms, and the constant counts as a \
                       flat density; if it is part of a formula, put that inside pdf(...)";
        if of_densities && bare(true) && bare(false) && !self.warnings.iter().any(|given| given == warning) {
            self.warnings.push(warning.to_owned());
        }
        let mut parameters = Vec::new();
        for summand in &summands {
            let volume = self.integrator.volume(over - if of_densities { summand.term.over } else { own });
            parameters.push(self.integrator.graph.build(|builder| (builder.expr(summand.coefficient) / volume).node()));
        }
        let graph = &mut self.integrator.graph;
        let children: Vec<Term> = summands.into_iter().map(|summand| summand.term).collect();
        let label = if let [only] = &children[..] { only.label.clone() } else { None };
        Term { parameters: parameters.into(), over, label, ..Term::new(graph, Function::Sum, children) }.finish(graph)
    }

    /// Arithmetic with no structure that helps. The densities in it are its children.
    pub fn formula(&mut self, node: Node) -> Result<Term, String> {
        self.note_kinks(node);
        self.smooth_formula(node)
    }

    pub fn smooth_formula(&mut self, node: Node) -> Result<Term, String> {
        let (template, parameters, mut columns) = Template::of_formula(&self.integrator.graph, node);
        let mut children = Vec::new();
        for index in columns.split_off(columns.partition_point(|&index| index < FIRST_PART)) {
            let part = self.integrator.graph.column(index);
            children.push(self.term(part)?);
        }
        let own = self.uses(node).observables;
        let own = self.integrator.closed(own);
        let graph = &mut self.integrator.graph;
        let term = Term::new(graph, Function::Formula(Arc::new(template)), children);
        Ok(Term { parameters: parameters.into(), columns: columns.into(), over: term.over | own, ..term }.finish(graph))
    }

    pub fn note_kinks(&mut self, formula: Node) {
        use Unary::{Abs, Ceil, Floor, Round, Sqrt};
        // Multiples of a square that moves, whose root is an absolute value.
        let mut squares = HashSet::new();
        for node in self.integrator.graph.schedule(&[formula]) {
            let op = self.integrator.graph.op(node);
            let is_square = match op {
                Op::Binary(Binary::Mul, a, b) if a == b => !self.integrator.graph.is_uniform(a) && self.uses(a).scalars,
                Op::Binary(Binary::Mul | Binary::Div, a, b) => squares.contains(&a) || squares.contains(&b),
                _ => false,
            };
            squares.extend(is_square.then_some(node));
            let switches = match op {
                Op::Compare(..) | Op::Lookup(..) | Op::Rank(..) | Op::Unary(Abs | Floor | Ceil | Round, _) => true,
                Op::Binary(Binary::Min | Binary::Max | Binary::Fmod, ..) => true,
                Op::Unary(Sqrt, a) | Op::Binary(Binary::Pow, a, _) => squares.contains(&a),
                _ => false,
            };
            if switches && !self.integrator.graph.is_uniform(node) {
                let uses = self.uses(node);
                self.smooth &= !uses.scalars && !uses.parts;
            }
        }
    }
}
