//! Tables of costs on two sides, with their ratios and the geometric mean of those.

use super::host::Timing;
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

    /// Stock against each of some ways to use ours.
    pub fn of_each(ways: [&str; N], units: [Unit; N]) -> Self {
        Self::with_sides(ways.map(|way| ["Stock", way]), units)
    }

    /// Each ratio is the first side's cost over the second's.
    pub fn between(sides: [&str; 2], units: [Unit; N]) -> Self {
        Self::with_sides([sides; N], units)
    }

    fn with_sides(sides: [[&str; 2]; N], units: [Unit; N]) -> Self {
        let mut headings = vec![String::new()];
        for ([first, second], Unit { name, .. }) in sides.iter().zip(&units) {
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
                let mean = geometric_mean(self.ratios.iter().map(|ratios| ratios[i]));
                [String::new(), String::new(), rounded(mean)]
            });
            self.table.row("geometric mean", cells);
        }
        self.table
    }
}

/// Stock's time over ours, with a row for each thing that was done and a column for each text.
#[derive(Default)]
pub(super) struct Ratios {
    columns: Vec<(String, Vec<Timing>)>,
}

impl Ratios {
    pub fn column(&mut self, name: &str, timings: Vec<Timing>) {
        self.columns.push((name.to_owned(), timings));
    }

    pub fn finish(self) -> Table {
        let names = self.columns.iter().map(|(name, _)| name.as_str());
        let mut table = Table::new(&Vec::from_iter(
            ["", "Mean", "Lowest"].into_iter().chain(names),
        ));
        let Some((_, first)) = self.columns.first() else {
            return table;
        };
        let ratio = |timing: &Timing| timing.seconds[0] / timing.seconds[1];
        let summary = |ratios: &[f64]| {
            [
                geometric_mean(ratios.iter().copied()),
                ratios.iter().copied().fold(f64::INFINITY, f64::min),
            ]
        };
        for (row, Timing { name, .. }) in first.iter().enumerate() {
            let ratios = Vec::from_iter(self.columns.iter().map(|(_, it)| ratio(&it[row])));
            table.row(
                name,
                summary(&ratios).into_iter().chain(ratios).map(rounded),
            );
        }
        let all = Vec::from_iter(self.columns.iter().flat_map(|(_, it)| it).map(ratio));
        let means = self
            .columns
            .iter()
            .map(|(_, it)| geometric_mean(it.iter().map(ratio)));
        table.row("all", summary(&all).into_iter().chain(means).map(rounded));
        for (column, timings) in &self.columns {
            let differing = timings.iter().filter(|timing| !timing.is_same);
            table
                .notes
                .extend(differing.map(|it| format!("{column} differs in {}", it.name)));
        }
        table
    }
}

fn geometric_mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    (values.map(f64::ln).sum::<f64>() / count).exp()
}

/// Three significant digits or so.
fn rounded(value: f64) -> String {
    let decimals = [100.0, 10.0, 1.0]
        .iter()
        .filter(|&&step| value < step)
        .count();
    format!("{value:.decimals$}")
}
