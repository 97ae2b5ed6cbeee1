//! The program that `cargo xtask fuzz` builds and runs.
//!
//! `HADRIX_FUZZ_TARGET` names the target. Its seeds are written to the folder `HADRIX_FUZZ_CORPUS`, if that is set.

#![no_main]

use std::path::Path;
use std::sync::LazyLock;
use std::{env, fs};

use hadrix_fuzz::Target;

static TARGET: LazyLock<Target> = LazyLock::new(|| {
    Target::named(&env::var("HADRIX_FUZZ_TARGET").unwrap_or_default()).expect("HADRIX_FUZZ_TARGET names no target")
});

fn write_seeds() {
    let Some(corpus) = env::var_os("HADRIX_FUZZ_CORPUS") else { return };
    for (index, seed) in (TARGET.seeds)().iter().enumerate() {
        fs::write(Path::new(&corpus).join(format!("seed-{index}")), seed).expect("cannot write to the corpus");
    }
}

libfuzzer_sys::fuzz_target!(init: write_seeds(), |input: &[u8]| {
    (TARGET.run)(input);
});
