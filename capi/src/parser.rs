//! Parsers.

use std::ffi::{c_char, c_int, c_uint, c_void};
use std::mem::MaybeUninit;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};

use treewright::{Encoding, LogType, ParseOptions, ParseState, Parser, Point, Range, Tree};

use crate::language::LanguagePointer;
use crate::position::{TSPoint, TSRange};
use crate::timeout::{Deadline, Timeout};
use crate::tree::TSTree;
use crate::{Out, borrow, delete, file_of, guard, lend};

#[derive(Default)]
pub struct TSParser {
    parser: Parser,
    language: LanguagePointer,
    /// The parser's ranges, in the form in which they are lent.
    ranges: Vec<TSRange>,
    logger: TSLogger,
    /// The descriptor for graphs. It is closed when it is replaced, but not with the parser.
    graphs: Option<c_int>,
    timeout: Timeout,
    /// Null, or a flag that the caller keeps alive and may set from any thread.
    cancellation_flag: *const AtomicUsize,
}

type Read = unsafe extern "C" fn(*mut c_void, u32, TSPoint, &mut u32) -> *const u8;
type Decode = unsafe extern "C" fn(*const u8, u32, &mut i32) -> u32;

#[repr(C)]
struct TSInput {
    payload: *mut c_void,
    read: Option<Read>,
    encoding: c_uint,
    /// Callers leave it unset unless the encoding is custom.
    decode: MaybeUninit<Option<Decode>>,
}

#[repr(C)]
struct TSParseState {
    payload: *mut c_void,
    current_byte_offset: u32,
    has_error: bool,
}

