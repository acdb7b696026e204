//! Works out from a rule's C code which token it gives, and what it does to the lexer.
//!
//! If the paths through the code disagree, the likeliest is taken. Any such guess is reported.

use super::depths::Depths;
use super::macros::{Piece, character};
use super::paths::{Matched, Path, Progress, Scope};
use crate::conditions::{Actions, ConditionId, Gives, INITIAL, Setting, Step, Value};
use crate::grammar::{END, RECOVERY};
use crate::read::Cursor;
use crate::read::code::Code;
use crate::report::{Fault, Spot};
use crate::{IndexMap, IndexSet};

#[derive(Clone)]
pub(super) struct Action<'a> {
    pub code: &'a [Piece],
    pub matched: Matched,
    pub spot: Spot,
}

/// All the actions of a file.
pub(super) struct FileActions<'a> {
    pub scope: Scope<'a>,
    /// For each of the scanner's rules.
    pub of_rule: Vec<Action<'a>>,
    /// For each condition.
    pub at_end: Vec<Action<'a>>,
    /// For each token, whether the grammar has it.
    pub is_used: Vec<bool>,
    /// For each token, the actions that name it.
    pub namers: IndexMap<Gives, IndexSet<Spot>>,
    pub depths: Depths<'a>,
}

/// What one path does.
struct Outcome {
    gives: Gives,
    /// Whether what it returns is only one of the tokens that the code names.
    is_guess: bool,
    path: Path,
}

/// Reads the action after a pattern: to the end of the line, or further if braces are open.
pub(super) fn read<'a>(cursor: &mut Cursor<'a>) -> Result<&'a str, Fault> {
    cursor.skip_blanks();
    let start = cursor.spot();
    if cursor.is_at("|") {
        return Ok(&cursor.line()[..1]);
    } else if cursor.is_at("%{") {
        cursor.skip_between("%{", "%}")?;
    }
    while let Some(next) = cursor.peek().filter(|&c| c != '\n') {
        match next {
            '{' => Code::C.skip_block(cursor)?,
            _ => Code::C.skip_piece(cursor)?,
        }
    }
    let action = cursor.since(start);
    cursor.bump();
    Ok(action)
}

impl Scope<'_> {
    /// The tokens that some code names, or failing that its characters.
    pub fn tokens_in(&self, code: &[Piece]) -> Vec<Gives> {
        let is_member = |at: usize| at > 0 && matches!(&*code[at - 1], "." | "->");
        let words = (0..code.len()).filter(|&at| !is_member(at));
        let named = Vec::from_iter(words.filter_map(|at| self.token(&code[at])));
        let characters = code.iter().filter_map(|piece| character(piece));
        let characters = characters.map(|c| Value::Number(u32::from(c).into()));
        let values = if named.is_empty() {
            characters.collect()
        } else {
            named
        };
        let tokens = values.into_iter().map(|value| self.gives(value));
        tokens.filter(|it| matches!(it, Gives::Token(_))).collect()
    }

    /// What returning a value means to the parser.
    pub fn gives(&self, value: Value) -> Gives {
        match value {
            Value::Token(END) | Value::Number(..=0) => Gives::End,
            Value::Token(token) if token > RECOVERY => Gives::Token(token),
            Value::Number(code) => (char::from_u32(code as u32))
                .and_then(|c| self.tokens.by_character.get(&c))
                .map_or(Gives::Error, |&token| Gives::Token(token)),
            _ => Gives::Error,
        }
    }

    /// Whether an action does one thing for one first character, and another for another.
    pub fn reads_first(&self, action: &Action, conditions: &[ConditionId]) -> bool {
        conditions.iter().any(|&condition| {
            let setting = Setting::of(condition);
            let found = self.paths(action.code, action.matched, &setting);
            let needs_it = |path: &Path| {
                let saves_it = path
                    .setting
                    .variables
                    .values()
                    .any(|it| *it == Value::First);
                (saves_it && path.setting.stack != setting.stack)
                    || (path.progress == Progress::Returned(Value::Unknown)
                        && names_first(action.code))
            };
            found.reads_first || found.paths.iter().any(needs_it)
        })
    }
}

