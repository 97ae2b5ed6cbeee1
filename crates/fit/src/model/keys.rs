//! What is fitted and how: the keys that a whole model and a category have in common.

use std::fmt;

use super::formula::Written;

/// What a fit minimises.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cost {
    /// The negative log-likelihood of the events.
    #[default]
    Unbinned,
    /// That of the counts in bins, which are Poisson numbers around the model's integrals over them.
    Binned,
    /// Half of Neyman's chi-square, in which a bin's variance is its count.
    Chi2,
    /// Half of Pearson's chi-square, in which a bin's variance is the expected count.
    Pearson,
    /// Half the chi-square of points with errors around the formula, which is not normalised.
    LeastSquares,
}

impl Cost {
    pub(super) const ALL: [Self; 5] = [Self::Unbinned, Self::Binned, Self::Chi2, Self::Pearson, Self::LeastSquares];

    /// Its name in a model file.
    pub fn name(self) -> &'static str {
        match self {
            Self::Unbinned => "unbinned",
            Self::Binned => "binned",
            Self::Chi2 => "chi2",
            Self::Pearson => "pearson",
            Self::LeastSquares => "least_squares",
        }
    }

    pub(crate) fn has_bins(self) -> bool {
        matches!(self, Self::Binned | Self::Chi2 | Self::Pearson)
    }

    pub(crate) fn is_chi2(self) -> bool {
        matches!(self, Self::Chi2 | Self::Pearson | Self::LeastSquares)
    }
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// The keys of `[fit]`, which a category may override.
#[derive(Clone, Debug, Default)]
pub(super) struct Keys {
    pub model: Option<Written>,
    pub cut: Option<Written>,
    pub weight: Option<Written>,
    pub counts: Option<Written>,
    pub value: Option<Written>,
    pub error: Option<Written>,
    pub extended: Option<bool>,
    pub cost: Option<Cost>,
}

impl Keys {
    pub fn or(self, common: &Self) -> Self {
        let common = common.clone();
        Self {
            model: self.model.or(common.model),
            cut: self.cut.or(common.cut),
            weight: self.weight.or(common.weight),
            counts: self.counts.or(common.counts),
            value: self.value.or(common.value),
            error: self.error.or(common.error),
            extended: self.extended.or(common.extended),
            cost: self.cost.or(common.cost),
        }
    }
}

/// The methods that set the [`Keys`] in a field `keys`.
macro_rules! key_setters {
    () => {
        /// Fits only the rows for which `condition` holds.
        pub fn cut(mut self, condition: impl Into<String>) -> Self {
            self.keys.cut = Some(Written::code("the cut", condition));
            self
        }

        /// Whether the model's integral is the expected number of events. By default it is not.
        pub fn extended(mut self, extended: bool) -> Self {
            self.keys.extended = Some(extended);
            self
        }

        /// Gives each row a weight, which may be negative. The errors then come from the sandwich estimate.
        pub fn weight(mut self, formula: impl Into<String>) -> Self {
            self.keys.weight = Some(Written::code("the weight", formula));
            self
        }

        /// What to minimise. By default it is the unbinned likelihood.
        pub fn cost(mut self, cost: Cost) -> Self {
            self.keys.cost = Some(cost);
            self
        }

        /// Takes each row for a bin with this many events, in a binned cost.
        pub fn counts(mut self, formula: impl Into<String>) -> Self {
            self.keys.counts = Some(Written::code("the counts", formula));
            self
        }

        /// The measured value of each point, for least squares.
        pub fn value(mut self, formula: impl Into<String>) -> Self {
            self.keys.value = Some(Written::code("the value", formula));
            self
        }

        /// The error of that value, or of the counts.
        pub fn error(mut self, formula: impl Into<String>) -> Self {
            self.keys.error = Some(Written::code("the error", formula));
            self
        }
    };
}
pub(super) use key_setters;
