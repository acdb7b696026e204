//! Each way to hand over a text gives stock's tree.

use treewright::Point;
use treewright_test::text::{in_pieces, range_of};
use treewright_test::{ours, stock};

use crate::languages::{ALL, JAVASCRIPT, JSON, Published, assert_same};

/// Calls `check` with a parser of ours, one of stock's, and a text, which is at times broken.
fn for_each_text(mut check: impl FnMut(&mut treewright::Parser, &mut tree_sitter::Parser, &str)) {
    for published in ALL {
        for language in Published::both_ways(published) {
            let (mut mine, mut theirs) = (ours::parser(&language), published.stock_parser());
            for sample in published.samples(8) {
                check(
                    &mut mine,
                    &mut theirs,
                    &String::from_utf8_lossy(&sample.text),
                );
            }
        }
    }
}

fn piece<T>(text: &[T], offset: usize, size: usize) -> &[T] {
    &text[offset.min(text.len())..text.len().min(offset + size)]
}

#[test]
fn pieces() {
    for_each_text(|mine, theirs, text| {
        let text = text.as_bytes();
        let expected = theirs.parse(text, None).unwrap();
        for size in [1, 4, 5, 64] {
            let mut read = in_pieces(text, size);
            assert_same(
                &mine.parse_with_options(&mut read, None, None).unwrap(),
                &expected,
                text,
            );
        }
    });
}

#[test]
fn no_piece_is_asked_for_inside_a_character() {
    for (padding, letter) in [("", "é"), (" ", "é"), ("", "€"), ("", "𝄞"), (" ", "𝄞")] {
        let text = format!("{padding}[\"{}\"]", letter.repeat(40_000));
        let mut parser = ours::parser(JSON.tables());
        let mut read = |offset: usize, _| &text[offset.min(text.len())..];
        // An old tree makes the first pieces short.
        let old = parser.parse(&text, None);
        for old in [None, old.as_ref()] {
            let tree = parser.parse_with_options(&mut read, old, None);
            assert_eq!(tree.unwrap().root_node().end_byte(), text.len());
        }

        let units: Vec<_> = text.encode_utf16().map(u16::to_le).collect();
        let mut read = |offset: usize, _| {
            let rest = &units[offset.min(units.len())..];
            assert!(
                rest.first()
                    .is_none_or(|&it| u16::from_le(it) >> 10 != 0x37)
            );
            rest
        };
        let tree = parser.parse_utf16_le_with_options(&mut read, None, None);
        assert_eq!(tree.unwrap().root_node().end_byte(), 2 * units.len());
    }
}

#[test]
fn lines_found_by_their_points() {
    for_each_text(|mine, theirs, text| {
        let lines: Vec<_> = text
            .as_bytes()
            .split_inclusive(|&byte| byte == b'\n')
            .collect();
        let mut read = |_, point: Point| {
            lines
                .get(point.row)
                .map_or(&[][..], |line| &line[point.column..])
        };
        let tree = mine.parse_with_options(&mut read, None, None).unwrap();
        assert_same(&tree, &theirs.parse(text, None).unwrap(), text);
    });
}

#[test]
fn a_byte_order_mark_and_crlf() {
    for_each_text(|mine, theirs, text| {
        let text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        assert_same(
            &mine.parse(&text, None).unwrap(),
            &theirs.parse(&text, None).unwrap(),
            text,
        );
    });
}

#[test]
fn utf16() {
    for_each_text(|mine, theirs, text| {
        let little: Vec<_> = text.encode_utf16().map(u16::to_le).collect();
        let big: Vec<_> = text.encode_utf16().map(u16::to_be).collect();
        let expected = theirs.parse_utf16_le(&little, None).unwrap();
        let trees = [
            mine.parse_utf16_le(&little, None),
            mine.parse_utf16_be(&big, None),
            mine.parse_utf16_le_with_options(
                &mut |offset, _| piece(&little, offset, 3),
                None,
                None,
            ),
            mine.parse_utf16_be_with_options(&mut |offset, _| piece(&big, offset, 3), None, None),
        ];
        for tree in trees {
            assert_same(&tree.unwrap(), &expected, text);
        }
    });
}

