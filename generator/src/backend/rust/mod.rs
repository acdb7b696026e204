//! Writes `parser.rs`: the same language as `parser.c`, in one file that needs only the
//! `tree-sitter-language` crate.
//!
//! A compiler's time follows the number of expressions, and a large grammar's tables hold millions
//! of numbers. So each table is one byte string: the image of the C array, in little-endian order.
//! The file has no inner attributes, so that it can be a module or be given to `include!`.

mod scanner;
pub(super) mod text;

use std::borrow::Borrow;
use std::fmt::{Display, Write};

use treewright_tables::{Action, Dfa, LexState, Tables, handshake};

pub use self::scanner::ScannerKind;
use self::text::ByteString;
use super::layout::{Layout, Slice, Slot, lex_modes};
use super::{Abi, BANNER, EmitError, check_name};

/// The version of the items that the file makes public. Runtimes go by the ABI and the handshake.
const FORMAT_VERSION: u32 = 1;

/// The text of `parser.rs`.
pub fn parser_rs(tables: &Tables, abi: Abi, scanner: &ScannerKind) -> Result<String, EmitError> {
    let name = &tables.name;
    check_name(name)?;
    let layout = Layout::of(tables)?;
    let mut file = ParserFile {
        tables,
        layout: &layout,
        statics: String::new(),
        members: String::new(),
    };
    file.member("abi_version", abi as u32);
    file.lexers();
    file.symbols();
    file.productions();
    file.externals();
    file.abi_15_members();
    file.states(abi);

    let (scanner, exports) = match (tables.vocabulary.external_tokens.len(), scanner) {
        (0, _) => (scanner::absent(), String::new()),
        (_, ScannerKind::C) => (scanner::in_c(name), String::new()),
        (count, ScannerKind::Rust { token_names }) => (
            scanner::in_rust(count, token_names),
            format!(
                "\n#[rustfmt::skip]\n#[allow(unused_imports)]\npub use self::generated::{{{}}};\n",
                scanner::RUST_EXPORTS
            ),
        ),
    };
    let ParserFile {
        statics, members, ..
    } = file;
    Ok(format!(
        r#"{BANNER}

/// The grammar, for `Parser::set_language` in the `treewright` or `tree-sitter` crate.
#[allow(dead_code, unsafe_code)]
pub const LANGUAGE: tree_sitter_language::LanguageFn = {{
    // SAFETY: the function returns a `TSLanguage` that lives as long as the program.
    unsafe {{ tree_sitter_language::LanguageFn::from_raw(generated::language) }}
}};

/// The grammar's name.
#[allow(dead_code)]
pub const NAME: &str = "{name}";

/// The version of the form in which Treewright wrote this file.
#[allow(dead_code)]
pub const FORMAT_VERSION: u32 = {FORMAT_VERSION};
{exports}
#[rustfmt::skip]
#[allow(dead_code, missing_debug_implementations, unreachable_pub, unsafe_code)]
#[allow(clippy::all, clippy::nursery, clippy::pedantic, clippy::restriction)]
mod generated {{

{abi}
const NO_TOKEN: u16 = {no_token};
const REQUEST_STATE: u16 = {state:#X};
const REQUEST_MAGIC: u32 = {magic:#X};
const REQUEST_VERSION: u32 = {version};

{lexer}
{scanner}
static LANGUAGE: Constant<RawLanguage> = Constant(RawLanguage {{
{members}}});
{statics}
}}
"#,
        abi = include_str!("abi.rs.in"),
        lexer = include_str!("lexer.rs.in"),
        no_token = LexState::NO_TOKEN,
        state = handshake::LEX_STATE,
        magic = handshake::MAGIC,
        version = handshake::VERSION,
    ))
}

struct ParserFile<'a> {
    tables: &'a Tables,
    layout: &'a Layout,
    statics: String,
    /// The lines of the `RawLanguage` initialiser.
    members: String,
}

impl ParserFile<'_> {
    fn member(&mut self, name: &str, value: impl Display) {
        // Writing to a string cannot fail.
        let _ = writeln!(self.members, "    {name}: {value},");
    }

    fn define(&mut self, name: &str, its_type: impl Display, value: impl Display) {
        let _ = writeln!(self.statics, "\nstatic {name}: {its_type} = {value};");
    }

    /// Defines a table, and gives the expression for its address.
    fn image(&mut self, name: &str, bytes: impl IntoIterator<Item = u8>) -> String {
        let (name, bytes) = (name.to_ascii_uppercase(), Vec::from_iter(bytes));
        if bytes.is_empty() {
            return "ptr::null()".to_owned();
        }
        self.define(
            &name,
            format_args!("Table<{}>", bytes.len()),
            format_args!("Table(*{})", ByteString(&bytes)),
        );
        format!("{name}.0.as_ptr()")
    }

    /// Defines a table, and points the member of the same name at it.
    fn table(&mut self, name: &str, bytes: impl IntoIterator<Item = u8>) {
        let address = self.image(name, bytes);
        self.member(name, address);
    }

    fn names<'n>(&mut self, name: &str, names: impl Iterator<Item = Option<&'n String>>) {
        let line = |name: Option<&String>| match name {
            Some(name) => format!("    {},\n", c_string(name)),
            None => "    ptr::null(),\n".to_owned(),
        };
        let (array, lines) = (name.to_ascii_uppercase(), Vec::from_iter(names.map(line)));
        self.define(
            &array,
            format_args!("Constant<[*const u8; {}]>", lines.len()),
            format_args!("Constant([\n{}])", lines.concat()),
        );
        self.member(name, format_args!("{array}.0.as_ptr()"));
    }

    fn lexers(&mut self) {
        let tables = self.tables;
        let main = self.dfa("lex", &tables.lexer);
        let keywords = self.dfa("keyword", &tables.keyword_lexer);
        self.define(
            "DFAS",
            "Constant<[RawDfa; 2]>",
            format_args!("Constant([{main}, {keywords}])"),
        );
        let word = tables.vocabulary.word_token;
        self.member("lex_fn", "lex");
        self.member(
            "keyword_lex_fn",
            word.map_or("None", |_| "Some(lex_keyword)"),
        );
        self.member("keyword_capture_token", word.unwrap_or(0));
    }

    /// Defines an automaton's tables, and gives its initialiser.
    fn dfa(&mut self, prefix: &str, dfa: &Dfa) -> String {
        let mut members = format!(
            "RawDfa {{\n    class_count: {}, range_count: {}, state_count: {}, edge_count: {},\n",
            dfa.class_count,
            dfa.range_starts.len(),
            dfa.states.len(),
            dfa.edges.len(),
        );
        let mut part = |name: &str, bytes: &mut dyn Iterator<Item = u8>| {
            let address = self.image(&format!("{prefix}_{name}"), bytes);
            members += &format!("    {name}: {address},\n");
        };
        let starts = dfa.range_starts.iter();
        let states = dfa.states.iter().flat_map(|state| {
            let first_edge = state.first_edge.to_le_bytes().into_iter();
            first_edge.chain(words([state.edge_count, state.token]))
        });
        let edges = (dfa.edges.iter()).flat_map(|edge| {
            [
                edge.first_class,
                edge.last_class,
                edge.target,
                edge.skip.into(),
            ]
        });
        part("ascii_classes", &mut words(&dfa.ascii_classes));
        part("range_starts", &mut starts.flat_map(|s| s.to_le_bytes()));
        part("range_classes", &mut words(&dfa.range_classes));
        part("states", &mut { states });
        part("edges", &mut words(edges));
        members + "}"
    }

    fn symbols(&mut self) {
        let vocabulary = &self.tables.vocabulary;
        let (symbols, count) = (vocabulary.symbols.iter(), vocabulary.grammar_symbol_count);
        self.member("symbol_count", count);
        self.member("alias_count", symbols.len() - usize::from(count));
        self.member("token_count", vocabulary.token_count);
        self.names("symbol_names", symbols.clone().map(|s| Some(&s.name)));
        let flags = (symbols.clone()).flat_map(|s| [s.visible, s.named, s.supertype]);
        self.table("symbol_metadata", flags.map(u8::from));
        self.table("public_symbol_map", words(symbols.map(|s| s.public)));
    }

    fn productions(&mut self) {
        let (vocabulary, layout) = (&self.tables.vocabulary, self.layout);
        self.member("production_id_count", vocabulary.productions.len());
        self.member("max_alias_sequence_length", layout.alias_sequences.width);
        self.table("alias_sequences", words(&layout.alias_sequences.cells));
        self.table("alias_map", words(&layout.alias_map));
        self.member("field_count", vocabulary.fields.len());
        let names = vocabulary.fields.iter().map(Some);
        self.names("field_names", [None].into_iter().chain(names));
        self.table("field_map_slices", slices(&layout.field_map_slices));
        let entries = (layout.field_map_entries.iter())
            .flat_map(|entry| [entry.field, pair(entry.position, entry.inherited.into())]);
        self.table("field_map_entries", words(entries));
    }

    fn externals(&mut self) {
        let tokens = &self.tables.vocabulary.external_tokens;
        let valid = self.tables.parser.external_sets.iter().flatten();
        self.member("external_token_count", tokens.len());
        self.table("external_states", valid.map(|&valid| valid.into()));
        self.table("external_symbol_map", words(tokens));
        self.member("scanner", "SCANNER");
    }

    /// A runtime does not read these in an ABI 14 language.
    fn abi_15_members(&mut self) {
        let (tables, layout) = (self.tables, self.layout);
        let supertypes = tables.vocabulary.supertypes.iter();
        self.member("name", c_string(&tables.name));
        self.member("metadata", format_args!("{:?}", tables.version));
        self.member("max_reserved_word_set_size", layout.reserved_words.width);
        self.table("reserved_words", words(&layout.reserved_words.cells));
        self.member("supertype_count", supertypes.len());
        self.table("supertype_symbols", words(supertypes.map(|s| s.0)));
        self.table("supertype_map_slices", slices(&layout.supertype_map_slices));
        self.table(
            "supertype_map_entries",
            words(&layout.supertype_map_entries),
        );
    }

    fn states(&mut self, abi: Abi) {
        let (states, layout) = (&self.tables.parser.states, self.layout);
        self.member("state_count", states.len());
        self.member("large_state_count", layout.large_state_count);
        self.table("lex_modes", words(lex_modes(states, abi)));
        self.table("primary_state_ids", words(states.iter().map(|s| s.primary)));
        let slots = layout.parse_actions.iter().flat_map(slot);
        self.table("parse_actions", words(slots));
        self.table("parse_table", words(&layout.parse_table));
        self.table("small_parse_table", words(&layout.small_parse_table));
        let starts = layout.small_parse_table_map.iter();
        self.table(
            "small_parse_table_map",
            starts.flat_map(|&start| (start as u32).to_le_bytes()),
        );
    }
}

