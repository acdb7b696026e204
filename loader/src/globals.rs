//! Finds out whether a scanner keeps state in global variables.
//!
//! Such a scanner works in a program that parses one text at a time, so its author may never learn
//! of the fault. On several threads it would give wrong trees, or crash.

use std::collections::HashSet;

use object::{Object, ObjectSection, ObjectSymbol, SectionKind, SymbolKind};

/// Whether a library has a variable that may change. Only ELF files with symbols can tell.
pub(crate) fn has_globals(library: &[u8]) -> bool {
    let Ok(file) = object::File::parse(library) else {
        return false;
    };
    let pointers: HashSet<u64> = file
        .dynamic_relocations()
        .into_iter()
        .flatten()
        .map(|(address, _)| address)
        .collect();
    let mut variables = file
        .symbols()
        .filter(|symbol| symbol.kind() == SymbolKind::Data && symbol.size() > 0);
    variables.any(|variable| {
        let section = variable
            .section_index()
            .and_then(|index| file.section_by_index(index).ok());
        let is_writable = section.is_some_and(|section| {
            matches!(
                section.kind(),
                SectionKind::Data | SectionKind::UninitializedData
            ) && section.name() != Ok(".data.rel.ro")
        });
        // A table of strings is often not declared as constant, although it is.
        is_writable
            && !pointers.contains(&variable.address())
            && !variable.name().is_ok_and(is_generated)
    })
}

/// Whether the toolchain or a parser generator, rather than the scanner's author, made a variable.
fn is_generated(name: &str) -> bool {
    ["__", "_ZStL", "completed.", "ts_", "language."]
        .iter()
        .any(|prefix| name.starts_with(prefix))
        || name.contains("character_set")
}
