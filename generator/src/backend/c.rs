//! Writes `parser.c`: an ordinary Tree-sitter language whose lexer is a table and one short loop.

use std::fmt::Display;

use treewright_tables::{Action, Dfa, LexState, Tables, handshake};

use super::c_text::{CText, Record, WORDS_PRELUDE, literal};
use super::layout::{Layout, Slice, Slot, lex_modes};
use super::{Abi, BANNER, EmitError, check_name};

const ACTION_MACROS: &str = "
// A list's header (count, reusable), a shift (state, extra, repetition), a reduction (child count,
// symbol, dynamic precedence, production), and an action that is only its type.
#define H(...) {.entry = {__VA_ARGS__}}
#define S(...) {{{TSParseActionTypeShift, __VA_ARGS__}}}
#define R(...) {{.reduce = {TSParseActionTypeReduce, __VA_ARGS__}}}
#define T(name) {{.type = TSParseActionType##name}}";

const EXPORT_MACRO: &str = r#"
#if defined(TREE_SITTER_HIDE_SYMBOLS)
#define EXPORT
#elif defined(_WIN32)
#define EXPORT __declspec(dllexport)
#else
#define EXPORT __attribute__((visibility("default")))
#endif"#;

/// The text of `parser.c`, which includes `tree_sitter/parser.h` from [`HEADERS`](super::HEADERS).
pub fn parser_c(tables: &Tables, abi: Abi) -> Result<String, EmitError> {
    check_name(&tables.name)?;
    let layout = Layout::of(tables)?;
    let mut file = ParserFile {
        tables,
        layout: &layout,
        out: CText::default(),
        members: Vec::new(),
    };
    file.out.line(format_args!("{BANNER}\n"));
    file.out.line("#include \"tree_sitter/parser.h\"\n");
    // Grammars' Makefiles read this line.
    file.out
        .line(format_args!("#define LANGUAGE_VERSION {}", abi as u32));
    file.out.line(WORDS_PRELUDE);
    file.member("abi_version", "LANGUAGE_VERSION");
    file.lexers();
    file.symbols();
    file.productions();
    file.scanner();
    if abi >= Abi::V15 {
        file.abi_15_members();
    }
    file.states(abi);
    Ok(file.finish())
}

struct ParserFile<'a> {
    tables: &'a Tables,
    layout: &'a Layout,
    out: CText,
    /// The lines of the `TSLanguage` initialiser.
    members: Vec<String>,
}

