//! Finds the text of `grammar.js` that made each part of a rule.
//!
//! Running a grammar tells only where each rule's callback starts. So the callback's text is laid
//! over the rule's outline: a call of the DSL that has the shape of its node hands its arguments to
//! the node's children. Any other expression, such as a call of the author's own function, stands
//! for the whole of its node. Where there is no such text, the rule is written out from its outline
//! and that is used in the same way.

mod duplicates;
mod rewrite;
mod script;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use script::{Run, Script, Spread};
use treewright_system::files::read_text;

use crate::grammar::{Form, Name, NodeId, print};
use crate::model::Model;
use crate::report::{Line, Mark};
use crate::source::{GrammarSource, Place};
use crate::support::{HashMap, LinedText};

/// A rule on a longer line is minified or generated, and reads better written out.
const LONGEST_LINE: usize = 400;

pub(crate) struct Excerpts<'a> {
    model: &'a Model,
    source: Option<&'a GrammarSource>,
    files: HashMap<PathBuf, Option<Rc<LinedText>>>,
    /// By rule or top-level key.
    definitions: HashMap<String, Rc<Definition>>,
}

struct Definition {
    name: String,
    place: Option<Place>,
    quoted: bool,
    text: Rc<LinedText>,
    /// The name before the callback, or else the callback's first character.
    key: Range<usize>,
    /// The members that are written out at the end of the array that the callback returns.
    entries: Vec<Range<usize>>,
    /// Whether something comes before those, as in `[...previous, a]` or `previous.concat([a])`.
    extends: bool,
    spans: HashMap<NodeId, Span>,
}

struct Span {
    bytes: Range<usize>,
    /// If the text is the call of the DSL that the node stands for: its function and its arguments.
    call: Option<(Range<usize>, Vec<Range<usize>>)>,
    /// The arguments of that call that make several nodes.
    spread: Option<Spread>,
}

impl<'a> Excerpts<'a> {
    pub fn new(model: &'a Model, source: Option<&'a GrammarSource>) -> Self {
        Self {
            model,
            source,
            files: HashMap::default(),
            definitions: HashMap::default(),
        }
    }

    /// Whether the place is in a package that the grammar depends on.
    pub fn is_in_dependency(&self, place: &Place) -> bool {
        let depth = |path: &Path| {
            let path = std::path::absolute(path).unwrap_or_default();
            path.iter()
                .filter(|&folder| folder == "node_modules")
                .count()
        };
        self.source
            .is_some_and(|source| depth(&place.path) > depth(source.path()))
    }

    pub fn is_json(&self) -> bool {
        self.source.is_some_and(|source| !source.is_script())
    }

    /// Where a rule or top-level key is defined.
    pub fn place_of(&self, name: &str) -> Option<Place> {
        self.source?.place_of(name)
    }

    /// The node, or else the nearest around it, that has text of its own.
    pub fn written(&mut self, node: NodeId) -> Option<NodeId> {
        let definition = self.around(node);
        self.model
            .outline()
            .ancestry(node)
            .find(|node| definition.spans.contains_key(node))
    }

    /// Whether the node's text is a call of the DSL, whose function and value can be changed.
    pub fn is_call(&mut self, node: NodeId) -> bool {
        let definition = self.around(node);
        let call = definition
            .spans
            .get(&node)
            .and_then(|span| span.call.as_ref());
        call.is_some_and(|(_, arguments)| match &arguments[..] {
            [value, _] => !definition.text[value.clone()].contains('\n'),
            _ => true,
        })
    }

    pub fn mark(&mut self, node: NodeId, label: impl Into<String>) -> Mark {
        let definition = self.around(node);
        let bytes = self
            .written(node)
            .map_or(&definition.key, |node| &definition.spans[&node].bytes);
        definition.mark(bytes, label.into())
    }

