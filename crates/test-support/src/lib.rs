//! Finds what tests need from outside the repository, and says so when a test has to skip. It also writes
//! [banks](payloads) and [geometry files](run3) that the tests of several crates share.
//!
//! ```
//! if let Some(data) = hadrix_test_support::data_dir() {
//!     assert!(data.is_dir());
//! }
//! ```

#[cfg(feature = "devices")]
mod devices;
pub mod payloads;
#[cfg(feature = "ranks")]
mod ranks;
pub mod run3;

use std::io::Write;
use std::path::{Path, PathBuf};

#[cfg(feature = "devices")]
pub use devices::{assert_compiles, compiler, cpu, devices, fast_devices, gpu};
#[cfg(feature = "ranks")]
pub use ranks::on_ranks;

/// The folder of LHCb's sample files: `HADRIX_TEST_DATA`, or `../shared/data` beside the workspace.
///
/// Returns `None`, and says that the test skipped, if there is no such folder.
pub fn data_dir() -> Option<PathBuf> {
    let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let dir = std::env::var_os("HADRIX_TEST_DATA").map_or_else(|| PathBuf::from("../shared/data"), PathBuf::from);
    // Cargo runs each test in its own package's folder, so a relative path counts from the workspace.
    let dir = workspace.join(dir);
    if dir.is_dir() {
        return Some(dir);
    }
    skip(&format!("no sample data in {}; set HADRIX_TEST_DATA", dir.display()));
    None
}

/// Whether this run must exercise a GPU, as under `cargo xtask test-gpu`.
pub fn gpu_required() -> bool {
    std::env::var_os("HADRIX_TEST_GPU").is_some()
}

/// Says that the running test skipped, and why.
pub fn skip(reason: &str) {
    let thread = std::thread::current();
    // The test harness hides `eprintln!` of a passing test, but not a direct write.
    let _ = writeln!(std::io::stderr(), "SKIPPED {}: {reason}", thread.name().unwrap_or("a test"));
}
