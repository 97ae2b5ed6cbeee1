//! Reads what the gatherer copied out.

use hadrix_event_model::device::select::{OBJECT_HEADER_WORDS, SHAPE_CLASS_SHIFT, SHAPE_VALUES_SHIFT};
use hadrix_event_model::{IdSequence, LhcbId};

/// What the lines made of one event.
#[derive(Clone, Copy, Debug)]
pub struct Gathered<'a> {
    /// Each table entry's place in the configuration.
    pub(crate) order: &'a [usize],
    pub(crate) counts: &'a [u32],
    pub(crate) words: &'a [u32],
}

impl<'a> Gathered<'a> {
    /// The lines that fired, in no particular order, as their place in the configuration and their number of
    /// candidates. A line on events has one.
    pub fn fired(&self) -> impl Iterator<Item = (usize, u32)> + use<'a> {
        self.order.iter().copied().zip(self.counts.iter().copied()).filter(|(_, count)| *count != 0)
    }

    /// The size of its objects, in 32-bit words.
    #[doc(hidden)]
    pub fn word_count(&self) -> usize {
        self.words.len()
    }

    /// Each object that any line selects, once. Those of one container are in that container's order.
    pub fn candidates(&self) -> impl Iterator<Item = Candidate<'a>> + use<'a> {
        let (order, mut words) = (self.order, self.words);
        std::iter::from_fn(move || {
            let mask = words.split_off(..order.len().div_ceil(32))?;
            Some(Candidate { order, mask, object: SelectedObject::read(&mut words)? })
        })
    }
}

/// An object, and the lines that select it.
#[derive(Clone, Debug)]
pub struct Candidate<'a> {
    order: &'a [usize],
    mask: &'a [u32],
    /// The object.
    pub object: SelectedObject<'a>,
}

impl Candidate<'_> {
    /// Those lines' places in the configuration.
    pub fn lines(&self) -> impl Iterator<Item = usize> {
        let chosen = |entry: &usize| self.mask[entry / 32] >> (entry % 32) & 1 == 1;
        (0..self.order.len()).filter(chosen).map(|entry| self.order[entry])
    }
}

/// What an object's view said of it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SelectedObject<'a> {
    /// The same for the same object within an event, such as a track that two vertices share. It has no other meaning.
    pub identity: u64,
    /// Its class in the reports.
    pub class: u16,
    /// Its numbers in the reports.
    pub values: &'a [f32],
    /// Its own IDs, of which an object with parts has none.
    pub own_ids: &'a [LhcbId],
    /// The objects that it is made of.
    pub parts: Vec<SelectedObject<'a>>,
}

impl<'a> SelectedObject<'a> {
    fn read(words: &mut &'a [u32]) -> Option<Self> {
        let &[low, high, shape, ids] = words.split_off(..OBJECT_HEADER_WORDS as usize)? else { return None };
        Some(Self {
            identity: u64::from(high) << 32 | u64::from(low),
            class: (shape >> SHAPE_CLASS_SHIFT) as u16,
            values: bytemuck::cast_slice(words.split_off(..usize::from((shape >> SHAPE_VALUES_SHIFT) as u8))?),
            own_ids: bytemuck::cast_slice(words.split_off(..ids as usize)?),
            parts: (0..shape as u8).map(|_| Self::read(words)).collect::<Option<_>>()?,
        })
    }
}

/// Its own IDs, or its parts' in turn.
impl IdSequence for SelectedObject<'_> {
    fn id_count(&self) -> usize {
        self.own_ids.len() + self.parts.iter().map(Self::id_count).sum::<usize>()
    }

    fn id(&self, mut index: usize) -> Option<LhcbId> {
        for part in &self.parts {
            match index.checked_sub(part.id_count()) {
                Some(beyond) => index = beyond,
                None => return part.id(index),
            }
        }
        self.own_ids.get(index).copied()
    }
}
