//! The walk on the CPU. The cursors move once for a block of events, and a branch splits the block.

use std::ops::Range;

use hadrix_expr::{Column, Program, Workspace};
use hadrix_goofit_params::{Container, Walk};

use super::routine::{Routine, cached_children, nodes};
use crate::density::Function;

const BLOCK: usize = 1024;

/// Takes the walk at its node, leaves it after that node's subtree, and returns the value for each event.
type Call = fn(&mut Block<'_>, &mut Walk<'_, Function>) -> Vec<f64>;

/// The function table, with each entry's arithmetic.
pub(super) struct Functions(Vec<(Call, Program)>);

struct Block<'a> {
    functions: &'a Functions,
    columns: Vec<&'a [f64]>,
    workspace: &'a mut Workspace,
}

impl Functions {
    pub fn of(container: &Container<Function>) -> Self {
        let entry = |node: Walk<'_, Function>| {
            let Routine { graph, value, .. } = Routine::of(node);
            (
                if let Function::Branch = node.function() { branch as Call } else { eager },
                Program::compile(&graph, &[value]),
            )
        };
        Self(nodes(container).map(entry).collect())
    }

    /// The sum of the metric over `rows`.
    pub fn sum(
        &self,
        container: &Container<Function>,
        columns: &[&[f64]],
        rows: Range<usize>,
        workspace: &mut Workspace,
    ) -> f64 {
        let block = |first: usize| {
            let columns = columns.iter().map(|column| &column[first..rows.end.min(first + BLOCK)]).collect();
            let (mut block, mut walk) = (Block { functions: self, columns, workspace }, container.walk());
            let density = block.call(&mut walk);
            block.compute(walk, &[density]).iter().sum::<f64>()
        };
        rows.clone().step_by(BLOCK).map(block).sum()
    }
}

impl Block<'_> {
    fn call(&mut self, walk: &mut Walk<'_, Function>) -> Vec<f64> {
        self.functions.0[walk.cursor().function as usize].0(self, walk)
    }

    fn compute(&mut self, node: Walk<'_, Function>, children: &[Vec<f64>]) -> Vec<f64> {
        let scalars = [node.parameters(), node.shared(), node.normalisations()].concat();
        let own = node.observables().map(|column| self.columns[column as usize]);
        let columns: Vec<_> = own.chain(children.iter().map(Vec::as_slice)).map(Column::F64).collect();
        let (rows, program) = (self.columns[0].len(), &self.functions.0[node.cursor().function as usize].1);
        let mut values = Vec::with_capacity(rows);
        let store = |_, _, block: &[f64]| values.extend_from_slice(block);
        program.run(self.workspace, rows, &columns, &scalars, store).expect("a routine reads only its own node");
        values
    }
}

fn eager(block: &mut Block<'_>, walk: &mut Walk<'_, Function>) -> Vec<f64> {
    let node = *walk;
    walk.advance();
    let waves = cached_children(node);
    (0..waves).for_each(|_| walk.skip());
    let children: Vec<_> = (waves..node.children()).map(|_| block.call(walk)).collect();
    block.compute(node, &children)
}

fn branch(block: &mut Block<'_>, walk: &mut Walk<'_, Function>) -> Vec<f64> {
    walk.advance();
    let choices = block.call(walk);
    let mut values = vec![0.0; choices.len()];
    for first in [true, false] {
        let rows: Vec<usize> = (0..choices.len()).filter(|&row| (choices[row] != 0.0) == first).collect();
        if rows.is_empty() {
            walk.skip();
            continue;
        }
        let chosen: Vec<Vec<f64>> =
            block.columns.iter().map(|column| rows.iter().map(|&row| column[row]).collect()).collect();
        let columns = chosen.iter().map(Vec::as_slice).collect();
        let results = Block { functions: block.functions, columns, workspace: block.workspace }.call(walk);
        rows.iter().zip(results).for_each(|(&row, value)| values[row] = value);
    }
    values
}
