//! What tells one build of the generator from another.

use std::any::TypeId;

/// Changes with the generator's code, and with the versions of the libraries that shape its results.
/// A cache of those results must be keyed by its hash.
pub const BUILD_ID: BuildId = BuildId {
    source: env!("SOURCE_DIGEST"),
    libraries: &[
        TypeId::of::<crate::passes::Compiled>(),
        TypeId::of::<treewright_tables::Tables>(),
        TypeId::of::<regex_syntax::Error>(),
        TypeId::of::<serde_json::Value>(),
        TypeId::of::<treewright_system::files::FileError>(),
        #[cfg(feature = "js")]
        TypeId::of::<rquickjs::Runtime>(),
        #[cfg(feature = "js")]
        TypeId::of::<oxc_resolver::ResolveError>(),
        // For its Unicode tables, and the order in which an unstable sort leaves ties.
        TypeId::of::<String>(),
    ],
};

/// The type of [`BUILD_ID`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BuildId {
    source: &'static str,
    /// A type of each. Two versions of a crate can be linked together, so their types' ids differ.
    libraries: &'static [TypeId],
}
