//! An RNTuple, by version 1 of its binary format (`tree/ntuple/doc/BinaryFormatSpecification.md` in ROOT).
//!
//! Its `envelopes` describe a tree of fields and where their `pages` are. What that format calls a column is a
//! *stream* here, since a column of a table may need several.

mod envelopes;
mod fields;
mod pages;

use envelopes::{Cluster, Description, Stream};
use fields::{Leaf, Lengths, Values};

use crate::columnar::{Columnar, Kind, MAX_PIECE_VALUES, Piece};
use crate::dictionary::Dictionary;
use crate::storage::{Fault, Storage};
use crate::text::decode;
use crate::{Column, Format, Type};

/// The zeros of a field that was added later take memory, but no room in the file.
const MAX_LATE_VALUES: u64 = 1 << 24;

struct RNTuple {
    storage: Storage,
    streams: Vec<Stream>,
    clusters: Vec<Cluster>,
    entries: u64,
    leaves: Vec<(String, Result<Leaf, String>)>,
}

pub(super) fn open(storage: Storage, anchor: &[u8]) -> Result<Box<dyn Columnar>, Fault> {
    let description = Description::read(&storage, anchor)?;
    let leaves = fields::leaves(&description);
    let Description { streams, clusters, entries, .. } = description;
    Ok(Box::new(RNTuple { storage, streams, clusters, entries, leaves }))
}

impl RNTuple {
    /// `count` values of whichever of the `choices` the cluster has.
    fn words(&self, choices: &[usize], cluster: &Cluster, count: u64) -> Result<(Type, Vec<u64>), Fault> {
        if count > MAX_PIECE_VALUES {
            return Err(format!("a cluster has {count} values of it, and the limit is {MAX_PIECE_VALUES}"));
        }
        let present = choices.iter().find_map(|&id| Some((id, cluster.pages.get(id)?.as_deref()?)));
        let (id, pages) = present.unwrap_or((choices[0], &[]));
        let (stream, stored) = (&self.streams[id], pages.iter().map(|page| u64::from(page.count)).sum::<u64>());
        // A field that was added later is zero in the entries before that.
        let late = count.checked_sub(stored).filter(|&late| late <= stream.first);
        let late = late.ok_or_else(|| format!("it is damaged: a cluster has {stored} of its {count} values"))?;
        if late > MAX_LATE_VALUES {
            return Err(format!("it was added after {late} values of a cluster, and the limit is {MAX_LATE_VALUES}"));
        }
        let mut words = vec![0; late as usize];
        for page in pages {
            let more = pages::decode(&self.storage, stream, page)?;
            if words.is_empty() { words = more } else { words.extend(more) }
        }
        Ok((pages::type_of(stream).unwrap_or(Type::U64), words))
    }

    fn ends(&self, choices: &[usize], cluster: &Cluster, count: u64) -> Result<Vec<usize>, Fault> {
        let ends: Vec<usize> = self.words(choices, cluster, count)?.1.into_iter().map(|end| end as usize).collect();
        if ends.is_sorted() { Ok(ends) } else { Err("it is damaged: a list ends before it starts".to_owned()) }
    }
}

fn total(ends: &[usize]) -> u64 {
    ends.last().map_or(0, |&end| end as u64)
}

fn spans(ends: &[usize]) -> impl Iterator<Item = std::ops::Range<usize>> {
    (0..ends.len()).map(|row| crate::column::span(ends, row))
}

impl Columnar for RNTuple {
    fn format(&self) -> Format {
        Format::RNTuple
    }

    fn rows(&self) -> u64 {
        self.entries
    }

    fn columns(&self) -> Vec<(String, Kind)> {
        let kind = |leaf: &Leaf| (leaf.kind, leaf.lengths.is_some());
        self.leaves.iter().map(|(name, leaf)| (name.clone(), leaf.as_ref().map(kind).map_err(String::clone))).collect()
    }

    fn pieces(&self, _: usize) -> Vec<u64> {
        self.clusters.iter().map(|cluster| cluster.entries).collect()
    }

    fn decode(&self, column: usize, piece: usize) -> Result<Piece, Fault> {
        let (leaf, cluster) = (self.leaves[column].1.as_ref()?, &self.clusters[piece]);
        let ends = match &leaf.lengths {
            Some(Lengths::Stored(choices)) => Some(self.ends(choices, cluster, cluster.entries)?),
            _ => None,
        };
        let count = match leaf.lengths {
            Some(Lengths::Fixed(len)) => cluster.entries.saturating_mul(len),
            _ => ends.as_deref().map_or(cluster.entries, total),
        };
        let mut dictionary = Dictionary::default();
        let items = match &leaf.values {
            Values::Plain(choices) => match self.words(choices, cluster, count)? {
                (stored @ (Type::F32 | Type::F64), words) => Column::from_words(stored, words),
                (stored, mut words) => {
                    let unused = if stored.is_signed() && stored != leaf.kind { 64 - 8 * stored.size() } else { 0 };
                    words.iter_mut().for_each(|word| *word = (word.cast_signed() << unused >> unused).cast_unsigned());
                    Column::from_words(leaf.kind, words)
                }
            },
            Values::Count(choices) => {
                Column::Numbers(spans(&self.ends(choices, cluster, count)?).map(|span| span.len() as f64).collect())
            }
            Values::Text { ends, characters } => {
                let ends = self.ends(ends, cluster, count)?;
                let bytes: Vec<u8> =
                    self.words(characters, cluster, total(&ends))?.1.iter().map(|&it| it as u8).collect();
                Column::Text(spans(&ends).map(|span| dictionary.code(&decode(&bytes[span]))).collect())
            }
        };
        let ends = match leaf.lengths {
            Some(Lengths::Fixed(len)) => Some((1..=cluster.entries).map(|row| (row * len) as usize).collect()),
            _ => ends,
        };
        let column = if let Some(ends) = ends { Column::Lists { ends, items: items.into() } } else { items };
        Ok((column, dictionary.into_texts()))
    }
}
