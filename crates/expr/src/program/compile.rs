//! Turns a graph into steps over slots (one value) and registers (a block of rows).

use std::collections::HashMap;

use super::{Program, Source, Step, Work};
use crate::graph::{Item, Loop, Op};
use crate::{Binary, Graph, Input, Node};

impl Program {
    /// Prepares `outputs` for evaluation. Nodes that they do not need cost nothing.
    ///
    /// The index of a sum is NaN outside that sum.
    pub fn compile(graph: &Graph, outputs: &[Node]) -> Self {
        Self::compile_pairs(graph, &outputs.iter().map(|&node| [node; 2]).collect::<Vec<_>>())
    }

    /// Each output is two nodes, which are handed over together.
    pub(super) fn compile_pairs(graph: &Graph, outputs: &[[Node; 2]]) -> Self {
        let items = graph.nest(outputs.as_flattened());
        let mut compiler = Compiler { graph, program: Self::default(), scopes: Vec::new(), free: Vec::new() };
        compiler.enter(&items, outputs.as_flattened());
        let (mut hoisted, mut steps) = (Vec::new(), Vec::new());
        let mut outputs = outputs.iter().enumerate().peekable();
        for item in &items {
            match compiler.item(item) {
                Some(step @ (Step::Once { .. } | Step::Across { .. })) => hoisted.push(step),
                step => steps.extend(step),
            }
            // Hand over each output as early as its turn allows, to free its register.
            while let Some(&(output, &nodes)) = outputs.peek()
                && let [Some(a), Some(b)] = nodes.map(|node| compiler.find(node))
            {
                steps.push(Step::Output { output, sources: [a, b] });
                nodes.into_iter().for_each(|node| compiler.release(node));
                outputs.next();
            }
        }
        Self { hoisted, steps, ..compiler.program }
    }
}

/// What is known outside all loops, or in the body of one.
struct Scope {
    /// Where the value of each of its own nodes is, once it has been computed.
    sources: HashMap<Node, Source>,
    /// How many more times each node will be read.
    uses: HashMap<Node, usize>,
}

struct Compiler<'a> {
    graph: &'a Graph,
    program: Program,
    /// The innermost comes last.
    scopes: Vec<Scope>,
    /// Registers that hold nothing of use, with the one last touched on top.
    free: Vec<usize>,
}

impl Compiler<'_> {
    fn reads(&self, item: &Item) -> Vec<Node> {
        match item {
            Item::Node(node) => self.graph.op(*node).operands().collect(),
            Item::Loop(inner) => inner.reads.clone(),
            Item::Add { term, .. } => vec![*term],
        }
    }

    fn enter(&mut self, items: &[Item], outputs: &[Node]) {
        let mut uses = HashMap::with_capacity(items.len());
        for node in items.iter().flat_map(|item| self.reads(item)).chain(outputs.iter().copied()) {
            *uses.entry(node).or_default() += 1;
        }
        self.scopes.push(Scope { sources: HashMap::with_capacity(items.len()), uses });
    }

    fn item(&mut self, item: &Item) -> Option<Step> {
        let step = match item {
            Item::Node(node) => self.node(*node),
            Item::Loop(inner) => Some(self.repeat(inner)),
            Item::Add { sum, term } => Some(Step::Add { term: self.source(*term), total: self.source(*sum) }),
        };
        // Only now, so that no step writes to a register that it reads.
        self.reads(item).into_iter().for_each(|node| self.release(node));
        step
    }

    fn node(&mut self, node: Node) -> Option<Step> {
        let op = self.graph.op(node);
        let work = match op {
            Op::Constant(_) | Op::Truth(_) | Op::Index(_) | Op::Sum { .. } | Op::Input(Input::Scalar(_)) => {
                let slot = self.slot(self.graph.as_constant(node).unwrap_or(f64::NAN));
                if let Op::Input(Input::Scalar(index)) = op {
                    self.program.scalars.push((index as usize, slot));
                }
                self.define(node, Source::Slot(slot));
                return None;
            }
            Op::Input(Input::Column(index)) => {
                let (column, register) = (index as usize, self.register());
                self.program.columns.push(column);
                self.define(node, Source::Register(register));
                return Some(Step::Load { column, register });
            }
            Op::Unary(op, a) => Work::Unary(op, self.source(a)),
            Op::Binary(op, a, b) => Work::Binary(op, self.source(a), self.source(b)),
            Op::Compare(op, a, b) => Work::Compare(op, self.source(a), self.source(b)),
            Op::Bit(a, index) => Work::Bit(index, self.source(a)),
            Op::Not(a) => Work::Not(self.source(a)),
            Op::And(a, b) => Work::Binary(Binary::Mul, self.source(a), self.source(b)),
            Op::Or(a, b) => Work::Binary(Binary::Max, self.source(a), self.source(b)),
            Op::Select(c, a, b) => Work::Select([c, a, b].map(|node| self.source(node))),
            Op::Lookup(array, index) => Work::Lookup(self.graph.array(array).clone(), self.source(index)),
            Op::Rank(array, value) => Work::Rank(self.graph.array(array).clone(), self.source(value)),
        };
        let source = self.place(self.any_in_register(op.operands()));
        self.define(node, source);
        Some(match source {
            Source::Slot(slot) => Step::Once { work, slot },
            Source::Register(register) => Step::Compute { work, register },
        })
    }

    /// A loop whose sums differ between rows takes its indices in turn. Any other takes them as its rows.
    fn repeat(&mut self, Loop { index, count, sums, reads, body }: &Loop) -> Step {
        let per_row = self.any_in_register(reads.iter().copied());
        let totals: Vec<Source> = sums.iter().map(|_| self.place(per_row)).collect();
        sums.iter().zip(&totals).for_each(|(&sum, &total)| self.define(sum, total));
        self.enter(body, &[*index]);
        let place = self.place(!per_row);
        self.define(*index, place);
        let body = body.iter().filter_map(|item| self.item(item)).collect();
        self.release(*index);
        self.scopes.pop();
        let (count, totals) = (*count as usize, totals.into_iter().map(Source::index).collect());
        match place {
            Source::Slot(index) => Step::Repeat { count, index, totals, body },
            Source::Register(index) => Step::Across { count, index, totals, body },
        }
    }

    fn any_in_register(&self, mut nodes: impl Iterator<Item = Node>) -> bool {
        nodes.any(|node| matches!(self.source(node), Source::Register(_)))
    }

    fn place(&mut self, per_row: bool) -> Source {
        if per_row { Source::Register(self.register()) } else { Source::Slot(self.slot(0.0)) }
    }

    fn innermost(&mut self) -> &mut Scope {
        self.scopes.last_mut().expect("the outermost scope is never left")
    }

    fn define(&mut self, node: Node, source: Source) {
        self.innermost().sources.insert(node, source);
    }

    fn find(&self, node: Node) -> Option<Source> {
        self.scopes.iter().rev().find_map(|scope| scope.sources.get(&node).copied())
    }

    fn source(&self, node: Node) -> Source {
        self.find(node).expect("the schedule puts operands first")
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

    /// A register of an outer scope stays until the loop ends, as the next turn reads it again.
    fn release(&mut self, node: Node) {
        let Scope { sources, uses } = self.innermost();
        let left = uses.entry(node).and_modify(|left| *left -= 1).or_default();
        if let (0, Some(&Source::Register(register))) = (*left, sources.get(&node)) {
            self.free.push(register);
        }
    }
}
