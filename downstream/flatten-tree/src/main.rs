//! Flattens a model of decay times, evaluates it with cursors, and changes a lifetime.
//!
//! It fails if a likelihood differs from the closed form.

use std::error::Error;

use hadrix_goofit_params::{Container, Node, Variable, Walk};

const FRACTION: Variable = Variable(0);
const SHORT: Variable = Variable(1);
const LONG: Variable = Variable(2);

/// An event's columns: a decay time, and 0 for the signal sample or 1 for the control sample.
const TIME: u32 = 0;
const SAMPLE: u32 = 1;
const EVENTS: [[f64; 2]; 4] = [[0.3, 0.0], [1.1, 1.0], [2.6, 0.0], [4.0, 1.0]];

/// The earliest time that is recorded.
const CUT: f64 = 0.2;

/// The tree as this program likes to hold it.
enum Model {
    Decay { lifetime: Variable },
    Mixture { fraction: Variable, parts: Box<[Model; 2]> },
    BySample(Vec<Model>),
}

/// What is left of a node in the function table.
enum Function {
    Decay,
    Mixture,
    BySample,
    NegativeLog,
}

fn describe(model: &Model) -> Node<Function> {
    match model {
        Model::Decay { lifetime } => {
            Node::new(Function::Decay).parameters([*lifetime]).shared(&[CUT]).observables([TIME])
        }
        Model::Mixture { fraction, parts } => {
            Node::new(Function::Mixture).parameters([*fraction]).children(parts.iter().map(describe))
        }
        Model::BySample(parts) => {
            Node::new(Function::BySample).observables([SAMPLE]).children(parts.iter().map(describe))
        }
    }
}

/// The value of the node under the cursors, which it leaves just after that node's subtree.
fn density(walk: &mut Walk<'_, Function>, event: &[f64]) -> f64 {
    match walk.function() {
        Function::Decay => {
            let (lifetime, time) = (walk.parameters()[0], event[walk.observable(0)] - walk.shared()[0]);
            walk.advance();
            (-time / lifetime).exp() / lifetime
        }
        Function::Mixture => {
            let fraction = walk.parameters()[0];
            walk.advance();
            fraction * density(walk, event) + (1.0 - fraction) * density(walk, event)
        }
        Function::BySample => walk.branch(event[walk.observable(0)] as usize, |part| density(part, event)),
        Function::NegativeLog => unreachable!("the metric is no part of the tree"),
    }
}

fn cost(container: &Container<Function>, event: &[f64]) -> f64 {
    let mut walk = container.walk();
    let density = density(&mut walk, event);
    assert!(matches!(walk.function(), Function::NegativeLog), "the walk must arrive at the metric");
    -density.ln()
}

fn check(container: &Container<Function>, [fraction, short, long]: [f64; 3]) {
    for event @ [time, sample] in EVENTS {
        let decay = |lifetime: f64| ((CUT - time) / lifetime).exp() / lifetime;
        let share = if sample == 0.0 { fraction } else { 0.0 };
        let (found, expected) = (cost(container, &event), -(share * decay(short) + (1.0 - share) * decay(long)).ln());
        assert!((found - expected).abs() < 1e-12, "{event:?} costs {found}, but the closed form is {expected}");
    }
    println!("long lifetime {long}: -log L = {:.6}", EVENTS.iter().map(|event| cost(container, event)).sum::<f64>());
}

fn main() -> Result<(), Box<dyn Error>> {
    let decay = |lifetime| Model::Decay { lifetime };
    let signal = Model::Mixture { fraction: FRACTION, parts: Box::new([decay(SHORT), decay(LONG)]) };
    let model = Model::BySample(vec![signal, decay(LONG)]);

    let mut values = [0.3, 0.4, 1.5];
    let start = |Variable(index)| values[index as usize];
    let mut container = Container::flatten(describe(&model), Node::new(Function::NegativeLog), start)?;
    assert_eq!(container.shared(), [CUT], "the three decays store their cut once");
    check(&container, values);

    values[LONG.0 as usize] = 2.0;
    assert_eq!(container.set(LONG, 2.0).len(), 2, "both samples use the long lifetime");
    check(&container, values);
    Ok(())
}
