//! Copies a compiled parser's names and productions.

use treewright_tables::{FieldEntry, Production, Symbol, Vocabulary};

use super::Compiled;

impl Compiled {
    /// The name and version, which only ABI 15 has.
    pub fn identity(self) -> Option<(String, [u8; 3])> {
        (self.abi_version() >= 15).then(|| {
            (
                String::from_utf8_lossy(bytes_of!(member!(self, name))).into_owned(),
                member!(self, version),
            )
        })
    }

    pub fn vocabulary(self) -> Vocabulary {
        let count = (member!(self, symbol_count) + member!(self, alias_count)) as usize;
        let symbols = items!(member!(self, symbol_names), 0, count)
            .iter()
            .zip(items!(member!(self, symbol_flags), 0, count))
            .zip(items!(member!(self, public_symbols), 0, count))
            .map(|((&name, flags), &public)| Symbol {
                name: String::from_utf8_lossy(bytes_of!(name)).into_owned(),
                visible: flags[0] != 0,
                named: flags[1] != 0,
                supertype: flags[2] != 0,
                public,
            });
        let fields = items!(
            member!(self, field_names),
            1,
            member!(self, field_count) as usize,
        );
        let externals = member!(self, external_token_count) as usize;
        Vocabulary {
            symbols: symbols.collect(),
            token_count: member!(self, token_count) as u16,
            grammar_symbol_count: member!(self, symbol_count) as u16,
            word_token: Some(member!(self, word_token)).filter(|&word| word != 0),
            external_tokens: items!(member!(self, external_symbols), 0, externals).to_vec(),
            fields: fields
                .iter()
                .map(|&name| String::from_utf8_lossy(bytes_of!(name)).into_owned())
                .collect(),
            productions: (0..member!(self, production_count).max(1) as usize)
                .map(|production| self.production(production))
                .collect(),
            supertypes: self.supertypes(),
            non_terminal_aliases: self.non_terminal_aliases(),
        }
    }

    fn production(self, production: usize) -> Production {
        if production == 0 {
            return Production::default();
        }
        let width = usize::from(member!(self, alias_row_length));
        let aliases = items!(member!(self, alias_rows), production * width, width);
        let used = aliases
            .iter()
            .rposition(|&alias| alias != 0)
            .map_or(0, |last| last + 1);
        let fields = items!(member!(self, field_slices), production, 1)
            .iter()
            .flat_map(|&[start, length]| {
                items!(member!(self, field_entries), start.into(), length.into())
            })
            .map(|entry| FieldEntry {
                field: entry.field,
                position: entry.position,
                inherited: entry.inherited != 0,
            });
        Production {
            aliases: aliases[..used].to_vec(),
            fields: fields.collect(),
        }
    }

    fn supertypes(self) -> Vec<(u16, Vec<u16>)> {
        let view = self.view();
        let with_subtypes = |&supertype| (supertype, view.subtypes(supertype).to_vec());
        view.supertypes().iter().map(with_subtypes).collect()
    }

    fn non_terminal_aliases(self) -> Vec<(u16, Vec<u16>)> {
        let table = member!(self, non_terminal_aliases);
        let (mut found, mut at) = (Vec::new(), 0);
        while let &[symbol @ 1..=u16::MAX] = items!(table, at, 1) {
            let count = usize::from(items!(table, at + 1, 1)[0]);
            found.push((symbol, items!(table, at + 2, count).to_vec()));
            at += 2 + count;
        }
        found
    }
}
