//! Toys on the CPU, one at a time on each thread.

use std::sync::Arc;

use hadrix_expr::Sums;

use super::lane::{Bench, Lane, SPREAD, Setup, ToyPart};
use super::{Queue, Toy};
use crate::Error;
use crate::engine::Cpu;
use crate::events::Rows;

/// Those of each category.
pub(super) struct Passes(Vec<[Option<Sums>; SPREAD + 1]>);

struct Local<'a> {
    passes: &'a Passes,
    rows: Vec<Option<(Cpu, Arc<Rows>)>>,
}

impl Passes {
    pub fn of(setup: &Setup) -> Self {
        let compiled = |part: &ToyPart| {
            std::array::from_fn(|index| part.passes().find(|pass| pass.0 == index).map(|(_, pass)| pass.for_cpu()))
        };
        Self(setup.parts.iter().map(compiled).collect())
    }

    pub fn work(&self, setup: &Setup, queue: &Queue, send: &dyn Fn(Vec<Toy>)) -> Result<(), Error> {
        let mut lane = Lane::new(setup, Local { passes: self, rows: self.0.iter().map(|_| None).collect() });
        while let Some(index) = queue.take() {
            send(vec![lane.fit(index)?]);
        }
        Ok(())
    }
}

impl Bench for Local<'_> {
    fn draw(&mut self, _: usize, _: usize, _: u64) -> Option<[f64; 2]> {
        None
    }

    fn load(&mut self, part: usize, rows: Arc<Rows>) {
        self.rows[part] = Some((Cpu::new(1, rows.len()), rows));
    }

    fn sum(&mut self, part: usize, pass: usize, scalars: &[f64], totals: &mut [f64]) {
        let loaded = self.rows[part].as_mut().zip(self.passes.0[part][pass].as_ref());
        let ((cpu, rows), sums) = loaded.expect("a lane loads its rows, and asks for its own passes");
        cpu.sum_rows(sums, rows, scalars, totals);
    }
}