    /// Marks the name of a rule or top-level key.
    pub fn mark_name(&mut self, name: &str, label: impl Into<String>) -> Mark {
        let definition = self.definition(name);
        definition.mark(&definition.key, label.into())
    }

    /// Marks one of the `count` entries of a top-level list, or else the list's key. Also says
    /// whether the entry is known to come from the grammar that this one extends.
    pub fn mark_entry(&mut self, key: &str, index: usize, count: usize) -> (Mark, bool) {
        let definition = self.definition(key);
        let (entries, extends) = (&definition.entries, definition.extends);
        let inherited = count
            .checked_sub(entries.len())
            .filter(|&more| extends || more == 0);
        let entry = inherited.and_then(|inherited| entries.get(index.checked_sub(inherited)?));
        let mark = definition.mark(entry.unwrap_or(&definition.key), String::new());
        (mark, extends && entry.is_none())
    }

    fn around(&mut self, node: NodeId) -> Rc<Definition> {
        self.definition(self.model.owner(node))
    }

    fn definition(&mut self, name: &str) -> Rc<Definition> {
        if !self.definitions.contains_key(name) {
            let definition = self.quote(name).unwrap_or_else(|| self.write_out(name));
            self.definitions
                .insert(name.to_owned(), Rc::new(definition));
        }
        Rc::clone(&self.definitions[name])
    }

    fn file(&mut self, path: &Path) -> Option<Rc<LinedText>> {
        let read = || read_text(path).ok().map(LinedText::new).map(Rc::new);
        let known = self.files.entry(path.to_owned());
        known.or_insert_with(read).clone()
    }

    fn quote(&mut self, name: &str) -> Option<Definition> {
        let place = self.source?.own_callback(name)?;
        let text = self.file(&place.path)?;
        let (row, column) = place.position?;
        let (line_start, line) = text
            .line(row)
            .filter(|(_, line)| line.len() <= LONGEST_LINE)?;
        // Engines disagree on what a column counts, which matters only beyond ASCII.
        let before = line
            .get(..column.checked_sub(1)?)
            .filter(|before| before.is_ascii())?;
        let start = line_start + before.len();
        let key = before.rfind(name).map_or(start..start, |at| {
            line_start + at..line_start + at + name.len()
        });

        let mut definition = Definition::new(name, Some(place.clone()), text, key);
        definition.quoted = true;
        definition.align(start, self.model)?;
        Some(definition)
    }

    fn write_out(&self, name: &str) -> Definition {
        let grammar = &self.model.grammar;
        let print = |&node: &NodeId| print::expression(grammar, node, 1);
        let result = match body_named(self.model, name) {
            Some(body) => print::expression(grammar, body, 0),
            None if name == "extras" => {
                let extras: Vec<String> = grammar.outline.extras.iter().map(print).collect();
                format!("[{}]", print::list(&extras, 0))
            }
            None if name == "conflicts" => {
                let entry = |rules: &Vec<Name>| {
                    print::entry(rules.iter().map(|&rule| &*grammar.names[rule]))
                };
                format!(
                    "[{}]",
                    print::list(&Vec::from_iter(grammar.conflicts.iter().map(entry)), 0)
                )
            }
            None => "[…]".to_owned(),
        };
        let text = Rc::new(LinedText::new(format!("{name}: $ => {result},")));
        let mut definition = Definition::new(name, self.place_of(name), text, 0..name.len());
        definition.align(name.len() + 1, self.model);
        definition
    }
}

fn body_named(model: &Model, name: &str) -> Option<NodeId> {
    let rule = model.syntax.names.find(name)?;
    model.outline().rules.get(&rule).copied()
}

impl Definition {
    fn new(name: &str, place: Option<Place>, text: Rc<LinedText>, key: Range<usize>) -> Self {
        let (name, entries, spans) = (name.to_owned(), Vec::new(), HashMap::default());
        Self {
            name,
            place,
            quoted: false,
            text,
            key,
            entries,
            extends: false,
            spans,
        }
    }

