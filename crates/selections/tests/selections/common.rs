//! A small catalog to check configurations against.

use std::ffi::c_void;

use hadrix_abi::{HostLaunch, Kernel, Source};
use hadrix_selections::ColumnType::{F32, Flag, U32};
use hadrix_selections::{Catalog, ColumnInfo, Config, ConfigError, Constant, ContainerKind, Derived, Lines, Views};

extern "C" fn never_launched(_: *const c_void, _: *const HostLaunch) {}

/// Events have `run` and `n_rings`. `tracks` and `rings` stand alone, and `vertices` are made of tracks.
pub fn catalog() -> Catalog {
    let column = |name, kind, unit| ColumnInfo::new(name, kind, unit, "");
    let views = Views::new(Source::embedded("views.cu", ""), Kernel::new("views", never_launched), 8);
    let mut of_tracks = views.clone();
    of_tracks.parts_from.push("tracks".to_owned());
    let mut catalog = Catalog::new(vec![column("run", U32, ""), column("n_rings", U32, "")]);
    catalog.containers = vec![
        ContainerKind::new("tracks", vec![column("momentum", F32, "MeV"), column("muon", Flag, "")], views.clone()),
        ContainerKind::new("rings", vec![column("radius", F32, "mm")], views),
        ContainerKind::new("vertices", vec![column("mass", F32, "MeV")], of_tracks),
    ];
    catalog.constants.push(Constant::new("m_muon", 105.658, "MeV", ""));
    catalog.containers[0].derived = vec![
        Derived::number("energy", "MeV", "", "hypot(momentum, m)").with_parameters(&[("m", "MeV")]),
        Derived::number("gamma", "", "", "energy(m_muon) / m_muon"),
        Derived::condition("fast_muon", "", "muon and gamma > 10"),
    ];
    catalog
}

pub fn compile(text: &str) -> Result<Lines, ConfigError> {
    Lines::compile(&Config::parse(text, "lines.toml")?, &catalog())
}

pub fn compile_file(bytes: &[u8]) -> Result<Lines, ConfigError> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("lines.toml"), bytes).unwrap();
    Lines::compile(&Config::read(&folder.path().join("lines.toml"))?, &catalog())
}

/// A line on tracks whose third row is `select = ` and then `value`.
pub fn selecting(value: &str) -> String {
    format!("[lines.A]\non = 'tracks'\nselect = {value}\n")
}

pub fn many_lines(count: usize) -> String {
    (0..count).map(|line| format!("lines.L{line} = {{ on = 'events', select = 'run > {line}' }}\n")).collect()
}
