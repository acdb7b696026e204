//! The identifier that Tree-sitter's `parser.c` gives a symbol. Lists of supertypes, subtypes and
//! aliases are sorted by it, and the API shows their order.

const CONTROLS: [&str; 32] = [
    "NULL", "SOH", "STX", "ETX", "EOT", "ENQ", "ACK", "BEL", "BS", "TAB", "LF", "VTAB", "FF", "CR",
    "SO", "SI", "DLE", "DC1", "DC2", "DC3", "DC4", "NAK", "SYN", "ETB", "CAN", "EM", "SUB", "ESC",
    "FS", "GS", "RS", "US",
];
const PUNCTUATION: &str = "!\"#$%&'()*+,-./:;<=>?@[\\]^`{|}~\x7f\u{feff}";
const PUNCTUATION_NAMES: [&str; 33] = [
    "BANG", "DQUOTE", "POUND", "DOLLAR", "PERCENT", "AMP", "SQUOTE", "LPAREN", "RPAREN", "STAR",
    "PLUS", "COMMA", "DASH", "DOT", "SLASH", "COLON", "SEMI", "LT", "EQ", "GT", "QMARK", "AT",
    "LBRACK", "BSLASH", "RBRACK", "CARET", "BQUOTE", "LBRACE", "PIPE", "RBRACE", "TILDE", "DEL",
    "BOM",
];

pub(crate) fn c_name(prefix: &str, name: &str) -> String {
    let mut spelled = prefix.to_owned();
    for c in name.chars() {
        let punctuation = PUNCTUATION
            .chars()
            .zip(PUNCTUATION_NAMES)
            .find(|&(mark, _)| mark == c);
        let word = CONTROLS
            .get(c as usize)
            .copied()
            .or(punctuation.map(|(_, word)| word));
        match word.or((name == " ").then_some("SPACE")) {
            Some(word) if spelled.ends_with('_') => spelled.push_str(word),
            Some(word) => spelled.extend(["_", word]),
            None if c == ' ' => {}
            None if c.is_ascii() => spelled.push(c),
            None if c <= '\u{ffff}' => spelled += &format!("u{:04x}", u32::from(c)),
            None => spelled += &format!("U{:08x}", u32::from(c)),
        }
    }
    spelled
}
