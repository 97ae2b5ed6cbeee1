//! Runs a kernel on the CPU, with its blocks spread over threads.

use std::sync::atomic::{AtomicU64, Ordering};

use hadrix_abi::{HostCode, HostLaunch};

use crate::Checks;

/// Each thread takes blocks this many times, on average, so that uneven blocks even out.
const TURNS: u32 = 8;

/// # Safety
/// `code` must take an `Args`, and the caller owes what [`Stream::launch`](crate::Stream::launch) lists.
pub(crate) unsafe fn launch<Args: Sync>(code: HostCode<Args>, args: &Args, blocks: u32, checks: Checks, cores: usize) {
    let run = |first_block: u32, end_block: u32| {
        let launch = HostLaunch {
            first_block,
            end_block,
            threads: checks.block_threads.max(1),
            most_lanes: checks.most_lanes.unwrap_or(u32::MAX),
        };
        // SAFETY: the caller's promise. Blocks are independent, so they may run in any order and at once.
        unsafe {
            match code {
                HostCode::Compiled(entry) => entry(std::ptr::from_ref(args).cast(), &launch),
                HostCode::Rust(run_block) => (first_block..end_block).for_each(|block| run_block(args, block)),
            }
        }
    };
    let cores = cores.min(blocks as usize) as u32;
    if cores <= 1 {
        return run(0, blocks);
    }
    let step = blocks.div_ceil(cores.saturating_mul(TURNS));
    let next = AtomicU64::new(0);
    let work = || {
        while let Some(first) =
            u32::try_from(next.fetch_add(step.into(), Ordering::Relaxed)).ok().filter(|&b| b < blocks)
        {
            run(first, first.saturating_add(step).min(blocks));
        }
    };
    std::thread::scope(|scope| {
        for _ in 1..cores {
            // If the system refuses a thread, the others do its share.
            let _ = std::thread::Builder::new().spawn_scoped(scope, work);
        }
        work();
    });
}
