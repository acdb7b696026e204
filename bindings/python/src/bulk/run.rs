//! One run of a search, as the thread that reads it sees it.
//!
//! Each job has a short channel of its own, and the reader empties these in the order of the jobs. Workers take
//! jobs in that order too, so the oldest is never stuck behind another. Only a few jobs are out at a time, which
//! bounds memory. For an iterator, where batches end depends on the inputs alone,
//! since Ray counts on that to redo lost work.

use std::collections::VecDeque;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use std::{iter, mem, process, thread};

use arrow_array::RecordBatch;
use arrow_schema::ArrowError;
use arrow_select::concat::concat_batches;
use pyo3::exceptions::{PyKeyboardInterrupt, PyRuntimeError};
use pyo3::prelude::*;

use super::arrow;
use super::inputs::{Inputs, Reader};
use super::progress::Progress;
use super::worker::{Job, Part, Task, Worker};
use crate::language::check_turn;

/// A job has inputs of about this size, so that handing it out costs little beside doing it.
const JOB_BYTES: u64 = 64 << 10;
/// What an input counts for besides its text.
const INPUT_BYTES: u64 = 256;
const JOBS_FOR_EACH_THREAD: usize = 16;
/// A batch ends when its rows take this much, or when it has come from that much input.
const BATCH_BYTES: usize = 8 << 20;
const BATCH_INPUT_BYTES: u64 = 64 << 20;
/// As much as a main thread usually has, since external scanners may recurse.
const STACK_BYTES: usize = 8 << 20;
/// How often a reader that waits looks for Ctrl-C.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);
/// How long a library that may be reading on another thread than the main one is left without an answer.
const ARROW_PATIENCE: Duration = Duration::from_millis(500);

pub struct Run {
    task: Arc<Task>,
    feed: Feed,
    /// The jobs that are out, from the oldest.
    pending: VecDeque<Pending>,
    jobs: Option<Sender<Job>>,
    queue: Arc<Mutex<Receiver<Job>>>,
    threads: usize,
    threads_started: usize,
    is_cancelled: Arc<AtomicBool>,
    batch: Gathered,
    progress: Option<Progress>,
    last_look: Instant,
    /// The one whose threads do its work.
    process: u32,
}

enum Feed {
    Unopened(Inputs),
    Open(Reader),
    Ended,
}

struct Pending {
    results: Receiver<Part>,
    input_count: u64,
    input_bytes: u64,
}

/// The batch that is being put together.
#[derive(Default)]
struct Gathered {
    parts: Vec<RecordBatch>,
    bytes: usize,
    input_bytes: u64,
}

impl Run {
    pub fn new(task: Arc<Task>, inputs: Inputs, threads: usize, shows_progress: bool) -> Self {
        let (jobs, queue) = mpsc::channel();
        Self {
            task,
            progress: shows_progress
                .then(|| Progress::on_terminal(inputs.are_texts()))
                .flatten(),
            feed: Feed::Unopened(inputs),
            pending: VecDeque::new(),
            jobs: Some(jobs),
            queue: Arc::new(Mutex::new(queue)),
            threads,
            threads_started: 0,
            is_cancelled: Arc::default(),
            batch: Gathered::default(),
            last_look: Instant::now(),
            process: process::id(),
        }
    }

    /// The next batch, or what there is of it once `patience` is over. The caller must not have the GIL.
    pub fn next(&mut self, patience: Option<Duration>) -> PyResult<Option<RecordBatch>> {
        let result = self.gather(patience.map(|patience| Instant::now() + patience));
        if !matches!(result, Ok(Some(_))) {
            self.end();
        }
        result
    }

