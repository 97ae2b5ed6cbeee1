//! Turns a graph into steps over slots (one value) and registers (a block of rows).

use super::{Program, Source, Step, Work};
use crate::graph::Op;
use crate::{Binary, Graph, Input, Node};

impl Program {
    /// Prepares `outputs` for evaluation. Nodes that they do not need cost nothing.
    pub fn compile(graph: &Graph, outputs: &[Node]) -> Self {
        Self::compile_pairs(graph, &outputs.iter().map(|&node| [node; 2]).collect::<Vec<_>>())
    }

    /// Each output is two nodes, which are handed over together.
    pub(super) fn compile_pairs(graph: &Graph, outputs: &[[Node; 2]]) -> Self {
        let order = graph.schedule(outputs.as_flattened());
        let mut uses = vec![0; graph.node_count()];
        for node in order.iter().flat_map(|&node| graph.op(node).operands()) {
            uses[node.index()] += 1;
        }
        for node in outputs.as_flattened() {
            uses[node.index()] += 1;
        }
        let mut compiler =
            Compiler { program: Self::default(), sources: vec![None; graph.node_count()], uses, free: Vec::new() };
        let mut outputs = outputs.iter().enumerate().peekable();
        for node in order {
            compiler.add(graph, node);
            // Hand over each output as early as its turn allows, to free its register.
            while let Some(&(output, &nodes)) = outputs.peek()
                && let [Some(a), Some(b)] = nodes.map(|node| compiler.sources[node.index()])
            {
                compiler.program.steps.push(Step::Output { output, sources: [a, b] });
                nodes.into_iter().for_each(|node| compiler.release(node));
                outputs.next();
            }
        }
        compiler.program
    }
}

struct Compiler {
    program: Program,
    /// Where the value of each node is, once it has been computed.
    sources: Vec<Option<Source>>,
    /// How many more times each node will be read.
    uses: Vec<usize>,
    /// Registers that hold nothing of use, with the one last touched on top.
    free: Vec<usize>,
}

impl Compiler {
    fn add(&mut self, graph: &Graph, node: Node) {
        let op = graph.op(node);
        let source = match op {
            Op::Constant(bits) => Source::Slot(self.slot(f64::from_bits(bits))),
            Op::Truth(value) => Source::Slot(self.slot(f64::from(value))),
            Op::Input(Input::Scalar(index)) => {
                let slot = self.slot(0.0);
                self.program.scalars.push((index as usize, slot));
                Source::Slot(slot)
            }
            Op::Input(Input::Column(index)) => {
                let (column, register) = (index as usize, self.register());
                self.program.columns.push(column);
                self.program.steps.push(Step::Load { column, register });
                Source::Register(register)
            }
            Op::Unary(op, a) => self.place(graph, node, Work::Unary(op, self.source(a))),
            Op::Binary(op, a, b) => self.binary(graph, node, op, [a, b]),
            Op::Compare(op, a, b) => self.place(graph, node, Work::Compare(op, self.source(a), self.source(b))),
            Op::Bit(a, index) => self.place(graph, node, Work::Bit(index, self.source(a))),
            Op::Not(a) => self.place(graph, node, Work::Not(self.source(a))),
            Op::And(a, b) => self.binary(graph, node, Binary::Mul, [a, b]),
            Op::Or(a, b) => self.binary(graph, node, Binary::Max, [a, b]),
            Op::Select(c, a, b) => self.place(graph, node, Work::Select([c, a, b].map(|node| self.source(node)))),
        };
        self.sources[node.index()] = Some(source);
        // Only now, so that no step writes to a register that it reads.
        for operand in op.operands() {
            self.release(operand);
        }
    }

    fn binary(&mut self, graph: &Graph, node: Node, op: Binary, [a, b]: [Node; 2]) -> Source {
        self.place(graph, node, Work::Binary(op, self.source(a), self.source(b)))
    }

    /// Puts the work of `node` in the row loop, or before it if no column is involved.
    fn place(&mut self, graph: &Graph, node: Node, work: Work) -> Source {
        if graph.is_uniform(node) {
            let slot = self.slot(0.0);
            self.program.hoisted.push((work, slot));
            Source::Slot(slot)
        } else {
            let register = self.register();
            self.program.steps.push(Step::Compute { work, register });
            Source::Register(register)
        }
    }

    fn source(&self, node: Node) -> Source {
        self.sources[node.index()].expect("the schedule puts operands first")
    }

    fn slot(&mut self, value: f64) -> usize {
        self.program.slots.push(value);
        self.program.slots.len() - 1
    }

    fn register(&mut self) -> usize {
        self.free.pop().unwrap_or_else(|| {
            self.program.registers += 1;
            self.program.registers - 1
        })
    }

    fn release(&mut self, node: Node) {
        self.uses[node.index()] -= 1;
        if let (0, Source::Register(register)) = (self.uses[node.index()], self.source(node)) {
            self.free.push(register);
        }
    }
}
