//! The options that choose where a command computes.

use anyhow::{Result, anyhow};
use clap::ValueEnum;
use clap::builder::RangedU64ValueParser;
use hadrix::runtime::{Checks, Device};
use hadrix::trigger::{Error, Job, Trigger};

use crate::outcome::say;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum DeviceChoice {
    /// A GPU if one is usable, otherwise the CPU
    Auto,
    /// The CPU
    Cpu,
    /// The first NVIDIA GPU that CUDA_VISIBLE_DEVICES allows
    Cuda,
}

#[derive(Clone, Copy, Debug, clap::Args)]
pub struct Compute {
    /// Where to compute
    #[arg(long, value_enum, default_value = "auto")]
    pub device: DeviceChoice,
    /// Worker threads; on a GPU each has a stream [default: every core, or 8 on a GPU]
    #[arg(long, value_name = "N", value_parser = from_one_to(Job::MAX_THREADS))]
    pub threads: Option<usize>,
}

pub fn from_one_to(most: usize) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=most as u64)
}

/// A trigger on the device that was chosen.
pub struct Ready {
    pub trigger: Trigger,
    pub device: Device,
    /// Why `auto` did not take a GPU.
    pub fallback: Option<String>,
}

impl Compute {
    pub fn set_up(&self, mut job: Job) -> Result<Ready> {
        job.threads = self.threads;
        // A sanitizer sees only the edges of allocations, so under one each buffer needs its own.
        let checks =
            Checks { separate_buffers: std::env::var_os("HADRIX_SEPARATE_BUFFERS").is_some(), ..Checks::default() };
        let on = |device: Device, job: Job, fallback: Option<String>| {
            let device = device.with_checks(checks);
            Trigger::new(&device, job).map(|trigger| Ready { trigger, device, fallback })
        };
        let on_gpu = || on(Device::cuda()?, job.clone(), None);
        let ready = match self.device {
            DeviceChoice::Cpu => on(Device::cpu(0), job, None)?,
            DeviceChoice::Cuda => on_gpu().map_err(|error| match error {
                Error::Device(cause) => anyhow!("cannot use a GPU: {cause}. Or run with --device cpu"),
                other => other.into(),
            })?,
            DeviceChoice::Auto => match on_gpu() {
                Err(Error::Device(cause)) => on(Device::cpu(0), job, Some(cause.to_string()))?,
                other => other?,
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
