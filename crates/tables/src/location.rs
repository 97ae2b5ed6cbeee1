//! What a name such as `data/*.root:dir/tree` stands for.

use std::fmt;
use std::path::{Path, PathBuf};

use hadrix_files::Input;

use crate::Error;

/// A file, and for a ROOT file perhaps the object in it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// The file. `-` is standard input.
    pub path: PathBuf,
    /// Such as `dir/tree`, or `tree;1` for a cycle other than the latest.
    pub object: Option<String>,
}

impl Location {
    /// The files that these names stand for. A name with `*`, `?` or `[...]` stands for all that match, in the order
    /// of their names, and a `:` sets off an object. A file that exists under the whole name is taken as it is.
    ///
    /// # Errors
    /// If a pattern matches nothing. A plain name is not checked.
    pub fn expand(names: &[impl AsRef<Path>]) -> Result<Vec<Self>, Error> {
        names.iter().try_fold(Vec::new(), |mut all, name| {
            all.extend(Self::of(name.as_ref())?);
            Ok(all)
        })
    }

    /// The file that is written for `given`, and the tree's name if it is as in `out.root:Name`. A name with a point
    /// in it is the ending of a plain path.
    #[doc(hidden)]
    pub fn of_output(given: &Path) -> Self {
        let parts = given.to_str().and_then(|text| {
            let colon = text.to_ascii_lowercase().rfind(".root:")? + ".root".len();
            Some((&text[..colon], &text[colon + 1..])).filter(|(_, tree)| !tree.contains('.'))
        });
        match parts {
            Some((file, tree)) => Self { path: file.into(), object: Some(tree.to_owned()) },
            None => Self { path: given.to_owned(), object: None },
        }
    }

    fn of(given: &Path) -> Result<Vec<Self>, Error> {
        let whole = || vec![Self { path: given.to_owned(), object: None }];
        let Some(text) = given.to_str().filter(|_| !given.exists()) else { return Ok(whole()) };
        let is_pattern = |name: &str| name.contains(['*', '?', '[']);
        let splits = text.rmatch_indices(':').map(|(at, _)| (&text[..at], Some(&text[at + 1..])));
        for (name, object) in [(text, None)].into_iter().chain(splits) {
            let at = |path: PathBuf| Self { path, object: object.filter(|it| !it.is_empty()).map(String::from) };
            if name == "-" || Path::new(name).is_file() {
                return Ok(vec![at(name.into())]);
            }
            let options = glob::MatchOptions { require_literal_leading_dot: true, ..glob::MatchOptions::new() };
            if let Some(Ok(paths)) = is_pattern(name).then(|| glob::glob_with(name, options)) {
                let unlisted = |error: glob::GlobError| {
                    Error::file(&error.path().display().to_string(), format!("cannot list it: {}", error.error()))
                };
                let found = paths.map(|path| path.map(at).map_err(unlisted)).collect::<Result<Vec<_>, _>>()?;
                if !found.is_empty() {
                    return Ok(found);
                }
            }
        }
        match text.rsplit_once(".root:") {
            _ if is_pattern(text) => Err(Error::file(text, "no file matches this pattern")),
            Some((stem, object)) => Ok(vec![Self { path: format!("{stem}.root").into(), object: Some(object.into()) }]),
            None => Ok(whole()),
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        Input::new(&self.path).fmt(formatter)?;
        self.object.iter().try_for_each(|object| write!(formatter, ":{object}"))
    }
}
