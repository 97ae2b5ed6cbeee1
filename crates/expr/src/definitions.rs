//! Puts named expressions that use each other into an order in which each can be lowered.

use crate::{Ast, Error, ErrorKind};

/// Definitions of which each uses the next, and the last the first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cycle(Vec<usize>);

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    New,
    Open,
    Done,
}

/// The definitions that `roots` reach, each after those that it `uses`. They are numbered from 0 up to `count`.
///
/// It does not recurse, and asks once for what each definition uses.
pub fn order(
    count: usize,
    roots: impl IntoIterator<Item = usize>,
    uses: impl Fn(usize) -> Vec<usize>,
) -> Result<Vec<usize>, Cycle> {
    let mut visits = vec![Visit::New; count];
    let (mut order, mut path) = (Vec::new(), Vec::new());
    let mut pending: Vec<_> = roots.into_iter().map(|root| (root, false)).collect();
    pending.reverse();
    while let Some((index, leaving)) = pending.pop() {
        match (visits[index], leaving) {
            (_, true) => {
                visits[index] = Visit::Done;
                order.extend(path.pop());
            }
            (Visit::Done, _) => {}
            (Visit::Open, _) => return Err(Cycle(path.into_iter().skip_while(|&open| open != index).collect())),
            (Visit::New, _) => {
                visits[index] = Visit::Open;
                path.push(index);
                pending.push((index, true));
                pending.extend(uses(index).into_iter().rev().map(|used| (used, false)));
            }
        }
    }
    Ok(order)
}

impl Cycle {
    /// The definition that closes the cycle, and the error in its text. `definition` gives a name and its expression.
    pub fn error<'a>(&self, definition: impl Fn(usize) -> (&'a str, &'a Ast)) -> (usize, Error) {
        const SHOWN: usize = 12;
        let (cycle, last) = (&self.0, self.0[self.0.len() - 1]);
        let (first, ast) = (definition(cycle[0]).0, definition(last).1);
        let mut steps: Vec<&str> = cycle.iter().take(SHOWN).map(|&index| definition(index).0).collect();
        steps.extend((cycle.len() > SHOWN).then_some("..."));
        let closing = ast.variables().into_iter().find(|(name, _)| *name == first);
        let message = format!("`{first}` is defined in terms of itself: {} -> {first}", steps.join(" -> "));
        let help = if cycle.len() == 1 {
            "a definition hides the column of its name; give it another"
        } else {
            "this closes the cycle"
        };
        (last, Error::new(ErrorKind::Name, closing.map_or(ast.span(), |(_, span)| span), message).with_help(help))
    }
}
