//! What `repl`, `playground` and `test --watch` share: a grammar that follows its files.

mod captures;
mod live;
mod rerun;
mod sources;
mod watcher;

pub use captures::Captures;
pub use live::{Built, LiveGrammar, Target};
pub use rerun::rerun_on_change;
use sources::Sources;
pub use watcher::Watcher;
