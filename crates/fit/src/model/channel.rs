//! One category of a model, or a whole model that has none, with all that it inherits.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::dalitz::CheckedDecay;
use super::formula::Written;
use super::keys::Keys;
use super::{Cost, Definitions, Formula, Observable, Origin, Parameter, Place};
use crate::Error;
use crate::density::COMBINATORS;
use crate::plane::Method;
use crate::shapes::{Joint, Shape};

/// The column of a generated table that names each row's category.
pub(crate) const CATEGORY_COLUMN: &str = "category";

#[derive(Clone)]
pub(crate) struct Channel {
    /// That of its category.
    pub name: Option<String>,
    pub observables: Vec<Observable>,
    /// For each observable, how it is computed, unless it is the column of its name.
    pub sources: Vec<Option<Formula>>,
    /// All of the model's.
    pub parameters: Arc<[Parameter]>,
    /// The places among them of the free ones that its formula uses. They are in the order of the formula, so that
    /// categories of one form give the same code.
    pub used: Vec<usize>,
    pub definitions: Definitions,
    pub formula: Formula,
    pub when: Option<Formula>,
    pub cut: Option<Formula>,
    pub extended: bool,
    pub cost: Cost,
    /// What a row stands for, or for least squares what was measured there.
    pub content: Content,
    /// The error of that.
    pub error: Option<Formula>,
    pub shapes: Vec<Arc<dyn Shape>>,
    /// With the templates.
    pub joints: Vec<Arc<dyn Joint>>,
    /// Those that its formula uses, and the names of all.
    pub decays: Vec<Arc<CheckedDecay>>,
    pub decay_names: Vec<String>,
    pub place: Place,
}

#[derive(Clone, Debug)]
pub(crate) enum Content {
    OneEvent,
    Weight(Formula),
    Counts(Formula),
    Value(Formula),
}

/// The content and the error that `keys` ask for, if they suit the cost.
pub(super) fn content_of(keys: &Keys, place: &Place) -> Result<(Content, Option<Formula>), Error> {
    let parse = |written: &Option<Written>| written.clone().map(Written::parse).transpose();
    let (cost, error) = (keys.cost.unwrap_or_default(), parse(&keys.error)?);
    let is_least_squares = cost == Cost::LeastSquares;
    let refuse = |formula: Formula, message: &str, help| Err(formula.error(message, help));
    let content = match (parse(&keys.weight)?, parse(&keys.counts)?, parse(&keys.value)?) {
        (_, _, Some(value)) if !is_least_squares => {
            return refuse(value, "`value` is for points with errors", Some("add cost = \"least_squares\""));
        }
        (Some(other), ..) | (_, Some(other), _) if is_least_squares => {
            return refuse(other, "least squares takes neither `weight` nor `counts`", Some("use `value` and `error`"));
        }
        (_, _, Some(value)) if error.is_some() => Content::Value(value),
        _ if is_least_squares => {
            return Err(place.error(
                "least squares needs `value` and `error`",
                Some("for example, value = \"y\" and error = \"dy\""),
            ));
        }
        (Some(weight), Some(_), _) => {
            return refuse(
                weight,
                "bins with `counts` take no `weight`",
                Some("scale the counts, and give their `error`"),
            );
        }
        (_, Some(counts), _) if !cost.has_bins() => {
            return refuse(counts, "`counts` needs a binned cost", Some("add cost = \"binned\""));
        }
        (_, Some(counts), _) => Content::Counts(counts),
        (Some(weight), ..) => Content::Weight(weight),
        (None, ..) => Content::OneEvent,
    };
    match (&content, &error) {
        (Content::OneEvent | Content::Weight(_), Some(error)) => {
            refuse(error.clone(), "`error` belongs to `counts` or to `value`", None)
        }
        (Content::Weight(formula), _) | (_, Some(formula)) if cost == Cost::Pearson => refuse(
            formula.clone(),
            "Pearson's chi-square needs plain counts",
            Some("use cost = \"chi2\" or \"binned\""),
        ),
        _ => Ok((content, error)),
    }
}

/// See [`Channel::used`].
pub(super) fn used_parameters(channel: &Channel) -> Vec<usize> {
    let mut free: HashMap<&str, usize> = channel
        .parameters
        .iter()
        .zip(0..)
        .filter(|(it, _)| !it.fixed)
        .map(|(it, index)| (it.name.as_str(), index))
        .collect();
    channel.names_in_use().filter_map(|name| free.remove(name)).collect()
}

/// Those of `decays` that `formula` names.
pub(super) fn used_decays(
    decays: &[Arc<CheckedDecay>],
    definitions: &Definitions,
    formula: &Formula,
) -> Result<Vec<Arc<CheckedDecay>>, Error> {
    let names: HashSet<&str> = definitions.names_in(formula).collect();
    let used: Vec<_> = decays.iter().filter(|decay| names.contains(&*decay.name)).cloned().collect();
    for formula in used.iter().flat_map(|decay| decay.formulas()) {
        if let Some(name) = definitions.names_in(formula).find(|name| decays.iter().any(|decay| decay.name == *name)) {
            return Err(formula.error(&format!("a decay cannot be made of the decay `{name}`"), None));
        }
    }
    Ok(used)
}

impl Channel {
    /// Those that make its density: its decays', and its own.
    pub fn formulas(&self) -> impl Iterator<Item = &Formula> + Clone {
        self.decays.iter().flat_map(|decay| decay.formulas()).chain([&self.formula])
    }

    /// The names in those and in the definitions that they need, some more than once.
    pub fn names_in_use(&self) -> impl Iterator<Item = &str> {
        self.formulas().flat_map(|formula| self.definitions.names_in(formula))
    }

