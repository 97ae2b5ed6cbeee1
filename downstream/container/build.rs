//! Writes the structs that the kernels share with Rust as `pairs.cuh`, and compiles the kernels for the CPU.

#[path = "src/device.rs"]
mod device;

fn main() -> std::io::Result<()> {
    let header = hadrix_abi::Header::new("hx::pairs")
        .include("hadrix/velo/track_view.cuh")
        .structure::<device::PairColumns>()
        .structure::<device::FindPairsArgs>();
    hadrix_abi::build::compile("pairs", header, "kernels")
}
