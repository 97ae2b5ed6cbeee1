//! Histograms and kernel estimates as shapes.

use hadrix_fit::{CaveatKind, Cost, Fit, Model, Observable, Table, Template};
use hadrix_test_support::cpu;

use crate::combinators::assert_density;
use crate::fixture::{assert_near, assert_relative, column, estimate, gaussian, has_caveat, in_x, moments, phi, table};
use crate::random::{draw, flat};

fn x() -> Observable {
    Observable::new("x", 0.0, 10.0)
}

fn y() -> Observable {
    Observable::new("y", 0.0, 2.0)
}

#[test]
fn histogram_is_each_content_over_its_width() {
    let contents = Template::histogram("h", [x().edges([0.0, 3.0, 4.0, 10.0])]).contents([6.0, 3.0, 1.0]);
    let rows = table(&[("m", &[0.5, 1.0, 1.5, 4.0, 4.0, 6.0]), ("w", &[2.0, 4.0, 3.0, 1.0, -9.0, 7.0])]);
    let filled =
        Template::histogram("h", [x().edges([0.0, 3.0, 4.0, 10.0]).from("2 * m")]).table(rows).cut("w > 0").weight("w");
    for template in [contents, filled] {
        let model = in_x(&[("f", 0.5)]).template(template).build("f * h(x) + (1 - f)").unwrap();
        assert_density(&model, 1e-12, |x, _, _| {
            0.05 + 0.5
                * if x < 3.0 {
                    0.2
                } else if x < 4.0 {
                    0.3
                } else {
                    0.1 / 6.0
                }
        });
    }
}

pub fn smoothed() -> Model {
    let template = Template::histogram("h", [x().bins(3), y().bins(2)]).contents([1.0, 2.0, 4.0, 8.0, 16.0, 32.0]);
    in_x(&[("s", 0.5)]).observable(y()).template(template).build("h(x, y, s)").unwrap()
}

#[test]
fn smoothing_mixes_in_the_bins_that_touch() {
    let with = |own: f64, around: f64, count: f64| (own + 0.5 * around) / (1.0 + 0.5 * count);
    let bins = [
        [with(1.0, 26.0, 3.0), with(2.0, 61.0, 5.0), with(4.0, 50.0, 3.0)],
        [with(8.0, 19.0, 3.0), with(16.0, 47.0, 5.0), with(32.0, 22.0, 3.0)],
    ];
    let total = bins.as_flattened().iter().sum::<f64>() * 10.0 / 3.0;
    assert_density(&smoothed(), 1e-12, |x, y, _| bins[y as usize][(0.3 * x) as usize] / total);
}

#[test]
fn interpolation_is_linear_between_the_centres_and_flat_beyond() {
    // The contents are a product, and so is their interpolation.
    let template = Template::interpolated("h", [x().bins(2), y().bins(2)]).contents([1.0, 3.0, 2.0, 6.0]);
    let model = in_x(&[("f", 1.0)]).observable(y()).template(template).build("f * h(x, y)").unwrap();
    assert_density(&model, 1e-12, |x, y, _| (0.4 * x.clamp(2.5, 7.5)) * (0.5 + y.clamp(0.5, 1.5)) / 60.0);
}

#[test]
fn bins_of_a_fit_get_the_exact_integral_of_a_template_with_other_bins() {
    let template = Template::interpolated("h", [x().bins(2)]).contents([1.0, 3.0]);
    let model =
        Model::builder().observable(x().bins(4)).template(template).cost(Cost::Binned).counts("n").build("h(x)");
    let data = table(&[("x", &[0.0, 2.5, 5.0, 7.5]), ("n", &[20.0, 30.0, 50.0, 60.0])]);
    assert_near(Fit::new(&model.unwrap(), &data, &cpu()).unwrap().nll(&[]).unwrap(), 0.0, 1e-12, "the deviance");
}

#[test]
fn shift_of_an_interpolated_template_is_fitted_and_that_of_a_plain_one_is_flagged() {
    let (sample, data) = (draw(1, 200_000, |it| it.normal(5.0, 1.0)), draw(2, 3000, |it| it.normal(5.3, 1.0)));
    let fit = |template: Template| {
        let model = in_x(&[("shift", 0.0)]).template(template.table(table(&[("x", &sample)])));
        let model = model.build("0.999 * h(x - shift) + 0.001").unwrap();
        Fit::new(&model, &table(&[("x", &data)]), &cpu()).unwrap().minimize().unwrap()
    };
    for template in [Template::interpolated("h", [x().bins(40)]), Template::kde("h", [x()])] {
        let result = fit(template);
        assert!(result.is_valid(), "{result}");
        assert_near(estimate(&result, "shift").0, moments(&data).0 - 5.0, 0.01, &result);
        assert_relative(estimate(&result, "shift").1, 3000.0_f64.sqrt().recip(), 0.15, &result);
    }
    assert!(has_caveat(&fit(Template::histogram("h", [x().bins(40)])), CaveatKind::Discontinuous));
}

#[test]
fn histogram_convolves_to_error_functions() {
    let template = Template::histogram("h", [Observable::new("x", 4.0, 6.0).bins(2)]).contents([1.0, 3.0]);
    let model = in_x(&[("s", 0.6)]).template(template).build("convolve(x, h(x), gaussian(x, 0, s))").unwrap();
    let below = |x: f64, edge: f64| phi((edge - x) / 0.6);
    assert_density(&model, 1e-8, |x, _, _| (3.0 * below(x, 6.0) - 2.0 * below(x, 5.0) - below(x, 4.0)) / 4.0);
}

const POINTS: [[f64; 3]; 4] = [[3.0, 0.5, 2.0], [6.0, 1.5, 1.0], [6.5, 0.2, -0.25], [10.5, 1.0, 1.0]];

