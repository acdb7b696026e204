//! Parsing with edits: a reparse equals a fresh parse, however the text is handed over.
//!
//! An input is a byte for the language, and a *script*: two bytes of settings, a text, and a part
//! for each edit.

use std::ops::ControlFlow;

use fastrand::Rng;
use treewright::{Language, ParseOptions, ParseState, Parser, Tree};
use treewright_tools::fuzz;
use treewright_tools::source::{Edit, Encoding, Source};

use crate::input::{self, Input, join};
use crate::{languages, trees};

const MOST_EDITS: usize = 6;
const MOST_DIAGNOSTICS: usize = 2;

/// Runs the script, and checks each tree.
pub fn check(input: &[u8]) {
    let mut input = Input(input);
    run(languages::chosen_by(input.byte()), input, true);
}

/// Of tables that are no grammar's, it is only asked that they do no harm.
pub(crate) fn run(language: &Language, mut script: Input, is_grammar: bool) {
    let [
        is_wide,
        is_big,
        in_pieces,
        pauses,
        is_long,
        diagnoses,
        repairs @ ..,
    ] = script.flags();
    let piece_size = usize::from(script.byte() % 32) + 1;
    let encoding = match (is_wide, is_big) {
        (true, true) => Encoding::Utf16Be,
        (true, false) => Encoding::Utf16Le,
        (false, _) => Encoding::Utf8,
    };
    let text = script.part();
    let copies = if is_long && text.len() < 64 { 5 } else { 1 };
    let mut editor = Editor {
        text: Source::new(encode(&text.repeat(copies), encoding), Some(encoding)),
        parser: Parser::new(),
        piece_size: in_pieces.then_some(piece_size),
        pauses,
        is_sound: is_grammar,
    };
    if editor.parser.set_language(language).is_err() {
        return assert!(!is_grammar, "the language cannot parse");
    }
    // Two switches, because repair costs many times as much as the rest.
    editor.parser.set_repair(repairs == [true; 2]);
    let Some(mut tree) = editor.parse(None) else {
        return;
    };
    for number in 1..=MOST_EDITS {
        if script.0.is_empty() {
            break;
        }
        let is_batched = editor.edit(&mut tree, Input(script.part()));
        if !is_batched || script.0.is_empty() || number == MOST_EDITS {
            tree = editor.parse(Some(&tree)).unwrap_or(tree);
        }
    }
    match editor.is_sound {
        true => trees::check_navigation(&tree),
        false => trees::explore(&tree),
    }
    if diagnoses && editor.parser.repair() {
        editor.check_diagnostics(&tree);
    }
}

/// Bytes that are not UTF-8 are kept where the encoding can hold them.
fn encode(utf8: &[u8], encoding: Encoding) -> Vec<u8> {
    match encoding {
        Encoding::Utf8 => utf8.to_vec(),
        wide => wide.encode(&String::from_utf8_lossy(utf8)),
    }
}

struct Editor {
    text: Source,
    parser: Parser,
    piece_size: Option<usize>,
    /// Whether each parse is stopped and resumed a few times.
    pauses: bool,
    /// Whether there is a right tree: the tables are a grammar's, and no edit or range was false.
    is_sound: bool,
}

impl Editor {
    /// Says whether the next edit is to come before a parse.
    fn edit(&mut self, tree: &mut Tree, mut part: Input) -> bool {
        let [
            is_batched,
            copies,
            flips_repair,
            excludes,
            includes_all,
            lies @ ..,
        ] = part.flags();
        // Three switches, so that it is rare.
        let is_false = lies == [true; 3];
        let text = &mut self.text;
        let length = text.bytes().len();
        let unit = text.encoding().unit();
        let unit_start = |offset: usize| offset.min(length) / unit * unit;
        let stretch = |part: &mut Input| {
            let start = part.up_to(length);
            unit_start(start)..unit_start(start + usize::from(part.byte() % 64))
        };
        let (deleted, other) = (stretch(&mut part), stretch(&mut part));
        let inserted = match copies {
            true => text.bytes()[other.clone()].to_vec(),
            false => encode(part.0, text.encoding()),
        };
        let mut edit = text.apply(&Edit { deleted, inserted }).unwrap();
        if is_false {
            self.is_sound = false;
            (edit.old_end_byte, edit.new_end_byte) = (other.start, other.end);
        }
        input::explain(|| format!("{edit:?}, which is false: {is_false}"));
        tree.edit(&edit);

        let mut bounds = Vec::new();
        if !includes_all && (excludes || self.parser.included_ranges()[0].end_byte <= length) {
            let moved = tree.included_ranges().into_iter();
            bounds.extend(moved.flat_map(|range| [range.start_byte, range.end_byte]));
            bounds.extend([other.start, other.end].iter().filter(|_| excludes));
        }
        for bound in bounds.iter_mut().filter(|_| !is_false) {
            *bound = text.character_start(*bound);
        }
        bounds.sort_unstable();
        let ranges = Vec::from_iter(bounds.chunks(2).map(|pair| text.range(pair[0]..pair[1])));
        self.parser.set_included_ranges(&ranges).unwrap();
        self.parser.set_repair(self.parser.repair() ^ flips_repair);
        is_batched
    }

