//! Patterns that mean something else in Tree-sitter's dialect than in JavaScript.

use std::borrow::Cow;
use std::convert::Infallible;

use regex_syntax::ast::{self, Ast, RepetitionKind, RepetitionRange, Span};

use super::lazy::lazy_quantifiers;
use super::{Checker, Kind};
use crate::grammar::respell::spellings;
use crate::grammar::{Form, NodeId};
use crate::support::IndexMap;
use crate::warning::Warning;

pub(super) fn check(checker: &mut Checker) {
    let (model, outline) = (checker.model, checker.model.outline());
    let mut patterns: IndexMap<&str, Vec<NodeId>> = IndexMap::default();
    for node in checker.nodes() {
        if let Form::Pattern { source, .. } = outline[node].form {
            patterns.entry(checker.name(source)).or_default().push(node);
        }
    }
    for (written, nodes) in &patterns {
        let rule = model.owner(nodes[0]);
        // A token that always stops at its first end is as short as it can be.
        let can_run_on = nodes.iter().any(|&node| {
            let token = outline.ancestry(node).find_map(|it| model.symbol_at(it));
            token.is_none_or(|token| checker.built.dfas.can_go_on(token))
        });
        let after = text_after(checker, nodes[0]);
        let is_shared = nodes.iter().all(|&node| text_after(checker, node) == after);
        let after = regex_syntax::escape(if is_shared { after.as_str() } else { "" });
        let mut report = |kind, message: String, remedy| {
            let marks = vec![checker.excerpts.mark(nodes[0], "")];
            let finding = checker.report(kind, marks, format!("in `{rule}`, {message}"), remedy);
            finding.also(nodes.iter().map(|&node| model.owner(node)));
        };
        let is_valid = |spelling: &Cow<str>| ast::parse::Parser::new().parse(spelling).is_ok();
        let pattern = &spellings(written).find(is_valid).unwrap_or_default();
        let whole = format!("(?:{pattern}){after}");
        for lazy in lazy_quantifiers(&whole).iter().filter(|_| can_run_on) {
            let is_as_written = written.contains(lazy.text);
            let text = if is_as_written {
                lazy.text
            } else {
                lazy.quantifier
            };
            let message = format!(
                "`{text}` is not lazy: a token is as long as it can be, so it runs on past its first end"
            );
            let remedy = match &lazy.replacement {
                Some(replacement) => format!("write the repetition as `{replacement}`"),
                None => r#"keep the token's end out of what repeats, as in `"[^"]*"`"#.to_owned(),
            };
            report(Kind::LazyQuantifier, message, remedy);
        }
        for (element, count) in open_counts(pattern) {
            let message =
                format!("`{element}{{{count},}}` matches exactly {count}, and never more");
            let exact = format!("{element}{{{count}}}");
            report(
                Kind::OpenCount,
                message,
                format!(
                    "write `{exact}{element}*` for {count} or more, or `{exact}` to keep it as it is"
                ),
            );
        }
        if let Some(letter) = escaped_shorthand(pattern) {
            let message = format!(
                r"`\\{letter}` is not a backslash and `{letter}`: the second backslash is read as part of `\{letter}`"
            );
            report(
                Kind::EscapedShorthand,
                message,
                format!(r"write `\x5C{letter}`"),
            );
        }
    }
    for warning in &checker.built.warnings {
        if let Warning::UnknownPatternFlag { rule, pattern, .. } = warning {
            let mut nodes = patterns.get(&**pattern).into_iter().flatten();
            if let Some(&node) = nodes.find(|&&node| model.owner(node) == rule) {
                let marks = vec![checker.excerpts.mark(node, "")];
                let remedy = "remove the flag; only `i` has an effect".to_owned();
                checker.report(Kind::IgnoredFlag, marks, warning.to_string(), remedy);
            }
        }
    }
}

/// The element and the count of each `x{n,}` with a count above one.
fn open_counts(pattern: &str) -> Vec<(&str, u32)> {
    struct Counts(Vec<(Span, u32)>);

    impl ast::Visitor for Counts {
        type Output = Vec<(Span, u32)>;
        type Err = Infallible;

        fn visit_pre(&mut self, ast: &Ast) -> Result<(), Infallible> {
            if let Ast::Repetition(repetition) = ast
                && let RepetitionKind::Range(RepetitionRange::AtLeast(count @ 2..)) =
                    repetition.op.kind
            {
                self.0.push((*repetition.ast.span(), count));
            }
            Ok(())
        }

        fn finish(self) -> Result<Self::Output, Infallible> {
            Ok(self.0)
        }
    }

    let Ok(ast) = ast::parse::Parser::new().parse(pattern) else {
        return Vec::new();
    };
    let Ok(counts) = ast::visit(&ast, Counts(Vec::new()));
    let text = |(span, count): (Span, u32)| (&pattern[span.start.offset..span.end.offset], count);
    counts.into_iter().map(text).collect()
}

/// The letter of the first `\\w` or its kin.
fn escaped_shorthand(pattern: &str) -> Option<char> {
    let mut chars = pattern.chars().peekable();
    while let Some(character) = chars.next() {
        if character == '\\'
            && chars.next() == Some('\\')
            && let Some(letter) = chars.next_if(|&next| "wsdWSD".contains(next))
        {
            return Some(letter);
        }
    }
    None
}

/// The strings that directly follow a pattern in its token.
fn text_after(checker: &Checker, node: NodeId) -> String {
    let outline = checker.model.outline();
    let is_sequence = |&it: &NodeId| outline[it].form == Form::Seq && outline.is_in_token(it);
    let Some(sequence) = outline[node].parent.filter(is_sequence) else {
        return String::new();
    };
    let members = outline.children(sequence).iter();
    let later = members.skip_while(|&&it| it != node).skip(1);
    let text = |&it: &NodeId| match outline[it].form {
        Form::String(text) => Some(checker.name(text)),
        _ => None,
    };
    later.map_while(text).collect()
}
