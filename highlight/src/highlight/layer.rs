//! Settles what one tree's captures mean: which highlight each node gets, and what is injected.

use std::collections::BTreeMap;
use std::ops::Range;

use treewright::{
    Node, QueryCapture, QueryCursorOptions, QueryCursorState, StreamingIterator, Tree,
};

use super::config::Pattern;
use super::injection::{Injection, InjectionRule, Parts};
use super::locals::Locals;
use super::{Highlight, HighlightConfiguration};
use crate::Error;
use crate::document::{Document, cursor_over};
use crate::scope::{LocalCapture, LocalRules};

/// The part of the text that is being highlighted.
pub(super) struct Window {
    pub shown: Range<usize>,
    /// What is shown, with its context on both sides.
    searched: Range<usize>,
}

impl Window {
    pub const ALL: Self = Self {
        shown: 0..usize::MAX,
        searched: 0..usize::MAX,
    };

    pub fn new(shown: Range<usize>, context: usize) -> Self {
        let searched = shown.start.saturating_sub(context)..shown.end.saturating_add(context);
        Self { shown, searched }
    }

    fn shows(&self, node: Node) -> bool {
        node.end_byte() > self.shown.start && node.start_byte() < self.shown.end
    }
}

/// Something that begins at an offset of a layer.
pub(super) struct Mark<'a> {
    pub start: usize,
    pub what: What<'a>,
}

pub(super) enum What<'a> {
    Highlight { highlight: Highlight, end: usize },
    Injection(Box<Injection<'a>>),
}

/// What a layer comes to.
#[derive(Default)]
pub(super) struct Findings<'a> {
    /// In the order of the query's captures.
    pub marks: Vec<Mark<'a>>,
    /// The injections that needed a walk of their own, by their start.
    pub gathered: Vec<Mark<'a>>,
    pub did_exceed_match_limit: bool,
}

/// A tree to be read, and its surroundings.
pub(super) struct Layer<'a, 'l> {
    pub document: Document<'a>,
    pub window: &'l Window,
    pub config: &'a HighlightConfiguration,
    pub tree: &'l Tree,
    /// The document's language, unless this layer is the document.
    pub outermost: Option<&'a str>,
    pub find_language: &'l mut dyn FnMut(&str) -> Option<&'a HighlightConfiguration>,
}

/// The captures of one node so far. They come one after another, and the last one wins.
struct Contest<'tree> {
    node: Node<'tree>,
    is_definition: bool,
    /// The highlight of the definition that the node refers to.
    inherited: Option<Highlight>,
    /// A match's id, and the highlight that it would give.
    leader: Option<(u32, Option<Highlight>)>,
}

/// The ids of matches whose remaining captures do not count. Ids are dense.
#[derive(Default)]
struct Retired(Vec<bool>);

impl Retired {
    fn insert(&mut self, id: u32) {
        let index = id as usize;
        self.0.resize(self.0.len().max(index + 1), false);
        self.0[index] = true;
    }

    fn contains(&self, id: u32) -> bool {
        self.0.get(id as usize) == Some(&true)
    }
}

