//! Recovers the DFA of a compiled lexer by running it, so that it need not be run again.
//!
//! The function that Tree-sitter generates is a DFA that can be started in any state. It shows what a state
//! accepts, and whether it moves on a character, but not where to. So the target is found by elimination.
//!
//! The states are partitioned into *sets*, at first by the token that they accept. An edge from a set is noted
//! only when all its states move alike, and into the same set. If they do not, the text that shows it splits
//! the set. These splits form a discrimination tree, as in Kearns and Vazirani's algorithm, and a state is
//! found by going down it. Since every state takes part, nothing is guessed: a noted edge is true of each
//! state of its set, and stays true when that set or its target is split.
//!
//! Elimination takes an experiment for each rival. Where keywords are spelt out among the states of an
//! identifier, that costs more than it saves, so such tokens are left to the function.

use std::collections::BTreeMap;

use crate::ids::{LexStateId, SymbolId};
use crate::language::abi::{EMPTY_TEXT, LexFn, RawLexer};
use crate::sort;

/// Sets are numbered in 16 bits, and there are fewer than two for each state.
const MOST_STATES: u16 = u16::MAX / 2;

/// A token that more states accept is not learnt.
const MOST_RIVALS: usize = 24;
/// Nothing more is learnt after this many experiments, which is several times what a large lexer takes.
const MOST_EXPERIMENTS: usize = 1 << 19;

/// What a state does on the last character of a text. `None` if it does not get past that character.
type Response = Option<Move>;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Move {
    skips: bool,
    /// The token that the state after it accepts.
    accepts: Option<SymbolId>,
}

/// What the states of a set do on a character.
pub(super) enum Edge {
    None,
    To {
        target: LexStateId,
        skips: bool,
    },
    /// They differ, so the set has been split.
    Split,
}

/// A set of several states. A set of one has the number of that state, and these come after those.
#[derive(Clone, Default)]
struct Members {
    states: Vec<LexStateId>,
    split: Option<Split>,
}

/// The text that has split a set, and the part for each response to that text.
#[derive(Clone)]
struct Split {
    text: Vec<u8>,
    parts: Vec<(Response, LexStateId)>,
}

/// The states that accept one token, or none.
struct Root {
    set: LexStateId,
    /// The next of the numbers that are kept for its parts.
    unused: u16,
}

pub(super) struct Learner {
    lex: LexFn,
    state_count: usize,
    /// The token that each set accepts. It is fixed from the start, so that readers need no lock.
    tokens: Vec<Option<SymbolId>>,
    roots: BTreeMap<Option<SymbolId>, Root>,
    members: Vec<Members>,
    experiments: usize,
}

impl Learner {
    /// `None` unless the states are laid out as Tree-sitter's generator does, with the accepting ones last.
    /// Nothing else tells how many there are.
    pub fn new(lex: LexFn) -> Option<Self> {
        let mut tokens = Vec::new();
        loop {
            let token = respond(lex, LexStateId(tokens.len() as u16), b"")?.accepts;
            if token.is_none() && matches!(tokens[..], [_, .., Some(_)]) {
                break;
            }
            tokens.push(token);
            (tokens.len() <= MOST_STATES.into()).then_some(())?;
        }
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for (state, &token) in (0..).zip(&tokens) {
            groups.entry(token).or_default().push(LexStateId(state));
        }
        let mut learner = Self {
            lex,
            state_count: tokens.len(),
            tokens,
            roots: BTreeMap::new(),
            members: Vec::new(),
            experiments: 0,
        };
        for (token, states) in groups {
            if token.is_some() && states.len() > MOST_RIVALS {
                continue;
            }
            // Splitting `n` states makes fewer than `n` sets of several.
            let (unused, room) = (learner.tokens.len() as u16, states.len() - 1);
            learner.tokens.extend(std::iter::repeat_n(token, room));
            learner
                .members
                .resize(learner.members.len() + room, Members::default());
            let set = states[0];
            learner.roots.insert(token, Root { set, unused });
            let set = learner.add(states)?;
            learner.roots.get_mut(&token)?.set = set;
        }
        Some(learner)
    }

    pub fn state_count(&self) -> usize {
        self.state_count
    }

    /// The token that each set accepts, for all sets that there can ever be.
    pub fn tokens(&self) -> &[Option<SymbolId>] {
        &self.tokens
    }

    fn add(&mut self, states: Vec<LexStateId>) -> Option<LexStateId> {
        if let [only] = states[..] {
            return Some(only);
        }
        let root = self.roots.get_mut(&self.tokens[usize::from(states[0])])?;
        let set = LexStateId(root.unused);
        root.unused += 1;
        self.members[usize::from(set) - self.state_count].states = states;
        Some(set)
    }

