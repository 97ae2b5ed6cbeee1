//! Takes the bins out of a TH1, TH2 or TH3.

use super::object::{Object, Value};
use crate::Histogram;
use crate::storage::Fault;

/// `cells` bounds the number of bins.
fn edges(histogram: &Object, name: &str, cells: usize) -> Result<Vec<f64>, Fault> {
    let Value::Object(axis) = histogram.get(name) else { return Err(histogram.lacks(name)) };
    let (bins, mut edges) = (axis.count("fNbins")?.min(cells as u64) as usize, axis.reals("fXbins")?);
    if let (true, &Value::Real(low), &Value::Real(high)) = (edges.is_empty(), axis.get("fXmin"), axis.get("fXmax")) {
        edges = (0..bins).map(|bin| low + (high - low) / bins as f64 * bin as f64).chain([high]).collect();
    }
    match bins > 0 && edges.len() == bins + 1 && edges.is_sorted_by(|a, b| a < b) {
        true => Ok(edges),
        false => Err("the edges of its bins do not ascend".to_owned()),
    }
}

pub(super) fn read(histogram: &Object) -> Result<Histogram, Fault> {
    if histogram.words("fBuffer").first().is_some_and(|&entries| f64::from_bits(entries) > 0.0) {
        return Err("its entries are still in its buffer; call BufferEmpty before it is written".to_owned());
    }
    let (contents, squares) = (histogram.reals("TArray")?, histogram.reals("fSumw2")?);
    let axes = &["fXaxis", "fYaxis", "fZaxis"][..usize::from(histogram.class.as_bytes()[2] - b'0')];
    let edges = axes.iter().map(|axis| edges(histogram, axis, contents.len())).collect::<Result<Vec<_>, _>>()?;
    // Each axis has a cell for the underflow, and one for the overflow.
    let cells = edges.iter().try_fold(1_usize, |cells, edges| cells.checked_mul(edges.len() + 1));
    if cells != Some(contents.len()) || !(squares.is_empty() || squares.len() == contents.len()) {
        return Err("it is damaged: its contents do not match its axes".to_owned());
    }
    let is_inside = |cell: usize| {
        let inside = |rest: usize, edges: &Vec<f64>| {
            (1..edges.len()).contains(&(rest % (edges.len() + 1))).then_some(rest / (edges.len() + 1))
        };
        edges.iter().try_fold(cell, inside).is_some()
    };
    let inside =
        |all: &[f64]| -> Vec<f64> { (0..all.len()).filter(|&cell| is_inside(cell)).map(|cell| all[cell]).collect() };
    let contents = inside(&contents);
    let variances = if squares.is_empty() { contents.iter().map(|it| it.abs()).collect() } else { inside(&squares) };
    Ok(Histogram { edges, contents, variances })
}
