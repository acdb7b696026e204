//! The check at the door: tables that pass it can be indexed without further checks.

use crate::{Action, Dfa, Entry, LexState, ParseState, StateId, SymbolId, Tables, Vocabulary};

/// Why tables were refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TablesError {
    /// One of the rules stated on the tables' types does not hold.
    #[error("invalid tables: {part} {index}: {cause}")]
    Invalid {
        /// The kind of item at fault, such as `parse state`.
        part: &'static str,
        /// Which of those items it is.
        index: usize,
        /// What is wrong with it.
        cause: &'static str,
    },
    /// The bytes are not tables, or are cut short.
    #[error("the data is damaged, or does not hold Treewright tables")]
    Malformed,
    /// The bytes are in a format that this release does not read.
    #[error("the tables have format version {found}, but this release reads version {supported}")]
    Version {
        /// The version of the data.
        found: u32,
        /// The version that this release reads.
        supported: u32,
    },
}

pub(crate) type Checked = Result<(), TablesError>;

/// The two highest symbol ids belong to error nodes.
const MAX_SYMBOLS: usize = u16::MAX as usize - 1;
const MAX_ITEMS: usize = u16::MAX as usize;

impl Tables {
    /// Checks that every index is in range, that every sorted list is sorted, and that a lexer
    /// cannot loop at the end of input.
    ///
    /// That is quick, and enough for tables that the generator built. Those from anywhere else need
    /// [`Tables::verify`], since their reductions may go round in a circle.
    pub fn validate(&self) -> Result<(), TablesError> {
        let vocabulary = &self.vocabulary;
        check_symbols(vocabulary)?;
        check_productions(vocabulary)?;
        check_dfa(&self.lexer, "lex state", vocabulary.token_count)?;
        check_dfa(
            &self.keyword_lexer,
            "keyword lex state",
            vocabulary.token_count,
        )?;
        Item("keyword lex state", 0).require(
            vocabulary.word_token.is_none() || !self.keyword_lexer.states.is_empty(),
            "a grammar with a word token needs this state",
        )?;
        check_sets(self)?;
        check_actions(self)?;
        check_states(self)
    }
}

/// The item that a failed check blames.
#[derive(Clone, Copy)]
pub(crate) struct Item(pub &'static str, pub usize);

impl Item {
    pub fn require(self, holds: bool, cause: &'static str) -> Checked {
        let Self(part, index) = self;
        if holds {
            Ok(())
        } else {
            Err(TablesError::Invalid { part, index, cause })
        }
    }
}

pub(crate) fn items<'a, T>(
    part: &'static str,
    list: &'a [T],
) -> impl Iterator<Item = (Item, &'a T)> {
    list.iter()
        .enumerate()
        .map(move |(index, value)| (Item(part, index), value))
}

fn below(index: u16, len: usize) -> bool {
    usize::from(index) < len
}

fn rising<T: PartialOrd>(list: &[T]) -> bool {
    list.is_sorted_by(|a, b| a < b)
}

fn run<T>(list: &[T], first: u32, count: u16) -> Option<&[T]> {
    list.get(first as usize..)?.get(..usize::from(count))
}

fn is_non_terminal(vocabulary: &Vocabulary, symbol: SymbolId) -> bool {
    (vocabulary.token_count..vocabulary.grammar_symbol_count).contains(&symbol)
}

fn check_symbols(vocabulary: &Vocabulary) -> Checked {
    let count = vocabulary.symbols.len();
    let tokens = vocabulary.token_count;
    Item("symbol", count).require(count <= MAX_SYMBOLS, "there are too many symbols")?;
    Item("symbol", count).require(
        (1..=vocabulary.grammar_symbol_count).contains(&tokens)
            && usize::from(vocabulary.grammar_symbol_count) <= count,
        "the counts of tokens, non-terminals and aliases disagree",
    )?;
    for (item, symbol) in items("symbol", &vocabulary.symbols) {
        item.require(
            below(symbol.public, count),
            "its public symbol is out of range",
        )?;
    }
    if let Some(word) = vocabulary.word_token {
        Item("symbol", word.into()).require((1..tokens).contains(&word), "the word is no token")?;
    }
    for (item, &symbol) in items("external token", &vocabulary.external_tokens) {
        item.require(symbol < tokens, "its symbol is no token")?;
    }
    for (item, (symbol, subtypes)) in items("supertype", &vocabulary.supertypes) {
        let in_range = subtypes.iter().chain([symbol]).all(|&id| below(id, count));
        item.require(in_range, "a symbol is out of range")?;
    }
    let mut previous = 0;
    for (item, (symbol, aliases)) in items("alias list", &vocabulary.non_terminal_aliases) {
        item.require(
            is_non_terminal(vocabulary, *symbol),
            "it is not for a non-terminal",
        )?;
        item.require(*symbol > previous, "it is out of order")?;
        let in_range = aliases.len() <= count && aliases.iter().all(|&id| below(id, count));
        item.require(in_range, "an alias is out of range")?;
        previous = *symbol;
    }
    Ok(())
}

