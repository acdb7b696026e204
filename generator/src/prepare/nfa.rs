//! A Thompson automaton for each token, behind its own copy of the separators.
//!
//! Fragments are built backwards: each is given the state that follows it and returns its entry.

use std::cmp::Reverse;
use std::rc::Rc;

use super::regex::{self, CharSetId, CharSets, Regex};
use crate::error::GrammarError;
use crate::grammar::{Annotations, Expr, ExprId, Exprs, Precedence};
use crate::limits;
use crate::limits::Work;
use crate::prepare::{Sym, Syntax};
use crate::support::{HashMap, HashSet, Id, define_id};

define_id!(NfaStateId);

#[derive(Default)]
pub(crate) struct Nfa {
    pub(crate) states: Vec<NfaState>,
    pub(crate) char_sets: CharSets,
    /// The entry and rank of each internal token, in order.
    pub(crate) tokens: Vec<(NfaStateId, Rank)>,
}

pub(crate) enum NfaState {
    Read(Read),
    Fork(Vec<NfaStateId>),
    Accept,
}

#[derive(Clone, Copy)]
pub(crate) struct Read {
    pub chars: CharSetId,
    pub next: NfaStateId,
    pub precedence: i32,
    pub separator: bool,
}

/// Among tokens that end at one place, the greatest wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Rank {
    pub precedence: i32,
    specificity: u32,
    earliest: Reverse<Sym>,
}

impl Rank {
    pub fn token(self) -> Sym {
        self.earliest.0
    }

    /// Whether the lexer, with this token in hand, reads another character.
    ///
    /// `skip` says that the character would be padding, `among_separators` that some separator can
    /// still be read here, and `continues` that this token is among those that take the character.
    pub fn allows(
        self,
        precedence: i32,
        skip: bool,
        among_separators: bool,
        continues: bool,
    ) -> bool {
        precedence > self.precedence
            || precedence == self.precedence && !skip && (continues || !among_separators)
    }
}

impl Nfa {
    /// Recurses on the depth of expressions.
    pub fn new(
        syntax: &Syntax,
        exprs: &Exprs,
        tokens: &[ExprId],
        separators: &[ExprId],
    ) -> Result<Self, GrammarError> {
        let mut builder = Builder {
            syntax,
            exprs,
            nfa: Self::default(),
            regexes: HashMap::default(),
            rule: String::new(),
            separator: false,
            fragment_count: 0,
            work: Work::new(limits::LEXER_WORK),
        };
        for (token, &expr) in syntax.internal_tokens().map(Sym::new).zip(tokens) {
            let outermost = match exprs[expr] {
                Expr::Annotated(annotations, _) => annotations,
                _ => Annotations::default(),
            };
            (builder.rule, builder.separator) = (syntax.origin(token), false);
            let accept = builder.add(NfaState::Accept);
            let mut entry = builder.whole(expr, accept)?;
            if !outermost.immediate {
                entry = builder.separators(separators, entry)?;
            }
            let rank = Rank {
                precedence: number(outermost).unwrap_or(0),
                specificity: specificity(exprs, expr),
                earliest: Reverse(token),
            };
            builder.nfa.tokens.push((entry, rank));
        }
        Ok(builder.nfa)
    }

    pub fn matches_empty(&self, token: Sym) -> bool {
        let entries = self.tokens.iter().filter(|(_, rank)| rank.token() == token);
        let (reached, _) = self.closure(entries.map(|&(entry, _)| entry).collect());
        reached
            .iter()
            .any(|state| matches!(self.states[state.index()], NfaState::Accept))
    }

    /// The reading and accepting states that `pending` leads to without reading, in rising order,
    /// and how many states were visited on the way.
    pub(crate) fn closure(&self, mut pending: Vec<NfaStateId>) -> (Vec<NfaStateId>, usize) {
        let mut visits = 0;
        let (mut reached, mut forks) = (Vec::new(), HashSet::default());
        while let Some(state) = pending.pop() {
            visits += 1;
            match &self.states[state.index()] {
                NfaState::Fork(targets) => {
                    if forks.insert(state) {
                        pending.extend(targets);
                    }
                }
                _ => reached.push(state),
            }
        }
        reached.sort_unstable();
        reached.dedup();
        (reached, visits)
    }
}

fn number(annotations: Annotations) -> Option<i32> {
    match annotations.precedence? {
        Precedence::Number(number) => Some(number),
        Precedence::Named(_) => None,
    }
}

fn specificity(exprs: &Exprs, id: ExprId) -> u32 {
    match exprs[id] {
        Expr::String(_) => 2,
        Expr::Annotated(annotations, inner) => {
            u32::from(annotations.immediate) + specificity(exprs, inner)
        }
        _ => 0,
    }
}

struct Builder<'a> {
    syntax: &'a Syntax,
    exprs: &'a Exprs,
    nfa: Nfa,
    regexes: HashMap<ExprId, Rc<Regex>>,
    /// Where the expression being built was written.
    rule: String,
    separator: bool,
    fragment_count: usize,
    work: Work,
}

type Entry = Result<NfaStateId, GrammarError>;