    fn members_of(&self, set: LexStateId) -> Option<&Members> {
        self.members
            .get(usize::from(set).checked_sub(self.state_count)?)
    }

    pub fn is_split(&self, set: LexStateId) -> bool {
        self.members_of(set).is_some_and(|it| it.split.is_some())
    }

    /// The edge from a set that is not split to another such. `None` if it cannot be learnt.
    pub fn edge(&mut self, set: LexStateId, byte: u8) -> Option<Edge> {
        (self.experiments < MOST_EXPERIMENTS).then_some(())?;
        let mut text = vec![byte];
        let Move { skips, accepts } = match self.shared_response(set, &text) {
            Some(Some(first)) => first,
            Some(None) => return Some(Edge::None),
            None => return Some(Edge::Split),
        };
        let mut target = self.roots.get(&accepts)?.set;
        while let Some(Split { text: rest, .. }) =
            self.members_of(target).and_then(|it| it.split.as_ref())
        {
            text.splice(1.., rest.iter().copied());
            let Some(response) = self.shared_response(set, &text) else {
                return Some(Edge::Split);
            };
            let Split { parts, .. } = self.members_of(target)?.split.as_ref()?;
            target = parts.iter().find(|part| part.0 == response)?.1;
        }
        Some(Edge::To { target, skips })
    }

    /// The response of all states of a set. If they differ, this splits the set and gives `None`.
    fn shared_response(&mut self, set: LexStateId, text: &[u8]) -> Option<Response> {
        self.experiments += self.members_of(set).map_or(1, |it| it.states.len());
        let Some(Members { states, .. }) = self.members_of(set) else {
            return Some(respond(self.lex, set, text));
        };
        let mut responses =
            Vec::from_iter(states.iter().map(|&it| (respond(self.lex, it, text), it)));
        if responses.iter().all(|it| it.0 == responses[0].0) {
            return Some(responses[0].0);
        }
        sort::stable_by_key(&mut responses, |it| it.0);
        let mut parts = Vec::new();
        for alike in responses.chunk_by(|a, b| a.0 == b.0) {
            parts.push((alike[0].0, self.add(alike.iter().map(|it| it.1).collect())?));
        }
        self.members[usize::from(set) - self.state_count] = Members {
            states: Vec::new(),
            split: Some(Split {
                text: text.to_vec(),
                parts,
            }),
        };
        None
    }
}

/// Whether a lexer gets past `byte` from its first state.
pub(super) fn can_start_with(lex: LexFn, byte: u8) -> bool {
    respond(lex, LexStateId(0), &[byte]).is_some()
}

/// A `TSLexer` over a short text, which notes what is done at the text's end.
#[repr(C)]
struct Experiment<'t> {
    raw: RawLexer,
    text: &'t [u8],
    position: usize,
    last: Move,
}

fn respond(lex: LexFn, state: LexStateId, text: &[u8]) -> Response {
    let mut experiment = Experiment {
        raw: RawLexer {
            lookahead: text.first().map_or(0, |&byte| byte.into()),
            advance,
            mark_end,
            eof,
            ..EMPTY_TEXT
        },
        text,
        position: 0,
        last: Move {
            skips: false,
            accepts: None,
        },
    };
    // SAFETY: `lex` is given a working `TSLexer`. It fails in a state that it does not have.
    unsafe { lex((&raw mut experiment).cast(), state) };
    (experiment.position >= text.len()).then_some(experiment.last)
}

// SAFETY, for all that follow: the lexer calls these only with the pointer from `respond`.

unsafe extern "C-unwind" fn advance(raw: *mut RawLexer, skips: bool) {
    // SAFETY: see above.
    let experiment = unsafe { &mut *raw.cast::<Experiment<'_>>() };
    experiment.position += 1;
    experiment.raw.lookahead = match experiment.position.checked_sub(experiment.text.len()) {
        None => experiment.text[experiment.position].into(),
        Some(0) => {
            experiment.last.skips = skips;
            0
        }
        // A state of an old lexer may loop on the 0 that ends a text, so other characters follow to end the loop.
        Some(beyond) => beyond as i32 - 2,
    };
}

unsafe extern "C-unwind" fn mark_end(raw: *mut RawLexer) {
    // SAFETY: see above.
    let experiment = unsafe { &mut *raw.cast::<Experiment<'_>>() };
    if experiment.position == experiment.text.len() {
        experiment.last.accepts = Some(SymbolId(experiment.raw.result_symbol));
    }
}

unsafe extern "C-unwind" fn eof(raw: *const RawLexer) -> bool {
    // SAFETY: see above.
    let experiment = unsafe { &*raw.cast::<Experiment<'_>>() };
    experiment.position >= experiment.text.len()
}
