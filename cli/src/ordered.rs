//! Work on all cores whose output comes out as if it had been done in order.
//!
//! Jobs are claimed in order. The earliest unfinished one writes straight to the output, and later ones
//! to buffers, which whoever finishes the job before them empties. So no thread is woken only to print.
//! A job waits for its turn once the buffers are full, which bounds memory and cannot deadlock: the
//! earliest job is always running, and never waits.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::num::NonZero;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;

use anyhow::{Result, anyhow};

/// How many bytes all jobs together can write ahead of their turn.
const BYTES_AHEAD: usize = 16 << 20;
/// As much as a main thread usually has, since external scanners may recurse.
pub const STACK_BYTES: usize = 8 << 20;

#[derive(clap::Args)]
pub struct Threads {
    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZero<usize>>,
}

impl Threads {
    pub fn count(&self) -> usize {
        self.threads
            .or_else(|| thread::available_parallelism().ok())
            .map_or(1, NonZero::get)
    }
}

/// Calls `work` on every job, and returns the outcomes in order, or the first error. Each thread
/// has a `State` of its own.
pub fn run<Job: Sync, State, Outcome: Send>(
    jobs: &[Job],
    threads: usize,
    out: &mut (dyn Write + Send),
    new_state: impl Fn() -> State + Sync,
    work: impl Fn(&mut State, &Job, &mut dyn Write) -> Result<Outcome> + Sync,
) -> Result<Vec<Outcome>> {
    let threads = threads.min(jobs.len());
    if threads <= 1 {
        let mut state = new_state();
        return jobs.iter().map(|job| work(&mut state, job, out)).collect();
    }
    let turns = Turns {
        queue: Mutex::new(Queue {
            out,
            outcomes: Vec::with_capacity(jobs.len()),
            claimed: VecDeque::new(),
            buffered: 0,
            error: None,
        }),
        has_moved: Condvar::new(),
    };
    let serve = || {
        let _guard = FailOnPanic(&turns);
        let mut state = new_state();
        while let Some(index) = turns.claim(jobs.len()) {
            let outcome = work(&mut state, &jobs[index], &mut JobOutput(&turns, index));
            turns.finish(index, outcome);
        }
    };
    thread::scope(|scope| {
        for _ in 1..threads {
            // If the system allows no more threads, those that there are do the work.
            let builder = thread::Builder::new().stack_size(STACK_BYTES);
            if builder.spawn_scoped(scope, serve).is_err() {
                break;
            }
        }
        serve();
    });
    let mut queue = turns.lock();
    let outcomes = std::mem::take(&mut queue.outcomes);
    queue.error.take().map_or(Ok(outcomes), Err)
}

struct Turns<'a, Outcome> {
    queue: Mutex<Queue<'a, Outcome>>,
    has_moved: Condvar,
}

struct Queue<'a, Outcome> {
    out: &'a mut (dyn Write + Send),
    /// Those of the jobs whose turn is over.
    outcomes: Vec<Outcome>,
    /// The jobs after those, as far as they have been claimed.
    claimed: VecDeque<Claimed<Outcome>>,
    /// The size of their buffers.
    buffered: usize,
    /// The first one, which ends the run.
    error: Option<anyhow::Error>,
}

struct Claimed<Outcome> {
    buffer: Vec<u8>,
    outcome: Option<Result<Outcome>>,
}

impl<'a, Outcome> Turns<'a, Outcome> {
    fn lock(&self) -> MutexGuard<'_, Queue<'a, Outcome>> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The index of the next job to do.
    fn claim(&self, job_count: usize) -> Option<usize> {
        let mut queue = self.lock();
        let index = queue.outcomes.len() + queue.claimed.len();
        (index < job_count && queue.error.is_none()).then(|| {
            let (buffer, outcome) = (Vec::new(), None);
            queue.claimed.push_back(Claimed { buffer, outcome });
            index
        })
    }

    fn finish(&self, index: usize, outcome: Result<Outcome>) {
        let mut queue = self.lock();
        if queue.error.is_none() {
            let place = index - queue.outcomes.len();
            queue.claimed[place].outcome = Some(outcome);
            queue.error = queue.move_on().err();
            self.has_moved.notify_all();
        }
    }
}

impl<Outcome> Queue<'_, Outcome> {
    /// Passes the turn on to the earliest unfinished job.
    fn move_on(&mut self) -> Result<()> {
        while let Some(first) = self.claimed.front_mut() {
            let buffer = std::mem::take(&mut first.buffer);
            self.buffered -= buffer.len();
            self.out.write_all(&buffer)?;
            let Some(outcome) = first.outcome.take() else {
                break;
            };
            self.outcomes.push(outcome?);
            self.claimed.pop_front();
        }
        Ok(())
    }
}

/// What the job with this index writes to.
struct JobOutput<'t, 'a, Outcome>(&'t Turns<'a, Outcome>, usize);

impl<Outcome> Write for JobOutput<'_, '_, Outcome> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let Self(turns, index) = *self;
        let must_wait = |queue: &mut Queue<'_, Outcome>| {
            queue.error.is_none() && index > queue.outcomes.len() && queue.buffered >= BYTES_AHEAD
        };
        let queue = turns.has_moved.wait_while(turns.lock(), must_wait);
        let mut queue = queue.unwrap_or_else(PoisonError::into_inner);
        if queue.error.is_some() {
            return Err(io::ErrorKind::BrokenPipe.into());
        }
        match index - queue.outcomes.len() {
            0 => queue.out.write_all(bytes)?,
            place => {
                queue.claimed[place].buffer.extend_from_slice(bytes);
                queue.buffered += bytes.len();
            }
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Keeps the other threads from waiting for a job that will never finish.
struct FailOnPanic<'t, 'a, Outcome>(&'t Turns<'a, Outcome>);

impl<Outcome> Drop for FailOnPanic<'_, '_, Outcome> {
    fn drop(&mut self) {
        if thread::panicking() {
            self.0.lock().error = Some(anyhow!("a job panicked"));
            self.0.has_moved.notify_all();
        }
    }
}

#[cfg(test)]
mod tests {
    use anyhow::ensure;

    use super::*;

    /// Runs 200 jobs that together write more than the buffers hold.
    fn outputs(failing: Option<u8>) -> (Vec<u8>, Result<Vec<u8>>) {
        let (jobs, mut out) = (Vec::from_iter(0..200), Vec::new());
        let work = |(): &mut (), &job: &u8, out: &mut dyn Write| {
            for _ in 0..job % 5 {
                out.write_all(&vec![job; BYTES_AHEAD / 200])?;
            }
            ensure!(failing.is_none_or(|first| job < first), "job {job}");
            Ok(job)
        };
        let outcomes = run(&jobs, 4, &mut out, || (), work);
        out.dedup();
        (out, outcomes)
    }

    #[test]
    fn output_and_outcomes_come_in_order() {
        let (out, outcomes) = outputs(None);
        assert_eq!(out, Vec::from_iter((0..200).filter(|job| job % 5 != 0)));
        assert_eq!(outcomes.unwrap(), Vec::from_iter(0..200));
    }

    #[test]
    fn the_earliest_error_ends_the_run() {
        let (out, outcomes) = outputs(Some(7));
        assert_eq!(out, [1, 2, 3, 4, 6, 7]);
        assert_eq!(outcomes.unwrap_err().to_string(), "job 7");
    }
}
