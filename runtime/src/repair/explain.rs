//! Makes a diagnostic of what a search found: at once, while the lexer is at hand, and then with the
//! finished tree.

use super::diagnostic::{Construct, Diagnostic, Repair, RepairEdit, RepairKind, Terminal};
use super::lexicon::{self, Role};
use super::script::{EditKind, TokenEdit};
use super::search::{Begun, Finding};
use super::spelling;
use crate::language::END_OF_INPUT;
use crate::lex::{Encoding, Lexer, Token};
use crate::position::{Position, Range, Span};
use crate::tree::{Node, Tree};

const MOST_REPAIRS: usize = 4;
/// A repair that is less likely than the best by more than this is not worth telling.
const WORST_HANDICAP: u32 = 7;

/// A diagnostic that still lacks what takes the whole text, or the tree that the repairs lead to.
pub(crate) struct Draft {
    diagnostic: Diagnostic,
    /// The start of the token that the parser could not take.
    error: u32,
    begun: Option<Begun>,
}

pub(super) fn describe(finding: &Finding, lexer: &mut Lexer<'_>) -> Draft {
    let (grammar, found) = (lexer.input.grammar, &finding.found);
    let mut repairs: Vec<Repair> = Vec::new();
    let mut kinds = Vec::new();
    for plan in &finding.plans {
        if plan.handicap > WORST_HANDICAP || repairs.len() == MOST_REPAIRS {
            break;
        }
        let edits = plan.edits.iter().filter_map(|it| describe_edit(it, lexer));
        let repair = Repair {
            edits: edits.collect(),
        };
        // One token in another place is no other advice, and one operator stands for all.
        let kind = |edit: &TokenEdit| match lexicon::role(grammar, edit.token.symbol) {
            role if role <= Role::Quote => (edit.kind, role, edit.token.symbol),
            role => (edit.kind, role, END_OF_INPUT),
        };
        let kind: Vec<_> = plan.edits.iter().map(kind).collect();
        let can_be_written = repair.edits.iter().all(|it| !it.token_text.is_empty());
        if repairs.is_empty() || (can_be_written && !kinds.contains(&kind)) {
            repairs.push(repair);
            kinds.push(kind);
        }
    }
    let mut expected: Vec<Terminal> = Vec::new();
    for &symbol in &finding.expectation.tokens {
        let token = terminal(
            lexer,
            &Token {
                symbol,
                after: found.before,
                ..*found
            },
        );
        expected.extend((!expected.contains(&token)).then_some(token));
    }
    let rule = finding.expectation.rule.and_then(|rule| grammar.name(rule));
    let diagnostic = Diagnostic {
        range: match found.symbol {
            END_OF_INPUT => range(lexer, found.padding_start, found.padding_start),
            _ => range(lexer, found.start, found.end),
        },
        found: terminal(lexer, found),
        found_text: spelling::word_at(lexer, found),
        expected,
        expected_rule: rule.map(str::to_owned),
        construct: None,
        repairs,
    };
    Draft {
        diagnostic,
        error: found.start,
        begun: finding.begun.clone(),
    }
}

fn describe_edit(edit: &TokenEdit, lexer: &mut Lexer<'_>) -> Option<RepairEdit> {
    let token = &edit.token;
    let (kind, token_text) = match edit.kind {
        EditKind::Insert => (RepairKind::Insert, spelling::spell(lexer, token)),
        EditKind::Delete => (RepairKind::Delete, Some(spelling::word_at(lexer, token))),
        EditKind::Cut => return None,
    };
    Some(RepairEdit {
        kind,
        token: terminal(lexer, token),
        token_text: token_text.unwrap_or_default(),
        range: range(lexer, token.start, token.end),
        text: String::new(),
    })
}

fn terminal(lexer: &mut Lexer<'_>, token: &Token) -> Terminal {
    let (grammar, symbol) = (lexer.input.grammar, token.symbol);
    let (kind, name) = (
        grammar.kind(symbol),
        grammar.name(symbol).unwrap_or_default(),
    );
    // A pattern inside a rule has a made-up name, such as `statement_token1`.
    let is_pattern = !kind.visible && !kind.named && symbol != END_OF_INPUT;
    let rule = name.trim_end_matches(|it: char| it.is_ascii_digit());
    let (name, is_named) = match rule.strip_suffix("_token").filter(|_| is_pattern) {
        Some(_) if spelling::is_spelt(lexer, token, "\n") => ("\n", false),
        Some(rule) => (rule, true),
        None => (name, kind.named || !kind.visible),
    };
    Terminal {
        kind_id: kind.public.0,
        kind: name.to_owned(),
        is_named,
    }
}

