//! Automata as graphs for Graphviz.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use treewright_tables::{Action, StateId, SymbolId};
use treewright_tools::formats::dot_escape;

use super::lexer::Part;
use super::{Automata, START, Selection, forks, item_text};

/// The most symbols that a label lists, the most items, and the most characters in one of its lines.
const SYMBOLS_SHOWN: usize = 6;
const ITEMS_SHOWN: usize = 12;
const LINE_CHARS: usize = 200;

const PREAMBLE: &str = r#"  rankdir=LR
  node [fontname=monospace, fontsize=10]
  edge [fontname=monospace, fontsize=10]"#;

/// Shifts are solid and gotos dashed. A state that forks is red.
pub fn parser(out: &mut impl Write, automata: &Automata, selection: &Selection) -> io::Result<()> {
    writeln!(out, "digraph parser {{\n{PREAMBLE}\n  node [shape=box]")?;
    let mut shown: BTreeSet<StateId> = automata.parse_states(selection).into_iter().collect();
    if matches!(selection, Selection::All) {
        // Recovery can go anywhere, and no transition leads there.
        shown.remove(&0);
    }
    for &state in &shown {
        state_node(out, automata, state)?;
    }

    // All the states outside a rule are one, and are `None`.
    let mut edges = BTreeMap::<(Option<StateId>, StateId, bool), BTreeSet<SymbolId>>::new();
    for step in automata
        .all_states()
        .flat_map(|state| automata.transitions(state))
    {
        let from = match (
            selection,
            shown.contains(&step.from),
            shown.contains(&step.to),
        ) {
            (Selection::Rule(_), false, true) => None,
            (Selection::Rule(_), _, false) | (_, false, _) => continue,
            _ => Some(step.from),
        };
        edges
            .entry((from, step.to, automata.is_token(step.symbol)))
            .or_default()
            .insert(step.symbol);
    }
    for ((from, to, is_shift), symbols) in edges {
        if shown.insert(to) {
            writeln!(out, "  s{to} [label=\"{to}\", shape=ellipse, color=gray]")?;
        }
        let from = match from {
            Some(from) => format!("s{from}"),
            None => {
                writeln!(out, "  before{to} [shape=point]")?;
                format!("before{to}")
            }
        };
        let label = escaped(&few(automata, &Vec::from_iter(symbols)));
        let style = if is_shift { "" } else { ", style=dashed" };
        writeln!(out, "  {from} -> s{to} [label=\"{label}\"{style}]")?;
    }
    writeln!(out, "}}")
}

fn state_node(out: &mut impl Write, automata: &Automata, state: StateId) -> io::Result<()> {
    let (items, cells) = (automata.items(state), automata.cells(state));
    let mut lines: Vec<String> = items.iter().take(ITEMS_SHOWN).map(item_text).collect();
    lines.extend(
        (items.len() > ITEMS_SHOWN).then(|| format!("and {} more", items.len() - ITEMS_SHOWN)),
    );
    for (actions, tokens) in &cells {
        if !matches!(actions, [Action::Shift { .. } | Action::ShiftExtra]) {
            lines.push(format!(
                "{} on {}",
                automata.describe(actions),
                few(automata, tokens)
            ));
        }
    }
    let label: String = lines.iter().map(|line| escaped(line) + r"\l").collect();
    let color = if cells.iter().any(|(actions, _)| forks(actions)) {
        ", color=red"
    } else {
        ""
    };
    let weight = if state == START { ", penwidth=2" } else { "" };
    writeln!(
        out,
        "  s{state} [label=\"{state}\\n{label}\"{color}{weight}]"
    )
}

/// Start states are bold, those that accept have two rings, and skips are dashed.
pub fn lexer(out: &mut impl Write, automata: &Automata, parts: &[Part]) -> io::Result<()> {
    writeln!(out, "digraph lexer {{\n{PREAMBLE}")?;
    for part in parts {
        let name = if part.is_keywords {
            "keywords"
        } else {
            "tokens"
        };
        writeln!(out, "  subgraph cluster_{name} {{\n    label={name}")?;
        for state in &part.states {
            let (id, weight) = (state.id, if state.is_start { ", penwidth=2" } else { "" });
            let (token, rings) = match state.token {
                Some(token) => (
                    format!("\\n{}", escaped(automata.name(token))),
                    ", peripheries=2",
                ),
                None => (String::new(), ""),
            };
            writeln!(out, "    {name}{id} [label=\"{id}{token}\"{rings}{weight}]")?;
            for edge in &state.edges {
                let (label, style) = (
                    escaped(&edge.characters),
                    if edge.skip { ", style=dashed" } else { "" },
                );
                writeln!(
                    out,
                    "    {name}{id} -> {name}{} [label=\"{label}\"{style}]",
                    edge.target
                )?;
            }
        }
        writeln!(out, "  }}")?;
    }
    writeln!(out, "}}")
}

fn few(automata: &Automata, symbols: &[SymbolId]) -> String {
    let (shown, others) = symbols.split_at(symbols.len().min(SYMBOLS_SHOWN));
    let shown = automata.names_of(shown).join(" ");
    if others.is_empty() {
        shown
    } else {
        format!("{shown} and {} more", others.len())
    }
}

fn escaped(line: &str) -> String {
    let mut text = String::new();
    for (count, character) in line.chars().enumerate() {
        match dot_escape(character) {
            _ if count == LINE_CHARS => return text + "…",
            Some(escape) => text += escape,
            None => text.push(character),
        }
    }
    text
}
