//! Seeded patterns, made from the nodes of a tree so that most of them match something.

use std::fmt;

use fastrand::Rng;
use tree_sitter_language::LanguageFn;
use treewright::{Node, Tree};

pub fn samples() -> [(LanguageFn, String); 4] {
    let json = r#"[1, 2, /*a*/ /*b*/ null, {"k": [true, 3], "l": {}}, "s", [[4], 5, 6], /*c*/ 7]"#;
    let python = "import a, b.c\n# one\n# two\ndef f(x, y=1, *z):\n    if x < y < 3:\n        \
                  return g(x, [y, 2], k=h(z))\n    else:\n        x.y.z = 'a' 'b'\n";
    let javascript = "// one\nclass A extends B { m(a, b = 2) { return a.b(c, d)(e); } /* two */ n() {} }\n\
                      let p = {q: 1, r: () => `s${t}`}, u = [v, , w]; if (p) f(); else { g(1, 2); }\n";
    let c = "/* one */ static const int *f(int a, char b[]) { for (;;) a += b[0] * g(a, 1, 2); return 0; }\n\
             struct s { int x, y; /* two */ enum { P, Q = 2 } z; };\n";
    // Repeated, so that lists of siblings cross blocks.
    [
        (tree_sitter_json::LANGUAGE, [json; 6].join("\n")),
        (tree_sitter_python::LANGUAGE, python.repeat(4)),
        (tree_sitter_javascript::LANGUAGE, javascript.repeat(3)),
        (tree_sitter_c::LANGUAGE, c.repeat(3)),
    ]
}

#[derive(Clone)]
pub enum Form {
    /// `None` is a wildcard.
    Node {
        kind: Option<String>,
        is_named: bool,
        children: Vec<Item>,
        ends_with_anchor: bool,
    },
    Group(Vec<Item>),
    Alternation(Vec<Item>),
}

#[derive(Clone)]
pub struct Item {
    pub form: Form,
    pub field: Option<String>,
    pub is_anchored: bool,
    /// One of `?`, `*` and `+`.
    pub quantifier: Option<char>,
    pub capture: Option<usize>,
}

impl Item {
    fn of(form: Form) -> Self {
        Self {
            form,
            field: None,
            is_anchored: false,
            quantifier: None,
            capture: None,
        }
    }

    pub fn is_optional(&self) -> bool {
        matches!(self.quantifier, Some('?' | '*'))
    }
}

impl fmt::Display for Item {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = |items: &[Item]| String::from_iter(items.iter().map(|item| format!(" {item}")));
        f.write_str(if self.is_anchored { ". " } else { "" })?;
        self.field
            .iter()
            .try_for_each(|field| write!(f, "{field}: "))?;
        match &self.form {
            Form::Node {
                kind: Some(text),
                is_named: false,
                ..
            } => write!(f, "{text:?}")?,
            Form::Node {
                kind,
                children,
                ends_with_anchor,
                ..
            } => {
                let anchor = if *ends_with_anchor { " ." } else { "" };
                write!(
                    f,
                    "({}{}{anchor})",
                    kind.as_deref().unwrap_or("_"),
                    list(children)
                )?;
            }
            Form::Group(items) => write!(f, "({})", list(items))?,
            Form::Alternation(items) => write!(f, "[{}]", list(items))?,
        }
        self.quantifier
            .iter()
            .try_for_each(|sign| write!(f, "{sign}"))?;
        self.capture
            .iter()
            .try_for_each(|number| write!(f, " @c{number}"))
    }
}

pub struct Maker {
    pub rng: Rng,
    pub uses_quantifiers: bool,
    /// Whether a pattern may have wildcards with children, and anchors beside nodes that capture
    /// nothing or repeat. Stock misses some matches of those.
    pub is_unrestrained: bool,
    /// Each capture is numbered as the query will number it.
    pub captures: usize,
}

impl Maker {
    pub fn pattern(&mut self, tree: &Tree) -> Item {
        self.captures = 0;
        let mut cursor = tree.walk();
        loop {
            cursor.goto_descendant(self.rng.usize(..tree.root_node().descendant_count()));
            if cursor.node().child_count() == 0 {
                continue;
            }
            if !self.chance(5) {
                return self.node(cursor.node(), 2);
            }
            let mut siblings = self.children(cursor.node(), 1);
            if let Some(first) = siblings.first_mut() {
                (first.field, first.is_anchored) = (None, false);
                return Item::of(Form::Group(siblings));
            }
        }
    }

    fn new_capture(&mut self) -> usize {
        self.captures += 1;
        self.captures - 1
    }

    fn chance(&mut self, one_in: usize) -> bool {
        self.rng.usize(..one_in) == 0
    }

    fn node(&mut self, node: Node<'_>, depth: usize) -> Item {
        let is_named = node.is_named();
        let mut children = if depth > 0 && is_named {
            self.children(node, depth - 1)
        } else {
            Vec::new()
        };
        let is_wildcard =
            is_named && (children.is_empty() || self.is_unrestrained) && self.chance(7);
        if let Some(first) = children.first_mut() {
            first.is_anchored = !first.is_optional() && self.chance(7);
        }
        let ends_with_anchor = children.last().is_some_and(|last| {
            let may_repeat = self.is_unrestrained && !last.is_optional();
            matches!(last.form, Form::Node { .. }) && (last.quantifier.is_none() || may_repeat)
        }) && self.chance(7);
        let kind = (!is_wildcard).then(|| node.kind().to_owned());
        let mut item = Item::of(Form::Node {
            kind,
            is_named,
            children,
            ends_with_anchor,
        });
        item.capture = self.chance(2).then(|| self.new_capture());
        item
    }

    fn children(&mut self, parent: Node<'_>, depth: usize) -> Vec<Item> {
        let mut items: Vec<Item> = Vec::new();
        let mut index = self.rng.u32(..3);
        for _ in 0..self.rng.usize(..4) {
            let Some(child) = parent.child(index) else {
                break;
            };
            let mut item = self.node(child, depth);
            match child.next_sibling() {
                Some(next) if next.kind() != child.kind() && self.chance(6) => {
                    item = Item::of(Form::Alternation(vec![item, self.node(next, 0)]));
                }
                Some(next) if self.uses_quantifiers && self.chance(6) => {
                    // A repeated group takes only the first fit for a last node that captures nothing.
                    let mut last = self.node(next, 0);
                    last.capture = last.capture.or_else(|| Some(self.new_capture()));
                    item = Item::of(Form::Group(vec![item, last]));
                    index += 1;
                }
                _ if self.chance(2) => {
                    item.field = parent.field_name_for_child(index).map(String::from)
                }
                _ => {}
            }
            if self.uses_quantifiers && self.chance(4) {
                item.quantifier = self.rng.choice(['?', '*', '+']);
            }
            item.is_anchored = !item.is_optional()
                && items.last().is_some_and(|last| {
                    !last.is_optional() && (self.is_unrestrained || last.capture.is_some())
                })
                && self.chance(4);
            items.push(item);
            index += self.rng.u32(1..3);
        }
        items
    }
}
