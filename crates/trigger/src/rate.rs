//! From a count of events to a rate.

/// One less the confidence level of a limit.
const CHANCE_BEYOND_LIMIT: f64 = 0.05;

/// How often some events would come, in Hz, if those that were seen are a fair sample of the trigger's input.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rate {
    /// The input rate times their share.
    pub value: f64,
    /// How well that is known.
    pub uncertainty: Uncertainty,
}

/// How well a [`Rate`] is known. Where no event or every event counts, the binomial error is 0 and says nothing, so
/// there is a limit in its place: Clopper and Pearson's, one-sided, at 95% confidence.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Uncertainty {
    /// The binomial standard deviation.
    Error(f64),
    /// No event counted, and the rate is below this.
    Below(f64),
    /// Every event counted, and the rate is above this.
    Above(f64),
}

impl Rate {
    /// The rate of a `share` of the input, as measured on `events` independent events, at least one.
    pub(crate) fn new(share: f64, events: u64, input_rate: f64) -> Self {
        // The share at which all events would miss with that chance.
        let limit = -(CHANCE_BEYOND_LIMIT.ln() / events as f64).exp_m1();
        let uncertainty = match share {
            0.0 => Uncertainty::Below(input_rate * limit),
            1.0 => Uncertainty::Above(input_rate * (1.0 - limit)),
            _ => Uncertainty::Error(input_rate * (share * (1.0 - share) / events as f64).sqrt()),
        };
        Self { value: input_rate * share, uncertainty }
    }
}