fn points() -> Table {
    let [x, y, w] = [0, 1, 2].map(|column| POINTS.map(|point| point[column]));
    table(&[("x", &x), ("y", &y), ("w", &w)])
}

fn kernel(x: f64, centre: f64, width: f64) -> f64 {
    (-0.5 * ((x - centre) / width).powi(2)).exp() / (width * std::f64::consts::TAU.sqrt())
}

pub fn estimated() -> Model {
    let template = Template::kde("k", [x()]).table(points()).weight("w").bandwidth([1.2]);
    in_x(&[("f", 1.0)]).template(template).build("f * k(x)").unwrap()
}

#[test]
fn kernel_estimate_is_the_weighted_sum_of_gaussians_also_from_beyond_the_range() {
    let total: f64 = POINTS.iter().map(|[at, _, weight]| weight * (phi((10.0 - at) / 1.2) - phi(-at / 1.2))).sum();
    assert_density(&estimated(), 1e-7, |x, _, _| {
        POINTS.iter().map(|[at, _, w]| w * kernel(x, *at, 1.2)).sum::<f64>() / total
    });
}

#[test]
fn mirrored_kernels_of_two_axes_keep_all_of_their_weight() {
    let template = Template::kde("k", [x(), y()]).table(points()).weight("abs(w)").bandwidth([1.2, 0.4]).mirror(true);
    let model = in_x(&[("f", 1.0)]).observable(y()).template(template).build("f * k(x, y)").unwrap();
    let mirrored =
        |x, at: f64, width, end: f64| [at, -at, 2.0 * end - at].map(|it| kernel(x, it, width)).iter().sum::<f64>();
    assert_density(&model, 2e-4, |x, y, _| {
        POINTS[..3].iter().map(|&[u, v, w]| w.abs() * mirrored(x, u, 1.2, 10.0) * mirrored(y, v, 0.4, 2.0)).sum::<f64>()
            / 3.25
    });
}

#[test]
fn kernel_estimate_of_two_axes_serves_as_an_efficiency() {
    let sample = table(&[("x", &[5.0]), ("y", &[1.0])]);
    let template = Template::kde("k", [x(), y()]).table(sample).bandwidth([1.2, 0.4]);
    let model = in_x(&[("a", 0.5)]).observable(y()).template(template).build("k(x, y) * exp(a * x)").unwrap();
    assert_density(&model, 1e-4, |x, y, _| gaussian(x, 5.72, 1.2, [0.0, 10.0]) * gaussian(y, 1.0, 0.4, [0.0, 2.0]));
}

#[test]
fn usual_bandwidth_is_silvermans_and_adapting_it_sharpens_a_narrow_peak() {
    let sample = [draw(1, 10_000, |it| it.normal(5.0, 0.2)), flat(2, 10_000, 0.0, 10.0)].concat();
    let at_peak = |adaptive| {
        let template = Template::kde("k", [x()]).table(table(&[("x", &sample)])).mirror(true).adaptive(adaptive);
        in_x(&[]).template(template).build("k(x)").unwrap().density(&table(&[("x", &[5.0])])).unwrap()[0]
    };
    let usual = moments(&sample).1 * (4.0 / 60_000.0_f64).powf(0.2);
    assert_relative(at_peak(false), 0.05 + 0.5 * gaussian(5.0, 5.0, usual.hypot(0.2), [0.0, 10.0]), 0.01, "fixed");
    assert!((1.2 * at_peak(false)..1.05).contains(&at_peak(true)), "{}", at_peak(true));
}

#[test]
fn events_drawn_from_a_template_of_three_axes_follow_its_contents() {
    let z = Observable::new("z", -1.0, 1.0);
    let template =
        Template::histogram("h", [x().bins(2), y().bins(1), z.clone().bins(2)]).contents([1.0, 0.0, 2.0, 5.0]);
    let model = in_x(&[]).observable(y()).observable(z).template(template).build("h(x, y, z)").unwrap();
    let drawn = model.generator().events(8000).generate().unwrap();
    let mut counts = [0.0; 4];
    for (x, z) in column(&drawn, "x").into_iter().zip(column(&drawn, "z")) {
        counts[usize::from(x >= 5.0) + 2 * usize::from(z >= 0.0)] += 1.0;
    }
    for (count, expected) in counts.into_iter().zip([1000.0, 0.0, 2000.0, 5000.0_f64]) {
        assert_near(count, expected, 3.5 * expected.sqrt(), "a bin");
    }
}

#[test]
fn template_that_cannot_be_made_is_refused_with_the_cause() {
    for (keys, words) in [
        ("kind = 'histogram', contents = [1, 2]", "needs the `bins`"),
        ("kind = 'histogram', axes.x.bins = 3, contents = [1, 2]", "which are 3"),
        ("kind = 'histogram', axes.x.bins = 2", "needs `contents`, or a `file`"),
        ("kind = 'histogram', axes.x.bins = 2, contents = [1, 2], mirror = true", "only kind = \"kde\""),
        ("kind = 'kde', file = 'absent.csv'", "absent.csv"),
        ("kind = 'kde', axes = ['y'], file = 'a.csv'", "`y` is no observable"),
        ("kind = 'keys'", "unknown kind"),
    ] {
        let text = format!("observables.x.range = [0, 10]\ntemplates.h = {{ {keys} }}\nfit.model = 'h(x)'");
        let error = Model::parse(&text, "model.toml").unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
    let narrow = in_x(&[]).template(Template::kde("k", [x()]).table(points()).bandwidth([1e-9])).build("k(x)");
    assert!(narrow.unwrap_err().to_string().contains("too narrow"));
}
