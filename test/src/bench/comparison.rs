//! A table of costs on two sides, with their ratios and the geometric mean of those.

use crate::table::Table;

/// How a cost, such as seconds or bytes, is shown.
pub(super) struct Unit {
    name: &'static str,
    show: fn(f64) -> f64,
}

impl Unit {
    pub const fn new(name: &'static str, show: fn(f64) -> f64) -> Self {
        Self { name, show }
    }
}

pub(super) const SECONDS: Unit = Unit::new("s", |seconds| seconds);
pub(super) const MILLISECONDS: Unit = Unit::new("ms", |seconds| seconds * 1e3);
pub(super) const MICROSECONDS: Unit = Unit::new("µs", |seconds| seconds * 1e6);
/// For a cost in seconds per byte.
pub(super) const SPEED: Unit = Unit::new("MB/s", |seconds| 1e-6 / seconds);

pub(super) struct Comparison<const N: usize> {
    table: Table,
    units: [Unit; N],
    ratios: Vec<[f64; N]>,
}

impl<const N: usize> Comparison<N> {
    /// Stock against us, in each of some units.
    pub fn new(units: [Unit; N]) -> Self {
        Self::between(["Stock", "Ours"], units)
    }

    /// Each ratio is the first side's cost over the second's.
    pub fn between([first, second]: [&str; 2], units: [Unit; N]) -> Self {
        let mut headings = vec![String::new()];
        for Unit { name, .. } in &units {
            headings.extend([
                format!("{first}, {name}"),
                format!("{second}, {name}"),
                "Ratio".into(),
            ]);
        }
        Self {
            table: Table::new(&Vec::from_iter(headings.iter().map(String::as_str))),
            units,
            ratios: Vec::new(),
        }
    }

    pub fn row(&mut self, name: &str, costs: [[f64; 2]; N]) {
        let ratios = costs.map(|[first, second]| first / second);
        let cells = (0..N).flat_map(|i| {
            let [first, second] = costs[i].map(self.units[i].show);
            [first, second, ratios[i]].map(rounded)
        });
        self.table.row(name, cells);
        self.ratios.push(ratios);
    }

    pub fn note(&mut self, note: String) {
        self.table.notes.push(note);
    }

    pub fn finish(mut self) -> Table {
        if self.ratios.len() > 1 {
            let cells = (0..N).flat_map(|i| {
                let sum: f64 = self.ratios.iter().map(|ratios| ratios[i].ln()).sum();
                let mean = (sum / self.ratios.len() as f64).exp();
                [String::new(), String::new(), rounded(mean)]
            });
            self.table.row("geometric mean", cells);
        }
        self.table
    }
}

/// Three significant digits or so.
fn rounded(value: f64) -> String {
    let decimals = [100.0, 10.0, 1.0]
        .iter()
        .filter(|&&step| value < step)
        .count();
    format!("{value:.decimals$}")
}
