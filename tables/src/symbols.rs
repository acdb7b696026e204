//! What nodes are called, and what a parent says about its children.

/// An index into [`Vocabulary::symbols`]. 0 is the end of input.
pub type SymbolId = u16;
/// A field, counted from 1 in the order of [`Vocabulary::fields`].
pub type FieldId = u16;
/// An index into [`Vocabulary::productions`].
pub type ProductionId = u16;

/// The symbols, fields and productions of a grammar.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Vocabulary {
    /// Tokens, then non-terminals, then names that occur only as aliases.
    pub symbols: Vec<Symbol>,
    /// Symbols below this are tokens, the end of input and external tokens included.
    pub token_count: u16,
    /// Symbols below this are tokens or non-terminals; the rest are aliases.
    pub grammar_symbol_count: u16,
    /// The token that keywords are carved out of.
    pub word_token: Option<SymbolId>,
    /// The symbol for each of the external scanner's token numbers.
    pub external_tokens: Vec<SymbolId>,
    /// Field names in byte order. Field `n` is at index `n - 1`.
    pub fields: Vec<String>,
    /// Production 0 has neither aliases nor fields.
    pub productions: Vec<Production>,
    /// Each supertype with its direct subtypes.
    pub supertypes: Vec<(SymbolId, Vec<SymbolId>)>,
    /// Each non-terminal that some production renames, in rising order, with the public symbols
    /// that it can appear as: its own first, then its aliases.
    pub non_terminal_aliases: Vec<(SymbolId, Vec<SymbolId>)>,
}

/// A token, a non-terminal or an alias.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Symbol {
    /// The kind that its nodes report.
    pub name: String,
    /// Whether it makes a node without being aliased.
    pub visible: bool,
    /// Whether it stands for a rule rather than for a literal.
    pub named: bool,
    /// Whether it is a supertype.
    pub supertype: bool,
    /// The one symbol that stands for all those of this name and namedness.
    pub public: SymbolId,
}

/// The aliases and fields that a reduction gives its children. Positions do not count extras.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Production {
    /// The alias of each position, or 0. Positions past the end have none.
    pub aliases: Vec<SymbolId>,
    /// Sorted by field, then position.
    pub fields: Vec<FieldEntry>,
}

/// Where a field is found in a production.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FieldEntry {
    /// The field.
    pub field: FieldId,
    /// The child's position.
    pub position: u8,
    /// Whether the field is inside that hidden child rather than on it.
    pub inherited: bool,
}
