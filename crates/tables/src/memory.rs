//! Avoids page faults, which would take as long as the decompression.

/// Reserves room for `len` values in all, if the system grants it. Until they are written it takes no memory.
pub(crate) fn make_room<T>(values: &mut Vec<T>, len: usize) {
    if values.try_reserve_exact(len.saturating_sub(values.len())).is_ok() {
        prefer_huge_pages(values);
    }
}

#[cfg(target_os = "linux")]
#[expect(unsafe_code, reason = "std has no madvise")]
fn prefer_huge_pages<T>(values: &mut Vec<T>) {
    const HUGE_PAGE: usize = 2 << 20;
    let room = values.spare_capacity_mut();
    let (start, len) = (room.as_mut_ptr().cast::<u8>(), size_of_val(room));
    let before = start.align_offset(HUGE_PAGE);
    if let Some(len @ HUGE_PAGE..) = len.checked_sub(before) {
        // SAFETY: the range is within the vector's allocation, and this advice changes no contents. It may be refused.
        unsafe { libc::madvise(start.add(before).cast(), len / HUGE_PAGE * HUGE_PAGE, libc::MADV_HUGEPAGE) };
    }
}

#[cfg(not(target_os = "linux"))]
fn prefer_huge_pages<T>(_: &mut Vec<T>) {}

/// Lets the buffers of one piece be used again for the next.
///
/// glibc gives freed memory back to the system once there is twice as much as the largest block that was freed so far,
/// up to 32 MiB (`M_MMAP_THRESHOLD` in mallopt(3)). This block is never touched, so it costs nothing.
pub(crate) fn keep_freed_buffers() {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(30 << 20)));
}
