//! Reads a query by recursive descent.

use super::reader::Reader;
use super::{
    Captures, Element, ElementId, Item, KindIndex, Kinds, MAX_CAPTURES, MAX_NESTING, Pattern,
    Shape, Syntax, Test,
};
use crate::ids::{FieldId, SymbolId};
use crate::language::Grammar;
use crate::query::{QueryError, QueryErrorKind, QueryPredicateStep};

type Parsed<T> = Result<T, QueryError>;

pub(in crate::query) fn parse(
    grammar: &Grammar,
    source: &str,
    reads_predicates: bool,
    lacks: Option<&mut Vec<QueryError>>,
) -> Parsed<Syntax> {
    let mut parser = Parser {
        grammar,
        kinds: KindIndex::new(&grammar.vocabulary.symbols),
        reader: Reader::new(source),
        syntax: Syntax::with_room_for(source),
        steps: Vec::new(),
        parent: None,
        nesting: 0,
        captures_placed: 0,
        reads_predicates,
        lacks,
    };
    while parser.reader.peek().is_some() {
        let (start, first) = (parser.reader.offset, parser.next_element());
        let root = parser.item()?;
        parser.syntax.roots.push(root);
        parser.syntax.patterns.push(Pattern {
            bytes: start..parser.reader.offset,
            elements: first..parser.next_element(),
            steps: std::mem::take(&mut parser.steps),
        });
    }
    Ok(parser.syntax)
}

struct Parser<'a> {
    grammar: &'a Grammar,
    kinds: KindIndex<'a>,
    reader: Reader<'a>,
    syntax: Syntax,
    /// The predicates of the current pattern.
    steps: Vec<QueryPredicateStep>,
    parent: Option<ElementId>,
    nesting: usize,
    captures_placed: usize,
    /// If not, a predicate's name needs no `?` or `!`. Emacs 30 writes `#match` and `#equal`.
    reads_predicates: bool,
    /// If present, it takes the errors that only say what this language lacks.
    lacks: Option<&'a mut Vec<QueryError>>,
}

