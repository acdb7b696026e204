//! Looks for the repairs of one error.
//!
//! The text is first run from the search's start to the error, to have a `history` of places to edit.
//! Candidates then come in stages, from the likeliest, and each stage is `race`d against the winners so
//! far. Most errors need only the first.
//!
//! Diekmann and Tratt's CPCT+ ("Don't Panic! Better, Fewer, Syntax Errors for LR Parsers") is the
//! model for ranking repairs by how far parsing gets after them. Unlike it, this search also edits
//! before the error, lexes afresh after each edit, and follows forks. It does not try all sequences
//! of edits, and so needs no clock to stop it.

mod begun;
mod cache;
mod candidates;
mod completion;
mod expectation;
mod history;
mod layout;
mod places;
mod race;
mod runner;
mod stacks;
mod strings;
mod trials;

pub(super) use self::begun::Begun;
pub(super) use self::cache::SearchCache;
pub(super) use self::expectation::Expectation;
use self::history::Checkpoint;
use self::race::{Race, Standings};
use self::runner::{Last, Runner};
use self::stacks::Stacks;
use self::trials::{Sketches, Trials};
use super::SearchStart;
use super::lexicon::{self, Role};
use super::script::{EditKind, Script, TokenEdit};
use crate::language::END_OF_INPUT;
use crate::lex::{EmptyTokens, Encoding, Lexer, Token, USUAL_LOOKAHEAD};

/// The steps that each stage may take: so many, and so many more for each token of the history.
const STEPS_PER_STAGE: u64 = 120_000;
const STEPS_PER_TOKEN: u64 = 48;
/// What the history may always take, so that an error can be described even if not repaired.
const STEPS_TO_DESCRIBE: u64 = 20_000;
/// A lasting repair that costs no more than this ends the search, after the first stage and the second.
const CONVINCING: u32 = 15;
const PLAUSIBLE: u32 = 24;
/// One that does not last and costs more than this is worse than ordinary recovery.
const FAR_FETCHED: u32 = 120;
/// How many winners go on to the next stage, and are reported.
const MOST_PLANS: usize = 8;

pub(super) struct Request<'j> {
    pub search_start: &'j SearchStart,
    pub stuck: &'j Token,
    pub script: &'j Script,
    pub steps: u64,
    /// Where the last search for this error started, if this one starts further back.
    pub searched_from: Option<u32>,
    /// Whether to work out what was expected.
    pub describes: bool,
}

pub(super) struct Plan {
    /// The start of the token before the edits.
    pub forced_start: u32,
    pub edits: Vec<TokenEdit>,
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
    /// What the text before the best repair has begun, if that is in question.
    pub begun: Option<Begun>,
    /// From the best.
    pub plans: Vec<Plan>,
    pub doubt: Option<Doubt>,
    /// How the best repair compares with that of another search. More is better.
    pub merit: (bool, i64),
    pub steps: u64,
    /// With this many steps or more to spend, the search would have gone just the same.
    ample_steps: u64,
    /// No text from this offset on was read.
    reach: u32,
}

/// Memory that one search hands on to the next.
#[derive(Default)]
pub(crate) struct Workspace {
    stacks: Stacks,
    history: Vec<Checkpoint>,
    sketches: Sketches,
    race: Race,
}