    /// Lays the callback that begins at `start` over the outline.
    fn align(&mut self, start: usize, model: &Model) -> Option<()> {
        let (text, outline) = (Rc::clone(&self.text), model.outline());
        let script = Script::read(&text, start)?;
        let result = script.result()?;
        let mut pending = match body_named(model, &self.name) {
            Some(body) => vec![(body, result)],
            None => {
                let call = script
                    .call(&result)
                    .filter(|call| text[call.callee.clone()].ends_with(".concat"));
                let array = call.as_ref().and_then(|call| call.arguments.last());
                let entries = script
                    .list("[", array.unwrap_or(&result))
                    .unwrap_or_default();
                let written = entries
                    .rsplit(|entry| script.is_spread(entry))
                    .next()
                    .unwrap_or_default();
                self.entries = written.iter().map(|entry| script.bytes(entry)).collect();
                self.extends = array.is_some() || written.len() < entries.len();
                let nodes: &[NodeId] = if self.name == "extras" {
                    &outline.extras
                } else {
                    &[]
                };
                pair_up(&script, nodes, &entries).unwrap_or_default()
            }
        };
        while let Some((node, run)) = pending.pop() {
            let (form, children) = (outline[node].form, outline.children(node));
            let mut spread = None;
            let call = script.call(&run).and_then(|call| {
                let (callee, arguments) = (&text[call.callee.clone()], &call.arguments[..]);
                let (children, rules) = match form {
                    Form::Choice if callee == "optional" => (children.get(..1)?, arguments),
                    _ if callee != print::callee(form) => return None,
                    Form::Seq | Form::Choice => (children, arguments),
                    Form::Alias(_) => (children, arguments.get(..1)?),
                    _ if arguments.iter().any(|argument| script.is_spread(argument)) => {
                        return None;
                    }
                    _ => (children, &arguments[arguments.len().saturating_sub(1)..]),
                };
                pending.extend(pair_up(&script, children, rules)?);
                spread = script.spread(rules);
                Some((
                    call.callee,
                    arguments.iter().map(|run| script.bytes(run)).collect(),
                ))
            });
            self.spans.insert(
                node,
                Span {
                    bytes: script.bytes(&run),
                    call,
                    spread,
                },
            );
        }
        Some(())
    }

    /// Marks as much of `bytes` as lies on its first line.
    fn mark(&self, bytes: &Range<usize>, label: String) -> Mark {
        let (number, line_start) = self.text.line_at(bytes.start);
        let (_, text) = self.text.line(number).unwrap_or_default();
        let mut place = self.place.clone();
        if let Some(place) = place.as_mut().filter(|_| self.quoted) {
            let column = self.text[line_start..bytes.start].chars().count() + 1;
            place.position = Some((number, column));
        }
        let [start, end] = [bytes.start, bytes.end].map(|at| (at - line_start).min(text.len()));
        let line = Line {
            rule: self.name.clone(),
            place,
            quoted: self.quoted,
            text: text.to_owned(),
        };
        Mark {
            line,
            bytes: start..end,
            label,
        }
    }
}

/// Gives nodes the arguments that made them. Those between two spreads stay without.
fn pair_up(script: &Script, nodes: &[NodeId], runs: &[Run]) -> Option<Vec<(NodeId, Run)>> {
    let plain = runs.iter().filter(|run| !script.is_spread(run)).count();
    if plain > nodes.len() || plain == runs.len() && plain != nodes.len() {
        return None;
    }
    let is_plain = |(_, run): &(NodeId, Run)| !script.is_spread(run);
    let (nodes, all) = (nodes.iter().copied(), runs.iter().cloned());
    let mut pairs: Vec<_> = nodes
        .clone()
        .zip(all.clone())
        .take_while(is_plain)
        .collect();
    if plain < runs.len() {
        pairs.extend(nodes.rev().zip(all.rev()).take_while(is_plain));
    }
    Some(pairs)
}
