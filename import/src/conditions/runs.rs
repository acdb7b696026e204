//! Turns a run of matches under start conditions into one pattern for each way that it can end.
//!
//! Joining the rules with `*` would be wrong: Lex takes the longest match at each step, so `.` never
//! takes the star of `*/`. An automaton therefore guesses where each match ends, and *owes* a proof
//! that no longer match was possible. The guess dies if the text goes on to show one.
//!
//! A text belongs to an ending if Lex, given just that text, reads all of it in one run that ends
//! so. Whatever follows a real run, no longer text belongs to any ending, so Tree-sitter's longest
//! match is that run. This needs all the endings, errors and the end of input among them.

use std::collections::BTreeSet;
use std::rc::Rc;

use regex_syntax::hir::Hir;

use super::{Actions, ConditionId, DEEPEST, Gives, INITIAL, ScanRule, Scanner, Setting, Step};
use crate::grammar::TokenId;
use crate::lexer::{Dfa, any_character, read_back, without_empty};
use crate::report::{Fault, Spot};
use crate::{IndexMap, IndexSet, limits};

/// The automaton of all the rules, from which those of runs are made.
pub(super) struct Runs<'a> {
    scanner: &'a Scanner,
    rules: &'a [ScanRule],
    actions: &'a dyn Actions,
    is_used: Vec<bool>,
    /// Its last pattern is any character, for where no rule matches.
    dfa: Dfa,
    starts: Vec<usize>,
    /// For each state, the rules that win there or further on.
    ahead: Vec<Vec<usize>>,
    work: usize,
}

/// Where a run starts, and how far it goes.
#[derive(Clone, Copy)]
pub(super) struct Plan<'a> {
    pub origin: &'a Setting,
    /// The rule of the initial condition that opens it. Without one, any rule of the origin can.
    pub opener: Option<usize>,
    /// Whether it goes on after a token until the lexer is back, and fails at a second token.
    pub is_whole: bool,
}

#[derive(Default)]
pub(super) struct Run {
    pub endings: Vec<(Ending, Hir)>,
    /// The conditions whose rules it has taken in.
    pub conditions: IndexSet<ConditionId>,
    pub notes: Vec<(Spot, String)>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Ending {
    pub gives: Gives,
    pub setting: Setting,
    /// Whether it is a string that the end of input cuts short, and Lex drops.
    pub is_unclosed: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Failure {
    SecondToken,
    TooLarge,
}

/// One guess at where the matches so far have ended.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Thread {
    setting: usize,
    state: usize,
    /// How many characters the current match has, counted as far as any action keeps.
    length: usize,
    is_first: bool,
    /// The token that a whole run has given already.
    held: Option<TokenId>,
    owed: BTreeSet<Debt>,
}

/// An earlier match, which is still being followed through the text.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Debt {
    state: usize,
    /// The rule that must win in the end, if it put text back. Otherwise none may match any more.
    rule: Option<usize>,
    is_met: bool,
}

/// A state of a run's automaton.
#[derive(Default, Clone, PartialEq, Eq, Hash)]
struct Guesses {
    threads: BTreeSet<Thread>,
    /// Each with whether it holds of the text so far. If not, it depends on what follows.
    endings: BTreeSet<(bool, usize)>,
}

struct Builder<'r, 'a> {
    runs: &'r mut Runs<'a>,
    plan: Plan<'r>,
    settings: IndexSet<Setting>,
    steps: IndexMap<usize, Rc<Steps>>,
    endings: IndexSet<Ending>,
    run: Run,
}

/// What the actions do in one setting.
struct Steps {
    of_rule: IndexMap<usize, Step>,
    at_end: Step,
    most_kept: usize,
}

