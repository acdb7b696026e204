//! One thread of a search: reads, parses and queries the inputs of each job that it gets.

use std::cell::OnceCell;
use std::fs::{self, File};
use std::io::{self, Read};
use std::iter;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{Receiver, SyncSender};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use pyo3::prelude::*;
use treewright::{
    Node, Parser, Query, QueryCursor, QueryCursorOptions, QueryCursorState, StreamingIterator,
};
use treewright_tools::source::Source;

use super::inputs::Input;
use super::rows::{Name, Rows};
use crate::language::Language;
use crate::{callbacks, exit};

/// A job passes its rows on when they take this much, so that no file can fill the memory with them.
/// The rows of one match stay together.
const PART_BYTES: usize = 1 << 20;

/// What is to be done with each input.
pub struct Task {
    pub query: Arc<Query>,
    pub language: Py<Language>,
    pub schema: SchemaRef,
    pub max_bytes: u64,
    pub timeout: Option<Duration>,
}

pub struct Job {
    pub inputs: Vec<Input>,
    pub results: SyncSender<Part>,
}

/// Some of a job's rows.
pub struct Part {
    pub rows: RecordBatch,
    pub size: usize,
    pub is_last: bool,
}

pub struct Worker {
    pub task: Arc<Task>,
    pub jobs: Arc<Mutex<Receiver<Job>>>,
    pub is_cancelled: Arc<AtomicBool>,
}

impl Worker {
    /// Works until the search is over.
    pub fn serve(self, mut parser: Parser) {
        exit::claim_thread();
        let mut rows = Rows::default();
        while let Some(Job { inputs, results }) = self.next_job() {
            let pass_on = |rows: &mut Rows, is_last| {
                let part = Part {
                    size: rows.size,
                    rows: rows.finish(&self.task.schema),
                    is_last,
                };
                // Nobody listens once the search is cancelled.
                drop(results.send(part));
            };
            for input in inputs
                .into_iter()
                .take_while(|_| !self.is_cancelled.load(Relaxed))
            {
                let path;
                let (name, text) = match input {
                    Input::Text(index, text) => (Name::Index(index), Ok(text)),
                    Input::File(file, _) => {
                        path = file.to_string_lossy().into_owned();
                        (Name::Path(&path), self.read(&file))
                    }
                    Input::Fault(folder, fault) => {
                        path = folder.to_string_lossy().into_owned();
                        (Name::Path(&path), Err(fault))
                    }
                };
                let pass_on = |rows: &mut Rows| pass_on(rows, false);
                if let Err(error) =
                    text.and_then(|text| self.search(&mut parser, name, text, &mut rows, pass_on))
                {
                    rows.add_error(name, &error);
                }
            }
            pass_on(&mut rows, true);
        }
        self.task.language.get().keep_parser(parser);
    }

    fn next_job(&self) -> Option<Job> {
        self.jobs.lock().ok()?.recv().ok()
    }

    fn read(&self, path: &Path) -> Result<Vec<u8>, String> {
        let unreadable = |cause: io::Error| format!("cannot be read: {cause}");
        let metadata = path.metadata().map_err(unreadable)?;
        if metadata.is_dir() {
            fs::read_dir(path).map_err(unreadable)?;
        }
        // Opening a pipe could wait for ever.
        if !metadata.is_file() {
            return Err("cannot be read: it is not a regular file".into());
        }
        self.check_size(metadata.len())?;
        let mut text = Vec::with_capacity(metadata.len() as usize + 1);
        let file = File::open(path).map_err(unreadable)?;
        file.take(self.task.max_bytes + 1)
            .read_to_end(&mut text)
            .map_err(unreadable)?;
        Ok(text)
    }

    fn check_size(&self, size: u64) -> Result<(), String> {
        match self.task.max_bytes {
            most if size > most => Err(format!("too large: {size} bytes, and max_bytes is {most}")),
            _ => Ok(()),
        }
    }

    fn search(
        &self,
        parser: &mut Parser,
        name: Name<'_>,
        text: Vec<u8>,
        rows: &mut Rows,
        pass_on: impl Fn(&mut Rows),
    ) -> Result<(), String> {
        self.check_size(text.len() as u64)?;
        let (source, query) = (Source::new(text, None), &*self.task.query);
        let clock = Clock::new(self.task.timeout, &self.is_cancelled);
        let tree = source.parse(parser, None, Some(&mut |_| clock.check()));
        let tree = tree.ok_or_else(|| clock.complaint())?;

        let mut is_cut_short = false;
        let mut watch = |_: &QueryCursorState| clock.check().map_break(|()| is_cut_short = true);
        let options = QueryCursorOptions::new().progress_callback(&mut watch);
        let text = |node: Node<'_>| iter::once(source.utf8(node.byte_range()));
        let (mut cursor, mut number) = (QueryCursor::new(), 0);
        // Checking the whole text once is quicker than checking each capture.
        let valid = str::from_utf8(source.bytes()).unwrap_or_default();
        cursor
            .matches_with_options(query, tree.root_node(), text, options)
            .for_each(|found| {
                for capture in found.captures() {
                    let range = capture.node.byte_range();
                    let text = valid
                        .get(range.clone())
                        .map_or_else(|| source.text(range), Into::into);
                    let capture_name = query.capture_names()[capture.index as usize];
                    rows.add_capture(
                        name,
                        [found.pattern_index as u32, number],
                        capture_name,
                        capture.node,
                        &text,
                    );
                }
                if rows.size >= PART_BYTES {
                    clock.pause(|| pass_on(rows));
                }
                number += 1;
            });
        if let Err(error) = callbacks::finish() {
            // Putting an exception into words takes the interpreter too.
            let cause = exit::attach(|_| format!("a regex failed: {error}"));
            return Err(cause.unwrap_or_else(|| "the interpreter is shutting down".into()));
        }
        match (is_cut_short, cursor.did_exceed_match_limit()) {
            (true, _) => Err(clock.complaint()),
            (_, true) => {
                Err("some matches are missing, since too many were incomplete at once".into())
            }
            _ => Ok(()),
        }
    }
}

/// The time that one input takes, without any that is spent in waiting for a scanner or for the reader.
struct Clock<'a> {
    timeout: Option<Duration>,
    /// It is set when the parse first reports progress.
    start: OnceCell<Instant>,
    paused: std::cell::Cell<Duration>,
    is_cancelled: &'a AtomicBool,
}

impl<'a> Clock<'a> {
    fn new(timeout: Option<Duration>, is_cancelled: &'a AtomicBool) -> Self {
        Self {
            timeout,
            start: OnceCell::new(),
            paused: Duration::ZERO.into(),
            is_cancelled,
        }
    }

    #[inline]
    fn check(&self) -> ControlFlow<()> {
        let is_over = |timeout| {
            self.start
                .get_or_init(Instant::now)
                .elapsed()
                .saturating_sub(self.paused.get())
                >= timeout
        };
        match self.is_cancelled.load(Relaxed) || self.timeout.is_some_and(is_over) {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    }

    fn pause(&self, wait: impl FnOnce()) {
        let start = Instant::now();
        wait();
        self.paused.update(|paused| paused + start.elapsed());
    }

    fn complaint(&self) -> String {
        match self.timeout {
            Some(timeout) => format!("timed out after {} s", timeout.as_secs_f64()),
            None => "the parse was abandoned".into(),
        }
    }
}
