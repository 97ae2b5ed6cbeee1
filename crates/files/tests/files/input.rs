//! Inputs as a user names them.

use std::path::Path;

use hadrix_files::{Input, check_inputs};

#[test]
fn only_a_bare_dash_is_standard_input() {
    assert_eq!(
        ["-", "./-", "-/", "--"].map(|name| Input::new(name).to_string()),
        ["standard input", "./-", "-/", "--"]
    );
}

#[test]
fn missing_file_folder_and_second_dash_are_refused_by_name() {
    let folder = tempfile::tempdir().unwrap();
    let (file, absent, dash) = (folder.path().join("file"), folder.path().join("absent"), Path::new("-"));
    std::fs::write(&file, "").unwrap();
    check_inputs(&[&file, dash, &file]).unwrap();
    let refusal = |last: &Path| check_inputs(&[dash, &file, last]).unwrap_err();
    assert_eq!((refusal(&absent).cause.kind(), refusal(&absent).path), (std::io::ErrorKind::NotFound, absent));
    assert!(refusal(folder.path()).to_string().ends_with("it is a folder; name the files in it"));
    assert_eq!(refusal(dash).to_string(), "cannot read standard input: `-` is named twice, but can be read only once");
}
