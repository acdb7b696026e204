//! The local variables that are in scope during one pass through a layer.
//!
//! A definition always joins the innermost scope, so the definitions form a stack just as the scopes
//! do. Each links to the one that it hides, and a map gives the latest for each name. A lookup
//! therefore costs the same however many variables there are.

use std::collections::HashMap;

use super::Highlight;

#[derive(Default)]
pub(super) struct Locals<'a> {
    scopes: Vec<Scope>,
    definitions: Vec<Definition<'a>>,
    latest: HashMap<&'a [u8], usize>,
}

struct Scope {
    end: usize,
    first_own: usize,
    /// The first definition that can be seen from inside.
    first_visible: usize,
}

struct Definition<'a> {
    name: &'a [u8],
    hidden: Option<usize>,
    /// References before this offset, as in `x = x + 1`, mean an earlier definition.
    visible_from: usize,
    highlight: Option<Highlight>,
}

impl<'a> Locals<'a> {
    pub fn open_scope(&mut self, end: usize, inherits: bool) {
        let first_own = self.definitions.len();
        let first_visible = if inherits {
            self.first_visible()
        } else {
            first_own
        };
        self.scopes.push(Scope {
            end,
            first_own,
            first_visible,
        });
    }

    /// Closes the scopes that end before `offset`.
    pub fn advance_to(&mut self, offset: usize) {
        while let Some(scope) = self.scopes.pop_if(|scope| scope.end < offset) {
            for definition in self.definitions.drain(scope.first_own..).rev() {
                match definition.hidden {
                    Some(hidden) => self.latest.insert(definition.name, hidden),
                    None => self.latest.remove(definition.name),
                };
            }
        }
    }

    pub fn define(&mut self, name: &'a [u8], visible_from: usize) {
        let hidden = self.latest.insert(name, self.definitions.len());
        self.definitions.push(Definition {
            name,
            hidden,
            visible_from,
            highlight: None,
        });
    }

    /// Gives the last definition the highlight that its references will take.
    pub fn highlight_last(&mut self, highlight: Option<Highlight>) {
        if let Some(definition) = self.definitions.last_mut() {
            definition.highlight = highlight;
        }
    }

    /// The highlight of the definition that a reference at `offset` means.
    pub fn resolve(&self, name: &[u8], offset: usize) -> Option<Highlight> {
        let latest = self.latest.get(name).copied();
        std::iter::successors(latest, |&index| self.definitions[index].hidden)
            .take_while(|&index| index >= self.first_visible())
            .map(|index| &self.definitions[index])
            .find(|definition| definition.visible_from <= offset)?
            .highlight
    }

    fn first_visible(&self) -> usize {
        self.scopes.last().map_or(0, |scope| scope.first_visible)
    }
}
