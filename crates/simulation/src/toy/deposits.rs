//! What the UT and the SciFi have in common: rows of narrow channels, in which neighbours fire together.

use crate::sort::sort_by_channel;

/// The channels that one particle fires in one layer, or that fire by themselves.
#[derive(Clone, Copy)]
pub struct Deposit {
    /// Channels are numbered through the whole detector.
    pub first: u32,
    pub last: u32,
    /// The centre of its signal. Whole numbers are the middles of channels.
    pub centre: f64,
    pub particle: Option<u32>,
}

impl Deposit {
    /// The channels that touch `span`, counted from the middle of `channel`, as far as they are in its row.
    pub fn new(channel: u32, span: [f64; 2], row_length: u32, particle: Option<u32>) -> Self {
        let (start, middle) = (channel - channel % row_length, f64::from(channel));
        let [first, last] = span.map(|end| ((middle + end + 0.5) as u32).clamp(start, start + row_length - 1));
        Self { first, last, centre: (middle + 0.5 * (span[0] + span[1])).clamp(first.into(), last.into()), particle }
    }
}

/// Deposits that overlap or touch, which the electronics see as one cluster.
pub struct Run<'a> {
    pub first: u32,
    pub last: u32,
    pub deposits: &'a [Deposit],
}

impl Run<'_> {
    pub fn width(&self) -> u32 {
        self.last - self.first + 1
    }

    /// The centre of its signal, rounded to one of so many `parts` of a channel: the channel, and the parts beyond.
    pub fn centre(&self, parts: u32) -> (u32, u32) {
        let mean = self.deposits.iter().map(|deposit| deposit.centre).sum::<f64>() / self.deposits.len() as f64;
        let rounded = (mean * f64::from(parts) + 0.5) as u32;
        (rounded / parts, rounded % parts)
    }
}

/// The runs in ascending order. None reaches from one row into the next.
pub fn runs(deposits: &mut Vec<Deposit>, row_length: u32) -> impl Iterator<Item = Run<'_>> {
    sort_by_channel(deposits, |deposit| deposit.first);
    let mut rest = &deposits[..];
    std::iter::from_fn(move || {
        let Deposit { first, mut last, .. } = *rest.first()?;
        let mut count = 1;
        while let Some(next) = rest.get(count)
            && next.first <= last + 1
            && next.first / row_length == first / row_length
        {
            (last, count) = (last.max(next.last), count + 1);
        }
        let deposits;
        (deposits, rest) = rest.split_at(count);
        Some(Run { first, last, deposits })
    })
}
