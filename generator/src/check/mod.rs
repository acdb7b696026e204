//! Finds what a grammar does that its author is unlikely to want, or to know of.

mod immediate;
mod keywords;
mod lazy;
mod lexing;
mod lists;
mod patterns;
mod rules;

use std::fmt;

use serde::{Serialize, Serializer};
use treewright_report::{HEADING, HELP, PLAIN, Page, Report as _};
use treewright_tables::Tables;

use crate::built::Built;
use crate::conflict::{Conflicts, explain};
use crate::excerpt::Excerpts;
use crate::grammar::{Name, NodeId};
use crate::inspect::{RuleCost, costs};
use crate::model::{Model, Texts};
use crate::passes::CompileOptions;
use crate::report::Mark;
use crate::report::{Listing, escaped};
use crate::source::{GrammarSource, SourceError};
use crate::support::IndexSet;

/// What [`check`] found.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    /// The conflicts that stop the grammar from compiling.
    pub conflicts: Conflicts,
    /// Everything else, by kind.
    pub findings: Vec<Finding>,
    /// The number of parse states.
    pub states: usize,
    /// Every rule that has states, the costliest first.
    pub costs: Vec<RuleCost>,
    /// What the grammar compiles to, if it has no conflicts. The runtime can check queries against them.
    #[serde(skip)]
    pub tables: Tables,
}

/// A likely mistake. Its text is complete on its own.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Finding {
    /// What sort it is.
    pub kind: Kind,
    /// Whether it seldom does harm, or lies in a grammar that this one only extends.
    pub minor: bool,
    /// What happens, in one line.
    pub message: String,
    /// The rules concerned, the most telling first.
    pub rules: Vec<String>,
    /// Where it is written, the most telling first.
    pub marks: Vec<Mark>,
    /// What to do about it.
    pub remedy: String,
}

