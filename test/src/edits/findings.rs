//! Faults, counted by kind.

use std::collections::BTreeMap;
use std::fmt;

/// A longer text is only named.
const LONGEST_QUOTED: usize = 600;

/// For each kind of fault, how often it was seen, and the example with the shortest text.
#[derive(Default)]
pub struct Findings(BTreeMap<String, Finding>);

struct Finding {
    count: usize,
    text_size: usize,
    example: String,
}

impl Findings {
    /// Counts a fault in a text that came from `source`.
    pub fn add(
        &mut self,
        kind: &str,
        source: &str,
        text: &[u8],
        describe: impl FnOnce() -> String,
    ) {
        let finding = self.0.entry(kind.to_owned()).or_insert(Finding {
            count: 0,
            text_size: usize::MAX,
            example: String::new(),
        });
        finding.count += 1;
        if text.len() < finding.text_size {
            finding.text_size = text.len();
            finding.example = match text.len() {
                ..=LONGEST_QUOTED => {
                    format!("{source}, \"{}\": {}", text.escape_ascii(), describe())
                }
                _ => format!("{source}: {}", describe()),
            };
        }
    }

    /// How many faults there were.
    pub fn count(&self) -> usize {
        self.0.values().map(|finding| finding.count).sum()
    }

    /// A line for each kind.
    pub fn lines(&self) -> impl Iterator<Item = String> {
        let line = |(kind, finding): (_, &Finding)| {
            format!(
                "{kind} ({} times), as in {}",
                finding.count, finding.example
            )
        };
        self.0.iter().map(line)
    }
}

impl fmt::Display for Findings {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lines().try_for_each(|line| writeln!(out, "{line}"))
    }
}
