//! Which file a path leads to.

use std::path::{Path, PathBuf};
use std::{fs, io};

/// The file that `path` names once links are followed, whether or not it exists yet.
pub(crate) fn resolve(path: &Path) -> io::Result<PathBuf> {
    fs::canonicalize(path).or_else(|_| {
        let path = std::path::absolute(path)?;
        let (folder, name) = path.parent().zip(path.file_name()).ok_or(io::ErrorKind::InvalidFilename)?;
        Ok(fs::canonicalize(folder)?.join(name))
    })
}

/// Whether writing one of the two paths would replace the other.
pub fn same_file(a: &Path, b: &Path) -> bool {
    let special = fs::metadata(a).is_ok_and(|metadata| !metadata.is_file());
    !special && matches!((resolve(a), resolve(b)), (Ok(a), Ok(b)) if a == b)
}
