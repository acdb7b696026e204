//! What highlighting costs.

use std::hint::black_box;

use anyhow::Result;
use treewright_highlight::{Highlighter, Theme};

use super::comparison::{Comparison, MICROSECONDS};
use super::scaling::{can_be_long, long_text};
use super::{Bench, best_of, time};
use crate::ours;
use crate::table::Table;

const SCREEN_LINES: usize = 60;
/// One call is too short to time alone.
const CALLS: u32 = 50;

/// The same 60 lines, in the middle of a long text and of a short one.
pub(super) fn screen(bench: &Bench) -> Result<Table> {
    let mut table = Comparison::between(["10 MB", "100 KB"], [MICROSECONDS]);
    for grammar in bench.grammars.iter().filter(|grammar| can_be_long(grammar)) {
        let mut config = grammar.highlights()?;
        config.configure(Theme::default().names());
        // With an odd number of parts, the middle of the text is the middle of a part.
        let texts = [
            long_text(grammar, &config.language, 101)?,
            long_text(grammar, &config.language, 1)?,
        ];
        let cases = texts.each_ref().map(|text| {
            let line_ends = (text.len() / 2..text.len()).filter(|&offset| text[offset] == b'\n');
            let ends = Vec::from_iter(line_ends.take(SCREEN_LINES + 1));
            let screen = ends
                .first()
                .zip(ends.last())
                .map_or(0..text.len(), |(first, last)| first + 1..last + 1);
            (text, ours::parse(&config.language, text), screen)
        });
        let mut highlighter = Highlighter::new();
        highlighter.set_context_bytes(8 * 1024);
        let mut count_events =
            |(text, tree, screen): &(&Vec<u8>, _, std::ops::Range<usize>)| -> Result<usize> {
                let mut events = highlighter.highlight_range(
                    &config,
                    tree,
                    text,
                    screen.clone(),
                    None,
                    |_| None,
                )?;
                events.try_fold(0, |count, event| Ok(event.map(|_| count + 1)?))
            };
        let [long, short] = [count_events(&cases[0])?, count_events(&cases[1])?];
        table.note(format!(
            "{}: {long} events in 10 MB, and {short} in 100 KB",
            grammar.name
        ));
        let costs = best_of(|| {
            cases.each_ref().map(|case| {
                time(|| (0..CALLS).for_each(|_| drop(black_box(count_events(case))))) / CALLS
            })
        });
        table.row(&grammar.name, [costs]);
    }
    Ok(table.finish())
}
