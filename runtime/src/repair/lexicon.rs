//! What the search knows of a grammar's tokens and states. Grammars carry no hints for it, so all
//! this comes from the tokens' names and from the parse table.

use std::sync::OnceLock;

use crate::ids::{Action, StateId, SymbolId};
use crate::language::{END_OF_INPUT, Grammar};

/// What a token is for, to judge by its name. Those that are likelier to be missing come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    Separator,
    Closer,
    Opener,
    Quote,
    /// The token that names are made of, if the grammar says which.
    Word,
    Operator,
    Keyword,
    /// Any other with a name, which may have many spellings.
    Named,
    Hidden,
}

impl Role {
    pub const ALL: [Self; 9] = [
        Self::Separator,
        Self::Closer,
        Self::Opener,
        Self::Quote,
        Self::Word,
        Self::Operator,
        Self::Keyword,
        Self::Named,
        Self::Hidden,
    ];

    fn of(grammar: &Grammar, symbol: SymbolId) -> Self {
        let (kind, name) = (grammar.kind(symbol), grammar.name(symbol).unwrap_or(""));
        match name {
            _ if grammar.word_token() == Some(symbol) => Self::Word,
            _ if !kind.visible || name.trim_matches([' ', '\n', '\r', '\0']).is_empty() => {
                Self::Hidden
            }
            _ if kind.named => Self::Named,
            "," | ";" | ":" => Self::Separator,
            _ if name.ends_with(['(', '[', '{']) => Self::Opener,
            _ if name.starts_with([')', ']', '}']) || name.ends_with([')', ']', '}']) => {
                Self::Closer
            }
            _ if name.ends_with(['"', '\'', '`']) => Self::Quote,
            _ if name.contains(char::is_alphanumeric) => Self::Keyword,
            _ => Self::Operator,
        }
    }

    /// How unlikely it is that the writer left one out. Ten is about one slip of the hand.
    pub fn cost_of_insertion(self) -> u32 {
        match self {
            Self::Separator | Self::Closer => 9,
            Self::Opener | Self::Quote => 11,
            Self::Word => 12,
            Self::Operator => 13,
            Self::Keyword => 15,
            Self::Named => 16,
            Self::Hidden => 24,
        }
    }

    /// How unlikely it is that the writer did not mean one.
    pub fn cost_of_deletion(self) -> u32 {
        match self {
            Self::Word | Self::Keyword | Self::Named | Self::Hidden => 14,
            Self::Operator => 13,
            _ => 12,
        }
    }
}

/// What one state can do.
pub(super) struct StateFacts {
    /// The tokens that it has actions for, but extras and the end, from the likeliest to be missing.
    pub tokens: Box<[SymbolId]>,
    /// The most children that any of its reductions has.
    pub most_children: u8,
    /// Whether it waits for `_nothing`, the token that matches no text. An imported grammar refuses
    /// a token by shifting it into such a state.
    is_dead_end: bool,
    /// Whether it can join two lists, and the states that lists lead to from it.
    joins_lists: bool,
    after_lists: Box<[StateId]>,
}

struct Entries {
    roles: Box<[Role]>,
    state_facts: Box<[OnceLock<StateFacts>]>,
}

/// Filled as errors need it.
#[derive(Default)]
struct Lexicon(OnceLock<Entries>);

fn entries(grammar: &Grammar) -> &Entries {
    grammar.derived::<Lexicon>().0.get_or_init(|| Entries {
        roles: (0..grammar.vocabulary.token_count)
            .map(|symbol| Role::of(grammar, SymbolId(symbol)))
            .collect(),
        state_facts: (grammar.automaton.modes.iter())
            .map(|_| OnceLock::new())
            .collect(),
    })
}

/// Unrecognised text counts as an operator.
pub(super) fn role(grammar: &Grammar, symbol: SymbolId) -> Role {
    let roles = &entries(grammar).roles;
    (roles.get(usize::from(symbol)).copied()).unwrap_or(Role::Operator)
}

pub(super) fn state_facts(grammar: &Grammar, state: StateId) -> &StateFacts {
    entries(grammar).state_facts[usize::from(state)].get_or_init(|| {
        let (mut tokens, mut most_children) = (Vec::new(), 0);
        let (mut joins_lists, mut after_lists) = (false, Vec::new());
        for (symbol, cell) in grammar.automaton.row(state) {
            if !grammar.is_token(symbol) {
                after_lists.extend(grammar.is_list(symbol).then_some(StateId(cell)));
                continue;
            }
            let mut is_useful = false;
            for action in grammar.automaton.actions(state, symbol) {
                is_useful |= action != Action::ShiftExtra;
                if let Action::Reduce {
                    symbol,
                    child_count,
                    ..
                } = action
                {
                    most_children = most_children.max(child_count);
                    joins_lists |= child_count == 2 && grammar.is_list(symbol);
                }
            }
            tokens.extend((is_useful && symbol != END_OF_INPUT).then_some(symbol));
        }
        let count = tokens.len();
        tokens.retain(|&token| grammar.name(token) != Some("_nothing"));
        let is_dead_end = tokens.len() < count;
        tokens.sort_unstable_by_key(|&symbol| (rank(grammar, symbol), symbol));
        StateFacts {
            tokens: tokens.into(),
            most_children,
            is_dead_end,
            joins_lists,
            after_lists: after_lists.into(),
        }
    })
}

pub(super) fn is_dead_end(grammar: &Grammar, state: StateId) -> bool {
    state_facts(grammar, state).is_dead_end
}

/// Whether a state lies between the elements of a list.
pub(super) fn is_in_list(grammar: &Grammar, state: StateId) -> bool {
    let mut next = state_facts(grammar, state).after_lists.iter();
    next.any(|&next| state_facts(grammar, next).joins_lists)
}

/// Orders tokens by how likely they are to be missing.
pub(super) fn rank(grammar: &Grammar, symbol: SymbolId) -> (Role, usize) {
    match role(grammar, symbol) {
        role if role <= Role::Operator => (role, grammar.name(symbol).map_or(0, str::len)),
        role => (role, 0),
    }
}
