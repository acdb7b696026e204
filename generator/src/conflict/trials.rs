//! Builds the grammar again with each proposed edit, to keep only those that work.
//!
//! Precedence reaches further than it seems to: into other states, through inlined rules, and by
//! making two repetitions differ that shared a helper. Nothing short of building can vouch for it.

use rayon::prelude::*;

use super::cases::{Case, trace};
use super::groups::{Group, ending_rules};
use super::remedies::{Aim, Edit, Proven};
use crate::error::GrammarError;
use crate::grammar::{NodeId, Rank};
use crate::lr::Automaton;
use crate::model::Model;
use crate::prepare::Sym;
use crate::support::HashSet;
use crate::threads::on_deep_stack;

/// How many states and written nodes all trials together may build.
const WORK: usize = 1_200_000;
/// The trials that a grammar with many states gets even so, which are enough for one conflict.
const FEWEST_TRIALS: usize = 3;
/// However small the grammar, since each trial has costs that nothing counts.
const MOST_TRIALS: usize = 300;
/// How many steps they may take in any case, as [`PARSER_WORK`](crate::limits::PARSER_WORK) counts.
const STEPS: usize = 600_000_000;
/// What it costs to trace one item of a conflict to its place.
const STEPS_PER_CONTENDER: usize = 200;

#[derive(Default)]
pub(super) struct Verdict {
    pub proven: Vec<Proven>,
    pub ran_out: bool,
}

/// What identifies a case from one build to the next: a site that ends, the token, and the rules
/// that end with it.
type Fingerprint = (NodeId, Sym, String);

fn fingerprints(model: &Model, case: &Case) -> Vec<Fingerprint> {
    let rules = ending_rules(model, case).join(" ");
    let sites = case.ending.iter();
    sites
        .map(|site| (site.node, case.conflict.token, rules.clone()))
        .collect()
}

/// For each aim of each group, finds the first of its means that works.
pub(super) fn run(
    model: &Model,
    automaton: &Automaton,
    groups: &[Group],
    aims: Vec<Vec<Aim>>,
) -> Vec<Verdict> {
    let of_group = |group: &Group| {
        group
            .cases
            .iter()
            .flat_map(|case| fingerprints(model, case))
            .collect()
    };
    let own: Vec<HashSet<Fingerprint>> = groups.iter().map(of_group).collect();
    let all: HashSet<&Fingerprint> = own.iter().flatten().collect();
    let works = |group: usize, edit: &Edit| {
        let belongs_elsewhere =
            |left: &Fingerprint| !own[group].contains(left) && all.contains(left);
        on_deep_stack(|| build_with(model, edit)).is_ok_and(|(left, unneeded)| {
            // An edit that overrules a declared conflict has settled more than it was meant to.
            left.iter().all(belongs_elsewhere) && unneeded <= automaton.unneeded_declarations
        })
    };

    let contenders = automaton
        .undeclared
        .iter()
        .map(|case| case.contenders.len());
    let steps = automaton.steps + contenders.sum::<usize>() * STEPS_PER_CONTENDER;
    let size = automaton.state_count() + model.outline().len();
    let mut allowance = (WORK / size)
        .clamp(FEWEST_TRIALS, MOST_TRIALS)
        .min(STEPS / steps);
    let aims: Vec<(usize, Aim)> = (0..)
        .zip(aims)
        .flat_map(|(group, aims)| aims.into_iter().map(move |aim| (group, aim)))
        .collect();
    let mut verdicts: Vec<Verdict> = groups.iter().map(|_| Verdict::default()).collect();
    let mut found: Vec<Option<&Edit>> = vec![None; aims.len()];
    let rounds = aims
        .iter()
        .map(|(_, aim)| aim.means.len())
        .max()
        .unwrap_or(0);
    for round in 0..rounds {
        let open = (0..aims.len()).filter(|&aim| found[aim].is_none());
        let mut trials: Vec<(usize, &Edit)> = open
            .filter_map(|aim| Some((aim, aims[aim].1.means.get(round)?)))
            .collect();
        for (aim, _) in trials.split_off(allowance.min(trials.len())) {
            verdicts[aims[aim].0].ran_out = true;
        }
        allowance -= trials.len();
        let passed: Vec<_> = trials
            .into_par_iter()
            .filter(|&(aim, edit)| works(aims[aim].0, edit))
            .collect();
        for (aim, edit) in passed {
            found[aim] = Some(edit);
        }
    }
    for ((group, aim), edit) in aims.iter().zip(found) {
        let proven = edit.map(|edit| Proven {
            purpose: aim.purpose.clone(),
            losers: aim.losers.clone(),
            edit: edit.clone(),
        });
        verdicts[*group].proven.extend(proven);
    }
    verdicts
}

/// The conflicts that are left, and how many entries of `conflicts` are not needed.
fn build_with(model: &Model, edit: &Edit) -> Result<(Vec<Fingerprint>, usize), GrammarError> {
    let mut grammar = model.grammar.clone();
    match edit {
        Edit::Rerank(changes) => grammar.rerank(changes),
        Edit::Order(pairs) => grammar
            .precedences
            .extend(pairs.iter().map(|pair| pair.map(Rank::Rule).to_vec())),
    }
    let warnings = &mut Vec::new();
    let model = Model::new(grammar, warnings)?;
    let automaton = model.automaton(warnings)?;
    let cases = trace(&model, &automaton);
    let left = cases.iter().flat_map(|case| fingerprints(&model, case));
    Ok((left.collect(), automaton.unneeded_declarations))
}
