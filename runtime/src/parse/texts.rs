//! The parser's methods for each form that a text can come in.

use bytemuck::cast_slice;

use super::{ParseOptions, Parser};
use crate::lex::{Decode, Encoding, MAX_LENGTH, Text};
use crate::position::Point;
use crate::tree::Tree;

impl Parser {
    /// The length in bytes of the shortest text that is refused, which is 4 GiB less 1 MiB.
    pub const TOO_MANY_BYTES: usize = MAX_LENGTH as usize;

    /// Parses UTF-8 text. `old_tree` is the tree of an earlier version, on which [`Tree::edit`] has
    /// been called for each change since. It makes the parse faster, and never changes the result.
    pub fn parse(&mut self, text: impl AsRef<[u8]>, old_tree: Option<&Tree>) -> Option<Tree> {
        self.parse_slice(text.as_ref(), Encoding::Utf8, old_tree, None)
    }

    /// Parses text in any encoding, with options.
    pub fn parse_slice(
        &mut self,
        text: &[u8],
        encoding: Encoding<'_>,
        old_tree: Option<&Tree>,
        options: Option<ParseOptions<'_>>,
    ) -> Option<Tree> {
        if text.len() >= Self::TOO_MANY_BYTES {
            return None;
        }
        self.run(Text::Whole(text), encoding, old_tree, options)
    }

    /// Parses text in any encoding that comes in pieces. `callback` is given a byte offset and its
    /// point, and returns some of the text from there: any amount, but none only at the end.
    pub fn parse_pieces<T: AsRef<[u8]>>(
        &mut self,
        callback: &mut impl FnMut(usize, Point) -> T,
        encoding: Encoding<'_>,
        old_tree: Option<&Tree>,
        options: Option<ParseOptions<'_>>,
    ) -> Option<Tree> {
        let read = &mut |offset, point, take: &mut dyn FnMut(&[u8])| {
            take(callback(offset, point).as_ref())
        };
        self.run(Text::Pieces(read), encoding, old_tree, options)
    }

    /// Parses UTF-8 text that comes in pieces, as from a rope. See [`Self::parse_pieces`].
    ///
    /// ```
    /// # use treewright::{Parser, Point};
    /// let mut parser = Parser::new();
    /// parser.set_language(&tree_sitter_json::LANGUAGE.into())?;
    /// let lines = ["[1,\n", " 2]\n"];
    /// let mut read = |_, at: Point| lines.get(at.row).map_or("", |line| &line[at.column..]);
    /// let tree = parser.parse_with_options(&mut read, None, None).unwrap();
    /// assert_eq!(tree.root_node().to_sexp(), "(document (array (number) (number)))");
    /// # Ok::<(), treewright::LanguageError>(())
    /// ```
    pub fn parse_with_options<T: AsRef<[u8]>, F: FnMut(usize, Point) -> T>(
        &mut self,
        callback: &mut F,
        old_tree: Option<&Tree>,
        options: Option<ParseOptions<'_>>,
    ) -> Option<Tree> {
        self.parse_pieces(callback, Encoding::Utf8, old_tree, options)
    }

    /// Parses UTF-16 text whose code units lie in memory with the low byte first. The tree's
    /// offsets and columns still count bytes.
    pub fn parse_utf16_le(
        &mut self,
        input: impl AsRef<[u16]>,
        old_tree: Option<&Tree>,
    ) -> Option<Tree> {
        self.parse_slice(
            cast_slice(input.as_ref()),
            Encoding::Utf16Le,
            old_tree,
            None,
        )
    }

    /// Like [`Self::parse_utf16_le`], with the high byte first.
    pub fn parse_utf16_be(
        &mut self,
        input: impl AsRef<[u16]>,
        old_tree: Option<&Tree>,
    ) -> Option<Tree> {
        self.parse_slice(
            cast_slice(input.as_ref()),
            Encoding::Utf16Be,
            old_tree,
            None,
        )
    }

    /// Like [`Self::parse_utf16_le`], for text in pieces. The offset and the column that `callback`
    /// is given count code units.
    pub fn parse_utf16_le_with_options<T: AsRef<[u16]>, F: FnMut(usize, Point) -> T>(
        &mut self,
        callback: &mut F,
        old_tree: Option<&Tree>,
        options: Option<ParseOptions<'_>>,
    ) -> Option<Tree> {
        self.parse_units(callback, Encoding::Utf16Le, old_tree, options)
    }

    /// Like [`Self::parse_utf16_le_with_options`], with the high byte first.
    pub fn parse_utf16_be_with_options<T: AsRef<[u16]>, F: FnMut(usize, Point) -> T>(
        &mut self,
        callback: &mut F,
        old_tree: Option<&Tree>,
        options: Option<ParseOptions<'_>>,
    ) -> Option<Tree> {
        self.parse_units(callback, Encoding::Utf16Be, old_tree, options)
    }

    /// Like [`Self::parse_with_options`], for text that `D` decodes.
    pub fn parse_custom_encoding<D: Decode, T: AsRef<[u8]>, F: FnMut(usize, Point) -> T>(
        &mut self,
        callback: &mut F,
        old_tree: Option<&Tree>,
        options: Option<ParseOptions<'_>>,
    ) -> Option<Tree> {
        self.parse_pieces(
            callback,
            Encoding::Custom(&|bytes| D::decode(bytes)),
            old_tree,
            options,
        )
    }

    fn parse_units<T: AsRef<[u16]>>(
        &mut self,
        callback: &mut impl FnMut(usize, Point) -> T,
        encoding: Encoding<'_>,
        old_tree: Option<&Tree>,
        options: Option<ParseOptions<'_>>,
    ) -> Option<Tree> {
        let read = &mut |offset: usize, point: Point, take: &mut dyn FnMut(&[u8])| {
            let units = callback(offset / 2, Point::new(point.row, point.column / 2));
            take(
                cast_slice(units.as_ref())
                    .get(offset % 2..)
                    .unwrap_or_default(),
            );
        };
        self.run(Text::Pieces(read), encoding, old_tree, options)
    }
}
