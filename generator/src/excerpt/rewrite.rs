//! Writes changes of precedence into the text of a grammar. Each line stays one line.

use std::ops::Range;

use super::script::Spread;
use super::{Definition, Excerpts, Span};
use crate::grammar::{Associativity, NodeId, Reranking, Split, print};
use crate::report::Line;
use crate::support::IndexMap;

/// Bytes, and what takes their place.
type Replacement = (Range<usize>, String);

/// A number, and which of the `prec` functions gives it.
type Rank = (i32, Option<Associativity>);

impl Excerpts<'_> {
    /// The members of a choice that have no text of their own, as those that `.map` makes.
    pub fn unwritten_members(&mut self, choice: NodeId) -> Vec<NodeId> {
        let definition = self.around(choice);
        let members = self.model.outline().children(choice).iter().copied();
        members
            .filter(|member| !definition.spans.contains_key(member))
            .collect()
    }

    /// The lines that the changes touch, each with what it becomes. Each node must be
    /// [written](Self::written), and one that is replaced must be [a call](Self::is_call). Or else
    /// it is one of the [unwritten members](Self::unwritten_members) of a choice, all of which get
    /// a number.
    pub fn rewrite(&mut self, changes: &[Reranking], splits: &[Split]) -> Vec<(Line, String)> {
        let mut by_node: IndexMap<NodeId, Vec<&Reranking>> = IndexMap::default();
        for change in changes {
            let written = self.written(change.node).unwrap_or(change.node);
            by_node.entry(written).or_default().push(change);
        }
        let mut all: Vec<(NodeId, Vec<Replacement>)> = Vec::new();
        for (node, mut changes) in by_node {
            let definition = self.around(node);
            let span = &definition.spans[&node];
            changes.sort_by_key(|change| change.node);
            let rank = |it: &&Reranking| (it.precedence.unwrap_or(0), it.associativity);
            let replacements = match changes[0] {
                change if change.node == node => span.rerank(change),
                _ => definition.rank_members(span, &Vec::from_iter(changes.iter().map(rank))),
            };
            all.push((node, replacements));
        }
        all.extend(splits.iter().map(|split| (split.node, self.split(split))));

        // By file or written-out rule, and by the line's offset in it.
        let mut lines: IndexMap<(*const u8, usize), (Line, Vec<Replacement>)> = IndexMap::default();
        for (node, replacements) in all {
            let definition = self.around(node);
            for (bytes, text) in replacements
                .into_iter()
                .flat_map(|it| definition.by_line(it))
            {
                let mark = definition.mark(&bytes, String::new());
                let key = (definition.text.as_ptr(), bytes.start - mark.bytes.start);
                let entry = lines.entry(key).or_insert((mark.line, Vec::new()));
                entry.1.push((mark.bytes, text));
            }
        }
        let rewrite = |(line, mut replacements): (Line, Vec<Replacement>)| {
            replacements.sort_by_key(|(bytes, _)| (bytes.start, bytes.end));
            let mut new = line.text.clone();
            for (bytes, text) in replacements.into_iter().rev() {
                new.replace_range(bytes, &text);
            }
            if new.trim().is_empty() {
                new.clear();
            }
            (line, new)
        };
        let mut rewritten: Vec<(Line, String)> = lines.into_values().map(rewrite).collect();
        rewritten
            .sort_by_key(|(line, _)| line.place.clone().map(|place| (place.path, place.position)));
        rewritten
    }

    /// Makes a sequence the body of a `.map` over a table of its signs.
    fn split(&mut self, split: &Split) -> Vec<Replacement> {
        let definition = self.around(split.node);
        let [whole, sign] = [split.node, split.sign].map(|node| &definition.spans[&node].bytes);
        let ranks = split.parts.iter();
        let ranks = Vec::from_iter(ranks.map(|part| (part.precedence, part.associativity)));
        let columns = Columns::new(&ranks, &definition.text[whole.clone()]);
        let name = unused_name("operator", &definition.text[whole.clone()]);
        let one_line = |&member: &NodeId| {
            let text = print::expression(&self.model.grammar, member, 0);
            String::from_iter(text.lines().map(str::trim_start))
        };
        let rows = split.parts.iter().zip(&columns.rows).map(|(part, row)| {
            match &Vec::from_iter(part.members.iter().map(one_line))[..] {
                [only] => format!("[{row}, {only}]"),
                members => format!("[{row}, choice({})]", members.join(", ")),
            }
        });
        let (table, Columns { names, call, .. }) = (Vec::from_iter(rows).join(", "), &columns);
        let head = format!("choice(...[{table}].map(([{names}, {name}]) => {call}");
        let new_sign = match split.alias {
            Some(_) => format!("alias({name}, {})", &definition.text[sign.clone()]),
            None => name,
        };
        vec![
            (at(whole.start), head),
            (sign.clone(), new_sign),
            (at(whole.end), ")))".to_owned()),
        ]
    }
}