impl<'a> Layer<'a, '_> {
    pub fn read(mut self) -> Result<Findings<'a>, Error> {
        let mut findings = Findings::default();
        if !self.window.shown.is_empty() {
            let ranges = self.tree.included_ranges();
            self.gather(&ranges, &mut findings);
            self.mark(&ranges, &mut findings);
        }
        self.document.check_cancellation()?;
        Ok(findings)
    }

    fn gather(&mut self, ranges: &[treewright::Range], findings: &mut Findings<'a>) {
        let (config, document) = (self.config, self.document);
        let Some(query) = &config.gathered else {
            return;
        };
        // By pattern, and by match unless the pattern is combined.
        let mut injections: BTreeMap<(usize, Option<u32>), Parts> = BTreeMap::new();
        let mut cursor = cursor_over(match config.has_combined {
            true => &self.window.searched,
            false => &self.window.shown,
        });
        let mut watch = |_: &QueryCursorState| document.flow();
        let options = QueryCursorOptions::new().progress_callback(&mut watch);
        let root = self.tree.root_node();
        let matches = cursor.matches_with_options(query, root, document.provider(), options);
        matches.for_each(|found| {
            let index = found.pattern_index;
            let own_match = match &config.patterns[index] {
                Pattern::Injection(rule) if rule.is_combined => None,
                _ => Some(found.id()),
            };
            let parts = injections.entry((index, own_match)).or_default();
            parts.add_match(config, found.captures());
        });
        findings.did_exceed_match_limit |= cursor.did_exceed_match_limit();
        for ((pattern, _), parts) in injections {
            if let Pattern::Injection(rule) = &config.patterns[pattern]
                && let Some(injection) = self.injection(rule, &parts, ranges)
            {
                let start = injection.ranges[0].start_byte;
                let what = What::Injection(Box::new(injection));
                findings.gathered.push(Mark { start, what });
            }
        }
        findings.gathered.sort_by_key(|mark| mark.start);
    }

    fn mark(&mut self, ranges: &[treewright::Range], findings: &mut Findings<'a>) {
        let (config, document, window) = (self.config, self.document, self.window);
        let from = if config.has_locals {
            &window.searched
        } else {
            &window.shown
        };
        let mut cursor = cursor_over(&(from.start..window.shown.end));
        let mut watch = |_: &QueryCursorState| document.flow();
        let options = QueryCursorOptions::new().progress_callback(&mut watch);
        let root = self.tree.root_node();
        let mut stream =
            cursor.captures_with_options(&config.query, root, document.provider(), options);

        let (mut locals, mut retired) = (Locals::default(), Retired::default());
        let mut current: Option<Contest> = None;
        while let Some((found, index)) = stream.next() {
            if retired.contains(found.id()) {
                continue;
            }
            let QueryCapture { node, index } = found.captures()[*index];
            if let Some(finished) = current.take_if(|contest| contest.node != node) {
                findings.marks.extend(finished.settle(&mut locals, window));
            }
            let meaning = &config.captures[index as usize];
            match &config.patterns[found.pattern_index] {
                Pattern::Injection(rule) if rule.is_gathered => {}
                Pattern::Injection(rule) => {
                    let mut parts = Parts::default();
                    parts.add_match(config, found.captures());
                    if !parts.contents.is_empty() {
                        retired.insert(found.id());
                    }
                    findings
                        .marks
                        .extend(self.injection(rule, &parts, ranges).map(|it| Mark {
                            start: node.start_byte(),
                            what: What::Injection(Box::new(it)),
                        }));
                }
                Pattern::Locals(rules) => {
                    let contest = current.get_or_insert_with(|| Contest::open(node, &mut locals));
                    self.track(
                        contest,
                        meaning.local,
                        *rules,
                        found.captures(),
                        &mut locals,
                    );
                }
                Pattern::Highlight(rules) => {
                    let contest = current.get_or_insert_with(|| Contest::open(node, &mut locals));
                    if let Some(loser) = contest.enter(found.id(), meaning.highlight, *rules) {
                        retired.insert(loser);
                    }
                }
            }
        }
        drop(stream);
        findings
            .marks
            .extend(current.and_then(|last| last.settle(&mut locals, window)));
        findings.did_exceed_match_limit |= cursor.did_exceed_match_limit();
    }

    /// Acts on one capture of a locals pattern.
    fn track(
        &self,
        contest: &mut Contest,
        capture: Option<LocalCapture>,
        rules: LocalRules,
        whole_match: &[QueryCapture],
        locals: &mut Locals<'a>,
    ) {
        let node = contest.node;
        match capture {
            Some(LocalCapture::Scope) => {
                locals.open_scope(node.end_byte(), rules.scope_inherits);
                contest.is_definition = false;
            }
            Some(LocalCapture::Definition) => {
                let value = whole_match.iter().rfind(|it| {
                    self.config.captures[it.index as usize].local
                        == Some(LocalCapture::DefinitionValue)
                });
                locals.define(
                    self.document.raw(node),
                    value.map_or(0, |it| it.node.end_byte()),
                );
                (contest.is_definition, contest.inherited) = (true, None);
            }
            Some(LocalCapture::Reference) if !contest.is_definition => {
                contest.inherited = locals.resolve(self.document.raw(node), node.start_byte());
            }
            _ => {}
        }
    }

    fn injection(
        &mut self,
        rule: &InjectionRule,
        parts: &Parts,
        layer_ranges: &[treewright::Range],
    ) -> Option<Injection<'a>> {
        parts
            .contents
            .iter()
            .find(|&&node| self.window.shows(node))?;
        let own = self.config.language_name.as_str();
        let config = match parts.language {
            Some(node) => (self.find_language)(str::from_utf8(&self.document.utf8(node)).ok()?),
            None => {
                let outermost = self.outermost.or((!rule.is_combined).then_some(own));
                (self.find_language)(rule.language(own, outermost)?)
            }
        }?;
        let ranges = rule.ranges(&parts.contents, layer_ranges);
        (!ranges.is_empty()).then_some(Injection { config, ranges })
    }
}

impl<'tree> Contest<'tree> {
    fn open(node: Node<'tree>, locals: &mut Locals) -> Self {
        locals.advance_to(node.start_byte());
        Self {
            node,
            is_definition: false,
            inherited: None,
            leader: None,
        }
    }

    /// Gives the match that has lost by this, and with that loses its later captures too.
    fn enter(&mut self, id: u32, highlight: Option<Highlight>, rules: LocalRules) -> Option<u32> {
        let is_local = self.is_definition || self.inherited.is_some();
        // As in Tree-sitter, `(#is-not? local)` does not hold back a node's first highlight.
        if rules.skips_locals && is_local && self.leader.is_some() {
            return None;
        }
        self.leader.replace((id, highlight)).map(|(loser, _)| loser)
    }

    fn settle<'a>(self, locals: &mut Locals, window: &Window) -> Option<Mark<'a>> {
        let (_, own) = self.leader?;
        if self.is_definition {
            locals.highlight_last(own);
        }
        let highlight = self.inherited.or(own)?;
        window.shows(self.node).then(|| Mark {
            start: self.node.start_byte(),
            what: What::Highlight {
                highlight,
                end: self.node.end_byte(),
            },
        })
    }
}
