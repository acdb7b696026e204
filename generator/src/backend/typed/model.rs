//! The kinds of node, their slots and the choices between them, with their ids and Rust names.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use treewright_tables::{FieldId, SymbolId, Tables};

use super::names::{Identifiers, camel_case, method};
use super::occurrences::{self, Count, Occurrence};
use crate::backend::EmitError;
use crate::grammar;
use crate::passes::Compiled;
use crate::prepare::prepare;
use crate::support::HashMap;
use crate::threads::on_deep_stack;

/// An index into [`Model::kinds`].
pub(super) type KindIndex = usize;

pub(super) struct Model<'a> {
    pub tables: &'a Tables,
    /// Those that a grammar names, then the choices that its fields offer.
    pub kinds: Vec<Kind>,
    pub root: Option<KindIndex>,
}

pub(super) struct Kind {
    /// For a choice, its rule and field.
    pub name: String,
    pub form: Form,
    /// Its Rust type, and the method of its action. A token has neither, and a choice no method.
    pub type_name: String,
    pub method: String,
    /// The ids that its nodes can have: at most one, unless it has members.
    pub ids: BTreeSet<SymbolId>,
    /// In the order in which its rule first mentions them.
    pub slots: Vec<Slot>,
    /// What a supertype or a choice can be.
    pub members: Vec<KindIndex>,
    /// Whether it can occur other than as an extra.
    pub is_evaluated: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    Named,
    Token,
    Supertype,
    Choice,
}

/// A field, or the named children that have none.
pub(super) struct Slot {
    pub field: Option<String>,
    /// 0 without a field, and `None` for a field that no tree can have.
    pub id: Option<FieldId>,
    pub method: String,
    pub kind: KindIndex,
    /// As `node-types.json` has it, widened to suit every valid text.
    pub quantity: Quantity,
    pub is_lazy: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Quantity {
    One,
    Optional,
    Many,
}

/// One member of a supertype or a choice.
pub(super) struct Variant<'m> {
    pub name: String,
    pub kind: &'m Kind,
    /// The ids that select it. A kind that two members share belongs to the nearer, or the first.
    pub ids: Vec<SymbolId>,
}

#[derive(Clone, Deserialize, PartialEq, Eq, Hash)]
struct Key {
    #[serde(rename = "type")]
    name: String,
    named: bool,
}

#[derive(Deserialize)]
struct Entry {
    #[serde(flatten)]
    key: Key,
    #[serde(default)]
    root: bool,
    #[serde(default)]
    fields: BTreeMap<String, Stated>,
    children: Option<Stated>,
    #[serde(default)]
    subtypes: Vec<Key>,
}

#[derive(Deserialize)]
struct Stated {
    multiple: bool,
    required: bool,
    types: Vec<Key>,
}

impl Quantity {
    fn new(multiple: bool, required: bool) -> Self {
        match (multiple, required) {
            (true, _) => Self::Many,
            (false, true) => Self::One,
            (false, false) => Self::Optional,
        }
    }
}

impl Slot {
    /// What messages call it.
    pub fn name(&self) -> &str {
        self.field.as_deref().unwrap_or("child")
    }
}

impl Kind {
    fn new(name: &str, form: Form) -> Self {
        Self {
            name: name.to_owned(),
            form,
            type_name: String::new(),
            method: String::new(),
            ids: BTreeSet::new(),
            slots: Vec::new(),
            members: Vec::new(),
            is_evaluated: false,
        }
    }
}