impl ParserFile<'_> {
    fn member(&mut self, name: &str, value: impl Display) {
        self.members.push(format!("  .{name} = {value},"));
    }

    /// Defines an array, and points the member of the same name at it.
    fn table(&mut self, element: &str, name: &str, items: impl IntoIterator<Item = impl Display>) {
        let array = self
            .out
            .array(element, &format!("ts_{}", name.replace('.', "_")), items);
        self.member(name, array);
    }

    fn words(&mut self, name: &str, words: &[u16]) {
        let array = self.out.words(&format!("ts_{name}"), words);
        self.member(name, array);
    }

    fn lexers(&mut self) {
        let Tables {
            lexer,
            keyword_lexer,
            vocabulary,
            ..
        } = self.tables;
        self.out
            .line(format_args!("#define NO_TOKEN {}\n", LexState::NO_TOKEN));
        self.out.line(include_str!("lexer.c").trim_end());
        let (main, keywords) = (self.dfa("lex", lexer), self.dfa("keyword", keyword_lexer));
        self.out.line(format_args!(
            "
static const Dfa dfas[] = {{
  {main},
  {keywords},
}};

static bool lex(TSLexer *lexer, TSStateId state) {{
  if (state != {:#X}) return run_dfa(&dfas[0], lexer, state);
  DfaRequest *request = (DfaRequest *)lexer;
  request->magic = {:#X};
  request->version = {};
  request->dfas = dfas;
  return false;
}}",
            handshake::LEX_STATE,
            handshake::MAGIC,
            handshake::VERSION,
        ));
        self.member("lex_fn", "lex");
        if let Some(word) = vocabulary.word_token {
            self.out
                .line("\nstatic bool lex_keyword(TSLexer *lexer, TSStateId state) {");
            self.out
                .line("  return run_dfa(&dfas[1], lexer, state);\n}");
            self.member("keyword_lex_fn", "lex_keyword");
            self.member("keyword_capture_token", word);
        }
    }

    /// Defines an automaton's arrays, and gives its initialiser.
    fn dfa(&mut self, prefix: &str, dfa: &Dfa) -> String {
        if dfa.states.is_empty() {
            return "{0}".to_owned();
        }
        let name = |part| format!("{prefix}_{part}");
        let states = dfa.states.iter().map(|state| {
            Record([
                state.first_edge,
                state.edge_count.into(),
                state.token.into(),
            ])
        });
        let mut edges: Vec<_> = dfa
            .edges
            .iter()
            .map(|edge| {
                Record(
                    [
                        edge.first_class,
                        edge.last_class,
                        edge.target,
                        edge.skip.into(),
                    ]
                    .map(u32::from),
                )
            })
            .collect();
        if edges.is_empty() {
            // The lexer adds an offset to this pointer, which must therefore not be null.
            edges.push(Record([0; 4]));
        }
        let arrays = [
            self.out
                .array("uint16_t", &name("ascii_classes"), &dfa.ascii_classes),
            self.out
                .array("uint32_t", &name("range_starts"), &dfa.range_starts),
            self.out.words(&name("range_classes"), &dfa.range_classes),
            self.out.array("LexState", &name("states"), states),
            self.out.array("LexEdge", &name("edges"), edges),
        ];
        let counts = [
            dfa.class_count.into(),
            dfa.range_starts.len(),
            dfa.states.len(),
            dfa.edges.len(),
        ];
        format!(
            "{{{}, {}}}",
            counts.map(|count| count.to_string()).join(", "),
            arrays.join(", ")
        )
    }

    fn symbols(&mut self) {
        let vocabulary = &self.tables.vocabulary;
        let symbols = &vocabulary.symbols;
        self.member("symbol_count", vocabulary.grammar_symbol_count);
        self.member(
            "alias_count",
            symbols.len() - usize::from(vocabulary.grammar_symbol_count),
        );
        self.member("token_count", vocabulary.token_count);
        self.table(
            "const char *",
            "symbol_names",
            symbols.iter().map(|symbol| literal(&symbol.name)),
        );
        let flags = symbols
            .iter()
            .map(|symbol| [symbol.visible, symbol.named, symbol.supertype]);
        self.table(
            "TSSymbolMetadata",
            "symbol_metadata",
            flags.map(|flags| Record(flags.map(u32::from))),
        );
        self.table(
            "TSSymbol",
            "public_symbol_map",
            symbols.iter().map(|symbol| symbol.public),
        );
    }

    fn productions(&mut self) {
        let (vocabulary, layout) = (&self.tables.vocabulary, self.layout);
        self.member("production_id_count", vocabulary.productions.len());
        self.member("max_alias_sequence_length", layout.alias_sequences.width);
        self.words("alias_sequences", &layout.alias_sequences.cells);
        self.table("TSSymbol", "alias_map", &layout.alias_map);
        if vocabulary.fields.is_empty() {
            return;
        }
        self.member("field_count", vocabulary.fields.len());
        let names = vocabulary.fields.iter().map(|name| literal(name));
        self.table(
            "const char *",
            "field_names",
            ["NULL".to_owned()].into_iter().chain(names),
        );
        self.table(
            "TSMapSlice",
            "field_map_slices",
            layout.field_map_slices.iter().map(slice),
        );
        let entries = layout.field_map_entries.iter().map(|entry| {
            Record([
                entry.field.into(),
                entry.position.into(),
                entry.inherited.into(),
            ])
        });
        self.table("TSFieldMapEntry", "field_map_entries", entries);
    }

    fn scanner(&mut self) {
        let Tables {
            name,
            vocabulary,
            parser,
            ..
        } = self.tables;
        if vocabulary.external_tokens.is_empty() {
            return;
        }
        self.member("external_token_count", vocabulary.external_tokens.len());
        let valid = parser
            .external_sets
            .iter()
            .flatten()
            .map(|&valid| u8::from(valid));
        self.table("bool", "external_scanner.states", valid);
        self.table(
            "TSSymbol",
            "external_scanner.symbol_map",
            &vocabulary.external_tokens,
        );
        self.out.line("");
        for (result, function, parameters) in [
            ("void *", "create", "void"),
            ("void ", "destroy", "void *"),
            ("bool ", "scan", "void *, TSLexer *, const bool *"),
            ("unsigned ", "serialize", "void *, char *"),
            ("void ", "deserialize", "void *, const char *, unsigned"),
        ] {
            let symbol = format!("tree_sitter_{name}_external_scanner_{function}");
            self.out
                .line(format_args!("{result}{symbol}({parameters});"));
            self.member(&format!("external_scanner.{function}"), symbol);
        }
    }

    fn abi_15_members(&mut self) {
        let (
            Tables {
                name,
                version,
                vocabulary,
                ..
            },
            layout,
        ) = (self.tables, self.layout);
        self.member("name", literal(name));
        self.member("metadata", Record(version.map(u32::from)));
        self.member("max_reserved_word_set_size", layout.reserved_words.width);
        self.table("TSSymbol", "reserved_words", &layout.reserved_words.cells);
        self.member("supertype_count", vocabulary.supertypes.len());
        let supertypes = vocabulary.supertypes.iter().map(|(symbol, _)| symbol);
        self.table("TSSymbol", "supertype_symbols", supertypes);
        self.table(
            "TSMapSlice",
            "supertype_map_slices",
            layout.supertype_map_slices.iter().map(slice),
        );
        self.table(
            "TSSymbol",
            "supertype_map_entries",
            &layout.supertype_map_entries,
        );
    }

    fn states(&mut self, abi: Abi) {
        let (states, layout) = (&self.tables.parser.states, self.layout);
        self.member("state_count", states.len());
        self.member("large_state_count", layout.large_state_count);
        let modes = self.out.words("ts_lex_modes", &lex_modes(states, abi));
        self.member("lex_modes", format_args!("(const void *){modes}"));
        self.words(
            "primary_state_ids",
            &states.iter().map(|state| state.primary).collect::<Vec<_>>(),
        );
        self.out.line(ACTION_MACROS);
        self.table(
            "TSParseActionEntry",
            "parse_actions",
            layout.parse_actions.iter().map(slot),
        );
        self.words("parse_table", &layout.parse_table);
        self.words("small_parse_table", &layout.small_parse_table);
        self.table(
            "uint32_t",
            "small_parse_table_map",
            &layout.small_parse_table_map,
        );
    }

    fn finish(mut self) -> String {
        self.out.line("\nstatic const TSLanguage language = {");
        self.out.line(self.members.join("\n"));
        self.out.line("};");
        self.out.line(EXPORT_MACRO);
        let function = format!(
            "EXPORT const TSLanguage *tree_sitter_{}(void)",
            self.tables.name
        );
        self.out.line(format_args!(
            "\n{function};\n{function} {{ return &language; }}"
        ));
        self.out.text
    }
}

fn slice(&(start, len): &Slice) -> Record<2> {
    Record([start.into(), len.into()])
}

fn slot(slot: &Slot) -> String {
    match *slot {
        Slot::Header { count, reusable } => format!("H({count},{})", u8::from(reusable)),
        Slot::Action(Action::Shift { state, repetition }) => {
            format!("S({state},0,{})", u8::from(repetition))
        }
        Slot::Action(Action::ShiftExtra) => "S(0,1,0)".to_owned(),
        Slot::Action(Action::Reduce {
            symbol,
            child_count,
            dynamic_precedence,
            production,
        }) => {
            format!("R({child_count},{symbol},{dynamic_precedence},{production})")
        }
        Slot::Action(Action::Accept) => "T(Accept)".to_owned(),
        Slot::Action(Action::Recover) => "T(Recover)".to_owned(),
    }
}
