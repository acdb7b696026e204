//! Keywords that are read in the middle of a word, because the grammar has no `word`.

use super::lexing::{Context, mark, read, whereabouts};
use super::{Checker, Kind};
use crate::error::GrammarError;
use crate::grammar::{NodeId, print};
use crate::lex::find_keywords;
use crate::model::Model;
use crate::passes::analyse_tokens;
use crate::prepare::{self, Sym};
use crate::report::listed;
use crate::support::{HashSet, Id, IndexMap};

/// A keyword that is cut from the start of a longer word, after which the rest is read too.
struct Cut<'a> {
    keyword: Sym,
    context: &'a Context<'a>,
    parts: [&'a str; 2],
}

pub(super) fn check(checker: &mut Checker, contexts: &[Context]) {
    let (model, built, texts) = (checker.model, checker.built, checker.texts);
    let (syntax, dfas) = (&model.syntax, &built.dfas);
    if syntax.word.is_some() {
        return;
    }
    // Where blanks are not skipped, tokens are meant to touch.
    let tokens = syntax.internal_tokens().map(Sym::new);
    let tokens = tokens.filter(|&it| dfas.skips(it, ' ') && !syntax.extras.contains(&it));
    let tokens: IndexMap<Sym, &str> = tokens
        .filter_map(|token| Some((token, texts.sample(token)?)))
        .filter(|(_, text)| text.chars().all(|c| c.is_alphanumeric() || c == '_'))
        .collect();
    let matches =
        |token, text: &str| dfas.read([token].into_iter(), text) == Some((token, text.len()));
    // A token for free text also matches keywords, but is no word.
    let is_word = |&token: &Sym| {
        matches!(
            syntax[token].kind,
            prepare::Kind::Named | prepare::Kind::Hidden
        ) && dfas.can_go_on(token)
            && ![' ', '(']
                .iter()
                .any(|gap| matches(token, &format!("{0}{gap}{0}", tokens[&token])))
    };
    let followers = model.corners.followers(syntax);
    let cuts_of = |word: Sym| {
        let cut = |(&keyword, &text): (&Sym, &&str)| {
            let is_keyword = text.len() > 1 && !dfas.can_go_on(keyword) && matches(word, text);
            let next = followers[keyword.index()].ones().filter(|_| is_keyword);
            let mut next = next.map(Sym::new).filter(|it| tokens.contains_key(it));
            let next = next
                .clone()
                .find(|&it| it == word)
                .or_else(|| next.next())?;
            let whole = Some(format!("{text}{}", tokens[&next])).filter(|it| matches(word, it))?;
            let context = contexts.iter().find(|context| {
                context.tokens.contains(&keyword)
                    && read(built, context.start, &whole) == Some((keyword, 0..text.len()))
            })?;
            Some(Cut {
                keyword,
                context,
                parts: [tokens[&keyword], tokens[&next]],
            })
        };
        (word, Vec::from_iter(tokens.iter().filter_map(cut)))
    };
    let words = tokens.keys().copied().filter(is_word);
    let best = words.rev().map(cuts_of).max_by_key(|(_, cuts)| cuts.len());
    let Some((word, mut cuts)) = best.filter(|(_, cuts)| !cuts.is_empty()) else {
        return;
    };
    // Other tokens can keep a keyword from being extracted, and then `word` is no remedy.
    let extracted = keywords_with(model, word).unwrap_or_default();
    cuts.retain(|cut| {
        model
            .spellings(cut.keyword)
            .iter()
            .any(|node| extracted.contains(node))
    });
    let Some(example) = cuts.first() else {
        return;
    };

    let names = listed(cuts.iter().map(|cut| model.mention(cut.keyword)), "and");
    let message = format!(
        "{names} can be cut from the start of a longer word, because the grammar has no `word`"
    );
    let (place, [head, tail]) = (whereabouts(checker, example.context), example.parts);
    let label = format!("{place}, `{head}{tail}` is read as `{head} {tail}`");
    let marks = [
        mark(checker, example.keyword, &label),
        mark(checker, word, "this matches the whole word"),
    ];
    let remedy = format!(
        "add `word: $ => {},` beside `rules`",
        print::reference(syntax.name_of(word))
    );
    let marks = marks.into_iter().flatten().collect();
    let nodes = cuts
        .iter()
        .flat_map(|cut| model.spellings(cut.keyword).first());
    checker
        .report(Kind::KeywordsWithoutWord, marks, message, remedy)
        .also(nodes.map(|&node| model.owner(node)));
}

/// Where the keywords are written that the grammar would have with this `word`.
fn keywords_with(model: &Model, word: Sym) -> Result<HashSet<NodeId>, GrammarError> {
    let (mut grammar, warnings) = (model.grammar.clone(), &mut Vec::new());
    grammar.word = Some(model.syntax[word].name);
    let model = Model::new(grammar, warnings)?;
    let (_, together) = model.automaton(warnings)?.tokens_together();
    let (dfas, relations) = analyse_tokens(&model.syntax, &model.nfa, &model.corners)?;
    let keywords = find_keywords(&model.syntax, &dfas, &relations, &together);
    let nodes = keywords.ones().flat_map(|it| model.spellings(Sym::new(it)));
    Ok(nodes.copied().collect())
}
