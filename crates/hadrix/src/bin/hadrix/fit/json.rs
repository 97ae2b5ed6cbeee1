//! A fit's result as JSON. A number that is not finite becomes `null`.

use hadrix::fit::{Engine, Estimate, FitResult, Quantity};
use hadrix::runtime::Device;
use serde_json::{Map, Value, json};

fn parameter(estimate: &Estimate) -> (String, Value) {
    let Estimate { name, value, error, at_limit, fixed, limits, .. } = estimate;
    let mut json = json!({ "value": value, "error": error, "at_limit": at_limit, "fixed": fixed, "limits": limits });
    if let Some(offsets) = estimate.minos {
        json["minos"] = json!(offsets);
    }
    (name.clone(), json)
}

fn quantities(quantities: &[Quantity]) -> Map<String, Value> {
    quantities.iter().map(|it| (it.name.clone(), json!({ "value": it.value, "error": it.error }))).collect()
}

pub fn of(result: &FitResult, device: &Device, engine: Engine) -> Value {
    let free: Vec<&str> = result.parameters.iter().filter(|it| !it.fixed).map(|it| it.name.as_str()).collect();
    let problems = result.caveats.iter().map(|caveat| &caveat.message);
    let kinds = result.caveats.iter().map(|caveat| caveat.kind.headline().to_lowercase().replace(' ', "_"));
    json!({
        "device": device.kind(),
        "device_name": device.to_string(),
        "engine": engine.name(),
        "valid": result.is_valid(),
        "caveats": kinds.collect::<Vec<_>>(),
        "warnings": problems.chain(&result.warnings).collect::<Vec<_>>(),
        "events": result.selection.events,
        "rows": { "read": result.selection.rows, "cut": result.selection.cut, "outside": result.selection.outside },
        "nll": result.nll,
        "edm": result.edm,
        "calls": result.calls,
        "parameters": result.parameters.iter().map(parameter).collect::<Map<_, _>>(),
        "derived": quantities(&result.derived),
        "terms": quantities(&result.terms),
        "free": free,
        "covariance": result.covariance_matrix(),
        "correlation": result.correlation_matrix(),
        "timing": { "compile": result.compile_time.as_secs_f64(), "minimize": result.minimize_time.as_secs_f64() },
    })
}
