//! One deterministic automaton over characters for a list of patterns.

use fixedbitset::FixedBitSet;
use regex_syntax::hir::{ClassUnicode, Hir, HirKind};

use super::pattern::{as_class, as_text, class_of, overlap};
use crate::report::{Fault, Spot};
use crate::{IndexSet, limits};

/// Which of its possible matches a pattern takes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Preference {
    Longest,
    /// The one that a backtracking matcher would find first.
    First,
}

pub(super) struct Dfa {
    /// Disjoint sets of characters that no pattern tells apart.
    pub classes: Vec<ClassUnicode>,
    /// For each state, the patterns that end there, in order. State 0 is the start.
    pub matches: Vec<Vec<usize>>,
    /// For each state, where each class leads.
    pub next: Vec<Vec<Option<u32>>>,
}

enum Step {
    /// With the number of a set of characters.
    Read(usize, usize),
    /// The preferred way first.
    Fork(Vec<usize>),
    Match(usize),
}

#[derive(Default)]
struct Nfa {
    steps: Vec<Step>,
    sets: IndexSet<Vec<(char, char)>>,
}

impl Dfa {
    pub fn new(patterns: &[(Hir, Spot)], preference: Preference) -> Result<Self, Fault> {
        let mut nfa = Nfa::default();
        let mut starts = Vec::new();
        for (id, (pattern, spot)) in patterns.iter().enumerate() {
            let end = nfa.push(Step::Match(id));
            starts.push(nfa.add(pattern, end, *spot)?);
        }
        let sets = Vec::from_iter(nfa.sets.iter().map(|set| class_of(set.iter().copied())));
        let classes = partition(&sets);
        let classes_of = |set| {
            (0..classes.len())
                .filter(|&c| overlap(&classes[c], set))
                .collect()
        };
        let classes_of: Vec<Vec<usize>> = sets.iter().map(classes_of).collect();

        let spot = patterns.first().map_or_else(Spot::default, |first| first.1);
        let (mut matches, mut next, mut work) = (Vec::new(), Vec::new(), 0);
        let mut states = IndexSet::from_iter([nfa.close(starts, preference)]);
        while let Some(steps) = states.get_index(matches.len()) {
            let (mut found, mut targets) = (Vec::new(), vec![Vec::new(); classes.len()]);
            for &step in steps {
                match nfa.steps[step] {
                    Step::Read(set, to) => {
                        classes_of[set].iter().for_each(|&c| targets[c].push(to))
                    }
                    Step::Match(id) => found.push(id),
                    Step::Fork(_) => {}
                }
            }
            work += size_of::<Option<u32>>() * classes.len();
            let row = targets.into_iter().map(|targets| {
                let steps = (!targets.is_empty()).then(|| nfa.close(targets, preference))?;
                work += 4 * steps.len() + nfa.steps.len() / 512;
                Some(states.insert_full(steps).0 as u32)
            });
            next.push(row.collect());
            matches.push(found);
            spot.within(limits::DFA_WORK, work)?;
            spot.within(limits::DFA_STATES, states.len())?;
        }
        Ok(Self {
            classes,
            matches,
            next,
        })
    }

    /// Each class that leads on from `state`, and where to.
    pub fn edges(&self, state: usize) -> impl Iterator<Item = (usize, usize)> {
        let row = self.next[state].iter().enumerate();
        row.filter_map(|(class, next)| Some((class, (*next)? as usize)))
    }

    /// Whether a text on which a pattern wins can be the start of a longer match.
    pub fn can_go_on_after(&self, pattern: usize) -> bool {
        let mut won =
            (0..self.matches.len()).filter(|&s| self.matches[s].first() == Some(&pattern));
        won.any(|state| self.edges(state).next().is_some())
    }

