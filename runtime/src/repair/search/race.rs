//! Ranks repairs by running them side by side through the text that follows.
//!
//! Whether a repair is right can take long to show: a bracket too many may do no harm until the end
//! of the file. But most repairs fail within a token or two, and most others arrive at one stack by
//! the end of the statement. From there they share a fate, so they *ride* on one thread. The race is
//! over when one thread is left and has run for a while.

use super::runner::{COST_OF_OFFENCE, Runner, Thread};

/// A repair after which fewer tokens parse is none.
const FEWEST_TOKENS: u32 = 3;
/// A repair after which this many parse is taken to be right, unless it still has a rival.
const HORIZON: u32 = 48;
/// A repair that meets another error beats one that does not, if it is cheaper by this much.
const COST_OF_ERROR: u32 = 32;
/// If all meet another error soon, there may well be one. Getting further then counts for little.
const TOKENS_PER_POINT_OF_PROGRESS: u32 = 4;
/// At the horizon, a thread that is this far behind is dropped. The margin then shrinks by one for
/// every so many tokens, until the leader has won.
const HOPELESS: u32 = 4 * COST_OF_OFFENCE;
const TOKENS_PER_POINT: u32 = 12;
const MOST_THREADS: usize = 48;
/// How many groups of repairs stay in the race past the horizon. Each may have several threads.
const MOST_RIVALS: usize = 4;

#[derive(Clone, Copy)]
enum Riders {
    Plan(u32),
    /// Those of two threads that met, with how much more the second had cost.
    Both(u32, u32, u32),
}

/// How the best repairs did.
#[derive(Default)]
pub(super) struct Standings {
    /// Plans with their scores, from the best. All got equally far.
    pub plans: Vec<(u32, u32)>,
    /// The part of the best score that is the threads' bulk.
    pub bulk: u32,
    /// Whether they got to the end or past the horizon.
    pub have_lasted: bool,
}

#[derive(Default)]
pub(super) struct Race {
    riders: Vec<Riders>,
    /// Those that have yet to start.
    entrants: Vec<Thread>,
    running: Vec<Thread>,
    next: Vec<Thread>,
    /// Those that got past the error, and ended at another.
    fallen: Vec<Thread>,
}

impl Race {
    /// Enters the threads that a plan has led to.
    pub fn enter(&mut self, plan: u32, threads: &[Thread]) {
        let riders = self.riders.len() as u32;
        self.riders.push(Riders::Plan(plan));
        (self.entrants).extend(threads.iter().map(|&thread| Thread { riders, ..thread }));
    }

    /// Runs all that were entered, and forgets them.
    pub fn run(&mut self, runner: &mut Runner<'_, '_>) -> Standings {
        (self.entrants).sort_by_key(|thread| std::cmp::Reverse(thread.position));
        while !runner.stacks.is_spent() && self.round(runner) {}

        self.running.append(&mut self.entrants);
        self.running.retain(is_repaired);
        let has_lasted = |thread: &Thread| thread.has_accepted() || thread.passed >= HORIZON;
        let have_lasted = self.running.iter().any(has_lasted);
        if have_lasted {
            self.running.retain(has_lasted);
        } else if self.running.is_empty() {
            self.running.extend(best_of_fallen(&self.fallen));
        }
        let plans = self.plans_of_running();
        let best = self.running.iter().min_by_key(|thread| thread.score);
        let bulk = best.map_or(0, |best| best.bulk);
        self.riders.clear();
        self.running.clear();
        self.fallen.clear();
        Standings {
            plans,
            bulk,
            have_lasted,
        }
    }

    /// Takes the hindmost threads through a token. Returns whether the race goes on.
    fn round(&mut self, runner: &mut Runner<'_, '_>) -> bool {
        let all = self.running.iter().chain(self.entrants.last());
        let position = all.map(|thread| thread.position).min().unwrap_or(u32::MAX);
        if position == u32::MAX || self.is_decided() {
            return false;
        }
        while let Some(thread) = self.entrants.pop_if(|next| next.position == position) {
            self.running.push(thread);
        }
        let mut ceiling = u32::MAX;
        for thread in self.running.drain(..) {
            if thread.position != position {
                self.next.push(thread);
                continue;
            }
            let count = self.next.len();
            runner.advance(thread, &mut self.next);
            if self.next.len() == count && is_repaired(&thread) {
                self.fallen.push(thread);
                ceiling = ceiling.min(thread.blame() + COST_OF_ERROR);
            }
        }
        self.gather(runner, ceiling);
        true
    }

