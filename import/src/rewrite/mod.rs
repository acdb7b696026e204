//! Changes to the rules that keep their language.

mod empty;
mod lists;
mod sets;

pub(crate) use self::empty::{allow_empty_text, remove_empty_rules};
pub(crate) use self::lists::flatten_lists;
pub(crate) use self::sets::Followers;
use crate::grammar::{Effect, Expr, Grammar, RECOVERY, Shown};
use crate::lexer::as_text;
use crate::report::Notes;

pub(crate) fn note_unreachable_rules(grammar: &Grammar, notes: &mut Notes) {
    let start = &grammar.rules[grammar.start].name;
    for (rule, is_reached) in grammar.rules.iter().zip(grammar.reachable(grammar.start)) {
        if !is_reached && !rule.is_ours {
            let message = format!("`{}` is left out: `{start}` does not lead to it", rule.name);
            notes.add(rule.spot, message);
        }
    }
}

/// Names the patterns that were written in place. A rule that is only such a pattern, and its only
/// use, becomes the token. Any other takes its name from the first rule that uses it.
pub(crate) fn name_token_rules(grammar: &mut Grammar) {
    let mut users = vec![Vec::new(); grammar.tokens.len()];
    for (id, rule) in grammar.used_rules() {
        rule.body.visit(&mut |expr| {
            if let Expr::Token(token) = expr {
                users[*token].push(id);
            }
        });
    }
    for rule in &grammar.lexer {
        if let (Effect::Token(token), Some(text)) = (&rule.effect, as_text(&rule.pattern))
            && grammar.tokens[*token].name.is_none()
        {
            grammar.tokens[*token].name = Some(text.to_owned());
        }
    }
    let mut replacements = vec![None; grammar.rules.len()];
    for (id, users) in users.iter().enumerate().skip(RECOVERY + 1) {
        let token = &mut grammar.tokens[id];
        let (None, Some(&user)) = (&token.name, users.first()) else {
            continue;
        };
        let rule = &grammar.rules[user];
        token.was_rule = users.len() == 1
            && user != grammar.start
            && matches!(rule.shown, Shown::Node | Shown::Inlined)
            && rule.body == Expr::Token(id)
            && grammar.rules.iter().all(|r| r.shown != Shown::As(user));
        token.name = Some(match token.was_rule {
            true => rule.name.clone(),
            false => format!("{}_token", rule.name),
        });
        if token.was_rule {
            replacements[user] = Some(Expr::Token(id));
        }
    }
    for rule in &mut grammar.rules {
        rule.body = rule.body.map_symbols(&mut |symbol| match symbol {
            Expr::Rule(id) => replacements[*id].as_ref().unwrap_or(symbol).clone(),
            _ => symbol.clone(),
        });
    }
}
