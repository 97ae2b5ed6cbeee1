//! A few events that stand for all, whatever the order of the rows.

/// There are up to 2 to this power of them.
const HALVINGS: usize = 11;

/// Rows of `columns`, each with the share of all rows that it stands for.
///
/// The rows are halved at the median of one column after another, and each part is stood for by its middle. An
/// average over these is much nearer to that over all rows than one over as many drawn at random.
pub(super) fn strata(columns: &[&[f64]]) -> Vec<(usize, f64)> {
    let Some(count) = columns.first().map(|column| column.len()) else { return vec![(0, 1.0)] };
    let mut rows: Vec<usize> = (0..count).collect();
    let (mut pending, mut chosen) = (vec![(&mut rows[..], 0)], Vec::new());
    while let Some((part, depth)) = pending.pop() {
        let (column, middle) = (columns[depth % columns.len()], part.len() / 2);
        part.select_nth_unstable_by(middle, |&a, &b| column[a].total_cmp(&column[b]));
        if depth == HALVINGS || middle == 0 {
            chosen.push((part[middle], part.len() as f64 / count as f64));
        } else {
            let (lower, upper) = part.split_at_mut(middle);
            pending.extend([(lower, depth + 1), (upper, depth + 1)]);
        }
    }
    chosen
}
