//! The columns of a search's result.

use std::sync::Arc;

use arrow_array::builder::{LargeStringBuilder, UInt32Builder, UInt64Builder};
use arrow_array::{ArrayRef, RecordBatch};
use arrow_schema::{DataType, Field, Schema, SchemaRef};
use treewright::Node;

pub const POSITIONS: [&str; 6] = [
    "start_byte",
    "end_byte",
    "start_row",
    "start_column",
    "end_row",
    "end_column",
];

/// The values of [`POSITIONS`].
#[inline]
pub fn positions(node: Node<'_>) -> [u32; 6] {
    let (start, end) = (node.start_position(), node.end_position());
    [
        node.start_byte(),
        node.end_byte(),
        start.row,
        start.column,
        end.row,
        end.column,
    ]
    .map(|it| it as u32)
}

pub fn number(name: &str) -> Field {
    Field::new(name, DataType::UInt32, true)
}

/// Its offsets have 64 bits, since one node's text can pass 2 GiB.
pub fn string(name: &str) -> Field {
    Field::new(name, DataType::LargeUtf8, true)
}

pub fn schema(is_of_texts: bool) -> SchemaRef {
    let name = if is_of_texts {
        Field::new("index", DataType::UInt64, true)
    } else {
        string("path")
    };
    let first = [
        name,
        number("pattern"),
        number("match"),
        string("capture"),
        string("kind"),
    ];
    let fields = first
        .into_iter()
        .chain(POSITIONS.map(number))
        .chain([string("text"), string("error")]);
    Arc::new(Schema::new(Vec::from_iter(fields)))
}

/// What tells the rows of one input from those of others.
#[derive(Clone, Copy)]
pub enum Name<'a> {
    Path(&'a str),
    Index(u64),
}

#[derive(Default)]
pub struct Rows {
    paths: LargeStringBuilder,
    indexes: UInt64Builder,
    patterns: UInt32Builder,
    matches: UInt32Builder,
    captures: LargeStringBuilder,
    kinds: LargeStringBuilder,
    positions: [UInt32Builder; 6],
    texts: LargeStringBuilder,
    errors: LargeStringBuilder,
    /// About how many bytes they take.
    pub size: usize,
}

/// The numbers and offsets of a row, and its two short names.
const ROW_BYTES: usize = 96;

impl Rows {
    #[inline]
    pub fn add_capture(
        &mut self,
        name: Name<'_>,
        [pattern, number]: [u32; 2],
        capture: &str,
        node: Node<'_>,
        text: &str,
    ) {
        self.add_name(name);
        self.patterns.append_value(pattern);
        self.matches.append_value(number);
        self.captures.append_value(capture);
        self.kinds.append_value(node.kind());
        for (column, value) in self.positions.iter_mut().zip(positions(node)) {
            column.append_value(value);
        }
        self.texts.append_value(text);
        self.errors.append_null();
        self.size += text.len();
    }

    pub fn add_error(&mut self, name: Name<'_>, error: &str) {
        self.add_name(name);
        let numbers = [&mut self.patterns, &mut self.matches]
            .into_iter()
            .chain(&mut self.positions);
        numbers.for_each(UInt32Builder::append_null);
        let strings = [&mut self.captures, &mut self.kinds, &mut self.texts];
        strings
            .into_iter()
            .for_each(LargeStringBuilder::append_null);
        self.errors.append_value(error);
    }

    #[inline]
    fn add_name(&mut self, name: Name<'_>) {
        self.size += ROW_BYTES;
        match name {
            Name::Index(index) => self.indexes.append_value(index),
            Name::Path(path) => {
                self.paths.append_value(path);
                self.size += path.len();
            }
        }
    }

    /// Takes all the rows out.
    pub fn finish(&mut self, schema: &SchemaRef) -> RecordBatch {
        let number = |column: &mut UInt32Builder| -> ArrayRef { Arc::new(column.finish()) };
        let string = |column: &mut LargeStringBuilder| -> ArrayRef { Arc::new(column.finish()) };
        let mut columns = vec![match schema.field(0).data_type() {
            DataType::UInt64 => Arc::new(self.indexes.finish()),
            _ => string(&mut self.paths),
        }];
        columns.extend([&mut self.patterns, &mut self.matches].map(number));
        columns.extend([&mut self.captures, &mut self.kinds].map(string));
        columns.extend(self.positions.each_mut().map(number));
        columns.extend([&mut self.texts, &mut self.errors].map(string));
        self.size = 0;
        RecordBatch::try_new(schema.clone(), columns).expect("the columns are those of the schema")
    }
}
