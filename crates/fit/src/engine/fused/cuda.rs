//! Writes each pass as a kernel.

use hadrix_expr::cuda::{Arrays, Input, Precision};
use hadrix_expr::{Op, Unary};
use hadrix_runtime::Program;

use super::super::gpu;
use super::plan::Pass;

/// The kernel of each pass.
pub(super) const KERNELS: [&str; 3] = ["nll_value", "nll_gradient", "nll_hessian"];

pub(super) fn program(passes: &[Pass], columns: usize) -> Program {
    let mut arrays = Arrays::default();
    let kernels: String =
        passes.iter().zip(KERNELS).map(|(pass, name)| kernel(pass, name, columns, &mut arrays)).collect();
    gpu::with_arrays(gpu::program("fused.cu", format!("#include \"fit/sum.cuh\"\n{kernels}"), &[]), &arrays)
}

fn kernel(pass: &Pass, name: &str, columns: usize, arrays: &mut Arrays) -> String {
    let graph = &pass.template.graph;
    let logarithm_of = |&node| if let Op::Unary(Unary::Log, argument) = graph.op(node) { Some(argument) } else { None };
    let added: Vec<_> = pass.template.outputs.iter().map(|node| logarithm_of(node).unwrap_or(*node)).collect();
    let code = arrays.emit(graph, &added, Precision::F64, |input| match input {
        Input::Column(index) => format!("x[{index}]"),
        Input::Scalar(index) => format!("hx::scalar<{index}>(args)"),
    });
    let (mut members, mut add, mut finish) = (String::new(), code.statements, String::new());
    for (index, (node, value)) in pass.template.outputs.iter().zip(&code.outputs).enumerate() {
        if logarithm_of(node).is_some() {
            members += &format!("hx::LogSum sum_{index};\n");
            add += &format!("sum_{index}.add({value});\n");
            finish += &format!("sums[{index}] = sum_{index}.total();\n");
        } else {
            members += &format!("double sum_{index} = 0.0;\n");
            add += &format!("sum_{index} += {value};\n");
            finish += &format!("sums[{index}] = sum_{index};\n");
        }
    }
    // A flat density has nothing to sum, and its kernel is never launched.
    let sums = added.len().max(1);
    format!(
        "\nstruct {name}_pass {{\nstatic constexpr hx::u32 SUMS = {sums}, COLUMNS = {columns};\n{members}\n\
         HX_DEVICE void add(const hx::PassArgs& args, hx::u64, const double* x) {{\n{add}}}\n\n\
         HX_DEVICE void finish(double* sums) const {{\n{finish}}}\n}};\nHX_PASS({name}, {name}_pass)\n"
    )
}
