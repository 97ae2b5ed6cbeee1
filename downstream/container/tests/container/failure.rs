//! A kernel that fails on the GPU.

use std::sync::Arc;

use hadrix::detector::Geometry;
use hadrix::runtime::{Arena, Module, Program};
use hadrix::selections::{Config, ContainerKind};
use hadrix::simulation::{Settings, Simulator};
use hadrix::trigger::{Error, Extension, Filler, Job, Trigger};
use hadrix_example_container::TrackPairs;

/// Its kernel aborts in the first batch of one event, which is the run's last.
#[derive(Debug)]
struct Aborting(TrackPairs);

impl Extension for Aborting {
    fn kind(&self) -> ContainerKind {
        self.0.kind()
    }

    fn program(&self) -> Program {
        let mut program = self.0.program();
        let abort = "#include \"hadrix/block.cuh\"\n#undef HX_KERNEL\n\
            #define HX_KERNEL(name, body, Args, Shared) extern \"C\" __global__ void name(const Args args) { \
            __shared__ Shared shared; if (gridDim.x == 1) __trap(); body(::hx::GpuBlock{}, args, shared); }\n";
        program.main.text = format!("{abort}{}", program.main.text).into();
        program
    }

    fn allocate(
        &self,
        module: &Module,
        arena: &mut Arena,
        most: usize,
    ) -> Result<Box<dyn Filler>, hadrix::runtime::Error> {
        self.0.allocate(module, arena, most)
    }
}

#[test]
#[ignore = "needs a GPU, and leaves it unusable for the rest of the process"]
fn failed_kernel_ends_the_run_and_leaves_no_output() {
    let device = hadrix_test_support::gpu().expect("set HADRIX_TEST_GPU=1");
    let folder = tempfile::tempdir().unwrap();
    let simulator = Simulator::new(&Geometry::built_in(), Settings::velo_only()).unwrap();
    let mut records = Vec::new();
    (1..=65).for_each(|number| simulator.event(number).encode_record(&mut records).unwrap());
    std::fs::write(folder.path().join("in.mdf"), records).unwrap();

    let config = Config::parse("lines.Any = { on = 'pairs', select = 'true' }", "lines.toml").unwrap();
    let mut job = Job::new([folder.path().join("in.mdf")], config);
    (job.output, job.batch, job.threads) = (Some(folder.path().join("out.mdf")), Some(8), Some(2));
    job.extensions.push(Arc::new(Aborting(TrackPairs::new("pairs", 0.005))));
    let error = Trigger::new(&device, job).unwrap().run(&mut ()).unwrap_err();
    assert!(matches!(error, Error::Device(_)), "{error}");
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}
