//! A point where the parser would have to choose, and the grammar does not say how.

use std::fmt;

use crate::error::quoted;

/// An LR conflict that neither precedence nor `conflicts` settles.
///
/// Symbols are spelled for display: literals in quotes, everything else by name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Conflict {
    /// A shortest sequence of symbols that leads to it.
    pub path: Vec<String>,
    /// The token that comes next.
    pub lookahead: String,
    /// The competing readings, reductions first.
    pub items: Vec<ConflictItem>,
    /// The entry of `conflicts` that would leave the choice to the parser.
    pub declaration: Vec<String>,
}

/// One reading in a [`Conflict`]: a production, and how far it has got.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ConflictItem {
    /// The production's rule, which may be a repetition's helper.
    pub symbol: String,
    /// The rule of the user's in which it was written.
    pub rule: String,
    /// How many symbols at the end of [`Conflict::path`] it has taken.
    pub consumed: usize,
    /// The symbols that it still needs. With none, it is a reduction.
    pub remaining: Vec<String>,
    /// Its precedence here: a number, or a name in quotes.
    pub precedence: Option<String>,
    /// Its associativity here.
    pub associativity: Option<Associativity>,
}

/// Which way a rule groups when it meets one of equal precedence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Associativity {
    /// It ends as soon as it can.
    Left,
    /// It goes on for as long as it can.
    Right,
}

impl Conflict {
    /// The user's rules that take part, each once.
    pub fn rules(&self) -> Vec<&str> {
        let declared = self.declaration.iter().map(String::as_str);
        let written = self.items.iter().map(|item| item.rule.as_str());
        distinct(declared.chain(written))
    }

    fn rules_where(&self, reduces: bool) -> Vec<&str> {
        let items = self.items.iter();
        let items = items.filter(|item| item.remaining.is_empty() == reduces);
        distinct(items.map(|item| item.rule.as_str()))
    }

    /// The path with the item's node bracketed and a dot at the parser's position.
    fn reading(&self, item: &ConflictItem) -> String {
        let start = self.path.len().saturating_sub(item.consumed);
        let (before, taken) = self.path.split_at(start);
        let mut node = vec![item.symbol.as_str()];
        node.extend(taken.iter().map(String::as_str));
        let mut after = String::new();
        if item.remaining.is_empty() {
            after = format!(" • {} …", self.lookahead);
        } else {
            node.push("•");
            node.extend(item.remaining.iter().map(String::as_str));
        }
        let before: String = before.iter().flat_map(|symbol| [symbol, " "]).collect();
        format!("{before}({}){after}", node.join(" "))
    }

    fn remedies(&self) -> Vec<String> {
        let (ending, continuing) = (self.rules_where(true), self.rules_where(false));
        let mut remedies = Vec::new();
        if ending != continuing || ending.len() > 1 {
            if !continuing.is_empty() {
                let rules = quoted(&continuing);
                remedies.push(format!("to go on, give {rules} the higher precedence"));
            }
            let ends = |rule| format!("to end `{rule}` here, give it the higher precedence");
            remedies.extend(ending.iter().map(ends));
        }
        if !continuing.is_empty() {
            remedies.push(format!(
                "at equal precedence, use `prec.left` in {} to end here, or `prec.right` to go on",
                quoted(&ending)
            ));
        }
        let entry: Vec<String> = self.declaration.iter().map(|r| format!("$.{r}")).collect();
        remedies.push(format!(
            "to try each reading while parsing, add [{}] to `conflicts`",
            entry.join(", ")
        ));
        remedies
    }
}

impl fmt::Display for Conflict {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "unresolved conflict in {}\n", quoted(&self.rules()))?;
        writeln!(out, "  {} • {} …\n", self.path.join(" "), self.lookahead)?;
        writeln!(out, "can be read as:")?;
        for (number, item) in (1..).zip(&self.items) {
            write!(out, "  {number}. {}", self.reading(item))?;
            let precedence = item.precedence.as_ref().map(|p| format!("precedence {p}"));
            let associativity = item.associativity.map(|side| match side {
                Associativity::Left => "left associative".to_owned(),
                Associativity::Right => "right associative".to_owned(),
            });
            let notes: Vec<String> = precedence.into_iter().chain(associativity).collect();
            if !notes.is_empty() {
                write!(out, "   [{}]", notes.join(", "))?;
            }
            writeln!(out)?;
        }
        write!(out, "\nways to settle it:")?;
        let remedies = self.remedies();
        remedies.iter().try_for_each(|r| write!(out, "\n  - {r}"))
    }
}

fn distinct<'a>(names: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    names
        .collect::<indexmap::IndexSet<_>>()
        .into_iter()
        .collect()
}
