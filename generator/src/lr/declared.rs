//! Checks the conflicts that precedence leaves against the grammar's `conflicts`.

use super::STEPS_PER_LOOKUP;
use super::automaton::{Origin, StateId};
use super::items::ItemId;
use super::plans::{CoreId, Plans};
use super::rows::{Dispute, DisputeId};
use crate::prepare::{Kind, Sym, Syntax};
use crate::support::{HashMap, Id, IndexMap};
use crate::warning::Warning;

/// How many of the states that have one conflict are remembered, to find an example in.
const STATES_KEPT: usize = 4;

/// A conflict on one token among the same items, which `conflicts` does not allow.
pub(crate) struct Undeclared {
    pub token: Sym,
    pub contenders: Vec<ItemId>,
    /// The entry of `conflicts` that would allow it.
    pub rules: Vec<Sym>,
    /// The first states that have it.
    pub states: Vec<StateId>,
}

pub(super) struct Declarations<'a> {
    syntax: &'a Syntax,
    /// Each declared set of rules, and whether it has been needed.
    needed: IndexMap<&'a [Sym], bool>,
    /// The rules that have a helper next in a core, if it is next there at all.
    users: HashMap<(CoreId, Sym), Option<Vec<Sym>>>,
    rules: Vec<Sym>,
    undeclared: IndexMap<(DisputeId, Vec<Sym>), Undeclared>,
    pub steps: usize,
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
            undeclared: IndexMap::default(),
            steps: 0,
        }
    }

    pub fn check(&mut self, dispute: &Dispute, state: StateId, origins: &[Origin], plans: &Plans) {
        let syntax = self.syntax;
        self.steps += STEPS_PER_LOOKUP + dispute.contenders.len();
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
                self.steps += STEPS_PER_LOOKUP;
                let users = self.users.entry((core, rule)).or_insert_with(|| {
                    let (plan, opening) = plans.get(core);
                    self.steps += plan.unfinished.len() + opening.rules.len();
                    users_of(syntax, plans, core, rule)
                });
                if let Some(users) = users {
                    self.rules.extend(&*users);
                    break;
                }
            }
        }
        self.rules.sort_unstable();
        self.rules.dedup();
        if let Some(needed) = self.needed.get_mut(&self.rules[..]) {
            *needed = true;
            return;
        }
        self.steps += STEPS_PER_LOOKUP;
        let known = self.undeclared.entry((dispute.id, self.rules.clone()));
        let known = known.or_insert_with(|| Undeclared {
            token: dispute.token,
            contenders: dispute.contenders.clone(),
            rules: self.rules.clone(),
            states: Vec::new(),
        });
        if known.states.len() < STATES_KEPT {
            known.states.push(state);
        }
    }

    pub fn into_undeclared(self) -> Vec<Undeclared> {
        self.undeclared.into_values().collect()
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
}

/// The state, and then each before it on the path by which it was first reached.
pub(super) fn ancestry(state: StateId, origins: &[Origin]) -> impl Iterator<Item = &Origin> {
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
