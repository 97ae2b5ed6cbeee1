//! Compiles the kernels for the host, and lists the headers for NVRTC.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

/// Each feature's files in `kernels/`, and whether they are worth a second build for CPUs with AVX2.
const GROUPS: &[(&str, &[&str], bool)] = &[
    ("SELECTIONS", &["count_candidates.cu", "gather_selected.cu"], false),
    ("BANKS", &["mep_index.cu", "gec_count.cu"], false),
    ("UT", &["ut_decode.cu"], false),
    ("SCIFI", &["scifi_decode.cu"], false),
    ("MUON", &["muon_decode.cu"], false),
    ("VELO", &["velo_fit_tracks.cu", "velo_track_views.cu"], false),
    ("VELO", &["velo_decode.cu", "velo_find_tracks.cu"], true),
    ("TRACKS", &["velo_filter_tracks.cu", "match_ut.cu", "collect_velo_ut.cu"], false),
    ("TRACKS", &["seed_long_tracks.cu", "choose_long_tracks.cu"], false),
    ("TRACKS", &["fit_tracks.cu", "identify_muons.cu", "track_views.cu"], false),
    ("TRACKS", &["find_primary_vertices.cu", "find_vertices.cu"], false),
];

/// See the end of `block_host.cuh`.
const AVX2_FLAGS: [&str; 5] = ["-mavx2", "-mbmi", "-mbmi2", "-DHX_FOR_AVX2", "-Dhx=hx_avx2"];

/// Without contraction the host rounds as the GPU does. Without `errno` a square root is one instruction.
const FLAGS: [&str; 5] = ["-xc++", "-std=c++17", "-O3", "-ffp-contract=off", "-fno-math-errno"];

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
    names.split(',').map(flag).chain(["-fno-sanitize-recover=all", "-O1", "-g1"].map(String::from)).collect()
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=include\ncargo::rerun-if-changed=kernels");
    println!("cargo::rerun-if-env-changed=HADRIX_SANITIZE");
    let include = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?).join("include");

    let mut headers = Vec::new();
    files_under(&include, &mut headers)?;
    headers.sort();
    let mut list = String::new();
    for path in &headers {
        list += &format!("Source::embedded({:?}, include_str!({path:?})),\n", path.strip_prefix(&include)?);
    }
    fs::write(PathBuf::from(env::var("OUT_DIR")?).join("headers.rs"), format!("&[{list}]"))?;

    let flags: Vec<String> = FLAGS.map(String::from).into_iter().chain(sanitizer_flags()).collect();
    println!("cargo::metadata=include={}\ncargo::metadata=flags={}", include.display(), flags.join(" "));

    let x86 = env::var("CARGO_CFG_TARGET_ARCH")? == "x86_64";
    let compile = |library: &str, twice: bool, more_flags: &[&str]| {
        let groups = GROUPS.iter().filter(|group| env::var_os(format!("CARGO_FEATURE_{}", group.0)).is_some());
        let files = groups.filter(|group| (group.2 && x86) == twice).flat_map(|group| group.1);
        let sources: Vec<PathBuf> = files.map(|file| Path::new("kernels").join(file)).collect();
        let mut build = cc::Build::new();
        build.cpp(true).debug(false).include(&include).flags(&flags).flags(more_flags).files(&sources);
        if sources.is_empty() { Ok(()) } else { build.try_compile(library) }
    };
    compile("hadrix_kernels", false, &[])?;
    compile("hadrix_kernels_plain", true, &["-DHX_WITH_AVX2"])?;
    compile("hadrix_kernels_avx2", true, &AVX2_FLAGS)?;
    Ok(())
}
