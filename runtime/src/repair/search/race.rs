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
const COST_OF_ERROR: u32 = 36;
/// Past the horizon, a thread that is this far behind is dropped.
const HOPELESS: u32 = 4 * COST_OF_OFFENCE;
const MOST_THREADS: usize = 48;
const MOST_THREADS_PAST_HORIZON: usize = 6;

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
    /// Those that ended furthest on.
    furthest: Vec<Thread>,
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
            self.running.append(&mut self.furthest);
        }
        let plans = self.plans_of_running();
        self.riders.clear();
        self.running.clear();
        self.furthest.clear();
        Standings { plans, have_lasted }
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
                self.furthest.retain(|other| other.position == position);
                self.furthest.push(thread);
                ceiling = ceiling.min(thread.score + COST_OF_ERROR);
            }
        }
        self.gather(runner, ceiling);
        true
    }

    fn is_decided(&self) -> bool {
        let Some(first) = self.running.first() else {
            return false;
        };
        self.entrants.is_empty()
            && first.passed >= HORIZON
            && self.running.iter().all(|it| it.riders == first.riders)
    }

    /// Makes the best of the next threads the running ones, with those that are alike joined.
    fn gather(&mut self, runner: &mut Runner<'_, '_>, mut ceiling: u32) {
        self.next.sort_by_key(|thread| thread.score);
        let mut most = MOST_THREADS;
        if let Some(best) = self.next.first().filter(|best| best.passed >= HORIZON) {
            ceiling = ceiling.min(best.score + HOPELESS);
            most = MOST_THREADS_PAST_HORIZON;
        }
        for thread in self.next.drain(..).filter(|it| it.score <= ceiling) {
            runner.stacks.steps += self.running.len() as u64 / 8;
            let twin = (self.running.iter()).position(|known| runner.are_alike(known, &thread));
            match twin.map(|index| &mut self.running[index]) {
                Some(twin) if twin.riders == thread.riders => {}
                Some(twin) => {
                    let both = Riders::Both(twin.riders, thread.riders, thread.score - twin.score);
                    twin.riders = self.riders.len() as u32;
                    twin.passed = twin.passed.max(thread.passed);
                    self.riders.push(both);
                }
                None => {
                    if self.running.len() < most {
                        self.running.push(thread);
                    }
                }
            }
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

fn is_repaired(thread: &Thread) -> bool {
    thread.has_accepted() || thread.passed >= FEWEST_TOKENS
}
