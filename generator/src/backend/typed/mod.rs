//! Typed trees and semantic actions: two more modules for `parser.rs`, or a C header.
//!
//! `model` decides what there is and what it is called. The other files only print that.

mod actions;
mod c;
mod model;
mod names;
mod nodes;
mod occurrences;

use self::model::Model;
use super::{EmitError, check_name};
use crate::passes::Compiled;

/// What is generated beside a parser, to get at its trees.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Typed {
    /// Nothing.
    #[default]
    No,
    /// In Rust, a type for each kind of node. In C, the ids of kinds and fields.
    Tree,
    /// That, and semantic actions: a trait in Rust, and a fold with callbacks in C.
    Actions {
        /// The children that Rust actions receive as nodes, unevaluated: each is `RULE.FIELD`, or
        /// `RULE` for all of its children.
        lazy: Vec<String>,
    },
}

impl Typed {
    /// What an earlier [`nodes_h`] was asked for, if that is where the text is from.
    pub(crate) fn of_header(text: &str) -> Self {
        match text.starts_with(super::BANNER) {
            true if text.contains(c::ACTIONS_MARK) => Self::Actions { lazy: Vec::new() },
            true => Self::Tree,
            false => Self::No,
        }
    }
}

/// The text that follows [`parser_rs`](super::parser_rs) in `parser.rs`. `compiled` is what
/// `grammar_json` compiled to.
pub fn typed_rs(
    grammar_json: &str,
    compiled: &Compiled,
    typed: &Typed,
) -> Result<String, EmitError> {
    let Some(model) = model_for(grammar_json, compiled, typed)? else {
        return Ok(String::new());
    };
    let mut text = nodes::module(&model);
    if typed != &Typed::Tree {
        text += &actions::module(&model);
    }
    Ok(text)
}

/// The text of `nodes.h`, unless nothing is asked for.
pub fn nodes_h(
    grammar_json: &str,
    compiled: &Compiled,
    typed: &Typed,
) -> Result<Option<String>, EmitError> {
    let model = model_for(grammar_json, compiled, typed)?;
    Ok(model.map(|model| c::header(&model, typed != &Typed::Tree)))
}

fn model_for<'a>(
    grammar_json: &str,
    compiled: &'a Compiled,
    typed: &Typed,
) -> Result<Option<Model<'a>>, EmitError> {
    let lazy = match typed {
        Typed::No => return Ok(None),
        Typed::Tree => &[][..],
        Typed::Actions { lazy } => lazy,
    };
    check_name(&compiled.tables.name)?;
    let mut model = Model::new(grammar_json, compiled)?;
    lazy.iter().try_for_each(|name| model.make_lazy(name))?;
    Ok(Some(model))
}

/// Appends a line to a string.
macro_rules! emit {
    ($out:expr, $($format:tt)*) => {{
        $out.push_str(&format!($($format)*));
        $out.push('\n');
    }};
}
use emit;
