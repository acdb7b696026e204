//! The entries that are not text to parse.

pub enum Command<'a> {
    Start(Option<&'a str>),
    Query(Option<&'a str>),
    Switch(Switch),
    Help,
    Quit,
}

#[derive(Clone, Copy)]
pub enum Switch {
    Cst,
    Ranges,
    Repair,
    Multiline,
}

/// Each command as it is typed, and what it does.
const COMMANDS: [(&str, &str); 8] = [
    (
        ":start RULE",
        "parse entries as RULE; with no rule, as whole files again",
    ),
    (
        ":query QUERY",
        "list what QUERY captures in each entry; with no query, stop",
    ),
    (
        ":cst",
        "switch between the named nodes and all nodes with their text",
    ),
    (":ranges", "show or hide the nodes' ranges"),
    (
        ":repair",
        "switch between ordinary recovery and trees built from the best repair",
    ),
    (
        ":multiline",
        "switch to ending every entry with an empty line, or back",
    ),
    (":help", "show this"),
    (":quit", "end, as Ctrl-D does"),
];

const KEYS: &str = "
An entry goes on over several lines while it is unfinished. An empty line ends it as it is.
Alt-Enter always adds a line, Ctrl-C drops the entry, and Ctrl-R searches the history.
To parse text that looks like a command, put a space before it.
When the grammar is saved, the last entry is parsed again.
";

impl<'a> Command<'a> {
    /// Any other entry that starts with a colon is text, as it may well be in Ruby or CSS.
    pub fn read(entry: &'a str) -> Option<Self> {
        let (name, rest) = entry.split_once(char::is_whitespace).unwrap_or((entry, ""));
        let argument = Some(rest.trim()).filter(|rest| !rest.is_empty());
        Some(match (name, argument) {
            (":start", rule) => Self::Start(rule),
            (":query", query) => Self::Query(query),
            (":cst", None) => Self::Switch(Switch::Cst),
            (":ranges", None) => Self::Switch(Switch::Ranges),
            (":repair", None) => Self::Switch(Switch::Repair),
            (":multiline", None) => Self::Switch(Switch::Multiline),
            (":help", None) => Self::Help,
            (":quit" | ":q", None) => Self::Quit,
            _ => return None,
        })
    }
}

pub fn names() -> impl Iterator<Item = &'static str> {
    COMMANDS.iter().filter_map(|row| row.0.split(' ').next())
}

pub fn help() -> String {
    let rows = COMMANDS.map(|(usage, meaning)| format!("  {usage:14}{meaning}\n"));
    rows.concat() + KEYS
}