/// They are longer than the window, and have runs beyond ASCII with bad bytes and half surrogates in them.
#[test]
fn long_tokens_in_any_encoding() {
    let mut random = fastrand::Rng::with_seed(1);
    let pieces: [&[u8]; 7] = [
        b"some words ",
        "é".as_bytes(),
        "漢字".as_bytes(),
        "𝄞".as_bytes(),
        b"\xE6\xBC",
        b"\xFF",
        b"*",
    ];
    for language in JAVASCRIPT.both_ways() {
        let (mut mine, mut theirs) = (ours::parser(&language), JAVASCRIPT.stock_parser());
        for (count, choices) in [(30, 7), (300, 4), (20_000, 1), (20_000, 4), (20_000, 7)] {
            let mut filler = || {
                Vec::from_iter(
                    (0..count).flat_map(|_| pieces[random.usize(..choices)].iter().copied()),
                )
            };
            let text = [
                b"/*",
                &*filler(),
                b"*/ f('",
                &filler(),
                b"', x\xC3\xA9) // ",
                &filler(),
            ]
            .concat();
            assert_same(
                &mine.parse(&text, None).unwrap(),
                &theirs.parse(&text, None).unwrap(),
                "UTF-8",
            );

            let text = String::from_utf8_lossy(&text);
            let halved = |unit: u16| if unit == 0xFFFD { 0xDC00 } else { unit }.to_le();
            let units = Vec::from_iter(text.encode_utf16().map(halved));
            let expected = theirs.parse_utf16_le(&units, None).unwrap();
            assert_same(
                &mine.parse_utf16_le(&units, None).unwrap(),
                &expected,
                "UTF-16",
            );
            let read = &mut |offset, _| piece(&units, offset, 1001);
            assert_same(
                &mine.parse_utf16_le_with_options(read, None, None).unwrap(),
                &expected,
                "UTF-16 in pieces",
            );
        }
    }
}

#[test]
fn a_custom_encoding_may_spell_ascii_in_several_bytes() {
    /// A tilde and the byte after it stand for that byte.
    struct Escaped;
    impl treewright::Decode for Escaped {
        fn decode(bytes: &[u8]) -> (i32, u32) {
            match *bytes {
                [b'~', byte, ..] => (byte.into(), 2),
                [byte, ..] => (byte.into(), 1),
                [] => (0, 0),
            }
        }
    }
    let text =
        "x; c~lass A { m() { retur~n '~' + 1 } } // a~\nb; /* *~/ c; // the end of the text\n";
    for language in JAVASCRIPT.both_ways() {
        let mut parser = ours::parser(&language);
        let tree = parser.parse_custom_encoding::<Escaped, _, _>(
            &mut |offset, _| piece(text.as_bytes(), offset, 999),
            None,
            None,
        );
        let plain = parser.parse(text.replace('~', ""), None);
        assert_eq!(
            tree.unwrap().root_node().to_sexp(),
            plain.unwrap().root_node().to_sexp()
        );
    }
}

#[test]
fn a_custom_encoding() {
    /// Inverted Latin-1, in which not even a line feed is what it seems.
    struct Inverted;
    impl treewright::Decode for Inverted {
        fn decode(bytes: &[u8]) -> (i32, u32) {
            bytes.first().map_or((0, 0), |byte| ((!byte).into(), 1))
        }
    }
    impl tree_sitter::Decode for Inverted {
        fn decode(bytes: &[u8]) -> (i32, u32) {
            <Self as treewright::Decode>::decode(bytes)
        }
    }
    for_each_text(|mine, theirs, text| {
        let bytes: Vec<_> = text
            .chars()
            .map(|c| !u8::try_from(c).unwrap_or(b'x'))
            .collect();
        let tree = mine.parse_custom_encoding::<Inverted, _, _>(
            &mut |offset, _| piece(&bytes, offset, 9),
            None,
            None,
        );
        let expected = theirs.parse_custom_encoding::<Inverted, _, _>(
            &mut |offset, _| piece(&bytes, offset, 9),
            None,
            None,
        );
        assert_same(&tree.unwrap(), &expected.unwrap(), text);
    });
}

