//! A few events that stand for all, whatever the order of the rows.

/// Up to `2^halvings` rows of `columns`, each with the share of the weights that it stands for.
///
/// The rows are halved at the median of one column after another, and each part is stood for by its middle. An
/// average over these is much nearer to that over all rows than one over as many drawn at random.
pub(crate) fn strata(columns: &[&[f64]], weight: impl Fn(usize) -> f64, halvings: usize) -> Vec<(usize, f64)> {
    let Some(count) = columns.first().map(|column| column.len()) else { return vec![(0, 1.0)] };
    let (mut rows, total) = ((0..count).collect::<Vec<_>>(), (0..count).map(&weight).sum::<f64>());
    let (mut pending, mut chosen) = (vec![(&mut rows[..], 0)], Vec::new());
    while let Some((part, depth)) = pending.pop().filter(|(part, _)| !part.is_empty()) {
        let (column, middle) = (columns[depth % columns.len()], part.len() / 2);
        part.select_nth_unstable_by(middle, |&a, &b| column[a].total_cmp(&column[b]));
        if depth == halvings || middle == 0 {
            chosen.push((part[middle], part.iter().map(|&row| weight(row)).sum::<f64>() / total));
        } else {
            let (lower, upper) = part.split_at_mut(middle);
            pending.extend([(lower, depth + 1), (upper, depth + 1)]);
        }
    }
    chosen
}
