//! Turns a grammar into tables, and tables into parsers.