macro_rules! kinds {
    ($($variant:ident = $name:literal, $meaning:literal;)*) => {
        /// A sort of [`Finding`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        #[non_exhaustive]
        pub enum Kind {
            $(#[doc = $meaning] $variant,)*
        }

        impl Kind {
            /// Every kind.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// What reports and flags call it.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

kinds! {
    UnusedRule = "unused-rule", "Nothing leads to a rule.";
    DuplicateRule = "duplicate-rule", "A rule is defined twice, and the first definition is ignored.";
    EndlessRule = "endless-rule", "No text completes a rule.";
    NeedlessConflict = "needless-conflict", "An entry of `conflicts` allows nothing.";
    DroppedPrecedences = "dropped-precedences", "A list in `precedences` is ignored for naming an unused rule.";
    ContradictoryPrecedences = "contradictory-precedences", "Two entries of `precedences` are ranked both ways.";
    TokenNeverWins = "token-never-wins", "The lexer never produces a token.";
    ShadowedToken = "shadowed-token", "The lexer cannot produce a token in some states that expect it.";
    EmptyToken = "empty-token", "A token matches the empty string.";
    SpaceJoinsToken = "space-joins-token", "A token takes in the blanks before it, as another can begin with one.";
    ImmediateLostBySharedExtra = "immediate-lost-by-shared-extra", "Blanks may precede immediate tokens, as a rule repeats an extra.";
    ImmediateLostByWord = "immediate-lost-by-word", "Blanks may precede an immediate token, as it is a keyword.";
    KeywordsWithoutWord = "keywords-without-word", "A keyword is cut from the start of a longer word.";
    LazyQuantifier = "lazy-quantifier", "`x*?` matches as much as `x*`.";
    OpenCount = "open-count", "`x{2,}` matches exactly two.";
    EscapedShorthand = "escaped-shorthand", "An escaped backslash is read as the start of a class such as `\\w`.";
    IgnoredFlag = "ignored-flag", "A pattern has a flag that means nothing.";
    RepeatInReserved = "repeat-in-reserved", "A repetition inside `reserved` matches nothing.";
    LostDynamicPrecedence = "lost-dynamic-precedence", "A hidden rule is bypassed, and its `prec.dynamic` with it.";
    OverriddenPrecedence = "overridden-precedence", "A `prec` directly around another replaces its value.";
    IdlePrecedence = "idle-precedence", "A `prec` governs no position.";
    InlinedSupertype = "inlined-supertype", "A supertype is inlined, so it is none.";
    EndAsFirstToken = "end-as-first-token", "States stay apart because the end of input is taken for the first token.";
    ImpossiblePattern = "impossible-pattern", "Part of a query can never match. The command line finds these, with the runtime.";
    FaultyPredicate = "faulty-predicate", "A predicate in a query is misspelt, or has no effect. The command line finds these too.";
}

impl Serialize for Kind {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_str(self.name())
    }
}

/// Compiles a grammar and examines it. Any fault but a conflict is an error.
pub fn check(source: &GrammarSource) -> Result<Report, SourceError> {
    Built::with(source, &CompileOptions::default(), |built| {
        let mut checker = Checker {
            model: built.model,
            built: &built,
            texts: &Texts::new(built.model, &built.dfas),
            excerpts: Excerpts::new(built.model, Some(source)),
            findings: Vec::new(),
        };
        lists::check(&mut checker);
        rules::check(&mut checker);
        patterns::check(&mut checker);
        let contexts = lexing::contexts(&built);
        lexing::check(&mut checker, &contexts);
        keywords::check(&mut checker, &contexts);
        immediate::check(&mut checker);
        checker.findings.sort_by_key(|finding| finding.kind);
        Report {
            conflicts: explain(
                built.model,
                &built.automaton,
                checker.texts,
                &mut checker.excerpts,
            ),
            findings: checker.findings,
            states: built.tables.parser.states.len(),
            costs: costs(&built),
            tables: built.tables.clone(),
        }
    })
}

struct Checker<'a> {
    model: &'a Model,
    built: &'a Built<'a>,
    texts: &'a Texts<'a>,
    excerpts: Excerpts<'a>,
    findings: Vec<Finding>,
}

impl<'a> Checker<'a> {
    /// Adds a finding about the rules that are marked, and returns it for amending.
    fn report(
        &mut self,
        kind: Kind,
        marks: Vec<Mark>,
        message: String,
        remedy: String,
    ) -> &mut Finding {
        let rules: IndexSet<&String> = marks.iter().map(|mark| &mark.line.rule).collect();
        let is_inherited = |mark: &Mark| {
            mark.line
                .place
                .as_ref()
                .is_some_and(|place| self.excerpts.is_in_dependency(place))
        };
        let minor = marks.first().is_some_and(is_inherited);
        let rules = rules.into_iter().cloned().collect();
        self.findings.push_mut(Finding {
            kind,
            minor,
            message,
            rules,
            marks,
            remedy,
        })
    }

    fn name(&self, name: Name) -> &'a str {
        &self.model.syntax.names[name]
    }

    /// Every node of the rules that are used, and of the extras.
    fn nodes(&self) -> impl Iterator<Item = NodeId> + use<'a> {
        let (model, outline) = (self.model, self.model.outline());
        let used = outline
            .rules
            .iter()
            .filter(|&(&name, _)| model.symbol_named(name).is_some());
        let roots = used.map(|(_, body)| body).chain(&outline.extras);
        roots.flat_map(|&root| outline.descendants(root))
    }
}

impl Finding {
    /// Adds rules that are not marked.
    fn also<'a>(&mut self, rules: impl IntoIterator<Item = &'a str>) -> &mut Self {
        let rules = self
            .rules
            .drain(..)
            .chain(rules.into_iter().map(str::to_owned));
        self.rules = rules.collect::<IndexSet<_>>().into_iter().collect();
        self
    }
}

impl treewright_report::Report for Finding {
    fn write(&self, page: &mut Page) {
        if let Some(place) = self.marks.first().and_then(|mark| mark.line.place.as_ref()) {
            page.part(HEADING, format_args!("{place}: "));
        }
        let (kind, message) = (self.kind.name(), escaped(&self.message));
        page.line(HEADING, format_args!("{kind}: {message}"))
            .line(PLAIN, "");
        Listing::marks(page, &self.marks);
        page.line(HELP, format_args!("\n  Fix: {}", escaped(&self.remedy)));
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{}", self.plain())
    }
}
