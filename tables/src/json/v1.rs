//! Version 1 of `tables.json`. Files in this form exist, so nothing here may change its meaning.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::validate::{Item, items};
use crate::{self as memory, Dfa, Entry, LexEdge, ParseTable, Tables, TablesError, Vocabulary};

// `Option::deserialize` makes a member that may be null one that must be there.
#[derive(Serialize, Deserialize)]
pub(super) struct File {
    format: String,
    format_version: u32,
    name: String,
    version: Version,
    token_count: u16,
    non_terminal_count: u16,
    #[serde(deserialize_with = "Option::deserialize")]
    word_token: Option<u16>,
    symbols: Vec<Symbol>,
    fields: Vec<String>,
    productions: Vec<Production>,
    supertypes: Vec<Family>,
    non_terminal_aliases: Vec<Family>,
    external_tokens: Vec<u16>,
    external_sets: Vec<Vec<bool>>,
    reserved_sets: Vec<Vec<u16>>,
    action_lists: Vec<ActionList>,
    states: Vec<State>,
    lexer: Lexer,
    #[serde(deserialize_with = "Option::deserialize")]
    keyword_lexer: Option<Lexer>,
}

#[derive(Serialize, Deserialize)]
struct Version {
    major: u8,
    minor: u8,
    patch: u8,
}

/// Declares a struct that has just the members of its namesake in memory.
macro_rules! mirror {
    ($name:ident { $($member:ident: $type:ty),* }) => {
        #[derive(Serialize, Deserialize)]
        struct $name { $($member: $type),* }

        impl From<memory::$name> for $name {
            fn from(memory::$name { $($member),* }: memory::$name) -> Self {
                Self { $($member),* }
            }
        }

        impl From<$name> for memory::$name {
            fn from($name { $($member),* }: $name) -> Self {
                Self { $($member),* }
            }
        }
    };
}

mirror!(Symbol {
    name: String,
    visible: bool,
    named: bool,
    supertype: bool,
    public: u16
});
mirror!(FieldEntry {
    field: u16,
    position: u8,
    inherited: bool
});

#[derive(Serialize, Deserialize)]
struct Production {
    aliases: Vec<u16>,
    fields: Vec<FieldEntry>,
}

#[derive(Serialize, Deserialize)]
struct Family {
    symbol: u16,
    members: Vec<u16>,
}

#[derive(Serialize, Deserialize)]
struct ActionList {
    actions: Vec<Action>,
    reusable: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Action {
    Shift {
        state: u16,
        repetition: bool,
    },
    ShiftExtra,
    Reduce {
        symbol: u16,
        child_count: u8,
        dynamic_precedence: i16,
        production: u16,
    },
    Accept,
    Recover,
}

/// Converts between the two `Action`s, which are alike.
macro_rules! convert_action {
    ($from:ty => $to:ty) => {
        impl From<$from> for $to {
            fn from(action: $from) -> Self {
                type From = $from;
                match action {
                    From::Shift { state, repetition } => Self::Shift { state, repetition },
                    From::ShiftExtra => Self::ShiftExtra,
                    From::Reduce {
                        symbol,
                        child_count,
                        dynamic_precedence,
                        production,
                    } => Self::Reduce {
                        symbol,
                        child_count,
                        dynamic_precedence,
                        production,
                    },
                    From::Accept => Self::Accept,
                    From::Recover => Self::Recover,
                }
            }
        }
    };
}

convert_action!(Action => memory::Action);
convert_action!(memory::Action => Action);

#[derive(Serialize, Deserialize)]
struct State {
    #[serde(deserialize_with = "Option::deserialize")]
    lex_state: Option<u16>,
    external_set: u16,
    reserved_set: u16,
    primary: u16,
    /// A token and its action list.
    actions: Vec<(u16, u16)>,
    /// A non-terminal and the next state.
    gotos: Vec<(u16, u16)>,
}

#[derive(Serialize, Deserialize)]
struct Lexer {
    class_count: u16,
    /// A range's first code point and its class.
    ranges: Vec<(u32, u16)>,
    states: Vec<LexState>,
}

#[derive(Serialize, Deserialize)]
struct LexState {
    #[serde(deserialize_with = "Option::deserialize")]
    token: Option<u16>,
    /// The first class, the last class, the target, and whether it skips.
    edges: Vec<(u16, u16, u16, bool)>,
}

fn convert<A: Into<B>, B>(list: impl IntoIterator<Item = A>) -> Vec<B> {
    list.into_iter().map(Into::into).collect()
}

impl File {
    pub fn new(tables: &Tables) -> Self {
        let (vocabulary, parser) = (tables.vocabulary.clone(), &tables.parser);
        let families = |list: Vec<(u16, Vec<u16>)>| {
            let family = |(symbol, members)| Family { symbol, members };
            list.into_iter().map(family).collect()
        };
        let production = |production: memory::Production| Production {
            aliases: production.aliases,
            fields: convert(production.fields),
        };
        let action_list = |list: &memory::ActionList| ActionList {
            actions: convert(list.actions.iter().copied()),
            reusable: list.reusable,
        };
        let state = |(id, state): (u16, &memory::ParseState)| {
            let cells = parser.row(id).iter().map(|cell| (cell.symbol, cell.value));
            let (actions, gotos) = cells.partition(|cell| cell.0 < vocabulary.token_count);
            State {
                lex_state: Some(state.lex_state)
                    .filter(|&lex_state| lex_state != memory::ParseState::END_OF_EXTRA),
                external_set: state.external_set,
                reserved_set: state.reserved_set,
                primary: state.primary,
                actions,
                gotos,
            }
        };
        let [major, minor, patch] = tables.version;
        let keywords = &tables.keyword_lexer;
        Self {
            format: super::FORMAT.to_owned(),
            format_version: 1,
            name: tables.name.clone(),
            version: Version {
                major,
                minor,
                patch,
            },
            token_count: vocabulary.token_count,
            non_terminal_count: vocabulary.grammar_symbol_count - vocabulary.token_count,
            word_token: vocabulary.word_token,
            symbols: convert(vocabulary.symbols),
            fields: vocabulary.fields,
            productions: vocabulary.productions.into_iter().map(production).collect(),
            supertypes: families(vocabulary.supertypes),
            non_terminal_aliases: families(vocabulary.non_terminal_aliases),
            external_tokens: vocabulary.external_tokens,
            external_sets: parser.external_sets.clone(),
            reserved_sets: parser.reserved_sets.clone(),
            action_lists: parser.action_lists.iter().map(action_list).collect(),
            states: (0..=u16::MAX).zip(&parser.states).map(state).collect(),
            lexer: Lexer::new(&tables.lexer),
            keyword_lexer: (!keywords.states.is_empty()).then(|| Lexer::new(keywords)),
        }
    }

