//! A short run of each target on mutations of its seeds, the same every time.

use hadrix_fuzz::Target;
use rand_pcg::Pcg32;
use rand_pcg::rand_core::{RngCore, SeedableRng};

fn mutate(input: &mut Vec<u8>, random: &mut Pcg32) {
    let mut below = |limit: usize| random.next_u32() as usize % limit;
    let at = below(input.len());
    let end = input.len().min(at + 1 + below(64));
    match below(8) {
        0..3 => input[at] ^= 1 << below(8),
        3 => input[at] = below(256) as u8,
        4 => input[at..end.min(at + 4)].fill([0, 0x7F, 0xFF][below(3)]),
        5 => input.truncate(end),
        6 => drop(input.drain(at + 1..end)),
        _ => {
            let (copy, to) = (input[at..end].to_vec(), below(input.len()));
            input.splice(to..to, copy);
        }
    }
}

/// Some mutations must be accepted and some refused, or else the run reaches too little.
fn fuzz(name: &str, inputs: usize) {
    let target = Target::named(name).unwrap();
    let seeds = (target.seeds)();
    for (index, seed) in seeds.iter().enumerate() {
        assert!((target.run)(seed), "seed {index} is refused");
    }
    let mut random = Pcg32::seed_from_u64(1);
    let accepted = seeds.iter().cycle().take(inputs).filter(|&seed| {
        let mut input = seed.clone();
        (0..=random.next_u32() % 3).for_each(|_| mutate(&mut input, &mut random));
        (target.run)(&input)
    });
    let accepted = accepted.count();
    assert!(0 < accepted && accepted < inputs, "{accepted} of {inputs} were accepted");
}

#[test]
fn mdf_reader_withstands_mutated_files() {
    fuzz("mdf", 5000);
}

#[test]
fn mep_reader_withstands_mutated_files() {
    fuzz("mep", 20_000);
}

#[test]
fn report_decoders_withstand_mutated_banks() {
    fuzz("reports", 20_000);
}

#[test]
fn geometry_readers_withstand_mutated_files() {
    fuzz("geometry", 1300);
}

#[test]
#[cfg(feature = "decoders")]
fn decoders_withstand_mutated_banks() {
    fuzz("decoders", 4000);
}

#[test]
fn table_readers_withstand_mutated_files() {
    fuzz("root", 600);
    fuzz("csv", 2000);
    fuzz("npy", 2000);
}

#[test]
fn expression_parser_withstands_mutated_text() {
    fuzz("expression", 5000);
}

#[test]
#[cfg(feature = "model")]
fn model_reader_withstands_mutated_files() {
    fuzz("model", 600);
}
