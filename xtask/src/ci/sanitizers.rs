//! Runs the kernels on the host under the C++ compiler's sanitizers.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use super::verdict::Outcome;
use crate::cargo::{Executables, ensure_selects_tests, integration_tests, target_folder};
use crate::shell::{Run, create_folder, root};

/// Between them, these integration tests run every kernel, and the decoders on mutated banks too.
const TESTS: [&str; 3] = ["reconstruction", "container", "fuzz"];

/// Sanitizers that can share one build.
pub struct Sanitizers {
    /// The value for `HADRIX_SANITIZE` and `-fsanitize`.
    names: &'static str,
    /// Their library, which has to be loaded before any other.
    library: &'static str,
    /// The starts of the names of functions that only instrumented code calls.
    hooks: &'static [&'static str],
    /// The variables that configure their libraries.
    options: &'static [(&'static str, &'static str)],
}

/// AddressSanitizer and UBSan.
pub const MEMORY: Sanitizers = Sanitizers {
    names: "address,undefined",
    library: "libasan.so",
    hooks: &["__asan_report_store", "__ubsan_handle_"],
    // The kernels allocate nothing, and the search for leaks needs `ptrace`, which containers may forbid.
    options: &[("ASAN_OPTIONS", "detect_leaks=0"), ("UBSAN_OPTIONS", "print_stacktrace=1")],
};

/// The C++ compiler. `CXX` may hold a wrapper or flags too.
fn compiler() -> Command {
    let line = env::var("CXX").unwrap_or_default();
    let mut words = line.split_whitespace();
    let mut command = Command::new(words.next().unwrap_or("c++"));
    command.args(words);
    command
}

impl Sanitizers {
    /// Makes `build`, a call of Cargo, compile the kernels with them.
    pub fn instrument<'a>(&self, build: &'a mut Command) -> &'a mut Command {
        build.env("HADRIX_SANITIZE", self.names)
    }

    /// As [`instrument`](Self::instrument), and makes the kernels report each block of code that they reach.
    pub fn instrument_with_coverage<'a>(&self, build: &'a mut Command) -> &'a mut Command {
        build.env("HADRIX_SANITIZE", format!("{},coverage", self.names))
    }

    /// Runs `executable` with the library preloaded, since rustc does not put it first when linking.
    pub fn command(&self, executable: &Path) -> Result<Command> {
        let library = compiler().arg(format!("-print-file-name={}", self.library)).read()?;
        let mut command = Command::new(executable);
        command.current_dir(root()).env("LD_PRELOAD", library.trim()).envs(self.options.iter().copied());
        Ok(command)
    }

    /// Whether an empty program links with them and runs.
    pub fn available(&self, folder: &Path) -> Result<bool> {
        create_folder(folder)?;
        let (source, program) = (folder.join("probe.cpp"), folder.join("probe"));
        fs::write(&source, "int main() {}\n").with_context(|| format!("cannot write {}", source.display()))?;
        let links = compiler().arg(format!("-fsanitize={}", self.names)).arg(&source).arg("-o").arg(&program).works();
        Ok(links && self.command(&program)?.works())
    }

    /// Tests of kernels that were built without the sanitizers would pass and show nothing.
    pub fn ensure_instrumented(&self, executable: &Path) -> Result<()> {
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
    let names = sanitizers.names;
    let folder = target_folder()?.join("sanitize");
    if !sanitizers.available(&folder)? {
        return Ok(Outcome::Unavailable(format!("no program runs with -fsanitize={names}; install its libraries")));
    }
    let mut build = integration_tests(&TESTS);
    // A folder of its own spares the next ordinary build. After CI there is none, and sharing spares this one.
    let target = if super::is_hosted() { target_folder()? } else { folder };
    let built = Executables::build(sanitizers.instrument(&mut build).args(["--no-run", "--target-dir"]).arg(target))?;
    for name in TESTS {
        let executable = built.get(name)?;
        sanitizers.ensure_instrumented(executable)?;
        ensure_selects_tests(&mut sanitizers.command(executable)?, &format!("in `{name}`"))?;
        sanitizers.command(executable)?.run()?;
    }
    Ok(Outcome::Ran)
}
