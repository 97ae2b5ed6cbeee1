//! Every kernel compiles for a GPU, which takes only NVRTC.

use hadrix_reconstruction::{Reconstruction, Stage};
use hadrix_selections::{Config, Lines};
use hadrix_test_support::assert_compiles;
use hadrix_trigger::{DEFAULT_CONFIG, catalog};

fn lines(text: &str) -> Lines {
    let config = Config::parse(text, "test").unwrap();
    Lines::compile(&config, &catalog(&config, &[]).unwrap()).unwrap()
}

#[test]
fn nvrtc_compiles_the_velo_kernels() {
    assert_compiles(
        &Reconstruction::program(Stage::VeloTracks),
        &["velo_decode", "velo_find_tracks", "velo_fit_tracks"],
    );
}

#[test]
fn nvrtc_compiles_the_other_decoders_and_the_global_event_cut() {
    assert_compiles(&Reconstruction::program(Stage::GecCount), &["mep_index", "gec_count"]);
    assert_compiles(&Reconstruction::program(Stage::UtHits), &["ut_decode"]);
    assert_compiles(&Reconstruction::program(Stage::SciFiHits), &["scifi_decode"]);
    assert_compiles(&Reconstruction::program(Stage::MuonHits), &["muon_decode"]);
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
