//! Lists the places where NVRTC may be, best first.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// Names one library, or a folder with one, and turns the search off.
pub(super) const OVERRIDE: &str = "HADRIX_NVRTC";

const NAMES: [&str; 3] = ["libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so"];
/// Where a toolkit keeps it, and where NVIDIA's wheels for CUDA 13 and 12 put it under `site-packages`.
const SUBFOLDERS: [&str; 5] = ["", "lib64", "lib", "nvidia/cu13/lib", "nvidia/cuda_nvrtc/lib"];

/// Files to try, and bare names for the system's loader. Later ones are worked out only if they are reached.
pub(super) fn candidates() -> Box<dyn Iterator<Item = PathBuf>> {
    if let Some(path) = variable(OVERRIDE) {
        return Box::new(if path.is_dir() { libraries_in(path) } else { vec![path] }.into_iter());
    }
    let chosen = ["CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"].into_iter().filter_map(variable);
    let toolkits = || [PathBuf::from("/opt/cuda")].into_iter().chain(entries(Path::new("/usr/local"), "cuda"));
    Box::new(
        chosen
            .flat_map(libraries_in)
            .chain(NAMES.map(PathBuf::from))
            .chain(std::iter::once_with(toolkits).flatten().flat_map(libraries_in))
            .chain(std::iter::once_with(python_folders).flatten().flat_map(libraries_in)),
    )
}

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn libraries_in(root: PathBuf) -> Vec<PathBuf> {
    let files = SUBFOLDERS.iter().flat_map(|folder| NAMES.map(|name| root.join(folder).join(name)));
    files.filter(|file| file.is_file()).collect()
}

/// The entries of `folder` whose names start with `prefix`, in order.
pub(super) fn entries(folder: &Path, prefix: &str) -> Vec<PathBuf> {
    let all = folder.read_dir().into_iter().flatten().flatten();
    let mut found: Vec<PathBuf> =
        all.filter(|entry| entry.file_name().to_string_lossy().starts_with(prefix)).map(|entry| entry.path()).collect();
    found.sort();
    found
}

/// Where `pip install` puts packages. Only Python knows, given environments and version managers.
fn python_folders() -> Vec<PathBuf> {
    // The first entry is the current folder, from which no library should be loaded unasked.
    let script = "import sys; print('\\n'.join(p for p in sys.path if p))";
    let output = Command::new("python3").args(["-c", script]).stdin(Stdio::null()).stderr(Stdio::null()).output();
    output.map_or(Vec::new(), |output| String::from_utf8_lossy(&output.stdout).lines().map(PathBuf::from).collect())
}
