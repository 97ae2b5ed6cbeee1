//! Gives each distinct text a code.

use std::collections::HashMap;

use crate::Column;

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

    /// Turns the codes of a column, which are indices into `texts`, into ours.
    pub fn recode(&mut self, column: &mut Column, texts: &[String]) {
        let Column::Text(codes) = column.items_mut() else { return };
        let mut known = vec![None; if texts.len() <= codes.len() { texts.len() } else { 0 }];
        for code in codes {
            let text = &texts[*code as usize];
            *code = match known.get_mut(*code as usize) {
                Some(ours) => *ours.get_or_insert_with(|| self.code(text)),
                None => self.code(text),
            };
        }
    }

    pub fn into_texts(self) -> Vec<String> {
        let mut texts = vec![String::new(); self.0.len()];
        self.0.into_iter().for_each(|(text, code)| texts[code as usize] = text);
        texts
    }
}
