//! Immediate tokens that blanks may precede after all.

use super::lexing::{BLANKS, mark};
use super::{Checker, Kind};
use crate::grammar::print;
use crate::grammar::{Expr, Form};
use crate::prepare::Sym;
use crate::report::listed;
use crate::support::{Id, IndexMap, IndexSet};

pub(super) fn check(checker: &mut Checker) {
    let tokens = checker.model.syntax.internal_tokens().map(Sym::new);
    let immediate: Vec<Sym> = tokens
        .filter(|&token| is_immediate(checker, token))
        .collect();
    shared_extras(checker, &immediate);
    immediate_keywords(checker, &immediate);
}

fn is_immediate(checker: &Checker, token: Sym) -> bool {
    let (grammar, Some(&node)) = (
        &checker.model.grammar,
        checker.model.spellings(token).first(),
    ) else {
        return false;
    };
    matches!(grammar.exprs[grammar.outline[node].expr], Expr::Annotated(annotations, _) if annotations.immediate)
}

fn shared_extras(checker: &mut Checker, immediate: &[Sym]) {
    let (model, built) = (checker.model, checker.built);
    let (grammar, outline) = (&model.grammar, model.outline());
    let written = outline
        .extras
        .iter()
        .filter(|&&extra| !matches!(outline[extra].form, Form::Reference(_)));
    for &extra in written {
        let is_copy =
            |&&node: &&_| grammar.exprs.as_token(outline[node].expr) == Some(outline[extra].expr);
        let tokens = model
            .syntax
            .extras
            .iter()
            .filter(|&&token| !model.syntax.is_rule(token));
        let mut copies = tokens
            .filter_map(|&token| Some((token, *model.spellings(token).iter().find(is_copy)?)));
        let is_blank = |&(token, _): &(Sym, _)| {
            BLANKS
                .iter()
                .any(|&blank| built.dfas.begins_with(token, blank))
        };
        let (Some((_, copy)), Some(&first)) = (copies.find(is_blank), immediate.first()) else {
            continue;
        };
        let (rule, text) = (model.owner(copy), print::expression(grammar, copy, 0));
        let names = listed(immediate.iter().map(|&token| model.mention(token)), "and");
        let message = format!(
            "blanks are accepted before the immediate {names}, because `{rule}` repeats {text} from `extras`"
        );
        let mut marks = vec![
            checker.excerpts.mark(
                copy,
                "this makes the extra a token, which may stand anywhere",
            ),
            checker.excerpts.mark(extra, ""),
        ];
        marks.extend(mark(checker, first, "so this need not be adjacent"));
        let remedy =
            format!("make the one in `{rule}` a token of its own: `token(prec(0, {text}))`");
        let rules = immediate
            .iter()
            .map(|&token| model.owner(model.spellings(token)[0]));
        checker
            .report(Kind::ImmediateLostBySharedExtra, marks, message, remedy)
            .also(rules);
    }
}

fn immediate_keywords(checker: &mut Checker, immediate: &[Sym]) {
    let (model, built) = (checker.model, checker.built);
    let skips_blanks = |&word: &Sym| BLANKS.iter().any(|&blank| built.dfas.skips(word, blank));
    let Some(word) = model.syntax.internal_word().filter(skips_blanks) else {
        return;
    };
    // Those of one rule are reported together.
    let mut by_rule: IndexMap<&str, IndexSet<Sym>> = IndexMap::default();
    for &token in immediate
        .iter()
        .filter(|token| built.merged.keywords.contains(token.index()))
    {
        by_rule
            .entry(model.owner(model.spellings(token)[0]))
            .or_default()
            .insert(token);
    }
    for (rule, tokens) in by_rule {
        let names = listed(tokens.iter().map(|&token| model.mention(token)), "and");
        let message = format!(
            "in `{rule}`, blanks are accepted before the immediate {names}, because keywords are lexed as {}",
            model.mention(word)
        );
        let marks = [
            mark(checker, tokens[0], "this is extracted as a keyword"),
            mark(checker, word, "the `word` token"),
        ];
        let content = model.outline().children(model.spellings(tokens[0])[0])[0];
        let remedy = format!(
            "write `token.immediate(prec(-1, {}))`, which is no keyword, but loses to the `word` token where both are valid",
            print::expression(&model.grammar, content, 0)
        );
        checker.report(
            Kind::ImmediateLostByWord,
            marks.into_iter().flatten().collect(),
            message,
            remedy,
        );
    }
}