    /// Checks only what the types in memory cannot hold or could not blame on the right item.
    pub fn into_tables(self) -> Result<Tables, TablesError> {
        let (mut states, mut entries) = (Vec::new(), Vec::new());
        for (item, state) in items("parse state", &self.states) {
            let is_token = |cell: &(u16, u16)| cell.0 < self.token_count;
            item.require(
                state.actions.iter().all(is_token),
                "an action is for no token",
            )?;
            item.require(!state.gotos.iter().any(is_token), "a goto is for a token")?;
            let count = state.actions.len() + state.gotos.len();
            item.require(count <= u16::MAX.into(), "it has too many cells")?;
            item.require(
                state.lex_state != Some(u16::MAX),
                "its lex state is out of range",
            )?;
            states.push(memory::ParseState {
                first_entry: entries.len() as u32,
                entry_count: count as u16,
                lex_state: state.lex_state.unwrap_or(memory::ParseState::END_OF_EXTRA),
                external_set: state.external_set,
                reserved_set: state.reserved_set,
                primary: state.primary,
            });
            let cells = state.actions.iter().chain(&state.gotos);
            entries.extend(cells.map(|&(symbol, value)| Entry { symbol, value }));
        }
        let families = |list: Vec<Family>| {
            let pairs = list
                .into_iter()
                .map(|family| (family.symbol, family.members));
            pairs.collect()
        };
        let production = |production: Production| memory::Production {
            aliases: production.aliases,
            fields: convert(production.fields),
        };
        let action_list = |list: ActionList| memory::ActionList {
            actions: list.actions.into_iter().map(Into::into).collect(),
            reusable: list.reusable,
        };
        Ok(Tables {
            name: self.name,
            version: [self.version.major, self.version.minor, self.version.patch],
            vocabulary: Vocabulary {
                symbols: convert(self.symbols),
                token_count: self.token_count,
                grammar_symbol_count: self.token_count.saturating_add(self.non_terminal_count),
                word_token: self.word_token,
                external_tokens: self.external_tokens,
                fields: self.fields,
                productions: self.productions.into_iter().map(production).collect(),
                supertypes: families(self.supertypes),
                non_terminal_aliases: families(self.non_terminal_aliases),
            },
            parser: ParseTable {
                states,
                entries: entries.into(),
                action_lists: self.action_lists.into_iter().map(action_list).collect(),
                external_sets: self.external_sets,
                reserved_sets: self.reserved_sets,
            },
            lexer: self.lexer.into_dfa(["lex range", "lex state"])?,
            keyword_lexer: match self.keyword_lexer {
                Some(lexer) => lexer.into_dfa(["keyword lex range", "keyword lex state"])?,
                None => Dfa::default(),
            },
        })
    }
}

impl Lexer {
    fn new(dfa: &Dfa) -> Self {
        let beyond_ascii = dfa.range_starts.iter().copied().zip(&dfa.range_classes);
        let ranges = (0..).zip(&dfa.ascii_classes).chain(beyond_ascii);
        let mut ranges = Vec::from_iter(ranges.map(|(start, &class)| (start, class)));
        ranges.dedup_by_key(|range| range.1);
        let edge = |edge: &LexEdge| (edge.first_class, edge.last_class, edge.target, edge.skip);
        let state = |(id, state): (u16, &memory::LexState)| LexState {
            token: Some(state.token).filter(|&token| token != memory::LexState::NO_TOKEN),
            edges: dfa.edges_of(id).iter().map(edge).collect(),
        };
        Self {
            class_count: dfa.class_count,
            ranges,
            states: (0..=u16::MAX).zip(&dfa.states).map(state).collect(),
        }
    }

