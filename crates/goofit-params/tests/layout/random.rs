//! Random trees, each compared with the container made from it.

use std::collections::HashSet;

use hadrix_goofit_params::{Container, Node, Variable, Walk};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

/// Values that are equal as numbers but not as bits, and the reverse.
const VALUES: [f64; 4] = [0.0, -0.0, 2.0, f64::NAN];

#[derive(Clone, Debug)]
struct Tree {
    variables: Vec<Variable>,
    constants: Vec<f64>,
    shared: Option<Vec<f64>>,
    observables: Vec<u32>,
    normalisations: usize,
    children: Vec<Tree>,
}

fn leaf() -> impl Strategy<Value = Tree> {
    let values = || vec(select(&VALUES), 0..3);
    let variables = vec((0..6u32).prop_map(Variable), 0..4);
    (variables, values(), prop::option::of(values()), vec(any::<u32>(), 0..3), 0..3usize).prop_map(
        |(variables, constants, shared, observables, normalisations)| Tree {
            variables,
            constants,
            shared,
            observables,
            normalisations,
            children: Vec::new(),
        },
    )
}

fn tree() -> impl Strategy<Value = Tree> {
    leaf().prop_recursive(5, 80, 4, |inner| {
        (leaf(), vec(inner, 1..5)).prop_map(|(tree, children)| Tree { children, ..tree })
    })
}

/// A node's function is the tree it came from, so that a walk can be checked wherever it lands.
fn node(tree: &Tree) -> Node<&Tree> {
    let node = Node::new(tree)
        .parameters(tree.variables.iter().copied())
        .constants(tree.constants.iter().copied())
        .observables(tree.observables.iter().copied())
        .normalisations(tree.normalisations)
        .children(tree.children.iter().map(node));
    match &tree.shared {
        Some(block) => node.shared(block),
        None => node,
    }
}

fn start(variable: Variable) -> f64 {
    f64::from(variable.0)
}

fn bits(values: &[f64]) -> Vec<u64> {
    values.iter().map(|value| value.to_bits()).collect()
}

fn assert_is_at(walk: &Walk<'_, &Tree>, tree: &Tree) {
    assert!(std::ptr::eq(*walk.function(), tree) && !walk.is_at_end());
    assert_eq!(walk.variables(), tree.variables);
    assert_eq!(walk.parameters(), tree.variables.iter().copied().map(start).collect::<Vec<_>>());
    assert_eq!(bits(walk.constants()), bits(&tree.constants));
    assert_eq!(bits(walk.shared()), bits(tree.shared.as_deref().unwrap_or_default()));
    assert_eq!(walk.observables().collect::<Vec<_>>(), tree.observables);
    assert_eq!(walk.normalisations(), vec![1.0; tree.normalisations]);
    assert_eq!(walk.children(), tree.children.len());
}

/// Passes over `tree`, taking at each node whichever way the next choice says.
fn visit<'a>(
    container: &Container<&Tree>,
    walk: &mut Walk<'a, &'a Tree>,
    tree: &Tree,
    choose: &mut impl FnMut(usize) -> usize,
) {
    assert_is_at(walk, tree);
    let function = walk.cursor().function as usize;
    match choose(6) {
        0 => walk.skip(),
        1 | 2 if !tree.children.is_empty() => {
            let index = choose(tree.children.len());
            walk.branch(index, |child| visit(container, child, &tree.children[index], choose));
        }
        way => {
            if way == 3 {
                walk.advance_by(container.counts(function))
            } else {
                walk.advance()
            }
            tree.children.iter().for_each(|child| visit(container, walk, child, choose));
        }
    }
    assert_eq!(walk.cursor(), container.skips()[function]);
}

fn nodes<'a>(container: &'a Container<&'a Tree>) -> impl Iterator<Item = Walk<'a, &'a Tree>> {
    std::iter::successors(Some(container.walk()), |&walk| {
        let mut next = walk;
        next.advance();
        (!next.is_at_end()).then_some(next)
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 500,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_walk_reads_its_own_values_and_ends_at_the_end_whichever_branches_it_takes(
        root in tree(),
        metric in leaf(),
        events in vec(vec(any::<usize>(), 1..40), 8),
    ) {
        let container = Container::flatten(node(&root), node(&metric), start).unwrap();
        for choices in events {
            let mut choices = choices.iter().cycle();
            let mut choose = |ways| choices.next().unwrap() % ways;
            let mut walk = container.walk();
            visit(&container, &mut walk, &root, &mut choose);
            visit(&container, &mut walk, &metric, &mut choose);
            prop_assert!(walk.is_at_end());
        }
    }

    #[test]
    fn each_distinct_shared_block_is_stored_once_at_the_offset_in_the_constants(root in tree(), metric in leaf()) {
        let container = Container::flatten(node(&root), node(&metric), start).unwrap();
        let mut distinct = HashSet::new();
        for walk in nodes(&container) {
            let Some(block) = &walk.function().shared else { continue };
            let offset = container.constants()[walk.cursor().constant as usize + 1] as usize;
            prop_assert_eq!(bits(&container.shared()[offset..][..block.len()]), bits(block));
            distinct.insert(bits(block));
        }
        prop_assert_eq!(container.shared().len(), distinct.iter().map(Vec::len).sum::<usize>());
    }

    #[test]
    fn an_update_equals_flattening_again_and_reports_exactly_the_slots_that_differ(
        root in tree(),
        metric in leaf(),
        updates in vec((0..8u32, select(&VALUES)), 1..20),
    ) {
        let mut values = [0.0; 8];
        let flatten = |values: [f64; 8]| {
            Container::flatten(node(&root), node(&metric), |variable| values[variable.0 as usize]).unwrap()
        };
        let mut container = flatten(values);
        for (variable, value) in updates {
            let before = bits(container.parameters());
            values[variable as usize] = value;
            let after = bits(flatten(values).parameters());
            let differing: Vec<_> = (0..before.len()).filter(|&i| before[i] != after[i]).map(|i| i as u32).collect();
            prop_assert_eq!(container.set(Variable(variable), value), differing);
            prop_assert_eq!(bits(container.parameters()), after);
        }
    }
}
