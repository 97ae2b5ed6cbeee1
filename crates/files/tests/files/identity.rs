//! Which paths lead to one file.

use hadrix_files::same_file;

#[test]
fn two_spellings_are_one_file_even_before_it_exists() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    std::fs::create_dir(path("sub")).unwrap();
    assert!(same_file(&path("out"), &path("sub/../out")));
    assert!(!same_file(&path("out"), &path("sub/out")));
}

#[cfg(unix)]
#[test]
fn link_is_its_target_but_a_device_is_never_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let [link, target] = ["link", "target"].map(|name| folder.path().join(name));
    std::fs::write(&target, "").unwrap();
    std::os::unix::fs::symlink(&target, &link).unwrap();
    assert!(same_file(&link, &target));
    assert!(!same_file("/dev/null".as_ref(), "/dev/null".as_ref()));
}
