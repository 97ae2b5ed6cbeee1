//! What lines can use of tracks with a momentum and of vertices, and where it is on the device.

use std::mem::offset_of;

use hadrix_abi::{ConstPtr, Opaque};
use hadrix_event_model::device::vertices::VertexViewInput;
use hadrix_event_model::{Track, Vertex};
use hadrix_kernels_cu::tracks::{TRACK_VIEWS, VERTEX_VIEWS, VIEW_BYTES, VIEWS_SOURCE};
use hadrix_reconstruction::{Buffers, Container, OnDevice};
use hadrix_selections::ColumnType::{self, F32, Flag, U32};
use hadrix_selections::{
    ColumnInfo, Constant, ContainerData, ContainerKind, Derived, Lines, SelectError, SelectorBuffers, Views,
};

use super::Containers;

/// A name, its place in the record, its type, its unit and its meaning.
type Field = (&'static str, usize, ColumnType, &'static str, &'static str);

const TRACK: &[Field] = &[
    ("p", offset_of!(Track, p), F32, "MeV", "Momentum"),
    ("pt", offset_of!(Track, pt), F32, "MeV", "Momentum across the beam"),
    ("px", offset_of!(Track, px), F32, "MeV", "Horizontal momentum"),
    ("py", offset_of!(Track, py), F32, "MeV", "Vertical momentum"),
    ("pz", offset_of!(Track, pz), F32, "MeV", "Momentum along the beam"),
    ("eta", offset_of!(Track, eta), F32, "", "Pseudorapidity"),
    ("phi", offset_of!(Track, phi), F32, "rad", "Azimuth, -pi to pi"),
    ("charge", offset_of!(Track, charge), F32, "", "1 or -1"),
    ("ip", offset_of!(Track, ip), F32, "mm", "Distance from its primary vertex; NaN if the event has none"),
    (
        "ip_chi2",
        offset_of!(Track, ip_chi2),
        F32,
        "",
        "Chi-square of that distance, which is least for its primary vertex",
    ),
    ("pv_z", offset_of!(Track, pv_z), F32, "mm", "z of its primary vertex"),
    ("x", offset_of!(Track, x), F32, "mm", "x at the closest approach to the beam"),
    ("y", offset_of!(Track, y), F32, "mm", "y there"),
    ("z", offset_of!(Track, z), F32, "mm", "z there"),
    ("tx", offset_of!(Track, tx), F32, "", "dx/dz there"),
    ("ty", offset_of!(Track, ty), F32, "", "dy/dz there"),
    ("chi2", offset_of!(Track, chi2), F32, "", "Chi-square of the Kalman fit of its VELO hits"),
    ("ndof", offset_of!(Track, ndof), U32, "", "Its degrees of freedom"),
    ("quality", offset_of!(Track, quality), F32, "", "Roughly the logarithm of the odds that it is no ghost"),
    ("velo_hits", offset_of!(Track, n_velo_hits), U32, "", "Number of its VELO hits"),
    ("ut_hits", offset_of!(Track, n_ut_hits), U32, "", "Number of its UT hits"),
];

/// What only a long track has.
const LONG: &[Field] = &[
    ("scifi_hits", offset_of!(Track, n_scifi_hits), U32, "", "Number of its SciFi hits"),
    ("muon_hits", offset_of!(Track, n_muon_hits), U32, "", "Number of its muon hits; none unless it is a muon"),
    (
        "is_muon",
        offset_of!(Track, is_muon),
        Flag,
        "",
        "Whether the muon stations that its momentum reaches have hits on its way",
    ),
];

const VERTEX: &[Field] = &[
    ("p", offset_of!(Vertex, p), F32, "MeV", "Momentum of the pair"),
    ("pt", offset_of!(Vertex, pt), F32, "MeV", "That across the beam"),
    ("charge", offset_of!(Vertex, charge), F32, "", "Sum of the charges"),
    ("x", offset_of!(Vertex, x), F32, "mm", "Horizontal position"),
    ("y", offset_of!(Vertex, y), F32, "mm", "Vertical position"),
    ("z", offset_of!(Vertex, z), F32, "mm", "Position along the beam"),
    ("z_error", offset_of!(Vertex, z_error), F32, "mm", "Error of z"),
    ("chi2", offset_of!(Vertex, chi2), F32, "", "Chi-square of the vertex fit, with one degree of freedom"),
    ("doca", offset_of!(Vertex, doca), F32, "mm", "Least distance between the tracks"),
    ("fd", offset_of!(Vertex, fd), F32, "mm", "Distance from its primary vertex; NaN if the event has none"),
    (
        "fd_chi2",
        offset_of!(Vertex, fd_chi2),
        F32,
        "",
        "Chi-square of that distance, which is least for its primary vertex",
    ),
    ("eta", offset_of!(Vertex, eta), F32, "", "Pseudorapidity of the flight from there, not of the momentum"),
    ("dira", offset_of!(Vertex, dira), F32, "", "Cosine of the angle between the flight and the momentum"),
    ("ip", offset_of!(Vertex, ip), F32, "mm", "Distance of its primary vertex from the line of the momentum"),
    ("mcor", offset_of!(Vertex, mcor), F32, "MeV", "`m_pipi`, corrected for the momentum across the flight"),
    ("pv_z", offset_of!(Vertex, pv_z), F32, "mm", "z of its primary vertex"),
];

/// From the Particle Data Group's review of 2024.
const MASSES: [(&str, f64, &str); 8] = [
    ("electron_mass", 0.510_998_95, "an electron"),
    ("muon_mass", 105.658_375_5, "a muon"),
    ("pion_mass", 139.570_39, "a charged pion"),
    ("kaon_mass", 493.677, "a charged kaon"),
    ("proton_mass", 938.272_088, "a proton"),
    ("ks_mass", 497.611, "a neutral kaon"),
    ("d0_mass", 1864.84, "a D0"),
    ("jpsi_mass", 3096.9, "a J/psi"),
];

const HYPOTHESES: [(&str, &str, &str); 5] = [
    ("m_pipi", "Mass of two pions", "mass(pion_mass, pion_mass)"),
    ("m_kpi", "Mass if track 1 is a kaon and track 2 a pion", "mass(kaon_mass, pion_mass)"),
    ("m_pik", "Mass if track 1 is a pion and track 2 a kaon", "mass(pion_mass, kaon_mass)"),
    ("m_kk", "Mass of two kaons", "mass(kaon_mass, kaon_mass)"),
    ("m_mumu", "Mass of two muons", "mass(muon_mass, muon_mass)"),
];

/// The energies come from the momenta's components, so that their rounding cancels in the difference.
const MASS: &str = "sqrt(m1^2 + m2^2 + 2 * (
    sqrt((px_1^2 + py_1^2 + pz_1^2 + m1^2) * (px_2^2 + py_2^2 + pz_2^2 + m2^2)) - px_1 * px_2 - py_1 * py_2 - pz_1 * pz_2))";