fn check_productions(vocabulary: &Vocabulary) -> Checked {
    let Vocabulary {
        symbols,
        fields,
        productions,
        ..
    } = vocabulary;
    Item("field", fields.len()).require(fields.len() < MAX_ITEMS, "there are too many fields")?;
    for (index, pair) in fields.windows(2).enumerate() {
        Item("field", index + 2).require(pair[0] < pair[1], "its name is out of order")?;
    }
    Item("production", productions.len()).require(
        productions.len() <= MAX_ITEMS,
        "there are too many productions",
    )?;
    Item("production", 0).require(
        productions.first().is_some_and(|first| {
            first.fields.is_empty() && first.aliases.iter().all(|&alias| alias == 0)
        }),
        "it must exist, with neither aliases nor fields",
    )?;
    for (item, production) in items("production", productions) {
        let aliases = &production.aliases;
        item.require(aliases.len() <= 256, "it has too many positions")?;
        item.require(
            aliases.iter().all(|&id| below(id, symbols.len())),
            "an alias is out of range",
        )?;
        item.require(
            production
                .fields
                .iter()
                .all(|entry| (1..=fields.len()).contains(&entry.field.into())),
            "a field is out of range",
        )?;
        item.require(
            production
                .fields
                .is_sorted_by_key(|entry| (entry.field, entry.position)),
            "its fields are out of order",
        )?;
    }
    Ok(())
}

fn check_dfa(dfa: &Dfa, part: &'static str, token_count: u16) -> Checked {
    let state_count = dfa.states.len();
    let whole = Item(part, 0);
    if state_count == 0 {
        return whole.require(
            dfa.ascii_classes.is_empty() && dfa.edges.is_empty(),
            "its lexer has classes or edges but no states",
        );
    }
    whole.require(
        state_count <= Dfa::MAX_STATES,
        "its lexer has too many states",
    )?;
    whole.require(
        dfa.ascii_classes.len() == 128
            && dfa.range_starts.first() == Some(&128)
            && rising(&dfa.range_starts)
            && dfa.range_starts.len() == dfa.range_classes.len(),
        "its lexer's ranges do not cover the code points in order",
    )?;
    let mut classes = dfa.ascii_classes.iter().chain(&dfa.range_classes);
    whole.require(
        classes.all(|class| (Dfa::UNDECODABLE..dfa.class_count).contains(class)),
        "a character's class is out of range",
    )?;
    for (item, edge) in items("lex edge", &dfa.edges) {
        item.require(
            edge.first_class <= edge.last_class && edge.last_class < dfa.class_count,
            "its classes are out of range",
        )?;
        item.require(
            below(edge.target, state_count),
            "its target is out of range",
        )?;
    }
    for (item, state) in items(part, &dfa.states) {
        item.require(
            state.token < token_count || state.token == LexState::NO_TOKEN,
            "its token is out of range",
        )?;
        let edges = run(&dfa.edges, state.first_edge, state.edge_count);
        item.require(
            edges.is_some_and(|edges| edges.is_sorted_by(|a, b| a.last_class < b.first_class)),
            "its edges are out of range or out of order",
        )?;
    }
    let after_end = |state| {
        let first = dfa.edges_of(state).first()?;
        (first.first_class == Dfa::END_OF_INPUT).then_some(first.target)
    };
    (0..state_count as u16).try_for_each(|state| {
        Item(part, state.into()).require(
            after_end(state).and_then(after_end).is_none(),
            "it reads the end of input twice",
        )
    })
}

fn check_sets(tables: &Tables) -> Checked {
    let Tables {
        vocabulary, parser, ..
    } = tables;
    let external_count = vocabulary.external_tokens.len();
    for (item, set) in items("external set", &parser.external_sets) {
        item.require(set.len() == external_count, "it has the wrong length")?;
    }
    Item("external set", 0).require(
        parser
            .external_sets
            .first()
            .map_or(external_count == 0, |set| !set.contains(&true)),
        "it must exist, and be empty",
    )?;
    for (item, set) in items("reserved set", &parser.reserved_sets) {
        item.require(rising(set), "its words are out of order")?;
        item.require(
            set.iter()
                .all(|word| (1..vocabulary.token_count).contains(word)),
            "a word is no token",
        )?;
    }
    Item("reserved set", 0).require(
        parser.reserved_sets.first().is_some_and(Vec::is_empty),
        "it must exist, and be empty",
    )
}

