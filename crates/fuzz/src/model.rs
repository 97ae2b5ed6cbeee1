//! Model files, as far as they can be checked without data.

use hadrix_fit::Model;

pub fn run(input: &[u8]) -> bool {
    let text = String::from_utf8_lossy(input);
    // These keys name other files, which a fuzzer must not go and read. An escape could spell one.
    if ["file", "_from", "\\u", "\\U", "\\x"].iter().any(|word| text.contains(word)) {
        return false;
    }
    crate::worded(Model::parse(&text, "input.toml")).is_some()
}

pub fn seeds() -> Vec<Vec<u8>> {
    macro_rules! examples {
        ($($name:literal),*) => { [$(include_str!(concat!("../seeds/models/", $name, ".toml"))),*] };
    }
    let template = "[observables]\nx = { range = [0, 2], bins = 2 }\n[templates.t]\nkind = \"interpolated\"\n\
                    contents = [1, 2]\n[fit]\nmodel = \"t(x)\"\ncut = \"len(y) > 0 and y[0] > 1\"\n";
    let without_comments =
        |text: &str| text.lines().filter(|line| !line.starts_with('#')).collect::<Vec<_>>().join("\n");
    examples![
        "d0_lifetime_weighted",
        "d0_mass_cut",
        "d0_pipipi0",
        "per_event_resolution",
        "tails",
        "upsilon_binned",
        "z_simultaneous_constrained"
    ]
    .into_iter()
    .chain([template])
    .map(|text| without_comments(text).into())
    .collect()
}