pub(crate) fn constants() -> Vec<Constant> {
    MASSES.map(|(name, mass, what)| Constant::new(name, mass, "MeV", &format!("Mass of {what}"))).into()
}

impl Containers {
    /// The columns of the container at `place`, each with its place in the record.
    fn columns(&self, place: usize) -> Vec<(ColumnInfo, usize)> {
        let column =
            |&(name, offset, kind, unit, meaning): &Field| (ColumnInfo::new(name, kind, unit, meaning), offset);
        match self.list[place] {
            Container::Vertices { tracks, .. } => {
                let daughters = [(1, offset_of!(Vertex, first)), (2, offset_of!(Vertex, second))];
                let of_daughters = daughters.into_iter().flat_map(|(number, start)| {
                    self.columns(tracks).into_iter().map(move |(ColumnInfo { name, kind, unit, .. }, offset)| {
                        let meaning = format!("`{name}` of track {number}");
                        (ColumnInfo::new(&format!("{name}_{number}"), kind, &unit, &meaning), start + offset)
                    })
                });
                VERTEX.iter().map(column).chain(of_daughters).collect()
            }
            Container::LongTracks(_) => TRACK.iter().chain(LONG).map(column).collect(),
            _ => TRACK.iter().map(column).collect(),
        }
    }

    /// The catalog's entry for the container at `place`.
    pub fn kind(&self, place: usize) -> ContainerKind {
        let columns = self.columns(place).into_iter().map(|(column, _)| column).collect();
        let mut kind =
            ContainerKind::new(&self.names[place], columns, Views::new(VIEWS_SOURCE, TRACK_VIEWS, VIEW_BYTES));
        if let Container::Vertices { tracks, .. } = self.list[place] {
            kind.views.kernel = VERTEX_VIEWS;
            kind.views.parts_from.push(self.names[tracks].clone());
            let meaning = "Mass if track 1 has the mass m1, and track 2 m2. Track 1 has the greater charge, or else the greater pt";
            kind.derived
                .push(Derived::number("mass", "MeV", meaning, MASS).with_parameters(&[("m1", "MeV"), ("m2", "MeV")]));
            kind.derived.extend(HYPOTHESES.map(|(name, meaning, text)| Derived::number(name, "MeV", meaning, text)));
        }
        kind
    }

    /// Where the columns of the container at `place` are. A vertex's view still lacks the address of its tracks' views.
    pub fn data(&self, place: usize, on_device: OnDevice) -> ContainerData {
        let table = on_device.table();
        let capacity = table.pool.capacity as usize;
        let address = |(_, offset): (_, usize)| {
            ConstPtr::<Opaque>::from_address(table.words.offset(offset / 4 * capacity).address())
        };
        let (rows, columns) = (table.rows.into(), self.columns(place).into_iter().map(address).collect());
        match on_device {
            OnDevice::Tracks(tracks) => ContainerData::new(rows, capacity, columns, &tracks),
            _ => ContainerData::new(
                rows,
                capacity,
                columns,
                &VertexViewInput { vertices: table, track_views: ConstPtr::NULL },
            ),
        }
    }

    /// Tells the views of each container of vertices where those of its tracks are.
    pub fn join_views(
        &self,
        lines: &Lines,
        stages: &Buffers,
        selector: &mut SelectorBuffers,
    ) -> Result<(), SelectError> {
        let in_catalog =
            |place: usize| lines.catalog().containers.iter().position(|kind| kind.name == self.names[place]);
        for (place, container) in self.list.iter().enumerate() {
            if let (&Container::Vertices { tracks, .. }, Some(OnDevice::Vertices(vertices))) =
                (container, stages.container(place))
                && let Some((own, tracks)) = in_catalog(place).zip(in_catalog(tracks))
                && lines.uses_container(own)
            {
                selector.set_view_input(own, &VertexViewInput { vertices, track_views: selector.views(tracks) })?;
            }
        }
        Ok(())
    }
}
