//! A matcher that tries every way to lay a pattern over a tree.

use std::collections::BTreeSet;

use fastrand::Rng;
use treewright::{Language, Node, Query, QueryErrorKind};
use treewright_test::ours::{self, queries::Capture};

use super::random::{Form, Item, Maker, samples};

type Binding = BTreeSet<Capture>;

/// A node with its field.
type Sibling<'t> = (Node<'t>, Option<&'t str>);

/// The index of the first sibling that is still free, and the captures so far.
type Ways = BTreeSet<(usize, Binding)>;

/// What may be passed over before an item.
#[derive(Clone, Copy)]
enum Skip {
    Anything,
    Anonymous,
    Nothing,
}

fn children(node: Node<'_>) -> Vec<Sibling<'_>> {
    (0..node.child_count())
        .map(|at| (node.child(at).unwrap(), node.field_name_for_child(at)))
        .collect()
}

fn sequence(items: &[Item], siblings: &[Sibling<'_>], mut ways: Ways, mut skip: Skip) -> Ways {
    for item in items {
        let mut latest = once(
            item,
            siblings,
            &ways,
            if item.is_anchored {
                Skip::Anonymous
            } else {
                skip
            },
        );
        if !item.is_optional() {
            ways.clear();
        }
        while !latest.is_empty() {
            ways.extend(latest.clone());
            latest = match item.quantifier {
                Some('*' | '+') => once(item, siblings, &latest, Skip::Nothing),
                _ => Ways::new(),
            };
        }
        skip = Skip::Anything;
    }
    ways
}

fn once(item: &Item, siblings: &[Sibling<'_>], ways: &Ways, skip: Skip) -> Ways {
    match &item.form {
        Form::Group(items) => sequence(items, siblings, ways.clone(), skip),
        Form::Alternation(items) => items
            .iter()
            .flat_map(|branch| once(branch, siblings, ways, skip))
            .collect(),
        Form::Node { .. } => {
            let mut found = Ways::new();
            for (from, before) in ways {
                for (index, &sibling) in siblings.iter().enumerate().skip(*from) {
                    found.extend(
                        bindings(item, sibling)
                            .iter()
                            .map(|own| (index + 1, before | own)),
                    );
                    match skip {
                        Skip::Anything => {}
                        Skip::Anonymous if !sibling.0.is_named() => {}
                        _ => break,
                    }
                }
            }
            found
        }
    }
}

fn bindings(item: &Item, (node, field): Sibling<'_>) -> Vec<Binding> {
    let Form::Node {
        kind,
        is_named,
        children: items,
        ends_with_anchor,
    } = &item.form
    else {
        unreachable!("only a node binds one node")
    };
    if node.is_named() != *is_named
        || kind.as_ref().is_some_and(|kind| kind != node.kind())
        || (item.field.is_some() && item.field.as_deref() != field)
    {
        return Vec::new();
    }
    let capture = |number| {
        (
            number as u32,
            node.start_byte(),
            node.end_byte(),
            node.kind().to_owned(),
        )
    };
    let (inside, own) = (
        children(node),
        item.capture.map(capture).into_iter().collect(),
    );
    (sequence(items, &inside, Ways::from([(0, own)]), Skip::Anything).into_iter())
        .filter(|(next, _)| {
            !*ends_with_anchor || inside[*next..].iter().all(|later| !later.0.is_named())
        })
        .map(|(_, binding)| binding)
        .collect()
}

fn all_bindings(pattern: &Item, root: Node<'_>) -> BTreeSet<Binding> {
    let mut lists = vec![vec![(root, None)]];
    ours::each_node(root.walk(), |cursor| lists.push(children(cursor.node())));
    let start = Ways::from([(0, Binding::new())]);
    (lists
        .iter()
        .flat_map(|siblings| once(pattern, siblings, &start, Skip::Anything)))
    .map(|(_, binding)| binding)
    .collect()
}

/// Every match is a way to lay the pattern over the tree, and every way that no other includes is a
/// match. Without quantifiers or alternations that makes the two sets equal.
#[test]
fn random_patterns_agree_with_the_reference() {
    let mut matched = 0;
    for (seed, (language, text)) in (0..).zip(samples()) {
        let language = Language::new(language);
        let tree = ours::parse(&language, &text);
        assert!(!tree.root_node().has_error());
        let mut maker = Maker {
            rng: Rng::with_seed(seed),
            uses_quantifiers: true,
            is_unrestrained: true,
            captures: 0,
        };
        for _ in 0..400 {
            let pattern = maker.pattern(&tree);
            let all = all_bindings(&pattern, tree.root_node());
            let query = match Query::new(&language, &pattern.to_string()) {
                Ok(query) => query,
                Err(error) => {
                    assert!(
                        error.kind == QueryErrorKind::Structure && all.is_empty(),
                        "{pattern}: {error}"
                    );
                    continue;
                }
            };
            let found: BTreeSet<Binding> =
                (ours::queries::matches(&query, &tree, text.as_bytes(), 0..0).into_iter())
                    .map(|(_, captures)| captures.into_iter().collect())
                    .collect();
            assert_eq!(
                found.difference(&all).next(),
                None,
                "{pattern} finds too much"
            );
            let missed = all
                .difference(&found)
                .find(|way| !found.iter().any(|other| other.is_superset(way)));
            assert_eq!(missed, None, "{pattern} finds too little");
            matched += usize::from(!found.is_empty());
        }
    }
    assert!(matched > 1000, "only {matched} patterns matched anything");
}
