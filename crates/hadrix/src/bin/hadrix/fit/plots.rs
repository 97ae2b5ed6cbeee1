//! The plots that `hadrix fit` draws.

use std::io::IsTerminal;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use hadrix::fit::{Figure, Fit, FitResult, Map, Model, View};

use crate::outcome::say;
use crate::output;
use crate::plot_folder::{self, Folder};

const TERMINAL: &str = "terminal";
/// The width of a plot in text that does not go to a terminal.
const PLAIN_COLUMNS: usize = 100;

#[derive(Debug, clap::Args)]
#[group(id = "drawing")]
#[command(next_help_heading = "Plots")]
pub struct Args {
    /// Draw the fit to a .svg, .png or .txt file, or to `terminal`; may be repeated [default: terminal, if there is one]
    #[arg(long, value_name = "FILE")]
    plot: Vec<PathBuf>,
    /// Draw nothing in the terminal
    #[arg(long, conflicts_with = "plot")]
    no_plot: bool,
    /// Draw every projection of every category, and any Dalitz plots, scans and contours, into this folder
    #[arg(long, value_name = "DIR")]
    plots: Option<PathBuf>,
    /// The format of those
    #[arg(long, value_enum, default_value = "svg", requires = "plots")]
    plot_format: plot_folder::Format,
    /// The category to draw [default: the first]
    #[arg(long, value_name = "NAME")]
    category: Option<String>,
    /// The observable to draw [default: the first]
    #[arg(long, value_name = "NAME")]
    observable: Option<String>,
    /// Draw the Dalitz plot in place of a projection
    #[arg(long, value_enum, value_name = "WHAT")]
    map: Option<MapChoice>,
    /// Put the counts on a logarithmic scale
    #[arg(long)]
    log: bool,
    /// A title above the plot
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum MapChoice {
    /// The data
    Events,
    /// The data less the model, in standard deviations
    Pulls,
}

#[derive(Clone, Copy)]
enum Format {
    Svg,
    Png,
    Text,
}

/// Plots whose paths have been tried, so that a bad name shows before the fit.
pub struct Plots {
    view: View,
    /// With the view that its plots start from.
    folder: Option<(Folder, View)>,
    files: Vec<(Format, PathBuf)>,
    in_terminal: bool,
    /// Whether nobody asked for a plot.
    is_optional: bool,
    as_json: bool,
}

impl Args {
    pub fn prepare<'a>(
        &self,
        model: &Model,
        inputs: impl Iterator<Item = &'a PathBuf> + Clone,
        as_json: bool,
    ) -> Result<Plots> {
        let common = self.title.iter().fold(View::default().log(self.log), View::title);
        let mut view = common.clone();
        if let Some(name) = &self.category {
            let known: Vec<&str> = model.categories().collect();
            let others =
                if known.is_empty() { "nor any other".to_owned() } else { format!("only {}", known.join(", ")) };
            ensure!(known.contains(&name.as_str()), "--category: the model has no `{name}`, {others}");
            view = view.category(name);
        }
        if let Some(name) = &self.observable {
            let mut known: Vec<&str> = model.observables().iter().map(|observable| observable.name()).collect();
            for (_, name) in model.projections() {
                known.extend((!known.contains(&name)).then_some(name));
            }
            ensure!(
                known.contains(&name.as_str()),
                "--observable: the model has no `{name}`, only {}",
                known.join(", ")
            );
            view = view.observable(name);
        }
        if let Some(map) = self.map {
            ensure!(model.dalitz_plots().next().is_some(), "--map: the model has no decay, and so no Dalitz plot");
            view = view.map(if matches!(map, MapChoice::Pulls) { Map::Pulls } else { Map::Events });
        }
        let mut files = Vec::new();
        for path in self.plot.iter().filter(|path| path.as_os_str() != TERMINAL) {
            output::check_apart(path, inputs.clone())?;
            let format = match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
                "svg" => Format::Svg,
                "png" => Format::Png,
                "txt" => Format::Text,
                _ => bail!(
                    "cannot write {}: a plot's name must end in .svg, .png or .txt, or be `{TERMINAL}`",
                    path.display()
                ),
            };
            output::check_creatable(path)?;
            files.push((format, path.clone()));
        }
        let is_optional = self.plot.is_empty();
        let by_default = is_optional && !self.no_plot && !as_json && std::io::stdout().is_terminal();
        let folder = self.plots.as_deref().map(|path| Folder::create(path, self.plot_format)).transpose()?;
        let folder = folder.map(|folder| (folder, common));
        Ok(Plots {
            view,
            folder,
            in_terminal: by_default || files.len() < self.plot.len(),
            files,
            is_optional,
            as_json,
        })
    }
}

impl Plots {
    /// Writes the files, and returns what belongs after the result's text.
    pub fn draw(
        &self,
        model: &Model,
        fit: &Fit,
        result: &FitResult,
        mut others: Vec<(String, Figure)>,
    ) -> Result<String> {
        let text = self.draw_one(fit, result)?;
        let Some((folder, common)) = &self.folder else {
            let all = model.projections().count();
            let has_more = self.is_optional && self.in_terminal && all > 1;
            return Ok(if has_more { format!("{text}--plots DIR draws all {all} projections.\n") } else { text });
        };
        let kinds = [("dalitz", Some(Map::Events)), ("pulls", Some(Map::Pulls))];
        let maps = model.dalitz_plots().flat_map(|plot| kinds.map(|kind| (plot, kind)));
        for ((category, observable), (kind, map)) in model.projections().map(|it| (it, ("fit", None))).chain(maps) {
            let name = [kind].into_iter().chain(category).chain([observable]).collect::<Vec<_>>().join("_");
            let view = category.into_iter().fold(common.clone().observable(observable), View::category);
            let view = map.into_iter().fold(view, View::map);
            others.push((name, fit.figure(result, &view)?));
        }
        Ok(text + &folder.draw(others)?)
    }

    fn draw_one(&self, fit: &Fit, result: &FitResult) -> Result<String> {
        if self.files.is_empty() && !self.in_terminal {
            return Ok(String::new());
        }
        let figure = match fit.figure(result, &self.view) {
            Err(error) if self.is_optional => return Ok(format!("\nNo plot: {error}.\n")),
            figure => figure?,
        };
        for (format, path) in &self.files {
            let bytes = match format {
                Format::Svg => figure.svg().into_bytes(),
                Format::Png => figure.png()?,
                Format::Text => figure.terminal(PLAIN_COLUMNS, false).into_bytes(),
            };
            hadrix::files::write(path, &bytes)?;
        }
        if !self.in_terminal {
            return Ok(String::new());
        }
        let terminal = if self.as_json { console::Term::stderr() } else { console::Term::stdout() };
        let columns = terminal.size_checked().map_or(PLAIN_COLUMNS, |(_, columns)| usize::from(columns).min(140));
        let text = figure.terminal(columns, terminal.features().colors_supported());
        if self.as_json {
            say(&text);
        }
        Ok(format!("\n{text}"))
    }
}
