//! LHCb's sample files against their reference values.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use hadrix_raw_layout::layout::{Layout, Packer};
use hadrix_raw_layout::reports::{self, DecReports, Links, Object, RoutingBits, SelReports};
use hadrix_raw_layout::{Bank, BankType, SourceRule, SubDetector, mdf};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::common::{pack, read, record};

const SIMULATION: &str = "upgrade_mc_minbias_scifi_v5.mdf";
const RUN_3: &str = "run328614_hlt1.mdf";
const DETECTORS: [(&str, SubDetector); 5] = [
    ("VP", SubDetector::Velo),
    ("UT", SubDetector::Ut),
    ("FTCluster", SubDetector::SciFi),
    ("Muon", SubDetector::Muon),
    ("ODIN", SubDetector::Odin),
];

fn raw_dir() -> Option<PathBuf> {
    hadrix_test_support::data_dir().map(|dir| dir.join("raw"))
}

fn expected(dir: &Path) -> Value {
    serde_json::from_slice::<Value>(&fs::read(dir.join("expected.json")).unwrap()).unwrap()["files"].take()
}

fn events(dir: &Path, name: &str) -> Vec<mdf::Event> {
    read(&fs::read(dir.join(name)).unwrap()).into_iter().map(Result::unwrap).collect()
}

fn of_type(event: &mdf::Event, kind: BankType) -> impl Iterator<Item = Bank<'_>> {
    event.banks().filter(move |bank| bank.kind == kind)
}

fn of_detector(event: &mdf::Event, detector: SubDetector) -> Vec<Bank<'_>> {
    let rule = SourceRule::detect(event.banks());
    event.banks().filter(|bank| rule.sub_detector(bank) == Some(detector)).collect()
}

fn sha256(bytes: impl AsRef<[u8]>) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

fn describe_record(record: mdf::Record) -> Value {
    let header = json!({"size": record.stored_len(), "checksum": record.checksum().unwrap_or(0)});
    let event = record.unpack().unwrap();
    let odin = event.odin().unwrap();
    let mut payloads = BTreeMap::<String, Vec<&[u8]>>::new();
    for bank in event.banks() {
        payloads.entry(bank.kind.0.to_string()).or_default().push(bank.payload);
    }
    let types = payloads.into_iter().map(|(kind, payloads)| {
        let bytes = payloads.concat();
        (kind, json!({"banks": payloads.len(), "bytes": bytes.len(), "crc32": crc32fast::hash(&bytes)}))
    });
    let routing_bits = of_type(&event, BankType::HLT_ROUTING_BITS).map(|bank| RoutingBits::decode(bank).unwrap().0);
    json!({
        "offset": event.offset(),
        "header": header,
        "odin": {
            "version": of_type(&event, BankType::ODIN).next().unwrap().version,
            "run": odin.run, "event": odin.event, "orbit": odin.orbit, "bunch": odin.bunch,
            "gps_time": odin.gps_time, "tck": odin.tck, "event_type": odin.event_type,
            "trigger_type": odin.trigger_type, "crossing_type": odin.crossing_type,
        },
        "types": Value::Object(types.collect()),
        "dec_reports": of_type(&event, BankType::HLT_DEC_REPORTS).map(describe_decisions).collect::<Value>(),
        "sel_reports": of_type(&event, BankType::HLT_SEL_REPORTS).map(describe_selections).collect::<Value>(),
        "routing_bits": routing_bits.collect::<Vec<_>>(),
    })
}

fn describe_decisions(bank: Bank<'_>) -> Value {
    let reports = DecReports::decode(bank).unwrap();
    let fired = (reports.lines.iter().filter(|line| line.decision))
        .map(|line| json!({"id": line.id, "errors": line.errors, "candidates": line.candidates, "stage": line.stage}));
    let mut value = json!({
        "version": bank.version, "source_id": bank.source_id, "tck": reports.tck, "task_id": reports.task_id,
        "lines": reports.lines.len(), "fired": fired.collect::<Value>(),
    });
    if bank.version == 3 {
        value["key"] = reports.key.into();
    }
    value
}

