//! Descriptions of syntax errors, as plain structs that point into one owner.

use std::any::Any;
use std::ffi::{c_char, c_uint};
use std::ptr::null;

use treewright::{Diagnostic, Repair};

use crate::parser::{ENCODINGS, TSParser};
use crate::position::TSRange;
use crate::tree::TSTree;
use crate::{Out, borrow, delete, guard, lend};

#[repr(C)]
struct TWEdit {
    range: TSRange,
    text: *const c_char,
}

#[repr(C)]
struct TWRepair {
    message: *const c_char,
    edits: *const TWEdit,
    edit_count: u32,
}

#[repr(C)]
struct TWDiagnostic {
    message: *const c_char,
    range: TSRange,
    construct: *const c_char,
    construct_range: TSRange,
    expected: *const u16,
    repairs: *const TWRepair,
    expected_count: u32,
    repair_count: u32,
}

#[derive(Default)]
struct TWDiagnostics {
    diagnostics: Vec<TWDiagnostic>,
    /// The vectors that those point into.
    owned: Vec<Box<dyn Any>>,
}

impl TWDiagnostics {
    fn keep<T: 'static>(&mut self, items: Vec<T>) -> (*const T, u32) {
        let lent = (lend(&items, None), items.len() as u32);
        self.owned.push(Box::new(items));
        lent
    }

    fn keep_text(&mut self, text: impl std::fmt::Display) -> *const c_char {
        self.keep(format!("{text}\0").into_bytes()).0.cast()
    }

    fn keep_repair(&mut self, repair: &Repair) -> TWRepair {
        let edits = repair.edits.iter().map(|edit| TWEdit {
            range: edit.range.into(),
            text: self.keep_text(&edit.text),
        });
        let edits = edits.collect();
        let (edits, edit_count) = self.keep(edits);
        TWRepair {
            message: self.keep_text(repair),
            edits,
            edit_count,
        }
    }

    fn add(&mut self, error: &Diagnostic) {
        let repairs = error
            .repairs
            .iter()
            .map(|it| self.keep_repair(it))
            .collect();
        let (repairs, repair_count) = self.keep(repairs);
        let (expected, expected_count) =
            self.keep(error.expected.iter().map(|it| it.kind_id).collect());
        let construct = error.construct.as_ref();
        let diagnostic = TWDiagnostic {
            message: self.keep_text(error),
            range: error.range.into(),
            construct: construct.map_or(null(), |it| self.keep_text(&it.kind)),
            construct_range: construct.map_or(error.range, |it| it.range).into(),
            expected,
            repairs,
            expected_count,
            repair_count,
        };
        self.diagnostics.push(diagnostic);
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn tw_parser_diagnose(
    parser: &mut TSParser,
    tree: &TSTree,
    text: *const u8,
    length: u32,
    encoding: c_uint,
    most: u32,
) -> Option<Box<TWDiagnostics>> {
    // SAFETY: the caller passes a string with its length.
    let text = unsafe { borrow(text, length) };
    let encoding = *ENCODINGS.get(encoding as usize)?;
    let errors =
        parser.guarded(|it| it.diagnose_slice(text, encoding, tree.held.get(), most as usize))?;
    guard(|| {
        let mut diagnostics = Box::<TWDiagnostics>::default();
        errors.iter().for_each(|error| diagnostics.add(error));
        Some(diagnostics)
    })
}

#[unsafe(no_mangle)]
extern "C" fn tw_diagnostics_list(
    diagnostics: Option<&TWDiagnostics>,
    count: Out<'_, u32>,
) -> *const TWDiagnostic {
    lend(diagnostics.map_or(&[], |it| &it.diagnostics), count)
}

#[unsafe(no_mangle)]
extern "C" fn tw_diagnostics_delete(diagnostics: Option<Box<TWDiagnostics>>) {
    delete(diagnostics);
}
