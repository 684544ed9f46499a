//! Keeps the process's memory close to what the engine has accounted for.

/// Left to itself, glibc learns to carve even large buffers from its heap, where the holes that
/// growing buffers leave stay resident: a long window then takes half as much again. A fixed
/// threshold gives each large buffer its own mapping.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code)]
pub fn return_freed_memory() {
    // SAFETY: `mallopt` takes no pointers, and is called before any other thread exists.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 128 << 10);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 1 << 20);
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn return_freed_memory() {}
