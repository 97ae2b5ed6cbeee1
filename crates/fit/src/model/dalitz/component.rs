//! One term of a decay's amplitude, as its user describes it.

use std::fmt::Display;

use crate::model::Place;
use crate::model::formula::Written;
use crate::shapes::Kind;

/// How a component depends on the mass of its pair. `docs/amplitudes.md` gives the formulas.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LineShape {
    /// Relativistic, with a running width. It takes `mass` and `width`.
    BreitWigner,
    /// For the rho. It takes `mass` and `width`.
    GounarisSakurai,
    /// For the f0(980). It takes `mass`, the `coupling` to pions, and the `ratio` of that to kaons to it.
    Flatte,
    /// The K pi S-wave. It takes `mass`, `width`, `scattering_length` and `effective_range`, and may take `magnitude`,
    /// `phase`, `background` and `background_phase`.
    Lass,
    /// The rho with its mixing with the omega. It takes `omega_mass`, `omega_width`, `mass`, `width`, `direct_re`,
    /// `direct_im` and `delta`.
    RhoOmega,
    /// A real Gaussian in the mass. It takes `mass` and `sigma`.
    Gaussian,
    /// A constant.
    NonResonant,
    /// A cubic spline through [values](Component::value) at [knots](Component::knots).
    Spline,
    /// The pi pi S-wave, with the production vector as its [values](Component::value). It may take `s_production`.
    KMatrix,
}

/// A line shape's parameter: its key, what it may be, and its value if it is left out.
pub(crate) type Key = (&'static str, Kind, Option<f64>);

impl LineShape {
    pub(crate) const ALL: [Self; 9] = [
        Self::BreitWigner,
        Self::GounarisSakurai,
        Self::Flatte,
        Self::Lass,
        Self::RhoOmega,
        Self::Gaussian,
        Self::NonResonant,
        Self::Spline,
        Self::KMatrix,
    ];

    /// Its name in a model file.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::BreitWigner => "breit_wigner",
            Self::GounarisSakurai => "gounaris_sakurai",
            Self::Flatte => "flatte",
            Self::Lass => "lass",
            Self::RhoOmega => "rho_omega",
            Self::Gaussian => "gaussian",
            Self::NonResonant => "non_resonant",
            Self::Spline => "spline",
            Self::KMatrix => "k_matrix",
        }
    }

    pub(crate) fn parameters(self) -> &'static [Key] {
        const MASS: Key = ("mass", Kind::Positive, None);
        const WIDTH: Key = ("width", Kind::Positive, None);
        match self {
            Self::BreitWigner | Self::GounarisSakurai => &[MASS, WIDTH],
            Self::Flatte => &[MASS, ("coupling", Kind::Positive, None), ("ratio", Kind::NonNegative, None)],
            Self::Lass => &[
                MASS,
                WIDTH,
                ("scattering_length", Kind::NonZero, None),
                ("effective_range", Kind::Number, None),
                ("magnitude", Kind::Number, Some(1.0)),
                ("phase", Kind::Number, Some(0.0)),
                ("background", Kind::Number, Some(1.0)),
                ("background_phase", Kind::Number, Some(0.0)),
            ],
            Self::RhoOmega => &[
                ("omega_mass", Kind::Positive, None),
                ("omega_width", Kind::Positive, None),
                MASS,
                WIDTH,
                ("direct_re", Kind::Number, None),
                ("direct_im", Kind::Number, None),
                ("delta", Kind::Number, None),
            ],
            Self::Gaussian => &[MASS, ("sigma", Kind::Positive, None)],
            Self::NonResonant | Self::Spline => &[],
            Self::KMatrix => &[("s_production", Kind::Number, Some(-0.07))],
        }
    }

    /// Whether it is multiplied by spin and barrier factors.
    pub(crate) fn has_spin(self) -> bool {
        matches!(self, Self::BreitWigner | Self::GounarisSakurai | Self::Lass | Self::RhoOmega)
    }
}

