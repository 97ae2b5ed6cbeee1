//! Writes the kernels that draw and sum one category's toys.

use hadrix_abi::{ConstPtr, Header, Ptr, Source, shared_constants, shared_struct};
use hadrix_expr::Workspace;
use hadrix_expr::cuda::Arrays;
use hadrix_runtime::Program;

use super::lane::{SPREAD, ToyPart};
use crate::engine::{Summands, gpu};

/// The kernel of each pass, and then the one that draws.
pub(super) const NAMES: [&str; DRAW + 1] = ["toy_value", "toy_gradient", "toy_hessian", "toy_spread", "toy_draw"];
pub(super) const DRAW: usize = SPREAD + 1;

shared_constants! {
    /// A letter starts with its lane, its number of rows, and the lower and the upper half of its seed.
    pub const HEAD: u32 = 4;
    /// The answers of a draw: the sum of the weights, that of their squares, and the events that failed.
    pub const DRAW_SUMS: u32 = 3;
}

shared_struct! {
    /// What every kernel of a category takes.
    pub struct ToyArgs {
        /// A letter for each block, in the host's memory: its head, its scalars, and room for its sums.
        pub letters: Ptr<f64>,
        /// For each lane, one column after another.
        pub columns: Ptr<f64>,
        /// The envelope's running integrals, then its ceilings, then the ends of its boxes.
        pub envelope: ConstPtr<f64>,
        /// The columns that events take from the data, one after another.
        pub pool: ConstPtr<f64>,
        /// Numbers from one letter to the next.
        pub letter_length: u32,
        /// Room in a column.
        pub capacity: u32,
        /// The envelope's boxes.
        pub cells: u32,
        /// Rows of the pool.
        pub pool_rows: u32,
    }
}

pub(super) struct Kernels {
    pub program: Program,
    /// Those of the draw, if there is one.
    pub draw_scalars: Option<Vec<f64>>,
}

impl Kernels {
    pub fn of(part: &ToyPart) -> Self {
        let (mut text, mut arrays) = ("#include \"fit/toys.cuh\"\n".to_owned(), Arrays::default());
        for (index, pass) in part.passes(false) {
            let name = NAMES[index];
            text += &format!(
                "{}HX_TOYS({name}, sum_toy<{name}_pass>)\n",
                pass.cuda_struct(name, part.columns, &mut arrays)
            );
        }
        let draw_scalars = part.direct().and_then(|sampler| Some((sampler, sampler.density()?))).map(|(sampler, (density, point))| {
            let nodes: Vec<_> = [density].into_iter().chain(sampler.weight.as_ref().map(|weight| weight.0)).collect();
            let (formulas, mut scalars) = (Summands::new(&part.source.density, &point.integrator.graph, &nodes), Vec::new());
            formulas.fill_scalars(&point.scalars.values, &mut Workspace::default(), &mut scalars);
            let code = formulas.cuda_code(&mut arrays);
            let weight = code.outputs.get(1).map_or(String::new(), |weight| format!("x[COLUMNS - 1] = {weight};\n"));
            text += &format!(
                "\nstruct Source {{\nstatic constexpr hx::u32 OBSERVABLES = {}, POOLED = {}, COLUMNS = {}, SCALARS = {};\n\
                 static constexpr bool IS_WEIGHTED = {};\n\
                 static HX_DEVICE double density(const double* args, double* x) {{\n{}{weight}return {};\n}}\n}};\n\
                 HX_TOYS({}, draw_toy<::Source>)\n",
                sampler.observables(),
                sampler.pool.len(),
                part.columns,
                scalars.len(),
                part.source.channel.is_weighted(),
                code.statements,
                code.outputs[0],
                NAMES[DRAW]
            );
            scalars
        });
        let args = Header::new("hx").constants(CONSTANTS).structure::<ToyArgs>().finish();
        let headers = [
            Source { name: "fit/toy_args.cuh".into(), text: args.into() },
            Source::embedded("fit/toys.cuh", include_str!("../../cuda/toys.cuh")),
        ];
        Self { program: gpu::with_arrays(gpu::program("toys.cu", text, &headers), &arrays), draw_scalars }
    }
}
