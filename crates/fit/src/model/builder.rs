//! Collects the parts of a model, from Rust or from a file, and checks them.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::channel::{content_of, used_decays, used_parameters};
use super::dalitz::{CheckedDecay, Decay};
use super::formula::Written;
use super::keys::{Keys, key_setters};
use super::{
    Blinding, Category, Channel, Constraint, Cost, Definitions, Formula, Model, Observable, Parameter, Place, Template,
};
use crate::Error;
use crate::density::COMBINATORS;
use crate::shapes::{self, Joint};

const MAX_OBSERVABLES: usize = 32;
const MAX_PARAMETERS: usize = 2_000;
const MAX_CATEGORIES: usize = 500;
const MAX_DECAYS: usize = 200;

/// The parts of a [`Model`]. Each method stands for the table or key of the same meaning in a model file.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct ModelBuilder {
    pub(super) observables: Vec<Observable>,
    pub(super) parameters: Vec<Parameter>,
    pub(super) definitions: Vec<(String, Place, Written)>,
    pub(super) templates: Vec<Template>,
    pub(super) decays: Vec<Decay>,
    pub(super) constraints: Vec<Constraint>,
    pub(super) blinding: Option<Blinding>,
    pub(super) keys: Keys,
    /// Of the keys.
    pub(super) place: Place,
}

impl ModelBuilder {
    /// Adds an observable.
    pub fn observable(mut self, observable: Observable) -> Self {
        self.observables.push(observable);
        self
    }

    /// Adds a parameter.
    pub fn parameter(mut self, parameter: Parameter) -> Self {
        self.parameters.push(parameter);
        self
    }

    /// Names an expression: a derived parameter, a condition, or a part of the density.
    pub fn define(mut self, name: impl Into<String>, formula: impl Into<String>) -> Self {
        let name = name.into();
        let role = format!("the definition of `{name}`");
        self.definitions.push((name, Place::Code, Written::code(role, formula)));
        self
    }

    /// Adds a shape that is made from a histogram or a sample, which formulas call by its name.
    pub fn template(mut self, template: Template) -> Self {
        self.templates.push(template);
        self
    }

    /// Adds a three-body decay, whose name is then a density on its Dalitz plot.
    pub fn decay(mut self, decay: Decay) -> Self {
        self.decays.push(decay);
        self
    }

    /// Adds a Gaussian constraint on several quantities. For one parameter, see [`Parameter::constraint`].
    pub fn constraint(mut self, constraint: Constraint) -> Self {
        self.constraints.push(constraint);
        self
    }

    /// Hides the values of some parameters.
    pub fn blinding(self, blinding: Blinding) -> Self {
        Self { blinding: Some(blinding), ..self }
    }

    key_setters!();

    /// The model whose density is `formula`.
    ///
    /// # Errors
    /// At the first fault that shows without data, such as a start outside its limits.
    pub fn build(mut self, formula: impl Into<String>) -> Result<Model, Error> {
        self.keys.model = Some(Written::code("the model", formula));
        self.finish(Vec::new())
    }

    /// The model of a simultaneous fit, whose cost is the sum of those of `categories`.
    ///
    /// # Errors
    /// As for [`build`](Self::build).
    pub fn simultaneous(self, categories: impl IntoIterator<Item = Category>) -> Result<Model, Error> {
        self.finish(categories.into_iter().collect())
    }

