//! Finds out whether a scanner is known to keep no state in global variables.
//!
//! One that does works in a program that parses one text at a time, so its author may never learn
//! of the fault. On several threads it would give wrong trees, or crash.

use object::{Object, ObjectSection, ObjectSymbol, ReadRef, SectionKind, SymbolKind};

/// How the names begin of the functions that other libraries can be trusted to run on many threads:
/// those for memory, strings, characters and printing, and the runtime of C and C++.
const STATELESS_IMPORTS: &str = "malloc calloc realloc free aligned_alloc ts_current_ mem bcmp bzero \
    str stp wcs wmem isw tow isal isascii isblank iscntrl isdigit isgraph islower isprint ispunct \
    isspace isupper isxdigit tolower toupper atoi atol abs labs qsort bsearch abort exit getenv \
    printf fprintf sprintf snprintf vprintf vfprintf vsprintf vsnprintf puts putc fputs fputc fwrite \
    fflush stdout stderr assert ctype_ errno_location stack_chk_ cxa_ gxx_ gmon_start Unwind_ ITM_ \
    Zn Zd ZSt ZNSt ZNKSt ZNSo ZNSs ZNKSs ZNSa ZT";
/// What the binding in a grammar's Python wheel calls, to make its module and hand out its language.
const PYTHON_IMPORTS: [&str; 5] = [
    "PyCapsule_New",
    "PyLong_FromVoidPtr",
    "PyModuleDef_Init",
    "PyModule_Create2",
    "PyUnstable_Module_SetGIL",
];
/// It begins like the functions above, but remembers its last argument.
const STATEFUL_IMPORT: &str = "strtok";

/// Variables that C++ puts into any library, and that no scanner changes.
const CPP_VARIABLES: [&str; 2] = ["DW.ref.", "_ZStL8__ioinit"];

/// Whether a library has a variable that may change, or may reach one in another library. The
/// answer is yes for any file but an ELF one with all its symbols.
pub(crate) fn may_have_globals<'a>(library: impl ReadRef<'a>) -> bool {
    let Ok(file) = object::File::parse(library) else {
        return true;
    };
    let mut imports = file.dynamic_symbols().filter(ObjectSymbol::is_undefined);
    if imports.any(|import| !import.name().is_ok_and(is_stateless)) {
        return true;
    }
    let (mut source, mut has_own_scanner_file) = ("", false);
    let (mut has_private_symbols, mut has_other_variables) = (false, false);
    for symbol in file.symbols() {
        let name = symbol.name().unwrap_or_default();
        // The private symbols of each source file follow its name.
        if symbol.kind() == SymbolKind::File {
            source = name.rsplit('/').next().unwrap_or(name);
            has_own_scanner_file |= source.starts_with("scanner.");
        }
        if symbol.size() == 0 || !matches!(symbol.kind(), SymbolKind::Data | SymbolKind::Tls) {
            continue;
        }
        has_private_symbols |= symbol.is_local();
        let section = symbol
            .section_index()
            .and_then(|index| file.section_by_index(index).ok());
        let is_constant = section.is_some_and(|section| {
            matches!(
                section.kind(),
                SectionKind::ReadOnlyData | SectionKind::Note
            ) || section.name() == Ok(".data.rel.ro")
        });
        if is_constant || CPP_VARIABLES.iter().any(|known| name.starts_with(known)) {
            continue;
        }
        match source {
            // Generated tables are not always declared as constant, although they are.
            // A binding's private variables are out of the reach of a scanner in another file.
            "parser.c" | "binding.c" | "language_extension.c" if symbol.is_local() => {
                has_other_variables = true
            }
            "crtstuff.c" | "crtbegin.c" if symbol.is_local() => {}
            _ => return true,
        }
    }
    // The start-up code has a private variable, so a file that shows none has been stripped.
    !has_private_symbols || (has_other_variables && !has_own_scanner_file)
}

fn is_stateless(import: &str) -> bool {
    let name = import.trim_start_matches('_');
    let mut prefixes = STATELESS_IMPORTS.split_whitespace();
    name.is_empty()
        || PYTHON_IMPORTS.contains(&name)
        || (name != STATEFUL_IMPORT && prefixes.any(|prefix| name.starts_with(prefix)))
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::fs;
    use std::process::Command;

    use super::*;

    const PARSER: &str = "static int table[] = {1, 2}; int *parser(void) { return table; }";

    /// Links `parser.c` with a scanner that has these declarations and statements.
    fn verdict(declarations: &str, statements: &str, flags: &[&str]) -> bool {
        let dir = tempfile::tempdir().unwrap();
        let scanner = format!(
            "#include <stdlib.h>\n#include <string.h>\n{declarations}\nlong scan(char *s) {{ {statements}; }}"
        );
        fs::write(dir.path().join("scanner.c"), scanner).unwrap();
        fs::write(dir.path().join("parser.c"), PARSER).unwrap();
        let mut cc = Command::new("cc");
        cc.current_dir(&dir)
            .args(["-O2", "-shared", "-fPIC", "parser.c", "scanner.c"]);
        assert!(cc.args(flags).status().unwrap().success());
        may_have_globals(&fs::read(dir.path().join("a.out")).unwrap()[..])
    }

    #[test]
    fn state_is_found_under_any_name_and_in_any_form() {
        for (declarations, statements) in [
            ("static int ts_depth;", "return ts_depth++"),
            ("int __character_set = 1;", "return __character_set++"),
            ("", "static int completed; return completed++"),
            ("static const char *next = \"ab\";", "return *next++"),
            ("static _Thread_local int depth;", "return depth++"),
            ("", "return (long)strtok(s, \" \")"),
            ("", "return rand()"),
            ("extern int elsewhere;", "return elsewhere++"),
        ] {
            assert!(verdict(declarations, statements, &[]), "{statements}");
        }
    }

    #[test]
    fn constants_are_no_state_but_only_symbols_can_show_it() {
        let words = "static const char *words[] = {\"if\", \"do\"}; const int sizes[] = {2, 2};";
        let statements = "return strcmp(s, words[*s & 1]) + (long)malloc(sizes[*s & 1])";
        assert!(!verdict(words, statements, &[]));
        assert!(verdict(words, statements, &["-s"]));
        assert!(verdict(words, statements, &["-Wl,-x"]));
        assert!(may_have_globals(&b"MZ, and so no ELF file"[..]));
    }
}
