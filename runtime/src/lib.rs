//! The parsing runtime.