impl<'a> Runs<'a> {
    pub fn new(
        scanner: &'a Scanner,
        rules: &'a [ScanRule],
        actions: &'a dyn Actions,
        is_used: Vec<bool>,
    ) -> Result<Self, Fault> {
        let mut lexers = vec![Vec::new(); scanner.conditions.len()];
        let mut patterns = Vec::new();
        for (id, rule) in rules.iter().enumerate() {
            (rule.conditions.iter()).for_each(|&condition| lexers[condition].push(id));
            patterns.push((without_empty(&rule.pattern, rule.spot)?, rule.spot));
        }
        (lexers.iter_mut()).for_each(|rules| rules.push(patterns.len()));
        patterns.push((any_character(), scanner.conditions[INITIAL].spot));
        let (dfa, starts) = Dfa::of_several(&patterns, &lexers)?;
        let ahead = dfa.winners_ahead(patterns.len());
        Ok(Self {
            scanner,
            rules,
            actions,
            is_used,
            ahead: ahead.iter().map(|rules| rules.ones().collect()).collect(),
            dfa,
            starts,
            work: 0,
        })
    }

    /// Whether a rule of the initial condition wins on any text.
    pub fn can_win(&self, rule: usize) -> bool {
        self.ahead[self.starts[INITIAL]]
            .binary_search(&rule)
            .is_ok()
    }

    pub fn follow(&mut self, plan: Plan) -> Result<Run, Failure> {
        let builder = Builder {
            runs: self,
            plan,
            settings: IndexSet::from_iter([plan.origin.clone()]),
            steps: IndexMap::default(),
            endings: IndexSet::default(),
            run: Run::default(),
        };
        builder.build()
    }

    fn spend(&mut self, work: usize) -> Result<(), Failure> {
        self.work += work;
        match self.work <= limits::RUN_WORK.maximum {
            true => Ok(()),
            false => Err(Failure::TooLarge),
        }
    }

    /// The thread after one more character, unless that shows it wrong.
    fn advance(&self, thread: &Thread, class: usize) -> Option<Thread> {
        let next = |state: usize| self.dfa.next[state][class].map(|next| next as usize);
        let state = next(thread.state)?;
        let mut owed = BTreeSet::new();
        for debt in &thread.owed {
            let Some(state) = next(debt.state) else {
                debt.is_met.then_some(())?;
                continue;
            };
            let is_met = match self.dfa.winner(state) {
                Some(winner) => debt.rule? == winner,
                None => debt.is_met,
            };
            owed.insert(Debt {
                state,
                is_met,
                ..*debt
            });
        }
        Some(Thread {
            state,
            length: thread.length + 1,
            owed,
            ..*thread
        })
    }
}

impl Builder<'_, '_> {
    fn build(mut self) -> Result<Run, Failure> {
        let origin = self.plan.origin.current().unwrap_or(INITIAL);
        let first = Thread {
            setting: 0,
            state: self.runs.starts[self.plan.opener.map_or(origin, |_| INITIAL)],
            length: 0,
            is_first: true,
            held: None,
            owed: BTreeSet::new(),
        };
        let spot = match self.plan.opener {
            Some(rule) => self.runs.rules[rule].spot,
            None => self.runs.scanner.conditions[origin].spot,
        };
        let mut states = IndexSet::from_iter([self.close(vec![first])?]);
        let mut dfa = Dfa {
            classes: self.runs.dfa.classes.clone(),
            matches: Vec::new(),
            next: Vec::new(),
        };
        while let Some(guesses) = states.get_index(dfa.next.len()).cloned() {
            let mut row = Vec::new();
            for class in 0..dfa.classes.len() {
                self.runs.spend(1 + guesses.threads.len())?;
                let threads = guesses.threads.iter();
                let threads = threads.filter_map(|thread| self.runs.advance(thread, class));
                let next = Some(self.close(threads.collect())?);
                let next = next.filter(|next| *next != Guesses::default());
                row.push(next.map(|next| states.insert_full(next).0 as u32));
            }
            dfa.next.push(row);
            let endings = Vec::from_iter(guesses.endings.iter().map(|&(_, ending)| ending));
            let gives = |&ending: &usize| self.endings[ending].gives;
            if IndexSet::from_iter(endings.iter().map(gives)).len() > 1 {
                let message =
                    "what this gives depends on the text after it, which a token cannot look at";
                self.run.notes.push((spot, message.to_owned()));
            }
            dfa.matches.push(Vec::from_iter(endings.first().copied()));
        }
        self.join_unclosed(&mut dfa);
        let reached = BTreeSet::from_iter(dfa.matches.iter().flatten().copied());
        for ending in reached {
            self.runs.spend(dfa.next.len() * dfa.classes.len())?;
            let pattern = read_back(&dfa, ending, spot).map_err(|_| Failure::TooLarge)?;
            (self.run.endings).push((self.endings[ending].clone(), pattern));
        }
        Ok(self.run)
    }