fn range(lexer: &Lexer<'_>, start: u32, end: u32) -> Range {
    let [start, end] = [start, end].map(|byte| Position {
        byte,
        point: lexer.input.reader.source().point(byte),
    });
    Span { start, end }.into()
}

impl Draft {
    pub fn complete(self, text: &[u8], encoding: Encoding, tree: &Tree) -> Diagnostic {
        let mut diagnostic = self.diagnostic;
        for repair in &mut diagnostic.repairs {
            write_out(repair, text, encoding);
        }
        let best = diagnostic.repairs.first();
        let fault = best.map_or(diagnostic.range, |best| best.edits[0].range);
        let is_begun = |node: Node<'_>| {
            node.start_byte() < fault.start_byte
                && (self.begun.as_ref()).is_none_or(|begun| begun.has(node, self.error))
        };
        diagnostic.construct = construct(tree, fault.start_byte, is_begun).map(|node| Construct {
            kind: node.kind().to_owned(),
            range: node.range(),
        });
        diagnostic
    }
}

/// The innermost named node that has an error at `offset` and that the text before has begun, but
/// the root and ERROR nodes.
fn construct(tree: &Tree, offset: usize, is_begun: impl Fn(Node<'_>) -> bool) -> Option<Node<'_>> {
    let (mut cursor, mut found) = (tree.walk(), None);
    while (cursor.goto_first_child_for_byte(offset.saturating_sub(1))).is_some() {
        while !cursor.node().has_error() {
            if cursor.node().start_byte() > offset || !cursor.goto_next_sibling() {
                return found;
            }
        }
        let node = cursor.node();
        if node.start_byte() > offset || node.is_error() || node.is_missing() {
            break;
        }
        found = Some(node)
            .filter(|&it| it.is_named() && is_begun(it))
            .or(found);
    }
    found
}

/// Gives each edit its text.
fn write_out(repair: &mut Repair, text: &[u8], encoding: Encoding) {
    let unit = match encoding {
        Encoding::Utf16Le | Encoding::Utf16Be => 2,
        _ => 1,
    };
    let character_at = |offset: Option<usize>| {
        let bytes = text.get(offset?..).filter(|bytes| !bytes.is_empty())?;
        let code = u32::try_from(encoding.decode(bytes).0).ok();
        // Part of a wide character, which may well be a letter.
        Some(code.and_then(char::from_u32).unwrap_or('x'))
    };
    let (mut last, mut done) = (None, usize::MAX);
    for index in 0..repair.edits.len() {
        let Range {
            start_byte,
            end_byte,
            ..
        } = repair.edits[index].range;
        let touches_next =
            (repair.edits.get(index + 1)).is_some_and(|next| next.range.start_byte == end_byte);
        if start_byte != done {
            last = character_at(start_byte.checked_sub(unit));
        }
        let edit = &mut repair.edits[index];
        let mut write = |next: Option<char>, text: &mut String| {
            text.extend(last.zip(next).filter(|&(a, b)| fuse(a, b)).map(|_| ' '));
            last = next;
        };
        if edit.kind == RepairKind::Insert && !edit.token_text.is_empty() {
            write(edit.token_text.chars().next(), &mut edit.text);
            edit.text.push_str(&edit.token_text);
            last = edit.token_text.chars().next_back();
        }
        let next = character_at(Some(end_byte)).filter(|_| !touches_next);
        if last.zip(next).is_some_and(|(a, b)| fuse(a, b)) {
            edit.text.push(' ');
        }
        done = end_byte;
    }
}

/// Whether two characters side by side might be read as parts of one token.
fn fuse(left: char, right: char) -> bool {
    let is_wordy = |it: char| it.is_alphanumeric() || matches!(it, '_' | '$');
    let is_sign = |it: char| "!#%&*+-./:<=>?@\\^|~".contains(it);
    (is_wordy(left) && is_wordy(right))
        || (is_sign(left) && is_sign(right))
        || (left.is_ascii_digit() && right == '.')
        || (left == '.' && right.is_ascii_digit())
}