    pub(super) fn finish(mut self, categories: Vec<Category>) -> Result<Model, Error> {
        self.decays.iter().try_for_each(|decay| decay.check_kinematics(&self.observables))?;
        let mut written = self.definitions.clone();
        written.extend(self.decays.iter().flat_map(Decay::definitions));
        self.check_names(&written)?;
        self.check_categories(&categories)?;
        for observable in self.observables.iter().chain(categories.iter().flat_map(|it| &it.observables)) {
            observable.check()?;
        }
        for parameter in &self.parameters {
            parameter.check().map_err(|message| parameter.place.error(&message, None))?;
        }
        self.blinding.iter().try_for_each(|blinding| blinding.check(&self.parameters))?;
        let parse = |(name, _, written): &(String, Place, Written)| Ok((name.clone(), written.clone().parse()?));
        let definitions = written.iter().map(parse).collect::<Result<Vec<_>, Error>>()?;
        let parameters: Arc<[Parameter]> = self.parameters.clone().into();

        let (mut joints, mut notes) = (shapes::built_in_joint(), Vec::new());
        for template in &mut self.templates {
            let names = shapes::built_in().into_iter().map(|shape| shape.signature().name);
            let mut names =
                names.chain(joints.iter().map(|shape| shape.signature().name)).chain(COMBINATORS.map(Into::into));
            if names.any(|name| name == template.name) {
                return Err(template.place.error(&format!("`{}` is already the name of a shape", template.name), None));
            }
            joints.push(template.load(&written, &mut notes)?);
        }
        let decays = self.decays.iter().map(|decay| decay.check(&self.observables, &written, &mut notes).map(Arc::new));
        let decays = decays.collect::<Result<Vec<_>, _>>()?;
        let source = Arc::new((self.clone(), categories.clone()));

        let is_named = !categories.is_empty();
        let whole = Category { keys: Keys::default(), place: self.place.clone(), ..Category::new("", "") };
        let channel = |category| self.channel(category, is_named, &parameters, &definitions, &joints, &decays);
        let categories = if is_named { categories } else { vec![whole] };
        let mut channels = categories.into_iter().map(channel).collect::<Result<Vec<_>, _>>()?;
        drop_others_observables(&mut channels);
        channels.iter().filter(|channel| channel.cost.has_bins()).try_for_each(check_bins)?;

        let own = self.parameters.iter().filter_map(|parameter| {
            let [centre, width] = parameter.constraint?;
            let constraint = Constraint::new(&parameter.name, [format!("`{}`", parameter.name)], [centre]);
            Some(Constraint { place: parameter.place.clone(), ..constraint.widths([width]) })
        });
        let constraints = own.chain(self.constraints).map(Constraint::check).collect::<Result<_, _>>()?;
        let model = Model {
            observables: self.observables,
            parameters,
            channels,
            constraints,
            blinding: self.blinding,
            lost_selection: false,
            notes,
            source,
        };
        model.check_constraints()?;
        Ok(model)
    }

    fn channel(
        &self,
        category: Category,
        is_named: bool,
        parameters: &Arc<[Parameter]>,
        definitions: &[(String, Formula)],
        joints: &[Arc<dyn Joint>],
        decays: &[Arc<CheckedDecay>],
    ) -> Result<Channel, Error> {
        let (keys, place) = (category.keys.or(&self.keys), category.place);
        let Some(formula) = keys.model.clone() else {
            let owner = if is_named { &category.name } else { "fit" };
            return Err(place
                .error(&format!("`{owner}` has no `model`"), Some("for example, model = \"gaussian(x, mu, sigma)\"")));
        };
        let formula = formula.parse()?;
        if self.observables.is_empty() {
            let help = "declare one with its range, as in [observables] x = { range = [0, 10] }";
            return Err(formula.error("the model has no observables", Some(help)));
        }
        let own = |common: &Observable| {
            category.observables.iter().find(|it| it.name == common.name).unwrap_or(common).clone()
        };
        let observables: Vec<Observable> = self.observables.iter().map(own).collect();
        let sources = observables.iter().map(|observable| observable.source.clone().map(Written::parse).transpose());
        let sources = sources.collect::<Result<Vec<_>, _>>()?;
        let computed = observables.iter().zip(&sources);
        let computed = computed.filter_map(|(observable, source)| Some((observable.name.clone(), source.clone()?)));
        let definitions = Definitions::new(definitions.to_vec(), computed.collect())?;
        let ((content, error), cost) = (content_of(&keys, &place)?, keys.cost.unwrap_or_default());
        let (decay_names, decays) =
            (decays.iter().map(|it| it.name.clone()).collect(), used_decays(decays, &definitions, &formula)?);
        if let Some(decay) = decays.first().filter(|_| cost != Cost::Unbinned) {
            return Err(place.error(&format!("the decay `{}` needs the unbinned cost", decay.name), None));
        }
        let channel = Channel {
            name: is_named.then_some(category.name),
            used: Vec::new(),
            parameters: parameters.clone(),
            when: category.when.map(Written::parse).transpose()?,
            cut: keys.cut.map(Written::parse).transpose()?,
            extended: keys.extended.unwrap_or(false) && cost != Cost::LeastSquares,
            shapes: shapes::built_in(),
            joints: joints.to_vec(),
            observables,
            sources,
            definitions,
            formula,
            cost,
            content,
            error,
            decays,
            decay_names,
            place,
        };
        Ok(Channel { used: used_parameters(&channel), ..channel })
    }

