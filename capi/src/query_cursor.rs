//! Running queries.

use std::ffi::c_void;
use std::ops::ControlFlow;

use treewright::{
    OwnedQueryRun, Point, QueryCapture, QueryCursor, QueryCursorOptions, QueryCursorState,
    QueryMatch,
};

use crate::node::{Source, TSNode, ts_node_eq};
use crate::position::TSPoint;
use crate::query::TSQuery;
use crate::timeout::{Deadline, Timeout};
use crate::{Out, delete, give, guard};

#[derive(Default)]
pub struct TSQueryCursor {
    settings: QueryCursor,
    timeout: Timeout,
    search: Option<Search>,
    lent: LentCaptures,
}

struct Search {
    run: OwnedQueryRun,
    source: Source,
    options: TSQueryCursorOptions,
    deadline: Option<Deadline>,
    /// Whether a match has had more captures than C's form can count.
    has_cut_short: bool,
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
struct TSQueryCursorOptions {
    payload: *mut c_void,
    progress_callback: Option<unsafe extern "C" fn(&mut TSQueryCursorState) -> bool>,
}

#[repr(C)]
struct TSQueryCursorState {
    payload: *mut c_void,
    current_byte_offset: u32,
}

#[repr(C)]
struct TSQueryCapture {
    node: TSNode,
    index: u32,
}

#[repr(C)]
pub struct TSQueryMatch {
    id: u32,
    pattern_index: u16,
    capture_count: u16,
    captures: *const TSQueryCapture,
}

/// The captures of the last few matches, in C's form.
///
/// A match comes up once for each of its captures, among other matches, and is converted only once.
/// Hosts also read a match after asking for the next, which Tree-sitter's memory pool lets them get
/// away with, so no buffer is freed before the cursor is.
#[derive(Default)]
struct LentCaptures {
    recent: [(Option<u32>, Vec<TSQueryCapture>); 8],
    oldest: usize,
    outgrown: Vec<Vec<TSQueryCapture>>,
}

impl LentCaptures {
    fn lend(&mut self, found: &QueryMatch<'_, '_>, index: usize, source: &Source) -> TSQueryMatch {
        let captures = found.captures();
        let convert = |capture: &QueryCapture<'_>| TSQueryCapture {
            node: source.export(capture.node),
            index: capture.index,
        };
        let is_current = |(id, buffer): &(Option<u32>, Vec<TSQueryCapture>)| {
            // A match can come up again with more captures, or fork.
            *id == Some(found.id())
                && buffer.len() == captures.len()
                && [index, captures.len() - 1].into_iter().all(|at| {
                    let now = convert(&captures[at]);
                    now.index == buffer[at].index && ts_node_eq(now.node, buffer[at].node)
                })
        };
        let known = (index > 0).then(|| self.recent.iter().position(is_current));
        let slot = known.flatten().unwrap_or_else(|| {
            let slot = self.oldest;
            self.oldest = (slot + 1) % self.recent.len();
            let (id, buffer) = &mut self.recent[slot];
            if buffer.capacity() < captures.len() {
                let larger = Vec::with_capacity(2 * captures.len());
                self.outgrown.push(std::mem::replace(buffer, larger));
            }
            *id = Some(found.id());
            buffer.clear();
            for capture in captures {
                buffer.push(convert(capture));
            }
            slot
        });
        TSQueryMatch {
            id: found.id(),
            pattern_index: found.pattern_index as u16,
            capture_count: u16::try_from(captures.len()).unwrap_or(u16::MAX),
            captures: self.recent[slot].1.as_ptr(),
        }
    }
}

impl TSQueryCursor {
    /// The next match or capture. A panic ends the search.
    fn advance(&mut self, by_capture: bool) -> Option<(TSQueryMatch, usize)> {
        let search = self.search.as_mut()?;
        let TSQueryCursorOptions {
            payload,
            progress_callback,
        } = search.options;
        let deadline = search.deadline;
        let mut progress = |state: &QueryCursorState| {
            let current_byte_offset = state.current_byte_offset() as u32;
            let mut state = TSQueryCursorState {
                payload,
                current_byte_offset,
            };
            // SAFETY: the caller's function, with its payload.
            let is_cancelled =
                progress_callback.is_some_and(|callback| unsafe { callback(&mut state) });
            match is_cancelled || deadline.is_some_and(Deadline::has_passed) {
                true => ControlFlow::Break(()),
                false => ControlFlow::Continue(()),
            }
        };
        let is_watched = progress_callback.is_some() || deadline.is_some();
        let options = QueryCursorOptions {
            progress_callback: is_watched.then_some(&mut progress as _),
        };
        let result =
            guard(|| {
                search.run.with_mut(|run| {
                    let next = match by_capture {
                        true => run.next_capture(options),
                        false => run.next_match(options).map(|found| (found, 0)),
                    };
                    search.has_cut_short |=
                        next.is_some_and(|(found, _)| found.captures().len() > u16::MAX.into());
                    Some(next.map(|(found, index)| {
                        (self.lent.lend(found, index, &search.source), index)
                    }))
                })
            });
        if result.is_none() {
            guard(|| self.search = None);
        }
        result?
    }

