//! Queries. JavaScript evaluates their predicates, since it has the text and its own regexes.

use std::rc::Rc;

use treewright::raw::HeldTree;
use treewright::{
    CaptureQuantifier, Language, Query, QueryCapture, QueryCursor, QueryCursorOptions,
    QueryCursorState, QueryError, QueryErrorKind, QueryPredicateStep,
};

use crate::exchange::{self, Input, Output};
use crate::{host, node};

/// A run has a share in it, since a callback may delete it.
type Shared = Rc<Query>;

/// The output is a pointer and what `query.ts` reads of the query, or else 0 and an error.
#[unsafe(no_mangle)]
extern "C" fn query_new(language: &Language) -> *const u32 {
    let source = Input::take().text();
    let mut output = Output::new();
    let query = match Query::with_raw_predicates(language, &source) {
        Ok(query) => Rc::new(query),
        Err(error) => return describe_error(output.word(0), &error, &source).finish(),
    };
    output.word(Box::into_raw(Box::new(query.clone())).addr());
    output.list(query.capture_names(), |output, name| _ = output.text(name));
    output.list(query.strings(), |output, text| _ = output.text(text));
    let mut units = Units::of(&source);
    output.list(0..query.pattern_count(), |output, pattern| {
        output.word(units.at(query.start_byte_for_pattern(pattern)));
        output.word(units.at(query.end_byte_for_pattern(pattern)));
        output.list(query.predicate_steps(pattern), |output, step| {
            output.0.extend(match *step {
                QueryPredicateStep::Done => [0, 0],
                QueryPredicateStep::Capture(id) => [1, id],
                QueryPredicateStep::String(id) => [2, id],
            });
        });
    });
    output.finish()
}

/// Its kind, its offset in code units, and its message.
pub fn describe_error<'a>(
    output: &'a mut Output,
    error: &QueryError,
    source: &str,
) -> &'a mut Output {
    let kind = match error.kind {
        QueryErrorKind::NodeType => 2,
        QueryErrorKind::Field => 3,
        QueryErrorKind::Capture => 4,
        QueryErrorKind::Structure => 5,
        _ => 1,
    };
    let explanation = error.explanation(source).unwrap_or_default();
    output
        .word(kind)
        .word(Units::of(source).at(error.offset))
        .text(explanation)
}

/// Turns rising offsets in UTF-8 into offsets in UTF-16.
struct Units<'a> {
    text: &'a str,
    byte: usize,
    unit: usize,
}

impl<'a> Units<'a> {
    fn of(text: &'a str) -> Self {
        Self {
            text,
            byte: 0,
            unit: 0,
        }
    }

    fn at(&mut self, byte: usize) -> usize {
        if let Some(between) = self.text.get(self.byte..byte) {
            (self.byte, self.unit) = (byte, self.unit + between.encode_utf16().count());
        }
        self.unit
    }
}

#[unsafe(no_mangle)]
extern "C" fn query_delete(_: Box<Shared>) {}

#[unsafe(no_mangle)]
extern "C" fn query_quantifiers(query: &Shared, pattern: usize) -> *const u32 {
    use CaptureQuantifier::{One, OneOrMore, Zero, ZeroOrMore, ZeroOrOne};
    let number = |quantifier| {
        [Zero, ZeroOrOne, ZeroOrMore, One, OneOrMore]
            .iter()
            .position(|it| it == quantifier)
    };
    let numbers = query.capture_quantifiers(pattern).iter().filter_map(number);
    Output::new()
        .list(numbers, |output, number| _ = output.word(number))
        .finish()
}

/// These two give false if a run is using the query.
#[unsafe(no_mangle)]
extern "C" fn query_disable_capture(query: &mut Shared) -> bool {
    Rc::get_mut(query)
        .map(|query| query.disable_capture(&Input::take().text()))
        .is_some()
}

#[unsafe(no_mangle)]
extern "C" fn query_disable_pattern(query: &mut Shared, pattern: usize) -> bool {
    Rc::get_mut(query)
        .map(|query| query.disable_pattern(pattern))
        .is_some()
}

#[unsafe(no_mangle)]
extern "C" fn query_is_rooted(query: &Shared, pattern: usize) -> bool {
    pattern < query.pattern_count() && query.is_pattern_rooted(pattern)
}

#[unsafe(no_mangle)]
extern "C" fn query_is_non_local(query: &Shared, pattern: usize) -> bool {
    pattern < query.pattern_count() && query.is_pattern_non_local(pattern)
}

#[unsafe(no_mangle)]
extern "C" fn query_is_guaranteed(query: &Shared, byte: usize) -> bool {
    query.is_pattern_guaranteed_at_step(byte)
}

/// The input has a range, a containing range, the match limit and the greatest start depth.
///
/// Each result in the output is its pattern, the index of its own capture, the number of captures, and for each of
/// these its index and its node. A last word says whether the match limit was exceeded.
///
/// # Safety
/// The pointers must be valid. They are no references, since a callback may delete what they point to.
#[unsafe(no_mangle)]
unsafe extern "C" fn query_run(
    query: *const Shared,
    tree: *const HeldTree,
    is_by_capture: bool,
    is_watched: bool,
) -> *const u32 {
    // SAFETY: passed on to the caller.
    let (query, tree) = unsafe { ((*query).clone(), (*tree).clone()) };
    let mut cursor = QueryCursor::new();
    if let (&[range, containing], &[limit, depth]) = Input::take().rest().as_chunks() {
        let [range, containing] = [range, containing].map(exchange::range);
        (cursor.set_byte_range(range.start_byte..range.end_byte))
            .set_point_range(range.start_point..range.end_point)
            .set_containing_byte_range(containing.start_byte..containing.end_byte)
            .set_containing_point_range(containing.start_point..containing.end_point)
            .set_max_start_depth(Some(depth))
            .set_match_limit(limit);
    }
    let mut watch = |state: &QueryCursorState| host::flow(state.current_byte_offset(), false);
    let mut options = QueryCursorOptions::new();
    if is_watched {
        options = options.progress_callback(&mut watch);
    }
    let (mut run, mut output) = (cursor.run(&query, node::given(&tree)), Output::new());
    let mut add = |pattern, own, captures: &[QueryCapture<'_>]| {
        output.word(pattern).word(own).word(captures.len());
        for capture in captures {
            output
                .word(capture.index as usize)
                .0
                .extend(node::row(&tree, capture.node));
        }
    };
    if is_by_capture {
        while let Some((found, own)) = run.next_capture(options.reborrow()) {
            // Only a predicate needs the other captures.
            match query.predicate_steps(found.pattern_index) {
                [] => add(found.pattern_index, 0, &found.captures()[own..=own]),
                _ => add(found.pattern_index, own, found.captures()),
            }
        }
    } else {
        while let Some(found) = run.next_match(options.reborrow()) {
            add(found.pattern_index, 0, found.captures());
        }
    }
    output.word(run.did_exceed_match_limit().into()).finish()
}
