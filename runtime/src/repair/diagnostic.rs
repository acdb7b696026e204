//! What is wrong with a text, as plain data. `message` puts it into words.

use crate::position::Range;

/// One syntax error. It displays as a sentence, such as ``expected `,` or `]`, found `2` ``.
///
/// See [`Parser::diagnose`](crate::Parser::diagnose).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// The first token that the parser could not take. At the end of the text it is empty, and lies
    /// just after the last token.
    pub range: Range,
    /// What that token is. Text that is no token at all is an `ERROR`.
    pub found: Terminal,
    /// How it starts: up to 40 characters of its first line. They may be control characters.
    pub found_text: String,
    /// Every token that could have come there, but for extras, from the likeliest.
    pub expected: Vec<Terminal>,
    /// The general rule that most of those would begin, such as `expression`, if there is one.
    pub expected_rule: Option<String>,
    /// The innermost named node that the error is in, unless that is the root. The text before the
    /// error has begun it, so it is never one that only a repair makes.
    pub construct: Option<Construct>,
    /// Ways to repair it, from the best. There are none if no few edits let parsing go on.
    pub repairs: Vec<Repair>,
}

/// A kind of token. It displays as `` `)` ``, `identifier` or `end of input`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Terminal {
    /// As [`Node::kind_id`](crate::Node::kind_id) gives it. The end of the text is 0.
    pub kind_id: u16,
    /// As [`Node::kind`](crate::Node::kind) gives it. A pattern that has no name of its own gets that of
    /// its rule.
    pub kind: String,
    /// Whether `kind` is the name of a rule or a pattern, and not the token's text.
    pub is_named: bool,
}

/// A node of the repaired tree. It displays as its kind in plain words, such as `argument list`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Construct {
    /// The node's kind.
    pub kind: String,
    /// The node's range.
    pub range: Range,
}

/// Changes to the text, after which it parses past an error. It displays as ``insert `)` ``,
/// ``delete `,` `` or ``replace `]` with `)` ``.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Repair {
    /// At least one, in the order of the text. They may lie well before the error.
    pub edits: Vec<RepairEdit>,
}

/// Whether an edit adds a token or removes one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RepairKind {
    /// The token is missing.
    Insert,
    /// The token should not be there.
    Delete,
}

/// One token inserted or deleted. Either way, it is made by replacing `range` with `text`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RepairEdit {
    /// Which it is.
    pub kind: RepairKind,
    /// The kind of the token.
    pub token: Terminal,
    /// The token's own text: how a deleted one starts, or how to write an inserted one. A token with
    /// many spellings gets an example, such as `x` or `0`. It is empty if none is known, as for an
    /// indent.
    pub token_text: String,
    /// A range of the text that was diagnosed. It is empty for an insertion.
    pub range: Range,
    /// An inserted token's text, with whatever blanks keep the tokens around it apart.
    pub text: String,
}

impl Repair {
    /// From the start of the first edit to the end of the last.
    #[must_use]
    pub fn range(&self) -> Range {
        let (first, last) = (&self.edits[0], &self.edits[self.edits.len() - 1]);
        Range {
            end_byte: last.range.end_byte,
            end_point: last.range.end_point,
            ..first.range
        }
    }

    /// The UTF-8 text that was diagnosed, with the edits made.
    #[must_use]
    pub fn apply(&self, text: impl AsRef<[u8]>) -> Vec<u8> {
        self.apply_encoded(text.as_ref(), |inserted| inserted.into())
    }

    /// Like [`Self::apply`], for text in any encoding. `encode` gives the bytes of what is inserted.
    #[must_use]
    pub fn apply_encoded(&self, text: &[u8], encode: impl Fn(&str) -> Vec<u8>) -> Vec<u8> {
        let (mut mended, mut done) = (Vec::with_capacity(text.len() + 8), 0);
        for edit in &self.edits {
            mended.extend_from_slice(text.get(done..edit.range.start_byte).unwrap_or_default());
            mended.extend(encode(&edit.text));
            done = edit.range.end_byte;
        }
        mended.extend_from_slice(text.get(done..).unwrap_or_default());
        mended
    }
}
