//! The container's kernels compile for a GPU.

use std::sync::Arc;

use hadrix::selections::{Config, Lines};
use hadrix::trigger::{Extension, catalog};
use hadrix_example_container::{Reported, TrackPairs};
use hadrix_test_support::assert_compiles;

#[test]
fn pair_finder_compiles() {
    assert_compiles(&TrackPairs::new("pairs", 0.01).program(), &["example_find_pairs"]);
}

#[test]
fn views_of_two_instances_compile_into_the_module_of_the_lines() {
    let merged = TrackPairs { reported: Reported::Merged, ..TrackPairs::new("merged", 0.01) };
    let text = "lines.A = { on = 'pairs', select = 'delta_z < 1 mm' }\nlines.B = { on = 'merged', select = 'true' }";
    let config = Config::parse(text, "lines.toml").unwrap();
    let catalog = catalog(&config, &[Arc::new(TrackPairs::new("pairs", 0.01)), Arc::new(merged)]).unwrap();
    let program = Lines::compile(&config, &catalog).unwrap().program();
    assert_compiles(&program, &["example_vertex_views", "example_merged_views", "velo_track_views", "gather_selected"]);
}
