//! Lays a grammar out as a person would write it.

use super::Script;
use super::dsl::{Dsl, Function};
use crate::{Note, Source};

const WIDTH: usize = 100;
const INDENT: usize = 2;

pub(crate) fn javascript(script: &Script, sources: &[Source], notes: &[Note]) -> String {
    let mut out = header(sources, notes);
    out += &format!(
        "module.exports = grammar({{\n  name: {},\n",
        string(&script.name)
    );
    out += &format!(
        "\n{}\n",
        list("extras: $ => ", script.extras.iter().map(flat), INDENT)
    );
    if let Some(word) = &script.word {
        out += &format!("\n  word: $ => $.{word},\n");
    }
    if !script.reserved.is_empty() {
        let words = list(
            "global: $ => ",
            script.reserved.iter().map(|word| flat(&word.unaliased())),
            2 * INDENT,
        );
        out += &format!("\n  reserved: {{\n{words}\n  }},\n");
    }
    let symbol = |name: &String| format!("$.{name}");
    if !script.inline.is_empty() {
        out += &format!(
            "\n{}\n",
            list("inline: $ => ", script.inline.iter().map(symbol), INDENT)
        );
    }
    if !script.conflicts.is_empty() {
        let entry = |rules: &Vec<_>| format!("[{}]", joined(rules.iter().map(symbol)));
        let entries = script.conflicts.iter().map(entry);
        out += &format!("\n{}\n", list("conflicts: $ => ", entries, INDENT));
    }
    let rules = script.rules.iter().map(|rule| {
        let remark = rule.remark.iter().map(|r| format!("    {}", comment(r)));
        let argument = if has_symbol(&rule.body) { '$' } else { '_' };
        let head = format!("    {}: {argument} => ", rule.name);
        let body = laid_out(&rule.body, head.len(), 2 * INDENT);
        format!("{}{head}{body},\n", String::from_iter(remark))
    });
    out + &format!(
        "\n  rules: {{\n{}  }},\n}});\n",
        Vec::from_iter(rules).join("\n")
    )
}

fn header(sources: &[Source], notes: &[Note]) -> String {
    let file_name =
        |path: &std::path::Path| path.file_name().unwrap_or_default().display().to_string();
    let files = Vec::from_iter(sources.iter().map(|source| file_name(&source.path)));
    let mut out = comment(&format!("Imported from {}.", files.join(" and ")));
    out += if notes.is_empty() { "" } else { "//\n" };
    for Note { place, message } in notes {
        out += &comment(&format!(
            "{}:{}: {message}",
            file_name(&place.path),
            place.line
        ));
    }
    out + "\n"
}

fn comment(text: &str) -> String {
    format!("// {}\n", text.replace(breaks_a_line, " "))
}

fn breaks_a_line(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}' | '\u{2029}')
}

fn joined(items: impl Iterator<Item = String>) -> String {
    Vec::from_iter(items).join(", ")
}

fn list(head: &str, items: impl Iterator<Item = String> + Clone, indent: usize) -> String {
    let line = format!("{:indent$}{head}[{}],", "", joined(items.clone()));
    match line.len() <= WIDTH {
        true => line,
        false => format!(
            "{0:indent$}{head}[\n{1}{0:indent$}],",
            "",
            filled(items, indent + INDENT)
        ),
    }
}

/// Short items, as many to a line as fit.
fn filled(items: impl Iterator<Item = String>, indent: usize) -> String {
    let mut lines = Vec::<String>::new();
    for item in items {
        match lines.last_mut() {
            Some(line) if line.len() + item.len() + 2 <= WIDTH => *line += &format!(" {item},"),
            _ => lines.push(format!("{:indent$}{item},", "")),
        }
    }
    lines.join("\n") + "\n"
}

fn has_symbol(dsl: &Dsl) -> bool {
    match dsl {
        Dsl::Symbol(_) | Dsl::Alias(..) | Dsl::Sign(..) => true,
        Dsl::Call(_, arguments) => arguments.iter().any(has_symbol),
        _ => false,
    }
}

/// An expression that starts at `column`, on a line that is indented by `indent`.
fn laid_out(dsl: &Dsl, column: usize, indent: usize) -> String {
    let line = flat(dsl);
    let Dsl::Call(function, arguments) = dsl else {
        return line;
    };
    let is_flat = !arguments.iter().any(|a| matches!(a, Dsl::Call(..)));
    let is_rule_of_alternatives = *function == Function::Choice && indent == 2 * INDENT && !is_flat;
    if column + line.len() < WIDTH && !is_rule_of_alternatives {
        return line;
    }
    let (opening, inner) = (opening(*function), indent + INDENT);
    if let [only] = &arguments[..] {
        return format!(
            "{opening}{})",
            laid_out(only, column + opening.len(), indent)
        );
    }
    let own_line = |argument| format!("{:inner$}{},\n", "", laid_out(argument, inner, inner));
    let lines = match arguments.iter().all(|a| matches!(a, Dsl::Text(_))) {
        true => filled(arguments.iter().map(flat), inner),
        false => arguments.iter().map(own_line).collect(),
    };
    format!("{opening}\n{lines}{:indent$})", "")
}

fn opening(function: Function) -> String {
    match function {
        Function::Prec(level) => format!("{}({}, ", function.name(), level.number),
        _ => format!("{}(", function.name()),
    }
}

fn flat(dsl: &Dsl) -> String {
    match dsl {
        Dsl::Text(text) => string(text),
        Dsl::Pattern(literal) => literal.clone(),
        Dsl::Symbol(name) => format!("$.{name}"),
        Dsl::Alias(rule, name) => format!("alias($.{rule}, $.{name})"),
        Dsl::Sign(rule, text) => format!("alias($.{rule}, {})", string(text)),
        Dsl::Call(function, arguments) => {
            format!(
                "{}{})",
                opening(*function),
                joined(arguments.iter().map(flat))
            )
        }
    }
}

fn string(text: &str) -> String {
    let escaped = text.chars().map(|c| match c {
        '\\' | '\'' | '\n' | '\r' | '\t' => c.escape_default().to_string(),
        _ if breaks_a_line(c) => c.escape_unicode().to_string(),
        _ => c.to_string(),
    });
    format!("'{}'", String::from_iter(escaped))
}