impl Parser<'_> {
    fn next_element(&self) -> ElementId {
        self.syntax.elements.len() as ElementId
    }

    fn element(&mut self, id: ElementId) -> &mut Element {
        &mut self.syntax.elements[id as usize]
    }

    fn tolerate<T>(&mut self, result: Parsed<T>) -> Parsed<Option<T>> {
        match (result, &mut self.lacks) {
            (Err(error), Some(lacks)) if error.kind != QueryErrorKind::Syntax => {
                lacks.push(error);
                Ok(None)
            }
            (result, _) => result.map(Some),
        }
    }

    fn item(&mut self) -> Parsed<Item> {
        let start = self.reader.offset;
        if self.nesting == MAX_NESTING {
            let message = format!("patterns may nest at most {MAX_NESTING} deep; flatten this one");
            return Err(self.reader.refusal(message));
        }
        self.nesting += 1;
        let first = self.next_element();
        let mut item = if self.reader.take(b'[') {
            self.alternation()?
        } else if self.reader.take(b'(') {
            match self.reader.peek() {
                Some(b'(' | b'[' | b'"') => self.group()?,
                Some(b'#' | b'.') => self.predicate()?,
                _ => self.node(start)?,
            }
        } else if self.reader.take(b'_') {
            self.leaf(Test::of(Kinds::Any), start)
        } else if self.reader.peek() == Some(b'"') {
            let test = self.anonymous_kind().map(|kind| Test::of(Kinds::One(kind)));
            let test = self.tolerate(test)?.unwrap_or_else(Test::never);
            self.leaf(test, start)
        } else {
            self.field()?
        };
        self.nesting -= 1;
        // An element starts with the field, group or alternation that it is first in.
        if let Some(element) = self.syntax.elements.get_mut(first as usize) {
            element.offset = start;
        }
        self.suffixes(&mut item)?;
        Ok(item)
    }

    fn suffixes(&mut self, item: &mut Item) -> Parsed<()> {
        loop {
            if self.reader.take_bare(b'@') {
                let capture = self.syntax.captures.add(self.reader.name()?);
                item.captures.push(capture);
                item.each_first(&mut |id| {
                    self.element(id).captures.push(capture);
                    self.captures_placed += 1;
                });
                if self.captures_placed > MAX_CAPTURES {
                    return Err(self.reader.refusal(format!(
                        "a query may have at most {MAX_CAPTURES} captures, counting each branch of an \
                         alternation; split this one"
                    )));
                }
            } else if let Some(quantifier @ (b'?' | b'*' | b'+')) = self.reader.peek() {
                self.reader.take(quantifier);
                item.repeats |= quantifier != b'?';
                item.is_optional |= quantifier != b'+';
                item.can_be_empty |= item.is_optional;
            } else {
                return Ok(());
            }
        }
    }

    fn alternation(&mut self) -> Parsed<Item> {
        let mut branches = vec![self.item()?];
        while !self.reader.take(b']') {
            branches.push(self.item()?);
        }
        branches.retain(|branch| !branch.is_blank());
        let shape = if branches.is_empty() {
            Shape::Group
        } else {
            Shape::Alternation
        };
        Ok(Item::new(shape, branches))
    }

    fn group(&mut self) -> Parsed<Item> {
        let mut members = Vec::new();
        while !self.reader.take(b')') {
            let (offset, is_anchored) = (self.reader.offset, self.reader.take(b'.'));
            if is_anchored && self.reader.peek() == Some(b')') {
                return Err(self.reader.error_at(QueryErrorKind::Syntax, offset));
            }
            self.member(is_anchored, &mut members)?;
        }
        Ok(Item::new(Shape::Group, members))
    }

    fn member(&mut self, is_anchored: bool, members: &mut Vec<Item>) -> Parsed<()> {
        let item = self.item()?;
        if !item.is_blank() {
            members.push(Item {
                is_anchored,
                ..item
            });
        }
        Ok(())
    }

    fn field(&mut self) -> Parsed<Item> {
        let start = self.reader.offset;
        let name = self.reader.name()?;
        if !self.reader.take(b':') {
            return Err(self.reader.error_at(QueryErrorKind::Syntax, start));
        }
        let item = self.item()?;
        let field = self.tolerate(self.field_id(name, start))?;
        item.each_first(&mut |id| match (&mut self.element(id).test, field) {
            (test, Some(field)) if !test.is_never() => test.field = field,
            (test, _) => *test = Test::never(),
        });
        Ok(item)
    }

    fn field_id(&self, name: &str, offset: usize) -> Parsed<FieldId> {
        let id = self.grammar.field_for_name(name.as_bytes());
        id.map(|id| FieldId(id.get()))
            .ok_or_else(|| self.reader.unknown(QueryErrorKind::Field, offset, name))
    }

    fn add_element(&mut self, test: Test, offset: usize) -> ElementId {
        let id = self.next_element();
        let depth = self
            .parent
            .map_or(0, |parent| self.element(parent).depth + 1);
        self.syntax.elements.push(Element {
            test,
            captures: Captures::new(),
            parent: self.parent,
            depth,
            end: id + 1,
            offset,
        });
        id
    }

    fn leaf(&mut self, test: Test, offset: usize) -> Item {
        let shape = Shape::Node {
            element: self.add_element(test, offset),
            ends_with_anchor: false,
        };
        Item::new(shape, Vec::new())
    }

    /// A node with its children, after the parenthesis at `start`.
    fn node(&mut self, start: usize) -> Parsed<Item> {
        let test = self.node_test(start);
        let test = self.tolerate(test)?.unwrap_or_else(Test::never);
        self.reader.skip_space();
        let element = self.add_element(test, start);
        let outer = self.parent.replace(element);
        let (mut children, mut is_anchored) = (Vec::new(), false);
        loop {
            if self.reader.take(b'!') {
                let (offset, name) = (self.reader.offset, self.reader.name()?);
                let field = self.tolerate(self.field_id(name, offset))?;
                let absent = &mut self.element(element).test.absent_fields;
                absent.extend(field.filter(|field| !absent.contains(field)));
                continue;
            }
            is_anchored |= self.reader.take(b'.');
            if !(is_anchored && children.is_empty()) && self.reader.take(b')') {
                break;
            }
            self.member(std::mem::take(&mut is_anchored), &mut children)?;
        }
        self.parent = outer;
        self.element(element).end = self.next_element();
        let shape = Shape::Node {
            element,
            ends_with_anchor: is_anchored,
        };
        Ok(Item::new(shape, children))
    }

    /// It reads the whole test even if a name in it is unknown, so that the caller can go on.
    fn node_test(&mut self, start: usize) -> Parsed<Test> {
        let (offset, name) = (self.reader.offset, self.reader.bare_name()?);
        let test = self.plain_test(name, offset);
        if !self.reader.take_bare(b'/') {
            return test;
        }
        let (kind, mut test) = (self.any_kind(), test?);
        let impossible = || self.reader.error_at(QueryErrorKind::Structure, start);
        if test.supertype == SymbolId::NONE {
            return Err(impossible());
        }
        let kind = kind?;
        if !crate::query::analysis::may_be_subtype(self.grammar, test.supertype, kind) {
            return Err(impossible());
        }
        test.kinds = Kinds::One(kind);
        Ok(test)
    }

    fn plain_test(&mut self, name: &str, offset: usize) -> Parsed<Test> {
        let mut test = Test::of(Kinds::Named);
        if name == "MISSING" {
            self.reader.skip_space();
            test.is_missing = true;
            test.kinds = match self.reader.peek() {
                Some(b')') => Kinds::Any,
                _ => Kinds::One(self.any_kind()?),
            };
        } else if name != "_" {
            match self.named_kind(name, offset)? {
                kind if !self.grammar.kind(kind).visible => {
                    (test.kinds, test.supertype) = (Kinds::Any, kind);
                }
                kind => test.kinds = Kinds::One(kind),
            }
        }
        Ok(test)
    }

    fn named_kind(&self, name: &str, offset: usize) -> Parsed<SymbolId> {
        (self.kinds.find(name, true))
            .ok_or_else(|| self.reader.unknown(QueryErrorKind::NodeType, offset, name))
    }

    fn anonymous_kind(&mut self) -> Parsed<SymbolId> {
        let offset = self.reader.offset + 1;
        let (written, text) = self.reader.string()?;
        (self.kinds.find(&text, false)).ok_or_else(|| {
            self.reader
                .unknown(QueryErrorKind::NodeType, offset, written)
        })
    }

    fn any_kind(&mut self) -> Parsed<SymbolId> {
        if self.reader.peek() == Some(b'"') {
            return self.anonymous_kind();
        }
        let (offset, name) = (self.reader.offset, self.reader.name()?);
        self.named_kind(name, offset)
    }

    /// A predicate, from its `#`. It goes to the pattern, and leaves a blank item.
    fn predicate(&mut self) -> Parsed<Item> {
        self.reader.offset += 1;
        let start = self.reader.offset;
        self.reader.bare_name()?;
        if !(self.reader.take_bare(b'?') || self.reader.take_bare(b'!')) && self.reads_predicates {
            return Err(self.reader.unexpected());
        }
        let name = self
            .syntax
            .strings
            .add(&self.reader.source[start..self.reader.offset]);
        self.steps.push(QueryPredicateStep::String(name));
        self.reader.skip_space();
        while !self.reader.take(b')') {
            let argument = self.argument()?;
            self.steps.push(argument);
        }
        self.steps.push(QueryPredicateStep::Done);
        Ok(Item::new(Shape::Group, Vec::new()))
    }

    fn argument(&mut self) -> Parsed<QueryPredicateStep> {
        if self.reader.take_bare(b'@') {
            let (offset, name) = (self.reader.offset, self.reader.name()?);
            return (self.syntax.captures.find(name))
                .map(QueryPredicateStep::Capture)
                .ok_or_else(|| self.reader.unknown(QueryErrorKind::Capture, offset, name));
        }
        let text = match self.reader.peek() {
            Some(b'"') => self.reader.string()?.1,
            _ => self.reader.name()?.into(),
        };
        Ok(QueryPredicateStep::String(self.syntax.strings.add(&text)))
    }
}
