//! Turns the matches of a tags query into tags.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use treewright::{Node, QueryCapture};

use super::config::{Capture, Pattern};
use super::line::LineMeter;
use super::scopes::Scopes;
use super::{Tag, TagsConfiguration};
use crate::document::Document;
use crate::scope::LocalCapture;

pub(super) struct Finder<'a> {
    config: &'a TagsConfiguration,
    document: Document<'a>,
    scopes: Scopes<'a>,
    lines: LineMeter,
    /// By the end and start of a name: the first pattern that claims it, and its tag unless the
    /// pattern says `@ignore`.
    claims: BTreeMap<(usize, usize), (usize, Option<Tag>)>,
    settled: Vec<Tag>,
}

impl<'a> Finder<'a> {
    pub fn new(config: &'a TagsConfiguration, document: Document<'a>) -> Self {
        Self {
            config,
            document,
            scopes: Scopes::new(),
            lines: LineMeter::default(),
            claims: BTreeMap::new(),
            settled: Vec::new(),
        }
    }

    pub fn add_match(&mut self, pattern_index: usize, captures: &[QueryCapture]) {
        let pattern = &self.config.patterns[pattern_index];
        let (mut name, mut subject, mut is_ignored) = (None, None, false);
        for &QueryCapture { node, index } in captures {
            match (self.config.captures[index as usize], pattern.is_in_locals) {
                (Capture::Local(LocalCapture::Scope), true) => {
                    self.scopes
                        .open(node.byte_range(), pattern.local_rules.scope_inherits);
                }
                (Capture::Local(LocalCapture::Definition), true) => {
                    self.scopes
                        .define(self.document.raw(node), &node.byte_range());
                }
                (Capture::Name, false) => name = Some(node),
                (Capture::Ignore, false) => (name, is_ignored) = (Some(node), true),
                (
                    Capture::Subject {
                        kind,
                        is_definition,
                    },
                    false,
                ) => {
                    subject = Some((node, kind, is_definition));
                }
                _ => {}
            }
        }
        let Some(name) = name else { return };
        let name_range = name.byte_range();
        let tag = match subject {
            Some(_) if name.has_error() || self.is_skipped_local(pattern, name) => return,
            Some((node, syntax_type_id, is_definition)) => {
                let span = name.start_position()..name.end_position();
                let line_start = name_range.start - span.start.column;
                let (line_range, utf16_column_range) =
                    self.lines
                        .measure(self.document.bytes, line_start, &name_range);
                Some(Tag {
                    range: node.start_byte().min(name_range.start)
                        ..node.end_byte().max(name_range.end),
                    name_range: name_range.clone(),
                    line_range,
                    span,
                    utf16_column_range,
                    docs: self.docs(pattern, captures),
                    is_definition,
                    syntax_type_id,
                })
            }
            None if is_ignored => None,
            None => return,
        };
        match self.claims.entry((name_range.end, name_range.start)) {
            Entry::Occupied(earlier) if earlier.get().0 <= pattern_index => {}
            entry => drop(entry.insert_entry((pattern_index, tag))),
        }
        self.settle();
    }

    pub fn finish(mut self) -> Vec<Tag> {
        let waiting = self.claims.into_values().filter_map(|(_, tag)| tag);
        self.settled.extend(waiting);
        self.settled
    }

    /// As in Tree-sitter, a claim is final once a name that lies wholly after it has been claimed.
    fn settle(&mut self) {
        let last_start = self
            .claims
            .last_key_value()
            .map_or(0, |(&(_, start), _)| start);
        while let Some(first) = self
            .claims
            .first_entry()
            .filter(|it| it.key().0 < last_start)
        {
            self.settled.extend(first.remove().1);
        }
    }

    fn is_skipped_local(&self, pattern: &Pattern, name: Node) -> bool {
        pattern.local_rules.skips_locals
            && self
                .scopes
                .is_defined(self.document.raw(name), &name.byte_range())
    }

    fn docs(&self, pattern: &Pattern, captures: &[QueryCapture]) -> Option<String> {
        let target = captures
            .iter()
            .rfind(|it| Some(it.index) == pattern.docs_lead_to);
        let mut next_row = target.map(|it| it.node.start_position().row);
        let leads_up = |node: &Node| match &mut next_row {
            Some(row) => {
                node.end_position().row + 1 >= std::mem::replace(row, node.start_position().row)
            }
            None => true,
        };
        let text = |node| {
            // A line comment in a CRLF file often takes the CR with it.
            let text = String::from_utf8_lossy(self.document.raw(node)).replace("\r\n", "\n");
            let text = text.strip_suffix('\r').unwrap_or(&text);
            (pattern.strip.as_ref()).map_or(text.into(), |regex| {
                regex.replace_all(text, "").into_owned()
            })
        };
        let is_doc = |it: &&QueryCapture| self.config.captures[it.index as usize] == Capture::Doc;
        let nodes = captures.iter().rev().filter(is_doc).map(|it| it.node);
        let mut texts: Vec<String> = nodes.take_while(leads_up).map(text).collect();
        texts.reverse();
        (!texts.is_empty()).then(|| texts.join("\n"))
    }
}
