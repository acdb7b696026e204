//! The README's chart, drawn from the first table of `docs/performance.md` that has a row for each
//! language.

use std::fmt::Write;

use anyhow::{Result, ensure};

const HEADING: &str = "## By language";
const ROW_HEIGHT: usize = 30;
const LEFT: f64 = 100.0;
const WIDEST_BAR: f64 = 470.0;

/// An SVG picture of each language's speed: on stock, and on ours with each kind of parser.
pub fn draw(page: &str) -> Result<String> {
    let section = page.split_once(HEADING).map_or("", |(_, rest)| rest);
    let table = section.lines().skip_while(|line| !line.starts_with('|'));
    let mut rows: Vec<_> = (table.take_while(|line| line.starts_with('|')))
        .filter_map(|line| {
            let mut cells = line.split('|').skip(1).map(str::trim);
            let name = cells.next()?;
            let mut number = || cells.next()?.parse::<f64>().ok();
            Some((
                name,
                number()?,
                [(number()?, number()?), (number()?, number()?)],
            ))
        })
        .collect();
    ensure!(!rows.is_empty(), "there is no table under `{HEADING}`");
    rows.sort_by(|a, b| b.2[0].0.total_cmp(&a.2[0].0));

    let (scale, height) = (WIDEST_BAR / rows[0].2[0].0, 50 + rows.len() * ROW_HEIGHT);
    let mut svg = format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 700 {height}" width="700" font-family="sans-serif" font-size="12" fill="#1f2328">
<title>Parsing speed of Treewright and Tree-sitter, by language</title>
<rect width="700" height="{height}" fill="#fff"/>
<text x="10" y="23" font-weight="bold">First parse, in MB/s</text>
<rect x="160" y="13" width="12" height="12" fill="#1f7a5c"/><text x="177" y="23">Treewright</text>
<rect x="270" y="13" width="12" height="12" fill="#7cc4a8"/><text x="287" y="23">Treewright, with the published parser</text>
<rect x="540" y="13" width="12" height="12" fill="#b4b9c0"/><text x="557" y="23">Tree-sitter</text>
"##
    );
    for (index, (name, stock, [own, published])) in rows.into_iter().enumerate() {
        let top = 40 + index * ROW_HEIGHT;
        write!(
            svg,
            r#"<text x="92" y="{}" text-anchor="end">{name}</text>"#,
            top + 16
        )?;
        let bars = [
            (own.0, "#1f7a5c"),
            (published.0, "#7cc4a8"),
            (stock, "#b4b9c0"),
        ];
        for ((speed, colour), y) in bars.into_iter().zip((top..).step_by(8)) {
            write!(
                svg,
                r#"<rect x="{LEFT}" y="{y}" width="{:.0}" height="8" fill="{colour}"/>"#,
                speed * scale
            )?;
        }
        let label = LEFT + own.0.max(published.0) * scale + 6.0;
        writeln!(
            svg,
            r#"<text x="{label:.0}" y="{}">{:.1}×, {:.1}×</text>"#,
            top + 12,
            own.1,
            published.1
        )?;
    }
    Ok(svg + "</svg>\n")
}
