//! The plainest parser that can run the tables: no scanner, no recovery, and the last of several
//! actions. Trees show tokens' text in quotes, and a dynamic precedence as `^n`.

use treewright_tables::{Action, Dfa, LexState, ParseState, StateId, SymbolId, Tables};

#[derive(Clone)]
struct Node {
    symbol: SymbolId,
    text: String,
    children: Vec<Node>,
    production: u16,
    dynamic_precedence: i16,
    extra: bool,
}

/// A character, or `None` for a byte that does not decode.
type Unit = Option<char>;

pub fn parse(tables: &Tables, input: &[u8]) -> Option<String> {
    let decoded = input.utf8_chunks().flat_map(|chunk| {
        let invalid = chunk.invalid().iter().map(|_| None);
        chunk.valid().chars().map(Some).chain(invalid)
    });
    let input: Vec<Unit> = decoded.collect();
    let mut rest = &input[..];
    let mut stack: Vec<(StateId, Node)> = Vec::new();
    let mut lookahead = None;
    let top = |stack: &[(StateId, Node)]| stack.last().map_or(1, |entry| entry.0);
    loop {
        let state = top(&stack);
        let ends_extra =
            tables.parser.states[usize::from(state)].lex_state == ParseState::END_OF_EXTRA;
        if lookahead.is_none() && !ends_extra {
            lookahead = Some(next_token(tables, state, &mut rest)?);
        }
        let symbol = lookahead.as_ref().map_or(0, |token| token.symbol);
        let cell = &tables.parser.action_lists[usize::from(entry(tables, state, symbol)?)];
        let is_taken = |action: &&Action| {
            !matches!(
                action,
                Action::Shift {
                    repetition: true,
                    ..
                }
            )
        };
        match *cell.actions.iter().rfind(is_taken)? {
            Action::Shift { state, .. } => stack.push((state, lookahead.take()?)),
            Action::ShiftExtra => stack.push((
                state,
                Node {
                    extra: true,
                    ..lookahead.take()?
                },
            )),
            Action::Reduce {
                symbol,
                child_count,
                dynamic_precedence,
                production,
            } => {
                let end = stack
                    .iter()
                    .rposition(|entry| !entry.1.extra)
                    .map_or(0, |last| last + 1);
                let trailing = stack.split_off(end);
                let mut children: Vec<Node> = Vec::new();
                while children.iter().filter(|child| !child.extra).count() < child_count.into() {
                    children.insert(0, stack.pop()?.1);
                }
                let state = entry(tables, top(&stack), symbol)?;
                let (text, extra) = (String::new(), ends_extra && state == top(&stack));
                stack.push((
                    state,
                    Node {
                        symbol,
                        text,
                        children,
                        production,
                        dynamic_precedence,
                        extra,
                    },
                ));
                stack.extend(trailing.into_iter().map(|(_, node)| (state, node)));
            }
            Action::Accept => {
                let nodes = stack.iter().flat_map(|(_, node)| show(tables, node, 0));
                return Some(nodes.collect::<Vec<_>>().join(" "));
            }
            Action::Recover => return None,
        }
    }
}

fn entry(tables: &Tables, state: StateId, symbol: SymbolId) -> Option<u16> {
    let found = tables
        .parser
        .row(state)
        .iter()
        .find(|entry| entry.symbol == symbol);
    found.map(|entry| entry.value)
}

fn next_token(tables: &Tables, state: StateId, rest: &mut &[Unit]) -> Option<Node> {
    let modes = tables.parser.states[usize::from(state)];
    let (mut symbol, start, end) = run(&tables.lexer, modes.lex_state, rest)?;
    if tables.vocabulary.word_token == Some(symbol)
        && let Some((keyword, _, length)) = run(&tables.keyword_lexer, 0, &rest[start..])
    {
        let reserved = &tables.parser.reserved_sets[usize::from(modes.reserved_set)];
        if start + length == end
            && (entry(tables, state, keyword).is_some() || reserved.contains(&keyword))
        {
            symbol = keyword;
        }
    }
    let text = rest[start.min(end)..end]
        .iter()
        .map(|unit| unit.unwrap_or('?'))
        .collect();
    *rest = &rest[end..];
    Some(Node {
        symbol,
        text,
        children: Vec::new(),
        production: 0,
        dynamic_precedence: 0,
        extra: false,
    })
}

/// A token with its start and end.
fn run(dfa: &Dfa, mut state: u16, input: &[Unit]) -> Option<(SymbolId, usize, usize)> {
    let (mut start, mut position, mut found) = (0, 0, None);
    loop {
        let token = dfa.states[usize::from(state)].token;
        if token != LexState::NO_TOKEN {
            found = Some((token, position));
        }
        let class = match input.get(position) {
            None => Dfa::END_OF_INPUT,
            Some(None) => Dfa::UNDECODABLE,
            Some(&Some(c)) => dfa.class_of(c.into()),
        };
        let mut edges = dfa.edges_of(state).iter();
        let Some(edge) = edges.find(|edge| (edge.first_class..=edge.last_class).contains(&class))
        else {
            return found.map(|(token, end)| (token, start, end));
        };
        position = input.len().min(position + 1);
        start = if edge.skip { position } else { start };
        state = edge.target;
    }
}

/// The visible nodes that `node` stands for.
fn show(tables: &Tables, node: &Node, alias: SymbolId) -> Vec<String> {
    let vocabulary = &tables.vocabulary;
    let production = &vocabulary.productions[usize::from(node.production)];
    let mut parts = Vec::new();
    if node.dynamic_precedence != 0 {
        parts.push(format!("^{}", node.dynamic_precedence));
    }
    let mut position = 0;
    for child in &node.children {
        if child.extra {
            parts.extend(show(tables, child, 0));
            continue;
        }
        let alias = production
            .aliases
            .get(usize::from(position))
            .copied()
            .unwrap_or(0);
        let field = production
            .fields
            .iter()
            .find(|f| f.position == position && !f.inherited);
        let label = field.map(|f| format!("{}:", vocabulary.fields[usize::from(f.field) - 1]));
        let label = label.unwrap_or_default();
        parts.extend(
            show(tables, child, alias)
                .iter()
                .map(|part| format!("{label}{part}")),
        );
        position += 1;
    }
    let symbol = &vocabulary.symbols[usize::from(if alias == 0 { node.symbol } else { alias })];
    if node.symbol < vocabulary.token_count {
        parts.push(format!("'{}'", node.text));
    }
    if symbol.visible && symbol.named {
        parts.insert(0, symbol.name.clone());
        parts = vec![format!("({})", parts.join(" "))];
    }
    parts
}
