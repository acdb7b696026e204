//! Writes `node-types.json`: one entry for each name that a node can have.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::contents::{Child, Contents, Place, RuleContents};
use crate::error::GrammarError;
use crate::grammar::Alias;
use crate::limits;
use crate::limits::Work;
use crate::prepare::{Kind, Sym, Syntax};
use crate::support::{Id, IndexSet, dependency_order};

/// What it costs to sort a kind into a list, and to write it out.
const STEPS_PER_KIND: usize = 150;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
struct NodeKind<'a> {
    #[serde(rename = "type")]
    name: &'a str,
    named: bool,
}

#[derive(Default, Serialize)]
struct Entry<'a> {
    #[serde(rename = "type")]
    name: &'a str,
    named: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    root: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    extra: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    fields: Option<BTreeMap<&'a str, Nodes<'a>>>,
    #[serde(skip_serializing_if = "Nodes::is_empty")]
    children: Nodes<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    subtypes: Option<BTreeSet<NodeKind<'a>>>,
    /// How many symbols share the entry.
    #[serde(skip)]
    contributors: usize,
}

#[derive(Default, Serialize)]
struct Nodes<'a> {
    multiple: bool,
    required: bool,
    types: BTreeSet<NodeKind<'a>>,
    /// How many of the entry's symbols always have one.
    #[serde(skip)]
    required_by: usize,
}

impl Nodes<'_> {
    fn is_empty(&self) -> bool {
        self.types.is_empty()
    }
}

pub(crate) fn describe(syntax: &Syntax, contents: &Contents) -> Result<String, GrammarError> {
    let work = Work::new(limits::NODE_TYPE_WORK);
    let describer = Describer {
        syntax,
        contents,
        work,
    };
    let supertypes = describer.supertypes()?;
    let mut entries = describer.entries()?;
    for entry in entries.values_mut() {
        let fields = entry
            .fields
            .iter_mut()
            .flat_map(|fields| fields.values_mut());
        for nodes in fields.chain([&mut entry.children]) {
            nodes.required = nodes.required_by == entry.contributors;
            for (supertype, subtypes) in &supertypes {
                if nodes.types.contains(supertype) {
                    nodes.types.retain(|kind| !subtypes.contains(kind));
                }
            }
        }
    }
    for (kind, subtypes) in supertypes {
        entry(&mut entries, kind).subtypes = Some(subtypes);
    }
    let mut entries: Vec<Entry> = entries.into_values().collect();
    entries.sort_by_key(|entry| (entry.subtypes.is_none(), entry.fields.is_none()));
    Ok(serde_json::to_string_pretty(&entries).expect("entries have only strings as keys"))
}

type Entries<'a> = BTreeMap<NodeKind<'a>, Entry<'a>>;
type Supertype<'a> = (NodeKind<'a>, BTreeSet<NodeKind<'a>>);

fn entry<'e, 'a>(entries: &'e mut Entries<'a>, kind: NodeKind<'a>) -> &'e mut Entry<'a> {
    let NodeKind { name, named } = kind;
    entries.entry(kind).or_insert_with(|| Entry {
        name,
        named,
        ..Entry::default()
    })
}

struct Describer<'a> {
    syntax: &'a Syntax,
    contents: &'a Contents,
    work: Work,
}

