//! The two kinds of input that a reader takes.

use std::io::{self, Read};

use bytes::Bytes;

/// What a [`Reader`](super::Reader) can read: any [`Read`], or [`Blocks`]. It cannot be implemented elsewhere.
pub trait Input: Pull {}

impl<T: Pull> Input for T {}

/// The input of [`Reader::from_blocks`](super::Reader::from_blocks).
#[derive(Debug)]
pub struct Blocks<I>(pub(super) I);

/// Private but for being the supertrait of [`Input`].
pub trait Pull {
    /// Gets more bytes, by writing them to `room`, which is not empty, or by handing them over.
    fn pull(&mut self, room: &mut [u8]) -> io::Result<Pulled>;
}

/// What [`Pull::pull`] got.
pub enum Pulled {
    /// This many bytes are at the start of the room.
    Written(usize),
    /// These bytes, of which there may be none.
    Block(Bytes),
    /// There are no more.
    End,
}

impl<R: Read> Pull for R {
    fn pull(&mut self, room: &mut [u8]) -> io::Result<Pulled> {
        self.read(room).map(|count| if count == 0 { Pulled::End } else { Pulled::Written(count) })
    }
}

impl<I: Iterator<Item = io::Result<Bytes>>> Pull for Blocks<I> {
    fn pull(&mut self, _: &mut [u8]) -> io::Result<Pulled> {
        self.0.next().map_or(Ok(Pulled::End), |block| block.map(Pulled::Block))
    }
}