    fn into_dfa(self, [range_part, state_part]: [&'static str; 2]) -> Result<Dfa, TablesError> {
        let (ranges, class_count) = (&self.ranges, self.class_count);
        let starts_at_zero = ranges.first().is_some_and(|range| range.0 == 0);
        Item(range_part, 0).require(starts_at_zero, "it must exist, and start at 0")?;
        for (item, &(start, class)) in items(range_part, ranges) {
            let is_in_order = item.1 == 0 || ranges[item.1 - 1].0 < start;
            item.require(is_in_order, "it is out of order")?;
            let is_known = (Dfa::UNDECODABLE..class_count).contains(&class);
            item.require(is_known, "its class is out of range")?;
        }
        let holding = |code_point| ranges.partition_point(|range| range.0 <= code_point) - 1;
        let beyond_ascii = &ranges[holding(128)..];
        let mut dfa = Dfa {
            class_count,
            ascii_classes: (0..128).map(|byte| ranges[holding(byte)].1).collect(),
            range_starts: beyond_ascii.iter().map(|range| range.0.max(128)).collect(),
            range_classes: beyond_ascii.iter().map(|range| range.1).collect(),
            ..Dfa::default()
        };
        Item(state_part, 0).require(!self.states.is_empty(), "it must exist")?;
        let mut shared = HashMap::new();
        for (item, state) in items(state_part, &self.states) {
            item.require(state.token != Some(u16::MAX), "its token is out of range")?;
            item.require(
                state.edges.len() <= class_count.into(),
                "it has too many edges",
            )?;
            let first_edge = *shared.entry(&state.edges).or_insert(dfa.edges.len());
            if first_edge == dfa.edges.len() {
                for &(first_class, last_class, target, skip) in &state.edges {
                    let is_run = first_class <= last_class && last_class < class_count;
                    item.require(is_run, "an edge's classes are out of range")?;
                    let is_state = usize::from(target) < self.states.len();
                    item.require(is_state, "an edge's target is out of range")?;
                    dfa.edges.push(LexEdge {
                        first_class,
                        last_class,
                        target,
                        skip,
                    });
                }
            }
            dfa.states.push(memory::LexState {
                first_edge: first_edge as u32,
                edge_count: state.edges.len() as u16,
                token: state.token.unwrap_or(memory::LexState::NO_TOKEN),
            });
        }
        Ok(dfa)
    }
}

/// The members that lead to the list which holds an item, and the item's position in it.
pub(super) fn place_of(part: &str, index: usize) -> (&'static [&'static str], Option<usize>) {
    let path: &[&str] = match part {
        "symbol" => &["symbols"],
        "field" => return (&["fields"], index.checked_sub(1)),
        "production" => &["productions"],
        "supertype" => &["supertypes"],
        "alias list" => &["non_terminal_aliases"],
        "external token" => &["external_tokens"],
        "external set" => &["external_sets"],
        "reserved set" => &["reserved_sets"],
        "action list" => &["action_lists"],
        "parse state" => &["states"],
        "lex range" => &["lexer", "ranges"],
        "lex state" => &["lexer", "states"],
        "keyword lex range" => &["keyword_lexer", "ranges"],
        "keyword lex state" => &["keyword_lexer", "states"],
        _ => &[],
    };
    (path, Some(index))
}
