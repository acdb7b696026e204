//! Sleeps until something happens in some folders.
//!
//! Folders are watched, and not files, because many editors save by replacing the file.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, sync_channel};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use notify::{ErrorKind, Event, RecommendedWatcher, RecursiveMode, Watcher as _};

/// Long enough for an editor to finish saving.
const SETTLING_TIME: Duration = Duration::from_millis(60);

pub struct Watcher {
    system: RecommendedWatcher,
    wake_ups: Receiver<()>,
    folders: BTreeSet<PathBuf>,
}

impl Watcher {
    pub fn new() -> Result<Self> {
        let (wake, wake_ups) = sync_channel(1);
        let system = notify::recommended_watcher(move |event: notify::Result<Event>| {
            // Reading is an event too, and looking for changes reads.
            if !event.is_ok_and(|event| event.kind.is_access()) {
                let _ = wake.try_send(());
            }
        });
        Ok(Self {
            system: system.context("cannot watch files")?,
            wake_ups,
            folders: BTreeSet::new(),
        })
    }

    /// Returns when something may have changed. That is at once if a folder is new to the watcher,
    /// which cannot know what has just happened there.
    pub fn wait(&mut self, folders: BTreeSet<PathBuf>) -> Result<()> {
        for gone in self.folders.difference(&folders) {
            let _ = self.system.unwatch(gone);
        }
        // The old ones too: a folder that was removed and made again has lost its watch.
        let mut has_new = !folders.is_subset(&self.folders);
        for folder in &folders {
            match self.system.watch(folder, RecursiveMode::NonRecursive) {
                Err(_) if folder.read_dir().is_err() => {}
                // It has been made again just now.
                Err(error) if is_absent(&error) => has_new = true,
                outcome => outcome.with_context(|| format!("cannot watch {}", folder.display()))?,
            }
        }
        self.folders = folders;
        if !has_new {
            self.wake_ups.recv().context("cannot watch files")?;
            thread::sleep(SETTLING_TIME);
            let _ = self.wake_ups.try_recv();
        }
        Ok(())
    }
}

fn is_absent(error: &notify::Error) -> bool {
    match &error.kind {
        ErrorKind::Io(error) => error.kind() == std::io::ErrorKind::NotFound,
        kind => matches!(kind, ErrorKind::PathNotFound),
    }
}
