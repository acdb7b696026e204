//! One parse, from start to finish: the state that outlasts a cancelled call, and the hand-overs
//! between the deterministic loop and the general engine.

use std::ops::{ControlFlow, Range};
use std::sync::{Arc, Weak};

use super::deterministic::{Exit, SCAN_STATE_ALLOWANCE};
use super::glr::{Glr, Outcome};
use super::log::{Log, LogType};
use super::options::{ParseState, ProgressCallback};
use super::reuse::OldBlocks;
use super::scout::Scout;
use super::stack::Stack;
use crate::language::{Grammar, Language};
use crate::lex::{
    Encoding, LexMemory, Lexer, MAX_LENGTH, ScanState, Scanner, Source, StallGuard, Survey, Text,
    Token,
};
use crate::position::Span;
use crate::repair::{Diagnostic, Mender, Mode};
use crate::tree::Tree;

/// A parser keeps working memory of about this size for the next parse, and no more.
const KEPT_BYTES: usize = 16 << 20;

/// A call parses this many bytes before it can be cancelled, so that a caller who is always out of
/// time still gets on, and has a tree at once for a tiny text.
const LEAST_PROGRESS: u32 = 64;

/// Where an engine takes over, with the stack as it is.
#[derive(Clone, Copy)]
pub(super) enum Resume {
    /// By lexing at this offset, from this state of the scanner.
    Lex(u32, ScanState),
    Token(Token),
}

impl Resume {
    /// The offset and the scanner's state before the next token, and that token if it has been lexed.
    pub fn parts(self) -> (u32, ScanState, Option<Token>) {
        match self {
            Self::Lex(position, scanner) => (position, scanner, None),
            Self::Token(token) => (token.lead, token.before, Some(token)),
        }
    }
}

impl Default for Resume {
    fn default() -> Self {
        Self::Lex(0, ScanState::default())
    }
}

enum Phase {
    Deterministic(Resume),
    General,
}

/// Stretches of text that only the general engine may parse.
///
/// The flat stack forgets hidden nodes. Very rarely, two ambiguous readings tie on everything but
/// the shape of such a node, or a reading has a zero-width one twice. The parse then starts again,
/// with a zone around that node.
#[derive(Default)]
pub(super) struct Zones(Vec<Range<u32>>);

impl Zones {
    /// With more, the whole text becomes one, so that starting again cannot take quadratic time.
    const MOST: usize = 4;

    /// The start of the first zone that does not end before `position`.
    pub fn next_start(&self, position: u32) -> u32 {
        let ahead = self.0.iter().filter(|zone| zone.end >= position);
        ahead.map(|zone| zone.start).min().unwrap_or(u32::MAX)
    }

    fn add(&mut self, zone: Range<u32>) {
        self.0.push(if self.0.len() < Self::MOST {
            zone
        } else {
            0..u32::MAX
        });
    }
}

/// What a parse is of.
struct Job {
    /// Declared before the language, which may own its code, so that it is dropped first.
    scanner: Option<Scanner>,
    language: Language,
    ranges: Arc<[Span]>,
    /// The same, with none starting past the longest text.
    readable: Arc<[Span]>,
    old_tree: Option<Tree>,
    phase: Phase,
}

/// A parser's working memory, which one parse hands on to the next.
#[derive(Default)]
pub(super) struct Session {
    /// The parse that was cancelled, if the last one was.
    job: Option<Job>,
    /// Those of the last parse.
    tables: Weak<Grammar>,
    stack: Stack,
    scout: Scout,
    glr: Glr,
    survey: Survey,
    lexing: LexMemory,
    guard: StallGuard,
    old_blocks: OldBlocks,
    zones: Zones,
    mender: Mender,
}

/// What the engines work with during one call.
pub(super) struct Run<'r, 'a> {
    pub stack: &'r mut Stack,
    pub lexer: &'r mut Lexer<'a>,
    pub scout: &'r mut Scout,
    pub guard: &'r mut StallGuard,
    pub old_blocks: &'r mut OldBlocks,
    pub zones: &'r Zones,
    pub mender: &'r mut Mender,
    pub log: &'r mut Log,
    pub progress: Option<ProgressCallback<'r>>,
    pub next_progress: u32,
    pub scan_state_limit: usize,
}

impl Run<'_, '_> {
    pub fn is_cancelled(&mut self, position: u32, has_error: bool) -> bool {
        let state = ParseState {
            position,
            has_error,
        };
        self.progress
            .as_mut()
            .is_some_and(|callback| callback(&state) == ControlFlow::Break(()))
    }
}

impl Session {
    pub fn is_suspended(&self) -> bool {
        self.job.is_some()
    }

    /// Abandons any parse, and lets go of the trees that it refers to.
    pub fn abandon(&mut self) {
        self.drop_job();
        let bytes = [
            self.stack.bytes(),
            self.glr.bytes(),
            self.survey.bytes(),
            self.lexing.bytes(),
            self.mender.workspace.bytes(),
        ];
        if bytes.iter().sum::<usize>() > KEPT_BYTES {
            (self.stack, self.glr, self.survey, self.lexing) = Default::default();
            self.mender.workspace = Default::default();
        }
        self.stack.clear();
        self.old_blocks.reset(None, &[], &[]);
    }

    fn drop_job(&mut self) {
        if let Some(mut job) = self.job.take() {
            let _turn = job.language.take_turn();
            job.scanner = None;
        }
    }

    /// Forgets what was learnt with other tables. Even an equal language numbers its origins otherwise.
    fn turn_to(&mut self, language: &Language) {
        if self.tables.as_ptr() != Arc::as_ptr(&language.0) {
            self.tables = Arc::downgrade(&language.0);
            self.lexing.keywords.clear();
            self.scout.forget();
        }
    }

