//! The devices on which tests run their kernels.

use hadrix_runtime::{Checks, Compiler, Device, Program};

use crate::{gpu_required, skip};

const SEPARATE: Checks = Checks { separate_buffers: true, block_threads: 1, most_lanes: None };

/// The CPU as it runs in production, except that buffers start as rubbish and a sanitizer sees their edges.
pub fn cpu() -> Device {
    Device::cpu(2).with_checks(SEPARATE)
}

/// The GPU, if this run must use one.
///
/// # Panics
/// If it must and there is none.
pub fn gpu() -> Option<Device> {
    let open = || Device::cuda().unwrap_or_else(|why| panic!("HADRIX_TEST_GPU is set, but {why}"));
    gpu_required().then(|| open().with_checks(SEPARATE))
}

/// [`cpu`], the CPU with narrower vectors and with none, and [`gpu`].
pub fn fast_devices() -> Vec<Device> {
    let [narrow, plain] = [8, 1].map(|most| Device::cpu(1).with_checks(Checks { most_lanes: Some(most), ..SEPARATE }));
    [cpu(), narrow, plain].into_iter().chain(gpu()).collect()
}

/// [`fast_devices`], and the CPU with three real threads in each block.
pub fn devices() -> Vec<Device> {
    let mut all = fast_devices();
    all.push(Device::cpu(1).with_checks(Checks { block_threads: 3, ..SEPARATE }));
    all
}

/// NVRTC, or `None` after saying that the test skipped.
///
/// # Panics
/// If `HADRIX_NVRTC` names one that does not work, or this run must use a GPU and there is none.
pub fn compiler() -> Option<Compiler> {
    let required = gpu_required() || std::env::var_os("HADRIX_NVRTC").is_some();
    Compiler::find().inspect_err(|why| if required { panic!("{why}") } else { skip("NVRTC was not found") }).ok()
}

/// Checks that NVRTC, if present, compiles `program` and finds these kernels in it: release 12 for an old GPU, and a
/// later one for a recent GPU.
///
/// # Panics
/// If it does not.
pub fn assert_compiles(program: &Program, kernels: &[&str]) {
    let Some(compiler) = compiler() else { return };
    let architecture = if compiler.version().0 == 12 { 75 } else { 90 };
    let image = compiler.compile(program, architecture, None).unwrap_or_else(|error| panic!("{error}"));
    for kernel in kernels {
        let section = format!(".text.{kernel}\0");
        assert!(image.windows(section.len()).any(|bytes| bytes == section.as_bytes()), "there is no kernel `{kernel}`");
    }
}
