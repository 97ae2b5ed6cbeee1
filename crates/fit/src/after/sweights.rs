//! sWeights (M. Pivk and F. R. Le Diberder, Nucl. Instrum. Meth. A 555 (2005) 356).

use hadrix_expr::Binary;
use hadrix_tables::Table;
use nalgebra::{DMatrix, DVector};

use crate::cost::Part;
use crate::events::{Events, Fate};
use crate::model::Content;
use crate::{Data, Error, Fit, FitResult};

const MOST_STEPS: usize = 100;
/// The square of a step of the yields, in units of their errors, at which they have settled.
const SETTLED: f64 = 1e-16;

/// The fitted rows of one table, with their sWeights.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Weighted {
    /// The categories that took their rows from it.
    pub categories: Vec<String>,
    /// Those rows, with all their columns and the new ones.
    pub table: Table,
    /// The new ones: `sweight_` and the name of a term. It is 0 in the rows of a category without that term.
    pub columns: Vec<String>,
}

fn column_name(label: &str) -> String {
    let words = label.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    ["sweight"].into_iter().chain(words).collect::<Vec<_>>().join("_")
}

/// A column for each term. `densities` has a row for each event, and `yields` are near those that fit best.
fn solve(densities: &DMatrix<f64>, weights: &DVector<f64>, mut yields: DVector<f64>) -> Option<DMatrix<f64>> {
    // With the shapes fixed and every yield free, the weights of an event add up to 1 and those of a term to its yield.
    for _ in 0..MOST_STEPS {
        let totals = densities * &yields;
        let shares =
            DMatrix::from_fn(densities.nrows(), yields.len(), |row, term| densities[(row, term)] / totals[row]);
        let weighted =
            DMatrix::from_fn(densities.nrows(), yields.len(), |row, term| weights[row] * shares[(row, term)]);
        let information = weighted.tr_mul(&shares);
        let scales = information.diagonal().map(|it| it.sqrt().recip());
        let correlation =
            DMatrix::from_fn(yields.len(), yields.len(), |i, j| information[(i, j)] * scales[i] * scales[j]);
        let inverse = correlation.cholesky().filter(|it| it.l_dirty().diagonal().min() > 1e-6)?.inverse();
        let covariance = DMatrix::from_fn(yields.len(), yields.len(), |i, j| inverse[(i, j)] * scales[i] * scales[j]);
        let slopes = shares.tr_mul(weights).add_scalar(-1.0);
        let step = &covariance * &slopes;
        if step.dot(&slopes) <= SETTLED * weights.sum() {
            return Some(weighted * covariance);
        }
        let is_allowed =
            |share: &f64| (densities * (&yields + &step * *share)).zip_map(&totals, |new, old| new / old).min() > 0.2;
        yields += &step * (0..60).map(|halvings| 0.5_f64.powi(halvings)).find(is_allowed)?;
    }
    None
}

fn of_part(part: &Part, events: &Events, values: &[f64]) -> Result<DMatrix<f64>, String> {
    let (Part { channel, density, .. }, mut point) = (part, part.density.at(values));
    if matches!(channel.content, Content::Counts(_) | Content::Value(_)) {
        return Err("its rows are bins or points, and not events".to_owned());
    }
    if density.components.len() < 2 {
        return Err("its formula is no sum of several terms".to_owned());
    }
    let (mut densities, mut yields) = (Vec::new(), Vec::new());
    for (term, &coefficient) in density.sum.children.iter().zip(&density.sum.parameters) {
        // A yield of zero must not take its shape with it.
        let integral = point.integrator.integral(term, crate::density::Set::first(density.observables()));
        let graph = &mut point.integrator.graph;
        let uniform = integral.ok().filter(|&integral| graph.is_uniform(integral) && graph.is_uniform(density.total));
        let integral = uniform.ok_or("the shares of its terms differ from event to event")?;
        let share = graph.build(|it| (it.expr(coefficient) * it.expr(integral) * it.expr(density.inverse)).node());
        let normalised = graph.binary(Binary::Div, term.value, integral);
        densities.extend(point.rows(normalised, &events.columns()));
        yields.push(events.weight * point.values(&[share])[0]);
    }
    let weights = DVector::from_iterator(events.len(), events.contents(channel).map(|[weight, _]| weight));
    solve(&DMatrix::from_vec(events.len(), yields.len(), densities), &weights, DVector::from_vec(yields))
        .ok_or_else(|| "the events do not tell its terms apart".to_owned())
}

impl Fit {
    /// For each table of `data`, which must be that of this fit, the fitted rows with a column for each term of the
    /// model's outermost sum.
    ///
    /// The yields are fitted again with the shapes fixed, so an event's sWeights add up to 1, or to its own weight.
    /// They hold only for columns that are independent of the observables within each term.
    ///
    /// # Errors
    /// If a formula is no sum or has a blinded parameter, or a table already has such a column.
    pub fn sweights<'a>(&self, result: &FitResult, data: impl Into<Data<'a>>) -> Result<Vec<Weighted>, Error> {
        self.check_length(result.values.len())?;
        let tables = data.into().tables(&self.model)?;
        let is_first = |&index: &usize| !tables[..index].iter().any(|other| std::ptr::eq(*other, tables[index]));
        let of_table = |index: usize| {
            let parts = self.total.parts.iter().zip(&tables).filter(|(_, table)| std::ptr::eq(**table, tables[index]));
            self.weighted(result, tables[index], parts.map(|(part, _)| part))
        };
        (0..tables.len()).filter(is_first).map(of_table).collect()
    }

    fn weighted<'a>(
        &self,
        result: &FitResult,
        table: &Table,
        parts: impl Iterator<Item = &'a Part>,
    ) -> Result<Weighted, Error> {
        let (x, mut is_fitted) = (self.total.unblinded(&result.values), vec![false; table.rows()]);
        let (mut columns, mut categories) = (Vec::<(String, Vec<f64>)>::new(), Vec::new());
        for part @ Part { channel, density, .. } in parts {
            let refuse =
                |cause: &str| Error::Unsuitable(channel.about(format!("the model has no sWeights, as {cause}")));
            channel.require_table(table)?;
            let (events, fates) = Events::select(channel, table, &density.conditions, true)?;
            if events.rows.values != part.events.rows.values {
                return Err(refuse("these are not the data that were fitted"));
            }
            if self.total.is_blinded(part) {
                return Err(refuse("they would reveal a blinded parameter"));
            }
            categories.extend(channel.name.clone());
            if events.len() == 0 {
                continue;
            }
            let weights = of_part(part, &events, &part.own(&x)).map_err(|cause| refuse(&cause))?;
            let rows: Vec<usize> = (0..table.rows()).filter(|&row| fates[row] == Fate::Fitted).collect();
            rows.iter().for_each(|&row| is_fitted[row] = true);
            for (component, weights) in density.components.iter().zip(weights.column_iter()) {
                let name = column_name(&component.label);
                let place = columns.iter().position(|column| column.0 == name).unwrap_or_else(|| {
                    columns.push((name, vec![0.0; table.rows()]));
                    columns.len() - 1
                });
                rows.iter().zip(&weights).for_each(|(&row, weight)| columns[place].1[row] += weight);
            }
        }
        let rows: Vec<usize> = (0..table.rows()).filter(|&row| is_fitted[row]).collect();
        let add = |table: Table, (name, all): &(String, Vec<f64>)| {
            table.with(name, rows.iter().map(|&row| all[row]).collect())
        };
        let table = columns.iter().try_fold(table.take(&rows), add)?;
        Ok(Weighted { categories, table, columns: columns.into_iter().map(|column| column.0).collect() })
    }
}
