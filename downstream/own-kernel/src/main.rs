//! Runs a kernel of its own on a GPU if there is one, and otherwise on the CPU.
//!
//! It needs no CUDA toolkit and no C++ compiler to build: NVRTC compiles the GPU's code when the program starts, and
//! the CPU's is Rust. `downstream/container` shows one text that serves both.

use hadrix_runtime::abi::{ConstPtr, Header, Kernel, PRELUDE, Ptr, Source, shared_struct};
use hadrix_runtime::{Buffer, Device, Error, Grid, Program};

const THREADS: u32 = 256;

shared_struct! {
    /// Arguments of `add_scaled`, which adds `factor * x` to `y`.
    struct Args {
        x: ConstPtr<f32>,
        y: Ptr<f32>,
        count: u32,
        factor: f32,
    }
}

const ON_GPU: &str = r#"
#include "args.cuh"

extern "C" __global__ void add_scaled(const example::Args args) {
  const hx::u32 i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < args.count) args.y[i] += args.factor * args.x[i];
}
"#;

/// Does the work of one block.
///
/// # Safety
/// `x` and `y` must each lead to `count` numbers of their own in the host's memory.
unsafe fn on_cpu(args: &Args, block: u32) {
    for i in (block * THREADS..args.count).take(THREADS as usize).map(|i| i as usize) {
        // SAFETY: the caller's promise, and no other block has this element.
        unsafe { *args.y.offset(i).on_host() += args.factor * *args.x.offset(i).on_host() };
    }
}

fn main() -> Result<(), Error> {
    let device = Device::cuda().unwrap_or_else(|why| {
        eprintln!("Using the CPU, because {why}.");
        Device::cpu(0)
    });

    // The header declares `Args` in CUDA C, and asserts that each field is where Rust has it.
    let header = Source::new("args.cuh", Header::new("example").structure::<Args>().finish());
    let module = device.load(&Program::new(Source::embedded("add_scaled.cu", ON_GPU), [header, PRELUDE]))?;
    let add_scaled = module.function(&Kernel::with_rust("add_scaled", on_cpu))?;

    let (count, factor) = (10_000, 0.3);
    let numbers: Vec<f32> = (0..count).map(|i| (i as f32).sqrt()).collect();
    let (x, y) = (Buffer::from_slice(&device, &numbers)?, Buffer::from_slice(&device, &vec![1.0; numbers.len()])?);

    let mut stream = device.stream()?;
    let args = Args { x: x.const_ptr(), y: y.ptr(), count, factor };
    // SAFETY: the kernel takes an `Args`, and both buffers have `count` numbers and outlive the read, which waits.
    unsafe { stream.launch(&add_scaled, Grid { blocks: count.div_ceil(THREADS), threads: THREADS }, &args) }?;
    let sums = stream.read(&y, 0..y.len())?;

    // A `Program` fuses no multiplication with an addition, so both devices round as this line does.
    assert!(sums.into_iter().eq(numbers.iter().map(|x| 1.0 + factor * x)), "the sums are wrong on the {device}");
    println!("All {count} sums are right on the {device}.");
    Ok(())
}
