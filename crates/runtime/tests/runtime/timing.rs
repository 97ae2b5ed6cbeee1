//! What a stream says of the time of its work.

use std::ffi::c_void;
use std::time::Instant;

use hadrix_abi::{HostLaunch, Kernel, Source};
use hadrix_runtime::{Arena, Grid, Program, Work};
use hadrix_test_support::{cpu, gpu};

const IDLE: &str = "extern \"C\" __global__ void idle(unsigned long long) {}";

unsafe extern "C" fn idle(_: *const c_void, _: *const HostLaunch) {}

#[test]
fn stream_times_each_piece_of_work_between_start_and_stop() {
    for device in [cpu()].into_iter().chain(gpu()) {
        let module = device.load(&Program::new(Source::embedded("idle.cu", IDLE), [])).unwrap();
        let function = module.function(&Kernel::<u64>::new("idle", idle)).unwrap();
        let mut buffer = Arena::build(&device, |arena| arena.buffer::<u32>(1 << 16)).unwrap();
        let (values, mut stream) = (vec![7; buffer.len()], device.stream().unwrap());
        // The second round takes the first one's events again.
        for _ in 0..2 {
            let start = Instant::now();
            stream.start_timing();
            stream.write(&mut buffer, &values).unwrap();
            stream.write(&mut buffer, &[]).unwrap();
            for blocks in [3, 0] {
                // SAFETY: the kernel touches nothing.
                unsafe { stream.launch(&function, Grid { blocks, threads: 32 }, &0) }.unwrap();
            }
            stream.zero(&mut buffer, 1).unwrap();
            assert_eq!(stream.read(&buffer, 0..2).unwrap(), [0, 7]);
            assert_eq!(stream.stand_in_for("other", || 5), 5);
            let (work, times): (Vec<_>, Vec<_>) = stream.stop_timing().unwrap().into_iter().unzip();
            assert_eq!(work, [Work::Upload, Work::Kernel("idle"), Work::Zero, Work::Download, Work::Kernel("other")]);
            assert!(!times[0].is_zero() && times.iter().sum::<std::time::Duration>() <= start.elapsed(), "{times:?}");

            stream.zero(&mut buffer, 1).unwrap();
            assert_eq!(stream.stop_timing().unwrap(), []);
        }
    }
}
