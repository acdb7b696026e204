//! A grammar's lexers as tables: those that we emitted, or those that are learnt from its compiled functions.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::keywords::KeywordFilter;
use super::learner::can_start_with;
use super::table::{Learning, TableLexer};
use crate::fast_path::FastPath;
use crate::language::{Grammar, Lexers};

/// A compiled lexer is learnt once it has read this many bytes, which takes about as long as learning it.
const BYTES_BEFORE_LEARNING: u32 = if cfg!(feature = "tiny-blocks") {
    1
} else {
    1 << 16
};

pub(super) struct TableLexers {
    pub main: TableLexer,
    pub filter: KeywordFilter,
    /// Only one of these two is there.
    pub keywords: Option<TableLexer>,
    pub learning: Option<Learning>,
}

/// What all parses with one grammar share.
#[derive(Default)]
pub(super) struct SharedTables {
    /// It holds `None` for lexers that cannot be learnt.
    tables: OnceLock<Option<TableLexers>>,
    /// Roughly how much the compiled lexer has read so far.
    bytes_read: AtomicU32,
}

impl SharedTables {
    /// The tables, if there are any yet.
    pub fn get(&self, grammar: &Grammar) -> Option<&TableLexers> {
        match grammar.lexers()? {
            Lexers::Tables([main, keywords]) => self.tables.get_or_init(|| {
                Some(TableLexers {
                    main: TableLexer::new(main.clone()),
                    filter: KeywordFilter::new(keywords),
                    keywords: Some(TableLexer::new(keywords.clone())),
                    learning: None,
                })
            }),
            Lexers::Compiled(..) => self
                .tables
                .get()
                .filter(|_| FastPath::LearntLexer.is_on())?,
        }
        .as_ref()
    }

    /// Counts some bytes that the compiled lexer has read, and gives the tables once it is time for them.
    #[inline]
    pub fn after_reading(&self, grammar: &Grammar, bytes: u32) -> Option<&TableLexers> {
        // Threads may lose each other's counts, which only delays the learning.
        let before = self.bytes_read.load(Relaxed);
        if before < BYTES_BEFORE_LEARNING {
            self.bytes_read.store(before.saturating_add(bytes), Relaxed);
            return None;
        }
        self.tables.get_or_init(|| begin_learning(grammar));
        self.get(grammar)
    }
}

/// Starts to learn a compiled lexer at once, and says whether the grammar then has tables.
pub(crate) fn learn_now(grammar: &Grammar) -> bool {
    let shared = grammar.derived::<SharedTables>();
    shared.bytes_read.store(BYTES_BEFORE_LEARNING, Relaxed);
    shared
        .get(grammar)
        .or_else(|| shared.after_reading(grammar, 0))
        .is_some()
}

#[cold]
fn begin_learning(grammar: &Grammar) -> Option<TableLexers> {
    let &Lexers::Compiled(main, keywords) =
        grammar.lexers().filter(|_| grammar.has_foreign_lexers())?
    else {
        return None;
    };
    let modes = grammar
        .automaton
        .modes
        .iter()
        .filter(|mode| !mode.ends_extra());
    let last_state = modes.map(|mode| usize::from(mode.lex_state)).max()?;
    let (learning, main) = Learning::new(main, last_state + 1)?;
    Some(TableLexers {
        main,
        filter: KeywordFilter::by_first_byte(|byte| {
            keywords.is_some_and(|lex| can_start_with(lex, byte))
        }),
        keywords: None,
        learning: Some(learning),
    })
}
