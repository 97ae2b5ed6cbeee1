//! Finds where a model is no density, and says why.

mod mend;
mod steps;

use hadrix_expr::Node;
pub(crate) use mend::mend;
pub(crate) use steps::moving_steps;

use crate::Cost;
use crate::density::{Choice, Density, Point, Uses};
use crate::events::Events;
use crate::generate::philox;
use crate::model::Channel;
use crate::report::{count, grouped, significant};

/// A density that is less negative than this share of its mean magnitude is taken for a rounded zero.
const ROUNDING: f64 = 1e-10;
/// The operations to spend on looking for a negative place, which only a convolution comes near.
const MOST_WORK: f64 = 2e8;

pub(crate) struct Diagnosis {
    pub cause: String,
    /// Whether it breaks a rule on a shape's parameters.
    pub is_firm: bool,
}

/// Such as `x = 1.5, y = 2`.
fn position(model: &Channel, density: &Density, columns: &[impl AsRef<[f64]>], row: usize) -> String {
    let names = model.observables.iter().map(|observable| &observable.name).chain(&density.conditions);
    let values = names.zip(columns).map(|(name, column)| format!("{name} = {}", significant(column.as_ref()[row], 6)));
    values.collect::<Vec<_>>().join(", ")
}

/// The first requirement that does not hold at `point`. `columns` serve those that differ between events.
pub(crate) fn broken_requirement(
    model: &Channel,
    density: &Density,
    point: &Point,
    columns: &[impl AsRef<[f64]>],
) -> Option<Diagnosis> {
    density.requirements.iter().find_map(|requirement| {
        let (value, place) = if density.integrator.graph.is_uniform(requirement.holds) {
            let values = point.values(&[requirement.holds, requirement.value]);
            ((values[0] == 0.0).then_some(values[1])?, String::new())
        } else {
            let row = point.rows(requirement.holds, columns).iter().position(|&holds| holds == 0.0)?;
            (point.rows(requirement.value, columns)[row], format!(" at {}", position(model, density, columns, row)))
        };
        let demand = if value.is_finite() { requirement.demand } else { "must be finite" };
        let cause = format!("{} is {}{place}, but {demand}", requirement.subject, significant(value, 6));
        let shown = requirement.origin.as_ref().map(|origin| model.place_of(origin).error(&cause, None).to_string());
        Some(Diagnosis { cause: shown.unwrap_or(cause), is_firm: requirement.is_firm })
    })
}

/// Refuses an event for which a `choose` has no branch.
pub(crate) fn check_choices(model: &Channel, density: &Density, events: &Events) -> Result<(), crate::Error> {
    for Choice { index, branches, origin } in &density.source.choices {
        let (point, columns) = (density.at(&model.starts()), events.columns());
        let indices = point.rows(*index, &columns);
        if let Some(row) = indices.iter().position(|index| !(-0.5..*branches as f64 - 0.5).contains(index)) {
            let (index, place) = (significant(indices[row], 6), position(model, density, &columns, row));
            let message = format!("this is {index} at {place}, but `choose` has the branches 0 to {}", branches - 1);
            return Err(model.place_of(origin).error(&message, Some("add a branch, or cut such rows")));
        }
    }
    Ok(())
}

/// Why the likelihood or its gradient is not finite at these values.
pub(crate) fn diagnose(model: &Channel, density: &Density, events: &Events, values: &[f64]) -> Diagnosis {
    type Test = fn(f64) -> bool;
    let (point, columns) = (density.at(values), events.columns());
    broken_requirement(model, density, &point, &columns).unwrap_or_else(|| {
        let at_events = point.rows(density.root.value, &columns);
        let faults: [(&str, Test); 4] = [
            ("not a number", f64::is_nan),
            ("negative", |value| value < 0.0),
            ("zero", |value| value < f64::MIN_POSITIVE),
            ("infinite", f64::is_infinite),
        ];
        // A curve may have any sign, and what is wrong with it cannot be mended as for a density.
        let is_curve = model.cost == Cost::LeastSquares;
        let faults = faults.into_iter().filter(|(what, _)| !is_curve || !["negative", "zero"].contains(what));
        let cause = faults.into_iter().find_map(|(what, applies)| {
            let place = position(model, density, &columns, at_events.iter().position(|&value| applies(value))?);
            let number = grouped(at_events.iter().filter(|&&value| applies(value)).count());
            Some(format!("the density is {what} at {number} of {}, first at {place}", count(events.len(), "event")))
        });
        Diagnosis {
            cause: cause.unwrap_or_else(|| "the slope of the likelihood is not finite".to_owned()),
            is_firm: is_curve,
        }
    })
}

/// About `size` points over the ranges of the observables that `formula` uses, with the rest taken from events.
fn survey(point: &mut Point, formula: Node, events: &Events, size: usize) -> Vec<Vec<f64>> {
    let uses = Uses::of(&point.integrator.graph, formula);
    let (used, columns) = (uses.observables, events.columns());
    let parts = (size as f64).powf(1.0 / used.iter().count().max(1) as f64) as usize;
    let grids: Vec<(usize, Vec<f64>)> =
        used.iter().map(|observable| (observable, point.grid(formula, observable, parts))).collect();
    let all = grids.iter().try_fold(1_usize, |product, (_, grid)| product.checked_mul(grid.len()));
    let complete = all.filter(|&all| all <= 4 * size && !uses.conditions);
    let pick = |row: usize, column: usize, choices: usize| {
        philox::block([row as u32, column as u32, 0, 0], 0)[0] as usize % choices
    };

    let rows = 0..complete.unwrap_or(4 * size);
    let mut surveyed: Vec<Vec<f64>> = columns
        .iter()
        .map(|column| rows.clone().map(|row| column[pick(row, columns.len(), column.len())]).collect())
        .collect();
    let mut stride = 1;
    for (observable, grid) in grids {
        let index =
            |row: usize| if complete.is_some() { row / stride % grid.len() } else { pick(row, observable, grid.len()) };
        surveyed[observable] = rows.clone().map(|row| grid[index(row)]).collect();
        stride = stride.saturating_mul(grid.len());
    }
    surveyed
}

/// Where `formula` is most negative within the ranges, if it is so anywhere.
pub(crate) fn negative_place(
    model: &Channel,
    density: &Density,
    events: &Events,
    point: &mut Point,
    formula: Node,
) -> Option<String> {
    let used = Uses::of(&point.integrator.graph, formula).observables;
    let (several, formula) = (used.iter().count() > 1, point.integrator.outside_gaps(formula, used));
    let affordable = (MOST_WORK / point.integrator.graph.work(&[formula])) as usize;
    let columns = survey(point, formula, events, affordable.clamp(1 << 6, if several { 1 << 16 } else { 1 << 12 }));
    let values = point.rows(formula, &columns);
    let finite = values.iter().enumerate().filter(|(_, value)| value.is_finite());
    let magnitude = finite.clone().map(|(_, value)| value.abs()).sum::<f64>() / values.len() as f64;
    let (row, &least) = finite.min_by(|a, b| a.1.total_cmp(b.1))?;
    (least < -ROUNDING * magnitude).then(|| position(model, density, &columns, row))
}