impl<'a> Model<'a> {
    pub fn new(grammar_json: &str, compiled: &'a Compiled) -> Result<Self, EmitError> {
        let mismatch = |error: &dyn std::error::Error| EmitError::Mismatch(error.to_string());
        let entries: Vec<Entry> =
            serde_json::from_str(&compiled.node_types).map_err(|error| mismatch(&error))?;
        let syntax = on_deep_stack(|| {
            let warnings = &mut Vec::new();
            Ok(prepare(grammar::read(grammar_json, warnings)?, warnings)?.0)
        });
        let occurrences = occurrences::of(&syntax.map_err(|error| mismatch(&error))?);

        let mut model = Self {
            tables: &compiled.tables,
            kinds: Vec::new(),
            root: None,
        };
        let index = model.add_kinds(&entries);
        let mut type_names = model.name_kinds();
        for entry in entries.iter().filter(|entry| entry.key.named) {
            let at = index[&entry.key];
            model.root = model.root.or(entry.root.then_some(at));
            if entry.subtypes.is_empty() {
                let occurrences = occurrences.get(&entry.key.name).map_or(&[][..], |o| o);
                model.add_slots(entry, occurrences, &index, &mut type_names);
            } else {
                model.kinds[at].members = entry.subtypes.iter().map(|key| index[key]).collect();
            }
        }
        model.gather_ids();
        model.mark_evaluated();
        Ok(model)
    }

    /// `node-types.json` has no entry for an alias of an inlined rule, so the tables have a say too.
    fn add_kinds(&mut self, entries: &[Entry]) -> HashMap<Key, KindIndex> {
        let mut index = HashMap::default();
        let mut add = |kinds: &mut Vec<Kind>, key: &Key| {
            *index.entry(key.clone()).or_insert_with(|| {
                let form = if key.named { Form::Named } else { Form::Token };
                kinds.push(Kind::new(&key.name, form));
                kinds.len() - 1
            })
        };
        for entry in entries {
            let at = add(&mut self.kinds, &entry.key);
            if !entry.subtypes.is_empty() {
                self.kinds[at].form = Form::Supertype;
            }
        }
        for entry in entries {
            let slots = entry.fields.values().chain(&entry.children);
            for key in slots.flat_map(|slot| &slot.types).chain(&entry.subtypes) {
                add(&mut self.kinds, key);
            }
        }
        for symbol in self.tables.vocabulary.symbols.iter().filter(|s| s.visible) {
            let (name, named) = (symbol.name.clone(), symbol.named);
            let at = add(&mut self.kinds, &Key { name, named });
            self.kinds[at].ids.insert(symbol.public);
        }
        index
    }

    /// Where names clash, a rule keeps the plain one against a supertype, and against a name that is
    /// not in lower case.
    fn name_kinds(&mut self) -> Identifiers {
        let mut types = Identifiers::reserving(&["Actions", "AnyNode", "Error"]);
        let mut methods = Identifiers::reserving(&["enter"]);
        let named = self.kinds.iter_mut().filter(|k| k.form != Form::Token);
        let mut named = Vec::from_iter(named);
        named.sort_by_key(|kind| {
            let has_capitals = kind.name.contains(|c: char| c.is_ascii_uppercase());
            (kind.form == Form::Supertype, has_capitals)
        });
        for kind in named {
            kind.type_name = types.claim(&camel_case(&kind.name));
            kind.method = method(&mut methods, &kind.name);
        }
        types
    }

    fn add_slots(
        &mut self,
        entry: &Entry,
        occurrences: &[Occurrence],
        index: &HashMap<Key, KindIndex>,
        type_names: &mut Identifiers,
    ) {
        let (at, fields) = (index[&entry.key], &self.tables.vocabulary.fields);
        let mut methods = Identifiers::reserving(&["evaluate"]);
        let stated = entry.fields.iter().map(|(name, slot)| (Some(name), slot));
        let mut slots = Vec::new();
        for (field, stated) in stated.chain(entry.children.iter().map(|slot| (None, slot))) {
            let position = occurrences.iter().position(|o| o.field.as_ref() == field);
            let count = position.map(|position| occurrences[position].count);
            let Count { is_certain, most } = count.unwrap_or_default();
            let name = field.map_or("child", String::as_str);
            let members = Vec::from_iter(stated.types.iter().map(|key| index[key]));
            let kind = match members[..] {
                [only] => only,
                _ => {
                    let mut choice = Kind::new(&format!("{}.{name}", entry.key.name), Form::Choice);
                    let type_name = self.kinds[at].type_name.clone() + &camel_case(name);
                    (choice.type_name, choice.members) = (type_names.claim(&type_name), members);
                    self.kinds.push(choice);
                    self.kinds.len() - 1
                }
            };
            let is_plural = field.is_none() && stated.multiple;
            let slot = Slot {
                field: field.cloned(),
                id: field.map_or(Some(0), |field| {
                    Some(fields.binary_search(field).ok()? as FieldId + 1)
                }),
                method: method(&mut methods, if is_plural { "children" } else { name }),
                kind,
                quantity: Quantity::new(stated.multiple || most > 1, stated.required && is_certain),
                is_lazy: false,
            };
            slots.push((position.unwrap_or(usize::MAX), slot));
        }
        slots.sort_by_key(|&(position, _)| position);
        self.kinds[at].slots = slots.into_iter().map(|(_, slot)| slot).collect();
    }

