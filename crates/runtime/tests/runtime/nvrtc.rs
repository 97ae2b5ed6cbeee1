//! Compiling at run time, and the cache.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use hadrix_abi::{Ptr, Source};
use hadrix_runtime::{Buffer, Cache, Compiler, Error, Grid, Program};
use hadrix_test_support::{assert_compiles, compiler, gpu};

const MAIN: &str = "#include \"lib/value.cuh\"\n\
                    extern \"C\" __global__ void put(int* out) { out[blockIdx.x] = VALUE + blockIdx.x; }\n";
const HEADER: &str = "constexpr int VALUE = 40;\n";

fn program(header: &'static str) -> Program {
    Program::new(Source::embedded("put.cu", MAIN), [Source::embedded("lib/value.cuh", header)])
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn program_with_a_header_compiles_and_runs_on_any_gpu() {
    assert_compiles(&program(HEADER), &["put"]);
    let Some(device) = gpu() else { return };
    let module = device.load(&program(HEADER)).unwrap();
    assert!(module.gpu_function::<Ptr<i32>>("absent").unwrap_err().to_string().contains("`absent`"));
    let put = module.gpu_function("put").unwrap().unwrap();
    let (mut stream, out) = (device.stream().unwrap(), Buffer::from_slice(&device, &[0_i32; 3]).unwrap());
    // SAFETY: the kernel takes one pointer, and writes an element for each block.
    unsafe { stream.launch(&put, Grid { blocks: 2, threads: 1 }, &out.ptr()) }.unwrap();
    assert_eq!(stream.read(&out, 0..3).unwrap(), [40, 41, 0]);
}

#[test]
fn compile_error_names_the_header_and_the_line() {
    let Some(compiler) = compiler() else { return };
    let error = compiler.compile(&program("// One.\n// Two.\nconstexpr int VALUE = mistake;\n"), 90, None).unwrap_err();
    let message = error.to_string();
    assert!(["put.cu", "lib/value.cuh(3)", "mistake"].iter().all(|part| message.contains(part)), "{message}");
}

#[test]
fn too_old_an_architecture_is_an_error_and_an_unknown_new_one_gets_assembly() {
    let Some(compiler) = compiler() else { return };
    assert!(compiler.compile(&program(HEADER), 20, None).unwrap_err().to_string().contains("sm_20"));
    let assembly = compiler.compile(&program(HEADER), 990, None).unwrap();
    assert!(String::from_utf8(assembly).unwrap().contains(".entry put"));
}

#[test]
fn cached_module_is_reused_until_it_is_damaged() {
    let Some(compiler) = compiler() else { return };
    let folder = tempfile::tempdir().unwrap();
    let compile = || compiler.compile(&program(HEADER), 90, Some(&Cache::new(folder.path()))).unwrap();
    let image = compile();
    let [entry] = &entries(folder.path())[..] else { panic!("one module makes one entry") };

    // A module that is compiled again replaces its entry, and with it this date.
    fs::File::options().write(true).open(entry).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    assert_eq!(compile(), image);
    assert_eq!(entry.metadata().unwrap().modified().unwrap(), std::time::UNIX_EPOCH);

    let whole = fs::read(entry).unwrap();
    let mut flipped = whole.clone();
    flipped[whole.len() / 2] ^= 1;
    for damaged in [&[], &whole[..whole.len() - 1], &flipped[..]] {
        fs::write(entry, damaged).unwrap();
        assert_eq!(compile(), image);
        assert_eq!(fs::read(entry).unwrap(), whole);
    }
}

#[test]
fn any_change_of_source_header_option_or_architecture_misses_the_cache() {
    let Some(compiler) = compiler() else { return };
    let folder = tempfile::tempdir().unwrap();
    let (mut edited, mut optioned) = (program(HEADER), program(HEADER));
    edited.main.text = MAIN.replace('+', "-").into();
    optioned.options.push("-DUNUSED".to_owned());
    let other_header = program("constexpr int VALUE = 41;\n");
    let variants = [(program(HEADER), 90), (program(HEADER), 80), (other_header, 90), (edited, 90), (optioned, 90)];
    for (count, (program, architecture)) in (1..).zip(variants) {
        compiler.compile(&program, architecture, Some(&Cache::new(folder.path()))).unwrap();
        assert_eq!(entries(folder.path()).len(), count);
    }
}

#[test]
fn cache_that_cannot_be_written_does_not_stop_a_compilation() {
    let Some(compiler) = compiler() else { return };
    let file = tempfile::NamedTempFile::new().unwrap();
    let image = compiler.compile(&program(HEADER), 90, Some(&Cache::new(file.path().join("cache")))).unwrap();
    assert!(image.starts_with(b"\x7FELF"));
}

/// The environment belongs to the whole process, so the test runs itself again in one of its own.
#[test]
fn bad_override_is_named_with_a_remedy_and_nothing_else_is_tried() {
    const CHILD: &str = "HADRIX_TEST_BAD_OVERRIDE";
    if std::env::var_os(CHILD).is_some() {
        let error = Compiler::find().unwrap_err();
        assert!(matches!(error, Error::NoCompiler { .. }));
        return println!("{error}");
    }
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("text.so"), "not a library").unwrap();
    for path in [folder.path().to_owned(), folder.path().join("absent.so"), folder.path().join("text.so")] {
        let mut child = Command::new(std::env::current_exe().unwrap());
        child.args(["bad_override_is_named", "--nocapture"]).env(CHILD, "1").env("HADRIX_NVRTC", &path);
        let output = child.output().unwrap();
        let text = String::from_utf8_lossy(&output.stdout);
        assert!(
            output.status.success() && text.contains(path.to_str().unwrap()) && text.contains("pip install"),
            "{text}"
        );
    }
}
