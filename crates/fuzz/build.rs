//! Links `coverage.cpp` into the fuzzer, if the kernels are built to call it.

fn main() {
    println!("cargo::rerun-if-changed=coverage.cpp\ncargo::rerun-if-env-changed=HADRIX_SANITIZE");
    if std::env::var("HADRIX_SANITIZE").is_ok_and(|names| names.split(',').any(|name| name == "coverage")) {
        for object in cc::Build::new().cpp(true).opt_level(2).file("coverage.cpp").compile_intermediates() {
            println!("cargo::rustc-link-arg-examples={}", object.display());
        }
        println!("cargo::rustc-link-arg-examples=-Wl,--wrap=__sanitizer_cov_trace_pc");
    }
}
