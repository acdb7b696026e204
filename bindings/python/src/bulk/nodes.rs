//! A tree's nodes as a table.

use std::sync::Arc;

use arrow_array::builder::{BooleanBuilder, LargeStringBuilder, UInt32Builder};
use arrow_array::{ArrayRef, RecordBatch};
use treewright::Tree;
use treewright_tools::source::Encoding;
use treewright_tools::walk::{Step, Visit, Walk};

use super::Batch;
use super::rows::{POSITIONS, positions};
use crate::source::slice;

/// A row for each node, in pre-order. Only leaves have their text, so the table grows no faster than the tree.
pub fn nodes(tree: &Tree, text: &[u8], encoding: Encoding) -> Batch {
    let count = tree.root_node().descendant_count();
    let number = || UInt32Builder::with_capacity(count);
    let string = || LargeStringBuilder::with_capacity(count, count);
    let [mut ids, mut parents, mut depths] = [(); 3].map(|()| number());
    let [mut kinds, mut fields, mut texts] = [(); 3].map(|()| string());
    let mut flags = [(); 3].map(|()| BooleanBuilder::with_capacity(count));
    let mut places = POSITIONS.map(|_| number());

    let mut ancestors = Vec::new();
    let visits = Walk::new(tree).filter_map(|step| match step {
        Step::Enter(visit) => Some(visit),
        Step::Leave(_) => None,
    });
    for (
        id,
        Visit {
            node,
            field,
            depth,
            is_leaf,
        },
    ) in (0..).zip(visits)
    {
        ancestors.truncate(depth);
        ids.append_value(id);
        parents.append_option(ancestors.last().copied());
        depths.append_value(depth as u32);
        ancestors.push(id);
        kinds.append_value(node.kind());
        fields.append_option(field);
        for (column, flag) in
            flags
                .iter_mut()
                .zip([node.is_named(), node.is_missing(), node.has_error()])
        {
            column.append_value(flag);
        }
        for (column, value) in places.iter_mut().zip(positions(node)) {
            column.append_value(value);
        }
        texts.append_option(is_leaf.then(|| encoding.decode(slice(text, node.byte_range()))));
    }

    let number = |mut column: UInt32Builder| -> ArrayRef { Arc::new(column.finish()) };
    let string = |mut column: LargeStringBuilder| -> ArrayRef { Arc::new(column.finish()) };
    let flag = |mut column: BooleanBuilder| -> ArrayRef { Arc::new(column.finish()) };
    let columns = (["node", "parent", "depth"]
        .into_iter()
        .zip([ids, parents, depths].map(number)))
    .chain([("kind", string(kinds)), ("field", string(fields))])
    .chain(
        ["is_named", "is_missing", "has_error"]
            .into_iter()
            .zip(flags.map(flag)),
    )
    .chain(POSITIONS.into_iter().zip(places.map(number)))
    .chain([("text", string(texts))]);
    let columns = columns.map(|(name, column)| (name, column, true));
    Batch(
        RecordBatch::try_from_iter_with_nullable(columns)
            .expect("each column has a row for each node"),
    )
}
