//! Mistakes of one token. A token is a leaf of the tree that has text and is not in an extra.

use std::fmt;
use std::ops::Range;

use fastrand::Rng;
use treewright::{Parser, Tree};

use crate::grammar::Sample;
use crate::ours;
use crate::text::point_at;

/// What goes wrong.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// A token is left out.
    Deletion,
    /// A copy of any token of the text is put before one.
    Insertion,
    /// Such a copy takes the place of one.
    Replacement,
}

impl Kind {
    /// In the order of the table's columns.
    pub const ALL: [Self; 3] = [Self::Deletion, Self::Insertion, Self::Replacement];
}

/// A sample without errors.
pub struct Text<'a> {
    sample: &'a Sample,
    /// Its tree.
    pub tree: Tree,
    tokens: Vec<Range<usize>>,
    /// Those in extras too.
    anonymous: Vec<Range<usize>>,
}

/// Some bytes of a sample, and what replaces them.
pub struct Slip<'a> {
    sample: &'a Sample,
    bytes: Range<usize>,
    new: Vec<u8>,
}

impl<'a> Text<'a> {
    /// `None` if the sample has an error or no tokens.
    pub fn new(sample: &'a Sample, parser: &mut Parser) -> Option<Self> {
        let tree = ours::reparse(parser, &sample.text, None);
        let (mut tokens, mut anonymous, mut extra_end) = (Vec::new(), Vec::new(), 0);
        ours::each_node(tree.walk(), |cursor| {
            let node = cursor.node();
            if node.is_extra() {
                extra_end = extra_end.max(node.end_byte());
            }
            if node.child_count() == 0 && !node.byte_range().is_empty() {
                tokens.extend((node.start_byte() >= extra_end).then(|| node.byte_range()));
                anonymous.extend((!node.is_named()).then(|| node.byte_range()));
            }
        });
        (!tree.root_node().has_error() && !tokens.is_empty()).then_some(Self {
            sample,
            tree,
            tokens,
            anonymous,
        })
    }

    /// Takes out an anonymous token, and leaves nothing in its place.
    pub fn lose_anonymous_token(&self, random: &mut Rng) -> Option<Slip<'a>> {
        Some(Slip {
            sample: self.sample,
            bytes: random.choice(&self.anonymous)?.clone(),
            new: Vec::new(),
        })
    }

    /// A slip at any token. Blanks keep it from joining the tokens around it.
    pub fn slip(&self, kind: Kind, random: &mut Rng) -> Slip<'a> {
        let text = &self.sample.text;
        let mut pick = || self.tokens[random.usize(..self.tokens.len())].clone();
        let mut bytes = pick();
        if kind == Kind::Insertion {
            bytes.end = bytes.start;
        }
        let is_blank = |at: usize| text.get(at).is_none_or(u8::is_ascii_whitespace);
        let pad = |at: usize| if is_blank(at) { &b""[..] } else { b" " };
        let (left, right) = (pad(bytes.start.wrapping_sub(1)), pad(bytes.end));
        let new = match kind {
            Kind::Deletion => left.min(right).to_vec(),
            _ => [left, &text[pick()], right].concat(),
        };
        Slip {
            sample: self.sample,
            bytes,
            new,
        }
    }
}

impl Slip<'_> {
    /// The bytes of the sample that it takes out.
    pub fn bytes(&self) -> Range<usize> {
        self.bytes.clone()
    }

    /// The sample with the slip made.
    pub fn text(&self) -> Vec<u8> {
        let text = &self.sample.text;
        [
            &text[..self.bytes.start],
            &self.new,
            &text[self.bytes.end..],
        ]
        .concat()
    }
}

impl fmt::Display for Slip<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Range { start, end }, text) = (self.bytes(), &self.sample.text);
        let at = point_at(text, start);
        let [before, old, new, after] = [
            &text[start - at.column.min(50)..start],
            &text[start..end.min(start + 40)],
            &self.new[..self.new.len().min(40)],
            &text[end..text.len().min(end + 40)],
        ]
        .map(<[u8]>::escape_ascii);
        write!(
            out,
            "{}:{}:{} ",
            self.sample.name,
            at.row + 1,
            at.column + 1
        )?;
        write!(
            out,
            "bytes {start}..{end}\n    {before}«{old}→{new}»{after}"
        )
    }
}
