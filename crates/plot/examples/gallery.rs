//! Draws sample figures in the terminal, and as SVG and PNG in a folder:
//!
//! `cargo run -p hadrix-plot --features png --example gallery -- FOLDER`

use std::error::Error;
use std::f64::consts::TAU;
use std::io::IsTerminal;
use std::path::PathBuf;

use hadrix_plot::{Axis, Curve, Figure, Point, Pull};

/// A labelled term of a model, in counts per bin.
type Term = (String, Box<dyn Fn(f64) -> f64>);

fn term(label: &str, counts: impl Fn(f64) -> f64 + 'static) -> Term {
    (label.into(), Box::new(counts))
}

fn peak(label: &str, height: f64, mean: f64, sigma: f64) -> Term {
    term(label, move |x| height * (-0.5 * ((x - mean) / sigma).powi(2)).exp())
}

/// A linear congruential generator, so that the pictures repeat.
struct Random(u64);

impl Random {
    fn uniform(&mut self) -> f64 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        ((self.0 >> 11) as f64 + 0.5) / (1_u64 << 53) as f64
    }

    fn poisson(&mut self, mean: f64) -> f64 {
        if mean > 100.0 {
            return (mean + (-2.0 * mean * self.uniform().ln()).sqrt() * (TAU * self.uniform()).cos()).round();
        }
        let (mut count, mut time) = (0.0, -self.uniform().ln());
        while time < mean {
            (count, time) = (count + 1.0, time - self.uniform().ln());
        }
        count
    }
}

/// Adds the terms, their total, and toy data with its pulls. `excess` is in the data but not in the model.
fn with_toy(figure: Figure, [low, high]: [f64; 2], bins: u32, terms: &[Term], excess: Option<Term>) -> Figure {
    let total = |x| terms.iter().map(|term| term.1(x)).sum::<f64>();
    let sample = |f: &dyn Fn(f64) -> f64| {
        (0..=600).map(|step| low + (high - low) * f64::from(step) / 600.0).map(|x| [x, f(x)]).collect()
    };
    let (half_width, mut random) = ((high - low) / f64::from(2 * bins), Random(7));
    let bin = |bin| {
        let x = low + f64::from(2 * bin + 1) * half_width;
        let y = random.poisson(total(x) + excess.as_ref().map_or(0.0, |excess| excess.1(x)));
        let (below, above) = ((y - 0.25).max(0.0).sqrt(), 1.0 + (y + 0.75).sqrt());
        let value = (y - total(x)) / if y > total(x) { below } else { above };
        (Point { x, half_width, y, below, above }, Pull { x, half_width, value })
    };
    let (points, pulls) = (0..bins).map(bin).unzip();
    let figure = figure.points("Data", points).pulls(pulls).curve(Curve::new("Total fit", sample(&total)));
    terms.iter().fold(figure, |figure, (label, f)| figure.curve(Curve::new(label, sample(f)).component()))
}

fn jpsi() -> Figure {
    let figure = Figure::new(Axis::new("m(μ⁺μ⁻)").unit("GeV/c²"), Axis::new("Candidates / (5 MeV/c²)"))
        .title("J/ψ → μ⁺μ⁻")
        .note("μ = 3.0934 ± 0.0005\nσ = 0.0212 ± 0.0004\nN = 9 570 ± 120\nχ²/ndf = 71.3 / 75");
    let terms = [peak("Signal", 900.0, 3.0934, 0.0212), term("Background", |x| 210.0 * (-2.5 * (x - 2.9)).exp())];
    with_toy(figure, [2.9, 3.3], 80, &terms, None)
}

fn few_events() -> Figure {
    let figure = Figure::new(Axis::new("m(K⁺π⁻μ⁺μ⁻)").unit("MeV/c²"), Axis::new("Candidates / (20 MeV/c²)"));
    let terms = [peak("B⁰ signal", 7.0, 5280.0, 25.0), term("Combinatorial", |x| 2.5 * ((5000.0 - x) / 350.0).exp())];
    with_toy(figure.note("N = 22 ± 6"), [5000.0, 5600.0], 30, &terms, None)
}

fn logarithmic() -> Figure {
    let figure = Figure::new(Axis::new("Decay time").unit("ps"), Axis::new("Candidates / (0.1 ps)").log(true));
    let decay = term("Long-lived", |t| 4e3 * (-t / 1.5).exp() / (1.0 + (-t / 0.06).exp()));
    with_toy(figure.note("τ = 1.502 ± 0.006 ps"), [-1.0, 14.0], 150, &[decay, peak("Prompt", 2e5, 0.0, 0.16)], None)
}

fn many_components() -> Figure {
    let figure = Figure::new(Axis::new("m²(π⁺π⁻)").unit("GeV²/c⁴"), Axis::new("Candidates / (0.03 GeV²/c⁴)"));
    let resonance = |index| {
        let (n, long) = (f64::from(index), if index == 4 { " with a very long name for its line shape" } else { "" });
        let label = format!("R({}){long}", 500 + 45 * index);
        peak(&label, 150.0 + 1800.0 / (1.0 + (n * 7.0) % 11.0), 0.25 + 0.088 * n, 0.03 + 0.01 * (n % 5.0))
    };
    let mut terms: Vec<_> = (0..29).map(resonance).collect();
    terms.push(term("Interference", |x| -250.0 * (x * TAU / 6.0).sin().powi(4)));
    let note = |figure: Figure, index| figure.note(&format!("fraction_{index} = 0.0{} ± 0.004", 11 + 5 * index));
    with_toy((0..15).fold(figure.title("Amplitude fit"), note), [0.1, 3.0], 100, &terms, None)
}

fn bad_fit() -> Figure {
    let figure = Figure::new(Axis::new("m(K⁻π⁺)").unit("MeV/c²"), Axis::new("Candidates / (10 keV/c²)"))
        .title("A narrow range, large counts and a poor fit")
        .warning("NOT CONVERGED: the call limit was reached")
        .note("mean = 1864.3001 ± 0.0002\nwidth of the signal after unfolding = 0.2100 ± 0.0104 MeV");
    let terms = [peak("Signal", 4e6, 1864.3, 0.21), term("Background", |_| 8e6)];
    let excess = term("", |x| 4e4 * ((x - 1864.4) / 0.02) * (-0.5 * ((x - 1864.4) / 0.02).powi(2)).exp());
    with_toy(figure, [1864.1, 1864.5], 40, &terms, Some(excess))
}

fn tiny_values() -> Figure {
    let curve =
        (0..=200).map(|step| f64::from(step) / 200.0).map(|t| [6e-12 * t, 2e-9 * (-2.0 * t).exp() * (20.0 * t).cos()]);
    Figure::new(Axis::new("Time").unit("s"), Axis::new("Asymmetry")).curve(Curve::new("Model", curve.collect()))
}

fn main() -> Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(std::env::args_os().nth(1).ok_or("name a folder for the pictures")?);
    std::fs::create_dir_all(&folder)?;
    let figures = [
        ("jpsi", jpsi()),
        ("few_events", few_events()),
        ("logarithmic", logarithmic()),
        ("many_components", many_components()),
        ("bad_fit", bad_fit()),
        ("tiny_values", tiny_values()),
    ];
    for (name, figure) in figures {
        println!("{}", figure.terminal(100, std::io::stdout().is_terminal()));
        std::fs::write(folder.join(name).with_extension("svg"), figure.svg())?;
        std::fs::write(folder.join(name).with_extension("png"), figure.png()?)?;
    }
    Ok(())
}
