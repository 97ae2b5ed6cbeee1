//! The folder that holds each input's part of the outputs, and its record.

use std::collections::HashMap;
use std::fs::{self, File, TryLockError};
use std::hash::{Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};

use hadrix_files::{AtomicFile, Input};
use hadrix_tables::Schema;
use twox_hash::XxHash3_64;

use super::Record;
use crate::plan::Plan;
use crate::{Error, Job, LineNames};

/// Of an input's name, so many characters start the names of its parts.
const NAME_CHARACTERS: usize = 50;
/// Every folder of parts has this file.
const LOCK: &str = "hadrix.lock";

struct Part {
    input_len: u64,
    key: u64,
    /// Each is `None` if the job has no folder, or no such output.
    record: Option<PathBuf>,
    output: Option<PathBuf>,
    dump: Option<PathBuf>,
    candidates: Option<Schema>,
}

pub(super) struct Folder {
    path: Option<PathBuf>,
    /// For each input.
    parts: Vec<Part>,
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = XxHash3_64::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Of all that the results depend on, besides the input.
fn settings_key(job: &Job) -> Result<u64, Error> {
    let own = Path::new(if cfg!(target_os = "linux") { "/proc/self/exe" } else { "" });
    let program = fs::read(own).or_else(|_| fs::read(std::env::current_exe()?)).map_err(Error::file("read", own))?;
    let choices = format!("{:?}", (job.source_rule, job.strict, &job.extensions));
    Ok(hash((program, job.config.text(), &job.geometry, choices)))
}

fn remove(path: &Path) -> Result<(), Error> {
    match fs::remove_file(path) {
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(Error::file("write", path)(cause)),
        _ => Ok(()),
    }
}

impl Part {
    fn files(&self) -> impl Iterator<Item = &Path> {
        [self.output.as_deref(), self.dump.as_deref(), self.candidates.as_ref().map(Schema::path)].into_iter().flatten()
    }

    /// One that is missing has none.
    fn lengths(&self) -> Vec<u64> {
        self.files().flat_map(fs::metadata).map(|metadata| metadata.len()).collect()
    }
}

impl Folder {
    pub fn of(Plan { job, candidates, .. }: &Plan) -> Result<Self, Error> {
        job.check_for_parts()?;
        let (settings, mut seen) = (settings_key(job)?, HashMap::new());
        let part = |input: &PathBuf| {
            let facts = input.metadata().and_then(|it| Ok((it.len(), it.modified()?, input.canonicalize()?)));
            let (input_len, modified, place) = facts.map_err(Error::file("read", Input::new(input).name()))?;
            // An input that is named twice is processed twice.
            let again = *seen.entry(place.clone()).and_modify(|times| *times += 1).or_insert(0_u64);
            let name: String =
                input.file_name().unwrap_or_default().to_string_lossy().chars().take(NAME_CHARACTERS).collect();
            let stem = format!("{}-{:016x}", name.replace(|c: char| !c.is_alphanumeric(), "_"), hash((place, again)));
            let file = |ending: &str| job.parts.as_ref().map(|folder| folder.join(format!("{stem}{ending}")));
            let candidates = candidates.as_ref().zip(file("")).map(|(it, stem)| it.schema.for_part(&stem));
            let outputs =
                (job.output.is_some(), job.dump.is_some(), candidates.as_ref().map(|it| it.path().extension()));
            Ok(Part {
                input_len,
                key: hash((settings, outputs, input_len, modified)),
                record: file(".done.json"),
                output: job.output.as_ref().and(file(".mdf")),
                dump: job.dump.as_ref().and(file(".jsonl")),
                candidates,
            })
        };
        Ok(Self { path: job.parts.clone(), parts: job.inputs.iter().map(part).collect::<Result<_, Error>>()? })
    }

    pub fn inputs(&self) -> usize {
        self.parts.len()
    }

    pub fn input_len(&self, input: usize) -> u64 {
        self.parts[input].input_len
    }

    /// Ranks that have the same one would write the same parts under the same names.
    pub fn job_key(&self) -> u64 {
        hash(self.parts.iter().map(|part| (part.key, &part.record)).collect::<Vec<_>>())
    }