#[repr(C)]
#[derive(Default)]
struct TSParseOptions {
    payload: *mut c_void,
    progress_callback: Option<unsafe extern "C" fn(&mut TSParseState) -> bool>,
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
struct TSLogger {
    payload: *mut c_void,
    log: Option<unsafe extern "C" fn(*mut c_void, c_uint, *const c_char)>,
}

// SAFETY: it is only called on the thread that the C caller parses on.
unsafe impl Send for TSLogger {}

/// The values of `TSInputEncoding`, up to the custom one.
pub const ENCODINGS: [Encoding<'_>; 3] = [Encoding::Utf8, Encoding::Utf16Le, Encoding::Utf16Be];
const CUSTOM_ENCODING: c_uint = 3;

impl TSLogger {
    fn say(&self, source: LogType, message: &str) {
        let source = match source {
            LogType::Parse => 0,
            LogType::Lex => 1,
        };
        let message = format!("{message}\0");
        if let Some(log) = self.log {
            // SAFETY: the caller's function, with its payload and a C string.
            unsafe { log(self.payload, source, message.as_ptr().cast()) };
        }
    }
}

impl TSParseOptions {
    fn cancels(&self, state: &ParseState) -> bool {
        let mut state = TSParseState {
            payload: self.payload,
            current_byte_offset: state.current_byte_offset() as u32,
            has_error: state.has_error(),
        };
        // SAFETY: the caller's function, with its payload.
        self.progress_callback
            .is_some_and(|callback| unsafe { callback(&mut state) })
    }
}

impl TSParser {
    fn run(
        &mut self,
        old_tree: Option<&TSTree>,
        options: TSParseOptions,
        parse: impl FnOnce(&mut Parser, Option<&Tree>, Option<ParseOptions<'_>>) -> Option<Tree>,
    ) -> Option<Box<TSTree>> {
        // SAFETY: the caller keeps it alive.
        let (flag, deadline) = (
            unsafe { self.cancellation_flag.as_ref() },
            self.timeout.start(),
        );
        let progress = &mut |state: &ParseState| {
            let is_cancelled = flag.is_some_and(|flag| flag.load(Ordering::Relaxed) != 0)
                || deadline.is_some_and(Deadline::has_passed)
                || options.cancels(state);
            if is_cancelled {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        };
        let is_watched =
            flag.is_some() || deadline.is_some() || options.progress_callback.is_some();
        let options = is_watched.then(|| ParseOptions::new().progress_callback(progress));
        let old_tree = old_tree.map(|tree| tree.held.get());
        let result = self.guarded(|parser| parse(parser, old_tree, options))?;
        Some(TSTree::new(result?, self.language))
    }

    /// Does some work with the parser. After a panic its working memory may be in any state, so it is replaced.
    pub fn guarded<T>(&mut self, work: impl FnOnce(&mut Parser) -> T) -> Option<T> {
        let result = guard(|| Some(work(&mut self.parser)));
        if result.is_none() {
            guard(|| {
                self.renew();
                ts_parser_set_language(self, self.language)
            });
        }
        result
    }

    /// Starts afresh, with the same settings but no language.
    fn renew(&mut self) {
        let repairs = self.parser.repair();
        self.parser = Parser::new();
        self.parser.set_repair(repairs);
        // They were accepted before.
        let _ = self.set_ranges(&self.ranges.clone());
        ts_parser_set_logger(self, self.logger);
        if let Some(file) = self.graphs.and_then(file_of) {
            self.parser.print_dot_graphs(&file);
        }
    }

    fn set_ranges(&mut self, ranges: &[TSRange]) -> bool {
        let ranges = Vec::from_iter(ranges.iter().copied().map(Range::from));
        if self.parser.set_included_ranges(&ranges).is_err() {
            return false;
        }
        let accepted = self.parser.included_ranges();
        self.ranges = accepted.into_iter().map(TSRange::from).collect();
        true
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn ts_parser_new() -> Option<Box<TSParser>> {
    guard(|| {
        let mut parser = Box::<TSParser>::default();
        parser.set_ranges(&[]);
        Some(parser)
    })
}

#[unsafe(no_mangle)]
extern "C" fn ts_parser_delete(parser: Option<Box<TSParser>>) {
    delete(parser);
}

#[unsafe(no_mangle)]
extern "C" fn ts_parser_language(parser: &TSParser) -> LanguagePointer {
    parser.language
}

#[unsafe(no_mangle)]
pub extern "C" fn ts_parser_set_language(parser: &mut TSParser, pointer: LanguagePointer) -> bool {
    parser.language = LanguagePointer::default();
    guard(|| {
        let Some(language) = pointer.load() else {
            parser.renew();
            return true;
        };
        if parser.parser.set_language(&language).is_err() {
            parser.renew();
            return false;
        }
        parser.language = pointer;
        true
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn ts_parser_set_included_ranges(
    parser: &mut TSParser,
    ranges: *const TSRange,
    count: u32,
) -> bool {
    // SAFETY: the caller passes an array with its length. It is copied first, since it may be the
    // one that this parser lent.
    let ranges = unsafe { borrow(ranges, count) }.to_vec();
    guard(|| parser.set_ranges(&ranges))
}

#[unsafe(no_mangle)]
extern "C" fn ts_parser_included_ranges(parser: &TSParser, count: Out<'_, u32>) -> *const TSRange {
    lend(&parser.ranges, count)
}

#[unsafe(no_mangle)]
extern "C" fn ts_parser_parse(
    parser: &mut TSParser,
    old_tree: Option<&TSTree>,
    input: TSInput,
) -> Option<Box<TSTree>> {
    ts_parser_parse_with_options(parser, old_tree, input, TSParseOptions::default())
}

#[unsafe(no_mangle)]
extern "C" fn ts_parser_parse_with_options(
    parser: &mut TSParser,
    old_tree: Option<&TSTree>,
    input: TSInput,
    options: TSParseOptions,
) -> Option<Box<TSTree>> {
    let read = input.read?;
    let read = &mut |byte: usize, point: Point| {
        let mut length = 0;
        // SAFETY: the caller's function, with its payload. What it returns lasts until the next
        // call, and the runtime has copied it by then.
        unsafe {
            let piece = read(input.payload, byte as u32, point.into(), &mut length);
            borrow(piece, length)
        }
    };
    let custom;
    let encoding = if input.encoding == CUSTOM_ENCODING {
        // SAFETY: with this encoding, the caller sets it.
        let decode = unsafe { input.decode.assume_init() }?;
        custom = move |bytes: &[u8]| {
            let mut character = -1;
            // SAFETY: the caller's function, with some bytes and their length.
            let width = unsafe { decode(bytes.as_ptr(), bytes.len() as u32, &mut character) };
            (character, width)
        };
        Encoding::Custom(&custom)
    } else {
        *ENCODINGS.get(input.encoding as usize)?
    };
    parser.run(old_tree, options, |parser, old_tree, options| {
        parser.parse_pieces(read, encoding, old_tree, options)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ts_parser_parse_string(
    parser: &mut TSParser,
    old_tree: Option<&TSTree>,
    text: *const u8,
    length: u32,
) -> Option<Box<TSTree>> {
    // SAFETY: the same contract.
    unsafe { ts_parser_parse_string_encoding(parser, old_tree, text, length, 0) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn ts_parser_parse_string_encoding(
    parser: &mut TSParser,
    old_tree: Option<&TSTree>,
    text: *const u8,
    length: u32,
    encoding: c_uint,
) -> Option<Box<TSTree>> {
    // SAFETY: the caller passes a string with its length.
    let text = unsafe { borrow(text, length) };
    let encoding = *ENCODINGS.get(encoding as usize)?;
    parser.run(
        old_tree,
        TSParseOptions::default(),
        |parser, old_tree, options| parser.parse_slice(text, encoding, old_tree, options),
    )
}

#[unsafe(no_mangle)]
extern "C" fn ts_parser_reset(parser: &mut TSParser) {
    guard(|| parser.parser.reset());
}

#[unsafe(no_mangle)]
extern "C" fn ts_parser_set_timeout_micros(parser: &mut TSParser, timeout: Timeout) {
    parser.timeout = timeout;
}

#[unsafe(no_mangle)]
extern "C" fn ts_parser_timeout_micros(parser: &TSParser) -> Timeout {
    parser.timeout
}

#[unsafe(no_mangle)]
extern "C" fn ts_parser_set_cancellation_flag(parser: &mut TSParser, flag: *const AtomicUsize) {
    parser.cancellation_flag = flag;
}

#[unsafe(no_mangle)]
extern "C" fn ts_parser_cancellation_flag(parser: &TSParser) -> *const AtomicUsize {
    parser.cancellation_flag
}

#[unsafe(no_mangle)]
pub extern "C" fn tw_parser_set_repair(parser: &mut TSParser, repair: bool) {
    parser.parser.set_repair(repair);
}

#[unsafe(no_mangle)]
extern "C" fn ts_parser_set_logger(parser: &mut TSParser, logger: TSLogger) {
    parser.logger = logger;
    let say = move |source, message: &str| logger.say(source, message);
    guard(|| {
        parser
            .parser
            .set_logger(logger.log.map(|_| Box::new(say) as _))
    });
}

#[unsafe(no_mangle)]
extern "C" fn ts_parser_logger(parser: &TSParser) -> TSLogger {
    parser.logger
}

#[unsafe(no_mangle)]
unsafe extern "C" fn ts_parser_print_dot_graphs(parser: &mut TSParser, descriptor: c_int) {
    if let Some(old) = parser.graphs.filter(|&old| old != descriptor) {
        // SAFETY: the caller handed it over.
        unsafe { libc::close(old) };
    }
    parser.graphs = (descriptor >= 0).then_some(descriptor);
    guard(|| match file_of(descriptor) {
        Some(file) => parser.parser.print_dot_graphs(&file),
        None => parser.parser.stop_printing_dot_graphs(),
    });
}

/// Tree-sitter's Rust binding copies a descriptor with this before it hands that over for graphs.
#[unsafe(no_mangle)]
unsafe extern "C" fn _ts_dup(
    #[cfg(unix)] descriptor: c_int,
    #[cfg(windows)] handle: libc::intptr_t,
) -> c_int {
    // SAFETY: the caller passes an open file. On Windows, the descriptor that borrows its handle is never closed.
    unsafe {
        #[cfg(windows)]
        let descriptor = libc::open_osfhandle(handle, 0);
        libc::dup(descriptor)
    }
}
