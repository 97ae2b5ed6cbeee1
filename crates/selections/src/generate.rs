//! Writes the GPU module: the views, one kernel for all the lines, and the gatherer.
//!
//! They share a module because the gatherer makes virtual calls on the views. Only numbers go into the text, never
//! anything that a user typed.

use hadrix_abi::Source;
use hadrix_expr::cuda::{Input, Precision, emit};
use hadrix_kernels_cu::HEADERS;
use hadrix_kernels_cu::selections::{COUNT_SOURCE, GATHER_SOURCE};
use hadrix_runtime::Program;

use crate::lines::Group;
use crate::{Catalog, ColumnType, Lines};

/// The name of the kernel that runs the lines, under which a stream also times the CPU's interpreter.
#[doc(hidden)]
pub const LINES_KERNEL: &str = "run_lines";

/// The place of a container's first column in the table of all columns, which starts with the events'.
fn first_column(catalog: &Catalog, container: usize) -> usize {
    catalog.event_columns.len() + catalog.containers[..container].iter().map(|kind| kind.columns.len()).sum::<usize>()
}

fn read(kind: ColumnType, column: usize, index: &str) -> String {
    let c_type = match kind {
        ColumnType::F32 => "float",
        ColumnType::U32 | ColumnType::Flag => "u32",
        ColumnType::U64 => "u64",
    };
    format!("double(static_cast<const {c_type}*>(args.columns[{column}])[{index}])")
}

/// The loop that decides a group's lines, which start at `first_line` in the table.
fn group_code(catalog: &Catalog, group: &Group, first_line: usize) -> String {
    let code = emit(&group.graph, &group.outputs, Precision::F64, |input| match (input, group.container) {
        (Input::Column(index), Some(container)) => {
            let kind = catalog.containers[container].columns[index as usize].kind;
            read(kind, first_column(catalog, container) + index as usize, "row")
        }
        (Input::Column(index) | Input::Scalar(index), _) => {
            read(catalog.event_columns[index as usize].kind, index as usize, "event")
        }
    });
    let rows = match group.container {
        Some(_) => format!("args.lines[{first_line}].offsets[event]"),
        None => "{event, 1}".to_owned(),
    };
    let decisions: Vec<(usize, &String)> = (first_line..).zip(&code.outputs).collect();
    let store = |word: &[(usize, &String)]| {
        let bits: Vec<String> = word.iter().map(|(line, output)| format!("u32({output}) << {}", line % 32)).collect();
        format!("args.lines[{}].decisions[row] = {};\n", word[0].0, bits.join(" | "))
    };
    let stores: String = decisions.chunk_by(|a, b| a.0 / 32 == b.0 / 32).map(store).collect();
    format!(
        "rows = {rows};\n\
         for (u32 row = rows.begin + block.thread(); row < rows.begin + rows.count; row += block.size()) {{\n\
         {}{stores}}}\n",
        code.statements
    )
}

impl Lines {
    /// The CUDA C that a [`Selector`](crate::Selector) compiles for a GPU.
    pub fn program(&self) -> Program {
        let mut body = String::new();
        let mut first_line = 0;
        for group in &self.groups {
            body += &group_code(&self.catalog, group, first_line);
            first_line += group.lines.len();
        }
        let text = format!(
            "#include \"hadrix/ids.cuh\"\n\
             namespace hx {{\n\
             template <class Block>\n\
             HX_DEVICE void decide(Block block, const LinesArgs& args, NoShared&) {{\n\
             const u32 event = block.index();\n\
             if (args.batch.status[event] != 0) return;\n\
             Span rows;\n\
             {body}}}\n\
             }}\n\
             HX_KERNEL({LINES_KERNEL}, hx::decide, hx::LinesArgs, hx::NoShared)\n"
        );
        let used = self.catalog.containers.iter().enumerate().filter(|(index, _)| self.uses_container(*index));
        let views = used.map(|(_, kind)| &kind.views);
        let mut files: Vec<Source> = views.clone().map(|views| views.source.clone()).collect();
        files.extend([Source::new("run_lines.cu", text), COUNT_SOURCE, GATHER_SOURCE]);
        Program::of_files(
            "selections.cu",
            &files,
            HEADERS.iter().chain(views.flat_map(|views| &views.headers)).cloned(),
        )
    }
}
