//! Compiles the kernels for the host, and lists the headers for NVRTC.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

/// Each feature's files in `kernels/`, and whether they are written in lanes. A row is compiled as one unit.
const GROUPS: &[(&str, &[&str], bool)] = &[
    ("TRACKS", &["seed_long_tracks.cu", "choose_long_tracks.cu"], true),
    ("VELO", &["velo_decode.cu", "velo_find_tracks.cu", "velo_fit_tracks.cu"], true),
    ("TRACKS", &["velo_filter_tracks.cu", "match_ut.cu", "fit_tracks.cu", "identify_muons.cu"], true),
    ("TRACKS", &["find_primary_vertices.cu", "find_vertices.cu"], true),
    ("UT", &["ut_decode.cu"], true),
    ("SCIFI", &["scifi_decode.cu"], true),
    ("SELECTIONS", &["count_candidates.cu", "gather_selected.cu"], false),
    ("BANKS", &["mep_index.cu", "gec_count.cu"], false),
    ("MUON", &["muon_decode.cu"], false),
    ("VELO", &["velo_track_views.cu"], false),
    ("TRACKS", &["collect_velo_ut.cu", "track_views.cu"], false),
];

/// The builds for x86 vectors: see the end of `block_host.cuh`.
const VECTORS: [(&str, &str); 2] = [
    ("avx2", "-fno-sanitize=alignment,vptr -mavx2 -mbmi -mbmi2 -mfma -DHX_LANES=8 -Dhx=hx_avx2"),
    ("avx512", "-mavx512vl -mavx512bw -mavx512dq -mbmi -mbmi2 -mfma -DHX_LANES=16 -Dhx=hx_avx512"),
];

/// Without contraction the host rounds as the GPU does. Without `errno` a square root is one instruction. Records are
/// loaded and stored as words.
const FLAGS: [&str; 6] = ["-xc++", "-std=c++17", "-O2", "-ffp-contract=off", "-fno-math-errno", "-fno-strict-aliasing"];

fn files_under(folder: &Path, found: &mut Vec<PathBuf>) -> io::Result<()> {
    for entry in folder.read_dir()? {
        let path = entry?.path();
        if path.is_dir() {
            files_under(&path, found)?;
        } else if path.extension().is_some_and(|extension| extension == "cuh") {
            found.push(path);
        }
    }
    Ok(())
}

/// The flags for the sanitizers named in `HADRIX_SANITIZE`, such as `address,undefined`. Links their libraries.
///
/// The name `coverage` adds a call in each block of code, for the fuzzer.
fn sanitizer_flags() -> Vec<String> {
    let Some(names) = env::var("HADRIX_SANITIZE").ok().filter(|names| !names.is_empty()) else { return Vec::new() };
    for (name, library) in [("address", "asan"), ("thread", "tsan"), ("undefined", "ubsan")] {
        if names.split(',').any(|wanted| wanted == name) {
            println!("cargo::rustc-link-lib=dylib={library}");
        }
    }
    let flag =
        |name| if name == "coverage" { "-fsanitize-coverage=trace-pc".into() } else { format!("-fsanitize={name}") };
    // Checks of scopes and pointers keep every temporary in memory, and take ten times as long as all the others.
    let more = "-fno-sanitize-recover=all -O1 -g1 -fno-sanitize-address-use-after-scope \
                -fno-sanitize=null,nonnull-attribute,pointer-overflow,object-size";
    names.split(',').map(flag).chain(more.split_whitespace().map(String::from)).collect()
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=include\ncargo::rerun-if-changed=kernels");
    println!("cargo::rerun-if-env-changed=HADRIX_SANITIZE\ncargo::rerun-if-env-changed=DOCS_RS");
    let (root, out) = (PathBuf::from(env::var("CARGO_MANIFEST_DIR")?), PathBuf::from(env::var("OUT_DIR")?));
    let include = root.join("include");

    let mut headers = Vec::new();
    files_under(&include, &mut headers)?;
    headers.sort();
    let mut list = String::new();
    for path in &headers {
        list += &format!("Source::embedded({:?}, include_str!({path:?})),\n", path.strip_prefix(&include)?);
    }
    fs::write(out.join("headers.rs"), format!("&[{list}]"))?;

    let sanitizers = sanitizer_flags();
    // A sanitizer cannot see what AVX-512 gathers.
    let (vectors, most_lanes) = if sanitizers.is_empty() { (&VECTORS[..], 16) } else { (&VECTORS[..1], 8) };
    // A build without optimisation is meant to be quick. Its results are the same.
    let is_quick = env::var("OPT_LEVEL")? == "0" && sanitizers.is_empty();
    let quick = is_quick.then(|| "-O0".to_owned());
    let flags: Vec<String> = FLAGS.map(String::from).into_iter().chain(sanitizers).chain(quick).collect();
    println!("cargo::metadata=include={}\ncargo::metadata=flags={}", include.display(), flags.join(" "));

    // Documentation links nothing.
    if env::var_os("DOCS_RS").is_some() {
        return Ok(());
    }
    let has_vectors = env::var("CARGO_CFG_TARGET_ARCH")? == "x86_64" && !is_quick;
    let (mut plain, mut in_lanes) = (Vec::new(), Vec::new());
    for (feature, files, has_lanes) in GROUPS {
        if env::var_os(format!("CARGO_FEATURE_{feature}")).is_some() {
            let unit = out.join(files[0]);
            fs::write(&unit, files.iter().map(|file| format!("#include \"kernels/{file}\"\n")).collect::<String>())?;
            if *has_lanes && has_vectors { &mut in_lanes } else { &mut plain }.push(unit);
        }
    }
    let compile = |name: &str, units: &[PathBuf], more_flags: &str| {
        let mut build = cc::Build::new();
        build.cpp(true).debug(false).includes([&include, &root]).out_dir(out.join(name)).files(units);
        build.flags(&flags).flags(more_flags.split_whitespace());
        if units.is_empty() { Ok(()) } else { build.try_compile(&format!("hadrix_kernels_{name}")) }
    };
    compile("plain", &plain, "")?;
    // These serve tests, and processors from before 2013.
    compile("scalar", &in_lanes, &format!("-O1 -DHX_MOST_LANES={most_lanes}"))?;
    Ok(vectors.iter().try_for_each(|(name, more_flags)| compile(name, &in_lanes, more_flags))?)
}
