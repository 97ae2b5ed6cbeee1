//! Lowers a model's decays, and the calls that take them.

use std::sync::Arc;

use hadrix_expr::syntax::Call;
use hadrix_expr::{Ast, Comparison, Graph, Input, Node, Op, Program};
use hadrix_tables::Table;

use super::calls::{Calls, Part, wrong_argument, wrong_call};
use super::uses::FIRST_PART;
use super::{Requirement, Set, Uses};
use crate::Error;
use crate::amplitude::{Amplitude, Complex, Partial, Product};
use crate::model::dalitz::{CheckedComponent, CheckedDecay};
use crate::model::{Channel, Formula};
use crate::plane::{Method, Plane, Points};
use crate::shapes::{Kind, MixingTerm, Shape};

/// One flavour of a decay.
#[derive(Clone, Copy, Debug)]
pub(super) struct Flavour {
    /// Its place among the channel's.
    pub decay: usize,
    pub is_conjugate: bool,
    pub is_mirrored: bool,
}

struct LoweredComponent {
    parameters: Vec<Node>,
    /// What each wave is multiplied by, besides the component's coefficient.
    values: Vec<[Node; 2]>,
    /// For the decay and for its conjugate: the whole factor of each wave.
    coefficients: [Vec<[Node; 2]>; 2],
}

pub(super) struct LoweredDecay {
    pub checked: Arc<CheckedDecay>,
    pub axes: [usize; 2],
    pub efficiency: Node,
    pub requirements: Vec<Requirement>,
    outside: Node,
    veto: Node,
    components: Vec<LoweredComponent>,
}

impl LoweredDecay {
    pub fn amplitude(&self, graph: &mut Graph, Flavour { is_conjugate, is_mirrored, .. }: Flavour) -> Amplitude {
        let CheckedDecay { name, shared, components, is_coherent, .. } = &*self.checked;
        let axes = if is_mirrored { [self.axes[1], self.axes[0]] } else { self.axes };
        let (columns, mut partials) = (axes.map(|axis| graph.column(axis as u32)), Vec::new());
        let constants = shared.map(|value| graph.constant(value));
        for (index, (checked, lowered)) in components.iter().zip(&self.components).enumerate() {
            for (wave, &coefficient) in checked.waves.iter().zip(&lowered.coefficients[usize::from(is_conjugate)]) {
                let value = wave.nodes(graph, columns, &constants, &lowered.parameters);
                let (wave, parameters) = (wave.clone(), lowered.parameters.clone());
                partials.push(Partial { component: index, coefficient, wave, parameters, value });
            }
        }
        let wrappers = [(is_conjugate, "conjugate"), (is_mirrored, "mirror")].into_iter().filter(|it| it.0);
        Amplitude {
            name: wrappers.fold(name.clone(), |name, (_, wrapper)| format!("{wrapper}({name})")),
            components: components.iter().map(|component| component.name.clone()).collect(),
            product: if *is_coherent { Product::Square } else { Product::Incoherent },
            shared: *shared,
            partials,
            axes,
            is_mirrored,
        }
    }
}

