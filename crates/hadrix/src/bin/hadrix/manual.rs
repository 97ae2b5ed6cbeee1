//! `hadrix completions` and `hadrix manual`, which come from the commands' definitions.

use anyhow::Result;
use clap::Command;
use clap_complete::Shell;
use clap_mangen::Man;
use serde_json::json;

use crate::outcome::Outcome;

const VARIABLES: [(&str, &str); 4] = [
    ("CUDA_VISIBLE_DEVICES", "The GPUs that may be used."),
    ("HADRIX_CACHE_DIR", "The folder of compiled kernels."),
    ("HADRIX_MPI", "If 0, each process under mpirun or srun works on its own."),
    ("HADRIX_NVRTC", "An NVRTC library or its folder, in place of the search."),
];

pub fn completions(shell: Shell, mut program: Command) -> Result<Outcome> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut program, "hadrix", &mut script);
    let text = String::from_utf8(script)?;
    Ok(Outcome { json: json!({ "shell": shell.to_string(), "script": text }), text, caveat: false })
}

/// One page in roff, with a section for each command.
pub fn page(program: Command) -> Result<Outcome> {
    let mut program = program.disable_help_subcommand(true);
    program.build();
    let (top, mut page) = (Man::new(program.clone()), Vec::new());
    for render in
        [Man::render_title, Man::render_name_section, Man::render_synopsis_section, Man::render_options_section]
    {
        render(&top, &mut page)?;
    }
    let mut text = String::from_utf8(page)?;
    for command in program.get_subcommands() {
        let (man, mut section) = (Man::new(command.clone()), Vec::new());
        for render in [Man::render_description_section, Man::render_synopsis_section, Man::render_options_section] {
            render(&man, &mut section)?;
        }
        let body = String::from_utf8(section)?.replace(".SH DESCRIPTION\n", "").replace(".SH ", ".SS ");
        text += &format!(".SH \"HADRIX {}\"\n{body}", command.get_name().to_uppercase());
    }
    text += &format!(".SH \"EXIT STATUS\"\n{}\n.SH ENVIRONMENT\n", crate::EXIT_STATUS);
    text.extend(VARIABLES.map(|(name, meaning)| format!(".TP\n.B {name}\n{meaning}\n")));
    Ok(Outcome { json: json!({ "manual": text }), text, caveat: false })
}
