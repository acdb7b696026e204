//! A line of progress that appears only on a terminal, and only once the work has proved long.

use std::io::{self, IsTerminal};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

const PATIENCE: Duration = Duration::from_millis(500);

/// It has no total, since the inputs are not listed ahead of the work.
pub struct Progress {
    bar: ProgressBar,
    noun: &'static str,
    count: u64,
}

impl Progress {
    pub fn on_terminal(is_of_texts: bool) -> Option<Self> {
        io::stderr().is_terminal().then(|| {
            let style = ProgressStyle::with_template(
                "Searched {msg}, {decimal_bytes} at {decimal_bytes_per_sec}, in {elapsed}",
            );
            let bar = ProgressBar::with_draw_target(None, ProgressDrawTarget::hidden())
                .with_style(style.expect("the template is valid"))
                .with_finish(ProgressFinish::AndClear);
            Self {
                bar,
                noun: if is_of_texts { "texts" } else { "files" },
                count: 0,
            }
        })
    }

    pub fn advance(&mut self, count: u64, bytes: u64) {
        self.count += count;
        self.bar.inc(bytes);
    }

    pub fn show(&self) {
        if self.bar.elapsed() >= PATIENCE {
            self.bar
                .set_message(format!("{} {}", self.count, self.noun));
            if self.bar.is_hidden() {
                self.bar.set_draw_target(ProgressDrawTarget::stderr());
            }
        }
    }
}
