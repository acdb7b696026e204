//! Writes expressions in the DSL, for a grammar whose JavaScript is not at hand.

use crate::grammar::{Associativity, Form, Grammar, NodeId, Precedence};

/// A list that is longer than this gets a line for each member.
const WIDTH: usize = 80;
/// Deeper lines are indented no further.
const DEEPEST_INDENT: usize = 16;

/// Recurses on the depth of the expression.
pub(crate) fn expression(grammar: &Grammar, node: NodeId, depth: usize) -> String {
    let (outline, names) = (&grammar.outline, &grammar.names);
    let (form, children) = (outline[node].form, outline.children(node));
    let inner = || expression(grammar, children[0], depth);
    let callee = callee(form);
    match form {
        Form::Blank | Form::Eof => format!("{callee}()"),
        Form::String(text) => string(&names[text]),
        Form::Pattern {
            source,
            ignore_case,
        } => {
            let source = escape_slashes(&names[source]);
            format!("/{source}/{}", if ignore_case { "i" } else { "" })
        }
        Form::Reference(name) => reference(&names[name]),
        Form::Choice if matches!(*children, [_, last] if outline[last].form == Form::Blank) => {
            format!("optional({})", inner())
        }
        Form::Seq | Form::Choice => {
            let members = children
                .iter()
                .map(|&child| expression(grammar, child, depth + 1));
            format!("{callee}({})", list(&members.collect::<Vec<_>>(), depth))
        }
        Form::Repeat { .. } | Form::Token { .. } | Form::Prec(Precedence::Number(0), Some(_)) => {
            format!("{callee}({})", inner())
        }
        Form::Reserved(name) | Form::Field(name) | Form::Prec(Precedence::Named(name), _) => {
            format!("{callee}({}, {})", string(&names[name]), inner())
        }
        Form::Prec(Precedence::Number(number), _) | Form::Dynamic(number) => {
            format!("{callee}({number}, {})", inner())
        }
        Form::Alias(alias) => {
            let name = if alias.named { reference } else { string }(&names[alias.name]);
            format!("{callee}({}, {name})", inner())
        }
    }
}

/// What goes between a pair of brackets.
pub(crate) fn list(members: &[String], depth: usize) -> String {
    if members.iter().map(|member| member.len() + 2).sum::<usize>() <= WIDTH {
        return members.join(", ");
    }
    let indent = "  ".repeat(depth.min(DEEPEST_INDENT));
    format!(
        "\n{indent}  {},\n{indent}",
        members.join(&format!(",\n{indent}  "))
    )
}

/// The function of the DSL that makes such a node, if one does.
pub(crate) fn callee(form: Form) -> &'static str {
    match form {
        Form::String(_) | Form::Pattern { .. } | Form::Reference(_) => "",
        Form::Blank => "blank",
        Form::Eof => "eof",
        Form::Seq => "seq",
        Form::Choice => "choice",
        Form::Repeat { may_be_empty: true } => "repeat",
        Form::Repeat {
            may_be_empty: false,
        } => "repeat1",
        Form::Reserved(_) => "reserved",
        Form::Alias(_) => "alias",
        Form::Field(_) => "field",
        Form::Token { immediate: false } => "token",
        Form::Token { immediate: true } => "token.immediate",
        Form::Prec(_, side) => prec_callee(side),
        Form::Dynamic(_) => "prec.dynamic",
    }
}

pub(crate) fn prec_callee(side: Option<Associativity>) -> &'static str {
    match side {
        None => "prec",
        Some(Associativity::Left) => "prec.left",
        Some(Associativity::Right) => "prec.right",
    }
}

/// An entry of `conflicts` or `precedences`.
pub(crate) fn entry<'a>(rules: impl IntoIterator<Item = &'a str>) -> String {
    format!(
        "[{}]",
        rules
            .into_iter()
            .map(reference)
            .collect::<Vec<_>>()
            .join(", ")
    )
}

pub(crate) fn reference(name: &str) -> String {
    let is_identifier = name.chars().all(|c| c.is_alphanumeric() || c == '_')
        && !name.starts_with(char::is_numeric);
    if is_identifier {
        format!("$.{name}")
    } else {
        format!("$[{}]", string(name))
    }
}

pub(crate) fn string(text: &str) -> String {
    let parts: Vec<String> = text
        .split('"')
        .map(|part| part.escape_debug().to_string())
        .collect();
    format!("'{}'", parts.join("\""))
}

fn escape_slashes(pattern: &str) -> String {
    let (mut text, mut is_escaped) = (String::new(), false);
    for character in pattern.chars() {
        if matches!(character, '/' | '\n') && !is_escaped {
            text.push('\\');
        }
        text.push(if character == '\n' { 'n' } else { character });
        is_escaped = character == '\\' && !is_escaped;
    }
    text
}
