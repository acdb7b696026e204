//! Merges the layers' marks into one stream of events.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;
use std::vec;

use treewright::Tree;

use super::injection::Injection;
use super::layer::{Layer, Mark, What, Window};
use super::{Exceeded, HighlightConfiguration, HighlightEvent, Highlighter};
use crate::Error;
use crate::document::Document;

/// How many injections can be inside one another. All injections together may also hold at most
/// twice this many times the bytes of the text, which stops a query that injects the same text over
/// and over. Text past either limit keeps the highlights of the layers that it is in.
pub const MAX_INJECTION_DEPTH: usize = 16;

pub(super) struct Weave<'a, F> {
    highlighter: &'a mut Highlighter,
    document: Document<'a>,
    window: Window,
    outermost: &'a str,
    /// The document's own layer, until the first event is asked for.
    unread: Option<(&'a HighlightConfiguration, Tree)>,
    find_language: F,
    /// How many more bytes may be injected.
    allowance: usize,
    /// By the order of their making. One that is spent holds no memory.
    strands: Vec<Strand<'a>>,
    turns: BinaryHeap<Reverse<Turn>>,
    /// The bytes that no `Source` event has covered yet.
    uncovered: Range<usize>,
    /// The bytes and depth of the highlight that was started last.
    last_started: (Range<usize>, usize),
}

/// What is left of one of a layer's lists of marks.
#[derive(Default)]
struct Strand<'a> {
    marks: vec::IntoIter<Mark<'a>>,
    open_ends: Vec<usize>,
}

/// A strand's next step. The order of the fields is the order in which steps are taken.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Turn {
    offset: usize,
    is_start: bool,
    depth: Reverse<usize>,
    strand: usize,
}

impl<'a, F: FnMut(&str) -> Option<&'a HighlightConfiguration>> Weave<'a, F> {
    pub fn new(
        highlighter: &'a mut Highlighter,
        document: Document<'a>,
        window: Window,
        config: &'a HighlightConfiguration,
        tree: Tree,
        find_language: F,
    ) -> Self {
        highlighter.exceeded = Exceeded::default();
        Self {
            highlighter,
            document,
            outermost: &config.language_name,
            unread: Some((config, tree)),
            find_language,
            allowance: document.bytes.len().saturating_mul(2 * MAX_INJECTION_DEPTH),
            strands: Vec::new(),
            turns: BinaryHeap::new(),
            uncovered: window.shown.start..window.shown.end.min(document.bytes.len()),
            last_started: (0..0, 0),
            window,
        }
    }

    fn add_layer(
        &mut self,
        config: &'a HighlightConfiguration,
        tree: &Tree,
        depth: usize,
    ) -> Result<(), Error> {
        let layer = Layer {
            document: self.document,
            window: &self.window,
            config,
            tree,
            outermost: (depth > 0).then_some(self.outermost),
            find_language: &mut self.find_language,
        };
        let findings = layer.read()?;
        self.highlighter.exceeded.match_limit |= findings.did_exceed_match_limit;
        // At one offset the earlier strand goes first, so an injection is made before its host's
        // highlights there.
        for marks in [findings.gathered, findings.marks] {
            if !marks.is_empty() {
                self.strands.push(Strand {
                    marks: marks.into_iter(),
                    open_ends: Vec::new(),
                });
                self.schedule(self.strands.len() - 1, depth);
            }
        }
        Ok(())
    }

    fn inject(
        &mut self,
        Injection { config, ranges }: &Injection<'a>,
        depth: usize,
    ) -> Result<(), Error> {
        let size: usize = ranges.iter().map(|it| it.end_byte - it.start_byte).sum();
        if depth > MAX_INJECTION_DEPTH || size > self.allowance {
            self.highlighter.exceeded.injection_limit = true;
            return Ok(());
        }
        self.allowance -= size;
        let tree = (self.document).parse(&mut self.highlighter.parser, &config.language, ranges)?;
        self.add_layer(config, &tree, depth)
    }

    fn schedule(&mut self, index: usize, depth: usize) {
        let strand = &mut self.strands[index];
        let end = strand.open_ends.last().map(|&end| (end, false));
        let start = strand
            .marks
            .as_slice()
            .first()
            .map(|mark| (mark.start, true));
        match end.into_iter().chain(start).min() {
            Some((offset, is_start)) => {
                self.turns.push(Reverse(Turn {
                    offset,
                    is_start,
                    depth: Reverse(depth),
                    strand: index,
                }));
            }
            None => *strand = Strand::default(),
        }
    }

    /// Whether a turn gives an event. A range that an injected layer has just highlighted is not
    /// highlighted again by the layers around it.
    fn is_heard(&self, turn: Turn) -> bool {
        match self.strands[turn.strand].marks.as_slice().first() {
            Some(Mark { start, what }) if turn.is_start => {
                let (last, last_depth) = &self.last_started;
                matches!(what, What::Highlight { end, .. } if *last != (*start..*end) || *last_depth <= turn.depth.0)
            }
            _ => true,
        }
    }

    fn take(&mut self, turn: Turn, is_heard: bool) -> Result<Option<HighlightEvent>, Error> {
        let Reverse(depth) = turn.depth;
        let strand = &mut self.strands[turn.strand];
        let mark = if turn.is_start {
            strand.marks.next()
        } else {
            None
        };
        let event = match mark.map(|mark| mark.what) {
            None => strand.open_ends.pop().map(|_| HighlightEvent::HighlightEnd),
            Some(What::Highlight { highlight, end }) => is_heard.then(|| {
                strand.open_ends.push(end);
                self.last_started = (turn.offset..end, depth);
                HighlightEvent::HighlightStart(highlight)
            }),
            Some(What::Injection(injection)) => {
                self.inject(&injection, depth + 1)?;
                None
            }
        };
        self.schedule(turn.strand, depth);
        Ok(event)
    }

    fn cover_up_to(&mut self, offset: usize) -> Option<HighlightEvent> {
        let (start, end) = (self.uncovered.start, offset.min(self.uncovered.end));
        (start < end).then(|| {
            self.uncovered.start = end;
            HighlightEvent::Source { start, end }
        })
    }

    fn next_event(&mut self) -> Result<Option<HighlightEvent>, Error> {
        if let Some((config, tree)) = self.unread.take() {
            self.add_layer(config, &tree, 0)?;
        }
        while let Some(&Reverse(turn)) = self.turns.peek() {
            self.document.check_cancellation()?;
            let is_heard = self.is_heard(turn);
            if is_heard && let Some(source) = self.cover_up_to(turn.offset) {
                return Ok(Some(source));
            }
            self.turns.pop();
            if let Some(event) = self.take(turn, is_heard)? {
                return Ok(Some(event));
            }
        }
        Ok(self.cover_up_to(usize::MAX))
    }
}

impl<'a, F: FnMut(&str) -> Option<&'a HighlightConfiguration>> Iterator for Weave<'a, F> {
    type Item = Result<HighlightEvent, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let next = self.next_event();
        if next.is_err() {
            self.turns.clear();
            self.uncovered = 0..0;
        }
        next.transpose()
    }
}
