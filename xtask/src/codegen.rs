//! Writes the headers that Rust and CUDA C share.

use std::path::PathBuf;

use anyhow::Result;
use hadrix_abi::{Constant, Header, HostLaunch, PRELUDE};
use hadrix_event_model::device::{batch, muon, raw, scifi, select, tracks, ut, velo, vertices, zones};
use hadrix_event_model::{PrimaryVertex, Track, VeloHit, Vertex};
use hadrix_raw_layout::BankType;
use hadrix_raw_layout::reports::class;

use crate::shell::{renew, root};

fn folder() -> PathBuf {
    root().join("kernels-cu/include/hadrix/generated")
}

fn bank_types() -> Vec<Constant> {
    let errors: Vec<u32> = (0..=u8::MAX).filter(|&kind| BankType(kind).is_daq_error()).map(u32::from).collect();
    let mask = errors.iter().map(|kind| 1 << (kind - errors[0])).sum();
    let bank = |name, doc, kind: BankType| Constant { name, doc, value: kind.0.into() };
    vec![
        bank("BANK_VP_RETINA_CLUSTER", &[" VELO clusters."], BankType::VP_RETINA_CLUSTER),
        bank("BANK_VELO_ERROR", &[" An error reported by the VELO."], BankType::VELO_ERROR),
        bank("BANK_UT", &[" UT clusters or strips."], BankType::UT),
        bank("BANK_UT_ERROR", &[" UT strips, from a board that reports an error."], BankType::UT_ERROR),
        bank("BANK_FT_CLUSTER", &[" SciFi clusters."], BankType::FT_CLUSTER),
        bank("BANK_FT_ERROR", &[" An error reported by the SciFi."], BankType::FT_ERROR),
        bank("BANK_MUON_ERROR", &[" Muon channels, from a board that reports an error."], BankType::MUON_ERROR),
        bank("BANK_ABSENT", &[" A source that sent nothing, in the MEP layout."], BankType::ABSENT),
        Constant { name: "BANK_DAQ_ERROR_FIRST", doc: &[" The lowest type of a readout error."], value: errors[0] },
        Constant { name: "BANK_DAQ_ERROR_MASK", doc: &[" Which of the 32 types from there are errors."], value: mask },
    ]
}

fn report_classes() -> [Constant; 2] {
    [
        Constant { name: "REPORT_TRACK", doc: &[" The class of a track in the reports."], value: class::TRACK.into() },
        Constant { name: "REPORT_VERTEX", doc: &[" The class of an object with parts."], value: class::VERTEX.into() },
    ]
}

