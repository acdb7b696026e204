//! One deterministic automaton over characters for a list of patterns.

use fixedbitset::FixedBitSet;
use regex_syntax::hir::{ClassUnicode, Hir, HirKind, Look};

use super::pattern::{as_class, as_text, class_of, overlap};
use crate::report::{Fault, Spot};
use crate::{IndexSet, limits};

/// Which of its possible matches a pattern takes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Preference {
    Longest,
    /// The one that a backtracking matcher would find first.
    First,
}

pub(crate) struct Dfa {
    /// Disjoint sets of characters that no pattern tells apart.
    pub classes: Vec<ClassUnicode>,
    /// For each state, the patterns that end there, in order. State 0 is the start.
    pub matches: Vec<Vec<usize>>,
    /// For each state, where each class leads.
    pub next: Vec<Vec<Option<u32>>>,
}

struct Built {
    dfa: Dfa,
    starts: Vec<usize>,
    needs: Vec<Option<Look>>,
}

enum Step {
    /// With the number of a set of characters.
    Read(usize, usize),
    /// The preferred way first.
    Fork(Vec<usize>),
    /// Goes on only at the end of a line, or of the text.
    End(Look, usize),
    Match(usize),
}

#[derive(Default)]
struct Nfa {
    steps: Vec<Step>,
    sets: IndexSet<Vec<(char, char)>>,
}

impl Dfa {
    pub fn new(patterns: &[(Hir, Spot)], preference: Preference) -> Result<Self, Fault> {
        Ok(Self::with_ends(patterns, preference)?.0)
    }

    /// Also gives, for each state, the end that must come next for it to match, if any must.
    pub fn with_ends(
        patterns: &[(Hir, Spot)],
        preference: Preference,
    ) -> Result<(Self, Vec<Option<Look>>), Fault> {
        let built = Self::build(patterns, &[(0..patterns.len()).collect()], preference)?;
        Ok((built.dfa, built.needs))
    }

    /// One automaton for several lexers, each a list of patterns, and the state that each starts in.
    pub fn of_several(
        patterns: &[(Hir, Spot)],
        lexers: &[Vec<usize>],
    ) -> Result<(Self, Vec<usize>), Fault> {
        let built = Self::build(patterns, lexers, Preference::Longest)?;
        Ok((built.dfa, built.starts))
    }

    fn build(
        patterns: &[(Hir, Spot)],
        lexers: &[Vec<usize>],
        preference: Preference,
    ) -> Result<Built, Fault> {
        let mut nfa = Nfa::default();
        let mut entries = Vec::new();
        for (id, (pattern, spot)) in patterns.iter().enumerate() {
            let end = nfa.push(Step::Match(id));
            entries.push(nfa.add(pattern, end, *spot)?);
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
        let (mut states, mut needs) = (IndexSet::default(), Vec::new());
        let starts = lexers.iter().map(|lexer| {
            let entries = lexer.iter().map(|&pattern| entries[pattern]).collect();
            states.insert_full(nfa.close(entries, preference, &[])).0
        });
        let starts = Vec::from_iter(starts);
        let line_break = (classes.iter()).position(|it| *it == class_of([('\n', '\n')]));
        while let Some(steps) = states.get_index(matches.len()) {
            let (mut found, mut targets) = nfa.moves(steps, &classes_of, classes.len());
            let mut need = None;
            if steps
                .iter()
                .any(|&step| matches!(nfa.steps[step], Step::End(..)))
            {
                for ends in [&[Look::EndLF][..], &[Look::EndLF, Look::End]] {
                    let steps = nfa.close(steps.clone(), preference, ends);
                    let (at_end, mut beyond) = nfa.moves(&steps, &classes_of, classes.len());
                    if let (Some(class), [_]) = (line_break, ends) {
                        targets[class] = beyond.swap_remove(class);
                    }
                    if found.is_empty() && !at_end.is_empty() {
                        (found, need) = (at_end, ends.last().copied());
                    }
                }
            }
            needs.push(need);
            work += size_of::<Option<u32>>() * classes.len();
            let row = targets.into_iter().map(|targets| {
                let steps = (!targets.is_empty()).then(|| nfa.close(targets, preference, &[]))?;
                work += 4 * steps.len() + nfa.steps.len() / 512;
                Some(states.insert_full(steps).0 as u32)
            });
            next.push(row.collect());
            matches.push(found);
            spot.within(limits::DFA_WORK, work)?;
            spot.within(limits::DFA_STATES, states.len())?;
        }
        let dfa = Self {
            classes,
            matches,
            next,
        };
        Ok(Built { dfa, starts, needs })
    }

    /// Each class that leads on from `state`, and where to.
    pub fn edges(&self, state: usize) -> impl Iterator<Item = (usize, usize)> {
        let row = self.next[state].iter().enumerate();
        row.filter_map(|(class, next)| Some((class, (*next)? as usize)))
    }

    /// The earliest pattern that ends in a state.
    pub fn winner(&self, state: usize) -> Option<usize> {
        self.matches[state].first().copied()
    }

    /// For each state, the patterns that win there or further on.
    pub fn winners_ahead(&self, pattern_count: usize) -> Vec<FixedBitSet> {
        let mut ahead = vec![FixedBitSet::with_capacity(pattern_count); self.matches.len()];
        let mut sources = vec![Vec::new(); ahead.len()];
        let mut pending = Vec::new();
        for (state, found) in self.matches.iter().enumerate() {
            pending.extend(found.first().map(|&winner| (state, winner)));
            for (_, next) in self.edges(state) {
                if sources[next].last() != Some(&state) {
                    sources[next].push(state);
                }
            }
        }
        while let Some((state, winner)) = pending.pop() {
            if !ahead[state].put(winner) {
                pending.extend(sources[state].iter().map(|&source| (source, winner)));
            }
        }
        ahead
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
            HirKind::Empty => {}
            HirKind::Look(look) => {
                self.sets.insert(vec![('\n', '\n')]);
                next = self.push(Step::End(*look, next));
            }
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

    /// The patterns that end at these steps, and for each class the steps that it leads to.
    fn moves(
        &self,
        steps: &[usize],
        classes_of: &[Vec<usize>],
        class_count: usize,
    ) -> (Vec<usize>, Vec<Vec<usize>>) {
        let (mut found, mut targets) = (Vec::new(), vec![Vec::new(); class_count]);
        for &step in steps {
            match self.steps[step] {
                Step::Read(set, to) => classes_of[set].iter().for_each(|&c| targets[c].push(to)),
                Step::Match(id) => found.push(id),
                Step::Fork(_) | Step::End(..) => {}
            }
        }
        (found, targets)
    }

    /// The steps other than forks that `from` leads to at these `ends`. If the order matters, they are
    /// in order, and end at the first match, since nothing less preferred can take its place.
    fn close(&self, mut from: Vec<usize>, preference: Preference, ends: &[Look]) -> Vec<usize> {
        let mut seen = FixedBitSet::with_capacity(self.steps.len());
        let mut steps = Vec::new();
        from.reverse();
        while let Some(step) = from.pop() {
            match &self.steps[step] {
                _ if seen.put(step) => {}
                Step::Fork(ways) => from.extend(ways.iter().rev()),
                Step::End(look, next) if ends.contains(look) => from.push(*next),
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
