//! Checks the conflicts that precedence leaves against the grammar's `conflicts`.

use super::automaton::{Origin, StateId};
use super::items::ItemId;
use super::plans::{CoreId, Plans};
use super::rows::Dispute;
use crate::grammar::Precedence;
use crate::prepare::{Kind, Sym, Syntax};
use crate::support::{HashMap, Id, IndexMap, IndexSet};
use crate::{Conflict, ConflictItem, GrammarError, Warning};

pub(super) struct Declarations<'a> {
    syntax: &'a Syntax,
    /// Each declared set of rules, and whether it has been needed.
    needed: IndexMap<&'a [Sym], bool>,
    /// The rules that have a helper next in a core, if it is next there at all.
    users: HashMap<(CoreId, Sym), Option<Vec<Sym>>>,
    rules: Vec<Sym>,
}

impl<'a> Declarations<'a> {
    pub fn new(syntax: &'a Syntax) -> Self {
        Self {
            syntax,
            needed: syntax
                .conflicts
                .iter()
                .map(|rules| (&rules[..], false))
                .collect(),
            users: HashMap::default(),
            rules: Vec::new(),
        }
    }

    pub fn check(
        &mut self,
        dispute: &Dispute,
        state: StateId,
        origins: &[Origin],
        plans: &Plans,
    ) -> Result<(), GrammarError> {
        let syntax = self.syntax;
        self.rules.clear();
        let mut previous = None;
        for rule in dispute
            .contenders
            .iter()
            .map(|&item| plans.items[item].rule)
        {
            if previous.replace(rule) == Some(rule) {
                continue;
            }
            if syntax[rule].kind != Kind::Helper {
                self.rules.push(rule);
                continue;
            }
            // A helper stands for the rules that were about to use it, most recently.
            for core in ancestry(state, origins).map(|origin| origin.core) {
                let users = self.users.entry((core, rule));
                if let Some(users) = users.or_insert_with(|| users_of(syntax, plans, core, rule)) {
                    self.rules.extend(&*users);
                    break;
                }
            }
        }
        self.rules.sort_unstable();
        self.rules.dedup();
        let Some(needed) = self.needed.get_mut(&self.rules[..]) else {
            let conflict = self.describe(dispute, state, origins, plans);
            return Err(GrammarError::Conflict(Box::new(conflict)));
        };
        *needed = true;
        Ok(())
    }

    pub fn unneeded(&self) -> impl Iterator<Item = Warning> {
        let unneeded = self.needed.iter().filter(|&(_, needed)| !needed);
        unneeded.map(|(rules, _)| Warning::UnneededConflict {
            rules: self.names(rules),
        })
    }

    fn names(&self, rules: &[Sym]) -> Vec<String> {
        rules
            .iter()
            .map(|&rule| self.syntax.name_of(rule).to_owned())
            .collect()
    }

    fn describe(
        &self,
        dispute: &Dispute,
        state: StateId,
        origins: &[Origin],
        plans: &Plans,
    ) -> Conflict {
        let syntax = self.syntax;
        let symbols = ancestry(state, origins).filter_map(|origin| origin.symbol);
        let mut path: Vec<String> = symbols.map(|symbol| syntax.display(symbol)).collect();
        path.reverse();
        let describe = |&id: &ItemId| {
            let item = &plans.items[id];
            ConflictItem {
                symbol: syntax.display(item.rule),
                rule: syntax.origin(item.rule),
                consumed: item.dot.into(),
                remaining: plans
                    .items
                    .remaining(id)
                    .map(|step| syntax.display(step.symbol))
                    .collect(),
                precedence: item.precedence.map(|precedence| match precedence {
                    Precedence::Number(number) => number.to_string(),
                    Precedence::Named(name) => format!("'{}'", syntax.names[name]),
                }),
                associativity: item.associativity,
            }
        };
        let items: IndexSet<ConflictItem> = dispute.contenders.iter().map(describe).collect();
        Conflict {
            path,
            lookahead: syntax.display(dispute.token),
            items: items.into_iter().collect(),
            declaration: self.names(&self.rules),
        }
    }
}

/// The state, and then each before it on the path by which it was first reached.
fn ancestry(state: StateId, origins: &[Origin]) -> impl Iterator<Item = &Origin> {
    let parent = |origin: &&Origin| origin.parent.map(|parent| &origins[parent.index()]);
    std::iter::successors(Some(&origins[state.index()]), parent)
}

/// The rules, helpers aside, with an item in `core` that has `helper` next. None if no item has.
fn users_of(syntax: &Syntax, plans: &Plans, core: CoreId, helper: Sym) -> Option<Vec<Sym>> {
    let (plan, opening) = plans.get(core);
    let is_next = |&&item: &&ItemId| {
        plans
            .items
            .next_step(item)
            .is_some_and(|s| s.symbol == helper)
    };
    let begins = |&rule: &Sym| {
        plans
            .openings
            .starts(rule)
            .iter()
            .any(|s| s.symbol == Some(helper))
    };
    let kernel = plan
        .unfinished
        .iter()
        .filter(is_next)
        .map(|&item| plans.items[item].rule);
    let mut users = kernel
        .chain(opening.rules.iter().copied().filter(begins))
        .peekable();
    users.peek()?;
    Some(
        users
            .filter(|&rule| syntax[rule].kind != Kind::Helper)
            .collect(),
    )
}
