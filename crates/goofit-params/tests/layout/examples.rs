//! Small trees whose arrays are written out in full.

use std::cell::Cell;

use hadrix_goofit_params::{Container, Counts, Cursor, Node, Variable};

const MASSES: [f64; 2] = [1.86, 0.14];

fn model() -> Container<&'static str> {
    let [fraction, mean, width] = [7, 1, u32::MAX].map(Variable);
    let first = Node::new("first").parameters([mean, width]).constants([9.0]).shared(&MASSES).observables([4]);
    let table = Node::new("table").shared(&[5.0]).observables([4, 2]);
    let second = Node::new("second").parameters([mean]).shared(&MASSES).normalisations(2).children([table]);
    let root = Node::new("sum").parameters([fraction]).children([second, first]).normalisations(1);
    let metric = Node::new("metric").observables([3]);
    Container::flatten(root, metric, |variable| f64::from(variable.0 % 10) + 0.5).unwrap()
}

#[test]
fn blocks_are_led_by_their_counts_in_visit_order_with_the_metric_last() {
    let container = model();
    assert_eq!(container.functions(), ["sum", "second", "table", "first", "metric"]);
    assert_eq!(container.parameters(), [1.0, 7.5, 1.0, 1.5, 0.0, 2.0, 1.5, 5.5, 0.0]);
    assert_eq!(container.constants(), [0.0, 1.0, 0.0, 1.0, 2.0, 2.0, 0.0, 9.0, 0.0]);
    assert_eq!(container.observables(), [0.0, 0.0, 2.0, 4.0, 2.0, 1.0, 4.0, 1.0, 3.0]);
    assert_eq!(container.normalisations(), [1.0, 1.0, 2.0, 1.0, 1.0, 0.0, 0.0, 0.0]);
    assert_eq!(container.shared(), [1.86, 0.14, 5.0]);
    assert_eq!(container.counts(3), Counts { parameters: 2, constants: 2, observables: 1, normalisations: 0 });
}

#[test]
fn skips_cross_to_a_device_as_five_integers_each() {
    let container = model();
    let words: &[[u32; 5]] = bytemuck::cast_slice(container.skips());
    assert_eq!(words, [[4, 8, 8, 7, 7], [3, 5, 5, 5, 6], [3, 5, 5, 5, 6], [4, 8, 8, 7, 7], [5, 9, 9, 9, 8]]);
    assert_eq!(container.end(), Cursor { function: 5, parameter: 9, constant: 9, observable: 9, normalisation: 8 });
}

#[test]
fn two_containers_keep_their_own_shared_constants() {
    let decay = |mass| Container::flatten(Node::new(()).shared(&[mass]), Node::new(()), |_| 0.0).unwrap();
    let (charm, beauty) = (decay(1.86), decay(5.28));
    assert_eq!([charm.walk().shared(), beauty.walk().shared()], [[1.86], [5.28]]);
}

#[test]
fn each_variable_is_asked_for_its_value_once() {
    let calls = Cell::new(0.0);
    let root = Node::new(()).parameters([0, 1, 0].map(Variable));
    let container = Container::flatten(root, Node::new(()), |_| calls.replace(calls.get() + 1.0)).unwrap();
    assert_eq!((container.walk().parameters(), calls.get()), (&[0.0, 1.0, 0.0][..], 2.0));
}

#[test]
fn setting_a_normalisation_writes_one_slot_and_says_whether_it_changed() {
    let mut container = model();
    assert!(!container.set_normalisation(1, 1, 1.0));
    assert!(container.set_normalisation(1, 1, 0.25));
    assert_eq!(container.normalisations(), [1.0, 1.0, 2.0, 1.0, 0.25, 0.0, 0.0, 0.0]);
}

#[test]
#[should_panic(expected = "function 0 has 1 normalisations, so no slot 1")]
fn a_normalisation_cannot_overwrite_the_next_count() {
    model().set_normalisation(0, 1, 5.0);
}

#[test]
#[should_panic(expected = "function 0 has 2 children, so no child 2")]
fn a_branch_cannot_enter_another_nodes_child() {
    model().walk().branch(2, |_| ());
}

#[test]
#[cfg(debug_assertions)]
#[should_panic(expected = "wrong counts")]
fn wrong_counts_are_caught_in_a_debug_build() {
    model().walk().advance_by(Counts::default());
}
