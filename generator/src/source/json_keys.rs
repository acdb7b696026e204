//! Finding a rule's place in JSON.

use std::collections::HashMap;
use std::path::Path;

use serde_json::value::RawValue;

use crate::report::Place;

/// A line and a column, both from 1.
type Position = (usize, usize);

/// The rules and then the top-level keys of a `grammar.json`, each with the text of its value.
pub(super) struct JsonKeys<'a> {
    json: &'a str,
    members: Vec<(String, &'a str)>,
}

impl<'a> JsonKeys<'a> {
    /// Text that is not JSON has no keys.
    pub fn of(json: &'a str) -> Self {
        let members = |text: &'a str| {
            let object = serde_json::from_str::<HashMap<String, &RawValue>>(text);
            object
                .into_iter()
                .flatten()
                .map(|(key, value)| (key, value.get()))
        };
        let top: Vec<_> = members(json).collect();
        let rules = top
            .iter()
            .find(|(key, _)| key == "rules")
            .map_or("", |&(_, text)| text);
        Self {
            json,
            members: members(rules).chain(top).collect(),
        }
    }

    /// Where each value starts. A rule hides a top-level key of its name.
    pub fn places(&self, path: &Path) -> HashMap<String, Place> {
        let mut offsets = HashMap::new();
        for (key, value) in &self.members {
            offsets.entry(key).or_insert(self.offset_of(value));
        }
        let mut offsets = Vec::from_iter(offsets);
        offsets.sort_by_key(|&(_, offset)| offset);
        let (mut passed, mut position) = (0, (1, 1));
        let place = |(key, offset): (&String, usize)| {
            let between = self.json[std::mem::replace(&mut passed, offset)..offset].chars();
            position = between.fold(position, |(line, column), next| match next {
                '\n' => (line + 1, 1),
                _ => (line, column + 1),
            });
            (key.clone(), Place::at(path, position))
        };
        offsets.into_iter().map(place).collect()
    }

    /// The key whose value holds a position, the column of which counts bytes.
    pub fn name_at(&self, (line, column): Position) -> Option<&str> {
        let earlier_lines = self.json.split_inclusive('\n').take(line.saturating_sub(1));
        let offset = earlier_lines.map(str::len).sum::<usize>() + column;
        let holds = |value: &str| {
            offset
                .checked_sub(self.offset_of(value))
                .is_some_and(|into| into <= value.len())
        };
        self.members
            .iter()
            .find(|(_, value)| holds(value))
            .map(|(key, _)| key.as_str())
    }

    fn offset_of(&self, value: &str) -> usize {
        value.as_ptr().addr() - self.json.as_ptr().addr()
    }
}
