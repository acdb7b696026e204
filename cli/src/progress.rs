//! A progress bar that appears only on a terminal, and only once the work has proved long.

use std::io::{self, IsTerminal, Write};
use std::sync::Once;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

use crate::console::exit_if_closed_pipe;

const PATIENCE: Duration = Duration::from_millis(500);

pub struct Progress {
    bar: Option<ProgressBar>,
    shown: Once,
}

impl Progress {
    /// `total` gives the amount of work, in any unit. It is called only on a terminal.
    pub fn new(activity: &'static str, total: impl FnOnce() -> u64) -> Self {
        let bar = io::stderr().is_terminal().then(|| {
            let style = ProgressStyle::with_template("{msg} {bar:30} {percent}%, {eta} left");
            ProgressBar::with_draw_target(Some(total()), ProgressDrawTarget::hidden())
                .with_style(style.expect("the template is valid"))
                .with_message(activity)
                .with_finish(ProgressFinish::AndClear)
        });
        Self {
            bar,
            shown: Once::new(),
        }
    }

    pub fn is_enabled(&self) -> bool {
        self.bar.is_some()
    }

    pub fn advance(&self, amount: usize) {
        let Some(bar) = &self.bar else { return };
        if bar.elapsed() >= PATIENCE {
            self.shown
                .call_once(|| bar.set_draw_target(ProgressDrawTarget::stderr()));
        }
        bar.inc(amount as u64);
    }

    /// Takes the bar off the screen while `print` runs.
    pub fn suspend<T>(&self, print: impl FnOnce() -> T) -> T {
        match &self.bar {
            Some(bar) => bar.suspend(print),
            None => print(),
        }
    }

    /// Standard output, for writes of whole lines that must not run into the bar. A closed pipe
    /// ends the program at once.
    pub fn stdout(&self) -> impl Write {
        ClearedStdout {
            progress: self,
            is_terminal: io::stdout().is_terminal(),
        }
    }
}

struct ClearedStdout<'a> {
    progress: &'a Progress,
    is_terminal: bool,
}

impl Write for ClearedStdout<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let write = || io::stdout().write_all(bytes).map(|()| bytes.len());
        let written = if self.is_terminal {
            self.progress.suspend(write)
        } else {
            write()
        };
        written.inspect_err(|error| self.progress.suspend(|| exit_if_closed_pipe(error)))
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stdout().flush()
    }
}