    pub fn begin(
        &mut self,
        language: &Language,
        ranges: &Arc<[Span]>,
        old_tree: Option<&Tree>,
        mode: Mode,
    ) {
        self.turn_to(language);
        // SAFETY: the job holds the language, which keeps the scanner's code loaded.
        let scanner = language
            .0
            .scanner
            .map(|functions| unsafe { Scanner::new(functions) });
        let mut job = Job {
            scanner,
            language: language.clone(),
            ranges: ranges.clone(),
            readable: readable_ranges(ranges),
            old_tree: old_tree.cloned(),
            phase: Phase::General,
        };
        self.zones.0.clear();
        self.lexing.dead_ends.clear();
        self.mender
            .begin(mode, old_tree.is_some_and(|tree| tree.0.is_repaired));
        self.restart(&mut job);
        self.job = Some(job);
    }

    /// What the last parse had to say of its errors.
    pub fn take_diagnostics(&mut self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.mender.diagnostics)
    }

    fn restart(&mut self, job: &mut Job) {
        self.old_blocks
            .reset(job.old_tree.as_ref(), &job.ranges, &self.zones.0);
        self.rewind(job, job.old_tree.is_some());
    }

    fn rewind(&mut self, job: &mut Job, will_skip: bool) {
        self.stack.clear();
        self.stack.is_reparse = job.old_tree.is_some();
        self.stack.choose_block_weight();
        self.survey.clear(will_skip);
        self.lexing.states.clear();
        self.lexing.notes.truncate(0);
        self.guard = StallGuard::default();
        self.scout.buffered.clear();
        job.phase = Phase::Deterministic(Resume::default());
    }

    /// Goes on with the parse that was begun, until it is done or cancelled.
    pub fn proceed(
        &mut self,
        mut text: Text<'_>,
        encoding: Encoding<'_>,
        log: &mut Log,
        mut progress: Option<ProgressCallback<'_>>,
    ) -> Option<Tree> {
        // Taken out, so that a panic in a callback abandons the parse.
        let mut job = self.job.take()?;
        loop {
            let progress = progress
                .as_mut()
                .map(|callback| &mut **callback as ProgressCallback<'_>);
            match self.run(&mut job, text.reborrow(), encoding, log, progress)? {
                Outcome::NeedsShape(zone) => {
                    log.say(LogType::Parse, || {
                        format!("restart, to compare readings of bytes {zone:?}")
                    });
                    self.zones.add(zone);
                    job.scanner.iter_mut().for_each(Scanner::renew);
                    self.restart(&mut job);
                }
                Outcome::Rewind => {
                    self.old_blocks.offer_own(&self.stack);
                    job.scanner.iter_mut().for_each(Scanner::renew);
                    self.rewind(&mut job, true);
                }
                Outcome::Finished(root) => {
                    self.abandon();
                    let (language, ranges) = (job.language.clone(), job.ranges.clone());
                    return Some(Tree::new(root?, language, ranges, self.mender.is_on()));
                }
                Outcome::Cancelled | Outcome::Resolved(_) => {
                    self.job = Some(job);
                    return None;
                }
            }
        }
    }

    fn run(
        &mut self,
        job: &mut Job,
        text: Text<'_>,
        encoding: Encoding<'_>,
        log: &mut Log,
        progress: Option<ProgressCallback<'_>>,
    ) -> Option<Outcome> {
        let grammar = &*job.language.0;
        let mut text = text;
        let source = Source::new(text.reborrow(), encoding, &job.readable, &mut self.survey);

        let mut run = Run {
            stack: &mut self.stack,
            lexer: &mut Lexer::new(source, grammar, job.scanner.as_mut(), &mut self.lexing)?,
            scout: &mut self.scout,
            guard: &mut self.guard,
            old_blocks: &mut self.old_blocks,
            zones: &self.zones,
            mender: &mut self.mender,
            log,
            progress: progress.map(|callback| callback as ProgressCallback<'_>),
            next_progress: 0,
            scan_state_limit: SCAN_STATE_ALLOWANCE,
        };
        if run.log.0.is_some() {
            run.lexer.reader.keep_messages();
        }
        if let Phase::Deterministic(from) = job.phase {
            let (position, _, token) = from.parts();
            run.next_progress = token.map_or(position, |token| token.end) + LEAST_PROGRESS;
        }
        loop {
            if let Phase::Deterministic(from) = job.phase {
                let exit = match run.log.0 {
                    None => run.run_deterministic::<false>(from),
                    Some(_) => run.run_deterministic::<true>(from),
                };
                match exit {
                    Exit::Fork(from) => self.glr.begin(&mut run, from),
                    Exit::Cancelled(token) => {
                        job.phase = Phase::Deterministic(Resume::Token(token));
                        return Some(Outcome::Cancelled);
                    }
                }
                job.phase = Phase::General;
            }
            match self.glr.proceed(&mut run) {
                Outcome::Resolved(from) => job.phase = Phase::Deterministic(from),
                outcome => return Some(outcome),
            }
        }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.drop_job();
    }
}

fn readable_ranges(ranges: &Arc<[Span]>) -> Arc<[Span]> {
    match ranges.partition_point(|range| range.start.byte < MAX_LENGTH) {
        count if count == ranges.len() => ranges.clone(),
        0 => Arc::new([Span {
            end: Span::EVERYTHING.start,
            ..Span::EVERYTHING
        }]),
        count => ranges[..count].into(),
    }
}