    fn is_decided(&self) -> bool {
        let Some(first) = self.running.first() else {
            return false;
        };
        let is_alone = || self.running.iter().all(|it| it.riders == first.riders);
        first.passed >= HORIZON + HOPELESS * TOKENS_PER_POINT
            || (first.passed >= HORIZON && self.entrants.is_empty() && is_alone())
    }

    /// Makes the best of the next threads the running ones, with those that are alike joined.
    fn gather(&mut self, runner: &mut Runner<'_, '_>, mut ceiling: u32) {
        self.next.sort_by_key(|thread| thread.score);
        let leader = self.next.first().filter(|best| best.passed >= HORIZON);
        let is_late = leader.is_some();
        if let Some(best) = leader {
            let margin = HOPELESS.saturating_sub((best.passed - HORIZON) / TOKENS_PER_POINT);
            ceiling = ceiling.min(best.blame() + margin);
        }
        if ceiling < u32::MAX {
            self.entrants.retain(|thread| thread.blame() <= ceiling);
        }
        for thread in self.next.drain(..).filter(|it| it.blame() <= ceiling) {
            runner.stacks.steps += self.running.len() as u64 / 8;
            let twin = (self.running.iter()).position(|known| runner.are_alike(known, &thread));
            match twin.map(|index| &mut self.running[index]) {
                Some(twin) if twin.riders == thread.riders => {}
                Some(twin) => {
                    let both = Riders::Both(twin.riders, thread.riders, thread.score - twin.score);
                    twin.riders = self.riders.len() as u32;
                    twin.passed = twin.passed.max(thread.passed);
                    twin.has_requoted &= thread.has_requoted;
                    self.riders.push(both);
                }
                None => {
                    if self.running.len() < MOST_THREADS {
                        self.running.push(thread);
                    }
                }
            }
        }
        if is_late && self.running.len() > MOST_RIVALS {
            let mut rivals = Vec::new();
            self.running.retain(|thread| {
                if !rivals.contains(&thread.riders) && rivals.len() < MOST_RIVALS {
                    rivals.push(thread.riders);
                }
                rivals.contains(&thread.riders)
            });
        }
    }

    /// The riders of the running threads, each with its lowest score.
    fn plans_of_running(&self) -> Vec<(u32, u32)> {
        let mut scores = vec![u32::MAX; self.riders.len()];
        let lower = |score: &mut u32, other: u32| *score = other.min(*score);
        for thread in &self.running {
            lower(&mut scores[thread.riders as usize], thread.score);
        }
        // Riders only ever refer to earlier ones.
        let mut plans = Vec::new();
        for (index, &riders) in self.riders.iter().enumerate().rev() {
            match (scores[index], riders) {
                (u32::MAX, _) => {}
                (score, Riders::Plan(plan)) => plans.push((plan, score)),
                (score, Riders::Both(first, second, more)) => {
                    lower(&mut scores[first as usize], score);
                    lower(&mut scores[second as usize], score + more);
                }
            }
        }
        plans.sort_unstable_by_key(|&(plan, score)| (score, plan));
        plans
    }
}

/// Those that ended where the best one did.
fn best_of_fallen(fallen: &[Thread]) -> impl Iterator<Item = &Thread> {
    let merit = |thread: &&Thread| {
        let progress = thread.passed.min(2 * HORIZON) / TOKENS_PER_POINT_OF_PROGRESS;
        (
            i64::from(progress) - i64::from(thread.blame()),
            thread.position,
        )
    };
    let end = fallen.iter().max_by_key(merit).map(|best| best.position);
    fallen.iter().filter(move |it| Some(it.position) == end)
}

fn is_repaired(thread: &Thread) -> bool {
    thread.has_accepted() || thread.passed >= FEWEST_TOKENS
}
