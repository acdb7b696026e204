//! Looks for a text that a grammar accepts, and refuses after a change.
//!
//! From each [parting](super::partings), the original parser makes the move that the changed one
//! lacks, and both read on, the changed one along all its forks. A token that only the original can
//! take gives a text. The shortest ways to finish are tried first, for all partings in turn, and then
//! longer ones. No search can prove that nothing is lost, so it stops after a number of steps.
//!
//! The changed parser might still accept the text by cutting it into other tokens. So a text counts
//! only once both parsers have read it character by character.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::partings::{Comparison, Parting, Root};
use super::search::{EMPTY, Event, Search, StackId};
use crate::lr::Move;
use crate::model::{Cost, ENDLESS, Texts, join};
use crate::prepare::Sym;
use crate::support::{HashMap, HashSet, Id};

/// The steps that any search gets, and those that it gets for each parting.
const FEWEST_STEPS: usize = 40_000;
const STEPS_PER_PARTING: usize = 4_000;
/// The steps that go into looking for a shorter text, once there is one.
const STEPS_TO_SHORTEN: usize = 20_000;
/// A text counts as this much longer for each nearer state with the same parting.
const REPEATED: Cost = 6;
/// And as up to this much, if other partings have its token and its items.
const MOST_ALIKE: Cost = 7;
/// And as this much, once the parsers are in step again.
const IN_STEP: Cost = 24;
/// How many stacks a parser may go through in reading one text.
const STACKS_PER_TEXT: usize = 5_000;

/// The two parsers after the same tokens.
#[derive(Clone)]
struct Lead {
    root: Root,
    tokens: Vec<Sym>,
    /// One of the original's stacks.
    stack: StackId,
    /// All the changed parser's.
    rivals: Vec<StackId>,
    /// The position of its parting, and how late that is to be tried.
    parting: usize,
    delay: Cost,
    /// The cost of the shortest whole text through its parting.
    shortest: Cost,
}

/// A priority, a parting, the cost that is left, and a lead unless the parting has none yet.
type Task = (Cost, usize, Cost, Option<usize>);

struct Hunt<'a> {
    comparison: &'a Comparison<'a>,
    texts: &'a Texts<'a>,
    /// The original parser, and the changed one.
    parsers: [Search<'a>; 2],
    follows_in_step: bool,
    leads: Vec<Lead>,
    queue: BinaryHeap<Reverse<Task>>,
    seen: HashSet<(StackId, Vec<StackId>)>,
    /// The shortest text that is known to be lost, with its cost.
    found: Option<(Cost, String)>,
}

/// A lost text, if one is found in `most_steps`. With `only`, it is lost at a parting that passes.
pub(super) fn lost_text(
    comparison: &Comparison,
    texts: &Texts,
    only: Option<&dyn Fn(&Parting) -> bool>,
    most_steps: usize,
) -> Option<String> {
    let partings = comparison.partings.iter();
    let partings = Vec::from_iter(partings.filter(|parting| only.is_none_or(|only| only(parting))));
    if partings.is_empty() {
        return None;
    }
    let mut hunt = Hunt {
        comparison,
        texts,
        parsers: [comparison.before, comparison.after].map(|side| Search::new(side, texts, 1)),
        follows_in_step: only.is_none(),
        leads: Vec::new(),
        queue: BinaryHeap::new(),
        seen: HashSet::default(),
        found: None,
    };
    hunt.schedule(&partings);
    let mut steps_left = most_steps.min(FEWEST_STEPS + STEPS_PER_PARTING * partings.len());
    while let Some(Reverse((delay, parting, _, lead))) = hunt.queue.pop().filter(|_| steps_left > 0)
    {
        match lead {
            Some(lead) => hunt.follow(lead),
            None => hunt.begin(partings[parting], parting, delay).unwrap_or(()),
        }
        let steps: usize = hunt.parsers.iter_mut().map(Search::take_steps).sum();
        steps_left = steps_left.saturating_sub(1 + steps);
        if hunt.found.is_some() {
            steps_left = steps_left.min(STEPS_TO_SHORTEN);
        }
    }
    hunt.found.map(|(_, text)| text)
}

