//! The calls into one NVRTC library.
//!
//! cudarc's own loader cannot serve here. Built for CUDA 12, it never looks for `libnvrtc.so.13`, it cannot be
//! given a path, and it panics when it finds nothing.

use std::ffi::{CStr, CString, c_char, c_int};
use std::path::Path;
use std::ptr;

use cudarc::nvrtc::sys::nvrtcProgram;

use super::search::entries;
use crate::Program;

type Status = c_int;
type Texts = *const *const c_char;
type GetSize = unsafe extern "C" fn(nvrtcProgram, *mut usize) -> Status;
type GetBytes = unsafe extern "C" fn(nvrtcProgram, *mut c_char) -> Status;

/// What to take from a compiled program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Output {
    /// Machine code.
    Cubin,
    /// Assembly text, which the driver finishes.
    Ptx,
}

#[derive(Debug)]
pub(super) struct Library {
    pub version: (u32, u32),
    /// The compute capabilities that it compiles for, times ten.
    pub architectures: Vec<u32>,
    create: unsafe extern "C" fn(*mut nvrtcProgram, *const c_char, *const c_char, c_int, Texts, Texts) -> Status,
    compile: unsafe extern "C" fn(nvrtcProgram, c_int, Texts) -> Status,
    destroy: unsafe extern "C" fn(*mut nvrtcProgram) -> Status,
    describe: unsafe extern "C" fn(Status) -> *const c_char,
    log: (GetSize, GetBytes),
    cubin: (GetSize, GetBytes),
    ptx: (GetSize, GetBytes),
}

/// Opens a library for the rest of the process's life, so that its functions stay valid.
fn open(path: &Path) -> Result<&'static libloading::Library, String> {
    // SAFETY: the user or NVIDIA's installer put this file forward as NVRTC, whose initialisers ask nothing of us.
    let library = unsafe { libloading::Library::new(path) }.map_err(|error| explain(&error))?;
    Ok(Box::leak(Box::new(library)))
}

fn explain(error: &libloading::Error) -> String {
    std::error::Error::source(error).map_or_else(|| error.to_string(), ToString::to_string)
}

/// # Safety
/// `F` must be the type of the function called `name`.
unsafe fn symbol<F: Copy>(library: &'static libloading::Library, name: &str) -> Result<F, String> {
    // SAFETY: the caller's promise.
    unsafe { library.get::<F>(name) }.map(|symbol| *symbol).map_err(|error| explain(&error))
}

impl Library {
    pub fn open(path: &Path) -> Result<Self, String> {
        let library = open(path)?;
        // NVRTC opens its companion by name, and not every release looks beside itself. Once loaded, it is found.
        for companion in path.parent().map_or(Vec::new(), |folder| entries(folder, "libnvrtc-builtins.so.")) {
            let _ = open(&companion);
        }
        // SAFETY: the types are those of nvrtc.h, the same in CUDA 12 and 13, and each call gets the room it needs.
        unsafe {
            type OutParameter = unsafe extern "C" fn(*mut c_int) -> Status;
            let (mut major, mut minor, mut count) = (0, 0, 0);
            let version: unsafe extern "C" fn(*mut c_int, *mut c_int) -> Status = symbol(library, "nvrtcVersion")?;
            version(&mut major, &mut minor);
            symbol::<OutParameter>(library, "nvrtcGetNumSupportedArchs")?(&mut count);
            let mut architectures = vec![0_u32; count.max(0) as usize];
            symbol::<OutParameter>(library, "nvrtcGetSupportedArchs")?(architectures.as_mut_ptr().cast());
            let getter = |what: &str| -> Result<(GetSize, GetBytes), String> {
                Ok((symbol(library, &format!("nvrtcGet{what}Size"))?, symbol(library, &format!("nvrtcGet{what}"))?))
            };
            Ok(Self {
                version: (major as u32, minor as u32),
                architectures,
                create: symbol(library, "nvrtcCreateProgram")?,
                compile: symbol(library, "nvrtcCompileProgram")?,
                destroy: symbol(library, "nvrtcDestroyProgram")?,
                describe: symbol(library, "nvrtcGetErrorString")?,
                log: getter("ProgramLog")?,
                cubin: getter("CUBIN")?,
                ptx: getter("PTX")?,
            })
        }
    }

    /// The compiled image, or NVRTC's log.
    pub fn compile(&self, program: &Program, options: &[String], output: Output) -> Result<Vec<u8>, String> {
        let main = CTexts::new([&*program.main.text, &*program.main.name])?;
        let texts = CTexts::new(program.headers.iter().map(|header| &*header.text))?;
        let names = CTexts::new(program.headers.iter().map(|header| &*header.name))?;
        let options = CTexts::new(options.iter().map(String::as_str))?;
        let mut handle: nvrtcProgram = ptr::null_mut();
        // SAFETY: every string is NUL-terminated and outlives the calls, each count is its array's length, and the
        // handle is destroyed once, after its last use.
        unsafe {
            let (text, name) = (main.pointers[0], main.pointers[1]);
            let created = (self.create)(&mut handle, text, name, texts.count(), texts.array(), names.array());
            self.check(created)?;
            let compiled = self.check((self.compile)(handle, options.count(), options.array()));
            let result = match compiled {
                Ok(()) => self.fetch(handle, if output == Output::Cubin { self.cubin } else { self.ptx }),
                Err(status) => {
                    let log = self.fetch(handle, self.log).unwrap_or_default();
                    let log = String::from_utf8_lossy(&log).trim_end_matches(['\0', '\n']).to_owned();
                    Err(if log.is_empty() { status } else { log })
                }
            };
            (self.destroy)(&mut handle);
            result
        }
    }

    /// # Safety
    /// `handle` must be a live program of this library.
    unsafe fn fetch(&self, handle: nvrtcProgram, (get_size, get): (GetSize, GetBytes)) -> Result<Vec<u8>, String> {
        let mut size = 0;
        // SAFETY: the caller's promise.
        self.check(unsafe { get_size(handle, &mut size) })?;
        let mut bytes = vec![0_u8; size];
        // SAFETY: the caller's promise, and `bytes` has the size that NVRTC asked for.
        self.check(unsafe { get(handle, bytes.as_mut_ptr().cast()) })?;
        Ok(bytes)
    }

    fn check(&self, status: Status) -> Result<(), String> {
        if status == 0 {
            return Ok(());
        }
        // SAFETY: NVRTC returns a static string for any status, unknown ones included.
        Err(unsafe { CStr::from_ptr((self.describe)(status)) }.to_string_lossy().into_owned())
    }
}

/// Strings as C wants an array of them.
struct CTexts {
    _owned: Vec<CString>,
    pointers: Vec<*const c_char>,
}

impl CTexts {
    fn new<'a>(texts: impl IntoIterator<Item = &'a str>) -> Result<Self, String> {
        let owned = texts.into_iter().map(CString::new).collect::<Result<Vec<_>, _>>();
        let owned = owned.map_err(|_| "a source, name or option contains a NUL character".to_owned())?;
        Ok(Self { pointers: owned.iter().map(|text| text.as_ptr()).collect(), _owned: owned })
    }

    fn count(&self) -> c_int {
        self.pointers.len() as c_int
    }

    fn array(&self) -> Texts {
        if self.pointers.is_empty() { ptr::null() } else { self.pointers.as_ptr() }
    }
}
