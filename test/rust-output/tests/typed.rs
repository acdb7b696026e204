//! Typed trees and semantic actions, on the grammars `shapes` and `names`.

use treewright::typed::{Failure, Fault, Site, SyntaxError, TypedNode};
use treewright::{Node, Parser, Tree};
use treewright_test_rust_output::shapes::actions::{self, Actions};
use treewright_test_rust_output::shapes::nodes::{self, AnyNode, Item};
use treewright_test_rust_output::{names, shapes};

fn parse(text: &str) -> Tree {
    let mut parser = Parser::new();
    parser.set_language(&shapes::LANGUAGE.into()).unwrap();
    parser.parse(text, None).unwrap()
}

fn first_item(tree: &Tree) -> Item<'_> {
    nodes::root(tree)
        .unwrap()
        .children()
        .next()
        .unwrap()
        .unwrap()
}

fn texts<'t, T: TypedNode<'t>>(
    nodes: impl Iterator<Item = Result<T, SyntaxError>>,
    text: &str,
) -> Vec<String> {
    let show = |node: Result<T, _>| node.map_or_else(|e| format!("{e}"), |n| n.text(text).into());
    nodes.map(show).collect()
}

#[test]
fn a_typed_node_and_its_result_are_as_small_as_a_node() {
    assert_eq!(size_of::<nodes::Range>(), size_of::<Node>());
    assert_eq!(
        size_of::<Result<nodes::Range, SyntaxError>>(),
        size_of::<Node>()
    );
}

#[test]
fn fields_are_plain_optional_or_many_and_leave_out_extras() {
    let text = "# a\n<7> from 1 to 2; from 3; [4 # b\n nil <8> 5] (<9> nil) @6";
    let tree = nodes::parse(text).unwrap();
    let items: Result<Vec<_>, _> = nodes::root(&tree).unwrap().children().collect();
    let [
        Item::Range(closed),
        Item::Range(open),
        Item::List(list),
        Item::Group(group),
        Item::Tagged(tagged),
    ] = items.unwrap()[..]
    else {
        panic!("{}", tree.root_node());
    };
    assert_eq!(closed.start().unwrap().text(text), "1");
    assert_eq!(closed.end().unwrap().unwrap().text(text), "2");
    assert_eq!(open.end(), Ok(None));
    assert_eq!(texts(list.element(), text), ["4", "nil", "5"]);
    assert!(matches!(group.child(), Ok(Item::Nil(_))));
    assert_eq!(texts(group.tokens().map(Ok), text), ["(", ")"]);
    assert_eq!(tagged.outer(), tagged.inner().map(Some));
    assert_eq!(AnyNode::try_from(list.node()), Ok(AnyNode::List(list)));
}

#[test]
fn broken_text_gives_errors_in_place() {
    let text = "[1 ; 2]";
    let tree = parse(text);
    let Item::List(list) = first_item(&tree) else {
        panic!()
    };
    assert_eq!(texts(list.element(), text), ["1", "1:4: syntax error", "2"]);

    let tree = parse("1 @ nil");
    let mut items = nodes::root(&tree).unwrap().children();
    let Some(Ok(Item::Tagged(tagged))) = items.nth(1) else {
        panic!()
    };
    assert_eq!(
        tagged.inner().unwrap_err().to_string(),
        "1:4: missing `number`"
    );

    // The ERROR may be what is left of the field, so it is not simply absent.
    let tree = parse("from 1 to ] ;");
    let Item::Range(range) = first_item(&tree) else {
        panic!()
    };
    assert_eq!(range.end().unwrap_err().fault(), &Fault::Unexpected);

    let tree = parse("[1 ; 2] 3 from 1 nil");
    let errors = nodes::root(&tree).unwrap().errors();
    assert_eq!(Vec::from_iter(errors.map(|e| e.span().start_byte)), [3, 16]);
}

