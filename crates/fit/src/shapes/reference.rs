//! The reference page of the shapes.

use std::sync::Arc;

use hadrix_expr::Graph;

use super::signature::LONGEST_SERIES;
use super::{Joint, Span, Unbounded, built_in_joint, families};

const INTRODUCTION: &str = "\
# Shapes

`hadrix shapes` prints this page from the shapes' definitions. [Models](models.md) says how to combine them, and
[Templates](templates.md) how to make a shape from a histogram or a sample.

The observable comes first. Formulas are given before normalisation, with `t = (x - mu) / sigma` and `G(t) = exp(-t^2 / 2)`.
Parameters with a default may be left out, from the last one back. An integral is either exact, or found by
[quadrature](models.md#numerical-integrals).";

fn row(shape: &dyn Joint) -> String {
    let signature = shape.signature();
    let (is_exact, positive) = Graph::new().build(|it| {
        let one = it.number(1.0);
        let parameters = vec![one; signature.counts().start() + signature.missing(*signature.counts().start()).len()];
        let spans = vec![Span::Between(one, one); signature.axes.unwrap_or(2)];
        let positive = shape.must_be_positive(&parameters).into_iter().map(|(formula, _)| format!("{formula} > 0"));
        (shape.over(&spans, &parameters).is_some(), positive.collect::<Vec<_>>())
    });
    let listed = |items: Vec<String>| items.iter().map(|item| format!("`{item}`")).collect::<Vec<_>>().join(", ");
    format!(
        "| `{}` | {} | {} | {} | {} |\n",
        signature.usage(),
        signature.formula,
        listed(signature.needs().chain(positive).collect()),
        listed(signature.default_values().collect()),
        if is_exact { "Exact" } else { "Quadrature" }
    )
}

/// The built-in shapes with their formulas, as Markdown.
#[doc(hidden)]
pub fn reference() -> String {
    let as_joint = |shapes: Vec<_>| shapes.into_iter().map(|it| Arc::new(Unbounded(it)) as Arc<dyn Joint>).collect();
    let families = families().map(|(heading, shapes)| (heading, as_joint(shapes)));
    let mut page = format!("{INTRODUCTION} A series may have {LONGEST_SERIES} terms besides its first.\n");
    for (heading, shapes) in families.into_iter().chain([("Several observables", built_in_joint())]) {
        page += &format!("\n## {heading}\n\n| Call | Formula | Needs | Defaults | Integral |\n|---|---|---|---|---|\n");
        page.extend(shapes.iter().map(|shape| row(&**shape)));
    }
    page
}
