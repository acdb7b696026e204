//! One parse, from start to finish: the state that outlasts a cancelled call, and the hand-overs
//! between the LR loop and the GLR engine.

use std::sync::{Arc, Weak};

use super::context::{Context, HandOver};
use super::forced::ForcedRanges;
use super::glr::{Glr, Outcome};
use super::log::{Log, LogType};
use super::lr::{Exit, LrParser};
use super::old_blocks::OldBlocks;
use super::predict::{Predictor, TokenBuffer};
use super::progress::{Progress, ProgressCallback};
use super::stack::Stack;
use crate::language::Grammar;
use crate::lex::{
    EmptyTokenGuard, Encoding, LexMemory, Lexer, LineIndex, MAX_LENGTH, Scanner, Source, Text,
};
use crate::position::Span;
use crate::repair::{ErrorMode, RepairState};
use crate::tree::Tree;

/// A parser keeps working memory of about this size for the next parse, and no more.
const KEPT_BYTES: usize = 16 << 20;

enum Phase {
    Lr(HandOver),
    Glr,
}

/// What a parse is of.
struct Job {
    scanner: Option<Scanner>,
    grammar: Arc<Grammar>,
    ranges: Arc<[Span]>,
    /// The ranges, without those that start past the longest text.
    readable: Arc<[Span]>,
    old_tree: Option<Tree>,
    phase: Phase,
}

/// A parser's working memory, which one parse hands on to the next.
#[derive(Default)]
pub(super) struct Session {
    /// The parse that was cancelled, if the last one was.
    job: Option<Job>,
    /// The grammar of the last parse.
    tables: Weak<Grammar>,
    stack: Stack,
    predictor: Predictor,
    buffered: TokenBuffer,
    glr: Glr,
    line_index: LineIndex,
    lexing: LexMemory,
    guard: EmptyTokenGuard,
    old_blocks: OldBlocks,
    forced_ranges: ForcedRanges,
    repair: RepairState,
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
            self.line_index.bytes(),
            self.lexing.bytes(),
            self.repair.bytes(),
        ];
        if bytes.iter().sum::<usize>() > KEPT_BYTES {
            (self.stack, self.glr, self.line_index, self.lexing) = Default::default();
            self.repair.free_memory();
        }
        self.stack.clear(false);
        self.old_blocks.reset(None, &[], &[]);
    }

    fn drop_job(&mut self) {
        if let Some(mut job) = self.job.take() {
            let _lock = job.grammar.lock_scanner();
            job.scanner = None;
        }
    }

    /// Forgets what was learnt with another grammar. Even one of an equal language has other provenance
    /// ids.
    fn turn_to(&mut self, grammar: &Arc<Grammar>) {
        if self.tables.as_ptr() != Arc::as_ptr(grammar) {
            self.tables = Arc::downgrade(grammar);
            self.lexing.forget_language();
            self.predictor.forget();
            self.repair.forget_language();
        }
    }

    pub fn begin(
        &mut self,
        grammar: &Arc<Grammar>,
        ranges: &Arc<[Span]>,
        old_tree: Option<&Tree>,
        mode: ErrorMode,
    ) {
        self.turn_to(grammar);
        let mut job = Job {
            scanner: Scanner::new(grammar),
            grammar: grammar.clone(),
            ranges: ranges.clone(),
            readable: readable_ranges(ranges),
            old_tree: old_tree.cloned(),
            phase: Phase::Glr,
        };
        self.forced_ranges.clear();
        self.lexing.forget_text();
        self.repair.begin(mode, old_tree);
        self.restart(&mut job);
        self.job = Some(job);
    }

    /// What the last parse had to say of its errors.
    #[cfg(feature = "repair")]
    pub fn take_diagnostics(&mut self) -> Vec<crate::repair::Draft> {
        self.repair.take_diagnostics()
    }

    fn restart(&mut self, job: &mut Job) {
        self.old_blocks.reset(
            job.old_tree.as_ref(),
            &job.ranges,
            self.forced_ranges.as_slice(),
        );
        self.rewind(job, job.old_tree.is_some());
    }

    fn rewind(&mut self, job: &mut Job, will_skip: bool) {
        self.stack.clear(job.old_tree.is_some());
        self.line_index.clear(will_skip);
        self.lexing.forget_tokens();
        self.guard = EmptyTokenGuard::default();
        self.buffered.clear();
        job.phase = Phase::Lr(HandOver::default());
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
                Outcome::NeedsShape(forced_range) => {
                    log.say(LogType::Parse, || {
                        format!("restart, to compare derivations of bytes {forced_range:?}")
                    });
                    self.forced_ranges.add(forced_range);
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
                    let (grammar, ranges) = (job.grammar.clone(), job.ranges.clone());
                    return Some(Tree::new(root?, grammar, ranges, self.repair.is_on()));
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
        let mut text = text;
        let source = Source::new(
            text.reborrow(),
            encoding,
            &job.readable,
            &mut self.line_index,
        );
        let mut lexer = Lexer::new(source, &job.grammar, job.scanner.as_mut(), &mut self.lexing)?;
        if log.is_on() {
            lexer.input.reader.keep_messages();
        }
        let start = match job.phase {
            Phase::Lr(HandOver::Token(token)) => token.end,
            Phase::Lr(HandOver::Lex(position, _)) => position,
            Phase::Glr => 0,
        };
        let context = &mut Context {
            stack: &mut self.stack,
            lexer,
            buffered: &mut self.buffered,
            guard: &mut self.guard,
            forced_ranges: &self.forced_ranges,
            repair: &mut self.repair,
            log,
            progress: Progress::new(progress.map(|it| it as ProgressCallback<'_>), start),
        };
        let mut lr = LrParser::new(&mut self.predictor, &mut self.old_blocks);
        loop {
            let fork = match job.phase {
                Phase::Glr => None,
                Phase::Lr(from) => match lr.parse(context, from) {
                    Exit::Fork(from) => Some(from),
                    Exit::Cancelled(token) => {
                        job.phase = Phase::Lr(HandOver::Token(token));
                        return Some(Outcome::Cancelled);
                    }
                },
            };
            job.phase = Phase::Glr;
            context.stack.check_invariants();
            match self.glr.parse(context, fork) {
                Outcome::Resolved(from) => job.phase = Phase::Lr(from),
                outcome => return Some(outcome),
            }
            context.stack.check_invariants();
        }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.drop_job();
    }
}

pub(super) fn readable_ranges(ranges: &Arc<[Span]>) -> Arc<[Span]> {
    match ranges.partition_point(|range| range.start.byte < MAX_LENGTH) {
        count if count == ranges.len() => ranges.clone(),
        0 => Arc::new([Span {
            end: Span::EVERYTHING.start,
            ..Span::EVERYTHING
        }]),
        count => ranges[..count].into(),
    }
}
