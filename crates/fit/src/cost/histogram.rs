//! Counts events in bins.

use crate::density::Density;
use crate::events::{Events, Rows};
use crate::model::{Channel, Content, bin_of};
use crate::report::{grouped, significant};
use crate::{Cost, Error};

const MAX_BINS: usize = 1_000_000;
/// How far from a bin's centre or lower edge a row that stands for it may be, in units of its width.
const OFF_CENTRE: f64 = 0.02;

/// A row for each bin: its lower edges, its upper edges, the content of all bins, its own, and the variance of that.
pub(super) fn fill(channel: &Channel, density: &Density, events: &Events) -> Result<Rows, Error> {
    if let Some(column) = density.conditions.first() {
        let message = format!("the model takes `{column}` from each event, which a bin does not have");
        return Err(channel.formula.error(&message, Some("make it an observable with bins, or fit unbinned")));
    }
    let edges: Vec<Vec<f64>> = channel.observables.iter().filter_map(|observable| observable.bin_edges()).collect();
    let count = edges
        .iter()
        .try_fold(1_usize, |count, edges| count.checked_mul(edges.len() - 1))
        .filter(|&count| count <= MAX_BINS);
    let count = count
        .ok_or_else(|| channel.place.error(&format!("there are more than {} bins in all", grouped(MAX_BINS)), None))?;
    let stride = |axis: usize| edges[..axis].iter().map(|edges| edges.len() - 1).product::<usize>();
    let strides: Vec<usize> = (0..edges.len()).map(stride).collect();
    let place = |bin: usize, axis: usize| bin / strides[axis] % (edges[axis].len() - 1);

    let is_inside = |bin: usize, axis: usize| {
        let [low, high] = [0, 1].map(|end| edges[axis][place(bin, axis) + end]);
        channel.observables[axis].contains(0.5 * (low + high))
    };
    let kept: Vec<usize> = (0..count).filter(|&bin| (0..edges.len()).all(|axis| is_inside(bin, axis))).collect();

    let (columns, mut filled) = (events.columns(), vec![None; count]);
    for (row, [content, variance]) in events.contents(channel).enumerate() {
        let bin: usize = (0..edges.len()).map(|axis| strides[axis] * bin_of(&edges[axis], columns[axis][row])).sum();
        let [contents, variances] = filled[bin].get_or_insert([0.0; 2]);
        (*contents, *variances) = (*contents + content, *variances + variance);
    }
    if let Content::Counts(_) = channel.content {
        (0..edges.len()).try_for_each(|axis| check_places(channel, axis, &edges[axis], columns[axis]))?;
        if let Some(bin) = kept.iter().copied().find(|&bin| filled[bin].is_none()) {
            let sides = channel.observable_names().enumerate().map(|(axis, name)| {
                let [low, high] = [0, 1].map(|end| significant(edges[axis][place(bin, axis) + end], 7));
                format!("{low} <= {name} < {high}")
            });
            let message = format!("no row gives the counts of the bin {}", sides.collect::<Vec<_>>().join(", "));
            let help = "the range and the bins must be those of the data, and an empty bin needs a row with 0";
            return Err(channel.observables[0].place.error(&message, Some(help)));
        }
    }

    let mut values = Vec::with_capacity((2 * edges.len() + 3) * count);
    for end in 0..2 {
        (0..edges.len()).for_each(|axis| values.extend(kept.iter().map(|&bin| edges[axis][place(bin, axis) + end])));
    }
    values.extend(std::iter::repeat_n(events.weight, kept.len()));
    let filled = kept.iter().map(|&bin| filled[bin].unwrap_or_default());
    values.extend(filled.clone().map(|[content, _]| content));
    // An empty bin would have no variance. It gets that of one usual event.
    let of_one = Some((events.variance / events.weight).powi(2)).filter(|it| it.is_normal()).unwrap_or(1.0);
    values.extend(
        filled.map(|[_, variance]| if variance == 0.0 && channel.cost == Cost::Chi2 { of_one } else { variance }),
    );
    Ok(Rows::new(values, 2 * edges.len() + 3))
}

/// Rows that stand for bins must all be at their centres or all at their lower edges. If not, they are of other bins.
fn check_places(channel: &Channel, axis: usize, edges: &[f64], places: &[f64]) -> Result<(), Error> {
    let is_off = |x: f64, share: f64| {
        let bin = bin_of(edges, x);
        ((x - edges[bin]) / (edges[bin + 1] - edges[bin]) - share).abs() > OFF_CENTRE
    };
    let Some(&x) = places.iter().find(|&&x| is_off(x, 0.5)).filter(|_| places.iter().any(|&x| is_off(x, 0.0))) else {
        return Ok(());
    };
    let observable = &channel.observables[axis];
    let message =
        format!("the row with {} = {} is not at the centre of one of these bins", observable.name, significant(x, 7));
    Err(observable.place.error(&message, Some("with `counts`, the range and the bins must be those of the data")))
}