/// The Dalitz plots of `decays`. Those in the same observables share one, and with it their vetoes.
pub(super) fn planes(graph: &mut Graph, model: &Channel, decays: &[LoweredDecay]) -> Result<Vec<Arc<Plane>>, Error> {
    let mut planes: Vec<Arc<Plane>> = Vec::new();
    for first @ LoweredDecay { checked, axes, .. } in decays {
        if planes.iter().any(|plane| plane.axes == *axes) {
            continue;
        }
        let (mut method, mut allowed) = (&Method::Quadrature, graph.truth(true));
        for other in decays.iter().filter(|other| other.axes.iter().any(|axis| axes.contains(axis))) {
            let refuse = |fault: &str| {
                let message = format!("`{}` and `{}` share an observable, {fault}", checked.name, other.checked.name);
                other.checked.place.error(&message, None)
            };
            if other.axes != *axes || other.checked.kinematics != checked.kinematics {
                return Err(refuse("so they must have the same observables and masses, or be in two categories"));
            }
            method = match (method, &other.checked.method) {
                (Method::Quadrature, own) | (own, Method::Quadrature) => own,
                (earlier, own) if earlier == own => own,
                _ => return Err(refuse("so only one of them may have a `grid` or a `simulation`")),
            };
            let passes = graph.not(other.veto);
            allowed = graph.and(allowed, passes);
        }
        for (&axis, pair) in axes.iter().zip([2, 1]) {
            let (x, [least, most]) = (graph.column(axis as u32), checked.kinematics.limits(pair));
            let intervals = &model.observables[axis].intervals;
            if !intervals.iter().any(|&[low, high]| low <= least && most <= high) {
                allowed = graph.build(|it| {
                    let x = it.expr(x);
                    let within =
                        |&[low, high]: &[f64; 2]| x.compare(Comparison::GreaterOrEqual, low).and(x.less_than(high));
                    intervals
                        .iter()
                        .map(within)
                        .fold(it.number(0.0), |any, one| any.or(one))
                        .and(it.expr(allowed))
                        .node()
                });
            }
        }
        let plane = Plane {
            name: checked.name.clone(),
            axes: *axes,
            kinematics: checked.kinematics,
            outer: checked.square,
            inside: graph.not(first.outside),
            allowed,
            given: None,
            is_simulated: false,
            area: f64::NAN,
        };
        let plane = plane.measured(graph, method, axes.map(|axis| model.observables[axis].range));
        let refuse =
            |fault| checked.place.error(&format!("the Dalitz plot of `{}` is of no use: {fault}", checked.name), None);
        planes.push(plane.map_err(refuse)?.into());
    }
    Ok(planes)
}

/// See [`Model::amplitudes`](crate::Model::amplitudes). `decay` is a place among the channel's.
pub(crate) fn amplitudes(model: &Channel, decay: usize, points: &Table) -> Result<Table, Error> {
    // Its other formulas may need columns that the points lack.
    let checked = Arc::new(CheckedDecay { efficiency: None, ..CheckedDecay::clone(&model.decays[decay]) });
    let alone = Channel { formula: checked.outside.clone(), decays: vec![checked], ..model.clone() };
    let (mut graph, lowered) = super::calls::lower_decays(&alone)?;
    let amplitude = lowered[0].amplitude(&mut graph, Flavour { decay: 0, is_conjugate: false, is_mirrored: false });
    let (mut names, mut nodes) = (Vec::new(), Vec::new());
    graph.build(|it| {
        let term = |factor, partial: &Partial| Complex::of(it, factor) * Complex::of(it, partial.value);
        for (index, (name, component)) in amplitude.components.iter().zip(&lowered[0].components).enumerate() {
            let own = amplitude.partials.iter().filter(|partial| partial.component == index).zip(&component.values);
            nodes.extend(Complex::sum(it, own.map(|(partial, &value)| term(value, partial))).nodes());
            names.extend(["re", "im"].map(|part| format!("{name}.{part}")));
        }
        nodes.extend(Complex::sum(it, amplitude.partials.iter().map(|it| term(it.coefficient, it))).nodes());
        names.extend(["re", "im"].map(String::from));
    });
    let mut squares = Points { weights: vec![1.0; points.rows()], ..Points::default() };
    for (column, name) in squares.columns.iter_mut().zip(&alone.decays[0].observables) {
        points.column(name).ok_or_else(|| Error::Unsuitable(format!("the points have no column `{name}`")))?;
        *column = crate::events::numbers(points, name).into_owned();
    }
    let columns = squares.run(&Program::compile(&graph, &nodes), nodes.len(), amplitude.axes, &model.starts());
    Ok(names.iter().zip(columns).try_fold(Table::new(), |table, (name, column)| table.with(name, column))?)
}

