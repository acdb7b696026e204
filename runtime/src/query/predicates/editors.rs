//! The predicates that editors add to Tree-sitter's, with the meanings that Neovim gives them.

use memchr::memmem::Finder;

use super::kinds::{KindTest, Relative};
use super::{
    Against, QueryPredicate, QueryPredicateArg, QueryRegex, RegexBudget, TextPredicate, TextTest,
    lua,
};
use crate::ids::SymbolId;
use crate::language::{ERROR, Grammar};
use crate::query::{Query, QueryPredicateStep};

/// Why a predicate does not have the effect that its author wanted.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("#{operator} {kind}")]
pub struct PredicateFault {
    /// The index of its pattern.
    pub pattern: usize,
    /// Its name, without the `#`.
    pub operator: Box<str>,
    /// What is wrong.
    pub kind: PredicateFaultKind,
}

/// The sorts of [`PredicateFault`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PredicateFaultKind {
    /// It is not evaluated. This is the known name that is most like it, if any is close.
    #[error("is not a known predicate{}", .0.map(|name| format!("; did you mean #{name}")).unwrap_or_default())]
    Unknown(Option<&'static str>),
    /// It is not evaluated, for this fault in its arguments.
    #[error("cannot be evaluated: {0}")]
    Arguments(String),
    /// It is a pattern of its own, and so tests nothing.
    #[error("stands outside the pattern before it; put parentheses around the two")]
    Outside,
    /// It is evaluated, but no node of the language has this kind.
    #[error("names \"{0}\", which is no kind of node")]
    NodeType(Box<str>),
}

impl PredicateFault {
    /// Whether matches are delivered that the predicate may have been meant to rule out.
    #[must_use]
    pub fn is_unevaluated(&self) -> bool {
        !matches!(self.kind, PredicateFaultKind::NodeType(_))
    }
}

/// The names that a misspelt one is compared with.
#[rustfmt::skip]
const KNOWN: &[&str] = &[
    "eq?", "not-eq?", "any-eq?", "any-not-eq?", "match?", "not-match?", "any-match?", "any-not-match?",
    "any-of?", "not-any-of?", "is?", "is-not?",
    "contains?", "not-contains?", "any-contains?", "not-any-contains?",
    "lua-match?", "not-lua-match?", "any-lua-match?", "not-any-lua-match?",
    "kind-eq?", "not-kind-eq?", "any-kind-eq?", "not-any-kind-eq?",
    "has-parent?", "not-has-parent?", "has-ancestor?", "not-has-ancestor?",
    "set!", "strip!", "select-adjacent!", "offset!", "gsub!", "trim!",
];

impl Query {
    /// Has cursors also evaluate `#has-ancestor?`, `#has-parent?`, `#kind-eq?`, `#contains?` and
    /// `#lua-match?`, with their `not-` and `any-` forms. They are then no [general predicates](Self::general_predicates).
    ///
    /// It gives the faults of all predicates. An unknown directive is none, unless it looks misspelt.
    ///
    /// ```
    /// # use treewright::Query;
    /// let language = tree_sitter_json::LANGUAGE.into();
    /// let mut query = Query::new(&language, "((number) @n (#has-parent? @n array) (#eqq? @n 1))")?;
    /// let faults = query.read_editor_predicates();
    /// assert_eq!(faults[0].to_string(), "#eqq? is not a known predicate; did you mean #eq?");
    /// # Ok::<(), treewright::QueryError>(())
    /// ```
    pub fn read_editor_predicates(&mut self) -> Vec<PredicateFault> {
        let mut reader = Reader {
            grammar: &self.grammar,
            budget: RegexBudget::default(),
            next_id: 0,
            pattern: 0,
            faults: Vec::new(),
        };
        for (pattern, predicates) in self.patterns.iter().zip(&mut self.predicates) {
            if let (0, [QueryPredicateStep::String(name), ..]) =
                (pattern.elements.len(), &*pattern.steps)
            {
                let operator = &self.strings[*name as usize];
                if operator.ends_with('?') {
                    reader.note(operator, PredicateFaultKind::Outside);
                }
            } else {
                predicates
                    .general
                    .retain(|general| match reader.read(general) {
                        Some(predicate) => {
                            predicates.text.push(predicate);
                            self.plan.take();
                            false
                        }
                        None => true,
                    });
            }
            reader.pattern += 1;
        }
        reader.faults
    }
}

