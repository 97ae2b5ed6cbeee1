//! Reads the `[containers.NAME]` tables.

use hadrix_reconstruction::{Container, PairSettings, TrackSettings};
use hadrix_selections::{Config, ConfigError, ContainerConfig};

use super::{BUILT_IN, Containers};

impl Containers {
    /// The built-in containers, with any settings that `config` gives them, and then its own.
    pub fn of(config: &Config) -> Result<Self, ConfigError> {
        let mut all = Self::built_in();
        let mut tables = Vec::new();
        for table in config.containers() {
            let (name, kind) = (table.name(), table.kind_among(&BUILT_IN)?);
            if name == "velo_tracks" || (BUILT_IN.contains(&name) && name != kind) {
                let message = format!("the built-in container `{name}` cannot hold {kind}");
                return Err(table.error(Some("kind"), &message, Some("give this container another name")));
            }
            tables.push((kind, table));
        }
        tables.sort_by_key(|(kind, _)| *kind == "vertices");
        for (kind, table) in &tables {
            let container = match *kind {
                "velo_ut_tracks" => Container::VeloUtTracks(tracks(table, TrackSettings::VELO_UT, &[])?),
                "long_tracks" => Container::LongTracks(tracks(table, TrackSettings::LONG, &["use_ut"])?),
                _ => vertices(table, &all)?,
            };
            container.check(&all.list).map_err(|cause| table.error(cause.setting, &cause.to_string(), None))?;
            all.put(table.name(), container);
        }
        Ok(all)
    }

    /// Adds a container, or replaces the one of that name. Vertices stay after all tracks.
    fn put(&mut self, name: &str, container: Container) {
        if let Some(place) = self.place_of(name) {
            self.list[place] = container;
            return;
        }
        let holds_tracks = |container: &Container| !matches!(container, Container::Vertices { .. });
        let place = if holds_tracks(&container) { self.list.partition_point(holds_tracks) } else { self.list.len() };
        self.names.insert(place, name.to_owned());
        self.list.insert(place, container);
    }
}

fn set(setting: &mut f32, table: &ContainerConfig<'_>, key: &str, unit: &str) -> Result<(), ConfigError> {
    *setting = table.quantity(key, unit)?.map_or(*setting, |value| value as f32);
    Ok(())
}

fn tracks(
    table: &ContainerConfig<'_>,
    mut settings: TrackSettings,
    more_keys: &[&str],
) -> Result<TrackSettings, ConfigError> {
    table.check_keys(&[&["min_p", "min_pt", "min_quality"], more_keys].concat())?;
    set(&mut settings.min_p, table, "min_p", "MeV")?;
    set(&mut settings.min_pt, table, "min_pt", "MeV")?;
    set(&mut settings.min_quality, table, "min_quality", "")?;
    settings.use_ut = table.flag("use_ut")?.unwrap_or(settings.use_ut);
    Ok(settings)
}

fn vertices(table: &ContainerConfig<'_>, all: &Containers) -> Result<Container, ConfigError> {
    table.check_keys(&["tracks", "min_pt", "min_ip_chi2", "max_chi2_ndof", "opposite_charges"])?;
    let mut pairs = PairSettings::default();
    set(&mut pairs.min_pt, table, "min_pt", "MeV")?;
    set(&mut pairs.min_ip_chi2, table, "min_ip_chi2", "")?;
    set(&mut pairs.max_chi2_ndof, table, "max_chi2_ndof", "")?;
    pairs.opposite_charges = table.flag("opposite_charges")?.unwrap_or(pairs.opposite_charges);

    let name = table.text("tracks")?.unwrap_or_else(|| "long_tracks".to_owned());
    let of_tracks = &all.names[..all.list.partition_point(|it| !matches!(it, Container::Vertices { .. }))];
    let tracks = of_tracks.iter().position(|known| *known == name).ok_or_else(|| {
        let help = format!("those with a momentum are: {}", of_tracks.join(", "));
        table.error(Some("tracks"), &format!("`{name}` is no container of tracks that can be paired"), Some(&help))
    })?;
    Ok(Container::Vertices { tracks, pairs })
}
