//! A sum of trees, as one `TreeEnsembleRegressor`.

use genboost_trees::Packed;

use super::graph::{Graph, Value};
use super::proto::Setting;
use crate::forest::Forest;

/// The scores after so many `rounds`.
pub(super) fn scores(graph: &mut Graph, forest: &Forest, rounds: usize, inputs: &str) -> Value {
    let (packed, outputs) = (
        Packed::new(forest.trees_of(rounds)),
        forest.header.start.len(),
    );
    let places = (0_i64..).zip(&packed.sizes);
    let places = places.flat_map(|(tree, &size)| (0..size as i64).map(move |node| (tree, node)));
    let (trees, nodes): (Vec<i64>, Vec<i64>) = places.clone().unzip();
    let of_links =
        |of: fn(u64) -> u64| Vec::from_iter(packed.links.iter().map(|&link| of(link) as i64));
    let is_leaf = || packed.links.iter().map(|&link| link == 0);

    let mut cuts = packed.cuts.iter().copied();
    let cuts = is_leaf().map(|is_leaf| {
        if is_leaf {
            0.0
        } else {
            cuts.next().unwrap_or(0.0)
        }
    });
    let modes = is_leaf().map(|is_leaf| if is_leaf { "LEAF" } else { "BRANCH_LEQ" }.to_owned());
    let leaves = places.zip(is_leaf()).filter(|(_, is_leaf)| *is_leaf);
    let values = leaves
        .flat_map(|((tree, node), _)| (0..outputs as i64).map(move |output| (tree, node, output)));
    let (value_trees, value_nodes, value_outputs): (Vec<i64>, Vec<i64>, Vec<i64>) =
        values.collect();

    let attributes = [
        (outputs as i64).named("n_targets"),
        forest.header.start.clone().named("base_values"),
        trees.named("nodes_treeids"),
        nodes.named("nodes_nodeids"),
        Vec::from_iter(modes).named("nodes_modes"),
        Vec::from_iter(cuts).named("nodes_values"),
        of_links(|link| link >> 32).named("nodes_featureids"),
        of_links(first_child).named("nodes_truenodeids"),
        of_links(|link| first_child(link) + u64::from(link != 0)).named("nodes_falsenodeids"),
        value_trees.named("target_treeids"),
        value_nodes.named("target_nodeids"),
        value_outputs.named("target_ids"),
        packed.leaves.clone().named("target_weights"),
    ];
    let sums = graph.apply_ml("TreeEnsembleRegressor", inputs, attributes);
    match outputs < forest.task.outputs() {
        // Two classes have only the difference of their scores.
        true => graph.by_each("Mul", &sums, [-0.5_f32, 0.5]),
        false => sums,
    }
}

fn first_child(link: u64) -> u64 {
    link & u64::from(u32::MAX)
}
