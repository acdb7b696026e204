//! Repairs syntax errors, and explains them.
//!
//! A repair is a few tokens inserted or deleted, after which the parser goes on as if the text were
//! valid. The parser stays in charge, so that no error is ever imagined. When all its versions are
//! stuck:
//!
//! 1. It *rewinds*: it starts again, jumps over the blocks that it has already built, and stops a
//!    little before the error, since the fault often lies before the token that reveals it.
//! 2. From there, `search` tries edits on a parser of states alone. If the best of them concerns
//!    a bracket, the parser rewinds further, to let the indentation say where that belongs.
//! 3. The winner goes into the `script`, which the general engine follows. Without one, ordinary
//!    recovery takes over.
//!
//! Each of these depends only on the text and on the stack, and is bounded by a count of steps. A
//! reparse takes over no block that has an error or touches a repair. So it meets the same errors
//! with the same stacks and steps as a fresh parse, and gives the same tree.

mod diagnostic;
mod explain;
mod lexicon;
mod message;
mod script;
mod search;
mod spelling;

use treewright_tables::StateId;

pub use self::diagnostic::{Construct, Diagnostic, Repair, RepairEdit, RepairKind, Terminal};
pub(crate) use self::explain::complete;
pub(crate) use self::lexicon::Lexicon;
use self::script::Fix;
pub(crate) use self::script::{EditKind, Script};
use self::search::{Doubt, Workspace};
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

/// A place that a search can start from: where the general engine last took over.
pub(crate) struct Origin {
    /// The states of each reading of the stack, from the top down.
    pub stacks: Vec<Vec<StateId>>,
    pub position: u32,
    pub scanner: ScanState,
    /// The next token, if it has been lexed.
    pub token: Option<Token>,
    /// Where the outermost unfinished construct starts.
    pub outermost: u32,
}

impl Origin {
    fn start(&self) -> u32 {
        self.token.map_or(self.position, |token| token.start)
    }
}

/// What the parser must do about an error.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Remedy {
    /// Start again, and come back at [`Mender::next_stop`].
    Rewind,
    /// Go on from the origin, following the script.
    Follow,
    /// Recover in the ordinary way.
    Recover,
}

/// What a parse does about errors.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Mode {
    #[default]
    Recover,
    Repair,
    /// Repair and describe so many of them, and recover from the rest.
    Diagnose(usize),
}

/// An error that the parser has rewound for.
struct Case {
    /// Its scanner states are those of before the rewind, and must not be used.
    stuck: Token,
    /// The search starts at the first token from here on.
    from: u32,
    /// What a search from nearer found.
    earlier: Option<Verdict>,
}

struct Verdict {
    /// Where its search started.
    origin: u32,
    merit: (bool, i64),
    fix: Option<Fix>,
    diagnostic: Option<Diagnostic>,
}

/// All that one parse knows of its errors.
#[derive(Default)]
pub(crate) struct Mender {
    mode: Mode,
    pub script: Script,
    pub diagnostics: Vec<Diagnostic>,
    /// Boxed, or the compiler tests its fields before its presence, which valgrind reports to C callers.
    case: Option<Box<Case>>,
    /// Errors before this offset have had their search.
    frontier: u32,
    /// Where ordinary recovery last ended. No search can follow the parser through that.
    barrier: u32,
    /// Before this offset, the parser only repeats what it did before it rewound.
    retraced: u32,
    is_old_tree_repaired: bool,
    steps: u64,
    pub workspace: Workspace,
}

impl Mender {
    /// Gets ready for a new parse.
    pub fn begin(&mut self, mode: Mode, is_old_tree_repaired: bool) {
        self.script.clear();
        self.diagnostics.clear();
        (self.mode, self.is_old_tree_repaired, self.case) = (mode, is_old_tree_repaired, None);
        (self.frontier, self.barrier, self.retraced, self.steps) = (0, 0, 0, 0);
    }

    #[inline]
    pub fn is_on(&self) -> bool {
        self.mode != Mode::Recover
    }

    /// The first offset, from `position` on, at which the general engine must take over.
    #[inline]
    pub fn next_stop(&self, position: u32) -> u32 {
        let case = self.case.as_ref().filter(|case| position <= case.stuck.end);
        let search = case.map_or(u32::MAX, |case| case.from);
        search.min(self.script.next_zone(position))
    }

    /// Whether the parser may take over a block that depends on the text from `start` to `reach`.
    /// It `is_own` if this very parse built it.
    #[inline]
    pub fn admits(&self, start: u32, reach: u32, has_error: bool, is_own: bool) -> bool {
        let recovers_alike = !(self.is_on() || self.is_old_tree_repaired || is_own);
        (is_own && reach < self.retraced)
            || (reach < self.next_stop(start) && (!has_error || recovers_alike))
    }

    pub fn note_recovery(&mut self, end: u32) {
        self.barrier = self.barrier.max(end);
    }

    /// Whether an error at `stuck` is one to search for.
    pub fn is_new(&self, stuck: &Token) -> bool {
        self.is_on() && stuck.start >= self.frontier
    }

