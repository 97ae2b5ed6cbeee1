//! Gives each distinct text a code.

use std::collections::HashMap;

/// Codes count from 0 in the order of first use.
#[derive(Debug, Default)]
pub(crate) struct Dictionary(HashMap<String, u32>);

impl Dictionary {
    pub fn from_texts(texts: Vec<String>) -> Self {
        Self(texts.into_iter().zip(0..).collect())
    }

    pub fn code(&mut self, text: &str) -> u32 {
        if let Some(&code) = self.0.get(text) {
            return code;
        }
        let code = u32::try_from(self.0.len()).expect("memory runs out long before 2^32 distinct texts");
        self.0.insert(text.to_owned(), code);
        code
    }

    /// Takes in the texts of `other`, and turns its `codes` into ours.
    pub fn absorb(&mut self, other: Self, codes: &mut [u32]) {
        if self.0.is_empty() {
            *self = other;
            return;
        }
        let ours: Vec<u32> = other.into_texts().into_iter().map(|text| self.code(&text)).collect();
        codes.iter_mut().for_each(|code| *code = ours[*code as usize]);
    }

    pub fn into_texts(self) -> Vec<String> {
        let mut texts = vec![String::new(); self.0.len()];
        self.0.into_iter().for_each(|(text, code)| texts[code as usize] = text);
        texts
    }
}