fn check_actions(tables: &Tables) -> Checked {
    let Tables {
        vocabulary, parser, ..
    } = tables;
    let lists = &parser.action_lists;
    Item("action list", lists.len())
        .require(lists.len() <= MAX_ITEMS, "there are too many lists")?;
    Item("action list", 0).require(
        lists.first().is_some_and(|list| list.actions.is_empty()),
        "it must exist, and be empty",
    )?;
    for (item, list) in items("action list", lists).skip(1) {
        let count = list.actions.len();
        item.require(
            (1..=255).contains(&count),
            "it must have from 1 to 255 actions",
        )?;
        for (position, action) in list.actions.iter().enumerate() {
            match *action {
                Action::Shift { state, .. } => {
                    item.require(below(state, parser.states.len()), "a state is out of range")?;
                    item.require(position + 1 == count, "an action follows a shift")?;
                }
                Action::Reduce {
                    symbol, production, ..
                } => {
                    item.require(
                        is_non_terminal(vocabulary, symbol),
                        "it reduces to no non-terminal",
                    )?;
                    let known = below(production, vocabulary.productions.len());
                    item.require(known, "a production is out of range")?;
                }
                Action::ShiftExtra | Action::Accept | Action::Recover => {}
            }
        }
    }
    Ok(())
}

fn check_states(tables: &Tables) -> Checked {
    let parser = &tables.parser;
    let state_count = parser.states.len();
    Item("parse state", state_count).require(
        (2..=MAX_ITEMS).contains(&state_count),
        "there must be from 2 to 65535 states",
    )?;
    for (item, state) in items("parse state", &parser.states) {
        item.require(
            below(state.lex_state, tables.lexer.states.len())
                || (state.lex_state == ParseState::END_OF_EXTRA && item.1 != 0),
            "its lex state is out of range",
        )?;
        item.require(
            state.external_set == 0 || below(state.external_set, parser.external_sets.len()),
            "its external set is out of range",
        )?;
        item.require(
            below(state.reserved_set, parser.reserved_sets.len()),
            "its reserved set is out of range",
        )?;
        item.require(
            below(state.primary, state_count),
            "its primary state is out of range",
        )?;
        let row = run(&parser.entries, state.first_entry, state.entry_count);
        item.require(row.is_some(), "its row is out of range")?;
    }
    if rows_are_plainly_valid(tables) {
        return Ok(());
    }
    for state in 0..state_count as StateId {
        check_row(tables, Item("parse state", state.into()), parser.row(state))?;
    }
    Ok(())
}

fn check_row(tables: &Tables, item: Item, row: &[Entry]) -> Checked {
    let Tables {
        vocabulary, parser, ..
    } = tables;
    for &Entry { symbol, value } in row {
        let known = symbol < vocabulary.grammar_symbol_count;
        item.require(known, "a symbol is out of range")?;
        if symbol < vocabulary.token_count {
            let known = value != 0 && below(value, parser.action_lists.len());
            item.require(known, "an action list is out of range")?;
        } else {
            item.require(below(value, parser.states.len()), "a goto is out of range")?;
        }
    }
    item.require(
        row.is_sorted_by(|a, b| a.symbol < b.symbol),
        "its symbols are repeated or out of order",
    )
}

/// [`check_row`] for all rows at once, if they lie end to end. They are nearly all of a large
/// grammar's tables, so this is one pass with no branch, which can be vectorised. The rows are sorted
/// if the symbols fall only where a row starts.
fn rows_are_plainly_valid(tables: &Tables) -> bool {
    let (parser, entries) = (&tables.parser, &*tables.parser.entries);
    let (mut end, mut falls_at_starts) = (0, 0);
    for state in parser.states.iter().filter(|state| state.entry_count > 0) {
        if state.first_entry as usize != end {
            return false;
        }
        falls_at_starts += u32::from(end == 0 || entries[end - 1].symbol >= entries[end].symbol);
        end += usize::from(state.entry_count);
    }
    let token_count = i32::from(tables.vocabulary.token_count);
    let symbol_count = i32::from(tables.vocabulary.grammar_symbol_count);
    let (list_count, state_count) = (parser.action_lists.len() as i32, parser.states.len() as i32);
    // It turns negative if an entry is out of range.
    let (mut room, mut falls) = (0, 0);
    // Copied out as words, after the one before, entries need no shuffling. That halves the time.
    let mut words = [0xFFFF_u32; 1025];
    for chunk in entries[..end].chunks(words.len() - 1) {
        for (word, entry) in words[1..].iter_mut().zip(chunk) {
            *word = u32::from(entry.symbol) | u32::from(entry.value) << 16;
        }
        for (before, word) in words.iter().zip(&words[1..=chunk.len()]) {
            let (symbol, value) = ((word & 0xFFFF) as i32, (word >> 16) as i32);
            let is_token = (symbol - token_count) >> 31;
            room |= (symbol_count - 1 - symbol)
                | (is_token & ((value - 1) | (list_count - 1 - value)))
                | (!is_token & (state_count - 1 - value));
            falls += u32::from((before & 0xFFFF) as i32 >= symbol);
        }
        words[0] = words[chunk.len()];
    }
    room >= 0 && falls == falls_at_starts
}
