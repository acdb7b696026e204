//! One build of a grammar, and running its code without trusting it to end.

use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use treewright::Language;
use treewright_highlight::{HighlightConfiguration, Theme};
use treewright_tools::formats::Palette;

use crate::ordered::STACK_BYTES;

const TIME_LIMIT: Duration = Duration::from_secs(10);

pub struct Built {
    pub name: String,
    /// It starts at the target's rule.
    pub language: Language,
    /// The language of whole files, which has all the rules.
    pub whole: Language,
    /// For `whole`, unless its query is faulty.
    pub highlights: Option<HighlightConfiguration>,
    pub theme: Theme,
    pub palette: Palette,
    /// The folder that holds its `test`, unless it is built in.
    pub root: Option<PathBuf>,
    /// The last work that passed the time limit.
    pub(super) overdue: Mutex<Option<JoinHandle<()>>>,
}

impl Built {
    /// Gives up on work that takes too long, as it does when a scanner loops at the end of the text.
    /// Such a thread cannot be stopped, so no more work is taken for as long as it runs.
    pub fn run<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Self) -> T + Send + 'static,
    ) -> Result<T> {
        let overdue = || self.overdue.lock().unwrap_or_else(PoisonError::into_inner);
        let stuck = || {
            format!(
                "a parse has run for over {TIME_LIMIT:?}; if the scanner loops, mend it, and save it"
            )
        };
        ensure!(
            overdue().as_ref().is_none_or(JoinHandle::is_finished),
            stuck()
        );
        let ((sender, outcome), built) = (mpsc::channel(), Arc::clone(self));
        let worker = thread::Builder::new().stack_size(STACK_BYTES);
        let worker = worker.spawn(move || _ = sender.send(work(&built)))?;
        match outcome.recv_timeout(TIME_LIMIT) {
            Ok(outcome) => Ok(outcome),
            Err(RecvTimeoutError::Disconnected) => bail!("the parse failed unexpectedly"),
            Err(RecvTimeoutError::Timeout) => {
                *overdue() = Some(worker);
                bail!(stuck())
            }
        }
    }
}