    fn parse(&mut self, old: Option<&Tree>) -> Option<Tree> {
        input::explain(|| self.describe());
        let tree = self.parse_in_steps(old);
        input::explain(|| format!("{:?}", tree.as_ref().map(|it| it.root_node().to_sexp())));
        if self.is_sound {
            self.check(old, tree.as_ref().expect("any text has a tree"));
        } else if let (Some(old), Some(tree)) = (old, &tree) {
            old.changed_ranges(tree).for_each(drop);
        }
        tree
    }

    fn describe(&self) -> String {
        let ranges = self.parser.included_ranges().into_iter();
        let ranges = Vec::from_iter(ranges.map(|it| it.start_byte..it.end_byte));
        let (text, repairs) = (self.text.bytes().escape_ascii(), self.parser.repair());
        let (size, pauses) = (self.piece_size, self.pauses);
        format!(
            "parse \"{text}\" in {ranges:?}: repair {repairs}, pieces {size:?}, pauses {pauses}"
        )
    }

    fn parse_in_steps(&mut self, old: Option<&Tree>) -> Option<Tree> {
        let (parser, text, is_sound) = (&mut self.parser, &self.text, self.is_sound);
        let (bytes, mut pauses_left) = (text.bytes(), if self.pauses { 8 } else { 0 });
        loop {
            let mut is_paused = false;
            let mut progress = |_: &ParseState| {
                is_paused = pauses_left > 0;
                match is_paused {
                    true => ControlFlow::Break(()),
                    false => ControlFlow::Continue(()),
                }
            };
            let options = Some(ParseOptions::new().progress_callback(&mut progress));
            let tree = match self.piece_size {
                None => parser.parse_slice(bytes, text.encoding().for_runtime(), old, options),
                Some(size) => {
                    // A copy, so that AddressSanitizer sees a read past the piece.
                    let mut read = |offset: usize, point| {
                        let is_true = !is_sound || point == text.point_at(offset);
                        assert!(is_true, "{point} is not the point of byte {offset}");
                        bytes[offset.min(bytes.len())..bytes.len().min(offset + size)].to_vec()
                    };
                    parser.parse_pieces(&mut read, text.encoding().for_runtime(), old, options)
                }
            };
            if tree.is_some() || !is_paused {
                return tree;
            }
            pauses_left -= 1;
        }
    }

    fn check(&mut self, old: Option<&Tree>, tree: &Tree) {
        let fresh = self.parse_afresh(self.parser.repair());
        assert_eq!(fuzz::difference(tree, &fresh), None);
        trees::check_positions(tree, &self.text);
        if let Some(old) = old {
            assert_eq!(fuzz::unreported_change(old, tree), None);
        }
    }

    /// They come with just the texts that have errors, and do not depend on how the tree was made.
    fn check_diagnostics(&mut self, tree: &Tree) {
        let diagnostics = self.diagnose(tree);
        if self.is_sound {
            let recovered = self.parse_afresh(false);
            let has_error = recovered.root_node().has_error();
            assert_eq!(tree.root_node().has_error(), has_error, "repair's verdict");
            assert_eq!(diagnostics.is_empty(), !has_error, "diagnostics' verdict");
            assert_eq!(diagnostics, self.diagnose(&recovered));
        }
    }

    /// With a new parser, which remembers nothing, and from an allocation of just the text's size.
    fn parse_afresh(&self, repairs: bool) -> Tree {
        let mut parser = Parser::new();
        let ranges = self.parser.included_ranges();
        parser
            .set_language(&self.parser.language().unwrap())
            .unwrap();
        parser.set_included_ranges(&ranges).unwrap();
        parser.set_repair(repairs);
        let tree = parser.parse_slice(
            &self.text.bytes().to_vec().into_boxed_slice(),
            self.text.encoding().for_runtime(),
            None,
            None,
        );
        tree.expect("any text has a tree")
    }

    fn diagnose(&mut self, tree: &Tree) -> Vec<String> {
        let (bytes, encoding) = (self.text.bytes(), self.text.encoding().for_runtime());
        let errors = (self.parser).diagnose_slice(bytes, encoding, tree, MOST_DIAGNOSTICS);
        let describe = |error| format!("{error}: {error:?}");
        errors.iter().map(describe).collect()
    }
}

/// A script with random settings and a few small edits.
pub(crate) fn script(text: &str, random: &mut Rng) -> Vec<u8> {
    let mut script = join(&[random.u8(..), random.u8(..)], &[text.as_bytes()]);
    for _ in 0..2 {
        let flags = random.choice([0, 0, 1, 2, 2, 3, 8, 10]).unwrap();
        let [start, other] = [(); 2].map(|()| random.u8(..));
        let [length, other_length] = [(); 2].map(|()| random.u8(..8));
        script.push(input::SEPARATOR);
        script.extend([flags, start, 0, length, other, 0, other_length, b' ']);
    }
    script
}

pub(crate) fn seeds() -> Vec<Vec<u8>> {
    let (mut seeds, random) = (Vec::new(), &mut Rng::with_seed(1));
    for (byte, name) in (0..).zip(languages::NAMES) {
        let mut samples = languages::samples(name);
        random.shuffle(&mut samples);
        for sample in samples.iter().cycle().take(12) {
            seeds.push(join(&[byte], &[&script(sample, random)]));
        }
    }
    seeds
}

pub(crate) fn words() -> Vec<String> {
    [languages::kinds(false), input::words("/* */ ` | \"\"\"")].concat()
}
