//! One thread's speed at reading, unpacking and packing, on made-up events about the size of simulated ones.

use std::hint::black_box;

use criterion::{Criterion, Throughput};
use hadrix_raw_layout::layout::{Layout, Packer};
use hadrix_raw_layout::mdf::{self, Compression, WriteOptions};
use hadrix_raw_layout::{Bank, BankType, Bytes};

const EVENTS: usize = 500;
const BANKS_PER_EVENT: usize = 1000;
const VELO_BANKS: usize = 208;
const BLOCK_LEN: usize = 4 << 20;
const PLAIN: WriteOptions = WriteOptions::new(Compression::None).with_checksum(false);

/// Banks of 0 to 124 bytes, of which half the bits are noise.
fn file() -> Vec<u8> {
    let mut state = 1u64;
    let mut random = move || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 56) as u8
    };
    let mut writer = mdf::Writer::new(Vec::new(), PLAIN);
    for _ in 0..EVENTS {
        let payloads: Vec<Vec<u8>> =
            (0..BANKS_PER_EVENT).map(|_| (0..random() % 32 * 4).map(|_| random() % 16).collect()).collect();
        let banks = (payloads.iter().zip(0..)).map(|(payload, source_id)| Bank {
            kind: BankType::VP,
            version: 2,
            source_id,
            payload,
        });
        writer.write(&mdf::Header::default(), banks).unwrap();
    }
    writer.finish().unwrap()
}

fn records(file: &[u8]) -> impl Iterator<Item = mdf::Record> {
    mdf::Reader::new(file).map(Result::unwrap)
}

fn rewritten(file: &[u8], options: WriteOptions) -> Vec<u8> {
    let mut out = Vec::new();
    for event in records(file).map(|record| record.unpack().unwrap()) {
        mdf::encode_record(&mut out, &event.header(), event.banks(), options).unwrap();
    }
    out
}

fn unpack_each(records: &[mdf::Record]) -> usize {
    records.iter().map(|record| record.clone().unpack().unwrap().body_len()).sum()
}

/// Rates are in bytes of the plain file.
fn read_and_unpack(criterion: &mut Criterion, plain: &[u8]) {
    let mut group = criterion.benchmark_group("mdf");
    group.throughput(Throughput::BytesDecimal(plain.len() as u64));
    group.bench_function("read", |bencher| bencher.iter(|| records(plain).map(black_box).count()));
    group.bench_function("read_and_unpack", |bencher| {
        bencher.iter(|| records(plain).map(|record| record.unpack().unwrap().body_len()).sum::<usize>());
    });
    let shared = Bytes::copy_from_slice(plain);
    let blocks =
        || (0..shared.len()).step_by(BLOCK_LEN).map(|at| Ok(shared.slice(at..shared.len().min(at + BLOCK_LEN))));
    group.bench_function("read_blocks", |bencher| {
        bencher.iter(|| mdf::Reader::from_blocks(blocks()).map(black_box).count());
    });

    let checked: Vec<_> = records(&rewritten(plain, WriteOptions::default())).collect();
    group.bench_function("unpack_checksum", |bencher| bencher.iter(|| unpack_each(&checked)));
    for count in [8, 16, EVENTS] {
        group.bench_function(format!("unpack_all_checksum/{count}"), |bencher| {
            bencher.iter(|| checked.chunks(count).flat_map(|part| mdf::unpack_all(part.to_vec())).flatten().count());
        });
    }
}

/// Rates are in bytes of the plain file, of which a part is enough.
fn codecs(criterion: &mut Criterion, plain: &[u8]) {
    let plain = &plain[..records(plain).nth(EVENTS / 25).unwrap().offset() as usize];
    let mut group = criterion.benchmark_group("mdf");
    group.throughput(Throughput::BytesDecimal(plain.len() as u64));
    for compression in [Compression::Zlib, Compression::Xz, Compression::Lz4, Compression::Zstd] {
        let (name, options) =
            (format!("{compression:?}").to_lowercase(), WriteOptions::new(compression).with_checksum(false));
        let records: Vec<_> = records(&rewritten(plain, options)).collect();
        group.bench_function(format!("unpack_{name}"), |bencher| bencher.iter(|| unpack_each(&records)));
        group.bench_function(format!("write_{name}"), |bencher| bencher.iter(|| rewritten(plain, options)));
    }
}

/// Rates are in bytes written.
fn pack(criterion: &mut Criterion, plain: &[u8]) {
    let events: Vec<_> = records(plain).map(|record| record.unpack().unwrap()).collect();
    let banks: Vec<_> = events.iter().flat_map(|event| event.banks().take(VELO_BANKS)).collect();
    let ends: Vec<_> = (1..=EVENTS).map(|event| event * VELO_BANKS).collect();
    let (mut packer, mut out) = (Packer::new(), vec![0; plain.len()]);
    let mut group = criterion.benchmark_group("pack");
    for (name, layout) in [("allen", Layout::Allen), ("mep", Layout::Mep)] {
        let mut pack = || packer.pack(layout, &banks, &ends, &mut out).unwrap();
        group.throughput(Throughput::BytesDecimal(pack().len() as u64));
        group.bench_function(name, |bencher| bencher.iter(&mut pack));
    }
}

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let plain = file();
    read_and_unpack(&mut criterion, &plain);
    codecs(&mut criterion, &plain);
    pack(&mut criterion, &plain);
    criterion.final_summary();
}