/// A method that gives `None` has dropped its text, which is too long or has too many readings.
impl Hunt<'_> {
    fn schedule(&mut self, partings: &[&Parting]) {
        let (mut by_token, mut by_items) = (HashMap::default(), HashMap::default());
        for (index, parting) in partings.iter().enumerate() {
            let items = self.comparison.before.identity(parting.state);
            let counts: [&mut Cost; 2] = [
                by_token.entry(parting.token).or_default(),
                by_items.entry(items).or_default(),
            ];
            let alike = MOST_ALIKE.min(*counts[0]).min(*counts[1]);
            counts.into_iter().for_each(|count| *count += 1);
            let delay = REPEATED * parting.repeats as Cost + alike;
            self.queue.push(Reverse((delay, index, 0, None)));
        }
        // Texts from the very start come to the partings by other ways than the shortest.
        let [stack, rival] = self.first_stacks(Root::START);
        self.add(Lead {
            root: Root::START,
            tokens: Vec::new(),
            stack,
            rivals: vec![rival],
            parting: partings.len(),
            delay: 0,
            shortest: ENDLESS,
        });
    }

    fn first_stacks(&mut self, root: Root) -> [StackId; 2] {
        [0, 1].map(|side| self.parsers[side].stack([root.states[side]].into_iter()))
    }

    fn begin(&mut self, parting: &Parting, index: usize, delay: Cost) -> Option<()> {
        let approach = self.comparison.approach(parting);
        let tokens = self.texts.tokens(&approach.symbols)?;
        let mut rivals = vec![self.first_stacks(approach.root)[1]];
        for &token in &tokens {
            rivals = self.parsers[1].after(&rivals, self.comparison.twin(token), None)?;
        }
        let lead = Lead {
            root: approach.root,
            tokens,
            stack: self.parsers[0].stack(approach.states.into_iter()),
            rivals,
            parting: index,
            delay,
            shortest: ENDLESS,
        };
        self.step(&lead, parting.token, Some(parting.lost))
    }

    fn follow(&mut self, lead: usize) {
        let lead = self.leads[lead].clone();
        let valid = self.parsers[0].tokens(lead.stack);
        for token in valid.ones().map(Sym::new) {
            self.step(&lead, token, None);
        }
    }

    /// Both parsers read a token. With `only`, the original begins with that move.
    fn step(&mut self, lead: &Lead, token: Sym, only: Option<Move>) -> Option<()> {
        let stacks = self.parsers[0].after(&[lead.stack], token, only)?;
        if stacks.is_empty() {
            return Some(());
        }
        let rivals = self.parsers[1].after(&lead.rivals, self.comparison.twin(token), None)?;
        if rivals.is_empty() {
            for &first in self.parsers[0].moves(lead.stack, token) {
                self.finish(lead, token, first);
            }
            return Some(());
        }
        for stack in stacks.into_iter().filter(|&stack| stack != EMPTY) {
            self.add(Lead {
                tokens: [&lead.tokens[..], &[token]].concat(),
                stack,
                rivals: rivals.clone(),
                ..*lead
            });
        }
        Some(())
    }

    fn add(&mut self, mut lead: Lead) {
        let [before, after] = &self.parsers;
        let is_in_step = lead.rivals.iter().any(|&rival| {
            let mut pairs = before.states(lead.stack).zip(after.states(rival));
            pairs.all(|pair| self.comparison.are_partners(pair.into()))
        });
        if is_in_step && !self.follows_in_step
            || !self.seen.insert((lead.stack, lead.rivals.clone()))
        {
            return;
        }
        let left = self.parsers[0].estimate(lead.stack);
        let whole = left.saturating_add(self.texts.total(lead.tokens.iter().copied()));
        if whole != ENDLESS {
            lead.shortest = lead.shortest.min(whole);
            let delay = lead.delay + if is_in_step { IN_STEP } else { 0 };
            let priority = delay.saturating_add(whole - lead.shortest);
            let entry = (priority, lead.parting, left, Some(self.leads.len()));
            self.queue.push(Reverse(entry));
            self.leads.push(lead);
        }
    }

    /// Ends the text as soon as the original parser can, and keeps it if it is indeed lost.
    fn finish(&mut self, lead: &Lead, token: Sym, first: Move) -> Option<()> {
        let events = self.parsers[0].finish(lead.stack, token, &[first])?;
        let shifted = events[0].iter().filter_map(|event| match *event {
            Event::Shift(symbol) => Some(symbol),
            Event::Reduce(..) => None,
        });
        let (opener, tokens) = (lead.root.opener, lead.tokens.iter().copied());
        let mut symbols: Vec<Sym> = opener.into_iter().chain(tokens).chain(shifted).collect();
        let cost = self.texts.total(symbols.iter().copied());
        if self.found.as_ref().is_some_and(|found| found.0 <= cost) {
            return Some(());
        }
        let pieces = self.texts.spell(&symbols);
        let opening = join(&pieces[..usize::from(opener.is_some())]);
        let text = join(&pieces);
        let mut accepts = |side| self.accepts(side, lead.root, &text[opening.len()..]);
        if accepts(0)? && !accepts(1)? {
            // An extra is only part of a text.
            symbols.extend(opener.map(|_| self.comparison.before.syntax.start_rule));
            self.found = Some((cost, join(&self.texts.spell(&symbols))));
        }
        Some(())
    }

    /// Runs one parser on characters, with the lexer that each state has. It may give up.
    fn accepts(&mut self, side: usize, root: Root, text: &str) -> Option<bool> {
        let (comparison, syntax) = (self.comparison, self.comparison.before.syntax);
        let own = |token| [token, comparison.twin(token)][side];
        let end = root.opener.map_or(syntax.end, |_| syntax.end_of_extra());
        let mut pending = vec![(0, self.first_stacks(root)[side])];
        let (parser, mut seen) = (&mut self.parsers[side], HashSet::default());
        while let Some((offset, stack)) = pending.pop() {
            if seen.len() > STACKS_PER_TEXT {
                return None;
            }
            if !seen.insert((offset, stack)) {
                continue;
            }
            let (rest, valid) = (&text[offset..], parser.tokens(stack));
            if rest.is_empty() && parser.after(&[stack], end, None)?.contains(&EMPTY) {
                return Some(true);
            }
            let is_valid = |token| valid.contains(own(token).index());
            let Some((token, length)) = self.texts.first_token(rest, is_valid) else {
                continue;
            };
            let stacks = match parser.moves(stack, own(token)) {
                [Move::ShiftExtra] => vec![stack],
                _ => parser.after(&[stack], own(token), None)?,
            };
            pending.extend(stacks.into_iter().map(|stack| (offset + length, stack)));
        }
        Some(false)
    }
}
