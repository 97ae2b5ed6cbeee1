//! The layouts of `muon_geometry.bin`.

use std::collections::HashMap;

use hadrix_event_model::{IdEncoding, MuonTile};

use super::{MuonAddress, MuonGeometry, STATIONS, region_name, region_number};
use crate::bytes::{Reader, Words};
use crate::error::FormatError;

/// The boards of bank version 2, and how many addresses each can have.
pub(super) const BOARDS_2: usize = 10;
const ADDRESSES_2: usize = 4096;
/// The cards of bank version 3. Each half of one sends its own bank, and counts as a board here.
const CARDS_3: usize = 22;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Cabling {
    pub version: u8,
    pub boards: Vec<Vec<Option<MuonTile>>>,
    pub active_links: Vec<u32>,
}

impl Cabling {
    /// Also returns where each board's list starts in the file.
    pub fn read(bytes: &[u8]) -> Result<(Self, Vec<usize>), FormatError> {
        let mut reader = Reader::new(bytes);
        // The layout of 2019 has no version, and starts with the length of a list.
        let (version, encoding) = if bytes.starts_with(&(STATIONS as u64).to_le_bytes()) {
            for _ in 0..5 {
                reader.count(STATIONS, "stations")?;
                reader.words(STATIONS, "the stations' limits")?;
            }
            (2, IdEncoding::Y2019)
        } else {
            (reader.integer(2..=3, "the version")? as u8, IdEncoding::Run3)
        };
        let (lists, active_links) =
            if version == 2 { (lists_2(&mut reader)?, Vec::new()) } else { lists_3(&mut reader)? };
        reader.finish()?;

        let tile = |list: &Words, address| match list.u32(address) {
            0 => Ok(None),
            bits => match MuonTile::from_bits(encoding, bits) {
                None => Err(list.invalid(address, format!("{bits:#010X} is not a tile ID"))),
                tile => Ok(tile),
            },
        };
        let boards = lists.iter().map(|list| (0..list.len()).map(|address| tile(list, address)).collect());
        let cabling = Self { version, boards: boards.collect::<Result<_, _>>()?, active_links };
        Ok((cabling, lists.iter().map(|list| list.at(0)).collect()))
    }
}

fn lists_2<'a>(reader: &mut Reader<'a>) -> Result<Vec<Words<'a>>, FormatError> {
    reader.count(BOARDS_2, "boards")?;
    let list = |board| match reader.list(1, "a board's tiles")? {
        list if list.len() <= ADDRESSES_2 => Ok(list),
        list => Err(list.invalid(ADDRESSES_2, format!("board {board} has more than {ADDRESSES_2} addresses"))),
    };
    (0..BOARDS_2).map(list).collect()
}

fn lists_3<'a>(reader: &mut Reader<'a>) -> Result<(Vec<Words<'a>>, Vec<u32>), FormatError> {
    const BOARDS: usize = 2 * CARDS_3;
    reader.words(CARDS_3, "the boards' stations")?;
    let active = (0..BOARDS).map(|_| reader.integer(0..=MuonGeometry::LINKS as u32, "the number of active links"));
    let active = active.collect::<Result<_, _>>()?;
    // Each tile says again which station, region and quarter it is in.
    reader.words(2 * BOARDS * MuonGeometry::LINKS, "the links' regions and quarters")?;
    let lists = reader.arrays::<BOARDS>(MuonGeometry::LINKS * MuonGeometry::LINK_CHANNELS, "the links' tiles")?;
    Ok((lists.to_vec(), active))
}

impl MuonGeometry {
    /// Finds each channel's address, and checks that it is a channel of the tables and has only one.
    pub(super) fn index_cabling(&self, offsets: &[usize]) -> Result<HashMap<MuonTile, MuonAddress>, FormatError> {
        let mut addresses = HashMap::with_capacity(self.boards().iter().map(Vec::len).sum());
        for (board, tiles) in self.boards().iter().enumerate() {
            for (address, tile) in tiles.iter().enumerate().filter_map(|(address, tile)| Some((address, (*tile)?))) {
                let invalid = |cause| Err(FormatError::Invalid { offset: offsets[board] + 4 * address, cause });
                let grids = self.grids(tile.station(), tile.region());
                if !grids.strips.unwrap_or([grids.pads; 2]).contains(&tile.grid()) {
                    let ([gx, gy], region) = (tile.grid(), region_name(region_number(tile)));
                    return invalid(format!("{} reads no tiles of {gx} by {gy} in {region}", Self::FILES[1]));
                }
                if let Some(other) =
                    addresses.insert(tile, MuonAddress { board: board as u32, address: address as u32 })
                {
                    return invalid(format!("this tile is also at address {} of board {}", other.address, other.board));
                }
            }
        }
        Ok(addresses)
    }
}
