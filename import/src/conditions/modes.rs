//! Finds the modes that a lexer can be in between two tokens, and what each of them reads.

use regex_syntax::ParserBuilder;
use regex_syntax::hir::Hir;

use super::runs::{Ending, Failure, Plan, Run, Runs};
use super::{Actions, ConditionId, Gives, INITIAL, ScanRule, Scanner, Setting, Step, Value};
use crate::grammar::Grammar;
use crate::lexer::{as_text, parse_regex};
use crate::report::{Fault, Notes, Spot};
use crate::{IndexMap, IndexSet, limits};

/// Some text that a mode reads in one go.
#[derive(Clone)]
pub(super) struct Entry {
    /// The rule that starts it. An exclusive mode has no use for that.
    pub rule: usize,
    pub pattern: Hir,
    pub gives: Gives,
    pub is_unclosed: bool,
    pub next: Vec<usize>,
}

pub(super) struct Search<'s, 'a> {
    pub scanner: &'a Scanner,
    pub rules: &'a [ScanRule],
    pub actions: &'a dyn Actions,
    /// `None` if there is only the initial condition.
    runs: Option<&'s mut Runs<'a>>,
    /// The exclusive conditions that cannot be modes, each with the reason.
    refused: &'s IndexMap<ConditionId, Cause>,
    pub modes: IndexSet<Setting>,
    /// The conditions whose rules are carried over.
    carried: IndexSet<ConditionId>,
    pub notes: Vec<(Spot, String)>,
}

/// What cannot be carried over, as the subject of a note.
type Cause = String;
type Refusal = (ConditionId, Cause);

/// Gives the grammar its lexer, and its modes if there are several.
pub(crate) fn add_lexer(
    scanner: &Scanner,
    rules: &[ScanRule],
    actions: &dyn Actions,
    grammar: &mut Grammar,
    notes: &mut Notes,
) -> Result<(), Fault> {
    let has_conditions = scanner.conditions.len() > 1;
    let runs = has_conditions.then(|| Runs::new(scanner, rules, actions, grammar.used_tokens()));
    let mut runs = runs.transpose()?;
    let mut refused = IndexMap::default();
    loop {
        let mut search = Search {
            scanner,
            rules,
            actions,
            runs: runs.as_mut(),
            refused: &refused,
            modes: IndexSet::from_iter([Setting::of(INITIAL)]),
            carried: IndexSet::from_iter([INITIAL]),
            notes: Vec::new(),
        };
        match search.entries()? {
            Ok(entries) => {
                search.add_to(grammar, &entries);
                (search.notes.into_iter()).for_each(|(spot, message)| notes.add(spot, message));
                return Ok(());
            }
            Err((condition, cause)) => refused.insert(condition, cause),
        };
    }
}

impl Search<'_, '_> {
    /// The entries of each mode, or a condition that turns out not to be one.
    fn entries(&mut self) -> Result<Result<Vec<Vec<Entry>>, Refusal>, Fault> {
        let mut all = Vec::new();
        while let Some(setting) = self.modes.get_index(all.len()).cloned() {
            let condition = setting.stack[0];
            let spot = self.scanner.conditions[condition].spot;
            spot.within(limits::CONDITIONS, self.modes.len())?;
            all.push(match self.scanner.conditions[condition].is_exclusive {
                true => match self.exclusive_entries(&setting) {
                    Ok(entries) => entries,
                    Err(cause) => return Ok(Err((condition, cause))),
                },
                false => self.shared_entries(&setting)?,
            });
        }
        self.note_rules_left_out();
        Ok(Ok(all))
    }

    /// What a mode skips is made part of its next token, since `extras` hold everywhere.
    fn exclusive_entries(&mut self, origin: &Setting) -> Result<Vec<Entry>, Cause> {
        let condition = origin.stack[0];
        let plan = Plan {
            origin,
            opener: None,
            is_whole: false,
        };
        let mut run = (self.follow(plan)).map_err(|_| self.too_large(condition))?;
        run.endings.retain(|(ending, _)| !ending.is_unclosed);
        let gives_no_token =
            |(it, _): &(Ending, _)| matches!(it.gives, Gives::Nothing | Gives::End);
        if run.endings.iter().any(gives_no_token) {
            let switch = self.switch_to(condition);
            return Err(format!(
                "{switch}, which gives several tokens but none at its end,"
            ));
        }
        self.carried.insert(condition);
        self.accept(run, 0)
    }

    /// An inclusive mode has the rules of the initial one, though their actions may do other things.
    fn shared_entries(&mut self, origin: &Setting) -> Result<Vec<Entry>, Fault> {
        let mut entries = Vec::new();
        for (id, rule) in self.rules.iter().enumerate() {
            if !rule.conditions.contains(&INITIAL) {
                continue;
            }
            let step = self.actions.after_match(id, origin);
            let mut entry = Entry {
                rule: id,
                pattern: rule.pattern.clone(),
                gives: step.gives,
                is_unclosed: false,
                next: self.modes_of(origin),
            };
            if !self.can_win(id) {
                entries.push(entry);
                continue;
            }
            self.notes.extend(step.notes.iter().cloned());
            match self.follow_switch(&entry, &step, origin) {
                Ok(found) => entries.extend(found),
                Err(cause) => {
                    let outcome = do_without_continuation(&mut entry, rule.spot)?;
                    let message = format!("{cause} cannot be carried over; {outcome}");
                    self.notes.push((rule.spot, message));
                    entries.push(entry);
                }
            }
        }
        Ok(entries)
    }