    /// Whether the parser, with its next token at `start`, has rewound to where a search is due.
    #[inline]
    pub fn is_due(&self, start: u32) -> bool {
        (self.case.as_ref()).is_some_and(|case| (case.from..=case.stuck.end).contains(&start))
    }

    /// Decides what to do about a new error at `stuck`, or else about the one that is due.
    pub fn mend(&mut self, origin: &Origin, stuck: Option<Token>, lexer: &mut Lexer<'_>) -> Remedy {
        let is_same = |start: u32| stuck.is_none_or(|stuck| stuck.start == start);
        let case = self.case.take().filter(|case| is_same(case.stuck.start));
        let (stuck, earlier) = match (case, stuck) {
            (Some(case), _) => (case.stuck, case.earlier),
            (None, Some(stuck)) => {
                let from = match stuck.symbol {
                    END_OF_INPUT => origin.outermost.max(stuck.lead.saturating_sub(FAR)),
                    _ => u32::MAX,
                };
                let from = from.min(stuck.lead.saturating_sub(NEAR));
                if self.plan_rewind(origin, stuck, from) {
                    return Remedy::Rewind;
                }
                (stuck, None)
            }
            (None, None) => return Remedy::Recover,
        };

        let (verdict, doubt) = self.search(origin, &stuck, earlier.as_ref(), lexer);
        let from = match doubt.filter(|_| earlier.is_none()) {
            Some(Doubt::Unclosed) => origin.outermost.max(stuck.lead.saturating_sub(FAR)),
            Some(Doubt::Unbalanced) => stuck.lead.saturating_sub(FAR),
            Some(Doubt::ShortLived) => stuck.lead.saturating_sub(MIDDLING).max(self.frontier),
            None => u32::MAX,
        };
        let is_worthwhile = from.max(self.barrier).saturating_add(NEAR / 8) < origin.start();
        if is_worthwhile
            && self.plan_rewind(origin, stuck, from)
            && let Some(case) = &mut self.case
        {
            case.earlier = Some(verdict);
            return Remedy::Rewind;
        }
        let is_better = |earlier: &Verdict| !verdict.merit.0 || earlier.merit >= verdict.merit;
        let verdict = earlier.filter(is_better).unwrap_or(verdict);
        self.settle(&stuck, verdict)
    }

    fn steps_left(&self, stuck: &Token) -> u64 {
        (STEPS_AT_FIRST + STEPS_PER_BYTE * u64::from(stuck.start)).saturating_sub(self.steps)
    }

    /// Opens a case for a search from `from`, if that lies before the origin and is affordable.
    fn plan_rewind(&mut self, origin: &Origin, stuck: Token, from: u32) -> bool {
        let from = from.max(self.barrier);
        // What a rewind really takes depends on the blocks at hand, which differ in a reparse. At
        // worst it parses all the text again, so charging by that keeps the whole parse linear.
        let price = 2000 + u64::from(stuck.start) / 4;
        if from >= origin.start() || self.steps_left(&stuck) < 2 * price + STEPS_AT_FIRST / 4 {
            return false;
        }
        self.steps += price;
        self.retraced = from;
        self.case = Some(Box::new(Case {
            stuck,
            from,
            earlier: None,
        }));
        true
    }

    fn search(
        &mut self,
        origin: &Origin,
        stuck: &Token,
        earlier: Option<&Verdict>,
        lexer: &mut Lexer<'_>,
    ) -> (Verdict, Option<Doubt>) {
        let steps = Some(self.steps_left(stuck)).filter(|&left| left >= FEWEST_STEPS);
        let describes = matches!(self.mode, Mode::Diagnose(_));
        let notes = lexer.notes.count();
        let job = search::Job {
            origin,
            stuck,
            script: &self.script,
            steps: steps.unwrap_or(0),
            searched_from: earlier.map(|it| it.origin),
            describes,
        };
        let finding = search::run(&job, &mut self.workspace, lexer);
        lexer.notes.truncate(notes);
        self.steps += finding.steps;
        let best = finding.plans.first();
        let verdict = Verdict {
            origin: origin.position,
            merit: finding.merit,
            fix: best.map(|plan| Fix::new(plan.zone_start, &plan.edits, lexer.states)),
            diagnostic: describes.then(|| explain::describe(&finding, lexer)),
        };
        (verdict, finding.doubt)
    }

    /// Whether there are steps left for anything but to note an error at `stuck`.
    pub fn can_afford(&self, stuck: &Token) -> bool {
        self.steps_left(stuck) >= FEWEST_STEPS || self.mode != Mode::Repair
    }

    fn settle(&mut self, stuck: &Token, verdict: Verdict) -> Remedy {
        self.frontier = stuck.start + 1;
        self.diagnostics.extend(verdict.diagnostic);
        if self.mode == Mode::Diagnose(self.diagnostics.len()) {
            self.mode = Mode::Recover;
        }
        verdict.fix.map_or(Remedy::Recover, |fix| {
            self.script.add(fix);
            Remedy::Follow
        })
    }
}
