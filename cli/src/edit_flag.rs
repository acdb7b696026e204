//! An edit as it is written on the command line: `POSITION DELETED_BYTES TEXT`.

use std::str::FromStr;

use anyhow::{Context, Result, ensure};
use treewright::{InputEdit, Point};

use treewright_tools::source::{Edit, Source};

#[derive(Clone, Debug)]
pub struct EditFlag {
    written: String,
    position: Position,
    deleted_bytes: usize,
    text: String,
}

#[derive(Clone, Copy, Debug)]
enum Position {
    Offset(usize),
    Point(Point),
    End,
}

impl FromStr for EditFlag {
    type Err = &'static str;

    fn from_str(written: &str) -> Result<Self, Self::Err> {
        Self::read(written).ok_or(
            "an edit is \"POSITION DELETED_BYTES TEXT\", where POSITION is an offset, ROW,COLUMN or $ \
             (paths go before --edits)",
        )
    }
}

impl EditFlag {
    fn read(written: &str) -> Option<Self> {
        let mut words = written.splitn(3, ' ');
        let position = words.next()?;
        let position = match position.split_once(',') {
            Some((row, column)) => {
                Position::Point(Point::new(row.parse().ok()?, column.parse().ok()?))
            }
            None if position == "$" => Position::End,
            None => Position::Offset(position.parse().ok()?),
        };
        Some(Self {
            written: written.to_owned(),
            position,
            deleted_bytes: words.next()?.parse().ok()?,
            text: words.next().unwrap_or_default().to_owned(),
        })
    }

    pub fn apply(&self, source: &mut Source) -> Result<InputEdit> {
        let (written, length, encoding) = (&self.written, source.bytes().len(), source.encoding());
        let outside =
            || format!("the edit {written:?} reaches outside the text, which has {length} bytes");
        let start = match self.position {
            Position::Offset(offset) => offset,
            Position::Point(point) => source.offset_at(point).with_context(outside)?,
            Position::End => length,
        };
        ensure!(
            start.is_multiple_of(encoding.unit())
                && self.deleted_bytes.is_multiple_of(encoding.unit()),
            "the edit {written:?} splits a UTF-16 code unit"
        );
        let deleted = start..start.saturating_add(self.deleted_bytes);
        source
            .apply(&Edit {
                deleted,
                inserted: encoding.encode(&self.text),
            })
            .with_context(outside)
    }
}
