//! Expected trees as text: how they are compared, laid out and replaced.

/// Deeper nodes are indented no further, or the text of a deep tree would grow with its square.
const MAX_INDENT_LEVELS: usize = 128;

/// An S-expression on one line, without comments and with single spaces.
pub fn normalize(text: &str) -> String {
    let mut normal = String::with_capacity(text.len());
    for word in text
        .lines()
        .filter(|line| !is_comment(line))
        .flat_map(str::split_whitespace)
    {
        if !normal.is_empty() && !word.starts_with(')') {
            normal.push(' ');
        }
        normal.push_str(word);
    }
    normal
}

/// Whether a normalised S-expression names any field.
pub fn has_fields(normal: &str) -> bool {
    normal.contains(": (")
}

/// A normalised S-expression with its fields' names left out.
pub fn without_fields(normal: &str) -> String {
    pieces(normal)
        .map(|piece| piece.node)
        .collect::<Vec<_>>()
        .join(" ")
}

/// A normalised S-expression with a node on each line.
pub fn lay_out(normal: &str) -> String {
    let mut text = String::new();
    let mut depth = 0_usize;
    for piece in pieces(normal) {
        if !text.is_empty() {
            text.push('\n');
        }
        text.extend(std::iter::repeat_n("  ", depth.min(MAX_INDENT_LEVELS)));
        text.extend([piece.field, piece.node]);
        let closed = piece.node.len() - piece.node.trim_end_matches(')').len();
        depth = (depth + 1).saturating_sub(closed);
    }
    text
}

/// A node's opening, up to its first child or next sibling.
struct Piece<'a> {
    /// `name: `, or nothing.
    field: &'a str,
    /// `(kind` and any closing parentheses.
    node: &'a str,
}

fn pieces(normal: &str) -> impl Iterator<Item = Piece<'_>> {
    let mut rest = normal;
    std::iter::from_fn(move || {
        if rest.is_empty() {
            return None;
        }
        let (field, from_node) = rest.split_at(field_len(rest));
        // The argument of these two is not escaped, so it can look like structure.
        let quoted = [("(MISSING \"", "\")"), ("(UNEXPECTED '", "')")]
            .into_iter()
            .find_map(|(open, close)| {
                let argument = from_node.strip_prefix(open)?;
                Some(open.len() + argument.find(close).unwrap_or(argument.len()))
            });
        let mut spaces = from_node.match_indices(' ').map(|(offset, _)| offset);
        let end = spaces.find(|&space| {
            let next = &from_node[space + 1..];
            space > quoted.unwrap_or(0) && next[field_len(next)..].starts_with('(')
        });
        rest = end.map_or("", |end| &from_node[end + 1..]);
        Some(Piece {
            field,
            node: &from_node[..end.unwrap_or(from_node.len())],
        })
    })
}

/// The length of the `name: ` with which `text` begins, if a node follows it.
fn field_len(text: &str) -> usize {
    let after_name =
        text.trim_start_matches(|character: char| character.is_alphanumeric() || character == '_');
    if after_name.starts_with(": (") {
        text.len() - after_name.len() + ": ".len()
    } else {
        0
    }
}

/// Whether the text after a divider is at most one tree, in either form, and comments. Anything else
/// may be a note, or a test whose header is faulty, and replacing it would lose that.
pub fn is_only_a_tree(text: &str) -> bool {
    let mut lines = text
        .lines()
        .filter(|line| !line.trim().is_empty() && !is_comment(line));
    lines.all(starts_with_range) || is_one_expression(&normalize(text))
}

/// Whether a line begins as those of `parse --cst` do, as in `0:4 - 0:7`.
fn starts_with_range(line: &str) -> bool {
    let is_point = |word: &str| {
        let numbers = word.split_once(':');
        numbers.is_some_and(|(row, column)| row.parse::<u32>().and(column.parse::<u32>()).is_ok())
    };
    let words: Vec<&str> = line.split_whitespace().take(3).collect();
    matches!(words[..], [start, "-", end] if is_point(start) && is_point(end))
}