impl Workspace {
    /// Roughly how much memory it holds.
    pub fn bytes(&self) -> usize {
        self.stacks.bytes() + self.history.capacity() * size_of::<Checkpoint>()
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Near,
    Back,
    Several,
}

fn run(request: &Request<'_>, workspace: &mut Workspace, lexer: &mut Lexer<'_>) -> Finding {
    let Workspace {
        stacks,
        history,
        sketches,
        race,
    } = workspace;
    stacks.clear();
    stacks.most_steps = request.steps.max(STEPS_TO_DESCRIBE);
    let runner = &mut Runner {
        grammar: lexer.input.grammar,
        lexer,
        script: request.script,
        stacks,
        error: request.stuck.start,
        starts: Vec::new(),
        furthest: request.stuck.end,
    };
    // The ids of scanner states do not outlast a rewind.
    let stuck_in = |before| Token {
        before,
        after: before,
        ..*request.stuck
    };
    let mut finding = Finding {
        found: stuck_in(request.search_start.scanner),
        expectation: Expectation::default(),
        begun: None,
        plans: Vec::new(),
        doubt: None,
        merit: (false, i64::MIN),
        steps: 0,
        ample_steps: 0,
        reach: 0,
    };
    if history::record(runner, request.search_start, request.stuck, history) {
        let last = &history[history.len() - 1];
        finding.found = stuck_in(last.thread.scanner);
        if last.token.start == last.token.end {
            finding.found = runner.lex_with(&last.thread, EmptyTokens::Refused);
        }
        runner.starts = history::token_starts(history);
        sketches.clear();
        let mut trials = Trials {
            runner,
            history,
            race,
            sketches,
        };
        let standings = run_stages(request, &mut trials);
        finding.plans = trials.plans(&standings);
        finding.doubt = doubt(runner, last, &finding, standings.have_lasted);
        if standings.have_lasted
            && history
                .windows(2)
                .any(|pair| starts_at_top_level(&pair[0], &pair[1]))
        {
            finding.doubt = None;
        }
        if let Some(&(_, score)) = standings.plans.first() {
            let saving = i64::from(last.thread.score + standings.bulk) - i64::from(score);
            finding.merit = (standings.have_lasted, saving);
        }
        finding.steps = runner.stacks.steps;
        if request.describes {
            runner.stacks.most_steps = finding.steps + STEPS_TO_DESCRIBE;
            let mut stuck = places::at_error(history);
            // In a dead end, the fault is the token that led there.
            let is_dead =
                |it: &Checkpoint| lexicon::is_dead_end(runner.grammar, runner.state(&it.thread));
            if history[stuck.clone()].iter().all(is_dead)
                && let Some(culprit) = history.iter().rposition(|it| !is_dead(it))
            {
                finding.found = Token {
                    before: finding.found.before,
                    after: finding.found.after,
                    ..history[culprit].token
                };
                stuck = culprit..culprit + 1;
            }
            finding.expectation = Expectation::at(runner, &history[stuck]);
            runner.stacks.most_steps = runner.stacks.steps + STEPS_TO_DESCRIBE;
            let edits = finding.plans.first().map_or(&[][..], |best| &best.edits);
            finding.begun = Begun::before(runner, history, edits, finding.found.start);
        }
    } else {
        finding.steps = runner.stacks.steps;
        finding.expectation = Expectation::in_state(runner.grammar, request.stuck.state);
    }
    finding.ample_steps = finding.steps + allowance(history);
    finding.reach = runner
        .furthest
        .saturating_add(USUAL_LOOKAHEAD + 2 * Encoding::MAX_WIDTH);
    lexer.forget_lookahead();
    finding
}

/// Whether a construct starts at the top level and at the left margin. A bracket before such a place is
/// not to blame for an error after it.
fn starts_at_top_level(checkpoint: &Checkpoint, next: &Checkpoint) -> bool {
    /// The start state, a list, and the token.
    const TOP_LEVEL: u32 = 3;
    checkpoint.column == Some(0)
        && checkpoint.depth.is_some_and(|depth| depth <= TOP_LEVEL)
        && next.thread.last == Last::Token
        && !next.is_in_extra
        && !checkpoint.is_in_extra
}

/// The steps that one stage may take.
fn allowance(history: &[Checkpoint]) -> u64 {
    STEPS_PER_STAGE + STEPS_PER_TOKEN * history.len() as u64
}

fn run_stages(request: &Request<'_>, trials: &mut Trials<'_, '_, '_>) -> Standings {
    let history = trials.history;
    let score_at_error = history.last().map_or(0, |last| last.thread.score);
    let mut standings = Standings::default();
    for stage in [Stage::Near, Stage::Back, Stage::Several] {
        let stacks = &mut *trials.runner.stacks;
        // Half is for making candidates, which must leave enough to race them.
        let left = request
            .steps
            .saturating_sub(stacks.steps)
            .min(allowance(history));
        let most_steps = stacks.steps + left;
        stacks.most_steps = most_steps - left / 2;
        match stage {
            Stage::Near => trials.near(),
            Stage::Back => trials.back(request.searched_from),
            Stage::Several if request.searched_from.is_some() => break,
            Stage::Several => trials.several(),
        }
        trials.runner.stacks.most_steps = most_steps;
        trials.enter_again(&standings);
        let mut latest = trials.race.run(trials.runner);
        latest.plans.truncate(MOST_PLANS);
        if !latest.have_lasted {
            (latest.plans)
                .retain(|&(_, score)| score <= score_at_error + latest.bulk + FAR_FETCHED);
        }
        if !latest.plans.is_empty() && (latest.have_lasted || !standings.have_lasted) {
            standings = latest;
        }
        let Some(&(plan, best)) = standings.plans.first().filter(|_| standings.have_lasted) else {
            continue;
        };
        let limit = if stage == Stage::Back {
            PLAUSIBLE
        } else {
            CONVINCING
        };
        // What is being typed at the end of a text is better finished than taken away.
        let may_be_hasty = request.stuck.symbol == END_OF_INPUT && trials.deletes(plan);
        if best <= score_at_error + standings.bulk + limit && !may_be_hasty {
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
    let of_edit = |edit: &TokenEdit| match (edit.kind, lexicon::role(grammar, edit.token.symbol)) {
        (EditKind::Insert, Role::Closer) => Some(Doubt::Unclosed),
        (_, Role::Opener | Role::Closer | Role::Quote | Role::Keyword) => Some(Doubt::Unbalanced),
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
