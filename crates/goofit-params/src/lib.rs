//! A model tree flattened to four count-led arrays and a function table.