    /// The batches for Arrow's C interface, which has no exceptions and says nothing of the GIL.
    pub fn into_arrow(mut self) -> impl Iterator<Item = Result<RecordBatch, ArrowError>> + Send {
        let explain = |py: Python<'_>, error: PyErr| {
            let message = error.to_string().replace('\0', "");
            if error.is_instance_of::<PyKeyboardInterrupt>(py) {
                // SAFETY: it only makes the signal pending again, so that the caller of the library gets it.
                unsafe { pyo3::ffi::PyErr_SetInterrupt() };
            }
            ArrowError::ExternalError(message.into())
        };
        iter::from_fn(move || {
            let next = Python::try_attach(|py| {
                py.detach(|| self.next(Some(ARROW_PATIENCE)))
                    .map_err(|error| explain(py, error))
            });
            next.unwrap_or_else(|| {
                Err(ArrowError::ExternalError(
                    "the interpreter is shutting down".into(),
                ))
            })
            .transpose()
        })
    }

    fn gather(&mut self, deadline: Option<Instant>) -> PyResult<Option<RecordBatch>> {
        check_turn()?;
        if self.process != process::id() {
            return Err(PyRuntimeError::new_err(
                "the search was begun in another process",
            ));
        }
        while self.batch.parts.is_empty()
            || (self.batch.bytes < BATCH_BYTES && self.batch.input_bytes < BATCH_INPUT_BYTES)
        {
            self.hand_out_jobs()?;
            let Some(oldest) = self.pending.front() else {
                break;
            };
            match oldest.results.recv_timeout(SIGNAL_INTERVAL) {
                Ok(part) => self.take(part),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(PyRuntimeError::new_err("a thread of the search has failed"));
                }
            }
            self.look_around()?;
            if deadline.is_some_and(|deadline| Instant::now() > deadline) {
                return self.take_batch().map(Some);
            }
        }
        (!self.batch.parts.is_empty())
            .then(|| self.take_batch())
            .transpose()
    }

    fn take_batch(&mut self) -> PyResult<RecordBatch> {
        concat_batches(&self.task.schema, &mem::take(&mut self.batch).parts)
            .map_err(arrow::exception)
    }

    fn take(&mut self, part: Part) {
        if let Some(done) = self.pending.pop_front_if(|_| part.is_last) {
            self.batch.input_bytes += done.input_bytes;
            if let Some(progress) = &mut self.progress {
                progress.advance(done.input_count, done.input_bytes);
            }
        }
        if part.rows.num_rows() > 0 {
            self.batch.bytes += part.size;
            self.batch.parts.push(part.rows);
        }
    }

    fn look_around(&mut self) -> PyResult<()> {
        if self.last_look.elapsed() >= SIGNAL_INTERVAL {
            self.progress.iter().for_each(Progress::show);
            Python::attach(|py| py.check_signals())?;
            self.last_look = Instant::now();
        }
        Ok(())
    }

    fn hand_out_jobs(&mut self) -> PyResult<()> {
        if let Feed::Unopened(inputs) = &self.feed {
            self.feed = Feed::Open(Python::attach(|py| inputs.open(py))?);
        }
        let most_jobs = self.threads.saturating_mul(JOBS_FOR_EACH_THREAD);
        // A text in a job is in memory already, so large ones go out only as threads need them.
        let is_full = |pending: &VecDeque<Pending>, threads| {
            let held = || pending.iter().map(|job| job.input_bytes).sum::<u64>();
            pending.len() >= most_jobs
                || (pending.len() > 2 * threads && held() >= BATCH_INPUT_BYTES)
        };
        while matches!(self.feed, Feed::Open(_)) && !is_full(&self.pending, self.threads) {
            let (mut inputs, mut input_bytes) = (Vec::new(), 0);
            while let Feed::Open(reader) = &mut self.feed
                && input_bytes + inputs.len() as u64 * INPUT_BYTES < JOB_BYTES
            {
                match reader.next()? {
                    Some(input) => input_bytes += inputs.push_mut(input).size(),
                    None => self.feed = Feed::Ended,
                }
                self.look_around()?;
            }
            if let (Some(jobs), input_count @ 1..) = (&self.jobs, inputs.len() as u64) {
                let (sender, results) = mpsc::sync_channel(1);
                // This cannot fail, since the run holds the other end too.
                drop(jobs.send(Job {
                    inputs,
                    results: sender,
                }));
                self.pending.push_back(Pending {
                    results,
                    input_count,
                    input_bytes,
                });
                self.start_worker()?;
            }
        }
        if matches!(self.feed, Feed::Ended) {
            // The workers then end as soon as they have nothing to do.
            self.jobs = None;
        }
        Ok(())
    }

    fn start_worker(&mut self) -> PyResult<()> {
        if self.threads_started < self.threads {
            let parser = self.task.language.get().lend_parser()?;
            let worker = Worker {
                task: self.task.clone(),
                jobs: self.queue.clone(),
                is_cancelled: self.is_cancelled.clone(),
            };
            thread::Builder::new()
                .name("treewright".into())
                .stack_size(STACK_BYTES)
                .spawn(move || worker.serve(parser))?;
            self.threads_started += 1;
        }
        Ok(())
    }

    /// It does not wait for the workers, since one may need the GIL to finish.
    fn end(&mut self) {
        self.is_cancelled.store(true, Relaxed);
        (self.feed, self.jobs, self.progress) = (Feed::Ended, None, None);
        self.pending.clear();
        self.batch = Gathered::default();
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        self.end();
    }
}
