//! Tokens that the lexer treats otherwise than they read. What is claimed of a text is first seen
//! by running the finished lexer on it.

use std::ops::Range;

use treewright_tables::{Dfa, LexState, LexStateId, ParseState, SymbolId};

use super::{Checker, Kind};
use crate::built::Built;
use crate::lr::TableState;
use crate::prepare::{self, Sym};
use crate::report::Mark;
use crate::report::listed;
use crate::support::{BitSet, HashMap, HashSet, Id, IndexMap};

pub(super) const BLANKS: [char; 3] = [' ', '\t', '\n'];

/// A parse state that stands for all that start the lexer alike and expect the same tokens.
pub(super) struct Context<'a> {
    state: &'a TableState,
    pub start: LexStateId,
    /// The tokens that only the lexer can supply.
    pub tokens: Vec<Sym>,
}

pub(super) fn check(checker: &mut Checker, contexts: &[Context]) {
    losing_tokens(checker, contexts);
    joined_blanks(checker, contexts);
    let syntax = &checker.model.syntax;
    let tokens = syntax.internal_tokens().map(Sym::new);
    for token in tokens.filter(|token| !syntax.externals.contains(token)) {
        empty_token(checker, token);
    }
}

pub(super) fn contexts<'a>(built: &'a Built) -> Vec<Context<'a>> {
    let syntax = &built.model.syntax;
    let mut lexed = syntax.terminal_set(syntax.internal_tokens().map(Sym::new));
    lexed.difference_with(&syntax.terminal_set(syntax.externals.iter().copied()));
    let mut seen = HashSet::default();
    let states = built
        .merged
        .table
        .states
        .iter()
        .zip(&built.tables.parser.states)
        .skip(1);
    let states = states.filter(|(state, row)| {
        row.lex_state != ParseState::END_OF_EXTRA && seen.insert((row.lex_state, &state.tokens))
    });
    let context = |(state, row): (&'a TableState, &ParseState)| Context {
        state,
        start: row.lex_state,
        tokens: state.tokens.intersection(&lexed).map(Sym::new).collect(),
    };
    let mut contexts: Vec<Context> = states.map(context).collect();
    // States are numbered breadth first, so the first context that shows a fault is the nearest.
    contexts.sort_by_key(|context| context.state.first);
    contexts
}

fn losing_tokens(checker: &mut Checker, contexts: &[Context]) {
    let (model, built) = (checker.model, checker.built);
    let (tables, merged) = (&built.tables, &built.merged);
    let keywords = producible(&tables.keyword_lexer, 0);
    let mut known = HashMap::default();
    let (mut wins, mut losses) = (model.syntax.terminal_set([]), IndexMap::default());
    for context in contexts {
        let produced = known
            .entry(context.start)
            .or_insert_with(|| producible(&tables.lexer, context.start));
        for &token in &context.tokens {
            let id = merged.ids.of(token).into();
            let word = tables
                .vocabulary
                .word_token
                .filter(|_| merged.keywords.contains(token.index()));
            if word.map_or(produced.contains(id), |word| {
                produced.contains(word.into()) && keywords.contains(id)
            }) {
                wins.insert(token.index());
            } else {
                losses.entry(token).or_insert(context);
            }
        }
    }
    losses.sort_keys();

    for (token, context) in losses {
        let name = model.mention(token);
        let (kind, mut message) = if !wins.contains(token.index()) {
            (
                Kind::TokenNeverWins,
                format!("the lexer never produces {name}"),
            )
        } else if opens_extra(checker, token) {
            // That is how a string keeps comments out.
            continue;
        } else {
            (
                Kind::ShadowedToken,
                format!(
                    "{}, the lexer cannot produce {name}",
                    whereabouts(checker, context)
                ),
            )
        };
        let mut marks = Vec::from_iter(mark(checker, token, "this loses"));
        let mut remedy =
            "remove it, or change it so that no separator in `extras` takes its text".to_owned();
        let mut is_deliberate = false;
        let sample = checker.texts.sample(token).unwrap_or_default();
        if let Some((winner, range)) =
            read(built, context.start, sample).filter(|&(winner, _)| winner != token)
        {
            let part = if range.len() == sample.len() {
                ""
            } else {
                "the start of "
            };
            let article = if model.mention(winner) == name {
                "another "
            } else {
                ""
            };
            message += &format!(
                ": {part}`{sample}` is read as {article}{}",
                model.mention(winner)
            );
            // A literal is ranked above its like for just this purpose.
            is_deliberate = kind == Kind::ShadowedToken
                && model.syntax[winner].kind == prepare::Kind::Anonymous;
            marks.extend(mark(checker, winner, "this wins"));
            remedy = format!(
                "make the two differ, or rank {name} above the other with `token(prec(…))`"
            );
        }
        checker.report(kind, marks, message, remedy).minor |= is_deliberate;
    }
}

