//! A TTree: each of its branches has baskets of entries, and each entry a `layout`.

mod basket;
mod layout;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

pub(super) use basket::Basket;
use layout::Layout;

use super::object::{Object, Value};
use super::streamers::Streamers;
use crate::Format;
use crate::columnar::{Columnar, Kind, Piece};
use crate::storage::{Fault, Storage};

/// Each with its entries.
type Baskets = Arc<[(u64, Basket)]>;

struct Leaf {
    name: String,
    /// With the names of the branches that it is in.
    path: String,
    content: Result<(Layout, Baskets), String>,
}

struct Tree {
    storage: Storage,
    entries: u64,
    leaves: Vec<Leaf>,
}

fn baskets(branch: &Object, entries: u64) -> Result<Baskets, String> {
    let damaged = |_| "a damaged branch".to_owned();
    let (own, written) = (branch.count("fEntries").map_err(damaged)?, branch.count("fWriteBasket").map_err(damaged)?);
    if own != entries {
        return Err(format!("a branch of {own} entries in a tree of {entries}"));
    } else if !branch.text("fFileName").is_empty() {
        return Err("a branch that is kept in another file".to_owned());
    }
    let [firsts, lens, places] = ["fBasketEntry", "fBasketBytes", "fBasketSeek"].map(|name| branch.words(name));
    let (mut all, mut done) = (Vec::new(), 0);
    for index in (0..=written as usize).take_while(|_| entries != 0) {
        let is_written = index < written as usize;
        // ROOT 5 does not always give the end of the last.
        let end = firsts.get(index + 1).copied().filter(|&end| is_written && end != 0).unwrap_or(entries);
        let basket = match (branch.list("fBaskets").get(index), places.get(index), lens.get(index)) {
            (_, Some(&at @ 1..), Some(&len)) if is_written => Basket::Stored { at, len },
            (Some(Value::Basket(basket)), ..) => basket.clone(),
            _ => break,
        };
        let Some(rows) = end.checked_sub(done) else { break };
        all.push((rows, basket));
        done = end;
    }
    if done == entries {
        Ok(all.into())
    } else {
        Err(format!("a damaged branch, with baskets for {done} of {entries} entries"))
    }
}

pub(super) fn open(storage: Storage, tree: &Object, streamers: &Streamers) -> Result<Box<dyn Columnar>, Fault> {
    let (entries, mut leaves, mut seen) = (tree.count("fEntries")?, Vec::new(), HashSet::new());
    let mut pending: Vec<(&Value, String)> =
        tree.list("fBranches").iter().rev().map(|it| (it, String::new())).collect();
    while let Some((branch, parent)) = pending.pop() {
        let Value::Object(branch) = branch else { continue };
        if !seen.insert(std::rc::Rc::as_ptr(branch)) {
            return Err("it is damaged: a branch is in it twice".to_owned());
        }
        let own = branch.text("fName");
        // A member that is an array has its size after its name.
        let own = own.split_once('[').filter(|_| branch.class != "TBranch").map_or(own, |(name, _)| name);
        let path = if own.starts_with(&parent) { own.to_owned() } else { format!("{parent}{own}") };
        let prefix = format!("{}.", path.trim_end_matches('.').chars().take(1024).collect::<String>());
        pending.extend(branch.list("fBranches").iter().rev().map(|child| (child, prefix.clone())));
        let baskets = baskets(branch, entries);
        for (suffix, layout) in Layout::of(branch, streamers) {
            let content = layout.and_then(|layout| Ok((layout, baskets.clone()?)));
            leaves.push(Leaf { name: format!("{own}{suffix}"), path: format!("{path}{suffix}"), content });
        }
    }
    Ok(Box::new(Tree { storage, entries, leaves }))
}

impl Columnar for Tree {
    fn format(&self) -> Format {
        Format::TTree
    }

    fn rows(&self) -> u64 {
        self.entries
    }

    fn columns(&self) -> Vec<(String, Kind)> {
        let mut uses: HashMap<&str, usize> = HashMap::new();
        self.leaves.iter().for_each(|leaf| *uses.entry(&leaf.name).or_default() += 1);
        let column = |leaf: &Leaf| {
            let kind = leaf.content.as_ref().map(|(layout, _)| layout.kind()).map_err(String::clone);
            (if uses[&*leaf.name] == 1 { &leaf.name } else { &leaf.path }.clone(), kind)
        };
        self.leaves.iter().map(column).collect()
    }

    fn pieces(&self, column: usize) -> Vec<u64> {
        self.leaves[column].content.iter().flat_map(|(_, baskets)| baskets.iter().map(|basket| basket.0)).collect()
    }

    fn decode(&self, column: usize, piece: usize) -> Result<Piece, Fault> {
        let (layout, baskets) = self.leaves[column].content.as_ref()?;
        let (entries, basket) = &baskets[piece];
        layout.decode(basket.open(&self.storage, *entries)?, &self.storage)
    }
}