    /// Its observables, and then the third squared mass of each of its Dalitz plots.
    pub fn projections(&self) -> impl Iterator<Item = &str> {
        self.observable_names().chain(self.plots().map(|decay| decay.third.as_str()))
    }

    /// The first decay on each of its Dalitz plots.
    pub fn plots(&self) -> impl Iterator<Item = &CheckedDecay> {
        let is_first =
            |&index: &usize| self.decays[..index].iter().all(|it| it.observables != self.decays[index].observables);
        (0..self.decays.len()).filter(is_first).map(|index| &*self.decays[index])
    }

    pub fn free(&self) -> impl Iterator<Item = &Parameter> + Clone {
        self.used.iter().map(|&index| &self.parameters[index])
    }

    /// The places of those among all free parameters.
    pub fn places(&self) -> Vec<usize> {
        let before = |free: &mut usize, it: &Parameter| Some(std::mem::replace(free, *free + usize::from(!it.fixed)));
        let places: Vec<usize> = self.parameters.iter().scan(0, before).collect();
        self.used.iter().map(|&index| places[index]).collect()
    }

    pub fn starts(&self) -> Vec<f64> {
        self.free().map(|parameter| parameter.start).collect()
    }

    pub fn observable_names(&self) -> impl Iterator<Item = &str> + Clone {
        self.observables.iter().map(|observable| observable.name.as_str())
    }

    pub fn declared_names(&self) -> impl Iterator<Item = &str> + Clone {
        let own: HashSet<&str> = self.observable_names().collect();
        self.observable_names()
            .chain(self.definitions.computed().filter(move |name| !own.contains(name)))
            .chain(self.parameters.iter().map(|parameter| parameter.name.as_str()))
            .chain(self.definitions.names())
            .chain(self.decay_names.iter().map(String::as_str))
    }

    /// What its formula can call that no other formula can.
    pub fn density_names(&self) -> impl Iterator<Item = String> {
        let signatures = self.shapes.iter().map(|it| it.signature()).chain(self.joints.iter().map(|it| it.signature()));
        signatures.map(|signature| signature.name.into_owned()).chain(COMBINATORS.map(String::from))
    }

    /// The numbers that each row has besides its observables, with their keys: its content, and the error of that.
    pub fn extras(&self) -> impl Iterator<Item = (&'static str, &Formula)> + Clone {
        let content = match &self.content {
            Content::OneEvent => None,
            Content::Weight(formula) => Some(("weight", formula)),
            Content::Counts(formula) => Some(("counts", formula)),
            Content::Value(formula) => Some(("value", formula)),
        };
        content.into_iter().chain(self.error.iter().map(|formula| ("error", formula)))
    }

    /// The formulas that are worked out once for each row, but for those of the observables.
    pub fn row_formulas(&self) -> impl Iterator<Item = &Formula> + Clone {
        let exclusions = self.decays.iter().flat_map(|decay| decay.exclusions());
        self.when.iter().chain(&self.cut).chain(self.extras().map(|(_, formula)| formula)).chain(exclusions)
    }

    /// Whether the events in a bin are a Poisson count.
    pub fn has_plain_counts(&self) -> bool {
        !matches!(self.content, Content::Weight(_)) && self.error.is_none()
    }

    /// Whether its cost's curvature does not give the errors.
    pub fn is_weighted(&self) -> bool {
        !self.cost.is_chi2() && (matches!(self.content, Content::Weight(_)) || self.error.is_some())
    }

    pub fn place_of(&self, origin: &Origin) -> Place {
        let named = self.definitions.all().into_iter().find(|(name, _)| Some(*name) == origin.definition.as_deref());
        named.map_or(&self.formula, |(_, formula)| formula).place(origin.span.clone())
    }

    /// `message`, with the category that it is about if there is one.
    pub fn about(&self, message: String) -> String {
        self.name.as_ref().map_or_else(|| message.clone(), |name| format!("in `{name}`, {message}"))
    }

    /// Whether [`for_generated`](Self::for_generated) changes which rows are fitted, or how.
    pub fn has_selection(&self) -> bool {
        let is_simulated = self.decays.iter().any(|decay| matches!(decay.method, Method::Simulation(_)));
        let has_formula = self.when.is_some() || self.cut.is_some() || self.extras().next().is_some();
        has_formula || is_simulated || self.sources.iter().any(Option::is_some)
    }

    /// For a table of events that were drawn from it. Points for least squares stay as they are.
    pub fn for_generated(self) -> Self {
        let when = self.name.as_ref().map(|name| {
            let text = format!("{CATEGORY_COLUMN} == '{name}'");
            Written::code("the category of a generated event", text).parse().expect("a category's name has no quotes")
        });
        let (content, error) = if self.cost == Cost::LeastSquares {
            (self.content.clone(), self.error.clone())
        } else {
            (Content::OneEvent, None)
        };
        let (sources, definitions) =
            (vec![None; self.observables.len()], self.definitions.clone().without_observables());
        let unsimulated = self.with_quadrature(|method| matches!(method, Method::Simulation(_)));
        Self { when, cut: None, content, error, sources, definitions, ..unsimulated }
    }

    /// With the quadrature for each decay whose method `is_replaced`.
    pub fn with_quadrature(mut self, is_replaced: impl Fn(&Method) -> bool) -> Self {
        for decay in self.decays.iter_mut().filter(|decay| is_replaced(&decay.method)) {
            Arc::make_mut(decay).method = Method::Quadrature;
        }
        self
    }
}
