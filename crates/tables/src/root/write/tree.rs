//! The TTree itself, with its members in the order of `classes`.

use super::COMPRESSION;
use super::buffer::Buffer;
use super::classes::IO_FEATURES_CHECKSUM;
use crate::root::object::REFERENCE_OFFSET;
use crate::{Field, Type};

pub(super) struct Written {
    pub at: u64,
    pub len: usize,
    pub plain_len: usize,
    pub entries: usize,
}

pub(super) struct Branch {
    field: Field,
    pub baskets: Vec<Written>,
    /// The bytes of its longest text.
    pub longest: usize,
}

fn features(out: &mut Buffer) -> &mut Buffer {
    out.object(0, |it| it.u32(IO_FEATURES_CHECKSUM).raw(&[0]))
}

fn fill(out: &mut Buffer) -> &mut Buffer {
    out.object(2, |it| it.u16(0).u16(1001))
}

impl Branch {
    pub fn new(field: &Field) -> Self {
        Self { field: field.clone(), baskets: Vec::new(), longest: 0 }
    }

    fn sum(&self, of: fn(&Written) -> usize) -> u64 {
        self.baskets.iter().map(|basket| of(basket) as u64).sum()
    }

    /// The letter of its class of leaf.
    fn letter(&self) -> char {
        match self.field.item {
            Type::Boolean => 'O',
            Type::I8 | Type::U8 => 'B',
            Type::I16 | Type::U16 => 'S',
            Type::I32 | Type::U32 => 'I',
            Type::I64 | Type::U64 => 'L',
            Type::F32 => 'F',
            Type::F64 => 'D',
            Type::Text => 'C',
        }
    }

    fn leaf<'a>(&self, out: &'a mut Buffer) -> &'a mut Buffer {
        let (Field { name, item, .. }, len) = (&self.field, self.longest as u32 + 1);
        out.pointer(&format!("TLeaf{}", self.letter()), 1, |it| {
            let size = item.size().max(1) as u32;
            it.object(2, |it| {
                it.named(name, name).u32(len).u32(size).u32(0).raw(&[0, item.is_unsigned().into()]).u32(0)
            });
            if *item == Type::Text { it.u32(0).u32(len) } else { it.raw(&[0; 16][..2 * item.size()]) }
        })
    }

    /// Also notes where its leaf is.
    fn serialise<'a>(&self, out: &'a mut Buffer, leaves: &mut Vec<usize>) -> &'a mut Buffer {
        let (Field { name, item, .. }, count) = (&self.field, self.baskets.len());
        let letter = if item.is_unsigned() { self.letter().to_ascii_lowercase() } else { self.letter() };
        // ROOT takes for granted that there is room for one more basket, and for ten in all.
        let (room, entries) = ((count + 1).max(10), self.sum(|it| it.entries));
        let padded = |values: Vec<u64>| values.into_iter().chain(std::iter::repeat(0)).take(room);
        let ends =
            self.baskets.iter().scan(0, |end, basket| Some(*end + basket.entries as u64).inspect(|it| *end = *it));
        out.pointer("TBranch", 13, |it| {
            fill(it.named(name, &format!("{name}/{letter}"))).u32(COMPRESSION as u32).u32(32_000);
            features(it.u32(if *item == Type::Text { 1000 } else { 0 }).u32(count as u32).u64(entries));
            it.u32(0)
                .u32(room as u32)
                .u32(0)
                .u64(entries)
                .u64(0)
                .u64(self.sum(|it| it.plain_len))
                .u64(self.sum(|it| it.len));
            it.empty_array().array(0..1, |it, _| {
                leaves.push(it.bytes.len());
                self.leaf(it)
            });
            it.empty_array();
            it.raw(&[1])
                .each(padded(self.baskets.iter().map(|it| it.len as u64).collect()), |it, len| it.u32(len as u32));
            it.raw(&[1]).each(padded([0].into_iter().chain(ends).collect()), Buffer::u64);
            it.raw(&[1]).each(padded(self.baskets.iter().map(|it| it.at).collect()), Buffer::u64).text("")
        })
    }
}

pub(super) fn serialise(name: &str, branches: &[Branch], key_len: usize) -> Vec<u8> {
    const NO_LIMIT: u64 = 1_000_000_000_000;
    let total = |of| branches.iter().map(|branch| branch.sum(of)).sum::<u64>();
    let (entries, plain, stored) = (branches[0].sum(|it| it.entries), total(|it| it.plain_len), total(|it| it.len));
    let cluster = branches[0].baskets.first().map_or(0, |basket| basket.entries as u64);
    let (mut out, mut leaves) = (Buffer::default(), Vec::new());
    out.object(20, |it| {
        fill(it.named(name, "").object(2, |line| line.u16(602).u16(1).u16(1)));
        it.object(2, |marker| marker.u16(1).u16(1).u32(1_f32.to_bits()));
        it.each([entries, plain, stored, stored, stored, 1_f64.to_bits()], Buffer::u64)
            .each([0, 25, 0, 1000, 0], Buffer::u32);
        it.each([NO_LIMIT, NO_LIMIT, 0, (-300_000_000_i64).cast_unsigned(), cluster, 1_000_000], Buffer::u64);
        features(it.raw(&[0, 0])).array(branches.iter(), |it, branch| branch.serialise(it, &mut leaves));
        it.array(leaves.iter(), |it, at| it.u32((at + key_len + REFERENCE_OFFSET) as u32));
        // Five null pointers and two empty arrays.
        it.raw(&[0; 28])
    });
    out.bytes
}
