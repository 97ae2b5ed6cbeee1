//! TOML files with errors that point at the line.
