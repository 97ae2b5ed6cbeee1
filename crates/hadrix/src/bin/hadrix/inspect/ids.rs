//! Decodes LHCbIDs, where it is known how they number the detectors.

use clap::ValueEnum;
use hadrix::event_model::{IdEncoding, LhcbId, VeloChannel};
use serde_json::{Value, json};

const COLUMNS_PER_CHIP: u32 = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum EncodingChoice {
    /// The upgrade simulation of 2019
    #[value(name = "2019")]
    Y2019,
    /// Data taken from 2022 on
    Run3,
}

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

    fn pixel(self, id: LhcbId) -> Option<VeloChannel> {
        id.velo_channel(if self == Self::Y2019 { IdEncoding::Y2019 } else { IdEncoding::Run3 })
    }

    /// Whether a track can have this hit.
    fn fits(self, id: LhcbId) -> bool {
        self.pixel(id).is_some() || matches!(self.detector(id), Some("UT" | "SciFi" | "Muon"))
    }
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

    /// A VELO hit's sensor, chip, column within the chip, and row.
    fn pixel(&self, id: LhcbId) -> Option<[(&'static str, u32); 4]> {
        let pixel = self.encoding?.pixel(id)?;
        let (chip, column) = (pixel.column() / COLUMNS_PER_CHIP, pixel.column() % COLUMNS_PER_CHIP);
        Some([("sensor", pixel.sensor()), ("chip", chip), ("column", column), ("row", pixel.row())])
    }

    pub fn text(&self, id: LhcbId) -> String {
        match (self.encoding.map(|encoding| encoding.detector(id)), self.pixel(id)) {
            (_, Some(fields)) => {
                format!("{id}  VELO {}", fields.map(|(name, value)| format!("{name} {value}")).join(", "))
            }
            (Some(Some("VELO")), None) => format!("{id}  VELO, but NO SUCH PIXEL"),
            (Some(detector), None) => format!("{id}  {}", detector.unwrap_or("UNKNOWN DETECTOR")),
            (None, None) => id.to_string(),
        }
    }

    pub fn json(&self, id: LhcbId) -> Value {
        let mut json = json!({ "id": id.0, "detector": self.encoding.and_then(|encoding| encoding.detector(id)) });
        self.pixel(id).into_iter().flatten().for_each(|(name, value)| json[name] = value.into());
        json
    }
}
