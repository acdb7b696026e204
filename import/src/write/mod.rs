//! Writes the new grammar, and has the generator confirm it.

mod dsl;
mod javascript;
mod script;

use treewright_generator::{CompileOptions, Compiled, GrammarError, compile};

use self::dsl::Dsl;
pub(crate) use self::javascript::javascript;
pub(crate) use self::script::Script;
use crate::IndexSet;
use crate::grammar::Grammar;
use crate::lexer::Lexicon;
use crate::report::{Fault, Notes};

/// Generates the grammar until it needs no more changes. A conflict that is still there is between
/// readings that the original allows too, so it is declared, and the parser tries each.
pub(crate) fn settle(
    name: &str,
    grammar: &Grammar,
    mut lexicon: Lexicon,
    notes: &mut Notes,
) -> Result<Script, Fault> {
    let mut script = Script::new(name, grammar, &lexicon);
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
                    ..Script::new(name, grammar, &lexicon)
                };
                continue;
            }
            Err(error) => error,
        };
        let before = script.inline.len();
        match &error {
            GrammarError::InlinedToken { rule } => script.inline.retain(|other| other != rule),
            GrammarError::InlineCycle { rules } => script.inline.retain(|r| !rules.contains(r)),
            _ => {}
        }
        if before == script.inline.len() {
            let spot = script.spot_of(error.rules().first().copied());
            return Err(spot.fault(format!("the imported grammar cannot be generated: {error}")));
        }
    }
    for rules in &script.conflicts {
        let names = Vec::from_iter(rules.iter().map(|rule| format!("`{rule}`"))).join(", ");
        let message =
            format!("one token does not decide {names}, so the parser tries each reading");
        notes.add(script.spot_of(rules.first().map(String::as_str)), message);
    }
    Ok(script)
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
    let tokens = states.filter_map(|state| tables.vocabulary.symbols.get(usize::from(state.token)));
    let carved = IndexSet::from_iter(tokens.map(|token| (&token.name, token.named)));
    let is_carved = |word: &&Dsl| match word {
        Dsl::Symbol(name) => carved.contains(&(name, true)),
        // A rule that is only a string takes that token over.
        Dsl::Text(text) => {
            let mut owners = script.rules.iter().filter(|rule| rule.body == **word);
            carved.contains(&(text, false)) || owners.any(|r| carved.contains(&(&r.name, true)))
        }
        _ => false,
    };
    match script.reserved.iter().filter(is_carved).count() {
        count if count < carved.len() => Keywords::Others,
        count if count < script.reserved.len() => Keywords::Fewer,
        _ => Keywords::Same,
    }
}
