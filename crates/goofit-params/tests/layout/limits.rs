//! Trees that are too deep, too large or malformed.

use hadrix_goofit_params::{Container, Error, MAX_DEPTH, MAX_LENGTH, Node};

fn flatten(root: Node<()>) -> Result<Container<()>, Error> {
    Container::flatten(root, Node::new(()), |_| 0.0)
}

fn chain(depth: usize) -> Node<()> {
    (1..depth).fold(Node::new(()), |child, _| Node::new(()).children([child]))
}

#[test]
fn the_depth_limit_is_exact() {
    assert_eq!(flatten(chain(MAX_DEPTH)).unwrap().functions().len(), MAX_DEPTH + 1);
    assert_eq!(flatten(chain(MAX_DEPTH + 1)).unwrap_err(), Error::TooDeep);
}

#[test]
fn a_very_deep_tree_is_printed_refused_and_dropped_without_overflowing_the_stack() {
    let tree = chain(200_000);
    assert!(format!("{tree:?}").contains("children: 1"));
    assert_eq!(flatten(tree).unwrap_err(), Error::TooDeep);
}

#[test]
fn an_oversized_block_is_refused_before_it_is_allocated() {
    for count in [MAX_LENGTH, usize::MAX] {
        let error = flatten(Node::new(()).normalisations(count)).unwrap_err();
        assert_eq!(error, Error::TooLarge { array: "normalisations" });
    }
}

#[test]
fn a_metric_with_children_is_refused() {
    let error = Container::flatten(chain(1), chain(2), |_| 0.0).unwrap_err();
    assert_eq!(error, Error::MetricHasChildren { children: 1 });
}