#[test]
fn another_kind_language_or_text_is_refused() {
    let tree = parse("12");
    let error = nodes::List::try_from(first_item(&tree).node()).unwrap_err();
    assert_eq!(error.to_string(), "1:1: expected list, found `number`");
    assert_eq!(
        names::nodes::root(&tree).unwrap_err().fault(),
        &Fault::WrongLanguage("names")
    );
    let failure = first_item(&tree).evaluate(&mut Printer::default(), "1");
    assert!(matches!(failure, Err(Failure::Syntax(e)) if e.fault() == &Fault::WrongText));
}

#[test]
fn any_name_gives_a_type_and_a_method() {
    use names::nodes::{FileChild2 as Child, Value2 as Value};
    let tree = names::nodes::parse("<46 <34 > > ( string )").unwrap();
    let mut children = names::nodes::root(&tree).unwrap().children().flatten();
    let Some(Child::Value2(Value::Type(its_type))) = children.next() else {
        panic!()
    };
    let Ok(Some(Value::TSelf(its_self))) = its_type.r#type() else {
        panic!()
    };
    assert_eq!(its_self.self_(), Ok(None));
    let Some(Child::FileChild(child)) = children.next() else {
        panic!()
    };
    assert!(matches!(
        child.x(),
        Ok(names::nodes::FileChildX::StringToken(_))
    ));
}

/// Writes each node in a notation of its own, and notes the order of the calls.
#[derive(Default)]
struct Printer {
    calls: Vec<String>,
}

type Outcome<T = String> = Result<T, Failure<&'static str>>;

impl<'input> Actions<'input> for Printer {
    type Error = &'static str;
    type File = Vec<String>;
    type Item = String;
    type Range = String;
    type List = String;
    type Group = String;
    type Tagged = String;
    type Line = String;
    type When = String;
    type Number = u8;

    fn enter(&mut self, at: Site) -> Outcome<()> {
        self.calls.push(format!("enter {}", at.node().kind()));
        Ok(())
    }

    fn file(&mut self, _: Site, items: Vec<String>) -> Outcome<Vec<String>> {
        Ok(items)
    }

    fn item(&mut self, _: Site, child: actions::Item<'input, Self>) -> Outcome {
        use actions::Item::*;
        let text = match child {
            Nil => "nil".to_owned(),
            Number(number) => number.to_string(),
            Range(text) | List(text) | Group(text) | Tagged(text) | Line(text) | When(text) => text,
        };
        self.calls.push(format!("item {text}"));
        Ok(text)
    }

    fn range(&mut self, _: Site, start: u8, end: Option<u8>) -> Outcome {
        Ok(format!("{start}..{end:?}"))
    }

    fn list(&mut self, _: Site, elements: Vec<String>) -> Outcome {
        Ok(elements.join("+"))
    }

    fn group(&mut self, at: Site, child: String) -> Outcome {
        Ok(child + at.tokens().last().unwrap())
    }

    fn tagged(&mut self, _: Site, outer: Option<u8>, inner: u8) -> Outcome {
        Ok(format!("{outer:?}/{inner}"))
    }

    fn line(&mut self, _: Site, end: Option<&str>) -> Outcome {
        Ok(format!("{end:?}"))
    }

    fn when(&mut self, at: Site<'input, '_>, test: u8, then: nodes::Item) -> Outcome {
        match test {
            0 => Ok("skipped".to_owned()),
            _ => then.evaluate(self, at.source()),
        }
    }

    fn number(&mut self, at: Site) -> Outcome<u8> {
        at.text().parse().map_err(|_| at.fail("too large"))
    }
}

#[test]
fn actions_receive_what_the_text_has() {
    let text = "from 1 to 2; [3 <999> nil] (4] @5 line. line!! when 0 999 when 1 6 # end";
    let values = actions::parse(&mut Printer::default(), text).unwrap();
    let expected = r#"1..Some(2) 3+nil 4] None/5 Some(".") None skipped 6"#;
    assert_eq!(values.join(" "), expected);
}

#[test]
fn each_child_is_finished_before_the_next_is_entered() {
    let mut printer = Printer::default();
    actions::parse(&mut printer, "[1 2]").unwrap();
    let expected = "enter file, enter list, enter number, item 1, enter number, item 2, item 1+2";
    assert_eq!(printer.calls.join(", "), expected);
}

