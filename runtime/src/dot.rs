//! Graphs in Graphviz's DOT language, for debugging. As with a log, failures to write are ignored.

use std::fmt::{self, Write as _};
use std::fs::File;
use std::io::{self, BufWriter, Write};
#[cfg(unix)]
use std::os::fd::AsRawFd as Descriptor;
#[cfg(windows)]
use std::os::windows::io::AsRawHandle as Descriptor;

use crate::parse::{LogType, Observer, Parser};
use crate::tree::{Node, Tree};

impl Tree {
    /// Writes the tree to a file as a DOT graph, which `dot -Tsvg` can draw.
    pub fn print_dot_graph(&self, file: &impl Descriptor) {
        let _ = duplicate(file).and_then(|file| write_tree(self, &mut BufWriter::new(file)));
    }
}

impl Parser {
    /// From now on, each call that parses writes its log to this file as a DOT graph.
    pub fn print_dot_graphs(&mut self, file: &impl Descriptor) {
        let out = duplicate(file).ok().map(BufWriter::new);
        self.set_observer(out.map(|out| Box::new(LogGraph { out, length: 0 }) as _));
    }

    /// Undoes [`Self::print_dot_graphs`].
    pub fn stop_printing_dot_graphs(&mut self) {
        self.set_observer(None);
    }
}

fn duplicate(file: &impl Descriptor) -> io::Result<File> {
    // SAFETY: it is only borrowed for the system call, which refuses one that is not open.
    #[cfg(unix)]
    let borrowed = unsafe {
        match file.as_raw_fd() {
            ..0 => return Err(io::ErrorKind::InvalidInput.into()),
            descriptor => std::os::fd::BorrowedFd::borrow_raw(descriptor),
        }
    };
    // SAFETY: as above.
    #[cfg(windows)]
    let borrowed =
        unsafe { std::os::windows::io::BorrowedHandle::borrow_raw(file.as_raw_handle()) };
    borrowed.try_clone_to_owned().map(File::from)
}

fn write_tree(tree: &Tree, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "digraph tree {{\nordering=out\nedge [arrowhead=none]")?;
    let (mut cursor, mut ancestors) = (tree.walk(), Vec::new());
    for number in 0_usize.. {
        write_node(number, cursor.node(), out)?;
        if let Some(parent) = ancestors.last() {
            let field = Quoted(cursor.field_name().unwrap_or_default());
            writeln!(out, "n{parent} -> n{number} [label={field}]")?;
        }
        if cursor.goto_first_child() {
            ancestors.push(number);
            continue;
        }
        while !cursor.goto_next_sibling() && ancestors.pop().is_some() {
            cursor.goto_parent();
        }
        if ancestors.is_empty() {
            break;
        }
    }
    writeln!(out, "}}")?;
    out.flush()
}

fn write_node(number: usize, node: Node<'_>, out: &mut impl Write) -> io::Result<()> {
    let missing = if node.is_missing() { "MISSING " } else { "" };
    let label = Quoted(&format!("{missing}{}", node.kind()));
    let shape = if node.is_named() { "ellipse" } else { "box" };
    let colour = if node.is_error() || node.is_missing() {
        "red"
    } else if node.has_changes() {
        "darkgreen"
    } else if node.is_extra() {
        "gray"
    } else {
        "black"
    };
    let bytes = node.byte_range();
    writeln!(
        out,
        "n{number} [label={label}, shape={shape}, fontcolor={colour}, tooltip=\"bytes {bytes:?}\"]"
    )
}

/// Writes a graph for each call of a parser: its log messages, in a chain.
struct LogGraph {
    out: BufWriter<File>,
    length: usize,
}

impl Observer for LogGraph {
    fn begin(&mut self) {
        self.length = 0;
        let _ = writeln!(self.out, "digraph parse {{\nn0 [shape=point]");
    }

    fn hear(&mut self, source: &LogType, message: &str) {
        let shape = match source {
            LogType::Lex => "box",
            LogType::Parse => "plain",
        };
        let (last, next, label) = (self.length, self.length + 1, Quoted(message));
        self.length = next;
        let _ = writeln!(
            self.out,
            "n{next} [label={label}, shape={shape}]\nn{last} -> n{next}"
        );
    }

    fn end(&mut self) {
        let _ = writeln!(self.out, "}}").and_then(|()| self.out.flush());
    }
}

/// A DOT string that shows the text as it is, with control characters spelled as in Rust.
struct Quoted<'a>(&'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        for character in self.0.chars() {
            match character {
                '"' | '\\' => write!(f, "\\{character}")?,
                // Graphviz reads HTML entities even in plain labels.
                '&' => f.write_str("&amp;")?,
                _ if character.is_control() => write!(f, "\\{}", character.escape_debug())?,
                _ => f.write_char(character)?,
            }
        }
        f.write_char('"')
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::io::Read;
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    use super::*;

    fn json_parser() -> Parser {
        let mut parser = Parser::new();
        let language = tree_sitter_json::LANGUAGE.into();
        parser.set_language(&language).unwrap();
        parser
    }

    fn written(write: impl FnOnce(&io::PipeWriter)) -> String {
        let (mut reader, writer) = io::pipe().unwrap();
        write(&writer);
        drop(writer);
        let mut text = String::new();
        reader.read_to_string(&mut text).unwrap();
        text
    }

    #[test]
    fn labels_stay_text() {
        let quoted = Quoted("\"\\N &lt; é\n").to_string();
        assert_eq!(quoted, r#""\"\\N &amp;lt; é\\n""#);
    }

    #[test]
    fn a_tree_has_an_edge_to_each_node_but_the_root() {
        let tree = json_parser().parse(r#"{"a": [1}"#, None).unwrap();
        let graph = written(|file| tree.print_dot_graph(file));
        let nodes = tree.root_node().descendant_count();
        assert_eq!(graph.matches(" -> ").count(), nodes - 1);
        assert!(graph.contains("n3 -> n4 [label=\"key\"]"), "{graph}");
        assert!(graph.contains("[label=\"MISSING ]\", shape=box, fontcolor=red"));
        assert!(graph.ends_with("}\n"));
    }

    #[test]
    fn each_parse_is_one_graph_and_the_logger_still_hears() {
        static MESSAGES: AtomicUsize = AtomicUsize::new(0);
        let mut parser = json_parser();
        parser.set_logger(Some(Box::new(|_, _| _ = MESSAGES.fetch_add(1, Relaxed))));
        let graphs = written(|file| {
            parser.print_dot_graphs(file);
            parser.parse("[1]", None);
            parser.parse("[2]", None);
            parser.stop_printing_dot_graphs();
        });
        parser.parse("[3]", None);
        assert_eq!(graphs.matches("digraph").count(), 2);
        let edges = graphs.matches(" -> ").count();
        assert!(edges > 0);
        assert_eq!(MESSAGES.load(Relaxed), edges / 2 * 3);
    }
}