#[test]
fn included_ranges() {
    let mut random = fastrand::Rng::with_seed(1);
    for_each_text(|mine, theirs, text| {
        for count in 1..4 {
            let bound = |_| text.floor_char_boundary(random.usize(..=text.len()));
            let mut bounds: Vec<_> = (0..2 * count).map(bound).collect();
            bounds.sort_unstable();
            let range = |pair: &[usize]| range_of(text.as_bytes(), pair[0]..pair[1]);
            let ranges: Vec<_> = bounds.chunks(2).map(range).collect();
            mine.set_included_ranges(&ranges).unwrap();
            theirs
                .set_included_ranges(&stock::import_ranges(&ranges))
                .unwrap();
            let expected = theirs.parse(text, None).unwrap();
            let tree = mine.parse(text, None).unwrap();
            assert_same(&tree, &expected, format!("{text} within {bounds:?}"));
            let mut read = in_pieces(text.as_bytes(), random.usize(1..40));
            let pieced = mine.parse_with_options(&mut read, None, None).unwrap();
            assert_same(&pieced, &expected, format!("{text} within {bounds:?}"));
            assert_eq!(tree.included_ranges(), ranges);
            assert_eq!(mine.included_ranges(), ranges);
        }
    });
}

#[test]
fn a_token_that_ends_with_its_range_before_an_empty_one() {
    for (text, bounds) in [
        ("[1,xxxxx2]", &[0..3, 5..5, 8..10][..]),
        ("[1]xxxxx2]", &[0..3, 6..6]),
    ] {
        let range = |bytes: &std::ops::Range<usize>| range_of(text.as_bytes(), bytes.clone());
        let ranges: Vec<_> = bounds.iter().map(range).collect();
        let mut theirs = JSON.stock_parser();
        theirs
            .set_included_ranges(&stock::import_ranges(&ranges))
            .unwrap();
        for language in JSON.both_ways() {
            let mut mine = ours::parser(&language);
            mine.set_included_ranges(&ranges).unwrap();
            assert_same(
                &mine.parse(text, None).unwrap(),
                &theirs.parse(text, None).unwrap(),
                text,
            );
        }
    }
}

/// Editors give such ranges for a language inside a quotation or a code fence.
#[test]
fn a_range_for_each_line_and_lines_found_by_their_points() {
    for_each_text(|mine, theirs, text| {
        let text = String::from_iter(text.lines().map(|line| format!("> {line}\n\n")));
        let lines = Vec::from_iter(text.split_inclusive('\n'));
        for line_feed in 0..2 {
            let starts = text.match_indices("\n> ").map(|(at, _)| at + 3);
            let range = |start: usize| {
                let end = start + text[start..].find('\n').unwrap() + line_feed;
                range_of(text.as_bytes(), start..end)
            };
            let ranges = Vec::from_iter(starts.map(range));
            mine.set_included_ranges(&ranges).unwrap();
            (theirs.set_included_ranges(&stock::import_ranges(&ranges))).unwrap();
            let mut read = |_, point: Point| match lines.get(point.row) {
                Some(line) => &line.as_bytes()[point.column..],
                None => &[],
            };
            let tree = mine.parse_with_options(&mut read, None, None).unwrap();
            assert_same(&tree, &theirs.parse(&text, None).unwrap(), &text);
        }
    });
}

#[test]
fn ranges_have_the_points_that_they_are_given() {
    let text = "[1, !!!\n!!22]";
    let range = |bytes: std::ops::Range<usize>, row, column| treewright::Range {
        start_byte: bytes.start,
        end_byte: bytes.end,
        start_point: Point::new(row, column),
        end_point: Point::new(row, column + bytes.len()),
    };
    let ranges = [range(0..4, 7, 3), range(10..13, 9, 5)];
    let mut theirs = JSON.stock_parser();
    (theirs.set_included_ranges(&stock::import_ranges(&ranges))).unwrap();
    for language in JSON.both_ways() {
        let mut mine = ours::parser(&language);
        mine.set_included_ranges(&ranges).unwrap();
        let tree = mine.parse(text, None).unwrap();
        assert_eq!(tree.root_node().start_position(), Point::new(7, 3));
        assert_same(&tree, &theirs.parse(text, None).unwrap(), text);
    }
}
