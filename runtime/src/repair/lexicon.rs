//! What the search knows of a grammar's tokens and states. Grammars carry no hints for it, so all
//! this comes from the tokens' names and from the parse table.

use std::sync::OnceLock;

use treewright_tables::{Action, StateId, SymbolId};

use crate::language::{END_OF_INPUT, Grammar};

/// What a token is for, to judge by its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    Separator,
    Closer,
    Opener,
    Quote,
    Operator,
    Keyword,
    /// It has many spellings, as a name or a number does.
    Named,
    Hidden,
}

impl Role {
    fn of(grammar: &Grammar, symbol: SymbolId) -> Self {
        let (kind, name) = (grammar.kind(symbol), grammar.name(symbol).unwrap_or(""));
        match name {
            _ if !kind.visible || name.trim().is_empty() => Self::Hidden,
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
            Self::Operator => 13,
            Self::Named => 14,
            Self::Keyword => 15,
            Self::Hidden => 24,
        }
    }

    /// How unlikely it is that the writer did not mean one.
    pub fn cost_of_deletion(self) -> u32 {
        match self {
            Self::Keyword | Self::Named | Self::Hidden => 16,
            _ => 12,
        }
    }
}

/// What one state can do.
pub(super) struct Outlook {
    /// The tokens that it has actions for, but extras and the end, from the likeliest to be missing.
    pub tokens: Box<[SymbolId]>,
    /// The fewest and the most children that its reductions have. Both are 0 if it has none.
    pub fewest_children: u8,
    pub most_children: u8,
}

struct Entries {
    roles: Box<[Role]>,
    outlooks: Box<[OnceLock<Outlook>]>,
}

/// Filled as errors need it.
#[derive(Default)]
pub(crate) struct Lexicon(OnceLock<Entries>);

fn entries(grammar: &Grammar) -> &Entries {
    grammar.lexicon.0.get_or_init(|| Entries {
        roles: (0..grammar.vocabulary.token_count)
            .map(|symbol| Role::of(grammar, symbol))
            .collect(),
        outlooks: (grammar.automaton.modes.iter())
            .map(|_| OnceLock::new())
            .collect(),
    })
}

/// Unrecognised text counts as an operator.
pub(super) fn role(grammar: &Grammar, symbol: SymbolId) -> Role {
    let roles = &entries(grammar).roles;
    (roles.get(usize::from(symbol)).copied()).unwrap_or(Role::Operator)
}

pub(super) fn outlook(grammar: &Grammar, state: StateId) -> &Outlook {
    entries(grammar).outlooks[usize::from(state)].get_or_init(|| {
        let (mut tokens, mut fewest, mut most) = (Vec::new(), u8::MAX, 0);
        for (symbol, list) in grammar.automaton.row(state) {
            if symbol >= grammar.vocabulary.token_count {
                continue;
            }
            let mut is_useful = false;
            for action in grammar.automaton.list(list) {
                is_useful |= action != Action::ShiftExtra;
                if let Action::Reduce { child_count, .. } = action {
                    (fewest, most) = (fewest.min(child_count), most.max(child_count));
                }
            }
            tokens.extend((is_useful && symbol != END_OF_INPUT).then_some(symbol));
        }
        tokens.sort_unstable_by_key(|&symbol| (rank(grammar, symbol), symbol));
        Outlook {
            tokens: tokens.into(),
            fewest_children: fewest.min(most),
            most_children: most,
        }
    })
}

/// Orders tokens by how likely they are to be missing. Of named ones, that is a plain word.
pub(super) fn rank(grammar: &Grammar, symbol: SymbolId) -> (u32, bool, usize) {
    let role = role(grammar, symbol);
    let length = match role {
        Role::Named | Role::Hidden | Role::Keyword => 0,
        _ => grammar.name(symbol).map_or(0, str::len),
    };
    let is_word = grammar.vocabulary.word_token == Some(symbol);
    (role.cost_of_insertion(), !is_word, length)
}
