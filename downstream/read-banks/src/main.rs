//! Counts the banks of an MDF or MEP file by type: `read-banks FILE`.
//!
//! Without a file it makes up a few events, and checks that it reads them back from both formats.

use std::collections::BTreeMap;
use std::error::Error;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::process::ExitCode;

use hadrix_raw_layout::{Bank, BankType, Odin, ReadError, any, mdf, mep};

#[derive(Debug, Default, PartialEq)]
struct Totals {
    events: usize,
    damaged: usize,
    /// The number of banks, and the bytes of their payloads.
    by_type: BTreeMap<BankType, (usize, usize)>,
}

fn count(input: impl Read) -> Result<Totals, ReadError> {
    let mut totals = Totals::default();
    for event in any::Reader::new(input).events() {
        match event {
            Ok(event) => {
                totals.events += 1;
                for bank in event.banks() {
                    let (banks, bytes) = totals.by_type.entry(bank.kind).or_default();
                    *banks += 1;
                    *bytes += bank.payload.len();
                }
            }
            Err(error) if error.is_damage() => {
                eprintln!("warning: {error}");
                totals.damaged += 1;
            }
            Err(error) => return Err(error),
        }
    }
    Ok(totals)
}

fn print(totals: &Totals) {
    println!("{} events, and {} damaged parts skipped", totals.events, totals.damaged);
    println!("{:<28}{:>12}{:>16}", "Type", "Banks", "Bytes");
    for (kind, (banks, bytes)) in &totals.by_type {
        println!("{kind:<28}{banks:>12}{bytes:>16}");
    }
}

fn read_file(path: &Path) -> Result<(), Box<dyn Error>> {
    print(&count(File::open(path)?)?);
    Ok(())
}

fn read_made_up_events() -> Result<(), Box<dyn Error>> {
    let mut records = mdf::Writer::new(Vec::new(), mdf::WriteOptions::new(mdf::Compression::Zlib));
    let mut packets = mep::Writer::new(Vec::new(), mep::WriteOptions::default());
    for event in 0..3 {
        let odin = Odin { run: 7, event, ..Odin::default() };
        let odin_bank = odin.encode(7)?;
        let pixels = |source_id, payload| Bank { kind: BankType::VP, version: 2, source_id, payload };
        let banks = [odin_bank.as_bank(), pixels(0x1001, &[1; 95]), pixels(0x1002, &[2; 5])];
        records.write(&mdf::Header::from(&odin), banks)?;
        packets.write(banks)?;
    }

    let by_type = BTreeMap::from([(BankType::ODIN, (3, 120)), (BankType::VP, (6, 300))]);
    let expected = Totals { events: 3, damaged: 0, by_type };
    for file in [records.finish()?, packets.finish()?] {
        let totals = count(&file[..])?;
        print(&totals);
        assert_eq!(totals, expected);
    }
    Ok(())
}

fn main() -> ExitCode {
    let result = match std::env::args_os().nth(1) {
        Some(path) => read_file(Path::new(&path)).map_err(|error| format!("{}: {error}", path.display())),
        None => read_made_up_events().map_err(|error| error.to_string()),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            eprintln!("error: {message}");
            ExitCode::FAILURE
        }
    }
}
