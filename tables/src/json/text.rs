//! How the JSON is laid out in lines, and finding a value's line again.

use std::collections::HashMap;
use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::Formatter;
use serde_json::value::RawValue;

pub(super) fn write(value: &impl Serialize) -> String {
    let mut serializer = serde_json::Serializer::with_formatter(Vec::new(), ItemPerLine::default());
    (value.serialize(&mut serializer)).expect("all keys are strings, and the output is memory");
    let mut bytes = serializer.into_inner();
    bytes.push(b'\n');
    String::from_utf8(bytes).expect("JSON is UTF-8")
}

/// Gives a line to each member of the outer objects and each item of the outermost lists. Whatever
/// is inside an item stays on its line.
#[derive(Default)]
struct ItemPerLine {
    /// The open objects and lists that are spread over lines.
    indent: usize,
    /// How deep it is in lists, and in the objects within those.
    depth_in_list: usize,
    is_empty: bool,
}

impl ItemPerLine {
    fn is_spread(&self) -> bool {
        self.depth_in_list <= 1
    }

    fn open<W: Write + ?Sized>(&mut self, out: &mut W, bracket: u8) -> io::Result<()> {
        self.depth_in_list += usize::from(bracket == b'[' || self.depth_in_list > 0);
        self.indent += usize::from(self.is_spread());
        self.is_empty = true;
        out.write_all(&[bracket])
    }

    fn close<W: Write + ?Sized>(&mut self, out: &mut W, bracket: u8) -> io::Result<()> {
        self.indent -= usize::from(self.is_spread());
        if !std::mem::take(&mut self.is_empty) {
            self.separate(out, true)?;
        }
        self.depth_in_list = self.depth_in_list.saturating_sub(1);
        out.write_all(&[bracket])
    }

    fn separate<W: Write + ?Sized>(&mut self, out: &mut W, is_first: bool) -> io::Result<()> {
        self.is_empty = false;
        if !is_first {
            out.write_all(b",")?;
        }
        if self.is_spread() {
            write!(out, "\n{:1$}", "", 2 * self.indent)?;
        }
        Ok(())
    }
}

impl Formatter for ItemPerLine {
    fn begin_array<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.open(out, b'[')
    }

    fn end_array<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.close(out, b']')
    }

    fn begin_array_value<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        self.separate(out, first)
    }

    fn begin_object<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.open(out, b'{')
    }

    fn end_object<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.close(out, b'}')
    }

    fn begin_object_key<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        self.separate(out, first)
    }

    fn begin_object_value<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        out.write_all(if self.is_spread() { b": " } else { b":" })
    }
}

/// The line and column of the item `index` of the list that the members in `path` lead to. Where
/// those lead nowhere, it is the place of the last value on the way.
pub(super) fn locate(json: &str, path: &[&str], index: Option<usize>) -> (usize, usize) {
    let mut value = json.trim_start();
    for &name in path {
        let members = serde_json::from_str::<HashMap<String, &RawValue>>(value).unwrap_or_default();
        value = members.get(name).map_or(value, |member| member.get());
    }
    if let Some(index) = index {
        let items = serde_json::from_str::<Vec<&RawValue>>(value).unwrap_or_default();
        value = items.get(index).map_or(value, |item| item.get());
    }
    // Raw values borrow from the text.
    let before = &json[..value.as_ptr().addr() - json.as_ptr().addr()];
    let line_start = before.rfind('\n').map_or(0, |at| at + 1);
    (
        before.matches('\n').count() + 1,
        before.len() - line_start + 1,
    )
}
