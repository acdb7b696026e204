//! Totals over many parses, as `parse` and `test` report them.

use std::fmt;
use std::time::Duration;

#[derive(Default, serde::Serialize)]
pub struct Stats {
    successful_parses: usize,
    total_parses: usize,
    total_bytes: usize,
    total_duration: Duration,
}

impl Stats {
    /// A parse that was stopped has no `duration`, and does not count towards the speed.
    pub fn record(&mut self, is_successful: bool, bytes: usize, duration: Option<Duration>) {
        self.total_parses += 1;
        self.successful_parses += usize::from(is_successful);
        if let Some(duration) = duration {
            self.total_bytes += bytes;
            self.total_duration += duration;
        }
    }
}

impl fmt::Display for Stats {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (total, successful) = (self.total_parses, self.successful_parses);
        let (mut percentage, mut speed) = ("N/A".to_owned(), "N/A".to_owned());
        if total > 0 {
            percentage = format!("{:.2}%", 100.0 * successful as f64 / total as f64);
        }
        if !self.total_duration.is_zero() {
            speed = format!(
                "{} bytes/ms",
                bytes_per_ms(self.total_bytes, self.total_duration)
            );
        }
        write!(
            out,
            "Total parses: {total}; successful parses: {successful}; "
        )?;
        write!(out, "failed parses: {}; ", total - successful)?;
        write!(
            out,
            "success percentage: {percentage}; average speed: {speed}"
        )
    }
}

pub fn bytes_per_ms(bytes: usize, duration: Duration) -> u128 {
    bytes as u128 * Duration::from_millis(1).as_nanos() / duration.as_nanos().max(1)
}
