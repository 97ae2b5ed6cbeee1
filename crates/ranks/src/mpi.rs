//! Packets over MPI.

use std::collections::VecDeque;
use std::time::Duration;

use mpi::Threading;
use mpi::environment::Universe;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, Destination, MatchedReceiveVec, Source};

use crate::post::{Kind, Packet, Post};
use crate::{Error, patience};

/// A packet goes in pieces of at most this many bytes, since MPI counts in 31 bits.
const PIECE: usize = 16 << 20;
/// Some links move a piece only while its sender is awake.
const TIME_OF_A_PIECE: Duration = Duration::from_millis(20);
/// The last piece of a packet has the place of its kind here as its tag, and any others the next number.
const KINDS: [Kind; 3] = [Kind::Letter, Kind::Failure, Kind::Farewell];

pub(crate) struct Mpi {
    universe: Option<Universe>,
    pub rank: usize,
    pub count: usize,
    pub local_rank: usize,
    /// For each rank, the pieces so far.
    begun: Vec<Vec<u8>>,
    arrived: VecDeque<Packet>,
}

impl Mpi {
    pub fn join() -> Result<Self, Error> {
        let (universe, threading) = mpi::initialize_with_threading(Threading::Serialized)
            .ok_or_else(|| Error::Launch("this process has started MPI before".to_owned()))?;
        let world = universe.world();
        let [rank, count, local_rank] =
            [world.rank(), world.size(), world.split_shared(world.rank()).rank()].map(|number| number as usize);
        let (begun, arrived) = (vec![Vec::new(); count], VecDeque::new());
        let joined = Self { universe: Some(universe), rank, count, local_rank, begun, arrived };
        let refusal = || Error::Launch("this MPI library cannot be used by a program with threads".to_owned());
        (threading >= Threading::Serialized).then_some(joined).ok_or_else(refusal)
    }

    fn collect(&mut self) {
        while let Some(probed) = SimpleCommunicator::world().any_process().immediate_matched_probe() {
            let (piece, status) = probed.matched_receive_vec::<u8>();
            let from = status.source_rank() as usize;
            self.begun[from].extend_from_slice(&piece);
            if let Some(&kind) = KINDS.get(status.tag() as usize) {
                self.arrived.push_back(Packet { from, kind, bytes: std::mem::take(&mut self.begun[from]) });
            }
        }
    }

    fn send_piece(&mut self, to: usize, tag: usize, piece: &[u8]) {
        let world = SimpleCommunicator::world();
        mpi::request::scope(|scope| {
            let mut request = Some(world.process_at_rank(to as i32).immediate_send_with_tag(scope, piece, tag as i32));
            patience::until(TIME_OF_A_PIECE, || {
                request = request.take().and_then(|request| request.test().err());
                // The receiver may be waiting to send, too.
                request.as_ref().inspect(|_| self.collect()).is_none().then_some(())
            });
        });
    }
}

impl Post for Mpi {
    fn send(&mut self, to: usize, kind: Kind, bytes: Vec<u8>) {
        let (whole, last) = bytes.split_at(bytes.len() / PIECE * PIECE);
        whole.chunks(PIECE).for_each(|piece| self.send_piece(to, KINDS.len(), piece));
        self.send_piece(to, kind as usize, last);
    }

    fn poll(&mut self) -> Option<Packet> {
        self.collect();
        self.arrived.pop_front()
    }

    fn close(&mut self) {
        self.universe = None;
    }

    fn abort(&mut self) {
        SimpleCommunicator::world().abort(1)
    }
}

impl Drop for Mpi {
    /// Finalising would wait for ranks that are waiting for this one.
    fn drop(&mut self) {
        if self.universe.is_some() {
            self.abort();
        }
    }
}
