//! The names of highlights.

use std::cmp::Reverse;

/// The capture names that themes commonly know: those that Tree-sitter documents, and Neovim's.
#[rustfmt::skip]
pub const STANDARD_CAPTURE_NAMES: &[&str] = &[
    "attribute", "attribute.builtin", "boolean", "carriage-return", "character", "character.special",
    "comment", "comment.documentation", "comment.error", "comment.note", "comment.todo", "comment.warning",
    "conceal", "constant", "constant.builtin", "constant.macro", "constructor", "constructor.builtin",
    "diff.delta", "diff.minus", "diff.plus", "embedded", "error", "escape",
    "function", "function.builtin", "function.call", "function.macro", "function.method", "function.method.call",
    "keyword", "keyword.conditional", "keyword.conditional.ternary", "keyword.coroutine", "keyword.debug",
    "keyword.directive", "keyword.directive.define", "keyword.exception", "keyword.function", "keyword.import",
    "keyword.modifier", "keyword.operator", "keyword.repeat", "keyword.return", "keyword.type", "label",
    "markup", "markup.bold", "markup.heading", "markup.heading.1", "markup.heading.2", "markup.heading.3",
    "markup.heading.4", "markup.heading.5", "markup.heading.6", "markup.italic", "markup.link",
    "markup.link.label", "markup.link.url", "markup.list", "markup.list.checked", "markup.list.numbered",
    "markup.list.unchecked", "markup.list.unnumbered", "markup.math", "markup.quote", "markup.raw",
    "markup.raw.block", "markup.raw.inline", "markup.strikethrough", "markup.strong", "markup.underline",
    "module", "module.builtin", "none", "nospell", "number", "number.float", "operator",
    "property", "property.builtin", "punctuation", "punctuation.bracket", "punctuation.delimiter", "punctuation.special",
    "spell", "string", "string.documentation", "string.escape", "string.regexp", "string.special",
    "string.special.path", "string.special.symbol", "string.special.url",
    "tag", "tag.attribute", "tag.builtin", "tag.delimiter", "type", "type.builtin", "type.definition",
    "variable", "variable.builtin", "variable.member", "variable.parameter", "variable.parameter.builtin",
];

/// The index of the name that stands for a capture.
pub(super) fn best_fit(names: &[impl AsRef<str>], capture: &str) -> Option<usize> {
    let is_in_capture = |part: &str| capture.split('.').any(|own| own == part);
    let parts = |index: usize| names[index].as_ref().split('.');
    (0..names.len())
        .filter(|&index| parts(index).all(is_in_capture))
        .min_by_key(|&index| Reverse(parts(index).count()))
}
