//! The fault of one input, and what to tell a user whose file has no grammar.

use std::path::Path;

use treewright_highlight::printable;
use treewright_loader::{Loader, Options, Published};

/// Why one input cannot be handled. It fails the command, but the other inputs are still done.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Unhandled(pub String);

impl Unhandled {
    pub fn no_grammar(path: Option<&Path>) -> Self {
        let mut modules = Loader::new(Options::default());
        modules.add_node_modules(Path::new("."));
        let in_modules = modules
            .grammars()
            .find(|it| path.is_some_and(|path| it.has_type_of(path)));
        let remedy = match (in_modules, path.and_then(Published::for_file)) {
            (Some(grammar), _) => format!("give `--scope {}` to use the one in node_modules", grammar.name()),
            (_, Some(published)) => format!("run `treewright install {}`", published.name()),
            _ => "name one with --scope or its directory with --grammar-path, or list the type in its \
                  `file-types`. `treewright install --list` shows the languages that can be added".into(),
        };
        let name = path.unwrap_or(Path::new("standard input")).display();
        Self(printable(&format!("no grammar is known for {name}; {remedy}")).into())
    }
}
