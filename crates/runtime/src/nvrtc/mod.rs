//! Compiles CUDA C at run time.

mod cache;
mod library;
mod search;

use std::path::{Path, PathBuf};

pub use cache::Cache;
use cache::Key;
use library::{Library, Output};

use crate::{Error, GpuInfo, Program, driver_version};

/// NVRTC 13 compiles for nothing older than this architecture.
const OLDEST_FOR_13: u32 = 75;
/// Line numbers let the sanitizer and the profiler name source lines. NVRTC 12 takes a generic lambda for host code
/// unless told that everything is for the device.
const OPTIONS: [&str; 3] = ["--std=c++17", "--generate-line-info", "--device-as-default-execution-space"];

/// NVRTC 12 or 13, from a toolkit or from NVIDIA's Python wheel. It needs no GPU.
#[derive(Debug)]
pub struct Compiler {
    library: Library,
    path: PathBuf,
}

impl Compiler {
    /// The first NVRTC found.
    ///
    /// If `HADRIX_NVRTC` names a library or a folder, nothing else is tried. Otherwise the order is `CUDA_HOME`,
    /// `CUDA_PATH`, `CONDA_PREFIX`, the system's loader, `/opt/cuda`, `/usr/local/cuda*`, and the packages of
    /// `python3`.
    pub fn find() -> Result<Self, Error> {
        Self::search("nvidia-cuda-nvrtc-cu12", |_| Ok(()))
    }

    /// The first NVRTC, in the order of [`find`](Self::find), whose code this GPU and its driver can run.
    pub fn for_gpu(gpu: &GpuInfo) -> Result<Self, Error> {
        let (driver, _) = driver_version()?;
        let recent = driver >= 13 && gpu.architecture >= OLDEST_FOR_13;
        Self::search(if recent { "nvidia-cuda-nvrtc" } else { "nvidia-cuda-nvrtc-cu12" }, |compiler| {
            if compiler.version().0 > driver {
                return Err(format!("it needs a newer driver than this one, which is for CUDA {driver}"));
            }
            compiler.target(gpu.architecture).map(drop)
        })
    }

    fn search(package: &'static str, accept: impl Fn(&Self) -> Result<(), String>) -> Result<Self, Error> {
        let mut refusals = Vec::new();
        for path in search::candidates() {
            match Library::open(&path) {
                Ok(library) => {
                    let compiler = Self { library, path };
                    let (major, minor) = compiler.version();
                    match if major < 12 { Err("12 is the oldest that works".to_owned()) } else { accept(&compiler) } {
                        Ok(()) => return Ok(compiler),
                        Err(why) => {
                            refusals.push(format!("{} is version {major}.{minor}: {why}", compiler.path.display()))
                        }
                    }
                }
                // A bare name that the loader does not know is no news.
                Err(_) if path.parent() == Some(Path::new("")) => {}
                Err(why) => refusals.push(why),
            }
        }
        let cause = match std::env::var(search::OVERRIDE) {
            _ if !refusals.is_empty() => refusals.join("; "),
            Ok(path) if !path.is_empty() => format!("{} is {path}, which holds no libnvrtc", search::OVERRIDE),
            _ => "libnvrtc.so.12 and libnvrtc.so.13 were not found".to_owned(),
        };
        Err(Error::NoCompiler { cause, package })
    }

    /// Its version, as major and minor.
    pub fn version(&self) -> (u32, u32) {
        self.library.version
    }

    /// The library's path, or its bare name if the system's loader found it.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Machine code where NVRTC knows the architecture, and otherwise assembly for the newest older one.
    fn target(&self, architecture: u32) -> Result<(String, Output), String> {
        match self.library.architectures.iter().copied().filter(|&known| known <= architecture).max() {
            Some(known) if known == architecture => Ok((format!("sm_{known}"), Output::Cubin)),
            Some(known) => Ok((format!("compute_{known}"), Output::Ptx)),
            None => Err(format!("it does not compile for sm_{architecture}")),
        }
    }

    /// Compiles `program` for an architecture (90 for `sm_90`), or takes the result from `cache`.
    ///
    /// # Errors
    /// [`Error::Compile`] holds NVRTC's messages, each with its file and line.
    pub fn compile(&self, program: &Program, architecture: u32, cache: Option<&Cache>) -> Result<Vec<u8>, Error> {
        let refused = |log: String| Error::Compile { name: program.main.name.to_string(), log };
        let (target, output) = self.target(architecture).map_err(refused)?;
        let mut options = vec![format!("--gpu-architecture={target}")];
        options.extend(OPTIONS.map(String::from));
        options.extend_from_slice(&program.options);

        let version = format!("{:?} with {} options", self.version(), options.len());
        let files = std::iter::once(&program.main).chain(&program.headers).flat_map(|file| [&*file.name, &*file.text]);
        let key = Key::of(std::iter::once(&*version).chain(options.iter().map(String::as_str)).chain(files));
        if let Some(image) = cache.and_then(|cache| cache.load(&key)) {
            return Ok(image);
        }
        let image = self.library.compile(program, &options, output).map_err(refused)?;
        if let Some(cache) = cache {
            // A cache that cannot be written costs time at the next start and nothing else.
            let _ = cache.store(&key, &image);
        }
        Ok(image)
    }
}
