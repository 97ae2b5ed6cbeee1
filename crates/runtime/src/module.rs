//! Programs, and the kernels in them.

use std::sync::Arc;

use hadrix_abi::{HostCode, Kernel, Source};

use crate::cuda::{FunctionHandle, ModuleHandle};
use crate::{Cache, Device, Error};

/// The text of one GPU module.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Program {
    /// The file to compile.
    pub main: Source,
    /// The files that it may include.
    pub headers: Vec<Source>,
    /// Further options for NVRTC.
    pub options: Vec<String>,
    /// The names of `__device__` arrays outside any namespace, and the bytes that fill each when it is loaded.
    pub globals: Vec<(&'static str, Arc<[u8]>)>,
}

impl Program {
    /// A program whose arithmetic rounds exactly as the host's does: no multiplication is fused with an addition.
    pub fn new(main: Source, headers: impl IntoIterator<Item = Source>) -> Self {
        let mut headers: Vec<Source> = headers.into_iter().collect();
        headers.sort_by(|a, b| a.name.cmp(&b.name));
        headers.dedup();
        Self { main, headers, options: vec!["--fmad=false".to_owned()], globals: Vec::new() }
    }

    /// A program called `name` that consists of all of `files`, in order.
    pub fn of_files(name: &str, files: &[Source], headers: impl IntoIterator<Item = Source>) -> Self {
        let mut text = String::new();
        for (index, file) in files.iter().enumerate() {
            if !files[..index].contains(file) {
                text += &format!("#include \"{}\"\n", file.name);
            }
        }
        Self::new(Source::new(name.to_owned(), text), files.iter().cloned().chain(headers))
    }
}

/// A program that is ready to run. Virtual calls work between the kernels of one module.
#[derive(Clone, Debug)]
pub struct Module(Option<Arc<ModuleHandle>>);

#[derive(Debug)]
pub(crate) enum Entry<Args> {
    Host(HostCode<Args>),
    Gpu(FunctionHandle),
}

/// A kernel that is ready to launch with an `Args`.
#[derive(Debug)]
pub struct Function<Args> {
    pub(crate) name: &'static str,
    pub(crate) entry: Entry<Args>,
}

impl<Args> Function<Args> {
    /// How many blocks of `threads` threads the GPU runs at once, or 1 on the CPU.
    pub fn resident_blocks(&self, threads: u32) -> Result<u32, Error> {
        match &self.entry {
            Entry::Host(_) => Ok(1),
            Entry::Gpu(handle) => handle.resident_blocks(threads),
        }
    }
}

impl Device {
    /// Compiles `program` for the GPU, through the user's [`Cache`]. The CPU's kernels were compiled with the
    /// crate, so there it does nothing.
    pub fn load(&self, program: &Program) -> Result<Module, Error> {
        let Some(context) = self.context() else { return Ok(Module(None)) };
        let image = context.compiler.compile(program, context.info.architecture, Cache::for_user().as_ref())?;
        let module = ModuleHandle::load(context, &program.main.name, &image)?;
        program.globals.iter().try_for_each(|(name, bytes)| module.fill(name, bytes))?;
        Ok(Module(Some(Arc::new(module))))
    }
}

impl Module {
    /// Finds a kernel that exists for both targets.
    pub fn function<Args>(&self, kernel: &Kernel<Args>) -> Result<Function<Args>, Error> {
        let on_host = || Function { name: kernel.name(), entry: Entry::Host(kernel.host()) };
        Ok(self.gpu_function(kernel.name())?.unwrap_or_else(on_host))
    }

    /// Finds a kernel that has no code for the CPU, such as a generated one. On the CPU this gives `None`.
    pub fn gpu_function<Args>(&self, name: &'static str) -> Result<Option<Function<Args>>, Error> {
        let Some(module) = &self.0 else { return Ok(None) };
        Ok(Some(Function { name, entry: Entry::Gpu(module.function(name)?) }))
    }
}
