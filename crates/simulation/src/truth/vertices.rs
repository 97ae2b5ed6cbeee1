//! The file of an event's collisions.

use super::reader::Reader;
use super::{FormatError, TrueVertex};

/// Parses the content of a primary-vertex file.
#[doc(hidden)]
pub fn decode_vertices(bytes: &[u8]) -> Result<Vec<TrueVertex>, FormatError> {
    let mut reader = Reader::new(bytes);
    let mut vertices = Vec::new();
    for _ in 0..reader.checked("the number of collisions", i32::from_le_bytes, |count| count >= 0)? {
        let tracks = reader.checked("a collision's number of tracks", i32::from_le_bytes, |count| count >= 0)?;
        let mut coordinate = || reader.checked("a collision's position", f64::from_le_bytes, f64::is_finite);
        let position = [coordinate()?, coordinate()?, coordinate()?];
        vertices.push(TrueVertex { tracks: tracks.cast_unsigned(), position });
    }
    reader.finish()?;
    Ok(vertices)
}

/// The content of a primary-vertex file.
#[doc(hidden)]
pub fn encode_vertices(vertices: &[TrueVertex]) -> Vec<u8> {
    let mut out = (vertices.len() as u32).to_le_bytes().to_vec();
    for vertex in vertices {
        out.extend(vertex.tracks.to_le_bytes());
        out.extend(vertex.position.into_iter().flat_map(f64::to_le_bytes));
    }
    out
}
