//! The order in which models can be built.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use petgraph::Direction::{Incoming, Outgoing};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::project::ModelId;

/// Edges lead from parent to child.
pub struct Graph(DiGraph<(), ()>);

impl Graph {
    pub fn new<'a>(parents: impl ExactSizeIterator<Item = &'a [ModelId]>) -> Self {
        let mut graph = DiGraph::with_capacity(parents.len(), parents.len());
        let nodes: Vec<_> = (0..parents.len()).map(|_| graph.add_node(())).collect();
        for (&child, parents) in nodes.iter().zip(parents) {
            graph.extend_with_edges(parents.iter().map(|parent| (nodes[parent.0], child)));
        }
        Self(graph)
    }

    /// Groups in which no model reads another, parents first. What `order` lacks comes last.
    pub fn layers(&self, order: &[ModelId]) -> Vec<Vec<ModelId>> {
        let mut depths = vec![None; self.0.node_count()];
        for id in order {
            let parents = self.0.neighbors_directed(NodeIndex::new(id.0), Incoming);
            let deepest: Option<usize> = parents.filter_map(|parent| depths[parent.index()]).max();
            depths[id.0] = Some(deepest.map_or(0, |depth| depth + 1));
        }
        let last = depths.iter().flatten().max().map_or(0, |depth| depth + 1);
        let mut layers = vec![vec![]; last + 1];
        for (id, depth) in depths.into_iter().enumerate() {
            layers[depth.unwrap_or(last)].push(ModelId(id));
        }
        layers
    }

    /// Parents first, and otherwise by id. Models in or below a cycle are left out.
    pub fn order(&self) -> Vec<ModelId> {
        let parents = |node| self.0.neighbors_directed(node, Incoming).count();
        let mut waiting: Vec<_> = self.0.node_indices().map(parents).collect();
        let mut ready: BinaryHeap<_> = self.0.externals(Incoming).map(Reverse).collect();
        let mut order = Vec::with_capacity(waiting.len());
        while let Some(Reverse(node)) = ready.pop() {
            order.push(ModelId(node.index()));
            for child in self.0.neighbors_directed(node, Outgoing) {
                waiting[child.index()] -= 1;
                if waiting[child.index()] == 0 {
                    ready.push(Reverse(child));
                }
            }
        }
        order
    }

    /// One cycle for each group of models that wait for each other. Each model in it reads the next,
    /// and the last reads the first.
    pub fn cycles(&self) -> Vec<Vec<ModelId>> {
        let groups = kosaraju_scc(&self.0).into_iter().filter(|group| group.len() > 1);
        groups.filter_map(|group| self.shortest_cycle(&group)).collect()
    }

    fn shortest_cycle(&self, group: &[NodeIndex]) -> Option<Vec<ModelId>> {
        let start = *group.iter().min()?;
        let members: FxHashSet<_> = group.iter().collect();
        let mut reads = FxHashMap::default();
        let mut queue = VecDeque::from([start]);
        while !reads.contains_key(&start) {
            let parent = queue.pop_front()?;
            for child in self.0.neighbors_directed(parent, Outgoing) {
                if members.contains(&child) && !reads.contains_key(&child) {
                    reads.insert(child, parent);
                    queue.push_back(child);
                }
            }
        }
        let path =
            std::iter::successors(Some(start), |node| Some(reads[node]).filter(|&it| it != start));
        Some(path.map(|node| ModelId(node.index())).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn graph(parents: &[&[usize]]) -> Graph {
        let ids = |list: &&[usize]| list.iter().copied().map(ModelId).collect();
        Graph::new(parents.iter().map(ids).collect::<Vec<Vec<_>>>().iter().map(Vec::as_slice))
    }

    #[test]
    fn parents_come_first_and_the_rest_keep_their_places() {
        assert_eq!(graph(&[&[2], &[], &[], &[]]).order(), [1, 2, 0, 3].map(ModelId));
    }

    #[test]
    fn a_cycle_is_given_in_the_order_of_reading() {
        let graph = graph(&[&[], &[0, 3], &[1], &[2], &[3]]);
        assert_eq!(graph.cycles(), [[1, 3, 2].map(ModelId)]);
        assert_eq!(graph.order(), [ModelId(0)]);
    }
}