impl<'a> Describer<'a> {
    fn entries(&self) -> Result<Entries<'a>, GrammarError> {
        let syntax = self.syntax;
        let mut entries = Entries::new();
        let appearances = self.appearances();
        for &(symbol, alias) in &appearances {
            let info = &syntax[symbol];
            let child = alias.map_or(Child::Symbol(symbol), Child::Alias);
            let Some(kind) = self.kind(child).filter(|_| !info.inlined) else {
                continue;
            };
            let entry = entry(&mut entries, kind);
            entry.root |= symbol == syntax.start_rule && !info.supertype;

            entry.contributors += 1;
            if syntax.is_rule(symbol) && (alias.is_some() || !info.supertype) {
                self.add_contents(entry, &self.contents.rules[symbol.index()])?;
            }
        }
        // This goes by name, so a hidden extra marks an alias that is called the same.
        for &(symbol, alias) in appearances
            .iter()
            .filter(|(symbol, _)| syntax.extras.contains(symbol))
        {
            let own = Alias {
                name: syntax[symbol].name,
                named: syntax[symbol].kind != Kind::Anonymous,
            };
            let kind = self.kind(Child::Alias(alias.unwrap_or(own)));
            if let Some(entry) = kind.and_then(|kind| entries.get_mut(&kind)) {
                entry.extra = true;
            }
        }
        Ok(entries)
    }

    /// Each symbol with each alias, or lack of one, under which it is used.
    fn appearances(&self) -> IndexSet<(Sym, Option<Alias>)> {
        let syntax = self.syntax;
        let steps = syntax.symbols.iter().flat_map(|info| info.steps());
        // Tree-sitter lists the start rule under its own name alone.
        let steps = steps.filter(|step| step.symbol != syntax.start_rule);
        let used = steps.map(|step| {
            (
                step.symbol,
                step.alias.or(syntax[step.symbol].default_alias),
            )
        });
        let unaliased = syntax.extras.iter().chain([&syntax.start_rule]);
        used.chain(unaliased.map(|&symbol| (symbol, None)))
            .collect()
    }

    fn add_contents(
        &self,
        entry: &mut Entry<'a>,
        contents: &RuleContents,
    ) -> Result<(), GrammarError> {
        let add = |nodes: &mut Nodes<'a>, place: &Place| {
            nodes.types.extend(self.kinds(place)?);
            nodes.multiple |= place.multiple;
            nodes.required_by += usize::from(!place.optional);
            Ok(())
        };
        let fields = entry.fields.get_or_insert_default();
        for (&field, place) in &contents.fields {
            add(fields.entry(&self.syntax.names[field]).or_default(), place)?;
        }
        add(&mut entry.children, &contents.unlabelled)
    }

    /// Each supertype with its subtypes, after any supertypes among those.
    fn supertypes(&self) -> Result<Vec<Supertype<'a>>, GrammarError> {
        let syntax = self.syntax;
        let rules: Vec<Sym> = syntax
            .rules()
            .filter(|&rule| syntax[rule].supertype)
            .collect();
        let inner = |child| match child {
            Child::Symbol(symbol) => rules.binary_search(&symbol).ok(),
            Child::Alias(_) => None,
        };
        let edges = rules
            .iter()
            .map(|&rule| self.contents.children(rule).filter_map(inner).collect());
        let order = dependency_order(&edges.collect::<Vec<_>>()).map_err(|cycle| {
            let rules = cycle
                .into_iter()
                .map(|index| syntax.origin(rules[index]))
                .collect();
            GrammarError::SupertypeCycle { rules }
        })?;
        let with_subtypes = |rule: Sym| {
            let kind = NodeKind {
                name: syntax.name_of(rule),
                named: true,
            };
            let subtypes = self.kinds(&self.contents.rules[rule.index()].children)?;
            Ok((kind, subtypes.collect()))
        };
        order
            .into_iter()
            .map(|index| with_subtypes(rules[index]))
            .collect()
    }

    fn kinds(&self, place: &Place) -> Result<impl Iterator<Item = NodeKind<'a>>, GrammarError> {
        self.work.spend(place.kind_count() * STEPS_PER_KIND)?;
        let children = self.contents.kinds_in(place);
        Ok(children.filter_map(|child| self.kind(child)))
    }

    fn kind(&self, child: Child) -> Option<NodeKind<'a>> {
        let Alias { name, named } = child.name(self.syntax)?;
        Some(NodeKind {
            name: &self.syntax.names[name],
            named,
        })
    }
}
