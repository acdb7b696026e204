//! Parsing through our shared C library, as a C host does.

use std::ffi::{CStr, c_char, c_void};
use std::path::Path;

use anyhow::Result;
use libloading::Library;
use tree_sitter::ffi::{TSNode, TSPoint, TSTreeCursor};
use tree_sitter_language::LanguageFn;
use treewright::{Point, Range};

use crate::outline::{Outline, Row};

type Pointer = *const c_void;

/// Declares the functions that are used, with the types that they have in `api.h`.
macro_rules! functions {
    ($($name:ident($($parameter:ty),*) $(-> $result:ty)?;)*) => {
        #[derive(Clone, Copy)]
        pub(super) struct CLibrary {
            $($name: unsafe extern "C" fn($($parameter),*) $(-> $result)?,)*
        }

        impl CLibrary {
            pub fn load(path: &Path) -> Result<Self> {
                // SAFETY: loading it runs nothing, and it is leaked, so its functions last. Its
                // symbols stay local, so they do not mix with stock's in this program.
                unsafe {
                    let library = Box::leak(Box::new(Library::new(path)?));
                    Ok(Self { $($name: *library.get(stringify!($name).as_bytes())?,)* })
                }
            }
        }
    };
}

functions! {
    ts_parser_new() -> Pointer;
    ts_parser_set_language(Pointer, *const ()) -> bool;
    ts_parser_parse_string(Pointer, Pointer, *const u8, u32) -> Pointer;
    ts_tree_root_node(Pointer) -> TSNode;
    ts_tree_delete(Pointer);
    ts_tree_cursor_new(TSNode) -> TSTreeCursor;
    ts_tree_cursor_delete(&mut TSTreeCursor);
    ts_tree_cursor_current_node(&TSTreeCursor) -> TSNode;
    ts_tree_cursor_current_depth(&TSTreeCursor) -> u32;
    ts_tree_cursor_current_field_name(&TSTreeCursor) -> *const c_char;
    ts_tree_cursor_goto_first_child(&mut TSTreeCursor) -> bool;
    ts_tree_cursor_goto_next_sibling(&mut TSTreeCursor) -> bool;
    ts_tree_cursor_goto_parent(&mut TSTreeCursor) -> bool;
    ts_node_type(TSNode) -> *const c_char;
    ts_node_is_named(TSNode) -> bool;
    ts_node_is_extra(TSNode) -> bool;
    ts_node_is_missing(TSNode) -> bool;
    ts_node_is_error(TSNode) -> bool;
    ts_node_has_error(TSNode) -> bool;
    ts_node_start_byte(TSNode) -> u32;
    ts_node_end_byte(TSNode) -> u32;
    ts_node_start_point(TSNode) -> TSPoint;
    ts_node_end_point(TSNode) -> TSPoint;
}

impl CLibrary {
    /// A function that parses each text with the same parser, which is never freed.
    pub fn parser(self, language: LanguageFn) -> impl FnMut(&[u8]) -> Outline<'static> {
        // SAFETY: a new parser, and a language that is loaded for good.
        let parser = unsafe {
            let parser = (self.ts_parser_new)();
            assert!((self.ts_parser_set_language)(parser, language.into_raw()()));
            parser
        };
        // SAFETY: the parser is live, and the tree and its cursor are freed after their last use.
        move |text| unsafe {
            let old = std::ptr::null();
            let tree = (self.ts_parser_parse_string)(parser, old, text.as_ptr(), text.len() as u32);
            assert!(!tree.is_null(), "the library made no tree");
            let mut cursor = (self.ts_tree_cursor_new)((self.ts_tree_root_node)(tree));
            let mut rows = Vec::new();
            'walk: loop {
                rows.push(self.row(&cursor));
                if !(self.ts_tree_cursor_goto_first_child)(&mut cursor) {
                    while !(self.ts_tree_cursor_goto_next_sibling)(&mut cursor) {
                        if !(self.ts_tree_cursor_goto_parent)(&mut cursor) {
                            break 'walk;
                        }
                    }
                }
            }
            (self.ts_tree_cursor_delete)(&mut cursor);
            (self.ts_tree_delete)(tree);
            Outline(rows)
        }
    }

    /// # Safety
    /// The cursor must be on a live tree, whose language lasts for good.
    unsafe fn row(&self, cursor: &TSTreeCursor) -> Row<'static> {
        let point = |it: TSPoint| Point::new(it.row as usize, it.column as usize);
        // SAFETY: passed on to the caller. Names belong to the language.
        unsafe {
            let name = |it: *const c_char| {
                (!it.is_null()).then(|| CStr::from_ptr(it).to_str().expect("names are UTF-8"))
            };
            let node = (self.ts_tree_cursor_current_node)(cursor);
            Row {
                depth: (self.ts_tree_cursor_current_depth)(cursor),
                field: name((self.ts_tree_cursor_current_field_name)(cursor)),
                kind: name((self.ts_node_type)(node)).expect("a node has a kind"),
                is_named: (self.ts_node_is_named)(node),
                is_extra: (self.ts_node_is_extra)(node),
                is_missing: (self.ts_node_is_missing)(node),
                is_error: (self.ts_node_is_error)(node),
                has_error: (self.ts_node_has_error)(node),
                range: Range {
                    start_byte: (self.ts_node_start_byte)(node) as usize,
                    end_byte: (self.ts_node_end_byte)(node) as usize,
                    start_point: point((self.ts_node_start_point)(node)),
                    end_point: point((self.ts_node_end_point)(node)),
                },
            }
        }
    }
}