fn c_string(text: &str) -> String {
    format!("{}.as_ptr()", ByteString(format!("{text}\0").as_bytes()))
}

fn words(words: impl IntoIterator<Item = impl Borrow<u16>>) -> impl Iterator<Item = u8> {
    words
        .into_iter()
        .flat_map(|word| word.borrow().to_le_bytes())
}

fn slices(slices: &[Slice]) -> impl Iterator<Item = u8> {
    words(slices.iter().flat_map(|&(start, len)| [start, len]))
}

/// Two bytes, as the word that holds them in that order.
fn pair(first: u8, second: u8) -> u16 {
    u16::from_le_bytes([first, second])
}

/// A `TSParseActionEntry`. An action's first byte is its type.
fn slot(slot: &Slot) -> [u16; 4] {
    match *slot {
        Slot::Header { count, reusable } => [pair(count as u8, reusable.into()), 0, 0, 0],
        Slot::Action(Action::Shift { state, repetition }) => {
            [0, state, pair(0, repetition.into()), 0]
        }
        Slot::Action(Action::ShiftExtra) => [0, 0, pair(1, 0), 0],
        Slot::Action(Action::Reduce {
            symbol,
            child_count,
            dynamic_precedence,
            production,
        }) => [
            pair(1, child_count),
            symbol,
            dynamic_precedence.cast_unsigned(),
            production,
        ],
        Slot::Action(Action::Accept) => [2, 0, 0, 0],
        Slot::Action(Action::Recover) => [3, 0, 0, 0],
    }
}
