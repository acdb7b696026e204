//! What `repl`, `playground` and `test --watch` share: a grammar that follows its files.

mod built;
mod captures;
mod live;
mod rerun;
mod sources;
mod watcher;

pub use built::Built;
pub use captures::Captures;
pub use live::{LiveGrammar, Target};
pub use rerun::rerun_on_change;
use sources::Sources;
pub use watcher::Watcher;
