//! Toys on the CPU, one at a time on each thread.

use std::sync::Arc;

use hadrix_expr::Sums;

use super::lane::{Bench, Lane, SPREAD, Setup, ToyPart};
use super::{Queue, Toy};
use crate::Error;
use crate::engine::{Cpu, Store, Waves};
use crate::events::Rows;

/// Those of each category.
pub(super) struct Passes(Vec<([Option<Sums>; SPREAD + 1], Arc<Waves>)>);

struct Local<'a> {
    passes: &'a Passes,
    rows: Vec<Option<(Cpu, Arc<Rows>, Store)>>,
}

impl Passes {
    pub fn of(setup: &Setup) -> Self {
        let compiled = |part: &ToyPart| {
            let sums = |index| part.passes(true).find(|pass| pass.0 == index).map(|(_, pass)| pass.for_cpu());
            (std::array::from_fn(sums), part.host(true).waves.clone())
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
    const CACHES: bool = true;

    fn draw(&mut self, _: usize, _: usize, _: u64) -> Option<[f64; 2]> {
        None
    }

    fn load(&mut self, part: usize, rows: Arc<Rows>) -> Result<(), Error> {
        let store = Store::new(&self.passes.0[part].1, rows.len())?;
        self.rows[part] = Some((Cpu::new(1, rows.len()), rows, store));
        Ok(())
    }

    fn sum(&mut self, part: usize, pass: usize, scalars: &[f64], totals: &mut [f64]) {
        let (passes, waves) = &self.passes.0[part];
        let loaded = self.rows[part].as_mut().zip(passes[pass].as_ref());
        let ((cpu, rows, store), sums) = loaded.expect("a lane loads its rows, and asks for its own passes");
        if pass == SPREAD {
            return cpu.sum_rows(sums, rows.columns(), scalars, totals);
        }
        let (scalars, of_waves) = scalars.split_at(scalars.len() - waves.scalars());
        let columns = store.columns(waves, of_waves, rows, cpu);
        cpu.sum_rows(sums, columns, scalars, totals);
    }
}
