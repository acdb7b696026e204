//! The passes from an automaton to tables, which compiling and the reports share.

use treewright_tables::{Dfa, LexStateId, ParseState, Tables};

use crate::assemble::{self, Ids};
use crate::error::GrammarError;
use crate::lex::{self, Pools, Relations, TokenDfas};
use crate::lr::{self, Automaton, Corners, Table};
use crate::node_types::Contents;
use crate::prepare::{Nfa, Syntax};
use crate::support::BitSet;
use crate::warning::Warning;

/// How to compile a grammar.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CompileOptions {
    /// The grammar's own major, minor and patch version.
    pub version: [u8; 3],
    /// Whether states with the same items are merged where that is safe. On by default.
    pub merge_states: bool,
    /// Whether the parser forks at every conflict, as if `conflicts` listed them all. Off by default.
    pub allow_conflicts: bool,
}

impl Default for CompileOptions {
    fn default() -> Self {
        Self {
            version: [0; 3],
            merge_states: true,
            allow_conflicts: false,
        }
    }
}

/// What compiling a grammar gives.
#[derive(Clone, Debug)]
pub struct Compiled {
    /// The automata and symbols. They serve every ABI: ABI 14 only leaves parts out.
    pub tables: Tables,
    /// The text of `node-types.json`.
    pub node_types: String,
    /// What looks wrong in the grammar but did not stop it compiling.
    pub warnings: Vec<Warning>,
    /// The entries that `conflicts` lacks. There are none without
    /// [`allow_conflicts`](CompileOptions::allow_conflicts).
    pub undeclared_conflicts: Vec<Vec<String>>,
}

/// The node types of a grammar whose tables were not built.
#[derive(Clone, Debug)]
pub struct NodeTypes {
    /// The text of `node-types.json`.
    pub node_types: String,
    /// The warnings that can be found without tables.
    pub warnings: Vec<Warning>,
}

pub(crate) fn analyse_tokens(
    syntax: &Syntax,
    nfa: &Nfa,
    corners: &Corners,
) -> Result<(TokenDfas, Relations), GrammarError> {
    let dfas = TokenDfas::new(syntax, nfa)?;
    let relations = Relations::new(syntax, &dfas, &corners.followers(syntax))?;
    Ok((dfas, relations))
}

/// The parse table, and what was learnt about tokens on the way to it.
pub(crate) struct Merged {
    pub table: Table,
    /// How many states merging left, before any was bypassed.
    pub block_count: usize,
    pub keywords: BitSet,
    pub ids: Ids,
    /// For each terminal, those that are valid beside it in some state.
    pub together: Vec<BitSet>,
}

impl Merged {
    pub fn new(
        automaton: &mut Automaton,
        dfas: &TokenDfas,
        relations: &Relations,
        options: &CompileOptions,
    ) -> Result<Self, GrammarError> {
        let syntax = automaton.syntax;
        let (together, together_without_word) = automaton.tokens_together();
        let keywords = lex::find_keywords(syntax, dfas, relations, &together_without_word);
        let recovery_tokens = lr::recovery_tokens(syntax, relations, &together, &keywords);
        let ids = Ids::new(syntax, &automaton.used_symbols() | &recovery_tokens);
        let partition = if options.merge_states {
            // Tree-sitter tests the end of input as if it were the first token.
            lr::merge_states(automaton, relations, &keywords, syntax.first_token())?
        } else {
            lr::singletons(automaton)
        };
        let table = Table::new(automaton, &partition, &recovery_tokens)?;
        Ok(Self {
            table,
            block_count: partition.block_count(),
            keywords,
            ids,
            together,
        })
    }

    pub fn tables(
        &self,
        syntax: &Syntax,
        contents: &Contents,
        dfas: &TokenDfas,
        relations: &Relations,
        options: &CompileOptions,
    ) -> Result<Tables, GrammarError> {
        let Self {
            table,
            keywords,
            ids,
            together,
            ..
        } = self;
        let (lexers, (vocabulary, parser)) = rayon::join(
            || {
                let pools = Pools::new(syntax, relations, together, keywords);
                build_lexers(syntax, dfas, table, pools, keywords, ids)
            },
            || {
                let vocabulary = assemble::vocabulary(syntax, contents, ids, &table.layouts);
                (
                    vocabulary,
                    assemble::parse_table(syntax, table, relations, ids),
                )
            },
        );
        let (vocabulary, mut parser, lexers) = (vocabulary?, parser?, lexers?);
        for (state, start) in parser.states.iter_mut().zip(lexers.starts) {
            if state.lex_state != ParseState::END_OF_EXTRA {
                state.lex_state = start;
            }
        }
        let mut tables = Tables {
            name: syntax.name.clone(),
            version: options.version,
            vocabulary,
            parser,
            lexer: lexers.main,
            keyword_lexer: lexers.keywords,
        };
        if syntax.has_rule_that_is_itself() {
            assemble::drop_self_reductions(&mut tables)?;
        }
        // Whether the parser goes on making those for ever depends on how conflicts were settled.
        let empty_parts = syntax.empty_parts();
        if !empty_parts.is_empty() && tables.verify().is_err() {
            let rules = empty_parts.iter().map(|&rule| syntax.origin(rule));
            return Err(GrammarError::EndlessAtEof {
                rules: rules.collect(),
            });
        }
        Ok(tables)
    }
}

struct Lexers {
    main: Dfa,
    /// Where each parse state starts the main lexer.
    starts: Vec<LexStateId>,
    keywords: Dfa,
}

fn build_lexers(
    syntax: &Syntax,
    dfas: &TokenDfas,
    table: &Table,
    mut pools: Pools,
    keywords: &BitSet,
    ids: &Ids,
) -> Result<Lexers, GrammarError> {
    let states = table.states.iter();
    let pool_numbers = states.map(|state| pools.join(&state.tokens | &state.reserved_words));
    let pool_numbers: Vec<usize> = pool_numbers.collect::<Result<_, _>>()?;
    let build = |token_sets: &[BitSet]| lex::build_lexer(syntax, dfas, token_sets, &ids.by_symbol);
    let (main, pool_starts) = build(&pools.into_token_sets())?;
    let keywords = match syntax.word {
        Some(_) => build(std::slice::from_ref(keywords))?.0,
        None => Dfa::default(),
    };
    let starts = pool_numbers
        .into_iter()
        .map(|pool| pool_starts[pool])
        .collect();
    Ok(Lexers {
        main,
        starts,
        keywords,
    })
}
