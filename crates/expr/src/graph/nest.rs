//! Arranges nodes into loops, for the interpreter and the emitter.
//!
//! Each node is worked out in the outermost loop that has all its indices. Sums of the same length share one loop,
//! unless one needs the other's result.

use std::collections::{HashMap, HashSet};

use super::{Graph, Node, Op};

pub(crate) enum Item {
    /// Anything but a sum, or the index of a loop that this is inside.
    Node(Node),
    Loop(Loop),
    /// Adds the body of a sum of the innermost loop to its total.
    Add {
        sum: Node,
        term: Node,
    },
}

pub(crate) struct Loop {
    pub index: Node,
    pub count: u32,
    pub sums: Vec<Node>,
    /// The nodes from outside that it reads.
    pub reads: Vec<Node>,
    pub body: Vec<Item>,
}

impl Graph {
    /// The work that `outputs` need, in order.
    pub(crate) fn nest(&self, outputs: &[Node]) -> Vec<Item> {
        let order = self.schedule(outputs);
        let sums = order.iter().copied().filter(|&node| matches!(self.op(node), Op::Sum { .. }));
        let reads: HashMap<Node, Vec<Node>> = sums.map(|sum| (sum, self.prerequisites(sum))).collect();
        if reads.is_empty() {
            return order.into_iter().map(Item::Node).collect();
        }
        Nester { graph: self, reads }.scope(outputs, None).into_iter().flatten().collect()
    }
}

struct Nester<'a> {
    graph: &'a Graph,
    /// The prerequisites of each sum.
    reads: HashMap<Node, Vec<Node>>,
}

impl Nester<'_> {
    /// The most demanding comes last.
    fn needs(&self, node: Node) -> Vec<Node> {
        self.reads.get(&node).cloned().unwrap_or_else(|| self.graph.operands_by_pressure(node).to_vec())
    }

    /// For each output, the work that it adds to that of those before it, in the loop of this level or outside all.
    fn scope(&self, outputs: &[Node], level: Option<u8>) -> Vec<Vec<Item>> {
        let graph = self.graph;
        let belongs = |node: Node| match level {
            Some(level) => graph.uses_index(node, level) && graph.op(node) != Op::Index(level),
            None => true,
        };
        let (groups, group_of) = self.groups(outputs, belongs);
        let mut seen = HashSet::new();
        let work = |&output: &Node| {
            let (mut pending, mut items) = (vec![(output, false)], Vec::new());
            while let Some((node, is_ready)) = pending.pop() {
                let group = group_of.get(&node).map(|&group| &groups[group][..]);
                if is_ready {
                    items.push(group.map_or(Item::Node(node), |sums| Item::Loop(self.loop_of(sums))));
                } else if belongs(node) && !seen.contains(&node) {
                    pending.push((node, true));
                    for &member in group.unwrap_or(&[node]) {
                        seen.insert(member);
                        pending.extend(self.needs(member).into_iter().map(|need| (need, false)));
                    }
                }
            }
            items
        };
        outputs.iter().map(work).collect()
    }

    /// The sums of a scope that share loops, and the index among those of each sum.
    fn groups(&self, outputs: &[Node], belongs: impl Fn(Node) -> bool) -> (Vec<Vec<Node>>, HashMap<Node, usize>) {
        let (mut pending, mut seen) = (outputs.to_vec(), HashSet::new());
        while let Some(node) = pending.pop() {
            if belongs(node) && seen.insert(node) {
                pending.extend(self.needs(node));
            }
        }
        let mut members: Vec<Node> = seen.into_iter().collect();
        members.sort_unstable();

        // A node's stage is the length of the longest chain of sums that leads to it.
        let (mut stages, mut keys) = (HashMap::<Node, u32>::new(), HashMap::new());
        let (mut groups, mut group_of) = (Vec::<Vec<Node>>::new(), HashMap::new());
        for node in members {
            let mut stage = self.needs(node).iter().filter_map(|need| stages.get(need).copied()).max().unwrap_or(0);
            if let Op::Sum { level, count, .. } = self.graph.op(node) {
                stage += 1;
                let entry = &self.graph.entries[node.0];
                let group = *keys.entry((level, count, stage, entry.per_row, entry.indices)).or_insert(groups.len());
                groups.resize(groups.len().max(group + 1), Vec::new());
                groups[group].push(node);
                group_of.insert(node, group);
            }
            stages.insert(node, stage);
        }
        (groups, group_of)
    }

    fn loop_of(&self, sums: &[Node]) -> Loop {
        let parts = |sum: Node| match self.graph.op(sum) {
            Op::Sum { level, count, body } => (level, count, body),
            _ => unreachable!("only sums are grouped"),
        };
        let (level, count, _) = parts(sums[0]);
        let terms: Vec<Node> = sums.iter().map(|&sum| parts(sum).2).collect();
        let work = self.scope(&terms, Some(level)).into_iter().zip(sums.iter().zip(&terms));
        let body = work.flat_map(|(items, (&sum, &term))| items.into_iter().chain([Item::Add { sum, term }])).collect();
        let mut reads: Vec<Node> = sums.iter().flat_map(|sum| &self.reads[sum]).copied().collect();
        reads.sort_unstable();
        reads.dedup();
        Loop { index: self.graph.known[&Op::Index(level)], count, sums: sums.to_vec(), reads, body }
    }
}