#[test]
fn a_failure_has_a_span_and_a_syntax_error_runs_no_action() {
    let failure = actions::parse(&mut Printer::default(), "1\nwhen 1 [256]").unwrap_err();
    assert_eq!(failure.to_string(), "2:9: too large");
    assert_eq!(failure.span().end_byte, 13);

    let (text, mut printer) = ("1 2 [3 ;]", Printer::default());
    let failure = nodes::root(&parse(text))
        .unwrap()
        .evaluate(&mut printer, text);
    assert_eq!(failure.unwrap_err().to_string(), "1:8: syntax error");
    assert!(printer.calls.is_empty());
}

#[test]
fn depth_and_width_need_no_stack() {
    let deep = format!("{}7{}", "[".repeat(100_000), "]".repeat(100_000));
    let wide = "nil # c\n".repeat(50_000);
    let thread = std::thread::Builder::new().stack_size(256 * 1024);
    let work = move || {
        assert_eq!(
            actions::parse(&mut Printer::default(), &deep).unwrap(),
            ["7"]
        );
        let values = actions::parse(&mut Printer::default(), &wide).unwrap();
        assert_eq!(values.len(), 50_000);
    };
    thread.spawn(work).unwrap().join().unwrap();
}

#[test]
fn only_broken_text_gives_errors_and_none_a_panic() {
    let words = Vec::from_iter("1 nil from to ; [ ] ( ) @ line . ! when < > ? #\n".split(' '));
    let (mut random, mut valid) = (fastrand::Rng::with_seed(1), 0);
    for round in 0..3000 {
        let text = Vec::from_iter((0..=round % 9).flat_map(|_| random.choice(&words).copied()));
        let (text, mut printer) = (text.join(" "), Printer::default());
        let tree = parse(&text);
        let (root, mut cursor) = (tree.root_node(), tree.walk());
        let evaluate = |file: nodes::File| file.evaluate(&mut printer, &text);
        let values = nodes::root(&tree).map_err(Failure::from).and_then(evaluate);
        assert_eq!(values.is_err(), root.has_error(), "{text}");
        valid += usize::from(values.is_ok());
        for index in 0..root.descendant_count() {
            cursor.goto_descendant(index);
            let is_ok = match AnyNode::try_from(cursor.node()) {
                Ok(AnyNode::Range(range)) => range.start().is_ok() & range.end().is_ok(),
                Ok(AnyNode::List(list)) => list.element().all(|element| element.is_ok()),
                Ok(AnyNode::Group(group)) => group.child().is_ok(),
                other => other.is_ok(),
            };
            assert!(is_ok || cursor.node().has_error(), "{text}");
        }
    }
    assert!(valid > 50, "{valid}");
}

#[test]
fn the_caller_gets_every_error_and_their_reports() {
    let text = "from 1 2 ;\n[ 1 2 3 ]\n".repeat(150);
    let rows = |error: &SyntaxError| {
        Vec::from_iter(error.all().iter().map(|it| it.span().start_point.row))
    };
    let expected = Vec::from_iter((0..300).step_by(2));
    let failure = actions::parse(&mut Printer::default(), &text).unwrap_err();
    let Failure::Syntax(error) = &failure else {
        panic!()
    };
    assert_eq!(rows(error), expected);
    assert_eq!(error.all()[0], *error);
    assert!(error.all().iter().all(|it| it.diagnostic().is_some()));
    let reports = failure.render(treewright::Renderer::new("a.txt", &text));
    assert_eq!(reports.matches("error: expected ").count(), 150);
    assert!(reports.contains(" --> a.txt:299:8\n"), "{reports}");

    // A tree that the caller keeps has its ERROR and MISSING nodes.
    let tree = parse(&text);
    let file = nodes::root(&tree).unwrap();
    let Err(Failure::Syntax(error)) = file.evaluate(&mut Printer::default(), &text) else {
        panic!()
    };
    assert_eq!(rows(&error), expected);
}
