//! Looks for the repairs of one error.
//!
//! The text is first run from the origin to the error, to have a `history` of places to edit.
//! Candidates then come in stages, from the likeliest, and each stage is `race`d against the winners
//! so far. Most errors need only the first.
//!
//! Diekmann and Tratt's CPCT+ ("Don't Panic! Better, Fewer, Syntax Errors for LR Parsers") is the
//! model for ranking repairs by how far parsing gets after them. Unlike it, this search also edits
//! before the error, lexes afresh after each edit, and follows forks. It does not try all sequences
//! of edits, and so needs no clock to stop it.

mod candidates;
mod completion;
mod expectation;
mod history;
mod layout;
mod places;
mod race;
mod runner;
mod stacks;

use self::candidates::{Candidates, Drafts};
pub(super) use self::expectation::Expectation;
use self::history::Checkpoint;
use self::race::{Race, Standings};
use self::runner::Runner;
use self::stacks::Stacks;
use super::Origin;
use super::lexicon::{self, Role};
use super::script::{Edit, EditKind, Script};
use crate::language::END_OF_INPUT;
use crate::lex::{Lexer, Stalls, Token};

/// The steps that each stage may take: so many, and so many more for each token of the history.
const STEPS_PER_STAGE: u64 = 120_000;
const STEPS_PER_TOKEN: u64 = 48;
/// What the history may always take, so that an error can be described even if not repaired.
const STEPS_TO_DESCRIBE: u64 = 20_000;
/// A lasting repair that costs no more than this ends the search.
const CONVINCING: u32 = 14;
/// How many winners go on to the next stage, and are reported.
const MOST_PLANS: usize = 8;

pub(super) struct Job<'j> {
    pub origin: &'j Origin,
    pub stuck: &'j Token,
    pub script: &'j Script,
    pub steps: u64,
    /// Whether to work out what was expected.
    pub describes: bool,
}

pub(super) struct Plan {
    /// The start of the token before the edits.
    pub zone_start: u32,
    pub edits: Vec<Edit>,
    /// How much less likely it is than the best.
    pub handicap: u32,
}

/// Why a search from further back might do better.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Doubt {
    /// The best repair closes something, which may have been meant to end earlier.
    Unclosed,
    /// It opens something or deletes a bracket.
    Unbalanced,
    /// There is none, or another error follows it soon.
    ShortLived,
}

pub(super) struct Finding {
    /// The token with text that the parser could not take.
    pub found: Token,
    pub expectation: Expectation,
    /// From the best.
    pub plans: Vec<Plan>,
    pub doubt: Option<Doubt>,
    pub steps: u64,
}

/// Memory that one search hands on to the next.
#[derive(Default)]
pub(super) struct Workspace {
    stacks: Stacks,
    history: Vec<Checkpoint>,
    drafts: Drafts,
    race: Race,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    /// One edit at the error or just before it, or a bracket where the indentation wants one.
    Near,
    /// One edit further back.
    Back,
    /// Several edits at the error.
    Several,
}

pub(super) fn run(job: &Job<'_>, workspace: &mut Workspace, lexer: &mut Lexer<'_>) -> Finding {
    let Workspace {
        stacks,
        history,
        drafts,
        race,
    } = workspace;
    stacks.clear();
    stacks.most_steps = job.steps.max(STEPS_TO_DESCRIBE);
    let runner = &mut Runner {
        grammar: lexer.grammar,
        lexer,
        script: job.script,
        stacks,
        error: job.stuck.start,
    };
    let mut finding = Finding {
        found: *job.stuck,
        expectation: Expectation::default(),
        plans: Vec::new(),
        doubt: None,
        steps: 0,
    };
    if history::record(runner, job.origin, job.stuck, history) {
        let last = &history[history.len() - 1];
        if last.token.start == last.token.end {
            finding.found = runner.lex_with(&last.thread, Stalls::Refused);
        }
        drafts.clear();
        let mut candidates = Candidates::new(runner, history, drafts, race);
        let standings = run_stages(job, &mut candidates);
        finding.plans = candidates.plans(&standings);
        finding.doubt = doubt(runner, last, &finding, standings.have_lasted);
        finding.steps = runner.stacks.steps;
        if job.describes {
            runner.stacks.most_steps = finding.steps + STEPS_TO_DESCRIBE;
            finding.expectation = Expectation::at(runner, &history[places::at_error(history)]);
        }
    } else {
        finding.steps = runner.stacks.steps;
        finding.expectation = Expectation::in_state(runner.grammar, job.stuck.state);
    }
    finding
}

fn run_stages(job: &Job<'_>, candidates: &mut Candidates<'_, '_, '_>) -> Standings {
    let history = candidates.history;
    let allowance = STEPS_PER_STAGE + STEPS_PER_TOKEN * history.len() as u64;
    let score_at_error = history.last().map_or(0, |last| last.thread.score);
    let mut standings = Standings::default();
    for stage in [Stage::Near, Stage::Back, Stage::Several] {
        let stacks = &mut *candidates.runner.stacks;
        // Half is for making candidates, which must leave enough to race them.
        let left = job.steps.saturating_sub(stacks.steps).min(allowance);
        let most_steps = stacks.steps + left;
        stacks.most_steps = most_steps - left / 2;
        candidates.enter_again(&standings);
        match stage {
            Stage::Near => candidates.near(),
            Stage::Back => candidates.back(),
            Stage::Several => candidates.several(),
        }
        candidates.runner.stacks.most_steps = most_steps;
        let mut latest = candidates.race.run(candidates.runner);
        latest.plans.truncate(MOST_PLANS);
        if !latest.plans.is_empty() && (latest.have_lasted || !standings.have_lasted) {
            standings = latest;
        }
        let is_cheap = |&(_, score): &(u32, u32)| score <= score_at_error + CONVINCING;
        let is_enough = stage == Stage::Back && job.stuck.symbol != END_OF_INPUT;
        if standings.have_lasted && (is_enough || standings.plans.first().is_some_and(is_cheap)) {
            break;
        }
    }
    standings
}

fn doubt(
    runner: &mut Runner<'_, '_>,
    last: &Checkpoint,
    finding: &Finding,
    has_lasted: bool,
) -> Option<Doubt> {
    let grammar = runner.grammar;
    let is_early_in_line = last.thread.tokens_in_line < 3
        || finding.found.symbol == END_OF_INPUT
        || layout::opening_column(runner.lexer, &finding.found).is_some();
    let of_edit = |edit: &Edit| match (edit.kind, lexicon::role(grammar, edit.token.symbol)) {
        (EditKind::Insert, Role::Closer) => Some(Doubt::Unclosed),
        (_, Role::Opener | Role::Closer | Role::Keyword) => Some(Doubt::Unbalanced),
        _ => None,
    };
    let edits = finding.plans.first().map_or(&[][..], |best| &best.edits);
    let of_brackets = edits.iter().find_map(of_edit).filter(|_| is_early_in_line);
    match of_brackets {
        Some(Doubt::Unclosed) if !has_lasted => Some(Doubt::Unbalanced),
        None if !has_lasted => Some(Doubt::ShortLived),
        doubt => doubt,
    }
}
