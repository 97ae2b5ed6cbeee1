//! The options that choose where a command computes.

use anyhow::{Result, bail};
use clap::ValueEnum;
use clap::builder::RangedU64ValueParser;
use hadrix::ranks::Ranks;
use hadrix::runtime::{Checks, Device, Error};
use hadrix::trigger::Job;

use crate::outcome::say;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum DeviceChoice {
    /// A GPU if one is usable, otherwise the CPU
    Auto,
    /// The CPU
    Cpu,
    /// The first NVIDIA GPU that CUDA_VISIBLE_DEVICES allows; under MPI, the ranks on a machine take them in turn
    Cuda,
}

#[derive(Clone, Copy, Debug, clap::Args)]
pub struct Compute {
    /// Where to compute
    #[arg(long, value_enum, default_value = "auto")]
    pub device: DeviceChoice,
    /// Worker threads [default: every core; for the trigger on a GPU, its 8 streams]
    #[arg(long, value_name = "N", value_parser = from_one_to(Job::MAX_THREADS))]
    pub threads: Option<usize>,
}

pub fn from_one_to(most: usize) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=most as u64)
}

/// Work that is set up on the device that was chosen.
pub struct Ready<T> {
    pub work: T,
    pub device: Device,
    /// Why `auto` did not take a GPU.
    pub fallback: Option<String>,
}

impl Compute {
    /// Calls `make` with the chosen device. If `auto` meets an error that `device_error` blames on the GPU, it calls
    /// it again with the CPU.
    pub fn set_up<T, E>(
        &self,
        ranks: &Ranks,
        cpu_threads: usize,
        make: impl Fn(&Device) -> Result<T, E>,
        device_error: fn(&E) -> Option<&Error>,
    ) -> Result<Ready<T>>
    where
        E: From<Error> + Into<anyhow::Error>,
    {
        // A sanitizer sees only the edges of allocations, so under one each buffer needs its own.
        let checks =
            Checks { separate_buffers: std::env::var_os("HADRIX_SEPARATE_BUFFERS").is_some(), ..Checks::default() };
        let on = |device: Device, fallback: Option<String>| {
            let device = device.with_checks(checks);
            make(&device).map(|work| Ready { work, device, fallback })
        };
        let on_cpu = |fallback| on(Device::cpu(cpu_threads), fallback).map_err(Into::into);
        let ready = match self.device {
            DeviceChoice::Cpu => on_cpu(None)?,
            choice => match Device::cuda_in_turn(ranks.local_rank()).map_err(E::from).and_then(|gpu| on(gpu, None)) {
                Ok(ready) => ready,
                Err(error) => match device_error(&error).map(Error::to_string) {
                    Some(cause) if choice == DeviceChoice::Auto => on_cpu(Some(cause))?,
                    Some(cause) => bail!("cannot use a GPU: {cause}. Or run with --device cpu"),
                    None => return Err(error.into()),
                },
            },
        };
        match &ready.fallback {
            Some(cause) => say(format_args!("note: using the CPU, because {cause}")),
            None if self.device == DeviceChoice::Auto => say(format_args!("note: using the GPU, {}", ready.device)),
            None => {}
        }
        Ok(ready)
    }
}