fn joined_blanks(checker: &mut Checker, contexts: &[Context]) {
    let (model, built) = (checker.model, checker.built);
    let dfas = &built.dfas;
    // For each token that can begin with a blank, the others that take it in, with an example.
    let mut victims: IndexMap<Sym, IndexMap<Sym, (&Context, String)>> = IndexMap::default();
    let mut known = HashMap::default();
    for (context, blank) in contexts
        .iter()
        .flat_map(|context| BLANKS.map(|blank| (context, blank)))
    {
        let (culprits, others): (Vec<Sym>, Vec<Sym>) = context
            .tokens
            .iter()
            .partition(|&&token| dfas.begins_with(token, blank));
        // States share a lexer state, which then reads the tokens of them all.
        let shared = *known.entry((context.start, blank)).or_insert_with(|| {
            let produced = producible(&built.tables.lexer, context.start);
            let mut tokens = model.syntax.internal_tokens().map(Sym::new);
            tokens.find(|&token| {
                dfas.begins_with(token, blank)
                    && produced.contains(built.merged.ids.of(token).into())
            })
        });
        let Some(culprit) = culprits.first().copied().or(shared) else {
            continue;
        };
        for token in others
            .into_iter()
            .filter(|&token| !opens_extra(checker, token))
        {
            let text = format!("{blank}{}", checker.texts.sample(token).unwrap_or_default());
            if read(built, context.start, &text) == Some((token, 0..text.len())) {
                victims
                    .entry(culprit)
                    .or_default()
                    .entry(token)
                    .or_insert((context, text));
            }
        }
    }
    for (culprit, victims) in victims {
        let (&victim, (context, text)) = victims.first().expect("an entry is made for a victim");
        let names = listed(victims.keys().map(|&token| model.mention(token)), "and");
        let message = format!(
            "blanks become part of {names}, because {} can begin with one",
            model.mention(culprit)
        );
        let example = format!(
            "{}, this spans all of \"{text}\"",
            whereabouts(checker, context)
        );
        let cause = match context.tokens.contains(&culprit) {
            true => "this can begin with a blank",
            false => {
                "this can begin with a blank; it is not valid there, but the lexer state is shared"
            }
        };
        let marks = [
            mark(checker, culprit, cause),
            mark(checker, victim, &example),
        ];
        let remedy = format!(
            "make {} begin with something that `extras` does not skip",
            model.mention(culprit)
        );
        let rules = victims
            .keys()
            .flat_map(|&token| model.spellings(token).first());
        let finding = checker.report(
            Kind::SpaceJoinsToken,
            marks.into_iter().flatten().collect(),
            message,
            remedy,
        );
        finding.also(rules.map(|&node| model.owner(node)));
    }
}

fn empty_token(checker: &mut Checker, token: Sym) {
    if checker.built.dfas.can_be_empty(token) {
        let message = format!(
            "{} can match the empty string, which gives a token without width",
            checker.model.mention(token)
        );
        let marks = Vec::from_iter(mark(checker, token, ""));
        let remedy =
            "make it match something, as with `+` for `*`, and put `optional` where it is used"
                .to_owned();
        checker.report(Kind::EmptyToken, marks, message, remedy);
    }
}

fn opens_extra(checker: &Checker, token: Sym) -> bool {
    let syntax = &checker.model.syntax;
    let mut productions = syntax
        .extras
        .iter()
        .flat_map(|&extra| &syntax[extra].productions);
    syntax.extras.contains(&token)
        || productions.any(|p| p.steps.first().is_some_and(|step| step.symbol == token))
}

pub(super) fn mark(checker: &mut Checker, token: Sym, label: &str) -> Option<Mark> {
    Some(
        checker
            .excerpts
            .mark(*checker.model.spellings(token).first()?, label),
    )
}

pub(super) fn whereabouts(checker: &Checker, context: &Context) -> String {
    match checker.built.way_to(context.state.first, checker.texts) {
        (symbols, _) if symbols.is_empty() => "at the start".to_owned(),
        (_, text) => format!("after `{text}`"),
    }
}

/// The tokens that some text leads to from `start`.
fn producible(lexer: &Dfa, start: LexStateId) -> BitSet {
    let (mut tokens, mut seen) = (BitSet::new(), BitSet::with_capacity(lexer.states.len()));
    let mut pending = Vec::from_iter((!lexer.states.is_empty()).then_some(start));
    while let Some(state) = pending.pop() {
        if !seen.put(state.into()) {
            let token = lexer.states[usize::from(state)].token;
            tokens.extend((token != LexState::NO_TOKEN).then_some(token.into()));
            pending.extend(lexer.edges_of(state).iter().map(|edge| edge.target));
        }
    }
    tokens
}

/// The first token of `text`, and its bytes.
pub(super) fn read(built: &Built, start: LexStateId, text: &str) -> Option<(Sym, Range<usize>)> {
    let tables = &built.tables;
    let (mut token, range) = run(&tables.lexer, start, text)?;
    if tables.vocabulary.word_token == Some(token)
        && let Some((keyword, within)) = run(&tables.keyword_lexer, 0, &text[range.clone()])
        && within.end == range.len()
    {
        token = keyword;
    }
    (token != 0).then(|| (built.merged.ids.symbols[usize::from(token)], range))
}

fn run(lexer: &Dfa, mut state: LexStateId, text: &str) -> Option<(SymbolId, Range<usize>)> {
    let (mut found, mut start, mut end) = (None, 0, 0);
    loop {
        let token = lexer.states.get(usize::from(state))?.token;
        if token != LexState::NO_TOKEN {
            found = Some((token, start..end));
        }
        let Some(character) = text[end..].chars().next() else {
            return found;
        };
        let class = lexer.class_of(character.into());
        let mut edges = lexer.edges_of(state).iter();
        let Some(edge) = edges.find(|edge| (edge.first_class..=edge.last_class).contains(&class))
        else {
            return found;
        };
        (state, end) = (edge.target, end + character.len_utf8());
        if edge.skip {
            start = end;
        }
    }
}
