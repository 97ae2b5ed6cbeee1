//! LHCb's numbering of bank types.

use std::fmt;

/// What a bank holds. Any number is allowed, since LHCb keeps adding types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BankType(pub u8);

impl BankType {
    /// The strip VELO of Runs 1 and 2. The pixel detector writes [`Self::VP`] or [`Self::VP_RETINA_CLUSTER`].
    pub const VELO: Self = Self(8);
    /// Either RICH detector.
    pub const RICH: Self = Self(9);
    /// Muon hits.
    pub const MUON: Self = Self(13);
    /// Bookkeeping of the data acquisition.
    pub const DAQ: Self = Self(15);
    /// The identity of the event; see [`Odin`](crate::Odin).
    pub const ODIN: Self = Self(16);
    /// The decision of each trigger line.
    pub const HLT_DEC_REPORTS: Self = Self(17);
    /// The electromagnetic calorimeter, in its old format.
    pub const ECAL_PACKED: Self = Self(21);
    /// The hadronic calorimeter, in its old format.
    pub const HCAL_PACKED: Self = Self(22);
    /// An error reported by the VELO.
    pub const VELO_ERROR: Self = Self(29);
    /// The index of a record that holds several bunch crossings.
    pub const TAE_HEADER: Self = Self(48);
    /// An error reported by the muon system.
    pub const MUON_ERROR: Self = Self(50);
    /// The streams that the event goes to.
    pub const HLT_ROUTING_BITS: Self = Self(53);
    /// The objects that the trigger selected.
    pub const HLT_SEL_REPORTS: Self = Self(54);
    /// The primary vertices that the trigger found.
    pub const HLT_VERTEX_REPORTS: Self = Self(55);
    /// Counters for measuring luminosity.
    pub const HLT_LUMI_SUMMARY: Self = Self(56);
    /// VELO super-pixels.
    pub const VP: Self = Self(63);
    /// SciFi clusters.
    pub const FT_CLUSTER: Self = Self(64);
    /// UT hits.
    pub const UT: Self = Self(66);
    /// An error reported by the UT.
    pub const UT_ERROR: Self = Self(68);
    /// The tracks that the trigger found.
    pub const HLT_TRACK_REPORTS: Self = Self(71);
    /// VELO clusters, found by the readout boards.
    pub const VP_RETINA_CLUSTER: Self = Self(73);
    /// Either calorimeter.
    pub const CALO: Self = Self(77);
    /// The PLUME luminometer.
    pub const PLUME: Self = Self(84);
    /// An error reported by the SciFi.
    pub const FT_ERROR: Self = Self(88);
    /// Not one of LHCb's types: marks a source that sent nothing for an event, in the MEP layout.
    pub const ABSENT: Self = Self(255);

    /// LHCb's name for the type, if this crate knows it.
    pub fn name(self) -> Option<&'static str> {
        match self.0 {
            254 => Some("PcieTest"),
            number => NAMES.get(usize::from(number)).copied(),
        }
    }

    /// Whether the readout sent this bank in place of a fragment that it lost. Such a payload must not be decoded.
    #[inline]
    pub const fn is_daq_error(self) -> bool {
        matches!(self.0, 89..=96 | 100 | 101)
    }
}

impl fmt::Display for BankType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name() {
            Some(name) => f.pad(name),
            None => f.pad(&format!("type {}", self.0)),
        }
    }
}

#[rustfmt::skip]
const NAMES: [&str; 102] = [
    // From 0
    "L0Calo", "L0DU", "PrsE", "EcalE", "HcalE", "PrsTrig", "EcalTrig", "HcalTrig", "Velo", "Rich",
    // From 10
    "TT", "IT", "OT", "Muon", "L0PU", "DAQ", "ODIN", "HltDecReports", "VeloFull", "TTFull",
    // From 20
    "ITFull", "EcalPacked", "HcalPacked", "PrsPacked", "L0Muon", "ITError", "TTError", "ITPedestal", "TTPedestal",
    "VeloError",
    // From 30
    "VeloPedestal", "VeloProcFull", "OTRaw", "OTError", "EcalPackedError", "HcalPackedError", "PrsPackedError",
    "L0CaloFull", "L0CaloError", "L0MuonCtrlAll",
    // From 40
    "L0MuonProcCand", "L0MuonProcData", "L0MuonRaw", "L0MuonError", "GaudiSerialize", "GaudiHeader", "TTProcFull",
    "ITProcFull", "TAEHeader", "MuonFull",
    // From 50
    "MuonError", "TestDet", "L0DUError", "HltRoutingBits", "HltSelReports", "HltVertexReports", "HltLumiSummary",
    "L0PUFull", "L0PUError", "DstBank",
    // From 60
    "DstData", "DstAddress", "FileID", "VP", "FTCluster", "VL", "UT", "UTFull", "UTError", "UTPedestal",
    // From 70
    "HC", "HltTrackReports", "HCError", "VPRetinaCluster", "FTGeneric", "FTCalibration", "FTNZS", "Calo", "CaloError",
    "MuonSpecial",
    // From 80
    "RichCommissioning", "RichError", "FTSpecial", "CaloSpecial", "Plume", "PlumeSpecial", "PlumeError",
    "VeloThresholdScan", "FTError", "DaqErrorFragmentThrottled",
    // From 90
    "DaqErrorBXIDCorrupted", "DaqErrorSyncBXIDCorrupted", "DaqErrorFragmentMissing", "DaqErrorFragmentTruncated",
    "DaqErrorIdleBXIDCorrupted", "DaqErrorFragmentMalformed", "DaqErrorEVIDJumped", "VeloSPPandCluster", "UTNZS",
    "UTSpecial",
    // From 100
    "DaqErrorAlignFifoFull", "DaqErrorFEfragSizeWrong",
];
