//! Finds rules that are written twice in one object. JavaScript and JSON keep only the last, so
//! nothing but the text shows the others.

use std::path::Path;
use std::rc::Rc;

use super::script::Script;
use super::{Definition, Excerpts};
use crate::report::{Mark, Place};
use crate::support::{IndexMap, IndexSet};

impl Excerpts<'_> {
    /// For each rule or top-level key that is defined more than once, its name in each definition.
    pub fn duplicates(&mut self) -> Vec<Vec<Mark>> {
        let grammar = &self.model.grammar;
        let places = grammar.rules.keys();
        let places = places.filter_map(|&rule| self.place_of(&grammar.names[rule]));
        let own = self.source.map(|source| source.path().to_owned());
        let paths: IndexSet<_> = own.into_iter().chain(places.map(|it| it.path)).collect();
        let found = paths.iter().filter_map(|path| self.duplicates_in(path));
        found.flatten().collect()
    }

    fn duplicates_in(&mut self, path: &Path) -> Option<Vec<Vec<Mark>>> {
        let text = self.file(path)?;
        let mut found = Vec::new();
        for members in Script::read_file(&text)?.objects() {
            let mut by_name: IndexMap<&str, Vec<_>> = IndexMap::default();
            for member in &members {
                let name = text[member.key.clone()].trim_matches(['\'', '"']);
                by_name.entry(name).or_default().push(member);
            }
            // Other objects are the author's own data.
            let defines_grammar = by_name.len() < members.len()
                && by_name.iter().any(|(name, members)| {
                    let place = self.place_of(name).filter(|place| place.path == path);
                    let row = place.and_then(|place| place.position).map(|it| it.0);
                    members.iter().any(|member| {
                        let [first, last] =
                            [member.key.start, member.end].map(|it| text.line_at(it).0);
                        row.is_some_and(|row| (first..=last).contains(&row))
                    })
                });
            by_name.retain(|_, members| defines_grammar && members.len() > 1);
            for (name, members) in by_name {
                let place = Some(Place::whole(path));
                let mut definition = Definition::new(name, place, Rc::clone(&text), 0..0);
                definition.quoted = true;
                let marks = members
                    .iter()
                    .map(|it| definition.mark(&it.key, String::new()));
                found.push(marks.collect());
            }
        }
        Some(found)
    }
}
