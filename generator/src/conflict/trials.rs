//! Builds the grammar again with each proposed edit, to keep only those that work.
//!
//! Precedence reaches further than it seems to: into other states, through inlined rules, and by
//! making two repetitions differ that shared a helper. Nothing short of building can vouch for it.

use rayon::prelude::*;

use super::cases::{Case, trace};
use super::groups::{Group, ending_rules};
use super::losses::lost_text;
use super::partings::{Comparison, Parting};
use super::remedies::{Aim, Edit, Proven};
use crate::error::GrammarError;
use crate::grammar::{NodeId, Rank};
use crate::lr::Automaton;
use crate::model::{Model, Texts};
use crate::support::{HashSet, Id};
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
/// How many steps the search for a lost text may take in one trial, and in all together.
const LOSS_STEPS: usize = 1_000_000;
const ALL_LOSS_STEPS: usize = 20_000_000;

#[derive(Default)]
pub(super) struct Verdict {
    pub proven: Vec<Proven>,
    pub ran_out: bool,
}

/// What identifies a case from one build to the next: a site that ends, the token, and the rules
/// that end with it. An edit can renumber tokens, so it goes by name.
type Fingerprint = (NodeId, String, String);

fn fingerprints(model: &Model, case: &Case) -> Vec<Fingerprint> {
    let rules = ending_rules(model, case).join(" ");
    let token = model.display(case.conflict.token);
    let sites = case.ending.iter();
    sites
        .map(|site| (site.node, token.clone(), rules.clone()))
        .collect()
}

struct Bench<'a> {
    model: &'a Model,
    automaton: &'a Automaton<'a>,
    texts: &'a Texts<'a>,
    /// The cases of each group.
    own: &'a [HashSet<Fingerprint>],
    all: HashSet<&'a Fingerprint>,
    loss_steps: usize,
}

/// An edit that works.
struct Success {
    proven: Proven,
    /// How many entries of `conflicts` it leaves without use, and whether it ranks operators and
    /// loses a text for another reason. A later edit may do better.
    flaws: (usize, bool),
}

/// For each aim of each group, finds the first of its means that works.
pub(super) fn run(
    model: &Model,
    automaton: &Automaton,
    texts: &Texts,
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
    let contenders = automaton
        .undeclared
        .iter()
        .map(|case| case.contenders.len());
    let steps = automaton.steps + contenders.sum::<usize>() * STEPS_PER_CONTENDER;
    let size = automaton.state_count() + model.outline().len();
    let mut allowance = (WORK / size)
        .clamp(FEWEST_TRIALS, MOST_TRIALS)
        .min(STEPS / steps);
    let mut aims: Vec<(usize, Aim)> = (0..)
        .zip(aims)
        .flat_map(|(group, aims)| aims.into_iter().map(move |aim| (group, aim)))
        .collect();
    // If not all can be tried, rankings matter most.
    aims.sort_by_key(|(_, aim)| aim.operators.is_none());
    let bench = Bench {
        model,
        automaton,
        texts,
        own: &own,
        all: own.iter().flatten().collect(),
        loss_steps: LOSS_STEPS.min(ALL_LOSS_STEPS / aims.len().min(allowance).max(1)),
    };
    let mut verdicts: Vec<Verdict> = groups.iter().map(|_| Verdict::default()).collect();
    let mut found: Vec<Option<Success>> = aims.iter().map(|_| None).collect();
    let rounds = aims
        .iter()
        .map(|(_, aim)| aim.means.len())
        .max()
        .unwrap_or(0);
    for round in 0..rounds {
        let open = (0..aims.len())
            .filter(|&aim| found[aim].as_ref().is_none_or(|it| it.flaws != (0, false)));
        let mut trials: Vec<(usize, &Edit)> = open
            .filter_map(|aim| Some((aim, aims[aim].1.means.get(round)?)))
            .collect();
        for (aim, _) in trials.split_off(allowance.min(trials.len())) {
            verdicts[aims[aim].0].ran_out = true;
        }
        allowance -= trials.len();
        let trial = |(index, edit): (usize, &Edit)| {
            let (group, aim) = &aims[index];
            let success = on_deep_stack(|| bench.trial(*group, aim, edit));
            Some((index, success.ok()??))
        };
        let passed: Vec<_> = trials.into_par_iter().filter_map(trial).collect();
        for (aim, success) in passed {
            if found[aim]
                .as_ref()
                .is_none_or(|it| success.flaws <= it.flaws)
            {
                found[aim] = Some(success);
            }
        }
    }
    for ((group, _), success) in aims.iter().zip(found) {
        verdicts[*group].proven.extend(success.map(|it| it.proven));
    }
    verdicts
}

impl Bench<'_> {
    fn trial(&self, group: usize, aim: &Aim, edit: &Edit) -> Result<Option<Success>, GrammarError> {
        let mut grammar = self.model.grammar.clone();
        match edit {
            Edit::Rerank(changes, splits) => grammar.rerank(changes, splits),
            Edit::Order(pairs) => grammar
                .precedences
                .extend(pairs.iter().map(|pair| pair.map(Rank::Rule).to_vec())),
        }
        let warnings = &mut Vec::new();
        let model = Model::new(grammar, warnings)?;
        let automaton = model.automaton(warnings)?;
        let cases = trace(&model, &automaton);
        let left = cases.iter().flat_map(|case| fingerprints(&model, case));
        let left: HashSet<Fingerprint> = left.collect();

        let (own, ranks_operators) = (&self.own[group], aim.operators.is_some());
        let unsettled = own.intersection(&left).count();
        // Two operators may begin alike, as `a < b` and `a<T>()` do. No number can part those.
        let has_settled = unsettled == 0 || ranks_operators && unsettled < own.len();
        // Only a ranking is meant to reach as far as a declared conflict.
        let overruled =
            (automaton.unneeded_declarations).saturating_sub(self.automaton.unneeded_declarations);
        let adds_none = left.iter().all(|case| self.all.contains(case));
        if !has_settled || !adds_none || overruled > 0 && !ranks_operators {
            return Ok(None);
        }

        let (models, automata) = ([self.model, &model], [self.automaton, &automaton]);
        let comparison = Comparison::new(models, automata, self.texts);
        let avoidable = aim.operators.as_ref().and_then(|operators| {
            let ends_no_operator = |parting: &Parting| {
                let moves = self.automaton.moves(parting.state, parting.token).iter();
                let mut ended = moves.filter_map(|it| it.reduction());
                ended.any(|(rule, count)| count == 1 || !operators.contains(rule.index()))
            };
            lost_text(
                &comparison,
                self.texts,
                Some(&ends_no_operator),
                self.loss_steps,
            )
        });
        let mut purpose = aim.purpose.clone();
        if overruled > 0 {
            purpose += ", and overrule some of `conflicts`";
        }
        if unsettled > 0 {
            purpose += ", and see what conflict is left";
        }
        Ok(Some(Success {
            flaws: (overruled, avoidable.is_some()),
            proven: Proven {
                purpose,
                edit: edit.clone(),
                ranks_operators,
                lost: avoidable
                    .or_else(|| lost_text(&comparison, self.texts, None, self.loss_steps)),
            },
        }))
    }
}
