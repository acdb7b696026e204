//! Work on all cores whose output comes out as if it had been done in order.
//!
//! Each job writes to a bounded channel of its own, and the calling thread drains the channels in
//! the order of the jobs. So memory stays bounded however much a job prints, and nothing can
//! deadlock: jobs are claimed in order, so the one being drained is always running or done.

use std::io::{self, Write};
use std::num::NonZero;
use std::sync::Mutex;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread;

use anyhow::Result;

/// How many writes a job can make before it has to wait for its turn.
const WRITES_AHEAD: usize = 64;
/// How many jobs each thread can get ahead of a slow one.
const JOBS_AHEAD: usize = 16;
/// As much as a main thread usually has, since external scanners may recurse.
const STACK_BYTES: usize = 8 << 20;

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
    out: &mut dyn Write,
    new_state: impl Fn() -> State + Sync,
    work: impl Fn(&mut State, &Job, &mut dyn Write) -> Result<Outcome> + Sync,
) -> Result<Vec<Outcome>> {
    let threads = threads.min(jobs.len());
    if threads <= 1 {
        let mut state = new_state();
        return jobs.iter().map(|job| work(&mut state, job, out)).collect();
    }
    let (announce, channels) = sync_channel(threads * JOBS_AHEAD);
    let unclaimed = Mutex::new(jobs.iter());
    thread::scope(|scope| {
        for _ in 0..threads {
            let (announce, unclaimed, new_state, work) =
                (announce.clone(), &unclaimed, &new_state, &work);
            let claim = move || {
                // The lock is held until the channel is announced, which keeps the order.
                let mut unclaimed = unclaimed.lock().ok()?;
                let job = unclaimed.next()?;
                let (sender, receiver) = sync_channel(WRITES_AHEAD);
                announce.send(receiver).ok()?;
                Some((job, JobOutput(sender)))
            };
            thread::Builder::new()
                .stack_size(STACK_BYTES)
                .spawn_scoped(scope, move || -> Option<()> {
                    let mut state = new_state();
                    loop {
                        let (job, mut output) = claim()?;
                        let outcome = work(&mut state, job, &mut output);
                        output.0.send(Message::Done(outcome)).ok()?;
                    }
                })?;
        }
        drop(announce);
        let mut outcomes = Vec::with_capacity(jobs.len());
        for message in channels.into_iter().flatten() {
            match message {
                Message::Output(bytes) => out.write_all(&bytes)?,
                Message::Done(outcome) => outcomes.push(outcome?),
            }
        }
        Ok(outcomes)
    })
}

enum Message<Outcome> {
    Output(Vec<u8>),
    Done(Result<Outcome>),
}

struct JobOutput<Outcome>(SyncSender<Message<Outcome>>);

impl<Outcome> Write for JobOutput<Outcome> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0
            .send(Message::Output(bytes.to_vec()))
            .map_err(|_| io::ErrorKind::BrokenPipe)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