impl Builder<'_> {
    fn separators(&mut self, separators: &[ExprId], token: NfaStateId) -> Entry {
        (self.rule, self.separator) = ("extras".to_owned(), true);
        let again = self.add(NfaState::Accept);
        let mut targets = vec![token];
        for &separator in separators {
            targets.push(self.whole(separator, again)?);
        }
        self.nfa.states[again.index()] = NfaState::Fork(targets);
        Ok(again)
    }

    fn whole(&mut self, id: ExprId, next: NfaStateId) -> Entry {
        if self.can_be_only_empty_strings(id) {
            let rule = self.rule.clone();
            return Err(GrammarError::EmptyString { rule });
        }
        self.expr(id, 0, next)
    }

    fn can_be_only_empty_strings(&self, id: ExprId) -> bool {
        let mut children = self.exprs.children(id).iter();
        match self.exprs[id] {
            Expr::String(text) => self.syntax.names[text].is_empty(),
            Expr::Seq(ref members) if !members.is_empty() => {
                children.all(|&child| self.can_be_only_empty_strings(child))
            }
            _ => children.any(|&child| self.can_be_only_empty_strings(child)),
        }
    }

    fn expr(&mut self, id: ExprId, precedence: i32, next: NfaStateId) -> Entry {
        let (exprs, names) = (self.exprs, &self.syntax.names);
        self.count_fragments(1)?;
        let found = match exprs[id] {
            Expr::Blank => return Ok(next),
            Expr::String(text) => {
                self.count_fragments(names[text].len())?;
                return Ok(names[text].chars().rev().fold(next, |next, c| {
                    let chars = self.nfa.char_sets.intern_ref([(c, c)].as_slice());
                    self.read(chars, precedence, next)
                }));
            }
            Expr::Pattern {
                source,
                ignore_case,
            } => {
                let regex = self.parsed(id, &names[source], ignore_case)?;
                return self.regex(&regex, precedence, next);
            }
            Expr::Seq(ref members) => {
                return members
                    .iter()
                    .try_rfold(next, |next, &m| self.expr(m, precedence, next));
            }
            Expr::Choice(ref members) => {
                let entries = members
                    .iter()
                    .map(|&member| self.expr(member, precedence, next));
                let entries = entries.collect::<Result<_, _>>()?;
                return Ok(self.add(NfaState::Fork(entries)));
            }
            Expr::Repeat(element) => {
                return self.one_or_more(next, |this, again| this.expr(element, precedence, again));
            }
            Expr::Annotated(annotations, inner) => {
                return self.expr(inner, number(annotations).unwrap_or(precedence), next);
            }
            Expr::Reference(name) => format!("the symbol `{}`", names[name]),
            Expr::Symbol(symbol) => format!("the symbol `{}`", self.syntax.name_of(symbol)),
            Expr::Eof => "`eof()`".to_owned(),
            Expr::Reserved(..) => "`reserved()`".to_owned(),
        };
        let rule = self.rule.clone();
        Err(GrammarError::NotLexical { rule, found })
    }

    fn parsed(&mut self, id: ExprId, source: &str, fold: bool) -> Result<Rc<Regex>, GrammarError> {
        if !self.regexes.contains_key(&id) {
            let parsed = regex::parse(source, fold, &mut self.nfa.char_sets, &self.work);
            self.work.spend_on(0, &self.rule)?;
            let regex = parsed.map_err(|cause| GrammarError::Pattern {
                rule: self.rule.clone(),
                pattern: source.to_owned(),
                cause,
            })?;
            self.regexes.insert(id, Rc::new(regex));
        }
        Ok(Rc::clone(&self.regexes[&id]))
    }

    fn regex(&mut self, regex: &Regex, precedence: i32, next: NfaStateId) -> Entry {
        self.count_fragments(1)?;
        match *regex {
            Regex::Chars(chars) => Ok(self.read(chars, precedence, next)),
            Regex::Seq(ref parts) => parts
                .iter()
                .try_rfold(next, |next, part| self.regex(part, precedence, next)),
            Regex::Choice(ref parts) => {
                let entries = parts.iter().map(|part| self.regex(part, precedence, next));
                let entries = entries.collect::<Result<_, _>>()?;
                Ok(self.add(NfaState::Fork(entries)))
            }
            Regex::Repeat {
                ref element,
                min,
                max: None,
            } => {
                let entry =
                    self.one_or_more(next, |this, again| this.regex(element, precedence, again))?;
                Ok(if min == 0 {
                    self.add(NfaState::Fork(vec![entry, next]))
                } else {
                    entry
                })
            }
            Regex::Repeat {
                ref element,
                min,
                max: Some(max),
            } => {
                // Optional copies nest, as in `(x(x)?)?`, so that only one is alive at a time.
                (0..max).try_rfold(next, |rest, copy| {
                    let entry = self.regex(element, precedence, rest)?;
                    Ok(if copy < min {
                        entry
                    } else {
                        self.add(NfaState::Fork(vec![entry, next]))
                    })
                })
            }
        }
    }

    fn one_or_more(
        &mut self,
        next: NfaStateId,
        element: impl FnOnce(&mut Self, NfaStateId) -> Entry,
    ) -> Entry {
        let again = self.add(NfaState::Accept);
        let entry = element(self, again)?;
        self.nfa.states[again.index()] = NfaState::Fork(vec![entry, next]);
        Ok(entry)
    }

    fn read(&mut self, chars: CharSetId, precedence: i32, next: NfaStateId) -> NfaStateId {
        let separator = self.separator;
        self.add(NfaState::Read(Read {
            chars,
            next,
            precedence,
            separator,
        }))
    }

    fn add(&mut self, state: NfaState) -> NfaStateId {
        self.nfa.states.push(state);
        NfaStateId::new(self.nfa.states.len() - 1)
    }

    /// Fragments are counted rather than states, since an empty one can be repeated too.
    fn count_fragments(&mut self, count: usize) -> Result<(), GrammarError> {
        self.fragment_count += count;
        limits::NFA_STATES.check_rule(self.fragment_count, &self.rule)
    }
}
