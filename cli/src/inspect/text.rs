//! Automata as text.

use std::io::{self, Write};
use std::iter::successors;

use treewright_generator::inspect::RuleCost;
use treewright_highlight::printable;
use treewright_tables::{ParseState, StateId};

use super::lexer::Part;
use super::{Automata, START, forks, item_text};

pub fn summary(out: &mut impl Write, automata: &Automata) -> io::Result<()> {
    let (tables, vocabulary) = (&automata.tables, &automata.tables.vocabulary);
    let has_fork = |&state: &StateId| {
        automata
            .cells(state)
            .iter()
            .any(|(actions, _)| forks(actions))
    };
    writeln!(out, "{}", printable(&tables.name))?;
    for (count, what) in [
        (usize::from(vocabulary.token_count) - 1, "tokens"),
        (vocabulary.external_tokens.len(), "of them from the scanner"),
        (
            (vocabulary.grammar_symbol_count - vocabulary.token_count).into(),
            "non-terminals",
        ),
        (vocabulary.fields.len(), "fields"),
        (tables.parser.states.len(), "parse states"),
        (
            automata.all_states().filter(has_fork).count(),
            "of them with a fork",
        ),
        (tables.lexer.states.len(), "lexer states"),
        (tables.keyword_lexer.states.len(), "keyword lexer states"),
    ] {
        writeln!(out, "{count:>8}  {what}")?;
    }
    writeln!(
        out,
        "\nParsing starts in state {START}. See more with --state N, --rule NAME, --all, --lexer or --dot."
    )
}

pub fn write_costs(out: &mut impl Write, costs: &[RuleCost]) -> io::Result<()> {
    writeln!(out, "  states  productions  rule")?;
    costs.iter().try_for_each(|cost| {
        writeln!(
            out,
            "{:>8}  {:>11}  {}",
            cost.states,
            cost.productions,
            printable(&cost.rule)
        )
    })
}

pub fn states(out: &mut impl Write, automata: &Automata, states: &[StateId]) -> io::Result<()> {
    let (parser, vocabulary) = (&automata.tables.parser, &automata.tables.vocabulary);
    let arrivals = automata.arrivals();
    for (position, &id) in states.iter().enumerate() {
        let role = match id {
            0 => ", for recovering from errors",
            START => ", the start",
            _ => "",
        };
        writeln!(
            out,
            "{}state {id}{role}",
            if position > 0 { "\n" } else { "" }
        )?;
        let mut section = |heading: &str, rows: Vec<String>| {
            let mut headings = [heading].into_iter();
            let mut rows = rows.iter().filter(|row| !row.is_empty());
            rows.try_for_each(|row| {
                writeln!(
                    out,
                    "  {:<10}{}",
                    headings.next().unwrap_or(""),
                    printable(row)
                )
            })
        };
        if let Some(notes) = &automata.notes {
            let notes = &notes.states[usize::from(id)];
            section("after", vec![notes.path.join(" ")])?;
            section("as in", vec![notes.text.replace('\n', r"\n")])?;
        } else {
            let back = successors(arrivals.get(&id), |step| arrivals.get(&step.from));
            let mut path: Vec<&str> = back.map(|step| automata.name(step.symbol)).collect();
            path.reverse();
            section("after", vec![path.join(" ")])?;
        }
        section("items", automata.items(id).iter().map(item_text).collect())?;

        let state = &parser.states[usize::from(id)];
        let ends_extra = state.lex_state == ParseState::END_OF_EXTRA;
        let cell = |(actions, tokens): (_, Vec<_>)| {
            let tokens = if ends_extra {
                "anything".to_owned()
            } else {
                automata.names_of(&tokens).join(" ")
            };
            format!("{}  on  {tokens}", automata.describe(actions))
        };
        section(
            "actions",
            automata.cells(id).into_iter().map(cell).collect(),
        )?;
        let gotos = automata
            .transitions(id)
            .filter(|step| !automata.is_token(step.symbol));
        section(
            "gotos",
            gotos
                .map(|step| format!("{} to {}", automata.name(step.symbol), step.to))
                .collect(),
        )?;

        section(
            "lexer",
            Vec::from_iter((!ends_extra).then(|| format!("starts in {}", state.lex_state))),
        )?;
        let valid = parser
            .external_sets
            .get(usize::from(state.external_set))
            .into_iter()
            .flatten();
        let external = vocabulary
            .external_tokens
            .iter()
            .zip(valid)
            .filter(|&(_, &is_valid)| is_valid);
        section(
            "scanner",
            vec![Vec::from_iter(external.map(|(&token, _)| automata.name(token))).join(" ")],
        )?;
        let reserved = &parser.reserved_sets[usize::from(state.reserved_set)];
        section("reserved", vec![automata.names_of(reserved).join(" ")])?;
    }
    Ok(())
}

pub fn lexer(out: &mut impl Write, automata: &Automata, parts: &[Part]) -> io::Result<()> {
    for part in parts {
        let kind = if part.is_keywords { "keyword" } else { "lexer" };
        for state in &part.states {
            let role = if state.is_start { ", a start" } else { "" };
            let token = state
                .token
                .map(|token| format!(", accepts {}", automata.name(token)));
            writeln!(
                out,
                "{kind} state {}{role}{}",
                state.id,
                token.unwrap_or_default()
            )?;
            for edge in &state.edges {
                let verb = if edge.skip { "skip" } else { "go" };
                writeln!(out, "  {verb} to {}  on  {}", edge.target, edge.characters)?;
            }
        }
    }
    Ok(())
}
