//! Reports for a terminal that quote lines of source and mark parts of them.
//!
//! An error stays data until it is printed. It then writes itself to a [`Page`] and says what each
//! part is, so the plain and the coloured form come from the same code.
//!
//! ```
//! use treewright_report::{ERROR, Mark, Page};
//!
//! let mut page = Page::plain();
//! let mark = Mark::new(3..4, ERROR, "in this array");
//! page.excerpt(2, Some(10), "[1 2]", &[mark]);
//! assert_eq!(page.finish(), "10 | [1 2]\n   |    ^ in this array");
//! ```

#![forbid(unsafe_code)]

mod page;
mod printable;

use anstyle::{AnsiColor, Style};

pub use page::{Mark, Page, Report, clip};
pub use printable::printable;

/// Ordinary text.
pub const PLAIN: Style = Style::new();
/// The first line of a report.
pub const HEADING: Style = Style::new().bold();
/// What is wrong.
pub const ERROR: Style = AnsiColor::Red.on_default().bold();
/// What deserves a look.
pub const NOTE: Style = AnsiColor::Yellow.on_default();
/// What to do about it.
pub const HELP: Style = AnsiColor::Green.on_default().bold();
/// Line numbers, and the bar beside them.
pub const GUTTER: Style = AnsiColor::Blue.on_default().bold();
/// What passed, or is to be added.
pub const GOOD: Style = AnsiColor::Green.on_default();
/// What failed, or is to be removed.
pub const BAD: Style = AnsiColor::Red.on_default();
