//! Columns of numbers and text, from and to table files.
