//! Formulas of a row, with all that is the same for every row taken out.

use hadrix_expr::cuda::{Arrays, Code, Input, Precision};
use hadrix_expr::{Graph, Node, Op, Program, Sums, Unary, Workspace};

use crate::density::{Density, Template, run_once};

pub(crate) struct Summands {
    /// From the density's scalars to the template's, of which there are so many.
    before: Program,
    pub scalars: usize,
    template: Template,
}

impl Summands {
    /// `graph` is a copy of the density's.
    pub fn new(density: &Density, graph: &Graph, nodes: &[Node]) -> Self {
        // Small halves are mostly part of a formula, and an exponent is faster as a constant.
        let stays = |value: f64| {
            !density.shares_code || !value.is_finite() || value.abs() <= 4.0 && (2.0 * value).fract() == 0.0
        };
        let (template, uniform) = Template::cut_with(graph, nodes, |column| density.column_place(column), stays);
        Self { before: Program::compile(graph, &uniform), scalars: uniform.len(), template }
    }

    pub fn len(&self) -> usize {
        self.template.outputs.len()
    }

    /// Works out its own scalars from those of the density.
    pub fn fill_scalars(&self, known: &[f64], workspace: &mut Workspace, scalars: &mut Vec<f64>) {
        scalars.resize(self.scalars, 0.0);
        run_once(&self.before, workspace, known, scalars);
    }

    pub fn for_cpu(&self) -> Sums {
        Sums::compile(&self.template.graph, &self.template.outputs)
    }

    fn emit(&self, outputs: &[Node], arrays: &mut Arrays) -> Code {
        arrays.emit(&self.template.graph, outputs, Precision::F64, |input| match input {
            Input::Column(index) => format!("x[{index}]"),
            Input::Scalar(index) => format!("hx::scalar<{index}>(args)"),
        })
    }

    /// Its formulas of the columns `x` and the scalars `args`.
    pub fn cuda_code(&self, arrays: &mut Arrays) -> Code {
        self.emit(&self.template.outputs, arrays)
    }

    /// The struct `NAME_pass`, which sums them as `fit/sum.cuh` asks.
    pub fn cuda_struct(&self, name: &str, columns: usize, arrays: &mut Arrays) -> String {
        let Template { graph, outputs } = &self.template;
        let logarithm_of =
            |&node| if let Op::Unary(Unary::Log, argument) = graph.op(node) { Some(argument) } else { None };
        let added: Vec<_> = outputs.iter().map(|node| logarithm_of(node).unwrap_or(*node)).collect();
        let code = self.emit(&added, arrays);
        let (mut members, mut add, mut finish) = (String::new(), code.statements, String::new());
        for (index, (node, value)) in outputs.iter().zip(&code.outputs).enumerate() {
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
        let (sums, scalars) = (added.len().max(1), self.scalars);
        format!(
            "\nstruct {name}_pass {{\nstatic constexpr hx::u32 SUMS = {sums}, SCALARS = {scalars}, COLUMNS = {columns};\n\
             {members}\ntemplate <class Args>\nHX_DEVICE void add(const Args& args, hx::u64, const double* x) {{\n{add}}}\n\n\
             HX_DEVICE void finish(double* sums) const {{\n{finish}}}\n}};\n"
        )
    }
}
