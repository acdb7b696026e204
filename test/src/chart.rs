//! The README's chart, drawn from the first table of `docs/performance.md` that has a row for each
//! language.

use std::fmt::Write;

use anyhow::{Result, ensure};

const HEADING: &str = "## By language";
const ROW_HEIGHT: usize = 22;
const LEFT: f64 = 100.0;
const WIDEST_BAR: f64 = 470.0;

/// An SVG picture of each language's speed on both runtimes.
pub fn draw(page: &str) -> Result<String> {
    let section = page.split_once(HEADING).map_or("", |(_, rest)| rest);
    let table = section.lines().skip_while(|line| !line.starts_with('|'));
    let mut rows: Vec<_> = (table.take_while(|line| line.starts_with('|')))
        .filter_map(|line| {
            let mut cells = line.split('|').skip(1).map(str::trim);
            let name = cells.next()?;
            let mut number = || cells.next()?.parse::<f64>().ok();
            Some((name, number()?, number()?, number()?))
        })
        .collect();
    ensure!(!rows.is_empty(), "there is no table under `{HEADING}`");
    rows.sort_by(|a, b| b.2.total_cmp(&a.2));

    let (scale, height) = (WIDEST_BAR / rows[0].2, 50 + rows.len() * ROW_HEIGHT);
    let mut svg = format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 700 {height}" width="700" font-family="sans-serif" font-size="12" fill="#1f2328">
<title>Parsing speed of Treewright and Tree-sitter, by language</title>
<rect width="700" height="{height}" fill="#fff"/>
<text x="{LEFT}" y="23" font-weight="bold">Parsing, in MB/s</text>
<rect x="230" y="13" width="12" height="12" fill="#1f7a5c"/><text x="247" y="23">Treewright</text>
<rect x="330" y="13" width="12" height="12" fill="#b4b9c0"/><text x="347" y="23">Tree-sitter</text>
"##
    );
    for (index, (name, stock, ours, ratio)) in rows.into_iter().enumerate() {
        let (top, bars) = (40 + index * ROW_HEIGHT, [ours * scale, stock * scale]);
        let (line, lower, label) = (top + 12, top + 11, LEFT + bars[0] + 6.0);
        writeln!(
            svg,
            r##"<text x="92" y="{line}" text-anchor="end">{name}</text><rect x="{LEFT}" y="{top}" width="{:.0}" height="11" fill="#1f7a5c"/><rect x="{LEFT}" y="{lower}" width="{:.0}" height="6" fill="#b4b9c0"/><text x="{label:.0}" y="{line}">{ours:.0} ({ratio:.1}×)</text>"##,
            bars[0], bars[1]
        )?;
    }
    Ok(svg + "</svg>\n")
}
