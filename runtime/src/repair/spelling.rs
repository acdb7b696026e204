//! The text of tokens that are not in the text.
//!
//! A compiled lexer or a scanner cannot be asked how a token is spelt. It can be shown a spelling,
//! though, and asked what that is.

use crate::lex::{Lexer, Token};

/// What scanners open and close strings with.
pub(super) const QUOTES: [&str; 5] = ["\"", "'", "`", "\"\"\"", "'''"];
/// Examples of what else tokens with many spellings tend to be.
const EXAMPLES: [&str; 16] = [
    "x", "0", "X", "\"\"", "''", "\n", "0.0", "'x'", "$x", "@x", "#x", ".x", ":x", "<x>", "\\n",
    "_",
];
/// How much of a line is looked at for places to end a string.
const LONGEST_LINE: usize = 240;

/// Some text that is lexed as `token` in its state, if a few guesses find one.
pub(super) fn spell(lexer: &mut Lexer<'_>, token: &Token) -> Option<String> {
    let grammar = lexer.input.grammar;
    let (kind, name) = (grammar.kind(token.symbol), grammar.name(token.symbol)?);
    let mut fits = |text: &str| is_spelt(lexer, token, text);
    if kind.visible && !kind.named {
        // A literal may need what follows it to be recognised. An alias may be no spelling at all.
        let is_plain = name.starts_with(|it: char| !it.is_alphabetic()) || fits(name);
        let example = || EXAMPLES.into_iter().find(|text| fits(text));
        let text = (!is_plain).then(example).flatten();
        return Some(text.unwrap_or(name).to_owned());
    }
    let words = [name].into_iter().chain(name.split('_'));
    let guesses = EXAMPLES.into_iter().chain(QUOTES).chain(words);
    let characters = || (b'!'..=b'~').map(char::from);
    let signs = || characters().filter(char::is_ascii_punctuation);
    let pairs = signs().flat_map(|first| signs().map(move |next| String::from_iter([first, next])));
    let pairs = pairs.filter(|_| kind.visible);
    (guesses
        .map(String::from)
        .chain(characters().map(String::from)))
    .chain(pairs)
    .find(|text| fits(text))
}

/// Whether `text` is lexed as `token`, and changes the scanner's state as that does, if it does.
pub(super) fn is_spelt(lexer: &mut Lexer<'_>, token: &Token, text: &str) -> bool {
    let found = lexer.probe(text.as_bytes(), token.state, token.before);
    (found.symbol, found.start, found.end as usize) == (token.symbol, 0, text.len())
        && (token.before == token.after || lexer.input.states.are_equal(found.after, token.after))
}

/// The characters of a token with their offsets, up to the end of its first line.
fn first_line(lexer: &mut Lexer<'_>, token: &Token, most: usize) -> Vec<(u32, char)> {
    let (reader, mut characters) = (&mut lexer.input.reader, Vec::new());
    reader.seek(token.start);
    while reader.position < token.end && !reader.is_at_end() && characters.len() < most {
        let character = u32::try_from(reader.character()).ok();
        let character = character.and_then(char::from_u32).unwrap_or('\u{FFFD}');
        characters.push((reader.position, character));
        if matches!(character, '\r' | '\n') {
            break;
        }
        reader.advance(false);
    }
    characters
}

/// The start of a token's text.
pub(super) fn word_at(lexer: &mut Lexer<'_>, token: &Token) -> String {
    let characters = first_line(lexer, token, 40).into_iter();
    characters.map(|(_, character)| character).collect()
}

pub(super) fn is_misspelling(word: &str, keyword: &str) -> bool {
    let slips = if keyword.len() < 7 { 1 } else { 2 };
    word.len() >= 3
        && word.len().abs_diff(keyword.len()) <= slips
        && (word.eq_ignore_ascii_case(keyword)
            || (word.chars().next() == keyword.chars().next()
                && strsim::osa_distance(word, keyword) <= slips))
}

/// The places in the first line of a token at which code might have been meant to resume.
pub(super) fn ends_of_text(lexer: &mut Lexer<'_>, token: &Token) -> Vec<u32> {
    let mut characters = first_line(lexer, token, LONGEST_LINE);
    characters.retain(|&(_, it)| ")]},;:.+=>\r\n".contains(it));
    let mut ends: Vec<u32> = characters.into_iter().map(|(at, _)| at).collect();
    ends.extend(
        lexer
            .input
            .reader
            .is_at_end()
            .then_some(lexer.input.reader.position),
    );
    ends.retain(|&at| at > token.start);
    ends
}
