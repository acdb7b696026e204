//! Turns the passes' results into the types, ids and widths of `treewright_tables`.

pub(crate) mod c_name;
mod endless;
mod ids;
mod parse_table;
mod vocabulary;

pub(crate) use endless::drop_self_reductions;
pub(crate) use ids::Ids;
pub(crate) use parse_table::parse_table;
pub(crate) use vocabulary::vocabulary;
