//! What each kind of node can contain, and its description in `node-types.json`.

mod contents;
mod describe;

pub(crate) use contents::{Child, Contents};
pub(crate) use describe::describe;