    /// Makes the folder, and keeps other jobs out of it while the file that it returns is open.
    pub fn lock(&self) -> Result<Option<File>, Error> {
        let Some(path) = &self.path else { return Ok(None) };
        // Its user will remove it in the end, so it must hold nothing else.
        if path.exists() && !path.join(LOCK).exists() && !path.read_dir().is_ok_and(|mut it| it.next().is_none()) {
            let path = path.display();
            return Err(Error::Job(format!(
                "the parts need a new or empty folder of their own, which `{path}` is not"
            )));
        }
        let file = fs::create_dir_all(path).and_then(|()| File::create(path.join(LOCK)));
        let file = file.map_err(Error::file("write", path))?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => Err(Error::Job(format!("another job is using {}", path.display()))),
            // Some clusters' file systems have no locks.
            _ => Ok(Some(file)),
        }
    }

    /// The record of an input, if an earlier run of this very job has finished it and its parts are still whole.
    pub fn finished(&self, input: usize) -> Option<Record> {
        let part = &self.parts[input];
        let record = Record::from_json(&fs::read_to_string(part.record.as_ref()?).ok()?)?;
        (record.key == format!("{:016x}", part.key) && record.lengths == part.lengths()).then_some(record)
    }

    /// Turns the plan to one input and its parts, and returns the schema of the candidates that it had.
    pub fn begin(&self, input: usize, plan: &mut Plan) -> Result<Option<Schema>, Error> {
        let Part { record, output, dump, candidates, .. } =
            self.parts.get(input).ok_or(hadrix_ranks::Error::Misunderstood)?;
        record.iter().try_for_each(|path| remove(path))?;
        plan.job.inputs = vec![plan.job.inputs[input].clone()];
        (plan.job.output, plan.job.dump) = (output.clone(), dump.clone());
        Ok(plan.candidates.as_mut().zip(candidates.clone()).map(|(it, part)| std::mem::replace(&mut it.schema, part)))
    }

    /// Completes and saves the record. Without one, it removes what was written, which is of only some events.
    pub fn end(&self, input: usize, mut record: Option<Record>) -> Result<Option<Record>, Error> {
        let part = &self.parts[input];
        let Some(found) = &mut record else {
            let names = part.output.as_deref().map(LineNames::path_beside);
            return part.files().chain(names.as_deref()).try_for_each(remove).map(|()| None);
        };
        (found.key, found.lengths) = (format!("{:016x}", part.key), part.lengths());
        if let Some(path) = &part.record {
            hadrix_files::write(path, found.to_json().as_bytes())?;
        }
        Ok(record)
    }

    /// Writes the job's outputs from the parts of all inputs, whose `records` these are.
    pub fn join<'a>(&self, plan: &Plan, records: impl Iterator<Item = &'a Record>) -> Result<(), Error> {
        let create = |path: &Option<PathBuf>| path.as_deref().map(AtomicFile::create).transpose();
        let (mut output, mut dump) = (create(&plan.job.output)?, create(&plan.job.dump)?);
        let mut table = plan.candidates.as_ref().map(|it| it.schema.create()).transpose()?;
        for ((part, record), input) in self.parts.iter().zip(records).zip(&plan.job.inputs) {
            if part.lengths() != record.lengths {
                let (input, folder) = (input.display(), self.path.as_deref().unwrap_or(Path::new("")).display());
                let message =
                    format!("the parts of {input} are not whole in {folder}; all ranks must share that folder");
                return Err(Error::Job(message));
            }
            for (whole, path) in
                [output.as_mut().zip(part.output.as_ref()), dump.as_mut().zip(part.dump.as_ref())].into_iter().flatten()
            {
                File::open(path).and_then(|mut file| io::copy(&mut file, whole)).map_err(Error::file("copy", path))?;
            }
            table.iter_mut().zip(&part.candidates).try_for_each(|(table, part)| table.append_part(part))?;
        }
        let table = table.map(hadrix_tables::Writer::finish).transpose()?;
        let mut files: Vec<AtomicFile> = [output, table, dump, plan.create_names()?].into_iter().flatten().collect();
        files.iter_mut().try_for_each(AtomicFile::sync)?;
        Ok(files.into_iter().try_for_each(AtomicFile::commit)?)
    }
}
