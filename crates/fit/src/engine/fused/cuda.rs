//! Writes each pass as a kernel.

use hadrix_expr::cuda::Arrays;
use hadrix_runtime::Program;

use super::super::{Summands, gpu};
use super::Host;

/// The kernel of each pass.
pub(super) const KERNELS: [&str; 3] = ["nll_value", "nll_gradient", "nll_hessian"];

pub(super) fn program(host: &Host, columns: usize) -> Program {
    let mut arrays = Arrays::default();
    let kernel = |(pass, name): (&Summands, &str)| {
        format!("{}HX_PASS({name}, {name}_pass)\n", pass.cuda_struct(name, columns, &mut arrays))
    };
    let kernels: String = host.passes().zip(KERNELS).map(kernel).collect();
    let kernels = kernels + &host.waves.cuda(&mut arrays);
    gpu::with_arrays(gpu::program("fused.cu", format!("#include \"fit/sum.cuh\"\n{kernels}"), &[]), &arrays)
}