    /// A comment is skipped whether it is closed or not, so one pattern does for both.
    fn join_unclosed(&self, dfa: &mut Dfa) {
        let is_skip = |it: &Ending| it.gives == Gives::Nothing && it.setting == *self.plan.origin;
        let skips = [false, true].map(|is_unclosed| {
            (self.endings.iter()).position(|it| is_skip(it) && it.is_unclosed == is_unclosed)
        });
        if let [Some(closed), Some(unclosed)] = skips {
            let endings = dfa.matches.iter_mut().flatten();
            (endings.filter(|ending| **ending == unclosed)).for_each(|ending| *ending = closed);
        }
    }

    /// Adds to some threads all that follows if their matches end here.
    fn close(&mut self, mut pending: Vec<Thread>) -> Result<Guesses, Failure> {
        let mut guesses = Guesses::default();
        while let Some(mut thread) = pending.pop() {
            self.runs.spend(1 + thread.owed.len())?;
            let steps = self.steps_in(thread.setting)?;
            thread.length = thread.length.min(steps.most_kept + 1);
            let only = self.plan.opener.filter(|_| thread.is_first);
            let ahead = &self.runs.ahead[thread.state];
            if only.is_some_and(|opener| !ahead.contains(&opener))
                || !guesses.threads.insert(thread.clone())
            {
                continue;
            }
            let winner = self.runs.dfa.winner(thread.state);
            let is_sure = thread.owed.iter().all(|debt| debt.is_met);
            let ends_here = |rule: &usize| {
                only.is_none_or(|opener| opener == *rule)
                    && steps
                        .of_rule
                        .get(rule)
                        .is_some_and(|step| match step.keeps {
                            Some(kept) => kept == thread.length,
                            None => winner == Some(*rule),
                        })
            };
            for rule in Vec::from_iter(ahead.iter().copied().filter(ends_here)) {
                let step = &steps.of_rule[&rule];
                let debt = Debt {
                    state: thread.state,
                    rule: step.keeps.map(|_| rule),
                    is_met: winner == Some(rule),
                };
                match self.take(step, &thread)? {
                    Ok(mut next) => {
                        next.owed.insert(debt);
                        pending.push(next);
                    }
                    Err(ending) if is_sure || !debt.is_met => {
                        let ending = self.endings.insert_full(ending).0;
                        guesses.endings.insert((debt.is_met, ending));
                    }
                    Err(_) => {}
                }
            }
            if thread.length == 0 && !thread.is_first && is_sure {
                let ending = self.ending_of_input(&steps.at_end, thread.held)?;
                (guesses.endings).insert((true, self.endings.insert_full(ending).0));
            }
        }
        Ok(guesses)
    }