fn headers() -> Vec<(&'static str, Header)> {
    let header = || Header::new("hx");
    let launch = header().structure::<HostLaunch>();
    let raw = header()
        .include("hadrix/generated/batch.cuh")
        .constants(raw::CONSTANTS)
        .constants(&bank_types())
        .structure::<raw::RawArrays>()
        .structure::<raw::DecodeInput>()
        .structure::<raw::GecArgs>()
        .structure::<raw::MepIndexArgs>();
    let batch = header()
        .constants(batch::CONSTANTS)
        .structure::<batch::Span>()
        .structure::<batch::Batch>()
        .structure::<batch::Pool>();
    let select = header()
        .include("hadrix/generated/batch.cuh")
        .constants(select::CONSTANTS)
        .constants(&report_classes())
        .structure::<select::ViewArgs>()
        .structure::<select::LineOutput>()
        .structure::<select::LinesArgs>()
        .structure::<select::CountArgs>()
        .structure::<select::GatherArgs>();
    let velo = header()
        .include("hadrix/generated/batch.cuh")
        .include("hadrix/generated/raw.cuh")
        .include("hadrix/lanes.cuh")
        .constants(velo::CONSTANTS)
        .record::<velo::VeloSensor>()
        .record::<velo::VeloColumn>()
        .structure::<velo::VeloConstants>()
        .record::<VeloHit>()
        .structure::<velo::VeloHitArrays>()
        .structure::<velo::VeloDecodeArgs>()
        .record::<velo::VeloLink>()
        .structure::<velo::VeloFollowed>()
        .record::<velo::VeloFound>()
        .structure::<velo::VeloFindArgs>()
        .structure::<velo::VeloTrackColumns>()
        .structure::<velo::VeloFitArgs>();
    let zones = header()
        .include("hadrix/generated/raw.cuh")
        .include("hadrix/lanes.cuh")
        .constants(zones::CONSTANTS)
        .structure::<zones::ZoneSortArgs>();
    let ut = header()
        .include("hadrix/generated/zones.cuh")
        .constants(ut::CONSTANTS)
        .record::<ut::UtSectorConstants>()
        .record::<ut::UtExtent>()
        .record::<ut::UtStrip>()
        .structure::<ut::UtConstants>()
        .structure::<ut::UtHitArrays>()
        .structure::<ut::UtDecodeArgs>();
    let scifi = header()
        .include("hadrix/generated/zones.cuh")
        .constants(scifi::CONSTANTS)
        .record::<scifi::SciFiMatConstants>()
        .record::<scifi::SciFiPoint>()
        .structure::<scifi::SciFiConstants>()
        .structure::<scifi::SciFiHitArrays>()
        .structure::<scifi::SciFiDecodeArgs>();
    let muon = header()
        .include("hadrix/generated/raw.cuh")
        .constants(muon::CONSTANTS)
        .structure::<muon::MuonTileConstants>()
        .structure::<muon::MuonGroup>()
        .structure::<muon::MuonWindow>()
        .structure::<muon::MuonConstants>()
        .structure::<muon::MuonHitArrays>()
        .structure::<muon::MuonDecodeArgs>();
    let tracks = header()
        .include("hadrix/generated/muon.cuh")
        .include("hadrix/generated/scifi.cuh")
        .include("hadrix/generated/ut.cuh")
        .include("hadrix/generated/velo.cuh")
        .constants(tracks::CONSTANTS)
        .record::<PrimaryVertex>()
        .record::<Track>()
        .record::<tracks::LineState>()
        .structure::<tracks::Table>()
        .structure::<tracks::TrackTable>()
        .structure::<tracks::VeloInputs>()
        .structure::<tracks::VeloFilterArgs>()
        .structure::<tracks::Upstream>()
        .record::<tracks::UtMatch>()
        .structure::<tracks::UtMatchArgs>()
        .structure::<tracks::TrackCuts>()
        .structure::<tracks::VeloUtArgs>()
        .structure::<tracks::LongPath>()
        .record::<tracks::LongFunnel>()
        .structure::<tracks::LongSeed>()
        .record::<tracks::LongCandidate>()
        .structure::<tracks::LongDraft>()
        .structure::<tracks::LongFindArgs>()
        .structure::<tracks::MuonIdArgs>()
        .structure::<tracks::PrimaryVertexArrays>()
        .structure::<tracks::TrackFitArgs>();
    let vertices = header()
        .include("hadrix/generated/tracks.cuh")
        .constants(vertices::CONSTANTS)
        .record::<Vertex>()
        .structure::<vertices::PrimaryArgs>()
        .structure::<vertices::PairCuts>()
        .structure::<vertices::VertexArgs>()
        .structure::<vertices::VertexViewInput>();
    vec![
        ("launch.cuh", launch),
        ("raw.cuh", raw),
        ("batch.cuh", batch),
        ("select.cuh", select),
        ("velo.cuh", velo),
        ("zones.cuh", zones),
        ("ut.cuh", ut),
        ("scifi.cuh", scifi),
        ("muon.cuh", muon),
        ("tracks.cuh", tracks),
        ("vertices.cuh", vertices),
    ]
}

/// Rewrites the headers that are stale, or with `check`, fails if any is.
pub fn run(check: bool) -> Result<()> {
    let prelude = ("prelude.cuh", PRELUDE.text.into_owned());
    for (name, text) in headers().into_iter().map(|(name, header)| (name, header.finish())).chain([prelude]) {
        renew(&folder().join(name), &text, check)?;
    }
    Ok(())
}
