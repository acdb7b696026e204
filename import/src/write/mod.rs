//! Writes the new grammar, and has the generator confirm it.

mod dsl;
mod javascript;
mod script;
mod tokens;

use treewright_generator::{CompileOptions, Compiled, GrammarError, compile};

use self::dsl::Dsl;
pub(crate) use self::javascript::javascript;
use self::script::Ends;
pub(crate) use self::script::Script;
use crate::grammar::Grammar;
use crate::lexer::Lexicon;
use crate::report::{Fault, Notes};
use crate::{IndexMap, IndexSet};

/// Generates the grammar until it needs no more changes. A conflict that is still there is between
/// readings that the original allows too, so it is declared, and the parser tries each.
pub(crate) fn settle(
    name: &str,
    grammar: &Grammar,
    mut lexicon: Lexicon,
    notes: &mut Notes,
) -> Result<Script, Fault> {
    let mut ends = Ends::Everywhere;
    let mut script = Script::new(name, grammar, &lexicon, ends);
    let options = CompileOptions {
        allow_conflicts: true,
        ..CompileOptions::default()
    };
    loop {
        let error = match compile(&script.json(), &options) {
            Ok(compiled) => {
                script
                    .conflicts
                    .extend(compiled.undeclared_conflicts.iter().cloned());
                match (lexicon.word, compare_keywords(&script, &compiled)) {
                    (Some(_), Keywords::Others) => lexicon.do_without_word(grammar)?,
                    // Or else such a keyword could be read at the start of a longer word.
                    (Some(word), Keywords::Fewer) if !lexicon.lexemes[word].is_guarded => {
                        lexicon.lexemes[word].is_guarded = true;
                    }
                    _ => break,
                }
                script = Script {
                    conflicts: script.conflicts,
                    inline: script.inline,
                    ..Script::new(name, grammar, &lexicon, ends)
                };
                continue;
            }
            Err(error) => error,
        };
        let before = script.inline.len();
        match &error {
            GrammarError::InlinedToken { rule } => script.inline.retain(|other| other != rule),
            GrammarError::InlineCycle { rules } => script.inline.retain(|r| !rules.contains(r)),
            GrammarError::MisplacedEof { .. }
            | GrammarError::RepeatedEof { .. }
            | GrammarError::EndlessAtEof { .. }
                if ends != Ends::Nowhere =>
            {
                ends = if ends == Ends::Everywhere {
                    Ends::AfterText
                } else {
                    Ends::Nowhere
                };
                script = Script::new(name, grammar, &lexicon, ends);
                continue;
            }
            _ => {}
        }
        if before == script.inline.len() {
            let cause = in_original_terms(&error.to_string(), &script);
            let spot = script.rule(error.rules().first().copied()).spot;
            return Err(spot.fault(format!("the imported grammar cannot be generated: {cause}")));
        }
    }
    for rules in &script.conflicts {
        let rules = Vec::from_iter(rules.iter().map(|rule| script.rule(Some(rule))));
        let names = IndexSet::from_iter(rules.iter().map(|rule| format!("`{}`", rule.origin)));
        let names = Vec::from_iter(names).join(", ");
        let message =
            format!("one token does not decide {names}, so the parser tries each reading");
        notes.add(rules.first().unwrap_or(&script.rule(None)).spot, message);
    }
    let extent = match ends {
        Ends::Everywhere => return Ok(script),
        Ends::AfterText => "only where that ends an alternative, after other text",
        Ends::Nowhere => "nowhere",
    };
    for spot in grammar.tokens.iter().filter_map(|token| token.at_end) {
        let message = format!(
            "a rule cannot take the end of input twice, so it stands for this token {extent}"
        );
        notes.add(spot, message);
    }
    Ok(script)
}

/// A message of the generator's, with each rule called as the original calls it.
fn in_original_terms(message: &str, script: &Script) -> String {
    let origin = |name: &str| script.rules.iter().find(|rule| rule.name == name);
    let parts = message.split('`').enumerate().map(|(index, part)| {
        (origin(part).filter(|_| index % 2 == 1)).map_or(part, |rule| &rule.origin)
    });
    Vec::from_iter(parts).join("`")
}

/// How the keywords that the generator has carved out of the word stand to the reserved ones.
enum Keywords {
    Same,
    Fewer,
    Others,
}

fn compare_keywords(script: &Script, compiled: &Compiled) -> Keywords {
    let tables = &compiled.tables;
    let states = tables.keyword_lexer.states.iter();
    let tokens = IndexSet::from_iter(states.map(|state| usize::from(state.token)));
    // The forms of one token have one name, so those of each name are counted.
    let mut carved = IndexMap::<_, usize>::default();
    for token in tokens
        .iter()
        .filter_map(|&it| tables.vocabulary.symbols.get(it))
    {
        *carved.entry((&token.name, token.named)).or_default() += 1;
    }
    let mut count_off = |name, is_named| {
        let count = carved
            .get_mut(&(name, is_named))
            .filter(|count| **count > 0);
        count.map(|count| *count -= 1).is_some()
    };
    let is_carved = script.reserved.iter().map(|word| match word {
        Dsl::Symbol(name) => count_off(name, true),
        Dsl::Alias(rule, name) => count_off(rule, true) || count_off(name, true),
        Dsl::Sign(rule, text) => count_off(rule, true) || count_off(text, false),
        // A rule that is only a string takes that token over.
        Dsl::Text(text) => {
            let mut owners = script.rules.iter().filter(|rule| rule.body == *word);
            count_off(text, false) || owners.any(|rule| count_off(&rule.name, true))
        }
        _ => false,
    });
    match Vec::from_iter(is_carved).contains(&false) {
        _ if carved.values().any(|&count| count > 0) => Keywords::Others,
        true => Keywords::Fewer,
        false => Keywords::Same,
    }
}