impl Calls<'_> {
    /// A formula of the parameters alone.
    fn uniform(&mut self, graph: &mut Graph, formula: &Formula) -> Result<Node, Error> {
        let node = graph.lower_real(&formula.ast, self).map_err(|error| formula.locate(&error))?;
        Some(node).filter(|&node| graph.is_uniform(node)).ok_or_else(|| {
            formula.error("a component's numbers may depend on parameters, but not on an observable or a column", None)
        })
    }

    fn component(
        &mut self,
        graph: &mut Graph,
        component: &CheckedComponent,
        requirements: &mut Vec<Requirement>,
    ) -> Result<LoweredComponent, Error> {
        let keys = component.waves[0].shape.parameters().iter().copied().chain([("radius", Kind::NonNegative, None)]);
        let mut parameters = Vec::new();
        for (formula, (key, kind, _)) in component.parameters.iter().zip(keys) {
            let value = self.uniform(graph, formula)?;
            let requirement =
                graph.build(|it| kind.requirement(it.expr(value)).map(|(holds, demand)| (holds.node(), demand)));
            requirements.extend(requirement.map(|(holds, demand)| {
                let subject = format!("the {key} of `{}`", component.name);
                Requirement { holds, value, subject, demand, is_firm: true, origin: None }
            }));
            parameters.push(value);
        }
        let mut pair = |[a, b]: &[Formula; 2]| Ok::<_, Error>([self.uniform(graph, a)?, self.uniform(graph, b)?]);
        let (own, cp) = (pair(&component.coefficient)?, component.cp.as_ref().map(&mut pair).transpose()?);
        let values = component.values.iter().map(pair).collect::<Result<Vec<_>, _>>()?;
        Ok(graph.build(|it| {
            let complex = |[a, b]: [_; 2]| if component.is_polar { Complex::polar(a, b) } else { Complex::new(a, b) };
            let mut values: Vec<_> = values.iter().map(|value| complex(value.map(|node| it.expr(node)))).collect();
            values.resize(component.waves.len(), Complex::real(it.number(1.0)));
            let coefficients = [1.0, -1.0].map(|sign| {
                let part =
                    |part: usize| cp.map_or(it.expr(own[part]), |cp| it.expr(own[part]) + sign * it.expr(cp[part]));
                values.iter().map(|&value| (complex([0, 1].map(part)) * value).nodes()).collect()
            });
            LoweredComponent { parameters, values: values.into_iter().map(Complex::nodes).collect(), coefficients }
        }))
    }

    pub fn decay(&mut self, graph: &mut Graph, checked: &Arc<CheckedDecay>) -> Result<LoweredDecay, Error> {
        let axis = |name: &String| self.names.model.observable_names().position(|known| known == name);
        let axes =
            checked.observables.each_ref().map(|name| axis(name).expect("a channel keeps its decays' observables"));
        let mut condition = |formula: &Formula| {
            let node = graph.lower_condition(&formula.ast, self).map_err(|error| formula.locate(&error))?;
            let uses = Uses::of(graph, node);
            let is_fixed = uses.is_within(Set::EMPTY.with(axes[0]).with(axes[1])) && !uses.scalars;
            let message = "a veto may depend on the two squared masses alone";
            Some(node)
                .filter(|_| is_fixed)
                .ok_or_else(|| formula.error(message, Some("anything else belongs in the cut")))
        };
        let (outside, veto) = (condition(&checked.outside)?, checked.veto.as_ref().map(condition).transpose()?);
        let efficiency = match &checked.efficiency {
            Some(formula) => graph.lower_real(&formula.ast, self).map_err(|error| formula.locate(&error))?,
            None => graph.constant(1.0),
        };
        let mut requirements = Vec::new();
        let components = checked.components.iter().map(|component| self.component(graph, component, &mut requirements));
        let (components, veto) = (components.collect::<Result<_, _>>()?, veto.unwrap_or(graph.truth(false)));
        Ok(LoweredDecay { checked: checked.clone(), axes, efficiency, requirements, outside, veto, components })
    }

    fn flavour(&mut self, graph: &mut Graph, call: &Call, ast: &Ast) -> Result<Flavour, hadrix_expr::Error> {
        let mut node = graph.lower_real(ast, self)?;
        while let Op::Input(Input::Column(index @ FIRST_PART..)) = graph.op(node) {
            match self.parts[(index - FIRST_PART) as usize] {
                Part::Decay { flavour, is_normalised: true } => return Ok(flavour),
                Part::Named { body, .. } => node = body,
                _ => break,
            }
        }
        Err(wrong_argument(ast, format!("`{}` needs a decay here, or its `conjugate` or `mirror`", call.name)))
    }

    /// A call of `conjugate`, `mirror` or `intensity`.
    pub fn of_decay(&mut self, graph: &mut Graph, call: &Call) -> Result<Part, hadrix_expr::Error> {
        let [argument] = &call.arguments[..] else {
            return Err(wrong_call(
                call,
                format!("`{}` takes one decay, not {} arguments", call.name, call.arguments.len()),
            ));
        };
        let mut flavour = self.flavour(graph, call, argument)?;
        let [_, m2, m3] = self.names.model.decays[flavour.decay].kinematics.daughters;
        if call.name == "mirror" && m2 != m3 {
            return Err(wrong_call(
                call,
                "`mirror` exchanges the daughters 2 and 3, so their masses must be equal".to_owned(),
            ));
        }
        flavour.is_conjugate ^= call.name == "conjugate";
        flavour.is_mirrored ^= call.name == "mirror";
        Ok(Part::Decay { flavour, is_normalised: call.name != "intensity" })
    }

    pub fn mixing(&mut self, graph: &mut Graph, call: &Call) -> Result<Part, hadrix_expr::Error> {
        if ![6, 8, 10].contains(&call.arguments.len()) {
            let help =
                "write mixing(direct, mixed, t, tau, x, y), and add bias and sigma, and then |q/p| and its phase";
            let message = format!("`mixing` takes 6, 8 or 10 arguments, not {}", call.arguments.len());
            return Err(wrong_call(call, message).with_help(help));
        }
        let flavours = [self.flavour(graph, call, &call.arguments[0])?, self.flavour(graph, call, &call.arguments[1])?];
        let [direct, mixed] = flavours.map(|flavour| &self.names.model.decays[flavour.decay]);
        if direct.observables != mixed.observables
            || [direct, mixed].iter().any(|it| !it.is_coherent || it.components.is_empty())
        {
            return Err(wrong_call(call, "`mixing` needs two coherent amplitudes in the same observables".to_owned()));
        }
        let time = self.observable(call, &call.arguments[2])?;
        let plane =
            self.names.model.observables.iter().enumerate().filter(|it| direct.observables.contains(&it.1.name));
        let own = plane.fold(Set::EMPTY, |own, (axis, _)| own.with(axis));
        if own.contains(time) {
            return Err(wrong_argument(&call.arguments[2], "this must be the decay time".to_owned()));
        }
        let mut timing = call.clone();
        timing.arguments = call.arguments[2..call.arguments.len().min(8)].into();
        let given = self.given(graph, &timing, &MixingTerm::Direct.signature(), (1, own.with(time)))?;
        let mut ratio = [1.0, 0.0].map(|part| graph.constant(part));
        for (part, ast) in ratio.iter_mut().zip(call.arguments.iter().skip(8)) {
            *part = graph.lower_real(ast, self)?;
            if !graph.is_uniform(*part) {
                return Err(wrong_argument(ast, "q/p may depend on parameters alone".to_owned()));
            }
        }
        Ok(Part::Mixing { flavours, time, given, ratio })
    }
}
