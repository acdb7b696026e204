//! `nodes.h`: the ids of kinds and fields, and a fold with a callback for each kind. It needs only
//! `tree_sitter/api.h`, so it works with either runtime.

use super::emit;
use super::model::{Form, Kind, Model};
use super::names::{Identifiers, snake_case};
use crate::backend::BANNER;

/// What a header has only if it has actions.
pub(super) const ACTIONS_MARK: &str = "_fold(TSNode root";

pub(super) fn header(model: &Model<'_>, has_actions: bool) -> String {
    let (name, vocabulary) = (&model.tables.name, &model.tables.vocabulary);
    let prefix = match snake_case(name) {
        name if name.starts_with(|c: char| c.is_ascii_digit()) => format!("grammar_{name}"),
        name => name,
    };
    let upper = prefix.to_ascii_uppercase();
    let mut out = format!(
        "{BANNER}

#ifndef {upper}_NODES_H_
#define {upper}_NODES_H_

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <tree_sitter/api.h>

#ifdef __cplusplus
extern \"C\" {{
#endif

const TSLanguage *tree_sitter_{name}(void);

/* The version of the form in which Treewright wrote this file. */
#define {upper}_NODES_FORMAT_VERSION 1
#define {upper}_SYMBOL_COUNT {}
",
        vocabulary.symbols.len()
    );

    let ids = |form| {
        let kinds = words(model, form).into_iter();
        Vec::from_iter(kinds.filter_map(|(word, kind)| Some((word, *kind.ids.first()?))))
    };
    let (kinds, mut taken) = (ids(Form::Named), Identifiers::default());
    let fields = vocabulary.fields.iter();
    let fields = Vec::from_iter(fields.map(|name| taken.claim(&snake_case(name))).zip(1..));
    for (group, constants, comment) in [
        (
            "KIND",
            &kinds,
            "What `ts_node_symbol` gives for named nodes",
        ),
        ("TOKEN", &ids(Form::Token), "The same for anonymous nodes"),
        ("FIELD", &fields, "For `ts_node_child_by_field_id`"),
    ] {
        // C has no empty enums.
        if !constants.is_empty() {
            emit!(out, "\n/* {comment}. */\nenum {{");
            for (word, id) in constants {
                emit!(
                    out,
                    "  {upper}_{group}_{} = {id},",
                    word.to_ascii_uppercase()
                );
            }
            emit!(out, "}};");
        }
    }
    for (word, kind) in words(model, Form::Supertype) {
        let tests = kind
            .ids
            .iter()
            .map(|id| format!("    case {id}: return true;\n"));
        emit!(
            out,
            "\n/* Whether a kind is a subtype of this supertype. */"
        );
        emit!(
            out,
            "static inline bool {prefix}_is_{word}(TSSymbol kind) {{"
        );
        emit!(
            out,
            "  switch (kind) {{\n{}    default: return false;",
            String::from_iter(tests)
        );
        emit!(out, "  }}\n}}");
    }

    if has_actions {
        let (mut members, mut cases) = (String::new(), String::new());
        for (word, id) in kinds {
            emit!(members, "  {prefix}_action on_{word};");
            emit!(cases, "    case {id}: action = actions->on_{word}; break;");
        }
        out += &include_str!("fold.h.in")
            .replace("@prefix@", &prefix)
            .replace("@PREFIX@", &upper)
            .replace("@members@", &members)
            .replace("@cases@", &cases);
    }
    out + "\n#ifdef __cplusplus\n}\n#endif\n\n#endif\n"
}

/// The kinds of one form, each with a word of its own. Names in lower case have the first pick.
fn words<'m>(model: &'m Model<'_>, form: Form) -> Vec<(String, &'m Kind)> {
    let mut kinds = Vec::from_iter(model.kinds.iter().filter(|kind| kind.form == form));
    kinds.sort_by_key(|kind| (snake_case(&kind.name) != kind.name, &kind.name));
    let mut taken = Identifiers::default();
    let mut words =
        Vec::from_iter((kinds.into_iter()).map(|k| (taken.claim(&snake_case(&k.name)), k)));
    words.sort_by(|a, b| a.0.cmp(&b.0));
    words
}