/// A line shape in one pair of daughters, with a complex coefficient. Each method stands for the key of the same name.
#[derive(Clone, Debug)]
#[must_use]
pub struct Component {
    pub(in crate::model) name: String,
    pub(in crate::model) shape: LineShape,
    pub(in crate::model) pair: Option<u32>,
    pub(in crate::model) spin: Option<u32>,
    pub(in crate::model) parameters: Vec<(String, Written)>,
    pub(in crate::model) coefficient: Option<[Written; 2]>,
    pub(in crate::model) cp: Option<[Written; 2]>,
    pub(in crate::model) values: Vec<[Written; 2]>,
    pub(in crate::model) knots: Vec<f64>,
    pub(in crate::model) polar: Option<bool>,
    pub(in crate::model) normalised_barriers: bool,
    pub(in crate::model) symmetrise: bool,
    pub(in crate::model) place: Place,
}

impl Component {
    /// With the coefficient 1.
    pub fn new(name: impl Into<String>, shape: LineShape) -> Self {
        let (pair, spin, parameters, coefficient, cp, values, knots, polar, place) = Default::default();
        let (name, normalised_barriers, symmetrise) = (name.into(), true, false);
        Self {
            name,
            shape,
            pair,
            spin,
            parameters,
            coefficient,
            cp,
            values,
            knots,
            polar,
            normalised_barriers,
            symmetrise,
            place,
        }
    }

    pub(super) fn written(&self, key: &str, formula: impl Display) -> Written {
        Written::code(format!("the {key} of `{}`", self.name), formula.to_string())
    }

    /// The daughters that it decays to: 12, 13 or 23.
    pub fn pair(self, pair: u32) -> Self {
        Self { pair: Some(pair), ..self }
    }

    /// From 0 to 8.
    pub fn spin(self, spin: u32) -> Self {
        Self { spin: Some(spin), ..self }
    }

    /// Gives a parameter of the [`LineShape`], or with the key `radius` a radius of its own.
    pub fn with(mut self, key: &str, value: impl Display) -> Self {
        self.parameters.retain(|(known, _)| known != key);
        self.parameters.push((key.to_owned(), self.written(key, value)));
        self
    }

    /// Its real and its imaginary part, or if it is [`polar`](Self::polar) its magnitude and its phase in radians.
    pub fn coefficient(self, first: impl Display, second: impl Display) -> Self {
        Self { coefficient: Some([self.written("coefficient", first), self.written("coefficient", second)]), ..self }
    }

    /// What is added to those two numbers for the decay, and taken from them for its `conjugate`.
    pub fn cp(self, first: impl Display, second: impl Display) -> Self {
        Self { cp: Some([self.written("cp", first), self.written("cp", second)]), ..self }
    }

    /// Whether its complex numbers are a magnitude and a phase. By default it is as for the decay.
    pub fn polar(self, polar: bool) -> Self {
        Self { polar: Some(polar), ..self }
    }

    /// A spline's squared masses, which ascend.
    pub fn knots(self, knots: impl Into<Vec<f64>>) -> Self {
        Self { knots: knots.into(), ..self }
    }

    /// Adds a complex number: a spline's value at its next knot, or for the K-matrix the production coupling of the
    /// next of its five poles, and then of its channels.
    pub fn value(mut self, first: impl Display, second: impl Display) -> Self {
        self.values.push([self.written("value", first), self.written("value", second)]);
        self
    }

    /// Whether the barrier factors are 1 at the pole, as they are by default.
    pub fn normalised_barriers(self, normalised_barriers: bool) -> Self {
        Self { normalised_barriers, ..self }
    }

    /// GooFit's flag, for [that convention](super::Convention::GooFit) alone. See [`identical`](super::Decay::identical).
    pub fn symmetrise(self, symmetrise: bool) -> Self {
        Self { symmetrise, ..self }
    }
}
