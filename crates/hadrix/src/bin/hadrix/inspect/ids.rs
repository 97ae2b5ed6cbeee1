//! Decodes LHCbIDs, where it is known how they number the detectors.

use clap::ValueEnum;
use hadrix::event_model::{Detector, IdEncoding, LhcbId, UtPlace2019, UtPlaceRun3};
use serde_json::{Value, json};

use crate::choices::EncodingChoice;

const COLUMNS_PER_CHIP: u32 = 256;

impl EncodingChoice {
    fn name(self) -> &'static str {
        match self {
            Self::Y2019 => "2019",
            Self::Run3 => "run3",
        }
    }

    fn detector(self, id: LhcbId) -> Option<&'static str> {
        Some(match (self, id.0 >> LhcbId::DETECTOR_SHIFT) {
            (Self::Y2019, 0x8) | (Self::Run3, 0x2) => "VELO",
            (Self::Y2019, 0xB) | (Self::Run3, 0x3) => "UT",
            (Self::Y2019, 0xA) | (Self::Run3, 0x5) => "SciFi",
            (Self::Y2019, 0x7) | (Self::Run3, 0xA) => "Muon",
            (Self::Y2019, 0x5) | (Self::Run3, 0x8) => "RICH",
            (Self::Y2019, 0x6) | (Self::Run3, 0x9) => "Calorimeter",
            (Self::Run3, 0x1) => "PLUME",
            _ => return None,
        })
    }

    /// Whether a track can have this hit. Behind the VELO its detector is enough, since recorded data may have
    /// channels that are not known here.
    fn fits(self, id: LhcbId) -> bool {
        let encoding = self.encoding();
        id.detector(encoding).is_some_and(|detector| detector != Detector::Velo || id.velo_channel(encoding).is_some())
    }
}

/// The fields of a channel that exists, from the largest unit down, with the values that the ID holds.
fn fields(encoding: IdEncoding, id: LhcbId) -> Option<Vec<(&'static str, u32)>> {
    fn named<const N: usize>(names: [&'static str; N], values: [u32; N]) -> Vec<(&'static str, u32)> {
        names.into_iter().zip(values).collect()
    }
    Some(match (id.detector(encoding)?, encoding) {
        (Detector::Velo, _) => {
            let pixel = id.velo_channel(encoding)?;
            let (chip, column) = (pixel.column() / COLUMNS_PER_CHIP, pixel.column() % COLUMNS_PER_CHIP);
            named(["sensor", "chip", "column", "row"], [pixel.sensor(), chip, column, pixel.row()])
        }
        (Detector::Ut, IdEncoding::Y2019) => {
            let channel = id.ut_channel(encoding)?;
            let UtPlace2019 { station, layer, region, sector } = channel.place_2019();
            named(
                ["station", "layer", "region", "sector", "strip"],
                [station, layer, region, sector, channel.strip() + 1],
            )
        }
        (Detector::Ut, _) => {
            let channel = id.ut_channel(encoding)?;
            let UtPlaceRun3 { layer, side, stave, face, module, sector } = channel.place_run3();
            let names = ["side", "layer", "stave", "face", "module", "sector", "strip"];
            named(names, [side, layer, stave, face, module, sector, channel.strip()])
        }
        (Detector::SciFi, _) => {
            let fibre = id.scifi_channel(encoding)?;
            let (station, layer) = (fibre.layer() / 4 + 1, fibre.layer() % 4);
            let names = ["station", "layer", "quarter", "module", "mat", "sipm", "channel"];
            named(names, [station, layer, fibre.quarter(), fibre.module(), fibre.mat(), fibre.sipm(), fibre.cell()])
        }
        (Detector::Muon, _) => {
            let tile = id.muon_tile(encoding)?;
            let ([grid_x, grid_y], [column, row]) = (tile.grid(), tile.cell());
            let names = ["station", "region", "quarter", "grid_x", "grid_y", "column", "row"];
            named(names, [tile.station(), tile.region(), tile.quarter(), grid_x, grid_y, column, row])
        }
    })
}

/// When a report was written, as far as its format tells.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Era {
    Run1,
    /// Run 2, or early simulation of Run 3.
    Unknown,
    Run3,
}

/// How the IDs of one report are read.
pub struct Ids {
    encoding: Option<EncodingChoice>,
    /// Says how, or why not.
    pub note: String,
    /// Says what speaks against the encoding that was asked for.
    pub warning: Option<String>,
}

impl Ids {
    /// An ID does not reveal its encoding, but the hits of tracks come from four detectors only, and that often does.
    pub fn new(asked: Option<EncodingChoice>, era: Era, track_hits: &[LhcbId]) -> Self {
        let misfit = |encoding: EncodingChoice| track_hits.iter().find(|&&id| !encoding.fits(id));
        let fitting: Vec<_> = EncodingChoice::value_variants().iter().filter(|&&it| misfit(it).is_none()).collect();
        let undecoded = |why: &str, warning| Self { encoding: None, note: format!("not decoded: {why}"), warning };
        match (era, asked, &fitting[..]) {
            (Era::Run1, ..) => undecoded(
                "they are of Run 1, whose detectors were others",
                asked.map(|_| "--id-encoding is ignored, because the reports are of Run 1".to_owned()),
            ),
            (_, Some(encoding), _) => Self {
                encoding: Some(encoding),
                note: format!("in the {} encoding", encoding.name()),
                warning: misfit(encoding).map(|id| {
                    format!("a track has the hit {id}, which no tracker has in the {} encoding", encoding.name())
                }),
            },
            (Era::Run3, None, &[&encoding]) => {
                let note = format!("in the {} encoding, the only one that fits them", encoding.name());
                Self { encoding: Some(encoding), note, warning: None }
            }
            (Era::Run3, None, _) => undecoded("they do not tell their encoding; give it with --id-encoding", None),
            (Era::Unknown, None, _) => undecoded("they may be of Run 2; if they are not, give --id-encoding", None),
        }
    }

    pub fn encoding_name(&self) -> Option<&'static str> {
        self.encoding.map(EncodingChoice::name)
    }

    pub fn text(&self, id: LhcbId) -> String {
        let Some(choice) = self.encoding else { return id.to_string() };
        let details = match (fields(choice.encoding(), id), id.detector(choice.encoding())) {
            (Some(fields), _) => {
                fields.iter().map(|(name, value)| format!(" {name} {value}")).collect::<Vec<_>>().join(",")
            }
            (None, Some(Detector::Velo)) => ", but NO SUCH PIXEL".to_owned(),
            (None, Some(_)) => ", but NO SUCH CHANNEL".to_owned(),
            (None, None) => String::new(),
        };
        format!("{id}  {}{details}", choice.detector(id).unwrap_or("UNKNOWN DETECTOR"))
    }

    pub fn json(&self, id: LhcbId) -> Value {
        let mut json = json!({ "id": id.0, "detector": self.encoding.and_then(|choice| choice.detector(id)) });
        let fields = self.encoding.and_then(|choice| fields(choice.encoding(), id));
        fields.into_iter().flatten().for_each(|(name, value)| json[name] = value.into());
        json
    }
}
