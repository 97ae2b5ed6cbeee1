//! Keeps compiled modules on disk.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use sha2::{Digest, Sha256};

use super::search::entries;

const PREFIX: &str = "module-";
/// The oldest entries beyond this many are removed.
const MAX_ENTRIES: usize = 500;
const DIGEST_BYTES: usize = 32;

/// A digest of everything that a compiled module depends on.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Key([u8; DIGEST_BYTES]);

impl Key {
    pub fn of<'a>(parts: impl IntoIterator<Item = &'a str>) -> Self {
        let mut hash = Sha256::new();
        for part in parts {
            hash.update(part.len().to_le_bytes());
            hash.update(part);
        }
        Self(hash.finalize().into())
    }

    fn seal(&self, image: &[u8]) -> [u8; DIGEST_BYTES] {
        Sha256::new().chain_update(self.0).chain_update(image).finalize().into()
    }
}

/// A folder of compiled modules, keyed by source, options, NVRTC version and architecture.
///
/// An entry carries a checksum and appears by renaming, so a damaged one is compiled again and any number of
/// processes may share the folder. Deleting it is always safe.
#[derive(Clone, Debug)]
pub struct Cache {
    folder: PathBuf,
}

impl Cache {
    /// A cache in `folder`, which is created when first needed.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into() }
    }

    /// The cache in `HADRIX_CACHE_DIR`, `$XDG_CACHE_HOME/hadrix` or `~/.cache/hadrix`, whichever is first defined.
    pub fn for_user() -> Option<Self> {
        let under = |name: &str, rest: &str| Some(Path::new(&env::var_os(name).filter(|v| !v.is_empty())?).join(rest));
        under("HADRIX_CACHE_DIR", "")
            .or_else(|| under("XDG_CACHE_HOME", "hadrix"))
            .or_else(|| under("HOME", ".cache/hadrix"))
            .map(Self::new)
    }

    /// Its folder.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    fn path(&self, key: &Key) -> PathBuf {
        self.folder.join(key.0.iter().fold(PREFIX.to_owned(), |name, byte| name + &format!("{byte:02x}")))
    }

    pub(super) fn load(&self, key: &Key) -> Option<Vec<u8>> {
        let bytes = fs::read(self.path(key)).ok()?;
        let (seal, image) = bytes.split_first_chunk::<DIGEST_BYTES>()?;
        (*seal == key.seal(image)).then(|| image.to_vec())
    }

    pub(super) fn store(&self, key: &Key, image: &[u8]) -> io::Result<()> {
        fs::create_dir_all(&self.folder)?;
        // With the entries' prefix, what a killed writer leaves behind is pruned in time.
        let mut file = tempfile::Builder::new().prefix(PREFIX).tempfile_in(&self.folder)?;
        file.write_all(&key.seal(image))?;
        file.write_all(image)?;
        file.persist(self.path(key))?;
        self.prune();
        Ok(())
    }

    fn prune(&self) {
        let mut files = entries(&self.folder, PREFIX);
        if let Some(excess) = files.len().checked_sub(MAX_ENTRIES) {
            files.sort_by_cached_key(|file| file.metadata().and_then(|metadata| metadata.modified()).ok());
            for file in &files[..excess] {
                let _ = fs::remove_file(file);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn key_depends_on_where_the_parts_divide() {
        assert_ne!(Key::of(["ab", "c"]), Key::of(["a", "bc"]));
    }

    #[test]
    fn damaged_or_misnamed_entry_is_a_miss() {
        let folder = tempfile::tempdir().unwrap();
        let (cache, key, other) = (Cache::new(folder.path().join("new")), Key::of(["a"]), Key::of(["b"]));
        cache.store(&key, b"machine code").unwrap();
        assert_eq!(cache.load(&key).unwrap(), b"machine code");

        let whole = fs::read(cache.path(&key)).unwrap();
        fs::write(cache.path(&other), &whole).unwrap();
        assert_eq!(cache.load(&other), None);
        for at in 0..whole.len() {
            let mut flipped = whole.clone();
            flipped[at] ^= 1;
            for damaged in [&whole[..at], &flipped[..]] {
                fs::write(cache.path(&key), damaged).unwrap();
                assert_eq!(cache.load(&key), None);
            }
        }
    }

    #[test]
    fn readers_see_whole_entries_while_others_write() {
        let folder = tempfile::tempdir().unwrap();
        let (cache, key) = (Cache::new(folder.path()), Key::of(["a"]));
        std::thread::scope(|scope| {
            for writer in 0..4 {
                let (cache, key) = (&cache, &key);
                scope.spawn(move || {
                    for _ in 0..30 {
                        cache.store(key, &[writer; 20_000]).unwrap();
                        let image = cache.load(key).unwrap();
                        assert_eq!(image, [image[0]; 20_000]);
                    }
                });
            }
        });
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }

    #[test]
    fn cache_stays_bounded_and_leaves_other_files_alone() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::new(folder.path());
        fs::write(folder.path().join("notes.txt"), "mine").unwrap();
        for i in 0..MAX_ENTRIES + 5 {
            cache.store(&Key::of([&*i.to_string()]), b"x").unwrap();
        }
        assert_eq!(folder.path().read_dir().unwrap().count(), MAX_ENTRIES + 1);
        assert!(folder.path().join("notes.txt").exists());
    }
}
