//! Arenas, buffers and copies.

use std::cell::Cell;

use hadrix_runtime::{Arena, Buffer, Checks, Device, Error, HostBuffer};
use hadrix_test_support::{cpu, gpu};

/// Each device with an allocation for every buffer, and with one for a whole arena as in production.
fn devices() -> impl Iterator<Item = Device> {
    [cpu()].into_iter().chain(gpu()).flat_map(|device| [device.clone(), device.with_checks(Checks::default())])
}

#[test]
fn buffers_of_an_arena_are_aligned_and_keep_their_own_contents() {
    let lengths = [1, 0, 255, 256, 257, 3, 10_000];
    for device in devices() {
        let mut stream = device.stream().unwrap();
        let mut buffers = Arena::build(&device, |arena| lengths.map(|len| arena.buffer::<u8>(len))).unwrap();
        for (buffer, value) in buffers.iter_mut().zip(1..) {
            stream.write(buffer, &vec![value; buffer.len()]).unwrap();
        }
        for ((buffer, len), value) in buffers.iter().zip(lengths).zip(1..) {
            assert_eq!(stream.read(buffer, 0..len).unwrap(), vec![value; len]);
            assert_eq!(buffer.ptr().address() % 16, 0);
        }
    }
}

#[test]
fn arena_takes_each_buffer_rounded_up_to_256_bytes() {
    let plan = |arena: &mut Arena| (arena.buffer::<u8>(1), arena.buffer::<u32>(64), arena.buffer::<u64>(33));
    assert_eq!(Arena::bytes(plan), 256 + 256 + 512);
}

#[test]
fn buffer_outlives_the_others_of_its_arena() {
    for device in devices() {
        let mut stream = device.stream().unwrap();
        let (first, mut second) = Arena::build(&device, |a| (a.buffer::<u32>(1 << 20), a.buffer::<u32>(2))).unwrap();
        stream.write(&mut second, &[7, 8]).unwrap();
        drop(first);
        assert_eq!(stream.read(&second, 0..2).unwrap(), [7, 8]);
    }
}

#[test]
fn huge_request_is_an_error_after_which_the_device_still_works() {
    for device in devices() {
        for len in [1 << 50, usize::MAX / 8, usize::MAX] {
            let error = Arena::build(&device, |arena| (arena.buffer::<u64>(len), arena.buffer::<u8>(9))).unwrap_err();
            let on_gpu = device.gpu().is_some();
            assert!(
                matches!((&error, on_gpu), (Error::GpuFull { .. }, true) | (Error::HostFull { .. }, false)),
                "{error}"
            );
        }
        assert!(matches!(HostBuffer::<u64>::new(&device, usize::MAX), Err(Error::HostFull { .. })));
        let buffer = Buffer::from_slice(&device, &[5_u32]).unwrap();
        assert_eq!(device.stream().unwrap().read(&buffer, 0..1).unwrap(), [5]);
    }
}

#[test]
fn plan_that_asks_for_more_the_second_time_is_an_error() {
    let len = Cell::new(1);
    let result = Arena::build(&Device::cpu(1), |arena| arena.buffer::<u8>(len.replace(1000)));
    assert!(matches!(result, Err(Error::OutOfBounds { .. })));
}

#[test]
fn buffer_of_the_sizing_pass_cannot_be_copied_to() {
    let kept = Cell::new(None);
    Arena::bytes(|arena| kept.set(Some(arena.buffer::<u32>(4))));
    let result = cpu().stream().unwrap().write(&mut kept.take().unwrap(), &[1]);
    assert!(matches!(result, Err(Error::WrongDevice("buffer"))));
}

#[test]
fn queued_copies_and_zeroing_happen_in_order_and_touch_only_their_range() {
    for device in devices() {
        let mut stream = device.stream().unwrap();
        let mut buffer = Buffer::from_slice(&device, &[1_u32, 2, 3, 4, 5]).unwrap();
        let [mut input, mut output] = [3, 6].map(|len| HostBuffer::<u32>::new(&device, len).unwrap());
        input.copy_from_slice(&[10, 20, 30]);
        // SAFETY: nothing is touched or dropped before the wait.
        unsafe {
            stream.upload(&mut buffer, &input).unwrap();
            stream.zero(&mut buffer, 2).unwrap();
            stream.download(&mut output[1..4], &buffer, 1).unwrap();
        }
        stream.wait().unwrap();
        assert_eq!(*output, [0, 0, 30, 4, 0, 0]);
    }
}

#[test]
fn copy_beyond_a_buffer_is_refused_and_changes_nothing() {
    for device in devices() {
        let mut stream = device.stream().unwrap();
        let mut buffer = Buffer::from_slice(&device, &[1_u16, 2, 3]).unwrap();
        let refused = |result: Result<(), Error>| matches!(result, Err(Error::OutOfBounds { len: 3, .. }));
        assert!(refused(stream.write(&mut buffer, &[9; 4])));
        assert!(refused(stream.zero(&mut buffer, 4)));
        assert!(refused(stream.read(&buffer, 2..4).map(drop)));
        assert!(refused(stream.read(&buffer, 0..usize::MAX).map(drop)));
        // SAFETY: the copy is refused, so nothing is queued.
        assert!(refused(unsafe { stream.download(&mut [0; 2], &buffer, usize::MAX) }));
        assert_eq!(stream.read(&buffer, 0..3).unwrap(), [1, 2, 3]);
    }
}
