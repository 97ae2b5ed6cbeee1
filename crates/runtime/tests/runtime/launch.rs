//! How a launch reaches its blocks.

use std::collections::HashSet;
use std::ffi::c_void;
use std::sync::{Condvar, Mutex};
use std::thread::{self, ThreadId};

use hadrix_abi::{HostLaunch, Kernel, Ptr, Source};
use hadrix_runtime::{Buffer, Device, Grid, Program};

/// Each block that ran, and its thread.
struct Log {
    blocks: Mutex<Vec<(u32, ThreadId)>>,
    changed: Condvar,
    /// No call returns until this many threads have made one.
    threads: usize,
}

fn distinct_threads(blocks: &[(u32, ThreadId)]) -> usize {
    blocks.iter().map(|&(_, thread)| thread).collect::<HashSet<_>>().len()
}

unsafe extern "C" fn note_blocks(args: *const c_void, launch: *const HostLaunch) {
    // SAFETY: `launch_on` passes the address of a `Log` that outlives the launch.
    let (log, launch) = unsafe { (&*std::ptr::with_exposed_provenance::<Log>(*args.cast::<usize>()), *launch) };
    let mut blocks = log.blocks.lock().unwrap();
    blocks.extend((launch.first_block..launch.end_block).map(|block| (block, thread::current().id())));
    log.changed.notify_all();
    // The limit only turns a hang into a failure.
    let limit = std::time::Duration::from_secs(20);
    drop(log.changed.wait_timeout_while(blocks, limit, |blocks| distinct_threads(blocks) < log.threads));
}

fn launch_on(device: &Device, blocks: u32, threads: usize) -> Vec<(u32, ThreadId)> {
    let log = Log { blocks: Mutex::default(), changed: Condvar::new(), threads };
    let module = device.load(&Program::new(Source::embedded("none.cu", ""), [])).unwrap();
    let function = module.function(&Kernel::<usize>::new("note_blocks", note_blocks)).unwrap();
    let address = std::ptr::from_ref(&log).expose_provenance();
    // SAFETY: the kernel takes that address, and on the CPU it has finished when the launch returns.
    unsafe { device.stream().unwrap().launch(&function, Grid { blocks, threads: 32 }, &address) }.unwrap();
    log.blocks.into_inner().unwrap()
}

#[test]
fn every_block_runs_exactly_once_for_any_number_of_threads() {
    for (threads, count) in [1, 2, 3, 7].into_iter().flat_map(|threads| [0, 1, 2, 23, 1000].map(|n| (threads, n))) {
        let mut blocks: Vec<u32> = launch_on(&Device::cpu(threads), count, 1).iter().map(|&(block, _)| block).collect();
        blocks.sort_unstable();
        assert!(blocks.into_iter().eq(0..count), "{count} blocks on {threads} threads");
    }
}

#[test]
fn launch_spreads_over_the_threads_of_the_device() {
    assert_eq!(distinct_threads(&launch_on(&Device::cpu(3), 100, 3)), 3);
}

#[test]
fn serial_device_stays_on_the_calling_thread() {
    let blocks = launch_on(&Device::cpu(3).serial(), 100, 1);
    assert_eq!(blocks, (0..100).map(|block| (block, thread::current().id())).collect::<Vec<_>>());
}

#[test]
fn kernel_in_rust_runs_once_for_each_block() {
    /// # Safety
    /// There must be an element for the block.
    unsafe fn add_number(sums: &Ptr<u32>, block: u32) {
        // SAFETY: the caller's promise, and no other block has this element.
        unsafe { *sums.offset(block as usize).on_host() += block };
    }

    let device = Device::cpu(3);
    let module = device.load(&Program::new(Source::embedded("none.cu", ""), [])).unwrap();
    let function = module.function(&Kernel::with_rust("add_number", add_number)).unwrap();
    let (mut stream, sums) = (device.stream().unwrap(), Buffer::from_slice(&device, &[7; 101]).unwrap());
    // SAFETY: `sums` has an element for each block.
    unsafe { stream.launch(&function, Grid { blocks: 100, threads: 32 }, &sums.ptr()) }.unwrap();
    assert_eq!(stream.read(&sums, 0..101).unwrap(), (7..107).chain([7]).collect::<Vec<_>>());
}
