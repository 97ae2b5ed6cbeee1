//! The file of an event's particles.

use hadrix_event_model::LhcbId;

use super::reader::Reader;
use super::{Ancestor, FormatError, ID_ENCODING, Particle};

/// The PDG code that stands for no ancestor.
const NO_ANCESTOR: i32 = -999_999;
const UT_CODE: u32 = 0xB;
const SCIFI_CODE: u32 = 0xA;

#[derive(Clone, Copy, PartialEq)]
enum Layout {
    Full,
    /// From early 2019: no origin, mother, ancestor or charge, and no detector code in UT IDs.
    Early,
}

/// Parses the content of a particle file, in the layout of late 2019 or the shorter one before it.
///
/// Neither has a version mark, so the file must fit one of them to its last byte. UT IDs get their detector code where
/// the layout omits it.
#[doc(hidden)]
pub fn decode_particles(bytes: &[u8]) -> Result<Vec<Particle>, FormatError> {
    let (mut full, mut early) = (Vec::new(), Vec::new());
    let Err(full_fault) = decode_as(Layout::Full, bytes, &mut full) else { return Ok(full) };
    let Err(early_fault) = decode_as(Layout::Early, bytes, &mut early) else { return Ok(early) };
    // The layout that made sense of more particles is the one that the file was meant to have.
    Err(if early.len() > full.len() { early_fault } else { full_fault })
}

fn decode_as(layout: Layout, bytes: &[u8], particles: &mut Vec<Particle>) -> Result<(), FormatError> {
    let mut reader = Reader::new(bytes);
    for _ in 0..reader.u32("the number of particles")? {
        particles.push(decode_particle(layout, &mut reader)?);
    }
    reader.finish()
}

fn decode_particle(layout: Layout, reader: &mut Reader) -> Result<Particle, FormatError> {
    let magnitude = |value: f32| value.is_finite() && value >= 0.0;
    let mut particle = Particle {
        key: reader.u32("a particle's key")?,
        pdg: reader.i32("a particle's PDG code")?,
        p: reader.checked("a particle's momentum", f32::from_le_bytes, magnitude)?,
        pt: reader.checked("a particle's pT", f32::from_le_bytes, magnitude)?,
        eta: reader.checked("a particle's eta", f32::from_le_bytes, |eta| !eta.is_nan())?,
        phi: reader.checked("a particle's phi", f32::from_le_bytes, f32::is_finite)?,
        ..Particle::default()
    };
    if layout == Layout::Full {
        let what = "a particle's origin";
        let origin = [reader.f32(what)?, reader.f32(what)?, reader.f32(what)?];
        particle.origin = origin.iter().all(|x| x.is_finite()).then_some(origin);
    }
    let Particle { is_long, is_down, has_velo, has_ut, has_scifi, from_beauty, from_charm, from_strange, .. } =
        &mut particle;
    for flag in [is_long, is_down, has_velo, has_ut, has_scifi, from_beauty, from_charm, from_strange] {
        *flag = reader.checked("a particle's flag", u8::from_le_bytes, |byte| byte <= 1)? == 1;
    }
    if layout == Layout::Full {
        particle.mother = Some(reader.u32("a particle's mother")?).filter(|&mother| mother != particle.key);
        let what = "a particle's ancestor";
        let ancestor = Ancestor {
            key: reader.u32(what)?,
            pdg: reader.i32(what)?,
            pt: reader.f32(what)?,
            lifetime: reader.f32(what)?,
        };
        particle.ancestor = (ancestor.pdg != NO_ANCESTOR).then_some(ancestor);
        particle.charge = Some(reader.f32("a particle's charge")?).filter(|charge| charge.is_finite());
    }
    particle.event_vertices = reader.u32("the number of collisions")?;

    let has_code = |code| move |id: LhcbId| id.0 >> LhcbId::DETECTOR_SHIFT == code;
    let omitted_code = if layout == Layout::Early { UT_CODE << LhcbId::DETECTOR_SHIFT } else { 0 };
    let is_velo = |id: LhcbId| id.velo_channel(ID_ENCODING).is_some_and(|pixel| LhcbId::velo(ID_ENCODING, pixel) == id);
    particle.velo_ids = decode_ids(reader, "VELO", 0, is_velo)?;
    particle.ut_ids = decode_ids(reader, "UT", omitted_code, has_code(UT_CODE))?;
    particle.scifi_ids = decode_ids(reader, "SciFi", 0, has_code(SCIFI_CODE))?;
    Ok(particle)
}

fn decode_ids(
    reader: &mut Reader,
    detector: &'static str,
    omitted_bits: u32,
    valid: impl Fn(LhcbId) -> bool,
) -> Result<Vec<LhcbId>, FormatError> {
    let first = reader.offset() + 4;
    let words = reader.list("a particle's list of hits")?;
    let decode = |(index, &word): (usize, &[u8; 4])| match LhcbId(u32::from_le_bytes(word) | omitted_bits) {
        id if valid(id) => Ok(id),
        id => Err(FormatError::BadId { offset: first + 4 * index, id, detector }),
    };
    words.iter().enumerate().map(decode).collect()
}

/// The content of a particle file, in the layout of late 2019. An unknown origin or charge is written as NaN.
#[doc(hidden)]
pub fn encode_particles(particles: &[Particle]) -> Vec<u8> {
    let mut out = (particles.len() as u32).to_le_bytes().to_vec();
    for particle in particles {
        let Particle {
            key, is_long, is_down, has_velo, has_ut, has_scifi, from_beauty, from_charm, from_strange, ..
        } = *particle;
        let ancestor = particle.ancestor.unwrap_or(Ancestor { key, pdg: NO_ANCESTOR, pt: -1.0, lifetime: -1.0 });
        put(&mut out, [key, particle.pdg.cast_unsigned()]);
        put(&mut out, [particle.p, particle.pt, particle.eta, particle.phi].map(f32::to_bits));
        put(&mut out, particle.origin.unwrap_or([f32::NAN; 3]).map(f32::to_bits));
        out.extend(
            [is_long, is_down, has_velo, has_ut, has_scifi, from_beauty, from_charm, from_strange].map(u8::from),
        );
        put(&mut out, [particle.mother.unwrap_or(key), ancestor.key, ancestor.pdg.cast_unsigned()]);
        put(&mut out, [ancestor.pt, ancestor.lifetime, particle.charge.unwrap_or(f32::NAN)].map(f32::to_bits));
        put(&mut out, [particle.event_vertices]);
        for ids in [&particle.velo_ids, &particle.ut_ids, &particle.scifi_ids] {
            put(&mut out, [ids.len() as u32]);
            put(&mut out, ids.iter().map(|id| id.0));
        }
    }
    out
}

fn put(out: &mut Vec<u8>, words: impl IntoIterator<Item = u32>) {
    out.extend(words.into_iter().flat_map(u32::to_le_bytes));
}