impl Span {
    fn rerank(&self, change: &Reranking) -> Vec<Replacement> {
        let callee = print::prec_callee(change.associativity);
        let value = change
            .precedence
            .map(|number| format!("{number}, "))
            .unwrap_or_default();
        let Some((old_callee, arguments)) = self.call.as_ref().filter(|_| change.replaces) else {
            return around(&self.bytes, format!("{callee}({value}"), ")").into();
        };
        let callee = change
            .associativity
            .map(|_| (old_callee.clone(), callee.to_owned()));
        let value = change.precedence.map(|number| match &arguments[..] {
            [old, _] => (old.clone(), number.to_string()),
            _ => (at(arguments[0].start), value),
        });
        callee.into_iter().chain(value).collect()
    }
}

impl Definition {
    /// An array that is written out becomes a table. Any other members are ranked by position.
    fn rank_members(&self, choice: &Span, ranks: &[Rank]) -> Vec<Replacement> {
        let columns = Columns::new(ranks, &self.text[choice.bytes.clone()]);
        let Columns { rows, names, call } = &columns;
        let by_position = || {
            let numbers = Vec::from_iter(ranks.iter().map(|rank| rank.0.to_string())).join(", ");
            let callees = Vec::from_iter(ranks.iter().map(|rank| print::prec_callee(rank.1)));
            let callee = match callees.iter().all(|&callee| callee == callees[0]) {
                true => callees[0].to_owned(),
                false => format!("[{}][i]", callees.join(", ")),
            };
            format!(".map((rule, i) => {callee}([{numbers}][i], rule))")
        };
        match &choice.spread {
            Some(Spread {
                table: Some(table), ..
            }) if table.elements.len() == ranks.len() => {
                let elements = table.elements.iter().zip(rows);
                let elements = elements.flat_map(|(it, row)| around(it, format!("[{row}, "), "]"));
                let (open, close) = if table.has_brackets {
                    ("", "")
                } else {
                    ("(", ")")
                };
                let parameter = format!("{open}[{names}, ");
                elements
                    .chain(around(&table.parameter, parameter, &format!("]{close}")))
                    .chain(around(&table.body, call.clone(), ")"))
                    .collect()
            }
            Some(spread) if spread.is_mapped => vec![(at(spread.bytes.end), by_position())],
            Some(spread) => {
                let tail = format!("]{}", by_position());
                around(&spread.bytes, "...[".to_owned(), &tail).into()
            }
            None => {
                let tail = format!(").members{})", by_position());
                around(&choice.bytes, "choice(...(".to_owned(), &tail).into()
            }
        }
    }

    /// The first line gets the new text, and the others lose their part of the old.
    fn by_line(&self, (bytes, text): Replacement) -> Vec<Replacement> {
        let (mut start, mut text) = (bytes.start, text);
        let part = |line: &str| {
            let indent = line.len() - line.trim_start_matches([' ', '\t']).len();
            let part = start + indent..start + line.len();
            start = part.end + 1;
            (part, std::mem::take(&mut text))
        };
        self.text[bytes].split('\n').map(part).collect()
    }
}

/// What a table of operators has before each sign: the function, unless all have one, and the number.
struct Columns {
    rows: Vec<String>,
    names: String,
    /// The start of the call that applies them.
    call: String,
}

impl Columns {
    /// The names hide none that `code` uses.
    fn new(ranks: &[Rank], code: &str) -> Self {
        let [rank, level] = ["rank", "level"].map(|name| unused_name(name, code));
        if ranks.iter().all(|it| it.1 == ranks[0].1) {
            return Self {
                rows: ranks.iter().map(|it| it.0.to_string()).collect(),
                call: format!("{}({level}, ", print::prec_callee(ranks[0].1)),
                names: level,
            };
        }
        let row = |&(number, side): &Rank| format!("{}, {number}", print::prec_callee(side));
        Self {
            rows: ranks.iter().map(row).collect(),
            names: format!("{rank}, {level}"),
            call: format!("{rank}({level}, "),
        }
    }
}

fn unused_name(wanted: &str, code: &str) -> String {
    // A quoted word, such as the name of a field, is no variable.
    let words = code.split(|c: char| !c.is_alphanumeric() && !"_'\"".contains(c));
    let mut name = wanted.to_owned();
    while words.clone().any(|word| word == name) {
        name.push('_');
    }
    name
}

fn at(offset: usize) -> Range<usize> {
    offset..offset
}

fn around(bytes: &Range<usize>, head: String, tail: &str) -> [Replacement; 2] {
    [(at(bytes.start), head), (at(bytes.end), tail.to_owned())]
}