    /// What a rule of the initial condition reads, with all that it leads to.
    fn follow_switch(
        &mut self,
        entry: &Entry,
        step: &Step,
        origin: &Setting,
    ) -> Result<Vec<Entry>, Cause> {
        if let Some(cause) = &step.continuation {
            return Err(cause.clone());
        }
        let is_silent = step.gives == Gives::Nothing;
        let is_final = matches!(step.gives, Gives::End | Gives::Error);
        let opens = |&next: &ConditionId| {
            let is_away = next != INITIAL && Some(next) != origin.current();
            !is_final && (self.scanner.conditions[next].is_exclusive || (is_silent && is_away))
        };
        let Some(next) = step.setting.current().filter(opens) else {
            let mut entry = entry.clone();
            match step.keeps {
                _ if is_final => {}
                Some(_) => return Err("putting text back".to_owned()),
                None => entry.next = self.modes_of(&step.setting),
            }
            return Ok(vec![entry]);
        };
        let mut plan = Plan {
            origin,
            opener: Some(entry.rule),
            is_whole: true,
        };
        let mut run = self.follow(plan);
        if matches!(run, Err(Failure::SecondToken)) && self.scanner.conditions[next].is_exclusive {
            plan.is_whole = false;
            run = self.follow(plan);
        }
        match run {
            Ok(run) => self.accept(run, entry.rule),
            Err(Failure::TooLarge) => Err(self.too_large(next)),
            Err(Failure::SecondToken) => Err(self.switch_to(next)),
        }
    }

    pub fn can_win(&self, rule: usize) -> bool {
        self.runs.as_ref().is_none_or(|runs| runs.can_win(rule))
    }

    fn follow(&mut self, plan: Plan) -> Result<Run, Failure> {
        self.runs.as_mut().ok_or(Failure::TooLarge)?.follow(plan)
    }

    fn accept(&mut self, mut run: Run, rule: usize) -> Result<Vec<Entry>, Cause> {
        let mut stacks = run.endings.iter().flat_map(|(it, _)| &it.setting.stack);
        if let Some(cause) = stacks.find_map(|condition| self.refused.get(condition)) {
            return Err(cause.clone());
        }
        self.carried.extend(run.conditions);
        self.notes.append(&mut run.notes);
        let entries = run.endings.into_iter().map(|(ending, pattern)| Entry {
            rule,
            pattern,
            gives: ending.gives,
            is_unclosed: ending.is_unclosed,
            next: self.modes_of(&ending.setting),
        });
        Ok(entries.collect())
    }

    /// A mode remembers only the conditions that were saved to go back to.
    fn modes_of(&mut self, setting: &Setting) -> Vec<usize> {
        let modes = setting.stack.iter().map(|&condition| {
            let mut mode = Setting::of(condition);
            if self.scanner.conditions[condition].is_exclusive {
                mode.variables = setting.variables.clone();
                (mode.variables).retain(|_, value| matches!(value, Value::Condition(_)));
            }
            self.modes.insert_full(mode).0
        });
        modes.collect()
    }

    fn switch_to(&self, condition: ConditionId) -> Cause {
        let name = &self.scanner.conditions[condition].name;
        format!("the switch to the start condition `{name}`")
    }

    fn too_large(&self, condition: ConditionId) -> Cause {
        let switch = self.switch_to(condition);
        format!("{switch}, whose rules are too many for one pattern,")
    }

    fn note_rules_left_out(&mut self) {
        let conditions = &self.scanner.conditions;
        let modes = self.modes.iter().map(|mode| mode.stack[0]);
        let shared = Vec::from_iter(modes.filter(|&mode| !conditions[mode].is_exclusive));
        for rule in self.rules {
            let has = |condition: &&ConditionId| rule.conditions.contains(condition);
            let is_carried = rule.conditions.iter().any(|it| self.carried.contains(it));
            let message = match rule.conditions.contains(&INITIAL) {
                true => shared.iter().find(|it| !has(it)).map(|&mode| {
                    let name = &conditions[mode].name;
                    format!("this rule is taken to hold under the start condition `{name}` too")
                }),
                false => (shared.iter().find(has))
                    .or(rule.conditions.first().filter(|_| !is_carried))
                    .map(|&needed| {
                        let name = &conditions[needed].name;
                        format!("this rule is left out: it needs the start condition `{name}`")
                    }),
            };
            (self.notes).extend(message.map(|message| (rule.spot, message)));
        }
    }
}

/// Changes a rule after which the original goes on reading in some other way, and says how. If it
/// opens a familiar comment, that is the likeliest thing to be read.
fn do_without_continuation(entry: &mut Entry, spot: Spot) -> Result<&'static str, Fault> {
    let regex = |text: &str| parse_regex(text, &ParserBuilder::new(), spot);
    let mark = as_text(&entry.pattern).filter(|_| entry.gives == Gives::Nothing);
    Ok(match mark {
        Some("/*") => {
            entry.pattern = regex(r"/\*[^*]*\*+([^*/][^*]*\*+)*/")?;
            "a comment up to the first `*/` is assumed"
        }
        Some(mark @ ("//" | "#" | "--")) => {
            entry.pattern = regex(&format!("{mark}.*"))?;
            "a comment up to the line's end is assumed"
        }
        // What it opens would be misread.
        Some(text) if !text.trim().is_empty() => {
            entry.gives = Gives::Error;
            "this rule's text is an error"
        }
        _ => "the rule is kept without it",
    })
}
