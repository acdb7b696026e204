//! Walks over graphs whose nodes are `0..n`. None recurses: a chain of rules may be very long.

use std::collections::VecDeque;

/// The nodes, each after all those that it points to; or else the nodes of a cycle, in order.
pub(crate) fn dependency_order(edges: &[Vec<usize>]) -> Result<Vec<usize>, Vec<usize>> {
    #[derive(Clone, Copy, PartialEq)]
    enum Visit {
        Ahead,
        Open,
        Done,
    }
    let mut visits = vec![Visit::Ahead; edges.len()];
    let mut order = Vec::with_capacity(edges.len());
    let mut path = Vec::new();
    for root in 0..edges.len() {
        if visits[root] == Visit::Ahead {
            path.push((root, edges[root].iter()));
        }
        while let Some((node, targets)) = path.last_mut() {
            visits[*node] = Visit::Open;
            match targets.next().map(|&target| (target, visits[target])) {
                Some((target, Visit::Ahead)) => path.push((target, edges[target].iter())),
                Some((target, Visit::Open)) => {
                    let nodes = path.iter().map(|&(node, _)| node);
                    return Err(nodes.skip_while(|&node| node != target).collect());
                }
                Some((_, Visit::Done)) => {}
                None => {
                    visits[*node] = Visit::Done;
                    order.push(*node);
                    path.pop();
                }
            }
        }
    }
    Ok(order)
}

/// Lets each node's value flow into those of its `dependents` until nothing changes.
/// `flow(into, from)` says whether it changed `into`.
pub(crate) fn propagate<T>(
    values: &mut [T],
    dependents: &[Vec<usize>],
    flow: impl Fn(&mut T, &T) -> bool,
) {
    // Grammars are mostly written from the top down, so values mostly flow backwards.
    let mut queue: VecDeque<usize> = (0..values.len()).rev().collect();
    let mut queued = vec![true; values.len()];
    while let Some(node) = queue.pop_front() {
        queued[node] = false;
        for &dependent in &dependents[node] {
            if let Ok([into, from]) = values.get_disjoint_mut([dependent, node])
                && flow(into, from)
                && !std::mem::replace(&mut queued[dependent], true)
            {
                queue.push_back(dependent);
            }
        }
    }
}
