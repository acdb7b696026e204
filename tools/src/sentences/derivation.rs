//! The tree by which a sentence is derived, and its text.

use std::rc::Rc;

use super::rules::{Rules, Step, Symbol};

/// Its nodes in document order.
#[derive(Clone, Default)]
pub(super) struct Derivation(pub Vec<Node>);

#[derive(Clone)]
pub(super) struct Node {
    pub step: Step,
    pub depth: usize,
    pub form: Form,
}

#[derive(Clone, PartialEq)]
pub(super) enum Form {
    Production(usize),
    Text {
        gap: &'static str,
        text: Rc<str>,
    },
    /// The next token starts a line, and is indented by this many more levels.
    Line(isize),
}

/// A derivation's text.
pub(super) struct Sentence {
    pub text: String,
    /// The index of each token's node, with the byte at which the token ends.
    pub tokens: Vec<(usize, usize)>,
}

impl Derivation {
    /// A node with all that is below it.
    pub fn subtree(&self, index: usize) -> &[Node] {
        let is_below = |node: &&Node| node.depth > self.0[index].depth;
        &self.0[index..=index + self.0[index + 1..].iter().take_while(is_below).count()]
    }

    /// Puts another subtree of the same symbol in a node's place.
    pub fn replace(&mut self, index: usize, subtree: &[Node]) {
        let Node { step, depth, .. } = self.0[index].clone();
        let moved = subtree.iter().map(|node| Node {
            depth: node.depth - subtree[0].depth + depth,
            ..node.clone()
        });
        let end = index + self.subtree(index).len();
        self.0.splice(index..end, moved);
        self.0[index].step = step;
    }

    /// The names that a parser must come upon if it reads the text as it was derived.
    pub fn names<'a>(&'a self, rules: &'a Rules) -> impl Iterator<Item = &'a str> {
        // An alias of an inlined rule renames its children, which are at the depths marked here.
        let mut is_renamed = vec![false];
        self.0.iter().filter_map(move |Node { step, depth, .. }| {
            let is_inlined = matches!(
                rules.symbols[step.symbol],
                Symbol::Rule {
                    is_inlined: true,
                    ..
                }
            );
            is_renamed.truncate(depth + 1);
            is_renamed.push(is_inlined && (is_renamed[*depth] || step.name.is_some()));
            step.name.as_deref().filter(|_| !is_renamed[*depth])
        })
    }

    pub fn sentence(&self) -> Sentence {
        let (mut out, mut tokens) = (String::new(), Vec::new());
        let mut level = 0_usize;
        for (index, node) in self.0.iter().enumerate() {
            match &node.form {
                Form::Production(_) => continue,
                Form::Line(change) => {
                    level = level.saturating_add_signed(*change);
                    if !out.ends_with('\n') {
                        out.push('\n');
                    }
                }
                Form::Text { text, .. } if text.is_empty() => {}
                Form::Text { gap, text } => {
                    if !out.is_empty() && !out.ends_with('\n') {
                        out.push_str(gap);
                    }
                    if out.ends_with('\n') {
                        out.push_str(&"  ".repeat(level));
                    }
                    out.push_str(text);
                }
            }
            tokens.push((index, out.len()));
        }
        Sentence { text: out, tokens }
    }
}
