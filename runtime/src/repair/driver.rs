//! Decides where each search starts, and which of its results stands.

use super::script::Fix;
use super::search::{self, Doubt, SearchCache, Workspace};
use super::{Case, Draft, ErrorMode, Remedy, RepairState, explain};
use crate::ids::StateId;
use crate::language::END_OF_INPUT;
use crate::lex::{Lexer, ScanState, Token};

/// How many bytes before an error a search starts at first, and at most.
const NEAR: u32 = 320;
const FAR: u32 = 1 << 18;
/// How far back it looks when nothing near helps for long, and no bracket is to blame.
const MIDDLING: u32 = 1 << 12;
/// The steps that a parse may spend on repairs: so many, and so many more for each byte parsed.
const STEPS_AT_FIRST: u64 = 2_000_000;
const STEPS_PER_BYTE: u64 = 32;
/// No search starts with fewer steps than this left.
const FEWEST_STEPS: u64 = 30_000;

/// A place that a search can start from: where the GLR engine last took over.
pub(crate) struct SearchStart {
    /// The states of each derivation of the stack, from the top down.
    pub stacks: Vec<Vec<StateId>>,
    pub position: u32,
    pub scanner: ScanState,
    /// The next token, if it has been lexed.
    pub token: Option<Token>,
    /// Where the outermost unfinished construct starts.
    pub outermost: u32,
    /// Whether that is at the left margin, so that the indentation agrees with the nesting up to there.
    pub is_flush: bool,
}

impl SearchStart {
    pub(super) fn start(&self) -> u32 {
        self.token.map_or(self.position, |token| token.start)
    }
}

struct SearchResult {
    /// Where its search started.
    search_start: u32,
    merit: (bool, i64),
    fix: Option<Fix>,
    diagnostic: Option<Draft>,
}

/// What the searches of one parse have found and spent.
#[derive(Default)]
pub(super) struct Searches {
    /// What a search from nearer found for the error that the parser has rewound for.
    earlier: Option<Box<SearchResult>>,
    diagnostics: Vec<Draft>,
    /// Errors before this offset have had their search.
    frontier: u32,
    steps: u64,
    pub workspace: Workspace,
    /// It outlasts the parse.
    pub cache: SearchCache,
}

impl Searches {
    pub fn clear(&mut self) {
        self.diagnostics.clear();
        (self.earlier, self.frontier, self.steps) = (None, 0, 0);
    }
}

impl RepairState {
    pub fn take_diagnostics(&mut self) -> Vec<Draft> {
        std::mem::take(&mut self.searches.diagnostics)
    }

    /// A number that changes whenever a search is answered from the cache.
    pub fn cache_hits(&self) -> u32 {
        self.searches.cache.hits
    }

    /// Whether an error at `stuck` is one to search for.
    pub fn is_new(&self, stuck: &Token) -> bool {
        self.is_on() && stuck.start >= self.searches.frontier
    }

    /// Decides what to do about a new error at `stuck`, or else about the one that is due.
    pub fn find_repair(
        &mut self,
        search_start: &SearchStart,
        stuck: Option<Token>,
        lexer: &mut Lexer<'_>,
    ) -> Remedy {
        let is_same = |start: u32| stuck.is_none_or(|stuck| stuck.start == start);
        let case = self.case.take().filter(|case| is_same(case.stuck.start));
        let earlier = self.searches.earlier.take().map(|result| *result);
        let (stuck, earlier) = match (case, stuck) {
            (Some(case), _) => (case.stuck, earlier),
            (None, Some(stuck)) => {
                let from = match stuck.symbol {
                    END_OF_INPUT => search_start
                        .outermost
                        .max(stuck.padding_start.saturating_sub(FAR)),
                    _ => u32::MAX,
                };
                let from = from.min(stuck.padding_start.saturating_sub(NEAR));
                if self.plan_rewind(search_start, stuck, from) {
                    return Remedy::Rewind;
                }
                (stuck, None)
            }
            (None, None) => return Remedy::Recover,
        };

        let (result, doubt) = self.search(search_start, &stuck, earlier.as_ref(), lexer);
        let from = match doubt.filter(|_| earlier.is_none()) {
            Some(Doubt::Unbalanced) if !search_start.is_flush => {
                stuck.padding_start.saturating_sub(FAR)
            }
            Some(Doubt::Unclosed | Doubt::Unbalanced) => search_start
                .outermost
                .max(stuck.padding_start.saturating_sub(FAR)),
            Some(Doubt::ShortLived) => stuck
                .padding_start
                .saturating_sub(MIDDLING)
                .max(self.searches.frontier),
            None => u32::MAX,
        };
        let is_worthwhile =
            from.max(self.recovery_end).saturating_add(NEAR / 8) < search_start.start();
        if is_worthwhile && self.plan_rewind(search_start, stuck, from) {
            self.searches.earlier = Some(Box::new(result));
            return Remedy::Rewind;
        }
        let is_better = |earlier: &SearchResult| !result.merit.0 || earlier.merit >= result.merit;
        let result = earlier.filter(is_better).unwrap_or(result);
        self.settle(&stuck, result)
    }

