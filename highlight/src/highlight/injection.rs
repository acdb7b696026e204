//! Which text of a layer is in which other language.

use treewright::{CaptureQuantifier, Node, Query, QueryCapture, Range};

use super::HighlightConfiguration;

/// What the `#set!` directives of an injection pattern say.
pub(super) struct InjectionRule {
    /// The first that has a name gives the language, if the match does not capture one.
    names: Vec<Name>,
    includes_children: bool,
    pub is_combined: bool,
    /// Whether it takes whole matches, which a stream of captures does not promise: it is combined,
    /// or captures its language.
    pub is_gathered: bool,
}

enum Name {
    Given(Box<str>),
    OwnLayer,
    Outermost,
}

/// Text that is to become a layer.
pub(super) struct Injection<'a> {
    pub config: &'a HighlightConfiguration,
    /// At least one. They are in order, and neither overlap nor are empty.
    pub ranges: Vec<Range>,
}

/// The nodes that the matches of one injection have captured.
#[derive(Clone, Default)]
pub(super) struct Parts<'tree> {
    pub language: Option<Node<'tree>>,
    pub contents: Vec<Node<'tree>>,
}

impl<'tree> Parts<'tree> {
    pub fn add_match(&mut self, config: &HighlightConfiguration, captures: &[QueryCapture<'tree>]) {
        let meaning = |capture: &QueryCapture| &config.captures[capture.index as usize];
        let language = captures
            .iter()
            .rfind(|it| meaning(it).is_injection_language);
        let content = captures.iter().rfind(|it| meaning(it).is_injection_content);
        self.language = language.map(|it| it.node).or(self.language);
        self.contents.extend(content.map(|it| it.node));
    }
}

impl InjectionRule {
    pub fn of(query: &Query, pattern: usize) -> Self {
        let mut rule = Self {
            names: Vec::new(),
            includes_children: false,
            is_combined: false,
            is_gathered: false,
        };
        for setting in query.property_settings(pattern) {
            match setting.key.strip_prefix("injection.") {
                Some("language") => rule.names.extend(setting.value.clone().map(Name::Given)),
                Some("self") => rule.names.push(Name::OwnLayer),
                Some("parent") => rule.names.push(Name::Outermost),
                Some("include-children") => rule.includes_children = true,
                Some("combined") => rule.is_combined = true,
                _ => {}
            }
        }
        let language = query.capture_index_for_name("injection.language");
        let quantifier = language.map(|index| query.capture_quantifiers(pattern)[index as usize]);
        rule.is_gathered =
            rule.is_combined || quantifier.is_some_and(|it| it != CaptureQuantifier::Zero);
        rule
    }

    pub fn language<'a>(&'a self, own: &'a str, outermost: Option<&'a str>) -> Option<&'a str> {
        self.names.iter().find_map(|name| match name {
            Name::Given(name) => Some(&**name),
            Name::OwnLayer => Some(own),
            Name::Outermost => outermost,
        })
    }

    /// The text of some content nodes, as far as it lies in their layer's ranges.
    pub fn ranges(&self, contents: &[Node], layer: &[Range]) -> Vec<Range> {
        let mut pieces = Vec::new();
        for node in contents {
            let mut rest = node.range();
            if !self.includes_children {
                for child in node.children(&mut node.walk()).map(|child| child.range()) {
                    pieces.push(Range {
                        end_byte: child.start_byte,
                        end_point: child.start_point,
                        ..rest
                    });
                    (rest.start_byte, rest.start_point) = (child.end_byte, child.end_point);
                }
            }
            pieces.push(rest);
        }
        // The nodes of a combined injection may be inside one another.
        pieces.sort_by_key(|piece| piece.start_byte);

        let mut ranges: Vec<Range> = Vec::new();
        for piece in pieces {
            let first = layer.partition_point(|range| range.end_byte <= piece.start_byte);
            for bounds in layer[first..]
                .iter()
                .take_while(|it| it.start_byte < piece.end_byte)
            {
                let mut range = overlap(piece, bounds);
                if let Some(last) = ranges.last().filter(|it| it.end_byte > range.start_byte) {
                    (range.start_byte, range.start_point) = (last.end_byte, last.end_point);
                }
                if range.start_byte < range.end_byte {
                    ranges.push(range);
                }
            }
        }
        ranges
    }
}

fn overlap(mut range: Range, bounds: &Range) -> Range {
    if range.start_byte < bounds.start_byte {
        (range.start_byte, range.start_point) = (bounds.start_byte, bounds.start_point);
    }
    if range.end_byte > bounds.end_byte {
        (range.end_byte, range.end_point) = (bounds.end_byte, bounds.end_point);
    }
    range
}
