//! The means by which bytes get from rank to rank.

use std::sync::mpsc::{Receiver, Sender, channel};

/// What a packet means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Letter,
    Failure,
    /// Its sender will send no more.
    Farewell,
}

pub(crate) struct Packet {
    pub from: usize,
    pub kind: Kind,
    pub bytes: Vec<u8>,
}

/// Delivers the packets of each sender in order.
pub(crate) trait Post: Send {
    /// It may wait for the receiver to poll, but two ranks that send to each other do not wait for ever.
    fn send(&mut self, to: usize, kind: Kind, bytes: Vec<u8>);

    fn poll(&mut self) -> Option<Packet>;

    /// Every rank calls this last, if none has failed.
    fn close(&mut self) {}

    /// Ends all processes of the job, if it has any.
    fn abort(&mut self) {}
}

/// Between the threads of one process.
pub(crate) struct Channels {
    rank: usize,
    to: Vec<Sender<Packet>>,
    inbox: Receiver<Packet>,
}

impl Channels {
    pub fn between(count: usize) -> impl Iterator<Item = Self> {
        let (to, inboxes): (Vec<_>, Vec<_>) = (0..count).map(|_| channel()).unzip();
        inboxes.into_iter().enumerate().map(move |(rank, inbox)| Self { rank, to: to.clone(), inbox })
    }
}

impl Post for Channels {
    fn send(&mut self, to: usize, kind: Kind, bytes: Vec<u8>) {
        // A rank that has gone has said so.
        let _ = self.to[to].send(Packet { from: self.rank, kind, bytes });
    }

    fn poll(&mut self) -> Option<Packet> {
        self.inbox.try_recv().ok()
    }
}

impl Drop for Channels {
    fn drop(&mut self) {
        (0..self.to.len()).for_each(|to| self.send(to, Kind::Farewell, Vec::new()));
    }
}