    fn steps_left(&self, stuck: &Token) -> u64 {
        (STEPS_AT_FIRST + STEPS_PER_BYTE * u64::from(stuck.start))
            .saturating_sub(self.searches.steps)
    }

    /// Opens a case for a search from `from`, if that lies before the search's start and is affordable.
    fn plan_rewind(&mut self, search_start: &SearchStart, stuck: Token, from: u32) -> bool {
        let from = from.max(self.recovery_end);
        // What a rewind really takes depends on the blocks at hand, which differ in a reparse. At
        // worst it parses all the text again, so charging by that keeps the whole parse linear.
        let price = 2000 + u64::from(stuck.start) / 4;
        if from >= search_start.start() || self.steps_left(&stuck) < 2 * price + STEPS_AT_FIRST / 4
        {
            return false;
        }
        self.searches.steps += price;
        self.retraced = from;
        self.case = Some(Box::new(Case { stuck, from }));
        true
    }

    fn search(
        &mut self,
        search_start: &SearchStart,
        stuck: &Token,
        earlier: Option<&SearchResult>,
        lexer: &mut Lexer<'_>,
    ) -> (SearchResult, Option<Doubt>) {
        let steps = Some(self.steps_left(stuck)).filter(|&left| left >= FEWEST_STEPS);
        let describes = matches!(self.mode, ErrorMode::Diagnose(_));
        let dependencies = lexer.input.dependencies.count();
        let request = search::Request {
            search_start,
            stuck,
            script: &self.script,
            steps: steps.unwrap_or(0),
            searched_from: earlier.map(|it| it.search_start),
            describes,
        };
        let Searches {
            cache, workspace, ..
        } = &mut self.searches;
        // A search goes back and forth in the text, so it shares no live state of the scanner with the parse.
        lexer.renew_scanner();
        let finding = cache.run(&request, self.is_reparse, workspace, lexer);
        lexer.renew_scanner();
        lexer.input.dependencies.truncate(dependencies);
        self.searches.steps += finding.steps;
        let best = finding.plans.first();
        let result = SearchResult {
            search_start: search_start.position,
            merit: finding.merit,
            fix: best.map(|plan| Fix::new(plan.forced_start, &plan.edits, lexer.input.states)),
            diagnostic: describes.then(|| explain::describe(&finding, lexer)),
        };
        (result, finding.doubt)
    }

    /// Whether there are steps left for anything but to note an error at `stuck`.
    pub fn can_afford(&self, stuck: &Token) -> bool {
        self.steps_left(stuck) >= FEWEST_STEPS || self.mode != ErrorMode::Repair
    }

    fn settle(&mut self, stuck: &Token, result: SearchResult) -> Remedy {
        self.searches.frontier = stuck.start + 1;
        self.searches.diagnostics.extend(result.diagnostic);
        if self.mode == ErrorMode::Diagnose(self.searches.diagnostics.len()) {
            self.mode = ErrorMode::Recover;
        }
        result.fix.map_or(Remedy::Recover, |fix| {
            self.script.add(fix);
            Remedy::Follow
        })
    }
}
