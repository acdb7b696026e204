//! The text of tokens that are not in the text.
//!
//! A compiled lexer or a scanner cannot be asked how a token is spelt. It can be shown a spelling,
//! though, and asked what that is.

use treewright_tables::SymbolId;

use super::lexicon::{self, Role};
use crate::language::Grammar;
use crate::lex::{Lexer, ScanState, Token};

/// What scanners open and close strings with.
const QUOTES: [&str; 5] = ["\"", "'", "`", "\"\"\"", "'''"];
/// Examples of what else tokens with many spellings tend to be.
const EXAMPLES: [&str; 16] = [
    "x", "0", "X", "\"\"", "''", "\n", "0.0", "'x'", "$x", "@x", "#x", ".x", ":x", "<x>", "\\n",
    "_",
];
/// How much of a line is looked at for places to end a string.
const LONGEST_LINE: usize = 240;

/// Some text that is lexed as `token` in its state, if a few guesses find one.
pub(super) fn spell(lexer: &mut Lexer<'_>, token: &Token) -> Option<String> {
    let grammar = lexer.grammar;
    let name = grammar.name(token.symbol).unwrap_or_default();
    let role = lexicon::role(grammar, token.symbol);
    let is_literal = grammar.kind(token.symbol).visible && role != Role::Named;
    let mut fits = |text: &str| lex_as(lexer, text, token).is_some();
    if is_literal {
        // A literal may need what follows it to be recognised. An alias may be no spelling at all.
        let plain = name.starts_with(|it: char| !it.is_alphabetic()) || fits(name);
        let example = || EXAMPLES.into_iter().find(|text| fits(text));
        return Some((!plain).then(example).flatten().unwrap_or(name).to_owned());
    }
    let characters = (b'!'..=b'~').map(|byte| char::from(byte).to_string());
    let words = [name].into_iter().chain(name.split('_')).map(str::to_owned);
    let examples = EXAMPLES.into_iter().chain(QUOTES).map(str::to_owned);
    (examples.chain(words).chain(characters)).find(|text| fits(text))
}

/// The state that the scanner would be in if `token`, which is being inserted, had been in the text.
pub(super) fn scanner_after(lexer: &mut Lexer<'_>, token: &Token) -> ScanState {
    let grammar = lexer.grammar;
    // Those that can tell most are strings, and within one a scanner has some state or other.
    if lexer.states.get(token.before).is_empty()
        || !grammar.vocabulary.external_tokens.contains(&token.symbol)
        || lexicon::role(grammar, token.symbol) != Role::Named
    {
        return token.before;
    }
    let mut found = QUOTES.iter().filter_map(|text| lex_as(lexer, text, token));
    found.next().map_or(token.before, |found| found.after)
}

fn lex_as(lexer: &mut Lexer<'_>, text: &str, token: &Token) -> Option<Token> {
    let found = lexer.probe(text.as_bytes(), token.state, token.before);
    (found.symbol == token.symbol && (found.start, found.end as usize) == (0, text.len()))
        .then_some(found)
}

/// The characters of a token with their offsets, up to the end of its first line.
fn first_line(lexer: &mut Lexer<'_>, token: &Token, most: usize) -> Vec<(u32, char)> {
    let (reader, mut characters) = (&mut lexer.reader, Vec::new());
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

/// The places inside a token at which code might have been meant to resume.
pub(super) fn ends_of_text(lexer: &mut Lexer<'_>, token: &Token) -> Vec<u32> {
    let mut characters = first_line(lexer, token, LONGEST_LINE);
    characters.retain(|&(at, it)| at > token.start && (")]},;:.+=>\r\n".contains(it)));
    characters.into_iter().map(|(at, _)| at).collect()
}

/// Whether `quote` can directly follow the token `text`, and end a construct.
pub(super) fn closes(grammar: &Grammar, text: &Token, quote: SymbolId) -> bool {
    let step = grammar.step(text.state, quote);
    step.is_reduce()
        || (step.is_shift() && lexicon::outlook(grammar, step.target()).most_children > 1)
}
