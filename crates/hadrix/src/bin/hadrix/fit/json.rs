//! A fit's result as JSON. A number that is not finite becomes `null`.

use hadrix::fit::dalitz::DecayResult;
use hadrix::fit::{CategoryResult, CaveatKind, Engine, Estimate, FitResult, LocalMinimum, Quantity, Selection};
use hadrix::runtime::Device;
use serde_json::{Map, Value, json};

fn parameter(estimate: &Estimate) -> (String, Value) {
    let Estimate { name, value, error, at_limit, fixed, limits, blinded, .. } = estimate;
    let mut json = json!({ "value": value, "error": error, "at_limit": at_limit, "fixed": fixed, "limits": limits, "blinded": blinded });
    if let Some(offsets) = estimate.minos {
        json["minos"] = json!(offsets);
    }
    (name.clone(), json)
}

fn quantity(quantity: &Quantity) -> Value {
    json!({ "value": quantity.value, "error": quantity.error, "blinded": quantity.blinded })
}

fn quantities(quantities: &[Quantity]) -> Map<String, Value> {
    quantities.iter().map(|it| (it.name.clone(), quantity(it))).collect()
}

fn decay(decay: &DecayResult) -> (String, Value) {
    let mut json = json!({
        "fractions": quantities(&decay.fractions),
        "sum_of_fractions": quantity(&decay.total),
        "interference": {},
        "integral": quantity(&decay.integral),
        "normalisation": { "method": decay.method, "points": decay.points, "accuracy": decay.accuracy },
    });
    for &([a, b], ref fraction) in &decay.interference {
        json["interference"][&decay.fractions[a].name][&decay.fractions[b].name] = quantity(fraction);
    }
    (decay.name.clone(), json)
}

fn rows(Selection { rows, cut, outside, unphysical, .. }: Selection) -> Value {
    json!({ "read": rows, "cut": cut, "outside": outside, "unphysical": unphysical })
}

/// A model without categories has these keys at the top.
fn category(category: &CategoryResult) -> Value {
    let selection = category.selection;
    json!({
        "cost": category.cost.name(),
        "extended": category.extended,
        "events": selection.events,
        "rows": rows(selection),
        "sum_of_weights": category.sum_of_weights,
        "sum_of_squared_weights": category.sum_of_squared_weights,
        "bins": category.bins,
        "ranges": category.ranges.iter().map(|(name, intervals)| (name.clone(), json!(intervals))).collect::<Map<_, _>>(),
        "terms": quantities(&category.terms),
        "decays": category.decays.iter().map(decay).collect::<Map<_, _>>(),
        "terms_with_gaps": (!category.terms_with_gaps.is_empty()).then(|| quantities(&category.terms_with_gaps)),
    })
}

pub fn name_of(kind: CaveatKind) -> String {
    kind.headline().to_lowercase().replace(' ', "_")
}

pub fn of(result: &FitResult, device: &Device, engine: Engine) -> Value {
    let free: Vec<&str> = result.parameters.iter().filter(|it| !it.fixed).map(|it| it.name.as_str()).collect();
    let problems = result.caveats.iter().map(|caveat| &caveat.message);
    let kinds = result.caveats.iter().map(|caveat| name_of(caveat.kind));
    let selection = result.selection;
    let minimum = |minimum: &LocalMinimum| {
        let values = free.iter().zip(&minimum.values).map(|(&name, &value)| (name.to_owned(), value.into()));
        json!({ "nll": minimum.nll, "starts": minimum.starts, "parameters": values.collect::<Map<_, _>>() })
    };
    let mut json = json!({
        "device": device.kind(),
        "device_name": device.to_string(),
        "engine": engine.name(),
        "valid": result.is_valid(),
        "caveats": kinds.collect::<Vec<_>>(),
        "warnings": problems.chain(&result.warnings).collect::<Vec<_>>(),
        "events": selection.events,
        "nll": result.nll,
        "chi2": result.chi2(),
        "goodness": result.goodness.map(|it| json!({ "chi2": it.chi2, "bins": it.bins, "ndf": it.ndf, "p_value": it.p_value })),
        "error_method": result.error_method.name(),
        "edm": result.edm,
        "calls": result.calls,
        "parameters": result.parameters.iter().map(parameter).collect::<Map<_, _>>(),
        "derived": quantities(&result.derived),
        "minima": result.minima.iter().map(minimum).collect::<Vec<_>>(),
        "free": free,
        "covariance": result.covariance_matrix(),
        "correlation": result.correlation_matrix(),
        "timing": { "compile": result.compile_time.as_secs_f64(), "minimize": result.minimize_time.as_secs_f64() },
    });
    for part in &result.categories {
        match (&part.name, category(part)) {
            (Some(name), keys) => json["categories"][name] = keys,
            (None, keys) => keys.as_object().into_iter().flatten().for_each(|(key, value)| json[key] = value.clone()),
        }
    }
    json["rows"] = rows(selection);
    json["rows"]["uncategorised"] = selection.uncategorised.into();
    json
}
