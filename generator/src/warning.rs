//! What looks wrong in a grammar that still compiles.

/// A likely mistake. Its text gives the cause; [`Warning::rules`] says where to look.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Warning {
    /// An entry of `conflicts` that no state needs.
    #[error("the declared conflict [{}] never arises", rules.join(", "))]
    UnneededConflict {
        /// The entry's rules.
        rules: Vec<String>,
    },
}

impl Warning {
    /// The rules concerned, the most telling first, or a top-level key such as `extras`.
    pub fn rules(&self) -> Vec<&str> {
        let Self::UnneededConflict { rules } = self;
        rules.iter().map(String::as_str).collect()
    }
}