struct Reader<'a> {
    grammar: &'a Grammar,
    budget: RegexBudget,
    next_id: u32,
    pattern: usize,
    faults: Vec<PredicateFault>,
}

impl Reader<'_> {
    fn note(&mut self, operator: &str, kind: PredicateFaultKind) {
        self.faults.push(PredicateFault {
            pattern: self.pattern,
            operator: operator.into(),
            kind,
        });
    }

    fn read(&mut self, predicate: &QueryPredicate) -> Option<TextPredicate> {
        let operator = &*predicate.operator;
        if !KNOWN.contains(&operator) {
            let nearest = nearest(operator);
            if operator.ends_with('?') || nearest.is_some() {
                self.note(operator, PredicateFaultKind::Unknown(nearest));
            }
            return None;
        }
        let name = operator.strip_suffix('?')?;
        let read = self.read_known(name, predicate);
        read.map_err(|fault| self.note(operator, PredicateFaultKind::Arguments(fault)))
            .ok()
    }

    fn read_known(
        &mut self,
        name: &str,
        predicate: &QueryPredicate,
    ) -> Result<TextPredicate, String> {
        let words = predicate
            .args
            .iter()
            .skip(1)
            .map(|argument| match argument {
                QueryPredicateArg::String(word) => Some(&**word),
                QueryPredicateArg::Capture(_) => None,
            });
        let words = words
            .collect::<Option<Vec<_>>>()
            .filter(|words| !words.is_empty());
        let (Some(&QueryPredicateArg::Capture(capture)), Some(words)) =
            (predicate.args.first(), words)
        else {
            return Err("it takes a capture and then strings".into());
        };
        let is_negated = name.starts_with("not-");
        let name = name.trim_start_matches("not-");
        let is_any = name.starts_with("any-") || name.starts_with("has-");
        let mut kind_test = |relative| self.kind_test(relative, &words, &predicate.operator);
        let against = match (name.trim_start_matches("any-"), &words[..]) {
            ("has-ancestor", _) => kind_test(Relative::Ancestor),
            ("has-parent", _) => kind_test(Relative::Parent),
            ("kind-eq", _) => kind_test(Relative::Itself),
            ("contains", _) => Against::Test(contains(&words, is_any)),
            (_, [pattern]) => {
                Against::Test(TextTest::regex(&lua::regex_of(pattern)?, &mut self.budget)?)
            }
            _ => return Err("it takes a capture and then one pattern".into()),
        };
        // `not-` negates the whole, so "all nodes do" becomes "some node does not".
        Ok(TextPredicate {
            capture,
            against,
            wanted: !is_negated,
            is_any: is_any != is_negated,
        })
    }

    fn kind_test(&mut self, relative: Relative, names: &[&str], operator: &str) -> Against {
        let mut kinds = Vec::new();
        for &name in names {
            let count = kinds.len();
            let symbols = self.grammar.vocabulary.symbols.iter();
            let same = symbols.filter(|symbol| symbol.visible && symbol.name == name);
            kinds.extend(
                same.map(|symbol| SymbolId(symbol.public))
                    .chain((name == "ERROR").then_some(ERROR))
                    .map(|it| it.0),
            );
            if kinds.len() == count {
                self.note(operator, PredicateFaultKind::NodeType(name.into()));
            }
        }
        self.next_id += 1;
        Against::Kind(KindTest {
            relative,
            kinds: kinds.into(),
            id: self.next_id,
        })
    }
}

fn contains(words: &[&str], is_any: bool) -> TextTest {
    let finders = Vec::from_iter(words.iter().map(|word| Finder::new(word).into_owned()));
    let test = move |text: &[u8]| {
        let mut found = finders.iter().map(|finder| finder.find(text).is_some());
        if is_any {
            found.any(|it| it)
        } else {
            found.all(|it| it)
        }
    };
    QueryRegex::from_fn(test).0
}

fn nearest(operator: &str) -> Option<&'static str> {
    let tolerance = if operator.len() < 8 { 1 } else { 2 };
    let distances = KNOWN
        .iter()
        .map(|&name| (strsim::osa_distance(name, operator), name));
    let (distance, name) = distances.min_by_key(|&(distance, _)| distance)?;
    (distance <= tolerance).then_some(name)
}
