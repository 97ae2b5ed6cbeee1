//! Units of energy, length, time and angle.

use std::fmt;

/// The unit of a real value: a power of ten times powers of MeV, mm and ns, or unknown.
///
/// Masses and momenta count as energies. Angles have no dimension, so `rad` is [`Unit::NONE`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Unit(pub(crate) Option<Known>);

/// A unit that is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Known {
    /// The powers of energy, length and time.
    pub powers: [i8; 3],
    /// The unit is ten to this power of the base unit.
    pub decade: i8,
}

const ENERGY: [i8; 3] = [1, 0, 0];
const LENGTH: [i8; 3] = [0, 1, 0];
const TIME: [i8; 3] = [0, 0, 1];
const ANGLE: [i8; 3] = [0, 0, 0];
const BASE_NAMES: [&str; 3] = ["MeV", "mm", "ns"];

const NAMED: [(&str, [i8; 3], i8); 19] = [
    ("MeV", ENERGY, 0),
    ("GeV", ENERGY, 3),
    ("TeV", ENERGY, 6),
    ("keV", ENERGY, -3),
    ("eV", ENERGY, -6),
    ("mm", LENGTH, 0),
    ("cm", LENGTH, 1),
    ("m", LENGTH, 3),
    ("um", LENGTH, -3),
    ("nm", LENGTH, -6),
    ("ns", TIME, 0),
    ("ps", TIME, -3),
    ("fs", TIME, -6),
    ("us", TIME, 3),
    ("ms", TIME, 6),
    ("s", TIME, 9),
    ("rad", ANGLE, 0),
    ("mrad", ANGLE, -3),
    ("urad", ANGLE, -6),
];

impl Unit {
    /// No dimension: a count, a ratio or an angle in radians.
    pub const NONE: Self = Self(Some(Known::ONE));

    /// No unit was declared, so none is checked.
    pub const UNKNOWN: Self = Self(None);

    /// Reads a unit such as `mm`, `GeV^2`, `1/MeV`, `mm/ns` or `MeV/c^2`.
    pub fn parse(text: &str) -> Option<Self> {
        let mut unit = Known::ONE;
        for (position, part) in text.split('/').enumerate() {
            // `a/b*c` is read in two ways, so only the numerator may be a product.
            if position > 0 && part.contains('*') {
                return None;
            }
            for factor in part.split('*') {
                let (name, power) = factor.split_once('^').unwrap_or((factor, "1"));
                let power = f64::from(power.trim().parse::<i8>().ok()?);
                let factor = match name.trim() {
                    "1" => Known::ONE,
                    "c" if position > 0 && unit.powers[0] != 0 => Known::ONE,
                    name => Known::named(name)?,
                };
                unit = unit.times(factor.power(if position == 0 { power } else { -power })?)?;
            }
        }
        Some(Self(Some(unit)))
    }

    /// The unit of the same dimension that is made of MeV, mm, ns and rad.
    #[must_use]
    pub fn base(self) -> Self {
        Self(self.0.map(Known::base))
    }
}

impl Known {
    pub const ONE: Self = Self { powers: [0; 3], decade: 0 };

    pub fn names() -> impl Iterator<Item = &'static str> {
        NAMED.iter().map(|entry| entry.0)
    }

    pub fn named(name: &str) -> Option<Self> {
        // Unicode has both a micro sign and a Greek mu.
        let name = name.replace(['\u{b5}', '\u{3bc}'], "u");
        let &(_, powers, decade) = NAMED.iter().find(|entry| entry.0 == name)?;
        Some(Self { powers, decade })
    }

    pub fn has_dimension(self) -> bool {
        self.powers != [0; 3]
    }

    /// The base unit of the same dimension.
    pub fn base(self) -> Self {
        Self { decade: 0, ..self }
    }

    /// The product, unless a power overflows.
    pub fn times(self, other: Self) -> Option<Self> {
        let mut powers = self.powers;
        for (power, other) in powers.iter_mut().zip(other.powers) {
            *power = power.checked_add(other)?;
        }
        Some(Self { powers, decade: self.decade.checked_add(other.decade)? })
    }

    /// The unit raised to `exponent`, if every power stays a small whole number.
    pub fn power(self, exponent: f64) -> Option<Self> {
        let raise = |power: i8| {
            let raised = f64::from(power) * exponent;
            (raised.fract() == 0.0 && raised.abs() <= 127.0).then_some(raised as i8)
        };
        let [energy, length, time] = self.powers.map(raise);
        Some(Self { powers: [energy?, length?, time?], decade: raise(self.decade)? })
    }

    /// Completes "this is ..." in a message.
    pub fn describe(self) -> String {
        match self.powers {
            _ if self == Self::ONE => "a pure number".into(),
            ENERGY => format!("an energy ({self})"),
            LENGTH => format!("a length ({self})"),
            TIME => format!("a time ({self})"),
            _ => format!("in {self}"),
        }
    }
}

impl fmt::Display for Known {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::ONE {
            return f.write_str("1");
        }
        let raised = |name: &str, power: i8| match power {
            1 => name.to_owned(),
            _ => format!("{name}^{power}"),
        };
        let power = self.powers.into_iter().find(|&power| power != 0).unwrap_or(1);
        for (name, powers, decade) in NAMED {
            if (Self { powers, decade }).power(power.into()) == Some(*self) {
                return f.write_str(&raised(name, power));
            }
        }
        let scale = (self.decade != 0).then(|| format!("1e{}", self.decade));
        let bases = BASE_NAMES.into_iter().zip(self.powers).filter(|base| base.1 != 0);
        let factors: Vec<_> = scale.into_iter().chain(bases.map(|(n, p)| raised(n, p))).collect();
        f.write_str(&factors.join("*"))
    }
}

impl fmt::Display for Unit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Some(known) => known.fmt(f),
            None => f.write_str("unknown"),
        }
    }
}

/// The decimal number `text` times ten to the power `decades`, rounded once.
///
/// Multiplying would round twice, and make `1.001 GeV` less than 1001.
pub(crate) fn shift_decimal(text: &str, decades: i32) -> Option<f64> {
    let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let exponent = exponent.parse::<i32>().ok()?.checked_add(decades)?;
    format!("{digits}e{exponent}").parse().ok()
}
