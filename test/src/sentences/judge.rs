//! What stock's parser makes of a sentence, as read from its tree and its log.

use std::sync::{Arc, Mutex};

use tree_sitter::{Language, LogType};
use treewright_tools::sentences::Verdict;

use crate::stock;

pub(super) fn judge(language: &Language) -> impl FnMut(&[u8]) -> Verdict + use<> {
    let mut parser = stock::parser(language);
    let log = Arc::new(Mutex::new(String::new()));
    let writer = Arc::clone(&log);
    parser.set_logger(Some(Box::new(move |kind, message| {
        if kind == LogType::Parse {
            writer.lock().expect("one thread").extend([message, "\n"]);
        }
    })));
    move |text| {
        let tree = stock::reparse(&mut parser, text, None);
        let mut verdict = read(&std::mem::take(&mut *log.lock().expect("one thread")), text);
        verdict.is_valid = !tree.root_node().has_error();
        if verdict.is_valid {
            stock::each_node(tree.walk(), |cursor| {
                verdict.names.insert(cursor.node().kind().to_owned());
            });
        }
        verdict
    }
}

fn read(log: &str, text: &[u8]) -> Verdict {
    let mut verdict = Verdict::default();
    let (mut position, mut is_external) = (0, false);
    // A version is resumed, to recover, when all have met an error.
    for line in log
        .lines()
        .take_while(|it| !it.starts_with("resume version"))
    {
        if line.starts_with("process version") {
            position = offset(line, text).unwrap_or(position);
            verdict.reach = verdict.reach.max(position);
        } else if let Some(token) = line.strip_prefix("lexed_lookahead sym:") {
            if is_external && let Some((name, size)) = token.rsplit_once(", size:") {
                let bytes = size.parse().ok().and_then(|it| text[position..].get(..it));
                let spelling = String::from_utf8_lossy(bytes.unwrap_or_default());
                verdict.names.insert(name.to_owned());
                verdict.scanned.push((name.to_owned(), spelling.into()));
            }
        } else if line.starts_with("lex_") {
            is_external = line.starts_with("lex_external");
        }
    }
    verdict
}

/// The byte at the point with which a line of the log ends.
fn offset(line: &str, text: &[u8]) -> Option<usize> {
    let (row, column) = line.split_once("row:")?.1.split_once(", col:")?;
    let rows = text.split_inclusive(|&byte| byte == b'\n');
    let start: usize = rows.take(row.parse().ok()?).map(<[u8]>::len).sum();
    Some(text.len().min(start + column.parse::<usize>().ok()?))
}