fn children_and_hits(object: &Object) -> (Vec<u32>, Vec<u32>) {
    match &object.links {
        Links::Objects(children) => (children.to_vec(), Vec::new()),
        Links::Hits(sequences) => {
            let mut hits = sequences.concat();
            hits.sort_unstable();
            (Vec::new(), hits)
        }
    }
}

fn digest_line(object: &Object) -> String {
    let (children, hits) = children_and_hits(object);
    let values = object.values.iter().map(|value| value.to_bits()).collect();
    let extra = object.extra.iter().flat_map(|&(key, value)| [key.into(), value.to_bits()]).collect();
    let fields = [vec![object.class.into()], values, extra, children, hits];
    fields.map(|numbers| numbers.iter().map(u32::to_string).collect::<Vec<_>>().join(",")).join("|") + "\n"
}

fn describe_selections(bank: Bank<'_>) -> Value {
    let report = SelReports::decode([bank]).unwrap();
    let selections = report.selections().unwrap().into_iter().map(|selection| {
        let ids = report.lhcb_ids(selection.object).unwrap();
        let bytes: Vec<u8> = ids.iter().flat_map(|id| id.to_le_bytes()).collect();
        json!({
            "id": selection.line, "candidates": selection.candidates.len(),
            "lhcb_id_count": ids.len(), "lhcb_id_crc32": crc32fast::hash(&bytes),
        })
    });
    let objects = report.objects.iter().map(|object| {
        let (children, hits) = children_and_hits(object);
        let values: Vec<f64> = object.values.iter().map(|&value| value.into()).collect();
        let extra: Vec<(u16, f64)> = object.extra.iter().map(|&(key, value)| (key, value.into())).collect();
        json!({"class": object.class, "values": values, "extra": extra, "children": children, "lhcb_ids": hits})
    });
    json!({
        "version": bank.version, "source_id": bank.source_id,
        "selections": selections.collect::<Value>(), "objects": objects.collect::<Value>(),
        "sha256": sha256(report.objects.iter().map(digest_line).collect::<String>()),
    })
}

#[test]
fn every_sample_event_equals_its_reference_values() {
    let Some(dir) = raw_dir() else { return };
    let mut compared = 0;
    for (name, expected) in expected(&dir).as_object().unwrap().iter().filter(|(name, _)| name.ends_with(".mdf")) {
        let file = fs::read(dir.join(name)).unwrap();
        assert_eq!(expected["bytes"], file.len(), "{name}");
        assert_eq!(expected["sha256"], sha256(&file), "{name}");
        let found: Vec<Value> = mdf::Reader::new(&file[..]).map(|record| describe_record(record.unwrap())).collect();
        assert_eq!(found.len(), expected["events"].as_array().unwrap().len(), "{name}");
        for (index, event) in found.iter().enumerate() {
            assert_eq!(*event, expected["events"][index], "event {index} of {name}");
            compared += 1;
        }
    }
    assert_eq!(compared, 23);
}

#[test]
fn both_layouts_of_the_simulated_sample_equal_their_reference_digests() {
    let Some(dir) = raw_dir() else { return };
    let (events, mut packer, mut found) = (events(&dir, SIMULATION), Packer::new(), json!({}));
    for (name, detector) in DETECTORS {
        let banks: Vec<_> = events.iter().map(|event| of_detector(event, detector)).collect();
        for (layout_name, layout) in [("allen", Layout::Allen), ("mep", Layout::Mep)] {
            let (packed, buffer) = pack(&mut packer, layout, &banks);
            let [data, offsets, sizes, types] = [packed.data, packed.offsets, packed.sizes, packed.types]
                .map(|range| json!({"bytes": range.len(), "crc32": crc32fast::hash(&buffer[range])}));
            found[name][layout_name] = json!({"data": data, "offsets": offsets, "sizes": sizes, "types": types});
        }
    }
    assert_eq!(found, expected(&dir)[SIMULATION]["layouts"]);
}