    /// Changes a setting, also for the search that is under way.
    fn set(&mut self, change: impl FnOnce(&mut QueryCursor)) {
        guard(|| {
            change(&mut self.settings);
            if let Some(search) = &mut self.search {
                search
                    .run
                    .with_mut(|run| run.apply_settings(&self.settings));
            }
        });
    }
}

/// Whether the runtime accepts a range. An end of 0 is no end.
fn is_range<T: Ord + Default>(start: T, end: T) -> bool {
    start <= end || end == T::default()
}

#[unsafe(no_mangle)]
pub extern "C" fn ts_query_cursor_new() -> Box<TSQueryCursor> {
    Box::default()
}

#[unsafe(no_mangle)]
extern "C" fn ts_query_cursor_delete(cursor: Option<Box<TSQueryCursor>>) {
    delete(cursor);
}

#[unsafe(no_mangle)]
pub extern "C" fn ts_query_cursor_exec(
    cursor: &mut TSQueryCursor,
    query: Option<&TSQuery>,
    node: TSNode,
) {
    ts_query_cursor_exec_with_options(cursor, query, node, None);
}

#[unsafe(no_mangle)]
extern "C" fn ts_query_cursor_exec_with_options(
    cursor: &mut TSQueryCursor,
    query: Option<&TSQuery>,
    node: TSNode,
    options: Option<&TSQueryCursorOptions>,
) {
    for (id, _) in &mut cursor.lent.recent {
        *id = None;
    }
    guard(|| {
        cursor.search = None;
        let query = query?.query.clone();
        let (node, source) = node.with_source()?;
        cursor.search = Some(Search {
            run: OwnedQueryRun::new(&cursor.settings, query, node),
            source,
            options: options.copied().unwrap_or_default(),
            deadline: cursor.timeout.start(),
            has_cut_short: false,
        });
        Some(())
    });
}

#[unsafe(no_mangle)]
pub extern "C" fn ts_query_cursor_next_match(
    cursor: &mut TSQueryCursor,
    out: Out<'_, TSQueryMatch>,
) -> bool {
    cursor
        .advance(false)
        .map(|(found, _)| give(out, found))
        .is_some()
}

#[unsafe(no_mangle)]
extern "C" fn ts_query_cursor_next_capture(
    cursor: &mut TSQueryCursor,
    match_out: Out<'_, TSQueryMatch>,
    index_out: Out<'_, u32>,
) -> bool {
    let Some((found, index)) = cursor.advance(true) else {
        return false;
    };
    give(match_out, found);
    give(index_out, index as u32);
    true
}

#[unsafe(no_mangle)]
extern "C" fn ts_query_cursor_remove_match(cursor: &mut TSQueryCursor, id: u32) {
    if let Some(search) = &mut cursor.search {
        guard(|| search.run.with_mut(|run| run.remove_match(id)));
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn ts_query_cursor_did_exceed_match_limit(cursor: &TSQueryCursor) -> bool {
    (cursor.search.as_ref())
        .is_some_and(|search| search.has_cut_short || search.run.get().did_exceed_match_limit())
}

#[unsafe(no_mangle)]
extern "C" fn ts_query_cursor_match_limit(cursor: &TSQueryCursor) -> u32 {
    cursor.settings.match_limit()
}

#[unsafe(no_mangle)]
extern "C" fn ts_query_cursor_set_match_limit(cursor: &mut TSQueryCursor, limit: u32) {
    cursor.set(|settings| settings.set_match_limit(limit));
}

#[unsafe(no_mangle)]
extern "C" fn ts_query_cursor_set_timeout_micros(cursor: &mut TSQueryCursor, timeout: Timeout) {
    cursor.timeout = timeout;
}

#[unsafe(no_mangle)]
extern "C" fn ts_query_cursor_timeout_micros(cursor: &TSQueryCursor) -> Timeout {
    cursor.timeout
}

#[unsafe(no_mangle)]
extern "C" fn ts_query_cursor_set_max_start_depth(cursor: &mut TSQueryCursor, depth: u32) {
    cursor.set(|settings| _ = settings.set_max_start_depth(Some(depth)));
}

#[unsafe(no_mangle)]
extern "C" fn ts_query_cursor_set_byte_range(
    cursor: &mut TSQueryCursor,
    start: u32,
    end: u32,
) -> bool {
    cursor.set(|settings| _ = settings.set_byte_range(start as usize..end as usize));
    is_range(start, end)
}

#[unsafe(no_mangle)]
extern "C" fn ts_query_cursor_set_point_range(
    cursor: &mut TSQueryCursor,
    start: TSPoint,
    end: TSPoint,
) -> bool {
    cursor.set(|settings| _ = settings.set_point_range(start.into()..end.into()));
    is_range::<Point>(start.into(), end.into())
}

#[unsafe(no_mangle)]
extern "C" fn ts_query_cursor_set_containing_byte_range(
    cursor: &mut TSQueryCursor,
    start: u32,
    end: u32,
) -> bool {
    cursor.set(|settings| _ = settings.set_containing_byte_range(start as usize..end as usize));
    is_range(start, end)
}

#[unsafe(no_mangle)]
extern "C" fn ts_query_cursor_set_containing_point_range(
    cursor: &mut TSQueryCursor,
    start: TSPoint,
    end: TSPoint,
) -> bool {
    cursor.set(|settings| _ = settings.set_containing_point_range(start.into()..end.into()));
    is_range::<Point>(start.into(), end.into())
}
