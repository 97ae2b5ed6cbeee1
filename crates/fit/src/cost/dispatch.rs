//! Hands a category's rows to the other ranks, and sums them there.
//!
//! Rank 0 alone reads the data, minimises and computes the integrals. Another rank gets rows and the scalars of a pass,
//! and answers with sums. So the ranks cannot come to different decisions.

use std::collections::HashMap;

use hadrix_ranks::{Letter, Ranks};
use hadrix_runtime::Device;
use hadrix_tables::{Column, Table};
use sha2::{Digest, Sha256};

use super::part::Sum;
use crate::density::{Density, Rules};
use crate::engine::{self, FORGET, LOAD, Likelihood, Modules, SUM, Share};
use crate::events::Rows;
use crate::{Engine, Error, Model};

const NUMBERS: u8 = 0;
const BOOLEANS: u8 = 1;
const TEXT: u8 = 2;

/// What rank 0 keeps of one category, to hand it out again when its rules of quadrature change.
pub(crate) struct Dispatch {
    ranks: Ranks,
    category: usize,
    /// With no rows.
    table: Table,
}

/// Adds what a density needs of a table: the names and kinds of its columns, and the codes of its texts.
fn with_kinds(letter: Letter, table: &Table) -> Letter {
    let letter = letter.with([table.dictionary().len(), table.names().count()]);
    let letter = table.dictionary().iter().fold(letter, |letter, text| letter.with_text(text));
    table.columns().fold(letter, |letter, (name, column)| {
        letter.with_text(name).with(match column {
            Column::Booleans(_) => BOOLEANS,
            Column::Text(_) => TEXT,
            _ => NUMBERS,
        })
    })
}

fn read_kinds(letter: &mut Letter) -> Result<Table, Error> {
    let [texts, columns]: [usize; 2] = letter.value()?;
    let texts = (0..texts).map(|_| letter.text()).collect::<Result<Vec<_>, _>>()?;
    // No formula can name this column, which only brings the texts.
    let empty = Table::new().with_text("`", texts)?.take(&[]);
    (0..columns).try_fold(empty, |table, _| {
        let name = letter.text()?;
        Ok(match letter.value()? {
            BOOLEANS => table.with_booleans(name, Vec::new())?,
            TEXT => table.with_text(name, [""; 0])?,
            _ => table.with(name, Vec::new())?,
        })
    })
}

/// Of all the arithmetic of a pass, with the tables that it reads.
fn fingerprint(density: &Density, engine: Engine) -> Result<Vec<u8>, Error> {
    let program = engine::gpu_program(density, engine)?;
    let text = Sha256::new().chain_update(program.main.text.as_bytes());
    Ok(program.globals.iter().fold(text, |hash, (_, bytes)| hash.chain_update(bytes)).finalize().to_vec())
}

impl Dispatch {
    pub fn new(ranks: &Ranks, category: usize, table: &Table) -> Self {
        Self { ranks: ranks.clone(), category, table: table.take(&[]) }
    }

    /// The likelihood of all rows of an unbinned `sum`, with this rank's share on its device.
    pub fn likelihood(&self, sum: &Sum, modules: &mut Modules, engine: Engine) -> Result<Likelihood, Error> {
        let (share, number, others) = Share::split(&sum.rows, &self.ranks);
        if others.is_empty() {
            return Likelihood::new(&sum.density, &sum.rows, share, modules, engine);
        }
        let Rules { fineness, plane_fineness, reference } = sum.density.integrator.rules();
        let head = with_kinds(Letter::new().with([LOAD, number]).with(self.category), &self.table)
            .with([fineness, plane_fineness, u32::from(engine == Engine::Fused)])
            .with_list(&reference)
            .with_list(&fingerprint(&sum.density, engine)?)
            .with([share.chunk, sum.rows.columns().len()]);
        for (rank, rows) in (1..).zip(&others) {
            self.ranks.send(rank, head.clone().with_list(&sum.rows.range(rows.clone()).values))?;
        }
        let likelihood = Likelihood::new(&sum.density, &sum.rows, share, modules, engine);
        (1..=others.len()).try_for_each(|rank| self.ranks.receive(rank).map(drop))?;
        likelihood
    }
}

fn load(model: &Model, letter: &mut Letter, modules: &mut Modules) -> Result<Likelihood, Error> {
    let differs = || {
        let message = "its model differs from that of rank 0; all ranks need the same files, program and system";
        Error::Unsuitable(message.to_owned())
    };
    let (channel, table) = (model.channels.get(letter.value::<usize>()?).ok_or_else(differs)?, read_kinds(letter)?);
    let ([fineness, plane_fineness, is_fused], reference) = (letter.value::<[u32; 3]>()?, letter.list()?);
    let (expected, [chunk, columns]) = (letter.list::<u8>()?, letter.value::<[usize; 2]>()?);
    let (rows, engine) = (Rows::new(letter.list()?, columns), [Engine::Table, Engine::Fused][is_fused as usize]);

    let source = Density::new(channel, &table)?.source;
    let density = Density::with_rules(channel, source, Rules { fineness, plane_fineness, reference })?;
    if columns != density.columns() + channel.extras().count() {
        return Err(differs());
    }
    let Sum { density, rows, .. } = Sum::new(channel, &density, rows.into(), 0);
    if fingerprint(&density, engine)? != expected {
        return Err(differs());
    }
    Likelihood::new(&density, &rows, Share::alone(rows.clone(), chunk), modules, engine)
}

/// Answers rank 0 until that has finished.
pub(crate) fn serve(model: &Model, device: &Device, ranks: &Ranks) -> Result<(), Error> {
    let (mut modules, mut loaded) = (Modules::new(device), HashMap::<u64, Likelihood>::new());
    while let Some(mut letter) = ranks.next_request()? {
        let answer = match letter.value::<[u64; 2]>()? {
            [FORGET, number] => {
                loaded.remove(&number);
                continue;
            }
            [LOAD, number] => {
                loaded.insert(number, load(model, &mut letter, &mut modules)?);
                Letter::new()
            }
            [SUM, number] => {
                let likelihood = loaded.get_mut(&number).ok_or(hadrix_ranks::Error::Misunderstood)?;
                let ([pass, sums], scalars) = (letter.value::<[usize; 2]>()?, letter.list()?);
                Letter::new().with_list(&likelihood.partial_sums(pass, &scalars, sums)?)
            }
            _ => return Err(hadrix_ranks::Error::Misunderstood.into()),
        };
        ranks.send(0, answer)?;
    }
    Ok(())
}
