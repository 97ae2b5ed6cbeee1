//! Writes the header of the structs that the kernels share with Rust, and compiles the kernels for the host.

#[path = "src/device.rs"]
mod device;

use std::path::PathBuf;
use std::{env, fs};

use hadrix_abi::Header;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let hadrix_headers = env::var("DEP_HADRIX_KERNELS_INCLUDE")?;
    println!("cargo::rerun-if-changed=kernels\ncargo::rerun-if-changed={hadrix_headers}");

    let out = PathBuf::from(env::var("OUT_DIR")?);
    let header = Header::new("hx::pairs")
        .include("hadrix/generated/velo.cuh")
        .structure::<device::PairColumns>()
        .structure::<device::FindPairsArgs>();
    fs::write(out.join("pairs.cuh"), header.finish())?;

    cc::Build::new()
        .cpp(true)
        .debug(false)
        .includes([hadrix_headers.into(), out])
        .flags(env::var("DEP_HADRIX_KERNELS_FLAGS")?.split_whitespace())
        .files(["kernels/find_pairs.cu", "kernels/pair_views.cu"])
        .try_compile("pairs")?;
    Ok(())
}