    fn gather_ids(&mut self) {
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for at in 0..self.kinds.len() {
                let members = self.kinds[at].members.iter();
                let ids = Vec::from_iter(members.flat_map(|&m| &self.kinds[m].ids).copied());
                for id in ids {
                    has_grown |= self.kinds[at].ids.insert(id);
                }
            }
        }
    }

    fn mark_evaluated(&mut self) {
        let mut pending = Vec::from_iter(self.root.map_or(0..self.kinds.len(), |at| at..at + 1));
        while let Some(at) = pending.pop() {
            let kind = &mut self.kinds[at];
            if !std::mem::replace(&mut kind.is_evaluated, true) {
                pending.extend(kind.slots.iter().map(|slot| slot.kind));
                pending.extend(&kind.members);
            }
        }
    }

    /// `name` is `RULE` or `RULE.FIELD`.
    pub fn make_lazy(&mut self, name: &str) -> Result<(), EmitError> {
        let mut is_known = false;
        for kind in &mut self.kinds {
            let Some(rest) = name.strip_prefix(&kind.name) else {
                continue;
            };
            for slot in &mut kind.slots {
                let field = slot.field.as_deref().unwrap_or(&slot.method);
                if rest.is_empty() || rest.strip_prefix('.') == Some(field) {
                    (slot.is_lazy, is_known) = (true, true);
                }
            }
        }
        match is_known {
            true => Ok(()),
            false => Err(EmitError::UnknownLazy(name.to_owned())),
        }
    }

    /// The kinds that have a type.
    pub fn typed_kinds(&self) -> impl Iterator<Item = &Kind> {
        self.kinds.iter().filter(|kind| kind.form != Form::Token)
    }

    pub fn variants(&self, kind: &Kind) -> Vec<Variant<'_>> {
        let mut members = Vec::from_iter(kind.members.iter().map(|&at| &self.kinds[at]));
        members.sort_by_key(|member| member.form == Form::Supertype);
        let types = Vec::from_iter(members.iter().map(|member| &*member.type_name));
        let (mut names, mut taken) = (Identifiers::reserving(&types), BTreeSet::new());
        let variant = |kind: &'_ Kind| {
            let name = match (kind.form, camel_case(&kind.name)) {
                (Form::Token, name) if types.contains(&&*name) => names.claim(&(name + "Token")),
                (Form::Token, name) => names.claim(&name),
                _ => kind.type_name.clone(),
            };
            let ids = kind.ids.iter().copied().filter(|&id| taken.insert(id));
            (name, ids.collect())
        };
        let described = Vec::from_iter(members.iter().copied().map(variant));
        let variants = members.into_iter().zip(described);
        Vec::from_iter(variants.map(|(kind, (name, ids))| Variant { name, kind, ids }))
    }
}

/// A pattern that matches these ids. For none it is one that no sound node has: that of ERROR.
pub(super) fn pattern<'i>(ids: impl IntoIterator<Item = &'i SymbolId>) -> String {
    let ids = Vec::from_iter(ids.into_iter().map(SymbolId::to_string));
    match ids.is_empty() {
        true => SymbolId::MAX.to_string(),
        false => ids.join(" | "),
    }
}