/// Parentheses may be lacking or left over at the end, as when a tree was edited by hand.
fn is_one_expression(normal: &str) -> bool {
    let (mut rest, mut depth) = (normal, 0_usize);
    while let Some(next) = rest.chars().next() {
        if depth == 0 && (next != '(' || rest.len() < normal.len()) {
            return rest.chars().all(|next| next == ')');
        }
        let word_len = |text: &str| text.find([' ', '(', ')']).unwrap_or(text.len());
        let through =
            |end: &str, from: usize| Some(from + rest.get(from..)?.find(end)? + end.len());
        let is_in_range = |c: char| c.is_ascii_digit() || c == ',' || c == ' ';
        let length = match next {
            ' ' => Some(1),
            ')' => {
                depth -= 1;
                Some(1)
            }
            '(' => {
                depth += 1;
                let mut after = rest[1..].trim_start();
                for opening in ["MISSING ", "UNEXPECTED "] {
                    after = after.strip_prefix(opening).unwrap_or(after);
                }
                let kind = if after.starts_with(['"', '\'']) {
                    0
                } else {
                    word_len(after)
                };
                Some(rest.len() - after.len() + kind)
            }
            // A token is not escaped, so its first character can be a quote too.
            '"' | '\'' => through(&rest[..1], rest.ceil_char_boundary(2)),
            // A range, as `parse` prints it.
            '[' => through("]", 1).filter(|&end| rest[1..end - 1].chars().all(is_in_range)),
            '-' if rest.starts_with("- [") => Some(1),
            _ => Some(word_len(rest)).filter(|&end| rest[..end].ends_with(':')),
        };
        let Some(length) = length else { return false };
        rest = &rest[length..];
    }
    true
}

fn is_comment(line: &str) -> bool {
    line.trim_start().starts_with(';')
}

/// `old`, the text after a divider, with `tree` in place of its tree. Comments and blank lines
/// around the tree stay as they are, and comments inside it move above it.
pub fn replace(old: &str, tree: &str, newline: &str) -> String {
    let lines: Vec<&str> = old.split_inclusive('\n').collect();
    let is_tree = |line: &&str| !line.trim().is_empty() && !is_comment(line);
    let tree = tree.replace('\n', newline);
    let (Some(first), Some(last)) = (
        lines.iter().position(is_tree),
        lines.iter().rposition(is_tree),
    ) else {
        return [newline, &tree, newline, old].concat();
    };
    let mut new = lines[..first].concat();
    // A blank line may be all that keeps an input's `===` from pairing with the next header's.
    let has_blank = |lines: &[&str]| lines.iter().any(|line| line.trim().is_empty());
    if has_blank(&lines[first..last]) && !has_blank(&lines[..first]) && !has_blank(&lines[last..]) {
        new.push_str(newline);
    }
    new.extend(
        lines[first..last]
            .iter()
            .copied()
            .filter(|line| is_comment(line)),
    );
    new.push_str(&tree);
    if lines[last].ends_with('\n') {
        new.push_str(newline);
    }
    new + &lines[last + 1..].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_lines_are_comments() {
        assert_eq!(
            normalize("\r\n(a\r\n  ; note\r\n  (MISSING \";\") \t)\n"),
            "(a (MISSING \";\"))"
        );
    }

    #[test]
    fn quoted_tokens_are_not_structure() {
        let tree = r#"(a x: (MISSING ")") (b (UNEXPECTED '(') (MISSING " y: (")) z: (MISSING c))"#;
        let expected = "(a\n  x: (MISSING \")\")\n  (b\n    (UNEXPECTED '(')\n    (MISSING \" y: (\"))\n  z: (MISSING c))";
        assert_eq!(lay_out(tree), expected);
        assert_eq!(
            without_fields(tree),
            r#"(a (MISSING ")") (b (UNEXPECTED '(') (MISSING " y: (")) (MISSING c))"#
        );
    }

    #[test]
    fn replacing_a_tree_keeps_what_is_around_it() {
        let old = "\r\n; above\r\n(a\r\n  ; inside\r\n  (b))\r\n; below\r\n\r\n";
        let new = "\r\n; above\r\n  ; inside\r\n(a\r\n  (c))\r\n; below\r\n\r\n";
        assert_eq!(replace(old, "(a\n  (c))", "\r\n"), new);
        assert_eq!(replace("\n", "(a)", "\n"), "\n(a)\n\n");
        assert_eq!(replace("(a)", "(b)", "\n"), "(b)");
    }

    #[test]
    fn a_tree_is_told_from_other_text() {
        for tree in [
            "",
            "; note\n()",
            "(a\n  ; note\n  x: (b) y:(c)",
            "(a (b))))",
            r#"(a (MISSING ")") (MISSING """) (MISSING b) (UNEXPECTED '\n') "+")"#,
            "(a [0, 0] - [1, 0] (é [0, 0] - [0, 1]))",
            "0:0  - 0:1   a\n\n0:0  - 0:1     b `x`",
        ] {
            assert!(is_only_a_tree(tree), "{tree}");
        }
        for text in [
            "TODO",
            "(a) ; note",
            "(a)\n(b c)",
            "(a (b)\n==\nname\n==\n(c))",
            "(a (b) and a note)",
            "(a \"b",
            "0:0 - 0:1   a\n=== \nname",
        ] {
            assert!(!is_only_a_tree(text), "{text}");
        }
    }

    #[test]
    fn the_only_blank_line_is_kept() {
        assert_eq!(replace("(a\n\n (b))\n", "(c)", "\n"), "\n(c)\n");
        assert_eq!(replace("(a\n\n (b))\n\n", "(c)", "\n"), "(c)\n\n");
    }
}
