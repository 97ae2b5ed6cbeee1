//! Writes a device function for each kind of node, and the table of pointers to them.

use std::collections::HashMap;

use hadrix_abi::Source;
use hadrix_expr::cuda::{Arrays, Input, Precision};
use hadrix_goofit_params::{Counts, Cursor, Walk};
use hadrix_runtime::Program;

use super::super::layout::Layout;
use super::super::{Engine, Waves, gpu};
use super::routine::{Routine, cached_children, nodes};
use crate::density::Function;

pub(super) const KERNEL: &str = "nll_walk";

/// How a function finds its node's values.
pub(super) struct Scheme {
    /// What the header needs.
    pub before: String,
    /// Defines `Node`.
    pub header: Source,
    /// Defines what the header declares.
    pub after: String,
}

/// The container's arrays, in the order in which the GPU has them.
pub(super) fn arrays(layout: &Layout) -> [&[f64]; 5] {
    let container = &layout.container;
    [
        container.parameters(),
        container.constants(),
        container.observables(),
        container.normalisations(),
        container.shared(),
    ]
}

/// Where each of them starts.
pub(super) fn starts(layout: &Layout) -> [usize; 5] {
    std::array::from_fn(|index| arrays(layout)[..index].iter().map(|array| array.len()).sum())
}

/// A bound on a thread's stack. A frame holds saved registers, and at worst every value of its formula.
pub(super) fn stack_bytes(layout: &Layout) -> usize {
    fn deepest(walk: &mut Walk<'_, Function>) -> usize {
        let node = *walk;
        let frame = match node.function() {
            Function::Formula(_) | Function::Shape(_) | Function::Interference(_) => {
                let Routine { graph, value, .. } = Routine::of(node);
                512 + 8 * graph.schedule(&[value]).len()
            }
            _ => 256,
        };
        walk.advance();
        frame + (0..node.children()).map(|_| deepest(walk)).max().unwrap_or(0)
    }
    1024 + deepest(&mut layout.container.walk())
}

fn cursors(layout: &Layout) -> Scheme {
    let names = ["PARAMETERS", "CONSTANTS", "OBSERVABLES", "NORMALISATIONS", "SHARED"];
    let skip = |&Cursor { function, parameter, constant, observable, normalisation }| {
        format!("{{{function}, {parameter}, {constant}, {observable}, {normalisation}}},\n")
    };
    let skips: String = layout.container.skips().iter().map(skip).collect();
    Scheme {
        before: names
            .iter()
            .zip(starts(layout))
            .map(|(name, start)| format!("constexpr unsigned {name} = {start};\n"))
            .collect(),
        header: Source::embedded("fit/cursors.cuh", include_str!("../../../cuda/cursors.cuh")),
        after: format!(
            "__device__ const Cursor SKIPS[] = {{\n{skips}}};\nHX_DEVICE Cursor skip_at(u32 index) {{ return SKIPS[index]; }}\n"
        ),
    }
}

/// The body of a node's function. The counts by which it advances come from the container.
fn body(
    node: Walk<'_, Function>,
    Counts { parameters, constants, observables, normalisations }: Counts,
    long: &mut Arrays,
) -> String {
    let Routine { graph, value, operands } = Routine::of(node);
    let accessors = [
        ("parameter", &operands.parameters),
        ("shared", &operands.shared),
        ("normalisation", &operands.normalisations),
    ];
    let scalars: Vec<_> =
        accessors.iter().flat_map(|(name, nodes)| (0..nodes.len()).map(move |i| format!("node.{name}({i})"))).collect();
    let code = long.emit(&graph, &[value], Precision::F64, |input| match input {
        Input::Scalar(index) => scalars[index as usize].clone(),
        Input::Column(index) if index < observables => format!("node.column({index})"),
        Input::Column(index) => format!("child_{}", index - observables),
    });
    let skips = "node.skip_child();\n".repeat(cached_children(node));
    let calls = (0..node.children() - cached_children(node))
        .map(|index| format!("const double child_{index} = node.child();\n"));
    let children = skips + &calls.collect::<String>();
    format!(
        "{{\nNode node(event, place);\nnode.advance({parameters}, {constants}, {observables}, {normalisations});\n\
         {children}{}return node.result({});\n}}\n",
        code.statements, code.outputs[0]
    )
}

pub(in crate::engine) fn program(layout: &Layout, engine: Engine) -> Program {
    let (mut functions, mut table, mut known) = (String::new(), Vec::new(), HashMap::new());
    let mut long = Arrays::default();
    for (index, node) in nodes(&layout.container).enumerate() {
        let mut body = || body(node, layout.container.counts(index), &mut long);
        match node.function() {
            combinator @ (Function::Sum | Function::Product | Function::Branch) => {
                table.push(format!("{combinator:?}"))
            }
            Function::Wave(_) => table.push("nullptr".to_owned()),
            Function::Metric(_) => {
                functions += &format!("__device__ Result nll(Event event, Place place, double child_0) {}", body())
            }
            // Nodes of one kind share their function.
            _ => {
                let name = known.entry(body()).or_insert_with_key(|body| {
                    functions += &format!("__device__ Result function_{index}(Event event, Place place) {body}\n");
                    format!("function_{index}")
                });
                table.push(name.clone());
            }
        }
    }
    let Scheme { before, header, after } = match engine {
        #[cfg(feature = "baseline")]
        Engine::Indexed => super::indexed::scheme(layout),
        _ => cursors(layout),
    };
    let text = format!(
        "{before}#include \"{}\"\n#include \"fit/combinators.cuh\"\n\nnamespace hx {{\n{functions}\n\
         struct Table {{\nFunction nodes[{}];\nMetric metric;\n}};\n__device__ Table FUNCTIONS = {{{{{}}}, nll}};\n\
         HX_DEVICE Function function_at(u32 index) {{ return FUNCTIONS.nodes[index]; }}\n\
         HX_DEVICE Metric metric() {{ return FUNCTIONS.metric; }}\n{after}}}\n\nHX_PASS({KERNEL}, hx::WalkPass)\n",
        header.name,
        table.len(),
        table.join(", ")
    );
    let text = text + &Waves::new(&layout.cached).cuda(&mut long);
    let program = gpu::program(
        "table.cu",
        text,
        &[header, Source::embedded("fit/combinators.cuh", include_str!("../../../cuda/combinators.cuh"))],
    );
    gpu::with_arrays(program, &long)
}
