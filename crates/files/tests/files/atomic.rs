//! A file appears whole or not at all.

use std::fs;
use std::io::Write;

use hadrix_files::AtomicFile;

#[test]
fn old_file_stays_until_the_commit() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out");
    fs::write(&path, "old").unwrap();
    let mut file = AtomicFile::create(&path).unwrap();
    file.append(b"new").unwrap();
    file.write_all(b"er").unwrap();
    file.sync().unwrap();
    assert_eq!(fs::read(&path).unwrap(), b"old");
    file.commit().unwrap();
    assert_eq!(fs::read(&path).unwrap(), b"newer");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn dropped_file_leaves_nothing() {
    let folder = tempfile::tempdir().unwrap();
    AtomicFile::create(&folder.path().join("out")).unwrap().append(&[0; 100_000]).unwrap();
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}

#[test]
fn folder_or_file_in_an_absent_one_is_refused_by_name() {
    let folder = tempfile::tempdir().unwrap();
    for path in ["absent/out", "new/", "."].map(|name| folder.path().join(name)) {
        let message = AtomicFile::create(&path).unwrap_err().to_string();
        assert!(message.starts_with(&format!("cannot write {}: ", path.display())), "{message}");
    }
}

#[cfg(unix)]
#[test]
fn link_is_kept_and_its_target_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let [link, target] = ["link", "target"].map(|name| folder.path().join(name));
    fs::write(&target, "old").unwrap();
    std::os::unix::fs::symlink(&target, &link).unwrap();
    AtomicFile::create(&link).unwrap().commit().unwrap();
    assert!(link.is_symlink() && fs::read(&target).unwrap().is_empty());
}

#[cfg(target_os = "linux")]
#[test]
fn full_device_is_an_error_that_names_it_through_either_interface() {
    let full = || AtomicFile::create("/dev/full".as_ref()).unwrap();
    let error = full().write_all(&[0; 100_000]).unwrap_err();
    assert_eq!(error.kind(), std::io::ErrorKind::StorageFull);
    assert!(error.to_string().contains("/dev/full"));

    let mut file = full();
    file.append(b"still in the buffer").unwrap();
    assert!(file.commit().unwrap_err().to_string().contains("/dev/full"));
}