#[test]
fn event_blocks_equal_allens_own_dumps() {
    let Some(dir) = raw_dir() else { return };
    for event in &events(&dir, SIMULATION)[..2] {
        let odin = event.odin().unwrap();
        for &(name, detector) in &DETECTORS[..4] {
            let mut banks = of_detector(event, detector);
            if detector == SubDetector::Ut {
                // The program that made the dumps lost the bytes after a UT payload's last whole word.
                banks.iter_mut().for_each(|bank| bank.payload = &bank.payload[..bank.payload.len() / 4 * 4]);
            }
            let (packed, buffer) = pack(&mut Packer::new(), Layout::Allen, &[banks]);
            let dump = fs::read(dir.join(format!("dumps/{name}/{}_{}.bin", odin.run, odin.event))).unwrap();
            assert!(buffer[packed.data] == dump, "{name} of event {}", odin.event);
        }
    }
}

#[test]
fn allens_reports_are_encoded_again_byte_for_byte() {
    let Some(dir) = raw_dir() else { return };
    for event in events(&dir, RUN_3) {
        let [decisions, bits, selections] = event.banks().filter(reports::is_hlt1_report).collect::<Vec<_>>()[..]
        else {
            panic!("expected three reports");
        };
        assert_eq!(DecReports::decode(decisions).unwrap().encode().unwrap().as_bank(), decisions);
        assert_eq!(RoutingBits::decode(bits).unwrap().encode().as_bank(), bits);
        assert_eq!(RoutingBits::decode(bits).unwrap().trigger_mask(), event.header().trigger_mask);
        assert_eq!(SelReports::decode([selections]).unwrap().encode().unwrap(), [selections.into()]);
    }
}

#[test]
fn recorded_tracks_and_hits_survive_our_encoding() {
    let Some(dir) = raw_dir() else { return };
    let report = SelReports::decode(events(&dir, "run125113_reports.mdf")[0].banks()).unwrap();
    assert_eq!(report.objects.len(), 16);
    assert_eq!(SelReports::decode([report.encode().unwrap()[0].as_bank()]), Ok(report));
}

#[test]
fn real_odin_banks_are_encoded_again_byte_for_byte() {
    let Some(dir) = raw_dir() else { return };
    for event in [SIMULATION, RUN_3, "OnlyHltBanks.mdf"].iter().flat_map(|name| events(&dir, name)) {
        let bank = of_type(&event, BankType::ODIN).next().unwrap();
        assert_eq!(event.odin().unwrap().encode(bank.version).unwrap().payload, bank.payload);
    }
}

#[test]
fn allens_file_is_written_again_byte_for_byte() {
    let Some(dir) = raw_dir() else { return };
    let mut writer = mdf::Writer::new(Vec::new(), crate::common::UNCHECKED);
    for event in events(&dir, RUN_3) {
        writer.write(&event.header(), event.banks()).unwrap();
    }
    assert_eq!(writer.finish().unwrap(), fs::read(dir.join(RUN_3)).unwrap());
}

#[test]
fn simulated_events_survive_our_compression() {
    let Some(dir) = raw_dir() else { return };
    for event in events(&dir, SIMULATION) {
        let file = record(event.banks(), crate::common::ZLIB);
        assert!(file.len() < event.body_len());
        assert!(read(&file)[0].as_ref().unwrap().banks().eq(event.banks()));
    }
}

#[test]
fn each_sample_gets_the_rule_of_its_era() {
    let Some(dir) = raw_dir() else { return };
    assert_eq!(SourceRule::detect(events(&dir, SIMULATION)[0].banks()), SourceRule::ByType);
    let event = &events(&dir, RUN_3)[0];
    assert_eq!(SourceRule::detect(event.banks()), SourceRule::BySource);
    assert_eq!(of_detector(event, SubDetector::Test).len(), 5);
}

#[test]
fn the_mep_sample_is_refused_as_a_mep() {
    let Some(dir) = raw_dir() else { return };
    let [Err(error)] = &read(&fs::read(dir.join("run328614.mep")).unwrap())[..] else { panic!("expected one error") };
    assert!(!error.is_damage() && error.to_string().contains("MEP"), "{error}");
}
