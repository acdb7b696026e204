//! Sorts a pattern's predicates into those that the cursor evaluates and those left to the caller.

mod dialect;
mod editors;
mod evaluate;
mod kinds;
mod lua;
mod row;
mod text_test;

pub use self::dialect::{QueryDialect, QueryRegex};
pub use self::editors::{PredicateFault, PredicateFaultKind};
pub use self::evaluate::TextProvider;
pub(super) use self::evaluate::{NoPredicates, PredicateEvaluator, Texts};
pub(super) use self::kinds::Ancestry;
pub(super) use self::text_test::{RegexBudget, TextTest};

/// A key and value from `#set!`, `#is?` or `#is-not?`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct QueryProperty {
    /// The first string among the arguments.
    pub key: Box<str>,
    /// The second.
    pub value: Option<Box<str>>,
    /// The capture among them.
    pub capture_id: Option<usize>,
}

impl QueryProperty {
    /// The property with these parts.
    #[must_use]
    pub fn new(key: &str, value: Option<&str>, capture_id: Option<usize>) -> Self {
        Self {
            key: key.into(),
            value: value.map(Box::from),
            capture_id,
        }
    }
}

/// A predicate or directive that means nothing to the runtime.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct QueryPredicate {
    /// Its name, without the `#` and with the `?` or `!`.
    pub operator: Box<str>,
    /// Its arguments.
    pub args: Box<[QueryPredicateArg]>,
}

/// An argument of a [`QueryPredicate`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum QueryPredicateArg {
    /// The index of a capture.
    Capture(u32),
    /// A string or a bare name.
    String(Box<str>),
}

/// One word of a pattern's predicates as they were written: each is its name, its arguments, and
/// [`Done`](Self::Done).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum QueryPredicateStep {
    /// Ends a predicate.
    Done,
    /// The index of a capture.
    Capture(u32),
    /// An index into [`Query::strings`](super::Query::strings).
    String(u32),
}

/// A condition on the text of a capture's nodes or, for some of the editors' predicates, on kinds.
#[derive(Clone, Debug)]
pub(crate) struct TextPredicate {
    pub capture: u32,
    pub against: Against,
    /// What the comparison must give: false for the `not-` forms.
    pub wanted: bool,
    /// Whether one node is enough.
    pub is_any: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Against {
    Test(TextTest),
    Kind(kinds::KindTest),
    Capture { other: u32, skips_unpaired: bool },
}

/// The predicates of one pattern.
#[derive(Clone, Debug, Default)]
pub(super) struct Predicates {
    pub text: Vec<TextPredicate>,
    pub settings: Vec<QueryProperty>,
    pub properties: Vec<(QueryProperty, bool)>,
    pub general: Vec<QueryPredicate>,
}

#[derive(Clone, Copy)]
enum Argument<'a> {
    Capture(u32),
    String(&'a str),
}

impl Predicates {
    /// The error is a sentence about the first predicate with wrong arguments.
    pub fn new(
        steps: &[QueryPredicateStep],
        strings: &[Box<str>],
        dialect: &mut dyn QueryDialect,
    ) -> Result<Self, String> {
        let mut predicates = Self::default();
        let mut words = Vec::with_capacity(steps.len());
        for step in steps {
            match *step {
                QueryPredicateStep::Capture(id) => words.push(Argument::Capture(id)),
                QueryPredicateStep::String(id) => {
                    words.push(Argument::String(&strings[id as usize]))
                }
                QueryPredicateStep::Done => {
                    if let [Argument::String(name), arguments @ ..] = words.as_slice() {
                        predicates.add(name, arguments, dialect)?;
                    }
                    words.clear();
                }
            }
        }
        Ok(predicates)
    }

    fn add(
        &mut self,
        name: &str,
        arguments: &[Argument<'_>],
        dialect: &mut dyn QueryDialect,
    ) -> Result<(), String> {
        match name {
            "set!" => self.settings.push(property(name, arguments)?),
            "is?" | "is-not?" => self
                .properties
                .push((property(name, arguments)?, name == "is?")),
            "eq?" | "not-eq?" | "any-eq?" | "any-not-eq?" | "match?" | "not-match?"
            | "any-match?" | "any-not-match?" | "any-of?" | "not-any-of?" => {
                self.text.push(text_predicate(name, arguments, dialect)?);
            }
            _ => self.general.push(QueryPredicate {
                operator: name.into(),
                args: (arguments.iter())
                    .map(|argument| match *argument {
                        Argument::Capture(id) => QueryPredicateArg::Capture(id),
                        Argument::String(text) => QueryPredicateArg::String(text.into()),
                    })
                    .collect(),
            }),
        }
        Ok(())
    }
}

fn strings<'a>(arguments: &[Argument<'a>]) -> Vec<&'a str> {
    let string = |argument: &Argument<'a>| match *argument {
        Argument::String(text) => Some(text),
        Argument::Capture(_) => None,
    };
    arguments.iter().filter_map(string).collect()
}

fn text_predicate(
    name: &str,
    arguments: &[Argument<'_>],
    dialect: &mut dyn QueryDialect,
) -> Result<TextPredicate, String> {
    let (is_list, is_equality) = (name.ends_with("of?"), name.ends_with("eq?"));
    let misuse = || {
        let rest = match (is_list, is_equality) {
            (true, _) => "strings",
            (_, true) => "one string or capture",
            _ => "one regex in quotes",
        };
        format!("#{name} takes a capture and then {rest}")
    };
    let [Argument::Capture(capture), rest @ ..] = arguments else {
        return Err(misuse());
    };
    let words = strings(rest);
    let against = match *rest {
        _ if is_list && words.len() == rest.len() => Against::Test(TextTest::one_of(&words)),
        [Argument::String(_)] if is_equality => Against::Test(TextTest::one_of(&words)),
        [Argument::Capture(other)] if is_equality => Against::Capture {
            other,
            skips_unpaired: dialect.skips_unpaired_nodes(),
        },
        [Argument::String(regex)] => Against::Test(dialect.regex(regex)?.0),
        _ => return Err(misuse()),
    };
    Ok(TextPredicate {
        capture: *capture,
        against,
        wanted: !name.contains("not-"),
        is_any: !is_list && name.starts_with("any-"),
    })
}

fn property(name: &str, arguments: &[Argument<'_>]) -> Result<QueryProperty, String> {
    let words = strings(arguments);
    if !(1..=2).contains(&words.len()) || arguments.len() > words.len() + 1 {
        return Err(format!(
            "#{name} takes a key, at most one value and at most one capture"
        ));
    }
    let capture = arguments.iter().find_map(|argument| match *argument {
        Argument::Capture(id) => Some(id as usize),
        Argument::String(_) => None,
    });
    Ok(QueryProperty::new(words[0], words.get(1).copied(), capture))
}