    /// The thread that goes on after an action, or how the run ends with it.
    fn take(&mut self, step: &Step, thread: &Thread) -> Result<Result<Thread, Ending>, Failure> {
        self.run.notes.extend(step.notes.iter().cloned());
        let held = match (step.gives, thread.held) {
            (Gives::Error, _) | (Gives::End, None) => return Ok(Err(self.staying(step.gives))),
            (Gives::Token(_) | Gives::End, Some(_)) => return Err(Failure::SecondToken),
            (Gives::Token(token), None) => Some(token),
            (Gives::Nothing, held) => held,
        };
        let conditions = &self.runs.scanner.conditions;
        let before = self.settings[thread.setting].current();
        let goes_on = |&next: &ConditionId| match (conditions[next].is_exclusive, held) {
            (_, Some(_)) if !self.plan.is_whole => false,
            (true, _) => true,
            _ if next == INITIAL || Some(next) == self.plan.origin.current() => false,
            _ => self.plan.is_whole && (held.is_none() || before == Some(next)),
        };
        let Some(next) = step.setting.current().filter(goes_on) else {
            let gives = held.map_or(Gives::Nothing, Gives::Token);
            let mut ending = self.staying(gives);
            if step.setting.stack != ending.setting.stack {
                ending.setting = step.setting.clone();
            }
            return Ok(Err(ending));
        };
        self.run.conditions.insert(next);
        Ok(Ok(Thread {
            setting: self.settings.insert_full(step.setting.clone()).0,
            state: self.runs.starts[next],
            length: 0,
            is_first: false,
            held,
            owed: thread.owed.clone(),
        }))
    }

    fn ending_of_input(&mut self, step: &Step, held: Option<TokenId>) -> Result<Ending, Failure> {
        self.run.notes.extend(step.notes.iter().cloned());
        Ok(match (step.gives, held) {
            (Gives::Token(_), Some(_)) => return Err(Failure::SecondToken),
            (Gives::Token(_) | Gives::Error, _) => self.staying(step.gives),
            (_, Some(token)) => self.staying(Gives::Token(token)),
            (_, None) => Ending {
                is_unclosed: true,
                ..self.staying(Gives::Nothing)
            },
        })
    }

    fn staying(&self, gives: Gives) -> Ending {
        Ending {
            gives,
            setting: self.plan.origin.clone(),
            is_unclosed: false,
        }
    }

    fn steps_in(&mut self, id: usize) -> Result<Rc<Steps>, Failure> {
        const WORK_PER_ACTION: usize = 50;
        if let Some(steps) = self.steps.get(&id) {
            return Ok(steps.clone());
        }
        let (runs, setting) = (&*self.runs, &self.settings[id]);
        let rules = match self.plan.opener.filter(|_| id == 0) {
            Some(opener) => vec![opener],
            None => runs.ahead[runs.starts[setting.current().unwrap_or(INITIAL)]].clone(),
        };
        // A token that the grammar has no use for is an error like any other.
        let plain = |mut step: Step| {
            if matches!(step.gives, Gives::Token(token) if !runs.is_used[token]) {
                step.gives = Gives::Error;
            }
            step.keeps = step.keeps.filter(|_| step.gives != Gives::Error);
            step
        };
        let step = |rule: usize| {
            let Some(spot) = runs.rules.get(rule).map(|rule| rule.spot) else {
                return Step::new(Gives::Error, setting);
            };
            let mut step = runs.actions.after_match(rule, setting);
            if let Some(cause) = step.continuation.take() {
                let message =
                    format!("{cause} cannot be carried over; the rule is kept without it");
                step.notes.push((spot, message));
            }
            if step.setting.stack.len() > DEEPEST + 1 {
                step.refuse_depth(spot);
            }
            plain(step)
        };
        let of_rule = IndexMap::from_iter(rules.into_iter().map(|rule| (rule, step(rule))));
        let most_kept = of_rule.values().filter_map(|step| step.keeps).max();
        let steps = Rc::new(Steps {
            most_kept: most_kept.unwrap_or(0),
            at_end: plain(runs.actions.at_end(setting)),
            of_rule,
        });
        self.runs.spend(WORK_PER_ACTION * steps.of_rule.len())?;
        self.steps.insert(id, steps.clone());
        Ok(steps)
    }
}
