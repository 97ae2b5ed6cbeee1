//! Keys and their values.

use hadrix_expr::suggest::advice;

use crate::tree::Member;
use crate::{Entry, Error, File};

/// A table of a [`File`], whether written with a heading, in braces or with dotted keys.
#[derive(Clone, Copy, Debug)]
pub struct Table<'f> {
    pub(crate) file: &'f File,
    pub(crate) members: &'f [Member],
}

impl<'f> Table<'f> {
    /// Refuses the first key that is not among `known`, and suggests one that is.
    pub fn check_keys(&self, known: &[&str]) -> Result<(), Error> {
        let Some(unknown) = self.members.iter().find(|member| !known.contains(&&*member.key)) else { return Ok(()) };
        let help = advice(&unknown.key, "keys", known.iter().copied());
        Err(self.file.error(unknown.key_span.clone(), &format!("unknown key `{}`", unknown.key), help.as_deref()))
    }

    /// The entry with exactly this key.
    pub fn get(&self, key: &str) -> Option<Entry<'f>> {
        self.members.iter().find(|member| member.key == key).map(|member| Entry { file: self.file, member })
    }

    /// Every entry, in the order of the file.
    pub fn entries(&self) -> Vec<Entry<'f>> {
        self.members.iter().map(|member| Entry { file: self.file, member }).collect()
    }
}
