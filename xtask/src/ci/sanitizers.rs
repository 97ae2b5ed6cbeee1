//! Runs the kernels on the host under the C++ compiler's sanitizers.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use super::verdict::Outcome;
use crate::cargo::{Executables, ensure_selects_tests, integration_tests, target_folder};
use crate::shell::{Run, create_folder};

/// Between them, these integration tests run every kernel.
const TESTS: [&str; 2] = ["reconstruction", "container"];

/// Sanitizers that can share one build.
pub struct Sanitizers {
    /// The value for `HADRIX_SANITIZE` and `-fsanitize`.
    names: &'static str,
    /// The starts of the names of functions that only instrumented code calls.
    hooks: &'static [&'static str],
    /// The variables that configure their libraries.
    options: &'static [(&'static str, &'static str)],
}

/// AddressSanitizer and UBSan.
pub const MEMORY: Sanitizers = Sanitizers {
    names: "address,undefined",
    hooks: &["__asan_report_store", "__ubsan_handle_"],
    // The kernels allocate nothing, and the search for leaks needs `ptrace`, which containers may forbid.
    options: &[("ASAN_OPTIONS", "detect_leaks=0"), ("UBSAN_OPTIONS", "print_stacktrace=1")],
};

impl Sanitizers {
    /// Whether an empty program links with them and runs.
    fn available(&self, folder: &Path) -> Result<bool> {
        create_folder(folder)?;
        let (source, program) = (folder.join("probe.cpp"), folder.join("probe"));
        fs::write(&source, "int main() {}\n").with_context(|| format!("cannot write {}", source.display()))?;
        // `CXX` may hold a wrapper or flags too.
        let compiler = env::var("CXX").unwrap_or_default();
        let mut words = compiler.split_whitespace();
        let mut compile = Command::new(words.next().unwrap_or("c++"));
        compile.args(words).arg(format!("-fsanitize={}", self.names)).arg(&source).arg("-o").arg(&program);
        Ok(compile.works() && Command::new(program).envs(self.options.iter().copied()).works())
    }

    /// Tests of kernels that were built without the sanitizers would pass and show nothing.
    fn ensure_instrumented(&self, executable: &Path) -> Result<()> {
        let bytes = fs::read(executable).with_context(|| format!("cannot read {}", executable.display()))?;
        for hook in self.hooks {
            let found = bytes.windows(hook.len()).any(|window| window == hook.as_bytes());
            ensure!(found, "{} never calls {hook}*, so HADRIX_SANITIZE had no effect", executable.display());
        }
        Ok(())
    }
}

/// Builds the kernels' tests with these sanitizers, in a target folder of their own, and runs them.
pub fn test(sanitizers: &Sanitizers) -> Result<Outcome> {
    let Sanitizers { names, options, .. } = *sanitizers;
    let folder = target_folder()?.join("sanitize");
    if !sanitizers.available(&folder)? {
        return Ok(Outcome::Unavailable(format!("no program runs with -fsanitize={names}; install its libraries")));
    }
    let tests = || {
        let mut command = integration_tests(&TESTS);
        command.arg("--target-dir").arg(&folder).env("HADRIX_SANITIZE", names).envs(options.iter().copied());
        command
    };
    let built = Executables::build(tests().arg("--no-run"))?;
    for name in TESTS {
        sanitizers.ensure_instrumented(built.get(name)?)?;
        ensure_selects_tests(Command::new(built.get(name)?).envs(options.iter().copied()), &format!("in `{name}`"))?;
    }
    tests().arg("--no-fail-fast").run().map(Outcome::ran)
}
