//! Lays out numbers, strings and objects as ROOT does.

use crate::root::cursor::HAS_COUNT;
use crate::root::object::NEW_CLASS;

#[derive(Default)]
pub(super) struct Buffer {
    pub bytes: Vec<u8>,
}

impl Buffer {
    pub fn raw(&mut self, bytes: &[u8]) -> &mut Self {
        self.bytes.extend_from_slice(bytes);
        self
    }

    pub fn u16(&mut self, number: u16) -> &mut Self {
        self.raw(&number.to_be_bytes())
    }

    pub fn u32(&mut self, number: u32) -> &mut Self {
        self.raw(&number.to_be_bytes())
    }

    pub fn u64(&mut self, number: u64) -> &mut Self {
        self.raw(&number.to_be_bytes())
    }

    pub fn text(&mut self, text: &str) -> &mut Self {
        match text.len() {
            len @ ..255 => self.raw(&[len as u8]),
            len => self.raw(&[255]).u32(len as u32),
        }
        .raw(text.as_bytes())
    }

    pub fn each<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut put: impl FnMut(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        items.into_iter().fold(self, |buffer, item| put(buffer, item))
    }

    /// What `inside` writes, after its length.
    fn counted(&mut self, inside: impl FnOnce(&mut Self) -> &mut Self) -> &mut Self {
        let start = self.u32(0).bytes.len();
        let count = (inside(self).bytes.len() - start) as u32 | HAS_COUNT;
        self.bytes[start - 4..start].copy_from_slice(&count.to_be_bytes());
        self
    }

    pub fn object(&mut self, version: u16, members: impl FnOnce(&mut Self) -> &mut Self) -> &mut Self {
        self.counted(|it| members(it.u16(version)))
    }

    /// A pointer to an object that has not been written before.
    pub fn pointer(&mut self, class: &str, version: u16, members: impl FnOnce(&mut Self) -> &mut Self) -> &mut Self {
        self.counted(|it| it.u32(NEW_CLASS).raw(class.as_bytes()).raw(&[0]).object(version, members))
    }

    pub fn tobject(&mut self) -> &mut Self {
        const NOT_DELETED: u32 = 0x0200_0000;
        self.u16(1).u32(0).u32(NOT_DELETED)
    }

    pub fn named(&mut self, name: &str, title: &str) -> &mut Self {
        self.object(1, |it| it.tobject().text(name).text(title))
    }

    /// The members of a `TObjArray`.
    pub fn items<T>(
        &mut self,
        items: impl ExactSizeIterator<Item = T>,
        put: impl FnMut(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        self.tobject().text("").u32(items.len() as u32).u32(0).each(items, put)
    }

    pub fn array<T>(
        &mut self,
        items: impl ExactSizeIterator<Item = T>,
        put: impl FnMut(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        self.object(3, |it| it.items(items, put))
    }

    pub fn empty_array(&mut self) -> &mut Self {
        self.array(0..0, |it, _| it)
    }
}