fn names_first(code: &[Piece]) -> bool {
    let text = code.concat();
    text.contains("yytext[0]") || text.contains("*yytext")
}

impl Actions for FileActions<'_> {
    fn after_match(&self, rule: usize, setting: &Setting) -> Step {
        let action = &self.of_rule[rule];
        self.step(action, &self.depths.before(action.code, setting), false)
    }

    fn at_end(&self, setting: &Setting) -> Step {
        let action = &self.at_end[setting.current().unwrap_or(INITIAL)];
        self.step(action, setting, true)
    }
}

impl FileActions<'_> {
    fn step(&self, action: &Action, setting: &Setting, is_at_end: bool) -> Step {
        let found = self.scope.paths(action.code, action.matched, setting);
        let mut notes = Vec::new();
        if found.is_partial {
            notes.push("this action is too long to follow, so only its start counts".to_owned());
        }
        let mut paths = found.paths;
        if is_at_end {
            // No file is included, so there is none to go back to.
            paths.retain(|path| !path.reads_another_file);
        } else if paths.iter().any(|path| path.reads_another_file) {
            notes.push("the text that this action includes is not read".to_owned());
        }
        let outcomes = paths
            .into_iter()
            .flat_map(|path| self.outcomes(action, path));
        let outcomes = Vec::from_iter(outcomes);
        let rank = |it: &&Outcome| self.rank(it, action.spot, setting, is_at_end);
        let Some(best) = outcomes.iter().min_by_key(rank) else {
            return Step::new(Gives::End, setting);
        };
        // The last `return` is the usual case, and the earlier ones are the exceptions.
        let is_as_likely = |it: &&Outcome| rank(it) == rank(&best) && it.gives != best.gives;
        let chosen = outcomes.iter().rfind(is_as_likely).unwrap_or(best);
        notes.extend(self.doubt(chosen, &outcomes));

        let mut step = Step::new(chosen.gives, &chosen.path.setting);
        step.keeps = chosen.path.keeps;
        let continuation = outcomes.iter().find_map(|it| it.path.continuation);
        let appends =
            step.setting.variables.contains_key("yymore") && step.setting.stack == [INITIAL];
        let appends = appends && setting.stack == [INITIAL];
        step.continuation =
            (continuation.or(appends.then_some("yymore"))).map(|it| format!("`{it}`"));
        let alike = outcomes.iter().filter(|it| it.is_like(chosen));
        step.setting.variables.retain(|name, value| {
            let agrees = |it: &Outcome| it.path.setting.variables.get(name) == Some(value);
            *value != Value::First && alike.clone().all(agrees)
        });
        let is_large = |(name, value): (&String, &Value)| {
            *value == Value::Large && action.code.concat().contains(name)
        };
        let moves = outcomes.iter().filter(|it| it.gives != Gives::Error);
        let moves = IndexSet::from_iter(moves.map(|it| &it.path.setting.stack));
        // A count that only grows is a length, and not a depth.
        let counts_down = action
            .code
            .iter()
            .any(|it| matches!(&**it, "--" | "-=" | "-"));
        if moves.len() > 1 && counts_down && setting.variables.iter().any(is_large) {
            step.refuse_depth(action.spot);
        } else {
            step.notes = notes.into_iter().map(|it| (action.spot, it)).collect();
        }
        step
    }

    /// If what a path returns is not known, it may be any token that the code names.
    fn outcomes(&self, action: &Action, path: Path) -> Vec<Outcome> {
        let (gives, is_guess) = match path.progress {
            _ if path.has_failed => (vec![Gives::Error], false),
            Progress::Returned(Value::Unknown | Value::Large | Value::First) => {
                let mut named = self.scope.tokens_in(action.code);
                if named.is_empty() && names_first(action.code) {
                    named.push(self.scope.gives(action.matched.first));
                }
                let functions = &self.scope.helpers.functions;
                if named.is_empty() {
                    let called = IndexSet::from_iter(action.code).into_iter();
                    let bodies = called.filter_map(|name| functions.get(name));
                    named.extend(bodies.flat_map(|it| self.scope.tokens_in(&it.body)));
                }
                named.extend(named.is_empty().then_some(Gives::Error));
                (Vec::from_iter(IndexSet::from_iter(named)), true)
            }
            Progress::Returned(value) => (vec![self.scope.gives(value)], false),
            _ => (vec![Gives::Nothing], false),
        };
        let outcome = |gives| Outcome {
            gives,
            is_guess,
            path: path.clone(),
        };
        gives.into_iter().map(outcome).collect()
    }

    /// The likeliest is the least.
    fn rank(&self, outcome: &Outcome, spot: Spot, before: &Setting, is_at_end: bool) -> (u8, u8) {
        let namers = self.namers.get(&outcome.gives).into_iter().flatten();
        let by_result = match outcome.gives {
            Gives::Token(token) if !self.is_used[token] => 4,
            // A token that other rules give too is more likely to be the exception here.
            Gives::Token(_) => u8::from(namers.into_iter().any(|&other| other != spot)),
            Gives::Nothing => 2 + u8::from(is_at_end),
            Gives::End => 3 - u8::from(is_at_end),
            Gives::Error => 5,
        };
        let stack = &outcome.path.setting.stack;
        let is_back = stack.len() < before.stack.len() || stack.last() == Some(&INITIAL);
        let by_switch = if is_back {
            0
        } else {
            1 + u8::from(*stack != before.stack)
        };
        (by_result, by_switch)
    }

    fn doubt(&self, chosen: &Outcome, all: &[Outcome]) -> Option<String> {
        let is_refusal = |it: &Outcome| match it.gives {
            Gives::Token(token) => !self.is_used[token],
            gives => gives == Gives::Error,
        };
        let others = Vec::from_iter(all.iter().filter(|it| !it.is_like(chosen)));
        let assumed = match chosen.gives {
            Gives::Token(token) => format!("`{}`", self.scope.tokens.name_of(token)),
            Gives::Nothing => "no token".to_owned(),
            Gives::End => "the end of input".to_owned(),
            Gives::Error => "an error".to_owned(),
        };
        let as_it_runs = |what: &str, assumed: &str| {
            format!(
                "this action {what} as it runs, which cannot be carried over; {assumed} is assumed"
            )
        };
        let may_return = chosen.path.may_return.as_ref();
        let may_return = may_return.filter(|_| chosen.gives == Gives::Nothing && others.is_empty());
        Some(
            if let Some(name) = chosen.path.guess.as_ref().or(may_return) {
                format!("`{name}` is not defined in this file; it is taken to give {assumed}")
            } else if chosen.is_guess
                && chosen.gives == Gives::Error
                && !others.iter().any(|it| !is_refusal(it))
            {
                "this action returns no token that the grammar declares, so its text is an error"
                    .to_owned()
            } else if is_refusal(chosen) || (others.is_empty() && !chosen.is_guess) {
                return None;
            } else if chosen.is_guess
                || others
                    .iter()
                    .any(|it| it.gives != chosen.gives && !is_refusal(it))
            {
                as_it_runs("chooses its token", &assumed)
            } else if others.iter().all(|it| is_refusal(it)) {
                "this action can refuse its text, which is always taken here".to_owned()
            } else {
                let condition = chosen.path.setting.current().unwrap_or(INITIAL);
                let name = &self.scope.scanner.conditions[condition].name;
                as_it_runs(
                    "chooses how to read on",
                    &format!("the start condition `{name}`"),
                )
            },
        )
    }
}

impl Outcome {
    fn is_like(&self, other: &Self) -> bool {
        let (ours, theirs) = (&self.path, &other.path);
        self.gives == other.gives
            && (matches!(self.gives, Gives::Error | Gives::End)
                || (ours.setting.stack == theirs.setting.stack && ours.keeps == theirs.keeps))
    }
}