    fn check_categories(&self, categories: &[Category]) -> Result<(), Error> {
        if let Some(extra) = categories.get(MAX_CATEGORIES) {
            return Err(extra.place.error(&format!("there are more than {MAX_CATEGORIES} categories"), None));
        }
        let mut seen = HashSet::new();
        for Category { name, observables, place, .. } in categories {
            if name.is_empty()
                || name.trim() != name
                || name.contains(|c: char| c.is_control() || "`'\"=\\".contains(c))
            {
                return Err(place.error("the name of a category must be printable text without quotes or `=`", None));
            }
            if !seen.insert(name) {
                return Err(place.error(&format!("two categories are called `{name}`"), None));
            }
            if let Some(new) = observables.iter().find(|own| self.observables.iter().all(|it| it.name != own.name)) {
                let message = format!("`{}` is no observable of the model, so `{name}` cannot change it", new.name);
                return Err(new.place.error(&message, None));
            }
        }
        Ok(())
    }

    fn check_names(&self, definitions: &[(String, Place, Written)]) -> Result<(), Error> {
        if let Some(extra) = self.observables.get(MAX_OBSERVABLES) {
            return Err(extra.place.error(&format!("there are more than {MAX_OBSERVABLES} observables"), None));
        }
        if let Some(extra) = self.decays.get(MAX_DECAYS) {
            return Err(extra.place.error(&format!("there are more than {MAX_DECAYS} decays"), None));
        }
        if let Some(extra) = self.parameters.get(MAX_PARAMETERS) {
            return Err(extra.place.error(&format!("there are more than {MAX_PARAMETERS} parameters"), None));
        }
        let observables = self.observables.iter().map(|it| (&it.name, &it.place, "an observable"));
        let parameters = self.parameters.iter().map(|it| (&it.name, &it.place, "a parameter"));
        let definitions = definitions.iter().map(|(name, place, _)| (name, place, "a definition"));
        let decays = self.decays.iter().map(|it| (&it.name, &it.place, "a decay"));
        let mut seen = HashMap::new();
        for (name, place, role) in observables.chain(parameters).chain(decays).chain(definitions) {
            if name.trim().is_empty() || name.contains(|c: char| c.is_control() || c == '`') {
                return Err(place.error(&format!("the name of {role} must be printable text without backticks"), None));
            }
            if let Some(earlier) = seen.insert(name, role) {
                return Err(place.error(&format!("`{name}` is already the name of {earlier}"), None));
            }
        }
        Ok(())
    }
}

/// A category does without an observable that only others' formulas use, unless it would have none.
fn drop_others_observables(channels: &mut [Channel]) {
    let uses = |channel: &Channel| {
        let names: HashSet<&str> = channel.names_in_use().collect();
        channel.observable_names().map(|name| names.contains(name)).collect::<Vec<_>>()
    };
    let uses: Vec<Vec<bool>> = channels.iter().map(uses).collect();
    for (channel, own) in channels.iter_mut().zip(&uses).filter(|(_, own)| own.contains(&true)) {
        for index in (0..own.len()).rev().filter(|&index| !own[index] && uses.iter().any(|other| other[index])) {
            channel.observables.remove(index);
            channel.sources.remove(index);
        }
    }
}

pub(super) fn check_bins(channel: &Channel) -> Result<(), Error> {
    for observable @ Observable { name, range, intervals, place, .. } in &channel.observables {
        let Some(edges) = observable.bin_edges() else {
            let message = format!("the cost \"{}\" needs the bins of `{name}`", channel.cost);
            return Err(place.error(&message, Some("add their number, as in bins = 50, or a list of their edges")));
        };
        let is_an_edge = |end: f64| edges.iter().any(|edge| (edge - end).abs() <= 1e-12 * (range[1] - range[0]));
        if let Some(end) = intervals.as_flattened().iter().find(|&&end| !is_an_edge(end)) {
            let message = format!("an interval of `{name}` ends at {end}, which is no edge of its bins");
            return Err(place.error(&message, Some("the bins divide the whole span, gaps included")));
        }
    }
    Ok(())
}
