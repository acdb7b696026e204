//! The module `nodes`: a type for each kind, supertype and choice.
//!
//! A grammar may have a rule named `option` or `node`. So each type that is not the grammar's is
//! written with a path in lower case, and a struct has braces, which leaves `Some` and `Ok` alone.

use super::emit;
use super::model::{Form, Kind, Model, Quantity, Slot, Variant, pattern};
use super::names::{Identifiers, code};

pub(super) const ATTRIBUTES: &str = "#[rustfmt::skip]
#[allow(dead_code, unreachable_patterns, unreachable_pub, unused_macros, unused_qualifications)]
#[allow(clippy::all, clippy::nursery, clippy::pedantic, clippy::restriction)]";

const DERIVE: &str = "#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]";

pub(super) fn module(model: &Model<'_>) -> String {
    let (name, vocabulary) = (&model.tables.name, &model.tables.vocabulary);
    let root = model
        .root
        .map_or("AnyNode", |at| &model.kinds[at].type_name);
    let mut out = format!(
        r#"
#[allow(unused_imports)]
pub use treewright::typed;

/// A type for each kind of node, with a method for each of its fields.
{ATTRIBUTES}
pub mod nodes {{
    use super::typed::{{self, v1}};

    static IDENTITY_: v1::Identity = v1::Identity::new("{name}", {kind_count}, {field_count});

    /// The tree of a text, or else its first syntax error. A `Parser` gives trees of broken text too.
    pub fn parse(text: &str) -> core::result::Result<v1::Tree, typed::SyntaxError> {{
        IDENTITY_.parse(super::LANGUAGE, text)
    }}

    /// The root of a tree of this language.
    pub fn root(tree: &v1::Tree) -> core::result::Result<{root}<'_>, typed::SyntaxError> {{
        IDENTITY_.cast(tree.root_node())
    }}

{macros}"#,
        kind_count = vocabulary.symbols.len(),
        field_count = vocabulary.fields.len(),
        macros = include_str!("nodes.rs.in"),
    );
    for kind in model.typed_kinds() {
        let name = code(&kind.name);
        match kind.form {
            Form::Supertype => emit!(out, "\n    /// Any subtype of {name}."),
            Form::Choice => emit!(out, "\n    /// What {name} can be."),
            _ => emit!(out, "\n    /// A node of the kind {name}."),
        }
        if kind.members.is_empty() {
            write_struct(&mut out, model, kind);
        } else {
            write_enum(&mut out, &kind.type_name, &kind.name, &model.variants(kind));
        }
    }
    write_any_node(&mut out, model);
    out + "}\n"
}

/// The type of a kind's nodes, as it is written in a module where `nodes` is at `path`.
pub(super) fn node_type(kind: &Kind, path: &str, lifetime: &str) -> String {
    match kind.form {
        Form::Token => format!("typed::Token<{lifetime}>"),
        _ => format!("{path}{}<{lifetime}>", kind.type_name),
    }
}

/// The call that gets a slot's children from a node.
pub(super) fn accessor(slot: &Slot, node: &str) -> String {
    let id = slot.id.unwrap_or(u16::MAX);
    match slot.quantity {
        Quantity::One => format!("v1::one({node}, {id}, {})", literal(slot.name())),
        Quantity::Optional => format!("v1::optional({node}, {id})"),
        Quantity::Many => format!("v1::many({node}, {id})"),
    }
}

pub(super) fn literal(text: &str) -> String {
    format!("\"{}\"", text.escape_default())
}

fn write_struct(out: &mut String, model: &Model<'_>, kind: &Kind) {
    let (type_name, name, ids) = (&kind.type_name, literal(&kind.name), pattern(&kind.ids));
    emit!(out, "    {DERIVE}\n    #[repr(transparent)]");
    emit!(
        out,
        "    pub struct {type_name}<'tree> {{ node: v1::Node<'tree> }}"
    );
    emit!(out, "    kind!({type_name}, {name}, {ids});");
    if kind.slots.is_empty() {
        return;
    }
    emit!(out, "    impl<'tree> {type_name}<'tree> {{");
    for slot in &kind.slots {
        let child = node_type(&model.kinds[slot.kind], "", "'tree");
        let result = |value| format!("core::result::Result<{value}, typed::SyntaxError>");
        let (returned, noun) = match slot.quantity {
            Quantity::One => (result(child), "child"),
            Quantity::Optional => (result(format!("core::option::Option<{child}>")), "child"),
            Quantity::Many => (format!("typed::Children<'tree, {child}>"), "children"),
        };
        match &slot.field {
            Some(field) => emit!(
                out,
                "        /// The {noun} with the field {}.",
                code(field)
            ),
            None => emit!(out, "        /// The named {noun} without a field."),
        }
        let (method, call) = (&slot.method, accessor(slot, "self.node"));
        emit!(out, "        #[inline]");
        emit!(
            out,
            "        pub fn {method}(self) -> {returned} {{ {call} }}"
        );
    }
    emit!(out, "    }}");
}

fn write_enum(out: &mut String, type_name: &str, name: &str, variants: &[Variant<'_>]) {
    emit!(out, "    {DERIVE}\n    pub enum {type_name}<'tree> {{");
    for Variant { name, kind, .. } in variants {
        emit!(out, "        /// {}", code(&kind.name));
        emit!(out, "        {name}({}),", node_type(kind, "", "'tree"));
    }
    let arm = |variant: &Variant<'_>| format!("{}: {}", variant.name, pattern(&variant.ids));
    let arms = Vec::from_iter(variants.iter().map(arm)).join(", ");
    emit!(
        out,
        "    }}\n    choice!({type_name}, {}, {arms});",
        literal(name)
    );
}

fn write_any_node(out: &mut String, model: &Model<'_>) {
    let named = Vec::from_iter(model.kinds.iter().filter(|kind| kind.form == Form::Named));
    let types = Vec::from_iter(named.iter().map(|kind| &*kind.type_name));
    let token = Identifiers::reserving(&types).claim("Token");
    emit!(
        out,
        "\n    /// A node of any kind.\n    {DERIVE}\n    pub enum AnyNode<'tree> {{"
    );
    let mut arms = String::new();
    for kind in named {
        let type_name = &kind.type_name;
        emit!(out, "        /// {}", code(&kind.name));
        emit!(out, "        {type_name}({type_name}<'tree>),");
        arms += &format!("{type_name}: {}, ", pattern(&kind.ids));
    }
    emit!(
        out,
        "        /// An anonymous node.\n        {token}(typed::Token<'tree>),"
    );
    emit!(
        out,
        "    }}\n    choice!(AnyNode, \"a node\", {arms}{token}: _);"
    );
}
