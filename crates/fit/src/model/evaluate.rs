//! A model's values at points that its user chooses.

use hadrix_tables::Table;

use super::{Channel, Content, Model, place_among};
use crate::Error;
use crate::density::{self, Density, Probes, Set};
use crate::events::numbers;

impl Model {
    /// The normalised density at each row of `points`, at the starting values. No range or cut applies, but it is
    /// zero beyond a Dalitz plot and in its veto. Each observable is the column of its name, even if a fit computes it.
    ///
    /// # Errors
    /// If the points lack a column, or the model has several categories.
    pub fn density(&self, points: &Table) -> Result<Vec<f64>, Error> {
        let [channel] = &self.channels[..] else {
            return Err(Error::Unsuitable("a model with several categories has no one density".to_owned()));
        };
        let (decays, generated) = (channel.decays.clone(), channel.clone().for_generated());
        let channel = Channel { name: None, when: None, content: Content::OneEvent, error: None, decays, ..generated };
        channel.require_table(points)?;
        channel.observables.iter().try_for_each(|observable| observable.require_numbers(points))?;
        let density = Density::new(&channel, points)?;
        let names = channel.observable_names().chain(density.conditions.iter().map(String::as_str));
        let columns: Vec<_> = names.map(|name| numbers(points, name).into_owned()).collect();
        let probes = Probes { columns: &columns, events: 1e12, are_even: true };
        let density = density.refined(&channel, &channel.starts(), &probes)?.0.unwrap_or(density);
        let density = density.with_finer_planes(&channel, &channel.starts(), 1.0)?.unwrap_or(density);
        let mut point = density.at(&channel.starts());
        let node = point.integrator.within_planes(density.normalised, Set::first(density.observables()));
        Ok(point.rows(node, &columns))
    }

    /// The amplitudes of a decay at each row of `points`, at the starting values. Each component has the columns
    /// `NAME.re` and `NAME.im`, which leave out its coefficient, and the whole amplitude has `re` and `im`.
    ///
    /// # Errors
    /// If the model uses no such decay, or the points lack one of its observables.
    pub fn amplitudes(&self, decay: &str, points: &Table) -> Result<Table, Error> {
        let all =
            self.channels.iter().flat_map(|channel| channel.decays.iter().enumerate().map(move |it| (channel, it)));
        let place = place_among(all.clone().map(|(_, (_, it))| it.name.as_str()), decay, ["decay", "decays"])?;
        let (channel, (index, found)) = all.clone().nth(place).expect("it has been found");
        let mut axes = channel.observables.iter().filter(|observable| found.observables.contains(&observable.name));
        axes.try_for_each(|axis| axis.require_numbers(points))?;
        density::amplitudes(channel, index, points)
    }
}
