//! `hadrix devices`.

use hadrix::plot::words::count;
use hadrix::runtime::{Cache, Compiler, Device, driver_version, gpus};
use serde_json::json;

use crate::outcome::Outcome;

pub fn run() -> Outcome {
    let threads = Device::cpu(0).cpu_threads().unwrap_or(1);
    let driver = driver_version().ok().map(|(major, minor)| format!("{major}.{minor}"));
    let gpus = gpus().unwrap_or_default();
    let compiler = gpus.first().map_or_else(Compiler::find, Compiler::for_gpu);
    let nvrtc =
        compiler.as_ref().map(|found| (format!("{}.{}", found.version().0, found.version().1), found.path().display()));
    let cache = Cache::for_user().map(|cache| cache.folder().display().to_string());
    let free = Device::cuda().and_then(|device| device.free_memory());

    let mut text = format!("CPU     {}\n", count(threads as u64, "thread"));
    for (index, gpu) in gpus.iter().enumerate() {
        let (name, gigabytes) = (&gpu.name, gpu.memory as f64 / 1e9);
        text += &format!(
            "GPU {index}   {name}, sm_{}, {} multiprocessors, {gigabytes:.0} GB\n",
            gpu.architecture, gpu.multiprocessors
        );
    }
    text += &format!(
        "Driver  {}\n",
        driver.as_ref().map_or("not found".to_owned(), |version| format!("for CUDA {version}"))
    );
    text += &match &nvrtc {
        Ok((version, path)) => format!("NVRTC   {version}, {path}\n"),
        Err(cause) => format!("NVRTC   {cause}\n"),
    };
    text += &format!("Cache   {}\n\n", cache.as_deref().unwrap_or("none; set HADRIX_CACHE_DIR"));
    text += &match &free {
        Ok(free) => format!("--device auto takes GPU 0, which has {:.1} GB free.\n", free.unwrap_or(0) as f64 / 1e9),
        Err(cause) => format!("--device auto takes the CPU, because {cause}.\n"),
    };

    let gpus = gpus.iter().map(|gpu| {
        json!({ "name": gpu.name, "architecture": gpu.architecture, "multiprocessors": gpu.multiprocessors, "memory": gpu.memory })
    });
    let json = json!({
        "device": if free.is_ok() { "cuda" } else { "cpu" },
        "fallback": free.err().map(|cause| cause.to_string()),
        "cpu": { "threads": threads },
        "gpus": gpus.collect::<Vec<_>>(),
        "driver": driver,
        "nvrtc": nvrtc.ok().map(|(version, path)| json!({ "version": version, "path": path.to_string() })),
        "cache": cache,
    });
    Outcome { text, json, caveat: false }
}