    /// The texts of one character on which a pattern is the earliest to match.
    pub fn characters_won_by(&self, pattern: usize) -> ClassUnicode {
        let mut won = ClassUnicode::empty();
        for (class, next) in self.edges(0) {
            if self.matches[next].first() == Some(&pattern) {
                won.union(&self.classes[class]);
            }
        }
        won
    }
}

impl Nfa {
    fn push(&mut self, step: Step) -> usize {
        self.steps.push(step);
        self.steps.len() - 1
    }

    fn read(&mut self, set: Vec<(char, char)>, next: usize) -> usize {
        let set = self.sets.insert_full(set).0;
        self.push(Step::Read(set, next))
    }

    /// The step that matches `pattern` and goes on to `next`.
    fn add(&mut self, pattern: &Hir, mut next: usize, spot: Spot) -> Result<usize, Fault> {
        spot.within(limits::NFA_STATES, self.steps.len())?;
        match pattern.kind() {
            HirKind::Empty | HirKind::Look(_) => {}
            HirKind::Literal(_) => {
                for c in as_text(pattern).unwrap_or_default().chars().rev() {
                    next = self.read(vec![(c, c)], next);
                }
            }
            HirKind::Class(_) => {
                let class = as_class(pattern).unwrap_or_else(ClassUnicode::empty);
                next = self.read(class.iter().map(|r| (r.start(), r.end())).collect(), next);
            }
            HirKind::Capture(group) => next = self.add(&group.sub, next, spot)?,
            HirKind::Concat(parts) => {
                for part in parts.iter().rev() {
                    next = self.add(part, next, spot)?;
                }
            }
            HirKind::Alternation(ways) => {
                let ways = ways.iter().map(|way| self.add(way, next, spot));
                let fork = Step::Fork(ways.collect::<Result<_, _>>()?);
                next = self.push(fork);
            }
            HirKind::Repetition(repetition) => {
                let exit = next;
                let fork = |again| match repetition.greedy {
                    true => Step::Fork(vec![again, exit]),
                    false => Step::Fork(vec![exit, again]),
                };
                let mut required = repetition.min;
                if let Some(max) = repetition.max {
                    for _ in repetition.min..max {
                        let again = self.add(&repetition.sub, next, spot)?;
                        next = self.push(fork(again));
                    }
                } else {
                    let head = self.push(Step::Fork(Vec::new()));
                    let again = self.add(&repetition.sub, head, spot)?;
                    self.steps[head] = fork(again);
                    // As in the `regex` crate, `x*` is `(x+)?`, which matters if `x` can be empty.
                    next = if required > 0 {
                        again
                    } else {
                        self.push(fork(again))
                    };
                    required = required.saturating_sub(1);
                }
                for _ in 0..required {
                    next = self.add(&repetition.sub, next, spot)?;
                }
            }
        }
        Ok(next)
    }

    /// The steps other than forks that `from` leads to. If the order matters, they are in order, and
    /// end at the first match, since nothing less preferred can take its place.
    fn close(&self, mut from: Vec<usize>, preference: Preference) -> Vec<usize> {
        let mut seen = FixedBitSet::with_capacity(self.steps.len());
        let mut steps = Vec::new();
        from.reverse();
        while let Some(step) = from.pop() {
            match &self.steps[step] {
                _ if seen.put(step) => {}
                Step::Fork(ways) => from.extend(ways.iter().rev()),
                Step::Match(_) if preference == Preference::First => {
                    steps.push(step);
                    break;
                }
                _ => steps.push(step),
            }
        }
        if preference == Preference::Longest {
            steps.sort_unstable();
        }
        steps
    }
}

fn partition(sets: &[ClassUnicode]) -> Vec<ClassUnicode> {
    let mut classes = vec![class_of([('\0', char::MAX)])];
    for set in sets {
        for index in 0..classes.len() {
            if overlap(&classes[index], set) {
                let mut outside = classes[index].clone();
                outside.difference(set);
                classes[index].intersect(set);
                classes.extend((!outside.ranges().is_empty()).then_some(outside));
            }
        }
    }
    classes
}
