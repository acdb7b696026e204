//! Identifiers for whatever a grammar calls its rules, fields and tokens.

use crate::assemble::c_name::c_name;
pub(super) use crate::backend::rust::text::{Identifiers, camel_case};

/// Keywords of any edition that `r#` makes into identifiers.
const RAW_KEYWORDS: &str = "abstract as async await become box break const continue do dyn else \
    enum extern false final fn for gen if impl in let loop macro match mod move mut override priv \
    pub ref return static struct trait true try type typeof unsafe unsized use virtual where while \
    yield";

/// Lower-case words with one underscore between them: `_rawString` is `raw_string`, and `+=` is
/// `plus_eq`. It is never empty, but may start with a digit.
pub(super) fn snake_case(name: &str) -> String {
    let (mut spaced, mut after_lower_case) = (String::new(), false);
    for c in c_name("_", name).chars() {
        spaced.extend((after_lower_case && c.is_ascii_uppercase()).then_some('_'));
        spaced.push(c.to_ascii_lowercase());
        after_lower_case = c.is_ascii_lowercase();
    }
    match Vec::from_iter(spaced.split('_').filter(|word| !word.is_empty())) {
        words if words.is_empty() => "underscore".to_owned(),
        words => words.join("_"),
    }
}

/// A Rust method's or parameter's name that is not yet in `taken`.
pub(super) fn method(taken: &mut Identifiers, name: &str) -> String {
    let mut base = snake_case(name);
    if base.starts_with(|c: char| c.is_ascii_digit()) {
        base.insert(0, '_');
    } else if ["crate", "self", "super"].contains(&&*base) {
        base.push('_');
    }
    let identifier = taken.claim(&base);
    match RAW_KEYWORDS.split(' ').any(|word| word == identifier) {
        true => format!("r#{identifier}"),
        false => identifier,
    }
}

/// A name as inline code in a doc comment.
pub(super) fn code(name: &str) -> String {
    let escape = |c: char| match c {
        ' '..='~' if c != '`' => c.to_string(),
        _ => c.escape_unicode().to_string(),
    };
    match name {
        "" => "the empty string".to_owned(),
        _ => format!("`{}`", String::from_iter(name.chars().map(escape))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_gets_a_method_of_its_own() {
        let mut taken = Identifiers::default();
        let cases = [
            ("rawString", "raw_string"),
            ("_raw__string", "raw_string2"),
            ("type", "r#type"),
            ("Type", "type2"),
            ("Self", "self_"),
            ("1st", "_1st"),
            ("_", "underscore"),
            ("a-é", "a_dashu00e9"),
        ];
        for (name, identifier) in cases {
            assert_eq!(method(&mut taken, name), identifier);
        }
    }
}
