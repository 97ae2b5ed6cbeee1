//! Every kernel compiles for a GPU, which takes only NVRTC.

use hadrix_reconstruction::Reconstruction;
use hadrix_selections::{Config, Lines};
use hadrix_test_support::assert_compiles;
use hadrix_trigger::{DEFAULT_CONFIG, catalog};

fn lines(text: &str) -> Lines {
    let config = Config::parse(text, "test").unwrap();
    Lines::compile(&config, &catalog(&config, &[]).unwrap()).unwrap()
}

#[test]
fn nvrtc_compiles_every_kernel_of_the_reconstruction() {
    let kernels: [&[&str]; _] = [
        &["mep_index", "gec_count"],
        &["ut_decode"],
        &["scifi_decode"],
        &["muon_decode"],
        &[
            "velo_filter_tracks",
            "find_primary_vertices",
            "match_ut",
            "collect_velo_ut",
            "fit_tracks",
            "identify_muons",
            "find_vertices",
        ],
        &["velo_decode", "velo_fit_tracks"],
        &["velo_find_tracks"],
        &["seed_long_tracks"],
        &["choose_long_tracks"],
    ];
    let programs = Reconstruction::programs();
    assert_eq!(programs.len(), kernels.len());
    programs.iter().zip(kernels).for_each(|(program, kernels)| assert_compiles(program, kernels));
}

#[test]
fn nvrtc_compiles_the_default_lines_with_their_views_and_the_gatherer() {
    assert_compiles(&lines(DEFAULT_CONFIG).program(), &["velo_track_views", "run_lines", "gather_selected"]);
}

#[test]
fn nvrtc_compiles_lines_on_events_alone_and_constant_lines() {
    let text = "lines.A = { on = 'events', select = 'bit(event_type, 3) or exp(-event) < 0.5' }\n\
                lines.B = { on = 'events', select = 'true' }";
    assert_compiles(&lines(text).program(), &["run_lines", "count_candidates", "gather_selected"]);
}

#[test]
fn nothing_that_a_user_typed_reaches_the_generated_code() {
    let text = "[lines.'Evil*/ \"name']\non = 'velo_tracks'\nselect = '`n_hits` > 3'\n# private remark";
    let program = lines(text).program();
    let generated = program.headers.iter().find(|file| file.name == "run_lines.cu").unwrap();
    assert!(generated.text.contains("decisions[row]"));
    assert!(["Evil", "n_hits", "remark"].iter().all(|typed| !generated.text.contains(typed)));
}
