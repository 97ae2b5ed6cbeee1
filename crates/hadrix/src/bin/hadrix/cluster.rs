//! Runs a command as one rank of a job under `mpirun` or `srun`.

use std::process::ExitCode;

use anyhow::{Result, ensure};
use hadrix::plot::words::count;
use hadrix::ranks::{Letter, Ranks};
use hadrix::runtime::Device;
use serde_json::Value;

use crate::compute::Ready;
use crate::outcome::{self, Outcome, Partial, say};

/// Calls `lead` on rank 0, which alone prints, and `serve` on the others.
pub fn run(
    as_json: bool,
    lead: impl FnOnce(&Ranks) -> Result<Outcome>,
    serve: impl FnOnce(&Ranks) -> Result<()>,
) -> ExitCode {
    let ranks = match Ranks::launched() {
        Ok(ranks) => ranks,
        Err(error) => return outcome::finish(Err(error.into()), as_json),
    };
    let words: Vec<_> = std::env::args_os().skip(1).collect();
    let command = format!("{} {words:?}", env!("CARGO_PKG_VERSION"));
    let what = "has other arguments or another version than rank 0; to let each work on its own, set HADRIX_MPI=0";
    let agreed = agree(&ranks, command.as_bytes(), what);
    if ranks.rank() != 0 {
        outcome::mute();
        return match agreed.and_then(|()| serve(&ranks)).and_then(|()| Ok(ranks.finish()?)) {
            Ok(()) => ExitCode::SUCCESS,
            Err(error) => {
                ranks.fail(&error.to_string());
                ExitCode::FAILURE
            }
        };
    }
    let result = agreed.and_then(|()| lead(&ranks)).and_then(|outcome| match ranks.finish() {
        Ok(()) => Ok(outcome),
        Err(error) => Err(Partial { text: outcome.text, json: outcome.json, error: error.into() }.into()),
    });
    let failure = result.as_ref().err().map(ToString::to_string);
    let status = outcome::finish(result, as_json);
    failure.iter().for_each(|message| ranks.fail(message));
    status
}

/// Every rank calls this, and waits for all. On rank 0 it fails if another has other `bytes`, and says that that rank then `differs`.
pub fn agree(ranks: &Ranks, bytes: &[u8], differs: &str) -> Result<()> {
    if ranks.rank() != 0 {
        ranks.send(0, Letter::new().with_list(bytes))?;
        return Ok(ranks.receive(0).map(drop)?);
    }
    for rank in 1..ranks.count() {
        ensure!(ranks.receive(rank)?.list::<u8>()? == bytes, "rank {rank} {differs}");
    }
    Ok((1..ranks.count()).try_for_each(|rank| ranks.send(rank, Letter::new()))?)
}

/// The devices of the ranks from 1 on: the kind, the name, and why `auto` did not take a GPU.
pub struct Others(Vec<[String; 3]>);

impl Others {
    /// Each of those ranks calls this.
    pub fn announce<T>(ranks: &Ranks, Ready { device, fallback, .. }: &Ready<T>) -> Result<()> {
        let cause = fallback.as_ref().map_or(String::new(), |cause| format!(", because {cause}"));
        Ok(ranks.send(0, Letter::new().with_text(device.kind()).with_text(&device.to_string()).with_text(&cause))?)
    }

    /// And rank 0 calls this.
    pub fn gather(ranks: &Ranks) -> Result<Self> {
        let of = |rank| ranks.receive(rank).and_then(|mut it| Ok([it.text()?, it.text()?, it.text()?]));
        Ok(Self((1..ranks.count()).map(of).collect::<Result<_, _>>()?))
    }

    /// Warns if any has another kind of device than rank 0, as all would wait for the slower.
    pub fn compare(&self, own: &Device) {
        let mut odd = (1..).zip(&self.0).filter(|(_, [kind, ..])| kind != own.kind());
        if let Some((rank, [_, name, cause])) = odd.next() {
            let more = Some(odd.count()).filter(|&more| more != 0);
            let more = more.map_or(String::new(), |more| format!(", like {},", count(more as u64, "other")));
            say(format_args!("warning: rank 0 uses the {own}, but rank {rank}{more} uses the {name}{cause}"));
        }
    }

    pub fn add_to(self, own: &Device, json: &mut Value, text: &mut String) {
        let names: Vec<String> =
            [own.to_string()].into_iter().chain(self.0.into_iter().map(|[_, name, _]| name)).collect();
        if names.len() > 1 {
            *text += &format!("\nThe work was shared among {} ranks.\n", names.len());
        }
        (json["ranks"], json["rank_devices"]) = (names.len().into(), names.into());
    }
}
